/* SPDX-License-Identifier: BSD-2-Clause */
/* What of the AIA is opened to harts and DMA masters, what that costs, and what is emulated. */
#include "support/aia_board.h"

#define RT_EDGE "&uart1 { interrupts = <11 1>; };"
#define RT_PATH CONFIG_PATH "/rt"
#define LINUX_PATH CONFIG_PATH "/linux"

static bool has_setipnum(unsigned int hart)
{
	return pmp_model_rights(&aia.pmp[hart], AIA_APLIC + REG_SETIPNUM_LE);
}

static void add_line(void *context, const char *text)
{
	source_add(context, "%s\n", text);
}

/* Whether the report has @words after @heading, and before the next partition. */
static bool reports(const char *heading, const char *words)
{
	static char report[SOURCE_SIZE];
	char *section, *next;

	report[0] = '\0';
	hspv_plan_report(&soc.t->plan, add_line, report);
	section = strstr(report, heading);
	assert_non_null(section);
	next = strstr(section, "\npartition ");
	if (next)
		*next = '\0';
	return strstr(section, words);
}

/* Whether one of the hart's PMP entries is described with @words. */
static bool has_entry(unsigned int id, const char *words)
{
	const struct hspv_hart *hart = &soc.t->plan.harts[id];
	char text[HSPV_DIAGNOSTIC_SIZE];

	for (unsigned int i = 0; i < hart->pmp_count; i++) {
		hspv_pmp_describe(&soc.t->plan, &soc.t->plan.partitions[hart->owner], hart->pmp, i,
				  text, sizeof(text));
		if (strstr(text, words))
			return true;
	}
	return false;
}

/* The traps that a device's interrupt costs a driver like Linux's. */
static unsigned int traps_for(unsigned int hart, uint32_t source)
{
	aia_listen(hart, source, SM_HIGH);
	aia.traps = 0;
	fake_aia_set_wire(&aia.hw, source, true);
	assert_int_equal(aia_claim(hart), source);
	fake_aia_set_wire(&aia.hw, source, false);
	if (aia.hw.msi)
		aia_set(hart, REG_SETIPNUM_LE, source);
	else
		assert_int_equal(aia_get(hart, REG_IDC(aia.indexes[LEVEL_S][hart]) + REG_CLAIMI),
				 0);
	return aia.traps;
}

static void among_levels_all_get_the_setipnum_page_and_a_warning(void **state)
{
	aia_boot(aia_shape(state), "");
	assert_int_equal(traps_for(3, 11) + traps_for(2, 12), 0);
	assert_finding(soc.t, "shared-control", RT_PATH, "", "linux can repeat an interrupt of rt");
	assert_finding(soc.t, "shared-control", LINUX_PATH, "", "rt can repeat");
	assert_true(reports("partition rt", "setipnum page: it can repeat"));
	assert_true(reports("firmware on", "APLIC in MSI mode"));
}

static void that_page_repeats_only_what_is_asserted_and_enabled(void **state)
{
	aia_boot(aia_shape(state), "");
	for (enum source_mode mode = SM_INACTIVE; mode <= SM_LOW; mode++) {
		fake_aia_set_wire(&aia.hw, 11, mode % 2);
		aia_listen(3, 11, mode);
		(void)aia_claim(3);
		aia_set(1, REG_SETIPNUM_LE, 11);
		assert_int_equal(aia_claim(3), 0);
		fake_aia_set_wire(&aia.hw, 11, !(mode % 2));
		assert_int_equal(aia_claim(3), mode >= SM_RISING ? 11 : 0);
		aia_set(1, REG_SETIPNUM_LE, 11);
		assert_int_equal(aia_claim(3), mode >= SM_RISING ? 11 : 0);
	}
}

