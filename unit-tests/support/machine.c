/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/machine.h"

#define JUNK 0xa5

struct machine machine;

#define AREA(first, last, who, what, may, trapped)                                                 \
	{                                                                                          \
		.range = { first, last }, .name = "", .owner = (who), .kind = HSPV_AREA_##what,    \
		.rights = (may), .mediated = (trapped)                                             \
	}

/* Linux's, rt's, then the firmware's. */
static struct hspv_area areas[] = {
	AREA(LINUX_DEVICE, RT_DEVICE, MACHINE_LINUX, DEVICE, HSPV_RW, true),
	AREA(LINUX_RAM, LINUX_ROM, MACHINE_LINUX, RAM, HSPV_RWX, false),
	AREA(LINUX_ROM, RT_RAM, MACHINE_LINUX, RAM, HSPV_R, false),
	AREA(LINUX_HOLE, LINUX_HOLE + 0x1000, MACHINE_LINUX, RAM, HSPV_RW, false),
	AREA(RT_DEVICE, RT_DEVICE + 0x7c, MACHINE_RT, MMIO, HSPV_R, true),
	AREA(RT_RAM, RAM_END, MACHINE_RT, RAM, HSPV_RWX, false),
	AREA(PLIC_BASE, PLIC_BASE + PLIC_SIZE, HSPV_FIRMWARE, MMIO, 0, false),
	AREA(FIRMWARE_RAM, LINUX_RAM, HSPV_FIRMWARE, RAM, 0, false),
};

static struct hspv_pmp_entry planned_pmp[2][2] = {
	{ { LINUX_RAM >> 2, HSPV_PMP_OFF }, { LINUX_ROM >> 2, HSPV_PMP_TOR | HSPV_RWX } },
	{ { RT_RAM >> 2, HSPV_PMP_OFF }, { RAM_END >> 2, HSPV_PMP_TOR | HSPV_RWX } },
};

bool machine_storage(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	if (store)
		memcpy((uint8_t *)state + offset, value, width);
	else
		memcpy(value, (uint8_t *)state + offset, width);
	return true;
}

static bool bus_access(uint64_t address, unsigned int width, bool store, uint64_t *value)
{
	assert_int_equal(address % width, 0);
	machine.accesses++;
	hspv_for_each(device, machine.bus, machine.device_count)
		if (hspv_range_has(device->range, address))
			return device->access(device->state, address - device->range.base, width,
					      store, value);
	return false;
}

static bool port_read(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	(void)context;
	*value = 0;
	return bus_access(address, width, false, value);
}

static bool port_write(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	(void)context;
	return bus_access(address, width, true, &value);
}

static uint64_t port_fetch(void *context, uint64_t pc, uint32_t *instruction)
{
	const struct machine *self = context;

	assert_int_equal(pc, GUEST_PC);
	*instruction = self->instruction;
	return self->fetch_cause;
}

static uint64_t port_now(void *context)
{
	return ((struct machine *)context)->clock++;
}

static void port_kick(void *context, uint64_t hart)
{
	((struct machine *)context)->states[hart].kicks++;
}

static void port_serve(void *context)
{
	((struct machine *)context)->serves++;
}

static long port_hart_start(void *context, uint64_t hart, uint64_t pc, uint64_t argument)
{
	struct fake_hart *state = &((struct machine *)context)->states[hart];

	if (state->started)
		return -6; /* SBI_ERR_ALREADY_AVAILABLE */
	*state = (struct fake_hart){ .started = true, .pc = pc, .argument = argument };
	return 0;
}

static void port_withdraw(void *context)
{
	((struct machine *)context)->withdrawals++;
}

static void port_hart_reset(void *context)
{
	((struct machine *)context)->hart_resets++;
}

static void port_set_alarm(void *context, uint64_t time)
{
	((struct machine *)context)->alarm = time;
}

static bool port_set_guest_timer(void *context, uint64_t time)
{
	(void)context, (void)time;
	return false;
}

static void port_set_pending(void *context, unsigned int bit, bool pending)
{
	struct machine *self = context;

	self->pending = pending ? self->pending | bit : self->pending & ~bit;
}

static void port_raise_event(void *context, uint32_t event)
{
	struct machine *self = context;

	self->event = event;
	self->events++;
}

static uint64_t port_set_hints(void *context, uint64_t bits)
{
	struct machine *self = context;

	self->hints |= bits & ~self->fixed_hints;
	return self->hints;
}

static bool port_counts_event(void *context, uint32_t event, uint64_t data)
{
	(void)context;
	return event == data;
}

static void port_flush_tlb(void *context)
{
	(void)context;
}

static void port_reset(void *context, uint32_t type, uint32_t reason)
{
	struct machine *self = context;

	(void)reason;
	self->resets++;
	self->reset_type = type;
}

static void port_forward(void *context, struct hspv_regs *regs)
{
	assert_int_equal(regs->pc, GUEST_PC);
	((struct machine *)context)->forwards++;
}

