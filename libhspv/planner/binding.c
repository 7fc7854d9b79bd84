/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Checks the configuration's names and value types against the binding, and lists its partitions.
 * As on stock OpenSBI, an unknown name is ignored, unless it looks like a typo of a known one.
 */
#include "planner/stages.h"

/* Properties that any node may have, for dtc or a boot loader. */
#define STANDARD_NAMES                                                                             \
	"name phandle linux,phandle #address-cells #size-cells status label bootph-* u-boot,*"

/* The core's own properties. Each module adds those of its feature. */
static const struct hspv_property properties[] = {
	{ "compatible", HSPV_STRINGS, UINT32_MAX },
	{ "cold-boot-harts", HSPV_CELLS, HSPV_ON_OPTIONS },
	{ "heap-size", HSPV_ONE_CELL, HSPV_ON_OPTIONS },
	{ "system-suspend-test", HSPV_FLAG, HSPV_ON_CONFIG | HSPV_ON_OPTIONS },
	{ "hspv,pmp-entries", HSPV_ONE_CELL, HSPV_ON_CONFIG },
	{ "hspv,pmp-granule", HSPV_NUMBER, HSPV_ON_CONFIG },
	{ "hspv,firmware-size", HSPV_NUMBER, HSPV_ON_CONFIG },
	{ "hspv,emulated", HSPV_FLAG, HSPV_ON_CONFIG },
	{ "hspv,dram-segments", HSPV_CELLS, HSPV_ON_CONFIG },
	{ "hspv,cache-ways", HSPV_ONE_CELL, HSPV_ON_CONFIG },
	{ "hspv,acknowledged", HSPV_STRINGS, HSPV_ON_CONFIG },
	{ "base", HSPV_TWO_CELLS, HSPV_ON_REGION },
	{ "order", HSPV_ONE_CELL, HSPV_ON_REGION },
	{ "mmio", HSPV_FLAG, HSPV_ON_REGION },
	{ "devices", HSPV_CELLS, HSPV_ON_REGION },
	{ "hspv,size", HSPV_TWO_CELLS, HSPV_ON_REGION },
	{ "hspv,shared", HSPV_FLAG, HSPV_ON_REGION },
	{ "possible-harts", HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "regions", HSPV_PAIRS, HSPV_ON_INSTANCE },
	{ "root-regions-inheritance", HSPV_STRING, HSPV_ON_INSTANCE },
	{ "possible-devices", HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "boot-hart", HSPV_ONE_CELL, HSPV_ON_INSTANCE },
	{ "next-addr", HSPV_TWO_CELLS, HSPV_ON_INSTANCE },
	{ "next-arg1", HSPV_TWO_CELLS, HSPV_ON_INSTANCE },
	{ "next-mode", HSPV_ONE_CELL, HSPV_ON_INSTANCE },
	{ "system-reset-allowed", HSPV_FLAG, HSPV_ON_INSTANCE },
	{ "system-suspend-allowed", HSPV_FLAG, HSPV_ON_INSTANCE },
	{ "hspv,owns-remainder", HSPV_FLAG, HSPV_ON_INSTANCE },
	{ "hspv,direct-devices", HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "hspv,fixed-pmp", HSPV_FLAG, HSPV_ON_INSTANCE },
	{ "hspv,blank-foreign-devices", HSPV_FLAG, HSPV_ON_INSTANCE },
	{ "hspv,interrupts", HSPV_CELLS, HSPV_ON_INSTANCE },
	/* The next only takes a right away, so a firmware without the AIA can accept it too. */
	{ "hspv,private-setipnum", HSPV_FLAG, HSPV_ON_INSTANCE },
	{ "hspv,bootargs", HSPV_STRING, HSPV_ON_INSTANCE },
	{ "hspv,initrd", HSPV_CELLS, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

/* The binding of this build: the core's, and each module's. */
struct binding {
	struct hspv_planner *p;
	HSPV_LIST(struct hspv_property) properties;
	/*
	 * The `compatible` of each kind of child, by the number of its bit in hspv_property.places.
	 * Bit 0 is the configuration node itself. Modules' kinds follow the core's, and then NULL.
	 */
	const char *kinds[33];
};

static struct hspv_property *find_property(const struct binding *b, const char *name)
{
	hspv_for_each(known, b->properties.at, b->properties.count)
		if (hspv_equal(name, known->name))
			return known;
	return NULL;
}

/* Several kinds of node may have a property of one name. HSPV_ON_OWN_NODE stands for @own. */
static void add_properties(struct binding *b, const struct hspv_property *table, uint32_t own)
{
	for (; *table->name; table++) {
		struct hspv_property row = *table, *known = find_property(b, row.name);

		row.places = row.places == HSPV_ON_OWN_NODE ? own : row.places;
		if (known)
			known->places |= row.places;
		else
			*hspv_append(b->p->arena, &b->properties) = row;
	}
}

static void gather_binding(struct binding *b)
{
	unsigned int bit = 0;

	b->kinds[++bit] = HSPV_REGION_COMPATIBLE;
	b->kinds[++bit] = HSPV_INSTANCE_COMPATIBLE;
	b->kinds[++bit] = HSPV_OPTIONS_COMPATIBLE;
	hspv_reserve(b->p->arena, &b->properties, 48U);
	add_properties(b, properties, 0);
	hspv_for_each_plan_ops(ops, b->p->build, properties) {
		if ((*ops)->compatible)
			b->kinds[++bit] = (*ops)->compatible;
		add_properties(b, (*ops)->properties, 1U << bit);
	}
}

/* Refuses @name, a property or a `compatible` of @node, if its module is left out. */
static bool refuse_if_left_out(struct hspv_planner *p, struct hspv_node *node, const char *name,
			       const char *property)
{
	bool left_out = false;

	hspv_for_each(names, p->build->left_out, p->build->module_count)
		left_out = left_out || (*names && hspv_matches(name, *names));
	if (left_out)
		hspv_diagnose(p, HSPV_NOT_SUPPORTED, node, property,
			      "this firmware is built without it" HSPV_REMEDY
			      "remove %s, or change HSPV_WITHOUT",
			      name == property ? "it" : "the node");
	return left_out;
}

/* The string "500" has the size of a cell too, and would be read as 892,350,464. */
static bool is_quoted_number(const struct hspv_prop *prop)
{
	return (hspv_prop_cell(prop, 0) & 0xf0f0f0ff) == 0x30303000;
}

/* The form that @prop should have, in words, or NULL if it has that form. */
static const char *expected_form(const struct hspv_prop *prop, enum hspv_value_type type)
{
	const char *string = hspv_prop_next_string(prop, NULL);

	switch (type) {
	case HSPV_FLAG:
		return prop->size ? "no value" : NULL;
	case HSPV_ONE_CELL:
		return prop->size != 4 || is_quoted_number(prop) ? "one cell, as in <1>" : NULL;
	case HSPV_TWO_CELLS:
		return prop->size != 8 ? "two cells, as in <0x0 0x90000000>" : NULL;
	case HSPV_NUMBER:
		return prop->size != 4 && prop->size != 8 ? "one or two cells" : NULL;
	case HSPV_CELLS:
		return prop->size % 4 ? "a list of cells, as in <1 2>" : NULL;
	case HSPV_PAIRS:
		return prop->size % 8 ? "pairs of a region and its rights, as in <&ram 0x38>"
				      : NULL;
	case HSPV_STRING:
		return !string || hspv_length(string) + 1 != prop->size ? "one string" : NULL;
	case HSPV_STRINGS:
		return !string || !*string ? "strings" : NULL;
	default:
		return NULL;
	}
}

/* Equal for two names that differ only in the order of their letters. */
static unsigned int sum_of_letters(const char *name)
{
	unsigned int sum = 0;

	while (*name)
		sum += (unsigned char)*name++;
	return sum;
}

/* The property of a node of kind @place of which @name is probably a typo, or NULL. */
static const char *nearest_property(const struct binding *b, const char *name, unsigned int place)
{
	unsigned int best = UINT32_MAX;
	const char *nearest = NULL;

	hspv_for_each(known, b->properties.at, b->properties.count) {
		unsigned int distance = hspv_distance(name, known->name);
		size_t length = hspv_length(known->name);
		bool swapped = sum_of_letters(name) == sum_of_letters(known->name);

		/* Leaving out the prefix is one typo, not five. */
		if (hspv_matches(known->name, "hspv,*"))
			distance = HSPV_MIN(distance, 1 + hspv_distance(name, known->name + 5));
		/* A longer name may have more typos, and two swapped letters count as two. */
		if ((known->places & place) && distance < best &&
		    distance <= 1U + (length > 7 || swapped) + (length > 11)) {
			best = distance;
			nearest = known->name;
		}
	}
	return nearest;
}

static void check_unknown_property(const struct binding *b, struct hspv_node *node,
				   const char *name, unsigned int place)
{
	const char *nearest = nearest_property(b, name, place);
	struct hspv_planner *p = b->p;

	if (refuse_if_left_out(p, node, name, name))
		return;
	if (nearest)
		hspv_diagnose(p, HSPV_UNKNOWN_NAME, node, name,
			      "no such property; the nearest is %s" HSPV_REMEDY "%s %s", nearest,
			      hspv_prop(node, nearest)
				      ? "remove it, and put any value that is meant in"
				      : "rename it to",
			      nearest);
	else if (hspv_matches(name, "hspv*"))
		hspv_diagnose(p, HSPV_UNKNOWN_NAME, node, name,
			      "this release has no such property");
	else
		hspv_diagnose(p, HSPV_NO_EFFECT, node, name,
			      "it is not in the binding, and is ignored" HSPV_REMEDY
			      "remove it, unless other software reads it");
}

static void check_value(struct hspv_planner *p, struct hspv_node *node,
			const struct hspv_prop *prop, enum hspv_value_type type)
{
	const char *form = expected_form(prop, type);

	if (form && type == HSPV_TWO_CELLS && prop->size == 4)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, prop->name,
			      "it takes two cells" HSPV_REMEDY "set %s = <0x0 0x%x>", prop->name,
			      hspv_prop_cell(prop, 0));
	else if (form)
		hspv_diagnose(
			p, HSPV_BAD_VALUE, node, prop->name, "it takes %s" HSPV_REMEDY "%s", form,
			type == HSPV_FLAG ? "remove it to say no, or only its value to say yes"
					  : "write it in that form");
	else if (hspv_matches(prop->name, "system-suspend-*"))
		hspv_diagnose(p, HSPV_NO_EFFECT, node, prop->name,
			      "no partition may suspend the machine, as that stops the others");
}

/* The `compatible` of the first kind of node among @places. */
static const char *compatible_of(const struct binding *b, unsigned int places)
{
	for (unsigned int bit = 1; b->kinds[bit]; bit++)
		if (places >> bit & 1)
			return b->kinds[bit];
	return HSPV_CONFIG_COMPATIBLE;
}

static void check_properties(const struct binding *b, struct hspv_node *node, unsigned int place)
{
	struct hspv_planner *p = b->p;

	hspv_for_each_prop(prop, node) {
		const struct hspv_property *match = find_property(b, prop->name);

		if (p->errors > HSPV_MAX_ERRORS)
			return;
		if (!match && !hspv_matches(prop->name, STANDARD_NAMES))
			check_unknown_property(b, node, prop->name, place);
		else if (match && !(match->places & place))
			hspv_diagnose(p, HSPV_UNKNOWN_NAME, node, prop->name,
				      "this property belongs on another kind of node" HSPV_REMEDY
				      "remove it, or move it to a node that is \"%s\"",
				      compatible_of(b, match->places));
		else if (match)
			check_value(p, node, prop, (enum hspv_value_type)match->type);
	}
	if (!hspv_node_okay(node))
		hspv_diagnose(p, HSPV_NO_EFFECT, node, "status",
			      "as on stock OpenSBI, the node counts whatever its status" HSPV_REMEDY
			      "delete the node to leave it out");
}

/* A node of no known kind is other software's, unless it looks like one of the binding's. */
static void check_unknown_node(const struct binding *b, struct hspv_node *node)
{
	struct hspv_planner *p = b->p;
	const char *compatible = hspv_node_string(node, "compatible");
	const char *nearest = NULL;
	unsigned int places = 0;

	if (p->errors > HSPV_MAX_ERRORS || refuse_if_left_out(p, node, compatible, "compatible"))
		return;
	for (unsigned int bit = 1; b->kinds[bit]; bit++)
		if (hspv_distance(compatible, b->kinds[bit]) <
		    (nearest ? hspv_distance(compatible, nearest) : 4))
			nearest = b->kinds[bit];
	hspv_for_each_prop(prop, node)
		if (find_property(b, prop->name) && !hspv_equal(prop->name, "compatible"))
			places |= find_property(b, prop->name)->places;
	/* Its properties may tell which kind was meant. */
	if (!nearest && places && (!*compatible || hspv_matches(compatible, "opensbi* hspv*")))
		nearest = compatible_of(b, places);
	if (nearest && node->parent != p->config)
		hspv_diagnose(p, HSPV_UNKNOWN_NAME, node, "",
			      "%s takes no child nodes" HSPV_REMEDY "move it into %s",
			      node->parent->name, hspv_path(p, p->config));
	else if (nearest && !*compatible)
		hspv_diagnose(p, HSPV_MISSING, node, "compatible",
			      "the node has properties of the binding" HSPV_REMEDY
			      "set compatible = \"%s\"",
			      nearest);
	else if (nearest)
		hspv_diagnose(p, HSPV_UNKNOWN_NAME, node, "compatible",
			      "\"%s\" is unknown" HSPV_REMEDY "set compatible = \"%s\"", compatible,
			      nearest);
	else if (hspv_matches(compatible, "hspv*"))
		hspv_diagnose(p, HSPV_UNKNOWN_NAME, node, "", "this release has no \"%s\"",
			      compatible);
	else
		hspv_diagnose(p, HSPV_NO_EFFECT, node, "",
			      "the node is not in the binding, and is ignored" HSPV_REMEDY
			      "remove it, unless other software reads it");
}

/* Returns the places of the kinds that @node is compatible with. */
static unsigned int check_child(const struct binding *b, struct hspv_node *node)
{
	unsigned int places = 0;

	for (unsigned int bit = 1; b->kinds[bit]; bit++)
		places |= hspv_node_compatible(node, b->kinds[bit]) ? 1U << bit : 0;
	if (!places) {
		check_unknown_node(b, node);
		return 0;
	}
	if (places & (places - 1))
		hspv_diagnose(b->p, HSPV_BAD_VALUE, node, "compatible",
			      "a node is of one kind" HSPV_REMEDY "keep one of these strings");
	check_properties(b, node, places);
	hspv_for_each_child(child, node)
		check_unknown_node(b, child);
	return places;
}

static void add_partition(struct hspv_planner *p, struct hspv_node *node)
{
	struct hspv_plan *plan = p->plan;
	/* The plan must not point into the tree, and the path is a copy. */
	const char *name = hspv_base_name(hspv_path(p, node));
	const struct hspv_prop *inherit = hspv_prop(node, "root-regions-inheritance");
	/* These names stand for other owners in messages and reports. */
	bool taken = hspv_matches(node->name, "hspv firmware nobody");

	hspv_for_each(other, plan->partitions, plan->partition_count)
		taken = taken || hspv_equal(other->name, name);
	if (taken || !*name || hspv_length(name) > HSPV_MAX_NAME)
		hspv_diagnose(p, HSPV_BAD_NAME, node, "",
			      "a partition needs a name of its own, of up to %u characters, and "
			      "not hspv, firmware or nobody",
			      HSPV_MAX_NAME);
	if (inherit && !hspv_equal(hspv_prop_string(inherit), "m-only"))
		hspv_diagnose(p, HSPV_NOT_SUPPORTED, node, inherit->name,
			      "the root domain's regions reach every partition" HSPV_REMEDY
			      "set root-regions-inheritance = \"m-only\", and list the regions "
			      "that it needs");
	node->owner = plan->partition_count;
	p->instances[node->owner].node = node;
	plan->partitions[plan->partition_count++] = (struct hspv_partition){
		.name = name,
		.system_reset_allowed = hspv_prop(node, "system-reset-allowed"),
		.blanks_foreign_devices = hspv_prop(node, "hspv,blank-foreign-devices"),
	};
}

bool hspv_check_binding(struct hspv_planner *p)
{
	uint32_t partitions = 0, regions = 0;
	struct binding b = { .p = p };

	gather_binding(&b);
	if (!hspv_node_compatible(p->config, HSPV_CONFIG_COMPATIBLE))
		hspv_diagnose(p, HSPV_UNKNOWN_NAME, p->config, "compatible",
			      "this is taken for the configuration node, but is \"%s\"" HSPV_REMEDY
			      "set compatible = \"" HSPV_CONFIG_COMPATIBLE "\"",
			      hspv_node_string(p->config, "compatible"));
	/*
	 * If a misplaced domain made /chosen or the root the configuration, its properties are not
	 * ours.
	 */
	if (p->config != p->chosen && p->config != p->tree.root)
		check_properties(&b, p->config, HSPV_ON_CONFIG);
	hspv_for_each_child(node, p->config) {
		unsigned int place = p->config->parent ? check_child(&b, node) : 0;

		partitions += (place & HSPV_ON_INSTANCE) != 0;
		regions += (place & HSPV_ON_REGION) != 0;
	}
	if (partitions > HSPV_MAX_PARTITIONS || regions > HSPV_MAX_REGIONS) {
		hspv_diagnose(p, HSPV_LIMIT, p->config, "",
			      "there are more than %u partitions or %u regions",
			      HSPV_MAX_PARTITIONS, HSPV_MAX_REGIONS);
		return false;
	}
	if (!partitions) {
		hspv_diagnose(
			p, HSPV_MISSING, p->config, "",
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
