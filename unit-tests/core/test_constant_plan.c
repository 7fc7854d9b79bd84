/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The run time never writes to the plan. Here the plan and its arena lie in read-only pages of the
 * host while "rt", on hart 3, goes through two lives, so a write is a segmentation fault.
 */
#include <hspv/control.h>
#include <sys/mman.h>

#include "base/sha256.h"
#include "support/machine.h"
#include "support/soc.h"

/* clang-format off */
#define FEATURES \
	"&config {" REGION("image", "base = <0 0x91000000>; order = <12>;") \
	"wire { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>; }; };" \
	"&rt_ram { order = <20>; }; &linux { hspv,manages = <&rt>; };" \
	"&rt { hspv,image = <&image>; hspv,watchdog-ms = <100>; hspv,on-fault = \"restart\";" \
	"hspv,nmi-devices = <&uart1>; };"
#define PAGED \
	"&config {" REGION("trusted", "base = <0 0x8000000>; order = <17>; mmio;") "};" \
	"&rt { hspv,paged = <&rt_ram &trusted>; };"
#define ON_POLARFIRE \
	POLARFIRE WITH_GEM0 WAYS(rt, 0x3) "&rt { possible-devices = <&uart1 &gem0>; };"
#define BEHIND_AN_IOMMU WITH_IOMMU "&uart1 { iommus = <&iommu 8>; };"
/* clang-format on */
#define TRUSTED 0x8000000UL
#define IMAGE 0x91000000UL
#define HART 3
#define MANAGER 1

static struct {
	_Alignas(0x10000) struct hspv_plan plan; /* Whole pages of any host. */
	uint64_t arena[0x40000 / 8];
} constant;

static uint64_t run_time[0x100000 / 8];
static uint64_t ram[0x100000 / 8], trusted[0x20000 / 8], image[0x1000 / 8];
static const char payload[] = "a kernel or an initrd";

static const struct memory {
	uint64_t base, size;
	void *bytes;
} memories[] = { { RT_BASE, sizeof(ram), ram },
		 { TRUSTED, sizeof(trusted), trusted },
		 { IMAGE, sizeof(image), image } };

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	hspv_for_each(memory, memories, HSPV_COUNT(memories))
		if (address >= memory->base && address + size <= memory->base + memory->size)
			return (char *)memory->bytes + (address - memory->base);
	return NULL;
}

static int setup(void **state)
{
	struct fake_device sink;

	soc_setup(state);
	machine.port.map = map;
	machine.port.pager = &machine_pager;
	sink = machine.bus[--machine.device_count];
	hspv_for_each(memory, memories, HSPV_COUNT(memories))
		machine_attach(memory->base, memory->size, machine_storage, memory->bytes);
	machine.bus[machine.device_count++] = sink;
	return mprotect(&constant, sizeof(constant), PROT_READ | PROT_WRITE);
}

static void add_part(const char *name, uint64_t address)
{
	int node = fdt_add_subnode(image, fdt_path_offset(image, "/images"), name);
	uint8_t digest[HSPV_SHA256_SIZE];

	hspv_sha256((const uint8_t *)payload, sizeof(payload), digest);
	assert_int_equal(fdt_setprop(image, node, "data", payload, sizeof(payload)), 0);
	assert_int_equal(fdt_setprop_u64(image, node, "load", address), 0);
	node = fdt_add_subnode(image, node, "hash");
	assert_int_equal(fdt_setprop(image, node, "algo", "sha256", sizeof("sha256")), 0);
	assert_int_equal(fdt_setprop(image, node, "value", digest, sizeof(digest)), 0);
	node = fdt_path_offset(image, "/configurations/only");
	assert_int_equal(fdt_setprop(image, node, name, name, (int)strlen(name) + 1), 0);
}

/* An @initrd of 0 is none. */
static void make_fit(uint64_t initrd)
{
	int configurations;

	fdt_create_empty_tree(image, sizeof(image));
	fdt_add_subnode(image, 0, "images");
	configurations = fdt_add_subnode(image, 0, "configurations");
	fdt_setprop(image, configurations, "default", "only", sizeof("only"));
	fdt_add_subnode(image, configurations, "only");
	add_part("kernel", RT_BASE);
	if (initrd)
		add_part("ramdisk", initrd);
}

static uint64_t chosen(const void *tree, const char *name)
{
	const fdt64_t *value = fdt_getprop(tree, fdt_path_offset(tree, "/chosen"), name, NULL);

	assert_non_null(value);
	return fdt64_ld(value);
}

static void enter(unsigned int hart)
{
	assert_int_equal(hspv_hart_enter(machine_cpu(hart), &(struct hspv_entry){ 0 }),
			 HSPV_RESUME);
}

