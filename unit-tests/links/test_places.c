/* SPDX-License-Identifier: BSD-2-Clause */
/* A link at the address and the source of a UART that "linux" really has. */
#include "core/partition.h"
#include "drivers/plic/registers.h"
#include "support/machine.h"
#include "support/soc.h"

#define NAMED(name, body)                                                                          \
	"&config { " name " { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>;" body "}; };"
#define LINK(body) NAMED("tty", body)
#define LINK_NODE CONFIG_PATH "/tty"
#define AT(address) "hspv,addresses = <0 " address " 0 0x10010000>;"
#define AS_THE_UART AT("0x10000000") "hspv,sources = <10 40>;"
#define SOURCE 10
#define OWN_SOURCE 11
#define RT_HART_ID 3
#define RT_CONTEXT 6
#define LINUX_CONTEXT 2
#define ENABLES (PLIC_BASE + hspv_plic_enable(RT_CONTEXT))
#define CLAIM (PLIC_BASE + hspv_plic_context(RT_CONTEXT) + HSPV_PLIC_CLAIM)

static void put(unsigned int hart, uint64_t address, uint8_t value)
{
	struct hspv_regs regs = { .x = { [10] = value, [11] = address } };

	assert_int_equal(machine_fault(hart, &regs, 0, SB_A0_A1, true), HSPV_RESUME);
}

static bool rt_is_interrupted(void)
{
	assert_true(soc_runs(RT_HART_ID));
	return machine.pending & HSPV_PENDING_EXTERNAL;
}

/* Linux has claimed its UART's interrupt, and a byte waits for rt on the link. */
static void boot_busy(const char *source)
{
	soc_boot(source);
	machine_store(1, PLIC_BASE + 4 * SOURCE, 5);
	machine_store(1, PLIC_BASE + hspv_plic_enable(LINUX_CONTEXT), 1U << SOURCE);
	fake_plic_set_line(&machine.plic, SOURCE, true);
	assert_int_equal(
		machine_load(1, PLIC_BASE + hspv_plic_context(LINUX_CONTEXT) + HSPV_PLIC_CLAIM),
		SOURCE);
	put(RT_HART_ID, 0x10000001, 1);
	put(1, 0x10010000, 'x');
}

static void check_borrowed_line(const char *source, uint32_t own_bits)
{
	struct fake_plic before;

	boot_busy(source);
	memcpy(&before, &machine.plic, sizeof(before));
	machine_store(RT_HART_ID, PLIC_BASE + 4 * SOURCE, 2);
	assert_false(rt_is_interrupted());
	machine_store(RT_HART_ID, ENABLES, UINT32_MAX);
	assert_int_equal(machine_load(RT_HART_ID, ENABLES), 1U << SOURCE | own_bits);
	assert_false(machine.plic.enabled[RT_CONTEXT][SOURCE]);
	assert_true(rt_is_interrupted());
	assert_int_equal(machine_load(RT_HART_ID, CLAIM), SOURCE);
	assert_false(rt_is_interrupted());
	machine_store(RT_HART_ID, CLAIM, SOURCE);
	assert_true(rt_is_interrupted());
	machine_store(RT_HART_ID, ENABLES, 0);
	assert_false(rt_is_interrupted());
	assert_memory_equal(&machine.plic, &before, sizeof(before));
	assert_int_equal(machine_cpu(RT_HART_ID)->guest->ignored, 0);
	assert_nothing_logged();
}

static void a_borrowed_source_leaves_the_real_one_alone(void **state)
{
	check_borrowed_line(LINK(AS_THE_UART), 1U << OWN_SOURCE);
	soc_setup(state);
	check_borrowed_line(
		LINK(AS_THE_UART) "&rt { possible-devices = <&rtc>; }; &rtc { /delete-property/ "
				  "interrupts; }; &uart1 { status = \"disabled\"; };",
		0);
}

static void its_enable_words_always_trap(void **state)
{
	struct hspv_shortcut shortcut;
	const struct hspv_hart *hart;

	(void)state;
	soc_boot(LINK(AS_THE_UART));
	assert_finding(soc.t, "plic-traps", LINK_NODE, "hspv,sources", "enable words");
	hart = machine_cpu(RT_HART_ID)->hart;
	assert_true(hart->context_mapped);
	hspv_for_each(entry, hart->pmp, hart->pmp_count)
		assert_int_not_equal(entry->config & HSPV_RWX, HSPV_R);
	hspv_shortcut_prepare(machine_cpu(RT_HART_ID), &shortcut);
	assert_int_equal(shortcut.enables[0], 0);
}

static void an_unused_number_is_taken_before_the_defaults(void **state)
{
	const struct hspv_link_end *ends =
		soc_plan(NAMED("first", "") LINK("hspv,sources = <63 63>;"))->plan.link_ends;

	(void)state;
	assert_outcome(soc.t, HSPV_ACCEPTED);
	assert_true(ends[0].source == 62 && ends[1].source == 61);
	assert_true(ends[2].source == 63 && !ends[2].borrowed && ends[3].borrowed);
	assert_false(hspv_partition_has_source(&soc.t->plan.partitions[LINUX], 63));
}

