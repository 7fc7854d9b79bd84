/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv pack`: one FIT from which U-Boot SPL boots the whole system. */
#include <elf.h>
#include <inttypes.h>
#include <libfdt.h>

#include "board.h"
#include "describe.h"
#include "fit.h"
#include "software.h"

/* SPL reads whole blocks, and makes the tree larger before it adds to it. */
#define BLOCK_SIZE 512
#define TREE_GROWTH (64 * KIB)

/* The .bss and the heap of mainline SPL, on the boards where we know them. */
static struct hspv_range spl_ram(const void *tree)
{
	static const char *const boards[] = { "sifive,hifive-unleashed-a00",
					      "sifive,hifive-unmatched-a00" };

	for (size_t i = 0; i < COUNT(boards); i++)
		if (!fdt_node_check_compatible(tree, 0, boards[i]))
			return (struct hspv_range){ 0x85000000, 0x85200000 };
	return (struct hspv_range){ 0 };
}

static struct blob read_firmware(const struct system *system)
{
	char *path = software_firmware_path(system);
	struct blob firmware = software_read_firmware(path);
	uint64_t room = hspv_range_size(system->plan.firmware);

	if (!strncmp(firmware.data, ELFMAG, SELFMAG))
		die_at(path, 0, "it is an ELF file; give fw_dynamic.bin");
	if (firmware.size > room)
		refuse("%s: 0x%zx bytes do not fit the firmware's %s", path, firmware.size,
		       size_text(room).text);
	free(path);
	return firmware;
}

/* The tree stays readable where it lies, so the heir, which would get it anyway, is first. */
static uint64_t find_tree_place(const struct system *system, const struct images *images)
{
	const struct hspv_partition *heir = software_heir(system);
	uint64_t size = system->tree.size + TREE_GROWTH;
	struct hspv_range room;

	if (heir && images_find_room(images, heir, system->tree.data, size, &room))
		return room.base;
	for (unsigned int i = 0; i < system->plan.partition_count; i++)
		if (images_find_room(images, &system->plan.partitions[i], system->tree.data, size,
				     &room))
			return room.base;
	refuse("no partition has 0x%" PRIx64 " bytes free, at a multiple of 2 MiB above its entry, "
	       "where SPL could put the system tree",
	       size);
}

static int by_address(const void *a, const void *b)
{
	const struct segment *first = a, *second = b;

	return (first->range.base > second->range.base) - (first->range.base < second->range.base);
}

/* In rising order, so that what SPL reads past the end of one does not spoil another. */
static void add_segments(struct fit *fit, struct images *images)
{
	qsort(images->segments, images->count, sizeof(*images->segments), by_address);
	for (size_t i = 0; i < images->count; i++) {
		const struct segment *segment = &images->segments[i];

		if (segment_is_preloaded(segment))
			APPEND(fit->parts, fit->count,
			       (struct fit_part){ .role = "loadables",
						  .type = "firmware",
						  .description = "Of a partition",
						  .bytes = segment->bytes,
						  .size = segment->size,
						  .load = segment->range.base,
						  .has_load = true });
	}
}

/*
 * SPL puts the tree right after the loadable whose OS is U-Boot, and tells OpenSBI that this one's
 * entry is the next address. A real image there would find the tree in its .bss, so a blank does
 * it.
 */
static void add_tree(struct fit *fit, const struct system *system, const struct images *images)
{
	static const uint8_t blank[BLOCK_SIZE];

	APPEND(fit->parts, fit->count,
	       (struct fit_part){ .role = "loadables",
				  .type = "standalone",
				  .os = "u-boot",
				  .description = "Place of the tree, and next address",
				  .bytes = blank,
				  .size = sizeof(blank),
				  .load = find_tree_place(system, images),
				  .entry = software_next_address(system),
				  .has_load = true,
				  .has_entry = true });
	APPEND(fit->parts, fit->count,
	       (struct fit_part){ .role = "fdt",
				  .type = "flat_dt",
				  .description = "System tree",
				  .bytes = system->tree.data,
				  .size = system->tree.size });
}

static void write_system(const struct system *system, struct images *images, FILE *out)
{
	struct blob firmware = read_firmware(system), result;
	struct fit fit = { 0 };

	APPEND(fit.parts, fit.count,
	       (struct fit_part){ .role = "firmware",
				  .type = "firmware",
				  .os = "opensbi",
				  .description = "OpenSBI with libhspv",
				  .bytes = firmware.data,
				  .size = firmware.size,
				  .load = system->plan.firmware.base,
				  .entry = system->plan.firmware.base,
				  .has_load = true,
				  .has_entry = true });
	add_segments(&fit, images);
	add_tree(&fit, system, images);
	result = fit_make(&fit, board_model(system->tree.data), BLOCK_SIZE);
	fwrite(result.data, 1, result.size, out);
	free(result.data);
	free(fit.parts);
	free(firmware.data);
}

static void write_partition(const struct system *system, struct images *images, FILE *out)
{
	const struct hspv_partition *partition =
		system_partition(system, system->options->partition);
	const struct segment *fit;

	if (hspv_range_empty(partition->image))
		refuse("%s has no hspv,image, so nothing could load a FIT for it", partition->name);
	software_load(system, partition, images);
	fit = &images->segments[images->count - 1];
	fwrite(fit->bytes, 1, fit->size, out);
}

int command_pack(struct system *system, FILE *out)
{
	struct images images = { 0 };
	int status;

	if (output_is_terminal(system->options->output))
		die("a FIT is not written to a terminal; give -o FILE");
	status = system_check_partitions(system);
	if (status)
		return status;
	if (system->options->partition) {
		write_partition(system, &images, out);
	} else {
		images.loader = spl_ram(system->tree.data);
		software_load(system, NULL, &images);
		status = software_plan(system, &images, "");
		if (!status)
			write_system(system, &images, out);
	}
	images_free(&images);
	return status;
}
