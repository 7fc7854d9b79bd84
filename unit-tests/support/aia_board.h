/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The small board with the AIA in place of its PLIC, on the fake machine. Hart 0 is parked, "linux"
 * has harts 1 and 2 and sources 10 and 12, and "rt" has hart 3 and source 11. All are levels.
 */
#ifndef SUPPORT_AIA_BOARD_H
#define SUPPORT_AIA_BOARD_H

#include "support/fake_aia.h"
#include "support/machine.h"
#include "support/pmp_model.h"
#include "support/soc.h"

#define AIA_HARTS 4
#define AIA_SOURCES 100
#define AIA_MACHINE 0x0d000000UL
#define AIA_APLIC 0x0d010000UL
#define AIA_APLIC_SIZE 0x8000U
#define AIA_MACHINE_FILES 0x24000000UL
#define AIA_FILES 0x28000000UL
#define AIA_MACHINE_PATH "/soc/aplic@d000000"
#define AIA_APLIC_PATH "/soc/aplic@d010000"
#define AIA_MACHINE_IMSIC_PATH "/soc/imsics@24000000"
#define AIA_IMSIC_PATH "/soc/imsics@28000000"

#define FINE_GRANULE "&config { hspv,pmp-granule = <4>; };"
#define PRIVATE(partition) "&" #partition " { hspv,private-setipnum; };"
/* A device with no registers to speak of, which is Linux's unless rt lists it. */
#define WIRED(name, specifiers) "&soc { " #name ": " #name " { interrupts = <" specifiers ">; }; };"
#define AIA_IOMMU WITH_IOMMU "&iommu { interrupts = <36 4>; };"

enum aia_shape {
	SHAPE_DIRECT,
	SHAPE_INDEXED, /* Direct, with hart indexes that differ by domain, and a child index of 1.
			*/
	SHAPE_MSI,
	SHAPE_GROUPS, /* Two groups, harts out of order, and three guest files for each. */
	AIA_SHAPES
};

struct aia_board {
	struct fake_aia hw;
	enum aia_shape shape;
	const uint32_t *indexes[2]; /* By level and hart. */
	struct pmp_model pmp[AIA_HARTS];
	unsigned int hart;  /* The one that runs. */
	unsigned int traps; /* Of aia_access(). */
};

extern struct aia_board aia;

/* TWO_PARTITIONS on that board, and @change. The labels are maplic, aplic, mimsic and imsic. */
char *aia_source(enum aia_shape shape, const char *change);
/* As trees_compile(), with the harts probed: hart 0 has no S-mode, and the granule may be 4. */
struct planned *aia_compile(const char *source);
/* Powers on with a controller that has been in use, and plans. */
struct planned *aia_plan(enum aia_shape shape, const char *change);
/* Applies that plan, and lets every hart enter. */
void aia_start(void);
void aia_boot(enum aia_shape shape, const char *change);
/* Stops the partition's harts, and starts them again. */
void aia_stop(unsigned int owner);
void aia_resume(unsigned int owner);

/* The library's hart, after making it the one whose CSRs the port reaches. */
struct hspv_cpu *aia_cpu(unsigned int hart);
unsigned int aia_owner(unsigned int hart);

/* A guest's access of 32 bits, which traps unless its PMP allows it. False if it gets a fault. */
bool aia_access(unsigned int hart, uint64_t address, bool store, uint32_t *value);
/* The same at an offset in the supervisor domain, which must not fault. */
uint32_t aia_get(unsigned int hart, uint32_t offset);
void aia_set(unsigned int hart, uint32_t offset, uint32_t value);

/* A value of a target register, with an identity or a priority in @low. */
uint32_t aia_target(unsigned int hart, uint32_t low);
/* What a driver does to get @source on @hart. In MSI mode its identity is its number. */
void aia_listen(unsigned int hart, uint32_t source, enum source_mode mode);
/* What the guest claims: a source or an identity, or 0. */
uint32_t aia_claim(unsigned int hart);

/* Whether the hart has an M-mode external interrupt. */
bool aia_interrupts_firmware(unsigned int hart);
/* Lets the firmware take those until none is left, and returns how many it took. */
unsigned int aia_serve(void);

/* Runs a test for a shape, which it gets from aia_shape(). */
#define AIA_TEST(test, shape, suffix)                                                              \
	{                                                                                          \
		.name = #test suffix, .test_func = (test), .initial_state = &aia_shapes[shape]     \
	}
#define aia_direct_tests(test)                                                                     \
	AIA_TEST(test, SHAPE_DIRECT, "[direct]"), AIA_TEST(test, SHAPE_INDEXED, "[indexed]")
#define aia_msi_tests(test)                                                                        \
	AIA_TEST(test, SHAPE_MSI, "[msi]"), AIA_TEST(test, SHAPE_GROUPS, "[groups]")
#define aia_tests(test) aia_direct_tests(test), aia_msi_tests(test)

extern enum aia_shape aia_shapes[AIA_SHAPES];

static inline enum aia_shape aia_shape(void **state)
{
	return *(enum aia_shape *)*state;
}

#endif
