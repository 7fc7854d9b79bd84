/* SPDX-License-Identifier: BSD-2-Clause */
#include "soc/socs.h"

#include <stddef.h>

const struct hspv_soc *const hspv_socs[] = {
	&hspv_soc_qemu_virt,
	NULL,
};
