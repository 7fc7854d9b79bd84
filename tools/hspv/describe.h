/* SPDX-License-Identifier: BSD-2-Clause */
/* What several commands derive from a plan. */
#ifndef HSPV_TOOL_DESCRIBE_H
#define HSPV_TOOL_DESCRIBE_H

#include <hspv/plan.h>

/** Writes a device's sources in order and once each, though an interrupt-map repeats them. */
uint32_t device_sources(const struct hspv_device *device, uint16_t sources[HSPV_MAX_SOURCES]);

/** The name of the partition at the other end of a channel. */
const char *peer_name(const struct hspv_plan *plan, uint32_t end);

/** "PLIC", or "APLIC" with its mode. */
const char *controller_name(const struct hspv_plan *plan);

/** With the AIA, where @hart takes its interrupts: its IDC, or its interrupt files. Or empty. */
struct hspv_range hart_receiver(const struct hspv_plan *plan, const struct hspv_hart *hart);

/** The end of a channel that interrupts @owner as @source, or NULL. */
const struct hspv_link_end *end_with_source(const struct hspv_plan *plan, unsigned int owner,
					    unsigned int source);

struct mac_text {
	char text[18];
};

/** The MAC address of a network's @end, with colons. */
struct mac_text mac_text(const struct hspv_link_end *end);

/** The physical addresses of what an M-mode guest sees at its `hspv,guest-base`. */
static inline struct hspv_range moved_region(const struct hspv_machine_mode *machine)
{
	uint64_t base = machine->code.target;

	return (struct hspv_range){ base, base + hspv_range_size(machine->code.range) };
}

/** Where the guest of @partition sees @range, which lies in one of its areas. */
static inline struct hspv_range guest_range(const struct hspv_partition *partition,
					    struct hspv_range range)
{
	uint64_t base = hspv_guest_address(partition, range.base);

	return (struct hspv_range){ base, base + hspv_range_size(range) };
}

struct size_text {
	char text[32];
};

/** "16 MiB": the largest unit that is exact. */
struct size_text size_text(uint64_t size);

/** "rwx", with a dash for each right that is missing. */
const char *rights_name(unsigned int rights);

/** Where a partition's tree may lie once a boot loader has added to it. */
struct hspv_range tree_room(const struct hspv_partition *partition);

#endif
