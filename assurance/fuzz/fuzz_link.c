/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * "linux" on hart 1 and "rt" on hart 3 use a link and its interrupts, and go down and up. Bytes
 * arrive once and in order, each end's registers are its own, and data that waits interrupts. A
 * third partition, on hart 2, gets nothing but faults.
 */
#include "core/module.h"
#include "core/virq.h"
#include "drivers/plic/registers.h"
#include "fuzz.h"
#include "snapshot.h"

/* clang-format off */
#define SYSTEM \
	"&config {" REGION("third_ram", "base = <0 0x92000000>; order = <24>;") \
	INSTANCE("third", "possible-harts = <&cpu2>; regions = <&third_ram 0x38>;") \
	"link { compatible = \"hspv,link\"; hspv,ends = <&linux &rt>; }; };"
/* clang-format on */
#define OUTSIDER 2
#define FIFO 1024U

extern const struct hspv_module_ops hspv_links_module;

const char *const fuzz_goals[] = { "received", "full", "denied", NULL };

enum {
	RBR,
	IER,
	IIR,
	LCR,
	MCR,
	LSR,
	MSR,
	SCR
};

static const unsigned int harts[] = { 1, 3 };
static struct end {
	uint8_t registers[8], divisor[2], queue[FIFO];
	unsigned int first, count;
	bool down;
} ends[2];

static bool trap(unsigned int hart, uint64_t address, unsigned int log_width, bool store,
		 uint64_t *value)
{
	struct hspv_regs regs = { .x = { [10] = *value, [11] = address } };
	uint32_t instruction = ((store ? SW_A0_A1 : LW_A0_A1) & ~0x7000U) | log_width << 12;
	bool done = machine_fault(hart, &regs, 0, instruction, store) == HSPV_RESUME;

	*value = regs.x[10];
	return done;
}

static bool access_byte(unsigned int side, uint64_t offset, bool store, uint8_t *byte)
{
	uint64_t value = *byte;
	bool done = trap(harts[side], soc.t->plan.link_ends[side].base + offset, 0, store, &value);

	*byte = (uint8_t)value;
	return done;
}

static bool shows_data(const struct end *end)
{
	return end->count && (end->registers[MCR] & 3) != 1; /* DTR without RTS holds it back. */
}

static void write_register(unsigned int side, uint64_t offset, uint8_t value)
{
	struct end *end = &ends[side], *peer = &ends[!side];

	require(access_byte(side, offset, true, &value));
	if (offset <= IER && (end->registers[LCR] & 0x80))
		end->divisor[offset] = value;
	else if (offset == RBR && peer->count == FIFO)
		fuzz_reached("full");
	else if (offset == RBR && !end->down && !peer->down)
		peer->queue[(peer->first + peer->count++) % FIFO] = value;
	else if (offset == IIR && (value & 2))
		end->count = 0;
	else if (offset <= SCR)
		end->registers[offset] = offset == IER ? value & 0xf : value;
}

static void read_register(unsigned int side, uint64_t offset)
{
	struct end *end = &ends[side], *peer = &ends[!side];
	uint8_t value = 0;

	require(access_byte(side, offset, false, &value));
	if (offset <= IER && (end->registers[LCR] & 0x80)) {
		require(value == end->divisor[offset]);
	} else if (offset == RBR && end->count) {
		require(value == end->queue[end->first++ % FIFO]);
		end->count--;
		fuzz_reached("received");
	} else if (offset == IIR) {
		require(((value & 0xf) == 4) == ((end->registers[IER] & 1) && shows_data(end)));
	} else if (offset == LSR) {
		require((value & 1) == shows_data(end));
		require(!(value & 0x20) == (peer->count + 16 > FIFO));
	} else if (offset == MSR) {
		require(!(value & 0x80) || !peer->down);
	} else {
		require(value == (offset == RBR || offset > SCR ? 0 : end->registers[offset]));
	}
}

static void toggle(unsigned int side)
{
	struct hspv_cpu *cpu = machine_cpu(harts[side]);
	void *state = hspv_module_state(machine.runtime, &hspv_links_module);
	struct end *end = &ends[side];

	require(!(end->down ? hspv_links_module.connect(cpu, state)
			    : hspv_links_module.disconnect(cpu, state, cpu->hart->owner)));
	end->down = !end->down;
	end->count = 0;
	memset(end->registers, 0, sizeof(end->registers));
	memset(end->divisor, 0, sizeof(end->divisor));
}

/* On either end's source: it claims no source but its own, and sets no priority but its own. */
static void use_plic(struct input *in, unsigned int side)
{
	uint64_t choice = take(in, 1), source = soc.t->plan.link_ends[choice & 1].source;
	uint16_t context = machine_cpu(harts[side])->hart->context;
	const uint64_t offsets[] = { 4 * source, hspv_plic_enable(context) + source / 32 * 4,
				     hspv_plic_context(context) + HSPV_PLIC_CLAIM,
				     hspv_plic_context(context),
				     HSPV_PLIC_PENDING + source / 32 * 4 };
	const uint64_t values[] = { 0, 1, source, UINT32_MAX };
	const struct hspv_virq *other = machine_cpu(harts[!side])->guest->virqs;
	uint64_t which = choice / 4 % HSPV_COUNT(offsets), value = take_near(in, values, 4);
	const void *claimant = other->claimant;
	unsigned int priority = other->priority;
	bool store = choice & 2;

	if (trap(harts[side], PLIC_BASE + offsets[which], 2, store, &value) && which == 2 && !store)
		require(!value || value == soc.t->plan.link_ends[side].source);
	require(other->claimant == claimant && other->priority == priority);
	require(!machine.plic.priority[source]);
}

static void step(struct input *in)
{
	uint64_t choice = take(in, 1), offset = choice / 2 % 8, value = take(in, 1);
	uint64_t base = soc.t->plan.link_ends[0].base;
	unsigned int side = choice & 1;

	switch (choice / 16) {
	case 0:
		toggle(side);
		break;
	case 1: /* To fill the FIFO. */
		for (uint64_t i = 0; i < (value % 64 == 63 ? 8 * value : value % 16); i++)
			write_register(side, RBR, (uint8_t)(i + value));
		break;
	case 2:
		require(!trap(side ? OUTSIDER : harts[0], base + offset,
			      (unsigned int)(side ? value % 4 : 1 + value % 3), value & 4, &value));
		fuzz_reached("denied");
		break;
	case 3:
		write_register(side, value, (uint8_t)take(in, 1));
		read_register(side, value);
		break;
	case 4:
	case 5:
	case 6:
		use_plic(in, side);
		break;
	default:
		if (choice & 16)
			write_register(side, offset, (uint8_t)value);
		else
			read_register(side, offset);
	}
}

void fuzz_one(struct input *in)
{
	if (!machine.runtime) {
		soc_setup(NULL);
		soc_boot(SYSTEM);
		snapshot_take();
	}
	snapshot_restore();
	memset(ends, 0, sizeof(ends));
	while (in->size) {
		step(in);
		for (unsigned int side = 0; side < 2; side++) {
			bool line = machine_cpu(harts[side])->guest->virqs->level;

			require(line || !(ends[side].registers[IER] & 1) ||
				!shows_data(&ends[side]));
			require(!line || ends[side].registers[IER]);
		}
		require(!machine.states[OUTSIDER].kicks && !machine_cpu(OUTSIDER)->stale);
	}
}