static void a_source_that_cannot_be_a_level_stays_inactive(void **state)
{
	aia_boot(aia_shape(state), "");
	aia.hw.lacks_mode = SM_LOW;
	aia_listen(3, 11, SM_LOW);
	aia_set(1, REG_SETIPNUM_LE, 11);
	assert_int_equal(aia_claim(3), 0);
	assert_int_equal(aia_get(3, REG_SOURCECFG(11)), SM_INACTIVE);
	assert_int_equal(aia.hw.domains[LEVEL_S].sources[11].config, SM_INACTIVE);
}

static void a_source_that_may_be_an_edge_keeps_the_page_from_neighbours(void **state)
{
	/* An edge, one with no trigger, and one with two. */
	static const char *const changes[] = { RT_EDGE, "&rt { hspv,interrupts = <20>; };",
					       "&uart1 { interrupts = <11 4 11 1>; };" };

	hspv_for_each(change, changes, HSPV_COUNT(changes)) {
		aia_boot(aia_shape(state), *change);
		assert_true(has_setipnum(3) == (change == changes + 1) && !has_setipnum(1));
		assert_finding(soc.t, "plic-traps", LINUX_PATH, "", "does not give as a level");
		assert_null(trees_find(soc.t, "shared-control", RT_PATH, "", ""));
		assert_false(reports("partition linux", "setipnum page:"));
		assert_int_equal(traps_for(1, 12), 1);
		aia_listen(3, 11, SM_RISING);
		assert_int_equal(aia_get(3, REG_SOURCECFG(11)), SM_RISING);
		aia_set(1, REG_SETIPNUM_LE, 11);
		assert_int_equal(aia_claim(3), 0);
	}
}

static void a_partition_can_forbid_the_page_to_the_others(void **state)
{
	aia_boot(aia_shape(state), PRIVATE(rt));
	assert_int_equal(traps_for(3, 11), 0);
	assert_int_equal(traps_for(1, 12), 1);
	fake_aia_set_wire(&aia.hw, 11, true);
	assert_int_equal(aia_claim(3), 11);
	aia_set(1, REG_SETIPNUM_LE, 11);
	assert_int_equal(aia_claim(3), 0);
	assert_null(trees_find(soc.t, "shared-control", RT_PATH, "", ""));
	aia_boot(aia_shape(state), PRIVATE(rt) PRIVATE(linux));
	assert_false(has_setipnum(1) || has_setipnum(3));
	assert_int_equal(soc.t->count, 0);
}

static void nmis_and_channels_keep_the_page_from_nobody(void **state)
{
	aia_boot(aia_shape(state),
		 RT_EDGE PRIVATE(
			 rt) "&rt { hspv,nmi-devices = <&uart1>; }; &config { bell {"
			     "compatible = \"hspv,doorbell\"; hspv,ends = <&rt &linux>; }; };");
	assert_true(has_setipnum(1) && !has_setipnum(3));
	assert_null(trees_find(soc.t, "shared-control", RT_PATH, "", ""));
}

static void an_idc_is_mapped_only_if_the_granule_parts_it_from_the_next(void **state)
{
	static const unsigned int granules[] = { 4, 32, 64, 4096 };

	hspv_for_each(granule, granules, HSPV_COUNT(granules)) {
		char change[SOURCE_SIZE] = "";

		source_add(change, "&config { hspv,pmp-granule = <%u>; };", *granule);
		aia_boot(aia_shape(state), change);
		assert_int_equal(traps_for(3, 11), *granule <= 32 ? 0 : 2);
		assert_int_equal(traps_for(2, 12), *granule <= 32 ? 0 : 2);
		assert_int_equal(has_entry(3, "APLIC IDC"), *granule <= 32);
		for (uint32_t offset = 0; offset < REG_IDC(FAKE_AIA_INDEXES); offset += 4)
			if (pmp_model_rights(&aia.pmp[2], AIA_APLIC + offset))
				assert_in_range(offset - REG_IDC(aia.indexes[LEVEL_S][2]), 0, 31);
	}
	assert_true(reports("firmware on", "APLIC in direct mode"));
}

