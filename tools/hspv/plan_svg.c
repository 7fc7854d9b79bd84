/* SPDX-License-Identifier: BSD-2-Clause */
/* The plan as a picture: the machine in address order, then a card for each owner. */
#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

#include "board.h"
#include "describe.h"
#include "tool.h"

/* Pixels. Labels are monospaced, so that their width is known without the font. */
enum {
	WIDTH = 1120,
	MARGIN = 20,
	LEFT = 124,
	RIGHT = WIDTH - MARGIN - 12,
	GAP = 6,
	LINE = 16,
	PADDING = 8,
	TEN_CHARACTERS = 73,
	MAX_LABEL = (RIGHT - LEFT - 2 * PADDING) * 10 / TEN_CHARACTERS,
};

enum mark {
	MEDIATED = 1,
	EXPOSED = 2,
	CACHED = 4,
};

struct picture {
	const struct system *system;
	const struct hspv_plan *plan;
	FILE *out;	 /* NULL while only measuring. */
	const char *row; /* The heading of a row that has no box yet. */
	int x, y, row_height;
};

PRINTF(2) static void put(struct picture *p, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	if (p->out)
		vfprintf(p->out, format, arguments);
	va_end(arguments);
}

/* Names come from the tree, and need not even be UTF-8. */
static void put_escaped(struct picture *p, const char *text, size_t limit)
{
	for (size_t i = 0; text[i] && i < limit; i++) {
		if (strchr("<>&\"", text[i]))
			put(p, "&#%d;", text[i]);
		else
			put(p, "%c", text[i] >= ' ' && text[i] <= '~' ? text[i] : '?');
	}
}

static void put_text(struct picture *p, int x, int y, const char *style, const char *text)
{
	bool cut = strlen(text) > MAX_LABEL;

	put(p, "<text x=\"%d\" y=\"%d\" class=\"%s\">", x, y, style);
	put_escaped(p, text, cut ? MAX_LABEL - 3 : MAX_LABEL);
	put(p, "%s</text>\n", cut ? "..." : "");
}

static const char *colour(unsigned int owner)
{
	static const char *const colours[] = { "#b9dcf7", "#bfe6c3", "#f8e7a1", "#dccbf2",
					       "#a9e5e0", "#f6cfe2", "#dde8a6", "#e6d3bd" };

	if (owner == HSPV_FIRMWARE)
		return "#d4d7dc";
	return owner == HSPV_NOBODY ? "#ffffff" : colours[owner % (COUNT(colours))];
}

static void end_line(struct picture *p)
{
	p->y += p->row_height;
	p->x = LEFT;
	p->row_height = 0;
}

static void begin_row(struct picture *p, const char *heading)
{
	end_line(p);
	p->row = heading;
}

/* Adds a box to the row, which wraps. @detail is a second line, and @title a tooltip, or "". */
static void box(struct picture *p, unsigned int owner, unsigned int marks, const char *label,
		const char *detail, const char *title)
{
	size_t length = strlen(label) > strlen(detail) ? strlen(label) : strlen(detail);
	int width = (int)(length < MAX_LABEL ? length : MAX_LABEL) * TEN_CHARACTERS / 10;
	int height = (*detail ? 2 : 1) * LINE + PADDING;

	width += 2 * PADDING;
	if (p->x + width > RIGHT && p->x > LEFT)
		end_line(p);
	if (p->row)
		put_text(p, MARGIN + 12, p->y + LINE, "row", p->row);
	p->row = NULL;
	put(p, "<g class=\"box%s%s%s\"><title>", marks & CACHED ? " cached" : "",
	    marks & MEDIATED ? " mediated" : "", marks & EXPOSED ? " exposed" : "");
	put_escaped(p, *title ? title : label, SIZE_MAX);
	put(p,
	    "</title><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" rx=\"4\" fill=\"%s\"/>\n",
	    p->x, p->y, width, height, colour(owner));
	put_text(p, p->x + PADDING, p->y + LINE, "label", label);
	if (*detail)
		put_text(p, p->x + PADDING, p->y + 2 * LINE, "detail", detail);
	put(p, "</g>\n");
	p->x += width + GAP;
	if (p->row_height < height + GAP)
		p->row_height = height + GAP;
}

static const char *base_name(const char *path)
{
	return *path == '/' ? strrchr(path, '/') + 1 : path;
}

static bool is_isolation_gap(const struct hspv_diagnostic *diagnostic)
{
	return strstr(diagnostic->message, "not isolated");
}

/* How the planner says that @path is not isolated, or NULL. */
static const char *exposure(const struct picture *p, const char *path)
{
	for (size_t i = 0; i < p->system->finding_count; i++) {
		const struct hspv_diagnostic *diagnostic = &p->system->findings[i].diagnostic;

		if (is_isolation_gap(diagnostic) && !strcmp(diagnostic->node, path))
			return diagnostic->code;
	}
	return NULL;
}

