/* SPDX-License-Identifier: BSD-2-Clause */
/* The reset pins of the FU540 and FU740, and the FU540's OTP. */
#include "support/machine.h"
#include "support/soc.h"

#define GPIO_BASE 0x10060000UL
#define OTP_BASE 0x10070000UL
#define WITH_GPIO                                                                                  \
	"&soc { gpio: gpio@10060000 { compatible = \"sifive,gpio0\"; reg = <0x10060000 0x1000>;"   \
	"gpio-controller; #gpio-cells = <2>; }; };"                                                \
	"/ { restart { compatible = \"gpio-restart\"; gpios = <&gpio 10 1>; };"                    \
	"off { compatible = \"gpio-poweroff\"; gpios = <&gpio 2 0>; }; };"
#define UNLEASHED "/ { compatible = \"sifive,fu540\"; };" WITH_GPIO
#define UNMATCHED "/ { compatible = \"sifive,fu740\"; };" WITH_GPIO
#define RESTART (1U << 10) /* Active low. */
#define OFF (1U << 2)	   /* Active high. */

enum {
	OUTPUT_ENABLE = 2,
	OUTPUT_VALUE = 3,
	OUTPUT_XOR = 16,
	REGISTERS
};

static uint32_t gpio[REGISTERS], otp[REGISTERS];

static bool registers(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	uint32_t *words = state, levels;

	if (width != 4 || offset >= sizeof(gpio))
		return false;
	if (store)
		words[offset / 4] = (uint32_t)*value;
	*value = words[offset / 4];
	/* The board would be gone. */
	levels = gpio[OUTPUT_VALUE] ^ gpio[OUTPUT_XOR];
	assert_int_equal(gpio[OUTPUT_ENABLE] & ((~levels & RESTART) | (levels & OFF)), 0);
	return true;
}

static int setup(void **state)
{
	soc_setup(state);
	memset(gpio, 0, sizeof(gpio));
	memset(otp, 0x5a, sizeof(otp));
	machine_attach(GPIO_BASE, 0x1000, registers, gpio);
	machine_attach(OTP_BASE, 0x1000, registers, otp);
	return 0;
}

static void store(unsigned int index, uint64_t value)
{
	assert_true(soc_access(1, GPIO_BASE + 4UL * index, 4, true, &value));
}

static void the_other_pins_work(void **state)
{
	uint64_t value = 0;

	(void)state;
	soc_boot(UNMATCHED);
	assert_null(trees_find(soc.t, "reset-path", "/restart", "", ""));
	assert_null(trees_find(soc.t, "reset-path", "/off", "", ""));
	assert_true(hspv_partition_area(&soc.t->plan.partitions[1], GPIO_BASE)->mediated);
	/* As Linux's drivers of the two pins start: the idle level, and then the output. */
	store(OUTPUT_VALUE, ~OFF);
	for (unsigned int index = 0; index < REGISTERS; index++) {
		if (index == OUTPUT_VALUE)
			continue;
		store(index, UINT32_MAX);
		assert_int_equal(gpio[index], ~(RESTART | OFF));
	}
	store(REGISTERS, UINT32_MAX);
	assert_true(soc_access(1, GPIO_BASE + 4UL * OUTPUT_VALUE, 4, false, &value));
	assert_int_equal((uint32_t)value, ~OFF);
	assert_false(soc_access(1, GPIO_BASE + 4UL * OUTPUT_ENABLE, 8, true, &value));
	assert_false(soc_access(3, GPIO_BASE, 4, true, &value));
	assert_true(soc_runs(1));
}

/* As U-Boot's driver does. */
static void enabling_an_active_pin_is_a_reboot(void **state)
{
	(void)state;
	soc_boot(UNLEASHED);
	store(OUTPUT_ENABLE, RESTART);
	assert_logged("linux: halted (reboot through a GPIO, but it has no hspv,image");
	assert_true(!soc_runs(1) && soc_runs(3));
}

