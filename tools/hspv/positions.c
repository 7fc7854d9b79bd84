/* SPDX-License-Identifier: BSD-2-Clause */
/* Where names, nodes and properties are written in the user's files. */
#include <string.h>

#include "source.h"

void positions_add(struct positions *positions, const char *name, size_t length, const char *file,
		   unsigned int line)
{
	struct position position = { need(strndup(name, length)), need(strdup(file)), line,
				     positions->count };

	APPEND(positions->at, positions->count, position);
}

static int by_name(const void *name, const void *position)
{
	return strcmp(name, ((const struct position *)position)->name);
}

static int by_name_and_order(const void *left, const void *right)
{
	const struct position *a = left, *b = right;
	int order = by_name(a->name, b);

	return order ? order : (a->order > b->order) - (a->order < b->order);
}

static void position_free(struct position position)
{
	free(position.name);
	free(position.file);
}

void positions_sort(struct positions *positions)
{
	struct position *at = positions->at;
	size_t kept = 1;

	if (!positions->count)
		return;
	qsort(at, positions->count, sizeof(*at), by_name_and_order);
	for (size_t i = 1; i < positions->count; i++)
		if (by_name(at[kept - 1].name, &at[i]))
			at[kept++] = at[i];
		else
			position_free(at[i]);
	positions->count = kept;
}

const struct position *positions_get(const struct positions *positions, const char *name)
{
	if (!positions->count)
		return NULL;
	return bsearch(name, positions->at, positions->count, sizeof(*positions->at), by_name);
}

void positions_free(struct positions *positions)
{
	for (size_t i = 0; i < positions->count; i++)
		position_free(positions->at[i]);
	free(positions->at);
}

/* Takes the first "FILE:LINE:COLUMN-LINE:COLUMN" of dtc's comment, unless it is the board's. */
static void add_annotated(struct positions *positions, const char *path, const char *property,
			  char *text)
{
	char *file = NULL;

	while ((text = strstr(text, " /* ")))
		file = text += strlen(" /* ");
	for (char *colon = file; colon && (colon = strchr(colon, ':')); colon++) {
		char *end, *key;
		unsigned long line = strtoul(colon + 1, &end, 10);

		if (!line || *end != ':')
			continue;
		*colon = '\0';
		key = text_of("%s %s", *path ? path : "/", property);
		if (strcmp(file, EXCERPT_FILE) != 0)
			positions_add(positions, key, strlen(key), file, (unsigned int)line);
		free(key);
		return;
	}
}

/* dtc writes a line for each property, and for each start and end of a node. */
void positions_read(struct positions *positions, const struct source *source)
{
	struct blob annotated = dtc_run(source, "", true);
	char *path = text_of("%s", ""), *rest;

	for (char *line = strtok_r(annotated.data, "\n", &rest); line;
	     line = strtok_r(NULL, "\n", &rest)) {
		char *name = line + strspn(line, "\t"), *end = name + strcspn(name, " ;");

		while (end > name && end[-1] == ':' && *end) {
			name = end + 1;
			end = name + strcspn(name, " ;");
		}
		if (!*end)
			continue;
		*end++ = '\0';
		if (*name == '}' && *path) {
			*strrchr(path, '/') = '\0';
		} else if (*end != '{') {
			add_annotated(positions, path, name, end);
		} else if (*name != '/') {
			char *child = text_of("%s/%s", path, name);

			free(path);
			path = child;
			add_annotated(positions, path, "", end);
		}
	}
	positions_sort(positions);
	free(path);
	free(annotated.data);
}

const struct position *positions_find(const struct positions *positions,
				      const struct hspv_diagnostic *diagnostic)
{
	char *key = text_of("%s %s", diagnostic->node, diagnostic->property);
	const struct position *position = positions_get(positions, key);

	key[strlen(diagnostic->node) + 1] = '\0';
	if (!position)
		position = positions_get(positions, key);
	free(key);
	return position;
}
