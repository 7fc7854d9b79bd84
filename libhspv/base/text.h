/* SPDX-License-Identifier: BSD-2-Clause */
/* Strings, without a C library. */
#ifndef HSPV_BASE_TEXT_H
#define HSPV_BASE_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define HSPV_PRINTF(string, first) __attribute__((format(printf, string, first)))

/* A buffer that is always terminated, and drops what does not fit. */
struct hspv_text {
	char *at;
	size_t size, length;
};

static inline struct hspv_text hspv_text_over(char *buffer, size_t size)
{
	buffer[0] = '\0';
	return (struct hspv_text){ buffer, size, 0 };
}

/* Declares the text @name, empty, with a buffer of @size bytes on the stack. */
#define HSPV_TEXT(name, size)                                                                      \
	char name##_buffer[size];                                                                  \
	struct hspv_text name = hspv_text_over(name##_buffer, size)

void hspv_text_put(struct hspv_text *text, char byte);

/* Appends. Knows %s, %u, %x, %lu and %lx. A form feed in @format starts a second string. */
void hspv_text_add(struct hspv_text *text, const char *format, ...) HSPV_PRINTF(2, 3);
void hspv_text_vadd(struct hspv_text *text, const char *format, va_list args) HSPV_PRINTF(2, 0);

size_t hspv_length(const char *string);

/* What follows the last slash of @path. */
const char *hspv_base_name(const char *path);

static inline bool hspv_equal(const char *a, const char *b)
{
	for (; *a == *b; a++, b++)
		if (!*a)
			return true;
	return false;
}

/* Whether @string matches one of the space-separated @patterns, each with at most one '*'. */
bool hspv_matches(const char *string, const char *patterns);

/* Edits that turn @string into @known, which has at most 63 characters. */
unsigned int hspv_distance(const char *string, const char *known);

/* "rwx", with a dash for each right that is missing. */
const char *hspv_rights_text(unsigned int rights);

#endif