/* The APLIC's reg is so large that it has the IDC of the index that stands for none. */
static void a_hart_without_an_idc_opens_none(void **state)
{
	(void)state;
	aia_boot(SHAPE_DIRECT, FINE_GRANULE
		 "&aplic { reg = <0xd010000 0x300000>;"
		 "interrupts-extended = <&intc0 9 &intc1 9 &intc2 0xffffffff &intc3 9>; };");
	assert_false(has_entry(2, "APLIC IDC"));
	machine.accesses = 0;
	aia_set(2, REG_IDC(HSPV_NO_CONTEXT), 1);
	aia_set(2, REG_IDC(2), 1);
	assert_int_equal(machine.accesses, 0);
}

/* Linux's harts send to each other, and none to rt or to a machine-level file. Returns the traps.
 */
static unsigned int check_ipis(void)
{
	struct fake_imsic *imsics = aia.hw.imsics;
	uint32_t identity = 77;
	unsigned int traps;

	aia.traps = 0;
	for (uint64_t page = 0; page <= aia.hw.guest_count; page++) {
		assert_true(
			aia_access(1, imsics[2].address[LEVEL_S] + 0x1000 * page, true, &identity));
		assert_true(imsics[2].files[page].pending[77]);
	}
	traps = aia.traps;
	assert_false(aia_access(1, imsics[3].address[LEVEL_S], true, &identity));
	assert_false(aia_access(1, imsics[0].address[LEVEL_S] + 0xffc, true, &identity));
	assert_false(aia_access(3, imsics[2].address[LEVEL_S], true, &identity));
	assert_false(aia_access(1, imsics[2].address[LEVEL_M], true, &identity));
	return traps;
}

static void files_that_do_not_fit_are_emulated(void **state)
{
	static const char *const changes[] = {
		"&config { hspv,pmp-granule = <0x10000>; }; &uart0 { reg = <0x10000000 0x10000>; "
		"};",
		"&config { hspv,pmp-entries = <4>; };",
	};
	struct hspv_regs regs = { 0 };

	aia_boot(aia_shape(state), "");
	assert_int_equal(check_ipis(), 0);
	assert_true(has_entry(1, "IMSIC interrupt files") && has_entry(1, "APLIC setipnum page"));
	hspv_for_each(change, changes, HSPV_COUNT(changes)) {
		aia_boot(aia_shape(state), *change);
		assert_finding(soc.t, "plic-traps", LINUX_PATH, "regions", "its interrupt files");
		assert_int_equal(check_ipis(), 1 + aia.hw.guest_count);
		assert_in_range(traps_for(1, 12), change == changes, 1);
		regs.x[11] = aia.hw.imsics[2].address[LEVEL_S];
		assert_int_not_equal(machine_fault(1, &regs, 0, SB_A0_A1, true), HSPV_RESUME);
	}
}

static unsigned int entries_for_the_aia(const struct hspv_hart *hart)
{
	unsigned int count = 0;

	hspv_for_each(entry, hart->pmp, hart->pmp_count)
		count += entry->address << 2 >= AIA_MACHINE_FILES ? entry->address << 2 < 0x2c000000
								  : entry->address >> 22 == 0xd;
	return count;
}

static void contiguous_harts_need_three_entries_at_most(void **state)
{
	(void)state;
	for (unsigned int first = 0; first < 4; first++) {
		for (unsigned int count = 1; count <= 3; count++) {
			char change[SOURCE_SIZE] = "";
			const struct planned *t;

			/* The IMSIC's files start anywhere, and Linux has the first harts. */
			source_add(change,
				   "&imsic { reg = <%lu 0x4000>;"
				   "riscv,hart-index-bits = <3>; }; &rt { possible-harts = <&cpu3 "
				   "%s %s>; };",
				   AIA_FILES + 0x1000 * first, count < 3 ? "&cpu2" : "",
				   count < 2 ? "&cpu1" : "");
			t = trees_plan(aia_source(SHAPE_MSI, change));
			assert_outcome(t, HSPV_ACCEPTED);
			assert_int_equal(t->plan.aia->file_owners & t->plan.aia->setipnum_owners,
					 3);
			hspv_for_each(hart, t->plan.harts, t->plan.hart_count)
				assert_in_range(entries_for_the_aia(hart), 2, 3);
		}
	}
}

