/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * SBI calls from "linux", on harts 1 and 2, and from "rt", which is paged, on hart 3. A call
 * touches only its own buffer in its own RAM, leaves the other partition as it was, and is passed
 * on only if it names nothing foreign. Paged bytes are those last written, whatever befalls the
 * store.
 */
#include "base/sbi.h"
#include "features/pager/pager.h"
#include "fuzz.h"
#include "snapshot.h"

#define PAGE 0x1000UL
#define RAM 0x80100000UL
#define RAM_TOP 0xc0000000UL
#define PAGED_END (RT_BASE + 0x20000)
#define ROM 0x92000000UL
#define TRUSTED 0x8000000UL
#define PAGED_HART 3
#define OTHER(owner) ((owner) == RT ? LINUX : RT)

/* clang-format off */
#define SYSTEM \
	"&config {" REGION("trusted", "base = <0 0x8000000>; order = <16>; mmio;") \
		    REGION("rom", "base = <0 0x92000000>; order = <12>;") "};" \
	"&rt_ram { order = <17>; };" \
	"&rt { hspv,paged = <&rt_ram &trusted>; hspv,watchdog-ms = <100>; };" \
	"&linux { regions = <&rom 0x08>; hspv,nmi-devices = <&rtc>; possible-devices = <&rtc>; };"
/* clang-format on */

const char *const fuzz_goals[] = { "forwarded", "stopped", "buffer", "paged buffer", NULL };

static struct memory {
	_Alignas(8) uint8_t store[PAGED_END - RT_BASE], trusted[0x10000];
	uint8_t plain[PAGED_END - RT_BASE]; /* What the paged guest must see. */
} memory, booted;
static bool paging_used;

static struct {
	struct hspv_cpu *cpu;
	struct hspv_regs regs;
	uint64_t buffer, size; /* As the SBI specification reads the registers. */
	bool fills;
	bool queries; /* PMU event info: the second word of each 16 bytes is filled, and no other.
		       */

} call;

static bool is_own_ram(uint64_t address, uint64_t size, bool store)
{
	uint64_t end = address + size;

	if (end < address)
		return false;
	if (call.cpu->hart->owner == RT)
		return address >= RT_BASE && end <= PAGED_END;
	return address >= RAM && end <= RAM_TOP && (end <= RT_BASE || address >= PAGED_END) &&
	       (!store || end <= ROM || address >= ROM + PAGE);
}

static bool is_own_hart(uint64_t hart)
{
	return call.cpu->hart->owner == RT ? hart == PAGED_HART : hart == 1 || hart == 2;
}

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	if (address >= RT_BASE && address + size <= PAGED_END)
		return memory.store + (address - RT_BASE);
	require(address >= TRUSTED && address + size <= TRUSTED + sizeof(memory.trusted));
	return memory.trusted + (address - TRUSTED);
}

/* Moves @address from a frame to the guest's page in it. */
static void access_frame(uint64_t *address, unsigned int width, bool store, uint64_t *value)
{
	const struct hspv_pager *pager = call.cpu->guest->ops_state;
	uint64_t frame = (*address - pager->plan->frames) / PAGE, offset;
	void *bytes;

	require(frame < pager->plan->frame_count);
	bytes = map(NULL, *address, width);
	offset = pager->residents[frame] * PAGE + *address % PAGE;
	require(offset < sizeof(memory.plain) && !memcmp(bytes, memory.plain + offset, width));
	if (store)
		memcpy(memory.plain + offset, memcpy(bytes, value, width), width);
	else
		memcpy(value, bytes, width);
	*address = RT_BASE + offset;
}

/* All of the bus but the UART and the PLIC. */
static bool access_ram(void *state, uint64_t address, unsigned int width, bool store,
		       uint64_t *value)
{
	(void)state;
	if (!call.cpu) { /* The boot writes the trees. */
		if (address >= RT_BASE && address < PAGED_END)
			memcpy(map(NULL, address, width), value, width);
		return store;
	}
	if (call.cpu->hart->owner == RT)
		access_frame(&address, width, store, value);
	else if (!store)
		*value = (uint8_t)address;
	require(is_own_ram(address, width, store || call.queries));
	require(store == (call.queries ? address % 16 == 4 && width == 4 : call.fills));
	require(address >= call.buffer && address - call.buffer + width <= call.size);
	fuzz_reached(call.cpu->hart->owner == RT ? "paged buffer" : "buffer");
	return true;
}

