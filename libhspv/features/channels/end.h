/* SPDX-License-Identifier: BSD-2-Clause */
/* What the run-time halves of links, networks and doorbells share. */
#ifndef HSPV_FEATURES_CHANNELS_END_H
#define HSPV_FEATURES_CHANNELS_END_H

#include "core/mmio.h"
#include "core/virq.h"

/* The ends of @kind, which adjoin in the plan's list. */
static inline const struct hspv_link_end *hspv_ends_of(const struct hspv_plan *plan, uint8_t kind,
						       uint32_t *count)
{
	const struct hspv_link_end *first = NULL;

	*count = 0;
	hspv_for_each(end, plan->ends, plan->end_count)
		if (end->kind == kind && !(*count)++)
			first = end;
	return first;
}

/*
 * Gives the owner of @end its registers and its interrupt line. @mmio must be the first member of
 * the device, as it is also the handler's state. The last line to be attached wins a tie.
 */
static inline void hspv_end_attach(struct hspv_runtime *runtime, const struct hspv_link_end *end,
				   struct hspv_mmio *mmio, hspv_mmio_handler *handler,
				   struct hspv_virq *virq)
{
	*mmio = (struct hspv_mmio){ hspv_end_range(end), handler, mmio, NULL };
	hspv_mmio_attach(&runtime->guests[end->owner], mmio);
	hspv_virq_attach(&runtime->guests[end->owner], virq, end->source, end->borrowed);
	virq->device = mmio;
}

#endif
