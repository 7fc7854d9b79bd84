/* SPDX-License-Identifier: BSD-2-Clause */
/* T-Head TH1520. In published boot logs OpenSBI finds no PMP entry; why is not known. */
#include "soc/socs.h"

static const char *const compatible[] = { "thead,th1520", NULL };

const struct hspv_soc hspv_soc_th1520 = {
	.name = "TH1520",
	.compatible = compatible,
	.pmp_entries = HSPV_SOC_NO_PMP,
};
