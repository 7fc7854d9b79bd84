/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The code between the hart's stvec and an M-mode guest's mtvec. Each stub turns an S-mode cause
 * into the M-mode one and jumps to the guest's handler, with no register and no trap.
 */
#include "base/cause.h"
#include "features/machine_mode/machine.h"

#define MODE UINT64_C(3)
#define VECTORED 1U
#define CAUSE_CODE 0xfU

#define SET_CAUSE_BIT 0x14216073U /* csrsi scause, 2 */
#define JUMP 0x6fU
#define JUMP_REACH (UINT64_C(1) << 20)

/* An illegal instruction if the jump cannot reach, and hspv_machine_trap() then makes it. */
static uint32_t jump(uint64_t distance)
{
	uint32_t bits = (uint32_t)distance;

	if (distance + JUMP_REACH >= 2 * JUMP_REACH)
		return 0;
	return (bits & 0x100000) << 11 | (bits & 0x7fe) << 20 | (bits & 0x800) << 9 |
	       (bits & 0xff000) | JUMP;
}

uint64_t hspv_handler(const struct hspv_machine_hart *hart, uint64_t cause)
{
	uint64_t base = hart->vector & ~MODE;

	return (hart->vector & VECTORED) && cause >> 63 ? base + 4 * (cause & CAUSE_CODE) : base;
}

/* Writes the stub that starts at the word @index, for traps of the M-mode @cause. */
static void write_stub(const struct hspv_machine_hart *hart, uint64_t index, uint64_t cause)
{
	hart->stubs[index] = SET_CAUSE_BIT;
	hart->stubs[index + 1] =
		jump(hspv_handler(hart, cause) - hart->stub_address - 4 * (index + 1));
}

bool hspv_set_vector(struct hspv_machine_hart *hart, uint64_t vector)
{
	uint64_t real = hart->stub_address | (vector & MODE);

	if ((vector & MODE) > VECTORED)
		return false;
	hart->vector = vector;
	if (vector & VECTORED) {
		/*
		 * The hart enters at word 0 for an ecall, and at words 1, 5 and 9 for the software,
		 * timer and external interrupts. The first two have no room for a stub, so they
		 * jump to theirs, at words 2 and 11.
		 */
		hart->stubs[0] = jump(8);
		hart->stubs[1] = jump(40);
		write_stub(hart, 2, HSPV_CAUSE_MACHINE_ECALL);
		write_stub(hart, 5, HSPV_CAUSE_TIMER);
		write_stub(hart, 9, HSPV_CAUSE_EXTERNAL);
		write_stub(hart, 11, HSPV_CAUSE_SOFTWARE);
	} else {
		write_stub(hart, 0, HSPV_CAUSE_MACHINE_ECALL);
	}
	hart->port.fence_code(hart->context);
	(void)hspv_change_csr(hart, HSPV_CSR_STVEC, UINT64_MAX, real);
	return hspv_change_csr(hart, HSPV_CSR_STVEC, 0, 0) == real;
}
