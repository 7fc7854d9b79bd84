/* SPDX-License-Identifier: BSD-2-Clause */
/* The plan of an M-mode guest: what is refused, and what its page tables and its PMP let it reach.
 */
#include "support/fake_hart.h"
#include "support/pmp_model.h"

#define RT_NODE CONFIG_PATH "/rt"
#define LINK(body)                                                                                 \
	"&config { tty { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>;" body "}; };"
#define ACLINT(body)                                                                               \
	"&clint { compatible = \"riscv,aclint-mswi\"; reg = <0x2000000 0x4000>; };"                \
	"&soc { timer@2004000 { compatible = \"riscv,aclint-mtimer\"; " body                       \
	"interrupts-extended = <&intc0 7 &intc1 7 &intc2 7 &intc3 7>; }; };"

static int setup(void **state)
{
	soc_setup(state);
	fake_hart_setup();
	return 0;
}

static const struct hspv_machine_mode *plan(void)
{
	return soc.t->plan.partitions[RT].machine;
}

/* What the PMP of hart 3, which has entered last, allows at the physical @address. */
static unsigned int pmp_rights(uint64_t address)
{
	struct pmp_model model = pmp_model_make(16, 4096);

	for (unsigned int i = 0; i < 16; i++) {
		model.address[i] = machine.pmp[i].address;
		model.config[i] = machine.pmp[i].config;
	}
	return pmp_model_rights(&model, address);
}

/* Sv39, as the hart walks it. Returns the rights at @address by both the tables and the PMP. */
static unsigned int reach(uint64_t address, uint64_t *physical)
{
	uint64_t table = csrs.satp << 20 >> 8;

	assert_int_equal(csrs.satp >> 60, 8);
	for (unsigned int shift = 30; shift >= 12; shift -= 9) {
		uint64_t entry = ((uint64_t *)fake_hart_memory(table))[address >> shift & 511];

		assert_int_equal(pmp_rights(table), HSPV_R | HSPV_X);
		table = entry >> 10 << 12;
		if (!(entry & 1))
			return 0;
		if (!(entry & 0xe))
			continue;
		assert_int_equal(entry & 0xf0, 0xc0); /* Accessed and dirty; not for U-mode. */
		assert_int_equal(table % (1UL << shift), 0);
		*physical = table + address % (1UL << shift);
		return (unsigned int)entry >> 1 & pmp_rights(*physical);
	}
	fail_msg("the last level points to a table");
	return 0;
}

static void assert_reaches(uint64_t address, uint64_t expected, unsigned int rights)
{
	uint64_t physical = expected;

	assert_int_equal(reach(address, &physical), rights);
	if (rights)
		assert_int_equal(physical, expected);
}

static void the_guest_sees_the_bare_board_and_nothing_foreign(void **state)
{
	(void)state;
	soc_boot(MACHINE_MODE(""));
	assert_reaches(GUEST_BASE, RT_BASE, HSPV_RWX);
	assert_reaches(GUEST_BASE + GUEST_SIZE - 1, RT_BASE + GUEST_SIZE - 1, HSPV_RWX);
	assert_reaches(GUEST_BASE + GUEST_SIZE, 0, 0);
	assert_reaches(0x10010000, 0x10010000, HSPV_RW);
	assert_reaches(0x10000000, 0, 0);
	/* Hart 0's M-mode context is number 0, and hart 3's S-mode one is number 6. */
	assert_reaches(PLIC_BASE + 0x200004, PLIC_BASE + 0x206004, HSPV_RW);
	for (uint64_t context = 1; context < 7; context++)
		assert_reaches(PLIC_BASE + 0x200000 + 0x1000 * context, 0, 0);
	assert_reaches(PLIC_BASE + 0x2000, 0, 0);
	assert_reaches(CLINT_BASE + 0xbff8, CLINT_BASE + 0xbff8, HSPV_R);
	assert_reaches(CLINT_BASE + 0x4000, 0, 0);
	assert_reaches(GUEST_BASE - 1, plan()->mappings[1].target + 0xfff, HSPV_X);
}

/* A hart with the H extension can go round the tables, so only the PMP counts. */
static void the_pmp_opens_only_its_own_tables_of_the_firmware(void **state)
{
	const uint64_t *memory;

	(void)state;
	soc_boot(MACHINE_MODE(""));
	for (uint64_t page = FIRMWARE_RAM; page < soc.t->plan.firmware.end; page += 0x1000)
		assert_int_equal(pmp_rights(page),
				 hspv_range_has(plan()->memory, page) ? HSPV_R | HSPV_X : 0);
	for (uint64_t page = CLINT_BASE; page < CLINT_BASE + 0x10000; page += 0x1000)
		assert_int_equal(pmp_rights(page), page == CLINT_BASE + 0xb000 ? HSPV_R : 0);
	memory = fake_hart_memory(plan()->memory.base);
	for (size_t i = 0; i < hspv_range_size(plan()->memory) / 8; i++)
		assert_int_not_equal(memory[i], 0xa5a5a5a5a5a5a5a5);
}

