/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/random_system.h"

#include <libfdt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define RAM 0x80000000U
#define RAM_SIZE 0x40000000U
#define DEVICES 0x10000000U

/* First phandles. */
enum {
	PLIC = 1,
	CPU = 0x10,
	INTC = 0x20,
	DEVICE = 0x100,
	REGION = 0x200
};

struct cells {
	fdt32_t at[64];
	uint32_t count;
};

struct builder {
	struct random_system *s;
	uint64_t seed;
	uint32_t remainder; /* Past the partitions if there is none. */
	struct cells harts[RANDOM_PARTITIONS], devices[RANDOM_PARTITIONS],
		regions[RANDOM_PARTITIONS];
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

static void begin(struct builder *b, const char *kind, uint32_t unit)
{
	char name[32];

	(void)snprintf(name, sizeof(name), "%s@%x", kind, unit);
	must(fdt_begin_node(b->s->blob, name));
}

static void end(struct builder *b)
{
	must(fdt_end_node(b->s->blob));
}

static struct random_claim *claim(struct builder *b, uint64_t base, uint64_t size)
{
	struct random_claim *made = &b->s->claims[b->s->claim_count++];

	*made = (struct random_claim){ .range = { base, base + size } };
	return made;
}

static void begin_block(struct builder *b, const char *kind, uint32_t base, uint32_t size)
{
	begin(b, kind, base);
	must(fdt_property_u64(b->s->blob, "reg", (uint64_t)base << 32 | size));
}

static void write_harts(struct builder *b)
{
	struct random_system *s = b->s;
	struct cells contexts = { 0 };

	must(fdt_begin_node(s->blob, "cpus"));
	put_u32(b, "timebase-frequency", 1000000);
	for (uint32_t hart = 0; hart < s->harts; hart++) {
		uint32_t owner = hart < s->partitions ? hart : pick(b, s->partitions);

		s->hart_owners[hart] = (uint8_t)owner;
		if (owner != b->remainder || pick(b, 2))
			add(&b->harts[owner], CPU + hart);
		begin(b, "cpu", hart);
		put_string(b, "device_type", "cpu");
		put_u32(b, "reg", hart);
		put_u32(b, "phandle", CPU + hart);
		begin(b, "interrupt-controller", 0);
		put_u32(b, "#interrupt-cells", 1);
		put_u32(b, "phandle", INTC + hart);
		end(b);
		end(b);
		add(&contexts, INTC + hart);
		add(&contexts, 11);
		add(&contexts, INTC + hart);
		add(&contexts, 9);
	}
	end(b);
	begin_block(b, "plic", RANDOM_PLIC, 0x4000000);
	put_string(b, "compatible", "riscv,plic0");
	put_u32(b, "riscv,ndev", 40);
	put_u32(b, "#interrupt-cells", 1);
	put_u32(b, "phandle", PLIC);
	put(b, "interrupts-extended", &contexts);
	end(b);
	begin_block(b, "clint", 0x2000000, 0x10000);
	put_string(b, "compatible", "riscv,clint0");
	put(b, "interrupts-extended", &contexts);
	end(b);
}

static void write_devices(struct builder *b)
{
	static const uint32_t sizes[] = { 0x18, 0x100, 0x400, 0x1000, 0x1000, 0x3000, 0x10000 };
	uint32_t base = DEVICES;

	for (uint32_t i = 0, count = pick(b, 24); i < count; i++) {
		uint32_t size = sizes[pick(b, 7)], owner = pick(b, 2 * b->s->partitions);
		bool disabled = !pick(b, 6);
		struct random_claim *made;

		base += pick(b, 2) * sizes[pick(b, 7)];
		if (pick(b, 2))
			base = (base + 0xfff) & ~0xfffU;
		made = claim(b, base, size);
		begin_block(b, "device", base, size);
		put_u32(b, "phandle", DEVICE + i);
		if (pick(b, 2)) {
			made->source = pick(b, 40) ? i + 1 : 1;
			put_u32(b, "interrupts", made->source);
		}
		if (disabled)
			put_string(b, "status", "disabled");
		end(b);
		if (owner < b->s->partitions)
			add(&b->devices[owner], DEVICE + i);
		else
			owner = disabled ? RANDOM_PARTITIONS : b->remainder;
		if (owner < b->s->partitions)
			made->rights[owner] = HSPV_RW;
		base += pick(b, 100) ? size : size / 2;
	}
}

static void grant(struct builder *b, struct random_claim *made, uint32_t index, uint32_t owner)
{
	static const uint8_t rights[] = { HSPV_RWX, HSPV_RW, HSPV_R, HSPV_R | HSPV_X };

	made->rights[owner] = index < b->s->partitions ? HSPV_RWX : rights[pick(b, 4)];
	add(&b->regions[owner], REGION + index);
	add(&b->regions[owner], (uint32_t)made->rights[owner] << (3 * pick(b, 2)));
}

/* Each partition's first region is executable. Now and then one is misaligned, or overlaps. */
static void write_regions(struct builder *b)
{
	struct random_system *s = b->s;
	uint32_t base = RAM + (pick(b, 40) ? 0x400000 : 0x80000);

	for (uint32_t i = 0, count = s->partitions + pick(b, 6); i < count; i++) {
		uint32_t order = 16 + pick(b, 8), size = 1U << order;
		uint32_t owner = i < s->partitions ? i : pick(b, s->partitions + 1);
		struct random_claim *made;

		base += pick(b, 2) * pick(b, 64) * (pick(b, 40) ? 0x10000 : 0x404);
		begin(b, "region", i);
		put_string(b, "compatible", "opensbi,domain,memregion");
		put_u32(b, "phandle", REGION + i);
		if (pick(b, 2)) {
			base = (base + size - 1) & ~(size - 1);
			put_u32(b, "order", order);
		} else {
			size += pick(b, 16) * 0x10000;
			must(fdt_property_u64(s->blob, "hspv,size", size));
		}
		must(fdt_property_u64(s->blob, "base", base));
		made = claim(b, base, size);
		if (owner < s->partitions)
			grant(b, made, i, owner);
		if (i >= s->partitions && owner && !pick(b, 3)) {
			put_flag(b, "hspv,shared");
			grant(b, made, i, owner - 1);
		}
		end(b);
		/* A region that nobody lists may overlap others, which the record cannot tell. */
		base += pick(b, 40) || owner == s->partitions ? size : size / 2;
	}
}

static void write_configuration(struct builder *b)
{
	must(fdt_begin_node(b->s->blob, "chosen"));
	must(fdt_begin_node(b->s->blob, "opensbi-domains"));
	put_string(b, "compatible", "opensbi,domain,config");
	write_regions(b);
	for (uint32_t owner = 0; owner < b->s->partitions; owner++) {
		begin(b, "partition", owner);
		put_string(b, "compatible", "opensbi,domain,instance");
		put(b, "possible-harts", &b->harts[owner]);
		put(b, "regions", &b->regions[owner]);
		put(b, pick(b, 10) ? "possible-devices" : "hspv,direct-devices",
		    &b->devices[owner]);
		if (owner == b->remainder)
			put_flag(b, "hspv,owns-remainder");
		end(b);
	}
	end(b);
	end(b);
}

struct hspv_input random_system_make(struct random_system *s, uint64_t seed)
{
	static const char *const compatible[] = { "test,random", NULL };
	static const uint32_t granules[] = { 4, 4, 64, 0x1000, 0x1000, 0x10000 };
	struct builder b = { .s = s, .seed = seed };
	struct random_claim *ram;

