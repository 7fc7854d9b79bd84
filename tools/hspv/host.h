/* SPDX-License-Identifier: BSD-2-Clause */
/* Memory, files and programs. Whatever fails here prints why and exits with EXIT_UNUSABLE. */
#ifndef HSPV_TOOL_HOST_H
#define HSPV_TOOL_HOST_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF(index) __attribute__((format(printf, index, index + 1)))

enum {
	EXIT_REFUSED = 1,
	EXIT_UNUSABLE = 2,    /**< Bad usage, unreadable input or unwritable output. */
	EXIT_TIMED_OUT = 124, /**< As timeout(1). */
};

/** Bytes on the heap, with a NUL after them. */
struct blob {
	char *data;
	size_t size;
};

/** Prints "hspv: error: ...". */
_Noreturn void die(const char *format, ...) PRINTF(1);

/** The same, but exits with EXIT_REFUSED. */
_Noreturn void refuse(const char *format, ...) PRINTF(1);

/** Prints "FILE:LINE: error: ...", without the line if that is 0. */
_Noreturn void die_at(const char *file, unsigned int line, const char *format, ...) PRINTF(3);

/** The same, but returns, so that further errors can follow. */
void complain_at(const char *file, unsigned int line, const char *format, ...) PRINTF(3);

/** Returns @pointer, the result of an allocation, unless it is NULL. */
void *need(void *pointer) __attribute__((returns_nonnull));

/** Returns a formatted string on the heap. */
char *text_of(const char *format, ...) PRINTF(1);

/** Returns @array, which has @count elements, with room for one more. */
void *grow(void *array, size_t count, size_t size);

/** Adds an element to a heap array that only this macro has grown. */
#define APPEND(array, count, ...)                                                                  \
	((array) = grow(array, count, sizeof(__typeof__(*(array)))), (array)[count] = __VA_ARGS__, \
	 (count)++)

struct blob blob_copy(const void *data, size_t size);

/** A stream into memory. @blob is valid after blob_close(), which exits if a write failed. */
FILE *blob_open(struct blob *blob);
void blob_close(FILE *stream);

/** Reads a file or pipe of at most @limit bytes, a whole number of MiB. It may be no output. */
struct blob input_read(const char *path, size_t limit);

/** The same for the rest of @stream, which messages call @name. Closes it. */
struct blob input_drain(FILE *stream, const char *name, size_t limit);

/** Exits if @path, an input that the tool does not read itself, is one of the outputs. */
void input_protect(const char *path);

/** Names an output, of two at most, before any input is read. NULL and "-" are standard output. */
void output_reserve(const char *path);

/** Whether @file is one that output_reserve() has named. */
bool output_would_replace(const struct stat *file);

/** Takes @content, and makes it ready to replace @path. Nothing shows before outputs_commit(). */
void output_stage(const char *path, struct blob content);

/** Puts all staged outputs in place, or changes no file. No signal ends the tool after that. */
void outputs_commit(void);

/** Writes a temporary file or a device, at once and in place. */
void output_write(const char *path, const void *data, size_t size);

/** Whether an output to @path would go to a terminal. */
bool output_is_terminal(const char *path);

/** The path for a file called @name in a private directory that goes when the tool ends. */
const char *temporary_path(const char *name);

/** Lets the temporary files outlive the tool. */
void temporaries_keep(void);

struct captured {
	int status; /**< The exit status, or 128 and the signal if it crashed. */
	struct blob out, err;
};

/**
 * Runs a program from PATH, without a shell, on @input, which may be NULL. @package is what to
 * install if it is missing. Exits if it is killed. The caller frees the two blobs.
 */
struct captured spawn_capture(const char *const *argv, const char *package,
			      const struct blob *input);

/** The same, with @directory as the program's working directory. */
struct captured spawn_capture_in(const char *directory, const char *const *argv,
				 const char *package, const struct blob *input);

/**
 * Runs a program on the tool's own streams, passes signals on to it, and returns its status.
 * Unless @seconds is 0, it is ended after that time, and the status is EXIT_TIMED_OUT.
 */
int spawn_attached(const char *const *argv, const char *package, unsigned int seconds);

/**
 * The same, but the program gets no input, and each line that it prints also goes to @is_last. Once
 * that returns true the program is killed, and the status is 0.
 */
int spawn_watched(const char *const *argv, const char *package, unsigned int seconds,
		  bool (*is_last)(void *context, const char *line), void *context);

#endif
