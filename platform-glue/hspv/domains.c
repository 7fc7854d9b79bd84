/* SPDX-License-Identifier: BSD-2-Clause */
/* Makes the plan, and registers each partition as an OpenSBI domain. */
#include <libfdt.h>
#include <sbi/sbi_domain.h>
#include <sbi/sbi_error.h>
#include <sbi/sbi_heap.h>
#include <sbi/sbi_string.h>
#include <sbi_utils/fdt/fdt_helper.h>

#include "glue.h"

#define MAX_ROOT_REGIONS 32

struct partition_domain {
	struct sbi_domain domain;
	struct sbi_hartmask harts;
	struct sbi_domain_memregion regions[2];
};

static u32 acknowledged_count;

static void print_line(void *context, const char *text)
{
	sbi_printf("hspv: %s\n", text);
}

void glue_print_diagnostic(void *context, const struct hspv_diagnostic *diagnostic)
{
	char text[HSPV_DIAGNOSTIC_SIZE];

	if (diagnostic->acknowledged) {
		acknowledged_count++;
		return;
	}
	hspv_diagnostic_format(diagnostic, text, sizeof(text));
	print_line(context, text);
}

/* What OpenSBI's drivers have closed to S-mode, outside its own image. */
static u32 find_reserved(struct hspv_range *ranges)
{
	const struct sbi_scratch *scratch = sbi_scratch_thishart_ptr();
	const struct sbi_domain_memregion *region;
	u32 count = 0;

	sbi_domain_for_each_memregion(&root, region)
	{
		if (!(region->flags & SBI_DOMAIN_MEMREGION_SU_ACCESS_MASK) && region->order < 64 &&
		    region->base - scratch->fw_start >= scratch->fw_size &&
		    count < MAX_ROOT_REGIONS)
			count += hspv_range_make(&ranges[count], region->base, BIT(region->order));
	}
	return count;
}

/*
 * The domain keeps OpenSBI's HSM, IPI and fence calls to the partition's harts. Its one region
 * allows everything: OpenSBI's regions cannot express the plan, and the gate checks each address.
 */
static int register_domain(u32 owner)
{
	const struct hspv_plan *plan = &hspv_glue.plan;
	struct partition_domain *new = sbi_zalloc(sizeof(*new));
	int error;

	if (!new)
		return SBI_ENOMEM;
	for (u32 i = 0; i < plan->hart_count; i++)
		if (plan->harts[i].owner == owner)
			sbi_hartmask_set_hartid(plan->harts[i].id, &new->harts);
	new->regions[0] =
		(struct sbi_domain_memregion){ .order = 64, .flags = SBI_DOMAIN_MEMREGION_SU_RWX };
	sbi_strncpy(new->domain.name, plan->partitions[owner].name, sizeof(new->domain.name) - 1);
	new->domain.possible_harts = &new->harts;
	new->domain.regions = new->regions;
	new->domain.fw_region_inited = true;
	new->domain.next_mode = PRV_S;
	new->domain.boot_hartid = current_hartid();
	error = sbi_domain_register(&new->domain, &new->harts);
	/* With no boot hart OpenSBI starts nothing. libhspv does, when all is ready. */
	new->domain.boot_hartid = -1U;
	return error;
}

int glue_domains_init(void)
{
	const struct sbi_scratch *scratch = sbi_scratch_thishart_ptr();
	struct hspv_range reserved[MAX_ROOT_REGIONS];
	struct hspv_arena arena;
	struct hspv_input input = {
		.tree = fdt_get_address(),
		.tree_size = fdt_totalsize(fdt_get_address()),
		.tree_address = (u64)fdt_get_address(),
		.tree_origin = hspv_glue.tree,
		.firmware_base = scratch->fw_start,
		.firmware_base_known = true,
		.next_address_known = true,
		.next_address = scratch->next_addr,
		.reserved = reserved,
		.reserved_count = find_reserved(reserved),
		.no_events = !GLUE_HAS_EVENTS,
		.read = glue_port.read,
#ifdef HSPV_BSP_SOCS
		.socs = hspv_bsp_socs,
#endif
		.diagnose = glue_print_diagnostic,
	};
	int error;

	glue_power_harts_on();
	glue_gather_facts(&input, &arena);
	if (hspv_plan_make(&hspv_glue.plan, &input, &arena) == HSPV_ACCEPTED)
		hspv_glue.runtime = hspv_runtime_create(&hspv_glue.plan, &glue_port, &arena);
	if (acknowledged_count)
		sbi_printf("hspv: acknowledged warnings: %u\n", acknowledged_count);
	if (!hspv_glue.runtime ||
	    !hspv_runtime_apply(hspv_runtime_cpu(hspv_glue.runtime, current_hartid()), &input)) {
		print_line(NULL, "nothing is started");
		__real_sbi_hart_hang();
	}
	for (u32 owner = 0; owner < hspv_glue.plan.partition_count; owner++)
		hspv_glue.renumbers |= hspv_glue.plan.partitions[owner].renumbered;
	glue_take_pmp();
	error = glue_add_events();
	for (u32 owner = 0; owner < hspv_glue.plan.partition_count && !error; owner++)
		error = register_domain(owner);
	if (!error)
		hspv_plan_report(&hspv_glue.plan, print_line, NULL);
	return error;
}
