/* SPDX-License-Identifier: BSD-2-Clause */
/* The text of each diagnostic code, which the planner and the run time both report. */
#include "base/codes.h"

#include <hspv/features.h>

#include "base/list.h"
#include "base/text.h"

#define CODE_ROW(name, severity, code, remedy) code "\0" remedy,
#define SEVERITY_ROW(name, severity, code, remedy) HSPV_##severity,

#if HSPV_WITH_PAGER
#define BUILT_CODES(X) HSPV_CODES(X) HSPV_PAGER_CODES(X)
#else
#define BUILT_CODES HSPV_CODES
#endif

/* A code and its remedy are one string, because each pointer costs the firmware a relocation. */
static const char *const texts[] = { BUILT_CODES(CODE_ROW) };
static const uint8_t severities[] = { BUILT_CODES(SEVERITY_ROW) };

struct hspv_diagnostic hspv_diagnostic_of(enum hspv_code code, const char *path,
					  const char *property, const char *message)
{
	return (struct hspv_diagnostic){
		.severity = (enum hspv_severity)severities[code],
		.code = texts[code],
		.node = path,
		.property = property,
		.message = message,
		.remedy = texts[code] + hspv_length(texts[code]) + 1,
	};
}

enum hspv_code hspv_nearest_code(const char *name)
{
	size_t nearest = 0;

	for (size_t i = 1; i < HSPV_COUNT(texts); i++)
		if (hspv_distance(name, texts[i]) < hspv_distance(name, texts[nearest]))
			nearest = i;
	return (enum hspv_code)nearest;
}

void hspv_diagnostic_format(const struct hspv_diagnostic *diagnostic, char *buffer, size_t size)
{
	static const char names[][8] = { "error", "warning", "note" };
	struct hspv_text text = hspv_text_over(buffer, size);

	hspv_text_add(&text, "%s: ", names[diagnostic->severity]);
	if (*diagnostic->node)
		hspv_text_add(&text, "%s: ", diagnostic->node);
	if (*diagnostic->property)
		hspv_text_add(&text, "%s: ", diagnostic->property);
	hspv_text_add(&text, "%s", diagnostic->message);
	if (*diagnostic->remedy)
		hspv_text_add(&text, "; %s", diagnostic->remedy);
	hspv_text_add(&text, " [%s]", diagnostic->code);
}
