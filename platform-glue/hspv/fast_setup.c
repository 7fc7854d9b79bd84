/* SPDX-License-Identifier: BSD-2-Clause */
/* Prepares each hart's block for entry.S, and decides when the hart uses that entry. */
#include <sbi/sbi_ecall.h>
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_hart.h>
#include <sbi/sbi_pmu.h>
#include <sbi/sbi_trap.h>

#include "fast.h"

_Static_assert(offsetof(struct glue_fast, time) == FAST_TIME &&
		       offsetof(struct glue_fast, timecmp) == FAST_TIMECMP &&
		       offsetof(struct glue_fast, has_sstc) == FAST_HAS_SSTC &&
		       offsetof(struct glue_fast, cpu) == FAST_CPU &&
		       offsetof(struct glue_fast, trap_counts) == FAST_TRAP_COUNTS &&
		       offsetof(struct glue_fast, mailbox.word) == FAST_MAILBOX &&
		       offsetof(struct glue_fast, mailbox.msip) == FAST_MSIP &&
		       MAILBOX_IPI == MIP_SSIP && !HSPV_RESUME &&
		       offsetof(struct glue_fast, shortcut) == FAST_SHORTCUT &&
		       offsetof(struct glue_fast, shortcut.shared_timer) == FAST_SHARED_TIMER &&
		       offsetof(struct hspv_shared_timer, guest) == SHARED_GUEST &&
		       offsetof(struct hspv_shared_timer, own) == SHARED_OWN,
	       "entry.S has these as numbers");
_Static_assert(offsetof(struct glue_fast, machine) == FAST_MACHINE &&
		       offsetof(struct hspv_machine_shortcut, base) == MACHINE_BASE &&
		       offsetof(struct hspv_machine_shortcut, size) == MACHINE_SIZE &&
		       offsetof(struct hspv_machine_shortcut, code) == MACHINE_CODE &&
		       offsetof(struct hspv_machine_shortcut, mtimecmp) == MACHINE_MTIMECMP &&
		       offsetof(struct hspv_machine_shortcut, pc) == MACHINE_PC &&
		       offsetof(struct hspv_machine_shortcut, status) == MACHINE_STATUS &&
		       offsetof(struct hspv_machine_shortcut, declined) == MACHINE_DECLINED &&
		       offsetof(struct hspv_machine_shortcut, msip) == MACHINE_MSIP &&
		       offsetof(struct hspv_machine_shortcut, next_pc) == MACHINE_NEXT_PC,
	       "machine_entry.S has these as numbers");
_Static_assert(SBI_TRAP_REGS_last == 35 && SBI_TRAP_INFO_last == 5,
	       "entry.S fills in a trap frame, and OpenSBI's has changed");

unsigned long glue_fast_offset;
static unsigned long firmware_counters;

void glue_trap_entry(void);
void glue_machine_entry(void);
void glue_counting_entry(void);
void glue_counting_machine_entry(void);
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void _trap_handler(void);
void _trap_handler_hyp(void);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool glue_fast_reserve(void)
{
	glue_fast_offset = sbi_scratch_alloc_offset(sizeof(struct glue_fast));
	return glue_fast_offset;
}

void glue_fast_init(void)
{
	for (u32 index = 0; index < platform.hart_count; index++)
		glue_find_aclint(index);
	glue_connect_mailboxes();
	glue_learn_calls();
	/* The PMU's firmware counters are numbered after the hardware's. */
	firmware_counters = (BIT(SBI_PMU_FW_CTR_MAX) - 1)
			    << (sbi_pmu_num_ctr() - SBI_PMU_FW_CTR_MAX);
}

/* An M-mode guest's exceptions are not those that entry.S takes them for. */
static unsigned long fast_entry(const struct glue_fast *fast)
{
#ifdef HSPV_MACHINE_ENTRY
	if (fast->machine)
		return (unsigned long)(glue_trap_counts() ? glue_counting_machine_entry
							  : glue_machine_entry);
#endif
	return (unsigned long)(glue_trap_counts() ? glue_counting_entry : glue_trap_entry);
}

