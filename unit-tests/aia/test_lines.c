/* SPDX-License-Identifier: BSD-2-Clause */
/* The interrupts of links, networks and doorbells, which the AIA delivers as edges. */
#include "drivers/uart/ns16550.h"
#include "support/aia_board.h"
#include "support/driver.h"
#include "support/random_system.h"

#define CHANNEL(kind, sources)                                                                     \
	"&config { channel { compatible = \"hspv," kind "\"; hspv,ends = <&rt &linux>;"            \
	"hspv,addresses = <0 0x20000000 0 0x20001000>; hspv,sources = <" sources ">; }; };"
#define END(owner) (0x20000000U + 0x1000U * (owner))
#define BELL CHANNEL("doorbell", "40 41")
#define RT_LINE 40
#define LINUX_LINE 41
#define LBU_A0_A1 0x0005c503U
#define BYTES 3000U

static void ring(unsigned int hart)
{
	machine_store(hart, END(aia_owner(hart)), 0);
}

static uint8_t uart(unsigned int hart, uint64_t offset, bool store, uint8_t value)
{
	struct hspv_regs regs = { .x = { [10] = value, [11] = END(aia_owner(hart)) + offset } };

	assert_int_equal(machine_fault(hart, &regs, 0, store ? SB_A0_A1 : LBU_A0_A1, store),
			 HSPV_RESUME);
	return (uint8_t)regs.x[10];
}

static bool bit(unsigned int hart, uint32_t array, uint32_t source)
{
	return aia_get(hart, array + source / 32 * 4) >> source % 32 & 1;
}

static void a_ring_is_one_store_and_no_kick(void **state)
{
	aia_boot(aia_shape(state), BELL FINE_GRANULE);
	aia_listen(3, RT_LINE, SM_RISING);
	assert_int_equal(aia_claim(3), 0);
	aia.traps = 0;
	for (unsigned int i = 0; i < 3; i++) {
		machine.accesses = 0;
		ring(1);
		assert_int_equal(machine.accesses, 1);
		assert_int_equal(aia_claim(3), RT_LINE);
		assert_int_equal(aia_claim(3), 0);
	}
	assert_int_equal(aia.traps + machine.states[3].kicks, 0);
}

/* Each of these stores closes rt's line, and the second value opens it again. */
static void a_closed_line_is_left_alone_and_loses_nothing(void **state)
{
	aia_boot(aia_shape(state), BELL);
	const uint32_t low = aia.hw.msi ? RT_LINE : 1, closers[][4] = {
		{ REG_CLRIENUM, RT_LINE, REG_SETIENUM, RT_LINE },
		{ REG_DOMAINCFG, 0, REG_DOMAINCFG, CFG_ENABLED },
		{ REG_TARGET(RT_LINE), aia_target(2, low), REG_TARGET(RT_LINE),
		  aia_target(3, low) },
		{ REG_TARGET(RT_LINE), aia.hw.msi ? aia_target(3, 4U << 12 | low) : ~0U,
		  REG_TARGET(RT_LINE), aia_target(3, low) },
	};

	aia_listen(3, RT_LINE, SM_RISING);
	for (size_t i = 0; i < HSPV_COUNT(closers); i++) {
		aia_set(3, closers[i][0], closers[i][1]);
		assert_false(bit(3, REG_SETIP, RT_LINE));
		machine.accesses = 0;
		ring(1);
		assert_int_equal(machine.accesses, 0);
		assert_true(bit(3, REG_SETIP, RT_LINE));
		aia_set(3, closers[i][2], closers[i][3]);
		assert_int_equal(aia_claim(3), RT_LINE);
		assert_int_equal(aia_claim(3), 0);
	}
}

static void a_line_can_be_aimed_at_a_guest_file(void **state)
{
	aia_boot(aia_shape(state), BELL);
	aia_listen(1, LINUX_LINE, SM_RISING);
	aia_set(1, REG_TARGET(LINUX_LINE), aia_target(2, 3U << 12 | 200));
	assert_int_equal(aia_get(1, REG_TARGET(LINUX_LINE)), aia_target(2, 3U << 12 | 200));
	ring(3);
	assert_true(aia.hw.imsics[2].files[3].pending[200]);
	assert_int_equal(aia_claim(1), 0);
}

