/* SPDX-License-Identifier: BSD-2-Clause */
/* The AIA after a reset or a boot loader, when it does not read back, and across restarts. */
#include "support/aia_board.h"

#define ALARM                                                                                      \
	WIRED(alarm, "13 1")                                                                       \
	"&rt { possible-devices = <&uart1 &alarm>; hspv,nmi-devices = <&alarm>; };"
#define BELL                                                                                       \
	"&config { bell { compatible = \"hspv,doorbell\"; hspv,ends = <&rt &linux>;"               \
	"hspv,sources = <40 41>; }; };"

static void assert_files_are_empty(unsigned int hart)
{
	static const struct fake_file empty;

	for (uint32_t i = 0; aia.hw.msi && i <= aia.hw.guest_count; i++)
		assert_memory_equal(&aia.hw.imsics[hart].files[i], &empty, sizeof(empty));
}

static void assert_known_state(void)
{
	for (uint32_t i = 1; i <= aia.hw.source_count; i++) {
		const struct fake_source *kept = &aia.hw.domains[LEVEL_M].sources[i];

		assert_int_equal(kept->config, i >= 10 && i <= 12
						       ? CFG_DELEGATED | aia.hw.child_index
					       : i == 13 ? SM_RISING
							 : SM_INACTIVE);
		assert_false(kept->enabled || kept->pending);
		assert_int_equal(aia.hw.domains[LEVEL_S].sources[i].config, SM_INACTIVE);
	}
	hspv_for_each(domain, aia.hw.domains, 2)
		assert_int_equal(domain->config, CFG_ENABLED | (aia.hw.msi ? CFG_MSI : 0));
	for (unsigned int hart = 1; hart < AIA_HARTS; hart++) {
		const struct fake_idc *idc =
			&aia.hw.domains[LEVEL_S].idcs[aia.indexes[LEVEL_S][hart]];

		assert_files_are_empty(hart);
		assert_true(aia.hw.msi || !(idc->delivery | idc->force | idc->threshold));
	}
}

static void nothing_is_left_of_a_reset_or_a_boot_loader(void **state)
{
	aia_plan(aia_shape(state), ALARM);
	for (unsigned int run = 0; run < 12; run++) {
		for (uint32_t source = 1; source <= aia.hw.source_count; source++)
			aia.hw.wire[source] = (source + run) % 3 == 0;
		fake_aia_power_on(&aia.hw, run % 2);
		memset(machine.states, 0, sizeof(machine.states));
		aia_start();
		/* Any kick that the machine-level files had is harmless. */
		assert_in_range(aia_serve(), 0, aia.hw.msi ? AIA_HARTS : 0);
		assert_known_state();
		hspv_hart_event(aia_cpu(3), HSPV_EVENT_FIRST_DEVICE, HSPV_EVENT_ENABLED);
		assert_int_equal(aia_serve(), 0);
		assert_int_equal(machine.events, 0);
		fake_aia_set_wire(&aia.hw, 13, false);
		fake_aia_set_wire(&aia.hw, 13, true);
		assert_int_equal(aia_serve(), 1);
		assert_int_equal(machine.events--, 1);
	}
}

static void an_nmi_that_a_boot_loader_used_is_off_before_any_start(void **state)
{
	struct fake_source *nmi = &aia.hw.domains[LEVEL_M].sources[13];

	aia_plan(aia_shape(state), ALARM);
	*nmi = (struct fake_source){ SM_RISING, aia.indexes[LEVEL_M][1] << 18 | 2, true, true };
	assert_true(soc_apply());
	assert_false(nmi->enabled || nmi->pending);
}

static void a_kick_that_came_before_a_harts_first_entry_is_kept(void **state)
{
	aia_plan(aia_shape(state), ALARM);
	memset(aia.hw.imsics[2].machine.pending, true, FAKE_AIA_IDENTITIES);
	aia_start();
	assert_int_equal(fake_file_claim(&aia.hw.imsics[2].machine), 1);
	assert_int_equal(fake_file_claim(&aia.hw.imsics[2].machine), 0);
}

