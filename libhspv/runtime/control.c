/* SPDX-License-Identifier: BSD-2-Clause */
/* The control page: see hspv/control.h. */
#include "pager/pager.h"
#include "runtime/access.h"

static uint64_t status(const struct hspv_partition *partition, struct hspv_guest *guest,
		       uint64_t offset)
{
	switch (offset) {
	case HSPV_CONTROL_STATE:
		return atomic_load(&guest->state);
	case HSPV_CONTROL_STARTS:
		return guest->starts;
	case HSPV_CONTROL_FAULTS:
		return guest->faults;
	case HSPV_CONTROL_LAST_FAULT:
		return guest->last_fault;
	case HSPV_CONTROL_FAULT_ADDRESS:
		return guest->fault_address;
	case HSPV_CONTROL_DENIED:
		return atomic_load(&guest->denied);
	case HSPV_CONTROL_IGNORED:
		return atomic_load(&guest->ignored);
	case HSPV_CONTROL_IMAGE_ROOM:
		return hspv_range_size(partition->image);
	case HSPV_CONTROL_IMAGE_SIZE:
		return guest->image_size;
	case HSPV_CONTROL_NMIS:
		return atomic_load(&guest->nmis);
	case HSPV_CONTROL_NMI_PC:
		return atomic_load(&guest->nmi_pc);
	default:
		return 0;
	}
}

/* The partition is halted and its lock is held, so nothing reads the image meanwhile. */
static void manage_halted(struct hspv_cpu *cpu, uint8_t target, uint64_t offset, uint64_t value)
{
	struct hspv_range image = cpu->plan->partitions[target].image;
	struct hspv_guest *guest = &cpu->runtime->guests[target];

	if (offset == HSPV_CONTROL_IMAGE_DATA) {
		/* One word too many spoils the load: an image is never cut short. */
		guest->loading = guest->loading && guest->loaded < hspv_range_size(image) &&
				 hspv_write(cpu, image.base + guest->loaded, 8, value);
		guest->loaded += 8;
	} else if (value == HSPV_COMMAND_LOAD) {
		guest->image_size = guest->loaded = 0;
		guest->loading = true;
		if (hspv_pager_of(guest))
			guest->pager->stage = HSPV_UNSEALED;
	} else if (value == HSPV_COMMAND_LOADED && guest->loading) {
		guest->image_size = guest->loaded;
		guest->loading = false;
	} else if (value == HSPV_COMMAND_START && guest->image_size) {
		guest->restarts = 0;
		hspv_start_partition(cpu, target);
	}
}

enum hspv_access_result hspv_control_access(struct hspv_cpu *cpu, struct hspv_access *access)
{
	uint8_t target = (uint8_t)(access->offset / HSPV_CONTROL_STRIDE);
	uint64_t offset = access->offset % HSPV_CONTROL_STRIDE;
	bool own = target == cpu->hart->owner,
	     managed = HSPV_WITH_MANAGER && (cpu->partition->managed >> target & 1);
	struct hspv_guest *guest;

	if (access->width != 8 || !hspv_has_control_page(cpu->partition) || !(own || managed))
		return HSPV_ACCESS_DENIED;
	guest = &cpu->runtime->guests[target];
	if (!access->store) {
		hspv_lock(&guest->lock);
		access->value = status(&cpu->plan->partitions[target], guest, offset);
		hspv_unlock(&guest->lock);
	} else if (own) {
		if (!HSPV_WITH_WATCHDOG || offset != HSPV_CONTROL_WATCHDOG)
			return HSPV_ACCESS_DENIED;
		hspv_feed_watchdog(cpu);
	} else if (offset == HSPV_CONTROL_COMMAND && access->value == HSPV_COMMAND_STOP) {
		hspv_stop_partition(cpu, target,
				    (struct hspv_stop){ .reason = "stopped by ",
							.detail = cpu->partition->name });
	} else if (offset == HSPV_CONTROL_COMMAND && access->value == HSPV_COMMAND_NMI) {
		hspv_nmi_send(cpu, guest, HSPV_NMI_RAISE | HSPV_NMI_LOG);
	} else if (offset == HSPV_CONTROL_COMMAND || offset == HSPV_CONTROL_IMAGE_DATA) {
		hspv_lock(&guest->lock);
		if (atomic_load(&guest->state) == HSPV_STATE_HALTED)
			manage_halted(cpu, target, offset, access->value);
		hspv_unlock(&guest->lock);
	} else {
		return HSPV_ACCESS_DENIED;
	}
	return HSPV_ACCESS_DONE;
}
