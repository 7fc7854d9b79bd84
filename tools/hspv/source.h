/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Appends source to a board. dtc parses it, after an excerpt of the board: the nodes that the
 * source may mean. The others go into the result as they are. So dtc, whose checks take quadratic
 * time, does as much work on a large board as on a small one.
 */
#ifndef HSPV_TOOL_SOURCE_H
#define HSPV_TOOL_SOURCE_H

#include "tool.h"

/** The file that dtc takes the excerpt to come from. */
#define EXCERPT_FILE "<board>"
/** Marks each node of the excerpt with its offset. One that the source deletes loses it. */
#define EXCERPT_MARK "hspv,board-offset"

struct position {
	char *name, *file;
	unsigned int line;
	size_t order;
};

/** Names, each with the place where it was first seen. */
struct positions {
	struct position *at;
	size_t count;
};

void positions_add(struct positions *positions, const char *name, size_t length, const char *file,
		   unsigned int line);
/** Must come between the last positions_add() and the first positions_get(). */
void positions_sort(struct positions *positions);
const struct position *positions_get(const struct positions *positions, const char *name);
void positions_free(struct positions *positions);

struct source {
	const struct system *system;
	struct blob text; /**< All files, with their includes and line markers. May be empty. */
	struct positions words;	     /**< Whatever may be a node's name. */
	struct positions labels;     /**< Those that it defines. */
	struct positions references; /**< Labels and paths. */
	bool *excerpted;	     /**< By a board node's offset, in tags. */
	bool whole_board;	     /**< The excerpt leaves nothing out. */
	struct blob excerpt;
};

/** Reads the CONFIG files and then @text, which may be NULL. */
void source_read(struct source *source, const struct system *system, const char *text);
void source_free(struct source *source);

/** The path that the property @name of the board's @table gives, or NULL. */
const char *board_path(const void *board, const char *table, const char *name);

/** Chooses and writes the excerpt. */
void excerpt_make(struct source *source);

/** Returns the board with @compiled, dtc's result, in place of the excerpt. */
struct blob excerpt_merge(const struct source *source, const void *compiled);

/** Returns the board with the source appended. */
struct blob source_compile(struct source *source);

/** Returns what dtc writes for the excerpt, the source and @tail: a DTB, or annotated source. */
struct blob dtc_run(const struct source *source, const char *tail, bool annotate);

/** Finds where the source sets each node and property. */
void positions_read(struct positions *positions, const struct source *source);

/** Where the cause of @diagnostic is written, or NULL if that is the board. */
const struct position *positions_find(const struct positions *positions,
				      const struct hspv_diagnostic *diagnostic);

#endif
