/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The RISC-V IOMMU, version 1.0, as a DMA filter. Each owner gets a second-stage identity map of
 * its windows, and every other device an empty map. The tables and queues lie in the firmware's RAM
 * and are written with plain stores, so the IOMMU must be coherent with the harts' caches. The
 * caller holds the filter's lock.
 */
#include <hspv/dma.h>
#include <hspv/plan.h>

#include "base/set.h"

/* Registers, by their names in the specification. */
enum {
	CAPABILITIES = 0x00,
	FCTL = 0x08,
	DDTP = 0x10,
	CQB = 0x18,
	CQH = 0x20,
	CQT = 0x24,
	FQB = 0x28,
	FQH = 0x30,
	FQT = 0x34,
	CQCSR = 0x48,
	FQCSR = 0x4c,
	PQCSR = 0x50,
	IPSR = 0x54,
	IOCOUNTINH = 0x5c,
	ICVEC = 0x2f8,
};

#define CAN_SV39X4 (1U << 17)
#define CAN_FLAT_MSI (1U << 22) /* Contexts then have 8 words, not 4. */
#define FCTL_WIRED 0x2U
#define DDTP_MODE 0xfU
#define DDTP_ONE_LEVEL 2U
#define DDTP_BUSY 0x10U
#define QUEUE_ENABLE 0x1U
#define QUEUE_INTERRUPT 0x2U
#define QUEUE_LOST 0x300U /* Memory fault and overflow. Writing 1 clears them. */
#define QUEUE_ON 0x10000U
#define QUEUE_BUSY 0x20000U
#define IPSR_FAULT 0x2U
#define IPSR_ALL 0xfU

#define COMMANDS_LOG2 8U /* Each queue fills one page. */
#define FAULTS_LOG2 7U
#define INVALIDATE_DIRECTORY 0x03U
#define INVALIDATE_SECOND_STAGE 0x81U
#define FENCE 0x3002U /* IOFENCE.C with PR and PW: it also waits for the transfers in flight. */
#define CAUSE_WRITE(cause) ((cause) == 7 || (cause) == 15 || (cause) == 23)

#define VALID 0x01U	    /* In a context, a directory entry or a page table entry. */
#define CONTEXT_QUIET 0x10U /* DTF: its translation faults are not reported. */
#define SV39X4 (UINT64_C(8) << 60)
#define GSCID_SHIFT 44
#define LEAF 0xd1U /* Valid, user, accessed, dirty. */
#define ENTRIES 512U
#define ROOT_PAGES 4U
#define MAX_POLLS 1000000

/*
 * This lies at the start of the unit's memory. The tables follow, the roots first, as Sv39x4 aligns
 * them to 16 KiB.
 */
struct state {
	uint64_t *next_page, *directory, *commands, *faults;
	uint64_t *empty_root, *spare_middle, *spare_leaf; /* For the devices of no owner. */
	bool unowned_are_quiet;
	uint32_t context_words;
	uint64_t *roots[HSPV_MAX_PARTITIONS];
};

/* A register that does not answer reads as 0. */
static uint64_t get(const struct hspv_dma_unit *unit, uint64_t offset, unsigned int width)
{
	uint64_t value;

	return unit->port->read(unit->port->context, unit->filter->base + offset, width, &value)
		       ? value
		       : 0;
}

static void set(const struct hspv_dma_unit *unit, uint64_t offset, unsigned int width,
		uint64_t value)
{
	(void)unit->port->write(unit->port->context, unit->filter->base + offset, width, value);
}

/* Polls until the register's bits @mask are @value. False if they never are. */
static bool await(const struct hspv_dma_unit *unit, uint64_t offset, unsigned int width,
		  uint64_t mask, uint64_t value)
{
	for (int tries = 0; tries < MAX_POLLS; tries++)
		if ((get(unit, offset, width) & mask) == value)
			return true;
	return false;
}

/* memory_size() has counted every page that is taken here. */
static uint64_t *take_pages(struct state *state, unsigned int count)
{
	state->next_page += ENTRIES * count;
	return state->next_page - ENTRIES * count;
}

/* Registers and entries alike hold a page number from bit 10. */
static uint64_t pointer_to(const uint64_t *page)
{
	return (uintptr_t)page >> 2;
}