static void port_redirect(void *context, struct hspv_regs *regs)
{
	regs->pc = GUEST_HANDLER;
	((struct machine *)context)->redirects++;
}

static struct hspv_pmp_entry pmp_read(void *context, unsigned int index)
{
	const struct machine *self = context;

	return index < self->pmp_count ? self->pmp[index] : (struct hspv_pmp_entry){ 0 };
}

static uint64_t pmp_read_configs(void *context, unsigned int first)
{
	uint64_t configs = 0;

	for (unsigned int i = 0; i < 8; i++)
		configs |= (uint64_t)pmp_read(context, first + i).config << 8 * i;
	return configs;
}

static void pmp_write(void *context, unsigned int index, struct hspv_pmp_entry entry)
{
	struct machine *self = context;

	if (index < self->pmp_count && !(self->pmp[index].config & HSPV_PMP_LOCKED))
		self->pmp[index] = entry;
}

void machine_attach(uint64_t base, uint64_t size, fake_access *access, void *state)
{
	assert_true(machine.device_count < sizeof(machine.bus) / sizeof(*machine.bus));
	machine.bus[machine.device_count++] =
		(struct fake_device){ { base, base + size }, access, state };
}

static void plan_harts(enum plic_layout layout)
{
	memset(machine.context_owners, HSPV_NOBODY, sizeof(machine.context_owners));
	for (unsigned int id = 0; id < MACHINE_HARTS; id++) {
		struct hspv_hart *hart = &machine.harts[id];

		*hart = (struct hspv_hart){ .id = id,
					    .owner = HSPV_NOBODY,
					    .context = HSPV_NO_CONTEXT };
		if (id == PARKED_HART)
			continue;
		hart->owner = id == RT_HART ? MACHINE_RT : MACHINE_LINUX;
		hart->context = (uint16_t)(2 * id + (layout == TWO_CONTEXTS_EACH));
		hart->machine_context = (uint16_t)(layout == SUPERVISOR_FIRST ? hart->context + 1
									      : hart->context - 1);
		hart->pmp = planned_pmp[hart->owner];
		hart->pmp_count = 2;
		machine.context_owners[hart->context] = hart->owner;
		machine.context_owners[hart->machine_context] = HSPV_FIRMWARE;
	}
}

static void make_plan(enum plic_layout layout)
{
	/* rt has sources 11, 32 and the last; nobody has 40 to 63; Linux has the rest. */
	machine.partitions[MACHINE_LINUX] = (struct hspv_partition){
		.name = "linux",
		.areas = areas,
		.area_count = 4,
		.boot_hart = LINUX_HART,
		.sources = { 0xfffff7fe, 0xfe, 0x1f },
		.entry = LINUX_RAM,
		.mode = 1,
	};
	machine.partitions[MACHINE_RT] = (struct hspv_partition){
		.name = "rt",
		.areas = areas + 4,
		.area_count = 2,
		.boot_hart = RT_HART,
		.sources = { 0x800, 0x1, 0x20 },
		.entry = RT_RAM,
		.argument = 42,
		.mode = 1,
	};
	machine.plan = (struct hspv_plan){
		.timebase = MACHINE_TIMEBASE,
		.plic = { .range = { PLIC_BASE, PLIC_BASE + PLIC_SIZE },
			  .source_count = FAKE_PLIC_SOURCES,
			  .context_count = FAKE_PLIC_CONTEXTS - (layout == FIRST_HART_HAS_ONE),
			  .context_owners = machine.context_owners },
		.console = { .base = UART_BASE,
			     .baud = 115200,
			     .kind = HSPV_UART_8250,
			     .width = 1,
			     .reader = MACHINE_LINUX },
		.harts = machine.harts,
		.hart_count = MACHINE_HARTS,
		.partitions = machine.partitions,
		.partition_count = 2,
		.map = areas,
		.map_count = sizeof(areas) / sizeof(*areas),
	};
	plan_harts(layout);
}

/* What a reset leaves undefined, and a PMP as a boot loader may leave it. */
static void soil(void)
{
	fake_plic_power_on(&machine.plic);
	memset(machine.ram, JUNK, sizeof(machine.ram));
	memset(machine.arena, JUNK, sizeof(machine.arena));
	hspv_for_each(entry, machine.pmp, HSPV_COUNT(machine.pmp))
		*entry = (struct hspv_pmp_entry){ UINT64_MAX >> 10, HSPV_PMP_NAPOT | HSPV_RWX };
}

static void create_runtime(void)
{
	struct hspv_arena arena;

	/* No more than the library asks for, so that every test checks that figure. */
	assert_true(hspv_runtime_size(&machine.plan) <= sizeof(machine.arena));
	hspv_arena_init(&arena, machine.arena, hspv_runtime_size(&machine.plan));
	machine.runtime = hspv_runtime_create(&machine.plan, &machine.port, &arena);
	assert_non_null(machine.runtime);
}

