/* SPDX-License-Identifier: BSD-2-Clause */
#include "soc/socs.h"

#include <stddef.h>

#ifdef HSPV_CHOSEN_SOCS
#define HSPV_SOC(name) &hspv_soc_##name,
const struct hspv_soc *const hspv_socs[] = { HSPV_CHOSEN_SOCS NULL };
#else
const struct hspv_soc *const hspv_socs[] = {
	&hspv_soc_d1,	     &hspv_soc_fu540,  &hspv_soc_fu740,
	&hspv_soc_jh7100,    &hspv_soc_jh7110, &hspv_soc_polarfire,
	&hspv_soc_qemu_virt, &hspv_soc_th1520, NULL,
};
#endif
