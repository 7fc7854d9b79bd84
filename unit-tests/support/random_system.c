/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/random_system.h"

#include <libfdt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/list.h"
#include "support/fake_iommu.h"
#include "support/fake_mpu.h"

extern const struct hspv_soc hspv_soc_polarfire;

#define CLINT 0x2000000U
#define LIM 0x8000000U
#define DEVICES 0x10000000U
#define RAM UINT64_C(0x80000000)
#define RAM_SIZE 0x40000000U
#define HIGH_RAM UINT64_C(0x1000000000)
#define SEGMENT_UNIT 0x1000000U

/* First phandles. */
enum {
	PLIC = 1,
	IOMMU,
	IMSIC,
	MACHINE_IMSIC,
	CPU = 0x10,
	INTC = 0x20,
	DEVICE = 0x100,
	REGION = 0x200
};

struct cells {
	fdt32_t at[64];
	uint32_t count;
};

/* The properties of one partition. */
struct instance {
	struct cells harts, devices, nmis, regions, image, paged, pinned;
	bool is_paged;
};

struct builder {
	struct random_system *s;
	uint64_t seed;
	uint32_t remainder; /* Past the partitions if there is none. */
	uint32_t next_id, next_region;
	uint64_t next_ram;
	bool edges; /* Some of the APLIC's sources are. */
	struct cells segments;
	struct instance instances[RANDOM_PARTITIONS];
};

/* SplitMix64. */
uint32_t random_below(uint64_t *seed, uint32_t bound)
{
	uint64_t z = *seed += UINT64_C(0x9e3779b97f4a7c15);

	z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
	z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
	return (uint32_t)(((z ^ z >> 31) >> 32) * bound >> 32);
}

unsigned long random_case_count(unsigned long otherwise)
{
	const char *given = getenv("HSPV_RANDOM_CASES");

	return given ? strtoul(given, NULL, 0) : otherwise;
}

static uint32_t pick(struct builder *b, uint32_t bound)
{
	return random_below(&b->seed, bound);
}

static void must(int error)
{
	if (error)
		abort();
}

static void add(struct cells *cells, uint32_t value)
{
	cells->at[cells->count++] = cpu_to_fdt32(value);
}

static void put(struct builder *b, const char *name, const struct cells *cells)
{
	if (cells->count)
		must(fdt_property(b->s->blob, name, cells->at, (int)(4 * cells->count)));
}

static void put_u32(struct builder *b, const char *name, uint32_t value)
{
	must(fdt_property_u32(b->s->blob, name, value));
}

static void put_string(struct builder *b, const char *name, const char *value)
{
	must(fdt_property(b->s->blob, name, value, (int)strlen(value) + 1));
}

static void put_flag(struct builder *b, const char *name)
{
	must(fdt_property(b->s->blob, name, "", 0));
}

static void begin(struct builder *b, const char *kind, uint64_t unit)
{
	char name[32];

	(void)snprintf(name, sizeof(name), "%s@%lx", kind, unit);
	must(fdt_begin_node(b->s->blob, name));
}

static void end(struct builder *b)
{
	must(fdt_end_node(b->s->blob));
}

static struct random_claim *claim(struct builder *b, enum random_kind kind, uint64_t base,
				  uint64_t size)
{
	struct random_claim *made = &b->s->claims[b->s->claim_count++];

	*made = (struct random_claim){ .range = { base, base + size },
				       .place = random_place(b->s, base),
				       .kind = kind };
	return made;
}

static struct random_claim *begin_block(struct builder *b, const char *name, enum random_kind kind,
					uint64_t base, uint64_t size)
{
	fdt64_t reg[] = { cpu_to_fdt64(base), cpu_to_fdt64(size) };

	begin(b, name, base);
	must(fdt_property(b->s->blob, "reg", reg, sizeof(reg)));
	return claim(b, kind, base, size);
}

