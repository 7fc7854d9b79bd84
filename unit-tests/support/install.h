/* SPDX-License-Identifier: BSD-2-Clause */
/* On the small board of soc.h, "linux" installs images in "rt" through the control page. */
#ifndef SUPPORT_INSTALL_H
#define SUPPORT_INSTALL_H

#include <hspv/control.h>

#include "support/machine.h"
#include "support/soc.h"

#define INSTALL_ROOM 0x2000
#define INSTALL_MANAGER 1 /* Harts. */
#define INSTALL_TARGET 3

struct install {
	_Alignas(8) uint8_t region[INSTALL_ROOM], ram[INSTALL_ROOM]; /* The start of rt's RAM. */
	/* If set, it is called once: when the firmware is about to copy a part. */
	void (*before_copy)(void);
};

extern struct install install;

/* Plans that system with @change, and puts @size bytes from @first into rt's image region. */
void install_plan(const char *change, const void *first, size_t size);
/* Applies that plan, and starts both partitions. Returns whether rt runs. */
bool install_power_on(void);

/* The manager's accesses to rt's block. */
uint64_t install_get(uint64_t offset);
void install_put(uint64_t offset, uint64_t value);
uint64_t install_item(uint64_t number);

/* Takes rt's hart through a stop that has been asked for. Returns whether rt runs again. */
bool install_settle(void);
void install_stop(void);
/* Begins a load, and writes @size bytes. */
void install_write(const void *image, size_t size);
/* Returns whether rt runs. */
bool install_start(void);
/* Stops rt, loads it and starts it. Returns the same. */
bool install_image(const void *image, size_t size);

/* rt's RAM starts with the @size bytes of @code, and they are what the firmware has measured. */
void assert_installed(const void *code, size_t size);

#endif
