/* SPDX-License-Identifier: BSD-2-Clause */
/* A hart's PMP, written from the privileged specification. It shares no code with the library. */
#ifndef SUPPORT_PMP_MODEL_H
#define SUPPORT_PMP_MODEL_H

#include <hspv/pmp.h>

struct pmp_model {
	unsigned int entries;
	unsigned int address_bits;
	uint64_t granule;
	bool no_tor;   /* The mode field turns TOR into OFF. */
	uint64_t deaf; /* Bitmap of the entries that drop writes. */
	uint64_t address[64];
	uint8_t config[64];
};

struct pmp_model pmp_model_make(unsigned int entries, uint64_t granule);
struct hspv_pmp_port pmp_model_port(struct pmp_model *model);

/* What S-mode may do with the byte at @address: read 1, write 2, execute 4. */
unsigned int pmp_model_rights(const struct pmp_model *model, uint64_t address);

/* The next address above @address at which an entry starts or ends, or UINT64_MAX. */
uint64_t pmp_model_next_edge(const struct pmp_model *model, uint64_t address);

#endif
