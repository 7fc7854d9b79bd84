/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the user's files into one text for dtc, and notes the names in it. dtc does the parsing. */
#include <ctype.h>
#include <errno.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#include "source.h"

#define MAX_INCLUDE_DEPTH 16
#define MAX_INCLUDES 16384
#define MAX_LABELS 65536

struct scanner {
	struct source *source;
	const struct input *input; /* The file that is read. */
	struct place place;	   /* A preprocessor's line markers change its file. */
	unsigned int depth;
	const char *at;
	bool line_start;
};

static void scan(struct source *source, struct input input, unsigned int depth);

static bool is_name_char(char c)
{
	return isalnum((unsigned char)c) || (c && strchr(NAME_MARKS, c));
}

/* Goes past @length bytes. If they are not kept, their line ends still are. */
static void pass(struct scanner *s, size_t length, bool keep)
{
	for (; length; length--, s->at++) {
		s->place.line += *s->at == '\n';
		s->line_start = *s->at == '\n' || (s->line_start && isblank((unsigned char)*s->at));
		fputc_unlocked(keep || *s->at == '\n' ? *s->at : ' ', s->source->out);
	}
}

/* Keeps the token at hand, and follows it. */
static void take(struct scanner *s, int token, size_t length)
{
	follow(&s->source->follower, token, s->at, length, s->place);
	pass(s, length, true);
}

static void count_size(struct scanner *s, size_t size)
{
	s->source->size += size;
	if (s->source->size > MAX_SOURCE_SIZE)
		die_at(s->input->path, 0, "the source is larger than %u MiB",
		       MAX_SOURCE_SIZE >> 20);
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
	fprintf(s->source->out, "\n# %u ", s->place.line);
	write_quoted(s->source->out, s->place.file);
	fputc('\n', s->source->out);
}

/* The length of the string or character at hand, with its quotes. */
static size_t quoted_length(const struct scanner *s)
{
	size_t length = 1;

	for (; s->at[length] != s->at[0]; length++) {
		length += s->at[length] == '\\';
		if (!s->at[length])
			die_at(s->place.file, s->place.line, "this quote is never closed [source]");
	}
	return length + 1;
}

static char *beside(const char *file, const char *name)
{
	const char *slash = strrchr(file, '/');

	return text_of("%.*s%s", slash && *name != '/' ? (int)(slash + 1 - file) : 0, file, name);
}

/* Looks beside the file that has @name, beside the one that cpp was given, and then in each -I. */
static char *search(const struct scanner *s, const char *name)
{
	const struct words *directories = &s->source->options->includes;
	char *first = beside(s->input->preprocessed ? s->place.file : s->input->path, name);

	if (*name == '/' || !access(first, F_OK))
		return first;
	for (size_t i = 0; i <= directories->count; i++) {
		char *path = i ? text_of("%s/%s", directories->at[i - 1], name)
			       : beside(s->input->path, name);

		if (!access(path, F_OK)) {
			free(first);
			return path;
		}
		free(path);
	}
	return first;
}

/* Takes the quoted name at hand, and returns the file's path. */
static char *take_path(struct scanner *s)
{
	char *name, *path;
	size_t length;

	if (*s->at != '"')
		die_at(s->place.file, s->place.line,
		       "a file name in double quotes must follow [source]");
	length = quoted_length(s);
	name = need(strndup(s->at + 1, length - 2));
	pass(s, length, false);
	path = search(s, name);
	input_protect(path);
	free(name);
	return path;
}

static struct blob read_named(const struct scanner *s, const char *path, size_t limit)
{
	FILE *stream = fopen(path, "rbe");

	if (!stream)
		die_at(s->place.file, s->place.line, "cannot read %s: %s [source]", path,
		       strerror(errno));
	return input_drain(stream, path, limit);
}

static void scan_include(struct scanner *s)
{
	struct input input = { 0 };
	char *path;

	pass(s, strlen("/include/"), false);
	pass(s, strspn(s->at, BLANKS), false);
	input.path = path = take_path(s);
	if (s->depth == MAX_INCLUDE_DEPTH || strcmp(path, s->input->path) == 0)
		die_at(s->place.file, s->place.line,
		       "includes are nested more than %d deep; does %s include itself? [source]",
		       MAX_INCLUDE_DEPTH, path);
	if (++s->source->include_count > MAX_INCLUDES)
		die_at(s->place.file, s->place.line,
		       "the source has more than %d includes [source]", MAX_INCLUDES);
	input.text = read_named(s, path, MAX_SOURCE_SIZE);
	input_normalise(path, &input.text);
	scan(s->source, input, s->depth + 1);
	mark_line(s);
	free(path);
}

