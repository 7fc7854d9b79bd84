/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv run`: boots the planned system in QEMU. */
#include <inttypes.h>
#include <libfdt.h>
#include <unistd.h>

#include "board.h"
#include "emulator.h"
#include "image.h"
#include "tool.h"

#define FIRMWARE "fw_dynamic.bin"

/* Adds a word, which is on the heap or else copied there. */
#define ADD_MADE(command, word) APPEND((command)->at, (command)->count, word)
#define ADD(command, word) ADD_MADE(command, need(strdup(word)))

static char *find_firmware(const struct system *system)
{
	static const char *const folders[] = { HSPV_DATA_FROM_BIN, "../firmware" };
	char *self, *path = NULL;

	if (system->options->firmware)
		return need(strdup(system->options->firmware));
	self = realpath("/proc/self/exe", NULL);
	if (!self)
		die("cannot tell where this program is installed; give --firmware");
	*strrchr(self, '/') = '\0';
	for (size_t i = 0; i < COUNT(folders) && !path; i++) {
		char *candidate = text_of("%s/%s/" FIRMWARE, self, folders[i]);

		path = realpath(candidate, NULL);
		free(candidate);
	}
	if (!path)
		die("there is no " FIRMWARE " in %s/%s or %s/%s; build with -DOPENSBI_SOURCE_DIR, "
		    "or give --firmware",
		    self, folders[0], self, folders[1]);
	free(self);
	return path;
}

static void check_firmware(const char *path)
{
	struct blob firmware = input_read(path, 64 * MIB);

	if (!firmware.size)
		die_at(path, 0, "the firmware is empty");
	free(firmware.data);
}

static void load_images(const struct system *system, struct images *images)
{
	const struct words *given = &system->options->images;
	const char *paths[HSPV_MAX_PARTITIONS] = { 0 };
	const struct hspv_plan *plan = &system->plan;

	for (size_t i = 0; i < given->count; i++) {
		const char *equals = strchr(given->at[i], '='), **path;
		char *name;

		if (!equals || !equals[1])
			die("--image takes PARTITION=FILE, not '%s'", given->at[i]);
		name = text_of("%.*s", (int)(equals - given->at[i]), given->at[i]);
		path = &paths[system_partition(system, name) - plan->partitions];
		if (*path)
			die("--image names %s twice", name);
		*path = equals + 1;
		free(name);
	}
	for (unsigned int i = 0; i < plan->partition_count; i++) {
		const char *name = plan->partitions[i].name;

		if (!paths[i])
			die("%s has no image; give --image %s=FILE", name, name);
		images_add(images, &plan->partitions[i], paths[i]);
	}
}

static uint64_t next_address(const struct system *system)
{
	const struct number *given = &system->options->next_address;

	return given->given ? given->value : system->plan.firmware.base + 2 * MIB;
}

/* The partition to which the firmware gives the command line and the initrd. */
static const struct hspv_partition *find_heir(const struct system *system)
{
	const struct hspv_partition *heir = NULL;

	for (unsigned int i = 0; i < system->plan.partition_count; i++) {
		const struct hspv_partition *partition = &system->plan.partitions[i];
		const struct hspv_area *area = hspv_partition_area(partition, next_address(system));

		if (area && (area->rights & HSPV_X))
			return partition;
		if (partition->owns_remainder)
			heir = partition;
	}
	if (!heir)
		die("--append and --initrd are for the partition that owns 0x%" PRIx64
		    " or the remainder, and none does; give its entry as --next-address",
		    next_address(system));
	return heir;
}

/* Writes the source for what a boot loader would add, and for what QEMU lacks or has too much of.
 */
static void write_additions(FILE *out, const struct system *system, struct images *images)
{
	const struct options *options = system->options;
	const struct hspv_plan *plan = &system->plan;
	const struct hspv_hart *hart = &plan->harts[plan->partitions->boot_hart];
	const void *tree = system->tree.data;
	char config[MAX_PATH];

	if (fdt_get_path(tree, fdt_node_offset_by_compatible(tree, -1, CONFIG_COMPATIBLE), config,
			 sizeof(config)))
		die("the path of the configuration node is too long");
	fprintf(out,
		"&{%s} { hspv,emulated; hspv,pmp-entries = <%u>; hspv,pmp-granule = <%" PRIu64
		">; };\n",
		config, hart->pmp_available, plan->granule);
	if (options->append) {
		fprintf(out, "&{%s/%s} { hspv,bootargs = [", config, find_heir(system)->name);
		for (const char *c = options->append; *c; c++)
			fprintf(out, "%02x ", (unsigned char)*c);
		fputs("00]; };\n", out);
	}
	if (options->initrd) {
		struct hspv_range initrd =
			images_add_initrd(images, find_heir(system), tree, options->initrd);

		fprintf(out,
			"/ { chosen { linux,initrd-start = /bits/ 64 <%" PRIu64 ">;\n"
			"linux,initrd-end = /bits/ 64 <%" PRIu64 ">; }; };\n",
			initrd.base, initrd.end);
	}
}

static int plan_additions(struct system *system, struct images *images)
{
	struct blob text;
	FILE *stream = blob_open(&text);

	write_additions(stream, system, images);
	blob_close(stream);
	system_plan(system, text.data);
	free(text.data);
	return system->outcome == HSPV_ACCEPTED ? EXIT_SUCCESS : system_report(system);
}

static void add_option(struct words *command, const char *option, char *value)
{
	ADD(command, option);
	ADD_MADE(command, value);
}

static void add_machine(struct words *command, const struct emulator *machine)
{
	ADD(command, QEMU_PROGRAM);
	add_option(command, "-M", text_of("%s", machine->name));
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

		if (!segment->size)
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
	images_write_marker(images, next_address(system), marker);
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
	char *firmware = find_firmware(system);
	struct words command = { 0 };
	int status = EXIT_SUCCESS;

	check_firmware(firmware);
	add_machine(&command, machine);
	add_option(&command, "-bios", firmware);
	add_software(&command, system, images);
	images_free(images);
	for (size_t i = 0; i < options->passed.count; i++)
		ADD(&command, options->passed.at[i]);
	if (options->dry_run) {
		print_command(out, &command);
		temporaries_keep();
	} else {
		ADD_MADE(&command, NULL);
		status = spawn_attached(command.at, "qemu-system-riscv",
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
	status = system_check_partitions(system);
	if (status)
		return status;
	machine = emulator_for(system->tree.data, &system->plan);
	memcpy(images.boot_tree, machine.boot_tree, sizeof(images.boot_tree));
	load_images(system, &images);
	status = plan_additions(system, &images);
	if (!status)
		status = launch(system, &machine, &images, out);
	images_free(&images);
	return status;
}