static void add_window(struct builder *b, uint64_t base, uint64_t size, uint8_t space,
		       uint64_t offset)
{
	struct random_system *s = b->s;
	struct hspv_soc_alias alias = { { base, base + size }, space, offset, 0 };

	s->windows[s->window_count] = alias;
	if (!space && pick(b, 2)) {
		alias.segment = MPU_BASE + 0xd00 + 4 * s->window_count;
		alias.offset = 0;
		add(&b->segments, (uint32_t)((offset - base) / SEGMENT_UNIT) & 0x7fff);
	}
	s->aliases[s->window_count++] = alias;
}

/* Views of DRAM below, right after and far above the usual one, and perhaps two of the devices. */
static void make_aliases(struct builder *b)
{
	add_window(b, RAM, RAM_SIZE, 0, 0);
	add_window(b, RAM / 2, RAM_SIZE / 2, 0, pick(b, 2) * SEGMENT_UNIT);
	add_window(b, RAM + RAM_SIZE, RAM_SIZE / 4, 0, pick(b, 3) * SEGMENT_UNIT);
	add_window(b, HIGH_RAM, 4 * (uint64_t)RAM_SIZE, 0, pick(b, 3) * pick(b, 64) * SEGMENT_UNIT);
	if (!b->s->empty->end) {
		add_window(b, DEVICES, 0x1000000, 1, 0);
		add_window(b, DEVICES + 0x8000000, 0x1000000, 1, 0);
	}
}

/* @base, or now and then another address of the same bytes. */
static uint64_t any_address(struct builder *b, uint64_t base, uint64_t size)
{
	const struct hspv_soc_alias *alias = &b->s->windows[pick(b, 6)];
	uint64_t offset = random_place(b->s, base) - random_place(b->s, alias->window.base);

	return offset < hspv_range_size(alias->window) &&
			       size <= hspv_range_size(alias->window) - offset
		       ? alias->window.base + offset
		       : base;
}

static void write_bank(struct builder *b, uint64_t base, uint64_t size)
{
	struct random_claim *made = begin_block(b, "memory", RANDOM_BANK, base, size);

	put_string(b, "device_type", "memory");
	end(b);
	if (b->remainder < b->s->partitions)
		made->rights[b->remainder] = HSPV_RWX;
}

static void add_context(struct cells *contexts, uint32_t hart, uint32_t line, uint32_t *context)
{
	*context = contexts->count / 2;
	add(contexts, INTC + hart);
	add(contexts, line);
}

static void write_hart(struct builder *b, uint32_t id, bool parked)
{
	uint32_t owner = id % b->s->partitions;

	/* Each partition gets one; a paged one seldom another. */
	if (id + b->s->partitions < b->s->hart_count)
		owner = pick(b, b->s->partitions);
	if (id + b->s->partitions < b->s->hart_count && b->instances[owner].is_paged && pick(b, 10))
		parked = true;
	b->s->harts[id].owner = parked ? HSPV_NOBODY : (uint8_t)owner;
	if (!parked && (owner != b->remainder || pick(b, 2)))
		add(&b->instances[owner].harts, CPU + id);
	begin(b, "cpu", id);
	put_string(b, "device_type", "cpu");
	put_u32(b, "reg", id);
	put_u32(b, "phandle", CPU + id);
	/* The AIA's nodes list every hart, as one with S-mode. */
	if (parked && b->s->controller != RANDOM_WITH_PLIC)
		put_string(b, "status", "disabled");
	begin(b, "interrupt-controller", 0);
	put_u32(b, "#interrupt-cells", 1);
	put_u32(b, "phandle", INTC + id);
	end(b);
	end(b);
}

static void write_plic(struct builder *b, const struct cells *contexts)
{
	begin_block(b, "plic", RANDOM_FIRMWARE, RANDOM_PLIC, RANDOM_PLIC_SIZE);
	put_string(b, "compatible", "riscv,plic0");
	put_u32(b, "riscv,ndev", RANDOM_SOURCES);
	put_u32(b, "#interrupt-cells", 1);
	put_u32(b, "phandle", PLIC);
	put(b, "interrupts-extended", contexts);
	end(b);
}

