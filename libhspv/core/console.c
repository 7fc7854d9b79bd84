/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Lines for the UART, from guests and from the firmware. Each hart collects its own line without a
 * lock, and only sending one takes locks. A tag before each line says whose it is. An unfinished
 * line is sent when its guest looks for input, as it is then a prompt.
 */
#include "core/console.h"

#define LOG_LINES_A_SECOND 10

/* A line's deadline, in bit times: twice what the longest line takes at ten bits a character. */
#define LINE_BITS (UINT64_C(2) * 10 * (HSPV_LINE_LENGTH + HSPV_MAX_NAME + 5))

#define C1_FIRST_BYTE 0xc2 /* Of the control characters U+0080 to U+009F, in UTF-8. */

/*
 * Sends "[tag] text". False if the line is dropped because the UART has stalled, which the next
 * line then reports. The partition's lock comes first, so that at most one of its harts is ahead of
 * any other partition in the queue.
 *
 * A prompt is continued only if nothing has come between. Otherwise its line is sent again from the
 * tag on, so no guest's text ever starts a line.
 */
static bool send(const struct hspv_cpu *cpu, const char *tag, const struct hspv_line *line)
{
	struct hspv_runtime *runtime = cpu->runtime;
	/* Where another partition has the input, that one may write to the UART unseen. */
	bool ends = line->ends || cpu->plan->console.reader != cpu->hart->owner;
	HSPV_TEXT(start, HSPV_MAX_NAME + 48);
	const char *text = line->text;
	uint64_t deadline;
	bool sent = true;

	if (cpu->guest)
		hspv_lock(&cpu->guest->console);
	hspv_lock(&runtime->uart_lock);
	deadline = hspv_now(cpu) + LINE_BITS * cpu->plan->timebase / cpu->plan->console.baud;
	if (runtime->dropped_lines)
		hspv_text_add(&start, "\r\n[hspv] %u lines dropped\r\n", runtime->dropped_lines);
	if (line->shown && runtime->prompting == cpu)
		text += line->shown;
	else if (hspv_line_has_news(line))
		hspv_text_add(&start, runtime->prompting ? "\r\n[%s] " : "[%s] ", tag);
	else
		text = NULL;
	if (text) {
		sent = runtime->uart->put(cpu, start.at, deadline) &&
		       runtime->uart->put(cpu, text, deadline) &&
		       (!ends || runtime->uart->put(cpu, "\r\n", deadline));
		runtime->dropped_lines = sent ? 0 : runtime->dropped_lines + 1;
		runtime->prompting = sent && !ends ? cpu : NULL;
	}
	hspv_unlock(&runtime->uart_lock);
	if (cpu->guest)
		hspv_unlock(&cpu->guest->console);
	return sent;
}

/* Sends the first @length bytes of the hart's line. Unless it @ends there, they are a prompt. */
static bool show(struct hspv_cpu *cpu, uint16_t length, bool ends)
{
	struct hspv_line line = { cpu->line, cpu->line_shown, ends, true };

	cpu->line[length] = '\0';
	cpu->line_shown = ends ? 0 : length;
	if (cpu->guest->record)
		cpu->runtime->keep_line(cpu, cpu->guest->record, &line);
	return send(cpu, cpu->partition->name, &line);
}

static bool end_line(struct hspv_cpu *cpu)
{
	uint16_t length = cpu->line_length;

	cpu->line_length = 0;
	return show(cpu, length, true);
}

void hspv_console_flush(struct hspv_cpu *cpu)
{
	if (cpu->line_length)
		end_line(cpu);
}

/* A last byte that may begin a control character is held back, as it could not be taken back. */
HSPV_APART void show_prompt(struct hspv_cpu *cpu)
{
	uint16_t length = cpu->line_length;
	char last = cpu->line[length - 1];

	if ((uint8_t)last == C1_FIRST_BYTE)
		length--;
	if (length > cpu->line_shown)
		show(cpu, length, false);
	cpu->line[cpu->line_length - 1] = last;
}

static bool is_c1_control(char first, char second)
{
	return (uint8_t)first == C1_FIRST_BYTE && ((uint8_t)second & 0xe0) == 0x80;
}

bool hspv_console_put(struct hspv_cpu *cpu, char byte)
{
	bool sent = true;

	if (byte == '\r')
		return true;
	if (byte == '\n' || cpu->line_length == HSPV_LINE_LENGTH)
		sent = end_line(cpu);
	/* With control characters a guest could rub out its tag and pass for another. */
	if (cpu->line_length && is_c1_control(cpu->line[cpu->line_length - 1], byte)) {
		cpu->line_length--;
		byte = '?';
	}
	if (((uint8_t)byte < ' ' && byte != '\t') || byte == 0x7f)
		byte = byte == '\n' ? '\0' : '?';
	/* A newline has become 0 above, and is not stored. */
	if (byte)
		cpu->line[cpu->line_length++] = byte;
	return sent;
}

int hspv_console_get(struct hspv_cpu *cpu)
{
	if (cpu->line_length > cpu->line_shown)
		show_prompt(cpu);
	return cpu->plan->console.reader == cpu->hart->owner ? cpu->runtime->uart->get(cpu) : -1;
}

void hspv_log_about(struct hspv_cpu *cpu, unsigned int owner, const char *format, ...)
{
	HSPV_TEXT(text, HSPV_LINE_LENGTH + HSPV_MAX_NAME + 1);
	const struct hspv_line line = { text.at, 0, true, false };
	va_list args;

	hspv_text_add(&text, "%s: ", hspv_owner_name(cpu->plan, owner));
	va_start(args, format);
	hspv_text_vadd(&text, format, args);
	va_end(args);
	if (owner < cpu->plan->partition_count && cpu->runtime->guests[owner].record)
		cpu->runtime->keep_line(cpu, cpu->runtime->guests[owner].record, &line);
	send(cpu, "hspv", &line);
}

bool hspv_log_allowed(struct hspv_cpu *cpu)
{
	struct hspv_guest *guest = cpu->guest;
	uint32_t suppressed = 0;
	uint64_t now;
	bool allowed;

	hspv_lock(&guest->log);
	now = hspv_now(cpu);
	if (!guest->log_count || now - guest->log_period >= cpu->plan->timebase) {
		suppressed = guest->log_suppressed;
		guest->log_period = now;
		guest->log_count = guest->log_suppressed = 0;
	}
	allowed = guest->log_count < LOG_LINES_A_SECOND;
	if (allowed)
		guest->log_count++;
	else
		guest->log_suppressed++;
	hspv_unlock(&guest->log);
	if (suppressed)
		hspv_log(cpu, "%u more messages were suppressed", suppressed);
	return allowed;
}

/* The SBI implementation holds its own console's lock here, so the text is only buffered. */
void hspv_hart_remark(struct hspv_cpu *cpu, char byte)
{
	if (cpu->sbi_output_length < sizeof(cpu->sbi_output) - 1)
		cpu->sbi_output[cpu->sbi_output_length++] = (char)(byte == '\n' ? '\0' : byte);
}

void hspv_log_sbi_output(struct hspv_cpu *cpu)
{
	const char *end = cpu->sbi_output + cpu->sbi_output_length;

	cpu->sbi_output[cpu->sbi_output_length] = '\0';
	cpu->sbi_output_length = 0;
	for (const char *line = cpu->sbi_output; line < end; line += hspv_length(line) + 1)
		if (*line && hspv_log_allowed(cpu))
			hspv_log(cpu, "%s", line);
}
