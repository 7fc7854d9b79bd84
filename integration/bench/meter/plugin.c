/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A QEMU plugin that counts each hart's instructions in the firmware, which under -icount their
 * own counters cannot tell apart. It writes a line for every amoadd.w, since that takes a ticket
 * lock or marks a step, and for every store of OpenSBI's spin_unlock(). The first mark starts it.
 *
 *	hart, pc, the pc of the last jump, address, the count of each hart
 *
 * A second file gets a 32-bit word for each counted instruction: its offset, above its hart's byte.
 */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../cache/qemu_plugin.h"

#define HARTS 5
#define PLUGIN_READS_REGISTERS 1
#define AMOADD_W 0x0000202fU
#define AMOADD_W_MASK 0xf800707fU

enum {
	FIRMWARE,
	FIRMWARE_END,
	UNLOCK,
	UNLOCK_END,
	BOUNDS
};

/* The start of GLib's GArray and GByteArray. QEMU has the library loaded. */
struct array {
	void *data;
	unsigned int length;
};

struct plugin_register {
	void *handle;
	const char *name, *feature;
};

struct array *g_byte_array_new(void);
struct array *g_byte_array_set_size(struct array *array, unsigned int length);
struct array *qemu_plugin_get_registers(void);
int qemu_plugin_read_register(void *handle, struct array *bytes);
void qemu_plugin_register_vcpu_tb_exec_cb(struct plugin_block *block,
					  void (*callback)(unsigned int, void *), int registers,
					  void *data);

int qemu_plugin_version = PLUGIN_INTERFACE;

static struct {
	uint64_t count, pc, jump;
} harts[HARTS];
static uint64_t bounds[BOUNDS];
static FILE *out, *trace;
static bool started;
static unsigned int hart;

static bool in_firmware(uintptr_t pc)
{
	return pc >= bounds[FIRMWARE] && pc < bounds[FIRMWARE_END];
}

static void *find_register(const char *name)
{
	const struct array *all = qemu_plugin_get_registers();
	const struct plugin_register *registers = all->data;

	for (unsigned int i = 0; i < all->length; i++)
		if (!strcmp(registers[i].name, name))
			return registers[i].handle;
	errx(1, "QEMU shows no register %s", name);
}

/* With all harts on one thread, QEMU 10.0's index is that of the hart that translated the block. */
static void on_block(unsigned int index, void *data)
{
	static struct array *bytes;
	static void *mhartid;

	(void)index;
	(void)data;
	if (!started)
		return;
	if (!bytes) {
		bytes = g_byte_array_new();
		mhartid = find_register("mhartid");
	}
	if (qemu_plugin_read_register(mhartid, g_byte_array_set_size(bytes, 0)) <= 0)
		errx(1, "cannot read mhartid");
	hart = *(const uint8_t *)bytes->data % HARTS;
}

static void on_instruction(unsigned int index, void *pc)
{
	uint32_t word = (uint32_t)((uintptr_t)pc - bounds[FIRMWARE]) << 8 | hart;

	(void)index;
	if (!started)
		return;
	(void)fwrite(&word, sizeof(word), 1, trace);
	if ((uintptr_t)pc - harts[hart].pc > 4)
		harts[hart].jump = harts[hart].pc;
	harts[hart].pc = (uintptr_t)pc;
	harts[hart].count++;
}

static void on_access(unsigned int index, uint32_t access, uint64_t address, void *pc)
{
	(void)index;
	started = started || !in_firmware((uintptr_t)pc);
	if (!started || !qemu_plugin_mem_is_store(access))
		return;
	if (fflush(trace) || ferror(trace))
		err(1, "cannot write the meter's trace");
	(void)fprintf(out, "%u %" PRIuPTR " %" PRIu64 " %" PRIu64, hart, (uintptr_t)pc,
		      harts[hart].jump, address);
	for (size_t i = 0; i < HARTS; i++)
		(void)fprintf(out, " %" PRIu64, harts[i].count);
	if (fputc('\n', out) == EOF || fflush(out))
		err(1, "cannot write the meter's log");
}

static void on_translation(uint64_t id, struct plugin_block *block)
{
	(void)id;
	qemu_plugin_register_vcpu_tb_exec_cb(block, on_block, PLUGIN_READS_REGISTERS, NULL);
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct plugin_instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		uintptr_t pc = qemu_plugin_insn_vaddr(instruction);
		uint32_t code = 0;

		qemu_plugin_insn_data(instruction, &code, sizeof(code));
		if (in_firmware(pc))
			qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_instruction,
							       PLUGIN_NO_REGISTERS, (void *)pc);
		if ((code & AMOADD_W_MASK) == AMOADD_W ||
		    (pc >= bounds[UNLOCK] && pc < bounds[UNLOCK_END]))
			qemu_plugin_register_vcpu_mem_cb(instruction, on_access,
							 PLUGIN_NO_REGISTERS,
							 PLUGIN_LOADS_AND_STORES, (void *)pc);
	}
}

int qemu_plugin_install(uint64_t id, const struct plugin_machine *machine, int argc, char **argv)
{
	if (machine->most_harts > HARTS || argc != BOUNDS + 2) {
		warnx("the meter takes at most %d harts, %d addresses and two files", HARTS,
		      BOUNDS);
		return 1;
	}
	/* QEMU hands over each as NAME=VALUE. */
	for (size_t i = 0; i < BOUNDS; i++)
		bounds[i] = strtoull(strchr(argv[i], '=') + 1, NULL, 0);
	out = fopen(strchr(argv[BOUNDS], '=') + 1, "w");
	trace = fopen(strchr(argv[BOUNDS + 1], '=') + 1, "w");
	if (!out || !trace) {
		warn("%s or %s", argv[BOUNDS], argv[BOUNDS + 1]);
		return 1;
	}
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
