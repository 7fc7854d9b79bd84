// SPDX-License-Identifier: BSD-2-Clause
#include "image.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

#include "../hspv/form.h"
#include "base/sha256.h"
#include "features/images/image.h"

#define USE_PACK "hspv pack --partition %s"

/* By the firmware's own reader. Where the parts may go is in the plan, which no guest has. */
static const char *fit_flaw(const uint8_t *fit, size_t size)
{
	struct hspv_contents contents = { 0 };
	const char *why = hspv_fit_read(fit, size, &contents);

	for (size_t i = 0; !why && i < contents.count; i++) {
		uint8_t digest[HSPV_SHA256_SIZE];

		hspv_sha256(contents.parts[i].data, contents.parts[i].size, digest);
		if (!hspv_sha256_equal(digest, contents.parts[i].digest))
			why = "has a wrong hash";
	}
	return why;
}

static void check(const struct partition *partition, const char *path, const uint8_t *bytes,
		  size_t size, size_t room)
{
	const char *why = form_refusal(bytes, size);

	if (!size)
		errx(EXIT_USAGE, "%s is empty", path);
	if (why)
		errx(EXIT_USAGE, "%s is %s", path, why);
	if (form_is_elf(bytes, size))
		errx(EXIT_USAGE,
		     "%s is an ELF file, which the firmware does not load; convert it with objcopy "
		     "-O binary, or " USE_PACK,
		     path, partition->name);
	if (size > room)
		errx(EXIT_USAGE, "%s is too big: the hspv,image region of %s holds %zu bytes", path,
		     partition->name, room);
	if (!(bytes[0] | bytes[1] | bytes[2] | bytes[3]))
		errx(EXIT_USAGE,
		     "%s starts with four zero bytes, so the firmware would take it for empty; put "
		     "the code first",
		     path);
	why = form_is_fit(bytes, size) ? fit_flaw(bytes, size) : NULL;
	if (why)
		errx(EXIT_USAGE, "%s %s; make the FIT with " USE_PACK, path, why, partition->name);
}

uint64_t *image_read(const struct partition *partition, const char *path, size_t *words)
{
	size_t room = get(partition, HSPV_CONTROL_IMAGE_ROOM);
	uint64_t *image = calloc(room / sizeof(*image) + 1, sizeof(*image));
	FILE *file = image ? fopen(path, "rb") : NULL;
	size_t size = file ? fread(image, 1, room + 1, file) : 0;

	if (!file || ferror(file) || fclose(file))
		err(EXIT_USAGE, "cannot read %s", path);
	check(partition, path, (const uint8_t *)image, size, room);
	*words = (size + sizeof(*image) - 1) / sizeof(*image);
	return image;
}
