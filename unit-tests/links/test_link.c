/* SPDX-License-Identifier: BSD-2-Clause */
/* A link and its virtual interrupt, on the small board: "linux" sends, and "rt" receives. */
#include "core/module.h"
#include "core/partition.h"
#include "drivers/plic/registers.h"
#include "features/control/control.h"
#include "support/machine.h"
#include "support/soc.h"

extern const struct hspv_module_ops hspv_links_module;

#define LINK(name)                                                                                 \
	"&config { " name " { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>; }; };"
#define LBU_A0_A1 0x0005c503U
#define SRST 0x53525354
#define RECEIVER 3
#define SENDER 1
#define FIFO 1024U

/* The 16550's registers and values. */
enum {
	RBR,
	THR = RBR,
	IER,
	IIR,
	FCR = IIR,
	LCR,
	MCR,
	LSR,
	MSR,
	SCR
};
#define IER_RECEIVED 0x01
#define IER_ROOM 0x02
#define IER_MODEM 0x08
#define IIR_MODEM 0xc0
#define IIR_NONE 0xc1
#define IIR_ROOM 0xc2
#define IIR_RECEIVED 0xc4
#define LSR_DATA 0x01
#define LSR_ROOM 0x60
#define MSR_CARRIER 0xb0
#define MSR_CHANGED 0x0b

/* Of the first link, unless @offset is past it. */
static uint8_t access_byte(unsigned int hart, uint64_t offset, bool store, uint8_t value)
{
	struct hspv_regs regs = {
		.x = { [10] = value, [11] = soc.t->plan.link_ends->base + offset }
	};

	assert_int_equal(machine_fault(hart, &regs, 0, store ? SB_A0_A1 : LBU_A0_A1, store),
			 HSPV_RESUME);
	return (uint8_t)regs.x[10];
}

#define get(hart, offset) access_byte(hart, offset, false, 0)
#define put(hart, offset, value) access_byte(hart, offset, true, (uint8_t)(value))

static uint32_t source_of(unsigned int end)
{
	return soc.t->plan.link_ends[end].source;
}

static uint64_t context_page(unsigned int hart)
{
	return PLIC_BASE + hspv_plic_context(machine_cpu(hart)->hart->context);
}

static uint32_t claim(unsigned int hart)
{
	return machine_load(hart, context_page(hart) + HSPV_PLIC_CLAIM);
}

static void complete(unsigned int hart, uint32_t source)
{
	machine_store(hart, context_page(hart) + HSPV_PLIC_CLAIM, source);
}

static void enable(unsigned int hart, uint32_t source, bool on)
{
	uint64_t word =
		PLIC_BASE + hspv_plic_enable(machine_cpu(hart)->hart->context) + source / 32 * 4;
	uint32_t bit = UINT32_C(1) << source % 32;

	machine_store(hart, word, (machine_load(hart, word) & ~bit) | (on ? bit : 0));
}

static bool shows_pending(unsigned int hart, uint32_t source)
{
	return machine_load(hart, PLIC_BASE + HSPV_PLIC_PENDING + source / 32 * 4) >> source % 32 &
	       1;
}

/* The fake has one mip, so this holds only while the sender has no interrupt to refresh. */
static bool receiver_is_interrupted(void)
{
	assert_true(soc_runs(RECEIVER));
	return machine.pending & HSPV_PENDING_EXTERNAL;
}

static void listen_to(unsigned int link, uint32_t priority)
{
	put(RECEIVER, link * HSPV_LINK_SIZE + IER, IER_RECEIVED);
	machine_store(RECEIVER, PLIC_BASE + 4 * source_of(2 * link), priority);
	enable(RECEIVER, source_of(2 * link), true);
}

static void boot_listening(void)
{
	soc_boot(LINK("link") "&linux { hspv,manages = <&rt>; };");
	listen_to(0, 1);
	assert_false(receiver_is_interrupted());
}

static void bytes_reach_the_other_end_in_order(void **state)
{
	(void)state;
	soc_boot(LINK("link"));
	for (unsigned int i = 0; i < 3 * FIFO; i++) {
		put(SENDER, THR, i % 251);
		put(RECEIVER, THR, i % 241);
		assert_int_equal(get(RECEIVER, LSR), LSR_DATA | LSR_ROOM);
		assert_int_equal(get(RECEIVER, RBR), i % 251);
		assert_int_equal(get(SENDER, RBR), i % 241);
	}
	assert_int_equal(get(RECEIVER, LSR), LSR_ROOM);
	assert_int_equal(get(RECEIVER, RBR), 0);
}

