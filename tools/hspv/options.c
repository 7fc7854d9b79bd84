/* SPDX-License-Identifier: BSD-2-Clause */
/* Checks the options' values, and that they go together. */
#include <ctype.h>
#include <string.h>
#include <sys/param.h>

#include "tool.h"

/* Each word is FILE or NAME=FILE. */
static void protect_named(const struct words *words)
{
	for (size_t i = 0; i < words->count; i++) {
		const char *equals = strchr(words->at[i], '=');

		input_protect(words->at[i]);
		if (equals)
			input_protect(equals + 1);
	}
}

/* Takes MAJOR.MINOR or MAJOR.MINOR.PATCH. Returns 108 for 1.8. */
static uint32_t release_number(const char *release)
{
	unsigned long parts[3] = { 0 };
	const char *at = release;
	size_t count = 0;
	char *end = NULL;

	while (count < COUNT(parts) && isdigit((unsigned char)*at)) {
		parts[count++] = strtoul(at, &end, 10);
		at = end + (*end == '.');
	}
	if (count < 2 || *end)
		die("--opensbi: '%s' is not a release; write it as 1.6 or 1.8.1", release);
	if (!parts[0] || (parts[0] == 1 && parts[1] < 6))
		die("--opensbi: the firmware needs 1.6 or later, not %s", release);
	return (uint32_t)(100 * MIN(parts[0], 99) + MIN(parts[1], 99));
}

static void check_selftest(const struct options *options)
{
	const char *other = options->images.count    ? "image"
			    : options->initrds.count ? "initrd"
			    : options->append	     ? "append"
			    : options->relay	     ? "relay"
			    : options->partition     ? "partition"
						     : NULL;

	if (other)
		die("--selftest runs its probe in every partition, so it takes no --%s", other);
}

void options_check(struct options *options)
{
	uint64_t entries = options->pmp_entries.value, granule = options->pmp_granule.value;

	if (options->pmp_entries.given && (!entries || entries > HSPV_MAX_PMP_ENTRIES))
		die("--pmp-entries must be from 1 to %d", HSPV_MAX_PMP_ENTRIES);
	if (options->pmp_granule.given &&
	    (granule < 4 || granule > UINT32_MAX || (granule & (granule - 1))))
		die("--pmp-granule must be a power of two from 4 bytes to 2 GiB");
	options->release = options->opensbi ? release_number(options->opensbi) : 0;
	if (options->json && options->svg)
		die("give --json or --svg, not both");
	if (options->hss && options->partition)
		die("give --hss or --partition, not both");
	if (options->selftest)
		check_selftest(options);
	if (options->linker_script &&
	    !strcmp(options->linker_script, options->output ? options->output : "-"))
		die("the header and the linker script need a file each");
	output_reserve(options->output);
	output_reserve(options->linker_script);
	/* With --partition, these may be named and never read. */
	protect_named(&options->images);
	protect_named(&options->initrds);
	if (options->firmware)
		input_protect(options->firmware);
}
