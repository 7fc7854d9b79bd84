/* SPDX-License-Identifier: BSD-2-Clause */
/* Files that go when the tool ends, by a signal too. */
#include <errno.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#include "host.h"

#define MAX_TEMPORARIES 256

/* Removed from the last to the first, so a directory goes after its files. */
static char *volatile temporaries[MAX_TEMPORARIES];
static volatile sig_atomic_t temporary_count;

static void remove_temporaries(void)
{
	for (int i = temporary_count; i-- > 0;)
		if (unlink(temporaries[i]))
			rmdir(temporaries[i]);
}

static void end_by_signal(int number)
{
	remove_temporaries();
	signal(number, SIG_DFL);
	raise(number);
}

char *temporary_adopt(char *path)
{
	static const int endings[] = { SIGHUP, SIGINT, SIGTERM };

	if (temporary_count == MAX_TEMPORARIES)
		die("more than %d temporary files are needed", MAX_TEMPORARIES);
	if (!temporary_count) {
		atexit(remove_temporaries);
		for (size_t i = 0; i < COUNT(endings); i++)
			if (signal(endings[i], end_by_signal) == SIG_IGN)
				signal(endings[i], SIG_IGN);
	}
	temporaries[temporary_count] = path;
	temporary_count++;
	return path;
}

const char *temporary_path(const char *name)
{
	static char *directory;

	if (!directory) {
		const char *parent = getenv("TMPDIR");

		if (!parent || !*parent)
			parent = "/tmp";
		directory = text_of("%s/hspv-XXXXXX", parent);
		if (!mkdtemp(directory))
			die_at(parent, 0, "cannot make a temporary directory: %s; set TMPDIR",
			       strerror(errno));
		temporary_adopt(directory);
	}
	return temporary_adopt(text_of("%s/%s", directory, name));
}

void temporaries_keep(void)
{
	temporary_count = 0;
}
