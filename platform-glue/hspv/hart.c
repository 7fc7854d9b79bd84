/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A hart's way into its guest, and out of it when it stops or OpenSBI gives up on it.
 *
 * No wake-up is lost. A hart clears its software interrupt, fences, and then reads its state;
 * whoever starts, stops or signals it writes the state first. A hart that is still entering
 * announces itself before it reads the state, and the sender looks for such harts after writing it.
 * A hart that was never started is in OpenSBI's own wait, which has no such fence, but it gets
 * there before any partition starts unless it leaves reset at that very moment.
 */
#include <sbi/sbi_hart.h>
#include <sbi/sbi_hsm.h>
#include <sbi/sbi_init.h>
#include <sbi/sbi_trap.h>

#include "glue.h"

/* With OpenSBI's own type, so that a changed signature does not compile. */
__noreturn __typeof__(sbi_hart_switch_mode) __real_sbi_hart_switch_mode,
	__wrap_sbi_hart_switch_mode;

void __noreturn __wrap_sbi_hart_hang(void);

void __noreturn glue_stop_hart(void)
{
	hspv_glue.stopping[current_hartindex()] = true;
	glue_fast_leave();
	hspv_hart_leave(glue_cpu());
	sbi_exit(sbi_scratch_thishart_ptr());
}

/* OpenSBI prints under a lock that all harts share, so its text only goes into a buffer there. */
static void keep_output(char byte)
{
	if (glue_cpu() && byte != '\r')
		hspv_hart_remark(glue_cpu(), byte);
}

static const struct sbi_console_device sbi_output = { .name = "hspv", .console_putc = keep_output };

/* The cold-boot hart stops like any other, and starts the partitions from there. */
static void __noreturn finish_cold_boot(void)
{
	/* Only now: a SoC's override may add its power controller as late as final_init. */
	struct hspv_input facts = {
		.harts_power_off = sbi_hsm_get_device() && sbi_hsm_get_device()->hart_stop,
		.pmp_contested = !glue_has_pmp(),
		.scratch_full = !glue_fast_reserve(),
		.diagnose = glue_print_diagnostic,
	};

	if (!hspv_runtime_check(&facts))
		__wrap_sbi_hart_hang();
	glue_power_harts_on();
	for (u32 index = 0; index < platform.hart_count; index++)
		hspv_glue.cpus[index] =
			hspv_runtime_cpu(hspv_glue.runtime, sbi_hartindex_to_hartid(index));
	if (!glue_cpu())
		__real_sbi_hart_hang();
	glue_fast_init();
	hspv_glue.uart = sbi_console_get_device();
	sbi_console_set_device(&sbi_output);
	hspv_glue.starter = glue_cpu();
	glue_stop_hart();
}

void __noreturn glue_enter_translated(unsigned long hart_id, const struct hspv_entry *entry)
{
	register unsigned long a0 __asm__("a0") = hart_id;
	register unsigned long a1 __asm__("a1") = entry->argument;

	csr_clear(CSR_MSTATUS, MSTATUS_MPP | MSTATUS_MPIE);
	csr_set(CSR_MSTATUS, PRV_S << MSTATUS_MPP_SHIFT);
	csr_write(CSR_MEPC, entry->pc);
	csr_write(CSR_SSCRATCH, 0);
	csr_write(CSR_SIE, 0);
	__asm__ volatile("mret" : : "r"(a0), "r"(a1));
	__builtin_unreachable();
}

/* Every way from OpenSBI into a guest ends here: a start, a restart and a resume. */
void __noreturn __wrap_sbi_hart_switch_mode(unsigned long arg0, unsigned long arg1,
					    unsigned long pc, unsigned long mode, bool virtual)
{
	struct hspv_entry entry = { pc, arg1, mode };
	struct hspv_cpu *cpu = glue_cpu();

	if (hspv_glue.size) {
		if (!cpu)
			finish_cold_boot();
		/* The frame of the trap in which the hart stopped or was suspended is gone. */
		sbi_trap_set_context(sbi_scratch_thishart_ptr(), NULL);
		hspv_glue.stopping[current_hartindex()] = false;
		if (hspv_hart_enter(cpu, &entry) == HSPV_STOP)
			glue_stop_hart();
		arg0 = hspv_hart_guest_id(cpu);
#ifdef HSPV_KEEPS_RECORDS
		hspv_glue.trap_counts[current_hartindex()] = hspv_hart_trap_counts(cpu);
		hspv_glue.unmanaged_cpus[current_hartindex()] = glue_trap_counts() ? NULL : cpu;
#endif
		glue_fast_enter(cpu);
		glue_enable_external(cpu);
		/* TLBs may hold the old PMP's answers, and the instruction cache old code. */
		glue_flush_tlbs();
		__asm__ volatile("fence.i" ::: "memory");
		if (hspv_glue.enter[current_hartindex()])
			hspv_glue.enter[current_hartindex()](arg0, &entry);
	}
	__real_sbi_hart_switch_mode(arg0, entry.argument, entry.pc, entry.mode, virtual);
}

/*
 * OpenSBI parks a hart after a fatal error. The rest of its partition would wait for that hart for
 * ever, so the partition is stopped in its place. Only a second error, while stopping, parks it.
 */
void __noreturn __wrap_sbi_hart_hang(void)
{
	struct hspv_cpu *cpu = hspv_glue.size ? glue_cpu() : NULL;

	if (cpu && !hspv_glue.stopping[current_hartindex()]) {
		hspv_glue.stopping[current_hartindex()] = true;
		hspv_hart_fatal(cpu);
		glue_stop_hart();
	}
	if (hspv_glue.size && !cpu) {
		/* OpenSBI gives up on a locked-down hart before there is a plan to refuse. */
		struct hspv_input facts = { .pmp_locked_down = glue_pmp_locked_down(),
					    .diagnose = glue_print_diagnostic };

		(void)hspv_runtime_check(&facts);
		sbi_printf("hspv: nothing is started\n");
	}
	__real_sbi_hart_hang();
}
