/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv pack`: one file from which a boot loader starts the whole system. */
#include <string.h>

#include "describe.h"
#include "form.h"
#include "hss.h"
#include "software.h"
#include "spl.h"

struct loader {
	const char *firmware;
	void (*prepare)(const struct system *system, struct images *images);
	struct blob (*make)(const struct system *system, struct images *images,
			    const struct segment *firmware);
};

static const struct loader spl = { "fw_dynamic.bin", spl_prepare, spl_make };
static const struct loader hss = { "fw_jump.bin", hss_prepare, hss_make };

/* The caller frees the bytes. */
static struct segment read_firmware(const struct system *system, const struct loader *loader)
{
	char *path = software_firmware_path(system);
	struct blob firmware = software_read_firmware(path);
	struct hspv_range room = system->plan.firmware;

	if (form_is_elf((const uint8_t *)firmware.data, firmware.size))
		die_at(path, 0, "it is an ELF file; give %s", loader->firmware);
	if (loader == &hss && !strcmp(basename(path), spl.firmware))
		die_at(path, 0, "it needs a2, which HSS does not set; give %s", hss.firmware);
	if (firmware.size > hspv_range_size(room))
		refuse("%s: 0x%zx bytes do not fit the firmware's %s", path, firmware.size,
		       size_text(hspv_range_size(room)).text);
	free(path);
	return (struct segment){ .path = "the firmware",
				 .bytes = (uint8_t *)firmware.data,
				 .size = firmware.size,
				 .range = { room.base, room.base + firmware.size } };
}

static int write_system(struct system *system, struct images *images, FILE *out)
{
	const struct loader *loader = system->options->hss ? &hss : &spl;
	struct segment firmware;
	struct blob result;
	int status;

	loader->prepare(system, images);
	software_load(system, NULL, images);
	status = software_plan(system, images, "");
	if (status)
		return status;
	system_drop_seed(system);
	firmware = read_firmware(system, loader);
	result = loader->make(system, images, &firmware);
	fwrite(result.data, 1, result.size, out);
	free(result.data);
	free((void *)firmware.bytes);
	return EXIT_SUCCESS;
}

static void write_partition(const struct system *system, struct images *images, FILE *out)
{
	const struct hspv_partition *partition =
		system_partition(system, system->options->partition);
	const struct segment *fit;

	if (hspv_range_empty(partition->image))
		refuse("%s has no hspv,image, so nothing could load a FIT for it", partition->name);
	software_load(system, partition, images);
	fit = &images->segments[images->count - 1];
	fwrite(fit->bytes, 1, fit->size, out);
}

int command_pack(struct system *system, FILE *out)
{
	struct images images = { 0 };
	int status;

	if (output_is_terminal(system->options->output))
		die("a %s is not written to a terminal; give -o FILE",
		    system->options->hss ? "payload" : "FIT");
	status = software_check(system);
	if (status)
		return status;
	if (system->options->partition)
		write_partition(system, &images, out);
	else
		status = write_system(system, &images, out);
	images_free(&images);
	return status;
}
