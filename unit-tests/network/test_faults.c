/* SPDX-License-Identifier: BSD-2-Clause */
/* rt's driver is faulty, and harms only itself. support/lan.c checks each address that is mapped.
 */
#include "core/partition.h"
#include "features/network/network.h"
#include "support/lan.h"

static struct driver *const rt = &lan.ends[RT], *const peer = &lan.ends[LINUX];
static volatile struct driver_descriptor *descriptor;

static void restart(void)
{
	driver_start(rt, ALL_FEATURES);
	driver_serve(peer);
	machine.clock += MACHINE_TIMEBASE; /* For the log's rate limit. */
}

/* The peer has lost its carrier and no more, and a reset mends that. */
static void assert_failed(const char *words)
{
	assert_logged(words);
	driver_store(rt, VIRTIO_STATUS, HAS_DRIVER | FEATURES_OK | DRIVER_OK);
	assert_true(driver_load(rt, VIRTIO_STATUS) & NEEDS_RESET);
	assert_false(lan_carrier(LINUX));
	assert_false(driver_load(peer, VIRTIO_STATUS) & NEEDS_RESET);
	driver_serve(peer);
	assert_int_equal(driver_take(peer).size, 0);
	restart();
	driver_send(rt, 7, 60);
	driver_serve(peer);
	assert_int_equal(driver_take(peer).number, 7);
	restart();
}

/* Has the device use the receive queue's first descriptor, or a new one of the transmit queue. */
static void use(unsigned int queue, uint64_t address, uint32_t length, uint16_t flags,
		uint16_t next)
{
	descriptor = queue == RX ? rt->queues[RX]->descriptors : driver_queue_frame(rt, 1, 60);
	*descriptor = (struct driver_descriptor){ address, length, flags, next };
	if (queue == RX)
		driver_send(peer, 1, 60);
	driver_store(rt, VIRTIO_NOTIFY, queue);
}

static void a_buffer_outside_its_private_ram_is_refused(void **state)
{
	static const struct {
		uint64_t address;
		uint32_t length;
	} buffers[] = {
		{ LAN_LINUX_RAM, 100 },	      { FIRMWARE_RAM, 100 },
		{ LAN_SHARED, 100 },	      { 0x10010000, 100 },
		{ PLIC_BASE, 100 },	      { 0, 100 },
		{ LAN_RT_MORE - 1, 100 },     { LAN_SHARED - 99, 100 },
		{ RT_BASE, UINT32_MAX },      { UINT64_MAX - 50, 100 },
		{ UINT64_MAX - 99, 100 },     { RT_BASE + (1UL << 32), 100 },
		{ RT_BASE | 1UL << 63, 100 },
	};

	(void)state;
	lan_start(LAN(""));
	hspv_for_each(buffer, buffers, HSPV_COUNT(buffers)) {
		for (unsigned int queue = RX; queue <= TX; queue++) {
			use(queue, buffer->address, buffer->length, queue == RX ? D_WRITE : 0, 0);
			assert_true(driver_serve(rt) & CAUSE_CONFIG);
			assert_failed(
				"rt: network lan needs a reset: a buffer is not in its private");
		}
	}
}

static void read_only_ram_is_only_read(void **state)
{
	(void)state;
	lan_start(LAN(""));
	use(RX, LAN_RT_ROM - 50, 100, D_WRITE, 0);
	assert_failed("lacks the right");
	use(TX, LAN_RT_ROM - 50, 100, 0, 0);
	driver_serve(peer);
	assert_int_equal(driver_take(peer).size, 88);
	use(RX, RT_BASE - 72, 100, D_WRITE, 0);
	assert_int_equal(rt->queues[RX]->used_index, 1);
	assert_nothing_logged();
}

static void paged_ram_is_refused(void **state)
{
	struct hspv_paging paging = { .region = { LAN_RT_MORE, RT_BASE } };

	(void)state;
	lan_start(LAN(""));
	soc.t->plan.partitions[RT].paging = &paging;
	use(TX, LAN_RT_MORE, 100, 0, 0);
	assert_failed("not in its private RAM");
}

/* Here the guest sees its RAM at Linux's address, and has nothing after it. */
static void a_relocated_guests_addresses_are_translated(void **state)
{
	struct hspv_machine_mode mode = { .code = { .range = { LAN_LINUX_RAM,
							       LAN_LINUX_RAM + LAN_RAM_SIZE },
						    .target = RT_BASE } };

	(void)state;
	lan_start(LAN(""));
	soc.t->plan.partitions[RT].machine = &mode;
	rt->ram = LAN_LINUX_RAM;
	restart();
	use(TX, LAN_LINUX_RAM + LAN_RAM_SIZE - 50, 100, 0, 0);
	assert_failed("not in its private RAM");
}

