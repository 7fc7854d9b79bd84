/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Usage: host <TREE, where TREE is QEMU virt's with bsp.dtsi and host.dtsi.
 * A program written for release 0.1.0. It plans a system and runs it on a port of its own, which
 * has that release's operations and no later one. It calls every function that ring.c does not.
 */
#undef NDEBUG
#include <assert.h>
#include <hspv/features.h>
#include <hspv/shortcut.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RAM 0x80000000U
#define RAM_SIZE 0x40000000U
#define RT_RAM 0x90000000U
#define PAGED_RAM 0x91000000U
#define PLIC 0xc000000U
#define PLIC_CLAIMS 0xc200004U
#define UART 0x10000000U
#define FILTER 0x10007000U	  /* Of soc.c. */
#define STORE_A1_AT_A0 0x00b52023 /* sw a1, 0(a0) */
#define S_MODE (1U << 11)	  /* In mstatus.MPP. */
#define SBI_HSM 0x48534d

enum {
	RT,
	LINUX,
	PAGED
}; /* Partitions. */
enum {
	LINUX_HART = 0,
	PAGED_HART = 2,
	RT_HART
}; /* Their boot harts. */
enum {
	DISK_SOURCE = 1,
	FILTER_SOURCE = 7,
	RTC_SOURCE = 11,
	RT_SOURCE = 20
};
enum {
	A0 = 10,
	A1,
	A6 = 16,
	A7
};
enum {
	STORE_ACCESS_FAULT = 7,
	LOAD_PAGE_FAULT = 13
};

static uint64_t tree[1 << 13], memory[1 << 17];
static struct hspv_plan plan;
static struct hspv_runtime *runtime;

/* The machine behind the port. All harts share one PMP, as they take turns. */
static struct {
	uint8_t *ram;
	uint32_t plic[0x600000 / 4], raised_source;
	struct hspv_pmp_entry pmp[16];
	uint64_t time, alarm, satp, started, withdrawn, event, open_masters, violation;
	char console[4096];
	size_t console_length;
} machine;

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	return address >= RAM && address + size <= RAM + RAM_SIZE ? machine.ram + (address - RAM)
								  : NULL;
}

static bool bus_read(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	const void *ram = map(context, address, width);

	*value = 0;
	if (ram) {
		memcpy(value, ram, width);
	} else if (address >= PLIC_CLAIMS && address < UART && address % 0x1000 == 4) {
		*value = machine.raised_source;
		machine.raised_source = 0;
	} else if (address - PLIC < sizeof(machine.plic)) {
		*value = machine.plic[(address - PLIC) / 4];
	} else if (address == UART + 5) {
		*value = 0x60; /* LSR: the transmitter is empty. */
	} else if (address == FILTER) {
		*value = 0x74726976;
	} else if (address == FILTER + 0x60) {
		*value = machine.violation;
	}
	return true;
}

static bool bus_write(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	void *ram = map(context, address, width);

	if (ram)
		memcpy(ram, &value, width);
	else if (address - PLIC < sizeof(machine.plic))
		machine.plic[(address - PLIC) / 4] = (uint32_t)value;
	else if (address == UART && machine.console_length < sizeof(machine.console) - 1)
		machine.console[machine.console_length++] = (char)value;
	else if (address == FILTER + 0x14)
		machine.open_masters = value;
	else if (address == FILTER + 0x64)
		machine.violation = 0;
	return true;
}

static struct hspv_pmp_entry pmp_read(void *context, unsigned int index)
{
	(void)context;
	return index < 16 ? machine.pmp[index] : (struct hspv_pmp_entry){ 0 };
}

static void pmp_write(void *context, unsigned int index, struct hspv_pmp_entry entry)
{
	(void)context;
	entry.address &= HSPV_ADDRESS_LIMIT / 4 - 1;
	if (index < 16)
		machine.pmp[index] = entry;
}

static uint64_t pmp_read_configs(void *context, unsigned int first)
{
	uint64_t configs = 0;

	for (unsigned int i = 0; i < 8; i++)
		configs |= (uint64_t)pmp_read(context, first + i).config << 8 * i;
	return configs;
}

