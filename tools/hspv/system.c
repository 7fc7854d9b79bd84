/* SPDX-License-Identifier: BSD-2-Clause */
/* From the command line's files to a plan and its findings. */
#include <libfdt.h>

#include "qemu.h"
#include "seal.h"
#include "source.h"

static struct blob compile_board(struct system *system, struct blob text)
{
	const char *path = system->options->board;
	struct input input = input_prepare(system->options, path, text, false);
	struct source source;
	struct blob board;

	if (input.overlay)
		die_at(path, 0, "it is an overlay; name the board first, then the configuration");
	system->board_outline = outline_new();
	source_open(&source, system->options, system->board_outline, (struct blob){ 0 });
	source_add(&source, input);
	source_close(&source);
	if (!source.versioned)
		die_at(path, 0,
		       "it is neither a DTB nor a board's source, which has /dts-v1/; name the "
		       "board first, then the configuration");
	board = dtc_run(&source, "/dts-v1/;", "");
	source_free(&source);
	return board;
}

static struct blob read_board(struct system *system)
{
	const char *name = system->options->board;
	char *machine = qemu_machine(name, &system->options->passed);
	struct blob board = machine ? qemu_tree(machine) : input_read(name, MAX_SOURCE_SIZE);
	/* Source with a NUL in it is refused as source, which names the cause. */
	bool is_source = strlen(board.data) == board.size || strstr(board.data, "/dts-v1/") ||
			 starts(board.data, "\xff\xfe") || starts(board.data, "\xfe\xff");

	free(machine);
	if (is_source && !input_is_compiled(board))
		return compile_board(system, board);
	if (board.size > HSPV_MAX_TREE_SIZE)
		die_at(name, 0, "it is larger than %u MiB", HSPV_MAX_TREE_SIZE >> 20);
	return board;
}

void system_open(struct system *system, const struct options *options)
{
	*system = (struct system){ .options = options };
	system->board = read_board(system);
	seal_set_aside(system);
	/* The library vets the tree before anything here walks it. */
	system_plan_tree(system, system->board, options->board);
	system->board.size = fdt_totalsize(system->board.data);
	if (system->sealed.data)
		seal_adopt_options(system);
}

/* Makes @tree the system's, and starts @source afresh on it. */
static void advance(struct system *system, struct source *source, struct blob tree)
{
	struct outline *outline = source->outline;

	source_free(source);
	free(system->tree.data);
	system->tree = tree;
	source_open(source, system->options, outline, tree);
}

/* Some commands plan several times. Each must see the same text, and a pipe gives it only once. */
static struct blob read_config(const struct words *configs, size_t index)
{
	static struct blob *texts;
	static size_t count;

	if (index == count)
		APPEND(texts, count, input_read(configs->at[index], MAX_SOURCE_SIZE));
	return (struct blob){ memcpy(need(malloc(texts[index].size + 1)), texts[index].data,
				     texts[index].size + 1),
			      texts[index].size };
}

/* Source waits in @source until an overlay needs the tree, so dtc sees it as one text. */
static void add_config(struct system *system, struct source *source, size_t index, bool quiet)
{
	const char *path = system->options->configs.at[index];
	struct input input = { .text = read_config(&system->options->configs, index) };
	bool compiled = input_is_compiled(input.text);

	if (!compiled)
		input = input_prepare(system->options, path, input.text, quiet);
	if (compiled || input.overlay) {
		source_close(source);
		advance(system, source, source_compile(source));
	}
	if (!compiled)
		source_add(source, input);
	if (compiled || input.overlay) {
		source_close(source);
		if (!compiled)
			input.text = dtc_run(source, "/dts-v1/; /plugin/;", "");
		advance(system, source, overlay_apply(source, path, input.text));
	}
}

static void configure(struct system *system, struct outline *outline, const char *text)
{
	const struct words *configs = &system->options->configs;
	struct source source;
	struct blob tree;

	outline_add_tree(outline, outline->root, system->board.data, 0, (struct place){ 0 });
	source_open(&source, system->options, outline, system->board);
	/* With @text, the files have been read before, and cpp has said what it had to. */
	for (size_t i = 0; i < configs->count; i++) {
		outline->input++;
		add_config(system, &source, i, text);
	}
	outline->input++;
	if (text)
		source_add(&source, (struct input){ .path = "<generated>",
						    .text = { need(strdup(text)), strlen(text) } });
	source_close(&source);
	tree = source_compile(&source);
	source_free(&source);
	free(system->tree.data);
	system->tree = tree;
}

static void locate_findings(struct system *system, const struct outline *outline)
{
	for (size_t i = 0; i < system->finding_count; i++) {
		struct finding *finding = &system->findings[i];
		const struct hspv_diagnostic *said = &finding->diagnostic;
		const struct item *cause =
			outline_written(system, outline, said->node, said->property);

		if (!cause)
			cause = outline_written(system, outline, said->node, "");
		finding->file = need(strdup(cause ? cause->place.file : system->options->board));
		finding->line = cause ? cause->place.line : 0;
	}
}

void system_plan(struct system *system, const char *text)
{
	const struct options *options = system->options;
	const char *name = options->configs.count ? options->configs.at[0] : options->board;
	struct outline *outline = outline_new();

	configure(system, outline, text);
	if (system->seals)
		seal_plan(system, name, text);
	else
		system_plan_tree(system, system->tree, name);
	numbers_check(system, outline);
	locate_findings(system, outline);
	outline_free(outline);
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

void system_drop_seed(struct system *system)
{
	void *tree = system->tree.data;

	(void)fdt_nop_property(tree, fdt_path_offset(tree, "/chosen"), "rng-seed");
}

void system_close(struct system *system)
{
	system_forget_plan(system);
	free(system->tree.data);
	free(system->board.data);
	free(system->sealed.data);
	outline_free(system->board_outline);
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