/* The least that dtc will read of @path. An offset and a length may be at hand. */
static size_t incbin_size(const struct scanner *s, const char *path)
{
	const char *comma = s->at + strspn(s->at, BLANKS);
	struct stat file;
	size_t offset, length;
	struct blob whole;
	char *end;

	if (!stat(path, &file) && S_ISFIFO(file.st_mode))
		return 0;
	if (*comma != ',') {
		whole = read_named(s, path, HSPV_MAX_TREE_SIZE);
		free(whole.data);
		return whole.size;
	}
	offset = strtoul(comma + 1, &end, 0);
	end += strspn(end, BLANKS);
	length = *end == ',' ? strtoul(end + 1, NULL, 0) : 0;
	if (stat(path, &file) || (S_ISREG(file.st_mode) && offset >= (size_t)file.st_size))
		return 0;
	if (S_ISREG(file.st_mode))
		length = MIN(length, (size_t)file.st_size - offset);
	return MIN(length, MAX_SOURCE_SIZE);
}

static void scan_incbin(struct scanner *s)
{
	char *path;

	pass(s, strlen("/incbin/"), true);
	pass(s, strspn(s->at, BLANKS "("), true);
	path = take_path(s);
	follow_bytes(&s->source->follower, incbin_size(s, path));
	write_quoted(s->source->out, path);
	free(path);
}

/* Takes the name at @quoted, in which cpp has escaped each quote, backslash and line end. */
static void enter_file(struct scanner *s, const char *quoted)
{
	char *name = need(strndup(quoted, strcspn(quoted, "\n"))), *to = name;

	for (const char *from = name; *from && *from != '"'; from++) {
		bool escaped = from[0] == '\\' && from[1];

		from += escaped;
		*to++ = (char)(escaped && *from == 'n' ? '\n' : *from);
	}
	*to = '\0';
	s->place.file = outline_file(s->source->outline, name);
	/* cpp marks each file that it enters, an empty one too. */
	input_protect(name);
	free(name);
}

/* Handles what a C preprocessor takes or leaves. False for a name such as #address-cells. */
static bool scan_directive(struct scanner *s)
{
	const char *directive = input_directive(s->at),
		   *word = s->at + 1 + strspn(s->at + 1, " \t");
	char *end;
	unsigned long line = strtoul(word, &end, 10);

	if (directive && s->depth)
		die_at(s->place.file, s->place.line,
		       "#%s needs the C preprocessor, which does not follow /include/; name this "
		       "file with #include [source]",
		       directive);
	if (directive)
		die_at(s->place.file, s->place.line,
		       "the C preprocessor has left this #%s; remove it, or type its line again "
		       "[source]",
		       directive);
	if (end == word || !starts(end, " \""))
		return false;
	enter_file(s, end + 2);
	pass(s, strcspn(s->at, "\n"), true);
	s->place.line = (unsigned int)line - 1;
	return true;
}

static void note(struct scanner *s, struct positions *names, const char *name, size_t length)
{
	positions_add(names, name, length, s->place);
}

/* The cells of an overlay can refer only to labels, so the node at @path gets one. */
static void write_as_label(const struct scanner *s, const char *path)
{
	struct outline *outline = s->source->outline;
	struct item *node = outline_at(outline, path);
	char *label;

	if (!node || node->place.input == s->place.input)
		die_at(s->place.file, s->place.line,
		       "there is no node '%s' before this overlay; give its whole path, or a label "
		       "for a node of the overlay's own [source]",
		       path);
	label = text_of("hspv_node_%zu", node->serial);
	outline_label(outline, label, node);
	fprintf(s->source->out, "&%s ", label);
	free(label);
}

/* dtc knows no &{alias} or &{alias/child}, so they become paths here. */
static void scan_path(struct scanner *s)
{
	struct source *source = s->source;
	size_t length = strspn(s->at + 2, NAME_CHARS "/"), first = strspn(s->at + 2, NAME_CHARS);
	char *name = need(strndup(s->at + 2, first)), *labelled = NULL, *path;
	const char *start = first ? board_path(source->base.data, "/aliases", name) : "";

	if (!start)
		start = board_path(source->base.data, "/__symbols__", name);
	if (!start)
		start = labelled = outline_label_path(source->outline, NULL, name);
	if (!start)
		die_at(s->place.file, s->place.line,
		       "the board has no alias '%s'; a path starts with a slash [source]", name);
	count_size(s, strlen(start));
	path = text_of("%s%.*s", start, (int)(length - first), s->at + 2 + first);
	note(s, &source->references, path, strlen(path));
	for (const char *step = path; (step = strchr(step, '/')); step++)
		note(s, &source->words, step + 1, strcspn(step + 1, "/"));
	follow(&source->follower, TOKEN_REFERENCE, path, strlen(path), s->place);
	s->at += 2 + length;
	s->line_start = false;
	if (*s->at != '}')
		die_at(s->place.file, s->place.line, "a } must end the path '%s' [source]", path);
	s->at++;
	if (source->follower.overlay && source->follower.bracket == '<')
		write_as_label(s, path);
	else
		fprintf(source->out, "&{%s}", path);
	free(path);
	free(labelled);
	free(name);
}

