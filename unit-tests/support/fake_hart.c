/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/fake_hart.h"

#define FIRMWARE_SIZE 0x100000UL

struct fake_csrs csrs;

/* Apart, so that ASan guards the ends of each. */
static uint64_t firmware[FIRMWARE_SIZE / 8], ram[GUEST_SIZE / 8];

void *fake_hart_memory(uint64_t address)
{
	if (address - FIRMWARE_RAM < FIRMWARE_SIZE)
		return (char *)firmware + (address - FIRMWARE_RAM);
	return address - RT_BASE < GUEST_SIZE ? (char *)ram + (address - RT_BASE) : NULL;
}

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	return fake_hart_memory(address + size - 1) ? fake_hart_memory(address) : NULL;
}

static uint64_t fetch(void *context, uint64_t pc, uint32_t *instruction)
{
	(void)context;
	if (pc - GUEST_BASE > GUEST_SIZE - 4)
		return 12;
	memcpy(instruction, (char *)ram + (pc - GUEST_BASE), 4);
	return 0;
}

/* As the SBI implementation delivers a trap, and one that it cannot emulate. */
static void redirect(void *context, struct hspv_regs *regs)
{
	uint64_t status = regs->status;

	(void)context;
	machine.redirects++;
	csrs.values[HSPV_CSR_SEPC] = regs->pc;
	csrs.values[HSPV_CSR_SCAUSE] = machine.trap.cause;
	csrs.values[HSPV_CSR_STVAL] = machine.trap.value;
	regs->status = (status & ~0x22UL) | (status & 2) << 4 | 0x100;
	regs->pc = csrs.values[HSPV_CSR_STVEC]; /* With the mode, as OpenSBI 1.6 leaves it. */
}

static bool take_traps(void *context, uint64_t satp)
{
	(void)context;
	csrs.satp = satp;
	return !csrs.keeps_ecall;
}

static uint64_t change_csr(void *context, enum hspv_csr csr, uint64_t clear, uint64_t set)
{
	uint64_t old = csr == HSPV_CSR_SIP ? machine.pending : csrs.values[csr];

	(void)context;
	assert_true(csr < HSPV_CSR_SIP || (csr < HSPV_CSRS && !clear && !set));
	csrs.values[csr] = ((old & ~clear) | set) & ~csrs.stuck[csr];
	return old;
}

static void set_timer(void *context, uint64_t time)
{
	(void)context;
	csrs.timer = time;
}

static void fence_code(void *context)
{
	(void)context;
	csrs.fences++;
}

void fake_hart_setup(void)
{
	static const struct hspv_machine_port port = { take_traps, change_csr, set_timer,
						       fence_code };

	memset(&csrs, 0, sizeof(csrs));
	memset(csrs.values, 0xa5, sizeof(csrs.values));
	csrs.stuck[HSPV_CSR_SIE] = ~0x2222UL;
	memset(firmware, 0xa5, sizeof(firmware));
	machine.port.map = map;
	machine.port.fetch = fetch;
	machine.port.forward = machine.port.redirect = redirect;
	machine.port.machine = &port;
}

enum hspv_verdict fake_hart_trap(unsigned int hart, struct hspv_regs *regs, uint32_t instruction,
				 uint64_t cause, uint64_t value)
{
	if (regs->pc - GUEST_BASE <= GUEST_SIZE - 4)
		memcpy((char *)ram + (regs->pc - GUEST_BASE), &instruction, 4);
	machine.trap = (struct hspv_trap){ cause, value };
	return hspv_hart_trap(machine_cpu(hart), regs, csrs.satp, &machine.trap);
}
