/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What an M-mode guest needs of the hart. machine_entry.S saves few registers around change_csr()
 * and fence_code(), so those must call nothing.
 */
#include <sbi/sbi_hart.h>

#include "glue.h"

/* A hart with the H extension may always delegate the exceptions of its virtual machines. */
#define PLAIN_EXCEPTIONS (0xffffUL & ~BIT(CAUSE_VIRTUAL_SUPERVISOR_ECALL))

#define MOST_POLLS 1000

static bool take_traps(void *context, u64 satp)
{
	hspv_glue.timers[current_hartindex()].has_sstc =
		sbi_hart_has_extension(sbi_scratch_thishart_ptr(), SBI_HART_EXT_SSTC);
	hspv_glue.enter[current_hartindex()] = glue_enter_translated;
	csr_write(CSR_SATP, satp);
	csr_write(CSR_MEDELEG, BIT(CAUSE_SUPERVISOR_ECALL));
	csr_clear(CSR_MSTATUS, MSTATUS_FS | MSTATUS_VS);
	csr_set(CSR_MSTATUS, MSTATUS_TVM);
	return csr_read(CSR_SATP) == satp && (csr_read(CSR_MSTATUS) & MSTATUS_TVM) &&
	       (csr_read(CSR_MEDELEG) & PLAIN_EXCEPTIONS) == BIT(CAUSE_SUPERVISOR_ECALL);
}

#define CHANGE(name)                                                                               \
	case HSPV_##name:                                                                          \
		old = csr_read(name);                                                              \
		csr_write(name, (old & ~clear) | set);                                             \
		return old
/* Writing a counter back would lose what it has counted meanwhile. */
#define CHANGE_COUNTER(name)                                                                       \
	case HSPV_##name:                                                                          \
		old = csr_read(name);                                                              \
		if (clear | set)                                                                   \
			csr_write(name, (old & ~clear) | set);                                     \
		return old
#define READ(name)                                                                                 \
	case HSPV_##name:                                                                          \
		return csr_read(name)

static u64 change_csr(void *context, enum hspv_csr csr, u64 clear, u64 set)
{
	u64 old;

	switch (csr) {
		CHANGE(CSR_SSCRATCH);
		CHANGE(CSR_SEPC);
		CHANGE(CSR_SCAUSE);
		CHANGE(CSR_STVAL);
		CHANGE(CSR_SIE);
		CHANGE(CSR_STVEC);
		CHANGE_COUNTER(CSR_MCYCLE);
		CHANGE_COUNTER(CSR_MINSTRET);
	case HSPV_CSR_SIP: /* QEMU hides the STIP of Sstc when M-mode reads sip. */
		return csr_read(CSR_MIP) & (MIP_SSIP | MIP_STIP | MIP_SEIP);
		READ(CSR_MISA);
		READ(CSR_MVENDORID);
		READ(CSR_MARCHID);
		READ(CSR_MIMPID);
	default:
		return 0;
	}
}

static void set_timer(void *context, u64 time)
{
	const struct glue_timer *timer = glue_timer();

	if (timer->has_sstc) {
		csr_write(CSR_STIMECMP, time);
	} else if (timer->timecmp) {
		*timer->timecmp = time;
		/* MTIP may lag behind mtimecmp, and the guest would get a stale interrupt. */
		for (unsigned int left = MOST_POLLS;
		     left && (csr_read(CSR_MIP) & MIP_MTIP) && timer->time && *timer->time < time;)
			left--;
		csr_clear(CSR_MIP, MIP_STIP);
		csr_set(CSR_MIE, MIP_MTIP);
	} else {
		glue_start_timer(time);
	}
}

static void fence_code(void *context)
{
	__asm__ volatile("fence.i" ::: "memory");
}

const struct hspv_machine_port glue_machine_port = {
	.take_traps = take_traps,
	.change_csr = change_csr,
	.set_timer = set_timer,
	.fence_code = fence_code,
};
