/* SPDX-License-Identifier: BSD-2-Clause */
#include "layout.h"

#include <ctype.h>
#include <string.h>

#include "describe.h"

struct name layout_name(struct layout *layout, const char *prefix, const char *path)
{
	const char *last = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	struct name *stem = &layout->stems[layout->stem_count], name;
	unsigned int index = 0;

	snprintf(stem->text, sizeof(stem->text), "%s%.*s", prefix, (int)strcspn(last, "@"), last);
	stem->text[60] = '\0';
	for (char *c = stem->text; *c; c++)
		*c = isalnum((unsigned char)*c) ? (char)toupper((unsigned char)*c) : '_';
	for (size_t i = 0; i < layout->stem_count; i++)
		index += !strcmp(layout->stems[i].text, stem->text);
	layout->stem_count++;
	snprintf(name.text, sizeof(name.text), "%.60s_%u", stem->text, index);
	return name;
}

static void add_piece(struct layout *layout, const struct hspv_area *area, uint64_t base,
		      uint64_t end)
{
	struct piece piece = { .area = *area };

	piece.area.range = hspv_range_common(area->range, (struct hspv_range){ base, end });
	if (hspv_range_empty(piece.area.range))
		return;
	piece.area.range = guest_range(layout->partition, piece.area.range);
	if (is_private_ram(area))
		piece.name = layout_name(layout, "RAM", "");
	else
		piece.name = layout_name(layout, area->shared ? "SHARED_" : "MMIO_", area->name);
	layout->pieces[layout->piece_count++] = piece;
}

void layout_make(struct layout *layout, const struct hspv_plan *plan, unsigned int owner)
{
	const struct hspv_partition *partition = &plan->partitions[owner];
	size_t most = 2 * (size_t)partition->area_count;
	struct hspv_range tree = tree_room(partition);

	*layout = (struct layout){
		.plan = plan,
		.partition = partition,
		.owner = owner,
		.entry = hspv_guest_address(partition, partition->entry),
		.tree = guest_range(partition, tree),
		.pieces = need(calloc(most + 1, sizeof(struct piece))),
		.stems = need(calloc(most + plan->device_count + plan->end_count + 1,
				     sizeof(struct name))),
	};
	for (uint32_t i = 0; i < partition->area_count; i++) {
		if (partition->areas[i].kind == HSPV_AREA_DEVICE)
			continue;
		add_piece(layout, &partition->areas[i], 0, tree.base);
		add_piece(layout, &partition->areas[i], tree.end, HSPV_ADDRESS_LIMIT);
	}
}

void layout_free(struct layout *layout)
{
	free(layout->pieces);
	free(layout->stems);
}
