/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Uses each thing that RTOSes ask of M-mode, and prints what came of it. It first reads a line that
 * starts with the number of harts to use. No output depends on timing: each step waits for events,
 * and counts only those that it caused.
 */
#include "kernel.h"

#define MISA_IMAFDC 0x112dUL
#define STACKED (MSTATUS_MIE | MSTATUS_MPIE | MSTATUS_MPP)
#define SLICES 6
#define ROUNDS 20

typedef void raiser(uintptr_t address);
raiser raise_by_nonsense, raise_by_float, raise_by_ebreak, raise_by_load, raise_by_store,
	raise_by_atomic, raise_by_jump;
unsigned long hold_registers(unsigned long seed, const volatile unsigned long *counter,
			     unsigned long goal);

static struct {
	unsigned long cause, pc, value, status;
} exception;
static char order[16];
static size_t order_length;
static struct {
	volatile unsigned long begun, changed;
} holders[HARTS];
static volatile struct {
	unsigned long id, a0, changed, answers;
} second;

static const char *verdict(bool good)
{
	return good ? "yes" : "NO";
}

/* As Microchip's HAL does, this asks for the hart's ID at both the claim and the completion. */
void on_device_interrupt(void)
{
	uint32_t source = read32(PLIC_CLAIM(MACHINE_CONTEXT(csr_read(mhartid))));

	board_interrupt(source);
	write32(PLIC_CLAIM(MACHINE_CONTEXT(csr_read(mhartid))), source);
}

/* Returns to the caller of the function that raised it. */
void on_exception(struct frame *frame, unsigned long cause)
{
	exception.cause = cause;
	exception.pc = frame->pc;
	exception.value = csr_read(mtval);
	exception.status = frame->status & STACKED;
	frame->pc = frame->x1_to_x31[0];
}

static void identity(void)
{
	unsigned long misa = csr_read(misa), cycles = csr_read(mcycle), done = csr_read(minstret);

	print("misa %lx, width %lu; vendor %lx, architecture %lx, implementation %lx\n",
	      misa & MISA_IMAFDC, misa >> 62, csr_read(mvendorid), csr_read(marchid),
	      csr_read(mimpid));
	csr_write(pmpcfg0, 0UL);
	/* With the H extension, some bits of mideleg are always set. */
	print("medeleg %lx, mideleg %lx, pmpcfg0 %lx, mie %lx, mscratch %lx\n", csr_read(medeleg),
	      csr_read(mideleg) & 0x222, csr_read(pmpcfg0), csr_read(mie), csr_read(mscratch));
	print("counters run: %s\n",
	      verdict(csr_read(mcycle) != cycles && csr_read(minstret) != done));
}

static void take_turns(unsigned long task)
{
	for (size_t i = 0; i < 2 + task; i++) {
		order[order_length++] = (char)('0' + task);
		yield();
	}
}

static void yields(void)
{
	unsigned long open;

	tick_stop();
	task_create(1, take_turns);
	task_create(2, take_turns);
	task_join();
	yield();
	open = self()->yield_status & STACKED;
	interrupts_off();
	yield();
	print("order %s; mstatus %lx in the handler, or %lx from a critical section, then %lx\n",
	      order, open, self()->yield_status & STACKED,
	      csr_read(mstatus) & (MSTATUS_MIE | MSTATUS_MPIE));
	interrupts_on();
	tick_start();
}

/* With interrupts off, wfi still ends when one is pending. */
static bool tick_is_held(unsigned long ticks)
{
	while (!(csr_read(mip) & 1UL << IRQ_TIMER) && self()->ticks == ticks)
		wait_for_interrupt();
	return self()->ticks == ticks;
}

static void critical_sections(void)
{
	unsigned long ticks, outer, inner;
	bool held;

	interrupts_off();
	held = tick_is_held(ticks = self()->ticks);
	interrupts_on();
	print("by immediate, the tick waits: %s\n", verdict(held && self()->ticks != ticks));

	outer = interrupts_save();
	inner = interrupts_save();
	held = tick_is_held(ticks = self()->ticks);
	csr_write(mstatus, inner);
	held = held && tick_is_held(ticks);
	csr_write(mstatus, outer);
	print("writing mstatus back: %s\n", verdict(held && self()->ticks != ticks));

	outer = interrupts_save();
	inner = interrupts_save();
	held = tick_is_held(ticks = self()->ticks);
	csr_set(mstatus, inner & MSTATUS_MIE);
	held = held && tick_is_held(ticks);
	csr_set(mstatus, outer & MSTATUS_MIE);
	print("testing its bit 3: %s\n", verdict(held && self()->ticks != ticks));
}

static void timer(void)
{
	uintptr_t compare = MTIMECMP(self()->id);
	uint64_t start = read64(MTIME), whole;

	for (unsigned long goal = self()->ticks + 10; self()->ticks < goal;)
		wait_for_interrupt();
	print("ten ticks take time: %s\n", verdict(read64(MTIME) - start >= 5 * TICK_PERIOD));

	tick_stop();
	write64(compare, 0x123456789abcdefUL);
	whole = read64(compare);
	write32(compare + 4, 0x76543210);
	write32(compare, 0xfedcba98);
	print("mtimecmp %lx, and by halves %lx\n", whole, read64(compare));
	tick_start();
}

/* Neither task yields, so only the tick lets the other one begin. */
static void hold(unsigned long task)
{
	unsigned long index = self()->id - FIRST_HART, changed;

	interrupts_off();
	holders[index].begun++;
	interrupts_on();
	changed = hold_registers(33 * task, &holders[index].begun, 2) +
		  hold_registers(35 * task, &self()->ticks, self()->ticks + SLICES);
	interrupts_off();
	holders[index].changed += changed;
	interrupts_on();
}

