/* SPDX-License-Identifier: BSD-2-Clause */
#include "style.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const char *style(enum style which)
{
	/* As GCC's diagnostics have them. */
	static const char *const sequences[] = { "\033[m", "\033[1m", "\033[1;31m", "\033[1;35m",
						 "\033[1;36m" };
	const char *refusal = getenv("NO_COLOR"), *terminal = getenv("TERM");

	if ((refusal && *refusal) || (terminal && !strcmp(terminal, "dumb")) ||
	    !isatty(STDERR_FILENO))
		return "";
	return sequences[which];
}
