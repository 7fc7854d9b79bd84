/* SPDX-License-Identifier: BSD-2-Clause */
/* The machine of harts.h with the AIA in place of its PLIC. A hart's index is its ID. */
#ifndef THREADS_AIA_H
#define THREADS_AIA_H

#include <stdbool.h>
#include <stdint.h>

/* For harts_prepare: these two give the machine an APLIC in either mode, and no DMA filter. */
void aia_in_direct_mode(void);
void aia_in_msi_mode(void);

/* What a guest does on the calling hart: has @source sent to it, and claims an interrupt. */
void aia_guest_listen(uint32_t source);
bool aia_guest_claim(void);

#endif
