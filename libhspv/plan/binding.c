/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The names and value types of the binding. As on stock OpenSBI, other names are ignored, unless
 * they look like a slip for one of these.
 */
#include "plan/planner.h"

enum place {
	CONFIG = 1,
	REGION = 2,
	INSTANCE = 4,
	OPTIONS =
		8, /* OpenSBI's own options, which older releases kept in the configuration node. */
	LINK = 16,
	ANYWHERE = 31,
};

enum type {
	FLAG,
	ONE_CELL,
	TWO_CELLS,
	NUMBER,
	CELLS,
	PAIRS,
	STRING,
	STRINGS,
	TWO_REGIONS,
	LEFT_OUT,
};

/* Properties that any node may have, for dtc or a boot loader. */
#define STANDARD_NAMES                                                                             \
	"name phandle linux,phandle #address-cells #size-cells status label bootph-* u-boot,*"

#define IF(feature, type) (HSPV_WITH_##feature ? (type) : LEFT_OUT)

static const struct property {
	char name[27];
	uint8_t places, type;
} properties[] = {
	{ "compatible", ANYWHERE, STRINGS },
	{ "cold-boot-harts", OPTIONS, CELLS },
	{ "heap-size", OPTIONS, ONE_CELL },
	{ "system-suspend-test", CONFIG | OPTIONS, FLAG },
	{ "hspv,pmp-entries", CONFIG, ONE_CELL },
	{ "hspv,pmp-granule", CONFIG, NUMBER },
	{ "hspv,firmware-size", CONFIG, NUMBER },
	{ "hspv,emulated", CONFIG, FLAG },
	{ "hspv,dram-segments", CONFIG, CELLS },
	{ "hspv,cache-ways", CONFIG, ONE_CELL },
	{ "hspv,acknowledged", CONFIG, STRINGS },
	{ "base", REGION, TWO_CELLS },
	{ "order", REGION, ONE_CELL },
	{ "mmio", REGION, FLAG },
	{ "devices", REGION, CELLS },
	{ "hspv,size", REGION, TWO_CELLS },
	{ "hspv,shared", REGION, FLAG },
	{ "hspv,scratchpad", REGION, IF(CACHE, ONE_CELL) },
	{ "possible-harts", INSTANCE, CELLS },
	{ "regions", INSTANCE, PAIRS },
	{ "root-regions-inheritance", INSTANCE, STRING },
	{ "possible-devices", INSTANCE, CELLS },
	{ "boot-hart", INSTANCE, ONE_CELL },
	{ "next-addr", INSTANCE, TWO_CELLS },
	{ "next-arg1", INSTANCE, TWO_CELLS },
	{ "next-mode", INSTANCE, ONE_CELL },
	{ "system-reset-allowed", INSTANCE, FLAG },
	{ "system-suspend-allowed", INSTANCE, FLAG },
	{ "hspv,owns-remainder", INSTANCE, FLAG },
	{ "hspv,direct-devices", INSTANCE, CELLS },
	{ "hspv,blank-foreign-devices", INSTANCE, FLAG },
	{ "hspv,interrupts", INSTANCE, CELLS },
	{ "hspv,bootargs", INSTANCE, STRING },
	{ "cache-partitions", INSTANCE, IF(CACHE, ONE_CELL) },
	{ "hspv,image", INSTANCE, IF(IMAGES, ONE_CELL) },
	{ "hspv,on-fault", INSTANCE, IF(IMAGES, STRING) },
	{ "hspv,restart-limit", INSTANCE, IF(IMAGES, ONE_CELL) },
	{ "hspv,watchdog-ms", INSTANCE, IF(WATCHDOG, ONE_CELL) },
	{ "hspv,watchdog-warning-ms", INSTANCE, IF(WATCHDOG, ONE_CELL) },
	{ "hspv,manages", INSTANCE, IF(MANAGER, CELLS) },
	{ "hspv,ends", LINK, IF(LINKS, CELLS) },
	{ "hspv,console", LINK, IF(LINKS, CELLS) },
	{ "hspv,nmi-devices", INSTANCE, IF(NMI, CELLS) },
	{ "hspv,paged", INSTANCE, IF(PAGER, TWO_REGIONS) },
#if HSPV_WITH_PAGER
	{ "hspv,pinned", INSTANCE, CELLS },
#endif
};

