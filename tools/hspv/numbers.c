/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Warns of a number where the binding takes a reference, and of the reverse. In the tree, the two
 * look the same.
 */
#include <libfdt.h>

#include "source.h"

/* Each number costs a search of the tree, and a slip shows long before this many. */
#define MAX_NUMBERS 256

#define INSTANCE "compatible", "opensbi,domain,instance"
#define LINK "compatible", "hspv,link"

static const struct list {
	const char *key, *kind; /* The node has the string @kind in its property @key. */
	const char *name;
	size_t stride;
	bool of_harts;
} lists[] = {
	{ INSTANCE, "possible-harts", 1, true },
	{ INSTANCE, "boot-hart", 1, true },
	{ INSTANCE, "regions", 2, false },
	{ INSTANCE, "possible-devices", 1, false },
	{ INSTANCE, "hspv,direct-devices", 1, false },
	{ INSTANCE, "hspv,nmi-devices", 1, false },
	{ INSTANCE, "hspv,image", 1, false },
	{ INSTANCE, "hspv,manages", 1, false },
	{ INSTANCE, "hspv,paged", 1, false },
	{ INSTANCE, "hspv,pinned", 1, false },
	{ LINK, "hspv,ends", 1, false },
	{ LINK, "hspv,console", 1, false },
	{ "compatible", "hspv,network", "hspv,ends", 1, false },
	{ "compatible", "hspv,doorbell", "hspv,ends", 1, false },
	{ "compatible", "opensbi,domain,memregion", "devices", 1, false },
	{ "compatible", "opensbi,config", "cold-boot-harts", 1, true },
	{ "device_type", "cpu", "opensbi-domain", 1, false },
};

struct search {
	struct system *system;
	const struct outline *outline;
	const void *tree;
	unsigned int numbers;
	char path[HSPV_MAX_PATH + 1]; /* Of the node at hand. */
};

static int cpu_with_id(const void *tree, uint32_t id)
{
	int cpu, size;

	fdt_for_each_subnode(cpu, tree, fdt_path_offset(tree, "/cpus"))
	{
		const fdt32_t *reg = fdt_getprop(tree, cpu, "reg", &size);

		if (fdt_stringlist_search(tree, cpu, "device_type", "cpu") == 0 &&
		    ((size == 4 && fdt32_ld(reg) == id) ||
		     (size == 8 && !fdt32_ld(reg) && fdt32_ld(reg + 1) == id)))
			return cpu;
	}
	return -1;
}

/* A decompiled tree has numbers for all its references, and sets the phandles to match. */
static bool sets_phandle(const struct search *s, const struct item *user, const char *path)
{
	const struct item *set = outline_written(s->system, s->outline, path, "phandle");

	if (!set)
		set = outline_written(s->system, s->outline, path, "linux,phandle");
	return set && set->place.line && set->place.input == user->place.input;
}

static void check_number(struct search *s, const struct list *list, const struct item *property,
			 uint32_t number)
{
	char named[HSPV_MAX_PATH + 1], *message, *remedy;
	int cpu = list->of_harts ? cpu_with_id(s->tree, number) : -1;

	/* The library refuses a number that is no node's phandle. */
	if (fdt_get_path(s->tree, fdt_node_offset_by_phandle(s->tree, number), named,
			 sizeof(named)) ||
	    sets_phandle(s, property, named))
		return;
	message = text_of("the number %u is taken as a phandle, and so names %s", number, named);
	if (cpu >= 0)
		remedy = text_of("for hart %u, write &{/cpus/%s}", number,
				 fdt_get_name(s->tree, cpu, NULL));
	else
		remedy = text_of("if that is meant, write &{%s}", named);
	system_warn_of_value(s->system, s->path, list->name, message, remedy);
	free(message);
	free(remedy);
}

static void check_list(struct search *s, const struct list *list, int node)
{
	int size;
	const fdt32_t *cells = fdt_getprop(s->tree, node, list->name, &size);
	const struct item *property;
	size_t next = 0;

	if (!cells || s->numbers >= MAX_NUMBERS ||
	    fdt_stringlist_search(s->tree, node, list->key, list->kind) < 0 ||
	    fdt_get_path(s->tree, node, s->path, sizeof(s->path)))
		return;
	property = outline_written(s->system, s->outline, s->path, list->name);
	if (!property || !property->place.line)
		return;
	for (size_t i = 0; i < (size_t)size / sizeof(*cells); i += list->stride) {
		size_t offset = i * sizeof(*cells);

		while (next < property->reference_count && property->references[next] < offset)
			next++;
		if ((next == property->reference_count || property->references[next] != offset) &&
		    s->numbers++ < MAX_NUMBERS)
			check_number(s, list, property, fdt32_ld(&cells[i]));
	}
}

/* Beside possible-harts this is an easy slip, and a small phandle passes for a hart's ID. */
static void check_guest_harts(struct search *s, int node)
{
	static const char name[] = "hspv,guest-harts";
	const struct item *property;

	if (!fdt_getprop(s->tree, node, name, NULL) ||
	    fdt_node_check_compatible(s->tree, node, "opensbi,domain,instance") ||
	    fdt_get_path(s->tree, node, s->path, sizeof(s->path)))
		return;
	property = outline_written(s->system, s->outline, s->path, name);
	if (property && property->reference_count)
		system_warn_of_value(s->system, s->path, name,
				     "a reference's phandle is taken as a hart's ID",
				     "write the IDs as numbers, as in <0>");
}

void numbers_check(struct system *system, const struct outline *outline)
{
	struct search s = { .system = system, .outline = outline, .tree = system->tree.data };

	for (int node = 0; node >= 0; node = fdt_next_node(s.tree, node, NULL)) {
		for (size_t i = 0; i < COUNT(lists); i++)
			check_list(&s, &lists[i], node);
		check_guest_harts(&s, node);
	}
}
