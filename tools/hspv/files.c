/* SPDX-License-Identifier: BSD-2-Clause */
/* Bounded input, which no output may replace. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "host.h"

static void protect(const char *name, const struct stat *file)
{
	if (output_would_replace(file))
		die_at(name, 0, "it is both input and output; write to another file");
}

void input_protect(const char *path)
{
	struct stat file;

	if (!stat(path, &file))
		protect(path, &file);
}

static _Noreturn void cannot_read(const char *name)
{
	die_at(name, 0, "cannot read it: %s", strerror(errno));
}

struct blob input_drain(FILE *stream, const char *name, size_t limit)
{
	struct blob blob;
	FILE *copy = blob_open(&blob);
	char chunk[16384];
	struct stat file;
	size_t total = 0;

	if (!fstat(fileno(stream), &file))
		protect(name, &file);
	while (!feof(stream)) {
		size_t size = fread(chunk, 1, sizeof(chunk), stream);

		if (ferror(stream))
			cannot_read(name);
		total += size;
		if (total > limit)
			die_at(name, 0, "it is larger than %zu MiB", limit >> 20);
		if (fwrite(chunk, 1, size, copy) != size)
			die_at(name, 0, "cannot read it: out of memory");
	}
	fclose(stream);
	blob_close(copy);
	return blob;
}

struct blob input_read(const char *path, size_t limit)
{
	FILE *stream = fopen(path, "rbe");

	if (!stream)
		cannot_read(path);
	return input_drain(stream, path, limit);
}
