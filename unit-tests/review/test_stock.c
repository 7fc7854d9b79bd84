/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Seeded random configurations in stock OpenSBI's binding, planned here and by a model of stock.
 * Each difference must draw a diagnostic that names its region or hart, each warning about a region
 * must stand for a difference, and its remedy must give back what stock gave.
 *
 * Each is planned for every cold-boot hart, and rights are compared at the edges of all regions and
 * devices. The model is of OpenSBI 1.8.1, with a PMP that holds every region. HSPV_STOCK_SEEDS sets
 * how many configurations there are.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "support/remedy.h"
#include "support/stock.h"

#define SEEDS 300
#define MAX_REGIONS 8
#define MAX_PROBES 128
#define PAGE UINT64_C(0x1000)

/* 16 PMP entries, as stock needs; S-mode on hart 0, so that any may cold-boot; flash in two banks.
 */
#define BOARD                                                                                      \
	"/ { compatible = \"riscv-virtio\"; }; &cpu0 { mmu-type = \"riscv,sv39\"; };"              \
	"&soc { flash@20000000 { reg = <0x20000000 0x1000000 0x21000000 0x1000000>; }; };"

struct region {
	uint64_t base;
	unsigned int order;
	bool mmio;
};

static struct {
	uint64_t state;
	struct region regions[MAX_REGIONS]; /* r0 is the whole address space. */
	unsigned int region_count;
	uint64_t probes[MAX_PROBES];
	unsigned int probe_count;
	char source[SOURCE_SIZE];
} the;

static struct {
	unsigned int accepted, refused, mended, regions, gains, harts, starts, payloads, restored;
} seen;

static unsigned int below(unsigned int limit)
{
	the.state = the.state * 6364136223846793005U + 1442695040888963407U;
	return (unsigned int)(the.state >> 33) % limit;
}

static struct region random_region(void)
{
	static const struct region fixed[] = {
		{ 0x10010000, 12, true },  { 0x10020000, 16, true },  { 0x20000000, 24, true },
		{ 0x20000000, 25, true },  { 0x30000000, 20, true },  { 0x0c000000, 26, true },
		{ 0x80000000, 20, false }, { 0x80000000, 27, false },
	};
	const struct region *outer = &the.regions[below(the.region_count)];
	struct region region = { 0xa0000000, 29, false };

	if (!below(3))
		return fixed[below(HSPV_COUNT(fixed))];
	if (outer->order != 64 && outer->order > 14)
		region = *outer;
	region.order -= 1 + below(region.order > 20 ? 6 : 2);
	region.base += (uint64_t)below(2) << region.order;
	return region;
}

static void add_probes(uint64_t base, uint64_t size)
{
	const uint64_t edges[] = { base - 1, base, base + size - 1, base + size };

	assert_in_range(the.probe_count, 0, MAX_PROBES - HSPV_COUNT(edges));
	memcpy(the.probes + the.probe_count, edges, sizeof(edges));
	the.probe_count += HSPV_COUNT(edges);
}

static void add_region(struct region region)
{
	hspv_for_each(other, the.regions, the.region_count)
		if (other->base == region.base && other->order == region.order)
			return;
	source_add(the.source, REGION("r%u", "base = <0 0x%lx>; order = <%u>; %s"),
		   the.region_count, the.region_count, region.base, region.order,
		   region.mmio ? "mmio;" : "");
	the.regions[the.region_count++] = region;
	if (region.order < 64)
		add_probes(region.base, UINT64_C(1) << region.order);
}

