/* SPDX-License-Identifier: BSD-2-Clause */
/* Chooses where each partition starts, and where its device tree goes, clear of its initrd. */
#include <libfdt.h>

#include "model/input.h"
#include "planner/claims/claims.h"
#include "planner/common/initrd.h"

static bool can_execute(const struct hspv_partition *partition, uint64_t address)
{
	const struct hspv_area *area = hspv_partition_area(partition, address);

	return area && (area->rights & HSPV_X) && address % 2 == 0;
}

/* The previous stage's initrd; empty for none. */
static struct hspv_range initrd_of(const struct hspv_planner *p)
{
	uint64_t start = hspv_node_number(p->chosen, "linux,initrd-start", 0);
	uint64_t end = hspv_node_number(p->chosen, "linux,initrd-end", 0);
	struct hspv_range range = { 0 };

	if (start < end)
		(void)hspv_range_make(&range, start, end - start);
	return range;
}

/* Reports an entry that the partition cannot execute. @given: `next-addr` names it. */
static void refuse_entry(struct hspv_planner *p, uint8_t owner, bool given)
{
	const struct hspv_partition *partition = &p->plan->partitions[owner];
	const struct hspv_area *area = hspv_partition_area(partition, partition->entry);
	struct hspv_node *node = p->instances[owner].node;
	/* Where the partition could start instead. The entry may be as an M-mode guest sees it. */
	uint64_t other = partition->owns_remainder
				 ? hspv_suggest_entry(p)
				 : hspv_physical_address(partition, partition->entry);

	if (!can_execute(partition, other))
		other = p->instances[owner].code.base;
	if (area && area->device) {
		struct hspv_range whole = area->range;
		HSPV_TEXT(remedy, HSPV_DIAGNOSTIC_SIZE / 4);

		hspv_for_each(window, area->device->windows, area->device->window_count)
			whole = (struct hspv_range){ HSPV_MIN(whole.base, window->base),
						     HSPV_MAX(whole.end, window->end) };
		hspv_advise_region(p, &remedy, hspv_round_out(whole, p->plan->granule), true, owner,
				   0x38);
		hspv_diagnose(p, HSPV_BAD_ENTRY, node, "next-addr",
			      "0x%lx is in %s, and a device is executable only through a region "
			      "over all of it" HSPV_REMEDY "%s",
			      partition->entry, area->name, remedy.at);
	} else if (other && can_execute(partition, other)) {
		hspv_diagnose(p, HSPV_BAD_ENTRY, node, "next-addr",
			      "%s0x%lx is not an address that it can execute; the owner there is "
			      "%s" HSPV_REMEDY "set next-addr = " HSPV_CELLS_FORMAT
			      ", and load its image there",
			      given ? "" : "the previous stage's address ", partition->entry,
			      hspv_owner_name(p->plan, hspv_owner_of(p->plan, partition->entry)),
			      HSPV_CELLS_ARGS(other));
	} else {
		hspv_diagnose(p, HSPV_BAD_ENTRY, node, "regions",
			      "the partition has no executable region");
	}
}

/*
 * Without `next-addr`, the remainder's owner starts the payload, and any other partition starts at
 * its first executable region.
 */
static void choose_entry(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_partition *partition = &p->plan->partitions[owner];
	const struct hspv_instance *instance = &p->instances[owner];
	struct hspv_node *node = instance->node;
	bool given = hspv_prop(node, "next-addr");
	uint32_t mode = hspv_node_u32(node, "next-mode", 1);
	uint64_t start = instance->start;

	if (mode > 1)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, "next-mode",
			      "it must be 1 (S-mode) or 0 (U-mode): nothing confines M-mode, whose "
			      "programs need hspv,machine-mode" HSPV_REMEDY
			      "set next-mode = <1>, as stock OpenSBI would");
	partition->mode = mode != 0;
	if (!start || !can_execute(partition, start))
		start = instance->code.base;
	partition->entry = hspv_node_number(node, "next-addr",
					    partition->owns_remainder ? p->next_address : start);
	if (can_execute(partition, partition->entry)) {
		if (!given && partition->entry != p->next_address &&
		    can_execute(partition, p->next_address))
			hspv_diagnose(p, HSPV_ENTRY_DEFAULT, node, "next-addr",
				      "it starts at 0x%lx, not at the previous stage's address, "
				      "whichever hart cold-boots" HSPV_REMEDY
				      "set next-addr = " HSPV_CELLS_FORMAT " to start there",
				      partition->entry, HSPV_CELLS_ARGS(p->next_address));
	} else if (partition->owns_remainder && p->rest.count &&
		   hspv_set_find(&p->lost, partition->entry)) {
		hspv_diagnose(
			p,
			given || p->input->next_address_known ? HSPV_BAD_ENTRY : HSPV_ENTRY_MOVED,
			node, "next-addr",
			"%s0x%lx is in the RAM that it gives up for its DMA masters" HSPV_REMEDY
			"set next-addr = " HSPV_CELLS_FORMAT ", and load its image there",
			given ? "" : "the previous stage's address ", partition->entry,
			HSPV_CELLS_ARGS(hspv_suggest_entry(p)));
		/* `hspv init` takes the suggestion from the refused plan. */
		partition->entry = hspv_suggest_entry(p);
	} else if (!p->errors || (!instance->regions_refused && p->ram.count)) {
		refuse_entry(p, owner, given);
	}
}

