/* SPDX-License-Identifier: BSD-2-Clause */
/* Linked at 0 with no relocations, so that one binary runs at any address. */
ENTRY(_start)
SECTIONS
{
	. = 0;
	.text : { *(.text.start) *(.text*) }
	.rodata : { *(.rodata* .srodata*) }
	.data : { *(.data* .sdata*) }
	.got : { *(.got*) }
	.rela.dyn : { *(.rela*) }
	.bss : ALIGN(16) { bss_start = .; *(.sbss* .bss*) . = ALIGN(8); bss_end = .; }
	.stacks (NOLOAD) : ALIGN(16) { *(.stacks) }

	/* What an observer reads and writes. It is neither loaded nor cleared at start. */
	.status 0x40000 (NOLOAD) : { *(.status) }

	/DISCARD/ : { *(.dynsym .dynstr .dynamic .hash .gnu.hash .interp .note*) }
}
ASSERT(SIZEOF(.rela.dyn) == 0, "a guest may hold no address in initialised data")
