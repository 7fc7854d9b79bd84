/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the real-time guest does with its channels. Each works by interrupt, so an idle one is free.
 * A probe returns the channel's interrupt source, or 0 if the tree has no such channel. Serving it
 * does a bounded amount of work, and never waits for the peer.
 */
#ifndef RT_RESPONDERS_H
#define RT_RESPONDERS_H

#include "../lib/tree.h"

uint32_t link_probe(const void *tree);
void link_serve(void);

uint32_t network_probe(const void *tree);
void network_serve(void);
/* ping.c. Turns an Ethernet frame into its answer, which has the same size. False if it has none.
 */
bool ping_answer(uint8_t *frame, size_t size, const uint8_t mac[6]);

uint32_t ring_probe(const void *tree);
void ring_serve(void);

#endif