static const struct kind {
	char compatible[28];
	uint8_t place;
} kinds[] = {
	{ HSPV_REGION_COMPATIBLE, REGION },
	{ HSPV_INSTANCE_COMPATIBLE, INSTANCE },
	{ HSPV_LINK_COMPATIBLE, LINK },
	{ HSPV_OPTIONS_COMPATIBLE, OPTIONS },
};

/* "500" has the size of a cell too, and would count as 892,350,464. */
static bool is_quoted_number(const struct hspv_prop *prop)
{
	return (hspv_prop_cell(prop, 0) & 0xf0f0f0ff) == 0x30303000;
}

/* What the value should have been, or NULL if it is that. */
static const char *wanted(const struct hspv_prop *prop, enum type type)
{
	switch (type) {
	case FLAG:
		return prop->size ? "no value" : NULL;
	case ONE_CELL:
		return prop->size != 4 || is_quoted_number(prop) ? "one cell, as in <1>" : NULL;
	case TWO_CELLS:
		return prop->size != 8 ? "two cells, as in <0x0 0x90000000>" : NULL;
	case NUMBER:
		return prop->size != 4 && prop->size != 8 ? "one or two cells" : NULL;
	case CELLS:
		return prop->size % 4 ? "a list of cells, as in <1 2>" : NULL;
	case PAIRS:
		return prop->size % 8 ? "pairs of a region and its rights, as in <&ram 0x38>"
				      : NULL;
	case STRING:
		return hspv_length(hspv_prop_string(prop)) + 1 != prop->size ||
				       !hspv_prop_next_string(prop, NULL)
			       ? "one string"
			       : NULL;
	case STRINGS:
		return *hspv_prop_string(prop) ? NULL : "strings";
	case TWO_REGIONS:
		return HSPV_WITH_PAGER && prop->size != 8 ? "a region, and its trusted memory"
							  : NULL;
	default:
		return NULL;
	}
}

static const struct property *find_property(const char *name)
{
	hspv_for_each(known, properties, HSPV_COUNT(properties))
		if (hspv_equal(name, known->name))
			return known;
	return NULL;
}

/* Equal for two names that differ only in the order of their letters. */
static unsigned int sum_of_letters(const char *name)
{
	unsigned int sum = 0;

	while (*name)
		sum += (unsigned char)*name++;
	return sum;
}

/* The property of @place for which @name is probably a slip, or NULL. */
static const char *near_property(const char *name, unsigned int place)
{
	unsigned int best = UINT32_MAX;
	const char *nearest = NULL;

	hspv_for_each(known, properties, HSPV_COUNT(properties)) {
		unsigned int distance = hspv_distance(name, known->name);
		size_t length = hspv_length(known->name);
		bool swapped = sum_of_letters(name) == sum_of_letters(known->name);

		/* Leaving out the prefix is one slip, not five. */
		if (hspv_matches(known->name, "hspv,*"))
			distance = HSPV_MIN(distance, 1 + hspv_distance(name, known->name + 5));
		if ((known->places & place) && distance < best &&
		    distance <= 1U + (length > 7 || swapped) + (length > 11)) {
			best = distance;
			nearest = known->name;
		}
	}
	return nearest;
}

static void check_unknown(struct hspv_planner *p, struct hspv_node *node, const char *name,
			  unsigned int place)
{
	const char *nearest = near_property(name, place);

	if (nearest)
		hspv_say(p, HSPV_UNKNOWN_NAME, node, name,
			 "no such property; the nearest is %s" HSPV_REMEDY "%s %s", nearest,
			 hspv_prop(node, nearest) ? "remove it, and put any value that is meant in"
						  : "rename it to",
			 nearest);
	else if (hspv_matches(name, "hspv*"))
		hspv_say(p, HSPV_UNKNOWN_NAME, node, name, "this release has no such property");
	else
		hspv_say(p, HSPV_NO_EFFECT, node, name,
			 "it is not in the binding, and is ignored" HSPV_REMEDY
			 "remove it, unless other software reads it");
}

