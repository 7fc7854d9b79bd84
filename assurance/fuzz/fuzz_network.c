/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One end of a network has a wild driver, which also rewrites its queues during a copy. The other
 * keeps to the rules, and is never failed. support/lan.c checks each address that is mapped. Until
 * the wild one first strays, frames arrive once, whole and in order; once it has been reset, again.
 */
#include "fuzz.h"
#include "snapshot.h"
#include "support/lan.h"

const char *const fuzz_goals[] = { "received", "full", "failed", "raced", NULL };

static struct input *input;
static struct driver *wild, *tame;
static bool strayed;
static uint32_t sent[2], received[2];

static unsigned int end_of(const struct driver *driver)
{
	return (unsigned int)(driver - lan.ends);
}

static uint64_t take_address(void)
{
	static const uint64_t addresses[] = { RT_BASE,
					      RT_BASE + 0x3000,
					      LAN_RT_MORE,
					      LAN_RT_ROM,
					      LAN_SHARED,
					      LAN_SHARED + 0x1000,
					      LAN_LINUX_RAM,
					      LAN_LINUX_RAM + 0x3000,
					      LAN_LINUX_RAM + LAN_RAM_SIZE,
					      FIRMWARE_RAM,
					      PLIC_BASE,
					      0 };

	return take_near(input, addresses, HSPV_COUNT(addresses));
}

static uint32_t take_number(void)
{
	static const uint64_t numbers[] = { 0,	1,  2,	  4,	  8,	  15,
					    26, 64, 1526, 0x1000, 0xffff, UINT32_MAX };

	return (uint32_t)take_near(input, numbers, HSPV_COUNT(numbers));
}

static void scribble(void)
{
	uint64_t choice = take(input, 1), slot = choice / 16 % wild->size;
	volatile struct driver_queue *queue = wild->queues[choice & 1];

	switch (choice / 2 % 8) {
	case 0:
	case 1:
		queue->descriptors[slot].address = take_address();
		break;
	case 2:
		queue->descriptors[slot].length = take_number();
		break;
	case 3:
		queue->descriptors[slot].flags = (uint16_t)take(input, 1);
		queue->descriptors[slot].next = (uint16_t)take_number();
		break;
	case 4:
		queue->heads[slot] = (uint16_t)take_number();
		break;
	case 5:
		queue->available_index = (uint16_t)(queue->available_index + take_number());
		break;
	default:
		queue->available_flags = queue->used_flags = queue->used_index =
			(uint16_t)take_number();
	}
	strayed = true;
}

static void race(void)
{
	scribble();
	fuzz_reached("raced");
}

static void poke(void)
{
	uint64_t choice = take(input, 1),
		 offset = 4 * (choice / 4 % 2 ? take(input, 1) : choice / 8);
	uint64_t value = offset >= VIRTIO_DESCRIPTORS ? take_address() : take_number();

	(void)soc_access(wild->hart, wild->device + offset, choice == 0xff ? 8 : 4, choice % 4,
			 &value);
	strayed = true;
}

static void send(struct driver *driver, uint32_t size)
{
	if (driver_outstanding(driver, TX) == driver->size)
		fuzz_reached("full");
	else
		driver_send(driver, sent[end_of(driver)]++, size);
}

static void serve(struct driver *driver)
{
	driver_serve(driver);
	while (driver == tame || !strayed) {
		struct driver_frame frame = driver_take(driver);

		if (!frame.size)
			break;
		require(strayed || (frame.intact && frame.number == received[end_of(driver)]++));
		driver_post(driver);
		if (!driver->queues[RX]->used_flags)
			driver_store(driver, VIRTIO_NOTIFY, RX);
		fuzz_reached("received");
	}
}

/* Each end works only on its interrupt. Any work that is left takes fewer rounds than these. */
static void settle(void)
{
	for (unsigned int round = 0; lan_line(RT) || lan_line(LINUX); round++) {
		require(round < 200);
		serve(&lan.ends[lan_line(RT) ? RT : LINUX]);
	}
}

/* With @restart its partition stops first, so the driver cannot tidy up. */
static void mend(bool restart, uint64_t features)
{
	lan.meanwhile = NULL;
	strayed = true;
	if (restart) {
		lan_disconnect(end_of(wild));
		lan_connect(end_of(wild));
	} else {
		driver_store(wild, VIRTIO_STATUS, 0);
	}
	settle();
	require(!driver_outstanding(tame, TX) && !lan_carrier(end_of(tame)));
	driver_start(wild, features);
	sent[RT] = sent[LINUX] = received[RT] = received[LINUX] = 0;
	strayed = false;
}

static void step(void)
{
	uint64_t choice = take(input, 1);
	struct driver *driver = choice & 1 ? wild : tame;

	switch (choice / 2 % 16) {
	case 0:
		mend(choice & 1, choice & 32 ? ALL_FEATURES : F_MAC);
		break;
	case 1:
	case 2:
	case 3:
		scribble();
		break;
	case 4:
		lan.meanwhile = race;
		break;
	case 5:
	case 6:
	case 7:
		poke();
		break;
	case 8:
		for (uint64_t left = choice / 8; left; left--)
			send(driver, FRAME_MIN);
		break;
	case 9:
	case 10:
	case 11:
		send(driver, FRAME_MIN + (uint32_t)take(input, 2) % (FRAME_MAX - FRAME_MIN + 1));
		break;
	default:
		serve(driver);
	}
}

void fuzz_one(struct input *in)
{
	uint64_t choice = take(in, 1);

	if (!machine.runtime) {
		soc_setup(NULL);
		lan_boot(LAN("hspv,budgets = <1 4>;"));
		snapshot_take();
	}
	snapshot_restore();
	input = in;
	wild = &lan.ends[choice & 1];
	tame = &lan.ends[~choice & 1];
	wild->size = (uint16_t)(1U << choice / 2 % 5);
	tame->size = 8;
	memset(wild->bytes, 0, 0x2000);
	driver_start(tame, ALL_FEATURES);
	mend(false, ALL_FEATURES);
	while (in->size) {
		step();
		require(!(driver_load(tame, VIRTIO_STATUS) & NEEDS_RESET));
	}
	if (driver_load(wild, VIRTIO_STATUS) & NEEDS_RESET)
		fuzz_reached("failed");
	lan.meanwhile = NULL;
	if (strayed)
		mend(false, ALL_FEATURES);
	send(wild, 60);
	send(tame, 60);
	settle();
	require(received[RT] == sent[LINUX] && received[LINUX] == sent[RT]);
}
