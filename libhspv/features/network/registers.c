/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A network's end as its driver sees it: virtio-mmio, version 2, by sections 4.2 and 5.1 of the
 * virtio specification, version 1.2. It also accepts a driver that declines VIRTIO_F_VERSION_1, or
 * writes each status bit alone, as NuttX's does.
 *
 * Only the driver's own traps can move its frames, so the line also rises for frames that have yet
 * to be moved. A load of InterruptStatus moves them before it answers, which hides that.
 */
#include "core/console.h"
#include "core/module.h"
#include "features/network/network.h"

enum {
	MAGIC_VALUE = 0x00,
	VERSION = 0x04,
	DEVICE_ID = 0x08,
	VENDOR_ID = 0x0c,
	DEVICE_FEATURES = 0x10,
	DEVICE_FEATURES_SEL = 0x14,
	DRIVER_FEATURES = 0x20,
	DRIVER_FEATURES_SEL = 0x24,
	QUEUE_SEL = 0x30,
	QUEUE_NUM_MAX = 0x34,
	QUEUE_NUM = 0x38,
	QUEUE_READY = 0x44,
	QUEUE_NOTIFY = 0x50,
	INTERRUPT_STATUS = 0x60,
	INTERRUPT_ACK = 0x64,
	STATUS = 0x70,
	QUEUE_ADDRESSES = 0x80, /* Of its three parts, 16 bytes apart, each in two halves. */
	SHARED_MEMORY = 0xb0,	/* A length and a base, which are all ones for none. */
	QUEUE_RESET = 0xc0,
	CONFIG = 0x100,
};

#define MAGIC 0x74726976U  /* "virt" */
#define VENDOR 0x76707368U /* "hspv" */
#define NETWORK_CARD 1U

#define STATUS_DRIVER_OK 0x04U
#define STATUS_FEATURES_OK 0x08U
#define STATUS_NEEDS_RESET 0x40U
#define STATUS_FAILED 0x80U

#define FEATURE_MAC (1U << 5)
#define FEATURE_STATUS (1U << 16)
#define FEATURE_VERSION_1 1U /* In the second word. */

struct nics {
	uint32_t count;
	struct hspv_nic at[];
};

static uint32_t offered(uint32_t word)
{
	return word == 0 ? FEATURE_MAC | FEATURE_STATUS : word == 1 ? FEATURE_VERSION_1 : 0;
}

static void set_driven(struct hspv_nic *nic, bool driven)
{
	if (atomic_exchange(&nic->driven, driven) != driven)
		nic->changes++;
}

static void reset(struct hspv_nic *nic)
{
	set_driven(nic, false);
	nic->driver = (struct hspv_nic_driver){ 0 };
	nic->causes = 0;
	nic->told = false;
	nic->changes_seen = nic->peer->changes;
}

/* Stops this end alone, until its driver resets it. The peer only loses its carrier. */
static void fail(struct hspv_nic *nic)
{
	set_driven(nic, false);
	nic->driver.status |= STATUS_NEEDS_RESET;
	if (nic->driver.status & STATUS_DRIVER_OK)
		nic->causes |= HSPV_CAUSE_CONFIG;
}

/* A driver hears of one change at a time, or a peer's flapping could keep it in its handler. */
HSPV_INLINE bool link_has_changed(const struct hspv_nic *nic)
{
	return nic->changes_seen != nic->peer->changes && nic->watches_link && !nic->told;
}

/* Does what is due, and records it in InterruptStatus. */
static void serve(const struct hspv_cpu *cpu, struct hspv_nic *nic, struct hspv_moves *moves)
{
	if (!HSPV_RELAXED(nic->driven))
		return;
	if (link_has_changed(nic)) {
		nic->changes_seen = nic->peer->changes;
		nic->told = true;
		nic->causes |= HSPV_CAUSE_CONFIG;
	}
	hspv_nic_move_frames(cpu, nic, moves);
	if (moves->notify)
		nic->causes |= HSPV_CAUSE_USED;
}

static void write_status(struct hspv_nic *nic, uint32_t value, struct hspv_moves *moves)
{
	struct hspv_nic_driver *driver = &nic->driver;
	bool agreed = true, ready;

	for (uint32_t word = 0; word < HSPV_COUNT(driver->accepted); word++)
		agreed = agreed && !(driver->accepted[word] & ~offered(word));
	driver->status = (driver->status & STATUS_NEEDS_RESET) |
			 (value & 0xff & ~STATUS_NEEDS_RESET & ~(agreed ? 0 : STATUS_FEATURES_OK));
	ready = (driver->status & (STATUS_DRIVER_OK | STATUS_NEEDS_RESET | STATUS_FAILED)) ==
		STATUS_DRIVER_OK;
	if (ready && !agreed) {
		moves->fault = "its driver uses a feature that was not offered";
		return;
	}
	if (ready && !nic->driven) {
		driver->header_size = driver->accepted[1] & FEATURE_VERSION_1
					      ? HSPV_HEADER_SIZE
					      : HSPV_OLD_HEADER_SIZE;
		nic->watches_link = driver->accepted[0] & FEATURE_STATUS;
		nic->taken = nic->arrived; /* Those frames were for an earlier driver. */
	}
	set_driven(nic, ready);
}

