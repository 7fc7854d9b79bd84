/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv init`: a starting configuration for a board, planned before it is printed. */
#include <inttypes.h>
#include <libfdt.h>
#include <sys/param.h>

#include "draft.h"
#include "tool.h"

#define MAX_ATTEMPTS 8
#define MAX_MENDS 12
#define FOR_DMA_FILTERS                                                                            \
	"Above rt, where its RAM makes the few power-of-two blocks that DMA filters take."

/*
 * Offsets in the first RAM bank. The last layout is for every other board. With --reboot, the
 * images lie together: behind rt if @images_offset is 0, so that Linux's RAM has one hole.
 */
static const struct layout {
	const char *compatible;
	uint64_t rt_offset, rt_size, linux_offset, images_offset, images_size;
	const char *why;
} layouts[] = {
	{ "microchip,mpfs", 64 * MIB, 64 * MIB, 128 * MIB, 0, 128 * MIB, FOR_DMA_FILTERS },
	{ "microchip,pic64gx", 64 * MIB, 64 * MIB, 128 * MIB, 0, 128 * MIB, FOR_DMA_FILTERS },
	/* The images lie above what SPL and U-Boot load, and leave U-Boot the top of 2 GiB. */
	{ "starfive,jh7110", 1 * MIB, 1 * MIB, 0, 2 * GIB - 256 * MIB, 128 * MIB,
	  "U-Boot sees only its first bank, so rt lies below it: see docs/booting.md." },
	{ NULL, 256 * MIB, 16 * MIB, 0, 0, 112 * MIB, NULL },
};

/* What rt may get as its device, best first. */
enum rank {
	RANK_UART,
	RANK_DISABLED_UART,
	RANK_RTC,
	RANK_UNSUITABLE,
};

static void choose_images(struct draft *draft, const struct layout *layout, struct hspv_range bank)
{
	uint64_t size = layout->images_size, base = bank.base + layout->images_offset, rt_size;

	if (!layout->images_offset)
		base = draft->ram.end;
	else if (base + 2 * size > bank.end)
		base = bank.base + hspv_range_size(bank) / 2;
	/* On a small bank, Linux keeps at least half of what lies above. */
	size = MIN(size, (bank.end - base) / 2);
	size -= size % (2 * MIB);
	rt_size = MIN(hspv_range_size(draft->ram), size / 4);
	for (; size && base + size <= bank.end; base += 16 * MIB) {
		if (board_reserves(draft->tree, (struct hspv_range){ base, base + size }))
			continue;
		draft->rt_image = (struct hspv_range){ base, base + rt_size };
		draft->linux_image = (struct hspv_range){ base + rt_size, base + size };
		if (hspv_range_has((struct hspv_range){ base, base + size }, draft->linux_entry))
			draft->linux_entry = base + size;
		return;
	}
	refuse("the first RAM bank of %s, " HSPV_RANGE_FORMAT ", has no room for the images; "
	       "leave out --reboot, and add each hspv,image by hand",
	       board_model(draft->tree), HSPV_RANGE_ARGS(bank));
}

static void choose_ram(struct draft *draft, bool reboot)
{
	struct hspv_range banks[HSPV_MAX_BANKS] = { 0 };
	const struct layout *layout = layouts;
	uint64_t offset, size, base;

	board_banks(draft->tree, banks);
	while (layout->compatible &&
	       (fdt_node_check_compatible(draft->tree, 0, layout->compatible) ||
		layout->linux_offset >= hspv_range_size(banks[0])))
		layout++;
	/* A small bank gets the same layout, scaled down. */
	offset = layout->rt_offset;
	size = layout->rt_size;
	while (offset > hspv_range_size(banks[0]) / 2 && offset > 4 * MIB)
		offset /= 2;
	if (!layout->compatible && size > offset / 4)
		size = offset / 4;
	base = banks[0].base + offset;
	for (base += -base % size; base + size <= banks[0].end; base += size) {
		draft->ram = (struct hspv_range){ base, base + size };
		if (!board_reserves(draft->tree, draft->ram)) {
			draft->linux_entry =
				layout->linux_offset ? banks[0].base + layout->linux_offset : 0;
			*(layout->linux_offset ? &draft->why_entry : &draft->why_ram) = layout->why;
			if (reboot)
				choose_images(draft, layout, banks[0]);
			return;
		}
	}
	refuse("%s cannot be partitioned in the usual way: the first RAM bank, " HSPV_RANGE_FORMAT
	       ", has no room for two partitions; "
	       "write the configuration by hand",
	       board_model(draft->tree), HSPV_RANGE_ARGS(banks[0]));
}

static void choose_hart(struct draft *draft)
{
	const struct hspv_plan *board = draft->board;
	uint32_t index = 0;
	int node;

	/* The plan has the harts in the tree's order. */
	fdt_for_each_subnode(node, draft->tree, fdt_path_offset(draft->tree, "/cpus"))
	{
		if (strcmp(board_string(draft->tree, node, "device_type"), "cpu") != 0 ||
		    index == board->hart_count)
			continue;
		if (board->harts[index].enabled && board->harts[index].supervisor)
			draft->cpu = node;
		index++;
	}
}

static enum rank rank_of(const struct draft *draft, const struct hspv_device *device)
{
	if (!device->window_count || !device->source_count)
		return RANK_UNSUITABLE;
	if (draft_is_named(device, "rtc@"))
		return RANK_RTC;
	if (!draft_is_named(device, "serial@") && !draft_is_named(device, "uart@"))
		return RANK_UNSUITABLE;
	return draft_is_enabled(draft, device) ? RANK_UART : RANK_DISABLED_UART;
}

/* The console stays with Linux. Without a stdout-path it is the first UART. */
static int find_console(const struct draft *draft)
{
	const void *tree = draft->tree;
	const char *path = board_string(tree, fdt_path_offset(tree, "/chosen"), "stdout-path");
	int node = *path ? fdt_path_offset_namelen(tree, path, (int)strcspn(path, ":")) : -1;

	for (uint32_t i = 0; node < 0 && i < draft->board->device_count; i++)
		if (rank_of(draft, &draft->board->devices[i]) == RANK_UART)
			node = fdt_path_offset(tree, draft->board->devices[i].path);
	return node;
}

static bool has_finding(const struct system *system, const char *code)
{
	for (size_t i = 0; i < system->finding_count; i++)
		if (!strcmp(system->findings[i].diagnostic.code, code))
			return true;
	return false;
}

/* The first RAM of a memory node whose DMA pool no partition's tree has. Empty if there is none. */
static struct hspv_range lost_pool(const struct system *trial, const struct draft *draft)
{
	struct hspv_range ram = { 0 };

	for (size_t i = 0; i < trial->finding_count && hspv_range_empty(ram); i++)
		if (!strcmp(trial->findings[i].diagnostic.code, "pool-ram"))
			ram = board_pool_ram(draft->tree, trial->findings[i].diagnostic.node);
	return ram;
}

static void enlarge_firmware(struct draft *draft, const struct hspv_plan *plan)
{
	draft->firmware_size = 2 * hspv_range_size(plan->firmware);
	if (draft->firmware_size > 2 * MIB &&
	    draft->linux_entry < plan->firmware.base + draft->firmware_size) {
		draft->linux_entry = plan->firmware.base + draft->firmware_size;
		draft->why_entry = "Above the firmware.";
	}
}

static bool keep_pool(struct draft *draft, struct hspv_range ram)
{
	for (size_t i = 0; i < draft->pool_count; i++)
		if (hspv_range_overlaps(draft->pools[i], ram))
			return false;
	if (hspv_range_empty(ram) || draft->pool_count == MAX_POOLS)
		return false;
	draft->pools[draft->pool_count++] = ram;
	return true;
}

/* Changes @draft as the findings of its plan suggest. False if they suggest nothing. */
static bool mend(struct draft *draft, const struct system *trial)
{
	const struct hspv_plan *plan = &trial->plan;

	if (has_finding(trial, "firmware-size")) {
		enlarge_firmware(draft, plan);
		return true;
	}
	/* Where Linux's RAM shrinks to fit its DMA masters, the planner names an entry in the rest.
	 */
	if (has_finding(trial, "ram-shrunk") && trial->outcome == HSPV_REFUSED &&
	    (has_finding(trial, "entry-moved") || has_finding(trial, "bad-entry")) &&
	    plan->partitions[1].entry != draft->linux_entry) {
		draft->linux_entry = plan->partitions[1].entry;
		if (!draft->why_entry)
			draft->why_entry = "In the RAM that its DMA masters reach.";
		return true;
	}
	return has_finding(trial, "ram-shrunk") && keep_pool(draft, lost_pool(trial, draft));
}

/* Whether the plan is accepted, no DMA pool has lost its RAM, and rt's device is as promised. */
static bool is_good(const struct system *trial, const struct draft *draft)
{
	bool good = trial->outcome == HSPV_ACCEPTED && hspv_range_empty(lost_pool(trial, draft));

	for (uint32_t i = 0;
	     good && draft->device && !draft->device_traps && i < trial->plan.device_count; i++)
		if (!strcmp(trial->plan.devices[i].path, draft->device))
			good = !trial->plan.devices[i].mediated && !trial->plan.devices[i].cached;
	return good;
}

/* Plans @draft in @trial, and mends it while that helps. Prints it if it is good. */
static bool attempt(struct system *trial, struct draft draft, FILE *out)
{
	for (int left = MAX_MENDS; left; left--) {
		struct blob text;
		FILE *stream = blob_open(&text);
		bool good;

		draft_write(stream, &draft);
		blob_close(stream);
		system_plan(trial, text.data);
		good = is_good(trial, &draft);
		if (good)
			fputs(text.data, out);
		free(text.data);
		if (good || !mend(&draft, trial))
			return good;
	}
	return false;
}

static bool attempt_both(struct system *trial, struct draft *draft, FILE *out)
{
	draft->name_direct = true;
	if (attempt(trial, *draft, out))
		return true;
	draft->name_direct = false;
	return attempt(trial, *draft, out);
}

static bool attempt_devices(struct system *trial, struct draft *draft, FILE *out)
{
	int console = find_console(draft);

	for (enum rank rank = RANK_UART; rank < RANK_UNSUITABLE; rank++) {
		for (uint32_t i = 0, left = MAX_ATTEMPTS; left && i < draft->board->device_count;
		     i++) {
			draft->device = draft->board->devices[i].path;
			if (rank_of(draft, &draft->board->devices[i]) != rank ||
			    fdt_path_offset(draft->tree, draft->device) == console)
				continue;
			if (attempt_both(trial, draft, out))
				return true;
			left--;
		}
	}
	return false;
}

/* A device that traps is better than none: the K1 has all its UARTs in one page. */
static bool attempt_all(struct system *trial, struct draft *draft, FILE *out)
{
	if (attempt_devices(trial, draft, out))
		return true;
	draft->device_traps = true;
	if (attempt_devices(trial, draft, out))
		return true;
	draft->device = NULL;
	return attempt_both(trial, draft, out);
}

static bool is_board_error(const struct hspv_diagnostic *said)
{
	return said->severity == HSPV_ERROR && strcmp(said->node, CONFIG_PATH) != 0;
}

static void print_board_errors(const struct system *system, const char *except)
{
	for (const struct finding *f = system->findings;
	     f < system->findings + system->finding_count; f++)
		if (is_board_error(&f->diagnostic) && strcmp(f->diagnostic.code, except) != 0)
			finding_print(f);
}

/* The draft is not shown, so its lines would mean nothing. */
static void print_reasons(const struct system *trial)
{
	for (const struct finding *f = trial->findings; f < trial->findings + trial->finding_count;
	     f++)
		if (f->diagnostic.severity == HSPV_ERROR || !strcmp(f->diagnostic.code, "pool-ram"))
			finding_print(&(struct finding){ f->diagnostic, trial->options->board, 0 });
}

/* Exits if the board has an error that the configuration cannot mend. */
static void check_board(const struct system *system, struct draft *draft)
{
	const struct hspv_soc *soc = system->plan.soc;
	bool knows_clint = soc && !hspv_range_empty(soc->clint), no_memory = false;
	size_t errors = 0;

	for (size_t i = 0; i < system->finding_count; i++) {
		const struct hspv_diagnostic *said = &system->findings[i].diagnostic;

		no_memory = no_memory || !strcmp(said->code, "no-memory");
		if (knows_clint && !strcmp(said->code, "no-clint"))
			draft->add_clint = true;
		else
			errors += is_board_error(said);
	}
	if (!errors)
		return;
	print_board_errors(system, knows_clint ? "no-clint" : "");
	if (no_memory && errors == 1)
		refuse("%s cannot be partitioned from this tree alone; take /sys/firmware/fdt from "
		       "the running board, or name a file with the memory node after BOARD",
		       board_model(draft->tree));
	refuse("%s cannot be partitioned", board_model(draft->tree));
}

static bool has_configuration(const void *tree)
{
	return fdt_node_offset_by_compatible(tree, -1, CONFIG_COMPATIBLE) >= 0 ||
	       fdt_path_offset(tree, CONFIG_PATH) >= 0;
}

int command_init(struct system *system, FILE *out)
{
	struct system trial = { .options = system->options, .board = system->board };
	struct draft draft = { .board = &system->plan };

	system_plan(system, NULL);
	if (has_configuration(system->tree.data))
		die("this tree has a configuration already; `hspv plan` shows it");
	/* A board's faults are errors only if there is a configuration. */
	system_plan(system, CONFIG_START "}; }; };");
	draft.tree = system->tree.data;
	check_board(system, &draft);
	choose_hart(&draft);
	choose_ram(&draft, system->options->reboot);
	if (!attempt_all(&trial, &draft, out)) {
		print_reasons(&trial);
		refuse("the usual layout does not fit %s; write the configuration by hand",
		       board_model(draft.tree));
	}
	trial.board.data = NULL; /* It is borrowed. */
	system_close(&trial);
	return EXIT_SUCCESS;
}