static unsigned long preempt(void)
{
	unsigned long index = self()->id - FIRST_HART;

	holders[index].begun = 0;
	task_create(1, hold);
	task_create(2, hold);
	task_join();
	return holders[index].changed;
}

static void preemption(void)
{
	print("%lu integer and floating-point registers changed\n", preempt());
}

static void floating_point(void)
{
	unsigned long before, after;

	csr_set(mstatus, MSTATUS_FS_INITIAL);
	before = csr_read(mstatus);
	raise_by_float(0);
	after = csr_read(mstatus);
	csr_clear(mstatus, MSTATUS_FS);
	print("FS and SD go from %lx to %lx\n", before & (MSTATUS_FS | 1UL << 63),
	      after & (MSTATUS_FS | 1UL << 63));
}

static void exceptions(void)
{
	static const struct {
		const char *name;
		raiser *raise;
		uintptr_t address;
	} kinds[] = {
		{ "nonsense", raise_by_nonsense, 0 },
		{ "FS off", raise_by_float, 0 },
		{ "ebreak", raise_by_ebreak, 0 },
		{ "misaligned", raise_by_atomic, (uintptr_t)&exception + 1 },
		{ "load", raise_by_load, NOTHING_THERE },
		{ "store", raise_by_store, NOTHING_THERE + 4 },
		{ "fetch", raise_by_jump, NOTHING_THERE + 8 },
	};

	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++) {
		exception.cause = 0;
		kinds[i].raise(kinds[i].address);
		print("%s: mcause %lu, mepc %lx, mtval %lx, mstatus %lx\n", kinds[i].name,
		      exception.cause, exception.pc, exception.value, exception.status);
	}
}

static void software_interrupt(void)
{
	uintptr_t msip = MSIP(self()->id);
	unsigned long before = self()->software_interrupts, raised, pending;

	interrupts_off();
	write32(msip, 1);
	raised = read32(msip);
	pending = csr_read(mip) & 1UL << IRQ_SOFTWARE;
	interrupts_on();
	print("msip %lu and mip %lx give %lu interrupt, then msip %lu\n", raised, pending,
	      self()->software_interrupts - before, (unsigned long)read32(msip));
}

static void device(void)
{
	try_alarms(MACHINE_CONTEXT(self()->id));
}

static void vectored(void)
{
	csr_write(mtvec, (uintptr_t)vector_table | 1);
	print("mtvec %lx\n", csr_read(mtvec));
	preemption();
	software_interrupt();
	device();
	raise_by_ebreak(0);
	print("mcause %lu at the base; by their own entries came %lx\n", exception.cause,
	      self()->vectors);
}

static void wait_for_software_interrupts(unsigned long goal)
{
	interrupts_off();
	while (self()->software_interrupts < goal) {
		wait_for_interrupt();
		interrupts_on();
		interrupts_off();
	}
	interrupts_on();
}

static void interrupt(unsigned long hart)
{
	__asm__ volatile("fence" : : : "memory");
	write32(MSIP(hart), 1);
}

/* Its mtvec stays direct, while the first hart's is vectored. */
static void second_hart(unsigned long a0)
{
	second.id = csr_read(mhartid);
	second.a0 = a0;
	tick_start();
	second.changed = preempt();
	/* Without a tick, only the first hart can end a wfi. */
	tick_stop();
	for (unsigned long round = 1; round <= ROUNDS; round++) {
		wait_for_software_interrupts(round);
		second.answers++;
		interrupt(FIRST_HART);
	}
}

static void two_harts(void)
{
	unsigned long before = self()->software_interrupts, changed;

	interrupt(SECOND_HART);
	changed = preempt();
	tick_stop();
	for (unsigned long round = 1; round <= ROUNDS; round++) {
		wait_for_software_interrupts(before + round);
		if (round < ROUNDS)
			interrupt(SECOND_HART);
	}
	tick_start();
	print("hart %lu started with a0 %lu, and answered %lu times; %lu registers changed\n",
	      second.id, second.a0, second.answers, changed + second.changed);
}

/* The pointers in this table are right only at the address that the kernel is linked for. */
struct step {
	const char *name;
	void (*run)(void);
} steps[] = {
	{ "identity", identity },
	{ "yields", yields },
	{ "critical sections", critical_sections },
	{ "timer", timer },
	{ "preemption", preemption },
	{ "floating point", floating_point },
	{ "exceptions", exceptions },
	{ "software interrupt", software_interrupt },
	{ "device", device },
	{ "vectored", vectored },
	{ NULL, NULL },
};

void application(unsigned long a0, const void *a1)
{
	unsigned long enabled = csr_read(mstatus) & MSTATUS_MIE;
	const char *line;

	interrupts_on();
	if (self()->id != FIRST_HART) {
		second_hart(a0);
		return;
	}
	tick_start();
	plic_enable(MACHINE_CONTEXT(FIRST_HART), UART_SOURCE);
	line = read_line();
	print("heard '%s' on hart %lu\n", line, self()->id);
	print("started with a0 %lu, MIE %lu and a tree's magic %lx; the steps are at %lx\n", a0,
	      enabled, (unsigned long)read32((uintptr_t)a1), (uintptr_t)steps);
	for (const struct step *step = steps; step->run; step++) {
		print("%s: ", step->name);
		step->run();
	}
	if (line[0] == '2')
		two_harts();
	/* The tick goes on, so a restart finds the hart in the middle of things. */
	print("the end\n");
}