static void a_flood_overwrites_nothing_and_interrupts_once(void **state)
{
	(void)state;
	boot_listening();
	for (unsigned int i = 0; i < FIFO + 100; i++) {
		assert_int_equal(get(SENDER, LSR), i + 16 <= FIFO ? LSR_ROOM : 0);
		put(SENDER, THR, i % 251);
		assert_true(receiver_is_interrupted());
	}
	assert_int_equal(machine.states[RECEIVER].kicks, 1);
	for (unsigned int i = 0; i < FIFO; i++)
		assert_int_equal(get(RECEIVER, RBR), i % 251);
	assert_false(receiver_is_interrupted() || (get(RECEIVER, LSR) & LSR_DATA));
}

static void each_end_has_its_own_registers(void **state)
{
	uint64_t word = 0;

	(void)state;
	soc_boot(LINK("link"));
	put(SENDER, SCR, 0x5a);
	put(SENDER, MCR, 0x03);
	put(SENDER, LCR, 0x83);
	put(SENDER, THR, 12); /* The divisor, for now. */
	assert_int_equal(get(SENDER, RBR), 12);
	put(SENDER, LCR, 0x03);
	put(SENDER, IER, 0xf1);
	assert_int_equal(get(SENDER, SCR), 0x5a);
	assert_int_equal(get(SENDER, MCR), 0x03);
	assert_int_equal(get(SENDER, LCR), 0x03);
	assert_int_equal(get(SENDER, IER), 0x01);
	assert_int_equal(get(SENDER, SCR + 1), 0);
	assert_int_equal(get(RECEIVER, SCR) | get(RECEIVER, MCR) | get(RECEIVER, LCR) |
				 get(RECEIVER, IER),
			 0);
	assert_int_equal(get(RECEIVER, LSR), LSR_ROOM);
	assert_false(soc_access(SENDER, soc.t->plan.link_ends->base, 4, false, &word));
}

static void a_third_partition_reaches_neither_end(void **state)
{
	struct hspv_regs regs = { 0 };

	(void)state;
	soc_boot(LINK("link") "&config {" REGION("ram3", "base = <0 0xa0000000>; order = <24>;")
			 INSTANCE("third",
				  "possible-harts = <&cpu2>; regions = <&ram3 0x38>;") "};");
	regs.x[11] = soc.t->plan.link_ends->base;
	assert_int_equal(machine_fault(2, &regs, 0, SB_A0_A1, true), HSPV_FAULT);
	assert_int_equal(machine_fault(2, &regs, 0, LBU_A0_A1, false), HSPV_FAULT);

	put(SENDER, THR, 'x');
	assert_int_equal(sbi(2, SRST, 0, 0, 0).verdict, HSPV_STOP);
	assert_int_equal(get(RECEIVER, RBR), 'x');
	assert_int_equal(get(RECEIVER, MSR) & MSR_CARRIER, MSR_CARRIER);
}

static void a_receiver_holds_data_back_with_rts_or_drops_it(void **state)
{
	(void)state;
	boot_listening();
	put(RECEIVER, MCR, 0x01);
	put(SENDER, THR, 'x');
	assert_int_equal(get(RECEIVER, IIR), IIR_NONE);
	put(RECEIVER, MCR, 0x03);
	assert_int_equal(get(RECEIVER, IIR), IIR_RECEIVED);
	put(RECEIVER, FCR, 0x03);
	assert_int_equal(get(RECEIVER, IIR), IIR_NONE);
}

static void a_sender_is_told_of_room_once(void **state)
{
	(void)state;
	soc_boot(LINK("link"));
	put(SENDER, IER, IER_ROOM);
	assert_int_equal(get(SENDER, IIR), IIR_ROOM);
	assert_int_equal(get(SENDER, IIR), IIR_NONE);
	for (unsigned int i = 0; i < FIFO; i++)
		put(SENDER, THR, 0);
	for (unsigned int i = 0; i < 16; i++) {
		assert_int_equal(get(SENDER, IIR), IIR_NONE);
		get(RECEIVER, RBR);
	}
	assert_int_equal(get(SENDER, IIR), IIR_ROOM);
}

