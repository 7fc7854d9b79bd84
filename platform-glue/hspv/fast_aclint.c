/* SPDX-License-Identifier: BSD-2-Clause */
/* Learns from OpenSBI's drivers where a hart's timer and software interrupt are. */
#include <sbi/sbi_ipi.h>
#include <sbi/sbi_string.h>
#include <sbi/sbi_timer.h>
#include <sbi_utils/ipi/aclint_mswi.h>
#include <sbi_utils/timer/aclint_mtimer.h>

#include "fast.h"

/* One for each socket or cluster. With more, timers and IPIs take the plain path. */
#define MAX_DEVICES 16

static const struct aclint_mtimer_data *timers[MAX_DEVICES];
static const struct aclint_mswi_data *interrupts[MAX_DEVICES];
static unsigned int timer_count, interrupt_count;

#ifdef CONFIG_TIMER_MTIMER
__typeof__(aclint_mtimer_cold_init) __real_aclint_mtimer_cold_init, __wrap_aclint_mtimer_cold_init;

int __wrap_aclint_mtimer_cold_init(struct aclint_mtimer_data *timer,
				   struct aclint_mtimer_data *reference)
{
	int error = __real_aclint_mtimer_cold_init(timer, reference);

	if (!error && timer_count++ < MAX_DEVICES)
		timers[timer_count - 1] = timer;
	return error;
}
#endif

#ifdef CONFIG_IPI_MSWI
__typeof__(aclint_mswi_cold_init) __real_aclint_mswi_cold_init, __wrap_aclint_mswi_cold_init;

int __wrap_aclint_mswi_cold_init(struct aclint_mswi_data *device)
{
	int error = __real_aclint_mswi_cold_init(device);

	if (!error && interrupt_count++ < MAX_DEVICES)
		interrupts[interrupt_count - 1] = device;
	return error;
}
#endif

void glue_find_aclint(u32 hartindex)
{
	struct glue_timer *found = &hspv_glue.timers[hartindex];
	u32 id = sbi_hartindex_to_hartid(hartindex);
	/* OpenSBI may have preferred another device. */
	bool has_timer = timer_count && timer_count <= MAX_DEVICES &&
			 !sbi_strcmp(sbi_timer_get_device()->name, "aclint-mtimer");
	bool has_interrupt = interrupt_count && interrupt_count <= MAX_DEVICES &&
			     !sbi_strcmp(sbi_ipi_get_device()->name, "aclint-mswi");

	for (unsigned int i = 0; has_timer && i < timer_count; i++) {
		const struct aclint_mtimer_data *timer = timers[i];
		u32 index = id - timer->first_hartid;

		if (index < timer->hart_count && timer->has_64bit_mmio) {
			found->time = timer->mtime_size ? (u64 *)timer->mtime_addr : NULL;
			found->timecmp = (u64 *)timer->mtimecmp_addr + index;
		}
	}
	for (unsigned int i = 0; has_interrupt && i < interrupt_count; i++) {
		u32 index = id - interrupts[i]->first_hartid;

		if (index < interrupts[i]->hart_count)
			glue_fast_of(hartindex)->mailbox.msip = (u32 *)interrupts[i]->addr + index;
	}
}
