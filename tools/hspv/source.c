/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the user's files into one text for dtc, and notes the names in it. dtc does the parsing. */
#include <ctype.h>
#include <errno.h>
#include <libfdt.h>

#include "source.h"

#define MAX_SOURCE_SIZE (16U << 20)
#define MAX_INCLUDE_DEPTH 16
#define LABEL_CHARS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NAME_CHARS LABEL_CHARS ",.+*#?@-"
#define BLANKS " \t\n\f\v"

struct scanner {
	struct source *source;
	FILE *out;
	const char *path; /* Of the file that is read. */
	char *file;	  /* What messages call it; a preprocessor's line markers change it. */
	unsigned int line, depth;
	const char *at;
	bool line_start;
};

static void scan(struct source *source, FILE *out, const char *path, struct blob text,
		 unsigned int depth);

static bool starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Goes past @length bytes. If they are not kept, their line ends still are. */
static void pass(struct scanner *s, size_t length, bool keep)
{
	for (; length; length--, s->at++) {
		s->line += *s->at == '\n';
		s->line_start = *s->at == '\n' || (s->line_start && isblank((unsigned char)*s->at));
		fputc(keep || *s->at == '\n' ? *s->at : ' ', s->out);
	}
}

static void write_quoted(FILE *out, const char *text)
{
	fputc('"', out);
	for (; *text; text++)
		fprintf(out, *text == '"' || *text == '\\' || *text == '\n' ? "\\x%02x" : "%c",
			*text);
	fputc('"', out);
}

static void mark_line(const struct scanner *s)
{
	fprintf(s->out, "\n# %u ", s->line);
	write_quoted(s->out, s->file);
	fputc('\n', s->out);
}

/* The length of the string or character at hand, with its quotes. */
static size_t quoted_length(const struct scanner *s)
{
	size_t length = 1;

	for (; s->at[length] != s->at[0]; length++) {
		length += s->at[length] == '\\';
		if (!s->at[length])
			die_at(s->file, s->line, "this quote is never closed [source]");
	}
	return length + 1;
}

/* Takes the quoted name at hand, and returns its path from the file that names it. */
static char *take_path(struct scanner *s)
{
	const char *slash = strrchr(s->path, '/'), *name = s->at + 1;
	int directory = slash && *name != '/' ? (int)(slash + 1 - s->path) : 0;
	size_t length;

	if (*s->at != '"')
		die_at(s->file, s->line, "a file name in double quotes must follow [source]");
	length = quoted_length(s);
	pass(s, length, false);
	return text_of("%.*s%.*s", directory, s->path, (int)length - 2, name);
}

static void scan_include(struct scanner *s)
{
	FILE *stream;
	char *path;

	pass(s, strlen("/include/"), false);
	pass(s, strspn(s->at, BLANKS), false);
	path = take_path(s);
	if (s->depth == MAX_INCLUDE_DEPTH)
		die_at(s->file, s->line,
		       "includes are nested more than %d deep; does %s include itself? [source]",
		       MAX_INCLUDE_DEPTH, path);
	stream = fopen(path, "rbe");
	if (!stream)
		die_at(s->file, s->line, "cannot read %s: %s [source]", path, strerror(errno));
	scan(s->source, s->out, path, input_drain(stream, path, MAX_SOURCE_SIZE), s->depth + 1);
	mark_line(s);
	free(path);
}

static void scan_incbin(struct scanner *s)
{
	char *path;

	pass(s, strlen("/incbin/"), true);
	pass(s, strspn(s->at, BLANKS "("), true);
	path = take_path(s);
	write_quoted(s->out, path);
	free(path);
}

/* Handles what a C preprocessor takes or leaves. False for a name such as #address-cells. */
static bool scan_directive(struct scanner *s)
{
	static const char *const directives[] = { "include", "define", "undef", "if",
						  "ifdef",   "ifndef", "pragma" };
	const char *word = s->at + 1 + strspn(s->at + 1, " \t");
	size_t length = strspn(word, NAME_CHARS);
	char *end;
	unsigned long line = strtoul(word, &end, 10);

	for (size_t i = 0; i < COUNT(directives); i++)
		if (length == strlen(directives[i]) && starts(word, directives[i]))
			die_at(s->file, s->line,
			       "#%s needs the C preprocessor; use /include/ \"FILE\", or run "
			       "cpp -nostdinc -undef -x assembler-with-cpp first [source]",
			       directives[i]);
	if (end == word || !starts(end, " \""))
		return false;
	free(s->file);
	s->file = need(strndup(end + 2, strcspn(end + 2, "\"\n")));
	pass(s, strcspn(s->at, "\n"), true);
	s->line = (unsigned int)line - 1;
	return true;
}

static void note(struct scanner *s, struct positions *names, const char *name, size_t length)
{
	positions_add(names, name, length, s->file, s->line);
}