static void no_pmp_entry_spans_a_link(void **state)
{
	const struct hspv_hart *hart;

	(void)state;
	soc_plan("/ { compatible = \"riscv-virtio\"; }; &rt { possible-devices = <&uart1 &rtc>; "
		 "};" LINK("hspv,addresses = <0 0x10018000 0 0x10010000>;"));
	assert_outcome(soc.t, HSPV_ACCEPTED);
	hart = &soc.t->plan.harts[RT_HART_ID];
	for (unsigned int i = 0; i < hart->pmp_count; i++) {
		if (hspv_range_has(hspv_pmp_range(hart->pmp[i], i ? hart->pmp[i - 1].address : 0),
				   0x10018000)) {
			assert_int_equal(hart->pmp[i].config & HSPV_RWX, 0);
			break;
		}
	}
}

static void bytes_wait_for_the_peers_first_start_unless_that_fails(void **state)
{
	for (unsigned int fails = 0; fails < 2; fails++) {
		struct hspv_regs regs = { .x = { [11] = 0x10010005 } };

		soc_setup(state);
		soc_plan(LINK(AS_THE_UART));
		assert_true(soc_apply());
		assert_int_equal(
			hspv_hart_enter(machine_cpu(RT_HART_ID), &(struct hspv_entry){ 0 }),
			HSPV_RESUME);
		for (unsigned int i = 0; i < 1024; i++)
			put(RT_HART_ID, 0x10000000, 'x');
		if (fails) {
			(void)hspv_partition_fail(machine_cpu(1), "a test", NULL);
			regs.x[11] = 0x10000005;
		} else {
			assert_int_equal(hspv_hart_enter(machine_cpu(1), &(struct hspv_entry){ 0 }),
					 HSPV_RESUME);
		}
		/* LSR: the sender has room again, or the receiver has data. */
		assert_int_equal(machine_fault(fails ? RT_HART_ID : 1, &regs, 0, 0x0005c503, false),
				 HSPV_RESUME);
		assert_int_equal(regs.x[10], fails ? 0x60 : 0x61);
	}
}

static void what_its_owner_uses_is_refused(void **state)
{
	static const struct {
		const char *source, *code, *property, *words;
	} cases[] = {
		{ LINK("hspv,addresses = <0 0x1000>;"), "bad-value", "hspv,addresses", "each end" },
		{ LINK(AT("0x10000080")), "bad-value", "hspv,addresses", "multiples of 0x100" },
		{ LINK("hspv,addresses = <0 0 0xffffffff 0xffffff00>;"), "bad-value",
		  "hspv,addresses", "below" },
		{ LINK(AT("0x90000100")), "overlap", "hspv,addresses", "rt_ram" },
		{ LINK(AT("0x10010f00")), "overlap", "hspv,addresses", "serial@10010000" },
		{ LINK(AT("0xc000000")), "overlap", "hspv,addresses", "the PLIC" },
		{ LINK(AT("0x800ff000")) "&rt { hspv,watchdog-ms = <5>; };", "overlap",
		  "hspv,addresses", "control page" },
		{ NAMED("first", "") LINK(AT("0x800fe000")), "overlap", "hspv,addresses", "first" },
		{ LINK("hspv,sources = <10>;"), "bad-value", "hspv,sources", "each end" },
		{ LINK("hspv,sources = <0 40>;"), "bad-value", "hspv,sources", "not 0" },
		{ LINK("hspv,sources = <10 64>;"), "bad-value", "hspv,sources", "not 64" },
		{ LINK("hspv,sources = <11 40>;"), "source-conflict", "hspv,sources",
		  "rt has source 11" },
		{ LINK("hspv,sources = <11 40>;") "&rt { hspv,nmi-devices = <&uart1>; };",
		  "source-conflict", "hspv,sources", "rt has" },
		{ NAMED("first", "hspv,sources = <10 41>;") LINK("hspv,sources = <10 40>;"),
		  "source-conflict", "hspv,sources", "rt has" },
	};

	(void)state;
	hspv_for_each(each, cases, HSPV_COUNT(cases)) {
		assert_outcome(soc_plan(each->source), HSPV_REFUSED);
		assert_finding(soc.t, each->code, LINK_NODE, each->property, each->words);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(a_borrowed_source_leaves_the_real_one_alone),
		soc_test(its_enable_words_always_trap),
		soc_test(an_unused_number_is_taken_before_the_defaults),
		soc_test(no_pmp_entry_spans_a_link),
		soc_test(bytes_wait_for_the_peers_first_start_unless_that_fails),
		soc_test(what_its_owner_uses_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