static void a_base_need_only_be_a_page(void **state)
{
	(void)state;
	soc_boot(MACHINE_MODE("") "&rt { hspv,guest-base = <0 0x3ff03000>; };");
	for (uint64_t offset = 0; offset < GUEST_SIZE; offset += 0x1000)
		assert_reaches(0x3ff03000 + offset, RT_BASE + offset, HSPV_RWX);
	assert_reaches(0x3ff03000 + GUEST_SIZE, 0, 0);
}

static void the_stubs_go_where_nothing_else_is(void **state)
{
	(void)state;
	assert_outcome(soc_plan(MACHINE_MODE("") "&rt { hspv,guest-base = <0 0>; };"),
		       HSPV_ACCEPTED);
	assert_int_equal(plan()->stubs.base, GUEST_SIZE);
	assert_outcome(soc_plan(MACHINE_MODE("") LINK("hspv,addresses = <0 0x7fffff00 0 0x100>;")),
		       HSPV_ACCEPTED);
	assert_int_equal(plan()->stubs.base, GUEST_BASE + GUEST_SIZE);
}

static void two_guests_have_tables_of_their_own_above_the_plan(void **state)
{
	struct planned *t = soc_plan(
		MACHINE_MODE("") "&config {" REGION("more", "base = <0 0x92000000>; order = <24>;")
			INSTANCE("other", "possible-harts = <&cpu2>; regions = <&more 0x38>; "
					  "hspv,machine-mode;") "};");
	uint64_t used;

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_true(t->plan.partitions[2].machine->memory.end <= plan()->memory.base);
	used = t->plan.partitions[2].machine->memory.base - FIRMWARE_RAM;
	t->input.firmware_used = used - t->arena_used;
	trees_run(t);
	assert_finding(t, "firmware-size", CONFIG_PATH, "hspv,firmware-size", "need");
}

static void an_aclint_is_found_in_either_order(void **state)
{
	(void)state;
	assert_outcome(soc_plan(MACHINE_MODE("") ACLINT("reg = <0x200bff8 8 0x2004000 0x7ff8>;")),
		       HSPV_ACCEPTED);
	assert_true(plan()->mtime == 0x200bff8 && plan()->mtimecmp.base == 0x2004000);
	/* Here mtime shares its page with the harts' mtimecmp, so that is not opened. */
	soc_boot(MACHINE_MODE("") ACLINT(
		"reg = <0x2004000 0xff8 0x2004ff8 8>; reg-names = \"mtimecmp\", \"mtime\";"));
	assert_true(plan()->mtime == 0x2004ff8 && plan()->mtimecmp.base == 0x2004000);
	assert_int_equal(pmp_rights(0x2004000), 0);
	assert_outcome(soc_plan(MACHINE_MODE("") ACLINT("reg = <0x2004000 0x8000>;")),
		       HSPV_ACCEPTED);
	assert_int_equal(plan()->mtime, 0);
}

static void its_tree_has_its_view(void **state)
{
	const void *tree;
	const fdt32_t *lines;

	(void)state;
	assert_outcome(soc_plan(MACHINE_MODE("")), HSPV_ACCEPTED);
	tree = soc.t->plan.partitions[RT].tree;
	assert_true(fdt_path_offset(tree, "/memory@80000000") > 0);
	assert_true(fdt_path_offset(tree, "/reserved-memory/hspv-foreign@80200000") > 0);
	lines = fdt_getprop(tree, fdt_path_offset(tree, "/soc/plic"), "interrupts-extended", NULL);
	assert_int_equal(fdt32_to_cpu(lines[1]), 11);
}