static void assert_refused(const char *words)
{
	assert_false(soc_apply());
	if (!strstr(soc.refusal, words))
		fail_msg("no \"%s\" in: %s", words, soc.refusal);
}

static void deafen(enum fake_level level, uint32_t offset)
{
	aia.hw.deaf.level = level;
	aia.hw.deaf.offset = offset;
	aia.hw.deaf.on = true;
}

static void a_domain_that_keeps_its_mode_is_refused(void **state)
{
	aia_plan(aia_shape(state), "");
	for (enum fake_level level = LEVEL_M; level <= LEVEL_S; level++) {
		deafen(level, REG_DOMAINCFG);
		aia.hw.domains[level].config = aia.hw.msi ? 0 : CFG_MSI;
		assert_refused("its delivery mode");
		aia.hw.domains[level].config ^= CFG_MSI;
		assert_refused("the enabling of its domains");
	}
}

static void a_source_that_stays_where_it_was_is_refused(void **state)
{
	struct fake_source *kept = aia.hw.domains[LEVEL_M].sources;

	aia_plan(aia_shape(state), ALARM);
	/* Nobody's, a partition's, and an NMI. */
	for (uint32_t source = 9; source <= 13; source += 2) {
		deafen(LEVEL_M, REG_SOURCECFG(source));
		kept[source].config = source == 11 ? SM_HIGH : CFG_DELEGATED | aia.hw.child_index;
		assert_refused("a source's mode or delegation");
	}
	/* One that is wired to its child can still be made inactive there. */
	deafen(LEVEL_M, REG_SOURCECFG(11));
	assert_true(kept[11].config & CFG_DELEGATED);
	aia.hw.domains[LEVEL_S].sources[11].config = SM_HIGH;
	assert_true(soc_apply());
}

static void keep_supervisor_mode(void)
{
	aia.hw.domains[LEVEL_S].sources[11].config = SM_HIGH;
}

static void a_source_that_stays_active_is_refused(void **state)
{
	aia_plan(aia_shape(state), "");
	aia.hw.written = keep_supervisor_mode;
	assert_refused("a source's mode or delegation");
}

static void a_carrier_that_cannot_be_detached_is_refused(void **state)
{
	aia_plan(aia_shape(state), BELL);
	aia.hw.lacks_mode = SM_DETACHED;
	assert_refused("a detached source");
	aia.hw.lacks_mode = 0;
	assert_true(soc_apply());
	assert_int_equal(aia.hw.domains[LEVEL_S].sources[40].config, SM_INACTIVE);
}

static void assert_msis_find_their_files(void)
{
	for (unsigned int hart = 0; hart < AIA_HARTS; hart++)
		for (enum fake_level level = LEVEL_M; level <= LEVEL_S; level++)
			assert_int_equal(
				fake_aplic_msi_address(&aia.hw, level, aia_target(hart, 0)),
				aia.hw.imsics[hart].address[level]);
}

static void locked_addresses_must_be_the_trees(void **state)
{
	/* A base, a stride and a width, for each level that has one. */
	static const struct {
		unsigned int index;
		uint32_t bits;
	} errors[] = { { 0, 0x100 }, { 1, 1U << 20 }, { 1, 3U << 12 },
		       { 2, 0x100 }, { 3, 1U << 20 }, { 3, 1 } };

	aia_boot(aia_shape(state), ALARM);
	assert_msis_find_their_files();
	aia.hw.msi_config[1] |= CFG_LOCKED;
	assert_true(soc_apply());
	hspv_for_each(error, errors, HSPV_COUNT(errors)) {
		aia.hw.msi_config[error->index] ^= error->bits;
		assert_refused("the addresses of the tree's IMSICs");
		aia.hw.msi_config[error->index] ^= error->bits;
	}
	aia.hw.hides = true;
	assert_true(soc_apply());
}