static void draw_device(struct picture *p, const struct hspv_device *device)
{
	const char *gap = exposure(p, device->path);
	unsigned int marks = device->mediated ? MEDIATED : device->cached ? CACHED : 0;
	char label[MAX_LABEL + 1];

	snprintf(label, sizeof(label), "%s%s%s%s%s", base_name(device->path),
		 marks == MEDIATED ? " (mediated)"
		 : marks	   ? " (cached)"
				   : "",
		 gap ? " [" : "", gap ? gap : "", gap ? "]" : "");
	box(p, device->owner, marks | (gap ? EXPOSED : 0U), label, "", device->path);
}

static void draw_area(struct picture *p, const struct hspv_area *area, const char *name)
{
	char label[MAX_LABEL + 1], range[48];

	snprintf(label, sizeof(label), "%s, %s%s%s%s%s", name,
		 size_text(hspv_range_size(area->range)).text, area->rights ? ", " : "",
		 area->rights ? rights_name(area->rights) : "", area->shared ? ", shared" : "",
		 area->mediated ? " (mediated)" : "");
	snprintf(range, sizeof(range), HSPV_RANGE_FORMAT, HSPV_RANGE_ARGS(area->range));
	box(p, area->owner, area->mediated ? MEDIATED : 0, label, range, area->name);
}

static void draw_machine(struct picture *p)
{
	const struct hspv_plan *plan = p->plan;
	char text[MAX_LABEL + 1];

	snprintf(text, sizeof(text), "Partitions of %s", board_model(p->system->tree.data));
	put_text(p, MARGIN, p->y + LINE, "heading", text);
	p->y += 2 * LINE;
	begin_row(p, "Key");
	box(p, HSPV_NOBODY, 0, "direct", "", "");
	box(p, HSPV_NOBODY, CACHED, "cached: some trap", "", "");
	box(p, HSPV_NOBODY, MEDIATED, "mediated: every access traps", "", "");
	box(p, HSPV_NOBODY, EXPOSED, "not isolated [code of the warning]", "", "");
	p->y += GAP;
	begin_row(p, "Harts");
	for (const struct hspv_hart *hart = plan->harts; hart < plan->harts + plan->hart_count;
	     hart++) {
		snprintf(text, sizeof(text), "hart %" PRIu64, hart->id);
		box(p, hart->owner, 0, text,
		    hart->owner == HSPV_NOBODY ? "parked" : hspv_owner_name(plan, hart->owner), "");
	}
	begin_row(p, "Interrupts");
	if (!hspv_range_empty(plan->plic.range))
		box(p, HSPV_FIRMWARE, 0, controller_name(plan), "", "");
	begin_row(p, "RAM");
	for (const struct hspv_area *area = plan->map; area < plan->map + plan->map_count; area++)
		if (area->kind == HSPV_AREA_RAM && !area->alias)
			draw_area(p, area, hspv_owner_name(plan, area->owner));
	end_line(p);
}

static void draw_areas(struct picture *p, unsigned int owner, const struct hspv_area *areas,
		       uint32_t count)
{
	begin_row(p, "Memory");
	for (const struct hspv_area *area = areas; area < areas + count; area++)
		if (area->owner == owner && area->kind != HSPV_AREA_DEVICE && !area->alias)
			draw_area(p, area, base_name(area->name));
}

static void draw_guests_view(struct picture *p, unsigned int owner)
{
	const struct hspv_partition *partition = &p->plan->partitions[owner];
	const struct hspv_machine_mode *machine = partition->machine;
	char text[96];

	begin_row(p, "Guest sees");
	if (machine)
		box(p, owner, 0, machine->patches ? "M-mode, patched" : "M-mode, emulated", "", "");
	if (machine && machine->code.range.base != machine->code.target) {
		snprintf(text, sizeof(text), HSPV_RANGE_FORMAT " at 0x%" PRIx64,
			 HSPV_RANGE_ARGS(moved_region(machine)), machine->code.range.base);
		box(p, owner, 0, text, "", "");
	}
	for (uint32_t i = 0; i < p->plan->hart_count; i++) {
		const struct hspv_hart *hart = &p->plan->harts[i];

		if (hart->owner != owner || hspv_guest_id(partition, hart) == hart->id)
			continue;
		snprintf(text, sizeof(text), "hart %" PRIu64 " as hart %" PRIu32, hart->id,
			 hart->guest_id);
		box(p, owner, 0, text, "", "");
	}
}

static void draw_channels(struct picture *p, unsigned int owner, uint8_t kind, const char *heading)
{
	char label[MAX_LABEL + 1], place[64];

	begin_row(p, heading);
	for (uint32_t i = 0; i < p->plan->end_count; i++) {
		const struct hspv_link_end *end = &p->plan->ends[i];

		if (end->owner != owner || end->kind != kind)
			continue;
		snprintf(label, sizeof(label), "%s to %s", end->name, peer_name(p->plan, i));
		snprintf(place, sizeof(place), "0x%" PRIx64 ", source %" PRIu32, end->base,
			 end->source);
		box(p, owner, 0, label, place, "");
	}
}

