/* SPDX-License-Identifier: BSD-2-Clause */
/* libhspv's view of the machine, in terms of OpenSBI and the hart. */
#include <sbi/riscv_barrier.h>
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_hart.h>
#include <sbi/sbi_hfence.h>
#include <sbi/sbi_hsm.h>
#include <sbi/sbi_ipi.h>
#include <sbi/sbi_pmu.h>
#include <sbi/sbi_sse.h>
#include <sbi/sbi_system.h>
#include <sbi/sbi_timer.h>
#include <sbi/sbi_trap.h>
#include <sbi/sbi_unpriv.h>

#include "glue.h"

#define CSR_THEAD_MHINT 0x7c5

/*
 * One access, ordered with all memory and I/O on both sides of it. It is never compressed, because
 * glue_skip_trap skips four bytes.
 */
#define ORDERED(instruction)                                                                       \
	".option push\n.option norvc\nfence\n" instruction " %0, (%1)\nfence\n.option pop"
#define LOAD(instruction)                                                                          \
	__asm__ volatile(ORDERED(instruction) : "=r"(*value) : "r"(address) : "memory")
#define STORE(instruction)                                                                         \
	__asm__ volatile(ORDERED(instruction) : : "r"(value), "r"(address) : "memory")

static bool port_read(void *context, u64 address, unsigned int width, u64 *value)
{
	struct glue_catch catch = glue_catch_begin();

	if (width == 4)
		LOAD("lwu");
	else if (width == 8)
		LOAD("ld");
	else if (width == 2)
		LOAD("lhu");
	else
		LOAD("lbu");
	return glue_catch_end(catch);
}

static bool port_write(void *context, u64 address, unsigned int width, u64 value)
{
	struct glue_catch catch = glue_catch_begin();

	if (width == 4)
		STORE("sw");
	else if (width == 8)
		STORE("sd");
	else if (width == 2)
		STORE("sh");
	else
		STORE("sb");
	return glue_catch_end(catch);
}

/* RAM is probed at both ends; a hole between them is a fatal trap of the calling partition. */
static void *port_map(void *context, u64 address, u64 size)
{
	u64 byte;

	return !size || (port_read(context, address, 1, &byte) &&
			 port_read(context, address + size - 1, 1, &byte))
		       ? (void *)address
		       : NULL;
}

static bool fetch_half(u64 address, u32 *half)
{
	struct glue_catch catch = glue_catch_begin();

	__asm__ volatile(".option push\n.option norvc\n"
			 "csrs mstatus, %2\nlhu %0, (%1)\ncsrc mstatus, %2\n.option pop"
			 : "=&r"(*half)
			 : "r"(address), "r"(MSTATUS_MPRV)
			 : "memory");
	return glue_catch_end(catch);
}

/*
 * Reads the guest's instruction as data first. sbi_get_insn() reads execute-only pages too, but
 * sets MXR for that, which flushes the TLB of some harts.
 */
static u64 port_fetch(void *context, u64 pc, u32 *instruction)
{
	struct sbi_trap_info trap;
	u32 low, high = 0;

	if (fetch_half(pc, &low) && ((low & 3) != 3 || fetch_half(pc + 2, &high))) {
		*instruction = high << 16 | low;
		return 0;
	}
	*instruction = sbi_get_insn(pc, &trap);
	return trap.cause;
}

static void port_set_alarm(void *context, u64 time)
{
	if (glue_timer()->timecmp)
		*glue_timer()->timecmp = time;
	else
		sbi_timer_get_device()->timer_event_start(time);
	csr_set(CSR_MIE, MIP_MTIP);
}

static bool port_set_guest_timer(void *context, u64 time)
{
	if (!sbi_hart_has_extension(sbi_scratch_thishart_ptr(), SBI_HART_EXT_SSTC))
		return false;
	csr_write(CSR_STIMECMP, time);
	return true;
}

static void port_hart_reset(void *context)
{
	sbi_timer_set_delta(0);
	glue_forget_events();
}

