/* SPDX-License-Identifier: BSD-2-Clause */
/* PolarFire's MPU, from a tree to its registers and back from a violation. */
#include <string.h>

#include "support/soc.h"

#define RT_HAS_GEM0 POLARFIRE WITH_GEM0 "&rt { possible-devices = <&uart1 &gem0>; };"
#define LINUX_HAS_MMC WITH_MMC "&linux { next-addr = <0 0xa0000000>; };"
#define LINUX_BUFFER 0xa0001000UL

/* Both ends of every page in and around RAM. @owner may be nobody. */
static void assert_confined(unsigned int master, unsigned int owner)
{
	for (uint64_t page = 0x7f000000; page < 0xc1000000; page += 0x1000)
		for (uint64_t address = page; address <= page + 0xfff; address += 0xfff)
			if (fake_mpu_rights(&soc.mpu, master, address) !=
			    (owner == HSPV_NOBODY ? 0 : soc_ram_rights(owner, address)))
				fail_msg("master %u differs from its owner at 0x%lx", master,
					 address);
}

static void masters_reach_their_owners_ram_and_no_more(void **state)
{
	(void)state;
	soc_boot(RT_HAS_GEM0 LINUX_HAS_MMC RT_REGION(
		"base = <0 0x91003000>; hspv,size = <0 0x6000>;", 0x08));
	assert_confined(GEM0, RT);
	assert_confined(MMC, LINUX);
	assert_int_equal(fake_mpu_rights(&soc.mpu, GEM0, RT_BASE), HSPV_RW);
	assert_int_equal(fake_mpu_rights(&soc.mpu, GEM0, 0x91008fff), HSPV_R);
	assert_true(fake_mpu_transfer(&soc.mpu, MMC, LINUX_BUFFER, true));
	for (unsigned int master = 0; master < MPU_MASTERS; master++)
		for (unsigned int slot = 0; master != GEM0 && master != MMC && slot < 16; slot++)
			assert_int_equal(soc.mpu.entries[master][slot] >> 56, 0);
}

static void a_guest_cannot_open_the_filter(void **state)
{
	uint64_t value = MPU_ALLOW_ALL;

	(void)state;
	soc_boot(POLARFIRE LINUX_HAS_MMC);
	assert_false(soc_access(1, MPU_BASE + 0x700, 8, true, &value));
	assert_null(hspv_partition_area(&soc.t->plan.partitions[LINUX], MPU_BASE));
	assert_false(fake_mpu_transfer(&soc.mpu, MMC, RT_BASE, true));
}

static void the_remainder_keeps_its_largest_blocks(void **state)
{
	(void)state;
	soc_boot(POLARFIRE LINUX_HAS_MMC WITH_GEM0);
	/* It keeps 512, 128, 128 and 64 MiB of 1007. */
	assert_finding(soc.t, "ram-shrunk", CONFIG_PATH "/linux", "hspv,owns-remainder",
		       "loses 179200 KiB of RAM, as its DMA master mmc has only 4");
	assert_int_equal(soc_ram_rights(LINUX, 0x80200000), 0);
	assert_int_equal(soc_ram_rights(LINUX, 0x88000000), HSPV_RW);
	assert_confined(MMC, LINUX);
	assert_confined(GEM0, LINUX);
}

static void an_entry_in_lost_ram_is_refused_with_one_that_works(void **state)
{
	(void)state;
	soc_plan(POLARFIRE WITH_MMC "&linux { next-addr = <0 0x80200000>; };");
	assert_outcome(soc.t, HSPV_REFUSED);
	assert_finding(soc.t, "bad-entry", CONFIG_PATH "/linux", "next-addr", "<0x0 0x84000000>");
	soc_boot(POLARFIRE WITH_MMC "&linux { next-addr = <0 0x84000000>; };");
}

static void a_fabric_master_is_named_by_a_property(void **state)
{
	(void)state;
	soc_boot(POLARFIRE "&uart1 { hspv,dma-master = \"fic0\", \"fic2\"; };");
	assert_confined(FIC0, RT);
	assert_confined(FIC1, HSPV_NOBODY);
	assert_confined(FIC2, RT);
	assert_null(trees_find(soc.t, "dma-unconfined", "/soc/serial@10010000", "", ""));
}

static void a_locked_entry_is_refused_even_without_an_owner(void **state)
{
	(void)state;
	soc.mpu.entries[USB][3] |= MPU_LOCK;
	assert_outcome(soc_plan(POLARFIRE), HSPV_REFUSED);
	assert_finding(soc.t, "dma-locked", CONFIG_PATH, "",
		       "1 of the 4 windows of DMA master usb");
	assert_int_equal(soc.mpu.entries[FIC0][0], MPU_ALLOW_ALL);
}

static void dropped_writes_are_refused_even_on_an_emulator(void **state)
{
	(void)state;
	soc.mpu.deaf = 1U << TRACE;
	soc_plan(POLARFIRE "&config { hspv,emulated; };");
	assert_false(soc_apply());
	assert_non_null(strstr(soc.refusal, "trace"));
}

static void a_missing_entry_is_refused(void **state)
{
	(void)state;
	soc.mpu.slots[MMC] = 3;
	soc.mpu.entries[MMC][3] = 0;
	soc_plan(POLARFIRE LINUX_HAS_MMC);
	assert_false(soc_apply());
	assert_non_null(strstr(soc.refusal, "mmc"));
}

