/* SPDX-License-Identifier: BSD-2-Clause */
#include "harts.h"

#include <libfdt.h>
#include <sanitizer/tsan_interface.h>

#include "base/sbi.h"

struct harts harts;
void (*harts_prepare)(void);

static enum hspv_verdict (*guest_step)(unsigned int hart);
static struct hspv_port plain;
static char line[2 * HSPV_LINE_LENGTH];
static size_t line_length;

static struct hart *self(void)
{
	return &harts.at[scheduler_hart()];
}

static struct hspv_cpu *cpu(void)
{
	return machine_cpu(scheduler_hart());
}

/* No library call, as ThreadSanitizer would see those touch the line. */
static const char *past(const char *text, char first, char last)
{
	while (*text >= first && *text <= last)
		text++;
	return text;
}

/* A guest's line is the letter of one of its harts, over and over. */
static void check_line(void)
{
	const char *text = past(line + 1, 'a', 'z') + 2;
	unsigned int hart = (unsigned int)(*text - 'a');

	expect(line[0] == '[' && text[-2] == ']');
	for (const char *rest = text; *rest; rest++)
		expect(*rest != '[');
	if (line[1] != 'h') {
		expect(hart < MACHINE_HARTS && (line[1] == 'r') == (hart == RT_HART));
		expect(*past(text, *text, *text) == '\r');
	}
	harts.lines++;
	if (harts.line_sent)
		harts.line_sent(cpu()->hart->owner);
}

static bool port_read(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	scheduler_preempt();
	return plain.read(context, address, width, value);
}

static bool port_write(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	scheduler_preempt();
	if (hspv_range_has(machine.partitions[MACHINE_LINUX].image, address))
		for (unsigned int hart = LINUX_HART; hart < RT_HART; hart++)
			expect(harts.at[hart].state == STOPPED);
	if (address != UART_BASE)
		return plain.write(context, address, width, value);
	expect(line_length < sizeof(line) - 1);
	line[line_length++] = (char)value;
	line[line_length] = '\0';
	if (value == '\n') {
		check_line();
		line_length = 0;
	}
	return true;
}

/* For a network, or to load the image over RAM that no hart may then be running from. */
static void *port_map(void *context, uint64_t address, uint64_t size)
{
	(void)context, (void)size;
	if (self()->in_guest)
		scheduler_preempt();
	for (unsigned int hart = LINUX_HART; hart < RT_HART && !self()->in_guest; hart++)
		expect(!harts.at[hart].in_guest);
	return machine_ram(address);
}

static void port_kick(void *context, uint64_t hart)
{
	(void)context;
	scheduler_preempt();
	__tsan_release(&harts.at[hart].kicked);
	harts.at[hart].kicked = true;
}

static void port_serve(void *context)
{
	(void)context;
	scheduler_yield();
}

static long port_hart_start(void *context, uint64_t hart, uint64_t pc, uint64_t argument)
{
	(void)context, (void)pc, (void)argument;
	scheduler_preempt();
	if (harts.at[hart].state != STOPPED) {
		/* The firmware starts a boot hart only when all of the partition is at rest. */
		expect(self()->in_guest && cpu()->hart->owner == machine.harts[hart].owner);
		return -6; /* SBI_ERR_ALREADY_AVAILABLE */
	}
	__tsan_release(&harts.at[hart].state);
	harts.at[hart].state = START_PENDING;
	return 0;
}

static void port_withdraw(void *context)
{
	(void)context;
	scheduler_preempt();
	expect(!cpu()->guest || !harts.fences[cpu()->hart->owner]);
	self()->state = WITHDRAWN;
}

static void port_set_alarm(void *context, uint64_t time)
{
	(void)context;
	self()->alarm = time;
}

static void port_set_pending(void *context, unsigned int bit, bool pending)
{
	(void)context;
	self()->pending = pending ? self()->pending | bit : self()->pending & ~bit;
}

static uint64_t trap(uint32_t instruction, uint64_t address, uint64_t value, bool store)
{
	struct hspv_regs regs = { .x = { [10] = value, [11] = address } };
	enum hspv_verdict verdict = machine_fault(scheduler_hart(), &regs, 0, instruction, store);

	expect((verdict == HSPV_FAULT) == (address == FIRMWARE_RAM));
	return regs.x[10];
}

uint64_t guest_load(uint64_t address, uint32_t size)
{
	return trap(0x00058503U | (size == 3 ? size : size | 4) << 12, address, 0, false);
}

void guest_store(uint64_t address, uint32_t size, uint64_t value)
{
	trap(0x00a58023U | size << 12, address, value, true);
}

/* After a trap that the SBI implementation has handled. */
static enum hspv_verdict poll(void)
{
	enum hspv_verdict verdict = hspv_hart_poll(cpu());

	(void)hspv_hart_take_nmi(cpu(), GUEST_PC);
	return verdict;
}

enum hspv_verdict guest_call(uint64_t extension, uint64_t function, uint64_t a0, uint64_t a1)
{
	enum hspv_verdict verdict = sbi(scheduler_hart(), extension, function, a0, a1).verdict;

	if (verdict != HSPV_FORWARD)
		return verdict;
	if (extension == HSPV_SBI_RFENCE) {
		harts.fences[cpu()->hart->owner]++;
		for (uint32_t left = scheduler_pick(8); left; left--)
			scheduler_yield();
		harts.fences[cpu()->hart->owner]--;
		harts.fence_count++;
	}
	return poll();
}

