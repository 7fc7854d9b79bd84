/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One end of a link, driven by its interrupt. It sends what a test has put in its RAM and keeps
 * what arrives: over the link itself, or through a ring with the link as doorbell. If it has a
 * device to tick, it takes those interrupts too, and then never calls the firmware unasked.
 */
#include "../../../include/hspv/ring.h"
#include "../lib/sbi.h"
#include "../rt/ticker.h"

#define PLIC_PRIORITY(source) (plic + 4UL * (source))
#define PLIC_ENABLE(source) (plic + 0x2000 + 0x80UL * context + 4UL * ((source) / 32))
#define PLIC_THRESHOLD (plic + 0x200000 + 0x1000UL * context)
#define PLIC_CLAIM (PLIC_THRESHOLD + 4)

#define SBI_SYSTEM_RESET 0x53525354
#define MESSAGE_SIZE 1000

enum {
	DATA = 0,
	IRQ_ENABLE = 1,
	IRQ_CAUSE = 2,
	FIFO_CONTROL = 2,
	LINE_STATUS = 5,
	MODEM_STATUS = 6
};

#define IRQ_RECEIVED 0x01
#define IRQ_ROOM 0x02
#define IRQ_MODEM 0x08
#define FIFO_ON 0x01
#define FIFO_SIZE 16
#define LINE_DATA 0x01
#define LINE_ROOM 0x20
#define MODEM_CARRIER_CHANGED 0x08
#define MODEM_CARRIER 0x80

/* harness/link.py mirrors this layout. It outlasts a restart. */
static volatile struct {
	/* Written by the test. */
	uint64_t outbox, inbox; /* addresses */
	uint64_t ring, ring_size, ring_side;
	uint64_t nap;	   /* timer ticks between turns, if nothing else ticks */
	uint64_t to_send;  /* bytes of the outbox; 0 at each start */
	uint64_t stalled;  /* reads nothing */
	uint64_t disabled; /* the link's source, in the PLIC */
	uint64_t masked;   /* all interrupts, in sstatus */
	uint64_t hold;	   /* claims the link's interrupt, and puts off the rest */
	uint64_t reset;	   /* 1 + the type of a system reset to ask for */
	/* Written by the guest. */
	uint64_t starts, turns, tree;
	uint64_t sent, received;
	uint64_t carrier, carrier_losses;
	uint64_t interrupts, ticks, held, unexpected;
	uint64_t doorbells, peer_restarts;
} status GUEST_STATUS;

static struct tree_device uart;
static struct ticker ticker;
static struct hspv_ring ring;
static uintptr_t plic;
static uint32_t context;

static uint8_t get(unsigned int reg)
{
	return *(volatile uint8_t *)(uart.base + reg);
}

static void put(unsigned int reg, uint8_t value)
{
	*(volatile uint8_t *)(uart.base + reg) = value;
}

/* Each access traps, so this and the next function write only what has changed. */
static void choose_interrupts(void)
{
	static uint8_t chosen;
	uint8_t wanted = IRQ_MODEM | (status.stalled ? 0 : IRQ_RECEIVED) |
			 (!status.ring && status.sent < status.to_send ? IRQ_ROOM : 0);

	if (wanted != chosen)
		put(IRQ_ENABLE, wanted);
	chosen = wanted;
}

static void enable_link(bool wanted)
{
	static bool enabled;

	if (wanted != enabled)
		write32(PLIC_ENABLE(uart.source),
			read32(PLIC_ENABLE(uart.source)) ^ 1U << uart.source % 32);
	enabled = wanted;
}

static bool ring_did(enum hspv_ring_result result)
{
	if (result == HSPV_RING_RESTARTED) {
		status.to_send = status.sent = status.received = 0;
		status.peer_restarts++;
	} else if (result != HSPV_RING_OK && result != HSPV_RING_AGAIN) {
		status.unexpected++;
	}
	return result == HSPV_RING_OK;
}

static void send_messages(void)
{
	while (status.sent < status.to_send) {
		size_t left = status.to_send - status.sent;
		size_t size = left < MESSAGE_SIZE ? left : MESSAGE_SIZE;

		if (!ring_did(hspv_ring_send(&ring, (void *)(status.outbox + status.sent), size)))
			break;
		status.sent += size;
	}
	if (hspv_ring_must_ring(&ring)) {
		put(DATA, 0);
		status.doorbells++;
	}
}

