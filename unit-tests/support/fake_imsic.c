/* SPDX-License-Identifier: BSD-2-Clause */
/* The interrupt files of fake_aia.h, and the way there. */
#include "base/list.h"
#include "support/fake_aia.h"

struct fake_file *fake_imsic_file(struct fake_aia *aia, uint64_t address, unsigned int *hart)
{
	hspv_for_each(imsic, aia->imsics, FAKE_AIA_HARTS) {
		uint64_t page = (address - imsic->address[LEVEL_S]) / 0x1000;

		if (hart)
			*hart = (unsigned int)(imsic - aia->imsics);
		if (imsic->address[LEVEL_M] && address - imsic->address[LEVEL_M] < 0x1000)
			return &imsic->machine;
		if (imsic->address[LEVEL_S] && page <= aia->guest_count)
			return &imsic->files[page];
	}
	return NULL;
}

bool fake_imsic_write(struct fake_aia *aia, uint64_t address, uint32_t value)
{
	struct fake_file *file = fake_imsic_file(aia, address, NULL);
	uint32_t identity = address % 0x1000 ? __builtin_bswap32(value) : value;

	if (file && address % 0x1000 <= 4 && identity && identity < FAKE_AIA_IDENTITIES)
		file->pending[identity] = true;
	return file;
}

void fake_aia_settle(struct fake_aia *aia)
{
	hspv_for_each(msi, aia->flying, aia->flying_count)
		aia->strays += !fake_imsic_write(aia, msi->address, msi->identity);
	aia->flying_count = 0;
}

uint32_t fake_file_top(const struct fake_file *file)
{
	for (uint32_t identity = 1; identity < FAKE_AIA_IDENTITIES; identity++)
		if (file->pending[identity] && file->enabled[identity])
			return identity;
	return 0;
}

uint32_t fake_file_claim(struct fake_file *file)
{
	uint32_t identity = fake_file_top(file);

	file->pending[identity] = false;
	return identity;
}