static void registers_may_read_as_zero_only_on_an_emulator(void **state)
{
	(void)state;
	soc.mpu.reads_zero = true;
	soc_plan(RT_HAS_GEM0);
	assert_false(soc_apply());
	soc_boot(RT_HAS_GEM0 "&config { hspv,emulated; };");
	assert_confined(GEM0, RT);
}

static void a_violation_blocks_and_halts_only_its_owner(void **state)
{
	(void)state;
	soc_boot(RT_HAS_GEM0 LINUX_HAS_MMC "&rtc { hspv,dma-master = \"fic1\"; };");
	assert_false(fake_mpu_transfer(&soc.mpu, MMC, RT_BASE + 8, true));
	assert_int_equal(soc_serve(), 1);
	assert_logged("mmc wrote 0x90000008, owner rt");
	assert_true(!soc_runs(1) && !soc_runs(2) && soc_runs(3));
	assert_false(fake_mpu_transfer(&soc.mpu, MMC, LINUX_BUFFER, false));
	assert_false(fake_mpu_transfer(&soc.mpu, FIC1, LINUX_BUFFER, false));
	assert_int_equal(soc_serve(), 0);
	assert_true(fake_mpu_transfer(&soc.mpu, GEM0, RT_BASE, true));

	assert_false(fake_mpu_transfer(&soc.mpu, GEM0, RT_END, false));
	assert_int_equal(soc_serve(), 1);
	assert_logged("gem0 read 0x91000000");
	assert_false(soc_runs(3));
}

static void a_master_without_an_owner_is_reported_once_and_halts_nobody(void **state)
{
	(void)state;
	soc_boot(POLARFIRE);
	assert_false(fake_mpu_transfer(&soc.mpu, USB, RT_BASE, true));
	assert_int_equal(soc_serve(), 1);
	assert_logged("usb wrote");
	assert_false(fake_mpu_transfer(&soc.mpu, USB, RT_BASE, true));
	assert_int_equal(soc_serve(), 0);
	assert_true(soc_runs(1) && soc_runs(3));
}

static void a_source_that_never_clears_gives_the_hart_back(void **state)
{
	static struct fake_plic unwired;

	(void)state;
	soc_boot(POLARFIRE);
	fake_plic_set_line(soc.mpu.plic, MPU_SOURCE, true);
	soc.mpu.plic = &unwired; /* Another cause holds the line. */
	assert_true(soc_serve() > 1);
	assert_logged("source 99 will not clear");
}

static unsigned int monitors(const char *change)
{
	unsigned int harts = 0;

	assert_outcome(soc_plan(change), HSPV_ACCEPTED);
	hspv_for_each(hart, soc.t->plan.harts, soc.t->plan.hart_count)
		harts |= (unsigned int)hart->monitor << hart->id;
	return harts;
}

#define NO_PARKED_HART "&cpu0 { status = \"disabled\"; };"

static void violations_go_to_a_parked_hart_then_the_remainder_then_the_owner(void **state)
{
	(void)state;
	assert_int_equal(monitors(""), 0);
	assert_int_equal(monitors(RT_HAS_GEM0), 0x1);
	assert_int_equal(monitors(RT_HAS_GEM0 NO_PARKED_HART), 0x6);
	assert_int_equal(monitors(RT_HAS_GEM0 NO_PARKED_HART
				  "/delete-node/ &linux;"
				  "&rt { possible-harts = <&cpu1 &cpu2 &cpu3>; };"),
			 0xe);
	soc_boot(RT_HAS_GEM0 NO_PARKED_HART);
	assert_false(fake_mpu_transfer(&soc.mpu, GEM0, RT_END, false));
	assert_int_equal(soc_serve(), 1);
	assert_true(soc_runs(1) && !soc_runs(3));
}

static void a_block_that_the_filter_does_not_take_is_logged(void **state)
{
	(void)state;
	soc_boot(RT_HAS_GEM0);
	soc.mpu.deaf = 1U << GEM0;
	assert_false(fake_mpu_transfer(&soc.mpu, GEM0, RT_END, true));
	assert_int_equal(soc_serve(), 1);
	assert_logged("rt: the MPU did not take the change to gem0");
	assert_false(soc_runs(3));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(masters_reach_their_owners_ram_and_no_more),
		soc_test(a_guest_cannot_open_the_filter),
		soc_test(the_remainder_keeps_its_largest_blocks),
		soc_test(an_entry_in_lost_ram_is_refused_with_one_that_works),
		soc_test(a_fabric_master_is_named_by_a_property),
		soc_test(a_locked_entry_is_refused_even_without_an_owner),
		soc_test(dropped_writes_are_refused_even_on_an_emulator),
		soc_test(a_missing_entry_is_refused),
		soc_test(registers_may_read_as_zero_only_on_an_emulator),
		soc_test(a_violation_blocks_and_halts_only_its_owner),
		soc_test(a_master_without_an_owner_is_reported_once_and_halts_nobody),
		soc_test(a_source_that_never_clears_gives_the_hart_back),
		soc_test(violations_go_to_a_parked_hart_then_the_remainder_then_the_owner),
		soc_test(a_block_that_the_filter_does_not_take_is_logged),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
