/* SPDX-License-Identifier: BSD-2-Clause */
ENTRY(relay_start)
PHDRS { code PT_LOAD FLAGS(5); }
SECTIONS
{
	. = 0;
	.text : {
		KEEP(*(.text.start))
		*(.text* .rodata* .srodata*)
		. = ALIGN(8);
		HIDDEN(ports = .);
	} :code
	.data : { *(.data* .sdata* .bss* .sbss* .rela*) }
	/DISCARD/ : { *(.dynsym .dynstr .dynamic .hash .gnu.hash .interp .note*) }
}
ASSERT(SIZEOF(.data) == 0, "the relay runs at any address, and so may have no data")
