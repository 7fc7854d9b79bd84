/* SPDX-License-Identifier: BSD-2-Clause */
/* Prints the findings for people: every error, then the warnings by kind, the most serious first.
 */
#include <string.h>

#include "base/codes.h"
#include "style.h"
#include "tool.h"

/* Of one kind, so many individual warnings are printed in full. */
#define MAX_IN_FULL 4
/* The others are named while the list is shorter than this. */
#define MAX_NAMES_LENGTH 120

/* All warnings, as codes.h ranks them. The pager's one is a gap in isolation, like the first. */
#define WARNING_ROW(name, severity, code, remedy) HSPV_##severity == HSPV_WARNING ? (code) : "",
static const char *const ranking[] = { HSPV_PAGER_CODES(WARNING_ROW) HSPV_CODES(WARNING_ROW) };

/* A tree's strings are text, and must not steer the terminal. */
static void put_text(const char *text)
{
	for (; *text; text++)
		fputc((unsigned char)*text < ' ' || *text == 0x7f ? '?' : *text, stderr);
}

void finding_print(const struct finding *finding)
{
	static const enum style styles[] = { STYLE_ERROR, STYLE_WARNING, STYLE_NOTE };
	char text[4 * HSPV_DIAGNOSTIC_SIZE], *rest;

	hspv_diagnostic_format(&finding->diagnostic, text, sizeof(text));
	rest = strchr(text, ':') + 1;
	*rest++ = '\0';
	fprintf(stderr, "%s%s", style(STYLE_PLACE),
		*finding->diagnostic.node ? finding->file : "hspv");
	if (finding->line)
		fprintf(stderr, ":%u", finding->line);
	fprintf(stderr, ":%s %s%s%s ", style(STYLE_PLAIN),
		style(styles[finding->diagnostic.severity]), text, style(STYLE_PLAIN));
	put_text(rest);
	fputc('\n', stderr);
}

static bool is_open_warning(const struct finding *finding)
{
	return finding->diagnostic.severity == HSPV_WARNING && !finding->diagnostic.acknowledged;
}

/* The board's nodes draw the same warning again and again. Other warnings each say something new.
 */
static bool is_individual(const struct finding *finding)
{
	return finding->line || !strcmp(finding->diagnostic.code, "assumed") ||
	       !strncmp(finding->diagnostic.node, "/chosen/", strlen("/chosen/"));
}

static void print_names(const struct finding *const *findings, size_t count)
{
	size_t length = 0;

	fprintf(stderr, "    and %zu more [%s]:", count, findings[0]->diagnostic.code);
	for (size_t i = 0; i < count; i++) {
		const char *path = findings[i]->diagnostic.node, *name = basename(path);

		if (length > MAX_NAMES_LENGTH) {
			fputs(" ...", stderr);
			break;
		}
		fputc(' ', stderr);
		put_text(*name ? name : path);
		length += 1 + strlen(name);
	}
	fputc('\n', stderr);
}

/* Returns how many warnings of this kind it has only named or counted. */
static size_t print_kind(const struct system *system, const char *code)
{
	const struct finding **rest = NULL;
	size_t printed = 0, count = 0;

	for (const struct finding *f = system->findings;
	     f < system->findings + system->finding_count; f++) {
		if (!is_open_warning(f) || strcmp(f->diagnostic.code, code) != 0)
			continue;
		if (!printed || system->options->verbose ||
		    (printed < MAX_IN_FULL && is_individual(f))) {
			finding_print(f);
			printed++;
		} else {
			APPEND(rest, count, f);
		}
	}
	if (count)
		print_names(rest, count);
	free((void *)rest);
	return count;
}

static bool is_ranked(const char *code)
{
	for (size_t i = 0; i < COUNT(ranking); i++)
		if (!strcmp(ranking[i], code))
			return true;
	return false;
}

/* Without a configuration the board's errors are warnings, which rank with the errors. */
static void print_errors(const struct system *system)
{
	for (size_t i = 0; i < system->finding_count; i++)
		if (!is_ranked(system->findings[i].diagnostic.code))
			finding_print(&system->findings[i]);
}

static void print_notes(const struct system *system)
{
	for (size_t i = 0; i < system->finding_count; i++) {
		const struct hspv_diagnostic *said = &system->findings[i].diagnostic;

		if (said->severity == HSPV_NOTE && is_ranked(said->code) &&
		    (system->options->verbose ||
		     (system->says_assumptions && !strcmp(said->code, "assumed"))))
			finding_print(&system->findings[i]);
	}
}

int system_report(const struct system *system)
{
	size_t warnings = 0, acknowledged = 0, abridged = 0;

	print_errors(system);
	for (size_t i = 0; i < COUNT(ranking); i++)
		abridged += print_kind(system, ranking[i]);
	print_notes(system);
	for (size_t i = 0; i < system->finding_count; i++) {
		warnings += is_open_warning(&system->findings[i]);
		acknowledged += system->findings[i].diagnostic.acknowledged;
	}
	if (abridged || acknowledged)
		fprintf(stderr, "hspv: %zu warning%s, and %zu acknowledged%s\n", warnings,
			warnings == 1 ? "" : "s", acknowledged,
			abridged ? "; --verbose prints each" : "");
	if (system->outcome == HSPV_REFUSED)
		return EXIT_REFUSED;
	if (!warnings || !system->options->strict)
		return EXIT_SUCCESS;
	fprintf(stderr,
		"hspv: %serror:%s --strict refuses %zu warning%s; name those that you accept in "
		"hspv,acknowledged\n",
		style(STYLE_ERROR), style(STYLE_PLAIN), warnings, warnings == 1 ? "" : "s");
	return EXIT_REFUSED;
}
