/* SPDX-License-Identifier: BSD-2-Clause */
#include "software.h"

#include <errno.h>
#include <inttypes.h>
#include <libfdt.h>

#include "board.h"
#include "form.h"
#include "key.h"
#include "relay.h"
#include "selftest.h"

/* NULL if there is no such file. */
static char *real_path(const char *path)
{
	char *real = realpath(path, NULL);

	return !real && errno == ENOMEM ? need(real) : real;
}

/* The path of a file that is built and installed with the firmware. @remedy ends the errors. */
static char *installed_path(const char *name, const char *remedy)
{
	static const char *const folders[] = { HSPV_DATA_FROM_BIN, "../firmware" };
	char *self = real_path("/proc/self/exe"), *path = NULL;

	if (!self)
		die("cannot tell where this program is installed, and so where %s is%s", name,
		    remedy);
	*strrchr(self, '/') = '\0';
	for (size_t i = 0; i < COUNT(folders) && !path; i++) {
		char *candidate = text_of("%s/%s/%s", self, folders[i], name);

		path = real_path(candidate);
		free(candidate);
	}
	if (!path)
		die("there is no %s in %s/%s or %s/%s; build with -DOPENSBI_SOURCE_DIR%s", name,
		    self, folders[0], self, folders[1], remedy);
	free(self);
	return path;
}

char *software_firmware_path(const struct system *system)
{
	const struct options *options = system->options;

	if (options->firmware)
		return need(strdup(options->firmware));
	/* HSS passes nothing in a2, which fw_dynamic needs. */
	return installed_path(options->hss ? "fw_jump.bin" : "fw_dynamic.bin",
			      ", or give --firmware");
}

struct blob software_read_firmware(const char *path)
{
	struct blob firmware = input_read(path, 64 * MIB);
	const char *refusal = form_refusal((const uint8_t *)firmware.data, firmware.size);

	if (!firmware.size)
		die_at(path, 0, "the firmware is empty");
	if (refusal)
		die_at(path, 0, "it is %s", refusal);
	return firmware;
}

uint64_t software_next_address(const struct system *system)
{
	const struct number *given = &system->options->next_address;

	return given->given ? given->value : system->plan.firmware.base + 2 * MIB;
}

const struct hspv_partition *software_heir(const struct system *system)
{
	const struct hspv_partition *heir = NULL;

	for (unsigned int i = 0; i < system->plan.partition_count; i++) {
		const struct hspv_partition *partition = &system->plan.partitions[i];
		const struct hspv_area *area =
			hspv_partition_area(partition, software_next_address(system));

		if (area && (area->rights & HSPV_X))
			return partition;
		if (partition->owns_remainder)
			heir = partition;
	}
	return heir;
}

const struct hspv_partition *software_need_heir(const struct system *system)
{
	const struct hspv_partition *heir = software_heir(system);

	if (!heir)
		die("--append and --initrd are for the partition that owns 0x%" PRIx64
		    " or the remainder, and none does; give its entry as --next-address",
		    software_next_address(system));
	return heir;
}

/* Sorts the NAME=FILE words of --@option by partition. With @bare, FILE alone is the heir's. */
static void sort_paths(const struct system *system, const char *option, const struct words *given,
		       bool bare, const char *paths[HSPV_MAX_PARTITIONS])
{
	for (size_t i = 0; i < given->count; i++) {
		const char *word = given->at[i], *end = word + strcspn(word, "=/");
		const struct hspv_partition *partition;

		if (*end == '=' && end[1]) {
			char *name = text_of("%.*s", (int)(end - word), word);

			partition = system_partition(system, name);
			word = end + 1;
			free(name);
		} else if (bare) {
			partition = software_need_heir(system);
		} else {
			die("--%s takes PARTITION=FILE, not '%s'", option, word);
		}
		if (paths[partition - system->plan.partitions])
			die("--%s names %s twice", option, partition->name);
		paths[partition - system->plan.partitions] = word;
	}
}

int software_check(struct system *system)
{
	int status = system_check_partitions(system);

	return !status && system->options->selftest ? selftest_prepare(system) : status;
}

static const char *make_probe(const struct system *system, const struct hspv_partition *partition)
{
	char *probe = installed_path(system->plan.aia ? "selftest-aia.bin" : "selftest.bin", "");
	const char *path = selftest_make_image(system, partition, probe);

	free(probe);
	return path;
}

