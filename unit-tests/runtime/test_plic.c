/* SPDX-License-Identifier: BSD-2-Clause */
/* The PLIC as a partition sees it, through trapped instructions. */
#include "support/machine.h"

#define PRIORITY(source) (PLIC_BASE + 4UL * (source))
#define ENABLE(hart) (PLIC_BASE + 0x2000 + 0x80UL * machine.harts[hart].context)
#define CLAIM(hart) (PLIC_BASE + 0x200004 + 0x1000UL * machine.harts[hart].context)

static unsigned int source_owner(uint64_t source)
{
	if (source == 11 || source == 32 || source == FAKE_PLIC_SOURCES)
		return RT;
	return !source || source > FAKE_PLIC_SOURCES || (source >= 40 && source < 64) ? HSPV_NOBODY
										      : LINUX;
}

static bool has_context(unsigned int owner, uint64_t context)
{
	hspv_for_each(hart, machine.harts, MACHINE_HARTS)
		if (hart->owner == owner && hart->context == context)
			return true;
	return false;
}

/* What a partition reads at @offset when every real bit is set. */
static uint32_t visible(unsigned int owner, uint64_t offset)
{
	uint32_t bits = 0;

	if (offset < 0x1000)
		return source_owner(offset / 4) == owner ? 7 : 0;
	if (offset >= 0x200000)
		return offset % 0x1000 == 0 && has_context(owner, (offset - 0x200000) / 0x1000) ? 7
												: 0;
	if (offset < 0x1080 || has_context(owner, (offset - 0x2000) / 0x80))
		for (unsigned int bit = 0; bit < 32; bit++)
			bits |= (uint32_t)(source_owner(offset % 0x80 * 8 + bit) == owner) << bit;
	return bits;
}

static bool is_claim(uint64_t offset)
{
	return offset >= 0x200000 && offset % 0x1000 == 4;
}

/* Every word, but for the reserved megabytes, of which it takes a sample. */
static uint64_t next_offset(uint64_t offset)
{
	return offset + (offset >= 0x4000 && offset < 0x1ff000 ? 0x204 : 4);
}

static void set_every_bit(void)
{
	for (uint64_t offset = 0; offset < PLIC_SIZE; offset = next_offset(offset))
		fake_plic_access(&machine.plic, offset, 4, true, &(uint64_t){ UINT32_MAX });
	for (unsigned int source = 1; source <= FAKE_PLIC_SOURCES; source++)
		fake_plic_set_line(&machine.plic, source, true);
}

static void sweep(enum plic_layout layout, unsigned int hart, uint32_t fill)
{
	unsigned int owner = hart == RT_HART ? RT : LINUX;
	static struct fake_plic expected;

	machine_boot(layout);
	if (!fill)
		set_every_bit();
	expected = machine.plic;
	for (uint64_t offset = 0; !fill && offset < PLIC_SIZE; offset = next_offset(offset))
		if (!is_claim(offset) || !has_context(owner, (offset - 0x200000) / 0x1000))
			assert_int_equal(machine_load(hart, PLIC_BASE + offset),
					 visible(owner, offset));
	for (uint64_t offset = 0; offset < PLIC_SIZE; offset = next_offset(offset)) {
		uint64_t value = fill & visible(owner, offset);

		machine_store(hart, PLIC_BASE + offset, fill);
		if (visible(owner, offset))
			fake_plic_access(&expected, offset, 4, true, &value);
	}
	assert_memory_equal(&machine.plic, &expected, sizeof(expected));
	assert_console("");
}

static void every_register_follows_the_model_on_every_layout(void **state)
{
	(void)state;
	for (enum plic_layout layout = 0; layout < PLIC_LAYOUTS; layout++)
		for (unsigned int hart = LINUX_HART_3; hart <= RT_HART; hart++) {
			sweep(layout, hart, 0);
			sweep(layout, hart, UINT32_MAX);
		}
}

static void take_interrupt(unsigned int hart, unsigned int source)
{
	fake_plic_set_line(&machine.plic, source, true);
	assert_true(fake_plic_notifies(&machine.plic, machine.harts[hart].context));
	assert_int_equal(machine_load(hart, CLAIM(hart)), source);
	fake_plic_set_line(&machine.plic, source, false);
}

