/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the fake machine needs to run an M-mode guest: CSRs, and memory that can be mapped. Like its
 * PMP, one set of CSRs stands for every hart's.
 */
#ifndef SUPPORT_FAKE_HART_H
#define SUPPORT_FAKE_HART_H

#include "support/machine.h"
#include "support/soc.h"

#define GUEST_BASE 0x80000000UL
#define GUEST_SIZE 0x200000UL
#define CLINT_BASE 0x2000000UL
/* "rt" as an M-mode guest that is built for hart 0 and GUEST_BASE. */
#define MACHINE_MODE(more)                                                                         \
	"&rt_ram { order = <21>; }; &rt { hspv,machine-mode; hspv,guest-harts = <0>;"              \
	"hspv,guest-base = <0 0x80000000>; " more "};"

/* Instructions. The operations of a CSR instruction are 1 to 3, and 5 to 7 with an immediate. */
#define MRET 0x30200073U
#define CSR(operation, csr, destination, source)                                                   \
	((uint32_t)(csr) << 20 | (uint32_t)(source) << 15 | (uint32_t)(operation) << 12 |          \
	 (uint32_t)(destination) << 7 | 0x73U)

struct fake_csrs {
	uint64_t values[HSPV_CSRS];
	uint64_t stuck[HSPV_CSRS]; /* Bits that stay zero. */
	uint64_t satp, timer;
	bool keeps_ecall; /* It cannot be delegated. */
	unsigned int fences;
};

extern struct fake_csrs csrs;

/* After soc_setup(). */
void fake_hart_setup(void);
/* The byte at the physical @address, in the firmware's first MiB or in rt's RAM. Else NULL. */
void *fake_hart_memory(uint64_t address);
/* Puts @instruction at the pc of @regs, and has @hart trap on it. */
enum hspv_verdict fake_hart_trap(unsigned int hart, struct hspv_regs *regs, uint32_t instruction,
				 uint64_t cause, uint64_t value);

#endif