static struct hspv_queue *selected_queue(struct hspv_nic_driver *driver)
{
	return driver->queue_number < HSPV_QUEUES ? &driver->queues[driver->queue_number] : NULL;
}

/* The registers that a driver writes while it sets the device up. All others ignore a store. */
HSPV_APART void set_up(const struct hspv_cpu *cpu, struct hspv_nic *nic, uint64_t offset,
		       uint32_t value, struct hspv_moves *moves)
{
	struct hspv_nic_driver *driver = &nic->driver;
	struct hspv_queue *queue = selected_queue(driver);

	if (offset == STATUS && !value)
		reset(nic);
	else if (offset == STATUS)
		write_status(nic, value, moves);
	else if (offset == DEVICE_FEATURES_SEL)
		driver->offered_word = value;
	else if (offset == DRIVER_FEATURES_SEL)
		driver->accepted_word = value;
	else if (offset == DRIVER_FEATURES && driver->accepted_word < 2)
		driver->accepted[driver->accepted_word] = value;
	else if (offset == DRIVER_FEATURES)
		driver->accepted[2] |= value;
	else if (offset == QUEUE_SEL)
		driver->queue_number = value;
	else if (!queue)
		return;
	else if (offset == QUEUE_NUM)
		queue->asked_size = value;
	else if (offset >= QUEUE_ADDRESSES && offset < SHARED_MEMORY && offset % 16 < 8)
		queue->addresses[(offset - QUEUE_ADDRESSES) / 16][offset % 16 / 4] = value;
	else if (offset == QUEUE_READY && !value)
		queue->size = 0;
	else if (offset == QUEUE_READY && !queue->size)
		moves->fault = hspv_queue_start(cpu, queue);
}

static void store(const struct hspv_cpu *cpu, struct hspv_nic *nic, uint64_t offset, uint32_t value,
		  struct hspv_moves *moves)
{
	if (offset == QUEUE_NOTIFY) {
		nic->driver.turn = value % HSPV_QUEUES;
	} else if (offset == INTERRUPT_ACK) {
		nic->causes &= ~value;
	} else {
		set_up(cpu, nic, offset, value, moves);
		if (moves->fault || (offset != STATUS && offset != QUEUE_READY))
			return;
	}
	serve(cpu, nic, moves);
}

/*
 * All but InterruptStatus. ConfigGeneration stays 0, as only one bit ever changes there. If it
 * counted, a peer could keep a driver in the loop that waits for it to hold still.
 */
HSPV_APART uint32_t describe(struct hspv_nic_driver *driver, uint64_t offset)
{
	const struct hspv_queue *queue = selected_queue(driver);

	switch (offset) {
	case MAGIC_VALUE:
		return MAGIC;
	case VERSION:
		return 2;
	case DEVICE_ID:
		return NETWORK_CARD;
	case VENDOR_ID:
		return VENDOR;
	case DEVICE_FEATURES:
		return offered(driver->offered_word);
	case QUEUE_NUM_MAX:
		return queue ? HSPV_QUEUE_MAX : 0;
	case QUEUE_READY:
		return queue && queue->size;
	case STATUS:
		return driver->status;
	default:
		return offset >= SHARED_MEMORY && offset < QUEUE_RESET ? UINT32_MAX : 0;
	}
}

HSPV_INLINE bool is_due(const struct hspv_nic *nic)
{
	return nic->causes || (nic->driven && (hspv_nic_has_work(nic) || link_has_changed(nic)));
}

/* Only a line that rises kicks its owner, so any number of frames interrupt once. */
static void raise_if_due(struct hspv_cpu *cpu, struct hspv_nic *nic)
{
	if (!nic->virq.level && is_due(nic) && !atomic_exchange(&nic->virq.level, 1))
		cpu->runtime->virq->signal(cpu, &nic->virq);
}

/*
 * The configuration space has the MAC address, and then the link's status. It ignores stores. A
 * driver that has read the status may be told of the next change.
 */
HSPV_APART enum hspv_access_result access_config(struct hspv_cpu *cpu, struct hspv_nic *nic,
						 struct hspv_access *access)
{
	uint64_t config, offset = access->offset - CONFIG;

	if (offset + access->width > sizeof(nic->end->mac) && atomic_exchange(&nic->told, false))
		raise_if_due(cpu, nic);
	config = hspv_nic_is_up(nic->peer);
	for (size_t i = sizeof(nic->end->mac); i--;)
		config = config << 8 | nic->end->mac[i];
	access->value = offset < 8 ? config >> 8 * offset : 0;
	access->value &= UINT64_MAX >> (64 - 8 * access->width);
	return HSPV_ACCESS_DONE;
}

