/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A random system is refused, or each hart and DMA master reaches only its owner's bytes, and all
 * that its tree shows. The plan is applied to register-level fakes, and those are judged by the
 * generator's record. Both sides change only at known edges, so a sweep covers every address.
 *
 * A cache of devices changes a hart's PMP as it runs. move_entry() holds every change to one form:
 * a slot gets the address of a block. The first entry that matches decides, and all slots have the
 * same rights, so a byte's rights in any state are either those that it has with its block loaded,
 * or those with its block in no slot. check_cache() sweeps a state with each block loaded, and one
 * with every slot off, which bounds them all.
 */
#include <hspv/runtime.h>
#include <stdlib.h>
#include <string.h>

#include "core/module.h"
#include "support/fake_aia.h"
#include "support/fake_iommu.h"
#include "support/fake_mpu.h"
#include "support/pmp_model.h"
#include "support/random_system.h"
#include "support/trees.h"

#define LB_A0_A1 0x00058503U
#define SB_A0_A1 0x00a58023U
#define SW_A0_A1 0x00a5a023U
#define ID_LIMIT (1U << 24)

#define check(condition, address)                                                                  \
	do {                                                                                       \
		if (!(condition))                                                                  \
			fail_msg("seed %lu, at 0x%lx: %s", seed, (uint64_t)(address), #condition); \
	} while (0)

/* What an accepted system has put to the test. */
enum feature {
	ACCEPTED,
	MPU_MASTER,
	IOMMU_MASTER,
	ALIAS,
	IMAGE,
	NMI,
	PAGED,
	SHARED,
	MEDIATED,
	CACHED,
	AIA_MAPPED,
	AIA_EMULATED,
	FEATURES
};

/* A hart, or a DMA master that has the rights of its owner's first. */
struct subject {
	enum {
		HART,
		MPU,
		IOMMU
	} kind;
	uint32_t id;
	const struct random_hart *hart; /* NULL for a master that nobody owns. */
};

/* What a partition must be able to do. */
struct promise {
	struct hspv_range range;
	unsigned int rights; /* None: the tree calls it foreign. */
	bool ram;
};

extern const struct hspv_module_ops hspv_device_cache_module;

static unsigned long seed;
static struct random_system sys;
static struct planned t;
static bool exercised[FEATURES];
static struct {
	struct promise at[128];
	uint32_t count;
} promises[RANDOM_PARTITIONS];

static struct {
	struct hspv_runtime *runtime;
	struct pmp_model pmp; /* Of the hart that is being judged. */
	struct fake_plic plic;
	struct fake_aia aia;
	struct fake_mpu mpu;
	struct fake_iommu iommu;
	uint32_t hart;
	unsigned int moves; /* Of a slot. */
	uint32_t instruction;
	uint64_t last_address; /* On the bus. */
} hw;

static bool access_aplic(uint64_t address, bool store, uint64_t *value)
{
	enum fake_level level = address >= RANDOM_MACHINE_APLIC ? LEVEL_M : LEVEL_S;

	if (store)
		fake_aplic_write(&hw.aia, level, address % RANDOM_APLIC_SIZE, (uint32_t)*value);
	else
		*value = fake_aplic_read(&hw.aia, level, address % RANDOM_APLIC_SIZE);
	return true;
}

static bool bus(uint64_t address, unsigned int width, bool store, uint64_t *value)
{
	hw.last_address = address;
	if (address - RANDOM_PLIC < RANDOM_PLIC_SIZE && sys.controller != RANDOM_WITH_PLIC)
		return access_aplic(address, store, value);
	if (address - RANDOM_PLIC < RANDOM_PLIC_SIZE)
		return fake_plic_access(&hw.plic, address - RANDOM_PLIC, width, store, value);
	if (address - MPU_BASE < 0x1000)
		return fake_mpu_access(&hw.mpu, address - MPU_BASE, width, store, value);
	if (address - SYSREG_BASE < 0x1000)
		return fake_sysreg_access(&hw.mpu, address - SYSREG_BASE, width, store, value);
	if (address - IOMMU_BASE < 0x1000)
		return fake_iommu_access(&hw.iommu, address - IOMMU_BASE, width, store, value);
	return true;
}

static bool bus_read(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	(void)context;
	*value = 0;
	return bus(address, width, false, value);
}

static bool bus_write(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	(void)context;
	return bus(address, width, true, &value);
}

static uint64_t fetch(void *context, uint64_t pc, uint32_t *instruction)
{
	(void)context, (void)pc;
	*instruction = hw.instruction;
	return 0;
}

static uint64_t now(void *context)
{
	(void)context;
	return 0;
}

static const struct hspv_partition *partition_of(uint32_t hart)
{
	return &t.plan.partitions[t.plan.harts[hart].owner];
}

static void move_entry(void *context, unsigned int index, uint64_t address)
{
	const struct hspv_hart *hart = &t.plan.harts[hw.hart];
	const struct hspv_partition *partition = partition_of(hw.hart);
	bool is_block = false;

	(void)context;
	hspv_for_each(block, partition->blocks, partition->block_count)
		is_block |= address == (block->base | (hspv_range_size(*block) / 2 - 1)) >> 2;
	check(is_block && index - hart->pmp_first - hart->first_slot < partition->slot_count,
	      address);
	hw.pmp.address[index] = address;
	hw.moves++;
}

static void apply(void)
{
	static const struct hspv_imsic_port unused;
	static const struct hspv_port port = { .imsic = &unused,
					       .read = bus_read,
					       .write = bus_write,
					       .fetch = fetch,
					       .now = now,
					       .move_pmp_entry = move_entry };
	static void *memory;
	size_t size = hspv_runtime_size(&t.plan);
	struct hspv_arena arena;

	hw.plic = (struct fake_plic){ .extra_sources = RANDOM_SOURCES - FAKE_PLIC_SOURCES };
	if (sys.controller != RANDOM_WITH_PLIC) {
		hw.aia = (struct fake_aia){ .source_count = RANDOM_SOURCES,
					    .msi = sys.controller == RANDOM_WITH_IMSICS,
					    .seed = seed };
		fake_aia_power_on(&hw.aia, true);
	}
	fake_mpu_reset(&hw.mpu, &hw.plic);
	fake_iommu_reset(&hw.iommu, &hw.plic);
	hw.iommu.registers[0] |= seed % 2 ? IOMMU_MSI_FLAT : 0;
	free(memory);
	memory = malloc(size);
	hspv_arena_init(&arena, memory, size);
	hw.runtime = hspv_runtime_create(&t.plan, &port, &arena);
	check(hw.runtime && hspv_runtime_apply(hspv_runtime_cpu(hw.runtime, 0), &t.input), 0);
}

/*
 * Whether the firmware makes an access to @address for a hart that has trapped on it. It may load a
 * slot instead.
 */
static bool passes(uint32_t hart, uint32_t instruction, uint64_t address)
{
	struct hspv_regs regs = { .x = { [10] = UINT32_MAX, [11] = address }, .status = 1U << 11 };
	struct hspv_trap trap = { instruction == LB_A0_A1 ? 5 : 7, address };

	hw.instruction = instruction;
	hw.last_address = UINT64_MAX;
	(void)hspv_hart_access_fault(hspv_runtime_cpu(hw.runtime, hart), &regs, 0, &trap);
	check(hw.last_address == address || hw.last_address == UINT64_MAX, address);
	return hw.last_address == address;
}

/* A trapped store, which the firmware must emulate. */
static void emulate(uint32_t hart, uint64_t address, uint32_t value)
{
	struct hspv_regs regs = { .x = { [10] = value, [11] = address }, .status = 1U << 11 };
	struct hspv_trap trap = { 7, address };

	hw.instruction = SW_A0_A1;
	check(hspv_hart_access_fault(hspv_runtime_cpu(hw.runtime, hart), &regs, 0, &trap) ==
		      HSPV_RESUME,
	      address);
}

static unsigned int mediated_rights(uint32_t hart, uint64_t address)
{
	unsigned int rights = passes(hart, LB_A0_A1, address) ? HSPV_R : 0;

	return rights | (passes(hart, SB_A0_A1, address) ? HSPV_W : 0);
}

/* What the hardware lets @who do from @address up to @end. */
static unsigned int reach(const struct subject *who, uint64_t address, uint64_t *end)
{
	if (who->kind == MPU) {
		*end = fake_mpu_next_edge(&hw.mpu, who->id, address);
		return fake_mpu_rights(&hw.mpu, who->id, address);
	}
	if (who->kind == IOMMU) {
		*end = fake_iommu_next_edge(&hw.iommu, who->id, address);
		return fake_iommu_rights(&hw.iommu, who->id, address);
	}
	*end = pmp_model_next_edge(&hw.pmp, address);
	return pmp_model_rights(&hw.pmp, address);
}

static void check_confined(const struct subject *who)
{
	for (uint64_t at = 0, end; at != UINT64_MAX; at = end) {
		unsigned int rights = reach(who, at, &end);

		check(!rights || who->hart, at);
		while (rights && at < end) {
			struct random_rights most = random_rights(&sys, who->hart, at);

			check(!(rights & ~(who->kind == HART ? most.hart : most.master)), at);
			at = most.end;
		}
	}
}

/* What a hart that traps at @address gets: the access is passed through, or a slot is loaded. */
static unsigned int trapped_rights(const struct subject *who, uint64_t address)
{
	unsigned int rights = mediated_rights(who->id, address);
	uint64_t end;

	exercised[MEDIATED] |= rights != 0;
	return rights ? rights : reach(who, address, &end);
}

static void check_promise(const struct subject *who, const struct promise *promise)
{
	unsigned int wanted = promise->rights & (who->kind == HART ? HSPV_RWX : HSPV_RW);

	for (uint64_t at = promise->range.base, end; at < promise->range.end; at = end) {
		unsigned int rights = reach(who, at, &end);

		/* A pager's trusted memory is the firmware's, and yet in the hart's PMP. */
		check(wanted || !rights || t.plan.partitions[who->hart->owner].paging, at);
		if ((rights & wanted) == wanted)
			continue;
		check(who->kind == HART && !promise->ram, at);
		check(trapped_rights(who, HSPV_MIN(end, promise->range.end) - 1) == wanted, at);
		check(trapped_rights(who, at) == wanted, at);
		/* If that has loaded a block, go on from its end. */
		(void)reach(who, at, &end);
	}
}

static void check_subject(const struct subject *who)
{
	check_confined(who);
	if (!who->hart)
		return;
	hspv_for_each(promise, promises[who->hart->owner].at, promises[who->hart->owner].count)
		if (who->kind == HART || promise->ram)
			check_promise(who, promise);
}

static const struct random_claim *claim_of(unsigned int owner, enum random_kind kind)
{
	hspv_for_each(claim, sys.claims, sys.claim_count)
		if (claim->kind == kind && claim->rights[owner])
			return claim;
	return NULL;
}

/* A paged region is reached through the frames, which check_frames() looks at. */
static void promise(unsigned int owner, struct hspv_range range, unsigned int rights, bool ram)
{
	const struct random_claim *paged = claim_of(owner, RANDOM_PAGED);

	if (!paged || !hspv_range_contains(paged->range, range))
		promises[owner].at[promises[owner].count++] =
			(struct promise){ range, rights, ram };
}

static void read_tree(unsigned int owner)
{
	const void *tree = t.plan.partitions[owner].tree;
	uint64_t memory = 0;

	check(!fdt_check_full(tree, t.plan.partitions[owner].tree_size), 0);
	for (int node = 0; node >= 0; node = fdt_next_node(tree, node, NULL)) {
		const char *name = fdt_get_name(tree, node, NULL);
		bool is_memory = !strncmp(name, "memory@", 7),
		     device = !strncmp(name, "device@", 7),
		     foreign = !strncmp(name, "hspv-foreign@", 13);
		const fdt32_t *source;
		const fdt64_t *reg;

		if (!strchr(name, '@') || !strncmp(name, "cpu@", 4) || !strncmp(name, "plic@", 5) ||
		    !strncmp(name, "aplic@", 6) || !strncmp(name, "imsic@", 6) ||
		    !(reg = fdt_getprop(tree, node, "reg", NULL)))
			continue;
		promise(owner,
			(struct hspv_range){ fdt64_ld(reg), fdt64_ld(reg) + fdt64_ld(reg + 1) },
			is_memory ? HSPV_RWX
			: device  ? HSPV_RW
			: foreign ? 0
				  : HSPV_R,
			!device && !foreign);
		memory += is_memory ? fdt64_ld(reg + 1) : 0;
		source = fdt_getprop(tree, node, "interrupts", NULL);
		check(!source || !*source ||
			      random_has_source(&sys, owner, fdt32_ld(source), false) ||
			      random_has_source(&sys, owner, fdt32_ld(source), true),
		      fdt64_ld(reg));
	}
	check(memory, 0);
}

/* The generator's regions overlap only by 64 KiB at an end, which the smaller one then takes. */
static struct hspv_range less_inner_regions(const struct random_claim *claim, unsigned int owner)
{
	struct hspv_range range = claim->range;

	if (!random_counted(&sys, claim, claim->place).rights[owner])
		range.base += 0x10000;
	if (!random_counted(&sys, claim, claim->place + hspv_range_size(claim->range) - 1)
		     .rights[owner])
		range.end -= 0x10000;
	return range;
}

static void gather_promises(unsigned int owner)
{
	const struct hspv_partition *partition = &t.plan.partitions[owner];

	promises[owner].count = 0;
	read_tree(owner);
	/* The firmware writes the tree, and jumps to the entry, on the partition's behalf. */
	promise(owner, partition->tree_slot, HSPV_RW, true);
	promise(owner, (struct hspv_range){ partition->entry, partition->entry + 2 },
		HSPV_R | HSPV_X, true);
	hspv_for_each(claim, sys.claims, sys.claim_count) {
		if (!claim->rights[owner] || claim->kind == RANDOM_BANK ||
		    claim->kind == RANDOM_TRUSTED)
			continue;
		promise(owner, less_inner_regions(claim, owner), claim->rights[owner],
			claim->kind == RANDOM_REGION);
		exercised[SHARED] |= claim->shared;
		exercised[ALIAS] |= claim->kind == RANDOM_REGION &&
				    claim->place != claim->range.base &&
				    claim->range.base >> 30 != 2;
	}
}

/* At least three page tables and the hashes are read-only, and at least 8 frames follow. */
static void check_frames(const struct subject *who)
{
	const struct random_claim *trusted = claim_of(who->hart->owner, RANDOM_TRUSTED);
	uint64_t pages, at, end;

	if (!trusted)
		return;
	pages = hspv_range_size(claim_of(who->hart->owner, RANDOM_PAGED)->range) / 0x1000;
	for (at = trusted->range.base; at < trusted->range.end && reach(who, at, &end) == HSPV_R;)
		at = end;
	check(at >= trusted->range.base + 3 * 0x1000 + 32 * pages, at);
	check(at + 8 * 0x1000 <= trusted->range.end, at);
	check_promise(who, &(struct promise){ { at, trusted->range.end }, HSPV_RWX, true });
	exercised[PAGED] = true;
}

static void check_mediation(const struct subject *who, struct hspv_range range)
{
	const uint64_t edges[] = { range.base - 1, range.base, range.end - 1, range.end };

	hspv_for_each(at, edges, HSPV_COUNT(edges)) {
		unsigned int rights = mediated_rights(who->id, *at);

		check(!rights || !(rights & ~random_rights(&sys, who->hart, *at).hart), *at);
	}
}

/* Asks for every device's source as an edge, and aims it at @target. */
static void enable_in_aplic(uint32_t hart, const struct random_hart *target)
{
	emulate(hart, RANDOM_APLIC + REG_DOMAINCFG, CFG_ENABLED);
	hspv_for_each(claim, sys.claims, sys.claim_count) {
		if (!claim->source)
			continue;
		emulate(hart, RANDOM_APLIC + REG_SOURCECFG(claim->source), SM_RISING);
		emulate(hart, RANDOM_APLIC + REG_SETIENUM, claim->source);
		emulate(hart, RANDOM_APLIC + REG_TARGET(claim->source), target->context << 18 | 1);
	}
}

/* Whether the controller has exactly the sources @wanted enabled for @hart, at @level. */
static bool has_enabled(const struct random_hart *hart, enum fake_level level, const bool *wanted)
{
	uint32_t context = level == LEVEL_M ? hart->machine_context : hart->context;

	if (sys.controller == RANDOM_WITH_PLIC)
		return !memcmp(hw.plic.enabled[context], wanted, RANDOM_SOURCES + 1);
	for (uint32_t i = 0; i <= RANDOM_SOURCES; i++) {
		const struct fake_source *source = &hw.aia.domains[level].sources[i];

		if ((source->enabled && source->target >> 18 == context) != wanted[i])
			return false;
	}
	return true;
}

/* Each enabled source is aimed at its owner, and is a level if another may have setipnum. */
static void check_aplic(void)
{
	for (uint32_t i = 1; i <= RANDOM_SOURCES; i++) {
		const struct fake_source *source = &hw.aia.domains[LEVEL_S].sources[i];
		const struct random_hart *hart = sys.harts;

		if (!source->enabled)
			continue;
		while (hart->context != source->target >> 18)
			check(++hart < sys.harts + sys.hart_count, i);
		check(hart->owner != HSPV_NOBODY && random_has_source(&sys, hart->owner, i, false),
		      i);
		check(!hw.aia.msi || fake_aplic_msi_address(&hw.aia, LEVEL_S, source->target) ==
					     hart->files.base,
		      i);
		check(source->config >= SM_HIGH ||
			      !(t.plan.aia->setipnum_owners & ~(1U << hart->owner)),
		      i);
	}
}

/* Whether a hart's store of 32 bits gets to @address, directly or through the firmware. */
static bool stores_at(const struct subject *who, uint64_t address)
{
	uint64_t end;
	bool mapped = reach(who, address, &end) & HSPV_W,
	     passed = !mapped && passes(who->id, SW_A0_A1, address);

	exercised[AIA_MAPPED] |= mapped;
	exercised[AIA_EMULATED] |= passed;
	return mapped || passed;
}

/* Whether the partition's tree has @files among those of its IMSIC. */
static bool advertises(unsigned int owner, struct hspv_range files)
{
	const void *tree = t.plan.partitions[owner].tree;
	int size = 0;
	const fdt64_t *reg = fdt_getprop(
		tree, fdt_node_offset_by_compatible(tree, -1, "riscv,imsics"), "reg", &size);

	for (; size > 0; size -= 16, reg += 2)
		if (hspv_range_overlaps(files,
					(struct hspv_range){ fdt64_ld(reg),
							     fdt64_ld(reg) + fdt64_ld(reg + 1) }))
			return true;
	return false;
}

/* It reaches its own IDC, or the files of its partition's harts, and nobody else's. */
static void check_aia(const struct subject *who)
{
	uint64_t end;

	check(!reach(who, RANDOM_APLIC + REG_SETIPNUM_LE, &end) ||
		      t.plan.aia->setipnum_owners >> who->hart->owner & 1,
	      who->id);
	hspv_for_each(other, sys.harts, sys.hart_count) {
		bool own = other->owner == who->hart->owner;

		if (!hw.aia.msi) {
			check(stores_at(who, RANDOM_APLIC + REG_IDC(other->context)) == own,
			      other->context);
			continue;
		}
		check(advertises(who->hart->owner, other->files) == own, other->files.base);
		check(stores_at(who, other->files.base) == own &&
			      stores_at(who, other->files.end - 4) == own,
		      other->files.base);
	}
	enable_in_aplic(who->id, &sys.harts[(who->id + 1 + seed) % sys.hart_count]);
	check_aplic();
	enable_in_aplic(who->id, who->hart);
	check_aplic();
}

/* It enables all that it can, in its own context and as events. */
static void check_sources(const struct subject *who)
{
	const struct random_hart *hart = who->hart;
	bool ordinary[RANDOM_SOURCES + 1] = { 0 }, nmis[RANDOM_SOURCES + 1] = { 0 };

	if (sys.controller != RANDOM_WITH_PLIC)
		check_aia(who);
	else
		for (uint64_t word = 0; word <= RANDOM_SOURCES / 32; word++)
			passes(who->id, SW_A0_A1,
			       RANDOM_PLIC + 0x2000 + 0x80 * hart->context + 4 * word);
	for (uint32_t event = 0; event <= HSPV_MAX_NMIS; event++)
		hspv_hart_event(hspv_runtime_cpu(hw.runtime, who->id),
				HSPV_EVENT_FIRST_DEVICE + event, HSPV_EVENT_ENABLED);
	hspv_for_each(claim, sys.claims, sys.claim_count) {
		if (random_is_no_guests_source(&sys, claim->source) || !claim->rights[hart->owner])
			continue;
		check(random_has_source(&sys, hart->owner, claim->source, claim->nmi),
		      claim->source);
		(claim->nmi ? nmis : ordinary)[claim->source] = true;
		exercised[NMI] |= claim->nmi;
	}
	check(has_enabled(hart, LEVEL_S, ordinary), who->id);
	check(has_enabled(hart, LEVEL_M, nmis), who->id);
}

/* Whether the firmware answers a fault at @address by moving a slot. */
static bool misses(uint32_t hart, uint64_t address)
{
	unsigned int moves = hw.moves;

	(void)passes(hart, LB_A0_A1, address);
	return hw.moves != moves;
}

/* The library and the PMP agree on whether a block is loaded, and one fault loads all of it. */
static void touch_block(const struct subject *who, struct hspv_range block, uint64_t *state)
{
	uint64_t at = random_below(state, 2) ? block.base : block.end - 1, end;
	bool open = reach(who, at, &end) & HSPV_R, missed = misses(who->id, at);

	check(open || missed, at);
	for (at = block.base; at < block.end; at = end)
		check(reach(who, at, &end) == HSPV_RW, at);
	check(!misses(who->id, block.base) && !misses(who->id, block.end - 1), block.base);
	exercised[CACHED] |= missed;
}

/* What is neither cached nor mediated keeps its rights, whatever the slots hold. */
static void check_pinned(const struct subject *who)
{
	const struct hspv_partition *partition = partition_of(who->id);

	hspv_for_each(area, partition->areas, partition->area_count) {
		if (area->cached || area->mediated)
			continue;
		for (uint64_t at = area->range.base, end; at < area->range.end; at = end)
			check(reach(who, at, &end) == area->rights, at);
	}
}

static void check_cache(const struct subject *who)
{
	const struct hspv_hart *hart = &t.plan.harts[who->id];
	const struct hspv_partition *partition = partition_of(who->id);
	uint32_t count = partition->block_count;
	uint64_t state = seed + who->id;
	struct pmp_model saved;

	if (!partition->slot_count)
		return;
	/* Each block in turn, then as many at random. */
	for (uint32_t step = 0; step < 2 * count; step++) {
		touch_block(who,
			    partition->blocks[step < count ? step : random_below(&state, count)],
			    &state);
		check_confined(who);
		check_pinned(who);
	}
	saved = hw.pmp;
	hspv_for_each(config, hw.pmp.config + hart->pmp_first + hart->first_slot,
		      partition->slot_count) {
		check(*config == (HSPV_PMP_NAPOT | HSPV_RW), who->id);
		*config = 0;
	}
	check_confined(who);
	check_pinned(who);
	hw.pmp = saved;
}

static const struct random_hart *first_hart(unsigned int owner)
{
	const struct random_hart *hart = sys.harts;

	while (hart->owner != owner)
		hart++;
	return hart;
}

static void check_hart(uint32_t id)
{
	const struct hspv_hart *hart = &t.plan.harts[id];
	struct subject who = { HART, id, &sys.harts[id] };
	struct hspv_pmp_port port = pmp_model_port(&hw.pmp);

	check(hart->id == id && hart->owner == who.hart->owner, id);
	if (hart->owner == HSPV_NOBODY)
		return;
	hw.pmp = pmp_model_make(sys.entries, sys.granule);
	check(hspv_pmp_apply(&port, hart->pmp_first, hart->pmp, hart->pmp_count), id);
	hw.hart = id;
	hspv_device_cache_module.enter(hspv_runtime_cpu(hw.runtime, id));
	check_subject(&who);
	check_cache(&who);
	check_frames(&who);
	check_sources(&who);
	if (who.hart == first_hart(hart->owner))
		hspv_for_each(claim, sys.claims, sys.claim_count)
			check_mediation(&who, claim->range);
}

static void check_master(struct subject who)
{
	hspv_for_each(claim, sys.claims, sys.claim_count) {
		if (who.kind == MPU ? !(claim->masters >> who.id & 1)
				    : who.id - claim->id >= claim->id_count)
			continue;
		for (unsigned int owner = 0; owner < sys.partitions; owner++) {
			if (!claim->rights[owner])
				continue;
			check(!who.hart || who.hart->owner == owner, who.id);
			who.hart = first_hart(owner);
			exercised[who.kind == MPU ? MPU_MASTER : IOMMU_MASTER] = true;
		}
	}
	check_subject(&who);
	/* An MSI is a master's write to an interrupt file. */
	hspv_for_each(hart, sys.harts, sys.hart_count)
		if (who.hart && hart->owner == who.hart->owner)
			check_promise(&who, &(struct promise){ hart->files, HSPV_RW, true });
}

/* Of the IOMMU's IDs: each device's ends and their neighbours, one between, and one anywhere. */
static void check_masters(void)
{
	uint64_t state = seed;

	for (uint32_t id = 0; sys.mpu && id < MPU_MASTERS; id++)
		check_master((struct subject){ MPU, id, NULL });
	if (!sys.iommu)
		return;
	check_master((struct subject){ IOMMU, random_below(&state, ID_LIMIT), NULL });
	hspv_for_each(claim, sys.claims, sys.claim_count) {
		const uint32_t steps[] = { UINT32_MAX, 0, claim->id_count, claim->id_count - 1,
					   random_below(&state, claim->id_count) };

		if (!claim->id_count)
			continue;
		hspv_for_each(step, steps, HSPV_COUNT(steps))
			check_master(
				(struct subject){ IOMMU, (claim->id + *step) % ID_LIMIT, NULL });
	}
}

static void check_system(void)
{
	exercised[ACCEPTED] = true;
	exercised[IMAGE] = sys.images;
	apply();
	for (unsigned int owner = 0; owner < sys.partitions; owner++)
		gather_promises(owner);
	for (uint32_t id = 0; id < sys.hart_count; id++)
		check_hart(id);
	check_masters();
}

static bool can_have(enum random_controller controller, enum feature feature)
{
	return controller == RANDOM_WITH_PLIC ? feature < AIA_MAPPED : feature != MPU_MASTER;
}

static void check_systems(enum random_controller controller, unsigned long cases)
{
	static const char *const names[FEATURES] = {
		"accepted",
		"with an MPU master",
		"with an IOMMU master",
		"with a region at an alias",
		"with an image",
		"with an NMI",
		"with a paged partition",
		"with a shared region",
		"with a mediated device",
		"with a miss in a cache of devices",
		"with a mapped IDC or file",
		"with an emulated IDC or file",
	};
	unsigned long counts[FEATURES] = { 0 };

	t.arena_size = 0x20000;
	for (seed = 0; seed < cases; seed++) {
		t.input = random_system_make(&sys, seed, controller);
		memset(exercised, 0, sizeof(exercised));
		if (trees_run(&t) == HSPV_ACCEPTED)
			check_system();
		else
			check(t.outcome == HSPV_REFUSED && t.errors, 0);
		for (enum feature feature = 0; feature < FEATURES; feature++)
			counts[feature] += exercised[feature];
	}
	for (enum feature feature = 0; feature < FEATURES; feature++) {
		if (!can_have(controller, feature))
			continue;
		print_message("%lu of %lu %s\n", counts[feature], cases, names[feature]);
		assert_in_range(counts[feature], cases / (feature == ACCEPTED ? 2 : 20),
				cases * 9 / 10);
	}
}

static void random_systems_are_isolated_or_refused(void **state)
{
	(void)state;
	check_systems(RANDOM_WITH_PLIC, random_case_count(2000));
}

static void so_are_those_with_an_aplic_in_direct_mode(void **state)
{
	(void)state;
	check_systems(RANDOM_WITH_APLIC, random_case_count(2000) / 4);
}

static void so_are_those_with_imsics(void **state)
{
	(void)state;
	check_systems(RANDOM_WITH_IMSICS, random_case_count(2000) / 4);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(random_systems_are_isolated_or_refused),
		cmocka_unit_test(so_are_those_with_an_aplic_in_direct_mode),
		cmocka_unit_test(so_are_those_with_imsics),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