/* Lists the harts in the @order of their IDs there, with their @line. */
static void put_harts(struct builder *b, const uint32_t *order, uint32_t line)
{
	struct cells list = { 0 };

	hspv_for_each(id, order, b->s->hart_count) {
		add(&list, INTC + *id);
		add(&list, line);
	}
	put(b, "interrupts-extended", &list);
}

/* The first hart's files have the index @first. */
static void write_imsic(struct builder *b, const uint32_t *order, uint32_t first, bool machine)
{
	/* Just below the devices, an entry for those may span the files or deny them. */
	uint64_t base = machine ? 0x24000000 : pick(b, 2) ? 0x28000000 : DEVICES - 0x40000;
	uint32_t guest_bits = machine ? 0 : pick(b, 3), size = 0x1000U << guest_bits;

	begin_block(b, machine ? "mimsic" : "imsic", RANDOM_FIRMWARE, base + first * size,
		    b->s->hart_count * size);
	put_string(b, "compatible", "riscv,imsics");
	put_u32(b, "phandle", machine ? MACHINE_IMSIC : IMSIC);
	put_u32(b, "riscv,guest-index-bits", guest_bits);
	put_u32(b, "riscv,hart-index-bits", 4);
	put_harts(b, order, machine ? 11 : 9);
	end(b);
	for (uint32_t i = 0, index = first; i < b->s->hart_count && !machine; i++, index++) {
		struct random_hart *hart = &b->s->harts[order[i]];

		hart->context = hart->machine_context = index;
		hart->files = (struct hspv_range){ base + index * size, base + (index + 1) * size };
	}
}

static void put_idcs(struct builder *b, const uint32_t *order, bool machine)
{
	uint32_t first = pick(b, 2) * pick(b, 16), step = first ? 1 + 2 * pick(b, 8) : 1;
	struct cells indexes = { 0 };

	for (uint32_t i = 0; i < b->s->hart_count; i++) {
		struct random_hart *hart = &b->s->harts[order[i]];

		*(machine ? &hart->machine_context : &hart->context) = (first + i * step) % 16;
		if (first)
			add(&indexes, (first + i * step) % 16);
	}
	put_harts(b, order, machine ? 11 : 9);
	put(b, "riscv,hart-indexes", &indexes);
}

static void write_domain(struct builder *b, const uint32_t *order, bool machine)
{
	struct cells delegation = { 0 };

	begin_block(b, machine ? "maplic" : "aplic", RANDOM_FIRMWARE,
		    machine ? RANDOM_MACHINE_APLIC : RANDOM_APLIC, RANDOM_APLIC_SIZE);
	put_string(b, "compatible", "riscv,aplic");
	put_u32(b, "riscv,num-sources", RANDOM_SOURCES);
	put_u32(b, "#interrupt-cells", 2);
	if (machine) {
		put_string(b, "status", pick(b, 2) ? "okay" : "reserved");
		put_u32(b, "riscv,children", PLIC);
		add(&delegation, PLIC);
		add(&delegation, 1);
		add(&delegation, RANDOM_SOURCES);
		put(b, "riscv,delegation", &delegation);
	} else {
		put_u32(b, "phandle", PLIC);
	}
	if (b->s->controller == RANDOM_WITH_IMSICS)
		put_u32(b, "msi-parent", machine ? MACHINE_IMSIC : IMSIC);
	else
		put_idcs(b, order, machine);
	end(b);
}

