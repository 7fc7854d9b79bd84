/* SPDX-License-Identifier: BSD-2-Clause */
/* hspv,guest-harts for an S-mode guest. On the small board, hart n has the S-mode context 2n. */
#include "base/sbi.h"
#include "drivers/plic/registers.h"
#include "support/machine.h"
#include "support/soc.h"

#define RT_NODE CONFIG_PATH "/rt"
#define PROPERTY "hspv,guest-harts"
#define AS(ids) "&rt { " PROPERTY " = <" ids ">; };"
/* Its hart 2 is the guest's 1, and its hart 3 the guest's 2. */
#define TWO_HARTS "&rt { possible-harts = <&cpu3 &cpu2>; };" AS("1 2")
#define SOURCE 11

static const void *tree(void)
{
	return soc.t->plan.partitions[RT].tree;
}

static uint32_t cell(const char *path, const char *name, unsigned int index)
{
	const fdt32_t *cells = fdt_getprop(tree(), fdt_path_offset(tree(), path), name, NULL);

	assert_non_null(cells);
	return fdt32_to_cpu(cells[index]);
}

static bool is_enabled(const char *path)
{
	return !fdt_getprop(tree(), fdt_path_offset(tree(), path), "status", NULL);
}

static void its_tree_has_the_guests_ids_and_contexts(void **state)
{
	(void)state;
	assert_outcome(soc_plan(TWO_HARTS), HSPV_ACCEPTED);
	assert_int_equal(fdt_boot_cpuid_phys(tree()), 1);
	for (uint32_t id = 0; id < 4; id++) {
		HSPV_TEXT(path, 48);

		hspv_text_add(&path, "/cpus/cpu@%u", id);
		assert_int_equal(cell(path.at, "reg", 0), id);
		assert_int_equal(is_enabled(path.at), id == 1 || id == 2);
		hspv_text_add(&path, "/interrupt-controller");
		assert_int_equal(cell("/soc/plic", "interrupts-extended", 4 * id + 1),
				 id == 1 || id == 2 ? 9 : UINT32_MAX);
		if (id == 1 || id == 2)
			assert_int_equal(cell("/soc/plic", "interrupts-extended", 4 * id),
					 cell(path.at, "phandle", 0));
	}
}

static void claims_trap_and_the_plan_says_so(void **state)
{
	(void)state;
	assert_finding(soc_plan(TWO_HARTS), "plic-traps", RT_NODE, PROPERTY, "to avoid that");
	assert_false(soc.t->plan.harts[2].context_mapped || soc.t->plan.harts[3].context_mapped);
	assert_int_equal(soc.t->count, 1);
	/* Its own ID costs nothing. */
	assert_int_equal(soc_plan(AS("3"))->count, 0);
	assert_true(soc.t->plan.harts[3].context_mapped && !soc.t->plan.partitions[RT].renumbered);
}

static void an_id_with_no_context_leaves_the_harts_own(void **state)
{
	(void)state;
	assert_finding(soc_plan(AS("0")), "suspect-value", RT_NODE, PROPERTY, "use number 6");
	assert_outcome(soc.t, HSPV_ACCEPTED);
	assert_true(soc.t->plan.harts[3].context_mapped);
}

static void bad_lists_are_refused(void **state)
{
	(void)state;
	assert_finding(soc_plan(AS("0 1")), "bad-value", RT_NODE, PROPERTY, "2 IDs");
	assert_finding(soc_plan("&rt { " PROPERTY "; };"), "bad-value", RT_NODE, PROPERTY, "0 IDs");
	assert_finding(soc_plan(AS("4")), "bad-value", RT_NODE, PROPERTY, "not on the board");
	assert_finding(soc_plan(TWO_HARTS AS("1 1")), "bad-value", RT_NODE, PROPERTY, "twice");
	assert_finding(soc_plan(TWO_HARTS AS("0 2")), "bad-value", RT_NODE, PROPERTY,
		       "both have PLIC context 4");
}

static void calls_name_harts_by_the_guests_ids(void **state)
{
	(void)state;
	soc_plan(TWO_HARTS);
	assert_true(soc_apply());
	assert_int_equal(hspv_hart_enter(machine_cpu(2), &(struct hspv_entry){ 0 }), HSPV_RESUME);
	assert_true(hspv_hart_is_renumbered(machine_cpu(2)) &&
		    !hspv_hart_is_renumbered(machine_cpu(1)));
	assert_int_equal(hspv_hart_real_id(machine_cpu(2), 2), 3);
	assert_int_equal(hspv_hart_real_id(machine_cpu(2), 3), UINT64_MAX);
	/* hart_start, hart_get_status and SSE's inject. What is forwarded has the real ID. */
	assert_int_equal(sbi(2, HSPV_SBI_HSM, 0, 3, RT_BASE).error, HSPV_SBI_INVALID_PARAM);
	assert_int_equal(sbi(2, HSPV_SBI_HSM, 0, 2, RT_BASE).error, HSPV_SBI_OK);
	assert_true(machine.states[3].started && !machine.states[1].started);
	assert_int_equal(sbi(2, HSPV_SBI_HSM, 2, 1).error, 2);
	assert_int_equal(sbi(2, HSPV_SBI_SSE, 7, HSPV_EVENT_SOFTWARE, 1).value, 2);
}

static void the_guests_contexts_are_its_harts(void **state)
{
	struct hspv_shortcut shortcut;

	(void)state;
	soc_boot(TWO_HARTS);
	for (uint32_t context = 0; context < 7; context++) {
		machine_store(2, PLIC_BASE + hspv_plic_enable(context),
			      context == 2 ? UINT32_MAX : 0);
		machine_store(2, PLIC_BASE + hspv_plic_context(context), context + 1);
	}
	for (uint32_t context = 0; context < 7; context++) {
		assert_int_equal(machine.plic.enabled[context][SOURCE], context == 4);
		assert_int_equal(machine.plic.threshold[context], context == 4	 ? 3
								  : context == 6 ? 5
										 : 0);
	}
	machine_store(2, PLIC_BASE + 4 * SOURCE, 7);
	fake_plic_set_line(&machine.plic, SOURCE, true);
	assert_int_equal(machine_load(2, PLIC_BASE + hspv_plic_context(6) + HSPV_PLIC_CLAIM), 0);
	assert_int_equal(machine_load(2, PLIC_BASE + hspv_plic_context(2) + HSPV_PLIC_CLAIM),
			 SOURCE);
	hspv_shortcut_prepare(machine_cpu(2), &shortcut);
	assert_int_equal(shortcut.contexts, 0);
}

static void the_first_access_to_a_foreign_context_is_logged(void **state)
{
	(void)state;
	soc_boot("");
	machine_store(3, PLIC_BASE + hspv_plic_enable(6) + 4, 1);
	machine_store(3, PLIC_BASE + 4, 1);
	assert_nothing_logged();
	machine_store(3, PLIC_BASE + hspv_plic_enable(2), 1);
	assert_logged("rt: ignored an access to PLIC context 2; its own is 6");
	machine_store(3, PLIC_BASE + hspv_plic_context(4), 1);
	assert_nothing_logged();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(its_tree_has_the_guests_ids_and_contexts),
		soc_test(claims_trap_and_the_plan_says_so),
		soc_test(an_id_with_no_context_leaves_the_harts_own),
		soc_test(bad_lists_are_refused),
		soc_test(calls_name_harts_by_the_guests_ids),
		soc_test(the_guests_contexts_are_its_harts),
		soc_test(the_first_access_to_a_foreign_context_is_logged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