/* Domain n has hart n and region n, and domain 0 thus the whole address space. */
static void add_domain(unsigned int index, unsigned int count)
{
	static const unsigned int masks[] = { 0x3f, 0x3f, 0x3f, 0x38, 0x1b, 0x2d, 0x09 };

	source_add(the.source,
		   "d%u: d%u { compatible = \"opensbi,domain,instance\"; possible-harts = <&cpu%u "
		   "%s %s>;"
		   "regions = <&r%u 0x%x",
		   index, index, index, below(4) ? "" : "&cpu3", below(8) ? "" : "&cpu1", index,
		   below(12) ? 0x3f : 0x2d);
	for (unsigned int i = 1; i < the.region_count; i++)
		if (i != index && below(index ? 5 : 2) == 0)
			source_add(the.source, " &r%u 0x%x", i,
				   i < count || below(2) ? 0 : masks[below(HSPV_COUNT(masks))]);
	source_add(the.source, ">;");
	if (below(5))
		source_add(the.source, "boot-hart = <&cpu%u>;", index);
	if (index || below(2))
		source_add(the.source, "next-addr = <0 0x%lx>;",
			   index ? the.regions[index].base : STOCK_PAYLOAD + below(2) * PAGE);
	source_add(the.source, "};");
}

static void generate(unsigned int seed)
{
	static const struct region board[] = { { 0x80000000, 30, false }, { 0x80000000, 20, false },
					       { 0x100000, 12, true },	  { STOCK_CLINT, 16, true },
					       { 0xc000000, 26, true },	  { 0x10000000, 8, true },
					       { 0x21000000, 24, true } };
	unsigned int count, first;

	the.state = seed;
	the.region_count = the.probe_count = 0;
	the.source[0] = '\0';
	count = 2 + below(2);
	first = below(5) == 0; /* Then the payload is left to the root domain. */
	hspv_for_each(block, board, HSPV_COUNT(board))
		add_probes(block->base, UINT64_C(1) << block->order);
	source_add(
		the.source, BOARD
		"&{/chosen} { config: opensbi-domains { compatible = \"opensbi,domain,config\";");
	add_region((struct region){ 0, 64, false });
	for (unsigned int i = 1; i < count; i++)
		add_region((struct region){ 0x88000000 + i * UINT64_C(0x8000000), 22 + below(4),
					    false });
	for (unsigned int i = below(MAX_REGIONS - count + 1); i; i--)
		add_region(random_region());
	for (unsigned int i = first; i < count; i++)
		add_domain(i, count);
	source_add(the.source, "}; };");
	for (unsigned int hart = first; hart < STOCK_HARTS; hart++)
		if (hart < count ? below(10) : below(2))
			source_add(the.source, "&cpu%u { opensbi-domain = <&d%u>; };", hart,
				   hart < count ? hart : count - 1);
}

static void expect(bool condition, const struct planned *t, const char *what, uint64_t number)
{
	if (condition)
		return;
	hspv_for_each(f, t->findings, t->count)
		print_error("%s\n", f->text);
	(void)fprintf(stderr, "%s\n", the.source);
	fail_msg("%s: 0x%lx", what, number);
}

static unsigned int rights_here(const struct hspv_partition *partition, uint64_t address)
{
	const struct hspv_area *area = hspv_partition_area(partition, address);

	return area ? area->rights : 0;
}

static const struct finding *about_region(const struct planned *t, const char *code,
					  unsigned int region, const char *partition)
{
	char path[64], words[16];

	(void)snprintf(path, sizeof(path), CONFIG_PATH "/r%u", region);
	(void)snprintf(words, sizeof(words), " %s ", partition);
	return trees_find(t, code, path, "", words);
}

/* The smallest region that holds @address and is named in a warning about @partition, or 0. */
static unsigned int blamed_for(const struct planned *t, const struct hspv_partition *partition,
			       uint64_t address)
{
	unsigned int found = 0;

	for (unsigned int i = 1; i < the.region_count; i++)
		if ((address ^ the.regions[i].base) >> the.regions[i].order == 0 &&
		    the.regions[i].order < the.regions[found].order &&
		    about_region(t, "stock-region", i, partition->name))
			found = i;
	return hspv_range_has(t->plan.firmware, address) ? 0 : found;
}

static bool is_declared(uint64_t address)
{
	for (unsigned int i = 1; i < the.region_count; i++)
		if ((address ^ the.regions[i].base) >> the.regions[i].order == 0)
			return true;
	return false;
}

/* The whole-space warning says what is lost: all that is not RAM left to it, and execution from
 * devices. */
