/* SPDX-License-Identifier: BSD-2-Clause */
/* Applies an overlay with libfdt, and names the cause where that gives only a code, or nothing. */
#include <libfdt.h>

#include "source.h"

struct overlay {
	const struct source *source;
	const char *path;
	void *blob, *tree;
	int fixups;
	uint32_t last_phandle; /* Of the tree. */
};

static void must(const struct overlay *o, int error)
{
	if (error == -FDT_ERR_NOSPACE)
		die_at(o->path, 0, "the tree is larger than %u MiB with it [source]",
		       HSPV_MAX_TREE_SIZE >> 20);
	if (error < 0)
		die_at(o->path, 0,
		       "libfdt cannot apply this overlay: %s; compile it again [source]",
		       fdt_strerror(error));
}

/* Where the overlay's source has the reference @name, or else just its file. */
static struct place place_of(const struct overlay *o, const char *name)
{
	const struct position *position = positions_get(&o->source->references, name);

	return position ? position->place : (struct place){ .file = o->path };
}

/* libfdt passes over whatever is not in a fragment. */
static void check_fragments(const struct overlay *o)
{
	const char *stray = NULL;
	bool any = false;
	int node;

	fdt_for_each_subnode(node, o->blob, 0)
	{
		const char *name = fdt_get_name(o->blob, node, NULL);

		if (fdt_subnode_offset(o->blob, node, "__overlay__") >= 0)
			any = true;
		else if (!stray && !starts(name, "__"))
			stray = name;
	}
	if (!any && !o->source->text.size)
		die_at(o->path, 0,
		       "it is a DTB, not an overlay; name one board first, then the configuration");
	if (stray)
		die_at(o->path, 0,
		       "/%s is in no fragment, so it would be lost; write &{/} { ... } in place of "
		       "/ { ... } [source]",
		       stray);
}

/* Makes the overlay's references to its own node @from into @to. libfdt trusts their offsets. */
static void redirect(const struct overlay *o, int fixups, int node, uint32_t from, uint32_t to)
{
	int at;

	fdt_for_each_property_offset(at, o->blob, fixups)
	{
		const char *name;
		int size, room;
		const fdt32_t *offsets = fdt_getprop_by_offset(o->blob, at, &name, &size);
		char *value = fdt_getprop_w(o->blob, node, name, &room);

		for (size_t i = 0; i < (size_t)size / sizeof(*offsets); i++) {
			uint32_t offset = fdt32_ld(&offsets[i]);

			if (!value || offset + sizeof(*offsets) > (size_t)room)
				must(o, -FDT_ERR_BADOVERLAY);
			else if (fdt32_ld((fdt32_t *)(value + offset)) == from)
				fdt32_st(value + offset, to);
		}
	}
	fdt_for_each_subnode(at, o->blob, fixups)
	{
		redirect(o, at, fdt_subnode_offset(o->blob, node, fdt_get_name(o->blob, at, NULL)),
			 from, to);
	}
}

static void redirect_all(const struct overlay *o, uint32_t from, uint32_t to)
{
	int fixups = fdt_path_offset(o->blob, "/__local_fixups__");

	if (fixups >= 0)
		redirect(o, fixups, 0, from, to);
}

/*
 * Before 1.7.1, libfdt lets an overlay's phandle replace that of the node @existing, whose users
 * then dangle. So the overlay takes the node's, less the highest one, which libfdt will add.
 */
static void keep_phandles(const struct overlay *o, int node, int existing)
{
	uint32_t own = fdt_get_phandle(o->blob, node), kept = fdt_get_phandle(o->tree, existing);
	int child;

	if (existing < 0)
		return;
	if (own && kept) {
		redirect_all(o, own, kept - o->last_phandle);
		fdt_nop_property(o->blob, node, "phandle");
		fdt_nop_property(o->blob, node, "linux,phandle");
	}
	fdt_for_each_subnode(child, o->blob, node)
	{
		keep_phandles(
			o, child,
			fdt_subnode_offset(o->tree, existing, fdt_get_name(o->blob, child, NULL)));
	}
}

/* libfdt knows only labels in /__symbols__ whose nodes have a phandle. */
static void provide_label(const struct overlay *o, const char *label)
{
	const struct source *source = o->source;
	char *path = outline_label_path(source->outline, source->base.data, label);
	int node = path ? fdt_path_offset(o->tree, path) : -1, symbols;
	struct place place = place_of(o, label);
	uint32_t phandle;

	if (!path || node < 0)
		die_at(place.file, place.line,
		       "the overlay wants the label '%s', which neither the board nor an earlier "
		       "CONFIG has; %s [source]",
		       label,
		       fdt_path_offset(source->base.data, "/__symbols__") < 0
			       ? "name the board's source, or compile it with dtc -@"
			       : "check its spelling, and the order of the files");
	if (!fdt_get_phandle(o->tree, node)) {
		must(o, fdt_generate_phandle(o->tree, &phandle));
		must(o, fdt_setprop_u32(o->tree, node, "phandle", phandle));
	}
	symbols = fdt_path_offset(o->tree, "/__symbols__");
	if (symbols < 0)
		symbols = fdt_add_subnode(o->tree, 0, "__symbols__");
	must(o, symbols);
	must(o, fdt_setprop(o->tree, symbols, label, path, (int)strlen(path) + 1));
	free(path);
}

