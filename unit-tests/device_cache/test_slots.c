/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The cache of devices, planned from a tree and run against the model of a PMP. Linux needs five
 * entries for its RAM and the PLIC, and has the console, the RTC and what a test adds.
 */
#include "support/machine.h"
#include "support/pmp_model.h"
#include "support/soc.h"

#define HART 1
#define RTC 0x10020000UL
#define RT_UART 0x10010000UL
#define A 0x20000000UL
#define B 0x20100000UL
#define C 0x20200000UL
#define AMOSWAP_W 0x08a5a52fU
#define FSD 0x00a5b027U

/* clang-format off */
#define DEVICE(name, base, size) "&soc { " #name ": " #name " { reg = <" #base " " #size ">; }; };"
#define THREE DEVICE(a, 0x20000000, 0x1000) DEVICE(b, 0x20100000, 0x1000) DEVICE(c, 0x20200000, 0x1000)
/* Four blocks, or one TOR entry. */
#define ROW DEVICE(row, 0x1001000, 0xf000) "&linux { possible-devices = <&row>; };"
/* clang-format on */

static struct pmp_model pmp;
static const struct hspv_partition *guest;
static unsigned int flushes;

static void count_flush(void *context)
{
	(void)context;
	flushes++;
}

static void enter(void)
{
	assert_int_equal(hspv_hart_enter(machine_cpu(HART), &(struct hspv_entry){ 0 }),
			 HSPV_RESUME);
}

static void boot(unsigned int spare, uint32_t granule, const char *change)
{
	struct planned *t;

	soc_setup(NULL);
	t = soc_plan(change);
	t->input.pmp_entries = 5 + spare;
	t->input.pmp_granule = granule;
	trees_run(t);
	pmp = pmp_model_make(16, granule);
	machine.port.pmp = pmp_model_port(&pmp);
	machine.port.flush_tlb = count_flush;
	assert_true(soc_apply());
	hspv_runtime_start(machine_cpu(HART));
	enter();
	guest = &t->plan.partitions[LINUX];
	flushes = 0;
}

static enum hspv_verdict fault(uint32_t instruction, uint64_t address)
{
	return machine_fault(HART, &(struct hspv_regs){ .x[11] = address }, 0, instruction, true);
}

/* The traps that an atomic access takes until the PMP allows it. The firmware makes no access. */
static unsigned int traps(uint64_t address)
{
	unsigned int accesses = machine.accesses;

	if (pmp_model_rights(&pmp, address) == HSPV_RW)
		return 0;
	assert_int_equal(fault(AMOSWAP_W, address), HSPV_RESUME);
	assert_int_equal(pmp_model_rights(&pmp, address), HSPV_RW);
	assert_int_equal(machine.accesses, accesses);
	return 1;
}

static const struct hspv_area *area(uint64_t address)
{
	return hspv_partition_area(guest, address);
}

static void assert_fixed(uint64_t direct, uint64_t mediated)
{
	assert_int_equal(guest->slot_count + guest->block_count, 0);
	assert_null(machine_cpu(HART)->guest->refill);
	assert_int_equal(pmp_model_rights(&pmp, direct), HSPV_RW);
	assert_true(area(mediated)->mediated && !area(mediated)->cached);
}

static void devices_that_all_fit_need_no_cache(void **state)
{
	(void)state;
	boot(5, 4096, THREE);
	assert_int_equal(guest->slot_count, 0);
	assert_int_equal(traps(A) + traps(B) + traps(C) + traps(RTC) + traps(UART_BASE), 0);
}

static void a_partition_can_opt_out(void **state)
{
	(void)state;
	boot(2, 4096, THREE "&linux { hspv,fixed-pmp; };");
	assert_fixed(RTC, A);
	assert_finding(soc.t, "mediated", "/soc/a", "reg", "each access traps");
}

static void a_direct_device_is_not_given_up_for_a_slot(void **state)
{
	(void)state;
	boot(1, 4096, THREE "&linux { hspv,direct-devices = <&b>; };");
	assert_fixed(B, A);
}

static void a_direct_device_within_another_is_not_cached(void **state)
{
	(void)state;
	boot(3, 4096,
	     THREE DEVICE(
		     inner, 0x20100100,
		     0x100) "&linux { possible-devices = <&b>; hspv,direct-devices = <&inner>; };");
	assert_int_equal(guest->slot_count, 2);
	assert_int_equal(traps(A) + traps(C), 2);
	assert_int_equal(traps(B + 0x100), 0);
}

