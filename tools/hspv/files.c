/* SPDX-License-Identifier: BSD-2-Clause */
/* Bounded input and atomic output. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host.h"

static struct stat *inputs;
static size_t input_count;

void input_protect(const char *path)
{
	struct stat file;

	if (!stat(path, &file) && S_ISREG(file.st_mode))
		APPEND(inputs, input_count, file);
}

struct blob input_drain(FILE *stream, const char *name, size_t limit)
{
	struct blob blob;
	FILE *copy = blob_open(&blob);
	char chunk[16384];
	size_t total = 0;

	while (!feof(stream)) {
		size_t size = fread(chunk, 1, sizeof(chunk), stream);

		if (ferror(stream))
			die_at(name, 0, "cannot read it: %s", strerror(errno));
		total += size;
		if (total > limit)
			die_at(name, 0, "it is larger than %zu MiB", limit >> 20);
		fwrite(chunk, 1, size, copy);
	}
	fclose(stream);
	blob_close(copy);
	return blob;
}

struct blob input_read(const char *path, size_t limit)
{
	FILE *stream = fopen(path, "rbe");

	if (!stream)
		die_at(path, 0, "cannot read it: %s", strerror(errno));
	return input_drain(stream, path, limit);
}

static _Noreturn void cannot_write(const char *name)
{
	die_at(name, 0, "cannot write it: %s", strerror(errno));
}

static void write_all(int fd, const char *name, const char *data, size_t size)
{
	while (size) {
		ssize_t written = write(fd, data, size);

		if (written < 0)
			cannot_write(name);
		data += written;
		size -= (size_t)written;
	}
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

static void replace(const char *path, mode_t mode, const void *data, size_t size)
{
	/* A symbolic link stays, and its target is replaced. */
	char *target = realpath(path, NULL);
	char *draft = temporary_adopt(text_of("%s.XXXXXX", target ? target : path));
	int fd = mkstemp(draft);

	if (fd < 0)
		cannot_write(path);
	write_all(fd, path, data, size);
	/* Some file systems, such as a boot partition's FAT, have no modes. */
	if ((fchmod(fd, mode) && errno != EPERM) || fsync(fd) || close(fd) ||
	    rename(draft, target ? target : path))
		cannot_write(path);
	free(target);
}

static bool is_standard_output(const char *path)
{
	return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

void output_write(const char *path, const void *data, size_t size)
{
	struct stat old;

	if (is_standard_output(path)) {
		write_all(STDOUT_FILENO, "standard output", data, size);
	} else if (stat(path, &old)) {
		replace(path, new_file_mode(), data, size);
	} else if (S_ISREG(old.st_mode)) {
		for (size_t i = 0; i < input_count; i++)
			if (inputs[i].st_dev == old.st_dev && inputs[i].st_ino == old.st_ino)
				die_at(path, 0,
				       "it is both input and output; give -o another file");
		if (access(path, W_OK))
			cannot_write(path);
		replace(path, old.st_mode & 0777, data, size);
	} else {
		int fd = open(path, O_WRONLY | O_NOCTTY);

		if (fd < 0)
			cannot_write(path);
		write_all(fd, path, data, size);
		if (close(fd))
			cannot_write(path);
	}
}

bool output_is_terminal(const char *path)
{
	return is_standard_output(path) && isatty(STDOUT_FILENO);
}