static bool is_told_of_whole_space(const struct planned *t, const struct hspv_partition *partition,
				   uint64_t address, unsigned int stock)
{
	const struct hspv_area *area = hspv_partition_area(partition, address);

	if (is_declared(address) && !hspv_range_has(t->plan.firmware, address))
		return false;
	if (area && area->rights != (stock & HSPV_RW))
		return about_region(t, "stock-region", 0, partition->name);
	if (!area && address >= 0x21000000 && address < 0x22000000)
		return trees_find(t, "node-moved", "/soc/flash@20000000", "", "as r");
	return (area || address < t->plan.firmware.end || address >= 0xc0000000) &&
	       about_region(t, "whole-space", 0, partition->name);
}

static void compare_bytes(const struct planned *t, const struct stock_domain *domain,
			  const struct hspv_partition *partition)
{
	bool differs[MAX_REGIONS] = { false };

	hspv_for_each(address, the.probes, the.probe_count) {
		unsigned int stock = stock_rights(domain, *address),
			     here = rights_here(partition, *address);
		unsigned int region = blamed_for(t, partition, *address);

		if (stock == here)
			continue;
		differs[region] = true;
		seen.regions += region != 0;
		seen.gains += region && (here & ~stock);
		expect(region || is_told_of_whole_space(t, partition, *address, stock), t,
		       "a silent difference", *address);
	}
	for (unsigned int i = 1; i < the.region_count; i++)
		expect(differs[i] || !about_region(t, "stock-region", i, partition->name), t,
		       "a false alarm for region", i);
}

static void compare_harts(const struct planned *t, const struct stock *stock)
{
	for (unsigned int i = 0; i < STOCK_HARTS; i++) {
		int here =
			t->plan.harts[i].owner == HSPV_NOBODY ? STOCK_ROOT : t->plan.harts[i].owner;
		char path[32];

		(void)snprintf(path, sizeof(path), "/cpus/cpu@%u", i);
		seen.harts += here != stock->owners[i];
		expect((here != stock->owners[i]) ==
			       (trees_find(t, "stock-hart", path, "opensbi-domain", "") != NULL),
		       t, "hart", i);
	}
}

static bool has_words(const struct planned *t, const char *code, const char *words)
{
	hspv_for_each(f, t->findings, t->count)
		if (!strcmp(f->code, code) && strstr(f->text, words))
			return true;
	return false;
}

static void compare_starts(const struct planned *t, const struct stock *stock,
			   unsigned int cold_hart)
{
	bool runs_payload = false;

	for (int i = 0; i < stock->domain_count; i++) {
		const struct hspv_partition *partition = &t->plan.partitions[i];
		char words[16];

		runs_payload = runs_payload || partition->entry == STOCK_PAYLOAD;
		if (stock->domains[i].starts && stock->domains[i].entry == partition->entry)
			continue;
		seen.starts++;
		(void)snprintf(words, sizeof(words), "/%s: ", partition->name);
		expect(has_words(t, "stock-start", words) ||
			       stock->owners[partition->boot_hart] != i,
		       t, "a silent start", partition->entry);
	}
	if (stock->owners[cold_hart] != STOCK_ROOT || runs_payload)
		return;
	seen.payloads++;
	expect(has_words(t,
			 t->plan.harts[cold_hart].owner == HSPV_NOBODY ? "root-unused"
								       : "stock-hart",
			 "payload"),
	       t, "a payload lost silently on hart", cold_hart);
}

/* Returns whether stock accepts the tree with some cold-boot hart, and leaves that in @accepted. */
static bool compare(const struct planned *t, struct stock *accepted)
{
	bool any = false;

	for (unsigned int cold_hart = 0; cold_hart < STOCK_HARTS; cold_hart++) {
		struct stock stock;

		if (!stock_boot(&stock, t->input.tree, cold_hart))
			continue;
		if (t->outcome == HSPV_ACCEPTED)
			compare_starts(t, &stock, cold_hart);
		*accepted = stock;
		any = true;
	}
	for (int i = 0; any && t->outcome == HSPV_ACCEPTED && i < accepted->domain_count; i++)
		compare_bytes(t, &accepted->domains[i], &t->plan.partitions[i]);
	if (any && t->outcome == HSPV_ACCEPTED)
		compare_harts(t, accepted);
	return any;
}

