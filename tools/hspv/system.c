/* SPDX-License-Identifier: BSD-2-Clause */
/* From the command line's files to a plan and its findings. */
#include <libfdt.h>

#include "qemu.h"
#include "source.h"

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
				   } };

	APPEND(system->findings, system->finding_count, finding);
}

static void forget_plan(struct system *system)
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
static void plan_tree(struct system *system, struct blob tree, const char *name)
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
		.no_events = options->no_events,
		.socs = BSP_SOCS,
		.diagnose = keep_finding,
		.context = system,
	};
	struct hspv_arena arena = { .exhausted = true };

	for (size_t size = (1U << 20) + 32 * tree.size; arena.exhausted && size <= MAX_ARENA;
	     size *= 2) {
		forget_plan(system);
		system->arena = need(malloc(size));
		hspv_arena_init(&arena, system->arena, size);
		system->outcome = hspv_plan_make(&system->plan, &input, &arena);
	}
	if (system->outcome == HSPV_UNREADABLE)
		die_at(name, 0, "%s [%s]", system->findings->diagnostic.message,
		       system->findings->diagnostic.code);
}

static struct blob read_board(const char *name)
{
	const struct qemu_machine *machine = qemu_machine(name);
	struct blob board = machine ? qemu_tree(machine) : input_read(name, HSPV_MAX_TREE_SIZE);

	if (!board.size)
		die_at(name, 0, "it is empty");
	if (strlen(board.data) == board.size && strchr(board.data, '{'))
		die_at(name, 0,
		       "it is source, not a DTB; name the board's DTB first, then the "
		       "configuration");
	return board;
}

void system_open(struct system *system, const struct options *options)
{
	*system = (struct system){ .options = options, .board = read_board(options->board) };
	/* The library vets the tree before anything here walks it. */
	plan_tree(system, system->board, options->board);
	system->board.size = fdt_totalsize(system->board.data);
}

static void locate_findings(struct system *system, const struct source *source)
{
	struct positions positions = { 0 };

	if (system->finding_count && source->text.size)
		positions_read(&positions, source);
	for (size_t i = 0; i < system->finding_count; i++) {
		struct finding *finding = &system->findings[i];
		const struct position *position = positions_find(&positions, &finding->diagnostic);

		finding->file = need(strdup(position ? position->file : system->options->board));
		finding->line = position ? position->line : 0;
	}
	positions_free(&positions);
}

void system_plan(struct system *system, const char *text)
{
	const struct options *options = system->options;
	struct source source;

	source_read(&source, system, text);
	free(system->tree.data);
	system->tree = source_compile(&source);
	plan_tree(system, system->tree,
		  options->configs.count ? options->configs.at[0] : options->board);
	locate_findings(system, &source);
	source_free(&source);
	/* To the library, 0 means the start of RAM. */
	if (options->firmware_base.given && !options->firmware_base.value &&
	    system->plan.firmware.base)
		die("--firmware-base is 0, but this board has no RAM there");
}

int system_report(const struct system *system)
{
	size_t warnings = 0;

	for (size_t i = 0; i < system->finding_count; i++) {
		const struct finding *finding = &system->findings[i];
		char text[4 * HSPV_DIAGNOSTIC_SIZE];

		hspv_diagnostic_format(&finding->diagnostic, text, sizeof(text));
		if (finding->line)
			fprintf(stderr, "%s:%u: %s\n", finding->file, finding->line, text);
		else
			fprintf(stderr, "%s: %s\n", finding->file, text);
		warnings += finding->diagnostic.severity == HSPV_WARNING;
	}
	if (system->outcome == HSPV_REFUSED)
		return EXIT_REFUSED;
	if (!warnings || !system->options->strict)
		return EXIT_SUCCESS;
	fprintf(stderr, "hspv: error: --strict refuses %zu warning%s\n", warnings,
		warnings == 1 ? "" : "s");
	return EXIT_REFUSED;
}

int system_check(struct system *system)
{
	system_plan(system, NULL);
	return system_report(system);
}

int system_check_partitions(struct system *system)
{
	int status = system_check(system);

	if (!status && !system->plan.partition_count)
		die("there are no partitions; name a CONFIG, which `hspv init` can write");
	return status;
}

void system_close(struct system *system)
{
	forget_plan(system);
	free(system->tree.data);
	free(system->board.data);
}

const struct hspv_partition *system_partition(const struct system *system, const char *name)
{
	const struct hspv_plan *plan = &system->plan;
	char known[HSPV_MAX_PARTITIONS * (HSPV_MAX_NAME + 2) + 1] = "none";
	size_t length = 0;

	for (unsigned int i = 0; i < plan->partition_count; i++) {
		if (strcmp(plan->partitions[i].name, name) == 0)
			return &plan->partitions[i];
		length += (size_t)snprintf(known + length, sizeof(known) - length, "%s%.*s",
					   i ? ", " : "", HSPV_MAX_NAME, plan->partitions[i].name);
	}
	die("there is no partition '%s'; the configuration has: %s", name, known);
}
