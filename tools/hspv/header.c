/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv header`: a C header for a guest that reads no device tree, in that guest's own view. */
#include <hspv/control.h>
#include <inttypes.h>
#include <libfdt.h>

#include "board.h"
#include "describe.h"
#include "header_interrupts.h"
#include "layout.h"
#include "macros.h"
#include "tool.h"

static void define_string(FILE *out, const char *name, const char *field, const char *text)
{
	fprintf(out, "#define HSPV_%s_%s \"", name, field);
	for (; *text; text++)
		fprintf(out,
			*text >= ' ' && *text <= '~' && !strchr("\"\\?", *text) ? "%c" : "\\%03o",
			(unsigned char)*text);
	fputs("\"\n", out);
}

/* The second of a device's windows or sources is BASE1 or SOURCE1. */
static struct name field_name(const char *field, uint32_t index)
{
	struct name name;

	snprintf(name.text, sizeof(name.text), index ? "%s%" PRIu32 : "%s", field, index);
	return name;
}

static void define_range(FILE *out, const char *name, uint32_t index, struct hspv_range range)
{
	define_address(out, name, field_name("BASE", index).text, range.base);
	define_address(out, name, field_name("SIZE", index).text, hspv_range_size(range));
}

static void write_hart(FILE *out, const struct layout *layout, const char *name,
		       const struct hspv_hart *hart)
{
	const struct hspv_machine_mode *machine = layout->partition->machine;
	uint64_t id = hspv_guest_id(layout->partition, hart);

	define_number(out, name, "ID", id);
	if (machine) {
		define_address(out, name, "MSIP",
			       machine->msip.base + 4 * (id - machine->first_id));
		define_address(out, name, "MTIMECMP",
			       machine->mtimecmp.base + 8 * (id - machine->first_id));
	}
	header_write_receiver(out, layout, name, hart);
}

static void write_harts(FILE *out, const struct layout *layout)
{
	const struct hspv_plan *plan = layout->plan;
	unsigned int count = 0;
	char name[24];

	fprintf(out, "\n/* The boot hart, then all. %s. */\n",
		layout->partition->machine
			? "They start together, at HSPV_ENTRY"
			: "It starts at HSPV_ENTRY, and SBI HSM starts the others");
	write_hart(out, layout, "BOOT", &plan->harts[layout->partition->boot_hart]);
	for (uint32_t i = 0; i < plan->hart_count; i++) {
		if (plan->harts[i].owner != layout->owner)
			continue;
		snprintf(name, sizeof(name), "HART_%u", count++);
		write_hart(out, layout, name, &plan->harts[i]);
	}
	define_number(out, "HART", "COUNT", count);
}

static void write_memory(FILE *out, const struct layout *layout)
{
	unsigned int count = 0;

	fputs("\n/* Memory, without the device tree. Rights: 1 read, 2 write, 4 execute. */\n",
	      out);
	for (size_t i = 0; i < layout->piece_count; i++) {
		const struct piece *piece = &layout->pieces[i];

		define_range(out, piece->name.text, 0, piece->area.range);
		define_number(out, piece->name.text, "RIGHTS", piece->area.rights);
		count += is_private_ram(&piece->area);
	}
	define_number(out, "RAM", "COUNT", count);
	if (hspv_range_empty(layout->tree))
		return;
	fputs("\n/* Each start writes the device tree within this range, and passes it in a1. */\n",
	      out);
	define_range(out, "TREE", 0, layout->tree);
}

/* Source @index of the device or channel called @name. */
static void define_source(FILE *out, const struct layout *layout, const char *name, uint32_t index,
			  uint32_t source)
{
	define_number(out, name, field_name("SOURCE", index).text, source);
	if (layout->plan->aia)
		define_number(out, name, field_name("SOURCE_MODE", index).text,
			      header_source_mode(layout, source));
}

/* The SSE event as which @source reaches @partition, or 0 if it is no NMI of it. */
static uint32_t nmi_event(const struct hspv_partition *partition, uint32_t source)
{
	for (uint32_t i = 0; i < partition->nmi_count; i++)
		if (partition->nmi_sources[i] == source)
			return HSPV_EVENT_FIRST_DEVICE + i;
	return 0;
}

static void write_device(FILE *out, struct layout *layout, const struct hspv_device *device)
{
	const void *tree = layout->partition->tree;
	int node = fdt_path_offset(tree, device->path);
	uint32_t clock = board_u32(tree, node, "clock-frequency", 0);
	struct name name = layout_name(layout, "DEV_", device->path);

	fputc('\n', out);
	define_string(out, name.text, "PATH", device->path);
	define_string(out, name.text, "COMPATIBLE", board_string(tree, node, "compatible"));
	for (uint32_t i = 0; i < device->window_count; i++)
		define_range(out, name.text, i, device->windows[i]);
	for (uint32_t i = 0; i < device->source_count; i++) {
		uint32_t event = nmi_event(layout->partition, device->sources[i]);

		if (event)
			define_address(out, name.text, field_name("NMI_EVENT", i).text, event);
		else
			define_source(out, layout, name.text, i, device->sources[i]);
	}
	define_number(out, name.text, "REG_SHIFT", board_u32(tree, node, "reg-shift", 0));
	if (clock)
		define_number(out, name.text, "CLOCK_HZ", clock);
	define_number(out, name.text, "MEDIATED", device->mediated);
	define_number(out, name.text, "CACHED", device->cached);
}

static void write_control(FILE *out, const struct layout *layout)
{
	struct hspv_range page = layout->plan->control;

	fputs("\n/* The control page, and this partition's block in it. See hspv/control.h. */\n",
	      out);
	define_range(out, "CONTROL", 0, page);
	define_address(out, "CONTROL", "SELF",
		       page.base + (uint64_t)layout->owner * HSPV_CONTROL_STRIDE);
	if (layout->partition->watchdog)
		define_address(out, "WATCHDOG", "TICKS", layout->partition->watchdog);
	if (layout->partition->warning)
		define_address(out, "WATCHDOG", "WARNING_TICKS", layout->partition->warning);
}

static void write_channel(FILE *out, struct layout *layout, uint32_t index)
{
	static const struct {
		const char *prefix, *comment;
	} kinds[] = {
		[HSPV_CHANNEL_LINK] = { "LINK_", "A link: a 16550 UART with byte registers" },
		[HSPV_CHANNEL_NETWORK] = { "NETWORK_", "A network: virtio-net on virtio-mmio" },
		[HSPV_CHANNEL_DOORBELL] = { "DOORBELL_",
					    "A doorbell: a 32-bit store interrupts the peer" },
	};
	const struct hspv_link_end *end = &layout->plan->ends[index];
	struct name name = layout_name(layout, kinds[end->kind].prefix, end->name);

	fprintf(out, "\n/* %s. */\n", kinds[end->kind].comment);
	define_string(out, name.text, "PEER", peer_name(layout->plan, index));
	define_range(out, name.text, 0, hspv_end_range(end));
	define_source(out, layout, name.text, 0, end->source);
	if (end->kind == HSPV_CHANNEL_LINK)
		define_number(out, name.text, "CONSOLE", end->console);
	if (end->kind != HSPV_CHANNEL_NETWORK)
		return;
	fprintf(out, "#define HSPV_%s_MAC", name.text);
	for (size_t i = 0; i < sizeof(end->mac); i++)
		fprintf(out, "%s 0x%02x", i ? "," : "", end->mac[i]);
	fputc('\n', out);
	define_number(out, name.text, "BUDGET", end->budget);
}

static void write_header(FILE *out, struct layout *layout)
{
	const struct hspv_partition *partition = layout->partition;

	fprintf(out,
		NOTICE "#ifndef HSPV_PARTITION_H\n#define HSPV_PARTITION_H\n\n"
		       "#ifdef __ASSEMBLER__\n#define HSPV_UL(number) number\n"
		       "#else\n#define HSPV_UL(number) number##UL\n#endif\n\n"
		       "#define HSPV_PARTITION \"%s\"\n"
		       "#define HSPV_ENTRY HSPV_UL(0x%" PRIx64 ")\n",
		partition->name, partition->name, layout->entry);
	define_number(out, "TIMEBASE", "HZ", layout->plan->timebase);
	if (partition->machine)
		define_number(out, "MACHINE", "MODE", 1);
	if (partition->machine && partition->machine->mtime)
		define_address(out, "CLINT", "MTIME", partition->machine->mtime);
	write_harts(out, layout);
	write_memory(out, layout);
	header_write_interrupts(out, layout);
	for (uint32_t i = 0; i < layout->plan->device_count; i++)
		if (layout->plan->devices[i].owner == layout->owner)
			write_device(out, layout, &layout->plan->devices[i]);
	for (uint32_t i = 0; i < layout->plan->end_count; i++)
		if (layout->plan->ends[i].owner == layout->owner)
			write_channel(out, layout, i);
	if (hspv_has_control_page(partition))
		write_control(out, layout);
	fputs("\n#endif\n", out);
}

static const struct hspv_partition *choose_partition(const struct system *system)
{
	const struct hspv_partition *found = NULL;
	const struct hspv_plan *plan = &system->plan;

	if (system->options->partition)
		return system_partition(system, system->options->partition);
	for (unsigned int i = 0; i < plan->partition_count; i++) {
		if (plan->partitions[i].owns_remainder)
			continue;
		if (found)
			die("give --partition: it could be %s or %s", found->name,
			    plan->partitions[i].name);
		found = &plan->partitions[i];
	}
	return found ? found : plan->partitions;
}

int command_header(struct system *system, FILE *out)
{
	int status = system_check_partitions(system);
	struct layout layout;

	if (status)
		return status;
	layout_make(&layout, &system->plan,
		    (unsigned int)(choose_partition(system) - system->plan.partitions));
	write_header(out, &layout);
	if (system->options->linker_script)
		layout_write_script(&layout, system->options->linker_script);
	layout_free(&layout);
	return EXIT_SUCCESS;
}
