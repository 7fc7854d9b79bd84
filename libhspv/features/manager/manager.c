/* SPDX-License-Identifier: BSD-2-Clause */
/* A manager's stores to the control page: it stops, loads and starts the partitions it manages. */
#include "core/partition.h"
#include "core/report.h"
#include "features/control/control.h"

/* The module's state is one of these for each partition. Its lock protects the last two. */
struct managed {
	struct hspv_mmio mmio; /* If it is a manager itself. */
	uint64_t loaded;       /* Bytes of the image that a manager is writing. */
	bool loading;
};

/* The partition is halted and its lock is held, so nothing reads the image meanwhile. */
static void manage_halted(struct hspv_cpu *cpu, uint8_t target, const struct hspv_access *access)
{
	struct hspv_range image = cpu->plan->partitions[target].image;
	struct hspv_guest *guest = &cpu->runtime->guests[target];
	struct managed *load = (struct managed *)access->state + target;

	if (access->offset % HSPV_CONTROL_STRIDE == HSPV_CONTROL_IMAGE_DATA) {
		/* One word too many spoils the load: an image is never cut short. */
		load->loading = load->loading && load->loaded < hspv_range_size(image) &&
				hspv_write(cpu, image.base + load->loaded, 8, access->value);
		load->loaded += 8;
	} else if (access->value == HSPV_COMMAND_LOAD) {
		guest->image_size = load->loaded = 0;
		guest->new_image = load->loading = true;
	} else if (access->value == HSPV_COMMAND_LOADED && load->loading) {
		guest->image_size = load->loaded;
		load->loading = false;
	} else if (access->value == HSPV_COMMAND_START && guest->image_size) {
		guest->restarts = 0;
		hspv_partition_start(cpu, target);
	}
}

static enum hspv_access_result write_page(struct hspv_cpu *cpu, struct hspv_access *access)
{
	uint8_t target = (uint8_t)(access->offset / HSPV_CONTROL_STRIDE);
	uint64_t offset = access->offset % HSPV_CONTROL_STRIDE;
	struct hspv_guest *guest;

	if (access->width != 8 || !(cpu->partition->managed >> target & 1))
		return HSPV_ACCESS_DENIED;
	guest = &cpu->runtime->guests[target];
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

static size_t size(const struct hspv_plan *plan)
{
	return hspv_range_empty(plan->control) ? 0 : plan->partition_count * sizeof(struct managed);
}

static void init(struct hspv_runtime *runtime, void *state)
{
	struct hspv_mmio page = { runtime->plan->control, write_page, state, true, NULL };

	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++)
		if (runtime->plan->partitions[owner].managed)
			hspv_mmio_attach(&runtime->guests[owner],
					 &((struct managed *)state)[owner].mmio, page);
}

static void report_managed(struct hspv_report *report, uint8_t owner)
{
	for (uint8_t other = 0; other < report->plan->partition_count; other++)
		if (report->plan->partitions[owner].managed >> other & 1)
			hspv_report_line(report, "  manages %s",
					 report->plan->partitions[other].name);
}

const struct hspv_module_ops hspv_manager_module = { .size = size,
						     .init = init,
						     .report = report_managed };
