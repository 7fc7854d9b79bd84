/* SPDX-License-Identifier: BSD-2-Clause */
/* What a partition's tree says of the AIA, read as Linux's drivers read it. */
#include "support/aia_board.h"

/* As on the SpacemiT K3: the machine's nodes are reserved, and its files' reg is too short. */
#define RESERVED                                                                                   \
	"&maplic { status = \"reserved\"; /delete-property/ riscv,delegation;"                     \
	"riscv,delegate = <&aplic 1 100>; }; &mimsic { status = \"reserved\";"                     \
	"reg = <0x24000000 0x2000>; riscv,guest-index-bits = <6>; };"

static const void *tree_of(unsigned int owner)
{
	return soc.t->plan.partitions[owner].tree;
}

static uint32_t cell(const void *tree, int node, const char *name, int index, uint32_t otherwise)
{
	int size;
	const fdt32_t *cells = fdt_getprop(tree, node, name, &size);

	return cells && index < size / 4 ? fdt32_ld(cells + index) : otherwise;
}

/* The hart of entry @position of a controller's `interrupts-extended`, or AIA_HARTS past its end.
 */
static unsigned int hart_at(const void *tree, int node, int position)
{
	uint32_t phandle = cell(tree, node, "interrupts-extended", 2 * position, 0);

	if (!phandle)
		return AIA_HARTS;
	return cell(tree, fdt_parent_offset(tree, fdt_node_offset_by_phandle(tree, phandle)), "reg",
		    0, UINT32_MAX);
}

static void check_idcs(unsigned int owner)
{
	const void *tree = tree_of(owner);
	int node = fdt_path_offset(tree, AIA_APLIC_PATH);

	for (int i = 0; i < AIA_HARTS; i++) {
		unsigned int hart = hart_at(tree, node, i);

		assert_in_range(hart, 0, AIA_HARTS - 1);
		assert_int_equal(cell(tree, node, "interrupts-extended", 2 * i + 1, 0),
				 aia_owner(hart) == owner ? 9 : UINT32_MAX);
		assert_int_equal(cell(tree, node, "riscv,hart-indexes", i, (uint32_t)i),
				 aia.indexes[LEVEL_S][hart]);
	}
}

static void check_files(unsigned int owner)
{
	const void *tree = tree_of(owner);
	int node = fdt_path_offset(tree, AIA_IMSIC_PATH), count = owner == RT ? 1 : 2;
	uint32_t shift = 12 + cell(tree, node, "riscv,guest-index-bits", 0, 0),
		 hart_bits = cell(tree, node, "riscv,hart-index-bits", 0, (uint32_t)count - 1),
		 groups = 1U << cell(tree, node, "riscv,group-index-bits", 0, 0),
		 group_shift = cell(tree, node, "riscv,group-index-shift", 0, 24);

	assert_int_equal(cell(tree, fdt_path_offset(tree, AIA_APLIC_PATH), "msi-parent", 0, 0),
			 fdt_get_phandle(tree, node));
	for (int i = 0; i < count; i++) {
		unsigned int hart = hart_at(tree, node, i);
		uint32_t base = cell(tree, node, "reg", 2 * i, 0);

		assert_true(hart < AIA_HARTS && aia_owner(hart) == owner);
		assert_int_equal(cell(tree, node, "interrupts-extended", 2 * i + 1, 0), 9);
		assert_int_equal(base, aia.hw.imsics[hart].address[LEVEL_S]);
		assert_int_equal(cell(tree, node, "reg", 2 * i + 1, 0), 1U << shift);
		assert_int_equal((base >> shift) % (1U << hart_bits) |
					 (base >> group_shift) % groups << hart_bits,
				 aia.indexes[LEVEL_S][hart]);
	}
	assert_int_equal(hart_at(tree, node, count), AIA_HARTS);
	assert_int_equal(cell(tree, node, "reg", 2 * count, 0), 0);
}

static void check_trees(void)
{
	for (unsigned int owner = RT; owner <= LINUX; owner++) {
		assert_true(fdt_path_offset(tree_of(owner), AIA_MACHINE_PATH) < 0);
		assert_true(fdt_path_offset(tree_of(owner), AIA_MACHINE_IMSIC_PATH) < 0);
		(aia.hw.msi ? check_files : check_idcs)(owner);
	}
}

static void a_tree_has_only_own_harts_under_the_boards_indexes(void **state)
{
	assert_outcome(aia_plan(aia_shape(state), ""), HSPV_ACCEPTED);
	check_trees();
}

static void files_keep_their_addresses_on_a_bus_that_translates(void **state)
{
	const void *tree;

	(void)state;
	assert_outcome(aia_plan(SHAPE_MSI,
				"&imsic { reg = <0x1000 0x4000>; riscv,hart-index-bits = <3>; };"
				"&soc { ranges = <0 0 0x28000000 0x10000 0x10000 0 0x10000 "
				"0x27000000>; };"),
		       HSPV_ACCEPTED);
	tree = tree_of(RT);
	assert_int_equal(soc.t->plan.aia->files[3], AIA_FILES + 0x4000);
	assert_int_equal(cell(tree, fdt_path_offset(tree, AIA_IMSIC_PATH), "reg", 0, 0), 0x4000);
}

static void a_channel_is_an_edge_of_the_aplic(void **state)
{
	const void *tree;
	int node;

	assert_outcome(
		aia_plan(aia_shape(state),
			 "&config { link { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>;"
			 "hspv,sources = <12 41>; }; }; &uart1 { compatible = \"other\"; };"),
		HSPV_ACCEPTED);
	tree = tree_of(RT);
	node = fdt_node_offset_by_compatible(tree, -1, "ns16550a");
	assert_int_equal(cell(tree, node, "interrupts-extended", 0, 0),
			 fdt_get_phandle(tree, fdt_path_offset(tree, AIA_APLIC_PATH)));
	assert_int_equal(cell(tree, node, "interrupts-extended", 1, 0), 12);
	assert_int_equal(cell(tree, node, "interrupts-extended", 2, 0), 1);
}

static void a_hart_without_an_mmu_has_s_mode_if_the_aia_says_so(void **state)
{
	assert_outcome(aia_plan(aia_shape(state), "&cpu3 { mmu-type = \"riscv,none\"; };"),
		       HSPV_ACCEPTED);
}

static void reserved_machine_nodes_are_still_the_firmwares(void **state)
{
	uint32_t value = 1;

	aia_boot(aia_shape(state), RESERVED);
	check_trees();
	aia_listen(3, 11, SM_HIGH);
	fake_aia_set_wire(&aia.hw, 11, true);
	assert_int_equal(aia_claim(3), 11);
	for (unsigned int hart = 1; hart < AIA_HARTS; hart++) {
		assert_false(aia_access(hart, AIA_MACHINE, false, &value));
		assert_false(aia_access(hart, aia.hw.imsics[hart].address[LEVEL_M], true, &value));
	}
	assert_outcome(aia_plan(aia_shape(state), RESERVED "&rt { hspv,nmi-devices = <&uart1>; };"),
		       HSPV_REFUSED);
	assert_finding(soc.t, "bad-device", AIA_MACHINE_IMSIC_PATH, "reg", "NMIs and DMA filters");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		aia_tests(a_tree_has_only_own_harts_under_the_boards_indexes),
		cmocka_unit_test(files_keep_their_addresses_on_a_bus_that_translates),
		aia_tests(a_channel_is_an_edge_of_the_aplic),
		aia_tests(a_hart_without_an_mmu_has_s_mode_if_the_aia_says_so),
		aia_msi_tests(reserved_machine_nodes_are_still_the_firmwares),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