static void write_aia(struct builder *b)
{
	uint32_t order[RANDOM_HARTS] = { 0 }, first = pick(b, 2) * pick(b, 12);
	bool shuffled = pick(b, 2);

	b->edges = !pick(b, 3);
	for (uint32_t id = 0; id < b->s->hart_count; id++) {
		uint32_t place = shuffled ? pick(b, id + 1) : id;

		order[id] = order[place];
		order[place] = id;
	}
	for (int machine = 0; machine < 2; machine++) {
		write_domain(b, order, machine);
		if (b->s->controller == RANDOM_WITH_IMSICS)
			write_imsic(b, order, first, machine);
	}
}

/* Returns whether it has made the interrupt an edge. */
static bool put_interrupt(struct builder *b, uint32_t source)
{
	bool edge = b->edges && !pick(b, 3);
	struct cells specifier = { 0 };

	add(&specifier, source);
	if (b->s->controller != RANDOM_WITH_PLIC)
		add(&specifier, (edge ? 1U : 4U) << source % 2);
	put(b, "interrupts", &specifier);
	return edge;
}

/* A hart with no S-mode has one context, and the others have their two in either order. */
static void write_harts(struct builder *b)
{
	struct random_system *s = b->s;
	struct cells contexts = { 0 };
	bool swapped = !pick(b, 4);

	must(fdt_begin_node(s->blob, "cpus"));
	put_u32(b, "timebase-frequency", 1000000);
	for (uint32_t id = 0; id < s->hart_count; id++) {
		struct random_hart *hart = &s->harts[id];

		write_hart(b, id, !id && s->hart_count > s->partitions && pick(b, 2));
		if (hart->owner != HSPV_NOBODY && swapped)
			add_context(&contexts, id, 9, &hart->context);
		add_context(&contexts, id, 11, &hart->machine_context);
		if (hart->owner != HSPV_NOBODY && !swapped)
			add_context(&contexts, id, 9, &hart->context);
	}
	end(b);
	if (s->controller == RANDOM_WITH_PLIC)
		write_plic(b, &contexts);
	else
		write_aia(b);
	begin_block(b, "clint", RANDOM_FIRMWARE, CLINT, 0x10000);
	put_string(b, "compatible", "riscv,clint0");
	put(b, "interrupts-extended", &contexts);
	end(b);
}

static void write_iommu(struct builder *b)
{
	begin_block(b, "iommu", RANDOM_FIRMWARE, IOMMU_BASE, 0x1000);
	put_string(b, "compatible", "riscv,iommu");
	(void)put_interrupt(b, IOMMU_SOURCE);
	put_u32(b, "#iommu-cells", 1);
	put_u32(b, "phandle", IOMMU);
	end(b);
}

/* Now and then it shares a master of the MPU, or an ID, with another owner's device. */
static void write_master(struct builder *b, struct random_claim *made, uint32_t owner)
{
	static const char *const names[MPU_MASTERS] = { "fic0", "fic1", "fic2", "crypto", "gem0",
							"gem1", "usb",	"mmc",	"scb",	  "trace" };
	static const uint32_t counts[] = { 1, 1, 1, 8, 128, 300, 0x10000 };
	struct cells ids = { 0 };

	if (b->s->mpu && !pick(b, 5)) {
		uint32_t master = pick(b, 20) ? owner + 3 * pick(b, 3) : pick(b, MPU_MASTERS);

		made->masters |= 1U << master;
		put_string(b, "hspv,dma-master", names[master]);
	}
	if (!b->s->iommu || pick(b, 4))
		return;
	made->id = b->next_id + (pick(b, 2) ? pick(b, 2U << pick(b, 19)) : 0);
	made->id_count = counts[pick(b, 7)];
	b->next_id = made->id + made->id_count - !pick(b, 20);
	if (made->id_count > 1)
		add(&ids, 0);
	add(&ids, IOMMU);
	add(&ids, made->id);
	if (made->id_count > 1)
		add(&ids, made->id_count);
	put(b, made->id_count > 1 ? "iommu-map" : "iommus", &ids);
}