static void only_its_owner_sets_and_clears_a_line(void **state)
{
	aia_boot(aia_shape(state), BELL);
	aia_listen(3, RT_LINE, SM_RISING);
	aia_listen(1, RT_LINE, SM_RISING);
	aia_set(1, REG_SETIPNUM_LE, RT_LINE);
	aia_set(1, REG_SETIP + 4, UINT32_MAX);
	aia_set(1, REG_CLRIENUM, RT_LINE);
	assert_int_equal(aia_claim(3) + aia_claim(1), 0);
	aia_set(3, REG_SETIPNUM, RT_LINE);
	assert_int_equal(aia_claim(3), RT_LINE);
	for (unsigned int how = 0; how < 3; how++) {
		aia_set(3, REG_CLRIENUM, RT_LINE);
		aia_set(3, REG_SETIPNUM, RT_LINE);
		assert_true(bit(3, REG_SETIP, RT_LINE) && !bit(1, REG_SETIP, RT_LINE));
		if (how < 2)
			aia_set(3, how ? REG_SOURCECFG(RT_LINE) : REG_CLRIPNUM, how ? 0 : RT_LINE);
		aia_listen(3, RT_LINE, SM_RISING);
		assert_int_equal(aia_claim(3), how < 2 ? 0 : RT_LINE);
	}
}

static void a_borrowed_number_leaves_the_real_source_alone(void **state)
{
	struct fake_source real;

	aia_boot(aia_shape(state), CHANNEL("doorbell", "12 11") FINE_GRANULE);
	aia_listen(1, 12, SM_HIGH);
	real = aia.hw.domains[LEVEL_S].sources[12];
	aia_listen(3, 12, SM_RISING);
	aia_listen(3, 11, SM_HIGH);
	ring(1);
	assert_int_equal(aia_claim(1), 0);
	if (!aia.hw.msi)
		assert_int_equal(aia_get(3, REG_IDC(aia.indexes[LEVEL_S][3]) + REG_TOPI),
				 12 << 16 | 1);
	assert_int_equal(aia_claim(3), 12);
	aia_set(3, REG_SOURCECFG(12), SM_INACTIVE);
	assert_int_equal(aia.hw.domains[LEVEL_S].sources[12].target, real.target);
	fake_aia_set_wire(&aia.hw, 12, true);
	assert_int_equal(aia_claim(3), 0);
	assert_int_equal(aia_claim(1), 12);
	fake_aia_set_wire(&aia.hw, 11, true);
	assert_int_equal(aia_claim(3), 11);
}

/* Sources 100 to 97 are a device's, an NMI, another line's and not delegated. */
static void a_carrier_is_no_source_that_is_in_use(void **state)
{
	aia_boot(aia_shape(state),
		 WIRED(high, "100 4") WIRED(alarm, "99 4") CHANNEL(
			 "doorbell",
			 "12 98") "&linux { hspv,nmi-devices = <&alarm>; };"
				  "&maplic { riscv,delegation = <&aplic 1 96 &aplic 98 100>; };"
				  "&config { other { compatible = \"hspv,doorbell\"; hspv,ends = "
				  "<&rt &linux>;"
				  "hspv,sources = <97 11>; }; };");
	assert_memory_equal(soc.t->plan.aia->carriers, ((uint16_t[]){ 96, 98, 95, 94 }), 8);
	aia_listen(3, 12, SM_RISING);
	fake_aia_set_wire(&aia.hw, 96, true);
	assert_int_equal(aia_claim(3), 0);
}

