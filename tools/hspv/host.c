/* SPDX-License-Identifier: BSD-2-Clause */
/* Fatal errors and memory. */
#include <stdarg.h>

#include "host.h"
#include "style.h"

static void __attribute__((format(printf, 3, 0)))
complain(const char *file, unsigned int line, const char *format, va_list args)
{
	fprintf(stderr, "%s%s", style(STYLE_PLACE), file);
	if (line)
		fprintf(stderr, ":%u", line);
	fprintf(stderr, ":%s %serror:%s ", style(STYLE_PLAIN), style(STYLE_ERROR),
		style(STYLE_PLAIN));
	vfprintf(stderr, format, args);
	fputc('\n', stderr);
}

void die(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain("hspv", 0, format, args);
	va_end(args);
	exit(EXIT_UNUSABLE);
}

void refuse(const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain("hspv", 0, format, args);
	va_end(args);
	exit(EXIT_REFUSED);
}

void complain_at(const char *file, unsigned int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain(file, line, format, args);
	va_end(args);
}

void die_at(const char *file, unsigned int line, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	complain(file, line, format, args);
	va_end(args);
	exit(EXIT_UNUSABLE);
}

void *need(void *pointer)
{
	if (!pointer)
		die("out of memory");
	return pointer;
}

char *text_of(const char *format, ...)
{
	va_list args;
	char *text;
	int length;

	va_start(args, format);
	length = vasprintf(&text, format, args);
	va_end(args);
	return need(length < 0 ? NULL : text);
}

/* The capacity is always the next power of two, so it need not be stored. */
void *grow(void *array, size_t count, size_t size)
{
	if (count & (count - 1))
		return array;
	return need(reallocarray(array, count ? 2 * count : 1, size));
}
