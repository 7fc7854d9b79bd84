/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the C preprocessor as the kernel's build does, within limits, and words its errors. */
#include <regex.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "input.h"

/* A few lines of macros or includes can keep cpp busy for years. A board takes it 10 ms. */
#define MAX_SECONDS 1
#define MAX_MEMORY (512U << 20)
#define NOT_FOUND 127 /* prlimit's status. */

#define ERROR_PATTERN "^(.+): (fatal )?error: (.*)$"
enum {
	MATCH_PLACE = 1,
	MATCH_TEXT = 3,
	MATCH_COUNT
};

static void add(struct words *command, char *word)
{
	APPEND(command->at, command->count, word);
}

/* A lower limit that the tool has itself stays. */
static void add_limit(struct words *command, const char *name, int resource, rlim_t most)
{
	struct rlimit own;

	if (!getrlimit(resource, &own) && own.rlim_cur < most)
		most = own.rlim_cur;
	add(command, text_of("--%s=%llu", name, (unsigned long long)most));
}

static void add_options(struct words *command, const char *option, const struct words *values)
{
	for (size_t i = 0; i < values->count; i++) {
		add(command, text_of("%s", option));
		add(command, text_of("%s", values->at[i]));
	}
}

static struct words command_for(const struct options *options, const char *file)
{
	/* Without -undef, `linux` is a macro for 1. */
	static const char *const cpp[] = { "env",
					   "LC_ALL=C",
					   "cpp",
					   "-nostdinc",
					   "-undef",
					   "-D__DTS__",
					   "-xassembler-with-cpp",
					   "-Wfatal-errors",
					   "-fno-show-column",
					   "-fno-diagnostics-show-caret" };
	struct words command = { 0 };

	add(&command, text_of("prlimit"));
	add_limit(&command, "cpu", RLIMIT_CPU, MAX_SECONDS);
	add_limit(&command, "as", RLIMIT_AS, MAX_MEMORY);
	add_limit(&command, "fsize", RLIMIT_FSIZE, MAX_SOURCE_SIZE);
	add_limit(&command, "core", RLIMIT_CORE, 0);
	for (size_t i = 0; i < COUNT(cpp); i++)
		add(&command, text_of("%s", cpp[i]));
	add_options(&command, "-I", &options->includes);
	add_options(&command, "-D", &options->defines);
	/* cpp would take such a name for an option, or for a file of options. */
	add(&command, file ? text_of("%s%s", strchr("-@", *file) ? "./" : "", file) : text_of("-"));
	add(&command, NULL);
	return command;
}

static _Noreturn void report_error(const char *path, struct captured cpp)
{
	regmatch_t match[MATCH_COUNT];
	regex_t pattern;
	char *said = cpp.err.data;

	if (cpp.status == NOT_FOUND)
		die_at(path, 0, "it needs the C preprocessor; install cpp, or put it on PATH");
	if (strstr(said, "File size limit exceeded"))
		die_at(path, 0, "the source is larger than %u MiB after cpp [source]",
		       MAX_SOURCE_SIZE >> 20);
	if (strstr(said, "signal terminated program") || strstr(said, "out of memory") ||
	    strstr(said, "memory exhausted"))
		die_at(path, 0,
		       "cpp needs more than %d s or %u MiB for it; look for macros or includes "
		       "that "
		       "multiply [source]",
		       MAX_SECONDS, MAX_MEMORY >> 20);
	if (regcomp(&pattern, ERROR_PATTERN, REG_EXTENDED | REG_NEWLINE) ||
	    regexec(&pattern, said, MATCH_COUNT, match, 0))
		die_at(path, 0, "cpp failed with status %d: %s", cpp.status, said);
	said[match[MATCH_PLACE].rm_eo] = said[match[MATCH_TEXT].rm_eo] = '\0';
	die_at(said + match[MATCH_PLACE].rm_so, 0, "%s%s [source]", said + match[MATCH_TEXT].rm_so,
	       strstr(said + match[MATCH_TEXT].rm_so, "No such file") ||
			       strstr(said + match[MATCH_TEXT].rm_so, "no include path")
		       ? "; name its directory with -I"
		       : "");
}

struct blob cpp_run(const struct options *options, const char *path, struct blob text, bool quiet)
{
	struct stat file;
	/* cpp finds "FILE" beside a file that it opens itself. A pipe cannot be read again. */
	struct words command =
		command_for(options, !stat(path, &file) && S_ISREG(file.st_mode) ? path : NULL);
	struct captured cpp = spawn_capture(command.at, "util-linux", &text);

	if (cpp.status)
		report_error(path, cpp);
	if (!quiet)
		fputs(cpp.err.data, stderr);
	for (size_t i = 0; i < command.count; i++)
		free((void *)command.at[i]);
	free((void *)command.at);
	free(cpp.err.data);
	input_normalise(path, &cpp.out);
	return cpp.out;
}
