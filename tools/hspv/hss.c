/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks and lays out a payload by the code of HSS 2026.04 for PolarFire. The firmware is fw_jump,
 * since HSS does not pass the a2 that fw_dynamic needs. Releases before that one read 32 MiB from a
 * card. HSS leaves every MPU window open but unlocked, and only logs a bus error.
 */
#include "hss.h"

#include <inttypes.h>
#include <libfdt.h>

#include "board.h"
#include "describe.h"
#include "hss_image.h"
#include "software.h"

#define E51 0

/* Where OpenSBI's fw_jump moves the tree to, and the next address that it gives, from its base. */
#define JUMP_TREE_OFFSET (34 * MIB)
#define JUMP_NEXT_OFFSET (2 * MIB)

/* HSS's default CONFIG_SERVICE_BOOT_DDR_TARGET_ADDR, and its limit since release 2026.04. */
#define STAGING_BASE UINT64_C(0x103fc00000)
#define MAX_PAYLOAD_SIZE (2 * MIB)

/* HSS runs from these, and would load a chunk over itself. */
static const struct hspv_range own_memory[] = {
	{ 0x01000000, 0x01002000 }, /* The E51's data memory. */
	{ 0x0a000000, 0x0a080000 }, /* The L2 scratchpad. */
};

/*
 * The tree is loaded where fw_jump wants it, so that nothing moves it over an image. Right behind
 * the firmware, where HSS's own generator puts it, OpenSBI would clear it with its .bss.
 */
static struct hspv_range tree_place(const struct system *system)
{
	uint64_t base = system->plan.firmware.base + JUMP_TREE_OFFSET;

	return (struct hspv_range){ base, base + system->tree.size + BOOT_TREE_GROWTH };
}

static bool is_ram(const struct system *system, struct hspv_range range)
{
	struct hspv_range banks[HSPV_MAX_BANKS];

	for (size_t i = 0, count = board_banks(system->tree.data, banks); i < count; i++)
		if (banks[i].base <= range.base && range.end <= banks[i].end)
			return true;
	return false;
}

static void check_tree_place(const struct system *system)
{
	const struct hspv_plan *plan = &system->plan;
	struct hspv_range place = tree_place(system);
	const char *why = is_ram(system, place) ? NULL : "no RAM";

	for (uint32_t i = 0; i < plan->map_count; i++)
		if (plan->map[i].owner == HSPV_FIRMWARE &&
		    hspv_range_overlaps(plan->map[i].range, place))
			why = plan->map[i].name;
	for (unsigned int i = 0; i < plan->partition_count; i++)
		if (hspv_range_overlaps(tree_room(&plan->partitions[i]), place))
			why = "a partition's device tree";
	if (why)
		refuse("fw_jump keeps the system tree at " HSPV_RANGE_FORMAT ", where there is %s; "
		       "leave free RAM there, 34 MiB above the firmware's base",
		       HSPV_RANGE_ARGS(place), why);
}

void hss_prepare(const struct system *system, struct images *images)
{
	const struct hspv_plan *plan = &system->plan;
	uint64_t next = plan->firmware.base + JUMP_NEXT_OFFSET;

	if (fdt_node_check_compatible(system->tree.data, 0, "microchip,mpfs") &&
	    fdt_node_check_compatible(system->tree.data, 0, "microchip,pic64gx"))
		refuse("HSS runs only on PolarFire SoC and the PIC64GX, and %s is neither; "
		       "leave out --hss",
		       board_model(system->tree.data));
	for (uint32_t i = 0; i < plan->hart_count; i++)
		if (plan->harts[i].id == E51 && plan->harts[i].enabled)
			refuse("hart 0 stays in HSS and never enters the firmware; give its cpu "
			       "node "
			       "status = \"disabled\"");
	if (!system->options->firmware && software_next_address(system) != next)
		refuse("fw_jump.bin gives 0x%" PRIx64 " as the next address; leave out "
		       "--next-address, and set next-addr in the configuration",
		       next);
	check_tree_place(system);
	images->loader[0] = tree_place(system);
}

/*
 * Finds the window on DRAM that holds @address, and gives the address at which that window would
 * show DRAM's first byte. A SEG register holds minus that, in 15 bits and units of 16 MiB.
 */
static bool find_dram_origin(const struct system *system, uint64_t address, uint64_t *origin)
{
	const void *tree = system->tree.data;
	int size = 0;
	const fdt32_t *segments =
		fdt_getprop(tree, fdt_node_offset_by_compatible(tree, -1, CONFIG_COMPATIBLE),
			    "hspv,dram-segments", &size);
	const struct hspv_soc_alias *alias = system->plan.soc ? system->plan.soc->aliases : NULL;

	for (; alias && alias->window.end; alias++) {
		uint64_t segment;

		if (!alias->segment)
			continue;
		segment = segments ? fdt32_ld(segments++) : 0;
		if (hspv_range_has(alias->window, address)) {
			*origin = segment ? (0x4000 - ((segment & 0x7fff) ^ 0x4000)) * 16 * MIB
					  : alias->window.base - alias->offset;
			return true;
		}
	}
	return false;
}

/* Like segment_keep_clear(), for the same bytes under any of DRAM's addresses. */
static void keep_clear(const struct system *system, const struct segment *segment, const char *name,
		       struct hspv_range used)
{
	uint64_t from, to;

	if (find_dram_origin(system, used.base, &from) &&
	    find_dram_origin(system, segment->range.base, &to))
		used = (struct hspv_range){ used.base - from + to, used.end - from + to };
	segment_keep_clear(segment, name, used);
}

static void check_segment(const struct system *system, const struct segment *segment,
			  size_t payload_size)
{
	struct hspv_range staging = { STAGING_BASE, STAGING_BASE + payload_size };

	if (segment->bytes != (uint8_t *)system->tree.data)
		keep_clear(system, segment, "the place where fw_jump keeps the system tree",
			   tree_place(system));
	keep_clear(system, segment, "the RAM into which HSS reads the payload", staging);
	for (size_t i = 0; i < COUNT(own_memory); i++)
		segment_keep_clear(segment, "HSS's own memory", own_memory[i]);
}

struct blob hss_make(const struct system *system, struct images *images,
		     const struct segment *firmware)
{
	struct segment tree = { .path = "the system tree",
				.bytes = (uint8_t *)system->tree.data,
				.size = system->tree.size,
				.range = tree_place(system) };
	struct blob result;

	APPEND(images->segments, images->count, *firmware);
	APPEND(images->segments, images->count, tree);
	images_sort(images);
	result = hss_image_make(images, firmware->range.base, tree.range.base,
				board_model(system->tree.data));
	for (size_t i = 0; i < images->count; i++)
		if (segment_is_preloaded(&images->segments[i]))
			check_segment(system, &images->segments[i], result.size);
	if (result.size > MAX_PAYLOAD_SIZE)
		fprintf(stderr,
			"hspv: warning: the payload has %zu bytes, and HSS 2026.04 and later boot "
			"none "
			"above 2 MiB; pack U-Boot in place of Linux and let it load Linux from "
			"disk\n",
			result.size);
	return result;
}
