/* SPDX-License-Identifier: BSD-2-Clause */
/* Turns a remedy, as it is printed, into device tree source. */
#ifndef SUPPORT_REMEDY_H
#define SUPPORT_REMEDY_H

#include "support/trees.h"

/*
 * Appends to @source, from which @t was planned, the first edit that the remedy of @finding spells
 * out. False if it leaves a choice to its reader.
 */
bool remedy_apply(const struct planned *t, const struct finding *finding, char *source);

/* Applies the remedies of the errors, one at a time, while one of them spells out an edit. */
struct planned *remedy_errors(char *source);

#endif
