/* SPDX-License-Identifier: BSD-2-Clause */
/* The command line: its commands, options and help. */
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <hspv/version.h>
#include <string.h>

#include "ending.h"
#include "key.h"
#include "tool.h"

struct command {
	const char *name;
	int (*run)(struct system *system, FILE *out);
	const char *summary;
};

static const struct command commands[] = {
	{ "init", command_init, "Write a starting configuration for a board" },
	{ "check", command_check, "Print every error and warning that the firmware would" },
	{ "plan", command_plan, "Show who owns what, and each hart's PMP entries" },
	{ "dtb", command_dtb, "Write the tree for the firmware, or the one that a guest gets" },
	{ "seal", command_seal, "Write the tree with its finished plan, for a firmware to apply" },
	{ "header", command_header, "Write a C header and a linker script for a partition" },
	{ "pack", command_pack, "Write one FIT for U-Boot SPL, or a partition's own" },
	{ "key", command_key, "Write a signing key's public half as a CONFIG; takes no BOARD" },
	{ "run", command_run, "Boot the system in QEMU, which gets the words after --" },
};

/* An option sets the one member of these that it has. */
struct flag {
	const char *name;
	const char *argument; /* NULL if it takes none. */
	const char *commands; /* Those that take it, between spaces. NULL for all. */
	const char *help;
	char letter;
	bool *on;
	const char **text;
	struct number *number;
	struct words *words;
};

static struct options options;
static bool wants_help, wants_version;

static const struct flag flags[] = {
	{ "output", "FILE", " init plan dtb seal header pack key ",
	  "Write to FILE, whole or not at all", .letter = 'o', .text = &options.output },
	{ "reboot", NULL, " init ", "Keep each side's image, so that either can reboot alone",
	  .on = &options.reboot },
	{ "json", NULL, " plan ", "Write JSON", .on = &options.json },
	{ "svg", NULL, " plan ", "Draw a picture", .on = &options.svg },
	{ "partition", "NAME", " dtb header pack ", "Write it for this partition",
	  .text = &options.partition },
	{ "linker-script", "FILE", " header ", "Write the linker script too",
	  .text = &options.linker_script },
	{ "image", "NAME=FILE", " run pack ", "A partition's raw, ELF or FIT image; one for each",
	  .words = &options.images },
	{ "selftest", NULL, " run pack ", "Test the isolation, with a probe in place of each image",
	  .on = &options.selftest },
	{ "relay", "NAME", " run ", "In place of its image, join its link to the terminal",
	  .text = &options.relay },
	{ "initrd", "[NAME=]FILE", " run pack ", "A partition's initial RAM disk",
	  .words = &options.initrds },
	{ "sign", "KEY", " run pack ", "Sign for hspv,key with this private key, or KEY/NAME.key",
	  .text = &options.sign },
	{ "append", "TEXT", " run ", "Linux's command line", .text = &options.append },
	{ "firmware", "FILE", " run pack ", "In place of the installed fw_dynamic.bin",
	  .text = &options.firmware },
	{ "hss", NULL, " pack ", "Write a payload for Microchip's HSS, not a FIT",
	  .on = &options.hss },
	{ "timeout", "SECONDS", " run ", "Then end QEMU, with exit status 124",
	  .number = &options.timeout },
	{ "dry-run", NULL, " run ", "Print QEMU's command, and keep its files",
	  .on = &options.dry_run },
	{ "include-dir", "DIR", NULL, "Look there too for the files that a source includes",
	  .letter = 'I', .words = &options.includes },
	{ "define", "NAME[=VALUE]", NULL, "Define a macro for the C preprocessor", .letter = 'D',
	  .words = &options.defines },
	{ "strict", NULL, NULL, "Refuse any warning that is not acknowledged",
	  .on = &options.strict },
	{ "verbose", NULL, NULL, "Print every warning and note, not a summary of each kind",
	  .letter = 'v', .on = &options.verbose },
	{ "pmp-entries", "N", NULL, "PMP entries of a hart (default: from the SoC table)",
	  .number = &options.pmp_entries },
	{ "pmp-granule", "BYTES", NULL, "PMP granule (default: from the SoC table)",
	  .number = &options.pmp_granule },
	{ "firmware-base", "ADDRESS", NULL,
	  "Where the firmware is loaded (default: the start of RAM)",
	  .number = &options.firmware_base },
	{ "next-address", "ADDRESS", NULL, "Where the next stage is loaded (default: 2 MiB above)",
	  .number = &options.next_address },
	{ "opensbi", "RELEASE", NULL, "The firmware's OpenSBI, such as 1.6 (default: 1.8)",
	  .text = &options.opensbi },
	{ "help", NULL, NULL, "Show this help", .letter = 'h', .on = &wants_help },
	{ "version", NULL, NULL, "Show the version", .on = &wants_version },
};

static bool takes(const struct command *command, const struct flag *flag)
{
	char word[32];

	if (!flag->commands || !command)
		return !flag->commands;
	snprintf(word, sizeof(word), " %s ", command->name);
	return strstr(flag->commands, word);
}

