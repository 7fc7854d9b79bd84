/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The GPIO controller of the FU540 and FU740, some of whose pins reset the board or power it off. A
 * store that would drive such a pin restarts or halts only the partition that made it.
 */
#include "drivers/sifive/sifive.h"

#include "core/partition.h"
#include "drivers/shared/shared.h"

/* Every register has one bit for each pin. */
#define OUTPUT_ENABLE 0x08
#define OUTPUT_VALUE 0x0c
#define OUTPUT_XOR 0x40 /* The last. */

/* Whether @pin is at its active level in @levels, a value of OUTPUT_VALUE. */
static bool is_active(const struct hspv_setting *pin, uint64_t levels)
{
	return !(levels & pin->kept) == !!(pin->value & HSPV_PIN_ACTIVE_LOW);
}

/*
 * Whether a store of @value at @offset is meant to drive @pin. The guest cannot really enable the
 * output, so a change to the active level counts by itself.
 */
static bool drives(const struct hspv_setting *pin, uint64_t offset, uint64_t value, uint64_t levels)
{
	if (offset == OUTPUT_ENABLE)
		return (value & pin->kept) && is_active(pin, levels);
	return offset == OUTPUT_VALUE && is_active(pin, value) && !is_active(pin, levels);
}

static void stop(struct hspv_cpu *cpu, const struct hspv_setting *pin)
{
	bool restart = !(pin->value & HSPV_PIN_POWERS_OFF);

	hspv_partition_stop(cpu, cpu->hart->owner,
			    (struct hspv_stop){ .reason = restart ? "reboot" : "shutdown",
						.detail = " through a GPIO",
						.restart = restart });
}

static enum hspv_access_result store_to_pins(struct hspv_cpu *cpu, struct hspv_access *access)
{
	uint64_t base = cpu->plan->guard.page.base, enabled, levels;
	uint32_t kept = 0;

	/* A store past the last register is dropped, as it may hit a mirror of one. */
	if (access->offset > OUTPUT_XOR)
		return HSPV_ACCESS_DONE;
	if (!hspv_read(cpu, base + OUTPUT_ENABLE, 4, &enabled) ||
	    !hspv_read(cpu, base + OUTPUT_VALUE, 4, &levels))
		return HSPV_ACCESS_BUS_ERROR;
	hspv_for_each(pin, cpu->plan->settings, cpu->plan->setting_count) {
		if (drives(pin, access->offset, access->value, levels)) {
			stop(cpu, pin);
			return HSPV_ACCESS_DONE;
		}
		/* A disabled output drives nothing, so its level can record what the guest set. */
		if (access->offset != OUTPUT_VALUE || (enabled & pin->kept))
			kept |= pin->kept;
	}
	return hspv_shared_store(cpu, access, ~kept);
}

/*
 * U-Boot reads the serial number from the OTP, which Linux's tree omits. If nothing describes it,
 * the remainder's owner finds it blank, and cannot burn a fuse.
 */
static enum hspv_access_result access_otp(struct hspv_cpu *cpu, struct hspv_access *access)
{
	if (!cpu->partition->owns_remainder)
		return HSPV_ACCESS_DENIED;
	hspv_for_each(area, cpu->plan->map, cpu->plan->map_count)
		if (hspv_range_has(area->range, access->address))
			return HSPV_ACCESS_DENIED;
	access->value = 0;
	return HSPV_ACCESS_DONE;
}

const struct hspv_shared_ops hspv_fu540_ops = { .store = store_to_pins,
						.stub = { 0x10070000, 0x10071000 },
						.access_stub = access_otp };
const struct hspv_shared_ops hspv_fu740_ops = { .store = store_to_pins };
