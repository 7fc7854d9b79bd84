/* SPDX-License-Identifier: BSD-2-Clause */
/* The SBI gate. Extension numbers are spelt from their names, as in the specification. */
#include "support/machine.h"

#define ID(a, b, c, d) ((a) << 24 | (b) << 16 | (c) << 8 | (d))
enum {
	BASE = 0x10,
	TIME = ID('T', 'I', 'M', 'E'),
	IPI = ID(0, 's', 'P', 'I'),
	RFENCE = ID('R', 'F', 'N', 'C'),
	HSM = ID(0, 'H', 'S', 'M'),
	SRST = ID('S', 'R', 'S', 'T'),
	PMU = ID(0, 'P', 'M', 'U'),
	DBCN = ID('D', 'B', 'C', 'N'),
	SSE = ID(0, 'S', 'S', 'E'),
	FWFT = ID('F', 'W', 'F', 'T'),
};

/* SBI's errors, then what else can become of a call. */
enum {
	BAD_ADDRESS = -5,
	BAD_PARAMETER = -3,
	UNSUPPORTED,
	FAILED,
	DONE,
	FORWARDED,
	STOPPED
};

static long outcome(struct sbi_result result)
{
	assert_int_equal(result.pc, GUEST_PC + (result.verdict == HSPV_RESUME ? 4 : 0));
	if (result.verdict == HSPV_RESUME)
		return result.error;
	return result.verdict == HSPV_FORWARD ? FORWARDED : STOPPED;
}

#define assert_call(expected, ...) assert_int_equal(outcome(sbi(LINUX_HART, __VA_ARGS__)), expected)

static void what_is_not_listed_is_denied_and_probe_agrees(void **state)
{
	static const struct {
		uint64_t id, functions;
	} extensions[] = {
		{ BASE, 7 },
		{ TIME, 1 },
		{ IPI, 1 },
		{ RFENCE, 7 },
		{ HSM, 4 },
		{ SRST, 1 },
		{ PMU, 9 },
		{ DBCN, 3 },
		{ SSE, 10 },
		{ FWFT, 2 },
		{ ID('S', 'U', 'S', 'P'), 0 },
		{ ID('C', 'P', 'P', 'C'), 0 },
		{ ID('N', 'A', 'C', 'L'), 0 },
		{ ID(0, 'S', 'T', 'A'), 0 },
		{ ID('D', 'B', 'T', 'R'), 0 },
		{ ID('M', 'P', 'X', 'Y'), 0 },
		{ 9, 0 },
		{ 15, 0 },
		{ 0x08000000, 0 },
		{ 0x09000000, 0 },
		{ 0x0a000000, 0 },
		{ 1UL << 32 | HSM, 0 },
		{ UINT64_MAX, 0 },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(extensions) / sizeof(*extensions); i++) {
		uint64_t id = extensions[i].id, count = extensions[i].functions;
		struct sbi_result probe = sbi(LINUX_HART, BASE, 3, id);

		assert_int_equal(outcome(probe) == FORWARDED || probe.value, count > 0);
		for (uint64_t function = 0; function < 16; function++) {
			machine_boot(TWO_CONTEXTS_EACH);
			assert_int_equal(outcome(sbi(LINUX_HART, id, function, 0)) == UNSUPPORTED,
					 function >= count || (id == PMU && function == 7));
			assert_call(UNSUPPORTED, id, 1UL << 32 | function, 0);
		}
	}
}

static void legacy_calls_meet_the_same_rules(void **state)
{
	(void)state;
	for (uint64_t id = 0; id < 8; id++) {
		assert_call(id == 1 ? DONE : id == 2 ? -1 : FORWARDED, id, 99, 'x');
		assert_int_equal(machine_cpu(LINUX_HART)->guest->fences, id >= 5);
		hspv_hart_poll(machine_cpu(LINUX_HART));
	}
	assert_int_equal(sbi(LINUX_HART, 1, 0, 'y', 77).value, 77);
	assert_call(STOPPED, 8, 0, 0);
	assert_console("[linux] xy\r\n[hspv] linux: halted (shutdown)\r\n");
	assert_int_equal(machine.resets, 0);
}