/* The line is judged again after it is lowered, since the peer may have found it high. */
static void update_lines(struct hspv_cpu *cpu, struct hspv_nic *nic)
{
	raise_if_due(cpu, nic->peer);
	if (nic->virq.level && !is_due(nic)) {
		nic->virq.level = 0;
		cpu->runtime->virq->signal(cpu, &nic->virq);
	}
	raise_if_due(cpu, nic);
}

/*
 * hspv_lock(), but it gives up once the partition has stopped. An error of the guest's RAM is a
 * fatal trap in the middle of a copy, after which the holder never returns.
 */
static bool lock_unless_stopped(const struct hspv_cpu *cpu, struct hspv_lock *lock)
{
	unsigned int ticket = atomic_fetch_add(&lock->next, 1);

	while (atomic_load_explicit(&lock->serving, memory_order_acquire) != ticket)
		if (!hspv_is_running(cpu))
			return false;
	return true;
}

HSPV_APART void log_trouble(struct hspv_cpu *cpu, const struct hspv_nic *nic,
			    const struct hspv_moves *moves)
{
	if (!hspv_log_allowed(cpu))
		return;
	if (moves->fault)
		hspv_log(cpu, "network %s needs a reset: %s", nic->end->name, moves->fault);
	else
		hspv_log(cpu,
			 "network %s dropped %lu bytes: a frame has 14 to %u, after its header",
			 nic->end->name, moves->bad_size, HSPV_FRAME_MAX);
}

/* A handler ends with its acknowledgement, or else when it finds no cause. */
static bool is_service(const struct hspv_access *access)
{
	return access->offset == INTERRUPT_ACK ||
	       (access->offset == INTERRUPT_STATUS && !access->value);
}

static enum hspv_access_result access_nic(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_nic *nic = access->state;
	struct hspv_moves moves = { 0 };

	if (access->offset >= CONFIG)
		return access_config(cpu, nic, access);
	if (access->width != 4)
		return HSPV_ACCESS_DENIED;
	if (!lock_unless_stopped(cpu, &nic->lock))
		return HSPV_ACCESS_DONE;
	if (access->store)
		store(cpu, nic, access->offset, (uint32_t)access->value, &moves);
	else if (access->offset == INTERRUPT_STATUS)
		serve(cpu, nic, &moves);
	if (moves.fault)
		fail(nic);
	/*
	 * The peer cannot see that a driver wants no interrupts. If it has been interrupted all the
	 * same it is shown a cause, as Linux disables a line that keeps having none.
	 */
	if (!access->store && moves.any)
		nic->causes |= HSPV_CAUSE_USED;
	if (!access->store)
		access->value = access->offset == INTERRUPT_STATUS
					? nic->causes
					: describe(&nic->driver, access->offset);
	update_lines(cpu, nic);
	hspv_unlock(&nic->lock);
	if (moves.fault || moves.dropped)
		log_trouble(cpu, nic, &moves);
	return HSPV_ACCESS_DONE;
}

/* The partition's other harts are stopped, so the lock is not needed, and may be left held. */
static const char *connect(struct hspv_cpu *cpu, void *state)
{
	struct nics *nics = state;

	hspv_for_each(nic, nics->at, nics->count) {
		if (nic->virq.guest != cpu->guest)
			continue;
		nic->lock.serving = nic->lock.next;
		reset(nic);
		hspv_virq_reset(&nic->virq);
		nic->virq.level = 0;
		nic->connected = true;
	}
	return NULL;
}

/* Without the lock, so that a manager's hart never waits for a copy of the partition's. */
static const char *disconnect(struct hspv_cpu *cpu, void *state, uint8_t owner)
{
	struct nics *nics = state;

	hspv_for_each(nic, nics->at, nics->count) {
		if (nic->end->owner == owner && atomic_exchange(&nic->connected, false)) {
			nic->changes++;
			raise_if_due(cpu, nic->peer);
		}
	}
	return NULL;
}

static size_t size(const struct hspv_plan *plan)
{
	uint32_t count;

	return hspv_ends_of(plan, HSPV_CHANNEL_NETWORK, &count)
		       ? sizeof(struct nics) + count * sizeof(struct hspv_nic)
		       : 0;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	struct nics *nics = state;
	const struct hspv_link_end *ends =
		hspv_ends_of(runtime->plan, HSPV_CHANNEL_NETWORK, &nics->count);

	for (uint32_t i = nics->count; i--;) {
		struct hspv_nic *nic = &nics->at[i];

		nic->peer = &nics->at[i ^ 1];
		nic->end = &ends[i];
		hspv_end_attach(runtime, nic->end, &nic->mmio, access_nic, &nic->virq);
		nic->virq.is_service = is_service;
	}
}

const struct hspv_module_ops hspv_network_module = {
	.size = size, .init = init, .connect = connect, .disconnect = disconnect
};
