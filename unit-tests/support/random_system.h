/* SPDX-License-Identifier: BSD-2-Clause */
/* Seeded random boards with configurations, and the generator's own record of who may have what. */
#ifndef SUPPORT_RANDOM_SYSTEM_H
#define SUPPORT_RANDOM_SYSTEM_H

#include <hspv/plan.h>

#define RANDOM_PARTITIONS 3
#define RANDOM_HARTS 5
#define RANDOM_SOURCES 127
#define RANDOM_PLIC UINT64_C(0xc000000)
#define RANDOM_PLIC_SIZE 0x4000000U
/* With the AIA, these are in the PLIC's place. */
#define RANDOM_APLIC RANDOM_PLIC
#define RANDOM_MACHINE_APLIC (RANDOM_PLIC + 0x10000)
#define RANDOM_APLIC_SIZE 0x8000U

enum random_controller {
	RANDOM_WITH_PLIC,
	RANDOM_WITH_APLIC, /* In direct mode. */
	RANDOM_WITH_IMSICS,
	RANDOM_CONTROLLERS
};

enum random_kind {
	RANDOM_FIRMWARE, /* Its RAM and devices, and images. */
	RANDOM_TRUSTED,
	RANDOM_PAGED,
	RANDOM_REGION,
	RANDOM_MMIO,
	RANDOM_DEVICE,
	RANDOM_BANK, /* Counts only where nothing else is. */
};

struct random_claim {
	struct hspv_range range; /* As the tree has it. */
	uint64_t place;		 /* random_place() of its base. */
	enum random_kind kind;
	uint8_t rights[RANDOM_PARTITIONS];
	bool shared;
	/* Of a device. */
	uint32_t source, masters; /* The second is a bitmap of the MPU's. */
	uint32_t id, id_count;	  /* At the IOMMU. */
	bool nmi, edge;
};

struct random_hart {
	uint8_t owner;
	uint32_t context, machine_context; /* With the AIA, its hart indexes. */
	struct hspv_range files;	   /* Its supervisor-level and guest interrupt files. */
};

struct random_system {
	uint64_t blob[2048];
	uint32_t partitions, hart_count, entries, granule;
	struct random_hart harts[RANDOM_HARTS];
	struct random_claim claims[64];
	uint32_t claim_count, images;
	enum random_controller controller;
	bool mpu, iommu, private_setipnum[RANDOM_PARTITIONS];
	/* The truth, which for a window with a segment register is not what the SoC table says. */
	struct hspv_soc_alias windows[6];
	uint32_t window_count;

	struct hspv_range empty[2];
	struct hspv_soc_alias aliases[7];
	struct hspv_soc soc;
	const struct hspv_soc *socs[2];
};

/* What the record lets a partition do from an address up to @end, at the most. */
struct random_rights {
	unsigned int hart, master;
	uint64_t end;
};

uint32_t random_below(uint64_t *seed, uint32_t bound);

/* HSPV_RANDOM_CASES from the environment, or @otherwise. */
unsigned long random_case_count(unsigned long otherwise);

/* Fills in @system, and returns the planner's input for it. Some systems are invalid. */
struct hspv_input random_system_make(struct random_system *system, uint64_t seed,
				     enum random_controller controller);

/* random_record.c. A number that all the addresses of one byte have in common. */
uint64_t random_place(const struct random_system *system, uint64_t address);
struct random_rights random_rights(const struct random_system *system,
				   const struct random_hart *hart, uint64_t address);
/* Whether @source is @owner's, as an NMI or else as an ordinary interrupt. */
bool random_has_source(const struct random_system *system, unsigned int owner, uint64_t source,
		       bool nmi);

/* @outer as it counts at @place: a partition that lists a smaller region there has only that. */
struct random_claim random_counted(const struct random_system *s, const struct random_claim *outer,
				   uint64_t place);

/* Whether @source is none, or a DMA filter's. */
bool random_is_no_guests_source(const struct random_system *s, uint64_t source);

#endif
