/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The small board with a network between "rt" and "linux", and a driver for each. Each partition's
 * RAM is an allocation of its own, and the firmware may map only that of the hart that has trapped.
 */
#ifndef SUPPORT_LAN_H
#define SUPPORT_LAN_H

#include "support/driver.h"
#include "support/soc.h"

#define LAN_RAM_SIZE 0x40000UL
/* These pages adjoin rt's RAM. The first two are its own, and the third is Linux's. */
#define LAN_RT_MORE (RT_BASE - 0x1000)
#define LAN_RT_ROM (RT_BASE + LAN_RAM_SIZE)
#define LAN_BELOW (LAN_RT_MORE - 0x1000)
#define LAN_SHARED (LAN_RT_ROM + 0x1000)
#define LAN_LINUX_RAM 0xa0000000UL /* Nothing answers in the rest of Linux's. */

/* clang-format off */
#define LAN(body) \
	"&config { hspv,pmp-entries = <16>;" \
	REGION("more", "base = <0 0x8ffff000>; order = <12>;") \
	REGION("rom", "base = <0 0x90040000>; order = <12>;") \
	REGION("both", "base = <0 0x90041000>; order = <12>; hspv,shared;") \
	"lan { compatible = \"hspv,network\"; hspv,ends = <&rt &linux>;" body "}; };" \
	"&rt_ram { order = <18>; }; &linux { regions = <&both 0x18>; };" \
	"&rt { regions = <&rt_ram 0x38 &more 0x18 &rom 0x08 &both 0x18>; };"
/* clang-format on */

struct lan {
	struct driver ends[2]; /* By RT and LINUX. */
	/* Optional: stands for another hart, each time that the firmware maps a buffer. */
	void (*meanwhile)(void);
};

extern struct lan lan;

/* With @source, which has a LAN(). Neither driver has started. */
void lan_boot(const char *source);
/* The same, and both have started with every feature, and have no interrupt. */
void lan_start(const char *source);

/* The level of an end's interrupt line. */
bool lan_line(unsigned int end);
/* The carrier, as that end's configuration space gives it. */
bool lan_carrier(unsigned int end);
/* As the end's partition stops, and as it starts again. */
void lan_disconnect(unsigned int end);
void lan_connect(unsigned int end);

#endif