/* The table that @entry points to, which is made if there is none. */
static uint64_t *follow(struct state *state, uint64_t *entry)
{
	if (!*entry)
		*entry = pointer_to(take_pages(state, 1)) | VALID;
	return (uint64_t *)(uintptr_t)(*entry >> 10 << 12);
}

/* Maps @window to itself, with the largest pages that fit within it. */
static void map(struct state *state, uint64_t *root, const struct hspv_dma_window *window)
{
	for (uint64_t address = window->range.base; address < window->range.end;) {
		unsigned int shift = 30;
		uint64_t *entry = &root[address >> shift];

		while (address % (UINT64_C(1) << shift) ||
		       window->range.end - address < UINT64_C(1) << shift) {
			shift -= 9;
			entry = &follow(state, entry)[(address >> shift) % ENTRIES];
		}
		*entry = address >> 2 | (uint64_t)(window->rights & HSPV_RW) << 1 | LEAF;
		address += UINT64_C(1) << shift;
	}
}

/*
 * Writes the device contexts of @master, with @control as their first word. A PCI host has 65,536
 * IDs, so the directory's leaves that are wholly one master's share one page.
 */
static void write_contexts(struct state *state, const struct hspv_dma_master *master,
			   uint64_t control)
{
	uint32_t per_leaf = ENTRIES / state->context_words, end = master->id + master->id_count;
	uint64_t table = SV39X4 | (uint64_t)master->owner << GSCID_SHIFT |
			 (uintptr_t)state->roots[master->owner] >> 12;
	uint64_t whole = 0;

	for (uint32_t id = master->id, stop; id < end; id = stop) {
		uint32_t leaf = id / per_leaf;
		uint64_t *entry = &follow(state, &state->directory[leaf / ENTRIES])[leaf % ENTRIES];
		uint64_t *contexts;

		stop = HSPV_MIN(end, (leaf + 1) * per_leaf);
		if (stop - id == per_leaf && whole) {
			*entry = whole;
			continue;
		}
		contexts = follow(state, entry);
		if (stop - id == per_leaf)
			whole = *entry;
		for (; id < stop; id++) {
			contexts[id % per_leaf * state->context_words + 1] = table;
			contexts[id % per_leaf * state->context_words] = control;
		}
	}
}

/*
 * Gives every ID of no owner a context with the empty map. Only through a context can the faults of
 * a device that keeps trying be silenced.
 */
static void write_unowned(struct state *state, uint64_t control)
{
	uint64_t table =
		SV39X4 | (uint64_t)HSPV_NOBODY << GSCID_SHIFT | (uintptr_t)state->empty_root >> 12;
	const uint64_t *last_middle = NULL, *last_leaf = NULL;

	hspv_for_each(upper, state->directory, ENTRIES) {
		uint64_t *middle;

		*upper = *upper ? *upper : pointer_to(state->spare_middle) | VALID;
		middle = follow(state, upper);
		if (middle == last_middle)
			continue;
		hspv_for_each(lower, middle, ENTRIES) {
			uint64_t *leaf;

			*lower = *lower ? *lower : pointer_to(state->spare_leaf) | VALID;
			leaf = follow(state, lower);
			for (uint32_t at = 0; at < ENTRIES && leaf != last_leaf;
			     at += state->context_words) {
				if (leaf[at] && leaf[at + 1] != table)
					continue;
				leaf[at + 1] = table;
				leaf[at] = control;
			}
			last_leaf = leaf;
		}
		last_middle = middle;
	}
}

static size_t memory_size(const struct hspv_dma_filter *filter)
{
	/* The state and the alignment of the roots, the directory's root, and two queues. */
	size_t pages = 1 + ROOT_PAGES + 3;
	uint32_t owners = 0;

	pages += ROOT_PAGES + 2; /* For the devices of no owner. */
	hspv_for_each(master, filter->masters, filter->master_count) {
		if (master->owner == HSPV_NOBODY)
			continue;
		/* A leaf for each end and one between, and the middle level above them. */
		pages += HSPV_MIN(master->id_count, 3U) + 1 +
			 (master->id + master->id_count - 1) / (64 * ENTRIES) -
			 master->id / (64 * ENTRIES) + (master->id_count > 1);
		if (owners >> master->owner & 1)
			continue;
		owners |= UINT32_C(1) << master->owner;
		pages += ROOT_PAGES;
		hspv_for_each(window, master->windows, master->window_count)
			for (unsigned int shift = 21; shift <= 30; shift += 9)
				pages +=
					(size_t)(window->range.base % (UINT64_C(1) << shift) != 0) +
					(window->range.end % (UINT64_C(1) << shift) != 0);
	}
	return pages * HSPV_PAGE_SIZE;
}

