/* SPDX-License-Identifier: BSD-2-Clause */
/* SHA-256, as FIPS 180-4 defines it. */
#ifndef HSPV_IMAGE_SHA256_H
#define HSPV_IMAGE_SHA256_H

#include <stddef.h>
#include <stdint.h>

#define HSPV_SHA256_SIZE 32

/* @data may have any alignment. */
void hspv_sha256(const void *data, size_t size, uint8_t digest[HSPV_SHA256_SIZE]);

#endif
