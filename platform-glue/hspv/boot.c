/* SPDX-License-Identifier: BSD-2-Clause */
/* Chains libhspv's hooks to those of the generic platform and its SoC override. */
#include <libfdt.h>
#include <sbi/riscv_barrier.h>
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_hart.h>
#include <sbi/sbi_hsm.h>
#include <sbi_utils/fdt/fdt_helper.h>

#include "glue.h"

/*
 * Bytes of a hart's stack and scratch space. OpenSBI's default is too small for planning, and for
 * its own emulation of vector accesses.
 */
#define HART_STACK_SIZE (20 * 1024)

/* Bytes for each hart. OpenSBI allocates at a hart's first start, too late to refuse the boot. */
#define EXTRA_HEAP 4096

#define UXL_64 (2UL << 32)

struct hspv_glue hspv_glue;

static struct sbi_platform_operations operations;
static const struct sbi_platform_operations *generic;
static bool any_hart_may_boot;

unsigned long generic_fw_platform_init(unsigned long arg0, unsigned long arg1, unsigned long arg2,
				       unsigned long arg3, unsigned long arg4);

/* The SoC's hook always runs: on the SpacemiT K1 it makes the calling hart coherent. */
static bool cold_boot_allowed(u32 hartid)
{
	return !generic->cold_boot_allowed || generic->cold_boot_allowed(hartid) ||
	       any_hart_may_boot;
}

/*
 * OpenSBI cold-boots only on a hart with S-mode. If the tree allows no such hart, the boot would
 * hang before there is a console to say why, so then any hart may boot and the planner refuses.
 */
static bool can_cold_boot(const void *fdt)
{
	int cpu;
	u32 hartid;

	fdt_for_each_subnode(cpu, fdt, fdt_path_offset(fdt, "/cpus"))
	{
		if (!fdt_parse_hart_id(fdt, cpu, &hartid) && cold_boot_allowed(hartid) &&
		    fdt_getprop(fdt, cpu, "mmu-type", NULL))
			return true;
	}
	return false;
}

/*
 * Where a stopped hart waits to be started. In OpenSBI's own wait it would serve no DMA violation
 * or watchdog, and would spin after an IPI that came late.
 */
static void rest(struct hspv_cpu *cpu)
{
	csr_set(CSR_MIE, MIP_MSIP);
	glue_enable_external(cpu);
	for (;;) {
		glue_clear_ipi();
		/*
		 * The starter writes the state and then raises the IPI. Reading the state before
		 * the IPI is cleared could miss both, and the hart would sleep for ever.
		 */
		mb();
		if (__sbi_hsm_hart_get_state(current_hartindex()) != SBI_HSM_STATE_STOPPED)
			break;
		wfi();
		if (csr_read(CSR_MIP) & csr_read(CSR_MIE) & MIP_MEIP)
			hspv_hart_interrupt(cpu);
		if (csr_read(CSR_MIP) & csr_read(CSR_MIE) & MIP_MTIP)
			hspv_hart_timer(cpu, 0);
	}
	csr_write(CSR_MIE, 0);
}

/* A guest must see nothing that the boot loader or its own earlier run has left in the hart. */
static void clear_hart(void)
{
	struct glue_catch catch = glue_catch_begin();

	glue_clear_hart();
	glue_catch_end(catch);
	/* OpenSBI writes the illegal 0 to UXL, which could leave U-mode at a guest's 32 bits. */
	csr_write(CSR_MSTATUS, (csr_read(CSR_MSTATUS) & ~MSTATUS_UXL) | UXL_64);
}

static bool is_resuming(const struct hspv_cpu *cpu)
{
	return cpu && __sbi_hsm_hart_get_state(current_hartindex()) == SBI_HSM_STATE_SUSPENDED;
}

/* Runs at reset, and whenever a hart has stopped or wakes from a non-retentive suspend. */
static int nascent_init(void)
{
	struct hspv_cpu *cpu = glue_cpu();

	glue_probe_hart();
	if (misa_extension('S') && !is_resuming(cpu))
		clear_hart();
	/* The HSM state would not tell: another hart may have started this one again by now. */
	if (cpu && hspv_glue.stopping[current_hartindex()]) {
		if (cpu == hspv_glue.starter) {
			hspv_glue.starter = NULL;
			hspv_runtime_start(cpu);
		} else {
			hspv_hart_stopped(cpu);
		}
		rest(cpu);
	}
	return generic->nascent_init ? generic->nascent_init() : 0;
}

/* OpenSBI's start-up code calls this on one hart, before it lays out the stacks and the heap. */
unsigned long fw_platform_init(unsigned long arg0, unsigned long arg1, unsigned long arg2,
			       unsigned long arg3, unsigned long arg4)
{
	unsigned long fdt;

	hspv_glue.usual_fences = glue_fence_operations();
	fdt = generic_fw_platform_init(arg0, arg1, arg2, arg3, arg4);
	hspv_glue.size = hspv_plan_peek((const void *)fdt);
	if (!hspv_glue.size)
		return fdt;
	hspv_glue.tree = fdt;
	generic = (const void *)platform.platform_ops_addr;
	any_hart_may_boot = !can_cold_boot((const void *)fdt);
	operations = *generic;
	operations.cold_boot_allowed = cold_boot_allowed;
	operations.nascent_init = nascent_init;
	operations.domains_init = glue_domains_init;
	platform.platform_ops_addr = (unsigned long)&operations;
	platform.hart_stack_size = MAX(platform.hart_stack_size, HART_STACK_SIZE);
	platform.heap_size =
		MAX(platform.heap_size, SBI_PLATFORM_DEFAULT_HEAP_SIZE(platform.hart_count)) +
		EXTRA_HEAP * platform.hart_count;
	return fdt;
}
