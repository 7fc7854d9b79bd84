/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/stock.h"

#include <stdio.h>
#include <stdlib.h>

#include "support/trees.h"

#define MACHINE_RIGHTS 0x07U
#define SUPERVISOR_RIGHTS 0x38U
#define FLAG_MMIO 0x100U
#define FLAG_FIRMWARE 0x200U

static bool holds(const struct stock_region *region, uint64_t address)
{
	return region->order == 64 || (address ^ region->base) >> region->order == 0;
}

static const struct stock_region *region_at(const struct stock_domain *domain, uint64_t address)
{
	hspv_for_each(region, domain->regions, domain->region_count)
		if (holds(region, address))
			return region;
	return NULL;
}

unsigned int stock_rights(const struct stock_domain *domain, uint64_t address)
{
	const struct stock_region *region = region_at(domain, address);

	return region ? (region->flags & SUPERVISOR_RIGHTS) >> 3 : 0;
}

static bool add_region(struct stock_domain *domain, struct stock_region region)
{
	if (domain->region_count == STOCK_REGIONS)
		return false;
	domain->regions[domain->region_count++] = region;
	return true;
}

static bool read_region(struct stock_domain *domain, const void *tree, int node, uint32_t mask)
{
	const fdt64_t *base = fdt_getprop(tree, node, "base", NULL);
	const fdt32_t *order = fdt_getprop(tree, node, "order", NULL);

	return base && order && ((mask & SUPERVISOR_RIGHTS) || !(mask & MACHINE_RIGHTS)) &&
	       add_region(domain,
			  (struct stock_region){
				  fdt64_ld(base), fdt32_ld(order),
				  mask | (fdt_getprop(tree, node, "mmio", NULL) ? FLAG_MMIO : 0) });
}

static int by_priority(const void *left, const void *right)
{
	const struct stock_region *a = left, *b = right;

	if ((a->flags ^ b->flags) & FLAG_FIRMWARE)
		return a->flags & FLAG_FIRMWARE ? -1 : 1;
	if (a->order != b->order)
		return a->order < b->order ? -1 : 1;
	return (a->base > b->base) - (a->base < b->base);
}

static void sanitize(struct stock_domain *domain)
{
	unsigned int kept = 0;

	qsort(domain->regions, domain->region_count, sizeof(*domain->regions), by_priority);
	for (unsigned int i = 0; i < domain->region_count; i++) {
		const struct stock_region region = domain->regions[i];
		bool covered = false;

		for (unsigned int j = i + 1; j < domain->region_count; j++)
			covered = covered || (domain->regions[j].flags == region.flags &&
					      domain->regions[j].order < 64 &&
					      holds(&domain->regions[j], region.base));
		if (!covered)
			domain->regions[kept++] = region;
	}
	domain->region_count = kept;
}

static bool read_regions(struct stock_domain *domain, const void *tree, int node)
{
	int size = 0;
	const fdt32_t *list = fdt_getprop(tree, node, "regions", &size);

	for (int i = 0; list && i < size / 4; i += 2)
		if (!read_region(domain, tree, fdt_node_offset_by_phandle(tree, fdt32_ld(list + i)),
				 fdt32_ld(list + i + 1)))
			return false;
	if (!add_region(domain, (struct stock_region){ STOCK_FIRMWARE, STOCK_FIRMWARE_ORDER - 1,
						       FLAG_FIRMWARE | 5 }) ||
	    !add_region(domain,
			(struct stock_region){ STOCK_FIRMWARE + (1U << (STOCK_FIRMWARE_ORDER - 1)),
					       STOCK_FIRMWARE_ORDER - 1, FLAG_FIRMWARE | 3 }) ||
	    !add_region(domain, (struct stock_region){ STOCK_CLINT, 16, FLAG_MMIO | 3 }))
		return false;
	sanitize(domain);
	return true;
}

static int cpu_node(const void *tree, unsigned int hart)
{
	char path[32];

	(void)snprintf(path, sizeof(path), "/cpus/cpu@%u", hart);
	return fdt_path_offset(tree, path);
}

static bool refers_to(const void *tree, int node, const char *property, int target)
{
	int size = 0;
	const fdt32_t *list = fdt_getprop(tree, node, property, &size);

	for (int i = 0; list && i < size / 4; i++)
		if (fdt_node_offset_by_phandle(tree, fdt32_ld(list + i)) == target)
			return true;
	return false;
}

static bool read_domain(struct stock *stock, const void *tree, int node, unsigned int cold_hart)
{
	struct stock_domain *domain = &stock->domains[stock->domain_count];
	const fdt64_t *next = fdt_getprop(tree, node, "next-addr", NULL);
	bool cold = refers_to(tree, cpu_node(tree, cold_hart), "opensbi-domain", node);

	for (unsigned int hart = 0; hart < STOCK_HARTS; hart++) {
		int cpu = cpu_node(tree, hart);

		if (!refers_to(tree, cpu, "opensbi-domain", node) ||
		    !refers_to(tree, node, "possible-harts", cpu))
			continue;
		stock->owners[hart] = stock->domain_count;
		domain->starts |= hart == cold_hart || refers_to(tree, node, "boot-hart", cpu);
	}
	domain->entry = next ? fdt64_ld(next) : cold ? STOCK_PAYLOAD : 0;
	stock->domain_count++;
	return read_regions(domain, tree, node) && (stock_rights(domain, domain->entry) & HSPV_X) &&
	       !(region_at(domain, domain->entry)->flags & FLAG_MMIO);
}

bool stock_boot(struct stock *stock, const void *tree, unsigned int cold_hart)
{
	int node = -1;

	*stock = (struct stock){ .owners = { STOCK_ROOT, STOCK_ROOT, STOCK_ROOT, STOCK_ROOT } };
	while ((node = fdt_node_offset_by_compatible(tree, node, "opensbi,domain,instance")) >= 0) {
		assert_in_range(stock->domain_count, 0, STOCK_DOMAINS - 1);
		if (!read_domain(stock, tree, node, cold_hart))
			return false;
	}
	return true;
}
