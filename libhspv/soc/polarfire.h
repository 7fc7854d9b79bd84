/* SPDX-License-Identifier: BSD-2-Clause */
/* The microprocessor subsystem of the PolarFire SoC, which the PIC64GX has too. */
#ifndef HSPV_SOC_POLARFIRE_H
#define HSPV_SOC_POLARFIRE_H

#include "soc/socs.h"

extern const struct hspv_soc_block hspv_polarfire_blocks[];
extern const struct hspv_soc_alias hspv_polarfire_aliases[];
extern const struct hspv_soc_cache hspv_polarfire_cache;
extern const struct hspv_soc_filter hspv_polarfire_filter;
extern const struct hspv_soc_guard hspv_polarfire_guard;

#endif