	*s = (struct random_system){ .partitions = 2 + pick(&b, 2), .socs = { &s->soc } };
	s->harts = s->partitions + pick(&b, 4);
	s->entries = 8U << pick(&b, 3);
	s->granule = granules[pick(&b, 6)];
	if (pick(&b, 2))
		s->empty[0] = (struct hspv_range){ DEVICES, DEVICES + (0x8000U << pick(&b, 8)) };
	s->soc = (struct hspv_soc){ .name = "random", .compatible = compatible, .empty = s->empty };
	b.remainder = pick(&b, s->partitions + 1);
	claim(&b, RAM, HSPV_DEFAULT_FIRMWARE_SIZE);

	must(fdt_create(s->blob, sizeof(s->blob)));
	must(fdt_finish_reservemap(s->blob));
	must(fdt_begin_node(s->blob, ""));
	put_string(&b, "compatible", compatible[0]);
	put_u32(&b, "#address-cells", 1);
	put_u32(&b, "#size-cells", 1);
	put_u32(&b, "interrupt-parent", PLIC);
	begin_block(&b, "memory", RAM, RAM_SIZE);
	put_string(&b, "device_type", "memory");
	end(&b);
	write_harts(&b);
	write_devices(&b);
	write_configuration(&b);
	end(&b);
	must(fdt_finish(s->blob));
	ram = claim(&b, RAM, RAM_SIZE);
	if (b.remainder < s->partitions)
		ram->rights[b.remainder] = HSPV_RWX;
	return (struct hspv_input){ .tree = s->blob,
				    .tree_size = fdt_totalsize(s->blob),
				    .pmp_entries = s->entries,
				    .pmp_granule = s->granule,
				    .socs = s->socs };
}
