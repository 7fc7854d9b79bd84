/* SPDX-License-Identifier: BSD-2-Clause */
/* Where names are first written in the user's files. */
#include <search.h>

#include "source.h"

static int by_name(const void *left, const void *right)
{
	return strcmp(((const struct position *)left)->name,
		      ((const struct position *)right)->name);
}

const struct position *positions_get(const struct positions *positions, const char *name)
{
	const struct position key = { .name = name };
	struct position **found = (struct position **)tfind(&key, &positions->index, by_name);

	return found ? *found : NULL;
}

void positions_add(struct positions *positions, const char *name, size_t length, struct place place)
{
	char *copy = need(strndup(name, length));
	struct position *position;

	if (positions_get(positions, copy)) {
		free(copy);
		return;
	}
	position = need(malloc(sizeof(*position)));
	*position = (struct position){ copy, place, positions->newest };
	positions->newest = position;
	positions->count++;
	need(tsearch(position, &positions->index, by_name));
}

static void position_free(void *position)
{
	free((void *)((struct position *)position)->name);
	free(position);
}

void positions_free(struct positions *positions)
{
	tdestroy(positions->index, position_free);
}
