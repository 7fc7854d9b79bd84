/* SPDX-License-Identifier: BSD-2-Clause */
/* Puts entry.S in front of OpenSBI's trap entry, on the harts that it suits. */
#include "glue.h"

#define MSTATUS_DOUBLE_TRAP (1UL << 42)
#define NESTED 8 /* As in entry.S. */

unsigned long glue_shortcut_offset;

void glue_trap_entry(void);
void _trap_handler(void); /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

bool glue_shortcut_init(void)
{
	glue_shortcut_offset = sbi_scratch_alloc_offset(sizeof(struct hspv_shortcut));
	return glue_shortcut_offset;
}

static bool takes_vector(unsigned long vector)
{
	csr_write(CSR_MTVEC, vector);
	return csr_read(CSR_MTVEC) == vector;
}

void glue_shortcut_install(const struct hspv_cpu *cpu)
{
	unsigned long entry = (unsigned long)glue_trap_entry;

	hspv_shortcut_prepare(cpu, glue_shortcut());
	/* With the H extension or an erratum OpenSBI has another entry, which must come first. */
	if (csr_read(CSR_MTVEC) != (unsigned long)_trap_handler)
		return;
	/* With Smdbltrp a trap inside the entry would be fatal. */
	csr_set(CSR_MSTATUS, MSTATUS_DOUBLE_TRAP);
	if (csr_read_clear(CSR_MSTATUS, MSTATUS_DOUBLE_TRAP) & MSTATUS_DOUBLE_TRAP)
		return;
	if (!takes_vector(entry - NESTED) || !takes_vector(entry))
		csr_write(CSR_MTVEC, _trap_handler);
}
