/* SPDX-License-Identifier: BSD-2-Clause */
/* A command's outputs: all of them are written whole, or no file changes. */
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ending.h"
#include "host.h"

/* Those of -o and --linker-script. */
#define MAX_OUTPUTS 2

static struct stat reserved[MAX_OUTPUTS];
static size_t reserved_count;

static struct output {
	const char *path;
	struct blob content;
	char *target;	      /* The file that the draft replaces. NULL for a stream or a device. */
	char *draft, *backup; /* Beside the target. NULL unless they exist. */
	bool is_new;
} staged[MAX_OUTPUTS];
static size_t staged_count;

static bool is_standard_output(const char *path)
{
	return !path || strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0;
}

bool output_is_terminal(const char *path)
{
	return is_standard_output(path) && isatty(STDOUT_FILENO);
}

bool output_would_replace(const struct stat *file)
{
	for (size_t i = 0; i < reserved_count; i++)
		if (reserved[i].st_dev == file->st_dev && reserved[i].st_ino == file->st_ino)
			return true;
	return false;
}

static _Noreturn void named_twice(const char *path)
{
	die_at(path, 0, "the header and the linker script need a file each");
}

void output_reserve(const char *path)
{
	struct stat file;

	if (is_standard_output(path) || stat(path, &file) ||
	    !(S_ISREG(file.st_mode) || S_ISBLK(file.st_mode)))
		return;
	if (output_would_replace(&file))
		named_twice(path);
	reserved[reserved_count++] = file;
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

void output_write(const char *path, const void *data, size_t size)
{
	int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOCTTY, 0666);

	if (fd < 0)
		cannot_write(path);
	write_all(fd, path, data, size);
	if (close(fd))
		cannot_write(path);
}

static mode_t new_file_mode(void)
{
	mode_t mask = umask(0);

	umask(mask);
	return 0666 & ~mask;
}

/* The one name of a file, however @path spells it. A symbolic link stays, as this is its target. */
static char *resolve(const char *path, bool is_new)
{
	const char *name = is_new ? basename(path) : "";
	char *known =
		text_of("%.*s%s", (int)(strlen(path) - strlen(name)), path, is_new ? "." : "");
	char *real = realpath(known, NULL), *target;

	if (!real)
		cannot_write(path);
	target = text_of("%s%s%s", real, is_new ? "/" : "", name);
	free(real);
	free(known);
	return target;
}

static void write_draft(struct output *output, mode_t mode)
{
	sigset_t signals;
	char *draft;
	int fd;

	output->target = resolve(output->path, output->is_new);
	for (const struct output *other = staged; other < output; other++)
		if (other->target && strcmp(other->target, output->target) == 0)
			named_twice(output->path);
	draft = text_of("%s.XXXXXX", output->target);
	signals = signals_hold();
	fd = mkstemp(draft);
	if (fd < 0)
		cannot_write(output->path);
	output->draft = draft;
	signals_release(&signals);
	write_all(fd, output->path, output->content.data, output->content.size);
	/* Some file systems, such as a boot partition's FAT, have no modes. */
	if ((fchmod(fd, mode) && errno != EPERM) || fsync(fd) || close(fd))
		cannot_write(output->path);
}

void output_stage(const char *path, struct blob content)
{
	struct output *output = &staged[staged_count++];
	struct stat old;

	output->path = path;
	output->content = content;
	if (is_standard_output(path))
		return;
	if (stat(path, &old)) {
		if (errno != ENOENT)
			cannot_write(path);
		output->is_new = true;
		write_draft(output, new_file_mode());
	} else if (S_ISREG(old.st_mode)) {
		if (access(path, W_OK))
			cannot_write(path);
		write_draft(output, old.st_mode & 0777);
	}
}

/* Keeps the old file under a second name, where the file system has hard links. */
static void back_up(struct output *output)
{
	char *backup = text_of("%s~", output->draft);

	if (!link(output->target, backup))
		output->backup = backup;
	else if (errno == EPERM || errno == ENOTSUP)
		free(backup);
	else
		cannot_write(output->path);
}

/* Takes back the outputs before @failed. */
static _Noreturn void roll_back(const struct output *failed)
{
	int error = errno;

	for (struct output *output = staged; output < failed; output++) {
		if (!output->target || (output->is_new && !unlink(output->target)))
			continue;
		if (!output->backup || rename(output->backup, output->target))
			fprintf(stderr, "%s: error: it is replaced already\n", output->path);
	}
	errno = error;
	cannot_write(failed->path);
}

void outputs_commit(void)
{
	struct output *end = staged + staged_count;

	/* Streams come first, since nothing can be taken back from them. */
	for (struct output *output = staged; output < end; output++) {
		struct blob content = output->content;

		if (is_standard_output(output->path))
			write_all(STDOUT_FILENO, "standard output", content.data, content.size);
		else if (!output->target)
			output_write(output->path, content.data, content.size);
		free(content.data);
	}
	signals_hold();
	for (struct output *output = staged; output + 1 < end; output++)
		if (output->target && !output->is_new)
			back_up(output);
	for (struct output *output = staged; output < end; output++) {
		if (output->target && rename(output->draft, output->target))
			roll_back(output);
		free(output->draft);
		output->draft = NULL;
	}
}

void outputs_discard(void)
{
	for (size_t i = 0; i < MAX_OUTPUTS; i++) {
		if (staged[i].draft)
			unlink(staged[i].draft);
		if (staged[i].backup)
			unlink(staged[i].backup);
	}
}