static void build_tables(const struct hspv_dma_unit *unit, struct state *state)
{
	const struct hspv_dma_filter *filter = unit->filter;

	state->next_page = (uint64_t *)(uintptr_t)hspv_align_up((uintptr_t)(state + 1),
								ROOT_PAGES * HSPV_PAGE_SIZE);
	hspv_for_each(master, filter->masters, filter->master_count)
		if (master->owner != HSPV_NOBODY && !state->roots[master->owner])
			state->roots[master->owner] = take_pages(state, ROOT_PAGES);
	state->empty_root = take_pages(state, ROOT_PAGES);
	state->spare_middle = take_pages(state, 1);
	state->spare_leaf = take_pages(state, 1);
	state->directory = take_pages(state, 1);
	state->commands = take_pages(state, 1);
	state->faults = take_pages(state, 1);
	hspv_for_each(master, filter->masters, filter->master_count) {
		if (master->owner == HSPV_NOBODY)
			continue;
		hspv_for_each(window, master->windows, master->window_count)
			map(state, state->roots[master->owner], window);
		write_contexts(state, master, VALID);
	}
	write_unowned(state, VALID);
}

/* Makes the IOMMU drop what it has cached of the tables, and waits until it has. */
static bool flush(const struct hspv_dma_unit *unit)
{
	static const uint16_t commands[] = { INVALIDATE_DIRECTORY, INVALIDATE_SECOND_STAGE, FENCE };
	const struct state *state = unit->memory;
	uint64_t tail = get(unit, CQT, 4) % (1U << COMMANDS_LOG2);

	hspv_for_each(command, commands, HSPV_COUNT(commands)) {
		state->commands[2 * tail] = *command;
		tail = (tail + 1) % (1U << COMMANDS_LOG2);
	}
	set(unit, CQT, 4, tail);
	return await(unit, CQH, 4, UINT32_MAX, tail);
}

/* The specification does not say what a write does to a register that is busy. */
static bool stop_queue(const struct hspv_dma_unit *unit, uint64_t control)
{
	if (!await(unit, control, 4, QUEUE_BUSY, 0))
		return false;
	set(unit, control, 4, 0);
	return await(unit, control, 4, QUEUE_ON | QUEUE_BUSY, 0);
}

static bool start_queue(const struct hspv_dma_unit *unit, uint64_t control, uint64_t base,
			uint64_t index, uint64_t pointer, uint32_t flags)
{
	set(unit, base, 8, pointer);
	set(unit, index, 4, 0);
	set(unit, control, 4, flags);
	return await(unit, control, 4, QUEUE_ON | QUEUE_BUSY, QUEUE_ON) &&
	       get(unit, base, 8) == pointer;
}

static bool set_directory(const struct hspv_dma_unit *unit, uint64_t pointer)
{
	set(unit, DDTP, 8, pointer);
	return await(unit, DDTP, 8, DDTP_BUSY, 0) && get(unit, DDTP, 8) == pointer;
}

/* An IOMMU with fewer levels starts lower in the same tables, and refuses the IDs beyond. */
static bool enable(const struct hspv_dma_unit *unit, const struct state *state)
{
	const uint64_t *table = state->directory;

	for (unsigned int mode = DDTP_ONE_LEVEL + 2; mode >= DDTP_ONE_LEVEL && table; mode--) {
		if (set_directory(unit, pointer_to(table) | mode))
			return true;
		table = (const uint64_t *)(uintptr_t)(table[0] >> 10 << 12);
	}
	return false;
}