/* Those that a stopped hart serves too. */
static enum hspv_verdict take_interrupts(void)
{
	if (cpu()->hart->monitor && fake_plic_notifies(&machine.plic, cpu()->hart->machine_context))
		return hspv_hart_interrupt(cpu());
	return machine.clock++ >= self()->alarm ? hspv_hart_timer(cpu(), GUEST_PC) : HSPV_RESUME;
}

static void run_guest(void)
{
	enum hspv_verdict verdict = HSPV_RESUME;

	self()->in_guest = true;
	while (verdict != HSPV_STOP && !harts.done) {
		scheduler_preempt();
		if (self()->kicked) {
			self()->kicked = false;
			__tsan_acquire(&self()->kicked);
			verdict = poll();
		} else if ((verdict = take_interrupts()) != HSPV_STOP) {
			verdict = guest_step(scheduler_hart());
		}
	}
	self()->in_guest = false;
}

static void run_hart(void)
{
	while (!harts.done) {
		struct hspv_entry entry = { 0 };

		if (self()->state == STOPPED) {
			self()->kicked = false;
			(void)take_interrupts();
			scheduler_yield();
			continue;
		}
		__tsan_acquire(&self()->state);
		self()->state = STARTED;
		if (hspv_hart_enter(cpu(), &entry) == HSPV_RESUME)
			run_guest();
		hspv_hart_leave(cpu());
		self()->state = STOPPED;
		scheduler_preempt();
		hspv_hart_stopped(cpu());
	}
}

static void add_channel(uint8_t kind)
{
	static struct hspv_link_end ends[2];

	for (uint8_t owner = 0; owner < 2; owner++)
		ends[owner] = (struct hspv_link_end){ .base = LINK_BASE,
						      .source = (uint16_t)LINK_SOURCE(owner),
						      .owner = owner,
						      .kind = kind,
						      .budget = owner == MACHINE_RT ? 1 : 3 };
	machine.plan.ends = machine.plan.link_ends = ends;
	machine.plan.end_count = 2;
	machine.plan.link_end_count = kind == HSPV_CHANNEL_LINK ? 2 : 0;
}

static void extend_plan(uint64_t watchdog)
{
	static const struct hspv_dma_window window = { { LINUX_RAM, LINUX_ROM }, HSPV_RW };
	static struct hspv_dma_master master = { "trace", TRACE, 1, 2, MACHINE_LINUX, 1, &window };
	static struct hspv_dma_filter mpu = { &hspv_polarfire_mpu, MPU_BASE, MPU_SOURCE, 1,
					      &master };
	static uint64_t tree[16];
	struct hspv_partition *managed = &machine.partitions[MACHINE_LINUX];

	expect(!fdt_create_empty_tree(tree, sizeof(tree)));
	managed->tree = tree;
	managed->image = (struct hspv_range){ FIRMWARE_RAM, FIRMWARE_RAM + IMAGE_SIZE };
	managed->restart_limit = 3;
	managed->watchdog = watchdog;
	managed->warning = watchdog / 4;
	machine.partitions[MACHINE_RT].managed = 1U << MACHINE_LINUX;
	machine.plan.control = (struct hspv_range){ CONTROL_BASE, CONTROL_BASE + 0x1000 };
	machine.plan.filters = &mpu;
	machine.plan.filter_count = 1;
	machine.harts[PARKED_HART].monitor = true;
}

void harts_run(uint64_t seed, uint64_t watchdog, enum hspv_verdict (*guest)(unsigned int hart))
{
	harts_run_with(HSPV_CHANNEL_LINK, seed, watchdog, guest);
}

void harts_run_with(uint8_t kind, uint64_t seed, uint64_t watchdog,
		    enum hspv_verdict (*guest)(unsigned int hart))
{
	static uint64_t memory[16384];
	struct hspv_arena arena;

	machine_reset(seed % PLIC_LAYOUTS);
	extend_plan(watchdog);
	add_channel(kind);
	memset(machine.ram, 1, IMAGE_SIZE);
	memset(&harts, 0, sizeof(harts));
	hspv_for_each(hart, harts.at, MACHINE_HARTS)
		hart->alarm = UINT64_MAX;
	machine.plic.extra_sources = MPU_SOURCE - FAKE_PLIC_SOURCES;
	fake_mpu_reset(&harts.mpu, &machine.plic);
	machine_attach(MPU_BASE, 0x1000, fake_mpu_access, &harts.mpu);
	machine_attach(SYSREG_BASE, 0x1000, fake_sysreg_access, &harts.mpu);
	if (harts_prepare)
		harts_prepare();
	plain = machine.port;
	machine.port.read = port_read;
	machine.port.write = port_write;
	machine.port.map = port_map;
	machine.port.kick = port_kick;
	machine.port.serve = port_serve;
	machine.port.hart_start = port_hart_start;
	machine.port.hart_withdraw = port_withdraw;
	machine.port.set_alarm = port_set_alarm;
	machine.port.set_pending = port_set_pending;
	hspv_arena_init(&arena, memory, sizeof(memory));
	machine.runtime = hspv_runtime_create(&machine.plan, &machine.port, &arena);
	expect(machine.runtime && hspv_runtime_apply(machine_cpu(0), &(struct hspv_input){ 0 }));
	hspv_runtime_start(machine_cpu(PARKED_HART));
	guest_step = guest;
	scheduler_run(seed, run_hart);
}
