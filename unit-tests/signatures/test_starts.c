/* SPDX-License-Identifier: BSD-2-Clause */
/* Each way to start a partition that has a key, and the configurations that would get around it. */
#include "support/install.h"
#include "support/signing.h"

#define SRST 0x53525354
#define KEYED "&rt { hspv,key = \"dev\"; };"
#define PROGRAM(code, key)                                                                         \
	FIT_SOURCE(FIT_PART("code", code, "0x90000000"),                                           \
		   "kernel = \"code\";" FIT_SIGNATURE(key, "2048", "\"kernel\""))
#define RT_PATH CONFIG_PATH "/rt"
#define KEY_PATH "/signature/key-dev"

static _Alignas(8) uint8_t old[FIT_ROOM], new[FIT_ROOM];
static size_t old_size;

static void plan(const char *change)
{
	static char source[SOURCE_SIZE];

	source[0] = '\0';
	source_add(source, "%s" KEYED "%s", signing_key_source("dev", 2048), change);
	old_size = signing_make(old, "-E", PROGRAM("old code", "dev"));
	soc_setup(NULL);
	install_plan(source, old, old_size);
}

static void boot(const char *change)
{
	plan(change);
	assert_true(install_power_on());
	assert_logged(", signed");
	assert_installed("old code", sizeof("old code"));
}

static void spoil(uint8_t *bytes, size_t size, const char *code)
{
	uint8_t *place = memmem(bytes, size, code, strlen(code));

	assert_non_null(place);
	*place ^= 1;
}

static void the_first_start_needs_a_signature(void **state)
{
	(void)state;
	plan("");
	memset(install.region, 0x13, sizeof(install.region));
	assert_false(install_power_on());
	assert_logged("rt: halted (its image is not a signed FIT)");
	assert_int_equal(install.ram[0], 0);
	assert_false(install_start());
	assert_true(install_image(old, old_size));
	assert_int_equal(install_item(HSPV_ITEM_MEASURED), HSPV_MEASURED_SIGNED);
}

static void a_reboot_and_a_restart_after_a_fault_verify_again(void **state)
{
	(void)state;
	for (int fault = 0; fault <= 1; fault++) {
		boot("&rt { hspv,on-fault = \"restart\"; hspv,watchdog-ms = <9>; };");
		/* A property that only the signature protects. */
		spoil(install.region, INSTALL_ROOM, "riscv");
		while (fault && soc_runs(INSTALL_TARGET)) {
			machine.clock = machine.alarm;
			(void)hspv_hart_timer(machine_cpu(INSTALL_TARGET), GUEST_PC);
		}
		if (!fault)
			assert_int_equal(sbi(INSTALL_TARGET, SRST, 0, 1, 0).verdict, HSPV_STOP);
		assert_logged("rt: restarting");
		assert_false(install_settle());
		assert_logged(
			"rt: halted (its image is signed by another key, or has been altered)");
	}
}

static void assert_old_starts_after(size_t size, const char *why)
{
	uint64_t faults = install_get(HSPV_CONTROL_FAULTS);

	assert_true(install_image(new, size));
	assert_logged(why);
	assert_installed("old code", sizeof("old code"));
	assert_int_equal(install_get(HSPV_CONTROL_FAULTS), faults + 1);
	assert_int_equal(install_get(HSPV_CONTROL_LAST_FAULT), HSPV_FAULT_START);
}

static void a_refused_install_starts_the_old_image_again(void **state)
{
	size_t size;

	(void)state;
	boot("");
	memset(new, 0x13, 64);
	assert_old_starts_after(64, "starting the old image, as the new one is not a signed FIT");
	memcpy(new, "\177ELF", 5);
	assert_old_starts_after(64, "is an ELF file");
	size = signing_make(
		new, "", FIT_SOURCE(FIT_PART("code", "new", "0x90000000"), "kernel = \"code\";"));
	assert_old_starts_after(size, "has no signature");
	(void)signing_key("other", 2048);
	assert_old_starts_after(signing_make(new, "", PROGRAM("new code", "other")), "another key");
	size = signing_make(new, "", PROGRAM("new code", "dev"));
	spoil(new, size, "new code");
	assert_old_starts_after(size, "has a wrong hash");
	assert_int_equal(install_item(HSPV_ITEM_REFUSALS), 5);

	spoil(new, size, "oew code");
	assert_true(install_image(new, size));
	assert_installed("new code", sizeof("new code"));
	assert_int_equal(install_item(HSPV_ITEM_REFUSALS), 5);
}

