/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv header`: a C header and a linker script for a partition that reads no device tree. */
#include <ctype.h>
#include <hspv/control.h>
#include <inttypes.h>
#include <libfdt.h>

#include "board.h"
#include "tool.h"

#define NOTICE "/* Written by `hspv header` for the partition %s. Do not edit. */\n"

struct name {
	char text[80];
};

/* An area that is not a device's window, less the partition's tree. */
struct piece {
	struct hspv_area area;
	struct name name;
};

struct layout {
	const struct hspv_plan *plan;
	const struct hspv_partition *partition;
	unsigned int owner;
	struct hspv_range tree; /* With its margin. */
	struct piece *pieces;
	struct name *stems; /* Of every name given so far. */
	size_t piece_count, stem_count;
};

/* "DEV_" and "/soc/serial@1000" give DEV_SERIAL_0, then DEV_SERIAL_1: no two are alike. */
static struct name make_name(struct layout *layout, const char *prefix, const char *path)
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

static bool is_private_ram(const struct hspv_area *area)
{
	return area->kind == HSPV_AREA_RAM && !area->shared;
}

static void add_piece(struct layout *layout, const struct hspv_area *area, uint64_t base,
		      uint64_t end)
{
	struct piece piece = { .area = *area };

	piece.area.range = hspv_range_common(area->range, (struct hspv_range){ base, end });
	if (hspv_range_empty(piece.area.range))
		return;
	if (is_private_ram(area))
		piece.name = make_name(layout, "RAM", "");
	else
		piece.name = make_name(layout, area->shared ? "SHARED_" : "MMIO_", area->name);
	layout->pieces[layout->piece_count++] = piece;
}

static void make_layout(struct layout *layout, const struct hspv_plan *plan, unsigned int owner)
{
	const struct hspv_partition *partition = &plan->partitions[owner];
	size_t most = 2 * (size_t)partition->area_count;
	struct hspv_range tree = tree_room(partition);

	*layout = (struct layout){
		.plan = plan,
		.partition = partition,
		.owner = owner,
		.tree = tree,
		.pieces = need(calloc(most + 1, sizeof(struct piece))),
		.stems = need(calloc(most + plan->device_count + plan->link_end_count + 1,
				     sizeof(struct name))),
	};
	for (uint32_t i = 0; i < partition->area_count; i++) {
		if (partition->areas[i].kind == HSPV_AREA_DEVICE)
			continue;
		add_piece(layout, &partition->areas[i], 0, tree.base);
		add_piece(layout, &partition->areas[i], tree.end, HSPV_ADDRESS_LIMIT);
	}
}

static void define_address(FILE *out, const char *name, const char *field, uint64_t value)
{
	fprintf(out, "#define HSPV_%s_%s HSPV_UL(0x%" PRIx64 ")\n", name, field, value);
}

static void define_number(FILE *out, const char *name, const char *field, uint64_t value)
{
	fprintf(out, "#define HSPV_%s_%s %" PRIu64 "\n", name, field, value);
}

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

static void write_hart(FILE *out, const struct hspv_plan *plan, const char *name,
		       const struct hspv_hart *hart)
{
	uint64_t base = plan->plic.range.base;

	define_number(out, name, "ID", hart->id);
	if (hart->context == HSPV_NO_CONTEXT)
		return;
	define_number(out, name, "PLIC_CONTEXT", hart->context);
	define_address(out, name, "PLIC_ENABLE", base + 0x2000 + 0x80UL * hart->context);
	define_address(out, name, "PLIC_THRESHOLD", base + 0x200000 + 0x1000UL * hart->context);
	define_address(out, name, "PLIC_CLAIM", base + 0x200004 + 0x1000UL * hart->context);
}

static void write_harts(FILE *out, const struct layout *layout)
{
	const struct hspv_plan *plan = layout->plan;
	unsigned int count = 0;
	char name[24];

	fputs("\n/* The hart that starts at HSPV_ENTRY, then all. SBI HSM starts the others. */\n",
	      out);
	write_hart(out, plan, "BOOT", &plan->harts[layout->partition->boot_hart]);
	for (uint32_t i = 0; i < plan->hart_count; i++) {
		if (plan->harts[i].owner != layout->owner)
			continue;
		snprintf(name, sizeof(name), "HART_%u", count++);
		write_hart(out, plan, name, &plan->harts[i]);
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

static void write_interrupts(FILE *out, const struct layout *layout)
{
	unsigned int count = 0;

	fputs("\n/* The PLIC, and the sources that this partition owns. */\n", out);
	define_address(out, "PLIC", "BASE", layout->plan->plic.range.base);
	fputs("#define HSPV_PLIC_PRIORITY(source) (HSPV_PLIC_BASE + 4 * (source))\n"
	      "#define HSPV_SOURCES",
	      out);
	for (unsigned int source = 1; source < HSPV_MAX_SOURCES; source++)
		if (hspv_partition_has_source(layout->partition, source))
			fprintf(out, "%s %u", count++ ? "," : "", source);
	fputc('\n', out);
	define_number(out, "SOURCE", "COUNT", count);
}

static void write_device(FILE *out, struct layout *layout, const struct hspv_device *device)
{
	const void *tree = layout->partition->tree;
	int node = fdt_path_offset(tree, device->path);
	uint32_t clock = board_u32(tree, node, "clock-frequency", 0);
	struct name name = make_name(layout, "DEV_", device->path);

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
			define_number(out, name.text, field_name("SOURCE", i).text,
				      device->sources[i]);
	}
	define_number(out, name.text, "REG_SHIFT", board_u32(tree, node, "reg-shift", 0));
	if (clock)
		define_number(out, name.text, "CLOCK_HZ", clock);
	define_number(out, name.text, "MEDIATED", device->mediated);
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

static void write_link(FILE *out, struct layout *layout, uint32_t index)
{
	const struct hspv_link_end *end = &layout->plan->link_ends[index];
	struct name name = make_name(layout, "LINK_", end->name);

	fputs("\n/* A link: a 16550 UART with byte registers. */\n", out);
	define_string(out, name.text, "PEER", link_peer(layout->plan, index));
	define_range(out, name.text, 0,
		     (struct hspv_range){ end->base, end->base + HSPV_LINK_SIZE });
	define_number(out, name.text, "SOURCE", end->source);
	define_number(out, name.text, "CONSOLE", end->console);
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
		partition->name, partition->name, partition->entry);
	define_number(out, "TIMEBASE", "HZ", layout->plan->timebase);
	write_harts(out, layout);
	write_memory(out, layout);
	write_interrupts(out, layout);
	for (uint32_t i = 0; i < layout->plan->device_count; i++)
		if (layout->plan->devices[i].owner == layout->owner)
			write_device(out, layout, &layout->plan->devices[i]);
	for (uint32_t i = 0; i < layout->plan->link_end_count; i++)
		if (layout->plan->link_ends[i].owner == layout->owner)
			write_link(out, layout, i);
	if (hspv_has_control_page(partition))
		write_control(out, layout);
	fputs("\n#endif\n", out);
}

static const char sections[] =
	"__stack_size = DEFINED(__stack_size) ? __stack_size : 0x4000;\n\n"
	"PHDRS\n{\n\tcode PT_LOAD FLAGS(5);\n\tdata PT_LOAD FLAGS(6);\n}\n\n"
	"SECTIONS\n{\n"
	"\t.text __entry : { KEEP(*(.text.start)) *(.text .text.*) } > CODE :code\n"
	"\t.rodata : { *(.rodata .rodata.* .srodata .srodata.*) } > CODE\n"
	"\t.data : ALIGN(16) {\n"
	"\t\t*(.data .data.* .got .got.*)\n"
	"\t\t__global_pointer$ = . + 0x800;\n"
	"\t\t*(.sdata .sdata.*)\n"
	"\t} > DATA :data\n"
	"\t.bss (NOLOAD) : ALIGN(16) {\n"
	"\t\t__bss_start = .;\n"
	"\t\t*(.sbss .sbss.* .bss .bss.* COMMON)\n"
	"\t\t. = ALIGN(16);\n"
	"\t\t__bss_end = .;\n"
	"\t} > DATA :data\n"
	"\t.stack (NOLOAD) : { . += __stack_size; . = ALIGN(16); __stack_top = .; } > DATA :data\n"
	"\t__heap_start = __stack_top;\n"
	"\t__heap_end = ORIGIN(DATA) + LENGTH(DATA);\n"
	"\t/DISCARD/ : { *(.note .note.* .eh_frame .eh_frame_hdr) }\n"
	"}\n\n"
	"ASSERT(_start == __entry, \"_start must come first in the section .text.start\")\n";

static bool holds_data(const struct piece *piece)
{
	return is_private_ram(&piece->area) && (piece->area.rights & HSPV_W);
}

/* Code goes where the partition starts. Data follows it, unless that memory is read-only. */
static void choose_pieces(const struct layout *layout, const struct piece **code,
			  const struct piece **data)
{
	*code = *data = NULL;
	for (size_t i = layout->piece_count; i--;) {
		const struct piece *piece = &layout->pieces[i];

		if (hspv_range_has(piece->area.range, layout->partition->entry))
			*code = piece;
		if (holds_data(piece))
			*data = piece;
	}
	if (*code && holds_data(*code))
		*data = *code;
	if (!*code || !*data)
		refuse("%s has no room for %s beside the %" PRIu64 " KiB kept for its device tree; "
		       "give it more RAM",
		       layout->partition->name, *code ? "writable data" : "code at its entry",
		       hspv_range_size(layout->tree) / KIB);
}

static void write_script(FILE *out, const struct layout *layout, const struct piece *code,
			 const struct piece *data)
{
	fprintf(out, NOTICE "OUTPUT_ARCH(riscv)\nENTRY(_start)\n\nMEMORY\n{\n",
		layout->partition->name);
	for (size_t i = 0; i < layout->piece_count; i++) {
		const struct piece *piece = &layout->pieces[i];

		fprintf(out, "\t%s : ORIGIN = 0x%" PRIx64 ", LENGTH = 0x%" PRIx64 "\n",
			piece->name.text, piece->area.range.base,
			hspv_range_size(piece->area.range));
	}
	fprintf(out,
		"}\n\nREGION_ALIAS(\"CODE\", %s)\nREGION_ALIAS(\"DATA\", %s)\n\n"
		"__entry = 0x%" PRIx64 ";\n%s",
		code->name.text, data->name.text, layout->partition->entry, sections);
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
	const struct piece *code, *data;
	struct layout layout;
	struct blob script;

	if (status)
		return status;
	make_layout(&layout, &system->plan,
		    (unsigned int)(choose_partition(system) - system->plan.partitions));
	write_header(out, &layout);
	if (system->options->linker_script) {
		FILE *stream;

		choose_pieces(&layout, &code, &data);
		stream = blob_open(&script);
		write_script(stream, &layout, code, data);
		blob_close(stream);
		output_write(system->options->linker_script, script.data, script.size);
		free(script.data);
	}
	free(layout.pieces);
	free(layout.stems);
	return EXIT_SUCCESS;
}