/* The port's other operations have little to do, and most need few of their arguments. */
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wunused-parameter"
/* clang-format off */
static uint64_t fetch(void *c, uint64_t pc, uint32_t *word) { *word = STORE_A1_AT_A0; return 0; }
static uint64_t now(void *c) { return machine.time; }
static void kick(void *c, uint64_t hart) {}
static void nothing(void *c) {}
static long start(void *c, uint64_t hart, uint64_t pc, uint64_t a1)
{
	machine.started |= 1U << hart;
	return 0;
}
static void withdraw(void *c) { machine.withdrawn++; }
static void set_alarm(void *c, uint64_t time) { machine.alarm = time; }
static bool set_guest_timer(void *c, uint64_t time) { return true; }
static void set_pending(void *c, unsigned int bit, bool pending) {}
static void raise_event(void *c, uint32_t event) { machine.event = event; }
static uint64_t set_hints(void *c, uint64_t bits) { return bits; }
static void system_reset(void *c, uint32_t type, uint32_t reason) { abort(); }
static void console_put(void *c, char byte) {}
static int console_get(void *c) { return -1; }
static bool take_paging(void *c, uint64_t satp) { machine.satp = satp; return true; }
static bool interrupted(void *c) { return false; }
static void fence(void *c, bool code) {}
static long attributes(void *c, bool read, uint32_t event, uint32_t first, uint32_t count,
		       uint64_t *words) { return 0; }
/* clang-format on */
#pragma GCC diagnostic pop

static const struct hspv_pager_port pager = { .take_paging = take_paging,
					      .interrupted = interrupted,
					      .fence = fence,
					      .attributes = attributes };

static const struct hspv_port port = {
	.read = bus_read,
	.write = bus_write,
	.map = map,
	.fetch = fetch,
	.now = now,
	.kick = kick,
	.serve = nothing,
	.hart_start = start,
	.hart_withdraw = withdraw,
	.hart_reset = nothing,
	.set_alarm = set_alarm,
	.set_guest_timer = set_guest_timer,
	.set_pending = set_pending,
	.raise_event = raise_event,
	.set_hints = set_hints,
	.flush_tlb = nothing,
	.system_reset = system_reset,
	.console_put = console_put,
	.console_get = console_get,
	.pmp = { .read = pmp_read, .write = pmp_write, .read_configs = pmp_read_configs },
	.pager = &pager,
};

static void diagnose(void *context, const struct hspv_diagnostic *diagnostic)
{
	char text[HSPV_DIAGNOSTIC_SIZE];

	hspv_diagnostic_format(diagnostic, text, sizeof(text));
	puts(text);
	assert(diagnostic->severity != HSPV_ERROR && strstr(text, diagnostic->code));
	*(bool *)context |= strcmp(diagnostic->code, "dma-unconfined") == 0;
}

static void look_for_rt(void *context, const char *line)
{
	*(bool *)context |= strstr(line, "partition rt") != NULL;
}

static void use_ranges(void)
{
	struct hspv_range low, high = { 0x2000, 0x4000 };
	char text[32];

	assert(!hspv_range_make(&low, HSPV_ADDRESS_LIMIT, 1));
	assert(hspv_range_make(&low, 0x1000, 0x2000) && !hspv_range_empty(low));
	assert(hspv_range_has(low, 0x2fff) && !hspv_range_has(low, 0x3000));
	assert(hspv_range_overlaps(low, high) && !hspv_range_contains(low, high));
	assert(hspv_range_size(hspv_range_common(low, high)) == 0x1000);
	snprintf(text, sizeof(text), HSPV_RANGE_FORMAT, HSPV_RANGE_ARGS(low));
	assert(strcmp(text, "0x1000-0x2fff") == 0);
}

