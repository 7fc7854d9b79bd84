/* SPDX-License-Identifier: BSD-2-Clause */
/* One tree for each diagnostic about the AIA. Following its remedy must make it go. */
#include "support/aia_board.h"
#include "support/remedy.h"

#define C CONFIG_PATH
#define APLIC AIA_APLIC_PATH
#define MAPLIC AIA_MACHINE_PATH
#define IMSIC AIA_IMSIC_PATH
#define MIMSIC AIA_MACHINE_IMSIC_PATH
#define HARTS "interrupts-extended"
#define HART_BITS "riscv,hart-index-bits"

/* clang-format off */
#define SET(label, body) "&" #label " { " body "; };"
#define DROP(label, property) SET(label, "/delete-property/ " property)
#define LIST(label, cells) SET(label, HARTS " = <" cells ">")
#define ALL_HARTS(label) LIST(label, "&intc0 9 &intc1 9 &intc2 9 &intc3 9")
#define OTHER(body) "&soc { other: other@e000000 { reg = <0xe000000 0x8000>; " body "; }; };"
#define DISABLE SET(other, "status = \"disabled\"")
#define BELL(body) "&config { bell: bell { compatible = \"hspv,doorbell\"; hspv,ends = <&rt &linux>; " body "; }; };"
#define MMIO(base) "&config {" REGION("io", "base = <0 " #base ">; order = <12>; mmio;") "};" \
	SET(rt, "regions = <&rt_ram 0x38 &io 0x18>")
#define CORRECT "correct"

