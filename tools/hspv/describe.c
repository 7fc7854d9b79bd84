/* SPDX-License-Identifier: BSD-2-Clause */
#include "describe.h"

#include <inttypes.h>

#include "board.h"
#include "drivers/aia/registers.h"
#include "host.h"

/* The firmware's copy of a tree also holds what boot loaders add: seeds, bootargs, addresses. */
#define TREE_MARGIN (16 * KIB)

struct size_text size_text(uint64_t size)
{
	static const char *const units[] = { "B", "KiB", "MiB", "GiB", "TiB" };
	struct size_text result;
	size_t unit = 0;

	for (; size && size % 1024 == 0 && unit + 1 < COUNT(units); unit++)
		size /= 1024;
	snprintf(result.text, sizeof(result.text), "%" PRIu64 " %s", size, units[unit]);
	return result;
}

const char *rights_name(unsigned int rights)
{
	static const char names[][4] = { "---", "r--", "-w-", "rw-", "--x", "r-x", "-wx", "rwx" };

	return names[rights & HSPV_RWX];
}

const char *peer_name(const struct hspv_plan *plan, uint32_t end)
{
	return hspv_owner_name(plan, plan->ends[end ^ 1].owner);
}

const char *controller_name(const struct hspv_plan *plan)
{
	if (!plan->aia)
		return "PLIC";
	return plan->aia->files ? "APLIC in MSI mode, with IMSICs" : "APLIC in direct mode";
}

struct hspv_range hart_receiver(const struct hspv_plan *plan, const struct hspv_hart *hart)
{
	uint64_t base = plan->plic.range.base + hspv_aplic_idc(hart->context);

	if (!plan->aia || hart->context == HSPV_NO_CONTEXT)
		return (struct hspv_range){ 0 };
	if (!plan->aia->files)
		return (struct hspv_range){ base, base + HSPV_IDC_SIZE };
	base = plan->aia->files[hart - plan->harts];
	return (struct hspv_range){ base, base + plan->aia->file_size };
}

const struct hspv_link_end *end_with_source(const struct hspv_plan *plan, unsigned int owner,
					    unsigned int source)
{
	for (uint32_t i = 0; i < plan->end_count; i++)
		if (plan->ends[i].owner == owner && plan->ends[i].source == source)
			return &plan->ends[i];
	return NULL;
}

struct mac_text mac_text(const struct hspv_link_end *end)
{
	const uint8_t *mac = end->mac;
	struct mac_text result;

	snprintf(result.text, sizeof(result.text), "%02x:%02x:%02x:%02x:%02x:%02x", mac[0], mac[1],
		 mac[2], mac[3], mac[4], mac[5]);
	return result;
}

uint32_t device_sources(const struct hspv_device *device, uint16_t sources[HSPV_MAX_SOURCES])
{
	bool has[HSPV_MAX_SOURCES] = { 0 };
	uint32_t count = 0;

	for (uint32_t i = 0; i < device->source_count; i++)
		has[device->sources[i]] = true;
	for (uint16_t source = 0; source < HSPV_MAX_SOURCES; source++)
		if (has[source])
			sources[count++] = source;
	return count;
}

struct hspv_range tree_room(const struct hspv_partition *partition)
{
	struct hspv_range tree = partition->tree_slot;

	if (!hspv_range_empty(tree)) {
		uint64_t room = tree.base - hspv_partition_area(partition, tree.base)->range.base;

		tree.base -= room < TREE_MARGIN ? room : TREE_MARGIN;
	}
	return tree;
}
