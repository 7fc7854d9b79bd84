/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tool tells the relay. It follows the relay's last byte, and is little-endian. */
#ifndef HSPV_RELAY_PORTS_H
#define HSPV_RELAY_PORTS_H

/* The relay has these 8 bytes at this offset. The digit changes with the layout of the ports. */
#define RELAY_MAGIC "hspvre1"
#define RELAY_MAGIC_OFFSET 8

#define RELAY_STACK_SIZE 512

#ifndef __ASSEMBLER__
#include <stdint.h>

struct relay_port {
	uint64_t base;
	uint8_t is_sifive;    /* Otherwise it is a 16550. */
	uint8_t shift, width; /* Of a 16550's registers. */
	uint8_t padding[5];
};

struct relay_ports {
	struct relay_port link, console;
	uint64_t nap; /* Ticks to sleep while neither has a byte. */
};
#endif

#endif
