/* SPDX-License-Identifier: BSD-2-Clause */
/* The interrupts that the firmware itself serves: device sources, and the M-mode timer. */
#ifndef HSPV_CORE_IRQ_H
#define HSPV_CORE_IRQ_H

#include "core/state.h"

/* What the interrupt controller's driver does for the calling hart's M-mode context. */
struct hspv_irqchip_ops {
	/* Unmasks or masks @source for every hart. */
	void (*enable)(const struct hspv_cpu *cpu, uint64_t source, bool enabled);
	/* Routes @source to this hart's M-mode, or stops doing so. */
	void (*listen)(const struct hspv_cpu *cpu, uint32_t source, bool listen);
	/* Tells the controller that @source, which this hart has claimed, is served. */
	void (*complete)(const struct hspv_cpu *cpu, uint64_t source);
	/*
	 * After the hart's start: routes no source to its M-mode, and no foreign one to its guest.
	 */
	void (*reset_hart)(const struct hspv_cpu *cpu);
	/*
	 * Claims and returns the hart's next source, on a controller with no hspv_cpu.claim. It
	 * returns 0 if there is none, or if the interrupt was a kick, which it serves.
	 */
	uint32_t (*claim)(const struct hspv_cpu *cpu);
};

/* A module that takes a hart's M-mode timer also keeps the guest's, which may be the same one. */
struct hspv_timer_ops {
	/* The timer has fired, with the guest at @pc. The hart may be a stopped one. */
	void (*interrupt)(struct hspv_cpu *cpu, uint64_t pc);
	/* The guest's SBI call set_timer. */
	void (*set_guest_timer)(struct hspv_cpu *cpu, uint64_t time);
	/* The SBI implementation has turned the timer off, as it does on a hart that stops. */
	void (*hart_stopped)(struct hspv_cpu *cpu);
};

#endif