static void what_it_cannot_have_is_refused(void **state)
{
	static const struct {
		const char *source, *code, *property, *words;
	} cases[] = {
		{ "&rt { hspv,guest-base = <0 0>; };", "missing", "hspv,machine-mode",
		  "guest-base" },
		{ "&rt { hspv,patch-code; };", "missing", "hspv,machine-mode", "patch-code" },
		{ MACHINE_MODE("next-mode = <0>;"), "machine-mode", "next-mode", "S-mode" },
		{ MACHINE_MODE("hspv,nmi-devices = <&uart1>;"), "machine-mode", "hspv,nmi-devices",
		  "no SBI" },
		{ MACHINE_MODE("") "&cpu3 { compatible = \"thead,c906\"; };", "machine-mode",
		  "hspv,machine-mode", "T-Head" },
		{ MACHINE_MODE("regions = <&rt_ram 0x18>;"), "machine-mode", "regions",
		  "executable" },
		{ MACHINE_MODE("") "&rt { hspv,guest-base = <0 0x80000800>; };", "bad-value",
		  "hspv,guest-base", "4 KiB" },
		{ MACHINE_MODE("") "&rt { hspv,guest-base = <0x3f 0xfff00000>; };", "bad-value",
		  "hspv,guest-base", "256 GiB" },
		{ MACHINE_MODE("") "&rt { hspv,guest-base = <0 0x10000000>; };", "overlap",
		  "hspv,guest-base", "serial@10010000" },
		{ MACHINE_MODE("") "&rt { hspv,guest-base = <0 0xc000000>; };", "overlap",
		  "hspv,guest-base", "the PLIC" },
		{ MACHINE_MODE("") "&rt { hspv,guest-base = <0 0x2000000>; };", "overlap",
		  "hspv,guest-base", "the CLINT" },
		{ MACHINE_MODE("hspv,watchdog-ms = <10>;"), "overlap", "hspv,guest-base",
		  "control page" },
		{ MACHINE_MODE("") LINK(""), "overlap", "hspv,guest-base", "hide tty" },
		{ MACHINE_MODE("") LINK("hspv,addresses = <0 0x200b000 0 0x100>;"), "overlap",
		  "hspv,machine-mode", "CLINT" },
		{ MACHINE_MODE("") LINK("hspv,addresses = <0x40 0 0 0x100>;"), "machine-mode",
		  "hspv,machine-mode", "256 GiB" },
		{ MACHINE_MODE(
			  "") "&clint { interrupts-extended = <&intc1 3 &intc2 3 &intc3 3>; };",
		  "machine-mode", "hspv,machine-mode", "CLINT" },
		{ MACHINE_MODE("") "&rt_ram { /delete-property/ order; hspv,size = <0 0x20001000>; "
				   "}; &rt { hspv,guest-base = <1 0x1000>; };",
		  "limit", "hspv,machine-mode", "page tables" },
	};

	(void)state;
	hspv_for_each(each, cases, HSPV_COUNT(cases)) {
		assert_outcome(soc_plan(each->source), HSPV_REFUSED);
		assert_finding(soc.t, each->code, RT_NODE, each->property, each->words);
	}
}

static void a_moved_guest_has_no_dma_master(void **state)
{
	(void)state;
	assert_finding(soc_plan(WITH_MMC MACHINE_MODE("possible-devices = <&mmc>;")),
		       "machine-mode", RT_NODE, "hspv,guest-base", "mmc@");
	assert_outcome(soc_plan(WITH_MMC "&rt { hspv,machine-mode; possible-devices = <&mmc>; };"),
		       HSPV_ACCEPTED);
}

static void only_private_writable_code_is_patched(void **state)
{
	(void)state;
	assert_finding(soc_plan(MACHINE_MODE(
			       "hspv,patch-code; regions = <&rt_ram 0x28>; next-arg1 = <0 0>;")),
		       "machine-mode", RT_NODE, "hspv,patch-code", "writable");
	assert_finding(soc_plan(MACHINE_MODE("hspv,patch-code;") "&rt_ram { hspv,shared; };"),
		       "machine-mode", RT_NODE, "hspv,patch-code", "private");
}

static void its_pmp_entries_say_what_they_are_for(void **state)
{
	char text[128], all[1024] = "";
	const struct hspv_hart *hart = &soc_plan(MACHINE_MODE(""))->plan.harts[3];
	struct hspv_text lines = hspv_text_over(all, sizeof(all));

	(void)state;
	for (unsigned int i = 0; i < hart->pmp_count; i++) {
		hspv_pmp_describe(&soc.t->plan, &soc.t->plan.partitions[RT], hart->pmp, i, text,
				  sizeof(text));
		hspv_text_add(&lines, "%s\n", text);
	}
	assert_non_null(strstr(all, "r-x the M-mode guest's page tables"));
	assert_non_null(strstr(all, "0x200b000-0x200bfff r-- mtime"));
}

int main(void)
{
#define TEST(name) cmocka_unit_test_setup(name, setup)
	const struct CMUnitTest tests[] = {
		TEST(the_guest_sees_the_bare_board_and_nothing_foreign),
		TEST(the_pmp_opens_only_its_own_tables_of_the_firmware),
		TEST(a_base_need_only_be_a_page),
		TEST(the_stubs_go_where_nothing_else_is),
		TEST(two_guests_have_tables_of_their_own_above_the_plan),
		TEST(an_aclint_is_found_in_either_order),
		TEST(its_tree_has_its_view),
		TEST(what_it_cannot_have_is_refused),
		TEST(a_moved_guest_has_no_dma_master),
		TEST(only_private_writable_code_is_patched),
		TEST(its_pmp_entries_say_what_they_are_for),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
