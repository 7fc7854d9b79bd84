/* SPDX-License-Identifier: BSD-2-Clause */
/* Counts the planner's errors, and passes each diagnostic to the caller's hspv_input.diagnose. */
#include "planner/common/planner.h"

void hspv_diagnose(struct hspv_planner *p, enum hspv_code code, struct hspv_node *node,
		   const char *property, const char *format, ...)
{
	HSPV_TEXT(text, HSPV_DIAGNOSTIC_SIZE * 3 / 4);
	const char *path = hspv_path(p, node);
	struct hspv_diagnostic diagnostic = hspv_diagnostic_of(code, path, property, text.at);
	va_list args;

	/* Without a configuration the firmware runs as stock, so a flaw of the board only warns. */
	if (diagnostic.severity == HSPV_ERROR && !p->config && code != HSPV_BAD_TREE &&
	    code != HSPV_FIRMWARE_SIZE)
		diagnostic.severity = HSPV_WARNING;
	if (diagnostic.severity == HSPV_ERROR)
		p->errors++;
	/* Once the arena is exhausted the plan has holes, and other messages would mislead. */
	if (!p->input->diagnose || (p->arena->exhausted && code != HSPV_FIRMWARE_SIZE))
		return;
	if (diagnostic.severity != HSPV_ERROR || p->errors <= HSPV_MAX_ERRORS) {
		va_start(args, format);
		hspv_text_vadd(&text, format, args);
		va_end(args);
		/* HSPV_REMEDY has ended the message, and the remedy follows its terminator. */
		if (hspv_length(text.at) < text.length)
			diagnostic.remedy = text.at + hspv_length(text.at) + 1;
		diagnostic.acknowledged =
			diagnostic.severity == HSPV_WARNING &&
			hspv_is_acknowledged(p->acknowledged, diagnostic.code, path);
	} else if (p->errors == HSPV_MAX_ERRORS + 1) {
		diagnostic = hspv_diagnostic_of(HSPV_LIMIT, "", "", text.at);
		diagnostic.remedy = "";
		hspv_text_add(&text, "there are more errors than these %u", HSPV_MAX_ERRORS);
	} else {
		return;
	}
	p->input->diagnose(p->input->context, &diagnostic);
}
