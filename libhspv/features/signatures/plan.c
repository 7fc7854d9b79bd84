/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Reads `hspv,key` and the public key that it names, and refuses a partition into which unsigned
 * code could get by another way than its image.
 */
#include <hspv/features.h>

#include "features/signatures/signature.h"
#include "planner/common/module.h"

#define PREFIX "key-"
/*
 * The only public exponent that is accepted, and OpenSSL's default. An exponent of 1 would let
 * anyone sign, and a long one would make verifying take much longer.
 */
#define EXPONENT 65537

/* What follows PREFIX in @name, or all of it. */
static const char *bare_name(const char *name)
{
	return hspv_matches(name, PREFIX "*") ? name + sizeof(PREFIX) - 1 : name;
}

/* mkimage calls the node of the key "dev" key-dev. Either name will do, but only for one node. */
static struct hspv_node *find_key(struct hspv_planner *p, const char *name)
{
	struct hspv_node *keys = hspv_tree_find(&p->tree, "/signature"), *found = NULL;
	unsigned int count = 0;

	hspv_for_each_child(node, keys) {
		if (hspv_equal(node->name, name) || hspv_equal(bare_name(node->name), name)) {
			found = node;
			count++;
		}
	}
	return count == 1 ? found : NULL;
}

/* The other properties that mkimage writes only spare U-Boot some arithmetic. */
static void read_key(struct hspv_planner *p, struct hspv_node *node, struct hspv_key *key)
{
	const struct hspv_prop *modulus = hspv_prop(node, "rsa,modulus");
	struct hspv_text name = hspv_text_over(key->name, sizeof(key->name));

	hspv_text_add(&name, "%s", bare_name(node->name));
	if (modulus && modulus->size <= sizeof(key->modulus)) {
		key->size = modulus->size;
		__builtin_memcpy(key->modulus, modulus->data, key->size);
	}
	if (!hspv_key_is_valid(key))
		hspv_diagnose(p, HSPV_BAD_VALUE, node, "rsa,modulus",
			      "it takes the modulus of an RSA key of 2048 or 4096 bits" HSPV_REMEDY
			      "write the node with `hspv key` or `mkimage -K`");
	else if (hspv_prop(node, "algo") &&
		 !hspv_equal(hspv_node_string(node, "algo"), hspv_key_algorithm(key)))
		hspv_diagnose(p, HSPV_BAD_VALUE, node, "algo",
			      "the firmware verifies only %s with this key" HSPV_REMEDY
			      "sign with that",
			      hspv_key_algorithm(key));
	if (hspv_prop(node, "rsa,exponent") &&
	    hspv_node_number(node, "rsa,exponent", 0) != EXPONENT)
		hspv_diagnose(p, HSPV_BAD_VALUE, node, "rsa,exponent",
			      "it must be 65537" HSPV_REMEDY "make a key with `openssl genrsa`");
}

static void refuse_other_ways(struct hspv_planner *p, uint8_t owner)
{
	const struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_node *node = p->instances[owner].node;

	if (!hspv_prop(node, "hspv,image"))
		hspv_diagnose(p, HSPV_MISSING, node, "hspv,image",
			      "the firmware verifies only what it loads itself" HSPV_REMEDY
			      "name a region that nobody lists here, or remove hspv,key");
	/* Untrusted RAM could change after the loader has verified it, before the pager hashes it.
	 */
	if (hspv_prop(node, "hspv,paged"))
		hspv_diagnose(p, HSPV_NOT_SUPPORTED, node, "hspv,paged",
			      "with hspv,key, pages could change after they were verified");
	hspv_for_each(area, partition->areas, partition->area_count)
		if (area->shared && (area->rights & HSPV_X))
			hspv_diagnose(
				p, HSPV_BAD_RIGHTS, node, "regions",
				"with hspv,key it cannot execute %s, which is shared" HSPV_REMEDY
				"list that region with rights 0x18",
				area->name);
}

/*
 * A tree has a command line and the place of an initrd, which are as good as code. The firmware
 * does not write one at `next-arg1`, and so cannot know how far it reaches.
 */
static void refuse_shared_tree(struct hspv_planner *p, uint8_t owner)
{
	const struct hspv_partition *partition = &p->plan->partitions[owner];
	struct hspv_node *node = p->instances[owner].node;
	uint64_t address = hspv_node_number(node, "next-arg1", UINT64_MAX);

	hspv_for_each(area, partition->areas,
		      hspv_partition_area(partition, address) ? partition->area_count : 0)
		if (area->shared && area->range.end > address &&
		    area->range.base < address + HSPV_MAX_TREE_SIZE)
			hspv_diagnose(p, HSPV_BAD_VALUE, node, "next-arg1",
				      "with hspv,key its tree must start 4 MiB or more below %s, "
				      "which is shared" HSPV_REMEDY "remove it",
				      area->name);
}

static void plan_key(struct hspv_planner *p, uint8_t owner)
{
	struct hspv_node *node = p->instances[owner].node;
	const char *name = hspv_node_string(node, "hspv,key");
	struct hspv_node *found = find_key(p, name);
	struct hspv_key *key = hspv_arena_alloc(p->arena, 1, sizeof(*key));

	if (!found)
		hspv_diagnose(p, HSPV_BAD_REFERENCE, node, "hspv,key",
			      "/signature must have exactly one key called %s" HSPV_REMEDY
			      "add it with `hspv key` or `mkimage -K`",
			      name);
	else if (key)
		read_key(p, found, key);
	p->plan->partitions[owner].key = key;
	refuse_other_ways(p, owner);
	refuse_shared_tree(p, owner);
}

static void plan_keys(struct hspv_planner *p)
{
	for (uint8_t owner = 0; owner < p->plan->partition_count; owner++) {
		struct hspv_node *node = p->instances[owner].node;

		if (!hspv_prop(node, "hspv,key"))
			continue;
		if (HSPV_HAS_BEARSSL)
			plan_key(p, owner);
		else
			hspv_diagnose(p, HSPV_NOT_SUPPORTED, node, "hspv,key",
				      "this is built without BearSSL, so it verifies no "
				      "signature" HSPV_REMEDY
				      "build it with BEARSSL_SOURCE_DIR, or remove the property");
	}
}

static const struct hspv_property properties[] = {
	{ "hspv,key", HSPV_STRING, HSPV_ON_INSTANCE },
	{ "", 0, 0 },
};

const struct hspv_plan_ops hspv_keys_plan = { .properties = properties,
					      .stage[HSPV_PHASE_CHECK] = plan_keys };
