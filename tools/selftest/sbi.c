/* SPDX-License-Identifier: BSD-2-Clause */
/* Calls to the firmware, and the console. */
#include "base/sbi.h"

#include "probe.h"

#define DBCN_WRITE 0
#define HSM_STOP 1
#define LINE_SIZE 160

struct sbi_result sbi(uint64_t extension, uint64_t function, uint64_t a0, uint64_t a1)
{
	register uint64_t r0 __asm__("a0") = a0, r1 __asm__("a1") = a1, r2 __asm__("a2") = 0;
	register uint64_t r6 __asm__("a6") = function, r7 __asm__("a7") = extension;

	__asm__ volatile("ecall" : "+r"(r0), "+r"(r1) : "r"(r2), "r"(r6), "r"(r7) : "memory");
	return (struct sbi_result){ (long)r0, r1 };
}

/* In one call where possible, as stock OpenSBI would mix the bytes of several harts. */
static void finish_line(struct hspv_text *line, const char *format, va_list args)
{
	hspv_text_vadd(line, format, args);
	line->at[line->length++] = '\n';
	for (size_t done = 0; done < line->length;) {
		struct sbi_result wrote = sbi(HSPV_SBI_DBCN, DBCN_WRITE, line->length - done,
					      (uintptr_t)line->at + done);

		/* Stock OpenSBI starts a domain before it serves calls, so an error may pass. */
		if (!wrote.error)
			done += wrote.value;
	}
}

void say(const char *format, ...)
{
	char buffer[LINE_SIZE];
	struct hspv_text line = hspv_text_over(buffer, sizeof(buffer));
	va_list args;

	va_start(args, format);
	finish_line(&line, format, args);
	va_end(args);
}

/* Not a shutdown: with system-reset-allowed that would end the other partitions' tests. */
void stop_hart(void)
{
	for (;;)
		sbi(HSPV_SBI_HSM, HSM_STOP, 0, 0);
}

void fail(const char *format, ...)
{
	char buffer[LINE_SIZE];
	struct hspv_text line = hspv_text_over(buffer, sizeof(buffer));
	va_list args;

	hspv_text_add(&line, SELFTEST_FAIL ": hart %lu ", state()->hart);
	va_start(args, format);
	finish_line(&line, format, args);
	va_end(args);
	state()->progress = FAILED;
	stop_hart();
}
