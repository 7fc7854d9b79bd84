/* SPDX-License-Identifier: BSD-2-Clause */
/* The PolarFire SoC's MPUs and system registers, from its manual. No code of the library's. */
#ifndef SUPPORT_FAKE_MPU_H
#define SUPPORT_FAKE_MPU_H

#include "support/fake_plic.h"

#define MPU_BASE 0x20005000UL
#define SYSREG_BASE 0x20002000UL
#define MPU_SOURCE 99
#define MPU_LOCK (UINT64_C(1) << 63)
#define MPU_ALLOW_ALL UINT64_C(0x1f00000fffffffff)

enum {
	FIC0,
	FIC1,
	FIC2,
	CRYPTO,
	GEM0,
	GEM1,
	USB,
	MMC,
	SCB,
	TRACE,
	MPU_MASTERS
};

/* Indices in fake_mpu.sysreg. */
enum {
	CLOCKS = 0x84 / 4,
	RESETS = 0x88 / 4,
	VIOLATIONS = 0xf0 / 4,
	VIOLATION_ENABLES = 0xf4 / 4,
	MAINTENANCE_ENABLES = 0x140 / 4,
};

struct fake_mpu {
	struct fake_plic *plic;
	unsigned int slots[MPU_MASTERS];
	uint64_t entries[MPU_MASTERS][16], status[MPU_MASTERS];
	uint32_t sysreg[1024];
	uint32_t deaf; /* Bitmap of the masters whose entries drop writes. */
	bool reads_zero;
};

/* As an earlier stage leaves it: every entry allows everything. */
void fake_mpu_reset(struct fake_mpu *mpu, struct fake_plic *plic);
bool fake_mpu_access(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value);
bool fake_sysreg_access(void *state, uint64_t offset, unsigned int width, bool store,
			uint64_t *value);
/* What any entry lets @master do at @address: read 1, write 2. */
unsigned int fake_mpu_rights(const struct fake_mpu *mpu, unsigned int master, uint64_t address);
/* The next address above @address at which an entry of @master starts or ends, or UINT64_MAX. */
uint64_t fake_mpu_next_edge(const struct fake_mpu *mpu, unsigned int master, uint64_t address);
/* False if it is refused, which is then flagged. */
bool fake_mpu_transfer(struct fake_mpu *mpu, unsigned int master, uint64_t address, bool write);

#endif
