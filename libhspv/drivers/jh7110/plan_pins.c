/* SPDX-License-Identifier: BSD-2-Clause */
/* The system pin controller, which can connect any of 64 GPIOs to any device's signal. */
#include "drivers/jh7110/plan.h"

/* Arrays of bytes. Two choose each GPIO's signals, and the third each input signal's GPIO. */
#define OUTPUT_ENABLES 0x000U
#define OUTPUTS 0x040U
#define INPUTS 0x080U
#define FIRST_GPIO_INPUT 2U /* 0 and 1 are constants. */
#define NO_INPUT 0xffU

#define PAD(gpio) (JH7110_PINS + 0x120U + 4U * (gpio))
#define PAD_INPUT 0x01U
#define PAD_DRIVE 0x06U
#define PAD_PULL_UP 0x08U
#define PAD_PULL_DOWN 0x10U
#define PAD_BIAS (PAD_PULL_UP | PAD_PULL_DOWN)
#define PAD_FAST 0x20U
#define PAD_SCHMITT 0x40U

/* Groups and pins, over all devices. A board has about a hundred. */
#define MAX_STEPS 4096U

/* The bits of a pad's register that a pin group sets, and their values. */
struct pad {
	uint32_t mask, value;
};

/*
 * A function other than 0 takes a GPIO away from the arrays above. GPIOs 0 to 5 have no other. In
 * each run the GPIOs from @first on have @width bits each, from bit @shift of the register @offset.
 */
static const struct function_run {
	uint8_t first, shift, width;
	uint16_t offset;
} function_runs[] = {
	{ 55, 6, 3, 0x2ac },  { 52, 0, 2, 0x2ac }, { 41, 0, 3, 0x2a8 }, { 36, 17, 3, 0x2a4 },
	{ 35, 15, 2, 0x2a4 }, { 30, 0, 3, 0x2a4 }, { 20, 0, 3, 0x2a0 }, { 10, 2, 3, 0x29c },
	{ 7, 2, 3, 0x2b0 },   { 6, 0, 2, 0x2b0 },
};

static const struct pad_flag {
	const char *property;
	uint8_t mask, value;
} pad_flags[] = {
	{ "bias-disable", PAD_BIAS, 0 },
	{ "bias-pull-down", PAD_BIAS, PAD_PULL_DOWN },
	{ "bias-pull-up", PAD_BIAS, PAD_PULL_UP },
	{ "input-disable", PAD_INPUT, 0 },
	{ "input-enable", PAD_INPUT, PAD_INPUT },
	{ "input-schmitt-disable", PAD_SCHMITT, 0 },
	{ "input-schmitt-enable", PAD_SCHMITT, PAD_SCHMITT },
};

static void change(struct pad *pad, uint32_t mask, uint32_t value)
{
	pad->mask |= mask;
	pad->value = (pad->value & ~mask) | value;
}

static struct pad read_pad(const struct hspv_node *group)
{
	uint32_t milliamperes = hspv_node_u32(group, "drive-strength", 0);
	/* The steps are 2, 4, 8 and 12 mA. */
	uint32_t step = (uint32_t)((milliamperes > 2) + (milliamperes > 4) + (milliamperes > 8));
	struct pad pad = { 0 };

	hspv_for_each(flag, pad_flags, HSPV_COUNT(pad_flags))
		if (hspv_prop(group, flag->property))
			change(&pad, flag->mask, flag->value);
	if (hspv_prop(group, "drive-strength"))
		change(&pad, PAD_DRIVE, step << 1);
	if (hspv_prop(group, "slew-rate"))
		change(&pad, PAD_FAST, hspv_node_u32(group, "slew-rate", 0) ? PAD_FAST : 0);
	return pad;
}

/* Keeps a byte of the arrays. @field has the bits of that byte that are in use. */
static void keep_byte(struct jh7110_planner *j, uint32_t offset, uint32_t field, uint32_t value)
{
	uint32_t address = JH7110_PINS + offset / 4 * 4, shift = 8 * (offset % 4);

	hspv_jh7110_keep(j, address, 0xffU << shift, field << shift, value << shift);
}

