/* SPDX-License-Identifier: BSD-2-Clause */
/* The linker script that `hspv header` writes. */
#include <inttypes.h>

#include "board.h"
#include "layout.h"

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

		if (hspv_range_has(piece->area.range, layout->entry))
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
		code->name.text, data->name.text, layout->entry, sections);
}

void layout_write_script(const struct layout *layout, const char *path)
{
	const struct piece *code, *data;
	struct blob script;
	FILE *out;

	choose_pieces(layout, &code, &data);
	out = blob_open(&script);
	write_script(out, layout, code, data);
	blob_close(out);
	output_stage(path, script);
}
