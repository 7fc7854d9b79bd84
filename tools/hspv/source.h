/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Appends source to a board. dtc parses it, after an excerpt of the board: the nodes that the
 * source may mean. The others go into the result as they are. So dtc, whose checks take quadratic
 * time, does as much work on a large board as on a small one.
 */
#ifndef HSPV_TOOL_SOURCE_H
#define HSPV_TOOL_SOURCE_H

#include "follow.h"
#include "input.h"

/** The file that dtc takes the excerpt to come from. */
#define EXCERPT_FILE "<board>"
/** Marks each node of the excerpt with its offset. One that the source deletes loses it. */
#define EXCERPT_MARK "hspv,board-offset"

struct position {
	const char *name;
	struct place place;
	const struct position *older;
};

/** Names, each with the place where it was first seen. */
struct positions {
	void *index;
	const struct position *newest;
	size_t count;
};

void positions_add(struct positions *positions, const char *name, size_t length,
		   struct place place);
const struct position *positions_get(const struct positions *positions, const char *name);
void positions_free(struct positions *positions);

/** What dtc gets in one run: a board, an overlay, or CONFIG files that follow one another. */
struct source {
	const struct options *options;
	struct outline *outline;
	struct blob base; /**< The tree that it adds to, which is borrowed. Empty for a board. */
	struct blob text; /**< All files, with their includes and line markers. May be empty. */
	FILE *out;	  /**< Writes @text. */
	size_t size, include_count;
	bool versioned; /**< It has /dts-v1/. */
	struct follower follower;
	struct positions words;	     /**< Whatever may be a node's name. */
	struct positions labels;     /**< Those that it defines. */
	struct positions references; /**< Labels and paths. */
	bool *excerpted;	     /**< By a board node's offset, in tags. */
	bool whole_board;	     /**< The excerpt leaves nothing out. */
	struct blob excerpt;
};

void source_open(struct source *source, const struct options *options, struct outline *outline,
		 struct blob base);
/** Adds @input to the text and the outline, and frees its text. */
void source_add(struct source *source, struct input input);
/** Must come after the last source_add(), and before the source is used. */
void source_close(struct source *source);
void source_free(struct source *source);

/** Chooses and writes the excerpt. */
void excerpt_make(struct source *source);

/** Returns the board with @compiled, dtc's result, in place of the excerpt. */
struct blob excerpt_merge(const struct source *source, const void *compiled);

/** Returns the base with the source appended. */
struct blob source_compile(struct source *source);

/** Returns the DTB that dtc makes of @head, the source and @tail. */
struct blob dtc_run(const struct source *source, const char *head, const char *tail);

/** Returns the base with @compiled, which it frees. @source is the overlay's, or has no text. */
struct blob overlay_apply(const struct source *source, const char *path, struct blob compiled);

/** Adds a warning for each number that source has in the place of a reference. */
void numbers_check(struct system *system, const struct outline *outline);

#endif