void machine_reset(enum plic_layout layout)
{
	memset(&machine, 0, sizeof(machine));
	make_plan(layout);
	soil();
	machine.port = (struct hspv_port){
		.context = &machine,
		.read = port_read,
		.write = port_write,
		.fetch = port_fetch,
		.now = port_now,
		.kick = port_kick,
		.serve = port_serve,
		.hart_start = port_hart_start,
		.hart_withdraw = port_withdraw,
		.hart_reset = port_hart_reset,
		.set_alarm = port_set_alarm,
		.set_guest_timer = port_set_guest_timer,
		.set_pending = port_set_pending,
		.raise_event = port_raise_event,
		.set_hints = port_set_hints,
		.flush_tlb = port_flush_tlb,
		.system_reset = port_reset,
		.counts_event = port_counts_event,
		.forward = port_forward,
		.redirect = port_redirect,
		.pmp = { &machine, pmp_read, pmp_write, pmp_read_configs },
	};
	machine.pmp_count = 16;
	machine.uart.model = &machine.plan.console;
	machine.uart.room = SIZE_MAX;
	machine_attach(FIRMWARE_RAM, sizeof(machine.ram), machine_storage, machine.ram);
	machine_attach(PLIC_BASE, PLIC_SIZE, fake_plic_access, &machine.plic);
	machine_attach(UART_BASE, 0x100, fake_uart_access, &machine.uart);
	machine_attach(LINUX_DEVICE, 0x80, machine_storage, machine.registers[MACHINE_LINUX]);
	machine_attach(RT_DEVICE, 0x80, machine_storage, machine.registers[MACHINE_RT]);
	create_runtime();
}

void machine_reboot(void)
{
	struct hspv_entry entry = { 0 };

	memset(machine.states, 0, sizeof(machine.states));
	create_runtime();
	assert_true(hspv_runtime_apply(machine_cpu(PARKED_HART), &(struct hspv_input){ 0 }));
	hspv_runtime_start(machine_cpu(PARKED_HART));
	assert_int_equal(hspv_hart_enter(machine_cpu(LINUX_HART), &entry), HSPV_RESUME);
	assert_int_equal(hspv_hart_enter(machine_cpu(RT_HART), &entry), HSPV_RESUME);
	machine.accesses = 0;
}

void machine_boot(enum plic_layout layout)
{
	machine_reset(layout);
	machine_reboot();
}

int machine_setup(void **state)
{
	(void)state;
	machine_boot(TWO_CONTEXTS_EACH);
	return 0;
}

struct hspv_cpu *machine_cpu(unsigned int hart)
{
	return hspv_runtime_cpu(machine.runtime, hart);
}

void *machine_ram(uint64_t address)
{
	return &machine.ram[address - FIRMWARE_RAM];
}

enum hspv_verdict machine_trap(unsigned int hart, struct hspv_regs *regs, uint64_t cause,
			       uint64_t value)
{
	machine.trap = (struct hspv_trap){ cause, value };
	regs->pc = GUEST_PC;
	regs->status |= FROM_SUPERVISOR;
	return hspv_hart_trap(machine_cpu(hart), regs, 0, &machine.trap);
}

enum hspv_verdict machine_fault(unsigned int hart, struct hspv_regs *regs, uint64_t satp,
				uint32_t instruction, bool store)
{
	machine.instruction = instruction;
	machine.trapped = hart;
	machine.trap = (struct hspv_trap){ store ? 7 : 5, regs->x[11] };
	regs->pc = GUEST_PC;
	regs->status |= FROM_SUPERVISOR;
	return hspv_hart_access_fault(machine_cpu(hart), regs, satp, &machine.trap);
}

uint32_t machine_load(unsigned int hart, uint64_t address)
{
	struct hspv_regs regs = { .x = { [10] = 0xdeadbeef, [11] = address } };

	assert_int_equal(machine_fault(hart, &regs, 0, LW_A0_A1, false), HSPV_RESUME);
	return (uint32_t)regs.x[10];
}

void machine_store(unsigned int hart, uint64_t address, uint32_t value)
{
	struct hspv_regs regs = { .x = { [10] = value, [11] = address } };

	assert_int_equal(machine_fault(hart, &regs, 0, SW_A0_A1, true), HSPV_RESUME);
}

struct sbi_result machine_ecall(unsigned int hart, uint64_t extension, uint64_t function,
				const uint64_t arguments[6])
{
	struct hspv_regs regs = { .x = { [16] = function, [17] = extension }, .pc = GUEST_PC };
	enum hspv_verdict verdict;

	memcpy(&regs.x[10], arguments, 6 * sizeof(*arguments));
	verdict = hspv_hart_ecall(machine_cpu(hart), &regs);
	return (struct sbi_result){ verdict, (long)regs.x[10], regs.x[11], regs.pc };
}

static bool take_paging(void *context, uint64_t satp)
{
	(void)context, (void)satp;
	return true;
}

static bool interrupted(void *context)
{
	(void)context;
	return false;
}

static void fence(void *context, bool code)
{
	(void)context, (void)code;
}

const struct hspv_pager_port machine_pager = { take_paging, interrupted, fence, NULL };