static void ram_that_does_not_answer_is_refused(void **state)
{
	(void)state;
	lan_start(LAN(""));
	driver_queue_frame(peer, 1, 60)->address = LAN_LINUX_RAM + 2 * LAN_RAM_SIZE;
	driver_store(peer, VIRTIO_NOTIFY, TX);
	assert_logged("linux: network lan needs a reset");
}

static void a_queue_that_is_not_its_own_is_refused(void **state)
{
	static const struct {
		uint32_t offset, value;
	} changes[] = {
		{ VIRTIO_DESCRIPTORS, LAN_LINUX_RAM },
		{ VIRTIO_DESCRIPTORS, LAN_SHARED - 1008 },
		{ VIRTIO_DESCRIPTORS, RT_BASE + 8 },
		{ VIRTIO_DESCRIPTORS + 4, 1 },
		{ VIRTIO_AVAILABLE, LAN_SHARED - 130 },
		{ VIRTIO_AVAILABLE, RT_BASE + 1 },
		{ VIRTIO_USED, LAN_RT_ROM - 512 },
		{ VIRTIO_USED, RT_BASE + 2 },
		{ VIRTIO_QUEUE_SIZE, 0 },
		{ VIRTIO_QUEUE_SIZE, 48 },
		{ VIRTIO_QUEUE_SIZE, 128 },
	};

	(void)state;
	lan_start(LAN(""));
	hspv_for_each(change, changes, HSPV_COUNT(changes)) {
		/* A queue that is ready keeps what it had. */
		driver_store(rt, change->offset, change->value);
		driver_store(rt, VIRTIO_QUEUE_READY, 1);
		assert_nothing_logged();
		driver_store(rt, VIRTIO_QUEUE_READY, 0);
		driver_store(rt, VIRTIO_QUEUE_READY, 1);
		assert_int_equal(driver_load(rt, VIRTIO_QUEUE_READY), 0);
		assert_failed(change->offset == VIRTIO_QUEUE_SIZE
				      ? "a queue's size"
				      : "a queue is misaligned, or not");
	}
}

static void a_bad_chain_is_refused(void **state)
{
	(void)state;
	lan_start(LAN(""));
	for (unsigned int queue = RX; queue <= TX; queue++) {
		uint16_t direction = queue == RX ? D_WRITE : 0;

		use(queue, RT_BASE + 0x3f000, 1, direction | D_NEXT, 0);
		assert_failed("a chain of descriptors loops");
		use(queue, 0, 0, direction | D_NEXT, 0);
		assert_failed("a chain of descriptors loops");
		use(queue, RT_BASE + 0x3f000, 1, direction | D_NEXT, 64);
		assert_failed("beyond its queue");
		use(queue, RT_BASE + 0x3f000, 100, direction ^ D_WRITE, 0);
		assert_failed("wrong direction");
		use(queue, RT_BASE + 0x3f000, 100, direction | 4, 0);
		assert_failed("is indirect");
	}
	driver_offer(rt, TX, UINT16_MAX);
	driver_store(rt, VIRTIO_NOTIFY, TX);
	assert_failed("beyond its queue");
}

static void an_index_that_jumps_is_refused(void **state)
{
	static const uint16_t indices[] = { 65, 0x8000, UINT16_MAX };

	(void)state;
	lan_start(LAN(""));
	hspv_for_each(index, indices, HSPV_COUNT(indices)) {
		driver_queue_frame(rt, 1, 60);
		rt->queues[TX]->available_index = *index;
		driver_store(rt, VIRTIO_NOTIFY, TX);
		assert_failed("an available index has jumped");
	}
}

/* A driver whose MTU has been raised goes on working. */
static void what_is_no_frame_is_dropped(void **state)
{
	static const uint32_t lengths[] = { 0, 11, 12 + FRAME_MIN - 1, 12 + FRAME_MAX + 1,
					    0x20000 };

	(void)state;
	lan_start(LAN(""));
	hspv_for_each(length, lengths, HSPV_COUNT(lengths)) {
		machine.clock += MACHINE_TIMEBASE;
		use(TX, RT_BASE + 7, *length, 0, 0);
		assert_logged("rt: network lan dropped");
		assert_int_equal(driver_outstanding(rt, TX), 0);
		assert_false(lan_line(LINUX));
	}
	driver_send(rt, 9, 60);
	driver_serve(peer);
	assert_true(driver_take(peer).intact && lan_carrier(LINUX));
}

