/* SPDX-License-Identifier: BSD-2-Clause */
/* Compiles the source against the excerpt, and keeps the phandles of both apart. */
#include <libfdt.h>

#include "source.h"

/* The phandle that a node of the compiled excerpt has in the board, or 0. */
static uint32_t board_phandle(const void *board, const void *compiled, int node)
{
	const fdt32_t *mark = fdt_getprop(compiled, node, EXCERPT_MARK, NULL);

	return mark ? fdt_get_phandle(board, (int)fdt32_ld(mark)) : 0;
}

/* dtc hands out phandles that nodes outside the excerpt may have. Returns source for free ones. */
static struct blob renumber(const struct source *source, const void *compiled)
{
	const void *board = source->base.data;
	struct blob tail;
	FILE *out = blob_open(&tail);
	uint32_t last = 0;

	fdt_find_max_phandle(board, &last);
	for (int node = 0; node >= 0; node = fdt_next_node(compiled, node, NULL)) {
		char path[4096];

		if (!fdt_get_phandle(compiled, node) || board_phandle(board, compiled, node))
			continue;
		if (last >= FDT_MAX_PHANDLE)
			die_at(source->options->board, 0, "it leaves no higher phandle free");
		if (fdt_get_path(compiled, node, path, sizeof(path)))
			die("a path in the configuration is longer than %zu bytes", sizeof(path));
		fprintf(out, "\n&{%s} { phandle = <%u>; };", path, ++last);
	}
	blob_close(out);
	return tail;
}

struct blob source_compile(struct source *source)
{
	const struct blob *board = &source->base;
	const struct position *mark = positions_get(&source->words, EXCERPT_MARK);
	struct blob compiled, tree;

	if (!source->text.size)
		return blob_copy(board->data, board->size);
	if (mark)
		die_at(mark->place.file, mark->place.line,
		       "the name " EXCERPT_MARK " is the tool's own; remove it [source]");
	excerpt_make(source);
	compiled = dtc_run(source, source->excerpt.data, "");
	if (!source->whole_board) {
		struct blob tail = renumber(source, compiled.data);

		free(compiled.data);
		compiled = dtc_run(source, source->excerpt.data, tail.data);
		free(tail.data);
	}
	tree = excerpt_merge(source, compiled.data);
	free(compiled.data);
	return tree;
}
