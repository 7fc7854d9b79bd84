/* SPDX-License-Identifier: BSD-2-Clause */
/* A network with drivers that keep to the specification, or to NuttX's reading of it. */
#include "drivers/plic/registers.h"
#include "features/network/memory.h"
#include "support/lan.h"

#define STAGED 16U

static struct driver *const rt = &lan.ends[RT], *const peer = &lan.ends[LINUX];

static void assert_takes(struct driver *driver, uint32_t number, uint32_t size)
{
	struct driver_frame frame = driver_take(driver);

	assert_int_equal(frame.size, size);
	assert_int_equal(frame.number, number);
	assert_true(frame.intact);
}

static void assert_crosses(struct driver *from, struct driver *to, uint32_t number, uint32_t size)
{
	driver_send(from, number, size);
	assert_int_equal(driver_outstanding(from, TX), 0);
	assert_true(driver_serve(to) & CAUSE_USED);
	assert_takes(to, number, size);
	driver_post(to);
}

static void it_is_a_modern_network_card(void **state)
{
	static const uint32_t offered[] = { F_MAC | F_STATUS, F_VERSION_1 >> 32, 0 };
	uint64_t value = 0;

	(void)state;
	lan_boot(LAN(""));
	assert_int_equal(driver_load(rt, VIRTIO_MAGIC), 0x74726976);
	assert_int_equal(driver_load(rt, VIRTIO_VERSION), 2);
	assert_int_equal(driver_load(rt, VIRTIO_DEVICE_ID), 1);
	assert_int_not_equal(driver_load(rt, VIRTIO_VENDOR_ID), 0);
	assert_int_equal(driver_load(rt, 0xb0), UINT32_MAX); /* It has no shared memory. */
	for (uint32_t i = 0; i < 3; i++) {
		driver_store(rt, VIRTIO_OFFERED_WORD, i);
		assert_int_equal(driver_load(rt, VIRTIO_OFFERED), offered[i]);
		driver_store(rt, VIRTIO_QUEUE, i);
		driver_store(rt, VIRTIO_QUEUE_SIZE, 64);
		assert_int_equal(driver_load(rt, VIRTIO_QUEUE_MAX), i < 2 ? 64 : 0);
		assert_int_equal(driver_load(rt, VIRTIO_QUEUE_READY), 0);
	}
	assert_true(soc_access(rt->hart, rt->device + VIRTIO_CONFIG, 8, false, &value));
	assert_memory_equal(&value, soc.t->plan.ends[RT].mac, 6);
	assert_int_equal(value >> 48, 0);
	assert_int_equal(driver_load(rt, VIRTIO_CONFIG + 8), 0);
	assert_false(soc_access(rt->hart, rt->device, 8, false, &value));
}

static void every_size_crosses_both_ways(void **state)
{
	(void)state;
	lan_start(LAN(""));
	for (uint32_t size = FRAME_MIN; size <= FRAME_MAX; size += size < 100 ? 1 : 7) {
		assert_crosses(rt, peer, size, size);
		assert_crosses(peer, rt, ~size, size);
	}
	assert_crosses(peer, rt, 1, FRAME_MAX);
	assert_nothing_logged();
}

static void the_indices_wrap_around(void **state)
{
	(void)state;
	lan_start(LAN(""));
	for (uint32_t number = 0; number < 0x10010; number++)
		assert_crosses(peer, rt, number, FRAME_MIN);
}

/* It writes each status bit alone, declines VERSION_1, and has a descriptor for the header. */
static void nuttx_s_negotiation_gets_the_short_header(void **state)
{
	volatile struct driver_descriptor *first;

	(void)state;
	lan_start(LAN(""));
	driver_prepare(rt, F_MAC);
	driver_store(rt, VIRTIO_STATUS, DRIVER_OK);
	first = driver_post(rt);
	first[1] = (struct driver_descriptor){ first->address + 10, FRAME_MAX + 2, D_WRITE, 0 };
	*first = (struct driver_descriptor){ first->address, 10, D_WRITE | D_NEXT, 1 };
	driver_store(rt, VIRTIO_NOTIFY, RX);
	assert_crosses(peer, rt, 7, FRAME_MAX);
	assert_crosses(rt, peer, 8, FRAME_MAX);
}

static void a_frame_may_lie_in_many_pieces(void **state)
{
	volatile struct driver_descriptor *chain;
	uint64_t address;

	(void)state;
	lan_start(LAN(""));
	chain = driver_queue_frame(rt, 5, 1000);
	address = chain->address;
	for (uint16_t i = 0; i < 64; i++) {
		uint32_t length = i < 63 ? i % 23U : (uint32_t)(chain->address + 1012 - address);

		chain[i] = (struct driver_descriptor){ address, length, i < 63, (uint16_t)(i + 1) };
		address += length;
	}
	driver_store(rt, VIRTIO_NOTIFY, TX);
	driver_serve(peer);
	assert_takes(peer, 5, 1000);
}