static void a_port_without_the_imsics_csrs_is_refused(void **state)
{
	aia_plan(aia_shape(state), "");
	machine.port.imsic = NULL;
	if (aia.hw.msi)
		assert_refused("an IMSIC's CSRs");
	else
		aia_start();
}

static void a_restart_forgets_all_and_leaves_the_neighbour_alone(void **state)
{
	aia_boot(aia_shape(state), "");
	aia_listen(3, 11, SM_HIGH);
	aia_listen(1, 10, SM_HIGH);
	aia_listen(2, 12, SM_HIGH);
	for (uint32_t source = 10; source <= 12; source++)
		fake_aia_set_wire(&aia.hw, source, true);
	aia_set(1, REG_IDC(aia.indexes[LEVEL_S][2]) + REG_IFORCE, 1);
	aia_set(1, REG_IDC(aia.indexes[LEVEL_S][2]) + REG_ITHRESHOLD, 3);
	aia_set(1, REG_GENMSI, aia_target(2, 9));
	aia_stop(LINUX);
	aia_resume(LINUX);
	for (unsigned int hart = 1; hart <= 2; hart++) {
		assert_files_are_empty(hart);
		for (uint32_t offset = 0; offset < 32; offset += 4)
			assert_int_equal(
				aia_get(hart, REG_IDC(aia.indexes[LEVEL_S][hart]) + offset), 0);
	}
	assert_int_equal(aia_get(1, REG_DOMAINCFG) & CFG_ENABLED, 0);
	assert_int_equal(aia_get(1, REG_GENMSI), 0);
	assert_int_equal(aia.hw.domains[LEVEL_S].sources[12].config, SM_INACTIVE);
	aia_set(1, REG_SOURCECFG(12), SM_HIGH);
	assert_int_equal(aia_get(1, REG_SETIE), 0);
	assert_int_equal(aia_get(1, REG_TARGET(12)) >> 18, 0);
	assert_int_equal(aia_claim(3), 11);
}

static void a_hart_that_its_guest_stops_keeps_its_interrupts(void **state)
{
	struct hspv_entry entry = { 0 };

	aia_boot(aia_shape(state), "");
	aia_listen(2, 12, SM_HIGH);
	hspv_hart_leave(aia_cpu(2));
	fake_aia_set_wire(&aia.hw, 12, true);
	assert_int_equal(hspv_hart_enter(aia_cpu(2), &entry), HSPV_RESUME);
	assert_int_equal(aia_claim(2), 12);
}

static void a_hart_gets_its_kicks_again_after_a_suspend(void **state)
{
	struct hspv_entry entry = { 0 };

	aia_boot(aia_shape(state), "");
	aia.hw.imsics[3].machine = (struct fake_file){ .pending[1] = true };
	assert_int_equal(hspv_hart_enter(aia_cpu(3), &entry), HSPV_RESUME);
	assert_true(aia_interrupts_firmware(3));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		aia_tests(nothing_is_left_of_a_reset_or_a_boot_loader),
		aia_tests(an_nmi_that_a_boot_loader_used_is_off_before_any_start),
		aia_msi_tests(a_kick_that_came_before_a_harts_first_entry_is_kept),
		aia_tests(a_domain_that_keeps_its_mode_is_refused),
		aia_tests(a_source_that_stays_where_it_was_is_refused),
		aia_tests(a_source_that_stays_active_is_refused),
		aia_direct_tests(a_carrier_that_cannot_be_detached_is_refused),
		aia_msi_tests(locked_addresses_must_be_the_trees),
		aia_tests(a_port_without_the_imsics_csrs_is_refused),
		aia_tests(a_restart_forgets_all_and_leaves_the_neighbour_alone),
		aia_tests(a_hart_that_its_guest_stops_keeps_its_interrupts),
		aia_msi_tests(a_hart_gets_its_kicks_again_after_a_suspend),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
