/* SPDX-License-Identifier: BSD-2-Clause */
/* Links, networks and doorbells in a sealed plan. */
#include "sealed/section.h"

#define MAX_ENDS (2 * (HSPV_MAX_LINKS + HSPV_MAX_NETWORKS + HSPV_MAX_DOORBELLS))

#define HSPV_IN struct hspv_link_end
static const struct hspv_row end_rows[] = {
	HSPV_ANY(base),
	HSPV_STRING(name),
	HSPV_UP_TO(source, HSPV_MAX_SOURCES - 1),
	HSPV_OWNER(owner, 0),
	HSPV_BOOL(console),
	HSPV_BOOL(borrowed),
	HSPV_UP_TO(kind, HSPV_CHANNEL_DOORBELL),
	HSPV_UP_TO(budget, HSPV_MAX_BUDGET),
	HSPV_FIXED(mac, HSPV_NUMBERS(uint8_t, .limit = 0)),
	{ 0 },
};

#undef HSPV_IN
#define HSPV_IN struct hspv_plan
static const struct hspv_row rows[] = {
	HSPV_VALUE(end_count, .limit = MAX_ENDS + 1, .defines = HSPV_ENDS),
	HSPV_ARRAY(LIST, ends, end_rows, .of = HSPV_ENDS),
	{ 0 },
};

/* The ends come in pairs of one kind, sorted by kind. A partition knows each by its source. */
static bool check(const struct hspv_plan *plan)
{
	hspv_for_each(end, plan->ends, plan->end_count) {
		for (const struct hspv_link_end *other = plan->ends; other < end; other++)
			if (other->kind > end->kind ||
			    (other->owner == end->owner && other->source == end->source))
				return false;
		if ((end - plan->ends) % 2 && end[-1].kind != end->kind)
			return false;
	}
	return plan->end_count % 2 == 0;
}

static bool match(struct hspv_unsealer *u)
{
	struct hspv_plan *plan = u->plan;

	hspv_for_each(end, plan->ends, plan->end_count) {
		if (!(u->build->channel_kinds >> end->kind & 1))
			return hspv_refuse_left_out(u, hspv_end_kind(end));
		plan->link_end_count += end->kind == HSPV_CHANNEL_LINK;
	}
	plan->link_ends = plan->link_end_count ? plan->ends : NULL;
	return true;
}

const struct hspv_section hspv_channels_section = {
	.name = "channels", .rows = rows, .check = check, .match = match
};
