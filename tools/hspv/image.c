/* SPDX-License-Identifier: BSD-2-Clause */
#include "image.h"

#include <elf.h>
#include <endian.h>
#include <inttypes.h>
#include <string.h>

#include "board.h"
#include "describe.h"
#include "form.h"
#include "nest.h"
#include "tool.h"

#define MAX_IMAGE_SIZE (2 * GIB)
#define MAX_PROGRAM_HEADERS 1024

/* The start of Linux's Image, as its Documentation/arch/riscv/boot-image-header.rst gives it. */
struct linux_header {
	uint64_t code, text_offset, image_size, unused[4];
	char magic[4];
};

void segment_keep_clear(const struct segment *segment, const char *name, struct hspv_range used)
{
	struct hspv_range loaded = { segment->range.base, segment->range.base + segment->size };

	if (hspv_range_overlaps(loaded, used))
		refuse("%s: " HSPV_RANGE_FORMAT " overlaps %s, " HSPV_RANGE_FORMAT "; move it with "
		       "next-addr or its region's base, or have the firmware load it from an "
		       "hspv,image region elsewhere",
		       segment->path, HSPV_RANGE_ARGS(loaded), name, HSPV_RANGE_ARGS(used));
}

/* The name of what lies in @range already, or NULL. */
static const char *occupant(const struct images *images, const struct hspv_partition *partition,
			    struct hspv_range range)
{
	for (size_t i = 0; i < images->count; i++)
		if (hspv_range_overlaps(images->segments[i].range, range))
			return images->segments[i].path;
	if (hspv_range_overlaps(tree_room(partition), range))
		return "the partition's device tree";
	if (hspv_range_overlaps(images->boot_tree[0], range) ||
	    hspv_range_overlaps(images->boot_tree[1], range))
		return "the place where QEMU puts the system tree";
	return NULL;
}

static void place(struct images *images, const struct hspv_partition *partition,
		  struct segment segment)
{
	const char *other = occupant(images, partition, segment.range);

	if (other)
		refuse("%s: " HSPV_RANGE_FORMAT " in %s overlaps %s", segment.path,
		       HSPV_RANGE_ARGS(segment.range), partition->name, other);
	APPEND(images->segments, images->count, segment);
}

static void add_segment(struct images *images, const struct hspv_partition *partition,
			struct segment segment, uint64_t address, uint64_t size)
{
	if (!hspv_range_make(&segment.range, address, size) ||
	    !hspv_partition_has_ram(partition, address, size, 0))
		refuse("%s: 0x%" PRIx64 " bytes at 0x%" PRIx64 " do not fit the RAM of %s",
		       segment.path, size, address, partition->name);
	segment.nested = !hspv_range_empty(partition->image);
	place(images, partition, segment);
}

static Elf64_Ehdr read_elf_header(struct segment file)
{
	Elf64_Ehdr header;
	uint64_t table;

	if (file.size < sizeof(header))
		die_at(file.path, 0, "the ELF file is truncated");
	memcpy(&header, file.bytes, sizeof(header));
	if (header.e_phnum && le16toh(header.e_phentsize) != sizeof(Elf64_Phdr))
		die_at(file.path, 0, "the ELF file's program headers have the wrong size");
	if (le16toh(header.e_phnum) > MAX_PROGRAM_HEADERS)
		die_at(file.path, 0, "the ELF file has more than %d program headers",
		       MAX_PROGRAM_HEADERS);
	table = le64toh(header.e_phoff);
	if (table > file.size || le16toh(header.e_phnum) > (file.size - table) / sizeof(Elf64_Phdr))
		die_at(file.path, 0, "the ELF file is truncated");
	return header;
}

/* False if program header @index takes no memory. */
static bool read_load(struct segment file, const Elf64_Ehdr *header, size_t index, Elf64_Phdr *load)
{
	memcpy(load, file.bytes + le64toh(header->e_phoff) + index * sizeof(*load), sizeof(*load));
	return le32toh(load->p_type) == PT_LOAD && load->p_memsz;
}

/* The page at which the program is linked. */
static uint64_t lowest_page(struct segment file, const Elf64_Ehdr *header)
{
	uint64_t lowest = UINT64_MAX;
	Elf64_Phdr load;

	for (size_t i = 0; i < le16toh(header->e_phnum); i++)
		if (read_load(file, header, i, &load) && le64toh(load.p_paddr) < lowest)
			lowest = le64toh(load.p_paddr);
	return lowest - lowest % (4 * KIB);
}