/* The sender chooses the size, so it must not be able to fail the receiver or to fill its log. */
static void a_frame_that_does_not_fit_is_dropped_quietly(void **state)
{
	uint8_t *buffer;

	(void)state;
	lan_start(LAN(""));
	buffer = memset(rt->bytes + 0x3f000, 0x55, 100);
	use(RX, RT_BASE + 0x3f000, 71, D_WRITE, 0);
	assert_true(rt->queues[RX]->used_index == 1 && rt->queues[RX]->used[0].length == 12);
	assert_int_equal(buffer[71], 0x55);
	rt->taken++;
	driver_send(peer, 2, 59);
	driver_serve(rt);
	assert_int_equal(driver_take(rt).number, 2);
	assert_nothing_logged();
}

static void a_flapping_carrier_interrupts_once_until_the_status_is_read(void **state)
{
	unsigned int interrupts = 0;

	(void)state;
	lan_start(LAN(""));
	assert_true(lan_carrier(LINUX));
	for (unsigned int i = 0; i < 101; i++) {
		driver_store(rt, VIRTIO_STATUS, i % 2 ? DRIVER_OK : HAS_DRIVER);
		if (lan_line(LINUX))
			interrupts += driver_serve(peer) == CAUSE_CONFIG;
	}
	assert_int_equal(interrupts, 1);
	assert_false(lan_carrier(LINUX));
	driver_serve(peer);
	assert_false(lan_carrier(LINUX) || lan_line(LINUX));
	driver_store(rt, VIRTIO_STATUS, DRIVER_OK);
	assert_true(lan_line(LINUX));
}

static void spoil_the_queue(void)
{
	for (unsigned int queue = RX; queue <= TX; queue++) {
		volatile struct driver_queue *ring = rt->queues[queue];

		ring->descriptors[0] =
			(struct driver_descriptor){ LAN_LINUX_RAM, 5000, 0xffff, 99 };
		ring->heads[0] = ring->used_index = 1000;
	}
}

static void a_queue_that_changes_during_a_copy_is_not_read_again(void **state)
{
	struct driver_frame frame;

	(void)state;
	lan_start(LAN(""));
	lan.meanwhile = spoil_the_queue;
	driver_send(rt, 1, 60);
	driver_serve(peer);
	frame = driver_take(peer);
	assert_true(frame.size == 60 && frame.intact);
	assert_true(rt->queues[TX]->used_index == 1 && rt->queues[TX]->used[0].head == 0);

	restart();
	driver_send(peer, 2, 60);
	lan.meanwhile = spoil_the_queue;
	driver_serve(rt);
	assert_true(rt->queues[RX]->used_index == 1 && rt->queues[RX]->used[0].length == 72);
	assert_nothing_logged();
}

/* As after a fatal trap in a copy, whose hart never gives the lock back. */
static void a_lock_that_is_left_held_stops_neither_a_halt_nor_the_next_start(void **state)
{
	struct hspv_nic *nic;

	(void)state;
	lan_start(LAN(""));
	for (const struct hspv_mmio *device = machine_cpu(rt->hart)->guest->devices;;
	     device = device->next) {
		nic = device->state;
		if (device->range.base == rt->device)
			break;
	}
	hspv_lock(&nic->lock);
	hspv_partition_stop(machine_cpu(peer->hart), RT, (struct hspv_stop){ .reason = "a test" });
	driver_store(rt, VIRTIO_NOTIFY, TX);
	assert_false(lan_carrier(LINUX));
	lan_connect(RT);
	driver_start(rt, ALL_FEATURES);
	assert_true(lan_carrier(LINUX));
}

static void a_third_partition_reaches_neither_end(void **state)
{
	uint64_t value = 0;

	(void)state;
	lan_start(LAN("") "&config {" REGION("third_ram", "base = <0 0x92000000>; order = <24>;")
			  INSTANCE("third",
				   "possible-harts = <&cpu2>; regions = <&third_ram 0x38>;") "};");
	assert_false(soc_access(2, rt->device + VIRTIO_STATUS, 4, true, &value));
	assert_false(soc_access(2, rt->device, 4, false, &value));
	assert_true(lan_carrier(RT) && lan_carrier(LINUX));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(a_buffer_outside_its_private_ram_is_refused),
		soc_test(read_only_ram_is_only_read),
		soc_test(paged_ram_is_refused),
		soc_test(a_relocated_guests_addresses_are_translated),
		soc_test(ram_that_does_not_answer_is_refused),
		soc_test(a_queue_that_is_not_its_own_is_refused),
		soc_test(a_bad_chain_is_refused),
		soc_test(an_index_that_jumps_is_refused),
		soc_test(what_is_no_frame_is_dropped),
		soc_test(a_frame_that_does_not_fit_is_dropped_quietly),
		soc_test(a_flapping_carrier_interrupts_once_until_the_status_is_read),
		soc_test(a_queue_that_changes_during_a_copy_is_not_read_again),
		soc_test(a_lock_that_is_left_held_stops_neither_a_halt_nor_the_next_start),
		soc_test(a_third_partition_reaches_neither_end),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
