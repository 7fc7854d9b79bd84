/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv,acknowledged`: the warnings that a team has read and accepts. */
#include "planner/common/planner.h"

#define PROPERTY "hspv,acknowledged"

/* An entry is a code, which covers every node, or "code:/path", which covers that node alone. */
bool hspv_is_acknowledged(const struct hspv_prop *list, const char *code, const char *path)
{
	for (const char *entry = NULL; (entry = hspv_prop_next_string(list, entry));) {
		const char *rest = entry, *wanted = code;

		for (; *wanted && *rest == *wanted; wanted++)
			rest++;
		if (!*wanted && (!*rest || (*rest == ':' && hspv_equal(rest + 1, path))))
			return true;
	}
	return false;
}

/* Refuses an entry that could never match a warning, as it is probably a mistake. */
static void check_entry(struct hspv_planner *p, const char *entry)
{
	HSPV_TEXT(text, 32);
	const char *rest = entry;
	struct hspv_diagnostic nearest;
	bool misspelt;

	while (*rest && *rest != ':')
		hspv_text_put(&text, *rest++);
	nearest = hspv_diagnostic_of(hspv_nearest_code(text.at), "", "", "");
	misspelt = nearest.severity != HSPV_ERROR && hspv_distance(text.at, nearest.code) <= 3;
	if (hspv_equal(text.at, nearest.code) && nearest.severity == HSPV_ERROR)
		hspv_diagnose(p, HSPV_BAD_VALUE, p->config, PROPERTY,
			      "%s is an error, and only a warning can be acknowledged" HSPV_REMEDY
			      "take it out of the list",
			      text.at);
	else if (!hspv_equal(text.at, nearest.code))
		hspv_diagnose(p, HSPV_UNKNOWN_NAME, p->config, PROPERTY,
			      "no warning has the code \"%s\"" HSPV_REMEDY
			      "take it out of the list%s%s",
			      text.at, misspelt ? ", or write " : "", misspelt ? nearest.code : "");
	else if (*rest && rest[1] != '/')
		hspv_diagnose(p, HSPV_BAD_VALUE, p->config, PROPERTY,
			      "\"%s\" names no node" HSPV_REMEDY
			      "put the warning's whole path after the colon",
			      entry);
}

void hspv_read_acknowledged(struct hspv_planner *p)
{
	const struct hspv_prop *list = hspv_prop(p->config, PROPERTY);

	if (list && list->size > HSPV_MAX_ACKNOWLEDGED_SIZE) {
		hspv_diagnose(p, HSPV_LIMIT, p->config, PROPERTY,
			      "it is larger than %u KiB" HSPV_REMEDY
			      "name codes without their paths",
			      HSPV_MAX_ACKNOWLEDGED_SIZE >> 10);
		return;
	}
	p->acknowledged = list;
	for (const char *entry = NULL; (entry = hspv_prop_next_string(list, entry));)
		check_entry(p, entry);
}