/* After the remedy of @warning, each address that it was blamed for has its rights on stock. */
static void restore(const struct planned *t, const struct finding *warning, unsigned int region,
		    int owner, const struct stock_domain *domain)
{
	bool blamed[MAX_PROBES] = { false };

	for (unsigned int i = 0; i < the.probe_count; i++)
		blamed[i] = blamed_for(t, &t->plan.partitions[owner], the.probes[i]) == region &&
			    rights_here(&t->plan.partitions[owner], the.probes[i]) !=
				    stock_rights(domain, the.probes[i]);
	expect(remedy_apply(t, warning, the.source), t, "a remedy that is no edit, for region",
	       region);
	t = remedy_errors(the.source);
	expect(t->outcome == HSPV_ACCEPTED, t, "a remedy that is refused, for region", region);
	for (unsigned int i = 0; i < the.probe_count; i++)
		expect(!blamed[i] || rights_here(&t->plan.partitions[owner], the.probes[i]) ==
					     stock_rights(domain, the.probes[i]),
		       t, "a remedy that restores nothing", the.probes[i]);
	seen.restored++;
}

/* The first region that a domain reaches otherwise, unless the firmware has a part of it. */
static void restore_a_region(const struct planned *t, const struct stock *stock)
{
	for (int owner = 0; owner < stock->domain_count; owner++) {
		for (unsigned int i = 1; i < the.region_count; i++) {
			const struct finding *warning =
				about_region(t, "stock-region", i, t->plan.partitions[owner].name);

			if (warning && !strstr(warning->remedy, "the firmware keeps")) {
				restore(t, warning, i, owner, &stock->domains[owner]);
				return;
			}
		}
	}
}

static void try_seed(unsigned int seed)
{
	/* Two owners for a byte or a hart, the firmware's bytes, and a partition that could not
	 * start. */
	static const char reasons[] = "overlap firmware-overlap hart-conflict no-hart boot-hart "
				      "no-tree-room bad-entry pmp-full";
	struct planned *t;
	struct stock stock;

	generate(seed);
	t = trees_review(the.source);
	if (!compare(t, &stock))
		return;
	if (t->outcome != HSPV_ACCEPTED) {
		hspv_for_each(f, t->findings, t->count)
			expect(f->severity != HSPV_ERROR || hspv_matches(f->code, reasons), t,
			       "refused for no gain, seed", seed);
		seen.refused++;
		t = remedy_errors(the.source);
		if (t->outcome != HSPV_ACCEPTED || !compare(t, &stock))
			return;
		seen.mended++;
	}
	seen.accepted++;
	restore_a_region(t, &stock);
}

static void no_difference_from_stock_is_silent(void **state)
{
	const char *more = getenv("HSPV_STOCK_SEEDS");
	unsigned int seeds = more ? (unsigned int)strtoul(more, NULL, 10) : SEEDS;

	(void)state;
	for (unsigned int seed = 0; seed < seeds; seed++)
		try_seed(seed);
	print_message("%u accepted, %u of them after a remedy, of %u refused; differences: %u at "
		      "regions' edges, "
		      "%u of them gains, %u harts, %u starts, %u payloads; %u regions restored\n",
		      seen.accepted, seen.mended, seen.refused, seen.regions, seen.gains,
		      seen.harts, seen.starts, seen.payloads, seen.restored);
	/* The generator still reaches each kind. */
	assert_true(seen.accepted > seeds / 3 && seen.mended && seen.gains && seen.harts &&
		    seen.starts && seen.payloads && seen.restored > seeds / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = { cmocka_unit_test(no_difference_from_stock_is_silent) };

	return cmocka_run_group_tests(tests, NULL, NULL);
}
