/* SPDX-License-Identifier: BSD-2-Clause */
/* The power and clock registers of SpacemiT's K1 and K3. */
#ifndef HSPV_DRIVERS_SPACEMIT_SPACEMIT_H
#define HSPV_DRIVERS_SPACEMIT_SPACEMIT_H

#include <hspv/soc.h>

/* What both have at the same addresses, and no partition may own. */
/* clang-format off */
#define HSPV_SPACEMIT_BLOCKS \
	{ { 0xd4282c00, 0xd4283000 }, "the harts' reset vectors" }, \
	{ { 0xd8440000, 0xd8500000 }, "the clusters' configuration" }, \
	{ { 0xd8500000, 0xd8600000 }, "the coherent interconnect" }
/* clang-format on */

extern const struct hspv_soc_driver hspv_k1_driver, hspv_k3_driver;

#endif
