/* SPDX-License-Identifier: BSD-2-Clause */
#include "planner/common/planner.h"

void hspv_diagnose(struct hspv_planner *p, enum hspv_code code, struct hspv_node *node,
		   const char *property, const char *format, ...)
{
	HSPV_TEXT(text, HSPV_DIAGNOSTIC_SIZE * 3 / 4);
	const char *path = hspv_path(p, node);
	struct hspv_diagnostic diagnostic = hspv_diagnostic_of(code, path, property, text.at);
	va_list args;

	/* Without a configuration, what is wrong with the board stops nothing. */
	if (diagnostic.severity == HSPV_ERROR && !p->config && code != HSPV_BAD_TREE &&
	    code != HSPV_FIRMWARE_SIZE)
		diagnostic.severity = HSPV_WARNING;
	if (diagnostic.severity == HSPV_ERROR)
		p->errors++;
	/* Once memory has run out the plan has holes, and only that is worth saying. */
	if (!p->input->diagnose || (p->arena->exhausted && code != HSPV_FIRMWARE_SIZE))
		return;
	if (diagnostic.severity != HSPV_ERROR || p->errors <= HSPV_MAX_ERRORS) {
		va_start(args, format);
		hspv_text_vadd(&text, format, args);
		va_end(args);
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
