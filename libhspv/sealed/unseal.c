/* SPDX-License-Identifier: BSD-2-Clause */
/* Decodes a sealed plan, checks it and compares it with the machine. The first error ends that. */
#include "sealed/sealed.h"

bool hspv_refuse_left_out(const struct hspv_unsealer *u, const char *part)
{
	return hspv_refuse(u->input, HSPV_NOT_SUPPORTED,
			   "the sealed plan needs %s, which this build lacks" HSPV_REMEDY
			   "build that in, or seal a configuration that does without it",
			   part);
}

static bool check(const struct hspv_unsealer *u)
{
	hspv_for_each_section(section, u->build, check)
		if (!(*section)->check(u->plan))
			return hspv_refuse(u->input, HSPV_BAD_PLAN,
					   "the section %s of the sealed plan "
					   "is inconsistent",
					   (*section)->name);
	return true;
}

static bool match(struct hspv_unsealer *u)
{
	hspv_for_each_section(section, u->build, match)
		if (!(*section)->match(u))
			return false;
	return true;
}

/* The firmware's RAM holds OpenSBI, the plan, the run time's state and what modules keep on top. */
static bool fits(const struct hspv_unsealer *u)
{
	uint64_t runtime = u->build->runtime_size(u->plan);

	if (!u->input->firmware_used)
		return true;
	return runtime <= u->arena->size - u->arena->used &&
	       u->input->firmware_used + u->arena->used + runtime + u->plan->seal->firmware_top <=
		       hspv_range_size(u->plan->firmware);
}

/* The warnings of planning belong in every boot's report, and so does what guests do not get. */
static void report(const struct hspv_unsealer *u)
{
	const struct hspv_input *input = u->input;

	hspv_for_each(warning, u->plan->seal->warnings, u->plan->seal->warning_count)
		if (input->diagnose)
			input->diagnose(input->context, warning);
	(void)hspv_refuse(
		input, HSPV_SEALED,
		"the plan is sealed, so guests get nothing that a boot loader has added to "
		"the tree%s",
		u->plan->seed_key ? " but a seed" : "");
}

enum hspv_outcome hspv_unseal(struct hspv_unsealer *u, struct hspv_value sealed)
{
	bool whole, valid;

	*u->plan = (struct hspv_plan){ 0 };
	whole = sealed.data
			? hspv_decode_plan(u, sealed) && check(u)
			: hspv_refuse(u->input, HSPV_NO_PLAN,
				      "the tree has no sealed plan, and the firmware no planner");
	valid = whole && match(u);
	if (u->arena->exhausted || (valid && !fits(u)))
		valid = hspv_refuse(u->input, HSPV_FIRMWARE_SIZE,
				    "the firmware's RAM does not hold it and the sealed plan");
	/* A plan for another machine stays, so that a tool can tell what it was sealed with. */
	if (!whole)
		*u->plan = (struct hspv_plan){ 0 };
	if (valid)
		report(u);
	return valid ? HSPV_ACCEPTED : HSPV_REFUSED;
}
