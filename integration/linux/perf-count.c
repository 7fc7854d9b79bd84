// SPDX-License-Identifier: BSD-2-Clause
/*
 * Usage: perf-count TYPE CONFIG COMMAND...
 * Runs COMMAND and prints its count of one perf event. TYPE and CONFIG are
 * those of perf_event_open(2).
 */
#include <inttypes.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static int fail(const char *what)
{
	perror(what);
	return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
	struct perf_event_attr event = { .size = sizeof(event), .inherit = 1 };
	uint64_t count;
	pid_t child;
	int counter;
	int status;

	if (argc < 4) {
		fputs("usage: perf-count TYPE CONFIG COMMAND...\n", stderr);
		return EXIT_FAILURE;
	}
	event.type = (uint32_t)strtoul(argv[1], NULL, 0);
	event.config = strtoull(argv[2], NULL, 0);
	counter = (int)syscall(SYS_perf_event_open, &event, 0, -1, -1, 0);
	if (counter < 0)
		return fail("perf_event_open");

	child = fork();
	if (child == 0) {
		execvp(argv[3], &argv[3]);
		return fail(argv[3]);
	}
	if (child < 0 || waitpid(child, &status, 0) < 0)
		return fail("fork");
	if (read(counter, &count, sizeof(count)) != sizeof(count))
		return fail("read");
	printf("%" PRIu64 "\n", count);
	return status ? EXIT_FAILURE : EXIT_SUCCESS;
}
