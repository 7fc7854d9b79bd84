/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv run`: boots the planned system in QEMU. */
#include <inttypes.h>
#include <string.h>

#include "board.h"
#include "emulator.h"
#include "qemu.h"
#include "selftest.h"
#include "software.h"

/* Adds a word, which is on the heap or else copied there. */
#define ADD_MADE(command, word) APPEND((command)->at, (command)->count, word)
#define ADD(command, word) ADD_MADE(command, need(strdup(word)))

/* Source for what a boot loader would add, and for what QEMU lacks or has too much of. */
static void write_additions(FILE *out, const struct system *system)
{
	const struct options *options = system->options;
	const struct hspv_plan *plan = &system->plan;
	const struct hspv_hart *hart = &plan->harts[plan->partitions->boot_hart];
	const struct hspv_device *console = selftest_console(plan);
	char config[MAX_PATH];

	software_config_path(system, config, sizeof(config));
	/* A sealed plan boots as it is, unless it reads back registers that QEMU does not have. */
	if (!plan->seal)
		fprintf(out,
			"&{%s} { hspv,emulated; hspv,pmp-entries = <%u>; hspv,pmp-granule = "
			"<%" PRIu64 ">; };\n",
			config, hart->pmp_available, plan->granule);
	else if (!plan->emulated && (plan->cache.usable || (plan->soc && plan->soc->dma_filter)))
		fprintf(out, "&{%s} { hspv,emulated; };\n", config);
	/* On a busy host this UART can miss the deadline for a line, which may be a verdict. */
	if (options->selftest && console && plan->console.kind == HSPV_UART_SIFIVE)
		fprintf(out, "&{%s} { current-speed = <300>; };\n", console->path);
	if (options->append) {
		fprintf(out, "&{%s/%s} { hspv,bootargs = [", config,
			software_need_heir(system)->name);
		for (const char *c = options->append; *c; c++)
			fprintf(out, "%02x ", (unsigned char)*c);
		fputs("00]; };\n", out);
	}
}

static int plan_additions(struct system *system, const struct images *images)
{
	struct blob text;
	FILE *stream = blob_open(&text);
	int status;

	write_additions(stream, system);
	blob_close(stream);
	status = software_plan(system, images, text.data);
	free(text.data);
	return status;
}

static void add_option(struct words *command, const char *option, char *value)
{
	ADD(command, option);
	ADD_MADE(command, value);
}

static bool mentions(const struct words *words, const char *text)
{
	for (size_t i = 0; i < words->count; i++)
		if (strstr(words->at[i], text))
			return true;
	return false;
}

/* The value of -M, on the heap. Options in BOARD are kept as they are, as a tree shows only some.
 */
static char *machine_option(const struct emulator *machine, const struct options *options)
{
	char *named = qemu_machine(options->board, &options->passed);
	struct blob option;
	FILE *out;

	if (named && strchr(named, ','))
		return named;
	free(named);
	out = blob_open(&option);
	fprintf(out, "%s%s%s", machine->name, machine->has_aclint ? ",aclint=on" : "",
		machine->has_iommu ? ",iommu-sys=on" : "");
	if (machine->aia && strcmp(machine->aia, "none") != 0)
		fprintf(out, ",aia=%s", machine->aia);
	if (machine->aia_guests)
		fprintf(out, ",aia-guests=%u", machine->aia_guests);
	blob_close(out);
	return option.data;
}

/* The firmware would drive a controller that is not there, and might print nothing. */
static void check_passed_controller(const struct emulator *machine, const struct options *options)
{
	char *aia = qemu_passed_setting(&options->passed, "aia");

	if (aia && machine->aia && strcmp(aia, machine->aia) != 0)
		die_at(options->board, 0,
		       "it describes aia=%s, and QEMU is given aia=%s; use qemu:virt,aia=%s or the "
		       "tree of that machine",
		       machine->aia, aia, aia);
	free(aia);
}

static void add_machine(struct words *command, const struct emulator *machine,
			const struct options *options)
{
	ADD(command, QEMU_PROGRAM);
	add_option(command, "-M", machine_option(machine, options));
	/* QEMU merges two -M options, but would make a second card. */
	if (machine->card && !mentions(&options->passed, machine->card))
		add_option(command, "-device",
			   text_of("%s,addr=%x.%x", machine->card, machine->card_address >> 3,
				   machine->card_address & 7));
	if (machine->cpu)
		add_option(command, "-cpu", text_of("%s", machine->cpu));
	add_option(command, "-smp", text_of("%" PRIu64, machine->harts));
	add_option(command, "-m", text_of("%" PRIu64 "M", machine->ram_size / MIB));
	add_option(command, "-nic", text_of("none"));
	add_option(command, "-display", text_of("none"));
	for (unsigned int i = 0; i <= machine->console; i++)
		add_option(command, "-serial",
			   text_of("%s", i == machine->console ? "mon:stdio" : "null"));
}

/* QEMU gets the very bytes that were checked, even if the user's file is a pipe. */
static void add_segments(struct words *command, const struct images *images)
{
	for (size_t i = 0; i < images->count; i++) {
		const struct segment *segment = &images->segments[i];
		char *name, *options;
		const char *path;

		if (!segment_is_preloaded(segment))
			continue;
		name = text_of("%" PRIx64 ".bin", segment->range.base);
		path = temporary_path(name);
		output_write(path, segment->bytes, segment->size);
		options = text_of("loader,addr=0x%" PRIx64 ",force-raw=on,file=",
				  segment->range.base);
		add_option(command, "-device", qemu_option(options, path));
		free(options);
		free(name);
	}
}

static void add_software(struct words *command, const struct system *system,
			 const struct images *images)
{
	const char *tree = temporary_path("system.dtb"), *marker = temporary_path("next.elf");

	output_write(tree, system->tree.data, system->tree.size);
	add_option(command, "-dtb", text_of("%s", tree));
	/* Only -kernel sets the next stage's address, and without it the Icicle takes no -dtb. */
	emulator_write_marker(images, software_next_address(system), marker);
	add_option(command, "-kernel", text_of("%s", marker));
	add_segments(command, images);
}

static void print_command(FILE *out, const struct words *command)
{
	static const char plain[] =
		"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=/.,:@";

	for (size_t i = 0; i < command->count; i++) {
		const char *word = command->at[i];
		const char *quote = *word && !word[strspn(word, plain)] ? "" : "'";

		fputs(quote, out);
		for (; *word; word++)
			fprintf(out, *word == '\'' ? "'\\%c'" : "%c", *word);
		fprintf(out, "%s%c", quote, i + 1 < command->count ? ' ' : '\n');
	}
}

static int launch(const struct system *system, const struct emulator *machine,
		  struct images *images, FILE *out)
{
	const struct options *options = system->options;
	char *firmware = software_firmware_path(system);
	struct words command = { 0 };
	int status = EXIT_SUCCESS;

	free(software_read_firmware(firmware).data);
	add_machine(&command, machine, options);
	add_option(&command, "-bios", firmware);
	add_software(&command, system, images);
	images_free(images);
	for (size_t i = 0; i < options->passed.count; i++)
		ADD(&command, options->passed.at[i]);
	if (options->dry_run) {
		print_command(out, &command);
	} else {
		ADD_MADE(&command, NULL);
		status = options->selftest ? selftest_run(system, command.at)
					   : spawn_attached(command.at, QEMU_PACKAGE,
							    (unsigned int)options->timeout.value);
	}
	for (size_t i = 0; i < command.count; i++)
		free((void *)command.at[i]);
	free((void *)command.at);
	return status;
}

int command_run(struct system *system, FILE *out)
{
	const struct number *timeout = &system->options->timeout;
	struct images images = { 0 };
	struct emulator machine;
	int status;

	if (timeout->given && (!timeout->value || timeout->value > INT32_MAX))
		die("--timeout must be from 1 to %d seconds", INT32_MAX);
	emulator_check_board(system->board.data);
	status = software_check(system);
	if (status)
		return status;
	machine = emulator_for(system->tree.data, &system->plan);
	check_passed_controller(&machine, system->options);
	memcpy(images.boot_tree, machine.boot_tree, sizeof(images.boot_tree));
	software_load(system, NULL, &images);
	status = plan_additions(system, &images);
	if (!status)
		status = launch(system, &machine, &images, out);
	images_free(&images);
	return status;
}
