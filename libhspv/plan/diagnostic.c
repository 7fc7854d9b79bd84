/* SPDX-License-Identifier: BSD-2-Clause */
#include "plan/planner.h"

#define CODE_ROW(name, severity, code, remedy) code "\0" remedy,
#define SEVERITY_ROW(name, severity, code, remedy) HSPV_##severity,

#if HSPV_WITH_PAGER
#define BUILT_CODES(X) HSPV_CODES(X) HSPV_PAGER_CODES(X)
#else
#define BUILT_CODES HSPV_CODES
#endif

/* One string a code, not two pointers: each pointer costs the firmware a relocation. */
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

static void HSPV_PRINTF(5, 0) say(struct hspv_planner *p, enum hspv_code code, const char *path,
				  const char *property, const char *format, va_list args)
{
	char message[HSPV_DIAGNOSTIC_SIZE * 3 / 4];
	struct hspv_text text = hspv_text_over(message, sizeof(message));
	struct hspv_diagnostic diagnostic = hspv_diagnostic_of(code, path, property, message);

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
		hspv_text_vadd(&text, format, args);
		if (hspv_length(message) < text.length)
			diagnostic.remedy = message + hspv_length(message) + 1;
		diagnostic.acknowledged =
			diagnostic.severity == HSPV_WARNING &&
			hspv_is_acknowledged(p->acknowledged, diagnostic.code, path);
	} else if (p->errors == HSPV_MAX_ERRORS + 1) {
		diagnostic = hspv_diagnostic_of(HSPV_LIMIT, "", "", message);
		diagnostic.remedy = "";
		hspv_text_add(&text, "there are more errors than these %u", HSPV_MAX_ERRORS);
	} else {
		return;
	}
	p->input->diagnose(p->input->context, &diagnostic);
}

void hspv_say(struct hspv_planner *p, enum hspv_code code, struct hspv_node *node,
	      const char *property, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(p, code, hspv_path(p, node), property, format, args);
	va_end(args);
}

void hspv_say_at(struct hspv_planner *p, enum hspv_code code, const char *path,
		 const char *property, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	say(p, code, path, property, format, args);
	va_end(args);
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
