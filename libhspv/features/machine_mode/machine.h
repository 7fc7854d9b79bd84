/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An M-mode program, run in S-mode behind its PMP. Its trap state lives in the S-mode twins of its
 * CSRs, so the hardware masks, stacks and delivers its interrupts and its ecall. Their causes lack
 * only bit 1, which a stub sets on the way to the guest's vector. All else traps to these files.
 */
#ifndef HSPV_FEATURES_MACHINE_MODE_MACHINE_H
#define HSPV_FEATURES_MACHINE_MODE_MACHINE_H

#include "core/guest.h"
#include "core/mmio.h"

/* One hart. Only that hart uses it, but for the atomic members, which are its part of the CLINT. */
struct hspv_machine_hart {
	struct hspv_machine_shortcut shortcut; /* First, so that it stands for the whole. */
	struct hspv_cpu *cpu;
	struct hspv_machine_port port; /* A copy, like @context, which saves loads in each trap. */
	void *context;
	uint64_t vector;       /* mtvec */
	uint64_t stub_address; /* As the guest sees @stubs. */
	uint32_t *stubs;
	bool patches;
	bool stored_time; /* The access that has just failed was a store to mtime. */
	atomic_uint msip;
	atomic_uint timer_changed; /* The real timer has yet to follow @mtimecmp. */
	_Atomic uint64_t mtimecmp;
};

/* One partition: hspv_guest.ops_state. */
struct hspv_machine {
	struct hspv_mmio msip, mtimecmp, mtime;
	uint32_t hart_count;
	struct hspv_machine_hart harts[];
};

static inline struct hspv_machine_hart *hspv_machine_hart(const struct hspv_cpu *cpu)
{
	struct hspv_machine_hart *hart = ((struct hspv_machine *)cpu->guest->ops_state)->harts;

	while (hart->cpu != cpu)
		hart++;
	return hart;
}

static inline uint64_t hspv_change_csr(const struct hspv_machine_hart *hart, enum hspv_csr csr,
				       uint64_t clear, uint64_t set)
{
	return hart->port.change_csr(hart->context, csr, clear, set);
}

/* csr.c. Why hspv_machine_emulate() has declined. */
enum {
	HSPV_NOT_PRIVILEGED = 1, /* M-mode has no more right to the instruction than S-mode has. */
	HSPV_NOT_PROVIDED,
};
/* Whether @instruction is one that patching writes. */
bool hspv_is_patched(uint32_t instruction);

/* stubs.c. Sets the guest's mtvec. False if the hart cannot take traps in that mode. */
bool hspv_set_vector(struct hspv_machine_hart *hart, uint64_t vector);
/* Where the guest's mtvec leads a trap of this @cause. */
uint64_t hspv_handler(const struct hspv_machine_hart *hart, uint64_t cause);

/* clint.c. Gives the partition of @machine its CLINT. */
void hspv_attach_clint(struct hspv_machine *machine);
/* Brings the calling hart's interrupts up to date with its msip and mtimecmp. */
void hspv_follow_clint(struct hspv_cpu *cpu);

/* traps.c. Every exception that reaches the firmware. */
enum hspv_verdict hspv_machine_trap(struct hspv_cpu *cpu, struct hspv_regs *regs,
				    struct hspv_trap *trap);

#endif