static void a_buffer_that_runs_past_the_partition_is_refused(void **state)
{
	static const struct {
		uint64_t address, size;
		bool readable, writable;
	} buffers[] = {
		{ LINUX_RAM, 8, true, true },
		{ LINUX_RAM - 1, 8, false, false },
		{ LINUX_ROM - 8, 8, true, true },
		{ LINUX_ROM - 7, 8, true, false },
		{ RT_RAM - 8, 8, true, false },
		{ RT_RAM - 7, 8, false, false },
		{ RT_RAM, 8, false, false },
		{ LINUX_DEVICE, 8, false, false },
		{ PLIC_BASE, 8, false, false },
		{ LINUX_RAM, LINUX_HOLE + 8 - LINUX_RAM, false, false },
		{ LINUX_RAM, 1UL << 32, false, false },
		{ LINUX_RAM, -8UL, false, false },
		{ -8UL, LINUX_RAM + 16, false, false },
		{ 1UL << 56 | LINUX_RAM, 8, false, false },
	};

	(void)state;
	for (size_t i = 0; i < sizeof(buffers) / sizeof(*buffers); i++) {
		uint64_t address = buffers[i].address, size = buffers[i].size;

		machine.accesses = 0;
		assert_call(buffers[i].readable ? DONE : BAD_PARAMETER, DBCN, 0, size, address);
		assert_call(buffers[i].writable ? DONE : BAD_PARAMETER, DBCN, 1, size, address);
		assert_int_equal(machine.accesses > 0, buffers[i].readable);
		assert_call(buffers[i].writable ? FORWARDED : BAD_ADDRESS, SSE, 0, 0, 0, size / 8,
			    address);
		assert_call(buffers[i].readable ? FORWARDED : BAD_ADDRESS, SSE, 1, 0, 0, size / 8,
			    address);
	}
	assert_call(BAD_PARAMETER, DBCN, 0, 8, LINUX_RAM, 1);
	assert_call(BAD_ADDRESS, SSE, 0, 0, 0, 1, LINUX_RAM, 1);
	assert_call(FAILED, DBCN, 0, 8, LINUX_HOLE);
}

static void a_partition_names_only_its_own_harts_and_code(void **state)
{
	static const uint64_t harts[] = { PARKED_HART, RT_HART, MACHINE_HARTS,
					  1UL << 32 | LINUX_HART_2, UINT64_MAX };
	static const uint64_t addresses[] = { LINUX_RAM - 2, LINUX_ROM, RT_RAM, LINUX_DEVICE };

	(void)state;
	hspv_for_each(hart, harts, 5) {
		assert_call(BAD_PARAMETER, HSM, 0, *hart, LINUX_RAM);
		assert_call(BAD_PARAMETER, HSM, 2, *hart);
		assert_call(BAD_PARAMETER, SSE, 7, 0xffff0000, *hart);
	}
	hspv_for_each(address, addresses, 4) {
		assert_call(BAD_ADDRESS, HSM, 0, LINUX_HART_2, *address);
		assert_call(BAD_ADDRESS, HSM, 3, 0x80000000, *address);
	}
	assert_call(DONE, HSM, 0, LINUX_HART_2, LINUX_ROM - 2, 9);
	assert_int_equal(machine.states[LINUX_HART_2].pc, LINUX_ROM - 2);
	assert_int_equal(machine.states[LINUX_HART_2].argument, 9);
	assert_call(-6, HSM, 0, LINUX_HART_2, LINUX_RAM);
	assert_call(FORWARDED, HSM, 2, LINUX_HART_2);
	assert_call(FORWARDED, SSE, 7, 0xffff0000, LINUX_HART);
	assert_call(STOPPED, HSM, 1, 0);
}

static void only_default_suspend_types_pass(void **state)
{
	(void)state;
	assert_call(FORWARDED, HSM, 3, 0);
	assert_call(FORWARDED, HSM, 3, 0x80000000, LINUX_RAM);
	assert_call(BAD_PARAMETER, HSM, 3, 0x10000000);
	assert_call(BAD_PARAMETER, HSM, 3, 0x90000000, LINUX_RAM);
}

static void global_events_are_refused(void **state)
{
	(void)state;
	for (uint64_t function = 0; function < 8; function++)
		assert_call(function == 6 ? FORWARDED : UNSUPPORTED, SSE, function, 0xffff8000,
			    LINUX_HART, 1, LINUX_RAM);
}

static void an_event_goes_only_to_a_hart_that_is_in_its_guest_and_stays(void **state)
{
	struct hspv_cpu *sender = machine_cpu(LINUX_HART), *target = machine_cpu(LINUX_HART_2);

	(void)state;
	target->entered = false;
	assert_call(FAILED, SSE, 7, 0xffff0000, LINUX_HART_2);
	assert_int_equal(hspv_hart_poll(sender), HSPV_RESUME);
	target->entered = true;
	assert_call(FORWARDED, SSE, 7, 0xffff0000, LINUX_HART_2);
	assert_int_equal(sender->guest->fences, 1); /* For which hspv_hart_leave() waits. */
	assert_int_equal(hspv_hart_poll(sender), HSPV_RESUME);
	assert_int_equal(sender->guest->fences, 0);
	/* While a hart is stopping, the guest makes the call again. */
	sender->guest->withdrawals = 1;
	assert_int_equal(sbi(LINUX_HART, SSE, 7, 0xffff0000, LINUX_HART_2).pc, GUEST_PC);
	assert_int_equal(sbi(LINUX_HART, SSE, 7, 0xffff0000, LINUX_HART_2).verdict, HSPV_RESUME);
}