static long attributes(void *context, bool read, uint32_t event, uint32_t first, uint32_t count,
		       uint64_t *words)
{
	(void)context;
	require(!(event & 0x8000));
	for (uint32_t i = 0; i < count; i++)
		words[i] = read ? ~(uint64_t)i : ~words[i];
	return first > 9 ? HSPV_SBI_BAD_RANGE : 0;
}

static void boot(void)
{
	static struct hspv_pager_port pager;

	pager = machine_pager;
	pager.attributes = attributes;
	soc_setup(NULL);
	machine.port.map = map;
	machine.port.pager = &pager;
	machine.device_count = 0;
	machine_attach(PLIC_BASE, PLIC_SIZE, fake_plic_access, &machine.plic);
	machine_attach(UART_BASE, 0x100, fake_uart_access, &machine.uart);
	machine_attach(0, UINT64_MAX, access_ram, NULL);
	for (size_t i = 0; i < sizeof(memory.store); i++)
		memory.store[i] = (uint8_t)(i + i / PAGE);
	soc_boot(SYSTEM);
	memcpy(memory.plain, memory.store, sizeof(memory.plain));
	booted = memory;
	snapshot_take();
}

static void check_forwarded(const uint64_t *a, uint64_t extension, uint64_t function)
{
	switch (extension) {
	case HSPV_SBI_HSM:
		if (function == 2)
			require(is_own_hart(a[0]));
		else
			require(function == 3 && (!(uint32_t)a[0] || ((uint32_t)a[0] == 1U << 31 &&
								      is_own_ram(a[1], 1, true))));
		break;
	case HSPV_SBI_SSE:
		require(function < 10 && (function == 6 || function > 7 || !(a[0] & 0x8000)));
		require(function != 7 || is_own_hart(a[1]));
		require(function > 1 || (call.cpu->hart->owner != RT && !a[4] &&
					 (!call.size || is_own_ram(a[3], call.size, call.fills))));
		break;
	case HSPV_SBI_PMU:
		require(function < 7 && (!function || a[0] < 64));
		break;
	case HSPV_SBI_TIME:
	case HSPV_SBI_LEGACY_SET_TIMER:
		require(call.cpu->hart->owner != RT); /* Its watchdog has the timer. */
		break;
	default:
		require(extension == HSPV_SBI_BASE || extension == HSPV_SBI_IPI ||
			extension == HSPV_SBI_RFENCE || extension == HSPV_SBI_FWFT ||
			(extension >= HSPV_SBI_LEGACY_CLEAR_IPI &&
			 extension <= HSPV_SBI_LEGACY_SFENCE_ASID));
	}
	fuzz_reached("forwarded");
}

static void take_call(struct input *in)
{
	/* clang-format off */
	static const uint64_t extensions[] = {
		HSPV_SBI_DBCN, HSPV_SBI_SSE, HSPV_SBI_HSM, HSPV_SBI_PMU, HSPV_SBI_BASE,
		HSPV_SBI_TIME, HSPV_SBI_IPI, HSPV_SBI_RFENCE, HSPV_SBI_SRST, HSPV_SBI_FWFT,
		0, 1, 2, 3, 4, 5, 6, 7, 8 };
	static const uint64_t functions[] = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 1UL << 32 };
	static const uint64_t arguments[] = {
		0, 1, 2, 3, 16, PAGE, RT_BASE, RT_BASE + PAGE, RT_BASE + 0x10000, PAGED_END, RAM,
		RAM_TOP, ROM, ROM + PAGE, TRUSTED, FIRMWARE_RAM, UART_BASE, PLIC_BASE, 1UL << 32,
		1UL << 61, -RT_BASE, UINT64_MAX, HSPV_EVENT_FIRST_DEVICE, HSPV_EVENT_SOFTWARE,
		HSPV_SBI_DBCN };
	/* clang-format on */
	uint64_t *x = call.regs.x;
	bool events;

	call.regs = (struct hspv_regs){ .pc = GUEST_PC };
	x[HSPV_A7] = take_near(in, extensions, HSPV_COUNT(extensions));
	x[HSPV_A6] = take_near(in, functions, HSPV_COUNT(functions));
	for (unsigned int i = HSPV_A0; i <= HSPV_A4; i++)
		x[i] = take_near(in, arguments, HSPV_COUNT(arguments));
	events = x[HSPV_A7] == HSPV_SBI_SSE;
	call.buffer = x[events ? HSPV_A3 : HSPV_A1];
	call.size = events ? 8 * (x[HSPV_A2] & UINT32_MAX) : x[HSPV_A0];
	call.fills = x[HSPV_A6] == (events ? 0 : 1);
	if (x[HSPV_A6] > 1 || (!events && x[HSPV_A7] != HSPV_SBI_DBCN))
		call.size = 0;
	call.queries = x[HSPV_A7] == HSPV_SBI_PMU && x[HSPV_A6] == 8;
	if (call.queries) {
		call.buffer = x[HSPV_A0];
		call.size = 16 * x[HSPV_A2];
	}
}

