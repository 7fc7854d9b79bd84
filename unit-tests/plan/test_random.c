/* SPDX-License-Identifier: BSD-2-Clause */
/* A random system is refused, or each hart reaches only its own, and all that its tree shows. */
#include <string.h>

#include "support/pmp_model.h"
#include "support/random_system.h"
#include "support/trees.h"

static struct random_system sys;
static struct planned t;
static unsigned long seed;

#define check(condition, address)                                                                  \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("seed %lu, address 0x%lx: %s", seed, address, #condition);        \
	} while (0)

/* The most that a hart may be able to do at @address, by the generator's record alone. */
static unsigned int entitlement(uint32_t hart, uint64_t address)
{
	uint64_t granule = address / sys.granule, plic = address - RANDOM_PLIC;
	unsigned int owner = sys.hart_owners[hart], rights = 0, claims = 0;
	uint64_t window = HSPV_MAX(sys.granule, 0x80U);

	if (plic / 0x1000 == 0x200 + 2 * hart + 1)
		return HSPV_RW;
	if (plic / window == (0x2000 + 0x80 * (2 * hart + 1)) / window)
		return HSPV_R;
	if (hspv_range_has(sys.claims[0].range, address))
		return 0;
	hspv_for_each(claim, sys.claims, plic < 0x1000 ? sys.claim_count : 0)
		if (claim->source && claim->source == plic / 4 && claim->rights[owner])
			return HSPV_RW;
	for (uint32_t i = 1; i < sys.claim_count; i++) {
		if (hspv_range_has(sys.claims[i].range, address) &&
		    (!claims || i + 1 < sys.claim_count)) {
			rights |= sys.claims[i].rights[owner];
			claims++;
		}
	}
	if (claims)
		return rights;
	/* Nothing is there: it may be bridged, or be the rest of a granule of its own. */
	hspv_for_each(claim, sys.claims, sys.claim_count)
		if (granule >= claim->range.base / sys.granule &&
		    granule <= (claim->range.end - 1) / sys.granule)
			rights |= claim->rights[owner];
	return hspv_range_has(sys.empty[0], address) ? HSPV_RWX : rights;
}

static unsigned int reach(const struct pmp_model *pmp, uint32_t hart, uint64_t address)
{
	const struct hspv_area *area =
		hspv_partition_area(&t.plan.partitions[sys.hart_owners[hart]], address);

	return pmp_model_rights(pmp, address) | (area && area->mediated ? area->rights : 0U);
}

static void check_byte(const struct pmp_model *pmp, uint32_t hart, uint64_t address)
{
	check(!(reach(pmp, hart, address) & ~entitlement(hart, address)), address);
}

static void check_range(const struct pmp_model *pmp, uint32_t hart, struct hspv_range range,
			unsigned int rights)
{
	for (uint64_t at = range.base; at < range.end; at = pmp_model_next_edge(pmp, at))
		check((reach(pmp, hart, at) & rights) == rights, at);
	check((reach(pmp, hart, range.end - 1) & rights) == rights, range.end - 1);
}

static void check_advertised(const struct pmp_model *pmp, uint32_t hart)
{
	const struct hspv_partition *partition = &t.plan.partitions[sys.hart_owners[hart]];
	const void *tree = partition->tree;

	assert_int_equal(fdt_check_full(tree, partition->tree_size), 0);
	for (int node = 0; node >= 0; node = fdt_next_node(tree, node, NULL)) {
		const fdt32_t *reg = fdt_getprop(tree, node, "reg", NULL);
		const fdt32_t *source = fdt_getprop(tree, node, "interrupts", NULL);
		const char *name = fdt_get_name(tree, node, NULL);
		struct hspv_range range;

		if (!reg || !strncmp(name, "cpu@", 4) || !strncmp(name, "plic@", 5))
			continue;
		range = (struct hspv_range){ fdt32_ld(reg),
					     (uint64_t)fdt32_ld(reg) + fdt32_ld(reg + 1) };
		check_range(pmp, hart, range,
			    !strncmp(name, "memory@", 7)   ? HSPV_RWX
			    : !strncmp(name, "device@", 7) ? HSPV_RW
							   : HSPV_R);
		check(!source || hspv_partition_has_source(partition, fdt32_ld(source)),
		      range.base);
	}
	check_range(pmp, hart, partition->tree_slot, HSPV_RW);
	check(pmp_model_rights(pmp, partition->entry) & HSPV_X, partition->entry);
}

static void check_hart(uint32_t index)
{
	const struct hspv_hart *hart = &t.plan.harts[index];
	struct pmp_model pmp = pmp_model_make(sys.entries, sys.granule);
	struct hspv_pmp_port port = pmp_model_port(&pmp);

	assert_int_equal(hart->owner, sys.hart_owners[index]);
	assert_true(hspv_pmp_apply(&port, hart->pmp_first, hart->pmp, hart->pmp_count));
	for (uint64_t at = 0; at != UINT64_MAX; at = pmp_model_next_edge(&pmp, at)) {
		check_byte(&pmp, index, at);
		check_byte(&pmp, index, at - 1);
	}
	for (uint64_t source = 0; source < 64; source++)
		check_byte(&pmp, index, RANDOM_PLIC + 4 * source);
	hspv_for_each(claim, sys.claims, sys.claim_count) {
		check_byte(&pmp, index, claim->range.base - 1);
		check_byte(&pmp, index, claim->range.base);
		check_byte(&pmp, index, claim->range.end - 1);
		check_byte(&pmp, index, claim->range.end);
		if (!claim->rights[hart->owner] || claim == &sys.claims[sys.claim_count - 1])
			continue;
		check_range(&pmp, index, claim->range, claim->rights[hart->owner]);
		for (uint32_t other = 0; claim->source && other < sys.partitions; other++)
			assert_int_equal(
				hspv_partition_has_source(&t.plan.partitions[other], claim->source),
				other == hart->owner);
	}
	check_advertised(&pmp, index);
}

static void random_systems_are_isolated_or_refused(void **state)
{
	unsigned long cases = random_case_count(1500), accepted = 0;

	(void)state;
	t.arena_size = 0x20000;
	for (seed = 0; seed < cases; seed++) {
		t.input = random_system_make(&sys, seed);
		if (trees_run(&t) != HSPV_ACCEPTED) {
			assert_outcome(&t, HSPV_REFUSED);
			assert_true(t.errors);
			continue;
		}
		accepted++;
		for (uint32_t hart = 0; hart < sys.harts; hart++)
			check_hart(hart);
	}
	print_message("%lu of %lu systems accepted\n", accepted, cases);
	assert_in_range(accepted, cases / 2, cases * 9 / 10);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_systems_are_isolated_or_refused),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