static void check_value(struct hspv_planner *p, struct hspv_node *node,
			const struct hspv_prop *prop, enum type type)
{
	const char *form = wanted(prop, type);

	if (type == LEFT_OUT)
		hspv_say(p, HSPV_NOT_SUPPORTED, node, prop->name,
			 "this firmware is built without it" HSPV_REMEDY
			 "remove it, or change HSPV_WITHOUT");
	else if (form && type == TWO_CELLS && prop->size == 4)
		hspv_say(p, HSPV_BAD_VALUE, node, prop->name,
			 "it takes two cells" HSPV_REMEDY "set %s = <0x0 0x%x>", prop->name,
			 hspv_prop_cell(prop, 0));
	else if (form)
		hspv_say(p, HSPV_BAD_VALUE, node, prop->name, "it takes %s" HSPV_REMEDY "%s", form,
			 type == FLAG ? "remove it to say no, or only its value to say yes"
				      : "write it in that form");
	else if (hspv_matches(prop->name, "system-suspend-*"))
		hspv_say(p, HSPV_NO_EFFECT, node, prop->name,
			 "no partition may suspend the machine, as that stops the others");
}

static const char *compatible_of(unsigned int places)
{
	hspv_for_each(kind, kinds, HSPV_COUNT(kinds))
		if (kind->place & places)
			return kind->compatible;
	return HSPV_CONFIG_COMPATIBLE;
}

static void check_properties(struct hspv_planner *p, struct hspv_node *node, unsigned int place)
{
	hspv_for_each_prop(prop, node) {
		const struct property *match = find_property(prop->name);

		if (p->errors > HSPV_MAX_ERRORS)
			return;
		if (!match && !hspv_matches(prop->name, STANDARD_NAMES))
			check_unknown(p, node, prop->name, place);
		else if (match && !(match->places & place))
			hspv_say(p, HSPV_UNKNOWN_NAME, node, prop->name,
				 "this property belongs on another kind of node" HSPV_REMEDY
				 "remove it, or move it to a node that is \"%s\"",
				 compatible_of(match->places));
		else if (match)
			check_value(p, node, prop, (enum type)match->type);
	}
	if (!hspv_node_okay(node))
		hspv_say(p, HSPV_NO_EFFECT, node, "status",
			 "as on stock OpenSBI, the node counts whatever its status" HSPV_REMEDY
			 "delete the node to leave it out");
}

/* A node that has no place here is other software's, unless it looks like one of the binding's. */
static void check_stranger(struct hspv_planner *p, struct hspv_node *node)
{
	const char *compatible = hspv_prop_string(hspv_prop(node, "compatible"));
	const char *nearest = NULL;
	unsigned int places = 0, best = 4;

	if (p->errors > HSPV_MAX_ERRORS)
		return;
	hspv_for_each(kind, kinds, HSPV_COUNT(kinds)) {
		if (hspv_distance(compatible, kind->compatible) < best) {
			best = hspv_distance(compatible, kind->compatible);
			nearest = kind->compatible;
		}
	}
	hspv_for_each_prop(prop, node)
		if (find_property(prop->name) && !hspv_equal(prop->name, "compatible"))
			places |= find_property(prop->name)->places;
	if (!nearest && places && (!*compatible || hspv_matches(compatible, "opensbi* hspv*")))
		nearest = compatible_of(places);
	if (nearest && node->parent != p->config)
		hspv_say(p, HSPV_UNKNOWN_NAME, node, "",
			 "%s takes no child nodes" HSPV_REMEDY "move it into %s",
			 node->parent->name, hspv_path(p, p->config));
	else if (nearest && !*compatible)
		hspv_say(p, HSPV_MISSING, node, "compatible",
			 "the node has properties of the binding" HSPV_REMEDY
			 "set compatible = \"%s\"",
			 nearest);
	else if (nearest)
		hspv_say(p, HSPV_UNKNOWN_NAME, node, "compatible",
			 "\"%s\" is unknown" HSPV_REMEDY "set compatible = \"%s\"", compatible,
			 nearest);
	else if (hspv_matches(compatible, "hspv*"))
		hspv_say(p, HSPV_UNKNOWN_NAME, node, "", "this release has no \"%s\"", compatible);
	else
		hspv_say(p, HSPV_NO_EFFECT, node, "",
			 "the node is not in the binding, and is ignored" HSPV_REMEDY
			 "remove it, unless other software reads it");
}

/* Returns the places of the kinds that @node is compatible with. */
static unsigned int check_child(struct hspv_planner *p, struct hspv_node *node)
{
	unsigned int places = 0;

	hspv_for_each(kind, kinds, HSPV_COUNT(kinds))
		places |= hspv_node_compatible(node, kind->compatible) ? kind->place : 0U;
	if (!places) {
		check_stranger(p, node);
		return 0;
	}
	if (places & (places - 1))
		hspv_say(p, HSPV_BAD_VALUE, node, "compatible",
			 "a node is of one kind" HSPV_REMEDY "keep one of these strings");
	check_properties(p, node, places);
	hspv_for_each_child(child, node)
		check_stranger(p, child);
	return places;
}