static void a_master_sends_msis_to_its_owners_files_alone(void **state)
{
	aia_boot(aia_shape(state),
		 AIA_IOMMU "&uart1 { iommus = <&iommu 3>; }; &rtc { iommus = <&iommu 1>; };");
	for (uint32_t id = 0; id < AIA_HARTS; id++) {
		for (uint64_t at = AIA_MACHINE; at < 0x2c000000;) {
			unsigned int hart;
			const struct fake_file *file = fake_imsic_file(&aia.hw, at, &hart);
			bool own = file && file != &aia.hw.imsics[hart].machine && id % 2 &&
				   aia_owner(hart) == aia_owner(id);

			assert_int_equal(fake_iommu_rights(&soc.iommu, id, at), own ? HSPV_RW : 0);
			at = file ? at + 0x1000 : fake_iommu_next_edge(&soc.iommu, id, at);
		}
		for (uint64_t page = 0; aia.hw.msi && page <= aia.hw.guest_count; page++)
			assert_int_equal(fake_iommu_rights(&soc.iommu, id,
							   aia.hw.imsics[id].address[LEVEL_S] +
								   0x1000 * page),
					 id % 2 ? HSPV_RW : 0);
	}
}

static void a_stuck_genmsi_hangs_nobody(void **state)
{
	aia_boot(aia_shape(state), "");
	aia.hw.stalled = true;
	for (unsigned int hart = 1; hart < AIA_HARTS; hart++) {
		machine.accesses = 0;
		aia_set(hart, REG_GENMSI, aia_target(hart, 5));
		assert_in_range(machine.accesses, 2, 1001);
	}
}

static void genmsi_arrives_after_earlier_msis_and_is_then_free(void **state)
{
	aia_boot(aia_shape(state), "");
	aia.hw.slow = true;
	aia_listen(3, 11, SM_HIGH);
	fake_aia_set_wire(&aia.hw, 11, true);
	aia_set(1, REG_GENMSI, aia_target(2, 5));
	aia_set(3, REG_GENMSI, aia_target(3, 6));
	assert_true(aia.hw.imsics[2].files->pending[5] && aia.hw.imsics[3].files->pending[6]);
	assert_int_equal(aia_claim(3), 11);
	assert_int_equal(aia_get(1, REG_GENMSI), aia_target(2, 5));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		aia_msi_tests(among_levels_all_get_the_setipnum_page_and_a_warning),
		aia_msi_tests(that_page_repeats_only_what_is_asserted_and_enabled),
		aia_msi_tests(a_source_that_cannot_be_a_level_stays_inactive),
		aia_msi_tests(a_source_that_may_be_an_edge_keeps_the_page_from_neighbours),
		aia_msi_tests(a_partition_can_forbid_the_page_to_the_others),
		aia_msi_tests(nmis_and_channels_keep_the_page_from_nobody),
		aia_direct_tests(an_idc_is_mapped_only_if_the_granule_parts_it_from_the_next),
		cmocka_unit_test(a_hart_without_an_idc_opens_none),
		aia_msi_tests(files_that_do_not_fit_are_emulated),
		cmocka_unit_test(contiguous_harts_need_three_entries_at_most),
		aia_tests(a_master_sends_msis_to_its_owners_files_alone),
		aia_msi_tests(a_stuck_genmsi_hangs_nobody),
		aia_msi_tests(genmsi_arrives_after_earlier_msis_and_is_then_free),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
