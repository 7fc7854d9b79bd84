/* SPDX-License-Identifier: BSD-2-Clause */
/* Writes indented JSON. A key is NULL for the outermost value and for an element of an array. */
#ifndef HSPV_TOOL_JSON_H
#define HSPV_TOOL_JSON_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

struct json {
	FILE *out;
	int depth;
	bool follows; /**< The open object or array has a value already. */
};

/** @bracket is one of "{[" to open, and of "}]" to close. */
void json_open(struct json *json, const char *key, char bracket);
void json_close(struct json *json, char bracket);

/** A NULL @value is written as null. */
void json_string(struct json *json, const char *key, const char *value);
void json_number(struct json *json, const char *key, uint64_t value);
void json_bool(struct json *json, const char *key, bool value);

/** A string in hexadecimal, since many readers round numbers of more than 53 bits. */
void json_hex(struct json *json, const char *key, uint64_t value);

#endif
