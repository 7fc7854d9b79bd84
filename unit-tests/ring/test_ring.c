/* SPDX-License-Identifier: BSD-2-Clause */
/* The message ring, with a peer that is orderly, that restarts, or that lies. */
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

#include "support/random_system.h"
#include "support/trees.h"

/* Runs `interruption` just before the ring's access to the region that `countdown` names. */
static void (*interruption)(void);
static int countdown;

static void step(void)
{
	if (countdown && !--countdown)
		interruption();
}

#define __atomic_load_n(...) (step(), __atomic_load_n(__VA_ARGS__))
#define __atomic_store_n(...) (step(), __atomic_store_n(__VA_ARGS__))
#include <hspv/ring.h>

#define SIZE 512
#define WORDS (SIZE / 8)
#define LONGEST 50

/* Messages tell which life of the sender they are from, and their number in the session. */
static struct end {
	struct hspv_ring ring;
	uint8_t life, peer_life;
	uint32_t sent, received, restarts_seen, errors;
	sem_t bell;
} ends[2];
static uint64_t *region; /* on the heap, where the sanitizer guards both edges */
static uint64_t seed;
static jmp_buf death;

static void start(unsigned int side)
{
	struct end *end = &ends[side];

	end->life++;
	end->sent = end->received = end->restarts_seen = 0;
	memset(&end->ring, 0xa5, sizeof(end->ring));
	end->errors += !hspv_ring_open(&end->ring, region, SIZE, side);
}

static size_t compose(uint8_t *message, uint8_t life, uint32_t number)
{
	size_t size = 1 + (number * 7 + 20) % LONGEST;

	for (size_t i = 0; i < size; i++)
		message[i] = (uint8_t)(life + i * (number + 1));
	return size;
}

static bool succeeded(struct end *end, enum hspv_ring_result result)
{
	if (result == HSPV_RING_RESTARTED) {
		end->restarts_seen++;
		end->sent = end->received = 0;
	}
	end->errors += result == HSPV_RING_BROKEN || result == HSPV_RING_TOO_BIG;
	return result == HSPV_RING_OK;
}

static bool send_one(struct end *end)
{
	uint8_t message[LONGEST];
	size_t size = compose(message, end->life, end->sent);

	if (!succeeded(end, hspv_ring_send(&end->ring, message, size)))
		return false;
	end->sent++;
	return true;
}

static bool receive_one(struct end *end)
{
	uint8_t message[LONGEST] = { 0 }, expected[LONGEST];
	size_t size;

	if (!succeeded(end, hspv_ring_receive(&end->ring, message, sizeof(message), &size)))
		return false;
	if (!end->received)
		end->peer_life = message[0];
	end->errors += size != compose(expected, end->peer_life, end->received++) ||
		       memcmp(message, expected, size) != 0;
	return true;
}

/* What an end does when its doorbell wakes it. */
static void serve(struct end *end, uint32_t goal)
{
	uint32_t restarts;

	hspv_ring_woken(&end->ring);
	do
		restarts = end->restarts_seen;
	while (receive_one(end) || (end->sent < goal && send_one(end)) ||
	       restarts != end->restarts_seen);
	if (hspv_ring_must_ring(&end->ring))
		sem_post(&ends[end == ends].bell);
}

/* Nothing but doorbells drives the two ends here, so a lost one shows. */
static void assert_messages_flow(void)
{
	uint32_t goal = ends[0].sent + ends[1].sent + 40;

	serve(&ends[0], goal);
	serve(&ends[1], goal);
	for (int turn = 0; turn < 200; turn++)
		if (!sem_trywait(&ends[turn % 2].bell))
			serve(&ends[turn % 2], goal);
	for (int side = 0; side < 2; side++) {
		assert_int_equal(ends[side].errors, 0);
		assert_int_equal(ends[side].received, goal);
		assert_int_equal(ends[side].peer_life, ends[!side].life);
		assert_int_equal(sem_trywait(&ends[side].bell), -1);
	}
}

static int set_up(void **state)
{
	(void)state;
	region = realloc(region, SIZE);
	memset(ends, 0, sizeof(ends));
	for (int i = 0; i < WORDS; i++)
		region[i] = random_below(&seed, 3) * UINT64_C(0x100000000) + random_below(&seed, 4);
	for (unsigned int side = 0; side < 2; side++) {
		sem_init(&ends[side].bell, 0, 0);
		start(side);
	}
	assert_messages_flow();
	return 0;
}

