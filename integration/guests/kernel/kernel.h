/* SPDX-License-Identifier: BSD-2-Clause */
/* A small preemptive M-mode kernel. Each of its harts runs tasks of its own, in turn. */
#ifndef KERNEL_H
#define KERNEL_H

#include "../lib/board.h"

#define HARTS 2
#define TASKS 3
#define STACK_SIZE 4096

#define MSTATUS_MIE 0x8
#define MSTATUS_MPIE 0x80
#define MSTATUS_MPP 0x1800
#define MSTATUS_FS 0x6000
#define MSTATUS_FS_INITIAL 0x2000

#define IRQ_SOFTWARE 3
#define IRQ_TIMER 7
#define IRQ_EXTERNAL 11
#define CAUSE_ECALL 11

/* Offsets in the structures below. */
#define FRAME_PC 0
#define FRAME_STATUS 256
#define FRAME_FCSR 264
#define FRAME_F 272
#define FRAME_SIZE 528
#define HART_SPILL 0
#define HART_VECTOR 8

#ifndef __ASSEMBLER__

#define INTERRUPT (1UL << 63)
#define TICK_PERIOD MILLISECOND

/* A task that is not running, on its own stack. */
struct frame {
	unsigned long pc, x1_to_x31[31], status, fcsr, f[32];
};

_Static_assert(sizeof(struct frame) == FRAME_SIZE, "start.S lays out the frame");

/* tp and mscratch point to it. */
struct hart {
	unsigned long spill;
	unsigned long vector; /* The entry of vector_table that the present trap came by, or 0. */
	unsigned long id, current;
	struct frame *tasks[TASKS]; /* The first is the one that the hart starts with. */
	volatile unsigned long ticks, software_interrupts;
	volatile unsigned long yield_status; /* mstatus in the handler of the latest ecall */
	volatile unsigned long vectors;	     /* A bit for each cause that came by its own entry. */
};

static inline struct hart *self(void)
{
	return (struct hart *)this_hart();
}

static inline uint64_t read64(uintptr_t address)
{
	return *(volatile uint64_t *)address;
}

static inline void write64(uintptr_t address, uint64_t value)
{
	*(volatile uint64_t *)address = value;
}

/* A critical section as FreeRTOS has it: by immediate, with no result. */
static inline void interrupts_off(void)
{
	__asm__ volatile("csrci mstatus, 8" : : : "memory");
}

static inline void interrupts_on(void)
{
	__asm__ volatile("csrsi mstatus, 8" : : : "memory");
}

/* One that can nest. It ends by writing the result to mstatus, or only its MIE. */
static inline unsigned long interrupts_save(void)
{
	unsigned long old;

	__asm__ volatile("csrrc %0, mstatus, %1" : "=r"(old) : "r"(MSTATUS_MIE) : "memory");
	return old;
}

static inline void yield(void)
{
	__asm__ volatile("ecall" : : : "memory");
}

/* The values for mtvec: the first for its direct mode, and the second for its vectored one. */
void trap_entry(void);
void vector_table(void);

/* For start.S. */
void kernel_start(unsigned long a0, const void *a1);
struct frame *kernel_trap(struct frame *frame, unsigned long cause);

/* `index` is from 1 to TASKS - 1. The task gets it as its argument, and ends by returning. */
void task_create(unsigned long index, void (*function)(unsigned long));
/* Returns when the hart's other tasks have ended. */
void task_join(void);
void tick_start(void);
void tick_stop(void);

/* The application defines these three. The second hart starts at its first software interrupt. */
void application(unsigned long a0, const void *a1);
void on_device_interrupt(void);
void on_exception(struct frame *frame, unsigned long cause);

#endif
#endif
