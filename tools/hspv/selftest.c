/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes a partition's image for the self-test: the probe, and a table of what it is to find. */
#include "selftest.h"

#include <endian.h>
#include <hspv/control.h>
#include <inttypes.h>
#include <libfdt.h>

#include "base/set.h"
#include "board.h"
#include "describe.h"
#include "layout.h"
#include "software.h"

/* One line on the console can take longer than a real-time guest's whole period. */
#define WATCHDOG_SECONDS 60U

struct maker {
	const struct system *system;
	const struct hspv_plan *plan;
	const struct hspv_partition *partition;
	uint8_t owner;
	struct selftest_table *table;
	struct selftest_item *items;
	size_t count;
};

static struct selftest_item *add_item(struct maker *m, enum selftest_kind kind, uint64_t base,
				      uint64_t end, const char *name)
{
	struct selftest_item item = { htole64(base), htole64(end), .kind = (uint8_t)kind };

	snprintf(item.name, sizeof(item.name), "%s", name);
	APPEND(m->items, m->count, item);
	return &m->items[m->count - 1];
}

static bool holds_a_probe(const struct hspv_plan *plan, const struct hspv_area *area)
{
	for (unsigned int i = 0; i < plan->partition_count; i++)
		if (hspv_range_has(area->range, plan->partitions[i].entry))
			return true;
	return false;
}

/*
 * The RAM that is in the memory nodes of its tree is taken from there, since the board may have
 * more or less than the tool knows of. Those nodes hold what has all rights, if anything has.
 */
static void add_own_ram(struct maker *m)
{
	const struct hspv_area *areas = m->partition->areas,
			       *end = areas + m->partition->area_count;
	uint8_t bank_rights = HSPV_RW;

	for (const struct hspv_area *area = areas; area < end; area++)
		if (is_private_ram(area) && area->rights == HSPV_RWX)
			bank_rights = HSPV_RWX;
	if (!hspv_range_empty(m->partition->tree_slot))
		m->table->bank_rights = bank_rights;
	for (const struct hspv_area *area = areas; area < end; area++) {
		bool is_remainder = *area->name != '/';
		struct selftest_item *item;

		if (area->kind != HSPV_AREA_RAM ||
		    (is_remainder && area->rights == m->table->bank_rights))
			continue;
		item = add_item(m, SELFTEST_OWN_RAM, area->range.base, area->range.end, "");
		item->rights = area->rights;
		if (area->shared)
			item->words = holds_a_probe(m->plan, area) ? SELFTEST_NO_WORD
								   : SELFTEST_OWN_WORDS;
		else if (is_remainder && board_reserves(m->system->tree.data, area->range))
			item->words = SELFTEST_NO_WORD;
	}
}

static void take_if_lower(struct hspv_range *lowest, struct hspv_range own,
			  struct hspv_range within)
{
	if (hspv_range_overlaps(own, within) && own.base < lowest->base)
		*lowest = own;
}

/* The lowest range in @within that the partition may use, or an empty one at the end of that. */
static struct hspv_range first_own(const struct maker *m, struct hspv_range within)
{
	struct hspv_range lowest = { within.end, within.end };

	for (uint32_t i = 0; i < m->partition->area_count; i++)
		take_if_lower(&lowest, m->partition->areas[i].range, within);
	/* Emulated devices have addresses in the firmware's RAM. */
	if (hspv_has_control_page(m->partition))
		take_if_lower(&lowest, m->plan->control, within);
	for (uint32_t i = 0; i < m->plan->end_count; i++) {
		const struct hspv_link_end *end = &m->plan->ends[i];

		if (end->owner == m->owner)
			take_if_lower(&lowest, hspv_end_range(end), within);
	}
	return lowest;
}

static void add_foreign_ram(struct maker *m)
{
	const struct hspv_plan *plan = m->plan;

	for (const struct hspv_area *area = plan->map; area < plan->map + plan->map_count; area++) {
		if (area->kind != HSPV_AREA_RAM || area->owner == m->owner)
			continue;
		for (struct hspv_range left = area->range; !hspv_range_empty(left);) {
			struct hspv_range own = first_own(m, left);

			if (own.base > left.base)
				add_item(m, area->alias ? SELFTEST_ALIAS : SELFTEST_FOREIGN_RAM,
					 left.base, own.base, hspv_owner_name(plan, area->owner));
			left.base = own.end;
		}
	}
	/* The firmware reads the segment registers, and gives the remainder what they leave. */
	for (const struct hspv_soc_alias *alias = plan->soc ? plan->soc->aliases : NULL;
	     alias && alias->window.end; alias++)
		if (alias->segment && m->partition->owns_remainder)
			m->table->aliases_move = true;
}

