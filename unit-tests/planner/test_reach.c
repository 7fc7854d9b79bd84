/* SPDX-License-Identifier: BSD-2-Clause */
/* What a hart reaches at the edges of a plan, as a model of its PMP sees it. */
#include "drivers/plic/registers.h"
#include "support/pmp_model.h"
#include "support/soc_trees.h"
#include "support/trees.h"

#define C CONFIG_PATH
#define RT_HART 3
#define LINUX_HART 1
#define PLIC 0x0c000000U
#define UART0 0x10000000U
#define UART1 0x10010000U
#define RTC 0x10020000U

/* clang-format off */
#define IMAGE(base) \
	"&config {" REGION("image", "base = <0 " #base ">; order = <12>;") "};" \
	"&rt { hspv,image = <&image>; };"
#define PAGED \
	"&config {" REGION("trusted", "base = <0 0x8000000>; order = <20>; mmio;") "};" \
	"&rt { hspv,paged = <&rt_ram &trusted>; };"
#define FOR_LINUX(body) "&config {" REGION("other", body) "}; &linux { regions = <&other 0x18>; };"
#define OVER_UART1 FOR_LINUX("base = <0 0x10010000>; order = <12>; mmio; hspv,shared;")
/* clang-format on */

static struct planned *t;

static void compile(const char *change, uint32_t granule)
{
	static char source[SOURCE_SIZE];

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "%s", change);
	t = trees_compile(CONTEXTS_MONITOR, source);
	t->input.pmp_entries = 16;
	t->input.pmp_granule = granule;
}

static void expect(enum hspv_outcome outcome)
{
	trees_run(t);
	assert_outcome(t, outcome);
}

static void plan(const char *change, uint32_t granule, enum hspv_outcome outcome)
{
	compile(change, granule);
	expect(outcome);
}

static unsigned int rights(unsigned int hart, uint64_t address)
{
	struct pmp_model model = pmp_model_make(16, t->plan.granule);
	struct hspv_pmp_port port = pmp_model_port(&model);

	assert_true(
		hspv_pmp_apply(&port, 0, t->plan.harts[hart].pmp, t->plan.harts[hart].pmp_count));
	return pmp_model_rights(&model, address);
}

static void two_shared_regions_do_not_overlap(void **state)
{
	(void)state;
	plan(RT_REGION("base = <0 0xa0000000>; order = <13>; hspv,shared;", 0x18)
		     FOR_LINUX("base = <0 0xa0001000>; order = <12>; hspv,shared;"),
	     4096, HSPV_REFUSED);
	assert_string_equal(t->findings[0].code, "overlap");
}

static void only_its_owner_lends_a_device(void **state)
{
	(void)state;
	plan(OVER_UART1, 4096, HSPV_REFUSED);
	assert_finding(t, "overlap", C "/other", "base", "of rt");
	plan(OVER_UART1 "&rt { regions = <&rt_ram 0x38 &other 0x18>; };", 4096, HSPV_ACCEPTED);
	assert_int_equal(rights(LINUX_HART, UART1), HSPV_RW);
}

static void a_device_in_a_range_listed_as_empty_is_not_spanned(void **state)
{
	static const char *const compatible[] = { "test,board", NULL };
	static const struct hspv_range empty[] = { { UART0, RTC }, { 0 } };
	static const struct hspv_soc soc = { .name = "", .compatible = compatible, .empty = empty };
	static const struct hspv_soc *const socs[] = { &soc, NULL };

	(void)state;
	compile("", 4096);
	t->input.socs = socs;
	expect(HSPV_ACCEPTED);
	assert_int_equal(rights(LINUX_HART, UART0) & rights(LINUX_HART, RTC), HSPV_RW);
	assert_int_equal(rights(LINUX_HART, UART1), 0);
}

static void neither_owner_of_a_granule_gets_an_entry_for_it(void **state)
{
	(void)state;
	plan("&uart1 { reg = <0x10000100 0x100>; };", 4096, HSPV_ACCEPTED);
	assert_int_equal(rights(LINUX_HART, UART0 + 0x100) | rights(RT_HART, UART0), 0);
	assert_true(hspv_partition_area(&t->plan.partitions[LINUX], UART0)->mediated);
	assert_true(hspv_partition_area(&t->plan.partitions[RT], UART0 + 0x100)->mediated);
}

static void the_coarsest_hart_sets_the_granule(void **state)
{
	struct hspv_hart_facts facts[3];

	(void)state;
	for (unsigned int i = 0; i < 3; i++)
		facts[i] = (struct hspv_hart_facts){ .id = i + 1,
						     .granule = i == 1 ? 4096 : 4,
						     .address_limit = UINT64_C(1) << 36,
						     .entries = 16,
						     .free = 16,
						     .supervisor = true };
	compile("", 0);
	t->input.harts = facts;
	t->input.hart_count = 3;
	expect(HSPV_ACCEPTED);
	assert_int_equal(t->plan.granule, 4096);
}

static void what_opensbi_reserves_is_no_partitions(void **state)
{
	static const struct hspv_range reserved = { RTC, RTC + 0x1000 };

	(void)state;
	compile("", 4096);
	t->input.reserved = &reserved;
	t->input.reserved_count = 1;
	expect(HSPV_ACCEPTED);
	assert_int_equal(rights(LINUX_HART, RTC), 0);
}

static void an_image_is_the_firmwares_memory(void **state)
{
	(void)state;
	plan(IMAGE(0x91000000), 4096, HSPV_ACCEPTED);
	assert_int_equal(hspv_owner_of(&t->plan, 0x91000000), HSPV_FIRMWARE);
	assert_int_equal(rights(LINUX_HART, 0x91000000) | rights(RT_HART, 0x91000000), 0);
	plan(IMAGE(0x90001000), 4096, HSPV_REFUSED);
	assert_finding(t, "firmware-overlap", C "/rt_ram", "base", "/image");
}

