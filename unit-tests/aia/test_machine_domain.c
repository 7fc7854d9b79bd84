/* SPDX-License-Identifier: BSD-2-Clause */
/* What the firmware takes in the APLIC's machine domain: NMIs, DMA violations, and kicks. */
#include "support/aia_board.h"
#include "support/random_system.h"

#define LEVEL 12
#define EDGE 13
#define NMIS WIRED(alarm, "13 1") "&linux { hspv,nmi-devices = <&rtc &alarm>; };"
#define MASTER AIA_IOMMU "&uart1 { iommus = <&iommu 8>; };"

static void event(unsigned int hart, uint32_t source, enum hspv_event_change change)
{
	hspv_hart_event(aia_cpu(hart), HSPV_EVENT_FIRST_DEVICE + source - LEVEL, change);
}

static void boot(void **state, const char *change)
{
	aia_boot(aia_shape(state), change);
	aia_serve();
	machine.events = 0;
	machine.serves = 0;
}

static void pulse(void)
{
	fake_aia_set_wire(&aia.hw, EDGE, true);
	fake_aia_set_wire(&aia.hw, EDGE, false);
}

/* Only @hart is interrupted, and it raises the event of @source. */
static void assert_nmi(unsigned int hart, uint32_t source)
{
	for (unsigned int other = 0; other < AIA_HARTS; other++)
		assert_int_equal(aia_interrupts_firmware(other), other == hart);
	assert_int_equal(hspv_hart_interrupt(aia_cpu(hart)), HSPV_EVENT);
	assert_int_equal(machine.events, 1);
	assert_int_equal(machine.event, HSPV_EVENT_FIRST_DEVICE + source - LEVEL);
	machine.events = 0;
}

static void assert_no_nmi(void)
{
	fake_aia_settle(&aia.hw);
	aia_serve();
	assert_int_equal(machine.events, 0);
}

static void a_level_is_silent_while_claimed_and_returns_while_asserted(void **state)
{
	boot(state, NMIS);
	fake_aia_set_wire(&aia.hw, LEVEL, true);
	assert_int_equal(aia_serve(), 0);
	event(2, LEVEL, HSPV_EVENT_ENABLED);
	for (unsigned int i = 0; i < 3; i++) {
		assert_nmi(2, LEVEL);
		fake_aia_set_wire(&aia.hw, LEVEL, false);
		fake_aia_set_wire(&aia.hw, LEVEL, i != 1);
		assert_int_equal(aia_serve(), 0);
		event(2, LEVEL, HSPV_EVENT_COMPLETED);
		if (i == 1) {
			assert_int_equal(aia_serve(), 0);
			fake_aia_set_wire(&aia.hw, LEVEL, true);
		}
	}
	assert_nmi(2, LEVEL);
	event(2, LEVEL, HSPV_EVENT_COMPLETED);
	assert_nmi(2, LEVEL);
}

static void an_edge_during_its_handler_follows_the_completion(void **state)
{
	boot(state, NMIS);
	event(1, EDGE, HSPV_EVENT_ENABLED);
	assert_no_nmi();
	pulse();
	assert_nmi(1, EDGE);
	pulse();
	assert_int_equal(aia_serve(), 0);
	event(1, EDGE, HSPV_EVENT_COMPLETED);
	assert_nmi(1, EDGE);
	event(1, EDGE, HSPV_EVENT_COMPLETED);
	assert_int_equal(aia_serve(), 0);
}

static void a_source_moves_to_a_listener_that_is_left(void **state)
{
	boot(state, NMIS);
	event(1, LEVEL, HSPV_EVENT_ENABLED);
	event(2, LEVEL, HSPV_EVENT_ENABLED);
	fake_aia_set_wire(&aia.hw, LEVEL, true);
	assert_nmi(2, LEVEL);
	/* In the middle of its handler. A stopped hart passes on what still reaches it. */
	hspv_hart_leave(aia_cpu(2));
	(void)hspv_hart_interrupt(aia_cpu(2));
	assert_nmi(1, LEVEL);
	event(1, LEVEL, HSPV_EVENT_DISABLED);
	assert_no_nmi();
}

static void an_msi_on_its_way_follows_the_source(void **state)
{
	boot(state, NMIS);
	aia.hw.slow = true;
	event(1, EDGE, HSPV_EVENT_ENABLED);
	pulse();
	event(1, EDGE, HSPV_EVENT_DISABLED);
	assert_no_nmi();
	event(1, EDGE, HSPV_EVENT_ENABLED);
	event(2, EDGE, HSPV_EVENT_ENABLED);
	assert_no_nmi();
	fake_aia_settle(&aia.hw);
	assert_nmi(2, EDGE);
	event(2, EDGE, HSPV_EVENT_COMPLETED);
	assert_no_nmi();
}

static void a_second_msi_waits_for_the_completion_of_the_first(void **state)
{
	boot(state, NMIS);
	event(1, EDGE, HSPV_EVENT_ENABLED);
	pulse();
	aia.hw.slow = true;
	pulse();
	assert_nmi(1, EDGE);
	assert_no_nmi();
	event(1, EDGE, HSPV_EVENT_COMPLETED);
	fake_aia_settle(&aia.hw);
	assert_nmi(1, EDGE);
}

/* Linux's two harts, as their SBI implementation knows them. */
struct listeners {
	bool enabled[AIA_HARTS], owed;
	unsigned int handler; /* The hart that is in it, or 0. */
};

static void take_edge(struct listeners *all, unsigned int hart)
{
	if (aia_interrupts_firmware(hart))
		(void)hspv_hart_interrupt(aia_cpu(hart));
	if (!machine.events)
		return;
	assert_true(all->enabled[hart] && !all->handler);
	machine.events = 0;
	all->handler = hart;
	all->owed = false;
}

