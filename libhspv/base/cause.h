/* SPDX-License-Identifier: BSD-2-Clause */
/* Values of mcause, from the RISC-V privileged specification. */
#ifndef HSPV_BASE_CAUSE_H
#define HSPV_BASE_CAUSE_H

enum {
	HSPV_CAUSE_FETCH_ACCESS = 1,
	HSPV_CAUSE_ILLEGAL = 2,
	HSPV_CAUSE_LOAD_ACCESS = 5,
	HSPV_CAUSE_STORE_ACCESS = 7,
	HSPV_CAUSE_SUPERVISOR_ECALL = 9,
	HSPV_CAUSE_MACHINE_ECALL = 11,
	HSPV_CAUSE_FETCH_PAGE = 12,
	HSPV_CAUSE_LOAD_PAGE = 13,
	HSPV_CAUSE_STORE_PAGE = 15,
};

/* The M-mode interrupts. */
#define HSPV_CAUSE_SOFTWARE (1ULL << 63 | 3)
#define HSPV_CAUSE_TIMER (1ULL << 63 | 7)
#define HSPV_CAUSE_EXTERNAL (1ULL << 63 | 11)

/* The hart's external interrupt lines, by the numbers that a device tree gives them. */
#define HSPV_LINE_SUPERVISOR 9U
#define HSPV_LINE_MACHINE 11U

#endif
