/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells the kinds of file apart by what they hold, as their names follow no rule. */
#include "input.h"

bool input_is_compiled(struct blob content)
{
	return starts(content.data, "\xd0\x0d\xfe\xed");
}

void input_normalise(const char *path, struct blob *text)
{
	const char *from = text->data + (starts(text->data, "\xef\xbb\xbf") ? 3 : 0);
	char *to = text->data;

	if (input_is_compiled(*text))
		die_at(path, 0, "it is a DTB, not source; name it on the command line");
	if (strlen(text->data) != text->size)
		die_at(path, 0, "it holds NUL bytes, as UTF-16 does; save it as UTF-8 text");
	for (; *from; from++)
		if (*from != '\r')
			*to++ = *from;
		else if (from[1] != '\n')
			*to++ = '\n';
	*to = '\0';
	text->size = (size_t)(to - text->data);
}

const char *input_directive(const char *hash)
{
	static const char *const directives[] = { "include", "define", "undef", "if",
						  "ifdef",   "ifndef", "pragma" };
	const char *word = hash + 1 + strspn(hash + 1, " \t");

	for (size_t i = 0; i < COUNT(directives); i++)
		if (starts(word, directives[i]) &&
		    !strspn(word + strlen(directives[i]), NAME_CHARS))
			return directives[i];
	return NULL;
}

/* Goes past a comment or something in quotes, or else one character. */
static const char *skip(const char *at)
{
	const char *end;

	if (at[0] == '/' && at[1] == '/')
		return strchrnul(at, '\n');
	if (at[0] == '/' && at[1] == '*')
		return (end = strstr(at + 2, "*/")) ? end + 2 : strchr(at, '\0');
	if (*at != '"' && *at != '\'')
		return at + 1;
	for (end = at + 1; *end && *end != *at; end++)
		end += end[0] == '\\' && end[1];
	return *end ? end + 1 : end;
}

static bool has_directive(const char *at)
{
	for (bool line_start = true; *at; at = skip(at)) {
		if (line_start && *at == '#' && input_directive(at))
			return true;
		line_start = *at == '\n' ||
			     (line_start && (*at == ' ' || *at == '\t' || starts(at, "/*")));
	}
	return false;
}

/* dtc takes /plugin/ only before the first node. */
static bool is_overlay(const char *at)
{
	while (*at && *at != '{' && !starts(at, "/plugin/"))
		at = skip(at);
	return *at == '/';
}

struct input input_prepare(const struct options *options, const char *path, struct blob text,
			   bool quiet)
{
	struct input input = { .path = path, .text = text };

	input_normalise(path, &input.text);
	if (!text.data[strspn(text.data, BLANKS)])
		die_at(path, 0, "it is empty");
	input.preprocessed = options->defines.count || has_directive(text.data);
	if (input.preprocessed) {
		input.text = cpp_run(options, path, input.text, quiet);
		free(text.data);
	}
	input.overlay = is_overlay(input.text.data);
	return input;
}