static void change_event(struct listeners *all, unsigned int hart, enum hspv_event_change change)
{
	event(hart, EDGE, change);
	all->handler = all->handler == hart ? 0 : all->handler;
	if (change != HSPV_EVENT_COMPLETED)
		all->enabled[hart] = change == HSPV_EVENT_ENABLED;
}

static void no_order_of_events_loses_an_edge_or_nests_one(void **state)
{
	static const enum hspv_event_change changes[] = { HSPV_EVENT_ENABLED, HSPV_EVENT_DISABLED,
							  HSPV_EVENT_COMPLETED };
	struct listeners all = { 0 };
	uint64_t seed = 1;

	boot(state, NMIS);
	aia.hw.slow = true;
	for (unsigned int step = 1; step <= 20000; step++) {
		unsigned int hart = 1 + random_below(&seed, 2), choice = random_below(&seed, 7);

		if (choice < HSPV_COUNT(changes))
			change_event(&all, hart, changes[choice]);
		else if (choice == 3)
			fake_aia_settle(&aia.hw);
		else if (choice > 4)
			take_edge(&all, hart);
		else
			pulse();
		all.owed = all.owed || choice == 4;
		assert_false(aia_interrupts_firmware(3));
		if (step % 8 || all.handler || !(all.enabled[1] || all.enabled[2]))
			continue;
		for (unsigned int round = 0; round < 4; round++) {
			fake_aia_settle(&aia.hw);
			take_edge(&all, 1 + round % 2);
		}
		assert_false(all.owed);
	}
}

static void no_guest_raises_or_masks_an_nmi(void **state)
{
	boot(state, NMIS);
	event(1, EDGE, HSPV_EVENT_ENABLED);
	for (unsigned int hart = 1; hart < AIA_HARTS; hart++) {
		aia_listen(hart, EDGE, SM_DETACHED);
		aia_set(hart, REG_SETIPNUM_LE, EDGE);
		aia_set(hart, REG_CLRIENUM, EDGE);
		assert_int_equal(aia_get(hart, REG_SOURCECFG(EDGE)), 0);
	}
	assert_int_equal(aia_serve(), 0);
	pulse();
	assert_nmi(1, EDGE);
}

static void an_edge_of_the_last_life_is_dropped(void **state)
{
	boot(state, NMIS);
	event(2, EDGE, HSPV_EVENT_ENABLED);
	pulse();
	aia_stop(LINUX);
	assert_no_nmi();
	aia.hw.slow = true;
	aia_resume(LINUX);
	event(2, EDGE, HSPV_EVENT_ENABLED);
	assert_no_nmi();
	assert_no_nmi();
}

static void a_kick_is_identity_1(void **state)
{
	boot(state, NMIS);
	assert_true(hspv_hart_listens(aia_cpu(3)));
	fake_imsic_write(&aia.hw, aia.hw.imsics[3].address[LEVEL_M], 1);
	assert_true(aia_interrupts_firmware(3));
	assert_int_equal(hspv_hart_interrupt(aia_cpu(3)), HSPV_EVENT);
	assert_int_equal(machine.serves, 1);
	aia_stop(RT);
	fake_imsic_write(&aia.hw, aia.hw.imsics[3].address[LEVEL_M], 1);
	assert_int_equal(hspv_hart_interrupt(aia_cpu(3)), HSPV_STOP);
	assert_int_equal(machine.serves, 1);
	/* An unconfined device can send any other identity. */
	for (uint32_t identity = 4; identity < FAKE_AIA_IDENTITIES; identity++)
		fake_imsic_write(&aia.hw, aia.hw.imsics[1].address[LEVEL_M], identity);
	assert_int_equal(aia_serve(), 0);
}

static void an_interrupt_with_no_cause_changes_nothing(void **state)
{
	struct fake_aia before;

	boot(state, NMIS);
	before = aia.hw;
	assert_int_not_equal(hspv_hart_interrupt(aia_cpu(1)), HSPV_STOP);
	assert_int_equal(machine.events + machine.serves, 0);
	assert_memory_equal(before.domains, aia.hw.domains, sizeof(before.domains));
}

static void stray_dma_halts_only_its_owner(void **state)
{
	for (unsigned int parked = 0; parked < 2; parked++) {
		boot(state, parked ? MASTER : MASTER "&cpu0 { status = \"disabled\"; };");
		assert_int_equal(soc.t->plan.harts[0].monitor, parked);
		for (unsigned int life = 0; life < 2; life++) {
			assert_false(fake_iommu_transfer(&soc.iommu, 8, 0xa0000000, true));
			assert_false(aia_interrupts_firmware(3));
			assert_int_equal(aia_serve(), 1);
			assert_true(soc_runs(1) && soc_runs(2) && !soc_runs(3));
			aia_stop(RT);
			aia_resume(RT);
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		aia_tests(a_level_is_silent_while_claimed_and_returns_while_asserted),
		aia_tests(an_edge_during_its_handler_follows_the_completion),
		aia_tests(a_source_moves_to_a_listener_that_is_left),
		aia_msi_tests(an_msi_on_its_way_follows_the_source),
		aia_msi_tests(a_second_msi_waits_for_the_completion_of_the_first),
		aia_tests(no_order_of_events_loses_an_edge_or_nests_one),
		aia_tests(no_guest_raises_or_masks_an_nmi),
		aia_tests(an_edge_of_the_last_life_is_dropped),
		aia_msi_tests(a_kick_is_identity_1),
		aia_tests(an_interrupt_with_no_cause_changes_nothing),
		aia_tests(stray_dma_halts_only_its_owner),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
