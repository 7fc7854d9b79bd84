/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A QEMU plugin that counts the instructions of all harts, which must share one thread. At each
 * mark of linux/mark-time.c it writes a line: the count in the firmware, and the count elsewhere.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../cache/qemu_plugin.h"

#define MARK 0x5a502013U /* slti zero, zero, 0x5a5 */

int qemu_plugin_version = PLUGIN_INTERFACE;

static uint64_t firmware, firmware_end, inside, outside;
static FILE *out;

static void on_instruction(unsigned int index, void *count)
{
	(void)index;
	++*(uint64_t *)count;
}

static void on_mark(unsigned int index, void *data)
{
	(void)index;
	(void)data;
	if (fprintf(out, "%" PRIu64 " %" PRIu64 "\n", inside, outside) < 0 || fflush(out))
		err(1, "cannot write the counts");
}

static void on_translation(uint64_t id, struct plugin_block *block)
{
	(void)id;
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct plugin_instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		uint64_t pc = qemu_plugin_insn_vaddr(instruction);
		uint32_t code = 0;

		qemu_plugin_insn_data(instruction, &code, sizeof(code));
		qemu_plugin_register_vcpu_insn_exec_cb(
			instruction, code == MARK ? on_mark : on_instruction, PLUGIN_NO_REGISTERS,
			pc >= firmware && pc < firmware_end ? &inside : &outside);
	}
}

int qemu_plugin_install(uint64_t id, const struct plugin_machine *machine, int argc, char **argv)
{
	(void)machine;
	if (argc != 3) {
		warnx("the plugin takes the firmware's start and end, and a file");
		return 1;
	}
	/* QEMU hands over each as NAME=VALUE. */
	firmware = strtoull(strchr(argv[0], '=') + 1, NULL, 0);
	firmware_end = strtoull(strchr(argv[1], '=') + 1, NULL, 0);
	out = fopen(strchr(argv[2], '=') + 1, "w");
	if (!out) {
		warn("%s", argv[2]);
		return 1;
	}
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
