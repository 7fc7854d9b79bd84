/* SPDX-License-Identifier: BSD-2-Clause */
/* SHA-256, unrolled for speed: the pager hashes a page within the trap that swaps it. */
#include "base/sha256.h"

#define LENGTH_SIZE 8
#define ROUNDS 64

static const uint32_t constants[ROUNDS] = {
	0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4,
	0xab1c5ed5, 0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe,
	0x9bdc06a7, 0xc19bf174, 0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f,
	0x4a7484aa, 0x5cb0a9dc, 0x76f988da, 0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7,
	0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967, 0x27b70a85, 0x2e1b2138, 0x4d2c6dfc,
	0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85, 0xa2bfe8a1, 0xa81a664b,
	0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070, 0x19a4c116,
	0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
	0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7,
	0xc67178f2,
};

/* RV64GC cannot rotate. With a word in both halves of a register, a shift does it. */
static inline uint64_t twice(uint32_t word)
{
	return (uint64_t)word << 32 | word;
}

static inline uint32_t big_sigma(uint32_t word, unsigned int a, unsigned int b, unsigned int c)
{
	return (uint32_t)(twice(word) >> a ^ twice(word) >> b ^ twice(word) >> c);
}

static inline uint32_t small_sigma(uint32_t word, unsigned int a, unsigned int b, unsigned int c)
{
	return (uint32_t)(twice(word) >> a ^ twice(word) >> b) ^ word >> c;
}

void hspv_sha256_block(uint32_t state[HSPV_SHA256_WORDS], const uint8_t *block)
{
	uint32_t schedule[ROUNDS], v[8];

#pragma GCC unroll 4
	for (size_t i = 0; i < 16; i++, block += 4)
		schedule[i] = (uint32_t)block[0] << 24 | (uint32_t)block[1] << 16 |
			      (uint32_t)block[2] << 8 | block[3];
#pragma GCC unroll 4
	for (size_t i = 16; i < ROUNDS; i++)
		schedule[i] = schedule[i - 16] + small_sigma(schedule[i - 15], 7, 18, 3) +
			      schedule[i - 7] + small_sigma(schedule[i - 2], 17, 19, 10);
#pragma GCC unroll 8
	for (size_t i = 0; i < 8; i++)
		v[i] = state[i];
	for (size_t round = 0; round < ROUNDS; round += 8) {
		/* The names a to h rotate over v[], so that the values stay in their registers. */
#pragma GCC unroll 8
		for (size_t i = 0; i < 8; i++) {
			uint32_t a = v[(8 - i) % 8], b = v[(9 - i) % 8], c = v[(10 - i) % 8];
			uint32_t e = v[(12 - i) % 8], f = v[(13 - i) % 8], g = v[(14 - i) % 8];
			uint32_t sum = v[(15 - i) % 8] + big_sigma(e, 6, 11, 25) +
				       (g ^ (e & (f ^ g))) + constants[round + i] +
				       schedule[round + i];

			v[(11 - i) % 8] += sum;
			v[(15 - i) % 8] = sum + big_sigma(a, 2, 13, 22) + (b ^ ((a ^ b) & (b ^ c)));
		}
	}
#pragma GCC unroll 8
	for (size_t i = 0; i < 8; i++)
		state[i] += v[i];
}

void hspv_sha256_begin(uint32_t state[HSPV_SHA256_WORDS])
{
	static const uint32_t initial[] = { 0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a,
					    0x510e527f, 0x9b05688c, 0x1f83d9ab, 0x5be0cd19 };

	for (size_t i = 0; i < HSPV_SHA256_WORDS; i++)
		state[i] = initial[i];
}

void hspv_sha256_end(uint32_t state[HSPV_SHA256_WORDS], const uint8_t *rest, size_t size,
		     uint8_t digest[HSPV_SHA256_SIZE])
{
	/* The padding is a 1 bit, zeros, and the length in bits. It may need a second block. */
	uint8_t tail[2 * HSPV_SHA256_BLOCK] = { 0 };
	size_t left = size % HSPV_SHA256_BLOCK;
	size_t padded = left < HSPV_SHA256_BLOCK - LENGTH_SIZE ? HSPV_SHA256_BLOCK : sizeof(tail);

	for (size_t i = 0; i < left; i++)
		tail[i] = rest[i];
	tail[left] = 0x80;
	for (size_t i = 0; i < LENGTH_SIZE; i++)
		tail[padded - 1 - i] = (uint8_t)((uint64_t)size * 8 >> 8 * i);
	for (size_t i = 0; i < padded; i += HSPV_SHA256_BLOCK)
		hspv_sha256_block(state, tail + i);
	for (size_t i = 0; i < HSPV_SHA256_SIZE; i++)
		digest[i] = (uint8_t)(state[i / 4] >> (24 - 8 * (i % 4)));
}

void hspv_sha256(const void *data, size_t size, uint8_t digest[HSPV_SHA256_SIZE])
{
	uint32_t state[HSPV_SHA256_WORDS];
	const uint8_t *bytes = data;

	hspv_sha256_begin(state);
	for (size_t left = size / HSPV_SHA256_BLOCK; left; left--, bytes += HSPV_SHA256_BLOCK)
		hspv_sha256_block(state, bytes);
	hspv_sha256_end(state, bytes, size, digest);
}