/* Only the plain path counts the PMU's firmware events, a hart's own and those sent to it. */
static void choose_entry(struct glue_fast *fast)
{
	bool counting = fast->counters;

	if (!fast->plain_entry)
		return;
	csr_write(CSR_MTVEC, counting ? fast->plain_entry : fast->entry);
	glue_open_mailbox(&fast->mailbox, !counting);
}

static bool takes_vector(unsigned long vector)
{
	unsigned long old = csr_swap(CSR_MTVEC, vector);

	return csr_swap(CSR_MTVEC, old) == vector;
}

/* What does not change from one entry to the next. A hart's features are known once it has run. */
static void prepare(struct hspv_cpu *cpu, struct glue_fast *fast)
{
	struct sbi_scratch *scratch = sbi_scratch_thishart_ptr();
	bool sstc = sbi_hart_has_extension(scratch, SBI_HART_EXT_SSTC);
	bool offered = sbi_ecall_find_extension(SBI_EXT_TIME);

	hspv_shortcut_prepare(cpu, &fast->shortcut);
	if (sbi_hart_priv_version(scratch) >= SBI_HART_PRIV_VER_1_10 &&
	    (csr_read(CSR_MCOUNTEREN) & COUNTER_TIME))
		fast->time = glue_timer()->time;
	/* entry.S reads the time at each interrupt of a timer that a watchdog shares. */
	if (offered && !sstc && (fast->time || !fast->shortcut.shared_timer))
		fast->timecmp = glue_timer()->timecmp;
	fast->has_sstc = sstc && offered;
	fast->machine = hspv_shortcut_machine(cpu);
	fast->trap_counts = glue_trap_counts();
	fast->entry = fast_entry(fast);
	fast->cpu = cpu;
}

void glue_fast_enter(struct hspv_cpu *cpu)
{
	struct glue_fast *fast = glue_fast();
	unsigned long entry, plain = csr_read(CSR_MTVEC);
	/* For an erratum OpenSBI has yet another entry, which must see every trap. */
	bool usual =
		plain == (unsigned long)_trap_handler || plain == (unsigned long)_trap_handler_hyp;

	if (!fast->cpu)
		prepare(cpu, fast);
	entry = fast->entry;
	fast->plain_entry =
		usual && takes_vector(entry - NESTED) && takes_vector(entry) ? plain : 0;
	choose_entry(fast);
}

/* OpenSBI stops a hart's counters with the hart. */
void glue_fast_leave(void)
{
	glue_open_mailbox(&glue_fast()->mailbox, false);
	glue_fast()->counters = 0;
}

/*
 * OpenSBI does not tell which counters run, so this follows the calls. A start that fails may have
 * started some, and counts as having started all.
 */
void glue_fast_counter_call(struct sbi_trap_context *frame)
{
	const struct sbi_trap_regs *regs = &frame->regs;
	unsigned long named = regs->a1 << regs->a0 % BITS_PER_LONG, running;
	struct glue_fast *fast;

	sbi_ecall_handler(frame);
	fast = glue_fast();
	running = fast->counters;
	if (regs->a6 == SBI_EXT_PMU_COUNTER_STOP) {
		if (!regs->a0 || (long)regs->a0 == SBI_ERR_ALREADY_STOPPED)
			running &= ~named;
	} else if (regs->a6 == SBI_EXT_PMU_COUNTER_START) {
		running |= named & firmware_counters;
	} else if (!regs->a0 && (regs->a2 & SBI_PMU_CFG_FLAG_AUTO_START)) {
		running |= BIT(regs->a1) & firmware_counters;
	}
	if (running != fast->counters) {
		fast->counters = running;
		choose_entry(fast);
	}
}
