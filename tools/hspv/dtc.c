/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs dtc, and words its errors like the library's. */
#include <libfdt.h>
#include <regex.h>

#include "source.h"

/* "Error: FILE:1.2-3 TEXT" from the parser, "FILE:1.2-3.4: ERROR (CHECK): TEXT" from a check. */
#define ERROR_PATTERN                                                                              \
	"^(Error: |Lexical error: )?(.+):([0-9]+)\\.[0-9]+(-[0-9.]+)?:? (ERROR \\([a-z_]+\\): "    \
	")?(.*)$"
enum {
	MATCH_FILE = 2,
	MATCH_LINE = 3,
	MATCH_TEXT = 6,
	MATCH_COUNT
};

/* dtc places a dangling reference at the start of its node. The scan knows the line itself. */
static bool report_reference(const struct source *source, const char *text)
{
	static const char in_value[] = "non-existent node or label \"", at_top[] = "Label or path ";
	const char *start = strstr(text, in_value);
	const struct position *reference;
	char *name;

	if (start)
		start += strlen(in_value);
	else if ((start = strstr(text, at_top)))
		start += strlen(at_top);
	else
		return false;
	name = need(strndup(start, strcspn(start, "\" ")));
	reference = positions_get(&source->references, name);
	if (reference)
		complain_at(reference->place.file, reference->place.line,
			    "there is no %s '%s'; %s [source]",
			    *name == '/' ? "node" : "label or alias", name,
			    *name == '/' ? "give its whole path, with unit addresses"
			    : !source->base.data
				    ? "define it, or include the file that does"
				    : "define it, use &{/path}, or compile the board with dtc -@ "
				      "to keep its labels");
	free(name);
	return reference;
}

static _Noreturn void report_errors(const struct source *source, struct captured dtc)
{
	regmatch_t match[MATCH_COUNT];
	bool reported = false;
	regex_t pattern;
	char *rest;

	if (regcomp(&pattern, ERROR_PATTERN, REG_EXTENDED))
		die("dtc failed: %s", dtc.err.data);
	for (char *line = strtok_r(dtc.err.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		if (report_reference(source, line)) {
			reported = true;
		} else if (!regexec(&pattern, line, MATCH_COUNT, match, 0)) {
			const char *file = line + match[MATCH_FILE].rm_so;
			unsigned int number =
				(unsigned int)strtoul(line + match[MATCH_LINE].rm_so, NULL, 10);
			bool in_board;

			line[match[MATCH_FILE].rm_eo] = '\0';
			in_board = strcmp(file, EXCERPT_FILE) == 0;
			complain_at(in_board ? source->options->board : file, in_board ? 0 : number,
				    "%s [source]", line + match[MATCH_TEXT].rm_so);
			reported = true;
		} else if (!reported) {
			fprintf(stderr, "dtc: %s\n", line);
		}
	}
	if (!reported)
		die("dtc failed with status %d", dtc.status);
	exit(EXIT_UNUSABLE);
}

struct blob dtc_run(const struct source *source, const char *head, const char *tail)
{
	/* unique_unit_address takes quadratic time, and -q hides it. -@ keeps a board's labels. */
	const char *const command[] = { "dtc",	 "-q",	  "-Wno-unique_unit_address",
					"-Idts", "-Odtb", source->base.data ? "--" : "-@",
					"-",	 NULL };
	struct blob input = { text_of("%s%s%s", head, source->text.data, tail), 0 };
	struct captured dtc;

	input.size = strlen(input.data);
	dtc = spawn_capture(command, "device-tree-compiler", &input);
	free(input.data);
	if (dtc.status)
		report_errors(source, dtc);
	if (dtc.out.size < sizeof(struct fdt_header) || fdt_check_full(dtc.out.data, dtc.out.size))
		die("dtc did not give a device tree");
	free(dtc.err.data);
	return dtc.out;
}
