/* SPDX-License-Identifier: BSD-2-Clause */
/* The SoC tables that come with the library. */
#ifndef HSPV_SOC_SOCS_H
#define HSPV_SOC_SOCS_H

#include <hspv/soc.h>

extern const struct hspv_soc hspv_soc_qemu_virt;

#endif
