/* SPDX-License-Identifier: BSD-2-Clause */
/* What is undone when the tool ends, by exit() or by a signal. */
#ifndef HSPV_TOOL_ENDING_H
#define HSPV_TOOL_ENDING_H

#include <signal.h>

/** Comes before the first file is made or program started. */
void ending_prepare(void);

/**
 * Defers signals, so that none falls between making a thing and noting it for the end. Returns
 * what signals_release() needs.
 */
sigset_t signals_hold(void);
void signals_release(const sigset_t *before);

/* The steps of the end, in their order. A signal handler may call them. */
void spawn_abort(void);
void outputs_discard(void);
void temporaries_remove(void);

#endif
