/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A guest that does not run natively, because the firmware stands between it and its memory or its
 * CSRs. The module that does so gives the partition these operations. A guest with no SBI needs no
 * event_attributes().
 */
#ifndef HSPV_CORE_GUEST_H
#define HSPV_CORE_GUEST_H

#include "core/state.h"

struct hspv_guest_ops {
	/* In place of hspv_partition_load(), which it calls for the image and the tree. */
	bool (*load)(struct hspv_cpu *cpu, uint64_t *pc);
	/* On each entry, after the PMP. Returns NULL, or the register that does not read back. */
	const char *(*enter)(const struct hspv_cpu *cpu);
	/* Any exception but an SBI call or an access fault. It never returns HSPV_EVENT. */
	enum hspv_verdict (*trap)(struct hspv_cpu *cpu, struct hspv_regs *regs,
				  struct hspv_trap *trap);
	/*
	 * Changes the guest's physical @address into the one at which the firmware finds those
	 * bytes. False if the attempt has stopped the partition.
	 */
	bool (*resolve)(struct hspv_cpu *cpu, uint64_t *address, bool store);
	/* SSE's read or write of attributes, whose buffer is checked. Returns an SBI error code. */
	long (*event_attributes)(struct hspv_cpu *cpu, const struct hspv_regs *regs, bool read);
	/* Optional: the last step of each entry, once the partition runs. */
	void (*begin)(struct hspv_cpu *cpu, struct hspv_entry *entry);
	/* Optional: another hart has kicked this one. */
	void (*kicked)(struct hspv_cpu *cpu);
	bool takes_access_faults; /* trap() gets those too. */
};

/*
 * These access an SBI call's buffer, which the caller has checked. If one fails, the partition may
 * have been stopped.
 */
static inline bool hspv_guest_read(struct hspv_cpu *cpu, uint64_t address, unsigned int width,
				   uint64_t *value)
{
	return (!cpu->guest->ops || cpu->guest->ops->resolve(cpu, &address, false)) &&
	       hspv_read(cpu, address, width, value);
}

static inline bool hspv_guest_write(struct hspv_cpu *cpu, uint64_t address, unsigned int width,
				    uint64_t value)
{
	return (!cpu->guest->ops || cpu->guest->ops->resolve(cpu, &address, true)) &&
	       hspv_write(cpu, address, width, value);
}

#endif
