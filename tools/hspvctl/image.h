/* SPDX-License-Identifier: BSD-2-Clause */
/* Reads an image, and vets it as far as a guest can before it replaces a good one. */
#ifndef HSPVCTL_IMAGE_H
#define HSPVCTL_IMAGE_H

#include <stddef.h>

#include "page.h"

/*
 * Returns the file, which may be a pipe, padded with zeros to whole words. Ends the program if the
 * firmware would not load it into any partition, or if it is too big for this one.
 */
uint64_t *image_read(const struct partition *partition, const char *path, size_t *words);

#endif