static void slots_start_with_the_neediest_devices(void **state)
{
	(void)state;
	boot(3, 4096, THREE "&linux { possible-devices = <&c>; };");
	assert_int_equal(guest->slot_count, 3);
	assert_int_equal(traps(UART_BASE) + traps(C) + traps(RTC), 0);
	/* The least needy goes first. */
	assert_int_equal(traps(A), 1);
	assert_int_equal(traps(UART_BASE) + traps(C), 0);
	assert_int_equal(traps(RTC), 1);
}

static void a_miss_flushes_the_tlb_once(void **state)
{
	(void)state;
	boot(1, 4096, THREE);
	assert_int_equal(traps(A) + traps(A + 0xffc), 1);
	assert_int_equal(flushes, 1);
}

static void any_two_devices_settle_in_two_slots(void **state)
{
	static const uint64_t devices[] = { UART_BASE, RTC, A, B, C };

	(void)state;
	boot(2, 4096, THREE);
	hspv_for_each(one, devices, HSPV_COUNT(devices)) {
		hspv_for_each(other, devices, HSPV_COUNT(devices)) {
			for (int round = 0; round < 2; round++) {
				(void)traps(*one);
				(void)traps(*other);
			}
			assert_int_equal(pmp_model_rights(&pmp, *one) &
						 pmp_model_rights(&pmp, *other),
					 HSPV_RW);
		}
	}
}

static void a_fault_in_a_loaded_block_is_a_bus_error(void **state)
{
	(void)state;
	boot(2, 4096, THREE);
	assert_int_equal(traps(A), 1);
	machine.accesses = 0;
	assert_int_equal(fault(SW_A0_A1, A), HSPV_FAULT);
	assert_int_equal(fault(SW_A0_A1, UART_BASE), HSPV_FAULT);
	assert_int_equal(machine.accesses, 0);
	assert_int_equal(flushes, 1);
}

static void only_a_fault_in_a_block_moves_a_slot(void **state)
{
	static const uint64_t others[] = { 0, RT_UART, A - 4, A + 0x1000, C + 0x1000, RT_BASE };

	(void)state;
	boot(1, 4096, THREE);
	hspv_for_each(address, others, HSPV_COUNT(others))
		assert_int_equal(fault(SW_A0_A1, *address), HSPV_FAULT);
	assert_int_equal(flushes, 0);
}

static void each_entry_into_the_guest_resets_the_slots(void **state)
{
	(void)state;
	boot(2, 4096, THREE);
	assert_int_equal(traps(A) + traps(B), 2);
	enter();
	assert_int_equal(traps(UART_BASE) + traps(RTC), 0);
	assert_int_equal(fault(SW_A0_A1, RTC), HSPV_FAULT);
	assert_int_equal(traps(B), 1);
	assert_int_equal(traps(A), 1);
}

static void slots_follow_a_locked_entry(void **state)
{
	const struct hspv_hart_facts facts = { .id = HART,
					       .granule = 4096,
					       .address_limit = HSPV_ADDRESS_LIMIT,
					       .entries = 8,
					       .first_free = 2,
					       .free = 6,
					       .supervisor = true };

	(void)state;
	boot(1, 4096, THREE);
	soc.t->input.harts = &facts;
	soc.t->input.hart_count = 1;
	trees_run(soc.t);
	assert_true(soc_apply());
	enter();
	assert_int_equal(traps(A), 1);
	assert_int_equal(pmp_model_rights(&pmp, UART_BASE), 0);
}

static void neighbours_share_a_block_that_ends_with_them(void **state)
{
	(void)state;
	boot(1, 4096,
	     THREE DEVICE(d, 0x20001000, 0x2000)
		     DEVICE(e, 0x20003000, 0x1000) "&rt { possible-devices = <&uart1 &e>; };");
	assert_int_equal(traps(A) + traps(A + 0x1000), 1);
	assert_int_equal(traps(A + 0x2000), 1);
	assert_int_equal(pmp_model_rights(&pmp, A + 0x3000), 0);
}

static void one_slot_refuses_an_access_that_needs_two_blocks(void **state)
{
	static const char adjoining[] = THREE DEVICE(d, 0x20001000, 0x2000);
	const uint64_t edge = A + 0x2000;

	(void)state;
	boot(1, 4096, adjoining);
	assert_int_equal(traps(edge), 1);
	assert_int_equal(fault(SW_A0_A1, edge - 2), HSPV_FAULT);
	assert_int_equal(fault(FSD, edge - 4), HSPV_FAULT);
	assert_int_equal(traps(edge - 4), 1);
	boot(2, 4096, adjoining);
	assert_int_equal(traps(edge), 1);
	assert_int_equal(fault(FSD, edge - 4), HSPV_RESUME);
}