/* Everything of the partition that is not calling. */
struct neighbour {
	uint8_t guest[sizeof(struct hspv_guest)];
	uint8_t cpus[PAGED_HART + 1][sizeof(struct hspv_cpu)];
	uint8_t harts[PAGED_HART + 1][sizeof(struct fake_hart)];
};

static struct neighbour neighbour(void)
{
	struct neighbour n = { 0 };

	memcpy(n.guest, &machine.runtime->guests[OTHER(call.cpu->hart->owner)], sizeof(n.guest));
	for (unsigned int hart = 0; hart <= PAGED_HART; hart++) {
		if (is_own_hart(hart))
			continue;
		memcpy(n.cpus[hart], machine_cpu(hart), sizeof(n.cpus[hart]));
		memcpy(n.harts[hart], &machine.states[hart], sizeof(n.harts[hart]));
	}
	return n;
}

static void make_call(void)
{
	struct neighbour before = neighbour(), after;
	struct hspv_regs regs = call.regs;
	uint64_t *base = &call.regs.x[HSPV_A0], *mask = &call.regs.x[HSPV_A1];
	bool started = machine.states[2].started;
	enum hspv_verdict verdict = hspv_hart_ecall(call.cpu, &regs);

	if (verdict == HSPV_FORWARD) {
		check_forwarded(&regs.x[HSPV_A0], regs.x[HSPV_A7], regs.x[HSPV_A6]);
		/* A set of counters may be passed on as the same set with a base of 0. */
		if (regs.x[HSPV_A7] == HSPV_SBI_PMU && !regs.x[HSPV_A0] && *base && *base < 64) {
			require(regs.x[HSPV_A1] >> *base == *mask);
			*mask <<= *base;
			*base = 0;
		}
		(void)hspv_hart_poll(call.cpu);
	} else if (verdict == HSPV_RESUME) {
		call.regs.x[HSPV_A0] = regs.x[HSPV_A0];
		if (regs.x[HSPV_A7] >= HSPV_SBI_BASE)
			call.regs.x[HSPV_A1] = regs.x[HSPV_A1];
		call.regs.pc += 4;
	} else {
		require(verdict == HSPV_STOP);
		fuzz_reached("stopped");
	}
	require(!memcmp(&regs, &call.regs, sizeof(regs)));
	require(started == machine.states[2].started || is_own_ram(machine.states[2].pc, 1, true));
	after = neighbour();
	require(!memcmp(&before, &after, sizeof(after)) && !machine.resets);
}

void fuzz_one(struct input *in)
{
	if (!machine.runtime)
		boot();
	snapshot_restore();
	if (paging_used)
		memory = booted;
	paging_used = false;
	while (in->size) {
		uint64_t choice = take(in, 1);

		call.cpu = machine_cpu(choice & 1 ? PAGED_HART : 1);
		paging_used |= choice & 1;
		machine.uart.input = choice & 2 ? "typed\n" : NULL;
		if (choice == 0xff)
			memory.store[take(in, 3) % sizeof(memory.store)] ^= 1;
		take_call(in);
		if (hspv_is_running(call.cpu))
			make_call();
		(void)fake_uart_take(&machine.uart);
	}
}