static void a_bad_region_is_refused(void **state)
{
	struct hspv_ring ring;

	(void)state;
	assert_false(hspv_ring_open(&ring, NULL, SIZE, 0));
	assert_false(hspv_ring_open(&ring, (char *)region + 4, SIZE - 4, 0));
	assert_false(hspv_ring_open(&ring, region, HSPV_RING_MIN_SIZE - 1, 0));
	assert_false(hspv_ring_open(&ring, region, SIZE, 2));
	assert_messages_flow();
	assert_int_equal(ends[1].restarts_seen, 0);
}

static void every_size_up_to_the_limit_fits(void **state)
{
	struct hspv_ring *from = &ends[0].ring, *to = &ends[1].ring;
	size_t limit = hspv_ring_limit(from), got;
	uint8_t in[SIZE], out[SIZE];

	(void)state;
	for (size_t size = 0; size <= limit; size++) {
		for (size_t i = 0; i < size; i++)
			in[i] = (uint8_t)random_below(&seed, 256);
		assert_int_equal(hspv_ring_send(from, in, size), HSPV_RING_OK);
		assert_int_equal(hspv_ring_send(from, in, limit), HSPV_RING_AGAIN);
		if (size) {
			assert_int_equal(hspv_ring_receive(to, out, size - 1, &got),
					 HSPV_RING_TOO_BIG);
			assert_int_equal(got, size);
		}
		assert_int_equal(hspv_ring_receive(to, out + SIZE - size, size, &got),
				 HSPV_RING_OK);
		assert_int_equal(got, size);
		assert_memory_equal(in, out + SIZE - size, size);
		assert_int_equal(hspv_ring_receive(to, out, SIZE, &got), HSPV_RING_AGAIN);
	}
	assert_int_equal(hspv_ring_send(from, in, limit + 1), HSPV_RING_TOO_BIG);
}

static void doorbells_coalesce_until_the_peer_wakes(void **state)
{
	struct hspv_ring *ring = &ends[0].ring;

	(void)state;
	for (int round = 0; round < 3; round++) {
		assert_false(hspv_ring_must_ring(ring));
		for (int i = 0; i < 5; i++) {
			assert_int_equal(hspv_ring_send(ring, "", 0), HSPV_RING_OK);
			assert_int_equal(hspv_ring_must_ring(ring), i == 0);
		}
		hspv_ring_woken(&ends[1].ring);
	}
}

static void die(void)
{
	longjmp(death, 1);
}

static void one_life(void)
{
	if (setjmp(death))
		return;
	start(0);
	for (int turn = 0; turn < 2; turn++) {
		int left = countdown;

		countdown = 0;
		serve(&ends[1], 8);
		countdown = left;
		serve(&ends[0], 8);
	}
}

static void an_end_may_die_at_any_step(void **state)
{
	int at = 0;

	interruption = die;
	for (bool died = true; died;) {
		set_up(state);
		countdown = ++at;
		one_life();
		died = !countdown;
		countdown = 0;
		if (at % 2)
			serve(&ends[1], 8);
		start(0);
		assert_messages_flow();
		assert_in_range(ends[1].restarts_seen, 1, 2);
	}
	assert_true(at > 100);
}

static void restart_peer(void)
{
	start(1);
	serve(&ends[1], 8);
}

static void the_peer_may_restart_at_any_step(void **state)
{
	interruption = restart_peer;
	for (int both = 0; both < 2; both++) {
		int at = 0;

		do {
			set_up(state);
			serve(&ends[1], ends[1].sent + 3);
			countdown = ++at;
			if (both)
				start(0);
			serve(&ends[0], ends[0].sent + 3);
			if (countdown)
				break;
			assert_messages_flow();
			assert_int_equal(ends[0].restarts_seen, !both);
		} while (true);
		countdown = 0;
		assert_true(at > 10);
	}
}

static void an_epoch_that_the_peer_knows_is_not_used_again(void **state)
{
	(void)state;
	region[HSPV_RING_GREETING] -= UINT64_C(1) << 32;
	start(0);
	assert_messages_flow();
	region[HSPV_RING_GREETING] = UINT64_MAX;
	start(0);
	assert_messages_flow();
	assert_int_equal(ends[1].restarts_seen, 2);
}

