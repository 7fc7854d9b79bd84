/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Finds the configuration node: in the index, and for hspv_plan_peek() in the bare blob. The two
 * searches must agree. A typo must not leave a machine running unpartitioned, so a near miss counts
 * as a configuration, and binding.c then refuses it.
 */
#include <libfdt.h>

#include "planner/stages.h"

#define NEAR_MISS 3 /* Edits. */

static bool is_near(const char *name, const char *known)
{
	size_t length = hspv_length(name), wanted = hspv_length(known);

	return length + NEAR_MISS >= wanted && length <= wanted + NEAR_MISS &&
	       hspv_distance(name, known) <= NEAR_MISS;
}

/* Which node a property shows to be the configuration. */
enum sign {
	SIGN_NONE,
	SIGN_SELF,   /* Its own node. */
	SIGN_PARENT, /* The parent, as its own node is a domain or a region. */
};

static enum sign sign_of(const struct hspv_prop *prop)
{
	if (!hspv_equal(prop->name, "compatible"))
		return SIGN_NONE;
	for (const char *name = NULL; (name = hspv_prop_next_string(prop, name));) {
		if (hspv_matches(name, HSPV_INSTANCE_COMPATIBLE " " HSPV_REGION_COMPATIBLE))
			return SIGN_PARENT;
		if (is_near(name, HSPV_CONFIG_COMPATIBLE))
			return SIGN_SELF;
	}
	return SIGN_NONE;
}

void hspv_find_config(struct hspv_planner *p)
{
	hspv_for_each_node(node, &p->tree) {
		enum sign sign = SIGN_NONE;
		struct hspv_node *found;

		/* A damaged node may have `compatible` twice, and peek_config() heeds either. */
		hspv_for_each_prop(prop, node)
			sign = sign == SIGN_NONE ? sign_of(prop) : sign;
		found = sign == SIGN_PARENT && node->parent ? node->parent : node;
		if ((sign == SIGN_NONE && !hspv_equal(node->name, HSPV_CONFIG_NAME)) ||
		    found == p->config)
			continue;
		if (!p->config)
			p->config = found;
		else
			hspv_diagnose(p, HSPV_UNKNOWN_NAME, node, "compatible",
				      "every domain and region must be a child of the one "
				      "configuration node" HSPV_REMEDY "move %s into %s",
				      sign == SIGN_PARENT ? "it" : "its children",
				      hspv_path(p, p->config));
	}
}

/* The offset of the configuration node, or -1 if there is certainly none. */
static int peek_config(const void *tree)
{
	int parents[HSPV_MAX_TREE_DEPTH], depth = 0, next; /* The open nodes' offsets. */

	for (int offset = 0;; offset = next) {
		uint32_t tag = fdt_next_tag(tree, offset, &next);
		struct hspv_prop prop;
		enum sign sign;

		/* Damage may hide a configuration: let the planner refuse it. */
		if (next <= offset)
			return offset;
		if (tag == FDT_END)
			return -1;
		if (tag == FDT_END_NODE && depth)
			depth--;
		if (tag == FDT_BEGIN_NODE) {
			/* Too deep to search: let the planner refuse it. */
			if (depth == HSPV_MAX_TREE_DEPTH ||
			    hspv_equal(fdt_offset_ptr(tree, offset + 4, 1), HSPV_CONFIG_NAME))
				return offset;
			parents[depth++] = offset;
		}
		if (tag != FDT_PROP || !depth)
			continue;
		if (!hspv_prop_read(&prop, tree, offset, next))
			return offset;
		sign = sign_of(&prop);
		if (sign != SIGN_NONE)
			return parents[depth - (sign == SIGN_PARENT && depth > 1 ? 2 : 1)];
	}
}

/*
 * The `hspv,firmware-size` of the node at @config, or 0. fdt_getprop() would need the node to be
 * sound, which is not known yet.
 */
static uint64_t peek_size(const void *tree, int config)
{
	struct hspv_prop prop;

	for (int offset = config, next;; offset = next) {
		uint32_t tag = fdt_next_tag(tree, offset, &next);

		if (next <= offset || (tag != FDT_PROP && tag != FDT_NOP && offset != config))
			return 0;
		if (tag == FDT_PROP && hspv_prop_read(&prop, tree, offset, next) &&
		    hspv_equal(prop.name, "hspv,firmware-size"))
			return prop.size == 4 || prop.size == 8
				       ? hspv_prop_number(&prop, 0, prop.size / 4)
				       : 0;
	}
}

uint64_t hspv_config_peek(const void *tree)
{
	int config = fdt_check_header(tree) ? -1 : peek_config(tree);
	uint64_t size;

	if (config < 0)
		return 0;
	size = peek_size(tree, config);
	return size && size <= UINT32_MAX ? size : HSPV_DEFAULT_FIRMWARE_SIZE;
}
