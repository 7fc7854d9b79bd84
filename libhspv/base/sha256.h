/* SPDX-License-Identifier: BSD-2-Clause */
/* SHA-256, as FIPS 180-4 defines it. */
#ifndef HSPV_BASE_SHA256_H
#define HSPV_BASE_SHA256_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define HSPV_SHA256_SIZE 32
#define HSPV_SHA256_BLOCK 64
#define HSPV_SHA256_WORDS 8

/* @data may have any alignment. */
void hspv_sha256(const void *data, size_t size, uint8_t digest[HSPV_SHA256_SIZE]);

/* The same in steps. @rest is what follows the whole blocks of a message of @size bytes. */
void hspv_sha256_begin(uint32_t state[HSPV_SHA256_WORDS]);
void hspv_sha256_block(uint32_t state[HSPV_SHA256_WORDS], const uint8_t *block);
void hspv_sha256_end(uint32_t state[HSPV_SHA256_WORDS], const uint8_t *rest, size_t size,
		     uint8_t digest[HSPV_SHA256_SIZE]);

static inline bool hspv_sha256_equal(const uint8_t *a, const uint8_t *b)
{
	return !__builtin_memcmp(a, b, HSPV_SHA256_SIZE);
}

#endif
