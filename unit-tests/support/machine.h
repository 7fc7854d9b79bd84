/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A fake machine behind struct hspv_port, with a plan made by hand. Hart 0 is parked, "linux" has
 * harts 1 to 3 and "rt" has hart 4.
 */
#ifndef SUPPORT_MACHINE_H
#define SUPPORT_MACHINE_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#include <cmocka.h>

#include "base/text.h"
#include "core/state.h"
#include "support/fake_plic.h"
#include "support/fake_uart.h"

#define PLIC_BASE 0x0c000000UL
#define PLIC_SIZE 0x00210000UL
#define UART_BASE 0x10000000UL
/* 0x100 bytes each, with plain storage behind the first 0x80 and nothing behind the rest. */
#define LINUX_DEVICE 0x10001000UL
#define RT_DEVICE 0x10001100UL
/* These adjoin. */
#define FIRMWARE_RAM 0x80000000UL
#define LINUX_RAM 0x80010000UL
#define LINUX_ROM 0x80020000UL /* Read-only. */
#define RT_RAM 0x80021000UL
#define RAM_END 0x80030000UL
#define LINUX_HOLE 0x90000000UL /* A page that the plan takes for RAM, where nothing answers. */

#define MACHINE_HARTS 5
#define MACHINE_TIMEBASE 1000000U
#define GUEST_PC 0x80010100UL
#define FROM_SUPERVISOR (1UL << 11)
#define GUEST_HANDLER 0x80010200UL /* Where a redirected trap leads. */
#define LW_A0_A1 0x0005a503U
#define SW_A0_A1 0x00a5a023U
#define SB_A0_A1 0x00a58023U
#define INTERRUPT(number) (1UL << 63 | (number)) /* As mcause. */

enum {
	MACHINE_LINUX,
	MACHINE_RT
};
enum {
	PARKED_HART,
	LINUX_HART,
	LINUX_HART_2,
	LINUX_HART_3,
	RT_HART
};
enum plic_layout {
	TWO_CONTEXTS_EACH,
	FIRST_HART_HAS_ONE,
	SUPERVISOR_FIRST,
	PLIC_LAYOUTS
};

typedef bool fake_access(void *state, uint64_t offset, unsigned int width, bool store,
			 uint64_t *value);

struct machine {
	struct hspv_plan plan;
	struct hspv_hart harts[MACHINE_HARTS];
	struct hspv_partition partitions[2];
	uint8_t context_owners[FAKE_PLIC_CONTEXTS];
	struct hspv_port port;
	struct hspv_runtime *runtime;

	struct fake_device {
		struct hspv_range range;
		fake_access *access;
		void *state;
	} bus[16];
	unsigned int device_count;
	atomic_uint accesses;
	uint8_t ram[RAM_END - FIRMWARE_RAM], registers[2][0x80];
	struct fake_plic plic;
	struct fake_uart uart;

	atomic_ulong clock; /* Ticks once whenever it is read. */
	uint32_t instruction;
	uint64_t fetch_cause;
	struct hspv_trap trap; /* As the last fault left it. */
	unsigned int trapped;  /* The hart of the last access fault. */
	/* Traps passed on to the SBI implementation, and back to the guest. */
	unsigned int forwards, redirects;
	struct hspv_pmp_entry pmp[16];
	unsigned int pmp_count;
	struct fake_hart {
		bool started;
		unsigned int kicks;
		uint64_t pc, argument;
	} states[MACHINE_HARTS];
	atomic_uint serves, withdrawals;
	unsigned int resets, reset_type, hart_resets;
	/* Like the PMP, one of each stands for every hart's. There is no Sstc. */
	uint64_t alarm;
	unsigned int pending;
	uint32_t event; /* The last one raised. */
	unsigned int events;
	uint64_t hints, fixed_hints; /* mhint, and the bits of it that ignore writes. */
	uint64_t arena[4096];
};

extern struct machine machine;
/* For port.pager: harts that accept any page table, and are never interrupted while paging. */
extern const struct hspv_pager_port machine_pager;

/* Powers on, with junk in the PLIC, the PMP and RAM. No hart has entered its partition. */
void machine_reset(enum plic_layout layout);
/* The same, and both partitions run. */
void machine_boot(enum plic_layout layout);
/* Boots again without a reset, after a test has changed the plan. */
void machine_reboot(void);
/* A CMocka fixture that boots. */
int machine_setup(void **state);
#define machine_test(test) cmocka_unit_test_setup(test, machine_setup)

void machine_attach(uint64_t base, uint64_t size, fake_access *access, void *state);
/* Plain memory, whose @state is its bytes. */
fake_access machine_storage;
struct hspv_cpu *machine_cpu(unsigned int hart);
void *machine_ram(uint64_t address);

/* @hart traps from S-mode with paging off, and enters the library as the glue does. */
enum hspv_verdict machine_trap(unsigned int hart, struct hspv_regs *regs, uint64_t cause,
			       uint64_t value);
/* @hart takes an access fault on @instruction. */
enum hspv_verdict machine_fault(unsigned int hart, struct hspv_regs *regs, uint64_t satp,
				uint32_t instruction, bool store);
/* A trapped lw or sw with paging off, which must be emulated. */
uint32_t machine_load(unsigned int hart, uint64_t address);
void machine_store(unsigned int hart, uint64_t address, uint32_t value);

/* An SBI call with arguments from a0 on. */
struct sbi_result {
	enum hspv_verdict verdict;
	long error;
	uint64_t value, pc;
};
struct sbi_result machine_ecall(unsigned int hart, uint64_t extension, uint64_t function,
				const uint64_t arguments[6]);
#define sbi(hart, extension, function, ...)                                                        \
	machine_ecall(hart, extension, function, (const uint64_t[6]){ __VA_ARGS__ })

#define assert_console(text) assert_string_equal(fake_uart_take(&machine.uart), text)

#endif