static void activating_the_power_pin_is_a_shutdown(void **state)
{
	(void)state;
	soc_boot(UNMATCHED);
	store(OUTPUT_ENABLE, OFF);
	assert_true(soc_runs(1));
	store(OUTPUT_VALUE, OFF);
	assert_logged("linux: halted (shutdown through a GPIO)");
	assert_true(!soc_runs(1) && soc_runs(3));
}

static void a_pin_that_an_earlier_stage_drives_stays_as_it_is(void **state)
{
	(void)state;
	gpio[OUTPUT_ENABLE] = gpio[OUTPUT_XOR] = RESTART;
	soc_boot(UNLEASHED);
	store(OUTPUT_VALUE, RESTART | 1);
	store(OUTPUT_XOR, 0);
	assert_int_equal(gpio[OUTPUT_VALUE], 1);
}

static void what_is_asked_for_stays_direct_and_draws_the_warning(void **state)
{
	static const char *const cases[][2] = {
		{ UNLEASHED "&linux { possible-devices = <&gpio>; };", "linux" },
		{ UNLEASHED "&rt { hspv,direct-devices = <&gpio>; };", "rt" },
		{ UNLEASHED RT_REGION("base = <0 0x10060000>; order = <12>; mmio;", 0x18), "rt" },
		{ UNLEASHED RT_REGION("base = <0 0x10060000>; order = <12>; mmio; hspv,shared;",
				      0x18) "&linux { regions = <&extra 0x18>; };",
		  "rt" },
		{ UNLEASHED "&gpio { compatible = \"other,gpio\"; };", "linux" },
	};

	(void)state;
	for (size_t i = 0; i < HSPV_COUNT(cases); i++) {
		assert_outcome(soc_plan(cases[i][0]), HSPV_ACCEPTED);
		assert_finding(soc.t, "reset-path", "/restart", "", cases[i][1]);
		assert_int_equal(soc.t->plan.setting_count, 0);
	}
	soc_plan(UNLEASHED "&soc { more: gpio@10061000 { compatible = \"sifive,gpio0\";"
			   "reg = <0x10061000 0x1000>; }; }; &{/off} { gpios = <&more 2 0>; };");
	assert_finding(soc.t, "reset-path", "/off", "", "linux");
	assert_outcome(soc_plan(UNLEASHED "&linux { system-reset-allowed; };"), HSPV_ACCEPTED);
	assert_int_equal(soc.t->plan.setting_count, 0);
}

static void an_otp_that_the_tree_omits_is_blank_for_the_remainder(void **state)
{
	uint64_t value = 1;

	(void)state;
	soc_boot(UNLEASHED);
	assert_true(soc_access(1, OTP_BASE, 4, true, &value));
	assert_true(soc_access(1, OTP_BASE, 4, false, &value));
	assert_int_equal(value, 0);
	assert_int_equal(otp[0], 0x5a5a5a5a);
	assert_false(soc_access(3, OTP_BASE, 4, false, &value));
	assert_false(soc_access(1, OTP_BASE + 0x1000, 4, false, &value));
}

static void any_other_otp_is_denied(void **state)
{
	uint64_t value = 0;

	soc_boot(UNLEASHED "&soc { otp: otp@10070000 { reg = <0x10070000 0x1000>; }; };"
			   "&rt { possible-devices = <&otp>; };");
	assert_false(soc_access(1, OTP_BASE, 4, false, &value));
	setup(state);
	soc_boot(UNMATCHED);
	assert_false(soc_access(1, OTP_BASE, 4, false, &value));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(the_other_pins_work, setup),
		cmocka_unit_test_setup(enabling_an_active_pin_is_a_reboot, setup),
		cmocka_unit_test_setup(activating_the_power_pin_is_a_shutdown, setup),
		cmocka_unit_test_setup(a_pin_that_an_earlier_stage_drives_stays_as_it_is, setup),
		cmocka_unit_test_setup(what_is_asked_for_stays_direct_and_draws_the_warning, setup),
		cmocka_unit_test_setup(an_otp_that_the_tree_omits_is_blank_for_the_remainder,
				       setup),
		cmocka_unit_test_setup(any_other_otp_is_denied, setup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