static void counters_must_exist(void **state)
{
	(void)state;
	for (uint64_t function = 1; function < 7; function++) {
		assert_call(FORWARDED, PMU, function, 3, 1);
		assert_call(BAD_PARAMETER, PMU, function, 64, 1);
		assert_call(BAD_PARAMETER, PMU, function, UINT64_MAX, 2);
	}
	assert_call(FORWARDED, PMU, 2, 0, 1, 1, 1);
	assert_call(FORWARDED, PMU, 2, 2, 1, 1, 2);
	assert_call(BAD_PARAMETER, PMU, 2, 3, 1, 1, 1);
	assert_call(BAD_PARAMETER, PMU, 2, 0, 1, 1, 0xf0000);
	assert_call(BAD_PARAMETER, PMU, 2, 0, 0, 1, 1);
	assert_call(FORWARDED, PMU, 2, 19, 1, 0, 0xf0005);
	assert_call(BAD_PARAMETER, PMU, 2, 63, 3, 0, 0xf0005);
	assert_call(BAD_PARAMETER, PMU, 2, 19, 1, 0, 0xfffff);
}

static void event_info_answers_in_the_callers_own_ram_only(void **state)
{
	/* The fake counts an event if it equals its data. */
	static const uint32_t asked[] = { 5, 9, 5, 0, 6, 9, 7, 0 },
			      answered[] = { 5, 1, 5, 0, 6, 0, 7, 0 };
	const uint64_t buffer = LINUX_ROM - sizeof(asked);

	(void)state;
	memcpy(machine_ram(buffer), asked, sizeof(asked));
	assert_call(BAD_ADDRESS, PMU, 8, buffer, 0, 3);
	assert_call(BAD_ADDRESS, PMU, 8, buffer, 1, 2);
	assert_call(BAD_ADDRESS, PMU, 8, RT_RAM, 0, 1);
	assert_call(BAD_ADDRESS, PMU, 8, LINUX_RAM - 16, 0, 2);
	assert_call(BAD_PARAMETER, PMU, 8, buffer, 0, 1UL << 60 | 1);
	assert_call(BAD_PARAMETER, PMU, 8, LINUX_RAM, 0, 257);
	assert_call(BAD_PARAMETER, PMU, 8, buffer, 0, 0);
	assert_call(BAD_PARAMETER, PMU, 8, buffer + 8, 0, 1);
	assert_call(BAD_PARAMETER, PMU, 8, buffer, 0, 2, 1);
	assert_int_equal(machine.accesses, 0);
	assert_call(DONE, PMU, 8, buffer, 0, 2);
	assert_memory_equal(machine_ram(buffer), answered, sizeof(answered));
	assert_call(DONE, PMU, 8, LINUX_RAM, 0, 256);
	assert_call(FAILED, PMU, 8, LINUX_HOLE, 0, 1);
	machine.port.counts_event = NULL;
	assert_call(UNSUPPORTED, PMU, 8, buffer, 0, 2);
}

static void a_mask_may_name_only_own_harts(void **state)
{
	const struct hspv_cpu *cpu = machine_cpu(LINUX_HART);

	(void)state;
	for (uint64_t base = 0; base <= MACHINE_HARTS; base++)
		for (uint64_t mask = 0; mask < 64; mask++)
			assert_int_equal(hspv_hart_owns_mask(cpu, mask, base),
					 !(mask << base & ~UINT64_C(0xe)));
	assert_true(hspv_hart_owns_mask(cpu, UINT64_MAX, UINT64_MAX));
	assert_false(hspv_hart_owns_mask(cpu, 1UL << 63 | 2, 0));
	assert_false(hspv_hart_owns_mask(cpu, 1, 1UL << 32 | LINUX_HART));
	assert_false(hspv_hart_owns_mask(cpu, 1 << 3, -2UL));
}

static void a_reset_needs_permission(void **state)
{
	(void)state;
	assert_call(BAD_PARAMETER, SRST, 0, 3);
	assert_call(BAD_PARAMETER, SRST, 0, 0, 2);
	assert_call(STOPPED, SRST, 0, 1);
	assert_int_equal(machine.resets, 0);
	machine.partitions[MACHINE_RT].system_reset_allowed = true;
	assert_int_equal(outcome(sbi(RT_HART, SRST, 0, 2)), STOPPED);
	assert_int_equal(machine.resets, 1);
	assert_int_equal(machine.reset_type, 2);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(what_is_not_listed_is_denied_and_probe_agrees),
		machine_test(legacy_calls_meet_the_same_rules),
		machine_test(a_buffer_that_runs_past_the_partition_is_refused),
		machine_test(a_partition_names_only_its_own_harts_and_code),
		machine_test(only_default_suspend_types_pass),
		machine_test(global_events_are_refused),
		machine_test(an_event_goes_only_to_a_hart_that_is_in_its_guest_and_stays),
		machine_test(counters_must_exist),
		machine_test(event_info_answers_in_the_callers_own_ram_only),
		machine_test(a_mask_may_name_only_own_harts),
		machine_test(a_reset_needs_permission),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