static bool is_of_aia(const struct maker *m, const struct hspv_device *device)
{
	const void *tree = m->system->tree.data;

	return m->plan->aia && device->window_count &&
	       (device->windows->base == m->plan->aia->machine_domain ||
		!fdt_node_check_compatible(tree, fdt_path_offset(tree, device->path),
					   "riscv,imsics"));
}

static void add_devices(struct maker *m)
{
	uint64_t untouched = 0;

	for (uint32_t i = 0; i < m->plan->device_count; i++) {
		const struct hspv_device *device = &m->plan->devices[i];
		struct hspv_range found;

		/* The interrupt controller and the cache controller have checks of their own. */
		if (device->owner == m->owner || !device->window_count || is_of_aia(m, device) ||
		    hspv_range_overlaps(*device->windows, m->plan->plic.range) ||
		    hspv_range_overlaps(*device->windows, m->plan->cache.range))
			continue;
		if (selftest_harmless_register(m->system, device, &found) &&
		    hspv_range_empty(first_own(m, found)))
			add_item(m, SELFTEST_REGISTER, found.base, found.end, device->path);
		else
			untouched++;
	}
	m->table->untouched_devices = htole64(untouched);
}

static uint8_t holder_of(const struct maker *m, unsigned int owner)
{
	if (owner == m->owner)
		return SELFTEST_OWN;
	return owner < m->plan->partition_count ? SELFTEST_NEIGHBOUR : SELFTEST_OTHER;
}

static uint8_t context_holder(const struct maker *m, uint32_t context)
{
	const struct hspv_plan *plan = m->plan;
	uint8_t holder = holder_of(m, plan->plic.context_owners[context]);

	for (uint32_t i = 0; i < plan->hart_count; i++)
		if (plan->harts[i].owner == m->owner &&
		    hspv_guest_context(m->partition, &plan->harts[i]) == context)
			return SELFTEST_OWN;
	/* The real number of a renumbered context means nothing to its guest. */
	return holder == SELFTEST_OWN ? SELFTEST_OTHER : holder;
}

static void add_borrowed_sources(struct maker *m)
{
	for (uint32_t i = 0; i < m->plan->end_count; i++) {
		const struct hspv_link_end *end = &m->plan->ends[i];
		uint8_t *holder = &m->table->sources[end->source];

		if (end->owner == m->owner && end->borrowed)
			*holder = *holder == SELFTEST_NEIGHBOUR ? SELFTEST_BORROWED
								: SELFTEST_UNKNOWN;
	}
}

static bool has_receivers(const struct hspv_plan *plan, const struct hspv_device *device)
{
	for (uint32_t i = 0; i < plan->hart_count; i++)
		for (uint32_t j = 0; j < device->window_count; j++)
			if (hspv_range_overlaps(device->windows[j],
						hart_receiver(plan, &plan->harts[i])))
				return true;
	return false;
}

/* A channel of its own may lie over a foreign register, which it then cannot try. */
static void add_machine_level(struct maker *m, const struct hspv_device *device)
{
	for (uint32_t i = 0; i < device->window_count; i++)
		if (hspv_range_empty(first_own(m, device->windows[i])))
			add_item(m, SELFTEST_MACHINE_LEVEL, device->windows[i].base,
				 device->windows[i].end,
				 device->windows->base == m->plan->aia->machine_domain
					 ? "the APLIC's machine domain"
					 : "a machine-level interrupt file");
}

/* By the configuration and not by the plan, as the board's PMP may have room that the tool's lacks.
 */
static bool forbids_setipnum(const struct maker *m, unsigned int owner)
{
	const struct hspv_partition *partition = &m->plan->partitions[owner];

	if (!board_partition_has(m->system->tree.data, partition->name, "hspv,private-setipnum"))
		return false;
	for (unsigned int source = 1; source <= m->plan->plic.source_count; source++)
		if (hspv_partition_has_source(partition, source) &&
		    !end_with_source(m->plan, owner, source))
			return true;
	return false;
}