static const char *apply(const struct hspv_dma_unit *unit)
{
	uint64_t capabilities = get(unit, CAPABILITIES, 8);
	struct state *state = unit->memory;

	if (!(capabilities & CAN_SV39X4))
		return "Sv39x4";
	/*
	 * An earlier stage may have left the IOMMU running, and fctl may change only while the
	 * IOMMU and its queues are off.
	 */
	if (!await(unit, DDTP, 8, DDTP_BUSY, 0) || !set_directory(unit, 0))
		return "the mode Off";
	if (!stop_queue(unit, CQCSR) || !stop_queue(unit, FQCSR) || !stop_queue(unit, PQCSR))
		return "its queues";
	/* Every cause shares the interrupt, and only that of the fault queue is served. */
	set(unit, IOCOUNTINH, 4, UINT32_MAX);
	set(unit, IPSR, 4, IPSR_ALL);
	state->context_words = capabilities & CAN_FLAT_MSI ? 8 : 4;
	build_tables(unit, state);
	set(unit, FCTL, 4, FCTL_WIRED);
	set(unit, ICVEC, 8, 0);
	if (get(unit, FCTL, 4) != FCTL_WIRED)
		return "wired interrupts";
	if (!start_queue(unit, CQCSR, CQB, CQT, pointer_to(state->commands) | (COMMANDS_LOG2 - 1),
			 QUEUE_ENABLE) ||
	    !start_queue(unit, FQCSR, FQB, FQH, pointer_to(state->faults) | (FAULTS_LOG2 - 1),
			 QUEUE_ENABLE | QUEUE_INTERRUPT) ||
	    !flush(unit))
		return "its queues";
	return enable(unit, state) ? NULL : "the device directory";
}

/*
 * A device with no context is reported at every try, so a blocked one keeps a quiet context, and
 * its owner's map is made invalid instead. An owner's masters are opened and blocked together.
 */
static bool set_open(const struct hspv_dma_unit *unit, const struct hspv_dma_master *master,
		     bool open)
{
	struct state *state = unit->memory;

	if (master->owner == HSPV_NOBODY)
		return true;
	hspv_for_each(entry, state->roots[master->owner], ROOT_PAGES * ENTRIES)
		if (*entry)
			*entry = open ? *entry | VALID : *entry & ~(uint64_t)VALID;
	write_contexts(state, master, open ? VALID : VALID | CONTEXT_QUIET);
	return flush(unit);
}

/*
 * Devices of no owner are reported once. More reports would only take time from a partition's hart.
 */
static void silence_if_unowned(const struct hspv_dma_unit *unit, uint32_t id)
{
	struct state *state = unit->memory;

	hspv_for_each(master, unit->filter->masters, unit->filter->master_count)
		if (master->owner != HSPV_NOBODY && id - master->id < master->id_count)
			return;
	if (state->unowned_are_quiet)
		return;
	write_unowned(state, VALID | CONTEXT_QUIET);
	state->unowned_are_quiet = flush(unit);
}

static bool next_violation(const struct hspv_dma_unit *unit, struct hspv_dma_violation *violation)
{
	const struct state *state = unit->memory;
	uint64_t head = get(unit, FQH, 4) % (1U << FAULTS_LOG2);
	const volatile uint64_t *record = &state->faults[4 * head];

	/* Before the tail is read, so that a later fault interrupts again. */
	set(unit, FQCSR, 4, QUEUE_ENABLE | QUEUE_INTERRUPT | QUEUE_LOST);
	set(unit, IPSR, 4, IPSR_FAULT);
	if (head == get(unit, FQT, 4))
		return false;
	/* A fault record has the cause and the device's ID in word 0, and the address in word 2. */
	*violation = (struct hspv_dma_violation){ record[2], (uint32_t)(record[0] >> 40),
						  CAUSE_WRITE(record[0] & 0xfff) };
	set(unit, FQH, 4, (head + 1) % (1U << FAULTS_LOG2));
	silence_if_unowned(unit, violation->id);
	return true;
}

const struct hspv_dma_driver hspv_riscv_iommu = {
	.name = "the IOMMU",
	.compatible = "riscv,iommu",
	.granule = HSPV_PAGE_SIZE,
	.limit = UINT64_C(1) << 41,
	.memory_size = memory_size,
	.apply = apply,
	.set_open = set_open,
	.next_violation = next_violation,
};
