/* SPDX-License-Identifier: BSD-2-Clause */
/* A private directory that goes when the tool ends, with what other programs have put there. */
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "ending.h"
#include "host.h"

static char *directory;
static int directory_fd = -1;
static bool kept;

/* readdir() needs the heap, which a signal handler may not use. */
void temporaries_remove(void)
{
	_Alignas(struct dirent64) char entries[4096];
	const struct dirent64 *entry;
	ssize_t size;

	if (!directory || kept)
		return;
	while ((size = getdents64(directory_fd, entries, sizeof(entries))) > 0)
		for (ssize_t at = 0; at < size; at += entry->d_reclen) {
			entry = (const struct dirent64 *)(entries + at);
			unlinkat(directory_fd, entry->d_name, 0);
		}
	rmdir(directory);
}

static void make_directory(void)
{
	const char *parent = getenv("TMPDIR");
	sigset_t signals;

	if (!parent || !*parent)
		parent = "/tmp";
	signals = signals_hold();
	directory = mkdtemp(text_of("%s/hspv-XXXXXX", parent));
	if (directory)
		directory_fd = open(directory, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (directory_fd < 0)
		die_at(parent, 0, "cannot make a temporary directory: %s; set TMPDIR",
		       strerror(errno));
	signals_release(&signals);
}

const char *temporary_path(const char *name)
{
	static char **paths;
	static size_t count;

	if (!directory)
		make_directory();
	APPEND(paths, count, text_of("%s/%s", directory, name));
	return paths[count - 1];
}

void temporaries_keep(void)
{
	kept = true;
}