static const struct rule {
	const char *name;
	enum aia_shape shape;
	const char *change, *code, *node, *property, *words;
	/* Words of the remedy, and an edit that follows them. NULL if it spells the edit out. */
	const char *remedy, *edit;
} rules[] = {
	{ "too many sources", SHAPE_MSI, SET(aplic, "riscv,num-sources = <1024>"),
	  "bad-device", APLIC, "riscv,num-sources", "1 to 1023", CORRECT, SET(aplic, "riscv,num-sources = <1023>") },
	{ "one interrupt cell", SHAPE_MSI, SET(aplic, "#interrupt-cells = <1>"),
	  "bad-device", APLIC, "#interrupt-cells", "takes two", CORRECT, SET(aplic, "#interrupt-cells = <2>") },
	{ "short domain", SHAPE_MSI, SET(aplic, "reg = <0xd010000 0x3000>"),
	  "bad-device", APLIC, "reg", "0x4000 bytes", CORRECT, SET(aplic, "reg = <0xd010000 0x4000>") },
	{ "misaligned domain", SHAPE_MSI, SET(maplic, "reg = <0xd000800 0x4000>"),
	  "bad-device", MAPLIC, "reg", "on a page", CORRECT, SET(maplic, "reg = <0xd000000 0x4000>") },
	{ "IDC beyond its domain", SHAPE_INDEXED, SET(aplic, "reg = <0xd010000 0x4120>"),
	  "bad-device", APLIC, "reg", "0x4140 bytes", CORRECT, SET(aplic, "reg = <0xd010000 0x4140>") },
	{ "domain over the files", SHAPE_MSI, SET(aplic, "reg = <0xd010000 0x4000>") SET(imsic, "reg = <0xd010000 0x4000>"),
	  "bad-device", IMSIC, "reg", "overlaps another part", CORRECT, SET(imsic, "reg = <0x28000000 0x4000>") },
	{ "supervisor files over the machine's", SHAPE_MSI, SET(mimsic, "reg = <0x28000000 0x4000>"),
	  "bad-device", MIMSIC, "reg", "overlaps another part", CORRECT, SET(mimsic, "reg = <0x24000000 0x4000>") },
	{ "domains at one address", SHAPE_DIRECT, SET(maplic, "reg = <0xd010000 0x8000>"),
	  "bad-device", MAPLIC, "reg", "overlaps another part", CORRECT, SET(maplic, "reg = <0xd000000 0x8000>") },
	{ "no machine domain", SHAPE_MSI, DROP(maplic, "riscv,children") SET(maplic, "status = \"reserved\""),
	  "unsupported-board", APLIC, "", "machine domain", "add that node", SET(maplic, "riscv,children = <&aplic>") },
	{ "no harts", SHAPE_DIRECT, DROP(aplic, HARTS),
	  "bad-device", APLIC, HARTS, "must list the harts", CORRECT, ALL_HARTS(aplic) },
	{ "too few hart indexes", SHAPE_DIRECT, SET(maplic, "riscv,hart-indexes = <0 1 2>"),
	  "bad-device", MAPLIC, HARTS, "a cell for each", CORRECT, DROP(maplic, "riscv,hart-indexes") },
	{ "shared hart index", SHAPE_DIRECT, SET(aplic, "riscv,hart-indexes = <0 1 2 2>"),
	  "bad-device", APLIC, HARTS, "hart 3 needs one", CORRECT, DROP(aplic, "riscv,hart-indexes") },
	{ "huge hart index", SHAPE_DIRECT, SET(aplic, "riscv,hart-indexes = <0 1 2 0x4001>; reg = <0xd010000 0x100000>"),
	  "bad-device", APLIC, HARTS, "below 16384", CORRECT, DROP(aplic, "riscv,hart-indexes") },
	{ "hart with two IDCs", SHAPE_DIRECT, LIST(aplic, "&intc1 9 &intc2 9 &intc3 9 &intc3 9"),
	  "bad-device", APLIC, HARTS, "hart 3 needs one", CORRECT, ALL_HARTS(aplic) },
	{ "third domain", SHAPE_MSI, OTHER("compatible = \"riscv,aplic\"; riscv,children = <&maplic>"),
	  "unsupported-board", "/soc/other@e000000", "compatible", "a third domain", "disable this one", DISABLE },
	{ "second supervisor domain", SHAPE_MSI, OTHER("compatible = \"riscv,aplic\"; riscv,num-sources = <9>"),
	  "unsupported-board", "/soc/other@e000000", "compatible", "a second PLIC or APLIC", "disable this one", DISABLE },
	{ "stray IMSIC", SHAPE_DIRECT, OTHER("compatible = \"riscv,imsics\""),
	  "unsupported-board", "/soc/other@e000000", "compatible", "no msi-parent", "disable this one", DISABLE },
	{ "parent that is no IMSIC", SHAPE_MSI, SET(aplic, "msi-parent = <&rtc>"),
	  "bad-device", APLIC, "msi-parent", "need an IMSIC", CORRECT, SET(aplic, "msi-parent = <&imsic>") },
	{ "direct machine domain", SHAPE_MSI, DROP(maplic, "msi-parent"),
	  "bad-device", MAPLIC, "msi-parent", "both domains", CORRECT, SET(maplic, "msi-parent = <&mimsic>") },
	{ "too many guest bits", SHAPE_MSI, SET(mimsic, "riscv,guest-index-bits = <8>"),
	  "bad-device", MIMSIC, HART_BITS, "cannot address", CORRECT, DROP(mimsic, "riscv,guest-index-bits") },
	{ "groups among the harts", SHAPE_GROUPS, SET(imsic, HART_BITS " = <12>"),
	  "bad-device", IMSIC, HART_BITS, "cannot address", CORRECT, SET(imsic, HART_BITS " = <2>") },
	{ "disabled IMSIC", SHAPE_MSI, SET(imsic, "status = \"disabled\""),
	  "bad-device", IMSIC, "", "must be enabled", CORRECT, DROP(imsic, "status") },
	{ "empty range of files", SHAPE_MSI, SET(imsic, "reg = <0x27000000 0 0x28000000 0x4000>"),
	  "bad-device", IMSIC, "", "no empty range", CORRECT, SET(imsic, "reg = <0x28000000 0x4000>") },
	{ "files beyond reg", SHAPE_GROUPS, SET(imsic, "reg = <0x28000000 0x8000 0x2a000000 0x7000>"),
	  "bad-device", IMSIC, HARTS, "entry 3", CORRECT, SET(imsic, "reg = <0x28000000 0x8000 0x2a000000 0x8000>") },
	{ "files that no index reaches", SHAPE_GROUPS, SET(imsic, "reg = <0x28000000 0x8000 0x2b000000 0x8000>"),
	  "bad-device", IMSIC, HARTS, "entry 2", CORRECT, SET(imsic, "reg = <0x28000000 0x8000 0x2a000000 0x8000>") },
	{ "shared files", SHAPE_MSI, SET(imsic, "reg = <0x28000000 0x3000 0x28002000 0x1000>"),
	  "bad-device", IMSIC, HARTS, "entry 3", CORRECT, SET(imsic, "reg = <0x28000000 0x4000>") },
	{ "hart with two files", SHAPE_MSI, LIST(imsic, "&intc1 9 &intc2 9 &intc3 9 &intc3 9"),
	  "bad-device", IMSIC, HARTS, "entry 3", CORRECT, ALL_HARTS(imsic) },
	{ "machine files for the supervisor", SHAPE_MSI, SET(aplic, "msi-parent = <&mimsic>"),
	  "bad-device", MIMSIC, HARTS, "interrupt 9", CORRECT, SET(aplic, "msi-parent = <&imsic>") },
	{ "partition without a file", SHAPE_MSI, LIST(imsic, "&intc0 9 &intc1 9 &intc2 9") DROP(uart1, "interrupts"),
	  "bad-device", IMSIC, HARTS, "", CORRECT, ALL_HARTS(imsic) },
	{ "one of a partition's harts without a file", SHAPE_MSI,
	  LIST(imsic, "&intc0 9 &intc1 9 &intc3 9") SET(imsic, HART_BITS " = <2>; reg = <0x28000000 0x2000 0x28003000 0x1000>"),
	  "bad-device", IMSIC, HARTS, "hart 2 of linux", CORRECT, ALL_HARTS(imsic) SET(imsic, "reg = <0x28000000 0x4000>") },
	{ "hart without a machine file", SHAPE_MSI, LIST(mimsic, "&intc0 11 &intc1 11 &intc2 11"),
	  "bad-device", MIMSIC, HARTS, "hart 3 of rt", CORRECT, LIST(mimsic, "&intc0 11 &intc1 11 &intc2 11 &intc3 11") },
	{ "sources without an IDC", SHAPE_DIRECT, LIST(aplic, "&intc0 9 &intc1 9 &intc2 9"),
	  "bad-device", APLIC, HARTS, "hart 3 of rt", CORRECT, ALL_HARTS(aplic) },
	{ "NMI with machine files out of order", SHAPE_MSI,
	  LIST(mimsic, "&intc0 11 &intc1 11 &intc3 11 &intc2 11") SET(rt, "hspv,nmi-devices = <&uart1>"),
	  "bad-device", MIMSIC, "reg", "hart 3", CORRECT, LIST(mimsic, "&intc0 11 &intc1 11 &intc2 11 &intc3 11") },
	{ "NMI without a machine IDC", SHAPE_DIRECT, LIST(maplic, "&intc0 11") SET(rt, "hspv,nmi-devices = <&uart1>"),
	  "bad-device", MAPLIC, HARTS, "hart 3", CORRECT, LIST(maplic, "&intc0 11 &intc3 11") },
	{ "NMI without a trigger", SHAPE_MSI, SET(uart1, "interrupts = <11 0>") SET(rt, "hspv,nmi-devices = <&uart1>"),
	  "bad-device", C "/rt", "", "one trigger", CORRECT, SET(uart1, "interrupts = <11 2>") },
	{ "DMA filter with two triggers", SHAPE_MSI, WITH_IOMMU SET(iommu, "interrupts = <36 3>"),
	  "bad-device", APLIC, "", "source 36", CORRECT, SET(iommu, "interrupts = <36 8>") },
	{ "source that is not delegated", SHAPE_INDEXED, SET(maplic, "riscv,delegation = <&aplic 1 10 &spare 11 11 &aplic 12 999>"),
	  "source-conflict", MAPLIC, "riscv,delegation", "rt has source 11", "delegate it", SET(maplic, "riscv,delegation = <&aplic 10 12>") },
	{ "no carrier", SHAPE_DIRECT, SET(maplic, "riscv,delegation = <&aplic 10 13>") BELL("hspv,sources = <40 41>"),
	  "limit", C "/linux", "", "no unused source to carry", "delegate more", SET(maplic, "riscv,delegation = <&aplic 10 14>") },
	{ "M-mode guest", SHAPE_MSI, SET(rt, "hspv,machine-mode"),
	  "not-supported", C "/rt", "hspv,machine-mode", "M-mode guests", NULL, NULL },
	{ "renumbered harts", SHAPE_DIRECT, SET(rt, "hspv,guest-harts = <1>"),
	  "not-supported", C "/rt", "hspv,guest-harts", "cannot be renumbered", NULL, NULL },
	{ "end in its own files", SHAPE_MSI, BELL("hspv,addresses = <0 0x28003000 0 0x20000000>"),
	  "overlap", C "/rt", "", "its interrupt files", "choose an address", SET(bell, "hspv,addresses = <0 0x28002000 0 0x20000000>") },
	{ "end in the APLIC", SHAPE_DIRECT, BELL("hspv,addresses = <0 0xd012000 0 0x20000000>"),
	  "overlap", C "/bell", "hspv,addresses", "the APLIC", "choose an address", DROP(bell, "hspv,addresses") },
	{ "region on the machine domain", SHAPE_MSI, SET(maplic, "status = \"reserved\"") MMIO(0xd002000),
	  "firmware-overlap", C "/io", "base", "", NULL, NULL },
	{ "region on the machine files", SHAPE_MSI, SET(mimsic, "status = \"reserved\"") MMIO(0x24001000),
	  "firmware-overlap", C "/io", "base", "", NULL, NULL },
	{ "region on a neighbour's files", SHAPE_MSI, MMIO(0x28001000),
	  "firmware-overlap", C "/io", "base", "", NULL, NULL },
	{ "region on an unused domain", SHAPE_INDEXED, MMIO(0xd023000),
	  "firmware-overlap", C "/io", "base", "", NULL, NULL },
	{ "shared setipnum page", SHAPE_MSI, "",
	  "shared-control", C "/rt", "", "not isolated", "add hspv,private-setipnum here", PRIVATE(rt) },
	{ "neighbour's edge", SHAPE_MSI, SET(uart1, "interrupts = <11 2>"),
	  "plic-traps", C "/linux", "", "source 11 of rt", "add hspv,private-setipnum to rt", PRIVATE(rt) },
	{ "coarse granule for files", SHAPE_MSI, SET(config, "hspv,pmp-granule = <0x2000>"),
	  "plic-traps", C "/rt", "regions", "the setipnum page", "at most 4 KiB", SET(config, "hspv,pmp-granule = <0x1000>") },
	{ "no entry for files", SHAPE_MSI, SET(config, "hspv,pmp-entries = <4>") SET(rt, "hspv,direct-devices = <&uart1 &rtc>") MMIO(0x30000000),
	  "plic-traps", C "/rt", "regions", "the setipnum page", "fewer regions", SET(rt, "regions = <&rt_ram 0x38>") },
	{ "coarse granule for IDCs", SHAPE_DIRECT, "",
	  "plic-traps", C "/rt", "regions", "IDCs", "at most 32 bytes", SET(config, "hspv,pmp-granule = <32>") },
	{ "no entry for IDCs", SHAPE_DIRECT, FINE_GRANULE SET(config, "hspv,pmp-entries = <4>") SET(rt, "hspv,direct-devices = <&uart1 &rtc>") MMIO(0x30000000),
	  "plic-traps", C "/rt", "regions", "IDCs", "fewer regions", SET(rt, "regions = <&rt_ram 0x38>") },
	{ "borrowed number", SHAPE_DIRECT, FINE_GRANULE BELL("hspv,sources = <12 41>"),
	  "plic-traps", C "/rt", "regions", "IDCs", "unused and delegated", SET(bell, "hspv,sources = <40 41>") },
};
/* clang-format on */

