/* SPDX-License-Identifier: BSD-2-Clause */
/* Stands in for entry.S and fast_*.c in a firmware that is built without the fast paths. */
#include <sbi/sbi_ecall.h>

#include "glue.h"

bool glue_fast_reserve(void)
{
	return true;
}

void glue_fast_init(void)
{
}

void glue_fast_enter(struct hspv_cpu *cpu)
{
}

void glue_fast_leave(void)
{
}

void glue_kick_lines(void *context, u64 hart_id)
{
	glue_port.kick(context, hart_id);
}

void glue_fast_counter_call(struct sbi_trap_context *frame)
{
	sbi_ecall_handler(frame);
}
