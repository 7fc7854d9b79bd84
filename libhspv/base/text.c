/* SPDX-License-Identifier: BSD-2-Clause */
/* Formats, matches and compares strings. */
#include "base/text.h"

#include "base/list.h"

void hspv_text_put(struct hspv_text *text, char byte)
{
	if (text->length + 1 < text->size) {
		text->at[text->length++] = byte;
		text->at[text->length] = '\0';
	}
}

static void put_number(struct hspv_text *text, unsigned long value, unsigned int radix)
{
	char digits[20];
	unsigned int count = 0;

	do {
		digits[count++] = "0123456789abcdef"[value % radix];
		value /= radix;
	} while (value);
	while (count)
		hspv_text_put(text, digits[--count]);
}

void hspv_text_vadd(struct hspv_text *text, const char *format, va_list args)
{
	for (; *format; format++) {
		if (*format != '%') {
			hspv_text_put(text, (char)(*format == '\f' ? 0 : *format));
		} else if (*++format == 's') {
			for (const char *string = va_arg(args, const char *); *string; string++)
				hspv_text_put(text, *string);
		} else if (*format == 'l') {
			put_number(text, va_arg(args, unsigned long), *++format == 'x' ? 16 : 10);
		} else {
			put_number(text, va_arg(args, unsigned int), *format == 'x' ? 16 : 10);
		}
	}
}

void hspv_text_add(struct hspv_text *text, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	hspv_text_vadd(text, format, args);
	va_end(args);
}

size_t hspv_length(const char *string)
{
	size_t length = 0;

	while (string[length])
		length++;
	return length;
}

const char *hspv_base_name(const char *path)
{
	for (const char *at = path; *at; at++)
		if (*at == '/')
			path = at + 1;
	return path;
}

/* Whether @string matches the first pattern of @pattern, which ends at a space. */
static bool matches_one(const char *string, const char *pattern)
{
	for (; *pattern && *pattern != ' '; pattern++, string++) {
		if (*pattern == '*') {
			size_t length = hspv_length(string), tail = 0;

			while (pattern[tail + 1] && pattern[tail + 1] != ' ')
				tail++;
			return tail <= length &&
			       !__builtin_memcmp(string + length - tail, pattern + 1, tail);
		}
		if (*pattern != *string)
			return false;
	}
	return !*string;
}

bool hspv_matches(const char *string, const char *patterns)
{
	while (*patterns) {
		if ((*patterns == *string || *patterns == '*') && matches_one(string, patterns))
			return true;
		while (*patterns && *patterns++ != ' ')
			;
	}
	return false;
}

/* The Levenshtein distance, a row at a time. Only the first 64 characters of @string count. */
unsigned int hspv_distance(const char *string, const char *known)
{
	unsigned int row[64], length = 0;

	row[0] = 0;
	for (; known[length]; length++)
		row[length + 1] = length + 1;
	for (unsigned int i = 0; i < HSPV_COUNT(row) && string[i]; i++) {
		unsigned int diagonal = row[0]++;

		for (unsigned int j = 1; j <= length; j++) {
			unsigned int replace = diagonal + (string[i] != known[j - 1]);
			unsigned int insert = HSPV_MIN(row[j], row[j - 1]) + 1;

			diagonal = row[j];
			row[j] = HSPV_MIN(replace, insert);
		}
	}
	return row[length];
}

const char *hspv_rights_text(unsigned int rights)
{
	static const char names[8][4] = { "---", "r--", "-w-", "rw-", "--x", "r-x", "-wx", "rwx" };

	return names[rights & 7];
}
