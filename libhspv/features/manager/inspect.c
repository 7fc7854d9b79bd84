/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A manager's reading of items from the control page. control.c has already checked that it manages
 * the partition whose block it uses. An item's number names no partition, and each of its fields is
 * checked here against that partition's own record.
 */
#include "features/images/store.h"
#include "features/manager/record.h"

/* While the partition is halted no hart of it writes its record, and its lock keeps it so. */
static uint64_t stopped_register(struct hspv_guest *guest, const struct hspv_hart_record *hart,
				 uint64_t index)
{
	uint64_t value = 0;

	hspv_lock(&guest->lock);
	if (atomic_load(&guest->state) == HSPV_STATE_HALTED && hart->start == guest->starts &&
	    index < HSPV_COUNT(hart->registers))
		value = hart->registers[index];
	hspv_unlock(&guest->lock);
	return value;
}

static uint64_t hart_item(struct hspv_guest *guest, const struct hspv_hart_record *hart,
			  uint8_t kind, uint64_t index)
{
	/* The hart may be counting just now, with one aligned access. */
	const volatile uint64_t *traps = hart->traps;

	if (kind == HSPV_ITEM_HART_ID)
		return hart->cpu->hart->id;
	if (kind == HSPV_ITEM_REGISTER)
		return stopped_register(guest, hart, index);
	if (index >= HSPV_CAUSES)
		return 0;
	return traps[kind == HSPV_ITEM_INTERRUPTS ? HSPV_CAUSES + index : index];
}

static uint64_t hint_item(struct hspv_guest *guest, uint8_t kind, uint64_t index)
{
	uint64_t value = 0;

	hspv_lock(&guest->lock);
	if (index < HSPV_COUNT(guest->hint_pcs) && (guest->hints >> index & 1))
		value = kind == HSPV_ITEM_HINT ? 1 : guest->hint_pcs[index];
	hspv_unlock(&guest->lock);
	return value;
}

static uint64_t image_item(struct hspv_guest *guest, uint8_t kind, uint64_t index)
{
	const struct hspv_store *store = guest->store;
	uint64_t value = 0;

	if (!store)
		return 0;
	hspv_lock(&guest->lock);
	if (kind != HSPV_ITEM_DIGEST)
		value = kind == HSPV_ITEM_MEASURED ? store->measured : store->refusals;
	else if (store->measured && index < sizeof(store->digest) / sizeof(value))
		for (size_t i = sizeof(value); i--;)
			value = value << 8 | store->digest[index * sizeof(value) + i];
	hspv_unlock(&guest->lock);
	return value;
}

static uint64_t item(struct hspv_guest *reader, struct hspv_guest *guest, uint64_t number)
{
	uint8_t kind = (uint8_t)number, hart = (uint8_t)(number >> 8);
	struct hspv_record *record = guest->record;
	uint64_t index = number >> 16;

	switch (kind) {
	case HSPV_ITEM_LOG_END:
		return hspv_journal_end(&record->log);
	case HSPV_ITEM_LOG:
		return hspv_journal_word(&record->log, index);
	case HSPV_ITEM_CONSOLE_END:
		return hspv_journal_end(&record->console);
	case HSPV_ITEM_CONSOLE:
		return hspv_journal_word(&record->console, index);
	case HSPV_ITEM_HART_ID:
	case HSPV_ITEM_EXCEPTIONS:
	case HSPV_ITEM_INTERRUPTS:
	case HSPV_ITEM_REGISTER:
		return hart < record->hart_count
			       ? hart_item(guest, &record->harts[hart], kind, index)
			       : 0;
	case HSPV_ITEM_HINT:
	case HSPV_ITEM_HINT_PC:
		return hint_item(guest, kind, index);
	case HSPV_ITEM_MEASURED:
	case HSPV_ITEM_DIGEST:
	case HSPV_ITEM_REFUSALS:
		return image_item(hart == HSPV_READER ? reader : guest, kind, index);
	default:
		return 0;
	}
}

enum hspv_access_result hspv_inspect(struct hspv_cpu *cpu, struct hspv_access *access)
{
	struct hspv_manager *manager = hspv_module_state(cpu->runtime, &hspv_manager_module);
	struct hspv_guest *guest = &cpu->runtime->guests[access->offset / HSPV_CONTROL_STRIDE];
	_Atomic uint64_t *chosen = &manager->chosen[cpu->hart->owner];

	if (access->offset % HSPV_CONTROL_STRIDE == HSPV_CONTROL_HARTS) {
		if (access->store)
			return HSPV_ACCESS_DENIED;
		access->value = guest->record->hart_count;
	} else if (access->store) {
		atomic_store(chosen, access->value);
	} else {
		access->value = item(cpu->guest, guest, atomic_load(chosen));
	}
	return HSPV_ACCESS_DONE;
}
