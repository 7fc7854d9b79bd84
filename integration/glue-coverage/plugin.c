/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A QEMU plugin that marks which of the firmware's instructions are run. Its file has a byte for
 * each byte of the firmware, and those that are WANTED become RUN. The file is mapped, so runs add
 * up in it, and a QEMU that is killed loses nothing.
 */
#include <err.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../bench/cache/qemu_plugin.h"

/* As in harness/coverage.py. */
enum {
	WANTED = 1,
	RUN = 2
};

int qemu_plugin_version = PLUGIN_INTERFACE;

static uint8_t *marks;
static uint64_t base, size;

static void on_instruction(unsigned int hart, void *mark)
{
	(void)hart;
	*(uint8_t *)mark = RUN;
}

static void on_translation(uint64_t id, struct plugin_block *block)
{
	(void)id;
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct plugin_instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		uint64_t offset = qemu_plugin_insn_vaddr(instruction) - base;

		if (offset < size && marks[offset] == WANTED)
			qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_instruction,
							       PLUGIN_NO_REGISTERS, &marks[offset]);
	}
}

int qemu_plugin_install(uint64_t id, const struct plugin_machine *machine, int argc, char **argv)
{
	struct stat status;
	int file;

	(void)machine;
	if (argc != 2)
		errx(1, "the coverage plugin takes the firmware's address and a file");
	/* QEMU hands over each as NAME=VALUE. */
	base = strtoull(strchr(argv[0], '=') + 1, NULL, 0);
	file = open(strchr(argv[1], '=') + 1, O_RDWR);
	if (file < 0 || fstat(file, &status))
		err(1, "%s", argv[1]);
	size = (uint64_t)status.st_size;
	marks = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
	if (marks == MAP_FAILED)
		err(1, "%s", argv[1]);
	close(file);
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
