/* SPDX-License-Identifier: BSD-2-Clause */
/* What each fuzz_NAME.c defines, and what driver.c does for it. */
#ifndef FUZZ_FUZZ_H
#define FUZZ_FUZZ_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include "base/list.h"

struct input {
	const uint8_t *data;
	size_t size;
};

/* Ends with NULL. A run in which no input gets to one of these has shown too little, and fails. */
extern const char *const fuzz_goals[];
void fuzz_one(struct input *in);

void fuzz_reached(const char *goal);

_Noreturn void fuzz_fail(const char *file, int line, const char *what);
#define require(condition) ((condition) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #condition))

/* The next @bytes of @in as a number. Past its end there are zeros. */
uint64_t take(struct input *in, size_t bytes);
/* Any number, but mostly one that is at or near one of @values. */
uint64_t take_near(struct input *in, const uint64_t *values, size_t count);

/* An 8-byte aligned copy before an unmapped page, which also stops libfdt: that has no ASan. */
uint8_t *fenced_copy(const struct input *in);

#endif