static void a_neighbours_probe_loses_no_interrupt(void **state)
{
	(void)state;
	machine_store(RT_HART, PRIORITY(11), 5);
	machine_store(RT_HART, ENABLE(RT_HART), 1U << 11);
	for (unsigned int source = 0; source <= FAKE_PLIC_SOURCES; source++) {
		take_interrupt(RT_HART, 11);
		machine_store(LINUX_HART, PRIORITY(source), 1);
		machine_store(LINUX_HART, ENABLE(RT_HART), 0);
		machine_store(LINUX_HART, ENABLE(LINUX_HART), UINT32_MAX);
		machine_store(LINUX_HART, CLAIM(LINUX_HART), 11);
		machine_store(LINUX_HART, CLAIM(RT_HART), 11);
		assert_true(machine.plic.in_service[11]);
		machine_store(RT_HART, CLAIM(RT_HART), 11);
	}
	assert_int_equal(machine_load(RT_HART, PRIORITY(11)), 5);
}

static void an_interrupt_can_move_while_it_is_served(void **state)
{
	(void)state;
	machine_store(LINUX_HART, PRIORITY(10), 1);
	machine_store(LINUX_HART, ENABLE(LINUX_HART), 1U << 10);
	take_interrupt(LINUX_HART, 10);
	machine_store(LINUX_HART_3, ENABLE(LINUX_HART), 0);
	machine_store(LINUX_HART_3, ENABLE(LINUX_HART_2), 1U << 10);
	assert_int_equal(machine_load(LINUX_HART, ENABLE(LINUX_HART)), 0);
	machine_store(LINUX_HART, CLAIM(LINUX_HART), 10);
	assert_true(machine.plic.in_service[10]);
	machine_store(LINUX_HART, ENABLE(LINUX_HART), 1U << 10);
	machine_store(LINUX_HART, CLAIM(LINUX_HART), 10);
	machine_store(LINUX_HART, ENABLE(LINUX_HART), 0);
	take_interrupt(LINUX_HART_2, 10);
}

static void foreign_writes_are_counted_and_never_reach_the_bus(void **state)
{
	static const unsigned int sources[] = { 0, 1, 31, 33, FAKE_PLIC_SOURCES + 1, 1023, 1024 };

	(void)state;
	hspv_for_each(source, sources, 7)
		machine_store(RT_HART, PRIORITY(*source), 7);
	machine_store(RT_HART, ENABLE(LINUX_HART), 1U << 11);
	machine_store(RT_HART, CLAIM(RT_HART), 1024 + 11);
	assert_int_equal(machine.accesses, 0);
	machine_store(RT_HART, PRIORITY(32), 7);
	machine_store(RT_HART, PRIORITY(FAKE_PLIC_SOURCES), 7);
	assert_int_equal(machine.accesses, 2);
	assert_int_equal(machine_cpu(RT_HART)->guest->ignored, 9);
	assert_int_equal(machine_cpu(LINUX_HART)->guest->ignored, 0);
}

static void only_aligned_words_are_emulated(void **state)
{
	(void)state;
	for (uint32_t size = 0; size < 4; size++)
		for (unsigned int skew = size == 2; skew < 4; skew++) {
			struct hspv_regs regs = { .x = { [10] = 7, [11] = PRIORITY(32) + skew } };

			assert_int_equal(
				machine_fault(RT_HART, &regs, 0, 0x00058503 | size << 12, false),
				HSPV_FAULT);
			assert_int_equal(
				machine_fault(RT_HART, &regs, 0, 0x00a58023 | size << 12, true),
				HSPV_FAULT);
			assert_int_equal(regs.x[10], 7);
			assert_int_equal(regs.pc, GUEST_PC);
		}
	assert_int_equal(machine.plic.priority[32], 0);
}

static void compressed_forms_and_x0_work(void **state)
{
	struct hspv_regs regs = { .x = { [0] = 3, [10] = 5, [11] = PRIORITY(10) } };

	(void)state;
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0xc1c8, true),
			 HSPV_RESUME); /* c.sw a0, 4(a1) */
	regs.x[10] = 0;
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0x41c8, false), HSPV_RESUME); /* c.lw */
	assert_int_equal(regs.x[10], 5);
	assert_int_equal(regs.pc, GUEST_PC + 2);
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0x0045a003, false),
			 HSPV_RESUME); /* lw x0 */
	assert_int_equal(regs.x[0], 3);
	assert_int_equal(machine_fault(RT_HART, &regs, 0, 0x0005a223, true),
			 HSPV_RESUME); /* sw x0 */
	assert_int_equal(machine.plic.priority[11], 0);
	assert_int_equal(regs.pc, GUEST_PC + 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		machine_test(every_register_follows_the_model_on_every_layout),
		machine_test(a_neighbours_probe_loses_no_interrupt),
		machine_test(an_interrupt_can_move_while_it_is_served),
		machine_test(foreign_writes_are_counted_and_never_reach_the_bus),
		machine_test(only_aligned_words_are_emulated),
		machine_test(compressed_forms_and_x0_work),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
