/* SPDX-License-Identifier: BSD-2-Clause */
/* Streams into memory. glibc's open_memstream() drops what it has no room for, with no error. */
#include <string.h>

#include "host.h"

struct sink {
	struct blob *blob;
	size_t room;
	bool failed;
};

/* It does not exit, as exit() flushes the stream and would come here again. */
static ssize_t sink_write(void *cookie, const char *bytes, size_t count)
{
	struct sink *sink = cookie;
	struct blob *blob = sink->blob;

	if (!sink->failed && count > sink->room - blob->size) {
		size_t room = blob->size + (count > blob->size ? count : blob->size);
		char *data = realloc(blob->data, room + 1);

		sink->failed = !data;
		if (data) {
			blob->data = data;
			sink->room = room;
		}
	}
	if (sink->failed)
		return 0;
	memcpy(blob->data + blob->size, bytes, count);
	blob->size += count;
	blob->data[blob->size] = '\0';
	return (ssize_t)count;
}

static int sink_close(void *cookie)
{
	bool failed = ((struct sink *)cookie)->failed;

	free(cookie);
	return failed ? EOF : 0;
}

struct blob blob_copy(const void *data, size_t size)
{
	return (struct blob){ memcpy(need(calloc(size + 1, 1)), data, size), size };
}

FILE *blob_open(struct blob *blob)
{
	const cookie_io_functions_t functions = { .write = sink_write, .close = sink_close };
	struct sink *sink = need(malloc(sizeof(*sink)));

	*blob = (struct blob){ need(calloc(1, 1)), 0 };
	*sink = (struct sink){ .blob = blob };
	return need(fopencookie(sink, "w", functions));
}

void blob_close(FILE *stream)
{
	if (ferror(stream) || fclose(stream))
		die("out of memory");
}
