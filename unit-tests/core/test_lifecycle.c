/* SPDX-License-Identifier: BSD-2-Clause */
/* Starting and stopping harts and partitions. */
#include <pthread.h>
#include <sched.h>

#include "base/sbi.h"
#include "support/machine.h"

static struct hspv_entry entry;

static enum hspv_verdict enter(unsigned int hart)
{
	entry = (struct hspv_entry){ 1, 2, 1 };
	return hspv_hart_enter(machine_cpu(hart), &entry);
}

static void any_hart_starts_the_same_boot_harts(void **state)
{
	(void)state;
	for (unsigned int cold = 0; cold < MACHINE_HARTS; cold++) {
		machine_reset(TWO_CONTEXTS_EACH);
		hspv_runtime_start(machine_cpu(cold));
		for (unsigned int hart = 0; hart < MACHINE_HARTS; hart++)
			assert_int_equal(machine.states[hart].started,
					 hart == LINUX_HART || hart == RT_HART);
	}
	assert_int_equal(enter(PARKED_HART), HSPV_STOP);
	assert_null(machine_cpu(MACHINE_HARTS));
}

static void reset_with_tree(uint64_t slot)
{
	static const uint64_t tree[2] = { 0x1122334455667788, 0x99 };

	machine_reset(TWO_CONTEXTS_EACH);
	machine.partitions[MACHINE_RT].tree = tree;
	machine.partitions[MACHINE_RT].tree_size = 9;
	machine.partitions[MACHINE_RT].tree_slot = (struct hspv_range){ slot, slot + 16 };
}

static void only_the_first_entry_loads_the_tree_and_takes_the_plans_address(void **state)
{
	(void)state;
	reset_with_tree(RAM_END - 16);
	assert_int_equal(enter(RT_HART), HSPV_RESUME);
	assert_int_equal(entry.pc, RT_RAM);
	assert_int_equal(entry.argument, 42);
	assert_memory_equal(machine_ram(RAM_END - 16), machine.partitions[MACHINE_RT].tree, 9);
	machine.accesses = 0;
	assert_int_equal(enter(RT_HART), HSPV_RESUME);
	assert_int_equal(entry.pc, 1);
	assert_int_equal(machine.accesses, 0);
	reset_with_tree(RAM_END);
	assert_int_equal(enter(RT_HART), HSPV_STOP);
	assert_console("[hspv] rt: halted (no RAM answers where its device tree goes)\r\n");
}

static void every_entry_rewrites_the_whole_pmp(void **state)
{
	(void)state;
	machine.pmp[15] = (struct hspv_pmp_entry){ UINT32_MAX, HSPV_PMP_NAPOT | HSPV_RWX };
	assert_int_equal(enter(LINUX_HART_2), HSPV_RESUME);
	assert_int_equal(machine.pmp[1].address, LINUX_ROM >> 2);
	assert_int_equal(machine.pmp[15].config, 0);
}

static void a_pmp_that_does_not_read_back_halts_the_partition(void **state)
{
	(void)state;
	for (unsigned int defect = 0; defect < 3; defect++) {
		machine_reset(TWO_CONTEXTS_EACH);
		if (defect)
			machine.pmp[defect].config = HSPV_PMP_LOCKED | HSPV_PMP_NAPOT | HSPV_R;
		else
			machine.pmp_count = 1;
		assert_int_equal(enter(RT_HART), HSPV_STOP);
		assert_console("[hspv] rt: halted (a hart's PMP does not read back)\r\n");
	}
}

static void a_halt_stops_its_own_harts_for_good_and_no_others(void **state)
{
	(void)state;
	enter(LINUX_HART_2);
	enter(LINUX_HART_3);
	hspv_hart_leave(machine_cpu(LINUX_HART_3));
	sbi(LINUX_HART_2, HSPV_SBI_RFENCE, 0, 0);
	hspv_hart_fatal(machine_cpu(LINUX_HART_2));
	hspv_hart_fatal(machine_cpu(LINUX_HART_3));
	hspv_hart_fatal(machine_cpu(PARKED_HART));
	assert_console("[hspv] linux: halted (a fatal trap)\r\n");
	assert_int_equal(machine_cpu(LINUX_HART)->guest->fences, 0);
	for (unsigned int hart = LINUX_HART; hart <= RT_HART; hart++) {
		enum hspv_verdict expected = hart == RT_HART ? HSPV_RESUME : HSPV_STOP;

		assert_int_equal(machine.states[hart].kicks, hart == LINUX_HART);
		assert_int_equal(hspv_hart_poll(machine_cpu(hart)), expected);
		assert_int_equal(enter(hart), expected);
	}
}