/* Whether the guest sees @size bytes at @address as one piece of its RAM. */
static bool guest_has_ram(const struct hspv_partition *partition, uint64_t address, uint64_t size)
{
	uint64_t base = hspv_physical_address(partition, address);

	return hspv_partition_has_ram(partition, base, size, 0) &&
	       hspv_guest_address(partition, base) == address &&
	       hspv_guest_address(partition, base + size - 1) == address + size - 1;
}

/* @base is where the whole program is linked. */
static _Noreturn void refuse_load(const struct hspv_partition *partition, const char *path,
				  const Elf64_Phdr *load, uint64_t base)
{
	char remedy[192] = "give it more RAM there";

	if (!guest_has_ram(partition, base, 1))
		snprintf(remedy, sizeof(remedy),
			 "link it with the script from `hspv header`, or %s "
			 "hspv,guest-base = <0x%" PRIx64 " 0x%" PRIx32 ">",
			 partition->machine ? "set"
					    : "for an M-mode program set hspv,machine-mode and",
			 base >> 32, (uint32_t)base);
	refuse("%s: 0x%" PRIx64 " bytes at 0x%" PRIx64 " do not fit the RAM of %s; %s", path,
	       le64toh(load->p_memsz), le64toh(load->p_paddr), partition->name, remedy);
}

/* The file has the addresses that its guest sees. Returns the physical entry. */
static uint64_t add_elf(struct images *images, const struct hspv_partition *partition,
			struct segment file)
{
	const Elf64_Ehdr header = read_elf_header(file);
	uint64_t entry = le64toh(header.e_entry);
	uint64_t start = hspv_guest_address(partition, partition->entry);
	size_t before = images->count;

	for (size_t i = 0; i < le16toh(header.e_phnum); i++) {
		uint64_t offset, size, extent, address, into;
		Elf64_Phdr load;

		if (!read_load(file, &header, i, &load))
			continue;
		offset = le64toh(load.p_offset);
		size = le64toh(load.p_filesz);
		extent = le64toh(load.p_memsz);
		address = le64toh(load.p_paddr);
		into = le64toh(header.e_entry) - le64toh(load.p_vaddr);
		if (size > extent || (size && (offset > file.size || size > file.size - offset)))
			die_at(file.path, 0, "the ELF file is truncated");
		if (into < extent)
			entry = address + into;
		if (!guest_has_ram(partition, address, extent))
			refuse_load(partition, file.path, &load, lowest_page(file, &header));
		add_segment(images, partition,
			    (struct segment){ .path = file.path,
					      .bytes = size ? file.bytes + offset : NULL,
					      .size = size },
			    hspv_physical_address(partition, address), extent);
	}
	if (images->count == before)
		die_at(file.path, 0, "the ELF file has nothing to load; link it first");
	if (entry != start && hspv_range_empty(partition->image))
		refuse("%s: it starts at 0x%" PRIx64 ", and %s at 0x%" PRIx64
		       "; link it with the script from `hspv header`, or set next-addr to "
		       "0x%" PRIx64,
		       file.path, entry, partition->name, start,
		       hspv_physical_address(partition, entry));
	return hspv_physical_address(partition, entry);
}

static struct segment read_image(struct images *images, const char *path)
{
	struct blob file = input_read(path, MAX_IMAGE_SIZE);

	APPEND(images->files, images->file_count, file.data);
	if (!file.size)
		die_at(path, 0, "the file is empty");
	return (struct segment){ .path = path, .bytes = (uint8_t *)file.data, .size = file.size };
}

/* Returns the entry. */
static uint64_t add_program(struct images *images, const struct hspv_partition *partition,
			    struct segment file)
{
	const char *path = file.path;
	struct linux_header header = { 0 };
	uint64_t size = file.size;

	if (form_is_elf(file.bytes, file.size))
		return add_elf(images, partition, file);
	if (file.size >= sizeof(header))
		memcpy(&header, file.bytes, sizeof(header));
	if (!memcmp(header.magic, "RSC\x05", sizeof(header.magic))) {
		if (partition->entry % (2 * MIB))
			refuse("%s: Linux must start on a 2 MiB boundary, and %s starts at "
			       "0x%" PRIx64 "; set next-addr",
			       path, partition->name, partition->entry);
		if (le64toh(header.image_size) > size)
			size = le64toh(header.image_size);
	}
	add_segment(images, partition, file, partition->entry, size);
	return partition->entry;
}

