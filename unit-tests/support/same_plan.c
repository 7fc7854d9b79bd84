/* SPDX-License-Identifier: BSD-2-Clause */
/* Each function compares the members of *a and *b, and notes the first that differs. */
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "support/sealing.h"

static const char *difference;

static bool note(bool same, const char *member)
{
	if (!same && !difference)
		difference = member;
	return same;
}

static bool same_bytes(const void *a, const void *b, size_t size)
{
	return !size || (!a && !b) || (a && b && !memcmp(a, b, size));
}

/* A member with no padding and no pointer, a string, and @count plain elements. */
#define SAME(member) note(!memcmp(&a->member, &b->member, sizeof(a->member)), #member)
#define SAME_POINTER(member) note(a->member == b->member, #member)
#define SAME_STRING(member) note(!strcmp(a->member, b->member), #member)
#define SAME_ARRAY(member, count)                                                                  \
	note(same_bytes(a->member, b->member, (count) * sizeof(*a->member)), #member)
#define SAME_LIST(member, count) (void)(SAME(count) && SAME_ARRAY(member, a->count))
#define EACH(member, count, compare)                                                               \
	for (uint32_t i = 0; SAME(count) && i < a->count; i++)                                     \
	compare(&a->member[i], &b->member[i])
#define OPTIONAL(member) (note(!a->member == !b->member, #member) && a->member)

static void compare_area(const struct hspv_area *a, const struct hspv_area *b)
{
	SAME(range), SAME_STRING(name), SAME(owner), SAME(kind), SAME(rights), SAME(alias);
	SAME(shared), SAME(mediated), SAME(cached);
	if (OPTIONAL(device))
		SAME_STRING(device->path);
}

static void compare_device(const struct hspv_device *a, const struct hspv_device *b)
{
	SAME_STRING(path), SAME_LIST(windows, window_count), SAME_LIST(sources, source_count);
	SAME(owner), SAME(need), SAME(mediated), SAME(filtered), SAME(dma), SAME(cached);
}

static void compare_entry(const struct hspv_pmp_entry *a, const struct hspv_pmp_entry *b)
{
	SAME(address), SAME(config);
}

static void compare_hart(const struct hspv_hart *a, const struct hspv_hart *b)
{
	SAME(id), SAME(owner), SAME(enabled), SAME(supervisor), SAME(context_mapped), SAME(monitor);
	SAME(broadcasts), SAME(data_mask), SAME(context), SAME(machine_context), SAME(pmp_first);
	SAME(pmp_available), SAME(first_slot), SAME(guest_id), SAME(guest_context);
	EACH(pmp, pmp_count, compare_entry);
}

static void compare_paging(const struct hspv_paging *a, const struct hspv_paging *b)
{
	SAME(region), SAME(trusted), SAME(hashes), SAME(frames), SAME(frame_count), SAME(rights);
	SAME_LIST(tables, table_count), SAME_LIST(pinned, pinned_count);
}

static void compare_mapping(const struct hspv_mapping *a, const struct hspv_mapping *b)
{
	SAME(range), SAME(target), SAME(rights);
}

static void compare_machine(const struct hspv_machine_mode *a, const struct hspv_machine_mode *b)
{
	compare_mapping(&a->code, &b->code);
	SAME(patches), SAME(memory), SAME(stubs), SAME(msip), SAME(mtimecmp), SAME(mtime);
	SAME(first_id), SAME_LIST(tables, table_count);
	EACH(mappings, mapping_count, compare_mapping);
}

static void compare_trees(const struct hspv_partition *a, const struct hspv_partition *b)
{
	char *trees = malloc(2 * (size_t)a->tree_size + 1);

	if (!trees)
		abort();
	hspv_partition_copy_tree(a, trees);
	hspv_partition_copy_tree(b, trees + a->tree_size);
	note(same_bytes(trees, trees + a->tree_size, a->tree_size), "tree");
	free(trees);
}

static void compare_partition(const struct hspv_partition *a, const struct hspv_partition *b)
{
	SAME_STRING(name), SAME(sources), SAME(nmi_sources), SAME(nmi_count), SAME(ways);
	SAME(boot_hart), SAME(entry), SAME(argument), SAME(mode), SAME(owns_remainder);
	SAME(system_reset_allowed), SAME(image), SAME(watchdog), SAME(warning), SAME(restart_limit);
	SAME(managed), SAME(tree_slot), SAME(blanks_foreign_devices), SAME(seed_offset);
	SAME(slot_count), SAME_LIST(blocks, block_count), SAME(renumbered), SAME(initrd_offset);
	EACH(areas, area_count, compare_area);
	if (SAME(tree_size))
		compare_trees(a, b);
	if (OPTIONAL(key))
		SAME(key->name), SAME(key->size), SAME(key->modulus);
	if (OPTIONAL(paging))
		compare_paging(a->paging, b->paging);
	if (OPTIONAL(machine))
		compare_machine(a->machine, b->machine);
}

static void compare_window(const struct hspv_dma_window *a, const struct hspv_dma_window *b)
{
	SAME(range), SAME(rights);
}

static void compare_master(const struct hspv_dma_master *a, const struct hspv_dma_master *b)
{
	SAME_STRING(name), SAME(id), SAME(id_count), SAME(slots), SAME(owner);
	EACH(windows, window_count, compare_window);
}

static void compare_filter(const struct hspv_dma_filter *a, const struct hspv_dma_filter *b)
{
	SAME_POINTER(driver), SAME(base), SAME(source);
	EACH(masters, master_count, compare_master);
}

static void compare_end(const struct hspv_link_end *a, const struct hspv_link_end *b)
{
	SAME(base), SAME_STRING(name), SAME(source), SAME(owner), SAME(console), SAME(borrowed);
	SAME(kind), SAME(budget), SAME(mac);
}

static void compare_scratchpad(const struct hspv_scratchpad *a, const struct hspv_scratchpad *b)
{
	SAME(range), SAME(ways);
}

static void compare_field(const struct hspv_field *a, const struct hspv_field *b)
{
	SAME(mask), SAME(running), SAME(offset), SAME(owner), SAME(preset);
}

static void compare_setting(const struct hspv_setting *a, const struct hspv_setting *b)
{
	SAME(address), SAME(kept), SAME(mask), SAME(value), SAME(awaited);
}

static void compare_aia(const struct hspv_plan *a, const struct hspv_plan *b)
{
	SAME(aia->machine_domain), SAME(aia->child_index), SAME(aia->delegated);
	SAME(aia->file_size), SAME(aia->msi_config), SAME(aia->file_owners);
	SAME(aia->setipnum_owners), SAME_LIST(aia->machine_sources, aia->machine_source_count);
	SAME_ARRAY(aia->modes, a->plic.source_count + 1), SAME_ARRAY(aia->carriers, a->end_count);
	SAME_ARRAY(aia->files, a->hart_count);
}

static void compare_hardware(const struct hspv_plan *a, const struct hspv_plan *b)
{
	SAME(plic.range), SAME(plic.source_count);
	SAME_LIST(plic.context_owners, plic.context_count);
	SAME(console.base), SAME(console.baud), SAME(console.kind), SAME(console.shift);
	SAME(console.width), SAME(console.reader);
	SAME(cache.range), SAME(cache.usable), SAME(cache.unnamed), SAME(cache.way_size);
	SAME_LIST(cache.masks, cache.mask_count);
	SAME(enabled_ways), SAME(way_count), SAME(earlier_ways), SAME(guard.page);
	EACH(cache.scratchpads, cache.scratchpad_count, compare_scratchpad);
	EACH(guard.fields, guard.field_count, compare_field);
	EACH(settings, setting_count, compare_setting);
	EACH(filters, filter_count, compare_filter);
}

const char *sealing_difference(const struct hspv_plan *a, const struct hspv_plan *b)
{
	difference = NULL;
	SAME_POINTER(soc), SAME_POINTER(shared), SAME(firmware), SAME(granule), SAME(timebase);
	SAME(control), SAME(emulated), SAME_ARRAY(seed_key, 32);
	compare_hardware(a, b);
	EACH(harts, hart_count, compare_hart);
	EACH(partitions, partition_count, compare_partition);
	EACH(devices, device_count, compare_device);
	EACH(map, map_count, compare_area);
	EACH(ends, end_count, compare_end);
	EACH(link_ends, link_end_count, compare_end);
	if (!difference && OPTIONAL(aia))
		compare_aia(a, b);
	return difference;
}