static void a_feature_that_was_not_offered_is_refused(void **state)
{
	(void)state;
	lan_boot(LAN(""));
	for (uint32_t word = 0; word < 4; word++) {
		driver_prepare(rt, ALL_FEATURES);
		assert_int_equal(driver_load(rt, VIRTIO_STATUS), HAS_DRIVER | FEATURES_OK);
		driver_store(rt, VIRTIO_ACCEPTED_WORD, word);
		driver_store(rt, VIRTIO_ACCEPTED, 2);
		driver_store(rt, VIRTIO_STATUS, HAS_DRIVER | FEATURES_OK);
		assert_int_equal(driver_load(rt, VIRTIO_STATUS), HAS_DRIVER);
	}
	driver_store(rt, VIRTIO_STATUS, HAS_DRIVER | DRIVER_OK);
	assert_true(driver_load(rt, VIRTIO_STATUS) & NEEDS_RESET);
	assert_logged("rt: network lan needs a reset: its driver uses a feature");
}

static void a_trap_moves_no_more_than_its_budget(void **state)
{
	(void)state;
	lan_start(LAN("hspv,budgets = <1 5>;"));
	for (uint32_t number = 0; number < 7; number++)
		driver_queue_frame(peer, number, 60);
	driver_store(peer, VIRTIO_NOTIFY, TX);
	assert_int_equal(driver_outstanding(peer, TX), 2);
	driver_serve(peer);
	for (uint16_t number = 0; number < 7; number++) {
		assert_true(lan_line(RT));
		assert_int_equal(rt->queues[RX]->used_index, number);
		assert_int_equal(driver_load(rt, VIRTIO_CAUSES), CAUSE_USED);
		assert_takes(rt, number, 60);
	}
	driver_serve(rt);
	assert_false(lan_line(RT));
}

static void a_peer_that_never_reads_loses_nothing_and_costs_nothing(void **state)
{
	uint32_t received = 0;

	(void)state;
	lan_start(LAN(""));
	for (uint32_t number = 0; number < 50; number++)
		driver_send(peer, number, FRAME_MAX);
	assert_int_equal(driver_outstanding(peer, TX), 50 - STAGED);
	driver_serve(peer);
	assert_false(lan_line(LINUX));
	assert_crosses(rt, peer, 99, 60);
	/* From here on each end works only on its interrupt. */
	while (lan_line(RT) || lan_line(LINUX))
		driver_serve(lan_line(RT) ? rt : peer);
	while (received < 50)
		assert_takes(rt, received++, FRAME_MAX);
}

static void a_flood_does_not_keep_the_receiver_from_sending(void **state)
{
	(void)state;
	lan_start(LAN(""));
	for (uint32_t number = 0; number < STAGED; number++)
		driver_send(peer, number, 60);
	for (uint32_t number = 0; number < 4; number++)
		driver_queue_frame(rt, number, 60);
	for (unsigned int i = 0; i < 4; i++)
		driver_serve(rt);
	assert_int_equal(driver_outstanding(rt, TX), 0);
	assert_int_equal(rt->queues[RX]->used_index, 4);
}

static void a_receiver_without_buffers_is_left_alone_until_it_notifies(void **state)
{
	(void)state;
	lan_start(LAN(""));
	assert_int_equal(rt->queues[RX]->used_flags, 1);
	driver_prepare(rt, F_VERSION_1);
	driver_store(rt, VIRTIO_STATUS, DRIVER_OK);
	assert_int_equal(rt->queues[RX]->used_flags, 0);
	driver_send(peer, 1, 60);
	assert_false(lan_line(RT));
	driver_post(rt);
	driver_store(rt, VIRTIO_NOTIFY, RX);
	assert_true(lan_line(RT));
	assert_takes(rt, 1, 60);
}

static void a_driver_can_decline_interrupts(void **state)
{
	(void)state;
	lan_start(LAN(""));
	rt->queues[TX]->available_flags = 1;
	driver_send(rt, 1, 60);
	assert_false(lan_line(RT));
	rt->queues[TX]->available_flags = 0;
	driver_send(rt, 2, 60);
	assert_true(lan_line(RT));
}

static void only_a_receiver_that_listens_is_kicked_and_only_once(void **state)
{
	uint32_t source;

	(void)state;
	lan_start(LAN(""));
	source = soc.t->plan.ends[RT].source;
	machine_store(rt->hart, PLIC_BASE + 4UL * source, 1);
	assert_crosses(peer, rt, 0, 60);
	assert_int_equal(machine.states[rt->hart].kicks, 0);
	machine_store(rt->hart,
		      PLIC_BASE + hspv_plic_enable(machine_cpu(rt->hart)->hart->context) +
			      source / 32 * 4UL,
		      1U << source % 32);
	for (uint32_t number = 0; number < 2 * STAGED; number++) {
		driver_send(peer, number, 60);
		assert_true(soc_runs(rt->hart));
	}
	assert_int_equal(machine.states[rt->hart].kicks, 1);
}

