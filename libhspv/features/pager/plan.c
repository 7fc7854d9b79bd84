/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks a paged partition, and lays out its trusted memory: the page tables, a hash for each page
 * of the paged region, and the frames that those pages run from. The tables map all else to itself.
 */
#include "base/pte.h"
#include "base/sha256.h"
#include "planner/claims/claims.h"

#define PAGED "hspv,paged"
#define PINNED "hspv,pinned"
/* One instruction can need four pages at once. */
#define LEAST_FRAMES 8U

/* As hspv_follow_region(), for a region of whole pages. */
static struct hspv_region *follow_pages(struct hspv_planner *p, struct hspv_node *node,
					const struct hspv_prop *prop, uint32_t index)
{
	struct hspv_region *region = hspv_follow_region(p, node, prop, index, "regions");

	if (region && (region->range.base | region->range.end) % HSPV_PAGE_SIZE)
		hspv_diagnose(p, HSPV_REGION_ALIGNMENT, region->node, "base",
			      "%s takes only whole pages of 4 KiB", prop->name);
	else if (region && !hspv_range_empty(region->range))
		return region;
	return NULL;
}

static void read_pinned(struct hspv_planner *p, struct hspv_node *node, struct hspv_paging *paging)
{
	const struct hspv_prop *list = hspv_prop(node, PINNED);
	struct hspv_set pinned = { 0 };

	for (uint32_t i = 0; i < hspv_prop_cells(list); i++) {
		const struct hspv_region *region = follow_pages(p, node, list, i);

		if (region && hspv_range_contains(paging->region, region->range))
			hspv_set_add(p->arena, &pinned, region->range);
		else if (region)
			hspv_diagnose(p, HSPV_BAD_VALUE, node, PINNED,
				      "%s does not lie within the paged region" HSPV_REMEDY
				      "move it there, or do not pin it",
				      region->node->name);
	}
	paging->pinned = pinned.at;
	paging->pinned_count = pinned.count;
}

/* Claims the trusted memory for the firmware, and warns if it is no safer than the paged region. */
static void keep_trusted(struct hspv_planner *p, struct hspv_region *trusted)
{
	if (!hspv_keep_region(p, trusted,
			      "the trusted memory overlaps the firmware's, or another partition's"))
		return;
	if (hspv_set_shows(p, &p->ram, trusted->range))
		hspv_diagnose(p, HSPV_TRUSTED_RAM, trusted->node, "base",
			      "not isolated: the trusted memory is ordinary RAM, and no safer than "
			      "the pages that it checks");
	else if (!trusted->mmio && !hspv_prop(trusted->node, "hspv,scratchpad"))
		hspv_diagnose(p, HSPV_NOT_RAM, trusted->node, "base",
			      HSPV_RANGE_FORMAT " is not all RAM", HSPV_RANGE_ARGS(trusted->range));
}

static void read_partition(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const struct hspv_prop *prop = hspv_prop(node, PAGED);
	struct hspv_region *paged, *trusted;
	struct hspv_paging *paging;

	if (!prop && hspv_prop(node, PINNED))
		hspv_diagnose(p, HSPV_MISSING, node, PAGED,
			      "only a paged partition can pin pages" HSPV_REMEDY
			      "remove hspv,pinned, or set this");
	if (prop && prop->size != 8)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, PAGED,
			      "it takes a region, and its trusted memory" HSPV_REMEDY
			      "write it in that form");
	if (hspv_prop_cells(prop) != 2)
		return;
	paged = follow_pages(p, node, prop, 0);
	trusted = follow_pages(p, node, prop, 1);
	if (!paged || !trusted)
		return;
	if (paged->users != hspv_owner_bit(owner) || paged->shared || paged->mmio)
		hspv_diagnose(
			p, HSPV_PAGING, node, PAGED,
			"%s must be private RAM that the partition lists in regions" HSPV_REMEDY
			"name a region that only it lists, without mmio and hspv,shared",
			paged->node->name);
	else if (hspv_range_size(paged->range) > HSPV_MAX_PAGED_SIZE)
		hspv_diagnose(p, HSPV_LIMIT, node, PAGED,
			      "%s is larger than %u MiB" HSPV_REMEDY "make it smaller",
			      paged->node->name, HSPV_MAX_PAGED_SIZE >> 20);
	else if (trusted->users || trusted->kept)
		hspv_diagnose(p, HSPV_PAGING, node, PAGED,
			      "the trusted memory, %s, is also an image or granted to a "
			      "partition" HSPV_REMEDY
			      "name a region of its own, which nobody lists",
			      trusted->node->name);
	else if ((paging = hspv_arena_alloc(p->arena, 1, sizeof(*paging)))) {
		*paging = (struct hspv_paging){ .region = paged->range, .trusted = trusted->range };
		read_pinned(p, node, paging);
		keep_trusted(p, trusted);
		p->plan->partitions[owner].paging = paging;
		p->instances[owner].unmapped = paging->region;
	}
}