static void query_the_plan(void)
{
	const struct hspv_partition *rt = &plan.partitions[RT];
	const struct hspv_hart *hart = &plan.harts[rt->boot_hart];
	bool reported = false, covered = false;
	char text[128];

	assert(plan.partition_count == 3 && hart->id == RT_HART && rt->entry == RT_RAM);
	assert(plan.soc == hspv_bsp_socs[0] && hspv_socs[0]->name);
	assert(plan.filters[0].driver != &hspv_polarfire_mpu && hspv_riscv_iommu.compatible);
	assert(plan.plic.range.base == PLIC && plan.plic.context_owners[hart->context] == RT);
	assert(strcmp(hspv_owner_name(&plan, hspv_owner_of(&plan, RT_RAM)), "rt") == 0);
	assert(hspv_owner_of(&plan, FILTER) == HSPV_FIRMWARE);
	assert(hspv_partition_area(rt, RT_RAM)->kind == HSPV_AREA_RAM);
	assert(hspv_partition_has_ram(rt, RT_RAM, 8, HSPV_RWX));
	assert(!hspv_partition_has_ram(rt, PAGED_RAM, 8, HSPV_R));
	assert(hspv_partition_has_source(rt, RT_SOURCE) && hspv_has_control_page(rt));
	hspv_plan_report(&plan, look_for_rt, &reported);
	assert(reported);

	assert(hspv_pmp_apply(&port.pmp, hart->pmp_first, hart->pmp, hart->pmp_count));
	for (unsigned int i = 0; i < hart->pmp_count; i++) {
		hspv_pmp_describe(&plan, rt, hart->pmp, i, text, sizeof(text));
		if (hspv_pmp_range(machine.pmp[i], i ? machine.pmp[i - 1].address : 0).base ==
		    RT_RAM)
			covered = strstr(text, "0x90000000") != NULL;
	}
	assert(covered);
}

static struct hspv_cpu *enter(uint64_t hart, uint64_t pc)
{
	struct hspv_cpu *cpu = hspv_runtime_cpu(runtime, hart);
	struct hspv_entry entry = { 0 };

	assert(machine.started >> hart & 1);
	assert(hspv_hart_enter(cpu, &entry) == HSPV_RESUME && entry.pc == pc && entry.mode == 1);
	return cpu;
}

static enum hspv_verdict store(struct hspv_cpu *cpu, uint64_t address, uint64_t value)
{
	struct hspv_regs regs = { .x = { [A0] = address, [A1] = value },
				  .pc = RT_RAM,
				  .status = S_MODE };
	struct hspv_trap trap = { STORE_ACCESS_FAULT, address };

	return hspv_hart_access_fault(cpu, &regs, 0, &trap);
}

static void write_to_the_plic(struct hspv_cpu *rt)
{
	struct hspv_shortcut shortcut;

	assert(store(rt, PLIC + 4 * RT_SOURCE, 3) == HSPV_RESUME && machine.plic[RT_SOURCE] == 3);
	assert(store(rt, PLIC + 4 * DISK_SOURCE, 3) == HSPV_RESUME && !machine.plic[DISK_SOURCE]);
	assert(store(rt, PAGED_RAM, 3) == HSPV_FAULT);

	hspv_shortcut_prepare(rt, &shortcut);
	assert(shortcut.plic == PLIC && shortcut.ram[0].base == RT_RAM);
	shortcut.plic = (uintptr_t)machine.plic; /* The shortcut bypasses the port. */
	assert(hspv_shortcut_store(&shortcut, 5, (uintptr_t)&machine.plic[RT_SOURCE], 0));
	assert(!hspv_shortcut_store(&shortcut, 5, (uintptr_t)&machine.plic[DISK_SOURCE], 0));
	assert(machine.plic[RT_SOURCE] == 5 && !machine.plic[DISK_SOURCE]);
	assert(hspv_shortcut_call(&shortcut, 0x10, 0) &&
	       !hspv_shortcut_call(&shortcut, SBI_HSM, 0));
}

static void call_sbi(struct hspv_cpu *rt)
{
	struct hspv_regs version = { .x = { [A7] = 0x10 }, .status = S_MODE };
	struct hspv_regs status = { .x = { [A0] = LINUX_HART, [A6] = 2, [A7] = SBI_HSM },
				    .status = S_MODE };

	assert(hspv_hart_ecall(rt, &version) == HSPV_FORWARD);
	for (const char *byte = "from the SBI implementation\n"; *byte; byte++)
		hspv_hart_remark(rt, *byte);
	assert(hspv_hart_poll(rt) == HSPV_RESUME);
	assert(strstr(machine.console, "from the SBI implementation"));
	/* The status of another partition's hart is an invalid parameter. */
	assert(hspv_hart_ecall(rt, &status) == HSPV_RESUME && (int64_t)status.x[A0] == -3);
}

