/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/remedy.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

#define MAX_ROUNDS 8
#define VALUE "(<[^>]*>|\"[^\"]*\")"
#define NAME "([a-z0-9,_-]*[a-z0-9_])"
#define IN_REGIONS " in the regions of " NAME " with rights (0x[0-9a-f]+|0)"

struct edit {
	const void *tree;
	const struct finding *finding;
	char *source;
	char part[8][160]; /* What the groups of the last pattern matched. */
};

static bool says(struct edit *e, const char *pattern)
{
	regmatch_t match[HSPV_COUNT(e->part)];
	const char *remedy = e->finding->remedy;
	regex_t compiled;
	bool found;

	assert_int_equal(regcomp(&compiled, pattern, REG_EXTENDED), 0);
	found = !regexec(&compiled, remedy, HSPV_COUNT(match), match, 0);
	regfree(&compiled);
	for (size_t i = 0; found && i < HSPV_COUNT(match); i++)
		(void)snprintf(e->part[i], sizeof(e->part[i]), "%.*s",
			       (int)(match[i].rm_eo - match[i].rm_so),
			       match[i].rm_so < 0 ? "" : remedy + match[i].rm_so);
	return found;
}

/* Writes the `regions` of @partition again, less the region at @dropped and with @added. */
static void relist(struct edit *e, const char *partition, const char *dropped, const char *added,
		   const char *rights)
{
	char path[128];
	const fdt32_t *list;
	int size = 0;

	(void)snprintf(path, sizeof(path), CONFIG_PATH "/%s", partition);
	list = fdt_getprop(e->tree, fdt_path_offset(e->tree, path), "regions", &size);
	source_add(e->source, "&{%s} { regions = <", path);
	for (int i = 0; list && i < size / 4; i += 2) {
		int region = fdt_node_offset_by_phandle(e->tree, fdt32_ld(list + i));

		assert_int_equal(fdt_get_path(e->tree, region, path, sizeof(path)), 0);
		if (strcmp(path, dropped) != 0)
			source_add(e->source, "&{%s} 0x%x ", path, fdt32_ld(list + i + 1));
	}
	if (added)
		source_add(e->source, "&{" CONFIG_PATH "/%s} %s", added, rights);
	source_add(e->source, ">; };");
}

static bool edit_regions(struct edit *e)
{
	const char *node = e->finding->node;

	if (says(e, "^add (a|an mmio) region with base = " VALUE " and ([a-z,]+ = <[^>]*>)"
		    ", and list it" IN_REGIONS)) {
		char name[32];

		(void)snprintf(name, sizeof(name), "added%zu", strlen(e->source));
		source_add(e->source,
			   "&config { %s { compatible = \"opensbi,domain,memregion\";"
			   "base = %s; %s; %s }; };",
			   name, e->part[2], e->part[3], e->part[1][1] ? "mmio;" : "");
		relist(e, e->part[4], "", name, e->part[5]);
	} else if (says(e, "^(add hspv,shared to it and )?list " NAME IN_REGIONS)) {
		if (*e->part[1])
			source_add(e->source, "&{%s} { hspv,shared; };", node);
		if (strcmp(e->part[2], "it") != 0)
			relist(e, e->part[3], "", e->part[2], e->part[4]);
		else
			relist(e, e->part[3], node, basename(node), e->part[4]);
	} else if (says(e, "^(move it, or )?drop it from the regions of " NAME)) {
		relist(e, e->part[2], node, NULL, NULL);
	} else {
		return false;
	}
	return true;
}

static void rename_property(struct edit *e, const char *name)
{
	const struct finding *f = e->finding;
	int size;
	const uint8_t *value =
		fdt_getprop(e->tree, fdt_path_offset(e->tree, f->node), f->property, &size);

	source_add(e->source, "&{%s} { /delete-property/ %s; %s = [", f->node, f->property, name);
	for (int i = 0; i < size; i++)
		source_add(e->source, "%02x", value[i]);
	source_add(e->source, "]; };");
}

bool remedy_apply(const struct planned *t, const struct finding *finding, char *source)
{
	struct edit e = { t->input.tree, finding, source, { "" } };
	const char *node = finding->node;

	if (says(&e, "^set " NAME " = " VALUE "( and " NAME " = " VALUE ")?") ||
	    says(&e, ", or set " NAME " = " VALUE))
		source_add(source, "&{%s} { %s = %s; %s%s%s%s };", node, e.part[1], e.part[2],
			   e.part[4], *e.part[3] ? " = " : "", e.part[5], *e.part[3] ? ";" : "");
	else if (says(&e, "^remove it($|,| to| for)") && !*finding->property)
		source_add(source, "/delete-node/ &{%s};", node);
	else if (says(&e, "^remove (it)($|,| to| for)") ||
		 says(&e, "^remove (order|hspv,[a-z-]+)($|,)"))
		source_add(source, "&{%s} { /delete-property/ %s; };", node,
			   strcmp(e.part[1], "it") != 0 ? e.part[1] : finding->property);
	else if (says(&e, "^rename it to " NAME))
		rename_property(&e, e.part[1]);
	else if (says(&e, "^add (hspv,shared) to it if") || says(&e, "or else add (mmio) to it$") ||
		 says(&e, "or add (system-reset-allowed)$"))
		source_add(source, "&{%s} { %s; };", node, e.part[1]);
	else if (says(&e, "add the node `([^`]*)` to the configuration"))
		source_add(source, "&config { %s };", e.part[1]);
	else
		return edit_regions(&e);
	return true;
}

struct planned *remedy_errors(char *source)
{
	struct planned *t = trees_review(source);

	for (int round = 0; round < MAX_ROUNDS && t->errors; round++) {
		bool applied = false;

		hspv_for_each(finding, t->findings, t->count)
			applied = applied || (finding->severity == HSPV_ERROR &&
					      remedy_apply(t, finding, source));
		if (!applied)
			break;
		t = trees_review(source);
	}
	return t;
}