static struct planned *review(const char *source)
{
	struct planned *t = aia_compile(source);

	t->review = true;
	trees_run(t);
	return t;
}

static void check_aia_rule(void **state)
{
	const struct rule *rule = &rules[*(const size_t *)*state];
	char *source = aia_source(rule->shape, rule->change);
	struct planned *t = review(source);
	const struct finding *found =
		assert_finding(t, rule->code, rule->node, rule->property, rule->words);

	assert_outcome(t, found->severity == HSPV_ERROR ? HSPV_REFUSED : HSPV_ACCEPTED);
	if (rule->edit ? !strstr(found->remedy, rule->remedy) : !remedy_apply(t, found, source))
		fail_msg("the remedy is \"%s\"", found->remedy);
	source_add(source, "%s", rule->edit ? rule->edit : "");
	t = review(source);
	assert_outcome(t, HSPV_ACCEPTED);
	assert_null(trees_find(t, rule->code, rule->node, rule->property, rule->words));
}

/* Four partitions, of which three have all the NMIs that one can have, and the other @last. */
static struct planned *plan_nmis(unsigned int last)
{
	char *source = aia_source(SHAPE_MSI, "/delete-node/ &linux;"
					     "/delete-node/ &rt; /delete-node/ &rt_ram;");

	for (unsigned int i = 0; i < 4; i++) {
		source_add(source, "&soc { d%u: d%u { interrupts = <", i, i);
		for (unsigned int nmi = 0; nmi < (i == 3 ? last : HSPV_MAX_NMIS); nmi++)
			source_add(source, " %u 4", 20 + HSPV_MAX_NMIS * i + nmi);
		source_add(
			source,
			">; }; }; &config {" REGION("r%u", "base = <0 0x9%u000000>; order = <24>;")
				INSTANCE("p%u", "possible-harts = <&cpu%u>; regions = <&r%u 0x38>;"
						"possible-devices = <&d%u>; hspv,nmi-devices = "
						"<&d%u>;") "};",
			i, i, i, i, i, i, i, i, i);
	}
	return trees_plan(source);
}