static void impossible_indices_and_sizes_are_reported(void **state)
{
	struct hspv_ring *ring = &ends[0].ring;
	uint64_t *peer = ends[1].ring.own;
	uint64_t *length = &peer[HSPV_RING_HEADER_WORDS + ring->read % ring->capacity];
	const uint64_t lies[][2] = {
		{ ring->capacity + 1, 0 }, { UINT64_MAX, 0 }, { 1, 1 }, { 2, 9 }, { 2, UINT64_MAX }
	};
	uint8_t buffer[SIZE];
	size_t size;

	(void)state;
	for (size_t i = 0; i < sizeof(lies) / sizeof(*lies); i++) {
		peer[HSPV_RING_WRITTEN] = ring->read + lies[i][0];
		*length = lies[i][1];
		assert_int_equal(hspv_ring_receive(ring, buffer, SIZE, &size), HSPV_RING_BROKEN);
		assert_int_equal(size, 0);
	}
	peer[HSPV_RING_READ] = ring->written + 1;
	assert_int_equal(hspv_ring_send(ring, "", 0), HSPV_RING_BROKEN);
	start(1);
	assert_messages_flow();
}

/* Writes anywhere in the region, and mostly values that are nearly right. */
static void scribble(void)
{
	const struct hspv_ring *ring = &ends[0].ring;
	const uint64_t near[] = { 0, 30, ring->read, ring->written, UINT64_C(1) << 63 };
	uint64_t *peer = region + WORDS / 2;

	region[random_below(&seed, WORDS)] =
		near[random_below(&seed, 5)] + random_below(&seed, 60) - 30;
	peer[HSPV_RING_WRITTEN] = ring->read + random_below(&seed, 30);
	peer[HSPV_RING_READ] = ring->written - random_below(&seed, 30);
	if (!random_below(&seed, 8))
		peer[HSPV_RING_GREETING] = (uint64_t)random_below(&seed, 9) << 32 | ring->epoch;
	countdown = 1 + (int)random_below(&seed, 4);
}

static void a_hostile_peer_cannot_lead_an_end_out_of_bounds(void **state)
{
	struct hspv_ring *ring = &ends[0].ring;
	unsigned int results = 0;

	(void)state;
	interruption = scribble;
	countdown = 1;
	for (int i = 0; i < 100000; i++) {
		size_t room = 1 + random_below(&seed, 64), size;
		uint8_t *buffer = calloc(1, room);
		enum hspv_ring_result result = hspv_ring_receive(ring, buffer, room, &size);

		assert_true(size <= (result == HSPV_RING_OK ? room : hspv_ring_limit(ring)));
		results |= 1U << result | 1U << hspv_ring_send(ring, buffer, room);
		free(buffer);
	}
	countdown = 0;
	assert_int_equal(results, 0x1f);
	start(0);
	start(1);
	assert_messages_flow();
}

#define THREAD_GOAL 20000

/* Sleeps on its doorbell, and restarts a few times early on. A lost doorbell hangs the test. */
static void *run_end(void *argument)
{
	struct end *end = argument;

	for (;;) {
		serve(end, end->life < 50 ? 100 : THREAD_GOAL);
		if (end->life < 50 && end->received) {
			start(end != ends);
			continue;
		}
		if (end->sent == THREAD_GOAL && end->received == THREAD_GOAL)
			return NULL;
		sem_wait(&end->bell);
	}
}

static void two_threads_lose_no_message_and_no_doorbell(void **state)
{
	pthread_t thread;

	(void)state;
	assert_int_equal(pthread_create(&thread, NULL, run_end, &ends[1]), 0);
	run_end(&ends[0]);
	pthread_join(thread, NULL);
	for (int side = 0; side < 2; side++) {
		assert_int_equal(ends[side].errors, 0);
		assert_int_equal(ends[side].peer_life, 50);
	}
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(a_bad_region_is_refused, set_up),
		cmocka_unit_test_setup(every_size_up_to_the_limit_fits, set_up),
		cmocka_unit_test_setup(doorbells_coalesce_until_the_peer_wakes, set_up),
		cmocka_unit_test(an_end_may_die_at_any_step),
		cmocka_unit_test(the_peer_may_restart_at_any_step),
		cmocka_unit_test_setup(an_epoch_that_the_peer_knows_is_not_used_again, set_up),
		cmocka_unit_test_setup(impossible_indices_and_sizes_are_reported, set_up),
		cmocka_unit_test_setup(a_hostile_peer_cannot_lead_an_end_out_of_bounds, set_up),
		cmocka_unit_test_setup(two_threads_lose_no_message_and_no_doorbell, set_up),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
