/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the library's planner on a tree, and keeps what it finds. */
#include <hspv/sealed.h>
#include <libfdt.h>

#include "board.h"
#include "planner/common/planner.h"
#include "tool.h"

#ifdef HSPV_BSP_SOCS
#define BSP_SOCS hspv_bsp_socs
#else
#define BSP_SOCS NULL
#endif

#define MAX_ARENA (1U << 30)

static void keep_finding(void *context, const struct hspv_diagnostic *said)
{
	struct system *system = context;
	struct finding finding = { .diagnostic = {
					   .severity = said->severity,
					   .code = need(strdup(said->code)),
					   .node = need(strdup(said->node)),
					   .property = need(strdup(said->property)),
					   .message = need(strdup(said->message)),
					   .remedy = need(strdup(said->remedy)),
					   .acknowledged = said->acknowledged,
				   } };

	APPEND(system->findings, system->finding_count, finding);
}

void system_forget_plan(struct system *system)
{
	for (size_t i = 0; i < system->finding_count; i++) {
		const struct finding *finding = &system->findings[i];
		const struct hspv_diagnostic *said = &finding->diagnostic;
		const char *texts[] = { finding->file,	said->code,    said->node,
					said->property, said->message, said->remedy };

		for (size_t j = 0; j < COUNT(texts); j++)
			free((void *)texts[j]);
	}
	free(system->findings);
	free(system->arena);
	system->findings = NULL;
	system->finding_count = 0;
	system->arena = NULL;
}

static struct hspv_input input_for(struct system *system, struct blob tree)
{
	const struct options *options = system->options;

	return (struct hspv_input){
		.tree = tree.data,
		.tree_size = tree.size,
		.firmware_base = options->firmware_base.value,
		.next_address_known = options->next_address.given,
		.next_address = options->next_address.value,
		.pmp_entries = (uint32_t)options->pmp_entries.value,
		.pmp_granule = (uint32_t)options->pmp_granule.value,
		/* A platform can add SSE events from OpenSBI 1.7 on. */
		.no_events = options->release && options->release < 107,
		.opensbi_release = options->release,
		.socs = BSP_SOCS,
		.diagnose = keep_finding,
		.context = system,
		.sealed_size = system->sealed_size,
	};
}

/*
 * Starts afresh, with an @arena twice as large, if the last was too small. Whether the firmware's
 * would hold the plan is the library's to say.
 */
static bool needs_attempt(struct system *system, struct hspv_arena *arena, struct blob tree)
{
	size_t size = arena->base ? 2 * arena->size : (1U << 20) + 32 * tree.size;

	if ((arena->base && !arena->exhausted) || size > MAX_ARENA)
		return false;
	system_forget_plan(system);
	system->arena = need(malloc(size));
	hspv_arena_init(arena, system->arena, size);
	return true;
}

/* The commands read a partition's tree in place. */
static void unpack_trees(struct hspv_plan *plan, struct hspv_arena *arena)
{
	hspv_for_each(partition, plan->partitions, plan->partition_count) {
		void *tree = hspv_arena_alloc(arena, partition->tree_size, 1);

		if (tree)
			hspv_partition_copy_tree(partition, tree);
		partition->tree = tree;
	}
}

void system_plan_tree(struct system *system, struct blob tree, const char *name)
{
	const struct hspv_input input = input_for(system, tree);
	struct hspv_arena arena = { 0 };

	while (needs_attempt(system, &arena, tree)) {
		system->outcome = hspv_plan_review(&system->plan, &input, &arena);
		if (system->plan.seal)
			unpack_trees(&system->plan, &arena);
	}
	if (system->outcome == HSPV_UNREADABLE)
		die_at(name, 0, "%s [%s]", system->findings->diagnostic.message,
		       system->findings->diagnostic.code);
	/* Only a forged plan can have such a tree. The firmware would pass it on unread. */
	hspv_for_each(partition, system->plan.partitions,
		      system->plan.seal ? system->plan.partition_count : 0)
		if (!partition->tree || fdt_check_full(partition->tree, partition->tree_size))
			die_at(name, 0, "its sealed plan has a damaged tree [bad-plan]");
}

struct blob system_seal_tree(struct system *system)
{
	const struct hspv_input input = input_for(system, system->tree);
	struct hspv_arena arena = { 0 };
	struct hspv_sealed sealed = { 0 };

	while (needs_attempt(system, &arena, system->tree))
		system->outcome = hspv_plan_seal(&sealed, &input, &arena);
	system->plan = (struct hspv_plan){ 0 };
	system->sealed_size = sealed.plan_size;
	if (system->outcome != HSPV_ACCEPTED || !sealed.bytes)
		return (struct blob){ 0 };
	return blob_copy(sealed.bytes, sealed.size);
}

void system_warn_of_value(struct system *system, const char *node, const char *property,
			  const char *message, const char *remedy)
{
	const void *tree = system->tree.data;
	struct hspv_diagnostic warning =
		hspv_diagnostic_of(HSPV_SUSPECT_VALUE, node, property, message);
	struct hspv_prop list = { 0 };
	int size = 0;

	list.data = fdt_getprop(tree, fdt_node_offset_by_compatible(tree, -1, CONFIG_COMPATIBLE),
				"hspv,acknowledged", &size);
	list.size = list.data ? (uint32_t)size : 0;
	warning.remedy = remedy;
	warning.acknowledged = hspv_is_acknowledged(&list, warning.code, node);
	keep_finding(system, &warning);
}
