/* SPDX-License-Identifier: BSD-2-Clause */
/* Goes through nested rows with a stack of its own, as the firmware's must have a known bound. */
#include "sealed/format.h"

/* The plan, a filter, one of its masters and one of that master's windows are the deepest. */
#define MAX_DEPTH 4

/* An element of an array, and the row of it that comes next. */
struct level {
	const struct hspv_row *array, *row;
	char *element;
	uint32_t left;
};

void hspv_walk_rows(struct hspv_row_walk *walk, const struct hspv_row *rows, struct hspv_plan *plan)
{
	struct level levels[MAX_DEPTH], *level = levels;

	level->row = rows;
	level->element = (char *)plan;
	while (!walk->failed) {
		const struct hspv_row *row = level->row++;
		char *member = level->element + row->offset;
		uint32_t count;

		if (row->type != HSPV_ROW_END) {
			count = walk->visit(walk, row, member);
			if (count && row->type != HSPV_ROW_INLINE)
				member = (char *)*(hspv_any_pointer *)member;
			if (count)
				*++level = (struct level){ row, row->rows, member, count };
		} else if (level == levels) {
			return;
		} else if (--level->left) {
			level->row = level->array->rows;
			level->element += level->array->size;
		} else {
			level--;
		}
	}
}
