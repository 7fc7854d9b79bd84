/* SPDX-License-Identifier: BSD-2-Clause */
/* A BOARD or CONFIG file: what kind it is, and its text after the C preprocessor. */
#ifndef HSPV_TOOL_INPUT_H
#define HSPV_TOOL_INPUT_H

#include <string.h>

#include "tool.h"

#define MAX_SOURCE_SIZE (16U << 20)
#define LABEL_CHARS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_"
#define NAME_MARKS "_,.+*#?@-"
#define NAME_CHARS LABEL_CHARS NAME_MARKS
#define BLANKS " \t\n\f\v"

struct input {
	const char *path;
	struct blob text;
	bool preprocessed, overlay;
};

static inline bool starts(const char *text, const char *prefix)
{
	return strncmp(text, prefix, strlen(prefix)) == 0;
}

/** Whether @content starts as a DTB does. */
bool input_is_compiled(struct blob content);

/** Drops a byte-order mark, and makes every line end a line feed. Exits if it is no text. */
void input_normalise(const char *path, struct blob *text);

/** The directive that the # at @hash starts, or NULL for a name such as #address-cells. */
const char *input_directive(const char *hash);

/** Takes @text, the content of @path. With @quiet, cpp's warnings are not passed on. */
struct input input_prepare(const struct options *options, const char *path, struct blob text,
			   bool quiet);

/** Returns what cpp makes of the file @path, which has @text. */
struct blob cpp_run(const struct options *options, const char *path, struct blob text, bool quiet);

#endif
