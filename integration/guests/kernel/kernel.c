/* SPDX-License-Identifier: BSD-2-Clause */
/* The kernel's set-up, scheduler and tick. */
#include "kernel.h"

#define PMP_ALLOW_NAPOT 0x1f
#define RA 1
#define A0 10

static struct hart harts[HARTS];
static struct {
	_Alignas(16) char room[STACK_SIZE];
	struct frame first;
} stacks[HARTS][TASKS];

void kernel_start(unsigned long a0, const void *a1)
{
	unsigned long id = csr_read(mhartid);
	struct hart *hart = &harts[id - FIRST_HART];

	hart->id = id;
	__asm__ volatile("mv tp, %0" : : "r"(hart) : "memory");
	csr_write(mscratch, hart);
	csr_write(mtvec, trap_entry);

	/* What a vendor's start-up code does, whether or not it is needed. */
	csr_write(mstatus, csr_read(mstatus) & MSTATUS_MIE);
	csr_write(medeleg, 0UL);
	csr_write(mideleg, 0UL);
	csr_write(mip, 0UL);
	csr_write(satp, 0UL);
	csr_write(pmpaddr0, ~0UL);
	csr_write(pmpcfg0, PMP_ALLOW_NAPOT);
	csr_write(pmpcfg2, 0UL);

	tick_stop();
	plic_reset(MACHINE_CONTEXT(id));
	csr_write(mie, 1UL << IRQ_SOFTWARE | 1UL << IRQ_EXTERNAL);
	application(a0, a1);
}

static struct frame *next_task(struct hart *hart, struct frame *frame)
{
	/* A task that has ended has taken itself out. */
	if (!hart->current || hart->tasks[hart->current])
		hart->tasks[hart->current] = frame;
	do
		hart->current = hart->current == TASKS - 1 ? 0 : hart->current + 1;
	while (!hart->tasks[hart->current]);
	return hart->tasks[hart->current];
}

struct frame *kernel_trap(struct frame *frame, unsigned long cause)
{
	struct hart *hart = self();

	if (cause == (INTERRUPT | hart->vector))
		hart->vectors |= 1UL << hart->vector;
	hart->vector = 0;

	switch (cause) {
	case CAUSE_ECALL:
		hart->yield_status = frame->status;
		frame->pc += 4;
		return next_task(hart, frame);
	case INTERRUPT | IRQ_TIMER:
		/* From now, and not from the last: a loaded host would cause a burst of ticks. */
		write64(MTIMECMP(hart->id), read64(MTIME) + TICK_PERIOD);
		hart->ticks++;
		return next_task(hart, frame);
	case INTERRUPT | IRQ_SOFTWARE:
		write32(MSIP(hart->id), 0);
		__asm__ volatile("fence" : : : "memory");
		hart->software_interrupts++;
		return frame;
	case INTERRUPT | IRQ_EXTERNAL:
		on_device_interrupt();
		return frame;
	default:
		on_exception(frame, cause);
		return frame;
	}
}

static void task_end(void)
{
	interrupts_off();
	self()->tasks[self()->current] = NULL;
	yield();
}

void task_create(unsigned long index, void (*function)(unsigned long))
{
	struct frame *frame = &stacks[self() - harts][index].first;
	unsigned long old = interrupts_save();

	frame->pc = (uintptr_t)function;
	frame->x1_to_x31[RA - 1] = (uintptr_t)task_end;
	frame->x1_to_x31[A0 - 1] = index;
	frame->status = MSTATUS_MPP | MSTATUS_MPIE | MSTATUS_FS_INITIAL;
	self()->tasks[index] = frame;
	csr_write(mstatus, old);
}

void task_join(void)
{
	for (size_t i = 1; i < TASKS; i++)
		while (self()->tasks[i])
			yield();
}

void tick_start(void)
{
	write64(MTIMECMP(self()->id), read64(MTIME) + TICK_PERIOD);
	csr_set(mie, 1UL << IRQ_TIMER);
}

void tick_stop(void)
{
	csr_clear(mie, 1UL << IRQ_TIMER);
}
