/* SPDX-License-Identifier: BSD-2-Clause */
/* Takes the excerpt out of the board, and puts it back once dtc has changed it. */
#include <libfdt.h>

#include "source.h"

/* A label of the board, or an alias that stands for one. */
struct label {
	const char *name;
	int node;
};

struct excerpt {
	struct source *source;
	const void *board;
	struct label *labels;
	size_t label_count;
	FILE *out;
};

static bool *excerpted(const struct source *source, int node)
{
	return &source->excerpted[(size_t)node / FDT_TAGSIZE];
}

static void choose_labelled(struct excerpt *e)
{
	const struct source *source = e->source;

	for (const struct position *at = source->references.newest; at; at = at->older) {
		char *path;
		int node;

		if (*at->name == '/' || positions_get(&source->labels, at->name))
			continue;
		path = outline_label_path(source->outline, e->board, at->name);
		node = path ? fdt_path_offset(e->board, path) : -1;
		free(path);
		if (node < 0)
			continue;
		*excerpted(source, node) = true;
		APPEND(e->labels, e->label_count, (struct label){ at->name, node });
	}
}

/* Also chooses each node that the source names, and the parents of all. */
static bool choose(const struct source *source, int node)
{
	const void *board = source->base.data;
	bool *chosen = excerpted(source, node);
	int child;

	*chosen |= source->whole_board || !node ||
		   positions_get(&source->words, fdt_get_name(board, node, NULL));
	fdt_for_each_subnode(child, board, node) *chosen |= choose(source, child);
	return *chosen;
}

/* Values are written as bytes, which unlike dtc's guesses at their types always read back. */
static void write_node(const struct excerpt *e, int node)
{
	int at;

	fprintf(e->out, "%s { " EXCERPT_MARK " = <%d>;\n",
		node ? fdt_get_name(e->board, node, NULL) : "/", node);
	fdt_for_each_property_offset(at, e->board, node)
	{
		const char *name;
		int size;
		const uint8_t *value = fdt_getprop_by_offset(e->board, at, &name, &size);

		fprintf(e->out, "\\%s = [", name);
		for (int i = 0; i < size; i++)
			fprintf(e->out, "%02x", value[i]);
		fputs("];\n", e->out);
	}
	fdt_for_each_subnode(at, e->board, node)
	{
		if (!*excerpted(e->source, at))
			continue;
		for (size_t i = 0; i < e->label_count; i++)
			if (e->labels[i].node == at)
				fprintf(e->out, "%s: ", e->labels[i].name);
		write_node(e, at);
	}
	fputs("};\n", e->out);
}

void excerpt_make(struct source *source)
{
	const struct blob *board = &source->base;
	struct excerpt e = { .source = source, .board = board->data };

	source->excerpted = need(calloc(board->size / FDT_TAGSIZE, sizeof(bool)));
	choose_labelled(&e);
	/* Phandles that the source sets itself have to be checked against all of the board's. */
	source->whole_board = positions_get(&source->words, "phandle") ||
			      positions_get(&source->words, "linux,phandle");
	choose(source, 0);
	e.out = blob_open(&source->excerpt);
	fputs("/dts-v1/;\n# 1 \"" EXCERPT_FILE "\"\n", e.out);
	write_node(&e, 0);
	for (size_t i = 0; i < e.label_count; i++)
		if (!e.labels[i].node)
			fprintf(e.out, "%s: &{/} { };\n", e.labels[i].name);
	blob_close(e.out);
	free(e.labels);
}

struct merge {
	const struct source *source;
	void *out;
	int error; /* The first. */
};

static void step(struct merge *m, int error)
{
	if (!m->error)
		m->error = error;
}

/* Writes a node of either tree. A marked one gets back the children that the excerpt left out. */
static void merge_node(struct merge *m, const void *tree, int node, unsigned int depth)
{
	const void *board = m->source->base.data;
	int at, origin = -1, child = fdt_first_subnode(tree, node);

	if (depth > HSPV_MAX_TREE_DEPTH)
		die("the configuration nests the tree more than %d levels deep",
		    HSPV_MAX_TREE_DEPTH);
	step(m, fdt_begin_node(m->out, fdt_get_name(tree, node, NULL)));
	fdt_for_each_property_offset(at, tree, node)
	{
		const char *name;
		int size;
		const void *value = fdt_getprop_by_offset(tree, at, &name, &size);

		if (tree != board && strcmp(name, EXCERPT_MARK) == 0)
			origin = (int)fdt32_ld(value);
		else
			step(m, fdt_property(m->out, name, value, size));
	}
	for (at = origin < 0 ? -1 : fdt_first_subnode(board, origin); at >= 0;
	     at = fdt_next_subnode(board, at)) {
		if (!*excerpted(m->source, at)) {
			merge_node(m, board, at, depth + 1);
		} else if (child >= 0 && strcmp(fdt_get_name(tree, child, NULL),
						fdt_get_name(board, at, NULL)) == 0) {
			merge_node(m, tree, child, depth + 1);
			child = fdt_next_subnode(tree, child);
		}
	}
	for (; child >= 0; child = fdt_next_subnode(tree, child))
		merge_node(m, tree, child, depth + 1);
	step(m, fdt_end_node(m->out));
}

struct blob excerpt_merge(const struct source *source, const void *compiled)
{
	const void *board = source->base.data;
	struct merge m = { source, need(calloc(HSPV_MAX_TREE_SIZE + 1, 1)), 0 };

	step(&m, fdt_create(m.out, HSPV_MAX_TREE_SIZE));
	for (int i = 0, count = fdt_num_mem_rsv(board); i < count; i++) {
		uint64_t base, size;

		fdt_get_mem_rsv(board, i, &base, &size);
		step(&m, fdt_add_reservemap_entry(m.out, base, size));
	}
	step(&m, fdt_finish_reservemap(m.out));
	merge_node(&m, compiled, 0, 1);
	step(&m, fdt_finish(m.out));
	if (m.error)
		die("the configuration cannot be added to the board: %s",
		    m.error == -FDT_ERR_NOSPACE ? "the tree would be larger than 4 MiB"
						: fdt_strerror(m.error));
	fdt_set_boot_cpuid_phys(m.out, fdt_boot_cpuid_phys(board));
	return (struct blob){ m.out, fdt_totalsize(m.out) };
}