static bool loader_uses(const struct images *images, struct hspv_range range)
{
	for (size_t i = 0; i < COUNT(images->loader); i++)
		if (hspv_range_overlaps(images->loader[i], range))
			return true;
	return false;
}

/* Linux reserves its image in 2 MiB steps, and ignores RAM below it. */
bool images_find_room(const struct images *images, const struct hspv_partition *partition,
		      const void *tree, uint64_t size, struct hspv_range *room)
{
	for (uint32_t i = 0; i < partition->area_count; i++) {
		const struct hspv_area *area = &partition->areas[i];
		uint64_t base = area->range.base;

		if (area->kind != HSPV_AREA_RAM || area->shared || !(area->rights & HSPV_W))
			continue;
		if (base <= partition->entry)
			base = partition->entry + 1;
		for (base += -base % (2 * MIB); base + size <= area->range.end; base += 2 * MIB) {
			*room = (struct hspv_range){ base, base + size };
			if (!occupant(images, partition, *room) && !loader_uses(images, *room) &&
			    !board_reserves(tree, *room))
				return true;
		}
	}
	return false;
}

static struct hspv_range add_initrd(struct images *images, const struct hspv_partition *partition,
				    const void *tree, const char *path)
{
	struct segment file = read_image(images, path);
	struct hspv_range room;

	if (!images_find_room(images, partition, tree, file.size, &room))
		refuse("%s: 0x%zx bytes do not fit the RAM that %s has left above its image", path,
		       file.size, partition->name);
	add_segment(images, partition, file, room.base, file.size);
	return room;
}

struct hspv_range images_add_stated_initrd(struct images *images,
					   const struct hspv_partition *partition,
					   struct hspv_range room, const char *initrd)
{
	struct segment file =
		initrd ? read_image(images, initrd) : (struct segment){ .path = "hspv,initrd" };

	if (file.size > hspv_range_size(room))
		refuse("%s: it has 0x%zx bytes, and the hspv,initrd of %s only 0x%" PRIx64
		       "; raise that size, or remove the property",
		       initrd, file.size, partition->name, hspv_range_size(room));
	file.range = room;
	place(images, partition, file);
	return (struct hspv_range){ room.base, room.base + file.size };
}

static void add_fit(struct images *images, const struct hspv_partition *partition,
		    struct segment fit)
{
	nest_check(partition, &fit, images->verbose);
	fit.range = (struct hspv_range){ partition->image.base, partition->image.base + fit.size };
	place(images, partition, fit);
}

struct hspv_range images_add(struct images *images, const struct hspv_partition *partition,
			     const void *tree, const char *path, const char *initrd)
{
	struct segment file = read_image(images, path);
	const char *refusal = form_refusal(file.bytes, file.size);
	bool has_region = !hspv_range_empty(partition->image);
	struct hspv_range room = { 0 };
	size_t first = images->count;
	struct blob fit;
	uint64_t entry;

	if (refusal)
		die_at(path, 0, "it is %s", refusal);
	if (form_is_fit(file.bytes, file.size)) {
		if (!has_region)
			refuse("%s: it is a FIT, and %s has no hspv,image to hold one", path,
			       partition->name);
		if (initrd)
			die_at(path, 0, "it is a FIT already, so --initrd cannot add to it");
		add_fit(images, partition, file);
		return room;
	}
	entry = add_program(images, partition, file);
	if (initrd)
		room = add_initrd(images, partition, tree, initrd);
	if (!has_region)
		return room;
	fit = nest_make(partition, images->segments + first, images->count - first, entry, room,
			images->keys);
	APPEND(images->files, images->file_count, fit.data);
	add_fit(images, partition,
		(struct segment){ .path = path, .bytes = (uint8_t *)fit.data, .size = fit.size });
	return (struct hspv_range){ 0 };
}

static int by_address(const void *a, const void *b)
{
	const struct segment *first = a, *second = b;

	return (first->range.base > second->range.base) - (first->range.base < second->range.base);
}

void images_sort(struct images *images)
{
	qsort(images->segments, images->count, sizeof(*images->segments), by_address);
}

void images_free(struct images *images)
{
	for (size_t i = 0; i < images->file_count; i++)
		free(images->files[i]);
	free((void *)images->files);
	free(images->segments);
	*images = (struct images){ 0 };
}
