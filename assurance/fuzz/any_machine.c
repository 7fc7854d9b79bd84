/* SPDX-License-Identifier: BSD-2-Clause */
#include "any_machine.h"

#include <stdlib.h>

#include "fuzz.h"
#include "support/pmp_model.h"

#define MAX_ACCESSES 30000
#define MAX_MAPPED (1U << 20)

jmp_buf any_machine_tired;
uint32_t any_machine_instruction;

static struct {
	struct cell {
		uint64_t address, value;
	} cells[251]; /* The last writes. */
	void *mapped[16];
	unsigned int mapped_count, accesses;
	uint64_t clock, csrs[HSPV_CSRS];
	struct pmp_model pmp;
} any;

static struct cell *cell_at(uint64_t address, unsigned int width)
{
	require(width == 1 || width == 2 || width == 4 || width == 8);
	if (++any.accesses > MAX_ACCESSES)
		longjmp(any_machine_tired, 1);
	return &any.cells[address % HSPV_COUNT(any.cells)];
}

/* An IOMMU has every capability in its first register, and a 16550 is always ready to send. */
static bool read_any(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	const struct cell *cell = cell_at(address, width);

	(void)context;
	*value = cell->address == address	       ? cell->value
		 : width == 8 && address % 0x1000 == 0 ? UINT64_MAX
		 : width == 1			       ? 0x20
						       : 0;
	return true;
}

static bool write_any(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	(void)context;
	*cell_at(address, width) = (struct cell){ address, value };
	return true;
}

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context, (void)address;
	if (!size || size > MAX_MAPPED || any.mapped_count == HSPV_COUNT(any.mapped))
		return NULL;
	return any.mapped[any.mapped_count++] = calloc(size, 1);
}

static uint64_t fetch(void *context, uint64_t pc, uint32_t *instruction)
{
	(void)context, (void)pc;
	*instruction = any_machine_instruction;
	return 0;
}

static uint64_t now(void *context)
{
	(void)context;
	return any.clock += 1000;
}

static uint64_t change_csr(void *context, enum hspv_csr csr, uint64_t clear, uint64_t set)
{
	uint64_t old = any.csrs[csr];

	(void)context;
	any.csrs[csr] = (old & ~clear) | set;
	return old;
}

/* The operations that do nothing, by their types. */
#pragma clang diagnostic ignored "-Wunused-parameter"
/* clang-format off */
/* NOLINTBEGIN(misc-unused-parameters) */
static void nothing(void *context) {}
static void with_number(void *context, uint64_t number) {}
static bool agree(void *context, uint64_t number) { return true; }
static bool never(void *context) { return false; }
static long start(void *context, uint64_t hart_id, uint64_t pc, uint64_t argument) { return 0; }
static void set_pending(void *context, unsigned int bit, bool pending) {}
static void raise_event(void *context, uint32_t event) {}
static uint64_t set_hints(void *context, uint64_t bits) { return bits; }
static void put(void *context, char byte) {}
static void fence(void *context, bool code) {}
static void pass_on(void *context, struct hspv_regs *regs) {}
static uint32_t claim(void *context) { return 2; }
/* NOLINTEND(misc-unused-parameters) */
/* clang-format on */

const struct hspv_port *any_machine_reset(void)
{
	static const struct hspv_pager_port pager = { agree, never, fence, NULL };
	static const struct hspv_machine_port machine = { agree, change_csr, with_number, nothing };
	static const struct hspv_imsic_port imsic = { claim, with_number, nothing };
	static struct hspv_port port = { .read = read_any,
					 .write = write_any,
					 .map = map,
					 .fetch = fetch,
					 .now = now,
					 .kick = with_number,
					 .serve = nothing,
					 .hart_start = start,
					 .hart_withdraw = nothing,
					 .hart_reset = nothing,
					 .set_alarm = with_number,
					 .set_guest_timer = agree,
					 .set_pending = set_pending,
					 .raise_event = raise_event,
					 .set_hints = set_hints,
					 .flush_tlb = nothing,
					 .console_put = put,
					 .pager = &pager,
					 .forward = pass_on,
					 .redirect = pass_on,
					 .machine = &machine,
					 .imsic = &imsic };

	hspv_for_each(mapping, any.mapped, any.mapped_count)
		free(*mapping);
	memset(&any, 0, sizeof(any));
	any.pmp = pmp_model_make(HSPV_MAX_PMP_ENTRIES, 4);
	port.pmp = pmp_model_port(&any.pmp);
	return &port;
}