static void *leave(void *cpu)
{
	hspv_hart_leave(cpu);
	return NULL;
}

static void a_hart_stops_only_between_its_partitions_fences(void **state)
{
	struct sbi_result late;
	pthread_t thread;

	(void)state;
	assert_int_equal(sbi(LINUX_HART, HSPV_SBI_RFENCE, 0, 0).verdict, HSPV_FORWARD);
	assert_int_equal(pthread_create(&thread, NULL, leave, machine_cpu(LINUX_HART_2)), 0);
	while (!machine.serves && !machine.withdrawals)
		sched_yield();
	assert_int_equal(machine.withdrawals, 0);
	/* A new fence is sent back to try again, with its registers as they were. */
	late = sbi(LINUX_HART_3, HSPV_SBI_RFENCE, 0, 6);
	assert_int_equal(late.verdict, HSPV_RESUME);
	assert_int_equal(late.pc, GUEST_PC);
	assert_int_equal(late.error, 6);
	assert_int_equal(sbi(RT_HART, HSPV_SBI_RFENCE, 0, 0).verdict, HSPV_FORWARD);
	hspv_hart_poll(machine_cpu(LINUX_HART));
	pthread_join(thread, NULL);
	assert_int_equal(machine.withdrawals, 1);
	assert_int_equal(sbi(LINUX_HART_3, HSPV_SBI_RFENCE, 0, 0).verdict, HSPV_FORWARD);
}

static void keep_message(void *context, const struct hspv_diagnostic *diagnostic)
{
	hspv_diagnostic_format(diagnostic, context, HSPV_DIAGNOSTIC_SIZE);
}

static void nothing_starts_if_the_cold_boot_harts_pmp_drops_an_entry(void **state)
{
	static const struct hspv_hart_facts facts = { .id = LINUX_HART, .free = 16 };
	char message[HSPV_DIAGNOSTIC_SIZE] = "";
	struct hspv_input input = {
		.harts = &facts, .hart_count = 1, .diagnose = keep_message, .context = message
	};

	(void)state;
	machine_reset(TWO_CONTEXTS_EACH);
	assert_true(hspv_runtime_apply(machine_cpu(LINUX_HART), &input));
	assert_int_equal(machine.pmp[1].config & HSPV_RWX, 0);
	machine.pmp_count = 1;
	assert_false(hspv_runtime_apply(machine_cpu(LINUX_HART), &input));
	assert_non_null(strstr(message, "no-pmp"));
}

static void a_partition_whose_last_hart_stops_is_halted(void **state)
{
	(void)state;
	assert_int_equal(sbi(RT_HART, HSPV_SBI_HSM, 1, 0).verdict, HSPV_STOP);
	hspv_hart_leave(machine_cpu(RT_HART));
	hspv_hart_stopped(machine_cpu(RT_HART));
	assert_console("[hspv] rt: halted (it has stopped all its harts)\r\n");
	assert_int_equal(machine_cpu(RT_HART)->guest->state, HSPV_STATE_HALTED);
	assert_int_equal(hspv_hart_poll(machine_cpu(LINUX_HART)), HSPV_RESUME);
}

static void a_boot_hart_that_cannot_start_halts_only_its_partition(void **state)
{
	(void)state;
	machine_reset(TWO_CONTEXTS_EACH);
	machine.states[LINUX_HART].started = true;
	hspv_runtime_start(machine_cpu(PARKED_HART));
	assert_console("[hspv] linux: halted (its boot hart cannot be started)\r\n");
	assert_int_equal(enter(LINUX_HART), HSPV_STOP);
	assert_int_equal(enter(RT_HART), HSPV_RESUME);
}

static void a_parked_hart_stops_without_a_word(void **state)
{
	(void)state;
	hspv_hart_leave(machine_cpu(PARKED_HART));
	hspv_hart_stopped(machine_cpu(PARKED_HART));
	assert_int_equal(machine.withdrawals, 1);
	assert_console("");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(nothing_starts_if_the_cold_boot_harts_pmp_drops_an_entry),
		machine_test(any_hart_starts_the_same_boot_harts),
		machine_test(only_the_first_entry_loads_the_tree_and_takes_the_plans_address),
		machine_test(every_entry_rewrites_the_whole_pmp),
		machine_test(a_pmp_that_does_not_read_back_halts_the_partition),
		machine_test(a_halt_stops_its_own_harts_for_good_and_no_others),
		machine_test(a_hart_stops_only_between_its_partitions_fences),
		machine_test(a_partition_whose_last_hart_stops_is_halted),
		machine_test(a_boot_hart_that_cannot_start_halts_only_its_partition),
		machine_test(a_parked_hart_stops_without_a_word),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
