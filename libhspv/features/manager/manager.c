/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A manager's stores to the control page, by which it stops, loads and starts the partitions that
 * it manages. control.c has already checked that it manages the one whose block it writes.
 */
#include "core/partition.h"
#include "core/report.h"
#include "features/control/control.h"
#include "features/images/store.h"
#include "features/manager/record.h"

/*
 * The stores that need @target to be halted. Its lock is held, so it cannot start and read its
 * image meanwhile.
 */
static void manage_halted(struct hspv_cpu *cpu, uint8_t target, const struct hspv_access *access)
{
	struct hspv_range image = cpu->plan->partitions[target].image;
	struct hspv_guest *guest = &cpu->runtime->guests[target];
	struct hspv_control_block *load = &((struct hspv_control *)access->state)->blocks[target];

	if (!guest->store)
		return;
	if (access->offset % HSPV_CONTROL_STRIDE == HSPV_CONTROL_IMAGE_DATA) {
		/* One word too many spoils the load: an image is never cut short. */
		load->loading = load->loading && load->loaded < hspv_range_size(image) &&
				hspv_write(cpu, hspv_store_claim(guest->store, image, load->loaded),
					   8, access->value);
		load->loaded += 8;
	} else if (access->value == HSPV_COMMAND_LOAD) {
		guest->image_size = load->loaded = 0;
		guest->image_sealed = false;
		guest->store->offset = guest->store->kept;
		load->loading = true;
	} else if (access->value == HSPV_COMMAND_LOADED && load->loading) {
		guest->image_size = load->loaded;
		load->loading = false;
	} else if (access->value == HSPV_COMMAND_START &&
		   (guest->image_size || (load->loading && hspv_store_revert(guest)))) {
		load->loading = false;
		guest->restarts = 0;
		hspv_partition_start(cpu, target);
	}
}

static enum hspv_access_result store_managed(struct hspv_cpu *cpu, struct hspv_access *access)
{
	uint8_t target = (uint8_t)(access->offset / HSPV_CONTROL_STRIDE);
	uint64_t offset = access->offset % HSPV_CONTROL_STRIDE;
	struct hspv_guest *guest = &cpu->runtime->guests[target];

	if (offset == HSPV_CONTROL_COMMAND && access->value == HSPV_COMMAND_STOP) {
		hspv_partition_stop(cpu, target,
				    (struct hspv_stop){ .reason = "stopped by ",
							.detail = cpu->partition->name });
	} else if (offset == HSPV_CONTROL_COMMAND && access->value == HSPV_COMMAND_NMI) {
		hspv_control_send_nmi(cpu, guest, HSPV_NMI_RAISE | HSPV_NMI_LOG);
	} else if (offset == HSPV_CONTROL_COMMAND || offset == HSPV_CONTROL_IMAGE_DATA) {
		hspv_lock(&guest->lock);
		if (atomic_load(&guest->state) == HSPV_STATE_HALTED)
			manage_halted(cpu, target, access);
		hspv_unlock(&guest->lock);
	} else {
		return HSPV_ACCESS_DENIED;
	}
	return HSPV_ACCESS_DONE;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	struct hspv_control *control = hspv_module_state(runtime, &hspv_control_module);

	hspv_records_init(runtime, state);
	if (control) {
		control->store_managed = store_managed;
		control->inspect = hspv_inspect;
	}
}

static void report_managed(struct hspv_report *report, uint8_t owner)
{
	for (uint8_t other = 0; other < report->plan->partition_count; other++)
		if (report->plan->partitions[owner].managed >> other & 1)
			hspv_report_line(report, "  manages %s",
					 report->plan->partitions[other].name);
}

const struct hspv_module_ops hspv_manager_module = {
	.size = hspv_records_size,
	.init = init,
	.report = report_managed,
};
