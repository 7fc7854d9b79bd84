/* SPDX-License-Identifier: BSD-2-Clause */
/* What the library gives a glue's fast paths, beside the plain path. */
#include "support/machine.h"

#include "core/decode.h"

struct outcome {
	struct hspv_regs regs;
	uint64_t registers[sizeof(machine.registers) / 8];
	uint64_t verdict, accesses, denied;
};

static unsigned int answered; /* By the shortcut itself. */

/* The access fault of @bits at @address, through the shortcut if @fast. */
static struct outcome fault(uint32_t bits, uint64_t cause, uint64_t address, bool fast)
{
	struct outcome out = { .regs = { .pc = GUEST_PC, .status = FROM_SUPERVISOR } };
	struct hspv_cpu *cpu = machine_cpu(LINUX_HART);
	struct hspv_trap trap = { cause, address };
	struct hspv_instruction instruction;

	for (unsigned int i = 1; i < 32; i++)
		out.regs.x[i] = UINT64_C(0x8182838485868788) + i;
	if (hspv_decode(bits, &instruction) && instruction.base)
		out.regs.x[instruction.base] = address - (uint64_t)(int64_t)instruction.offset;
	memset(machine.registers, 0x9a, sizeof(machine.registers));
	machine.instruction = bits;
	machine.accesses = 0;
	cpu->guest->denied = 0;
	cpu->guest->log_count = 1000; /* Spent, so that nothing reaches the UART. */
	out.verdict =
		fast ? hspv_shortcut_access(cpu, &out.regs, &trap, bits, address) : HSPV_FORWARD;
	if (out.verdict == HSPV_FORWARD)
		out.verdict = hspv_hart_access_fault(cpu, &out.regs, 0, &trap);
	else
		answered++;
	memcpy(out.registers, machine.registers, sizeof(out.registers));
	out.accesses = machine.accesses;
	out.denied = cpu->guest->denied;
	return out;
}

static void compare(uint32_t bits)
{
	static const uint64_t addresses[] = { LINUX_DEVICE + 8, LINUX_DEVICE + 9,
					      LINUX_DEVICE + 0x80, RT_DEVICE };

	hspv_for_each(address, addresses, HSPV_COUNT(addresses)) {
		for (uint64_t cause = 5; cause <= 7; cause += 2) {
			struct outcome plain = fault(bits, cause, *address, false);
			struct outcome fast = fault(bits, cause, *address, true);

			if (plain.verdict != fast.verdict || plain.accesses != fast.accesses ||
			    plain.denied != fast.denied)
				fail_msg("0x%x at 0x%lx, with cause %lu", bits, *address, cause);
			assert_memory_equal(&plain, &fast, sizeof(plain));
		}
	}
}

static void every_form_and_register_gives_what_the_plain_path_does(void **state)
{
	(void)state;
	machine.plan.timebase = UINT32_MAX;
	/* Above a compressed instruction the entry passes on whatever it had there. */
	for (uint32_t bits = 0; bits < 0x10000; bits += 7)
		if (bits % 4 != 3)
			compare(bits | 0xabcd0000);
	for (uint32_t form = 0; form < 8; form++) {
		for (uint32_t data = 0; data < 32; data++) {
			uint32_t rest = form << 12 | (data * 5 + 3) % 32 << 15;

			compare(0x03 | rest | data << 7 | 0xff8U << 20);
			compare(0x23 | rest | data << 20 | 12 << 7);
			compare(0x2f | rest | data << 7); /* An atomic one. */
		}
	}
	assert_true(answered > 5000);
}

static void an_address_that_is_not_the_instructions_is_left_to_the_plain_path(void **state)
{
	struct hspv_regs regs = { .x = { [11] = LINUX_DEVICE - 2 } };
	struct hspv_trap rest_of_it = { 5, LINUX_DEVICE }, unreported = { 5, 0 };
	struct hspv_cpu *cpu = machine_cpu(LINUX_HART);

	(void)state;
	assert_int_equal(hspv_shortcut_access(cpu, &regs, &rest_of_it, LW_A0_A1, LINUX_DEVICE),
			 HSPV_FORWARD);
	regs.x[11] = 0;
	assert_int_equal(hspv_shortcut_access(cpu, &regs, &unreported, LW_A0_A1, LINUX_DEVICE),
			 HSPV_FORWARD);
	regs.x[11] = LINUX_DEVICE;
	assert_int_equal(hspv_shortcut_access(cpu, &regs, &rest_of_it, LW_A0_A1, 0), HSPV_FORWARD);
}

static bool is_listed(uint64_t extension)
{
	hspv_for_each(listed, hspv_shortcut_extensions, HSPV_SHORTCUT_EXTENSIONS)
		if (*listed == extension)
			return true;
	return false;
}

static void probe(uint64_t extension)
{
	struct sbi_result result = sbi(LINUX_HART, 0x10, 3, extension);

	assert_int_equal(result.verdict == HSPV_FORWARD || result.value, is_listed(extension));
}

static void the_listed_extensions_are_those_that_the_gate_offers(void **state)
{
	(void)state;
	hspv_for_each(listed, hspv_shortcut_extensions, HSPV_SHORTCUT_EXTENSIONS)
		probe(*listed);
	for (uint64_t number = 0; number < 0x100; number++)
		probe(number);
	/* Every name of three or four capitals. */
	for (uint64_t name = 0; name < 27 * 26 * 26 * 26; name++) {
		uint64_t extension = 0, rest = name;

		for (unsigned int i = 0; i < 3; i++, rest /= 26)
			extension |= ('A' + rest % 26) << 8 * i;
		probe(extension | (rest ? 'A' + rest - 1 : 0) << 24);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(every_form_and_register_gives_what_the_plain_path_does),
		machine_test(an_address_that_is_not_the_instructions_is_left_to_the_plain_path),
		machine_test(the_listed_extensions_are_those_that_the_gate_offers),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