static void read_paging(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++)
		read_partition(p, owner);
}

/* Whether the hart has the H extension, by either form of the ISA in its node. */
static bool has_hypervisor(const struct hspv_node *cpu)
{
	const struct hspv_prop *list = hspv_prop(cpu, "riscv,isa-extensions");
	const char *letter = hspv_node_string(cpu, "riscv,isa");

	for (const char *name = NULL; (name = hspv_prop_next_string(list, name));)
		if (hspv_equal(name, "h"))
			return true;
	/* The single letters end where the first longer name begins. */
	while (*letter && *letter != 'h' && *letter != '_' && *letter != 's' && *letter != 'x' &&
	       *letter != 'z')
		letter++;
	return *letter == 'h';
}

static void check_harts(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	uint32_t count = 0;

	for (uint32_t i = 0; i < p->plan->hart_count; i++) {
		if (p->plan->harts[i].owner != owner)
			continue;
		count++;
		if (hspv_node_compatible(p->hart_nodes[i], "thead,*"))
			hspv_diagnose(p, HSPV_PAGING, node, PAGED,
				      "T-Head cores may have page tables of their own format");
		if (has_hypervisor(p->hart_nodes[i]))
			hspv_diagnose(p, HSPV_PAGING, node, PAGED,
				      "with the H extension a guest could go round the page "
				      "tables" HSPV_REMEDY
				      "remove hspv,paged, or use a hart without it");
	}
	if (count > 1)
		hspv_diagnose(p, HSPV_PAGING, node, "possible-harts",
			      "a paged partition has one hart, not %u" HSPV_REMEDY "list only one",
			      count);
	if (p->plan->partitions[owner].machine)
		hspv_diagnose(p, HSPV_PAGING, node, PAGED,
			      "an M-mode guest has page tables of its own");
	if (!hspv_node_u32(node, "next-mode", 1))
		hspv_diagnose(p, HSPV_PAGING, node, "next-mode",
			      "a paged partition has no U-mode" HSPV_REMEDY "set next-mode = <1>");
}

/*
 * Checks that Sv39 can map every area, that only one area shows the paged region, and that DMA has
 * unpaged RAM. Notes the paged region's rights.
 */
static void check_areas(struct hspv_planner *p, uint8_t owner)
{
	const struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_node *node = p->instances[owner].node;
	struct hspv_paging *paging = partition->paging;
	const uint64_t *files = p->plan->aia ? p->plan->aia->files : NULL;
	bool has_buffers = false;

	if (p->plan->plic.range.end > HSPV_SV39_END ||
	    (files && files[partition->boot_hart] >= HSPV_SV39_END))
		hspv_diagnose(p, HSPV_PAGING, node, PAGED, "the %s ends above Sv39's 256 GiB",
			      p->plan->aia ? "AIA" : "PLIC");
	hspv_for_each(area, partition->areas, partition->area_count) {
		if (area->range.end > HSPV_SV39_END)
			hspv_diagnose(p, HSPV_PAGING, node, PAGED,
				      "%s ends above Sv39's 256 GiB" HSPV_REMEDY
				      "remove hspv,paged, or take that from the partition",
				      area->name);
		if (area->range.base == paging->region.base &&
		    area->range.end == paging->region.end)
			paging->rights = area->rights;
		else if (hspv_same_bytes(p, area->range, paging->region))
			hspv_diagnose(p, HSPV_PAGING, node, "regions",
				      "%s is a part or an alias of the paged region" HSPV_REMEDY
				      "list the paged region once, and no other region within it",
				      area->name);
		else if (area->kind == HSPV_AREA_RAM && (area->rights & HSPV_W))
			has_buffers = true;
	}
	hspv_for_each(device, p->plan->devices, p->plan->device_count)
		if (device->owner == owner && device->dma && !has_buffers)
			hspv_diagnose(p, HSPV_PAGING, node, "regions",
				      "DMA master %s needs an unpaged, writable region for its "
				      "buffers" HSPV_REMEDY "list a RAM region with rights 0x18",
				      device->path);
}

/* Adds the large page of @size in which @address lies, unless that starts there. */
static void split_at(struct hspv_planner *p, struct hspv_set *set, uint64_t address, uint64_t size)
{
	hspv_set_add(p->arena, set, hspv_round_out((struct hspv_range){ address, address }, size));
}

/*
 * The large pages of @size that need a table. A large page without one must lie within one area, as
 * the FU540 faults on any page that the PMP allows only in part.
 */
