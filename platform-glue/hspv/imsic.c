/* SPDX-License-Identifier: BSD-2-Clause */
/* The calling hart's IMSIC interrupt files, which are reached through CSRs. */
#include <sbi/sbi_ipi.h>

#include "glue.h"

/* Values of a select CSR. RV64 has only the even ones of the arrays. */
#define FIRST_PRIORITIES 0x30
#define LAST_PRIORITIES 0x3e
#define EIDELIVERY 0x70
#define EITHRESHOLD 0x72
#define FIRST_EIP 0x80
#define FIRST_EIE 0xc0
#define LAST_EIE 0xfe

#define SET(level, select, value)                                                                  \
	do {                                                                                       \
		csr_write(CSR_##level##ISELECT, select);                                           \
		csr_write(CSR_##level##IREG, value);                                               \
	} while (0)

#define CLEAR_FILE(level)                                                                          \
	do {                                                                                       \
		SET(level, EIDELIVERY, 0);                                                         \
		SET(level, EITHRESHOLD, 0);                                                        \
		for (unsigned long select = FIRST_EIP; select <= LAST_EIE; select += 2)            \
			SET(level, select, 0);                                                     \
		csr_write(CSR_##level##ISELECT, 0);                                                \
	} while (0)

static u32 imsic_claim(void *context)
{
	u32 identity = csr_swap(CSR_MTOPEI, 0) >> 16;

	/* What the sender wrote before its IPI is read only after the claim. */
	__asm__ volatile("fence" ::: "memory");
	return identity;
}

static void imsic_listen(void *context, u64 identities)
{
	const struct sbi_ipi_device *ipis = sbi_ipi_get_device();
	struct glue_catch catch = glue_catch_begin();

	for (unsigned long select = FIRST_EIE; select <= LAST_EIE; select += 2)
		SET(M, select, select == FIRST_EIE ? identities : 0);
	SET(M, EITHRESHOLD, 0);
	SET(M, EIDELIVERY, 1);
	glue_catch_end(catch);
	/*
	 * OpenSBI starts a hart through the CLINT too, and if its IPIs are the IMSIC's it never
	 * clears a software interrupt that comes late.
	 */
	if (ipis && !ipis->ipi_clear)
		csr_clear(CSR_MIE, MIP_MSIP);
}

static void imsic_clear(void *context)
{
	struct glue_catch catch = glue_catch_begin();
	unsigned long guests = 0;

	CLEAR_FILE(S);
	for (unsigned long select = FIRST_PRIORITIES; select <= LAST_PRIORITIES; select += 2)
		SET(S, select, 0);
	csr_write(CSR_SISELECT, 0);
	/* hgeie has a bit for each guest file that there is. */
	if (misa_extension('H')) {
		csr_write(CSR_HGEIE, -1UL);
		guests = csr_swap(CSR_HGEIE, 0);
	}
	for (unsigned long guest = 1; guest < __riscv_xlen && guests >> guest; guest++) {
		csr_set(CSR_HSTATUS, guest << HSTATUS_VGEIN_SHIFT);
		CLEAR_FILE(VS);
		csr_clear(CSR_HSTATUS, HSTATUS_VGEIN);
	}
	glue_catch_end(catch);
}

const struct hspv_imsic_port glue_imsic_port = { imsic_claim, imsic_listen, imsic_clear };