static void write_device(struct builder *b, uint32_t index, uint64_t base, uint32_t size,
			 uint32_t masters)
{
	static const uint32_t contested[] = { 1, IOMMU_SOURCE, MPU_SOURCE };
	struct random_claim *made = begin_block(b, "device", RANDOM_DEVICE, base, size);
	uint32_t owner = pick(b, 2 * b->s->partitions);
	bool disabled = !pick(b, 6);

	put_u32(b, "phandle", DEVICE + index);
	if (pick(b, 2)) {
		made->source = pick(b, 60) ? index + 1 + 40 * pick(b, 3) : contested[pick(b, 3)];
		made->edge = put_interrupt(b, made->source);
	}
	if (disabled)
		put_string(b, "status", "disabled");
	if (owner < b->s->partitions)
		add(&b->instances[owner].devices, DEVICE + index);
	else
		owner = disabled ? RANDOM_PARTITIONS : b->remainder;
	made->masters = masters;
	write_master(b, made, owner);
	end(b);
	if (owner >= b->s->partitions)
		return;
	made->rights[owner] = HSPV_RW;
	made->nmi = made->source && !pick(b, 8);
	if (made->nmi)
		add(&b->instances[pick(b, 40) ? owner : 0].nmis, DEVICE + index);
}

static void write_devices(struct builder *b)
{
	static const uint32_t sizes[] = { 0x18, 0x100, 0x400, 0x1000, 0x1000, 0x3000, 0x10000 };
	uint32_t base = DEVICES, count = pick(b, 24);

	for (uint32_t i = 0; i < count; i++) {
		uint32_t size = sizes[pick(b, 7)];

		base += pick(b, 2) * sizes[pick(b, 7)];
		if (pick(b, 2))
			base = (base + 0xfff) & ~0xfffU;
		write_device(b, i, any_address(b, base, size), size, 0);
		base += pick(b, 100) ? size : size / 2;
	}
	/* These masters are known by their addresses. */
	if (b->s->mpu && !pick(b, 3))
		write_device(b, count, 0x20110000, 0x2000, 1U << GEM0);
	if (b->s->mpu && !pick(b, 3))
		write_device(b, count + 1, 0x20008000, 0x1000, 1U << MMC);
}

static uint32_t begin_region(struct builder *b, uint64_t base, uint64_t size)
{
	begin(b, "region", b->next_region);
	put_string(b, "compatible", "opensbi,domain,memregion");
	put_u32(b, "phandle", REGION + b->next_region);
	must(fdt_property_u64(b->s->blob, "base", base));
	if (size & (size - 1) || base % size || !pick(b, 4))
		must(fdt_property_u64(b->s->blob, "hspv,size", size));
	else
		put_u32(b, "order", (uint32_t)__builtin_ctzll(size));
	return REGION + b->next_region++;
}

/* Now and then it is misaligned, or overlaps the one before. */
static struct random_claim *claim_ram(struct builder *b, enum random_kind kind, uint32_t orders)
{
	uint64_t size = UINT64_C(0x10000) << pick(b, orders), base = b->next_ram;

	base += pick(b, 2) * pick(b, 64) * (pick(b, 80) ? 0x10000U : 0x404U);
	if (pick(b, b->s->mpu ? 6 : 2))
		base = (base + size - 1) & ~(size - 1);
	else
		size += pick(b, 16) * 0x10000;
	b->next_ram = base + size - (pick(b, 20) ? 0 : 0x10000);
	return claim(b, kind, any_address(b, base, size), size);
}

static uint32_t begin_claimed(struct builder *b, const struct random_claim *made)
{
	return begin_region(b, made->range.base, hspv_range_size(made->range));
}

static void grant(struct builder *b, struct random_claim *made, uint32_t region, uint32_t owner,
		  uint8_t rights)
{
	made->rights[owner] = rights;
	add(&b->instances[owner].regions, region);
	add(&b->instances[owner].regions, (uint32_t)rights << (3 * pick(b, 2)));
}