static void keep_function(struct jh7110_planner *j, uint32_t gpio)
{
	hspv_for_each(run, function_runs, HSPV_COUNT(function_runs)) {
		if (gpio >= run->first) {
			uint32_t shift = run->shift + run->width * (gpio - run->first);
			uint32_t mask = ((1U << run->width) - 1) << shift;

			hspv_jh7110_keep(j, JH7110_PINS + run->offset, mask, mask, 0);
			return;
		}
	}
}

/* The output is chosen before it is enabled, so that the pin shows no other signal meanwhile. */
static void keep_gpio(struct jh7110_planner *j, uint32_t gpio, struct pad pad, uint32_t output,
		      uint32_t enable)
{
	/* One bit of the syscon chooses 3.3 V or 1.8 V for a whole bank of GPIOs. */
	uint32_t bank = gpio >= 36 ? 1 : gpio >= 21 ? 0 : gpio >= 7 ? 3 : 2;

	hspv_jh7110_keep(j, PAD(gpio), UINT32_MAX, pad.mask, pad.value);
	keep_byte(j, OUTPUTS + gpio, 0x7f, output);
	keep_byte(j, OUTPUT_ENABLES + gpio, 0x3f, enable);
	keep_function(j, gpio);
	hspv_jh7110_keep(j, JH7110_SYSCON + 0xc, 1U << bank, 0, 0);
}

bool hspv_jh7110_keep_gpio(struct jh7110_planner *j, uint32_t gpio)
{
	if (gpio < JH7110_GPIO_COUNT)
		keep_gpio(j, gpio, (struct pad){ 0 }, 0, 0);
	return gpio < JH7110_GPIO_COUNT;
}

/* Records that the node wants the GPIO or input signal @number, and warns if another owner does. */
static void note_user(struct jh7110_planner *j, struct jh7110_user *user, const char *what,
		      uint32_t number)
{
	struct hspv_planner *p = j->p;

	if (user->node && user->owner != j->owner)
		hspv_diagnose(
			p, HSPV_CROSSING, j->node, "pinctrl-0",
			"not isolated: %s %u is also wanted by %s of %s, and only one can have "
			"it" HSPV_REMEDY "change the pins of one",
			what, number, hspv_path(p, user->node),
			hspv_owner_name(p->plan, user->owner));
	*user = (struct jh7110_user){ j->node, j->owner };
}

/*
 * From its high bits down, a `pinmux` cell has the input signal, the output signal, the output's
 * enable signal, the function and the GPIO. False if the firmware cannot keep such a pin.
 */
static bool use_pin(struct jh7110_planner *j, uint32_t cell, struct pad pad)
{
	uint32_t input = cell >> 24, output = cell >> 16 & 0xff, enable = cell >> 10 & 0x3f;
	uint32_t function = cell >> 8 & 3, gpio = cell & 0xff;

	if (gpio >= JH7110_GPIO_COUNT)
		return false;
	note_user(j, &j->gpio_users[gpio], "GPIO", gpio);
	if (function || output > 0x7f || (input != NO_INPUT && input >= JH7110_INPUT_COUNT))
		return false;
	if (input != NO_INPUT)
		note_user(j, &j->input_users[input], "input signal", input);
	if (!j->keep_pins)
		return true;
	if (j->set)
		hspv_jh7110_start_pin_controller(j);
	keep_gpio(j, gpio, pad, output, enable);
	if (input != NO_INPUT)
		keep_byte(j, INPUTS + input, 0x7f, FIRST_GPIO_INPUT + gpio);
	return true;
}

/* Bounds the work, as every device may name the same large state. False once past the limit. */
static bool take_step(struct jh7110_planner *j)
{
	if (++j->steps == MAX_STEPS + 1)
		hspv_diagnose(j->p, HSPV_LIMIT, j->node, "pinctrl-0",
			      "the devices name more than %u pins and groups", MAX_STEPS);
	return j->steps <= MAX_STEPS;
}

bool hspv_jh7110_keep_pins(struct jh7110_planner *j, const struct hspv_node *state)
{
	bool kept = state->child;

	for (const struct hspv_node *group = state->child; group && take_step(j);
	     group = group->sibling) {
		const struct hspv_prop *pinmux = hspv_prop(group, "pinmux");
		struct pad pad = read_pad(group);

		kept = kept && pinmux;
		for (uint32_t i = 0; i < hspv_prop_cells(pinmux) && take_step(j); i++)
			kept = use_pin(j, hspv_prop_cell(pinmux, i), pad) && kept;
	}
	return kept;
}