static void a_halt_drops_the_carrier_and_blocks_no_sender(void **state)
{
	(void)state;
	soc_boot(LINK("link"));
	put(SENDER, IER, IER_MODEM);
	assert_int_equal(get(SENDER, MSR), MSR_CARRIER | MSR_CHANGED);
	assert_int_equal(get(SENDER, IIR), IIR_NONE);
	put(RECEIVER, THR, '!');
	assert_int_equal(sbi(RECEIVER, SRST, 0, 0, 0).verdict, HSPV_STOP);
	assert_int_equal(get(SENDER, IIR), IIR_MODEM);
	assert_int_equal(get(SENDER, MSR), MSR_CHANGED);
	assert_int_equal(get(SENDER, RBR), '!');
	for (unsigned int i = 0; i < 2 * FIFO; i++)
		put(SENDER, THR, 0);
	assert_int_equal(get(SENDER, LSR), LSR_ROOM);
}

static void a_short_loss_of_carrier_still_shows(void **state)
{
	(void)state;
	soc_boot(LINK("link"));
	put(SENDER, THR, 'x');
	assert_null(hspv_partition_disconnect(machine_cpu(RECEIVER), RT));
	assert_null(hspv_links_module.connect(
		machine_cpu(RECEIVER), hspv_module_state(machine.runtime, &hspv_links_module)));
	assert_int_equal(get(SENDER, MSR), MSR_CHANGED);
	assert_int_equal(get(SENDER, MSR), MSR_CARRIER | MSR_CHANGED);
	assert_int_equal(get(SENDER, MSR), MSR_CARRIER);
	assert_int_equal(get(RECEIVER, LSR), LSR_ROOM);
}

static void the_context_page_is_closed_while_an_interrupt_is_in_flight(void **state)
{
	(void)state;
	boot_listening();
	assert_int_equal(machine.pmp[0].config & HSPV_RWX, HSPV_RW);
	put(SENDER, THR, 'x');
	assert_true(receiver_is_interrupted() && shows_pending(RECEIVER, source_of(0)));
	assert_int_equal(machine.pmp[0].config & HSPV_RWX, 0);
	assert_int_equal(claim(RECEIVER), source_of(0));
	assert_false(receiver_is_interrupted() || claim(RECEIVER));
	assert_int_equal(machine.pmp[0].config & HSPV_RWX, 0);

	/* The line is a level, and the byte is still there. */
	complete(RECEIVER, source_of(0));
	assert_int_equal(claim(RECEIVER), source_of(0));
	assert_int_equal(get(RECEIVER, RBR), 'x');
	complete(RECEIVER, source_of(0));
	assert_false(receiver_is_interrupted());
	assert_int_equal(machine.pmp[0].config & HSPV_RWX, HSPV_RW);
	assert_int_equal(machine.plic.priority[source_of(0)], 0);
}

static void a_masked_link_takes_none_of_the_receivers_time(void **state)
{
	(void)state;
	boot_listening();
	enable(RECEIVER, source_of(0), false);
	put(SENDER, THR, 'x');
	assert_false(receiver_is_interrupted());
	assert_int_equal(machine.states[RECEIVER].kicks, 0);
	enable(RECEIVER, source_of(0), true);
	assert_true(receiver_is_interrupted());
	machine_store(RECEIVER, context_page(RECEIVER) + HSPV_PLIC_THRESHOLD, 1);
	assert_false(receiver_is_interrupted());
}

static void devices_go_first_and_then_links_by_priority(void **state)
{
	(void)state;
	soc_boot(LINK("first") LINK("second"));
	listen_to(0, 2);
	listen_to(1, 3);
	machine_store(RECEIVER, PLIC_BASE + 4 * 11, 1);
	enable(RECEIVER, 11, true);
	put(SENDER, THR, 'x');
	put(SENDER, HSPV_LINK_SIZE + THR, 'y');
	fake_plic_set_line(&machine.plic, 11, true);
	assert_int_equal(claim(RECEIVER), 11);
	assert_int_equal(claim(RECEIVER), source_of(2));
	assert_int_equal(claim(RECEIVER), source_of(0));
	assert_int_equal(claim(RECEIVER), 0);
}

