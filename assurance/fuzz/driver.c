/* SPDX-License-Identifier: BSD-2-Clause */
/* libFuzzer's entry points. Every limit is in CPU time, so a busy host changes no verdict. */
#include <sanitizer/asan_interface.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/time.h>
#include <time.h>

#include "fuzz.h"

#define MAX_INPUT (8UL << 20)
#define GUARD (4UL << 30) /* As far as an offset in a tree reaches. */

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static unsigned long reached[16];
static volatile sig_atomic_t time_is_up;

/* The default quarantine alone would fill the 256 MiB that a target may use. */
const char *__asan_default_options(void)
{
	return "quarantine_size_mb=8:handle_abort=1";
}

void fuzz_fail(const char *file, int line, const char *what)
{
	(void)fprintf(stderr, "%s:%d: does not hold: %s\n", file, line, what);
	abort();
}

void fuzz_reached(const char *goal)
{
	size_t i = 0;

	while (fuzz_goals[i] != goal && strcmp(fuzz_goals[i], goal) != 0)
		require(fuzz_goals[++i] && i < HSPV_COUNT(reached));
	reached[i]++;
}

uint64_t take(struct input *in, size_t bytes)
{
	uint64_t value = 0;

	for (size_t i = 0; i < bytes && in->size; i++, in->size--)
		value |= (uint64_t)*in->data++ << 8 * i;
	return value;
}

uint64_t take_near(struct input *in, const uint64_t *values, size_t count)
{
	uint64_t choice = take(in, 1), value = values[choice % 64 % count];

	if (choice == 0xff)
		return take(in, 8);
	if (choice < 0x80)
		return value;
	return choice < 0xc0 ? value + take(in, 1) - 0x80 : value + take(in, 2);
}

uint8_t *fenced_copy(const struct input *in)
{
	static uint8_t *end;
	size_t padding = -in->size % 8;

	if (!end) {
		end = mmap(NULL, MAX_INPUT + GUARD, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		require(end != MAP_FAILED && !mprotect(end, MAX_INPUT, PROT_READ | PROT_WRITE));
		end += MAX_INPUT;
	}
	require(in->size <= MAX_INPUT);
	ASAN_UNPOISON_MEMORY_REGION(end - 8, 8);
	ASAN_POISON_MEMORY_REGION(end - padding, padding);
	return memcpy(end - padding - in->size, in->data, in->size);
}

static void on_signal(int number)
{
	if (number == SIGPROF)
		abort(); /* One input has taken a second. */
	time_is_up = true;
}

static void finish(void)
{
	bool all = true;

	for (size_t i = 0; fuzz_goals[i]; i++) {
		(void)fprintf(stderr, "goal: %s: %lu\n", fuzz_goals[i], reached[i]);
		all = all && reached[i];
	}
	(void)fprintf(stderr, "CPU seconds: %ld\n", (long)(clock() / CLOCKS_PER_SEC));
	if (!all)
		_Exit(EXIT_FAILURE);
	(void)raise(SIGUSR1); /* libFuzzer prints its figures, and exits. */
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	const struct sigaction action = { .sa_handler = on_signal, .sa_flags = SA_RESTART };

	(void)argc, (void)argv;
	/* The fakes assert with CMocka. */
	require(!setenv("CMOCKA_TEST_ABORT", "1", 1));
	require(!sigaction(SIGPROF, &action, NULL) && !sigaction(SIGXCPU, &action, NULL));
	return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const struct itimerval second = { .it_value.tv_sec = 1 }, never;
	static bool finished;
	struct input in = { data, size };

	require(!setitimer(ITIMER_PROF, &second, NULL));
	fuzz_one(&in);
	require(!setitimer(ITIMER_PROF, &never, NULL));
	if (time_is_up && !finished) {
		finished = true;
		finish();
	}
	return 0;
}
