/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes the /chosen of a partition's tree. Only the payload's owner inherits the board's. */
#include "base/sha256.h"
#include "planner/common/initrd.h"
#include "planner/dtb/writer.h"

#define SEED_CELLS HSPV_SHA256_WORDS /* A partition's seed is one digest. */

static void write_bootargs(struct hspv_writer *w)
{
	const struct hspv_instance *instance = &w->p->instances[w->owner];
	const struct hspv_prop *given = hspv_prop(instance->node, "hspv,bootargs");
	HSPV_TEXT(keep, 72);
	size_t length;
	char *room;

	if (!given && w->owner == w->p->payload_owner)
		given = hspv_prop(w->p->chosen, "bootargs");
	/*
	 * Linux turns off the clocks, power domains and regulators that none of its own drivers
	 * uses, even if other partitions need them. These arguments stop that. They come first, as
	 * "--" ends the kernel's arguments.
	 */
	hspv_text_add(&keep, "%s%s%s",
		      instance->supplies & HSPV_SUPPLY_CLOCK ? "clk_ignore_unused " : "",
		      instance->supplies & HSPV_SUPPLY_POWER_DOMAIN ? "pd_ignore_unused " : "",
		      instance->supplies & HSPV_SUPPLY_REGULATOR ? "regulator_ignore_unused " : "");
	length = hspv_length(hspv_prop_string(given));
	if (!length && keep.length)
		keep.length--; /* The last space. */
	room = given || keep.length ? hspv_write_room(w, "bootargs", keep.length + length + 1)
				    : NULL;
	if (room) {
		__builtin_memcpy(room, keep.at, keep.length);
		__builtin_memcpy(room + keep.length, hspv_prop_string(given), length + 1);
	}
}

/* The console is a module's, or else the board's, or else the partition's first UART. */
static void write_console(struct hspv_writer *w)
{
	const struct hspv_planner *p = w->p;
	const struct hspv_prop *given = hspv_prop(p->chosen, "stdout-path");

	hspv_write_modules(w, HSPV_PART_STDOUT);
	if (w->has_stdout)
		return;
	if (given && p->console && (p->console->visible & w->bit)) {
		hspv_write_bytes(w, given->name, given->data, given->size);
		return;
	}
	for (uint32_t i = 0; i < p->plan->device_count; i++) {
		if (p->plan->devices[i].owner == w->owner &&
		    hspv_matches(p->device_nodes[i]->name, "serial* uart*")) {
			hspv_write_string(w, "stdout-path", p->plan->devices[i].path);
			return;
		}
	}
}

/*
 * Writes an empty `rng-seed`, and NOP tags that its value will replace in the guest's copy. Zeros
 * would pass for entropy wherever the tree is used as it is, as from a tool.
 */
static void write_seed_room(struct hspv_writer *w)
{
	fdt32_t *cells = hspv_write_room(w, "rng-seed", SEED_CELLS * sizeof(*cells));

	if (!cells)
		return;
	((struct fdt_property *)cells - 1)->len = 0;
	for (size_t i = 0; i < SEED_CELLS; i++)
		cells[i] = cpu_to_fdt32(FDT_NOP);
	w->p->plan->partitions[w->owner].seed_offset = (uint32_t)((char *)cells - (char *)w->blob);
}

/* Returns the offset of the value in the tree. */
static uint32_t write_address(struct hspv_writer *w, const char *name, uint64_t address)
{
	fdt64_t value = cpu_to_fdt64(address);
	char *room = hspv_write_room(w, name, sizeof(value));

	if (!room)
		return 0;
	__builtin_memcpy(room, &value, sizeof(value));
	return (uint32_t)(room - (char *)w->blob);
}

void hspv_write_chosen(struct hspv_writer *w)
{
	struct hspv_range initrd = hspv_stated_initrd(w->p, w->owner);
	bool reloaded = !hspv_range_empty(w->partition->image);
	bool own_initrd = reloaded || !hspv_range_empty(initrd);
	bool derived = w->p->plan->seed_key;

	/*
	 * The previous stage's properties are for one guest, and its initrd and seeds for one
	 * start. A seed from which the partitions' are derived is for none.
	 */
	if (w->p->chosen && w->owner == w->p->payload_owner)
		hspv_for_each_prop(prop, w->p->chosen)
			if (!hspv_matches(prop->name, "bootargs *stdout-path boot-hartid") &&
			    !(own_initrd && hspv_matches(prop->name, "linux,initrd-*")) &&
			    !(reloaded && hspv_matches(prop->name, "*-seed")) &&
			    !(derived && hspv_equal(prop->name, "rng-seed")))
				hspv_write_bytes(w, prop->name, prop->data, prop->size);
	if (derived)
		write_seed_room(w);
	/* With an image these are 0, and each load fills them in, in the guest's copy. */
	if (own_initrd) {
		uint64_t start = reloaded ? 0 : hspv_guest_address(w->partition, initrd.base);
		uint32_t offset = write_address(w, "linux,initrd-start", start);

		(void)write_address(w, "linux,initrd-end", start + hspv_range_size(initrd));
		w->p->plan->partitions[w->owner].initrd_offset = reloaded ? offset : 0;
	}
	write_bootargs(w);
	write_console(w);
}
