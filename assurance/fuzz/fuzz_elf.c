/* SPDX-License-Identifier: BSD-2-Clause */
/* The tool refuses a program with a message, or places bytes of its file apart, in its own RAM. */
#include <elf.h>
#include <setjmp.h>
#include <stdarg.h>

#include "../../tools/hspv/describe.h"
#include "../../tools/hspv/image.h"
#include "../../tools/hspv/nest.h"
#include "../../tools/hspv/tool.h"
#include "fuzz.h"

#define RAM 0x80000000UL
#define TREE (RAM + 0x3ff000)
#define MMIO (RAM + 0x400000)
#define REGION 0x90000000UL

const char *const fuzz_goals[] = { "placed", "refused", NULL };

static struct hspv_area areas[] = {
	{ .range = { RAM, MMIO }, .rights = HSPV_RWX },
	{ .range = { MMIO, MMIO + 0x1000 }, .rights = HSPV_RW, .kind = HSPV_AREA_MMIO },
};

static const struct input *file;
static struct images images;
static jmp_buf ending;

/* The linker puts these in place of the tool's exits, its files and mkimage. */
_Noreturn void __wrap_refuse(const char *format, ...) PRINTF(1);
_Noreturn void __wrap_die_at(const char *path, unsigned int line, const char *format, ...);

void __wrap_refuse(const char *format, ...)
{
	char text[256];
	va_list args;

	va_start(args, format);
	require(vsnprintf(text, sizeof(text), format, args) > 0 && !strncmp(text, "file: ", 6));
	va_end(args);
	longjmp(ending, 1);
}

void __wrap_die_at(const char *path, unsigned int line, const char *format, ...)
{
	require(!strcmp(path, "file") && !line && *format);
	longjmp(ending, 1);
}

struct blob input_read(const char *path, size_t limit)
{
	(void)path, (void)limit;
	return (struct blob){
		memcpy(need(malloc(file->size + !file->size)), file->data, file->size), file->size
	};
}

struct hspv_range tree_room(const struct hspv_partition *partition)
{
	return partition->tree_slot;
}

struct blob nest_make(const struct hspv_partition *partition, const struct segment *segments,
		      size_t count, uint64_t entry, struct hspv_range initrd, const char *keys)
{
	(void)partition, (void)entry, (void)initrd, (void)keys;
	require(segments && count);
	return (struct blob){ need(calloc(1, 1)), 1 };
}

void nest_check(const struct hspv_partition *partition, const struct segment *fit, bool tell)
{
	(void)partition, (void)fit, (void)tell;
}

static void check_segments(bool nested)
{
	const uint8_t *bytes = (const uint8_t *)images.files[0];

	require(images.count);
	hspv_for_each(segment, images.segments, images.count - nested) {
		require(segment->range.base >= RAM && segment->range.end <= TREE);
		require(segment->size <= hspv_range_size(segment->range));
		require(segment->nested == nested);
		require(!segment->size || (segment->bytes >= bytes && segment->size <= file->size &&
					   segment->bytes <= bytes + file->size - segment->size));
		for (const struct segment *other = images.segments; other < segment; other++)
			require(!hspv_range_overlaps(other->range, segment->range));
	}
}

static void add(bool nested)
{
	const struct hspv_partition partition = { .name = "guest",
						  .areas = areas,
						  .area_count = COUNT(areas),
						  .entry = RAM,
						  .image = { REGION,
							     nested ? REGION + 0x100000 : 0 },
						  .tree_slot = { TREE, MMIO } };

	if (setjmp(ending)) {
		fuzz_reached("refused");
	} else {
		images_add(&images, &partition, NULL, "file", NULL);
		check_segments(nested);
		if (file->size >= SELFMAG && !memcmp(file->data, ELFMAG, SELFMAG))
			fuzz_reached("placed");
	}
	images_free(&images);
}

void fuzz_one(struct input *in)
{
	file = in;
	add(false);
	add(true);
}
