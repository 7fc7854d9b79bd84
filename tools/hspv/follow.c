/* SPDX-License-Identifier: BSD-2-Clause */
/* Tells from a source's tokens which node or property each statement is about. */
#include <libfdt.h>

#include "follow.h"

/* A decompiled overlay has this for each reference, and lists the labels in __fixups__. */
#define UNRESOLVED "0xffffffff"

static struct item *current(const struct follower *f)
{
	return f->depth ? f->open[f->depth - 1] : NULL;
}

static void next_statement(struct follower *f)
{
	while (f->label_count)
		free(f->labels[--f->label_count]);
	free(f->name);
	f->name = NULL;
	f->property = NULL;
	f->is_reference = false;
	f->keyword = f->bracket = 0;
	f->parentheses = 0;
	f->cell_size = sizeof(fdt32_t);
}

static struct item *referred(const struct follower *f, const char *name)
{
	if (*name != '/')
		return outline_labelled(f->outline, f->base, name);
	return f->overlay ? outline_target(f->outline, f->base, name)
			  : outline_at(f->outline, name);
}

static void open_node(struct follower *f, struct place place)
{
	struct item *parent = current(f), *node = NULL;
	const char *name = f->name ? f->name : "";

	if (parent && parent->target && strcmp(name, "__overlay__") == 0)
		node = parent->target;
	else if (parent)
		node = outline_node(f->outline, parent, name, place);
	else if (f->is_reference)
		node = referred(f, name);
	else if (!f->overlay)
		node = f->outline->root;
	if (!node)
		node = outline_node(f->outline, NULL, "", place);
	for (size_t i = 0; i < f->label_count; i++)
		outline_label(f->outline, f->labels[i], node);
	APPEND(f->open, f->depth, node);
}

static void delete_named(struct follower *f)
{
	enum item_kind kind = f->keyword == TOKEN_DELETE_NODE ? ITEM_NODE : ITEM_PROPERTY;
	struct item *item = f->is_reference ? referred(f, f->name)
					    : outline_child(f->outline, current(f), kind, f->name);

	if (!item)
		return;
	/* dtc would drop the statement without a word. */
	if (f->overlay && item->place.input != f->place.input)
		die_at(f->place.file, f->place.line,
		       "an overlay cannot delete '%s'; do that in a CONFIG without /plugin/ "
		       "[source]",
		       f->name);
	outline_delete(f->outline, item);
}

static void follow_statement(struct follower *f, int token, const char *text, size_t length,
			     struct place place)
{
	if (token == TOKEN_WORD || token == TOKEN_REFERENCE) {
		free(f->name);
		f->name = need(strndup(text, length));
		f->is_reference = token == TOKEN_REFERENCE;
		f->place = place;
	} else if (token == TOKEN_LABEL) {
		APPEND(f->labels, f->label_count, need(strndup(text, length)));
	} else if (token == TOKEN_DELETE_NODE || token == TOKEN_DELETE_PROPERTY) {
		f->keyword = token;
	} else if (token == '{') {
		open_node(f, place);
		next_statement(f);
	} else if (token == '}') {
		f->depth -= f->depth > 0;
		next_statement(f);
	} else if (token == ';' && f->name && f->keyword) {
		delete_named(f);
	} else if ((token == ';' || token == '=') && f->name && f->depth) {
		f->property = outline_property(f->outline, current(f), f->name, f->place);
	}
}

void follow_bytes(struct follower *f, size_t size)
{
	if (f->property)
		outline_resize(f->outline, f->property, f->property->size + size);
}

/* Notes the node that a fragment is for, if the property at hand is the one called @property. */
static void aim(struct follower *f, const char *property, const char *text, size_t length)
{
	struct item *fragment = f->property->parent;
	char *name;

	if (!f->overlay || !fragment->outside || strcmp(f->property->name, property) != 0)
		return;
	name = need(strndup(text, length));
	fragment->target = referred(f, name);
	free(name);
}

static void follow_cell(struct follower *f, int token, const char *text, size_t length)
{
	struct item *property = f->property;

	if (token == TOKEN_REFERENCE)
		aim(f, "target", text, length);
	if (token == TOKEN_REFERENCE ||
	    (length == strlen(UNRESOLVED) && strncmp(text, UNRESOLVED, length) == 0))
		APPEND(property->references, property->reference_count, property->size);
	if (token == TOKEN_REFERENCE || token == TOKEN_WORD || token == TOKEN_QUOTED ||
	    token == '(')
		follow_bytes(f, f->cell_size);
}

/* The least that a string can come to: an escape has up to four characters. */
static size_t string_size(const char *text, size_t length)
{
	size_t size = 1;

	for (size_t i = 1; i < length - 1; i += text[i] == '\\' ? 4 : 1)
		size++;
	return size;
}

static void follow_value(struct follower *f, int token, const char *text, size_t length)
{
	if (f->parentheses) {
		f->parentheses -= token == ')';
	} else if (token == '<' || token == '[') {
		f->bracket = token;
	} else if (token == '>' || token == ']') {
		f->bracket = f->keyword = 0;
		f->cell_size = sizeof(fdt32_t);
	} else if (f->bracket == '<') {
		follow_cell(f, token, text, length);
	} else if (token == TOKEN_BITS) {
		f->keyword = token;
	} else if (token == TOKEN_WORD && f->keyword == TOKEN_BITS) {
		f->cell_size = (uint8_t)strtoul(text, NULL, 0) / 8;
	} else if (token == TOKEN_WORD && f->bracket) {
		follow_bytes(f, length / 2);
	} else if (token == TOKEN_REFERENCE) {
		aim(f, "target-path", text, length);
		follow_bytes(f, sizeof("/"));
	} else if (token == TOKEN_QUOTED) {
		aim(f, "target-path", text + 1, length - 2);
		follow_bytes(f, string_size(text, length));
	}
	f->parentheses += token == '(';
}

void follow(struct follower *f, int token, const char *text, size_t length, struct place place)
{
	if (f->property)
		follow_value(f, token, text, length);
	else
		follow_statement(f, token, text, length, place);
	if (token == ';')
		next_statement(f);
}

void follower_free(struct follower *f)
{
	next_statement(f);
	free((void *)f->labels);
	free((void *)f->open);
}