static void port_raise_event(void *context, u32 event)
{
	sbi_sse_inject_event(event);
}

static u64 port_set_hints(void *context, u64 bits)
{
	struct glue_catch catch = glue_catch_begin();
	u64 hints;

	csr_set(CSR_THEAD_MHINT, bits);
	hints = csr_read(CSR_THEAD_MHINT);
	return glue_catch_end(catch) ? hints : 0;
}

static void port_set_pending(void *context, unsigned int bit, bool pending)
{
	if (pending)
		csr_set(CSR_MIP, bit);
	else
		csr_clear(CSR_MIP, bit);
}

static __attribute__((noinline)) void flush_virtual_machines(void)
{
	if (misa_extension('H')) {
		__sbi_hfence_gvma_all();
		__sbi_hfence_vvma_all();
	}
}

/* A misa of 0 says nothing, and OpenSBI then asks the platform. */
void glue_flush_tlbs(void)
{
	unsigned long isa = csr_read(CSR_MISA);

	__asm__ volatile("sfence.vma" ::: "memory");
	if (!isa || (isa & BIT('H' - 'A')))
		flush_virtual_machines();
}

static void port_flush_tlb(void *context)
{
	glue_flush_tlbs();
}

static u64 port_now(void *context)
{
	return glue_timer()->time ? *glue_timer()->time : sbi_timer_value();
}

static void port_kick(void *context, u64 hart_id)
{
	glue_send_ipi(sbi_hartid_to_hartindex(hart_id));
}

static void port_serve(void *context)
{
	sbi_ipi_process();
	/* OpenSBI orders only writes after its clearing of the interrupt. */
	mb();
}

static long port_hart_start(void *context, u64 hart_id, u64 pc, u64 argument)
{
	return sbi_hsm_hart_start(sbi_scratch_thishart_ptr(), NULL, hart_id, pc, PRV_S, argument);
}

static void port_hart_withdraw(void *context)
{
	sbi_hsm_hart_stop(sbi_scratch_thishart_ptr(), false);
}

static void port_system_reset(void *context, u32 type, u32 reason)
{
	const struct sbi_system_reset_device *device = sbi_system_reset_get_device(type, reason);

	if (device)
		device->system_reset(type, reason);
}

static void port_console_put(void *context, char byte)
{
	glue_console_try((unsigned char)byte);
}

static int port_console_get(void *context)
{
	return glue_console_try(GLUE_CONSOLE_READ);
}

static bool port_counts_event(void *context, u32 event, u64 data)
{
	u64 room[3];
	unsigned long address = (unsigned long)room + 8;
	struct sbi_pmu_event_info *info;

	/*
	 * The entry must be aligned to 16 bytes. The compiler assumes that the stack is, and so
	 * would drop this in C, but in OpenSBI 1.6's traps it is not.
	 */
	__asm__("andi %0, %0, -16" : "+r"(address));
	info = (void *)address;
	*info = (struct sbi_pmu_event_info){ .event_idx = event, .event_data = data };
	return !sbi_pmu_event_get_info(address, 0, 1, 0) && info->output;
}

/* RV64 has the even-numbered pmpcfg registers, with eight entries each. */
static int config_csr(unsigned int index)
{
	return CSR_PMPCFG0 + index / 8 * 2;
}

static struct hspv_pmp_entry pmp_read(void *context, unsigned int index)
{
	struct glue_catch catch = glue_catch_begin();
	struct hspv_pmp_entry entry = { csr_read_num(CSR_PMPADDR0 + index),
					csr_read_num(config_csr(index)) >> index % 8 * 8 };

	return glue_catch_end(catch) ? entry : (struct hspv_pmp_entry){ 0 };
}

static u64 pmp_read_configs(void *context, unsigned int first)
{
	struct glue_catch catch = glue_catch_begin();
	u64 configs = csr_read_num(config_csr(first));

	return glue_catch_end(catch) ? configs : 0;
}

