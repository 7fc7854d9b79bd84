/* SPDX-License-Identifier: BSD-2-Clause */
/* Follows the tokens of a source into an outline. What makes no sense is left for dtc to refuse. */
#ifndef HSPV_TOOL_FOLLOW_H
#define HSPV_TOOL_FOLLOW_H

#include "outline.h"

/** Any other token is its own character. */
enum token {
	TOKEN_WORD = 256,
	TOKEN_LABEL,
	TOKEN_REFERENCE, /**< A label or a path, without the & and the braces. */
	TOKEN_QUOTED,	 /**< A string or a character, with its quotes. */
	TOKEN_BITS,
	TOKEN_DELETE_NODE,
	TOKEN_DELETE_PROPERTY,
};

struct follower {
	struct outline *outline;
	const void *base; /**< The tree that the source adds to, or NULL. */
	bool overlay;
	struct item **open; /**< The nodes whose braces are open. */
	size_t depth;

	/* The statement at hand. */
	char *name, **labels;
	size_t label_count;
	bool is_reference;
	int keyword;
	struct place place;

	/* Its value. */
	struct item *property;
	int bracket;
	size_t parentheses, cell_size;
};

void follow(struct follower *follower, int token, const char *text, size_t length,
	    struct place place);

/** Adds @size bytes to the value at hand. */
void follow_bytes(struct follower *follower, size_t size);

void follower_free(struct follower *follower);

#endif
