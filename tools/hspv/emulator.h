/* SPDX-License-Identifier: BSD-2-Clause */
/* The QEMU machine that stands in for a board. */
#ifndef HSPV_TOOL_EMULATOR_H
#define HSPV_TOOL_EMULATOR_H

#include <hspv/plan.h>

#define QEMU_RAM_BASE UINT64_C(0x80000000)

struct images;

struct emulator {
	const char *name, *cpu; /* @cpu is NULL where the machine fixes it. */
	bool has_aclint, has_iommu;
	const char *aia;	 /* The value of virt's option, or NULL on another machine. */
	unsigned int aia_guests; /* As many guest interrupt files as the tree leaves room for. */
	const char *card;	 /* A PCI device that the tree describes, or NULL. */
	uint8_t card_address;	 /* Its device and function, as PCI packs them. */
	uint64_t harts, ram_size;
	unsigned int console;		/* Its index among the serial ports. */
	struct hspv_range boot_tree[2]; /* QEMU's releases differ in where they put the tree. */
};

/* Exits if QEMU has no machine for this kind of board. */
void emulator_check_board(const void *tree);

/* Exits if no machine can run @tree as @plan has it. */
struct emulator emulator_for(const void *tree, const struct hspv_plan *plan);

/* Writes an ELF file that loads at @address, and changes nothing that @images put there. */
void emulator_write_marker(const struct images *images, uint64_t address, const char *path);

#endif