static void check_initrd_place(struct hspv_planner *p, uint8_t owner, struct hspv_range initrd,
			       struct hspv_node *node, const char *property)
{
	if (!hspv_partition_has_ram(&p->plan->partitions[owner], initrd.base,
				    hspv_range_size(initrd), HSPV_R))
		hspv_diagnose(p, HSPV_INITRD, node, property,
			      "the initrd, " HSPV_RANGE_FORMAT ", is not all in the RAM of %s",
			      HSPV_RANGE_ARGS(initrd), hspv_owner_name(p->plan, owner));
}

/*
 * A guest frees an initrd that a boot loader has put in its RAM. So a partition with an image,
 * which may start again, gets its initrd only from that image.
 */
static void check_initrd(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *prop = hspv_prop(node, "hspv,initrd");
	struct hspv_range initrd = prop ? hspv_stated_initrd(p, owner) : initrd_of(p);
	bool reloaded = !hspv_range_empty(p->plan->partitions[owner].image);

	if (!prop) {
		if (owner == p->payload_owner && !reloaded && !hspv_range_empty(initrd))
			check_initrd_place(p, owner, initrd, p->chosen, "linux,initrd-start");
	} else if (reloaded) {
		hspv_diagnose(p, HSPV_NOT_SUPPORTED, node, prop->name,
			      "with hspv,image, the initrd comes from that image" HSPV_REMEDY
			      "remove it, and put the initrd in the FIT");
	} else if (hspv_range_empty(initrd)) {
		hspv_diagnose(p, HSPV_BAD_VALUE, node, prop->name,
			      "it takes an address and a size above 0, of two cells each");
	} else {
		check_initrd_place(p, owner, initrd, node, prop->name);
	}
}

void hspv_choose_entries(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		choose_entry(p, owner);
		if (p->payload_owner == HSPV_NOBODY &&
		    can_execute(&p->plan->partitions[owner], p->next_address))
			p->payload_owner = owner;
	}
	if (p->payload_owner == HSPV_NOBODY)
		p->payload_owner = p->remainder;
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		check_initrd(p, owner);
}

/* The page boundary below the highest range of @set in @slot, or the slot's end if none is. */
static uint64_t free_end(const struct hspv_set *set, struct hspv_range slot)
{
	if (!set || !hspv_set_overlaps(set, slot))
		return slot.end;
	return hspv_align_down(
		set->at[hspv_rank(set->at, set->count, sizeof(*set->at), slot.end - 1) - 1].base,
		HSPV_PAGE_SIZE);
}

/* The highest @size bytes of @within in neither set. Empty if there are none. */
static struct hspv_range top_slot(struct hspv_range within, const struct hspv_set *occupied,
				  const struct hspv_set *reserved, uint64_t size)
{
	within = hspv_round_in(within, HSPV_PAGE_SIZE);
	while (within.end >= within.base + size) {
		struct hspv_range slot = { within.end - size, within.end };

		within.end = HSPV_MIN(free_end(occupied, slot), free_end(reserved, slot));
		if (within.end == slot.end)
			return slot;
	}
	return (struct hspv_range){ 0 };
}

/*
 * The highest free @size bytes in the first private, writable RAM that has them. They keep clear of
 * the initrds, the entry, the boot tree and other partitions' trees.
 */
static struct hspv_range find_slot(struct hspv_planner *p, uint8_t owner, uint64_t size)
{
	const struct hspv_partition *partition = &p->plan->partitions[owner];
	const struct hspv_area *home = hspv_partition_area(partition, partition->entry);
	struct hspv_range slot = { 0 }, range;
	struct hspv_set occupied = { 0 };

	hspv_set_add(p->arena, &occupied, initrd_of(p));
	for (uint8_t each = 0; each < p->plan->partition_count; each++)
		hspv_set_add(p->arena, &occupied, hspv_stated_initrd(p, each));
	hspv_for_each(other, p->plan->partitions, owner)
		hspv_set_add(p->arena, &occupied, other->tree_slot);
	if (hspv_range_make(&range, partition->entry, 1))
		hspv_set_add(p->arena, &occupied, range);
	if (p->input->tree_address &&
	    hspv_range_make(&range, p->input->tree_address, fdt_totalsize(p->tree.blob)))
		hspv_set_add(p->arena, &occupied, range);
	if (!partition->owns_remainder)
		slot = top_slot(p->instances[owner].data, &occupied, NULL, size);
	hspv_for_each(area, partition->areas, partition->area_count) {
		if (!hspv_range_empty(slot) || area->kind != HSPV_AREA_RAM || area->shared ||
		    !(area->rights & HSPV_W))
			continue;
		/* Only a region, whose name is a path, may use what the board reserves. */
		slot = top_slot(area->range, &occupied, *area->name == '/' ? NULL : &p->reserved,
				size);
	}
	/*
	 * Failing that, the tree goes into the shared RAM that the partition runs from. That gives
	 * nothing away: whoever can change the tree there can change the code as well.
	 */
	if (hspv_range_empty(slot) && home && home->kind == HSPV_AREA_RAM && home->shared &&
	    (home->rights & HSPV_W))
		slot = top_slot(home->range, &occupied, NULL, size);
	return slot;
}

void hspv_place_tree(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_node *node = p->instances[owner].node;
	uint64_t size = hspv_align_up(partition->tree_size, HSPV_PAGE_SIZE);

	if (hspv_prop(node, "next-arg1")) {
		partition->argument = hspv_node_number(node, "next-arg1", 0);
		hspv_replace_boot_tree(partition, p->input);
		return;
	}
	partition->tree_slot = find_slot(p, owner, size);
	partition->argument = partition->tree_slot.base;
	if (hspv_range_empty(partition->tree_slot) && !p->errors)
		hspv_diagnose(p, HSPV_NO_TREE_ROOM, node, "regions",
			      "no private, writable RAM has 0x%lx bytes free for its device tree",
			      size);
}
