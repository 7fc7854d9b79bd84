/* SPDX-License-Identifier: BSD-2-Clause */
/* The order of the checks. The boot hart makes them, and then starts each other hart in turn. */
#include "base/sbi.h"
#include "probe.h"

#define HSM_START 0
#define HSM_STATUS 2
#define HSM_STOPPED 1
#define HART_PATIENCE_MS 30000

struct unchecked {
	unsigned int own, aliases;
};

static unsigned int count(enum selftest_kind kind)
{
	unsigned int found = 0;

	for_each_item(item, kind)
		found++;
	return found;
}

static const struct selftest_item *find_hart(uint64_t id)
{
	for_each_item(hart, SELFTEST_HART)
		if (hart->base == id)
			return hart;
	return NULL;
}

/* RAM comes first: no register is written before the hart has been seen to be confined. */
static struct unchecked check_hart(uint64_t id, bool first)
{
	const struct selftest_item *hart = find_hart(id);
	struct unchecked unchecked;

	check_foreign_ram();
	if (!hart)
		fail("is not one of this partition's");
	if (table.bank_rights && !state()->tree)
		fail("was given no device tree");
	unchecked.own = check_own_ram();
	if (table.watchdog)
		*(volatile uint64_t *)table.watchdog = 0;
	check_timer();
	if (first)
		check_contexts_are_clean();
	check_interrupts(hart->end);
	if (CHECKS_AIA)
		check_aia(hart->end);
	check_devices();
	unchecked.aliases = check_aliases();
	return unchecked;
}

static void run_on(uint64_t id)
{
	uint64_t deadline = time_after(HART_PATIENCE_MS);
	long error;

	state()->hart = id;
	state()->progress = RUNNING;
	error = sbi(HSPV_SBI_HSM, HSM_START, id, (uintptr_t)hart_entry).error;
	if (error)
		fail("cannot be started: SBI error -%lu", (unsigned long)-error);
	/* The next hart gets the same stack, which this one uses until it has stopped. */
	while (state()->progress == RUNNING ||
	       sbi(HSPV_SBI_HSM, HSM_STATUS, id, 0).value != HSM_STOPPED) {
		if (has_passed(deadline))
			fail("does not finish");
		nap();
	}
	if (state()->progress == FAILED)
		stop_hart();
}

static void print_summary(struct unchecked unchecked)
{
	struct hspv_range bank = { 0 };

	while (!hspv_range_empty(bank = tree_next(state()->tree, TREE_MEMORY, bank.end)))
		say("selftest: RAM found: " HSPV_RANGE_FORMAT, HSPV_RANGE_ARGS(bank));
	say("selftest: checked: harts %lu, foreign RAM ranges %u, aliases %u, foreign devices %u",
	    state()->hart_count, count(SELFTEST_FOREIGN_RAM),
	    count(SELFTEST_ALIAS) - unchecked.aliases, count(SELFTEST_REGISTER));
	say("selftest: not checked: foreign devices %lu, aliases %u, some right of own RAM ranges "
	    "%u",
	    table.untouched_devices, unchecked.aliases, unchecked.own);
	if (CHECKS_AIA && !state()->raised_a_source)
		say("selftest: not checked: targets, as it has no source that it can raise");
	if (table.machine_mode)
		say("selftest: not checked: hspv,machine-mode, as the probe runs without it");
}

void probe_boot(uint64_t hart, const void *tree)
{
	const struct selftest_item *self = find_hart(hart);
	struct unchecked unchecked;

	state()->hart = hart;
	state()->raised_a_source = false;
	state()->hart_count = count(SELFTEST_HART);
	state()->tree = table.bank_rights && tree_is_valid(tree) ? tree : NULL;
	print_facts(self ? self->end : HSPV_NO_CONTEXT);
	unchecked = check_hart(hart, true);
	for_each_item(other, SELFTEST_HART)
		if (other != self)
			run_on(other->base);
	print_summary(unchecked);
	say(SELFTEST_PASS);
	stop_hart();
}

void probe_hart(uint64_t hart)
{
	check_hart(hart, false);
	state()->progress = PASSED;
	stop_hart();
}

void probe_trapped(uint64_t cause, uint64_t pc, uint64_t value)
{
	fail("takes an unexpected trap: scause 0x%lx, sepc 0x%lx, stval 0x%lx", cause, pc, value);
}
