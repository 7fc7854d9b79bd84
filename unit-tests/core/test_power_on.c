/* SPDX-License-Identifier: BSD-2-Clause */
/* The PLIC as a reset or a boot loader leaves it, and trees that hide its M-mode contexts. */
#include "drivers/plic/registers.h"
#include "support/machine.h"
#include "support/soc.h"

#define RT_SOURCE 11
#define LINUX_SOURCE 12
#define SOURCES 63
#define CONTEXTS 7
#define HIDDEN                                                                                     \
	"&plic { interrupts-extended = <&intc0 (-1) &intc1 (-1) &intc1 9 &intc2 (-1) &intc2 9"     \
	" &intc3 (-1) &intc3 9>; };"

static uint64_t claim_register(unsigned int hart)
{
	return PLIC_BASE + hspv_plic_context(machine_cpu(hart)->hart->context) + HSPV_PLIC_CLAIM;
}

static void cold_boot_clears_every_context_and_priority(void **state)
{
	(void)state;
	soc_plan(HIDDEN);
	assert_true(machine.plic.enabled[0][RT_SOURCE] && soc_apply());
	for (unsigned int source = 1; source <= SOURCES; source++) {
		assert_int_equal(machine.plic.priority[source], 0);
		for (unsigned int context = 0; context < CONTEXTS; context++)
			assert_false(machine.plic.enabled[context][source]);
	}
}

static void a_hart_that_never_started_claims_nothing_foreign(void **state)
{
	struct hspv_entry entry = { 0 };

	(void)state;
	soc_plan("");
	assert_true(soc_apply());
	machine.plic.priority[RT_SOURCE] = 1;
	fake_plic_set_line(&machine.plic, RT_SOURCE, true);
	assert_int_equal(hspv_hart_enter(machine_cpu(1), &entry), HSPV_RESUME);
	assert_int_equal(machine_load(1, claim_register(2)), 0);
	assert_true(machine.plic.pending[RT_SOURCE]);
}

static void a_source_that_the_boot_loader_claimed_works_again(void **state)
{
	(void)state;
	for (unsigned int source = 1; source <= SOURCES; source++)
		machine.plic.in_service[source] = true;
	soc_plan("");
	assert_true(soc_apply());
	for (unsigned int source = 1; source <= SOURCES; source++)
		assert_false(machine.plic.in_service[source]);
}

static void an_interrupt_from_before_the_first_start_is_dropped(void **state)
{
	(void)state;
	fake_plic_set_line(&machine.plic, RT_SOURCE, true);
	fake_plic_set_line(&machine.plic, RT_SOURCE, false);
	soc_boot("");
	assert_false(machine.plic.pending[RT_SOURCE] || machine.plic.in_service[RT_SOURCE]);
}

static void an_enable_bit_that_stays_set_starts_nothing(void **state)
{
	(void)state;
	machine.plic.stuck_source = RT_SOURCE;
	soc_plan("");
	assert_false(soc_apply());
	assert_non_null(strstr(soc.refusal, "the PLIC"));
}

static void dma_is_confined_even_if_the_plic_fails(void **state)
{
	(void)state;
	machine.plic.stuck_source = RT_SOURCE;
	soc_plan(WITH_IOMMU "&uart1 { iommus = <&iommu 8>; };");
	assert_false(soc_apply());
	assert_true(fake_iommu_transfer(&soc.iommu, 8, RT_BASE, true));
	assert_false(fake_iommu_transfer(&soc.iommu, 8, RT_END, true));
}

static void a_started_hart_loses_foreign_enable_bits(void **state)
{
	struct hspv_entry entry = { 0 };
	const struct hspv_hart *hart;

	(void)state;
	soc_boot("");
	hart = machine_cpu(2)->hart;
	hspv_hart_leave(machine_cpu(2));
	fake_plic_power_on(&machine.plic);
	assert_int_equal(hspv_hart_enter(machine_cpu(2), &entry), HSPV_RESUME);
	assert_false(machine.plic.enabled[hart->context][RT_SOURCE]);
	assert_false(machine.plic.enabled[hart->machine_context][LINUX_SOURCE]);
	assert_true(machine.plic.enabled[hart->context][LINUX_SOURCE]);
}

static void only_a_hart_with_something_to_serve_listens(void **state)
{
	(void)state;
	soc_boot(WITH_IOMMU "&rt { hspv,nmi-devices = <&uart1>; };");
	assert_true(hspv_hart_listens(machine_cpu(0)) && hspv_hart_listens(machine_cpu(3)));
	assert_false(hspv_hart_listens(machine_cpu(1)) || hspv_hart_listens(machine_cpu(2)));
}

static void a_known_socs_hidden_contexts_serve_dma_and_nmis(void **state)
{
	(void)state;
	soc_plan(POLARFIRE WITH_GEM0 HIDDEN "&rt { hspv,nmi-devices = <&uart1>; };"
					    "&linux { next-addr = <0 0x81000000>; };");
	assert_outcome(soc.t, HSPV_ACCEPTED);
	for (unsigned int hart = 0; hart < 4; hart++)
		assert_int_equal(soc.t->plan.harts[hart].machine_context, hart ? 2 * hart - 1 : 0);
	assert_true(soc.t->plan.harts[0].monitor);
}

static void another_socs_hidden_contexts_are_not_guessed(void **state)
{
	(void)state;
	soc_plan(WITH_IOMMU HIDDEN "&uart1 { iommus = <&iommu 8>; };"
				   "&rt { hspv,nmi-devices = <&uart1>; };");
	assert_outcome(soc.t, HSPV_REFUSED);
	assert_finding(soc.t, "bad-device", "/soc/plic@c000000", "interrupts-extended",
		       "DMA violations need");
	assert_finding(soc.t, "bad-device", "/soc/plic@c000000", "interrupts-extended",
		       "hart 3, which a running system's tree hides; use the board's DTB file");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(cold_boot_clears_every_context_and_priority),
		soc_test(a_hart_that_never_started_claims_nothing_foreign),
		soc_test(a_source_that_the_boot_loader_claimed_works_again),
		soc_test(an_interrupt_from_before_the_first_start_is_dropped),
		soc_test(an_enable_bit_that_stays_set_starts_nothing),
		soc_test(dma_is_confined_even_if_the_plic_fails),
		soc_test(a_started_hart_loses_foreign_enable_bits),
		soc_test(only_a_hart_with_something_to_serve_listens),
		soc_test(a_known_socs_hidden_contexts_serve_dma_and_nmis),
		soc_test(another_socs_hidden_contexts_are_not_guessed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
