/* SPDX-License-Identifier: BSD-2-Clause */
/* What the files of the JH7110's planning half share. */
#ifndef HSPV_DRIVERS_JH7110_PLAN_H
#define HSPV_DRIVERS_JH7110_PLAN_H

#include "drivers/jh7110/jh7110.h"
#include "drivers/shared/plan.h"

#define JH7110_CLOCK_COUNT 190U
#define JH7110_RESET_COUNT 126U
#define JH7110_GPIO_COUNT 64U
#define JH7110_INPUT_COUNT 92U

/* Who reaches one of the shared blocks, as bitmaps of partitions. */
struct jh7110_block {
	uint32_t holders;
	uint32_t direct; /* By a region or hspv,direct-devices, past the firmware. */
};

/* The last device that asked for a GPIO or an input signal. */
struct jh7110_user {
	struct hspv_node *node;
	uint8_t owner;
};

struct jh7110_planner {
	struct hspv_planner *p;
	HSPV_LIST(struct hspv_setting) settings;
	struct jh7110_block clocks, pins;
	/* The node whose references are being followed, and who has it. */
	struct hspv_node *node;
	uint8_t owner;
	bool keep_pins; /* Its pins are kept, and not only checked for a second user. */
	bool set;	/* The firmware also sets up what it keeps for the node. */
	/* So that a tree which repeats a reference does not repeat its settings. */
	bool clock_set[JH7110_CLOCK_COUNT], reset_set[JH7110_RESET_COUNT];
	struct jh7110_user gpio_users[JH7110_GPIO_COUNT], input_users[JH7110_INPUT_COUNT];
	uint32_t steps; /* Pins and groups that have been read. */
};

/*
 * plan.c. Keeps the bits @kept of a register from every partition. With @j->set, the firmware also
 * gives the bits @mask the @value at boot.
 */
void hspv_jh7110_keep(struct jh7110_planner *j, uint32_t address, uint32_t kept, uint32_t mask,
		      uint32_t value);

/* plan_clocks.c. Here and below, false means that the firmware cannot keep what is asked. */
void hspv_jh7110_keep_system(struct jh7110_planner *j);
bool hspv_jh7110_keep_clock(struct jh7110_planner *j, uint32_t id);
bool hspv_jh7110_keep_reset(struct jh7110_planner *j, uint32_t id);
void hspv_jh7110_start_pin_controller(struct jh7110_planner *j);

/* plan_pins.c. @state is the node that a `pinctrl-0` points to. */
bool hspv_jh7110_keep_pins(struct jh7110_planner *j, const struct hspv_node *state);
bool hspv_jh7110_keep_gpio(struct jh7110_planner *j, uint32_t gpio);

#endif