static const char *target_path(const struct overlay *o, int fragment)
{
	return fdt_stringlist_get(o->blob, fragment, "target-path", 0, NULL);
}

/* The path, on the heap, that a fragment gives or that its label has. Else it is empty. */
static char *target_of(const struct overlay *o, int fragment)
{
	char *use = text_of("/%s:target:0", fdt_get_name(o->blob, fragment, NULL)), *path = NULL;
	int at;

	fdt_for_each_property_offset(at, o->blob, o->fixups)
	{
		const char *label;

		fdt_getprop_by_offset(o->blob, at, &label, NULL);
		if (!path && fdt_stringlist_search(o->blob, o->fixups, label, use) >= 0)
			path = outline_label_path(o->source->outline, o->source->base.data, label);
	}
	free(use);
	return path ? path
		    : text_of("%s", target_path(o, fragment) ? target_path(o, fragment) : "");
}

static void prepare_fragment(const struct overlay *o, int fragment)
{
	struct outline *outline = o->source->outline;
	const struct place place = { outline_file(outline, o->path), 0, outline->input };
	int content = fdt_subnode_offset(o->blob, fragment, "__overlay__");
	struct item *target;
	char *path;

	if (content < 0)
		return;
	path = target_of(o, fragment);
	/* An overlay's source is in the outline since its scan. */
	if (!o->source->text.size) {
		target = outline_target(outline, o->tree, path);
		outline_add_tree(outline, target ? target : outline_node(outline, NULL, "", place),
				 o->blob, content, place);
	}
	if (*path)
		keep_phandles(o, content, fdt_path_offset(o->tree, path));
	free(path);
}

/* An earlier fragment may add a target, so only the tree as libfdt left it shows which it missed.
 */
static void report_targets(const struct overlay *o)
{
	int fragment;

	fdt_set_magic(o->tree, FDT_MAGIC);
	fdt_set_magic(o->blob, FDT_MAGIC);
	fdt_for_each_subnode(fragment, o->blob, 0)
	{
		const char *path = target_path(o, fragment);
		const char *name = fdt_get_name(o->blob, fragment, NULL);
		const fdt32_t *phandle = fdt_getprop(o->blob, fragment, "target", NULL);

		if (fdt_subnode_offset(o->blob, fragment, "__overlay__") < 0)
			continue;
		if (path && fdt_path_offset(o->tree, path) < 0)
			die_at(place_of(o, path).file, place_of(o, path).line,
			       "there is no node '%s', which %s of the overlay is for; give its "
			       "whole path [source]",
			       path, name);
		if (!path &&
		    (!phandle || fdt_node_offset_by_phandle(o->tree, fdt32_ld(phandle)) < 0))
			die_at(o->path, 0,
			       "%s is for no node; give it target = <&label> or target-path "
			       "[source]",
			       name);
	}
}

static size_t count_phandles(const struct overlay *o)
{
	size_t count = 0;

	for (int node = 0; node >= 0; node = fdt_next_node(o->tree, node, NULL))
		count += fdt_get_phandle(o->tree, node) - 1 < o->last_phandle;
	return count;
}

struct blob overlay_apply(const struct source *source, const char *path, struct blob compiled)
{
	struct overlay o = { .source = source,
			     .path = path,
			     .blob = compiled.data,
			     .tree = need(calloc(HSPV_MAX_TREE_SIZE + 1, 1)) };
	struct system alone = { .options = source->options };
	size_t phandles;
	int at, error;

	/* The library vets the blob before anything here walks it. */
	system_plan_tree(&alone, compiled, path);
	system_forget_plan(&alone);
	check_fragments(&o);
	/* This changes nothing, but checks every offset. */
	redirect_all(&o, 0, 0);
	o.fixups = fdt_path_offset(o.blob, "/__fixups__");
	must(&o, fdt_open_into(source->base.data, o.tree, HSPV_MAX_TREE_SIZE));
	fdt_for_each_property_offset(at, o.blob, o.fixups)
	{
		const char *label;

		fdt_getprop_by_offset(o.blob, at, &label, NULL);
		provide_label(&o, label);
	}
	must(&o, fdt_find_max_phandle(o.tree, &o.last_phandle));
	fdt_for_each_subnode(at, o.blob, 0)
	{
		prepare_fragment(&o, at);
	}
	phandles = count_phandles(&o);
	error = fdt_overlay_apply(o.tree, o.blob);
	if (error && error != -FDT_ERR_NOSPACE)
		report_targets(&o);
	must(&o, error);
	if (count_phandles(&o) < phandles)
		die_at(path, 0,
		       "it replaces a phandle of the board; name each fragment's target by label "
		       "or path [source]");
	must(&o, fdt_pack(o.tree));
	free(compiled.data);
	return (struct blob){ o.tree, fdt_totalsize(o.tree) };
}
