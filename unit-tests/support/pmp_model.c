/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/pmp_model.h"

enum {
	OFF,
	TOR,
	NA4,
	NAPOT
};
#define LOCK 0x80U
#define MODE_SHIFT 3

static unsigned int mode(const struct pmp_model *m, unsigned int i)
{
	return m->config[i] >> MODE_SHIFT & 3;
}

/* With a granule of 2^(G+2), NAPOT reads bits G-2..0 as ones, and OFF and TOR G-1..0 as zeros. */
static uint64_t visible_address(const struct pmp_model *m, unsigned int i)
{
	uint64_t low = m->granule / 4 - 1;

	return mode(m, i) == NAPOT ? m->address[i] | low >> 1 : m->address[i] & ~low;
}

static struct hspv_pmp_entry read_entry(void *context, unsigned int i)
{
	const struct pmp_model *m = context;

	if (i >= m->entries)
		return (struct hspv_pmp_entry){ 0 };
	return (struct hspv_pmp_entry){ visible_address(m, i), m->config[i] };
}

static uint64_t read_configs(void *context, unsigned int first)
{
	uint64_t configs = 0;

	for (unsigned int i = 0; i < 8; i++)
		configs |= (uint64_t)read_entry(context, first + i).config << 8 * i;
	return configs;
}

static void write_entry(void *context, unsigned int i, struct hspv_pmp_entry entry)
{
	struct pmp_model *m = context;

	if (i >= m->entries || (m->config[i] & LOCK) || (m->deaf >> i & 1))
		return;
	if (i + 1 == m->entries || !(m->config[i + 1] & LOCK) || mode(m, i + 1) != TOR)
		m->address[i] = entry.address & ((UINT64_C(1) << (m->address_bits - 2)) - 1);
	m->config[i] = entry.config & 0x9f;
	if ((mode(m, i) == TOR && m->no_tor) || (mode(m, i) == NA4 && m->granule > 4))
		m->config[i] &= 0x87;
}

struct pmp_model pmp_model_make(unsigned int entries, uint64_t granule)
{
	return (struct pmp_model){ .entries = entries, .address_bits = 56, .granule = granule };
}

struct hspv_pmp_port pmp_model_port(struct pmp_model *model)
{
	return (struct hspv_pmp_port){ model, read_entry, write_entry, read_configs };
}

static void bounds(const struct pmp_model *m, unsigned int i, uint64_t *low, uint64_t *high)
{
	uint64_t address = visible_address(m, i), size = 4;

	*low = *high = 0;
	if (mode(m, i) == TOR) {
		*low = i ? m->address[i - 1] * 4 & ~(m->granule - 1) : 0;
		*high = address * 4;
	} else if (mode(m, i) != OFF) {
		if (mode(m, i) == NAPOT)
			size = UINT64_C(8) << __builtin_ctzll(~address);
		*low = address * 4 & ~(size - 1);
		*high = *low + size;
	}
}

unsigned int pmp_model_rights(const struct pmp_model *model, uint64_t address)
{
	for (unsigned int i = 0; i < model->entries; i++) {
		uint64_t low, high;

		bounds(model, i, &low, &high);
		if (low <= address && address < high)
			return model->config[i] & 7;
	}
	return model->entries ? 0 : 7;
}

uint64_t pmp_model_next_edge(const struct pmp_model *model, uint64_t address)
{
	uint64_t next = UINT64_MAX;

	for (unsigned int i = 0; i < model->entries; i++) {
		uint64_t low, high;

		bounds(model, i, &low, &high);
		if (low > address && low < next)
			next = low;
		if (high > address && high < next)
			next = high;
	}
	return next;
}