static void add_aia(struct maker *m)
{
	const struct hspv_plan *plan = m->plan;

	m->table->aplic = htole64(plan->plic.range.base);
	m->table->file_size = htole64(plan->aia->files ? plan->aia->file_size : 0);
	m->table->may_have_setipnum = plan->aia->files != NULL;
	for (unsigned int owner = 0; owner < plan->partition_count; owner++)
		if (owner != m->owner && forbids_setipnum(m, owner))
			m->table->may_have_setipnum = false;
	for (uint32_t i = 0; i < plan->hart_count; i++) {
		const struct hspv_hart *hart = &plan->harts[i];
		struct hspv_range receiver = hart_receiver(plan, hart);

		if (!hspv_range_empty(receiver) &&
		    (hart->owner == m->owner || hspv_range_empty(first_own(m, receiver))))
			add_item(m, SELFTEST_RECEIVER, receiver.base, hart->context, "")->holder =
				holder_of(m, hart->owner);
	}
	for (uint32_t i = 0; i < plan->device_count; i++)
		if (is_of_aia(m, &plan->devices[i]) && !has_receivers(plan, &plan->devices[i]))
			add_machine_level(m, &plan->devices[i]);
}

static void add_interrupts(struct maker *m)
{
	const struct hspv_plan *plan = m->plan;
	uint8_t *sources = m->table->sources;

	if (plan->aia)
		add_aia(m);
	else
		m->table->plic = htole64(plan->plic.range.base);
	for (uint32_t i = 0; i < plan->plic.context_count; i++)
		add_item(m, SELFTEST_CONTEXT, i, plan->plic.context_owners[i] != m->owner, "")
			->holder = context_holder(m, i);
	/* A device that the boot loader enables goes to the remainder, with its source. */
	if (!m->partition->owns_remainder)
		memset(sources + 1, SELFTEST_OTHER, plan->plic.source_count);
	for (uint32_t i = 0; i < plan->filter_count; i++)
		if (plan->filters[i].source && plan->filters[i].source <= plan->plic.source_count)
			sources[plan->filters[i].source] = SELFTEST_OTHER;
	for (unsigned int owner = 0; owner < plan->partition_count; owner++) {
		const struct hspv_partition *partition = &plan->partitions[owner];

		for (uint32_t source = 1; source <= plan->plic.source_count; source++)
			if (hspv_partition_has_source(partition, source))
				sources[source] = holder_of(m, owner);
		for (uint32_t i = 0; i < partition->nmi_count; i++)
			sources[partition->nmi_sources[i]] = SELFTEST_OTHER;
	}
	add_borrowed_sources(m);
}

static void add_machine(struct maker *m)
{
	const struct hspv_plan *plan = m->plan;
	struct selftest_table *table = m->table;

	for (uint32_t i = 0; i < plan->hart_count; i++)
		if (plan->harts[i].owner == m->owner)
			add_item(m, SELFTEST_HART, hspv_guest_id(m->partition, &plan->harts[i]),
				 hspv_guest_context(m->partition, &plan->harts[i]), "");
	table->timebase = htole64(plan->timebase);
	table->source_count = htole64(plan->plic.source_count);
	table->cache = htole64(plan->cache.range.base);
	if (m->partition->watchdog)
		table->watchdog = htole64(plan->control.base + m->owner * HSPV_CONTROL_STRIDE +
					  HSPV_CONTROL_WATCHDOG);
	table->pmp_entries = htole64(plan->harts[m->partition->boot_hart].pmp_available);
	table->pmp_granule = htole64(plan->granule);
	table->partition = m->owner;
	table->blanks_devices = m->partition->blanks_foreign_devices;
	table->machine_mode = m->system->machine_modes >> m->owner & 1;
}

static void check_can_run(const struct hspv_partition *partition, uint64_t size)
{
	if (!partition->mode)
		refuse("--selftest: %s runs in U-mode, where the probe could not catch its faults",
		       partition->name);
	if (partition->entry % 8)
		refuse("--selftest: %s starts at 0x%" PRIx64
		       ", and the probe needs a multiple of 8",
		       partition->name, partition->entry);
	if (!hspv_partition_has_ram(partition, partition->entry, size, HSPV_R | HSPV_X))
		refuse("--selftest: the probe needs %" PRIu64 " bytes of readable, executable RAM "
		       "at 0x%" PRIx64 ", where %s starts",
		       size, partition->entry, partition->name);
}

