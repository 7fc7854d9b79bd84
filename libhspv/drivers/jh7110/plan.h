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

struct jh7110_user {
	struct hspv_node *node;
	uint8_t owner;
};

struct jh7110_planner {
	struct hspv_planner *p;
	HSPV_LIST(struct hspv_setting) settings;
	/* The node whose references are being followed, and who has it. */
	struct hspv_node *node;
	uint8_t owner;
	bool keep, set; /* What becomes of the bits that they lead to. */
	/* So that a tree which repeats a reference does not repeat its settings. */
	bool clock_set[JH7110_CLOCK_COUNT], reset_set[JH7110_RESET_COUNT];
	struct jh7110_user gpio_users[JH7110_GPIO_COUNT], input_users[JH7110_INPUT_COUNT];
	uint32_t steps; /* Spent on pin groups. */
};

/* plan.c. Keeps the bits @kept from every partition, and at boot gives @mask's the @value. */
void hspv_jh7110_add(struct jh7110_planner *j, uint32_t address, uint32_t kept, uint32_t mask,
		     uint32_t value);

/* clocks.c. Those that return bool return false for what the firmware cannot keep. */
void hspv_jh7110_keep_system(struct jh7110_planner *j);
bool hspv_jh7110_clock(struct jh7110_planner *j, uint32_t id);
bool hspv_jh7110_reset(struct jh7110_planner *j, uint32_t id);
void hspv_jh7110_start_pin_controller(struct jh7110_planner *j);

/* pins.c */
bool hspv_jh7110_pins(struct jh7110_planner *j, const struct hspv_node *state);
bool hspv_jh7110_keep_gpio(struct jh7110_planner *j, uint32_t gpio);

#endif
