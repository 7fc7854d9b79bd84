/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Emulated and mediated devices. A handler gets one aligned access and answers it; it never sees an
 * instruction or the guest's registers. Several harts may be in one handler at once, so a device
 * with state has its own lock.
 */
#ifndef HSPV_CORE_MMIO_H
#define HSPV_CORE_MMIO_H

#include "core/state.h"

struct hspv_access {
	uint64_t address; /* Physical. */
	uint64_t offset;  /* From the start of the device's range. */
	uint64_t value;	  /* In for a store, cut to the width; out for a load. */
	unsigned int width;
	bool store;
	void *state; /* The device's. */
};

enum hspv_access_result {
	HSPV_ACCESS_DONE,
	HSPV_ACCESS_DENIED,    /* The guest gets an access fault, which is counted and logged. */
	HSPV_ACCESS_BUS_ERROR, /* The real device refused it. The guest only gets the fault. */
};

typedef enum hspv_access_result hspv_mmio_handler(struct hspv_cpu *cpu, struct hspv_access *access);

/* A range of registers that a module emulates. The structure lies in that module's state. */
struct hspv_mmio {
	struct hspv_range range;
	hspv_mmio_handler *handler;
	void *state;
	struct hspv_mmio *next;
};

/* Gives one partition @device, which hides whatever else it has at those addresses. */
void hspv_mmio_attach(struct hspv_guest *guest, struct hspv_mmio *device);
/*
 * Gives every partition a device, beneath all that they have so far. It is stored in @device, which
 * the handler also gets as its state.
 */
void hspv_mmio_attach_all(struct hspv_runtime *runtime, struct hspv_mmio *device,
			  struct hspv_range range, hspv_mmio_handler *handler);

/* Has the partition's emulated device at the access's address answer. If it has none, mediates. */
hspv_mmio_handler hspv_mmio_dispatch;

/* Performs the access on the real device, with no check. */
hspv_mmio_handler hspv_mmio_pass;

/* Answers a load with zero, or drops a store and counts it. */
static inline enum hspv_access_result hspv_mmio_ignore(struct hspv_cpu *cpu,
						       struct hspv_access *access)
{
	access->value = 0;
	if (access->store)
		atomic_fetch_add_explicit(&cpu->guest->ignored, 1, memory_order_relaxed);
	return HSPV_ACCESS_DONE;
}

/* Calls @perform if the partition has the access's address, and the right, as a mediated device. */
enum hspv_access_result hspv_mmio_mediate(struct hspv_cpu *cpu, struct hspv_access *access,
					  hspv_mmio_handler *perform);

#endif
