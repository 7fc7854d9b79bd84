/* SPDX-License-Identifier: BSD-2-Clause */
/* The files that the plugin writes and the replay reads: arrays of these, in the host's order. */
#ifndef BENCH_TRACE_H
#define BENCH_TRACE_H

#include <stdint.h>

#define TRACE_HARTS 5U
#define TRACE_LINE_SHIFT 6

/* In HART.SECTION: a load, a store, or a fetch from another line than the last. */
struct trace_access {
	uint32_t line;	       /* the address, in lines */
	uint16_t instructions; /* begun since the hart's previous record; saturates */
	uint16_t fetch;
};

/* In "registers": a store that reached the cache controller. */
struct trace_write {
	uint32_t offset;
	uint32_t size;
	uint64_t value;
};

#endif
