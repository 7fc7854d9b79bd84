/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Usage: mark-time SECONDS...
 * Sleeps for each time, and then runs a hint that bench/meter/share.c takes for a mark.
 */
#include <stdlib.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		if (sleep((unsigned int)strtoul(argv[i], NULL, 10)))
			return 1;
		__asm__ volatile("slti zero, zero, 0x5a5");
	}
	return 0;
}
