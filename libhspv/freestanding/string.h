/* SPDX-License-Identifier: BSD-2-Clause */
/* What BearSSL needs of this header on the target. OpenSBI's start-up code defines all four. */
#ifndef HSPV_FREESTANDING_STRING_H
#define HSPV_FREESTANDING_STRING_H

#include <stddef.h>

void *memcpy(void *to, const void *from, size_t size);
void *memmove(void *to, const void *from, size_t size);
void *memset(void *to, int byte, size_t size);
int memcmp(const void *a, const void *b, size_t size);

#endif