static void scan_reference(struct scanner *s)
{
	size_t length = strspn(s->at + 1, LABEL_CHARS);

	pass(s, 1, true);
	note(s, &s->source->references, s->at, length);
	take(s, TOKEN_REFERENCE, length);
}

static void scan_word(struct scanner *s)
{
	size_t length = 1;

	while (is_name_char(s->at[length]))
		length++;
	if (s->at[length] == ':')
		note(s, &s->source->labels, s->at, length);
	else if (!s->source->follower.property)
		note(s, &s->source->words, s->at, length);
	if (s->source->labels.count > MAX_LABELS)
		die_at(s->place.file, s->place.line, "the source has more than %d labels [source]",
		       MAX_LABELS);
	take(s, s->at[length] == ':' ? TOKEN_LABEL : TOKEN_WORD, length);
}

static void scan_comment(struct scanner *s)
{
	const char *end = strstr(s->at + 2, "*/");

	if (!end)
		die_at(s->place.file, s->place.line, "this comment is never closed [source]");
	pass(s, (size_t)(end + 2 - s->at), false);
}

/* dtc gets one header before all the files, so theirs go. */
static void drop_header(struct scanner *s, const char *keyword)
{
	pass(s, strlen(keyword), false);
	pass(s, strspn(s->at, BLANKS), false);
	pass(s, *s->at == ';', false);
}

static void scan_slash(struct scanner *s)
{
	if (starts(s->at, "//")) {
		pass(s, strcspn(s->at, "\n"), false);
	} else if (starts(s->at, "/*")) {
		scan_comment(s);
	} else if (starts(s->at, "/dts-v1/")) {
		s->source->versioned = true;
		drop_header(s, "/dts-v1/");
	} else if (starts(s->at, "/plugin/")) {
		if (!s->source->follower.overlay)
			die_at(s->place.file, s->place.line,
			       "/plugin/ must come before the first node, in a file of the command "
			       "line [source]");
		drop_header(s, "/plugin/");
	} else if (starts(s->at, "/include/")) {
		scan_include(s);
	} else if (starts(s->at, "/incbin/")) {
		scan_incbin(s);
	} else if (starts(s->at, "/bits/")) {
		take(s, TOKEN_BITS, strlen("/bits/"));
	} else if (starts(s->at, "/delete-node/")) {
		take(s, TOKEN_DELETE_NODE, strlen("/delete-node/"));
	} else if (starts(s->at, "/delete-property/")) {
		take(s, TOKEN_DELETE_PROPERTY, strlen("/delete-property/"));
	} else {
		pass(s, 1, true);
	}
}

static void scan_token(struct scanner *s)
{
	if (s->line_start && *s->at == '#' && scan_directive(s))
		return;
	if (isspace((unsigned char)*s->at)) {
		pass(s, 1, true);
	} else if (*s->at == '/') {
		scan_slash(s);
	} else if (*s->at == '"' || *s->at == '\'') {
		take(s, TOKEN_QUOTED, quoted_length(s));
	} else if (*s->at == '&' && s->at[1] == '{') {
		scan_path(s);
	} else if (*s->at == '&') {
		scan_reference(s);
	} else if (is_name_char(*s->at)) {
		scan_word(s);
	} else if (isprint((unsigned char)*s->at)) {
		take(s, *s->at, 1);
	} else if (starts(s->at, "\xc2\xa0")) {
		/* A no-break space, as text copied from a web page has. */
		pass(s, 2, false);
	} else {
		die_at(s->place.file, s->place.line,
		       "byte 0x%02x is not printable ASCII, and may stand only in a string or "
		       "comment [source]",
		       (unsigned char)*s->at);
	}
}

static void scan(struct source *source, struct input input, unsigned int depth)
{
	struct scanner s = { .source = source,
			     .input = &input,
			     .place = { outline_file(source->outline, input.path), 1,
					source->outline->input },
			     .depth = depth,
			     .at = input.text.data,
			     .line_start = true };

	count_size(&s, input.text.size);
	mark_line(&s);
	while (*s.at)
		scan_token(&s);
	free(input.text.data);
}

void source_open(struct source *source, const struct options *options, struct outline *outline,
		 struct blob base)
{
	*source = (struct source){ .options = options,
				   .outline = outline,
				   .base = base,
				   .follower = { .outline = outline, .base = base.data } };
	source->out = blob_open(&source->text);
}

void source_add(struct source *source, struct input input)
{
	source->follower.overlay = input.overlay;
	scan(source, input, 0);
}

void source_close(struct source *source)
{
	blob_close(source->out);
}

void source_free(struct source *source)
{
	follower_free(&source->follower);
	positions_free(&source->words);
	positions_free(&source->labels);
	positions_free(&source->references);
	free(source->text.data);
	free(source->excerpt.data);
	free(source->excerpted);
}