static void no_block_holds_any_of_a_mediated_window(void **state)
{
	uint32_t stored = 1;

	(void)state;
	/* d shares its last granule with rt's e, and its first with a. */
	boot(2, 4096,
	     THREE "&a { reg = <0x20000000 0x800>; };" DEVICE(d, 0x20000800, 0x1000)
		     DEVICE(e, 0x20001800, 0x800) "&rt { possible-devices = <&uart1 &e>; };");
	assert_int_equal(guest->block_count, 4);
	hspv_for_each(block, guest->blocks, guest->block_count)
		assert_false(hspv_range_overlaps(*block, (struct hspv_range){ A, A + 0x2000 }));
	machine_attach(A + 0x800, 4, machine_storage, &stored);
	assert_int_equal(fault(SW_A0_A1, A + 0x800), HSPV_RESUME);
	assert_int_equal(stored, 0);
	assert_int_equal(flushes, 0);
}

static void a_window_that_no_block_suits_keeps_its_entries(void **state)
{
	static const char odd[] =
		THREE DEVICE(odd, 0x1000004, 0x8) "&linux { possible-devices = <&odd>; };";

	(void)state;
	boot(3, 4, odd);
	assert_int_equal(guest->slot_count, 1);
	assert_int_equal(traps(A) + traps(B), 2);
	assert_int_equal(traps(0x1000004) + traps(0x1000008), 0);
	boot(2, 4, odd);
	assert_fixed(0x1000004, A);
}

static void a_long_run_stays_if_two_slots_remain(void **state)
{
	(void)state;
	boot(4, 4096, THREE ROW);
	assert_int_equal(guest->slot_count, 2);
	assert_false(area(0x1001000)->cached || area(0x1001000)->mediated);
	boot(3, 4096, THREE ROW);
	assert_int_equal(guest->slot_count, 3);
	assert_true(area(0x1001000)->cached);
}

static void only_a_device_that_did_not_fit_draws_a_warning(void **state)
{
	(void)state;
	boot(2, 4096, THREE);
	assert_int_equal(assert_finding(soc.t, "mediated", "/soc/a", "reg", "is cached")->severity,
			 HSPV_WARNING);
	assert_int_equal(assert_finding(soc.t, "mediated", "/soc/rtc@10020000", "reg", "is cached")
				 ->severity,
			 HSPV_NOTE);
	assert_true(area(RTC)->device->cached && !area(RTC)->device->mediated);
}

/* The last device is so large that planning would never end if its blocks were bytes. */
static void every_small_arena_is_refused(void **state)
{
	struct planned *t;

	(void)state;
	boot(2, 4096, THREE "/ { vast { reg = <0x100 0 0x100 0>; }; };");
	assert_true(area(UINT64_C(1) << 40)->cached);
	t = soc.t;
	for (size_t size = t->arena_used; size >= 8;) {
		t->arena_size = size -= 8;
		assert_int_equal(trees_run(t), HSPV_REFUSED);
		assert_string_equal(t->findings[t->count - 1].code, "firmware-size");
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(devices_that_all_fit_need_no_cache),
		cmocka_unit_test(a_partition_can_opt_out),
		cmocka_unit_test(a_direct_device_is_not_given_up_for_a_slot),
		cmocka_unit_test(a_direct_device_within_another_is_not_cached),
		cmocka_unit_test(slots_start_with_the_neediest_devices),
		cmocka_unit_test(a_miss_flushes_the_tlb_once),
		cmocka_unit_test(any_two_devices_settle_in_two_slots),
		cmocka_unit_test(a_fault_in_a_loaded_block_is_a_bus_error),
		cmocka_unit_test(only_a_fault_in_a_block_moves_a_slot),
		cmocka_unit_test(each_entry_into_the_guest_resets_the_slots),
		cmocka_unit_test(slots_follow_a_locked_entry),
		cmocka_unit_test(neighbours_share_a_block_that_ends_with_them),
		cmocka_unit_test(one_slot_refuses_an_access_that_needs_two_blocks),
		cmocka_unit_test(no_block_holds_any_of_a_mediated_window),
		cmocka_unit_test(a_window_that_no_block_suits_keeps_its_entries),
		cmocka_unit_test(a_long_run_stays_if_two_slots_remain),
		cmocka_unit_test(only_a_device_that_did_not_fit_draws_a_warning),
		cmocka_unit_test(every_small_arena_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