static void a_ring_outlasts_a_restart(void **state)
{
	/* While it is masked, delivered and not claimed, and stopped. */
	for (unsigned int when = 0; when < 3; when++) {
		aia_boot(aia_shape(state), BELL);
		aia_listen(3, RT_LINE, SM_RISING);
		if (!when)
			aia_set(3, REG_CLRIENUM, RT_LINE);
		if (when < 2)
			ring(1);
		aia_stop(RT);
		machine.accesses = 0;
		if (when == 2)
			ring(1);
		assert_int_equal(machine.accesses, 0);
		aia_resume(RT);
		assert_int_equal(aia_claim(3), 0);
		aia_listen(3, RT_LINE, SM_RISING);
		assert_int_equal(aia_claim(3), RT_LINE);
		assert_int_equal(aia_claim(3), 0);
	}
}

static void a_restart_makes_up_no_ring(void **state)
{
	aia_boot(aia_shape(state), BELL);
	aia_listen(3, RT_LINE, SM_RISING);
	aia_listen(1, LINUX_LINE, SM_RISING);
	ring(3);
	assert_int_equal(aia_claim(1), LINUX_LINE);
	aia_stop(RT);
	aia_resume(RT);
	aia_listen(3, RT_LINE, SM_RISING);
	aia_listen(1, LINUX_LINE, SM_RISING);
	assert_int_equal(aia_claim(3) + aia_claim(1), 0);
}

static void a_links_line_is_a_level(void **state)
{
	aia_boot(aia_shape(state), CHANNEL("link", "40 41"));
	aia_listen(3, RT_LINE, SM_HIGH);
	uart(3, NS16550_IER, true, NS16550_IER_RDI);
	uart(1, NS16550_THR, true, 'a');
	assert_true(bit(3, REG_IN_CLRIP, RT_LINE));
	assert_int_equal(aia_claim(3), RT_LINE);
	/* A handler that has only looked is not interrupted again, until it asks to be. */
	uart(3, NS16550_IIR, false, 0);
	uart(3, NS16550_LSR, false, 0);
	assert_int_equal(aia_claim(3), 0);
	aia_set(3, REG_SETIPNUM, RT_LINE);
	assert_int_equal(aia_claim(3), RT_LINE);
	assert_int_equal(uart(3, NS16550_RBR, false, 0), 'a');
	aia_set(3, REG_SETIPNUM, RT_LINE);
	assert_false(bit(3, REG_IN_CLRIP, RT_LINE) || bit(3, REG_SETIP, RT_LINE));
	assert_int_equal(aia_claim(3), 0);
	/* An MSI cannot be taken back. */
	uart(1, NS16550_THR, true, 'b');
	assert_int_equal(bit(3, REG_SETIP, RT_LINE), !aia.hw.msi);
	uart(3, NS16550_RBR, false, 0);
	assert_int_equal(aia_claim(3), aia.hw.msi ? RT_LINE : 0);
}

struct talker {
	unsigned int sent, received;
};

/* Serves one cause, and of that one byte. False if the hart has no interrupt. */
static bool serve_one_cause(unsigned int hart, struct talker *end)
{
	uint8_t cause;

	if (!aia_claim(hart))
		return false;
	cause = uart(hart, NS16550_IIR, false, 0) & 0xf;
	if (cause == NS16550_IIR_RDI)
		assert_int_equal(uart(hart, NS16550_RBR, false, 0), end->received++ % 251);
	else if (cause == NS16550_IIR_MSI)
		uart(hart, NS16550_MSR, false, 0);
	else if (cause == NS16550_IIR_THRI && end->sent < BYTES)
		uart(hart, NS16550_THR, true, (uint8_t)(end->sent++ % 251));
	return true;
}