static void take_nmis(struct hspv_cpu *rt)
{
	hspv_hart_event(rt, HSPV_EVENT_FIRST_DEVICE, HSPV_EVENT_ENABLED);
	assert(machine.plic[RTC_SOURCE]);
	machine.raised_source = RTC_SOURCE;
	assert(hspv_hart_interrupt(rt) == HSPV_EVENT && machine.event == HSPV_EVENT_FIRST_DEVICE);
	hspv_hart_event(rt, HSPV_EVENT_FIRST_DEVICE, HSPV_EVENT_COMPLETED);

	assert(!hspv_hart_take_nmi(rt, RT_RAM));
	machine.time = machine.alarm; /* The watchdog's warning. */
	assert(hspv_hart_timer(rt, RT_RAM) == HSPV_RESUME && hspv_hart_poll(rt) == HSPV_RESUME);
	assert(hspv_hart_take_nmi(rt, RT_RAM) && machine.event == HSPV_EVENT_SOFTWARE);
}

static void page_in(struct hspv_cpu *paged)
{
	struct hspv_regs regs = { .pc = PAGED_RAM, .status = S_MODE };
	struct hspv_trap trap = { LOAD_PAGE_FAULT, PAGED_RAM + 0x80000 };

	assert(machine.satp);
	assert(hspv_hart_paged_trap(paged, &regs, &trap) == HSPV_RESUME && regs.pc == PAGED_RAM);
}

static void stop(struct hspv_cpu *cpu, const char *reason)
{
	uint64_t withdrawn = machine.withdrawn;

	assert(hspv_hart_poll(cpu) == HSPV_STOP);
	hspv_hart_leave(cpu);
	hspv_hart_stopped(cpu);
	assert(machine.withdrawn == withdrawn + 1 && strstr(machine.console, reason));
}

static void run_the_system(const struct hspv_input *input)
{
	struct hspv_cpu *cold = hspv_runtime_cpu(runtime, LINUX_HART), *rt, *paged;

	assert(!hspv_runtime_cpu(runtime, 99));
	assert(hspv_runtime_apply(cold, input) && machine.open_masters == 1);
	hspv_runtime_start(cold);
	rt = enter(RT_HART, RT_RAM);
	paged = enter(PAGED_HART, PAGED_RAM);
	enter(LINUX_HART, RAM + 0x200000);
	write_to_the_plic(rt);
	call_sbi(rt);
	take_nmis(rt);
	page_in(paged);

	machine.violation = RT_RAM;
	machine.raised_source = FILTER_SOURCE;
	assert(hspv_hart_interrupt(cold) == HSPV_STOP && !machine.open_masters);
	stop(cold, "stray DMA");
	hspv_hart_fatal(paged);
	stop(paged, "fatal");
	assert(hspv_hart_poll(rt) == HSPV_RESUME);
}

int main(void)
{
	struct hspv_hart_facts facts = { .id = LINUX_HART, .supervisor = true };
	bool warned = false;
	struct hspv_input input = { .tree = tree,
				    .tree_size = fread(tree, 1, sizeof(tree), stdin),
				    .harts = &facts,
				    .hart_count = 1,
				    .socs = hspv_bsp_socs,
				    .diagnose = diagnose,
				    .read = bus_read,
				    .context = &warned };
	struct hspv_arena arena;

	machine.ram = calloc(RAM_SIZE, 1);
	assert(machine.ram && HSPV_WITH_PAGER && HSPV_WITH_CONTROL);
	use_ranges();
	hspv_pmp_probe(&port.pmp, &facts);
	assert(facts.entries == 16 && facts.granule == 4);

	assert(hspv_plan_peek(tree) == HSPV_DEFAULT_FIRMWARE_SIZE);
	hspv_arena_init(&arena, memory, sizeof(memory));
	assert(hspv_arena_alloc(&arena, 2, 8) == (void *)memory);
	assert(hspv_plan_make(&plan, &input, &arena) == HSPV_ACCEPTED && warned);
	query_the_plan();

	/* The run time must fit in what it asks for. */
	hspv_arena_init(&arena, arena.base + arena.used, hspv_runtime_size(&plan));
	runtime = hspv_runtime_create(&plan, &port, &arena);
	assert(runtime);
	run_the_system(&input);
	return 0;
}
