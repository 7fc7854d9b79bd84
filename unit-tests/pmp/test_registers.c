/* SPDX-License-Identifier: BSD-2-Clause */
/* Probing and programming, against the register-level model. */
#include "support/pmp_model.h"
#include "support/trees.h"

static struct pmp_model pmp;
static struct hspv_hart_facts facts;

static void probe(void)
{
	struct hspv_pmp_port port = pmp_model_port(&pmp);

	hspv_pmp_probe(&port, &facts);
}

static bool apply(void)
{
	static const struct hspv_pmp_entry entries[] = { { 0x1100 >> 2, HSPV_PMP_OFF },
							 { 0x3000 >> 2, HSPV_PMP_TOR | HSPV_RW } };
	struct hspv_pmp_port port = pmp_model_port(&pmp);

	return hspv_pmp_apply(&port, 0, entries, 2);
}

/* As an earlier stage leaves it. */
static void open_all(unsigned int index, uint8_t lock)
{
	pmp.address[index] = (UINT64_C(1) << (pmp.address_bits - 2)) - 1;
	pmp.config[index] = 0x1f | lock;
}

static void the_probe_finds_count_granule_and_width(void **state)
{
	static const unsigned int shapes[][3] = { { 8, 4096, 36 }, { 16, 4, 56 }, { 64, 8, 40 } };

	(void)state;
	hspv_for_each(shape, shapes, HSPV_COUNT(shapes)) {
		pmp = pmp_model_make((*shape)[0], (*shape)[1]);
		pmp.address_bits = (*shape)[2];
		open_all(7, 0);
		probe();
		assert_int_equal(facts.entries, pmp.entries);
		assert_int_equal(facts.free, pmp.entries);
		assert_int_equal(facts.granule, pmp.granule);
		assert_int_equal(facts.address_limit, UINT64_C(1) << pmp.address_bits);
		assert_int_equal(pmp_model_rights(&pmp, 0x1000), 0);
	}
	pmp = pmp_model_make(0, 4);
	probe();
	assert_int_equal(facts.entries, 0);
	assert_false(apply());
}

static void a_locked_tor_entry_also_takes_the_one_before(void **state)
{
	(void)state;
	pmp = pmp_model_make(8, 4);
	pmp.address[1] = 0x1000 >> 2;
	pmp.address[2] = 0x2000 >> 2;
	pmp.config[2] = 0x89;
	probe();
	assert_int_equal(facts.entries, 8);
	assert_int_equal(facts.first_free, 3);
	assert_int_equal(facts.free, 5);
	assert_int_equal(facts.locked_count, 1);
	assert_int_equal(facts.locked[0].range.base, 0x1000);
	assert_int_equal(facts.locked[0].range.end, 0x2000);
	assert_int_equal(facts.locked[0].rights, HSPV_R);
}

static void applying_turns_the_other_entries_off(void **state)
{
	(void)state;
	pmp = pmp_model_make(64, 4);
	for (unsigned int index = 0; index < 64; index++)
		open_all(index, 0);
	assert_true(apply());
	assert_int_equal(pmp_model_rights(&pmp, 0x10ff), 0);
	assert_int_equal(pmp_model_rights(&pmp, 0x1100), HSPV_RW);
	assert_int_equal(pmp_model_rights(&pmp, 0x3000), 0);
	for (unsigned int index = 2; index < 64; index++) {
		open_all(index, 0);
		assert_true(apply());
		assert_int_equal(pmp_model_rights(&pmp, 0x3000), 0);
	}
}

static void what_does_not_read_back_is_a_failure(void **state)
{
	(void)state;
	pmp = pmp_model_make(8, 4096);
	assert_false(apply());
	pmp = pmp_model_make(8, 4);
	pmp.no_tor = true;
	assert_false(apply());
	pmp = pmp_model_make(8, 4);
	pmp.deaf = 1;
	assert_false(apply());
	pmp.deaf = 1 << 5;
	assert_true(apply());
	open_all(5, 0);
	assert_false(apply());
	pmp.deaf = 0;
	open_all(5, 0x80);
	assert_false(apply());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_probe_finds_count_granule_and_width),
		cmocka_unit_test(a_locked_tor_entry_also_takes_the_one_before),
		cmocka_unit_test(applying_turns_the_other_entries_off),
		cmocka_unit_test(what_does_not_read_back_is_a_failure),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
