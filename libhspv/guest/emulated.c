/* SPDX-License-Identifier: BSD-2-Clause */
/* The nodes of the firmware's emulated devices: links and the control page. */
#include <libfdt.h>

#include "guest/writer.h"

#define LINK_CLOCK 1843200 /* Drivers want one; a link has no baud rate. */

static void write_link(struct hspv_writer *w, const struct hspv_link_end *end)
{
	const struct hspv_node *plic = w->p->plic;
	fdt32_t interrupt[] = { cpu_to_fdt32(w->p->plic_phandle), cpu_to_fdt32(end->source),
				cpu_to_fdt32(4) /* Level, for a PLIC that has a second cell. */ };

	hspv_write_range(w, w->p->tree.root, "serial",
			 (struct hspv_range){ end->base, end->base + HSPV_LINK_SIZE });
	hspv_write_string(w, "compatible", "ns16550a");
	hspv_write_bytes(w, "interrupts-extended", interrupt,
			 hspv_node_u32(plic, "#interrupt-cells", 1) > 1 ? 12 : 8);
	hspv_write_u32(w, "clock-frequency", LINK_CLOCK);
	hspv_write_bytes(w, "no-loopback-test", "", 0);
	hspv_write_string(w, "hspv,link", end->name);
	hspv_write_end(w);
}

static void write_control(struct hspv_writer *w)
{
	const struct hspv_plan *plan = w->p->plan;
	size_t size = 0;
	char *names;

	hspv_write_range(w, w->p->tree.root, "hspv-control", plan->control);
	hspv_write_string(w, "compatible", "hspv,control");
	hspv_write_u32(w, "hspv,self", w->owner);
	hspv_write_u32(w, "hspv,managed", w->partition->managed);
	hspv_for_each(partition, plan->partitions, plan->partition_count)
		size += hspv_length(partition->name) + 1;
	names = hspv_write_room(w, "hspv,names", size);
	hspv_for_each(partition, plan->partitions, names ? plan->partition_count : 0) {
		__builtin_memcpy(names, partition->name, hspv_length(partition->name) + 1);
		names += hspv_length(partition->name) + 1;
	}
	hspv_write_end(w);
}

void hspv_write_emulated_devices(struct hspv_writer *w)
{
	hspv_for_each(end, w->p->link_ends.at, HSPV_WITH_LINKS ? w->p->link_ends.count : 0)
		if (end->owner == w->owner)
			write_link(w, end);
	if (HSPV_WITH_CONTROL && hspv_has_control_page(w->partition))
		write_control(w);
}

void hspv_write_link_path(struct hspv_writer *w, const char *property,
			  const struct hspv_link_end *end)
{
	char path[32];
	struct hspv_text text = hspv_text_over(path, sizeof(path));

	hspv_text_add(&text, "/serial@%lx", end->base);
	hspv_write_string(w, property, path);
}

void hspv_write_link_aliases(struct hspv_writer *w, const struct hspv_node *aliases)
{
	unsigned int number = 0;

	hspv_for_each(end, w->p->link_ends.at, HSPV_WITH_LINKS ? w->p->link_ends.count : 0) {
		const struct hspv_prop *taken;
		char name[24];

		if (end->owner != w->owner)
			continue;
		do {
			struct hspv_text text = hspv_text_over(name, sizeof(name));

			hspv_text_add(&text, "serial%u", ++number);
			taken = hspv_prop(aliases, name);
		} while (taken && !(taken->hidden & w->bit));
		hspv_write_link_path(w, name, end);
	}
}
