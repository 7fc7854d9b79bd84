/* SPDX-License-Identifier: BSD-2-Clause */
/* The lines of a header. Each defines HSPV_@name_@field. */
#ifndef HSPV_TOOL_MACROS_H
#define HSPV_TOOL_MACROS_H

#include <inttypes.h>
#include <stdio.h>

static inline void define_address(FILE *out, const char *name, const char *field, uint64_t value)
{
	fprintf(out, "#define HSPV_%s_%s HSPV_UL(0x%" PRIx64 ")\n", name, field, value);
}

static inline void define_number(FILE *out, const char *name, const char *field, uint64_t value)
{
	fprintf(out, "#define HSPV_%s_%s %" PRIu64 "\n", name, field, value);
}

#endif