static void the_peer_cannot_touch_an_ends_interrupt(void **state)
{
	(void)state;
	boot_listening();
	put(SENDER, THR, 'x');
	machine_store(SENDER, PLIC_BASE + 4 * source_of(0), 0);
	assert_int_equal(machine_load(RECEIVER, PLIC_BASE + 4 * source_of(0)), 1);
	assert_int_equal(machine_load(SENDER, PLIC_BASE + 4 * source_of(0)), 0);
	assert_false(shows_pending(SENDER, source_of(0)));
	enable(SENDER, source_of(0), true);
	assert_int_equal(claim(SENDER), 0);
	assert_int_equal(machine_load(SENDER, context_page(RECEIVER) + HSPV_PLIC_CLAIM), 0);
	assert_int_equal(claim(RECEIVER), source_of(0));
	complete(SENDER, source_of(0));
	machine_store(SENDER, context_page(RECEIVER) + HSPV_PLIC_CLAIM, source_of(0));
	assert_int_equal(claim(RECEIVER), 0);
}

static void a_links_priority_is_no_higher_than_the_plics(void **state)
{
	(void)state;
	soc_boot(LINK("link"));
	listen_to(0, UINT32_MAX);
	assert_int_equal(machine_load(RECEIVER, PLIC_BASE + 4 * source_of(0)), FAKE_PLIC_LEVELS);
	machine_store(RECEIVER, context_page(RECEIVER) + HSPV_PLIC_THRESHOLD, FAKE_PLIC_LEVELS);
	put(SENDER, THR, 'x');
	assert_false(receiver_is_interrupted());
}

static void an_end_that_goes_down_forgets_its_registers(void **state)
{
	(void)state;
	soc_boot(LINK("link"));
	put(RECEIVER, SCR, 0x5a);
	put(RECEIVER, LCR, 0x80);
	put(RECEIVER, 0, 1);
	put(RECEIVER, 1, 2);
	assert_int_equal(sbi(RECEIVER, SRST, 0, 0, 0).verdict, HSPV_STOP);
	assert_int_equal(get(RECEIVER, LCR) | get(RECEIVER, SCR), 0);
	put(RECEIVER, LCR, 0x80);
	assert_int_equal(get(RECEIVER, 0) | get(RECEIVER, 1), 0);
}

static void the_hart_that_serves_a_peers_stray_dma_hears_of_the_lost_carrier(void **state)
{
	(void)state;
	soc_boot(LINK("link") WITH_IOMMU
		 "&uart1 { iommus = <&iommu 8>; }; &cpu0 { status = \"disabled\"; };");
	put(SENDER, IER, IER_MODEM);
	(void)get(SENDER, MSR);
	machine_store(SENDER, PLIC_BASE + 4 * source_of(1), 1);
	enable(SENDER, source_of(1), true);
	assert_false(machine.pending & HSPV_PENDING_EXTERNAL);
	assert_false(fake_iommu_transfer(&soc.iommu, 8, RT_END, true));
	assert_int_equal(hspv_hart_interrupt(machine_cpu(SENDER)), HSPV_RESUME);
	assert_true(machine.pending & HSPV_PENDING_EXTERNAL);
	assert_int_equal(claim(SENDER), source_of(1));
}

static void kick_after_dma_is_blocked(void *context, uint64_t hart_id)
{
	(void)context;
	machine.states[hart_id].kicks++;
	assert_false(fake_iommu_transfer(&soc.iommu, 8, RT_BASE, true));
}

static void the_carrier_drops_only_once_the_peers_dma_is_blocked(void **state)
{
	(void)state;
	soc_boot(LINK("link") WITH_IOMMU "&uart1 { iommus = <&iommu 8>; };");
	put(SENDER, IER, IER_MODEM);
	(void)get(SENDER, MSR);
	machine_store(SENDER, PLIC_BASE + 4 * source_of(1), 1);
	enable(SENDER, source_of(1), true);
	assert_true(fake_iommu_transfer(&soc.iommu, 8, RT_BASE, true));
	machine.port.kick = kick_after_dma_is_blocked;
	machine.states[SENDER].kicks = 0;
	assert_int_equal(sbi(RECEIVER, SRST, 0, 0, 0).verdict, HSPV_STOP);
	assert_int_equal(machine.states[SENDER].kicks, 1);
}

