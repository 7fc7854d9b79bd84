/* SPDX-License-Identifier: BSD-2-Clause */
/* The steps from a tree that carries a sealed plan to a plan that may be applied. */
#ifndef HSPV_SEALED_SEALED_H
#define HSPV_SEALED_SEALED_H

#include "sealed/section.h"
#include "sealed/tree.h"

/* decode.c. Checks the version and the hash, and fills in the plan. False after an error. */
bool hspv_decode_plan(struct hspv_unsealer *u, struct hspv_value sealed);

/* check.c and match.c: the operations of the core's section. */
bool hspv_check_core(const struct hspv_plan *plan);
bool hspv_match_core(struct hspv_unsealer *u);

/* unseal.c. hspv_plan_make() for the @sealed plan of a tree. Refuses if there is none. */
enum hspv_outcome hspv_unseal(struct hspv_unsealer *u, struct hspv_value sealed);

#endif
