/* SPDX-License-Identifier: BSD-2-Clause */
/* The kernel runs only at the start of the board's RAM, where a reset leads. */
ENTRY(_start)
SECTIONS
{
	. = 0x80000000;
	.text : { *(.text.start) *(.text*) }
	.rodata : { text_end = .; *(.rodata* .srodata*) }
	/* QEMU is slow to store to a page that holds code. */
	.data : ALIGN(4096) { *(.data* .sdata*) }
	.bss : ALIGN(16) { bss_start = .; *(.sbss* .bss*) . = ALIGN(8); bss_end = .; }
	.stacks (NOLOAD) : ALIGN(16) { *(.stacks) }
	/DISCARD/ : { *(.note*) }
}