static void enter_with_initrd(uint64_t initrd)
{
	const struct hspv_partition *rt = &constant.plan.partitions[RT];
	const void *copy = map(NULL, rt->tree_slot.base, rt->tree_size);

	enter(HART);
	assert_int_equal(chosen(copy, "linux,initrd-start"), initrd);
	assert_int_equal(chosen(copy, "linux,initrd-end"), initrd ? initrd + sizeof(payload) : 0);
	assert_int_equal(chosen(rt->tree, "linux,initrd-start"), 0);
	assert_int_equal(chosen(rt->tree, "linux,initrd-end"), 0);
}

static void ignore_line(void *context, const char *text)
{
	(void)context, (void)text;
}

static void boot(const char *change)
{
	struct hspv_arena arena;

	assert_outcome(soc_plan(change), HSPV_ACCEPTED);
	hspv_arena_init(&arena, constant.arena, sizeof(constant.arena));
	assert_int_equal(hspv_plan_make(&constant.plan, &soc.t->input, &arena), HSPV_ACCEPTED);
	assert_int_equal(mprotect(&constant, sizeof(constant), PROT_READ), 0);

	hspv_arena_init(&arena, run_time, sizeof(run_time));
	machine.runtime = hspv_runtime_create(&constant.plan, &machine.port, &arena);
	assert_non_null(machine.runtime);
	assert_true(hspv_runtime_apply(machine_cpu(MANAGER), &(struct hspv_input){ 0 }));
	hspv_plan_report(&constant.plan, ignore_line, NULL);
	hspv_runtime_start(machine_cpu(MANAGER));
	enter(MANAGER);
}

static void store(unsigned int hart, uint32_t instruction, uint64_t address, uint64_t value)
{
	struct hspv_regs regs = { .x = { [10] = value, [11] = address } };

	machine.instruction = instruction;
	assert_int_equal(machine_trap(hart, &regs, 7, address), HSPV_RESUME);
}

/* The PLIC, a link, a denied store, the console, a page fault, NMIs, and then the watchdog. */
static void trap_until_stopped(void)
{
	struct hspv_regs regs = { .x = { [10] = '\n', [16] = 2, [17] = 0x4442434e } };
	unsigned int redirects = machine.redirects;

	store(HART, SW_A0_A1, PLIC_BASE + 4 * constant.plan.link_ends->source, 1);
	store(HART, SB_A0_A1, constant.plan.link_ends->base, 'x');
	store(HART, SW_A0_A1, FIRMWARE_RAM, 0);
	assert_int_equal(machine.redirects, redirects + 1);
	assert_int_equal(machine_trap(HART, &regs, 9, 0), HSPV_RESUME);
	assert_int_equal(machine_trap(HART, &regs, 13, RT_BASE), HSPV_RESUME);

	hspv_hart_event(machine_cpu(HART), HSPV_EVENT_FIRST_DEVICE, HSPV_EVENT_ENABLED);
	fake_plic_set_line(&machine.plic, 11, true);
	assert_int_equal(machine_trap(HART, &regs, INTERRUPT(11), 0), HSPV_EVENT);
	store(MANAGER, SW_A0_A1 | 0x1000, constant.plan.control.base + HSPV_CONTROL_COMMAND,
	      HSPV_COMMAND_NMI);
	assert_int_equal(machine_trap(HART, &regs, INTERRUPT(3), 0), HSPV_EVENT);

	machine.clock += constant.plan.partitions[RT].watchdog;
	assert_int_equal(machine_trap(HART, &regs, INTERRUPT(7), 0), HSPV_STOP);
	hspv_hart_leave(machine_cpu(HART));
	machine.states[HART].started = false;
	hspv_hart_stopped(machine_cpu(HART));
	assert_true(machine.states[HART].started);
}

static void live(const char *change, uint64_t first_initrd, uint64_t second_initrd)
{
	make_fit(first_initrd);
	boot(change);
	enter_with_initrd(first_initrd);
	trap_until_stopped();
	make_fit(second_initrd);
	enter_with_initrd(second_initrd);
	trap_until_stopped();
}

static void with_cache_ways_and_an_mpu(void **state)
{
	(void)state;
	live(FEATURES ON_POLARFIRE, RT_BASE + 0x1000, RT_BASE + 0x2000);
}

static void with_an_iommu_and_a_second_image_that_has_no_initrd(void **state)
{
	(void)state;
	live(FEATURES BEHIND_AN_IOMMU, RT_BASE + 0x1000, 0);
}

static void with_the_pager(void **state)
{
	(void)state;
	live(FEATURES PAGED, RT_BASE + 0x1000, RT_BASE + 0x1000);
}

#define constant_test(test) cmocka_unit_test_setup(test, setup)

int main(void)
{
	const struct CMUnitTest tests[] = {
		constant_test(with_cache_ways_and_an_mpu),
		constant_test(with_an_iommu_and_a_second_image_that_has_no_initrd),
		constant_test(with_the_pager),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
