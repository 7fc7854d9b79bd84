/* SPDX-License-Identifier: BSD-2-Clause */
/* What the planner makes of networks, beside links and doorbells. */
#include "support/soc.h"

#define CHANNEL(kind, name, body)                                                                  \
	"&config { " name " { compatible = \"hspv," kind "\"; hspv,ends = <&rt &linux>;" body      \
	"}; };"
#define NETWORK(body) CHANNEL("network", "lan", body)
#define NODE CONFIG_PATH "/lan"

static const struct hspv_link_end *plan(const char *source)
{
	assert_outcome(soc_plan(source), HSPV_ACCEPTED);
	return soc.t->plan.ends;
}

static const void *get(unsigned int owner, const char *path, const char *name)
{
	const void *tree = soc.t->plan.partitions[owner].tree;

	return fdt_getprop(tree, fdt_path_offset(tree, path), name, NULL);
}

static void each_end_is_in_its_owners_tree(void **state)
{
	static const char *const paths[] = { "/virtio@10001000", "/virtio@20000200" };

	(void)state;
	plan(NETWORK("hspv,addresses = <0 0x10001000 0 0x20000200>; hspv,sources = <1 40>;"));
	for (unsigned int owner = RT; owner <= LINUX; owner++) {
		assert_string_equal(get(owner, paths[owner], "compatible"), "virtio,mmio");
		assert_string_equal(get(owner, paths[owner], "hspv,network"), "lan");
		assert_non_null(get(owner, paths[owner], "dma-coherent"));
		assert_int_equal(fdt32_ld((const fdt32_t *)get(owner, paths[owner], "reg") + 3),
				 0x200);
		assert_int_equal(
			fdt32_ld((const fdt32_t *)get(owner, paths[owner], "interrupts-extended") +
				 1),
			owner == RT ? 1 : 40);
		assert_null(get(!owner, paths[owner], "reg"));
	}
}

/* The values are the start of `printf rt/lan | sha256sum`, and of the same for linux/lan. */
static void a_mac_address_depends_only_on_the_two_names(void **state)
{
	static const uint8_t macs[2][6] = { { 2, 0x96, 0x90, 0x97, 0x6a, 0x06 },
					    { 2, 0x0c, 0xb7, 0xf4, 0xe6, 0xdf } };
	const struct hspv_link_end *ends = plan(NETWORK(""));

	(void)state;
	assert_memory_equal(ends[0].mac, macs[RT], 6);
	assert_memory_equal(ends[1].mac, macs[LINUX], 6);
	ends = plan(CHANNEL("network", "first", "") NETWORK("") CHANNEL("network", "lan",
									"hspv,ends = <&linux &rt>;"
									"hspv,sources = <20 21>;"));
	assert_memory_equal(ends[2].mac, macs[LINUX], 6);
	assert_memory_equal(ends[3].mac, macs[RT], 6);
	assert_memory_not_equal(ends[0].mac, macs[RT], 6);
}

static void only_the_remainders_owner_has_long_traps_by_default(void **state)
{
	const struct hspv_link_end *ends = plan(NETWORK(""));

	(void)state;
	assert_true(ends[0].budget == 1 && ends[1].budget == 16);
	ends = plan(NETWORK("hspv,budgets = <16 3>;"));
	assert_true(ends[0].budget == 16 && ends[1].budget == 3);
}

/* A released program knows only link_ends. */
static void other_channels_leave_the_links_as_they_were(void **state)
{
	struct hspv_link_end alone = *plan(CHANNEL("link", "tty", ""));
	const struct hspv_link_end *ends =
		plan(CHANNEL("doorbell", "bell", "") NETWORK("") CHANNEL("link", "tty", ""));

	(void)state;
	assert_true(soc.t->plan.link_end_count == 2 && soc.t->plan.end_count == 6);
	assert_int_equal(soc.t->plan.link_ends->base, alone.base);
	assert_int_equal(soc.t->plan.link_ends->source, alone.source);
	for (unsigned int i = 0; i < 6; i++)
		for (unsigned int j = 0; j < i; j++)
			assert_true(ends[i].source != ends[j].source &&
				    (i / 2 == j / 2 || ends[i].base != ends[j].base));
}

static void what_cannot_be_made_is_refused(void **state)
{
	static const struct {
		const char *source, *code, *property, *words;
	} cases[] = {
		{ NETWORK("hspv,budgets = <1>;"), "bad-value", "hspv,budgets", "each end" },
		{ NETWORK("hspv,budgets = <0 1>;"), "bad-value", "hspv,budgets", "from 1 to 16" },
		{ NETWORK("hspv,budgets = <1 17>;"), "bad-value", "hspv,budgets", "from 1 to 16" },
		{ NETWORK("hspv,budgets = <257 1>;"), "bad-value", "hspv,budgets", "from 1 to 16" },
		{ NETWORK("") "&{" NODE "} { hspv,ends = <&rt &rt>; };", "bad-value", "hspv,ends",
		  "a network joins two different" },
		{ NETWORK("hspv,addresses = <0 0x20000100 0 0x20000000>;"), "bad-value",
		  "hspv,addresses", "multiples of 0x200" },
		{ NETWORK("hspv,addresses = <0 0x90000000 0 0x20000000>;"), "overlap",
		  "hspv,addresses", "rt_ram" },
		{ CHANNEL("link", "tty", "hspv,addresses = <0 0x20000100 0 0x20001000>;")
			  NETWORK("hspv,addresses = <0 0x20000000 0 0x20000000>;"),
		  "overlap", "hspv,addresses", "tty" },
		{ CHANNEL("link", "tty", "hspv,sources = <20 21>;")
			  NETWORK("hspv,sources = <20 22>;"),
		  "source-conflict", "hspv,sources", "rt has" },
		{ NETWORK("") "&rt { regions = <&rt_ram 0x28>; };", "not-supported", "hspv,ends",
		  "rt has no plain, private and writable RAM" },
	};
	static char source[SOURCE_SIZE];

	(void)state;
	hspv_for_each(each, cases, HSPV_COUNT(cases)) {
		assert_outcome(soc_plan(each->source), HSPV_REFUSED);
		assert_finding(soc.t, each->code, NODE, each->property, each->words);
	}
	for (unsigned int i = 0; i <= HSPV_MAX_NETWORKS; i++)
		source_add(source, CHANNEL("network", "lan%u", ""), i);
	assert_finding(soc_plan(source), "limit", NODE "8", "", "more than 8 networks");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(each_end_is_in_its_owners_tree),
		soc_test(a_mac_address_depends_only_on_the_two_names),
		soc_test(only_the_remainders_owner_has_long_traps_by_default),
		soc_test(other_channels_leave_the_links_as_they_were),
		soc_test(what_cannot_be_made_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