static void a_machine_level_file_limits_the_nmis(void **state)
{
	(void)state;
	assert_outcome(plan_nmis(14), HSPV_ACCEPTED);
	assert_finding(plan_nmis(15), "limit", C "/p3", "", "at most 62");
}

static void no_partition_lists_a_part_of_the_aia(void **state)
{
	static const char *const labels[] = { "aplic", "maplic", "imsic", "mimsic" };

	(void)state;
	hspv_for_each(label, labels, HSPV_COUNT(labels)) {
		char *source = aia_source(SHAPE_MSI, SET(maplic, "status = \"reserved\"")
							     SET(mimsic, "status = \"reserved\""));

		source_add(source, "&rt { possible-devices = <&%s>; };", *label);
		assert_outcome(trees_plan(source), HSPV_REFUSED);
	}
}

static void any_arena_is_enough_or_is_reported(void **state)
{
	struct planned *t =
		aia_plan(aia_shape(state), AIA_IOMMU FINE_GRANULE BELL("hspv,sources = <40 41>")
						   SET(uart1, "iommus = <&iommu 1>"));
	size_t needed = t->arena_used;

	assert_outcome(t, HSPV_ACCEPTED);
	for (t->arena_size = 0; t->arena_size < needed; t->arena_size += 56)
		assert_int_equal(trees_run(t), HSPV_REFUSED);
}

int main(void)
{
	struct CMUnitTest tests[HSPV_COUNT(rules) + 4] = {
		cmocka_unit_test(a_machine_level_file_limits_the_nmis),
		cmocka_unit_test(no_partition_lists_a_part_of_the_aia),
		AIA_TEST(any_arena_is_enough_or_is_reported, SHAPE_DIRECT, "[direct]"),
		AIA_TEST(any_arena_is_enough_or_is_reported, SHAPE_GROUPS, "[groups]"),
	};
	static size_t indices[HSPV_COUNT(rules)];

	for (size_t i = 0; i < HSPV_COUNT(rules); i++) {
		indices[i] = i;
		tests[i + 4] = (struct CMUnitTest){ .name = rules[i].name,
						    .test_func = check_aia_rule,
						    .initial_state = &indices[i] };
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
