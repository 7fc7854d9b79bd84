/* SPDX-License-Identifier: BSD-2-Clause */
/* Networks and doorbells. Each end works only on an interrupt, so one that is lost stalls the run.
 */
#include "aia.h"
#include "base/sbi.h"
#include "harts.h"
#include "support/driver.h"
#include "support/random_system.h"

#define WORD 2
#define GOAL 40U
#define COUNTED 0x10000U /* The number of the first frame after Linux's last reboot. */
#define FRAME_SIZE 30U

static struct run {
	unsigned int reboots;		   /* That Linux has yet to make. */
	uint32_t listening[MACHINE_HARTS]; /* The start of its partition in which it began to. */
	uint32_t driven[2];		   /* The same, for a partition's driver. */
	uint32_t sent[2], next[2], received[2];
	struct driver drivers[2];
} run;

static unsigned int owner_of(unsigned int hart)
{
	return machine.harts[hart].owner;
}

static uint32_t start_of(unsigned int owner)
{
	return machine.runtime->guests[owner].starts;
}

static bool is_boot_hart(unsigned int hart)
{
	return hart == LINUX_HART || hart == RT_HART;
}

/* Returns whether the hart had yet to do that in this start. */
static bool listen(unsigned int hart)
{
	unsigned int source = LINK_SOURCE(owner_of(hart));

	if (run.listening[hart] == start_of(owner_of(hart)))
		return false;
	run.listening[hart] = start_of(owner_of(hart));
	if (machine.plan.aia) {
		aia_guest_listen(source);
		return true;
	}
	guest_store(PRIORITY(source), WORD, 1);
	guest_store(ENABLE(hart, source), WORD, 1U << source % 32);
	return true;
}

static void start_others(unsigned int hart)
{
	for (unsigned int other = LINUX_HART_2; hart == LINUX_HART && other < RT_HART; other++)
		guest_call(HSPV_SBI_HSM, 0, other, LINUX_RAM);
}

/* If the hart has an interrupt, calls @handler between its claim and its completion. */
static bool take_interrupt(unsigned int hart, void (*handler)(unsigned int hart))
{
	uint64_t source;

	if (machine.plan.aia && aia_guest_claim()) {
		handler(hart);
		return true;
	}
	if (!(harts.at[hart].pending & HSPV_PENDING_EXTERNAL))
		return false;
	source = guest_load(CLAIM(hart), WORD);
	if (source) {
		handler(hart);
		guest_store(CLAIM(hart), WORD, source);
	}
	return true;
}

static void receive(unsigned int hart)
{
	unsigned int owner = owner_of(hart);
	struct driver *driver = &run.drivers[owner], mine = *driver;
	struct driver_frame frame;

	mine.hart = hart;
	driver_serve(&mine);
	while ((frame = driver_take(driver)).size) {
		expect(frame.intact && frame.size == FRAME_SIZE && frame.number >= run.next[owner]);
		expect(frame.number < COUNTED || frame.number == COUNTED + run.received[owner]++);
		run.next[owner] = frame.number + 1;
		driver_post(driver);
		if (!driver->queues[RX]->used_flags)
			driver_store(&mine, VIRTIO_NOTIFY, RX);
	}
}

static enum hspv_verdict exchange_frames(unsigned int hart)
{
	unsigned int owner = owner_of(hart);
	struct driver *driver = &run.drivers[owner];
	bool settled = !run.reboots &&
		       machine.runtime->guests[MACHINE_LINUX].state == HSPV_STATE_RUNNING &&
		       run.driven[MACHINE_LINUX] == start_of(MACHINE_LINUX) &&
		       run.driven[MACHINE_RT];

	if (is_boot_hart(hart) && run.driven[owner] != start_of(owner)) {
		driver_start(driver, scheduler_pick(2) ? ALL_FEATURES : F_MAC);
		run.driven[owner] = start_of(owner);
		start_others(hart);
	} else if (listen(hart) || take_interrupt(hart, receive)) {
		harts.done |=
			run.received[MACHINE_LINUX] == GOAL && run.received[MACHINE_RT] == GOAL;
	} else if (hart == LINUX_HART && run.reboots && !scheduler_pick(20)) {
		run.driven[owner] = 0;
		run.reboots--;
		return guest_call(HSPV_SBI_SRST, 0, 1, 0);
	} else if (is_boot_hart(hart) && run.sent[owner] < (settled ? COUNTED + GOAL : 5 * GOAL) &&
		   driver_outstanding(driver, TX) < driver->size) {
		run.sent[owner] = HSPV_MAX(run.sent[owner], settled ? COUNTED : 0);
		driver_send(driver, run.sent[owner]++, FRAME_SIZE);
	} else {
		scheduler_yield();
	}
	return HSPV_RESUME;
}

static void a_network_loses_no_frame_and_no_interrupt_between_reboots(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < random_case_count(150); seed++) {
		run = (struct run){ .reboots = (unsigned int)(seed % 3) };
		for (unsigned int owner = 0; owner < 2; owner++) {
			uint64_t ram = (owner == MACHINE_RT ? RT_RAM : LINUX_RAM) + 0x1000;

			run.drivers[owner] =
				(struct driver){ .hart = owner == MACHINE_RT ? RT_HART : LINUX_HART,
						 .device = LINK_BASE,
						 .ram = ram,
						 .bytes = machine_ram(ram),
						 .size = (uint16_t)(8 >> seed / 3 % 4) };
		}
		harts_run_with(HSPV_CHANNEL_NETWORK, seed, 0, exchange_frames);
		assert_int_equal(start_of(MACHINE_LINUX), 1 + seed % 3);
	}
}

/* The counts stand for a shared region. */
static void hear(unsigned int hart)
{
	run.received[owner_of(hart)] = run.sent[!owner_of(hart)];
	scheduler_preempt();
}

static enum hspv_verdict ring(unsigned int hart)
{
	unsigned int owner = owner_of(hart);

	if (listen(hart)) {
		start_others(hart);
	} else if (take_interrupt(hart, hear)) {
		harts.done |=
			run.received[MACHINE_LINUX] == GOAL && run.received[MACHINE_RT] == GOAL;
	} else if (run.sent[owner] < GOAL && run.sent[owner] < run.received[!owner] + 2) {
		run.sent[owner]++;
		guest_store(LINK_BASE, WORD, 0);
	} else {
		scheduler_yield();
	}
	return HSPV_RESUME;
}

static void a_doorbell_loses_no_ring(void **state)
{
	(void)state;
	for (uint64_t seed = 0; seed < random_case_count(150); seed++) {
		run = (struct run){ 0 };
		harts_run_with(HSPV_CHANNEL_DOORBELL, seed, 0, ring);
		assert_int_equal(run.received[MACHINE_RT], GOAL);
	}
}

static int with_aplic(void **state)
{
	(void)state;
	harts_prepare = aia_in_direct_mode;
	return 0;
}

static int with_imsics(void **state)
{
	(void)state;
	harts_prepare = aia_in_msi_mode;
	return 0;
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(a_network_loses_no_frame_and_no_interrupt_between_reboots),
		cmocka_unit_test(a_doorbell_loses_no_ring),
	};
	int failed = cmocka_run_group_tests_name("PLIC", tests, NULL, NULL);

	failed += cmocka_run_group_tests_name("APLIC in direct mode", tests, with_aplic, NULL);
	return failed + cmocka_run_group_tests_name("APLIC in MSI mode", tests, with_imsics, NULL);
}