static void add_partition(struct hspv_planner *p, struct hspv_node *node)
{
	struct hspv_plan *plan = p->plan;
	/* The plan must not point into the tree, and the path is a copy. */
	const char *name = hspv_base_name(hspv_path(p, node));
	const struct hspv_prop *inherit = hspv_prop(node, "root-regions-inheritance");
	bool taken = hspv_matches(node->name, "hspv firmware nobody");

	hspv_for_each(other, plan->partitions, plan->partition_count)
		taken = taken || hspv_equal(other->name, name);
	if (taken || !*name || hspv_length(name) > HSPV_MAX_NAME)
		hspv_say(p, HSPV_BAD_NAME, node, "",
			 "a partition needs a name of its own, of up to %u characters, and not "
			 "hspv, firmware or nobody",
			 HSPV_MAX_NAME);
	if (inherit && !hspv_equal(hspv_prop_string(inherit), "m-only"))
		hspv_say(p, HSPV_NOT_SUPPORTED, node, inherit->name,
			 "the root domain's regions reach every partition" HSPV_REMEDY
			 "set root-regions-inheritance = \"m-only\", and list the regions that it "
			 "needs");
	node->owner = plan->partition_count;
	p->instances[node->owner].node = node;
	plan->partitions[plan->partition_count++] = (struct hspv_partition){
		.name = name,
		.system_reset_allowed = hspv_prop(node, "system-reset-allowed"),
		.blanks_foreign_devices = hspv_prop(node, "hspv,blank-foreign-devices"),
	};
}

struct hspv_node *hspv_follow(struct hspv_planner *p, struct hspv_node *node,
			      const struct hspv_prop *prop, uint32_t index)
{
	struct hspv_node *target = hspv_tree_phandle(&p->tree, hspv_prop_cell(prop, index));

	if (!target)
		hspv_say(p, HSPV_BAD_REFERENCE, node, prop->name,
			 "0x%x is the phandle of no node" HSPV_REMEDY
			 "write a reference, such as &label or &{/path}",
			 hspv_prop_cell(prop, index));
	return target;
}

bool hspv_check_binding(struct hspv_planner *p)
{
	const char *compatible = hspv_prop_string(hspv_prop(p->config, "compatible"));
	uint32_t partitions = 0, regions = 0;

	if (!hspv_node_compatible(p->config, HSPV_CONFIG_COMPATIBLE))
		hspv_say(p, HSPV_UNKNOWN_NAME, p->config, "compatible",
			 "this is taken for the configuration node, but is \"%s\"" HSPV_REMEDY
			 "set compatible = \"" HSPV_CONFIG_COMPATIBLE "\"",
			 compatible);
	if (p->config != p->chosen && p->config != p->tree.root)
		check_properties(p, p->config, CONFIG);
	hspv_for_each_child(node, p->config) {
		unsigned int place = p->config->parent ? check_child(p, node) : 0;

		if ((place & LINK) && !HSPV_WITH_LINKS)
			hspv_say(p, HSPV_NOT_SUPPORTED, node, "compatible",
				 "this firmware is built without links" HSPV_REMEDY
				 "remove the node, or change HSPV_WITHOUT");
		partitions += (place & INSTANCE) != 0;
		regions += (place & REGION) != 0;
	}
	if (partitions > HSPV_MAX_PARTITIONS || regions > HSPV_MAX_REGIONS) {
		hspv_say(p, HSPV_LIMIT, p->config, "",
			 "there are more than %u partitions or %u regions", HSPV_MAX_PARTITIONS,
			 HSPV_MAX_REGIONS);
		return false;
	}
	if (!partitions) {
		hspv_say(p, HSPV_MISSING, p->config, "",
			 "there is no partition, and nothing runs in the root domain" HSPV_REMEDY
				 HSPV_ADD_REMAINDER);
		return false;
	}
	p->plan->partitions = hspv_arena_alloc(p->arena, partitions, sizeof(struct hspv_partition));
	p->instances = hspv_arena_alloc(p->arena, partitions, sizeof(struct hspv_instance));
	hspv_for_each_child(node, p->config)
		if (!p->arena->exhausted && hspv_node_compatible(node, HSPV_INSTANCE_COMPATIBLE))
			add_partition(p, node);
	return true;
}
