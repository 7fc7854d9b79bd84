/* SPDX-License-Identifier: BSD-2-Clause */
/* The page of the K1 and K3 that has both the devices' clocks and the harts' power and vectors. */
#include "support/machine.h"
#include "support/soc.h"

#define PAGE 0xd4282000UL
#define APMU 0xd4282800UL
#define VECTORS 0xd4282c00UL
#define SD_CLOCK (APMU + 0x54)
#define JUNK 0x5a5a5a5aU
#define WITH_APMU                                                                                  \
	"/ { apmu: apmu@d4282800 { reg = <0 0xd4282800 0 0x400>; };"                               \
	"pll@d4090000 { reg = <0 0xd4090000 0 0x1000>; }; };"
#define K1 "/ { compatible = \"spacemit,k1\"; };" WITH_APMU
#define K3 "/ { compatible = \"spacemit,k3\"; };" WITH_APMU

static uint32_t page[1024];

static bool registers(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	(void)state;
	if (store)
		page[offset / 4] = (uint32_t)*value;
	*value = page[offset / 4];
	return width == 4;
}

static int setup(void **state)
{
	soc_setup(state);
	memset(page, 0x5a, sizeof(page));
	/* In place of PolarFire's MPU, as the last device answers at every high address. */
	machine.bus[0] = (struct fake_device){ { PAGE, PAGE + sizeof(page) }, registers, NULL };
	return 0;
}

static uint32_t word(uint64_t address)
{
	return page[(address - PAGE) / 4];
}

/* By the K1's manual and SpacemiT's OpenSBI: idle, wake-up, reset and clock registers. */
static const struct hspv_range of_harts[] = {
	{ 0x000, 0x020 }, { 0x0e4, 0x0ec }, { 0x100, 0x104 }, { 0x120, 0x168 },
	{ 0x208, 0x23c }, { 0x300, 0x37c }, { 0x388, 0x398 },
};

static void check_that_only_devices_are_controlled(void)
{
	uint64_t value = 0;

	for (uint64_t address = APMU; address < VECTORS; address += 4) {
		value = ~JUNK;
		assert_true(soc_access(1, address, 4, true, &value));
	}
	assert_int_equal(word(SD_CLOCK), ~JUNK);
	hspv_for_each(range, of_harts, HSPV_COUNT(of_harts))
		for (uint64_t offset = range->base; offset < range->end; offset += 4)
			assert_int_equal(word(APMU + offset), JUNK);
	/* Linux reads the harts' clock rate. */
	assert_true(soc_access(1, APMU + 0x38c, 4, false, &value));
	assert_int_equal(value, JUNK);
	assert_false(soc_access(1, VECTORS + 0x1b0, 4, true, &value));
	assert_false(soc_access(3, SD_CLOCK, 4, true, &value));
}

static void no_store_reaches_a_hart_of_the_k1(void **state)
{
	(void)state;
	soc_boot(K1);
	check_that_only_devices_are_controlled();
}

static void no_store_reaches_a_hart_of_the_k3(void **state)
{
	(void)state;
	soc_boot(K3);
	check_that_only_devices_are_controlled();
	assert_finding(soc.t, "assumed", "/", "compatible", "second address");
}

/* With so fine a granule, no other rule keeps the APMU from a PMP entry. */
static struct planned *plan_finely(const char *change)
{
	struct planned *t = soc_plan(change);

	t->input.pmp_granule = 4;
	trees_run(t);
	return t;
}

static void no_partition_gets_them_directly(void **state)
{
	(void)state;
	assert_true(hspv_partition_area(&plan_finely(K1)->plan.partitions[LINUX], APMU)->mediated);
	assert_finding(plan_finely(K1 "&rt { hspv,direct-devices = <&apmu>; };"), "not-direct",
		       "/apmu@d4282800", "reg", "serves every partition");
	assert_finding(
		plan_finely(K1 RT_REGION("base = <0 0xd4282800>; order = <10>; mmio;", 0x18)),
		"firmware-overlap", CONFIG_PATH "/extra", "base", "mediated");
	assert_finding(soc_plan(K3 RT_REGION("base = <0 0xd8500000>; order = <12>; mmio;", 0x18)),
		       "firmware-overlap", CONFIG_PATH "/extra", "base", "interconnect");
	assert_finding(soc_plan(K1 RT_REGION("base = <0 0xc0800000>; order = <12>; mmio;", 0x18)),
		       "firmware-overlap", CONFIG_PATH "/extra", "base", "real-time core");
}

static void what_is_not_filtered_is_named(void **state)
{
	(void)state;
	assert_finding(soc_plan(K1), "shared-control", "/pll@d4090000", "", "linux sets the PLLs");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(no_store_reaches_a_hart_of_the_k1, setup),
		cmocka_unit_test_setup(no_store_reaches_a_hart_of_the_k3, setup),
		cmocka_unit_test_setup(no_partition_gets_them_directly, setup),
		cmocka_unit_test_setup(what_is_not_filtered_is_named, setup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