static void draw_partition(struct picture *p, unsigned int owner)
{
	const struct hspv_plan *plan = p->plan;
	const struct hspv_partition *partition = &plan->partitions[owner];
	char text[96];

	begin_row(p, "Harts");
	for (uint32_t i = 0; i < plan->hart_count; i++) {
		const struct hspv_hart *hart = &plan->harts[i];
		int length;

		if (hart->owner != owner)
			continue;
		length = snprintf(text, sizeof(text), "hart %" PRIu64 ", PMP %u of %u", hart->id,
				  hart->pmp_count, hart->pmp_available);
		if (i == partition->boot_hart)
			snprintf(text + length, sizeof(text) - (size_t)length,
				 ", starts at 0x%" PRIx64, partition->entry);
		box(p, owner, 0, text, "", "");
	}
	draw_areas(p, owner, partition->areas, partition->area_count);
	draw_guests_view(p, owner);
	draw_channels(p, owner, HSPV_CHANNEL_LINK, "Links");
	draw_channels(p, owner, HSPV_CHANNEL_NETWORK, "Networks");
	draw_channels(p, owner, HSPV_CHANNEL_DOORBELL, "Doorbells");
}

static void draw_contents(struct picture *p, unsigned int owner)
{
	const struct hspv_plan *plan = p->plan;

	if (owner < plan->partition_count)
		draw_partition(p, owner);
	else
		draw_areas(p, owner, plan->map, plan->map_count);
	/* The firmware's devices are among its areas. */
	begin_row(p, "Devices");
	for (uint32_t i = 0; i < plan->device_count && owner != HSPV_FIRMWARE; i++)
		if (plan->devices[i].owner == owner)
			draw_device(p, &plan->devices[i]);
	end_line(p);
}

static void draw_card(struct picture *p, unsigned int owner)
{
	struct picture measured = { .system = p->system, .plan = p->plan, .x = LEFT };
	int top = p->y + 2 * GAP, band = LINE + 12;

	draw_contents(&measured, owner);
	if (!measured.y)
		return;
	put(p, "<g class=\"card\"><rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>",
	    MARGIN, top, WIDTH - 2 * MARGIN, band + measured.y + 2 * GAP, "#fafafa");
	put(p, "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n", MARGIN, top,
	    WIDTH - 2 * MARGIN, band, colour(owner));
	put_text(p, MARGIN + 12, top + LINE + 3, "heading", hspv_owner_name(p->plan, owner));
	p->y = top + band + PADDING;
	draw_contents(p, owner);
	p->y += GAP;
	put(p, "</g>\n");
}

static bool is_device(const struct hspv_plan *plan, const char *path)
{
	for (uint32_t i = 0; i < plan->device_count; i++)
		if (!strcmp(plan->devices[i].path, path))
			return true;
	return false;
}

static void draw(struct picture *p)
{
	p->x = LEFT;
	p->y = MARGIN;
	draw_machine(p);
	for (unsigned int owner = 0; owner < p->plan->partition_count; owner++)
		draw_card(p, owner);
	draw_card(p, HSPV_FIRMWARE);
	draw_card(p, HSPV_NOBODY);

	/* A gap need not be in a device: a gpio-restart node has no registers. */
	p->y += 2 * GAP;
	begin_row(p, "Other gaps");
	for (size_t i = 0; i < p->system->finding_count; i++) {
		const struct hspv_diagnostic *diagnostic = &p->system->findings[i].diagnostic;

		if (is_isolation_gap(diagnostic) && !is_device(p->plan, diagnostic->node))
			box(p, HSPV_NOBODY, EXPOSED, diagnostic->node, diagnostic->message,
			    diagnostic->message);
	}
	end_line(p);
}

void plan_write_svg(const struct system *system, FILE *out)
{
	struct picture picture = { .system = system, .plan = &system->plan };
	int height;

	draw(&picture);
	height = picture.y + MARGIN;
	picture.out = out;
	put(&picture,
	    "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" "
	    "viewBox=\"0 0 %d %d\">\n"
	    "<style>\n"
	    "text { font: 12px 'DejaVu Sans Mono', Menlo, Consolas, monospace; fill: #1b1f24 }\n"
	    ".heading { font: bold 16px sans-serif }\n"
	    ".row { font: bold 12px sans-serif }\n"
	    ".detail { fill: #4a515a }\n"
	    ".card rect, .box rect { stroke: #8b929b }\n"
	    ".box.cached rect { stroke: #a85a00; stroke-dasharray: 2 2 }\n"
	    ".box.mediated rect { stroke: #a85a00; stroke-width: 2; stroke-dasharray: 5 3 }\n"
	    ".box.exposed rect { stroke: #c4121a; stroke-width: 2.5 }\n"
	    "</style>\n"
	    "<rect width=\"100%%\" height=\"100%%\" fill=\"#ffffff\"/>\n",
	    WIDTH, height, WIDTH, height);
	draw(&picture);
	put(&picture, "</svg>\n");
}
