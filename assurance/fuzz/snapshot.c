/* SPDX-License-Identifier: BSD-2-Clause */
#include "snapshot.h"

#include <stdlib.h>

#include "fuzz.h"

static struct machine saved;
static void *runtime;
static size_t size;

/* The run-time state starts its own allocation, which has exactly this size. */
void snapshot_take(void)
{
	size = hspv_runtime_size(&soc.t->plan);
	runtime = malloc(size);
	require(runtime);
	memcpy(runtime, machine.runtime, size);
	memcpy(&saved, &machine, sizeof(machine));
}

void snapshot_restore(void)
{
	/* The hand-made plan's RAM is most of it, and not in use. */
	size_t first = offsetof(struct machine, ram), rest = first + sizeof(machine.ram);

	memcpy(&machine, &saved, first);
	memcpy((char *)&machine + rest, (char *)&saved + rest, sizeof(machine) - rest);
	memcpy(machine.runtime, runtime, size);
}