static void try_to_replace_the_image(void)
{
	static uint8_t before[INSTALL_ROOM];
	static const uint8_t zeros[INSTALL_ROOM];

	memcpy(before, install.region, sizeof(before));
	for (int stopped = 0; stopped <= 1; stopped++) {
		install_put(HSPV_CONTROL_IMAGE_DATA, UINT64_MAX);
		install_write(zeros, sizeof(zeros));
		install_put(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOADED);
		assert_memory_equal(install.region, before, sizeof(before));
		install_put(HSPV_CONTROL_COMMAND, HSPV_COMMAND_STOP);
		assert_int_equal(install_get(HSPV_CONTROL_STATE), HSPV_STATE_STOPPING);
	}
}

/* The manager's accesses take the partition's lock, so they also show that the load holds none. */
static void a_manager_cannot_write_between_the_check_and_the_copy(void **state)
{
	(void)state;
	boot("");
	install.before_copy = try_to_replace_the_image;
	assert_false(install_image(new, signing_make(new, "", PROGRAM("new code", "dev"))));
	assert_null(install.before_copy);
	assert_true(install_start());
	assert_installed("new code", sizeof("new code"));
}

static void spoil_the_data(void)
{
	spoil(install.region, INSTALL_ROOM, "old code");
}

static void a_part_that_changes_before_its_copy_is_refused_and_wiped(void **state)
{
	static const uint8_t zeros[sizeof("old code")];

	(void)state;
	plan("");
	install.before_copy = spoil_the_data;
	assert_false(install_power_on());
	assert_logged("its image has a wrong hash");
	assert_memory_equal(install.ram, zeros, sizeof(zeros));
}

static void assert_refused(const char *change, const char *code, const char *node,
			   const char *property)
{
	plan(change);
	assert_outcome(soc.t, HSPV_REFUSED);
	assert_finding(soc.t, code, node, property, "");
}

#define SECOND_REGION(body) "&config {" REGION("second", "base = <0 0x92000000>;" body) "};"
#define SHARED(rights)                                                                             \
	SECOND_REGION("order = <12>; hspv,shared;")                                                \
	"&linux { regions = <&second 0x18>; };"                                                    \
	"&rt { regions = <&rt_ram 0x38 &second " rights ">; };"

static void no_other_way_leads_into_the_partition(void **state)
{
	(void)state;
	assert_refused("&rt { /delete-property/ hspv,image; };", "missing", RT_PATH, "hspv,image");
	assert_refused(SHARED("0x28"), "bad-rights", RT_PATH, "regions");
	assert_refused(SHARED("0x18") "&rt { next-arg1 = <0 0x92000000>; };", "bad-value", RT_PATH,
		       "next-arg1");
	assert_refused(SHARED("0x18") "&rt_ram { base = <0 0x8e000000>; }; &rt { next-arg1 = <0 "
				      "0x8efffff8>; };"
				      "&second { base = <0 0x8f000000>; };",
		       "bad-value", RT_PATH, "next-arg1");
	assert_refused(SECOND_REGION("order = <20>;") "&rt { hspv,paged = <&rt_ram &second>; };",
		       "not-supported", RT_PATH, "hspv,paged");
	boot(SHARED("0x18"));
}

static void only_a_whole_strong_key_is_taken(void **state)
{
	static const char *const changes[][2] = {
		{ "/delete-property/ rsa,modulus;", "rsa,modulus" },
		{ "rsa,modulus = <0x80000001>;", "rsa,modulus" },
		{ "rsa,modulus = /incbin/(\"" HSPV_DTC "\", 0, 516);", "rsa,modulus" },
		{ "rsa,exponent = <0 1>;", "rsa,exponent" },
		{ "algo = \"sha1,rsa2048\";", "algo" },
	};
	static char source[SOURCE_SIZE];

	(void)state;
	for (size_t i = 0; i < HSPV_COUNT(changes); i++) {
		source[0] = '\0';
		source_add(source, "&{" KEY_PATH "} { %s };", changes[i][0]);
		assert_refused(source, "bad-value", KEY_PATH, changes[i][1]);
	}
	assert_refused("&rt { hspv,key = \"de\"; };", "bad-reference", RT_PATH, "hspv,key");
	assert_refused("&{/signature} { dev { }; };", "bad-reference", RT_PATH, "hspv,key");
	assert_refused("/ { /delete-node/ signature; };", "bad-reference", RT_PATH, "hspv,key");
	boot("&rt { hspv,key = \"key-dev\"; };");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_first_start_needs_a_signature),
		cmocka_unit_test(a_reboot_and_a_restart_after_a_fault_verify_again),
		cmocka_unit_test(a_refused_install_starts_the_old_image_again),
		cmocka_unit_test(a_manager_cannot_write_between_the_check_and_the_copy),
		cmocka_unit_test(a_part_that_changes_before_its_copy_is_refused_and_wiped),
		cmocka_unit_test(no_other_way_leads_into_the_partition),
		cmocka_unit_test(only_a_whole_strong_key_is_taken),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