static void write_paging(struct builder *b, uint32_t owner, uint64_t paged)
{
	struct instance *instance = &b->instances[owner];
	bool on_chip = pick(b, 2);
	struct random_claim *trusted =
		on_chip ? claim(b, RANDOM_TRUSTED, LIM + (pick(b, 10) ? owner << 20 : 0),
				0x20000U << pick(b, 3))
			: claim_ram(b, RANDOM_TRUSTED, 5);

	trusted->rights[owner] = HSPV_RWX;
	add(&instance->paged, begin_claimed(b, trusted));
	if (on_chip)
		put_flag(b, "mmio");
	end(b);
	if (pick(b, 2)) {
		add(&instance->pinned, begin_region(b, paged, 0x10000));
		end(b);
	}
}

/* Its first region, which is executable, and those that the firmware keeps for it. */
static void write_own_regions(struct builder *b, uint32_t owner)
{
	struct instance *instance = &b->instances[owner];
	struct random_claim *made =
		claim_ram(b, instance->is_paged ? RANDOM_PAGED : RANDOM_REGION, 8);
	uint32_t region = begin_claimed(b, made);

	end(b);
	grant(b, made, region, owner, HSPV_RWX);
	if (instance->is_paged) {
		add(&instance->paged, region);
		write_paging(b, owner, made->range.base);
	}
	if (!pick(b, 5)) {
		add(&instance->image, begin_claimed(b, claim_ram(b, RANDOM_FIRMWARE, 6)));
		end(b);
		b->s->images++;
	}
}

/* Private, shared or nobody's; now and then registers, which may be the firmware's. */
static void write_further_region(struct builder *b)
{
	static const uint8_t rights[] = { HSPV_RWX, HSPV_RW, HSPV_R, HSPV_R | HSPV_X };
	const uint64_t controller[RANDOM_CONTROLLERS] = { RANDOM_PLIC + 0x200000,
							  RANDOM_MACHINE_APLIC,
							  b->s->harts->files.base };
	const uint64_t blocks[] = { CLINT,	LIM,	    controller[b->s->controller],
				    IOMMU_BASE, 0x20000000, 0x30000000 };
	uint32_t owner = pick(b, b->s->partitions + 1);
	bool mmio = owner < b->s->partitions && !pick(b, 20);
	struct random_claim *made = mmio ? claim(b, RANDOM_MMIO, blocks[pick(b, 6)], 0x8000)
					 : claim_ram(b, RANDOM_REGION, 8);
	uint32_t region = begin_claimed(b, made);

	if (mmio)
		put_flag(b, "mmio");
	if (owner < b->s->partitions)
		grant(b, made, region, owner, rights[pick(b, 4)]);
	if (owner && !pick(b, 3)) {
		made->shared = true;
		put_flag(b, "hspv,shared");
		grant(b, made, region, owner - 1, rights[pick(b, 4)]);
	}
	end(b);
}

static void write_instance(struct builder *b, uint32_t owner)
{
	const struct instance *instance = &b->instances[owner];

	begin(b, "partition", owner);
	put_string(b, "compatible", "opensbi,domain,instance");
	put(b, "possible-harts", &instance->harts);
	put(b, "regions", &instance->regions);
	put(b, pick(b, 16) ? "possible-devices" : "hspv,direct-devices", &instance->devices);
	put(b, "hspv,nmi-devices", &instance->nmis);
	put(b, "hspv,image", &instance->image);
	put(b, "hspv,paged", &instance->paged);
	put(b, "hspv,pinned", &instance->pinned);
	if (owner == b->remainder)
		put_flag(b, "hspv,owns-remainder");
	if (!pick(b, 4))
		put_flag(b, "hspv,fixed-pmp");
	b->s->private_setipnum[owner] = b->s->controller == RANDOM_WITH_IMSICS && !pick(b, 6);
	if (b->s->private_setipnum[owner])
		put_flag(b, "hspv,private-setipnum");
	end(b);
}

