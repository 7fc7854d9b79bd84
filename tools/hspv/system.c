/* SPDX-License-Identifier: BSD-2-Clause */
/* From the command line's files to a plan and its findings. */
#include <libfdt.h>

#include "qemu.h"
#include "source.h"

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
	system_plan_tree(system, system->board, options->board);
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
	system_plan_tree(system, system->tree,
			 options->configs.count ? options->configs.at[0] : options->board);
	locate_findings(system, &source);
	source_free(&source);
	/* To the library, 0 means the start of RAM. */
	if (options->firmware_base.given && !options->firmware_base.value &&
	    system->plan.firmware.base)
		die("--firmware-base is 0, but this board has no RAM there");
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
	system_forget_plan(system);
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
