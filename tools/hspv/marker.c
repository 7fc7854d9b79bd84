/* SPDX-License-Identifier: BSD-2-Clause */
/* An ELF file of one byte, by which QEMU learns the next stage's address. */
#include <elf.h>
#include <endian.h>
#include <stddef.h>

#include "emulator.h"
#include "host.h"
#include "image.h"

void emulator_write_marker(const struct images *images, uint64_t address, const char *path)
{
	struct marker {
		Elf64_Ehdr header;
		Elf64_Phdr load;
		uint8_t byte;
	} marker = {
		.header = { .e_ident = { ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64,
					 ELFDATA2LSB, EV_CURRENT },
			    .e_type = htole16(ET_EXEC),
			    .e_machine = htole16(EM_RISCV),
			    .e_version = htole32(EV_CURRENT),
			    .e_entry = htole64(address),
			    .e_phoff = htole64(offsetof(struct marker, load)),
			    .e_ehsize = htole16(sizeof(Elf64_Ehdr)),
			    .e_phentsize = htole16(sizeof(Elf64_Phdr)),
			    .e_phnum = htole16(1) },
		.load = { .p_type = htole32(PT_LOAD),
			  .p_offset = htole64(offsetof(struct marker, byte)),
			  .p_vaddr = htole64(address),
			  .p_paddr = htole64(address),
			  .p_filesz = htole64(1),
			  .p_memsz = htole64(1) },
	};

	for (size_t i = 0; i < images->count; i++) {
		const struct segment *segment = &images->segments[i];

		if (address - segment->range.base < segment->size)
			marker.byte = segment->bytes[address - segment->range.base];
	}
	output_write(path, &marker, offsetof(struct marker, byte) + 1);
}
