/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the planner, notes what it has assumed, encodes the plan, and proves that that decodes. */
#include <libfdt.h>

#include "planner/stages.h"
#include "sealed/plan_encode.h"

struct sealer {
	const struct hspv_input *input; /* The caller's. */
	/* Not the planner's arena, whose free space is in use while a guest's tree is written. */
	struct hspv_arena arena;
	HSPV_LIST(struct hspv_diagnostic) warnings;
	HSPV_LIST(struct hspv_fact) facts;
};

static const char *copy_string(struct hspv_arena *arena, const char *string)
{
	size_t size = hspv_length(string) + 1;
	char *copy = hspv_arena_alloc(arena, size, 1);

	return copy ? __builtin_memcpy(copy, string, size) : "";
}

static void keep_diagnostic(void *context, const struct hspv_diagnostic *said)
{
	struct sealer *s = context;
	struct hspv_diagnostic kept = *said;

	kept.node = copy_string(&s->arena, said->node);
	kept.property = copy_string(&s->arena, said->property);
	kept.message = copy_string(&s->arena, said->message);
	kept.remedy = copy_string(&s->arena, said->remedy);
	*hspv_append(&s->arena, &s->warnings) = kept;
	if (s->input->diagnose)
		s->input->diagnose(s->input->context, said);
}

static bool read_machine(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	const struct hspv_input *input = ((struct sealer *)context)->input;

	return input->read(input->context, address, width, value);
}

static bool keep_fact(void *context, const struct hspv_fact *fact)
{
	struct sealer *s = context;

	*hspv_append(&s->arena, &s->facts) = *fact;
	return s->facts.count <= HSPV_MAX_FACTS;
}

/* False if there are too many. */
static bool list_facts(struct sealer *s, const struct hspv_planner *p)
{
	hspv_for_each(alias, p->aliases.at, p->aliases.count) {
		uint64_t units = (alias->offset - alias->window.base) >> HSPV_SEGMENT_SHIFT;

		if (alias->segment)
			(void)keep_fact(s,
					&(struct hspv_fact){ .kind = HSPV_FACT_SEGMENT,
							     .base = alias->segment,
							     .size = units & HSPV_SEGMENT_BITS });
	}
	return hspv_visit_facts(p->input, keep_fact, s);
}

static struct hspv_seal make_seal(const struct sealer *s, const struct hspv_planner *p)
{
	struct hspv_seal seal = {
		.board = hspv_node_string(p->tree.root, "compatible"),
		.facts = s->facts.at,
		.fact_count = s->facts.count,
		.warnings = s->warnings.at,
		.warning_count = s->warnings.count,
		.firmware_top = p->firmware_top,
		.next_address = p->next_address,
		.starts_payload = hspv_is_partition(p->remainder) &&
				  !hspv_prop(p->instances[p->remainder].node, "next-addr"),
		.pmp_entries = p->input->pmp_entries,
		.pmp_granule = p->input->pmp_granule,
	};

	hspv_tree_digest(p->input->tree, seal.source);
	return seal;
}

/* Passes on why the decoder refuses what was just encoded, and none of the plan's warnings. */
static void pass_error(void *context, const struct hspv_diagnostic *said)
{
	if (said->severity == HSPV_ERROR)
		hspv_diagnose(context, HSPV_LIMIT, NULL, "", "the plan cannot be sealed: %s",
			      said->message);
}

/* What the plan takes of an arena, when it is decoded for a machine of which nothing is known. */
static size_t measure(struct sealer *s, struct hspv_planner *p,
		      const struct hspv_sealed_build *build, struct hspv_value encoded)
{
	struct hspv_input input = { .tree = p->input->tree,
				    .tree_size = p->input->tree_size,
				    .socs = p->input->socs,
				    .diagnose = pass_error,
				    .context = p };
	size_t before = s->arena.used;
	struct hspv_plan plan;

	(void)hspv_unseal(&(struct hspv_unsealer){ &plan, &input, &s->arena, build }, encoded);
	return s->arena.used - before;
}

static struct hspv_sealed encode(struct sealer *s, struct hspv_planner *p,
				 const struct hspv_sealed_build *build)
{
	struct hspv_value encoded;
	struct hspv_seal seal;

	if (!list_facts(s, p)) {
		hspv_diagnose(p, HSPV_LIMIT, p->tree.root, "",
			      "a sealed plan takes at most %u harts, banks and reserved ranges",
			      HSPV_MAX_FACTS);
		return (struct hspv_sealed){ 0 };
	}
	seal = make_seal(s, p);
	p->plan->seal = &seal;
	encoded = hspv_encode_plan(p->plan, build, &s->arena);
	p->plan->seal = NULL;
	if (encoded.size > HSPV_MAX_TREE_SIZE - fdt_totalsize(p->input->tree))
		hspv_diagnose(p, HSPV_LIMIT, p->tree.root, "",
			      "with its sealed plan, the tree would be larger than %u MiB",
			      HSPV_MAX_TREE_SIZE >> 20);
	else if (encoded.data)
		return (struct hspv_sealed){ encoded.data, encoded.size,
					     measure(s, p, build, encoded) };
	else if (!s->arena.exhausted)
		hspv_diagnose(p, HSPV_NOT_SUPPORTED, p->config, "",
			      "it uses a feature that has no section in a sealed plan" HSPV_REMEDY
			      "give that one, or plan at boot");
	return (struct hspv_sealed){ 0 };
}

enum hspv_outcome hspv_seal_run(struct hspv_planner *p, const struct hspv_sealed_build *build,
				struct hspv_sealed *sealed)
{
	struct hspv_arena *arena = p->arena;
	size_t half = (arena->size - arena->used) / 16 * 8;
	struct sealer s = { .input = p->input };
	struct hspv_input input = *p->input;
	struct hspv_plan plan;
	enum hspv_outcome outcome;

	hspv_arena_init(&s.arena, arena->base + arena->used, half);
	arena->used += half;
	input.diagnose = keep_diagnostic;
	input.read = input.read ? read_machine : NULL;
	input.context = &s;
	input.sealed_size = 1; /* The least that it can be. It is known only after encoding. */
	p->input = &input;
	p->plan = &plan;
	*sealed = (struct hspv_sealed){ 0 };
	outcome = hspv_plan_run(p);
	if (outcome == HSPV_ACCEPTED) {
		*sealed = encode(&s, p, build);
		input.sealed_size = sealed->plan_size;
		if (s.arena.exhausted)
			hspv_diagnose(p, HSPV_FIRMWARE_SIZE, p->config, "",
				      "the arena does not hold the sealed plan" HSPV_REMEDY
				      "give it a larger one");
		else if (!p->errors)
			hspv_check_firmware_size(p);
		arena->exhausted |= s.arena.exhausted;
		outcome = p->errors ? HSPV_REFUSED : outcome;
	}
	p->input = s.input;
	p->plan = NULL;
	return outcome;
}
