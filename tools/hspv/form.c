/* SPDX-License-Identifier: BSD-2-Clause */
#include "form.h"

#include <ctype.h>
#include <elf.h>
#include <string.h>

/* The bytes of a literal, which may hold NULs. */
#define MAGIC(text) text, sizeof(text) - 1

#define PACKED(name, program) "compressed with " name ", which nothing here unpacks; use " program
#define ARCHIVE(name) name " archive; take the program out of it"
#define FOREIGN(name) "a Linux kernel for " name "; build it with ARCH=riscv"
#define FOREIGN_ELF(name) "an ELF file for " name ", not for RV64; build it with a riscv64 compiler"
#define RECORDS(name, target)                                                                      \
	name " text; give the ELF file, or convert it with objcopy -I " target " -O binary"
#define USE_IMAGE "; give arch/riscv/boot/Image"

/* As instructions, those at offset 0 are illegal or are nothing that a program starts with. */
static const struct signature {
	size_t offset;
	const char *magic;
	size_t length;
	const char *refusal;
} signatures[] = {
	{ 0, MAGIC("\x1f\x8b\x08"), PACKED("gzip", "gunzip") },
	{ 0, MAGIC("\xfd\x37zXZ\0"), PACKED("xz", "unxz") },
	{ 0, MAGIC("\x28\xb5\x2f\xfd"), PACKED("zstd", "unzstd") },
	{ 0, MAGIC("\x04\x22\x4d\x18"), PACKED("lz4", "unlz4") },
	{ 0, MAGIC("\x02\x21\x4c\x18"), PACKED("lz4", "unlz4") }, /* The kernel's legacy frame. */
	{ 0, MAGIC("\x5d\0\0"), PACKED("lzma", "unlzma") },
	{ 0, MAGIC("\x89LZO\0\r\n\x1a\n"), PACKED("lzop", "lzop -d") },
	{ 0, MAGIC("LZIP\1"), PACKED("lzip", "lzip -d") },
	{ 0, MAGIC("\x27\x05\x19\x56"),
	  "a uImage; give the file that it was made from, which dumpimage -o takes out" },
	{ 0, MAGIC("MZ\0\0zimg"), "an EFI zboot kernel, which only UEFI unpacks" USE_IMAGE },
	{ 0, MAGIC("ANDROID!"), "an Android boot image" USE_IMAGE },
	{ 0, MAGIC("UF2\nWQ]\x9e"), "a UF2 file; give the ELF file or the raw binary" },
	{ 0, MAGIC("PK\3\4"), ARCHIVE("a zip") },
	{ 0, MAGIC("7z\xbc\xaf\x27\x1c"), ARCHIVE("a 7z") },
	{ 0, MAGIC("!<arch>\n"), "an ar archive, such as a library or a package; give a program" },
	{ 0, MAGIC("07070"), "a cpio archive; give a program, and this as its --initrd" },
	{ 257, MAGIC("ustar  \0"), ARCHIVE("a tar") },
	{ 257, MAGIC("ustar\0\x30\x30"), ARCHIVE("a tar") },
	{ 56, MAGIC("ARMd"), FOREIGN("arm64") },
	{ 36, MAGIC("\x18\x28\x6f\x01"), FOREIGN("Arm") },
	{ 514, MAGIC("HdrS"), FOREIGN("x86") },
};

struct file {
	const uint8_t *bytes;
	size_t size;
};

static bool has(struct file file, size_t offset, const char *magic, size_t length)
{
	return offset <= file.size && length <= file.size - offset &&
	       !memcmp(file.bytes + offset, magic, length);
}

/* What lies past the end reads as 0. */
static uint32_t byte(struct file file, size_t offset)
{
	return offset < file.size ? file.bytes[offset] : 0;
}

static uint32_t little16(struct file file, size_t offset)
{
	return byte(file, offset) | byte(file, offset + 1) << 8;
}

bool form_is_elf(const uint8_t *bytes, size_t size)
{
	return has((struct file){ bytes, size }, 0, MAGIC(ELFMAG));
}

bool form_is_fit(const uint8_t *bytes, size_t size)
{
	return has((struct file){ bytes, size }, 0, MAGIC("\xd0\x0d\xfe\xed"));
}

static const char *elf_refusal(struct file file)
{
	if (file.size < sizeof(Elf32_Ehdr))
		return "a truncated ELF file; build it again";
	switch (little16(file, offsetof(Elf64_Ehdr, e_machine))) {
	case EM_RISCV:
		return byte(file, EI_CLASS) == ELFCLASS64 ? NULL : FOREIGN_ELF("RV32");
	case EM_386:
	case EM_X86_64:
		return FOREIGN_ELF("x86");
	case EM_ARM:
	case EM_AARCH64:
		return FOREIGN_ELF("Arm");
	default:
		return FOREIGN_ELF("another machine");
	}
}

/* A whole tree with no node named "images". It is not walked, as nothing has vetted it yet. */
static bool is_bare_tree(struct file file)
{
	size_t total =
		byte(file, 4) << 24 | byte(file, 5) << 16 | byte(file, 6) << 8 | byte(file, 7);

	for (size_t at = 0; at < total && total <= file.size; at += 4)
		if (has(file, at, MAGIC("\0\0\0\1images\0")))
			return false;
	return total && total <= file.size;
}

/* Whether the shortest record's worth of hexadecimal digits is at @offset. */
static bool has_record(struct file file, size_t offset)
{
	for (size_t i = 0; i < 8; i++)
		if (!isxdigit((int)byte(file, offset + i)))
			return false;
	return true;
}

/* "MZ" is also an instruction. An image that runs both ways, as Linux's does, jumps next. */
static bool is_only_efi(struct file file)
{
	uint32_t next = little16(file, 2), header = little16(file, 60) | little16(file, 62) << 16;
	bool jumps = (next & 0xe003) == 0xa001 || (next & 0x7f) == 0x6f;

	return has(file, 0, MAGIC("MZ")) && has(file, header, MAGIC("PE\0\0")) && !jumps;
}

const char *form_refusal(const uint8_t *bytes, size_t size)
{
	const struct file file = { bytes, size };

	if (form_is_elf(bytes, size))
		return elf_refusal(file);
	if (form_is_fit(bytes, size))
		return is_bare_tree(file) ? "a device tree, not a FIT; give a program" : NULL;
	for (size_t i = 0; i < sizeof(signatures) / sizeof(*signatures); i++)
		if (has(file, signatures[i].offset, signatures[i].magic, signatures[i].length))
			return signatures[i].refusal;
	if (has(file, 0, MAGIC("BZh")) && has(file, 4, MAGIC("1AY&SY")))
		return PACKED("bzip2", "bunzip2");
	if (byte(file, 0) == ':' && has_record(file, 1))
		return RECORDS("Intel HEX", "ihex");
	if (byte(file, 0) == 'S' && isdigit((int)byte(file, 1)) && has_record(file, 2))
		return RECORDS("S-record", "srec");
	if (is_only_efi(file) && !has(file, 56, MAGIC("RSC\x05")))
		return "an EFI program, which needs UEFI; give U-Boot as the image to start it";
	return NULL;
}
