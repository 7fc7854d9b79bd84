/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A QEMU plugin for microchip-icicle-kit, with the argument out=FOLDER. It records every store to
 * the cache controller, and each hart's accesses in its first pass through each marked section.
 * Addresses are taken as physical, so the guests must leave paging off.
 */
#include <err.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "qemu_plugin.h"
#include "trace.h"

#define CONTROLLER 0x02010000U
#define CONTROLLER_SIZE 0x1000U
/* "slti zero, zero, SECTION" */
#define MARK 0x00002013U
#define MARK_SHIFT 20
#define SECTIONS 32U

/* Each has a thread of its own in QEMU. */
struct hart {
	_Alignas(64) FILE *trace;
	uint32_t sections_seen;
	uint64_t code_line;
	uint16_t instructions;
};

int qemu_plugin_version = PLUGIN_INTERFACE;

static struct hart harts[TRACE_HARTS];
static char *folder;
static FILE *registers;

static FILE *create(const char *name)
{
	char path[PATH_MAX];
	FILE *file = NULL;

	if (snprintf(path, sizeof(path), "%s/%s", folder, name) < (int)sizeof(path))
		file = fopen(path, "wb");
	if (!file)
		err(1, "cannot create %s in %s", name, folder);
	return file;
}

static void record(struct hart *hart, uint64_t line, bool fetch)
{
	struct trace_access access = { (uint32_t)line, hart->instructions, fetch };

	if (line > UINT32_MAX)
		errx(1, "an address is too high for a trace");
	/* The parentheses avoid glibc's macro, which the analyser cannot follow. */
	if ((fwrite_unlocked)(&access, sizeof(access), 1, hart->trace) != 1)
		err(1, "cannot write a trace");
	hart->instructions = 0;
}

static void on_mark(unsigned int index, void *data)
{
	struct hart *hart = &harts[index];
	unsigned int section = (unsigned int)(uintptr_t)data;
	char name[32];

	if (hart->trace && fclose(hart->trace))
		err(1, "cannot write a trace");
	*hart = (struct hart){ .sections_seen = hart->sections_seen };
	if (!section || hart->sections_seen >> section & 1)
		return;
	hart->sections_seen |= 1U << section;
	snprintf(name, sizeof(name), "%u.%u", index, section);
	hart->trace = create(name);
}

static void on_instruction(unsigned int index, void *data)
{
	struct hart *hart = &harts[index];
	uint64_t line = (uintptr_t)data;

	if (!hart->trace)
		return;
	if (hart->instructions < UINT16_MAX)
		hart->instructions++;
	if (line != hart->code_line)
		record(hart, line, true);
	hart->code_line = line;
}

/* Flushed at once, since the emulator is killed and never exits. */
static void record_write(uint64_t offset, uint32_t access)
{
	struct plugin_value value = qemu_plugin_mem_get_value(access);
	unsigned int shift = qemu_plugin_mem_size_shift(access);
	const uint64_t by_shift[] = { value.u8, value.u16, value.u32, value.u64 };
	struct trace_write write = { (uint32_t)offset, 1U << shift, by_shift[shift & 3] };

	if (fwrite(&write, sizeof(write), 1, registers) != 1 || fflush(registers))
		err(1, "cannot record a register write");
}

/* QEMU calls this after the access, so not for one that the PMP refused. */
static void on_access(unsigned int index, uint32_t access, uint64_t address, void *data)
{
	(void)data;
	if (address - CONTROLLER < CONTROLLER_SIZE) {
		if (qemu_plugin_mem_is_store(access))
			record_write(address - CONTROLLER, access);
	} else if (harts[index].trace) {
		record(&harts[index], address >> TRACE_LINE_SHIFT, false);
	}
}

static void on_translation(uint64_t id, struct plugin_block *block)
{
	(void)id;
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct plugin_instruction *instruction = qemu_plugin_tb_get_insn(block, i);
		uintptr_t line = qemu_plugin_insn_vaddr(instruction) >> TRACE_LINE_SHIFT, section;
		uint32_t code = 0;

		qemu_plugin_insn_data(instruction, &code, sizeof(code));
		section = code >> MARK_SHIFT;
		if ((code & ((1U << MARK_SHIFT) - 1)) == MARK && section < SECTIONS)
			qemu_plugin_register_vcpu_insn_exec_cb(
				instruction, on_mark, PLUGIN_NO_REGISTERS, (void *)section);
		else
			qemu_plugin_register_vcpu_insn_exec_cb(instruction, on_instruction,
							       PLUGIN_NO_REGISTERS, (void *)line);
		qemu_plugin_register_vcpu_mem_cb(instruction, on_access, PLUGIN_NO_REGISTERS,
						 PLUGIN_LOADS_AND_STORES, NULL);
	}
}

int qemu_plugin_install(uint64_t id, const struct plugin_machine *machine, int argc, char **argv)
{
	if (machine->most_harts > (int)TRACE_HARTS) {
		warnx("the tracing plugin knows at most %u harts", TRACE_HARTS);
		return 1;
	}
	if (argc != 1 || strncmp(argv[0], "out=", 4) != 0) {
		warnx("the tracing plugin takes one argument, out=FOLDER");
		return 1;
	}
	folder = strdup(argv[0] + 4);
	if (!folder)
		return 1;
	registers = create("registers");
	qemu_plugin_register_vcpu_tb_trans_cb(id, on_translation);
	return 0;
}
