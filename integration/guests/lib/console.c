/* SPDX-License-Identifier: BSD-2-Clause */
/* Formatted output through the SBI debug console. */
#include <stdarg.h>

#include "guest.h"
#include "sbi.h"

struct line {
	size_t length;
	char text[128];
};

static void put(struct line *line, char c)
{
	if (line->length < sizeof(line->text))
		line->text[line->length++] = c;
}

static void put_number(struct line *line, unsigned long number, unsigned long base)
{
	unsigned long unit = 1;

	while (number / unit >= base)
		unit *= base;
	for (; unit; unit /= base)
		put(line, "0123456789abcdef"[number / unit % base]);
}

/* The firmware may take fewer bytes than it is offered. */
__attribute__((weak)) void print_text(const char *text, size_t length)
{
	while (length) {
		struct sbi_result sent =
			sbi_call(SBI_DBCN, SBI_DBCN_WRITE, length, (uintptr_t)text, 0);

		if (sent.error || sent.value > length)
			return;
		text += sent.value;
		length -= sent.value;
	}
}

void print(const char *format, ...)
{
	struct line line;
	va_list args;

	line.length = 0;
	va_start(args, format);
	for (; *format; format++) {
		if (*format != '%') {
			put(&line, *format);
		} else if (*++format == 's') {
			for (const char *s = va_arg(args, const char *); *s; s++)
				put(&line, *s);
		} else {
			put_number(&line, va_arg(args, unsigned long), *++format == 'x' ? 16 : 10);
		}
	}
	va_end(args);
	print_text(line.text, line.length);
}
