/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Interleaves traces, access by access, through the model, and prints the L2 misses of the first.
 * The others repeat until that one ends.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

/* Assumed stalls, in instructions. They only decide whose access is next, and are no timing. */
static const unsigned int stall[] = { [MODEL_L2_HIT] = 20, [MODEL_L2_MISS] = 100 };

struct player {
	const char *path;
	FILE *trace;
	unsigned int hart;
	uint64_t clock; /* of `next` */
	struct trace_access next;
};

static FILE *open_file(const char *path)
{
	FILE *file = fopen(path, "rb");

	if (!file)
		err(1, "%s", path);
	return file;
}

/* The parentheses avoid glibc's macro, which does not pass -Wconversion. */
static bool read_record(FILE *file, const char *path, void *record, size_t size)
{
	size_t got = (fread_unlocked)(record, 1, size, file);

	if (got != size && (got || ferror(file)))
		errx(1, "%s is cut short or unreadable", path);
	return got;
}

static void apply_writes(struct model *model, const char *path)
{
	FILE *file = open_file(path);
	struct trace_write write;

	while (read_record(file, path, &write, sizeof(write)))
		if (!model_write(model, &write))
			errx(1, "the write of %#" PRIx64 " at offset %#" PRIx32 " is not modelled",
			     write.value, write.offset);
	fclose(file);
}

static bool advance(struct player *player)
{
	if (!read_record(player->trace, player->path, &player->next, sizeof(player->next)))
		return false;
	player->clock += player->next.instructions;
	return true;
}

/* A lap takes some time even if its trace has no instructions, or its hart would starve others. */
static void start_lap(struct player *player)
{
	if (fseek(player->trace, 0, SEEK_SET) || !advance(player))
		errx(1, "%s is empty", player->path);
	player->clock++;
}

static void open_player(struct player *player, const char *argument)
{
	unsigned int hart = (unsigned int)(argument[0] - '0');

	if (hart >= TRACE_HARTS || argument[1] != '=')
		errx(2, "%s is not HART=TRACE with a hart below %u", argument, TRACE_HARTS);
	*player = (struct player){ argument + 2, open_file(argument + 2), hart, 0, { 0 } };
	start_lap(player);
}

static uint64_t play(struct model *model, struct player *players, int count)
{
	uint64_t misses = 0;

	for (;;) {
		struct player *due = players;
		enum model_result result;

		for (int i = 1; i < count; i++)
			if (players[i].clock < due->clock)
				due = &players[i];
		result = model_access(model, due->hart, due->next.line, due->next.fetch);
		due->clock += stall[result];
		misses += due == players && result == MODEL_L2_MISS;
		if (advance(due))
			continue;
		if (due == players)
			return misses;
		start_lap(due);
	}
}

int main(int argc, char **argv)
{
	static struct model model;
	static struct player players[TRACE_HARTS];
	int count = argc - 4;
	unsigned long ways;
	char *end;

	if (count < 1 || count > (int)TRACE_HARTS ||
	    (strcmp(argv[1], "lru") != 0 && strcmp(argv[1], "random") != 0))
		errx(2, "usage: replay lru|random INITIAL-MASK REGISTERS HART=TRACE...");
	ways = strtoul(argv[2], &end, 0);
	if (*end || !ways || ways > UINT16_MAX)
		errx(2, "%s is not a mask of 16 ways", argv[2]);
	model_init(&model, (uint16_t)ways, strcmp(argv[1], "random") == 0);
	apply_writes(&model, argv[3]);
	for (int i = 0; i < count; i++)
		open_player(&players[i], argv[4 + i]);
	printf("%" PRIu64 "\n", play(&model, players, count));
	return 0;
}