static void write_help(const struct command *command, FILE *out)
{
	if (command && command->run == command_key) {
		fputs(key_help, out);
		return;
	}
	fprintf(out, "Usage: hspv %s [OPTION...] BOARD [CONFIG...]\n\n",
		command ? command->name : "COMMAND");
	fprintf(out, "%s.\n\n",
		command ? command->summary : "Split a RISC-V SoC into isolated partitions");
	fputs("BOARD is a DTB, its source, qemu:virt or qemu:sifive_u; QEMU's options may\n"
	      "follow, as in qemu:virt,aia=aplic-imsic. Each CONFIG is source or an overlay,\n"
	      "and may refer to the board's nodes by path, label or alias.\n\n",
	      out);
	if (!command) {
		fputs("Commands (hspv COMMAND --help shows their own options):\n", out);
		for (size_t i = 0; i < COUNT(commands); i++)
			fprintf(out, "  %-8s%s\n", commands[i].name, commands[i].summary);
		fputc('\n', out);
	}
	fputs("Options:\n", out);
	for (const struct flag *flag = flags; flag < flags + COUNT(flags); flag++) {
		int width;

		if (!takes(command, flag))
			continue;
		width = flag->letter ? fprintf(out, "  -%c, ", flag->letter)
				     : fprintf(out, "      ");
		width += fprintf(out, "--%s %s", flag->name, flag->argument ? flag->argument : "");
		fprintf(out, "%*s %s\n", width < 30 ? 30 - width : 0, "", flag->help);
	}
	fputs("\nExit status: 0 accepted, 1 refused, 2 bad usage or unreadable input. See "
	      "hspv(1).\n",
	      out);
}

/* A leading 0 does not mean octal: nobody writes an address so. */
static uint64_t parse_number(const struct flag *flag, const char *text)
{
	bool hex = text[0] == '0' && tolower((unsigned char)text[1]) == 'x';
	uint64_t value;
	char *end;

	errno = 0;
	value = strtoull(text, &end, hex ? 16 : 10);
	if (!isdigit((unsigned char)*text) || *end)
		die("--%s: '%s' is not a number; write it as 4096 or 0x1000", flag->name, text);
	if (errno || value >= HSPV_ADDRESS_LIMIT)
		die("--%s: %s does not fit in 56 bits", flag->name, text);
	return value;
}

static void set_flag(const struct flag *flag, const char *argument)
{
	if (flag->on)
		*flag->on = true;
	else if (!*argument)
		die("--%s needs its %s", flag->name, flag->argument);
	else if (flag->text)
		*flag->text = argument;
	else if (flag->number)
		*flag->number = (struct number){ parse_number(flag, argument), true };
	else
		APPEND(flag->words->at, flag->words->count, argument);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < COUNT(commands); i++)
		if (strcmp(commands[i].name, name) == 0)
			return &commands[i];
	die("'%s' is not a command; see hspv --help", name);
}

static void add_operand(const struct command **command, const char *word)
{
	if (!*command && strcmp(word, "help") == 0)
		wants_help = true;
	else if (!*command)
		*command = find_command(word);
	else if (!*word)
		die("a file name is empty");
	else if (!options.board)
		options.board = word;
	else
		APPEND(options.configs.at, options.configs.count, word);
}

/* What getopt_long() returns for a flag. */
static int key_of(size_t index)
{
	return flags[index].letter ? flags[index].letter : 256 + (int)index;
}

/* Fills in the options. Returns NULL if no command is named. */
static const struct command *parse(int argc, char **argv)
{
	struct option table[COUNT(flags) + 1] = { 0 };
	char letters[2 * COUNT(flags) + 3] = "-:", *letter = letters + 2;
	const struct command *command = NULL;
	bool seen[COUNT(flags)] = { 0 };

	for (size_t i = 0; i < COUNT(flags); i++) {
		table[i] = (struct option){ flags[i].name, !flags[i].on, NULL, key_of(i) };
		if (flags[i].letter)
			*letter++ = flags[i].letter;
		if (flags[i].letter && !flags[i].on)
			*letter++ = ':';
	}
	for (int key, at = optind; (key = getopt_long(argc, argv, letters, table, NULL)) != -1;
	     at = optind) {
		if (key == ':')
			die("%s needs a value; see hspv --help", argv[at]);
		if (key == '?')
			die("'%s' is not an option; see hspv %s --help", argv[at],
			    command ? command->name : "COMMAND");
		if (key == 1)
			add_operand(&command, optarg);
		for (size_t i = 0; i < COUNT(flags); i++)
			if (key == key_of(i)) {
				set_flag(&flags[i], optarg);
				seen[i] = true;
			}
	}
	for (; optind < argc; optind++) {
		if (command && command->run == command_run && options.board)
			APPEND(options.passed.at, options.passed.count, argv[optind]);
		else
			add_operand(&command, argv[optind]);
	}
	for (size_t i = 0; command && i < COUNT(flags); i++)
		if (seen[i] && !takes(command, &flags[i]))
			die("%s does not take --%s; see hspv %s --help", command->name,
			    flags[i].name, command->name);
	return command;
}

int main(int argc, char **argv)
{
	const struct command *command = parse(argc, argv);
	struct blob result;
	FILE *out = blob_open(&result);
	int status = EXIT_SUCCESS;

	ending_prepare();
	if (wants_help || wants_version) {
		options.output = NULL;
		if (wants_help)
			write_help(command, out);
		else
			fputs("hspv " HSPV_VERSION_STRING "\n", out);
	} else if (command && command->run == command_key) {
		options_check(&options);
		status = command_key(&(struct system){ .options = &options }, out);
	} else {
		struct system system;

		if (!command)
			die("no command is given; see hspv --help");
		if (!options.board)
			die("%s needs a BOARD: a DTB, its source, qemu:virt or qemu:sifive_u; see "
			    "hspv %s --help",
			    command->name, command->name);
		options_check(&options);
		system_open(&system, &options);
		status = command->run(&system, out);
		system_close(&system);
	}
	blob_close(out);
	if (status != EXIT_SUCCESS) {
		free(result.data);
		return status;
	}
	output_stage(options.output, result);
	outputs_commit();
	if (options.dry_run)
		temporaries_keep();
	return EXIT_SUCCESS;
}