static struct hspv_set split_pages(struct hspv_planner *p, const struct hspv_partition *partition,
				   uint64_t size)
{
	uint16_t context = p->plan->harts[partition->boot_hart].context;
	struct hspv_set set = { 0 };

	hspv_set_add(p->arena, &set, hspv_round_out(partition->paging->region, size));
	hspv_for_each(area, partition->areas, partition->area_count) {
		split_at(p, &set, area->range.base, size);
		split_at(p, &set, area->range.end, size);
	}
	/* The PMP may open the registers of the hart's context, which are in no area. */
	if (context != HSPV_NO_CONTEXT && hspv_has_sources(partition)) {
		split_at(p, &set, p->irqchip->window(p->plan, HSPV_WINDOW_ENABLE, context).base,
			 size);
		split_at(p, &set, p->irqchip->window(p->plan, HSPV_WINDOW_CLAIM, context).end - 1,
			 size);
	}
	return set;
}

/* Lists the range that each page table maps: those of 2 MiB, those of 1 GiB, and then the root. */
static void list_tables(struct hspv_planner *p, const struct hspv_partition *partition)
{
	HSPV_LIST(struct hspv_range) tables = { 0 };

	for (uint64_t size = HSPV_SV39_ENTRIES * HSPV_PAGE_SIZE; size < HSPV_SV39_END;
	     size *= HSPV_SV39_ENTRIES) {
		struct hspv_set set = split_pages(p, partition, size);

		hspv_for_each(range, set.at, set.count)
			for (uint64_t base = range->base; base < range->end; base += size)
				*hspv_append(p->arena, &tables) =
					(struct hspv_range){ base, base + size };
	}
	*hspv_append(p->arena, &tables) = (struct hspv_range){ 0, 2 * HSPV_SV39_END };
	partition->paging->tables = tables.at;
	partition->paging->table_count = tables.count;
}

/* The frames start on a PMP granule, because the guest has other rights there than before them. */
static void lay_out(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_paging *paging = p->plan->partitions[owner].paging;
	struct hspv_instance *instance = &p->instances[owner];
	struct hspv_range trusted = paging->trusted, frames = trusted;
	uint64_t size = hspv_range_size(paging->region), least = LEAST_FRAMES * HSPV_PAGE_SIZE;
	uint64_t alignment = HSPV_MAX(p->plan->granule, HSPV_PAGE_SIZE), end;

	hspv_for_each(pinned, paging->pinned, paging->pinned_count)
		least += hspv_range_size(*pinned);
	paging->hashes = trusted.base + paging->table_count * HSPV_PAGE_SIZE;
	frames.base =
		hspv_align_up(paging->hashes + size / HSPV_PAGE_SIZE * HSPV_SHA256_SIZE, alignment);
	end = hspv_align_up(frames.base + HSPV_MIN(least, size), alignment);
	if (end > trusted.end) {
		hspv_diagnose(p, HSPV_TRUSTED_SIZE, instance->node, PAGED,
			      "the trusted memory has 0x%lx bytes, and needs at least 0x%lx",
			      hspv_range_size(trusted), end - trusted.base);
		p->plan->partitions[owner].paging = NULL;
		instance->unmapped = (struct hspv_range){ 0 };
		return;
	}
	/* The hart reads page tables with the guest's rights, so the PMP must let it read them. */
	instance->substitutes[0] = (struct hspv_span){ { trusted.base, frames.base }, HSPV_R };
	instance->substitutes[1] = (struct hspv_span){ frames, paging->rights };
	/* A region that fits in the frames is never swapped. */
	if (hspv_range_size(frames) >= size) {
		paging->pinned = &paging->region;
		paging->pinned_count = 1;
	}
	paging->frames = frames.base;
	paging->frame_count = (uint32_t)(HSPV_MIN(hspv_range_size(frames), size) / HSPV_PAGE_SIZE);
}

static void plan_paging(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		if (!p->plan->partitions[owner].paging)
			continue;
		check_harts(p, owner);
		check_areas(p, owner);
		list_tables(p, &p->plan->partitions[owner]);
		lay_out(p, owner);
	}
}

static const char *describe(const struct hspv_plan *plan, const struct hspv_partition *partition,
			    struct hspv_range range)
{
	(void)plan;
	if (!partition->paging || !hspv_range_overlaps(partition->paging->trusted, range))
		return NULL;
	return range.end > partition->paging->frames ? "the pager's frames" : "the pager's tables";
}

static const struct hspv_property properties[] = {
	{ PAGED, HSPV_UNCHECKED, HSPV_ON_INSTANCE },
	{ PINNED, HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_pager_plan = { .properties = properties,
					       .stage[HSPV_PHASE_RESERVE] = read_paging,
					       .stage[HSPV_PHASE_CHECK] = plan_paging,
					       .describe = describe };