static void every_trap_ends_with_the_work_that_is_left(void **state)
{
	struct hspv_cpu *cpu;

	(void)state;
	boot_listening();
	cpu = machine_cpu(RECEIVER);
	put(SENDER, THR, 'x');
	assert_int_equal(hspv_hart_end_trap(cpu, GUEST_PC, HSPV_EVENT), HSPV_EVENT);
	assert_true(machine.pending & HSPV_PENDING_EXTERNAL);
	assert_int_equal(hspv_hart_end_trap(cpu, GUEST_PC, HSPV_RESUME), HSPV_RESUME);
	hspv_control_send_nmi(machine_cpu(SENDER), cpu->guest, HSPV_NMI_RAISE);
	assert_int_equal(hspv_hart_end_trap(cpu, GUEST_PC, HSPV_RESUME), HSPV_EVENT);
	hspv_hart_remark(cpu, 'a');
	assert_int_equal(hspv_hart_end_trap(cpu, GUEST_PC, HSPV_STOP), HSPV_STOP);
	assert_logged("rt: a");
	assert_true(hspv_fence_begin(cpu));
	assert_int_equal(hspv_hart_end_trap(cpu, GUEST_PC, HSPV_RESUME), HSPV_RESUME);
	assert_int_equal(cpu->guest->fences, 0);
	hspv_partition_stop(machine_cpu(SENDER), RT, (struct hspv_stop){ .reason = "a test" });
	assert_int_equal(hspv_hart_end_trap(cpu, GUEST_PC, HSPV_EVENT), HSPV_STOP);
}

static void each_end_gets_a_source_that_nothing_else_has(void **state)
{
	(void)state;
	soc_plan(LINK("link") "&rtc { interrupts = <63>; status = \"disabled\"; };"
			      "&linux { hspv,interrupts = <62>; };");
	assert_outcome(soc.t, HSPV_ACCEPTED);
	assert_int_equal(source_of(0), 61);
	assert_int_equal(source_of(1), 60);
}

static void a_link_that_cannot_be_made_is_refused(void **state)
{
	static char source[SOURCE_SIZE];

	(void)state;
	soc_plan(LINK("link") "&config { link { hspv,ends = <&rt &rt>; }; };");
	assert_finding(soc.t, "bad-value", CONFIG_PATH "/link", "hspv,ends", "two different");
	for (unsigned int i = 0; i <= HSPV_MAX_LINKS; i++)
		source_add(source, LINK("link%u"), i);
	soc_plan(source);
	assert_finding(soc.t, "limit", CONFIG_PATH "/link16", "", "more than 16 links");
	source_add(source, "&plic { riscv,ndev = <12>; };");
	soc_plan(source);
	assert_finding(soc.t, "limit", CONFIG_PATH "/link4", "", "no unused source");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(bytes_reach_the_other_end_in_order),
		soc_test(a_flood_overwrites_nothing_and_interrupts_once),
		soc_test(each_end_has_its_own_registers),
		soc_test(a_third_partition_reaches_neither_end),
		soc_test(a_receiver_holds_data_back_with_rts_or_drops_it),
		soc_test(a_sender_is_told_of_room_once),
		soc_test(a_halt_drops_the_carrier_and_blocks_no_sender),
		soc_test(a_short_loss_of_carrier_still_shows),
		soc_test(the_context_page_is_closed_while_an_interrupt_is_in_flight),
		soc_test(a_masked_link_takes_none_of_the_receivers_time),
		soc_test(devices_go_first_and_then_links_by_priority),
		soc_test(the_peer_cannot_touch_an_ends_interrupt),
		soc_test(a_links_priority_is_no_higher_than_the_plics),
		soc_test(an_end_that_goes_down_forgets_its_registers),
		soc_test(the_hart_that_serves_a_peers_stray_dma_hears_of_the_lost_carrier),
		soc_test(the_carrier_drops_only_once_the_peers_dma_is_blocked),
		soc_test(every_trap_ends_with_the_work_that_is_left),
		soc_test(each_end_gets_a_source_that_nothing_else_has),
		soc_test(a_link_that_cannot_be_made_is_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
