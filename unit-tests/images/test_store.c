/* SPDX-License-Identifier: BSD-2-Clause */
/* The old image beside a manager's new one, and the measurement, in a partition with no key. */
#include "support/install.h"

#define SRST 0x53525354
#define ELF "\177ELF" /* Any image that starts so is refused. */

static uint8_t first[INSTALL_ROOM], second[INSTALL_ROOM], bad[INSTALL_ROOM + 8] = ELF;

/* Leaves rt running the first @size bytes of @first. */
static void boot_with(size_t size)
{
	for (size_t i = 0; i < INSTALL_ROOM; i++) {
		first[i] = (uint8_t)(i % 251 + 1);
		second[i] = (uint8_t)(i % 241 + 2);
	}
	install_plan("", second, INSTALL_ROOM);
	assert_true(install_power_on());
	assert_installed(second, INSTALL_ROOM);
	assert_true(install_image(first, size));
	assert_installed(first, size);
}

static void a_refused_image_leaves_the_old_one_if_both_fit(void **state)
{
	(void)state;
	boot_with(0x800);
	for (uint64_t count = 1; count <= 2; count++) {
		assert_false(install_image(bad, INSTALL_ROOM - 0x800));
		assert_logged("rt: halted (its image is an ELF file");
		assert_int_equal(install_get(HSPV_CONTROL_LAST_FAULT), HSPV_FAULT_START);
		assert_int_equal(install_get(HSPV_CONTROL_IMAGE_SIZE), 0x800);
		assert_int_equal(install_item(HSPV_ITEM_REFUSALS), count);
		assert_int_equal(install_item(HSPV_ITEM_MEASURED), HSPV_MEASURED_NOTHING);
		assert_int_equal(install_item(HSPV_ITEM_DIGEST), 0);
		assert_true(install_start());
		assert_installed(first, 0x800);
	}
}

static void an_image_that_was_overwritten_does_not_come_back(void **state)
{
	(void)state;
	boot_with(0x800);
	memset(bad + INSTALL_ROOM - 0x800, 0x13, 8);
	assert_false(install_image(bad, INSTALL_ROOM - 0x800 + 8));
	assert_int_equal(install_item(HSPV_ITEM_REFUSALS), 0);
	assert_false(install_start());
}

static void a_new_image_of_any_size_arrives_whole_and_is_kept(void **state)
{
	static const size_t sizes[] = { 8,	0x7f8,	0x1808, 0x800, 0x1800,	     0x808,
					0x1ff8, 0x1000, 0x1000, 16,    INSTALL_ROOM, 24 };

	(void)state;
	boot_with(0x100);
	for (size_t i = 0; i < HSPV_COUNT(sizes); i++) {
		const uint8_t *image = i % 2 ? first : second;

		assert_true(install_image(image, sizes[i]));
		assert_installed(image, sizes[i]);
		assert_memory_equal(install.region, image, sizes[i]);
		memset(install.ram, 0, sizeof(install.ram));
		assert_int_equal(sbi(INSTALL_TARGET, SRST, 0, 1, 0).verdict, HSPV_STOP);
		assert_true(install_settle());
		assert_installed(image, sizes[i]);
	}
}

static void a_load_that_is_cut_short_gives_way_to_the_old_image(void **state)
{
	(void)state;
	boot_with(0x100);
	install_stop();
	install_write(second, 0x200);
	assert_true(install_start());
	assert_installed(first, 0x100);
	/* That load is over: its further words must not go to the start of the region. */
	install_stop();
	install_put(HSPV_CONTROL_IMAGE_DATA, UINT64_MAX);
	install_put(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOADED);
	assert_true(install_start());
	assert_installed(first, 0x100);
}

static void an_empty_load_leaves_nothing_to_start(void **state)
{
	(void)state;
	boot_with(0x100);
	assert_false(install_image(second, 0));
}

static void the_log_has_each_new_measurement_once(void **state)
{
	(void)state;
	boot_with(8);
	assert_true(install_image("abcdefgh", 8));
	assert_logged("rt: runs SHA-256 "
		      "9c56cc51b374c3ba189210d5b6d4bf57790d351c96c47c02190ecf1e430635ab, "
		      "signature not checked");
	install_stop();
	assert_logged("halted");
	assert_true(install_start());
	assert_nothing_logged();
}

static void a_manager_reads_no_more_than_the_digests(void **state)
{
	(void)state;
	boot_with(8);
	assert_int_equal(install_item(HSPV_ITEM_MEASURED), HSPV_MEASURED_UNSIGNED);
	assert_int_equal(install_item(HSPV_ITEM(HSPV_ITEM_MEASURED, HSPV_READER, 0)),
			 HSPV_MEASURED_NOTHING);
	for (uint64_t index = 4; index < 32; index++)
		assert_int_equal(install_item(HSPV_ITEM(HSPV_ITEM_DIGEST, 0, index)), 0);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(a_refused_image_leaves_the_old_one_if_both_fit),
		soc_test(an_image_that_was_overwritten_does_not_come_back),
		soc_test(a_new_image_of_any_size_arrives_whole_and_is_kept),
		soc_test(a_load_that_is_cut_short_gives_way_to_the_old_image),
		soc_test(an_empty_load_leaves_nothing_to_start),
		soc_test(the_log_has_each_new_measurement_once),
		soc_test(a_manager_reads_no_more_than_the_digests),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