static void pmp_write(void *context, unsigned int index, struct hspv_pmp_entry entry)
{
	struct glue_catch catch = glue_catch_begin();
	unsigned long others = csr_read_num(config_csr(index)) & ~(0xffUL << index % 8 * 8);

	csr_write_num(CSR_PMPADDR0 + index, entry.address);
	csr_write_num(config_csr(index), others | (unsigned long)entry.config << index % 8 * 8);
	glue_catch_end(catch);
}

static void port_move_pmp_entry(void *context, unsigned int index, u64 address)
{
	csr_write_num(CSR_PMPADDR0 + index, address);
	glue_flush_tlbs();
}

static void port_configure_pmp_entry(void *context, unsigned int index, u8 config)
{
	unsigned long others = csr_read(CSR_PMPCFG0) & ~(0xffUL << 8 * index);

	csr_write(CSR_PMPCFG0, others | (unsigned long)config << 8 * index);
	glue_flush_tlbs();
}

static void port_read_csrs(void *context, struct hspv_csrs *csrs)
{
	*csrs = (struct hspv_csrs){ .stvec = csr_read(CSR_STVEC),
				    .sepc = csr_read(CSR_SEPC),
				    .scause = csr_read(CSR_SCAUSE),
				    .stval = csr_read(CSR_STVAL),
				    .sscratch = csr_read(CSR_SSCRATCH),
				    .sie = csr_read(CSR_SIE),
				    .sip = csr_read(CSR_SIP),
				    .satp = csr_read(CSR_SATP) };
}

/* What only a feature that is left out would call is NULL, so that the linker drops it. */
const struct hspv_port glue_port = {
	.read = port_read,
	.write = port_write,
	.map = HSPV_WITH_IMAGES || HSPV_WITH_PAGER || HSPV_WITH_MACHINE_MODE || HSPV_WITH_NETWORK
		       ? port_map
		       : NULL,
	.fetch = port_fetch,
	.now = port_now,
	.kick = port_kick,
	.serve = port_serve,
	.hart_start = port_hart_start,
	.hart_withdraw = port_hart_withdraw,
	.hart_reset = HSPV_WITH_IMAGES ? port_hart_reset : NULL,
	.set_alarm = HSPV_WITH_WATCHDOG ? port_set_alarm : NULL,
	.set_guest_timer = HSPV_WITH_WATCHDOG ? port_set_guest_timer : NULL,
	.set_pending = HSPV_WITH_WATCHDOG || HSPV_WITH_CHANNELS || HSPV_WITH_MACHINE_MODE
			       ? port_set_pending
			       : NULL,
	.raise_event = HSPV_WITH_NMI || HSPV_WITH_CONTROL ? port_raise_event : NULL,
	.set_hints = port_set_hints,
	.flush_tlb = HSPV_WITH_CHANNELS ? port_flush_tlb : NULL,
	.system_reset = port_system_reset,
	.console_put = port_console_put,
	.console_get = port_console_get,
	.pmp = { .read = pmp_read, .write = pmp_write, .read_configs = pmp_read_configs },
	.pager = HSPV_WITH_PAGER ? &glue_pager_port : NULL,
	.counts_event = GLUE_HAS_COUNTERS ? port_counts_event : NULL,
	.forward = glue_forward,
	.redirect = glue_redirect,
	.move_pmp_entry = HSPV_WITH_DEVICE_CACHE ? port_move_pmp_entry : NULL,
	.machine = HSPV_WITH_MACHINE_MODE ? &glue_machine_port : NULL,
	.read_csrs = HSPV_WITH_HINTS || HSPV_WITH_MANAGER ? port_read_csrs : NULL,
	.kick_lines = HSPV_WITH_CHANNELS ? glue_kick_lines : NULL,
	.configure_pmp_entry = HSPV_WITH_CHANNELS ? port_configure_pmp_entry : NULL,
	.imsic = HSPV_WITH_AIA ? &glue_imsic_port : NULL,
};