static void a_driver_that_serves_one_cause_misses_no_byte(void **state)
{
	static const uint32_t lines[] = { 12, LINUX_LINE };
	struct talker ends[2] = { 0 };
	unsigned int steps = 0;
	uint64_t seed = 3;

	aia_boot(aia_shape(state), CHANNEL("link", "12 41"));
	for (unsigned int hart = 1; hart < AIA_HARTS; hart++) {
		aia_listen(hart, lines[aia_owner(hart)], SM_RISING);
		uart(hart, NS16550_IER, true, NS16550_IER_RDI | NS16550_IER_THRI | NS16550_IER_MSI);
	}
	/* At first rt is slow, so that Linux runs out of room. Masking would hide a lost edge. */
	while (ends[RT].received + ends[LINUX].received < 2 * BYTES) {
		unsigned int hart = 1 + random_below(&seed, ++steps < 4000 ? 2 : 3);
		uint32_t line = lines[aia_owner(hart)];

		if (steps > 100000)
			fail_msg("stuck at %u and %u bytes", ends[RT].received,
				 ends[LINUX].received);
		if (!serve_one_cause(hart, &ends[aia_owner(hart)]) || random_below(&seed, 50))
			continue;
		aia_set(hart, REG_CLRIENUM, line);
		serve_one_cause(hart == 3 ? 1 : 3, &ends[!aia_owner(hart)]);
		aia_listen(hart == 3 ? 3 : 3 - hart, line, SM_RISING);
	}
	for (unsigned int hart = 1; hart < AIA_HARTS; hart++)
		for (steps = 0; serve_one_cause(hart, &ends[aia_owner(hart)]);)
			assert_in_range(++steps, 1, 3);
}

static _Alignas(16) uint8_t bytes[2][0x40000];

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	assert_true(address % 0x10000000 + size <= sizeof(*bytes));
	return bytes[address >= RT_END] + address % 0x10000000;
}

/* Serves interrupts until there is none, and returns how many frames that has given. */
static uint32_t receive(struct driver *driver, uint32_t next)
{
	uint32_t count = 0;

	for (unsigned int interrupts = 0; aia_claim(driver->hart);) {
		assert_in_range(++interrupts, 1, 200);
		if (driver_serve(driver) & CAUSE_CONFIG)
			driver_load(driver, VIRTIO_CONFIG + 4);
		for (struct driver_frame frame; (frame = driver_take(driver)).size; count++) {
			assert_true(frame.intact && frame.number == next + count);
			driver_post(driver);
		}
	}
	return count;
}

static void a_network_delivers_every_frame_of_a_burst(void **state)
{
	struct driver ends[] = { { 3, END(RT), RT_BASE, bytes[RT], .size = 64 },
				 { 1, END(LINUX), 0xa0000000, bytes[LINUX], .size = 64 } };
	uint32_t number = 0;

	aia_boot(aia_shape(state), CHANNEL("network", "40 41"));
	machine.port.map = map;
	for (unsigned int end = RT; end <= LINUX; end++) {
		aia_listen(ends[end].hart, RT_LINE + end, SM_RISING);
		driver_start(&ends[end], ALL_FEATURES);
	}
	assert_int_equal(receive(&ends[RT], 0) + receive(&ends[LINUX], 0), 0);
	for (uint32_t burst = 1; burst <= 60; burst += 7) {
		struct driver *from = &ends[burst % 2], *to = &ends[!(burst % 2)];
		uint32_t arrived = 0;

		for (uint32_t i = 0; i < burst; i++)
			driver_queue_frame(from, number + i, FRAME_MAX);
		driver_store(from, VIRTIO_NOTIFY, TX);
		for (uint32_t round = 0; round < burst; round++) {
			arrived += receive(to, number + arrived);
			assert_int_equal(receive(from, 0), 0);
		}
		assert_int_equal(arrived, burst);
		number += burst;
	}
	assert_int_equal(machine.states[1].kicks + machine.states[3].kicks, 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		aia_tests(a_ring_is_one_store_and_no_kick),
		aia_tests(a_closed_line_is_left_alone_and_loses_nothing),
		AIA_TEST(a_line_can_be_aimed_at_a_guest_file, SHAPE_GROUPS, "[groups]"),
		aia_tests(only_its_owner_sets_and_clears_a_line),
		aia_tests(a_borrowed_number_leaves_the_real_source_alone),
		aia_direct_tests(a_carrier_is_no_source_that_is_in_use),
		aia_tests(a_ring_outlasts_a_restart),
		aia_tests(a_restart_makes_up_no_ring),
		aia_tests(a_links_line_is_a_level),
		aia_tests(a_driver_that_serves_one_cause_misses_no_byte),
		aia_tests(a_network_delivers_every_frame_of_a_burst),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
