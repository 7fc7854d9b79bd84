/* SPDX-License-Identifier: BSD-2-Clause */
/* The RISC-V IOMMU's tables, as a model of the hardware reads them. */
#include "support/soc.h"

#define RT_ID 0x123456
/* Linux's IDs start and end inside a leaf, and cross a table of the middle level. */
#define MASTERS                                                                                    \
	WITH_IOMMU "&uart1 { iommus = <&iommu 0x123456>; };"                                       \
		   "&rtc { iommu-map = <0 &iommu 9 0x10000>; };"
#define LINUX_BUFFER 0xa0001000UL

static void assert_confined(uint32_t id, unsigned int owner, uint64_t from, uint64_t to)
{
	for (uint64_t address = from; address < to; address += 0x1000)
		if (fake_iommu_rights(&soc.iommu, id, address) != soc_ram_rights(owner, address))
			fail_msg("device 0x%x differs from its owner at 0x%lx", id, address);
}

static void check_tables(void)
{
	soc_boot(MASTERS RT_REGION(
		"base = <0 0x911ff000>; hspv,size = <0 0x403000>;",
		0x08) "/ { high { device_type = \"memory\"; reg = <0x80 0x3ffff000 0 0x40002000>; "
		      "}; };"
		      "&config { hspv,pmp-entries = <16>; hspv,firmware-size = <0x200000>; };");
	assert_confined(RT_ID, RT, 0x7f000000, 0xc1000000);
	assert_confined(9, LINUX, 0x7f000000, 0xc1000000);
	assert_confined(9, LINUX, 0x803f000000, 0x8081000000);
	assert_int_equal(fake_iommu_rights(&soc.iommu, RT_ID, 0x911ff000), HSPV_R);
	assert_int_equal(fake_iommu_rights(&soc.iommu, 9, 0x8080000000), HSPV_RW);
	for (uint32_t id = 0; id < 0x130000; id++) {
		assert_int_equal(fake_iommu_rights(&soc.iommu, id, LINUX_BUFFER),
				 id >= 9 && id < 0x10009 ? HSPV_RW : 0);
		assert_int_equal(fake_iommu_rights(&soc.iommu, id, RT_BASE),
				 id == RT_ID ? HSPV_RW : 0);
	}
}

static void short_contexts_map_each_device_to_its_owners_ram(void **state)
{
	(void)state;
	check_tables();
}

static void long_contexts_map_each_device_to_its_owners_ram(void **state)
{
	(void)state;
	soc.iommu.registers[0] |= IOMMU_MSI_FLAT;
	check_tables();
}

static void a_shallow_directory_serves_the_ids_that_it_can(void **state)
{
	for (unsigned int levels = 1; levels <= 2; levels++) {
		soc_setup(state);
		soc.iommu.levels = levels;
		soc_boot(WITH_IOMMU "&uart1 { iommus = <&iommu 8>; };");
		assert_int_equal(fake_iommu_rights(&soc.iommu, 8, RT_BASE), HSPV_RW);
		assert_int_equal(fake_iommu_rights(&soc.iommu, 0x10008, RT_BASE), 0);
	}
}

static void with_no_master_everything_is_blocked(void **state)
{
	(void)state;
	soc_boot(WITH_IOMMU);
	assert_false(fake_iommu_transfer(&soc.iommu, 0, LINUX_BUFFER, false));
	assert_int_equal(soc_serve(), 1);
	assert_logged("unknown device");
	assert_true(soc_runs(1) && soc_runs(3));
}

static void an_iommu_that_cannot_confine_is_refused(void **state)
{
	/* fctl, ddtp, cqb, cqt, fqb, cqcsr and fqcsr drop writes; last, Sv39x4 is missing. */
	static const uint64_t deaf[] = { 0x08, 0x10, 0x18, 0x24, 0x28, 0x48, 0x4c, 0 };

	soc_plan(MASTERS);
	hspv_for_each(offset, deaf, HSPV_COUNT(deaf)) {
		soc_setup(state);
		soc.iommu.deaf = *offset;
		if (!*offset)
			soc.iommu.registers[0] &= ~IOMMU_SV39X4;
		if (soc_apply())
			fail_msg("applied in spite of register 0x%lx", *offset);
	}
}

static void a_burst_of_violations_halts_only_its_owner(void **state)
{
	unsigned int invalidations;

	(void)state;
	soc_boot(MASTERS);
	invalidations = soc.iommu.invalidations;
	for (unsigned int i = 0; i < 300; i++)
		assert_false(fake_iommu_transfer(&soc.iommu, 0x100, RT_BASE + i, true));
	assert_int_equal(soc_serve(), 1);
	assert_logged("/soc/rtc@10020000 wrote 0x90000000, owner rt");
	assert_true(!soc_runs(1) && !soc_runs(2) && soc_runs(3));
	assert_true(soc.iommu.invalidations > invalidations);
	for (uint32_t id = 9; id < 0x10009; id++)
		assert_false(fake_iommu_transfer(&soc.iommu, id, LINUX_BUFFER, false));
	assert_int_equal(soc_serve(), 0);
	assert_nothing_logged();
	assert_true(fake_iommu_transfer(&soc.iommu, RT_ID, RT_BASE, true));

	/* The queue overflowed, and must work again. */
	assert_false(fake_iommu_transfer(&soc.iommu, RT_ID, RT_END, false));
	assert_int_equal(soc_serve(), 1);
	assert_logged("read 0x91000000, owner linux");
	assert_false(soc_runs(3));
}

static void a_master_reaches_no_device_even_of_its_owner(void **state)
{
	(void)state;
	soc_boot(MASTERS RT_REGION("base = <0 0x30000000>; order = <12>; mmio;", 0x18));
	assert_int_equal(fake_iommu_rights(&soc.iommu, RT_ID, 0x30000000), 0);
}

static void two_owners_share_no_device_id(void **state)
{
	(void)state;
	soc_plan(WITH_IOMMU "&uart1 { iommus = <&iommu 8>; }; &rtc { iommus = <&iommu 8>; };");
	assert_outcome(soc.t, HSPV_REFUSED);
	assert_finding(soc.t, "device-conflict", "/soc/rtc@10020000", "iommus", "of rt");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(short_contexts_map_each_device_to_its_owners_ram),
		soc_test(long_contexts_map_each_device_to_its_owners_ram),
		soc_test(a_shallow_directory_serves_the_ids_that_it_can),
		soc_test(with_no_master_everything_is_blocked),
		soc_test(an_iommu_that_cannot_confine_is_refused),
		soc_test(a_burst_of_violations_halts_only_its_owner),
		soc_test(a_master_reaches_no_device_even_of_its_owner),
		soc_test(two_owners_share_no_device_id),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
