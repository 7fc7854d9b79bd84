/* SPDX-License-Identifier: BSD-2-Clause */
/* The SoC tables that come with the library. */
#ifndef HSPV_SOC_SOCS_H
#define HSPV_SOC_SOCS_H

#include <hspv/soc.h>

#define HSPV_SIFIVE_CLINT                                                                          \
	{                                                                                          \
		0x02000000, 0x02010000                                                             \
	}
/* clang-format off */
#define HSPV_SIFIVE_ZERO_RANGE { 0x0a000000, 0x0c000000 }
#define HSPV_SIFIVE_ZERO_DEVICE { HSPV_SIFIVE_ZERO_RANGE, "the L2 zero device" }
/* clang-format on */

extern const struct hspv_soc hspv_soc_d1, hspv_soc_fu540, hspv_soc_fu740, hspv_soc_jh7100,
	hspv_soc_jh7110, hspv_soc_polarfire, hspv_soc_qemu_virt, hspv_soc_th1520;

#endif
