/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs the library's planner on a tree, and keeps what it finds. */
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

/* The arena grows until the plan fits: whether the firmware's would is the library's to say. */
void system_plan_tree(struct system *system, struct blob tree, const char *name)
{
	const struct options *options = system->options;
	const struct hspv_input input = {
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
	};
	struct hspv_arena arena = { .exhausted = true };

	for (size_t size = (1U << 20) + 32 * tree.size; arena.exhausted && size <= MAX_ARENA;
	     size *= 2) {
		system_forget_plan(system);
		system->arena = need(malloc(size));
		hspv_arena_init(&arena, system->arena, size);
		system->outcome = hspv_plan_review(&system->plan, &input, &arena);
	}
	if (system->outcome == HSPV_UNREADABLE)
		die_at(name, 0, "%s [%s]", system->findings->diagnostic.message,
		       system->findings->diagnostic.code);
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
