/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the plan, and runs the stages of the review. */
#include "planner/review/review.h"

#include "planner/stages.h"

enum hspv_outcome hspv_review_run(struct hspv_planner *p)
{
	enum hspv_outcome outcome = hspv_plan_run(p);

	if (outcome == HSPV_UNREADABLE || !p->config || p->arena->exhausted)
		return outcome;
	hspv_review_opensbi(p);
	hspv_review_assumptions(p);
	if (!p->errors) {
		hspv_review_values(p);
		hspv_review_stock(p);
		hspv_review_nodes(p);
		hspv_review_flushes(p);
	}
	/* With the arena exhausted, the review may lack some of its warnings. */
	if (p->arena->exhausted)
		hspv_diagnose(p, HSPV_FIRMWARE_SIZE, p->config, "",
			      "the arena does not hold the review" HSPV_REMEDY
			      "give it a larger one");
	return p->errors ? HSPV_REFUSED : outcome;
}