static void an_image_does_not_lie_over_the_firmware(void **state)
{
	(void)state;
	plan(IMAGE(0x80001000), 4096, HSPV_REFUSED);
	assert_finding(t, "firmware-overlap", C "/image", "base", "overlaps the firmware");
}

static void the_remainder_gets_only_whole_granules_of_ram(void **state)
{
	(void)state;
	plan("&ram { reg = <0 0x80000000 0 0x3ffff800>; };", 4096, HSPV_ACCEPTED);
	assert_int_equal(rights(LINUX_HART, 0xbfffefff), HSPV_RWX);
	assert_int_equal(rights(LINUX_HART, 0xbffff800), 0);
}

static void a_boot_tree_is_replaced_only_in_the_partitions_own_ram(void **state)
{
	(void)state;
	compile("&rt { next-arg1 = <0 0xa0000000>; }; &linux { next-arg1 = <0 0xa0000000>; };",
		4096);
	t->input.tree_address = 0xa0000000;
	expect(HSPV_ACCEPTED);
	assert_true(hspv_range_empty(t->plan.partitions[RT].tree_slot));
	assert_int_equal(t->plan.partitions[LINUX].tree_slot.base, 0xa0000000);
}

static void an_unknown_uart_is_used_only_if_no_partition_owns_it(void **state)
{
	(void)state;
	plan("&uart0 { compatible = \"test,uart\"; };", 4096, HSPV_ACCEPTED);
	assert_int_equal(t->plan.console.kind, HSPV_UART_NONE);
	plan("&uart0 { compatible = \"test,uart\"; status = \"reserved\"; };", 4096, HSPV_ACCEPTED);
	assert_int_equal(t->plan.console.kind, HSPV_UART_OTHER);
}

static void no_partition_gets_a_dma_filters_source(void **state)
{
	(void)state;
	plan(POLARFIRE "&rt { hspv,interrupts = <99>; };", 4096, HSPV_REFUSED);
	assert_finding(t, "source-conflict", C "/rt", "hspv,interrupts", "firmware has it");
}

static void enable_words_are_mapped_read_only(void **state)
{
	(void)state;
	plan("", 4096, HSPV_ACCEPTED);
	assert_int_equal(rights(RT_HART, PLIC + hspv_plic_enable(t->plan.harts[RT_HART].context)),
			 HSPV_R);
}

static void only_the_priority_words_of_own_devices_are_mapped(void **state)
{
	(void)state;
	plan("&config { link { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>; }; };", 4,
	     HSPV_ACCEPTED);
	for (uint32_t source = 0; source < HSPV_MAX_SOURCES; source++)
		assert_int_equal(rights(RT_HART, PLIC + 4 * source), source == 11 ? HSPV_RW : 0);
}

static void only_whole_granules_of_priority_words_are_mapped(void **state)
{
	(void)state;
	plan("&rt { hspv,interrupts = <19 20 21 22 23 24>; };", 16, HSPV_ACCEPTED);
	for (uint32_t source = 0; source < HSPV_MAX_SOURCES; source++)
		assert_int_equal(rights(RT_HART, PLIC + 4 * source), source / 4 == 5 ? HSPV_RW : 0);
}

static void a_carve_out_is_out_of_reach(void **state)
{
	(void)state;
	plan(RT_REGION("base = <0 0x90001000>; order = <12>;", 0), 4096, HSPV_ACCEPTED);
	assert_int_equal(rights(RT_HART, 0x90000fff) & rights(RT_HART, 0x90002000), HSPV_RWX);
	assert_int_equal(rights(RT_HART, 0x90001000) | rights(LINUX_HART, 0x90001000), 0);
}

static void trusted_memory_is_no_other_partitions(void **state)
{
	(void)state;
	plan(PAGED, 4096, HSPV_ACCEPTED);
	plan(PAGED FOR_LINUX("base = <0 0x80ff000>; order = <12>; mmio;"), 4096, HSPV_REFUSED);
	assert_finding(t, "firmware-overlap", C "/other", "base", "/trusted");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(two_shared_regions_do_not_overlap),
		cmocka_unit_test(only_its_owner_lends_a_device),
		cmocka_unit_test(a_device_in_a_range_listed_as_empty_is_not_spanned),
		cmocka_unit_test(neither_owner_of_a_granule_gets_an_entry_for_it),
		cmocka_unit_test(the_coarsest_hart_sets_the_granule),
		cmocka_unit_test(what_opensbi_reserves_is_no_partitions),
		cmocka_unit_test(an_image_is_the_firmwares_memory),
		cmocka_unit_test(an_image_does_not_lie_over_the_firmware),
		cmocka_unit_test(the_remainder_gets_only_whole_granules_of_ram),
		cmocka_unit_test(a_boot_tree_is_replaced_only_in_the_partitions_own_ram),
		cmocka_unit_test(an_unknown_uart_is_used_only_if_no_partition_owns_it),
		cmocka_unit_test(no_partition_gets_a_dma_filters_source),
		cmocka_unit_test(enable_words_are_mapped_read_only),
		cmocka_unit_test(only_the_priority_words_of_own_devices_are_mapped),
		cmocka_unit_test(only_whole_granules_of_priority_words_are_mapped),
		cmocka_unit_test(a_carve_out_is_out_of_reach),
		cmocka_unit_test(trusted_memory_is_no_other_partitions),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
