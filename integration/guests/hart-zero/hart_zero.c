/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An S-mode guest written as RTOS ports are: for the board's first hart, with that hart's ID and
 * PLIC context compiled in. It first reads a line that starts with the number of harts to use. No
 * output depends on timing.
 */
#include "../lib/board.h"
#include "../lib/sbi.h"

#define CONTEXT SUPERVISOR_CONTEXT(FIRST_HART)
#define SBI_LEGACY_IPI 4
#define SBI_IPI 0x735049
#define SBI_RFENCE_VMA 1
#define SIE_SOFTWARE 0x2UL
#define CAUSE_S_SOFTWARE (1UL << 63 | 1)
#define CAUSE_S_TIMER (1UL << 63 | 5)
#define NO_HART 40
#define OPAQUE 0x5ec

GUEST_LOCAL void start_secondary(void);

static volatile unsigned long ticks, ipis[2], unexpected;
static volatile struct {
	unsigned long id, alarms;
	bool ready;
} second;

static void set_timer(void)
{
	sbi_call(SBI_TIME, SBI_TIME_SET, csr_read(time) + MILLISECOND, 0, 0);
}

static long send_ipi(unsigned long mask, unsigned long base)
{
	return sbi_call(SBI_IPI, 0, mask, base, 0).error;
}

static struct sbi_result status_of(unsigned long hart)
{
	return sbi_call(SBI_HSM, SBI_HSM_STATUS, hart, 0, 0);
}

void guest_trap(unsigned long ra)
{
	unsigned long cause = csr_read(scause);

	(void)ra;
	if (cause == CAUSE_S_EXTERNAL) {
		uintptr_t claim = PLIC_CLAIM(SUPERVISOR_CONTEXT(this_hart()));
		uint32_t source = read32(claim);

		board_interrupt(source);
		write32(claim, source);
		second.alarms += this_hart() == SECOND_HART && source == ALARM_SOURCE;
	} else if (cause == CAUSE_S_TIMER) {
		ticks++;
		set_timer();
	} else if (cause == CAUSE_S_SOFTWARE) {
		csr_clear(sip, SIE_SOFTWARE);
		ipis[this_hart() - FIRST_HART]++;
	} else {
		unexpected++;
		csr_write(sepc, csr_read(sepc) + 4);
	}
}

static void wait_for_ipis(unsigned long goal)
{
	while (ipis[0] < goal)
		wait_for_interrupt();
}

static void try_masks(const char *form, unsigned long mask, unsigned long base)
{
	unsigned long before = ipis[0];
	long ipi = send_ipi(mask, base);

	if (!ipi)
		wait_for_ipis(before + 1);
	print("%s: IPI %lx, %lu taken; fence.i %lx; sfence.vma %lx\n", form, ipi, ipis[0] - before,
	      sbi_call(SBI_RFENCE, SBI_RFENCE_I, mask, base, 0).error,
	      sbi_call(SBI_RFENCE, SBI_RFENCE_VMA, mask, base, 0).error);
}

static void try_legacy_mask(void)
{
	unsigned long before = ipis[0], mask = 1UL << FIRST_HART;
	long error = sbi_call(SBI_LEGACY_IPI, 0, (uintptr_t)&mask, 0, 0).error;

	if (!error)
		wait_for_ipis(before + 1);
	print("legacy: IPI %lx, %lu taken\n", error, ipis[0] - before);
}

/* Takes an alarm through its own context, answers one IPI, and stops. */
static void second_hart(unsigned long hart)
{
	second.id = hart;
	plic_reset(SUPERVISOR_CONTEXT(SECOND_HART));
	plic_enable(SUPERVISOR_CONTEXT(SECOND_HART), ALARM_SOURCE);
	csr_write(sie, SIE_SOFTWARE | SIE_EXTERNAL);
	csr_set(sstatus, SSTATUS_SIE);
	alarm_start();
	while (!second.alarms)
		;
	second.ready = true;
	while (!ipis[1])
		;
	send_ipi(1UL << FIRST_HART, 0);
	csr_clear(sstatus, SSTATUS_SIE);
	sbi_call(SBI_HSM, SBI_HSM_STOP, 0, 0, 0);
}

static void two_harts(void)
{
	unsigned long before = ipis[0], stopped = status_of(SECOND_HART).value;
	long error;

	plic_reset(CONTEXT);
	error = sbi_call(SBI_HSM, SBI_HSM_START, SECOND_HART, (uintptr_t)start_secondary, OPAQUE)
			.error;
	print("second hart: status %lu, start %lx\n", stopped, error);
	while (!second.ready)
		wait_for_interrupt();
	print("it has a0 %lu and status %lu; a fence of both gives %lx\n", second.id,
	      status_of(SECOND_HART).value,
	      sbi_call(SBI_RFENCE, SBI_RFENCE_I, 3, FIRST_HART, 0).error);
	send_ipi(1, SECOND_HART);
	wait_for_ipis(before + 1);
	while (status_of(SECOND_HART).value != SBI_HSM_STOPPED)
		wait_for_interrupt();
	print("it took %lu IPI, sent %lu, and stopped\n", ipis[1], ipis[0] - before);
}

void guest_main(unsigned long hart, const void *argument)
{
	struct sbi_result own;
	const char *line;

	if (hart == SECOND_HART && (uintptr_t)argument == OPAQUE)
		second_hart(hart);
	if (hart != FIRST_HART)
		return;
	plic_reset(CONTEXT);
	plic_enable(CONTEXT, UART_SOURCE);
	set_timer();
	csr_write(sie, SIE_SOFTWARE | SIE_TIMER | SIE_EXTERNAL);
	csr_set(sstatus, SSTATUS_SIE);
	line = read_line();
	print("heard '%s' on hart %lu\n", line, hart);

	own = status_of(FIRST_HART);
	print("HSM: error %lx and status %lu; for no hart, error %lx\n", own.error, own.value,
	      status_of(NO_HART).error);
	for (unsigned long goal = ticks + 10; ticks < goal;)
		wait_for_interrupt();
	print("ten ticks\n");
	try_masks("by mask", 1UL << FIRST_HART, 0);
	try_masks("by base", 1, FIRST_HART);
	try_masks("all harts", 0, ~0UL);
	try_legacy_mask();
	try_alarms(CONTEXT);
	if (line[0] == '2')
		two_harts();
	print("%lu unexpected traps\nthe end\n", unexpected);
}
