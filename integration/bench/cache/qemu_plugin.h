/* SPDX-License-Identifier: BSD-2-Clause */
/* What we use of version 4 of QEMU's plugin interface. Debian ships no header for it. */
#ifndef BENCH_QEMU_PLUGIN_H
#define BENCH_QEMU_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PLUGIN_INTERFACE 4
#define PLUGIN_NO_REGISTERS 0
#define PLUGIN_LOADS_AND_STORES 3

struct plugin_block;
struct plugin_instruction;

struct plugin_machine {
	const char *target;
	int oldest_interface, interface;
	bool whole_system;
	int harts, most_harts;
};

struct plugin_value {
	int width;
	union {
		uint8_t u8;
		uint16_t u16;
		uint32_t u32;
		uint64_t u64;
		uint64_t u128[2];
	};
};

/* The plugin defines these two. */
extern int qemu_plugin_version;
int qemu_plugin_install(uint64_t id, const struct plugin_machine *machine, int argc, char **argv);

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id,
					   void (*callback)(uint64_t, struct plugin_block *));
size_t qemu_plugin_tb_n_insns(const struct plugin_block *block);
struct plugin_instruction *qemu_plugin_tb_get_insn(const struct plugin_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct plugin_instruction *instruction);
size_t qemu_plugin_insn_data(const struct plugin_instruction *instruction, void *to, size_t size);
void qemu_plugin_register_vcpu_insn_exec_cb(struct plugin_instruction *instruction,
					    void (*callback)(unsigned int, void *), int registers,
					    void *data);
void qemu_plugin_register_vcpu_mem_cb(struct plugin_instruction *instruction,
				      void (*callback)(unsigned int, uint32_t, uint64_t, void *),
				      int registers, int kinds, void *data);
bool qemu_plugin_mem_is_store(uint32_t access);
unsigned int qemu_plugin_mem_size_shift(uint32_t access);
struct plugin_value qemu_plugin_mem_get_value(uint32_t access);

#endif
