/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The fake machine with a cache controller and DMA filters, run from a plan of the small board.
 * Hart 0 is parked, "linux" has harts 1 and 2 and "rt" has hart 3.
 */
#ifndef SUPPORT_SOC_H
#define SUPPORT_SOC_H

#include <hspv/runtime.h>

#include "support/fake_ccache.h"
#include "support/fake_iommu.h"
#include "support/fake_mpu.h"
#include "support/soc_trees.h"
#include "support/trees.h"

#define RT_BASE 0x90000000UL
#define RT_END 0x91000000UL

struct soc {
	struct fake_mpu mpu;
	struct fake_ccache cache;
	struct fake_iommu iommu;
	struct planned *t;
	char refusal[HSPV_DIAGNOSTIC_SIZE];
};

extern struct soc soc;

/* A CMocka fixture that resets the hardware. */
int soc_setup(void **state);
#define soc_test(test) cmocka_unit_test_setup(test, soc_setup)

/* Plans TWO_PARTITIONS and @change, with the registers in reach. */
struct planned *soc_plan(const char *change);
/* Applies the plan on hart 1. If that fails, soc.refusal says why. */
bool soc_apply(void);
/* Plans, applies, and lets every hart enter. */
void soc_boot(const char *change);
/* Lets the monitors take interrupts until none is pending, and returns how many they took. */
unsigned int soc_serve(void);
bool soc_runs(unsigned int hart);

/* Of the console since the last of these calls. */
void assert_logged(const char *words);
void assert_nothing_logged(void);

/* A trapped load or store of @width bytes, 4 or 8. False if the guest gets a fault. */
bool soc_access(unsigned int hart, uint64_t address, unsigned int width, bool store,
		uint64_t *value);

/* The reads and writes that @owner's harts may do in RAM at @address, by the plan. */
unsigned int soc_ram_rights(unsigned int owner, uint64_t address);

#endif
