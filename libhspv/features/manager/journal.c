/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The journals of a managed partition. A line carries its time rather than a serial number, which
 * would tell a manager how much other partitions have written. core/console.c has already replaced
 * the guest's control characters.
 */
#include "features/manager/record.h"

#define MICROSECONDS 1000000U

static void append(struct hspv_journal *journal, const char *text)
{
	while (*text)
		journal->bytes[journal->end++ % HSPV_JOURNAL_SIZE] = *text++;
}

static void begin_line(const struct hspv_cpu *cpu, struct hspv_journal *journal)
{
	uint64_t now = hspv_now(cpu), timebase = cpu->plan->timebase;
	HSPV_TEXT(time, 24);

	hspv_text_add(&time, journal->prompting ? "\n%lu " : "%lu ",
		      now / timebase * MICROSECONDS + now % timebase * MICROSECONDS / timebase);
	append(journal, time.at);
}

/* As on the UART, a prompt's line is written anew if another has come between. */
void hspv_journal_add(const struct hspv_cpu *cpu, struct hspv_record *record,
		      const struct hspv_line *line)
{
	struct hspv_journal *journal = line->from_guest ? &record->console : &record->log;
	bool continues;

	hspv_lock(&journal->lock);
	continues = line->shown && journal->prompting == cpu;
	if (continues || hspv_line_has_news(line)) {
		if (!continues)
			begin_line(cpu, journal);
		append(journal, line->text + (continues ? line->shown : 0));
		append(journal, line->ends ? "\n" : "");
		journal->prompting = line->ends ? NULL : cpu;
	}
	hspv_unlock(&journal->lock);
}

uint64_t hspv_journal_end(struct hspv_journal *journal)
{
	uint64_t end;

	hspv_lock(&journal->lock);
	end = journal->end;
	hspv_unlock(&journal->lock);
	return end;
}

uint64_t hspv_journal_word(struct hspv_journal *journal, uint64_t position)
{
	uint64_t word = 0;

	hspv_lock(&journal->lock);
	for (unsigned int shift = 0; shift < 64; shift += 8, position++)
		if (position < journal->end && journal->end - position <= HSPV_JOURNAL_SIZE)
			word |= (uint64_t)(uint8_t)journal->bytes[position % HSPV_JOURNAL_SIZE]
				<< shift;
	hspv_unlock(&journal->lock);
	return word;
}