/* dtc knows no &{alias} or &{alias/child}, so they become paths here. */
static void scan_path(struct scanner *s)
{
	const void *board = s->source->system->board.data;
	size_t length = strspn(s->at + 2, NAME_CHARS "/"), first = strspn(s->at + 2, NAME_CHARS);
	char *name = need(strndup(s->at + 2, first)), *path;
	const char *start = board_path(board, "/aliases", name);

	if (!start)
		start = board_path(board, "/__symbols__", name);
	if (!start && first)
		die_at(s->file, s->line,
		       "the board has no alias '%s'; a path starts with a slash [source]", name);
	path = text_of("%s%.*s", start ? start : "", (int)(length - first), s->at + 2 + first);
	note(s, &s->source->references, path, strlen(path));
	for (const char *step = path; (step = strchr(step, '/')); step++)
		note(s, &s->source->words, step + 1, strcspn(step + 1, "/"));
	fprintf(s->out, "&{%s", path);
	s->at += 2 + length;
	s->line_start = false;
	free(path);
	free(name);
}

static void scan_word(struct scanner *s)
{
	size_t length = strspn(s->at, NAME_CHARS);

	note(s, s->at[length] == ':' ? &s->source->labels : &s->source->words, s->at, length);
	pass(s, length, true);
}

static void scan_comment(struct scanner *s)
{
	const char *end = strstr(s->at + 2, "*/");

	if (!end)
		die_at(s->file, s->line, "this comment is never closed [source]");
	pass(s, (size_t)(end + 2 - s->at), false);
}

static void scan_token(struct scanner *s)
{
	if (s->line_start && *s->at == '#' && scan_directive(s))
		return;
	if (starts(s->at, "//")) {
		pass(s, strcspn(s->at, "\n"), false);
	} else if (starts(s->at, "/*")) {
		scan_comment(s);
	} else if (*s->at == '"' || *s->at == '\'') {
		pass(s, quoted_length(s), true);
	} else if (starts(s->at, "/dts-v1/")) {
		pass(s, strlen("/dts-v1/"), false);
		pass(s, strspn(s->at, BLANKS), false);
		pass(s, *s->at == ';', false);
	} else if (starts(s->at, "/plugin/")) {
		die_at(s->file, s->line,
		       "overlays are not taken; remove /plugin/, and write &label { ... } in place "
		       "of each fragment [source]");
	} else if (starts(s->at, "/include/")) {
		scan_include(s);
	} else if (starts(s->at, "/incbin/")) {
		scan_incbin(s);
	} else if (starts(s->at, "&{")) {
		scan_path(s);
	} else if (*s->at == '&') {
		note(s, &s->source->references, s->at + 1, strspn(s->at + 1, LABEL_CHARS));
		pass(s, 1, true);
	} else if (strchr(NAME_CHARS, *s->at)) {
		scan_word(s);
	} else if (starts(s->at, "\xc2\xa0")) {
		/* A no-break space, as text copied from a web page has. */
		pass(s, 2, false);
	} else if (!isprint((unsigned char)*s->at) && !strchr(BLANKS, *s->at)) {
		die_at(s->file, s->line,
		       "byte 0x%02x is not printable ASCII, and may stand only in a string or "
		       "comment [source]",
		       (unsigned char)*s->at);
	} else {
		pass(s, 1, true);
	}
}

/* Drops a byte-order mark, and makes every line end a line feed. */
static void normalise(const char *path, struct blob text)
{
	const char *from = text.data + (starts(text.data, "\xef\xbb\xbf") ? 3 : 0);
	char *to = text.data;

	if (starts(from, "\xd0\x0d\xfe\xed"))
		die_at(path, 0,
		       "it is a DTB, not source; name one DTB first, then the configuration");
	if (strlen(text.data) != text.size)
		die_at(path, 0, "it holds NUL bytes, as UTF-16 does; save it as UTF-8 text");
	for (; *from; from++)
		if (*from != '\r')
			*to++ = *from;
		else if (from[1] != '\n')
			*to++ = '\n';
	*to = '\0';
}

/* Frees @text. */
static void scan(struct source *source, FILE *out, const char *path, struct blob text,
		 unsigned int depth)
{
	struct scanner s = { source, out, path, need(strdup(path)), 1, depth, text.data, true };

	normalise(path, text);
	if (!depth && !text.data[strspn(text.data, BLANKS)])
		die_at(path, 0, "it is empty");
	mark_line(&s);
	while (*s.at)
		scan_token(&s);
	if (ftell(out) > (long)MAX_SOURCE_SIZE)
		die_at(path, 0, "the source is larger than %u MiB", MAX_SOURCE_SIZE >> 20);
	free(s.file);
	free(text.data);
}

void source_read(struct source *source, const struct system *system, const char *text)
{
	const struct words *configs = &system->options->configs;
	FILE *out;

	*source = (struct source){ .system = system };
	out = blob_open(&source->text);
	for (size_t i = 0; i < configs->count; i++)
		scan(source, out, configs->at[i], input_read(configs->at[i], MAX_SOURCE_SIZE), 0);
	if (text)
		scan(source, out, "<generated>", (struct blob){ need(strdup(text)), strlen(text) },
		     0);
	blob_close(out);
	positions_sort(&source->words);
	positions_sort(&source->labels);
	positions_sort(&source->references);
}

void source_free(struct source *source)
{
	positions_free(&source->words);
	positions_free(&source->labels);
	positions_free(&source->references);
	free(source->text.data);
	free(source->excerpt.data);
	free(source->excerpted);
}
