/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Aliases: windows that show the same DRAM or devices at several addresses. A claim must hold at
 * all of them, or a partition could reach another's memory at its second address.
 */
#include "model/input.h"
#include "planner/board/board.h"

/* Added to every offset, as a segment can move a window to below the start of DRAM. */
#define BIAS (UINT64_C(1) << 48)

/*
 * The register at @address if it answers, which an emulator's does not. Otherwise cell @index of
 * `hspv,dram-segments`, or 0.
 */
static uint64_t read_segment(struct hspv_planner *p, uint64_t address, uint32_t index)
{
	uint64_t value = hspv_read_register(p->input, address, 4);

	return value ? value : hspv_prop_cell(hspv_prop(p->config, "hspv,dram-segments"), index);
}

void hspv_read_aliases(struct hspv_planner *p)
{
	const struct hspv_soc_alias *table = p->plan->soc ? p->plan->soc->aliases : NULL;
	const struct hspv_prop *given = hspv_prop(p->config, "hspv,dram-segments");
	uint32_t segments = 0;

	for (; table && table->window.end; table++) {
		struct hspv_soc_alias alias = *table;
		uint64_t segment = alias.segment ? read_segment(p, alias.segment, segments++) : 0;
		/* The offset is a signed number of units of 16 MiB. */
		uint64_t units =
			((segment & HSPV_SEGMENT_BITS) ^ HSPV_SEGMENT_SIGN) - HSPV_SEGMENT_SIGN;

		if (segment)
			alias.offset = alias.window.base + (units << HSPV_SEGMENT_SHIFT);
		alias.offset += BIAS;
		*hspv_append(p->arena, &p->aliases) = alias;
	}
	if (given && hspv_prop_cells(given) != segments)
		hspv_diagnose(p, HSPV_BAD_VALUE, p->config, given->name,
			      "this SoC has %u segment registers" HSPV_REMEDY "%s", segments,
			      segments ? "give one cell for each" : "remove it");
}

static struct hspv_range moved(struct hspv_range range, uint64_t from, uint64_t to)
{
	return (struct hspv_range){ range.base - from + to, range.end - from + to };
}

/* Tries each pair of windows: the bytes that @from shows, wherever @to shows them too. */
bool hspv_next_alias(const struct hspv_planner *p, struct hspv_alias_walk *alias)
{
	for (; alias->from < p->aliases.count; alias->from++, alias->to = 0) {
		const struct hspv_soc_alias *from = &p->aliases.at[alias->from];
		struct hspv_range seen = hspv_range_common(alias->original, from->window);

		while (!hspv_range_empty(seen) && alias->to < p->aliases.count) {
			const struct hspv_soc_alias *to = &p->aliases.at[alias->to++];
			struct hspv_range both =
				hspv_range_common(moved(seen, from->window.base, from->offset),
						  moved(to->window, to->window.base, to->offset));

			if (to == from || to->space != from->space || hspv_range_empty(both))
				continue;
			alias->range = moved(both, to->offset, to->window.base);
			alias->below = to->window.base < from->window.base;
			return true;
		}
	}
	return false;
}

bool hspv_same_bytes(const struct hspv_planner *p, struct hspv_range a, struct hspv_range b)
{
	hspv_for_each_alias(alias, p, a)
		if (hspv_range_overlaps(alias.range, b))
			return true;
	return hspv_range_overlaps(a, b);
}

bool hspv_set_shows(const struct hspv_planner *p, const struct hspv_set *set,
		    struct hspv_range range)
{
	hspv_for_each_alias(alias, p, range)
		if (hspv_range_size(alias.range) == hspv_range_size(range) &&
		    hspv_set_contains(set, alias.range))
			return true;
	return hspv_set_contains(set, range);
}

bool hspv_is_at(struct hspv_planner *p, const struct hspv_device *device, uint64_t address)
{
	return address && device->window_count &&
	       hspv_same_bytes(p, (struct hspv_range){ address, address + 1 }, *device->windows);
}