static void write_configuration(struct builder *b)
{
	uint32_t firmware_size = HSPV_DEFAULT_FIRMWARE_SIZE << pick(b, 2);

	must(fdt_begin_node(b->s->blob, "chosen"));
	must(fdt_begin_node(b->s->blob, "opensbi-domains"));
	put_string(b, "compatible", "opensbi,domain,config");
	put_u32(b, "hspv,firmware-size", firmware_size);
	put(b, "hspv,dram-segments", &b->segments);
	claim(b, RANDOM_FIRMWARE, RAM, firmware_size);
	b->next_ram = RAM + (pick(b, 20) ? 0x400000 : 0x80000);
	for (uint32_t owner = 0; owner < b->s->partitions; owner++)
		write_own_regions(b, owner);
	for (uint32_t left = pick(b, 6); left; left--)
		write_further_region(b);
	for (uint32_t owner = 0; owner < b->s->partitions; owner++)
		write_instance(b, owner);
	end(b);
	end(b);
}

static void make_soc(struct builder *b)
{
	static const char *const compatible[] = { "test,random", NULL };
	static const uint32_t granules[] = { 4, 4, 64, 0x1000, 0x1000, 0x10000 };
	struct random_system *s = b->s;

	s->entries = 8U << pick(b, 3);
	s->granule = granules[pick(b, 6)];
	if (pick(b, 2))
		s->empty[0] = (struct hspv_range){ DEVICES, DEVICES + (0x8000U << pick(b, 8)) };
	if (pick(b, 2))
		make_aliases(b);
	s->soc = (struct hspv_soc){
		.name = "random", .compatible = compatible, .aliases = s->aliases, .empty = s->empty
	};
	s->iommu = !pick(b, 4);
	/* The MPU's source has no node, and so no trigger for an APLIC. */
	s->mpu = !pick(b, 3) && s->controller == RANDOM_WITH_PLIC;
	if (s->mpu) {
		s->soc.dma_filter = hspv_soc_polarfire.dma_filter;
		s->soc.blocks = hspv_soc_polarfire.blocks;
		claim(b, RANDOM_FIRMWARE, MPU_BASE, 0x1000);
	}
}

struct hspv_input random_system_make(struct random_system *s, uint64_t seed,
				     enum random_controller controller)
{
	struct builder b = { .s = s, .seed = seed };

	*s = (struct random_system){ .partitions = 2 + pick(&b, 2),
				     .controller = controller,
				     .socs = { &s->soc } };
	s->hart_count = s->partitions + pick(&b, RANDOM_HARTS + 1 - s->partitions);
	b.remainder = pick(&b, s->partitions + 1);
	hspv_for_each(instance, b.instances, s->partitions)
		instance->is_paged = !pick(&b, 8);
	make_soc(&b);

	must(fdt_create(s->blob, sizeof(s->blob)));
	must(fdt_finish_reservemap(s->blob));
	must(fdt_begin_node(s->blob, ""));
	put_string(&b, "compatible", s->soc.compatible[0]);
	put_u32(&b, "#address-cells", 2);
	put_u32(&b, "#size-cells", 2);
	put_u32(&b, "interrupt-parent", PLIC);
	write_bank(&b, RAM, RAM_SIZE);
	if (pick(&b, 2))
		write_bank(&b, HIGH_RAM, (uint64_t)(1 + pick(&b, 8)) << 28);
	write_harts(&b);
	if (s->iommu)
		write_iommu(&b);
	write_devices(&b);
	write_configuration(&b);
	end(&b);
	must(fdt_finish(s->blob));
	return (struct hspv_input){ .tree = s->blob,
				    .tree_size = fdt_totalsize(s->blob),
				    .pmp_entries = s->entries,
				    .pmp_granule = s->granule,
				    .socs = s->socs };
}
