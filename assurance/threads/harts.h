/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The fake machine with harts that run at once, each as the glue drives it. "rt" manages "linux",
 * which has an image, a watchdog and a DMA master, and a link joins them.
 */
#ifndef THREADS_HARTS_H
#define THREADS_HARTS_H

#include "scheduler.h"
#include "support/fake_mpu.h"
#include "support/machine.h"

#define IMAGE_SIZE 32U
#define LINK_BASE (FIRMWARE_RAM + 0xe000)
#define CONTROL_BASE (FIRMWARE_RAM + 0xf000)
#define LINK_SOURCE(owner) (68U + (owner))
#define ENABLE(hart, source)                                                                       \
	(PLIC_BASE + 0x2000 + 0x80UL * machine.harts[hart].context + (source) / 32 * 4UL)
#define CLAIM(hart) (PLIC_BASE + 0x200004 + 0x1000UL * machine.harts[hart].context)
#define PRIORITY(source) (PLIC_BASE + 4UL * (source))

struct harts {
	struct hart {
		enum {
			STOPPED,
			START_PENDING,
			STARTED,
			WITHDRAWN
		} state;
		bool in_guest, kicked;
		unsigned int pending; /* HSPV_PENDING_* */
		uint64_t alarm;
	} at[MACHINE_HARTS];
	bool done;		/* Set by a guest, to end the run. */
	unsigned int fences[2]; /* In flight, by partition. */
	unsigned long lines, fence_count;
	void (*line_sent)(unsigned int owner); /* Optional. Runs while the UART is still held. */
	struct fake_mpu mpu;
};

extern struct harts harts;
/* If it is set, this changes the machine and its plan before each boot. */
extern void (*harts_prepare)(void);

/* Boots, and calls @guest on each started hart again and again until harts.done. */
void harts_run(uint64_t seed, uint64_t watchdog, enum hspv_verdict (*guest)(unsigned int hart));
/* The same, with another enum hspv_channel_kind in the link's place. */
void harts_run_with(uint8_t kind, uint64_t seed, uint64_t watchdog,
		    enum hspv_verdict (*guest)(unsigned int hart));

/* What a guest does, on the calling hart. The accesses are of 1 << @size bytes. */
uint64_t guest_load(uint64_t address, uint32_t size);
void guest_store(uint64_t address, uint32_t size, uint64_t value);
enum hspv_verdict guest_call(uint64_t extension, uint64_t function, uint64_t a0, uint64_t a1);

#endif