static void answer_doorbell(void)
{
	size_t size;

	while (get(LINE_STATUS) & LINE_DATA)
		get(DATA);
	hspv_ring_woken(&ring);
	while (ring_did(hspv_ring_receive(&ring, (void *)(status.inbox + status.received),
					  MESSAGE_SIZE, &size)))
		status.received += size;
	send_messages();
}

static void move_bytes(void)
{
	for (bool moved = true; moved;) {
		uint8_t line = get(LINE_STATUS);

		moved = line & LINE_DATA && !status.stalled;
		if (moved) {
			((volatile uint8_t *)status.inbox)[status.received] = get(DATA);
			__sync_synchronize();
			status.received++;
		}
		for (int i = 0; line & LINE_ROOM && i < FIFO_SIZE && status.sent < status.to_send;
		     i++) {
			put(DATA, ((volatile uint8_t *)status.outbox)[status.sent]);
			status.sent++;
			moved = true;
		}
	}
}

static void read_carrier(void)
{
	uint8_t modem = get(MODEM_STATUS);

	status.carrier = !!(modem & MODEM_CARRIER);
	status.carrier_losses += modem & MODEM_CARRIER_CHANGED && !status.carrier;
}

static void serve_link(void)
{
	get(IRQ_CAUSE);
	read_carrier();
	if (!status.ring)
		move_bytes();
	else if (!status.stalled)
		answer_doorbell();
	choose_interrupts();
	write32(PLIC_CLAIM, uart.source);
}

void guest_trap(unsigned long ra)
{
	uint32_t source;

	if (csr_read(scause) != CAUSE_S_EXTERNAL) {
		status.unexpected++;
		print("unexpected trap: cause 0x%lx, pc 0x%lx, value 0x%lx, ra 0x%lx\n",
		      csr_read(scause), csr_read(sepc), csr_read(stval), ra);
		sbi_call(SBI_HSM, SBI_HSM_STOP, 0, 0, 0);
	}
	source = read32(PLIC_CLAIM);
	if (source == uart.source) {
		status.interrupts++;
		status.unexpected += status.held; /* a claimed source must not come again */
		if (status.hold)
			status.held = 1;
		else
			serve_link();
	} else if (source && source == ticker.device.source) {
		ticker.acknowledge(&ticker);
		status.ticks++;
		write32(PLIC_CLAIM, source);
		ticker.arm(&ticker);
	} else if (source) {
		status.unexpected++;
	}
}

/* Runs with interrupts off. */
static void obey(void)
{
	uint64_t reset = status.reset;

	if (reset) {
		status.reset = 0;
		sbi_call(SBI_SYSTEM_RESET, 0, reset - 1, 0, 0);
		status.unexpected++;
	}
	if (status.held && !status.hold) {
		serve_link();
		status.held = 0;
	}
	enable_link(!status.disabled);
	choose_interrupts();
	if (status.ring)
		send_messages();
}

static void sleep(void)
{
	if (!ticker.arm) {
		sbi_call(SBI_TIME, SBI_TIME_SET, csr_read(time) + status.nap, 0, 0);
		csr_set(sie, SIE_TIMER);
	}
	wait_for_interrupt();
	csr_clear(sie, SIE_TIMER);
}

void guest_main(unsigned long hart, const void *argument)
{
	if (!tree_find_plic(argument, hart, &plic, &context) ||
	    !tree_find_channel(argument, "hspv,link", &uart)) {
		print("the tree gives hart %lu no PLIC context or no link\n", hart);
		return;
	}
	status.tree = (uintptr_t)argument;
	status.to_send = status.sent = status.received = status.held = 0;
	if (goldfish_rtc_probe(argument, &ticker) || sifive_pwm_probe(argument, &ticker)) {
		write32(PLIC_PRIORITY(ticker.device.source), 2);
		write32(PLIC_ENABLE(ticker.device.source), 1U << ticker.device.source % 32);
		ticker.arm(&ticker);
	} else {
		ticker = (struct ticker){ 0 };
	}
	write32(PLIC_PRIORITY(uart.source), 1);
	write32(PLIC_THRESHOLD, 0);
	put(FIFO_CONTROL, FIFO_ON);
	read_carrier();
	if (status.ring &&
	    !hspv_ring_open(&ring, (void *)status.ring, status.ring_size, status.ring_side != 0))
		return;
	csr_write(sie, SIE_EXTERNAL);
	for (status.starts++;; status.turns++) {
		obey();
		sleep();
		if (!status.masked) {
			csr_set(sstatus, SSTATUS_SIE);
			csr_clear(sstatus, SSTATUS_SIE);
		}
	}
}
