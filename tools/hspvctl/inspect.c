// SPDX-License-Identifier: BSD-2-Clause
#include "inspect.h"

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "features/images/image.h"

#define DIGEST_WORDS (HSPV_SHA256_SIZE / sizeof(uint64_t))

#define REGISTERS (HSPV_REGISTER_SATP + 1)
#define REGISTERS_IN_A_ROW 3

static const struct {
	const char *what, *why;
} hints[] = {
	[HSPV_HINT_MACHINE_MODE] = { "M-mode instruction",
				     "an M-mode program needs hspv,machine-mode" },
	[HSPV_HINT_STVEC_UNSET] = { "no usable handler for a trap", "stvec is still the entry" },
	[HSPV_HINT_STVEC_BAD] = { "no usable handler for a trap",
				  "stvec is not executable, or not mapped" },
	[HSPV_HINT_HANDLER_TRAPS] = { "no usable handler for a trap",
				      "stvec leads to code that traps itself" },
};

static const char *const exceptions[HSPV_CAUSES] = {
	[0] = "misaligned fetch",  [1] = "fetch access fault", [2] = "illegal instruction",
	[3] = "breakpoint",	   [4] = "misaligned load",    [5] = "load access fault",
	[6] = "misaligned store",  [7] = "store access fault", [8] = "U-mode ecall",
	[9] = "SBI call",	   [12] = "fetch page fault",  [13] = "load page fault",
	[15] = "store page fault",
};

static const char *const interrupts[HSPV_CAUSES] = {
	[3] = "software",
	[7] = "timer",
	[11] = "external",
	[13] = "counter overflow",
};

static const char *const modes[] = {
	[HSPV_MODE_U] = "U",
	[HSPV_MODE_S] = "S",
	[HSPV_MODE_VU] = "VU",
	[HSPV_MODE_VS] = "VS",
};

/* By HSPV_REGISTER_*. */
static const char *const registers[REGISTERS] = {
	"",	   "ra",    "sp",   "gp",     "tp",    "t0",	   "t1",  "t2",	 "s0",	 "s1", "a0",
	"a1",	   "a2",    "a3",   "a4",     "a5",    "a6",	   "a7",  "s2",	 "s3",	 "s4", "s5",
	"s6",	   "s7",    "s8",   "s9",     "s10",   "s11",	   "t3",  "t4",	 "t5",	 "t6", "pc",
	"sstatus", "stvec", "sepc", "scause", "stval", "sscratch", "sie", "sip", "satp",
};

void inspect_hints(const struct partition *partition)
{
	/* An older firmware has no items. */
	if (!get(partition, HSPV_CONTROL_HARTS))
		return;
	for (unsigned int i = 0; i < COUNT(hints); i++)
		if (item(partition, HSPV_ITEM_HINT, 0, i))
			printf("  %s at pc 0x%" PRIx64 ": %s\n", hints[i].what,
			       item(partition, HSPV_ITEM_HINT_PC, 0, i), hints[i].why);
}

/* Returns how many causes it has printed. */
static unsigned int print_counts(const struct partition *partition, unsigned int hart,
				 unsigned int kind, const char *const *names)
{
	unsigned int printed = 0;

	for (unsigned int cause = 0; cause < HSPV_CAUSES; cause++) {
		uint64_t count = item(partition, kind, hart, cause);

		if (!count)
			continue;
		printf("  %s %u (%s): %" PRIu64 "\n",
		       kind == HSPV_ITEM_INTERRUPTS ? "interrupt" : "exception", cause,
		       names[cause] ? names[cause] : "other", count);
		printed++;
	}
	return printed;
}

/* A partition has no items of its own, so its own are read through one that it manages. */
static const struct partition *block_for(const struct page *page, const struct partition *partition)
{
	for (unsigned int i = 0; !partition->managed && i < page->count; i++)
		if (page->partitions[i].managed)
			partition = &page->partitions[i];
	return partition->managed && get(partition, HSPV_CONTROL_HARTS) ? partition : NULL;
}

static uint64_t read_measurement(const struct partition *block, unsigned int whose,
				 uint64_t *digest)
{
	for (unsigned int i = 0; i < DIGEST_WORDS; i++)
		digest[i] = item(block, HSPV_ITEM_DIGEST, whose, i);
	return item(block, HSPV_ITEM_MEASURED, whose, 0);
}

void inspect_image(const struct page *page, const struct partition *partition)
{
	const struct partition *block = block_for(page, partition);
	unsigned int whose = partition->managed ? 0 : HSPV_READER;
	uint64_t digest[DIGEST_WORDS], again[DIGEST_WORDS], measured;
	char text[HSPV_DIGEST_TEXT_SIZE];

	if (!get(partition, HSPV_CONTROL_IMAGE_ROOM)) {
		puts("  not measured: the firmware loads no image for it");
		return;
	}
	if (!block) {
		puts("  SHA-256: the firmware shows it only to managers");
		return;
	}
	/* A start may come between two words. */
	do
		measured = read_measurement(block, whose, digest);
	while (measured != read_measurement(block, whose, again) ||
	       memcmp(digest, again, sizeof(digest)) != 0);
	if (measured == HSPV_MEASURED_NOTHING)
		puts("  not measured: the firmware has no record of a load");
	else
		printf("  SHA-256 %s, %s\n", hspv_digest_text((const uint8_t *)digest, text),
		       measured == HSPV_MEASURED_SIGNED ? "signed" : "signature not checked");
}

void inspect_traps(const struct partition *partition)
{
	for (unsigned int hart = 0; hart < get(partition, HSPV_CONTROL_HARTS); hart++) {
		unsigned int printed;

		printf("hart %" PRIu64 ":\n", item(partition, HSPV_ITEM_HART_ID, hart, 0));
		printed = print_counts(partition, hart, HSPV_ITEM_EXCEPTIONS, exceptions);
		printed += print_counts(partition, hart, HSPV_ITEM_INTERRUPTS, interrupts);
		if (!printed)
			puts("  no traps");
	}
}

static void print_registers(const struct partition *partition, unsigned int hart)
{
	uint64_t mode = item(partition, HSPV_ITEM_REGISTER, hart, HSPV_REGISTER_MODE);

	printf("hart %" PRIu64 ": ", item(partition, HSPV_ITEM_HART_ID, hart, 0));
	if (mode == HSPV_MODE_NONE || mode >= COUNT(modes)) {
		puts("no registers, as it did not stop from its guest's code");
		return;
	}
	printf("stopped in %s-mode\n", modes[mode]);
	for (unsigned int i = 1; i < REGISTERS; i++) {
		bool last = i % REGISTERS_IN_A_ROW == 0 || i == REGISTERS - 1;

		printf("%9s %016" PRIx64 "%s", registers[i],
		       item(partition, HSPV_ITEM_REGISTER, hart, i), last ? "\n" : "");
	}
}

void inspect_registers(const struct partition *partition)
{
	uint64_t starts = get(partition, HSPV_CONTROL_STARTS);

	for (unsigned int hart = 0; hart < get(partition, HSPV_CONTROL_HARTS); hart++)
		print_registers(partition, hart);
	if (get(partition, HSPV_CONTROL_STATE) != HSPV_STATE_HALTED ||
	    get(partition, HSPV_CONTROL_STARTS) != starts)
		errx(EXIT_WRONG_STATE,
		     "%s was started meanwhile, so these values are not to be used",
		     partition->name);
}