/* Behind the image if possible: that RAM is there, however much the board really has. */
static uint64_t place_work(const struct maker *m, uint64_t image_size)
{
	const struct hspv_partition *partition = m->partition;
	struct hspv_range image = { partition->entry, partition->entry + image_size }, work;

	for (uint32_t i = 0; i <= partition->area_count; i++) {
		uint64_t base =
			hspv_align_up(i ? partition->areas[i - 1].range.base : image.end, 16);
		const struct hspv_area *area = hspv_partition_area(partition, base);

		work = (struct hspv_range){ base, base + SELFTEST_WORK_SIZE };
		if (area && is_private_ram(area) && (area->rights & HSPV_W) &&
		    hspv_range_contains(area->range, work) && !hspv_range_overlaps(work, image) &&
		    !hspv_range_overlaps(work, tree_room(partition)) &&
		    (*area->name == '/' || !board_reserves(m->system->tree.data, work)))
			return base;
	}
	refuse("--selftest: %s has no %d bytes of private, writable RAM free for the probe's "
	       "stacks",
	       partition->name, SELFTEST_WORK_SIZE);
}

static struct blob read_probe(const char *path)
{
	struct blob probe = input_read(path, MIB);

	if (probe.size % 8 || probe.size < SELFTEST_MAGIC_OFFSET + sizeof(SELFTEST_MAGIC) ||
	    memcmp(probe.data + SELFTEST_MAGIC_OFFSET, SELFTEST_MAGIC, sizeof(SELFTEST_MAGIC)) != 0)
		die_at(path, 0, "it is not the probe that was built with this tool");
	return probe;
}

const char *selftest_make_image(const struct system *system, const struct hspv_partition *partition,
				const char *probe_path)
{
	struct maker m = { .system = system,
			   .plan = &system->plan,
			   .partition = partition,
			   .owner = (uint8_t)(partition - system->plan.partitions),
			   .table = need(calloc(1, sizeof(*m.table))) };
	struct blob image = read_probe(probe_path);
	char *name = text_of("selftest-%s.bin", partition->name);
	const char *path = temporary_path(name);
	size_t items_at = image.size + sizeof(*m.table), size;

	add_machine(&m);
	add_own_ram(&m);
	add_foreign_ram(&m);
	add_devices(&m);
	add_interrupts(&m);
	size = items_at + m.count * sizeof(*m.items);
	check_can_run(partition, size);
	m.table->work = htole64(place_work(&m, size));
	m.table->item_count = htole64(m.count);

	image.data = need(realloc(image.data, size));
	memcpy(image.data + image.size, m.table, sizeof(*m.table));
	for (size_t i = 0; i < m.count; i++)
		memcpy(image.data + items_at + i * sizeof(*m.items), &m.items[i], sizeof(*m.items));
	output_write(path, image.data, size);
	free(image.data);
	free(name);
	free(m.items);
	free(m.table);
	return path;
}

/* The probe prints and starts harts through SBI, which an M-mode guest does not have. */
static void write_without_machine_mode(const struct system *system, FILE *out)
{
	char config[MAX_PATH];

	software_config_path(system, config, sizeof(config));
	for (unsigned int i = 0; i < system->plan.partition_count; i++)
		if (system->machine_modes >> i & 1)
			fprintf(out,
				"&{%s/%s} { /delete-property/ hspv,machine-mode;\n"
				"/delete-property/ hspv,guest-base; /delete-property/ "
				"hspv,patch-code;\n"
				"/delete-property/ hspv,guest-harts; };\n",
				config, system->plan.partitions[i].name);
}

int selftest_prepare(struct system *system)
{
	struct blob text;
	FILE *out;

	for (unsigned int i = 0; i < system->plan.partition_count; i++)
		if (system->plan.partitions[i].machine)
			system->machine_modes |= UINT32_C(1) << i;
	if (!system->machine_modes)
		return EXIT_SUCCESS;
	out = blob_open(&text);
	write_without_machine_mode(system, out);
	blob_close(out);
	system_plan(system, text.data);
	free(text.data);
	return system->outcome == HSPV_ACCEPTED ? EXIT_SUCCESS : system_report(system);
}

void selftest_write_additions(const struct system *system, FILE *out)
{
	const struct hspv_plan *plan = &system->plan;
	char config[MAX_PATH];

	write_without_machine_mode(system, out);
	software_config_path(system, config, sizeof(config));
	for (unsigned int i = 0; i < plan->partition_count; i++) {
		uint64_t period = plan->partitions[i].watchdog;

		if (period && period / plan->timebase < WATCHDOG_SECONDS)
			fprintf(out, "&{%s/%s} { hspv,watchdog-ms = <%u>; };\n", config,
				plan->partitions[i].name, 1000 * WATCHDOG_SECONDS);
	}
}
