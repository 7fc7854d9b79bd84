/* SPDX-License-Identifier: BSD-2-Clause */
/* Answers each line that arrives over a link. It works by interrupt, so an idle link is free. */
#ifndef RT_RESPONDER_H
#define RT_RESPONDER_H

#include "../lib/tree.h"

/* Returns the link's interrupt source, or 0 if the tree has no link. */
uint32_t responder_probe(const void *tree);
/* Does a bounded amount of work, and never waits for the peer. */
void responder_serve(void);

#endif
