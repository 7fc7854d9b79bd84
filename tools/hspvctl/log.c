// SPDX-License-Identifier: BSD-2-Clause
#include "log.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MICROSECONDS 1000000
#define WORD sizeof(uint64_t)

/* A copy of one journal. */
struct journal {
	const char *tag;
	char text[HSPV_JOURNAL_SIZE + WORD + 1];
	const char *next; /* The first line that has not been printed. */
};

static const char *after_line(const char *text)
{
	text += strcspn(text, "\n");
	return *text ? text + 1 : text;
}

/*
 * The firmware does not wait for a reader, so it may overwrite the oldest bytes meanwhile. The
 * newest are read first, which saves the most if the partition writes without pause.
 */
static void copy(struct journal *journal, const struct partition *partition, unsigned int end_item,
		 unsigned int text_item)
{
	uint64_t end = item(partition, end_item, 0, 0);
	uint64_t first = end > HSPV_JOURNAL_SIZE ? end - HSPV_JOURNAL_SIZE : 0;
	size_t size = end - first, kept = size;

	for (size_t words = (size + WORD - 1) / WORD; words--;) {
		uint64_t word = item(partition, text_item, 0, first + words * WORD);

		for (size_t i = 0; i < WORD; i++)
			journal->text[words * WORD + i] = (char)(word >> 8 * i);
	}
	journal->text[size] = '\0';
	/* What has been overwritten reads as 0. */
	while (kept && journal->text[kept - 1])
		kept--;
	/* Part of a line could pass for a whole one, with a time of the guest's choosing. */
	journal->next = first + kept ? after_line(journal->text + kept) : journal->text;
}

static uint64_t time_of(const struct journal *journal)
{
	return strtoull(journal->next, NULL, 10);
}

static struct journal *oldest(struct journal *journals, size_t count)
{
	struct journal *found = NULL;

	for (struct journal *journal = journals; journal < journals + count; journal++)
		if (*journal->next && (!found || time_of(journal) < time_of(found)))
			found = journal;
	return found;
}

static void print_line(struct journal *journal)
{
	const char *text = journal->next + strspn(journal->next, "0123456789");
	uint64_t time = time_of(journal);

	printf("%5" PRIu64 ".%06" PRIu64 " [%s]%.*s\n", time / MICROSECONDS, time % MICROSECONDS,
	       journal->tag, (int)strcspn(text, "\n"), text);
	journal->next = after_line(text);
}

void log_print(const struct page *page, const struct partition *only)
{
	static struct journal journals[2 * MAX_PARTITIONS];
	size_t count = 0;

	for (unsigned int i = 0; i < page->count; i++) {
		const struct partition *partition = &page->partitions[i];

		if (only ? partition != only : !partition->managed)
			continue;
		require_items(partition);
		journals[count].tag = partition->name;
		copy(&journals[count++], partition, HSPV_ITEM_CONSOLE_END, HSPV_ITEM_CONSOLE);
		journals[count].tag = "hspv";
		copy(&journals[count++], partition, HSPV_ITEM_LOG_END, HSPV_ITEM_LOG);
	}
	for (struct journal *next = oldest(journals, count); next; next = oldest(journals, count))
		print_line(next);
}