static void add_relay(const struct system *system, const char *paths[HSPV_MAX_PARTITIONS])
{
	const struct hspv_partition *partition = system_partition(system, system->options->relay);
	const char **path = &paths[partition - system->plan.partitions];
	char *relay;

	if (*path)
		die("--relay takes the place of the image of %s; give only one of the two",
		    partition->name);
	relay = installed_path("relay.bin", "");
	*path = relay_make_image(&system->plan, partition, relay);
	free(relay);
}

/* Returns the place of an initrd that no FIT holds. */
static struct hspv_range load_partition(const struct system *system,
					const struct hspv_partition *partition,
					struct images *images, const char *path, const char *initrd)
{
	struct hspv_range room = board_initrd(system->tree.data, partition->name);

	if (initrd && hspv_range_empty(partition->tree_slot) && partition != software_heir(system))
		refuse("%s: with next-arg1, %s gets no tree that would name an initrd", initrd,
		       partition->name);
	if (hspv_range_empty(room))
		return images_add(images, partition, system->tree.data, path, initrd);
	room = images_add_stated_initrd(images, partition, room, initrd);
	(void)images_add(images, partition, system->tree.data, path, NULL);
	return room;
}

void software_load(const struct system *system, const struct hspv_partition *only,
		   struct images *images)
{
	const char *paths[HSPV_MAX_PARTITIONS] = { 0 }, *initrds[HSPV_MAX_PARTITIONS] = { 0 };

	sort_paths(system, "image", &system->options->images, false, paths);
	sort_paths(system, "initrd", &system->options->initrds, true, initrds);
	images->keys = system->options->sign;
	images->verbose = system->options->verbose;
	if (images->keys)
		key_require_use(&system->plan, only);
	if (system->options->relay)
		add_relay(system, paths);
	for (unsigned int i = 0; i < system->plan.partition_count; i++) {
		const struct hspv_partition *partition = &system->plan.partitions[i];

		if (only && partition != only)
			continue;
		if (system->options->selftest)
			paths[i] = make_probe(system, partition);
		if (!paths[i])
			die("%s has no image; give --image %s=FILE", partition->name,
			    partition->name);
		images->initrds[i] =
			load_partition(system, partition, images, paths[i], initrds[i]);
	}
}

void software_config_path(const struct system *system, char *path, int size)
{
	const void *tree = system->tree.data;

	if (fdt_get_path(tree, fdt_node_offset_by_compatible(tree, -1, CONFIG_COMPATIBLE), path,
			 size))
		die("the path of the configuration node is too long");
}

/* The heir's goes into /chosen, as from a boot loader, unless an `hspv,initrd` would hide it. */
static void write_initrd(FILE *out, const struct system *system,
			 const struct hspv_partition *partition, struct hspv_range initrd)
{
	char config[MAX_PATH];

	software_config_path(system, config, sizeof(config));
	if (partition == software_heir(system) &&
	    hspv_range_empty(board_initrd(system->tree.data, partition->name)))
		fprintf(out,
			"/ { chosen { linux,initrd-start = /bits/ 64 <%" PRIu64 ">;\n"
			"linux,initrd-end = /bits/ 64 <%" PRIu64 ">; }; };\n",
			initrd.base, initrd.end);
	else
		fprintf(out, "&{%s/%s} { hspv,initrd = /bits/ 64 <%" PRIu64 " %" PRIu64 ">; };\n",
			config, partition->name, initrd.base, hspv_range_size(initrd));
}

int software_plan(struct system *system, const struct images *images, const char *source)
{
	struct blob text;
	FILE *out = blob_open(&text);

	fputs(source, out);
	if (system->options->selftest)
		selftest_write_additions(system, out);
	for (unsigned int i = 0; i < system->plan.partition_count; i++)
		if (!hspv_range_empty(images->initrds[i]))
			write_initrd(out, system, &system->plan.partitions[i], images->initrds[i]);
	blob_close(out);
	system_plan(system, text.size ? text.data : NULL);
	free(text.data);
	return system->outcome == HSPV_ACCEPTED ? EXIT_SUCCESS : system_report(system);
}
