/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/fake_mpu.h"

#define ADDRESS_FIELD ((UINT64_C(1) << 36) - 1)

void fake_mpu_reset(struct fake_mpu *mpu, struct fake_plic *plic)
{
	*mpu = (struct fake_mpu){ .plic = plic, .slots = { 16, 16, 8, 4, 8, 8, 4, 4, 8, 2 } };
	for (unsigned int master = 0; master < MPU_MASTERS; master++)
		for (unsigned int slot = 0; slot < mpu->slots[master]; slot++)
			mpu->entries[master][slot] = MPU_ALLOW_ALL;
}

static void drive_line(struct fake_mpu *mpu)
{
	fake_plic_set_line(mpu->plic, MPU_SOURCE,
			   (mpu->sysreg[VIOLATIONS] & mpu->sysreg[VIOLATION_ENABLES]) &&
				   (mpu->sysreg[MAINTENANCE_ENABLES] & 2));
}

bool fake_mpu_access(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	struct fake_mpu *mpu = state;
	uint64_t master = offset >> 8, slot = (offset & 0xff) / 8;

	if (master >= MPU_MASTERS || width != 8)
		return false;
	if (!store && !mpu->reads_zero)
		*value = slot == 16 ? mpu->status[master] : mpu->entries[master][slot % 16];
	if (store && slot < mpu->slots[master] && !(mpu->deaf >> master & 1) &&
	    !(mpu->entries[master][slot] & MPU_LOCK))
		mpu->entries[master][slot] =
			(*value & (UINT64_C(0x9f) << 56 | ADDRESS_FIELD)) | 0x1ff;
	return true;
}

bool fake_sysreg_access(void *state, uint64_t offset, unsigned int width, bool store,
			uint64_t *value)
{
	struct fake_mpu *mpu = state;
	uint32_t *word = &mpu->sysreg[offset / 4];

	if (!store)
		*value = mpu->reads_zero ? 0 : *word;
	else
		*word = offset / 4 == VIOLATIONS ? *word & ~(uint32_t)*value : (uint32_t)*value;
	drive_line(mpu);
	return width == 4;
}

unsigned int fake_mpu_rights(const struct fake_mpu *mpu, unsigned int master, uint64_t address)
{
	unsigned int rights = 0;

	for (unsigned int slot = 0; slot < mpu->slots[master]; slot++) {
		uint64_t entry = mpu->entries[master][slot], field = entry & ADDRESS_FIELD;
		uint64_t ignored = field ^ (field + 1); /* The trailing ones and the zero above. */

		if ((entry >> 59 & 3) == 3 && (address >> 2 | ignored) == (field | ignored))
			rights |= entry >> 56 & 3;
	}
	return rights;
}

uint64_t fake_mpu_next_edge(const struct fake_mpu *mpu, unsigned int master, uint64_t address)
{
	uint64_t next = UINT64_MAX;

	for (unsigned int slot = 0; slot < mpu->slots[master]; slot++) {
		uint64_t field = mpu->entries[master][slot] & ADDRESS_FIELD;
		uint64_t low = (field & (field + 1)) << 2, high = ((field | (field + 1)) + 1) << 2;
		uint64_t edge = low > address ? low : high;

		if (edge > address && edge < next)
			next = edge;
	}
	return next;
}

bool fake_mpu_transfer(struct fake_mpu *mpu, unsigned int master, uint64_t address, bool write)
{
	if (fake_mpu_rights(mpu, master, address) >> write & 1)
		return true;
	mpu->status[master] = address | (uint64_t)write << 38 | UINT64_C(0x1f) << 39;
	mpu->sysreg[VIOLATIONS] |= 1U << master;
	drive_line(mpu);
	return false;
}