static void the_carrier_follows_the_peers_driver(void **state)
{
	(void)state;
	lan_boot(LAN(""));
	driver_start(rt, ALL_FEATURES);
	assert_false(lan_carrier(RT) || lan_line(RT));
	driver_send(rt, 1, 60);
	assert_int_equal(driver_outstanding(rt, TX), 0);
	driver_start(peer, F_VERSION_1);
	assert_int_equal(driver_serve(rt), CAUSE_USED | CAUSE_CONFIG);
	assert_true(lan_carrier(RT));
	assert_crosses(rt, peer, 2, 60);
	driver_serve(rt);

	driver_store(peer, VIRTIO_STATUS, 0);
	assert_true(lan_line(RT) && !lan_carrier(RT));
	assert_int_equal(driver_serve(rt), CAUSE_CONFIG);
	/* The peer has not accepted the feature, so it is not told. */
	driver_start(peer, F_VERSION_1);
	driver_store(rt, VIRTIO_STATUS, 0);
	assert_false(lan_line(LINUX) || lan_carrier(LINUX));
}

static void a_stop_frees_a_sender_and_a_start_gets_no_old_frame(void **state)
{
	(void)state;
	lan_start(LAN(""));
	for (uint32_t number = 0; number < STAGED + 3; number++)
		driver_send(peer, number, 60);
	driver_serve(peer);
	lan_disconnect(RT);
	assert_true(lan_line(LINUX) && !lan_carrier(LINUX));
	assert_int_equal(driver_serve(peer), CAUSE_USED | CAUSE_CONFIG);
	assert_int_equal(driver_outstanding(peer, TX), 0);

	lan_connect(RT);
	assert_false(lan_line(RT) || lan_carrier(LINUX));
	assert_int_equal(driver_load(rt, VIRTIO_STATUS), 0);
	assert_int_equal(driver_load(rt, VIRTIO_QUEUE_READY), 0);
	driver_start(rt, ALL_FEATURES);
	assert_crosses(peer, rt, 100, 60);
}

static void restart_rt(void)
{
	lan_disconnect(RT);
	lan_connect(RT);
	driver_start(rt, F_MAC);
	driver_send(rt, 50, 60);
}

/* Its accesses would never return if the two ends shared a lock. */
static void the_peer_can_restart_and_send_during_a_copy(void **state)
{
	(void)state;
	lan_start(LAN("hspv,budgets = <1 1>;"));
	lan.meanwhile = restart_rt;
	driver_send(peer, 1, 1000);
	driver_serve(rt);
	assert_takes(rt, 1, 1000);
	lan.meanwhile = restart_rt;
	driver_serve(peer);
	assert_null(lan.meanwhile);
	assert_takes(peer, 50, 60);
	assert_takes(peer, 50, 60);
}

static void a_copy_touches_only_its_bytes_at_any_alignment(void **state)
{
	_Alignas(8) uint8_t from[128], to[128], expected[128];

	(void)state;
	for (size_t i = 0; i < sizeof(from); i++)
		from[i] = (uint8_t)(i + 1);
	for (size_t way = 0; way < 64; way++) {
		for (size_t size = 0; size < 110; size++) {
			memset(to, 0, sizeof(to));
			memset(expected, 0, sizeof(expected));
			memcpy(expected + 8 + way % 8, from + way / 8, size);
			hspv_network_copy(to + 8 + way % 8, from + way / 8, size);
			assert_memory_equal(to, expected, sizeof(to));
		}
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(it_is_a_modern_network_card),
		soc_test(every_size_crosses_both_ways),
		soc_test(the_indices_wrap_around),
		soc_test(nuttx_s_negotiation_gets_the_short_header),
		soc_test(a_frame_may_lie_in_many_pieces),
		soc_test(a_feature_that_was_not_offered_is_refused),
		soc_test(a_trap_moves_no_more_than_its_budget),
		soc_test(a_peer_that_never_reads_loses_nothing_and_costs_nothing),
		soc_test(a_flood_does_not_keep_the_receiver_from_sending),
		soc_test(a_receiver_without_buffers_is_left_alone_until_it_notifies),
		soc_test(a_driver_can_decline_interrupts),
		soc_test(only_a_receiver_that_listens_is_kicked_and_only_once),
		soc_test(the_carrier_follows_the_peers_driver),
		soc_test(a_stop_frees_a_sender_and_a_start_gets_no_old_frame),
		soc_test(the_peer_can_restart_and_send_during_a_copy),
		soc_test(a_copy_touches_only_its_bytes_at_any_alignment),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
