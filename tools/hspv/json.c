/* SPDX-License-Identifier: BSD-2-Clause */
#include <inttypes.h>

#include "json.h"

static void begin_value(struct json *json, const char *key)
{
	if (json->depth)
		fprintf(json->out, "%s\n%*s", json->follows ? "," : "", 2 * json->depth, "");
	if (key)
		fprintf(json->out, "\"%s\": ", key);
	json->follows = true;
}

void json_open(struct json *json, const char *key, char bracket)
{
	begin_value(json, key);
	fputc(bracket, json->out);
	json->depth++;
	json->follows = false;
}

void json_close(struct json *json, char bracket)
{
	json->depth--;
	if (json->follows)
		fprintf(json->out, "\n%*s", 2 * json->depth, "");
	fprintf(json->out, "%c%s", bracket, json->depth ? "" : "\n");
	json->follows = true;
}

/* The length of the well-formed UTF-8 sequence of several bytes at @text, or 0. */
static int sequence_length(const unsigned char *text)
{
	static const uint32_t least[] = { [2] = 0x80, 0x800, 0x10000 };
	int length = *text >= 0xf0 ? 4 : *text >= 0xe0 ? 3 : 2;
	uint32_t point = *text & (0xffU >> length);

	if (*text < 0xc0)
		return 0;
	for (int i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		point = point << 6 | (text[i] & 0x3f);
	}
	return point >= least[length] && point <= 0x10ffff && point >> 11 != 0xd800 >> 11 ? length
											  : 0;
}

void json_string(struct json *json, const char *key, const char *value)
{
	begin_value(json, key);
	if (!value) {
		fputs("null", json->out);
		return;
	}
	fputc('"', json->out);
	for (const unsigned char *at = (const unsigned char *)value; *at;) {
		int length = sequence_length(at);

		if (length)
			while (length--)
				fputc(*at++, json->out);
		else if (*at < ' ' || *at > '~' || *at == '"' || *at == '\\')
			fprintf(json->out, "\\u%04x", *at++);
		else
			fputc(*at++, json->out);
	}
	fputc('"', json->out);
}

void json_number(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "%" PRIu64, value);
}

void json_bool(struct json *json, const char *key, bool value)
{
	begin_value(json, key);
	fputs(value ? "true" : "false", json->out);
}

void json_hex(struct json *json, const char *key, uint64_t value)
{
	begin_value(json, key);
	fprintf(json->out, "\"0x%" PRIx64 "\"", value);
}
