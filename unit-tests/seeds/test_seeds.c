/* SPDX-License-Identifier: BSD-2-Clause */
/* Each start's `rng-seed`, on the small board. The boot tree lies in the RAM of "linux". */
#include <stdio.h>

#include "core/guest.h"
#include "core/partition.h"
#include "support/machine.h"
#include "support/soc.h"

#define TOP_BASE 0x8fff0000UL	   /* The boot tree starts here, and linux's own ends the bank. */
#define ORIGIN (TOP_BASE + 0x4000) /* Of a copy of the boot tree. */
#define IMAGE 0x91000000UL
#define TRUSTED 0x8000000UL
#define HART 3
#define LINUX_BOOT_HART 1
#define SRST 0x53525354
#define SEED_SIZE 32

/* clang-format off */
#define SEED(bytes) "&{/chosen} { rng-seed = [" bytes "]; kaslr-seed = <5 6>; };"
#define BYTES_31 "0102030405060708090a0b0c0d0e0f101112131415161718191a1b1c1d1e1f"
#define SEEDED SEED(BYTES_31 "20")
#define SEEDED_71 SEED(BYTES_31 "202122232425262728292a2b2c2d2e2f303132333435363738393a3b3c3d3e3f" \
		       "4041424344454647")
#define WITH_IMAGE \
	"&config {" REGION("image", "base = <0 0x91000000>; order = <12>;") "};" \
	"&rt { hspv,image = <&image>; };"
#define PAGED \
	"&config {" REGION("trusted", "base = <0 0x8000000>; order = <17>; mmio;") "};" \
	"&rt { hspv,paged = <&rt_ram &trusted>; };"
/* clang-format on */

/* From Python: hmac.digest(sha256(BOARD).digest(), struct.pack("<QQ", OWNER, START), "sha256"). */
#define RT_FIRST "bbd0fb41fe18f9eec6bfb124563aa56e4aa4aea839727a3e56ed085bb5fa3662"
#define RT_SECOND "733528d9d6bc9488cc006049d32baa0eb2a76329dd4891fbd5617c0616a67a33"
#define LINUX_FIRST "fbc3f99444959f55d5b58c51b51c9e9fa80650109ce78876c9cde5454cf0eae7"
#define RT_FIRST_OF_71 "d3b2bc4c99e9d67012339e66179d3066f4ab1dd3422b8541e71ec2434d47e1f7"

static struct {
	_Alignas(8) uint8_t rt[0x40000], top[0x10000], image[0x1000], trusted[0x20000];
	uint64_t tree_address, tree_origin;
	/* Stores to these addresses are lost, and get a bus error. */
	struct hspv_range stuck, broken;
} host;

static void *map(void *context, uint64_t address, uint64_t size)
{
	const struct {
		uint64_t base, size;
		uint8_t *bytes;
	} banks[] = { { RT_BASE, sizeof(host.rt), host.rt },
		      { TOP_BASE, sizeof(host.top), host.top },
		      { IMAGE, sizeof(host.image), host.image },
		      { TRUSTED, sizeof(host.trusted), host.trusted } };

	(void)context;
	for (size_t i = 0; i < HSPV_COUNT(banks); i++)
		if (address >= banks[i].base && address + size <= banks[i].base + banks[i].size)
			return banks[i].bytes + (address - banks[i].base);
	return NULL;
}

static bool memory(void *state, uint64_t address, unsigned int width, bool store, uint64_t *value)
{
	void *bytes = map(state, address, width);

	assert_non_null(bytes);
	if (store && width == 4 && hspv_range_has(host.broken, address))
		return false;
	if (!store || !hspv_range_has(host.stuck, address))
		machine_storage(bytes, 0, width, store, value);
	return true;
}

static int setup(void **state)
{
	soc_setup(state);
	memset(&host, 0, sizeof(host));
	memset(host.image, 0x13, sizeof(host.image));
	host.tree_address = TOP_BASE;
	machine.port.map = map;
	machine.port.pager = &machine_pager;
	machine.device_count--; /* The sink. */
	machine_attach(0, UINT64_C(1) << 40, memory, NULL);
	return 0;
}

static enum hspv_verdict enter(unsigned int hart)
{
	return hspv_hart_enter(machine_cpu(hart), &(struct hspv_entry){ 0 });
}

static void boot(const char *change)
{
	static uint64_t room[0x4000];
	static char source[SOURCE_SIZE];
	struct hspv_arena arena;

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "&rt_ram { order = <18>; }; %s", change);
	soc.t = trees_compile(CONTEXTS_MONITOR, source);
	soc.t->input.tree_address = host.tree_address;
	soc.t->input.tree_origin = host.tree_origin;
	memcpy(host.top, soc.t->input.tree, soc.t->input.tree_size);
	memcpy(host.top + ORIGIN - TOP_BASE, soc.t->input.tree, soc.t->input.tree_size);
	trees_run(soc.t);
	assert_outcome(soc.t, HSPV_ACCEPTED);
	hspv_arena_init(&arena, room, sizeof(room));
	machine.runtime = hspv_runtime_create(&soc.t->plan, &machine.port, &arena);
	assert_true(hspv_runtime_apply(machine_cpu(LINUX_BOOT_HART), &soc.t->input));
	hspv_runtime_start(machine_cpu(LINUX_BOOT_HART));
	assert_int_equal(enter(LINUX_BOOT_HART), HSPV_RESUME);
	assert_int_equal(enter(HART), HSPV_RESUME);
}

static void stop_hart(void)
{
	hspv_hart_leave(machine_cpu(HART));
	machine.states[HART].started = false;
	hspv_hart_stopped(machine_cpu(HART));
}

static enum hspv_verdict reboot(void)
{
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	stop_hart();
	return enter(HART);
}

/* A property of /chosen in hexadecimal, or "absent". */
static const char *chosen(const void *tree, const char *name)
{
	static char text[256];
	int size;
	const uint8_t *value = fdt_getprop(tree, fdt_path_offset(tree, "/chosen"), name, &size);

	assert_int_equal(fdt_check_full(tree, fdt_totalsize(tree)), 0);
	text[0] = '\0';
	for (size_t i = 0; value && i < (size_t)size; i++)
		(void)snprintf(text + 2 * i, 3, "%02x", value[i]);
	return value ? text : "absent";
}

/* The tree as the guest on @hart reads it. */
static const void *tree_of(unsigned int hart)
{
	static uint64_t words[0x1000];
	struct hspv_cpu *cpu = machine_cpu(hart);

	for (size_t i = 0; i < cpu->partition->tree_size / 8; i++)
		assert_true(hspv_guest_read(cpu, cpu->partition->argument + 8 * i, 8, &words[i]));
	return words;
}

static const char *seed_of(unsigned int hart)
{
	return chosen(tree_of(hart), "rng-seed");
}

static void the_seeds_are_the_known_answers(void **state)
{
	boot(SEEDED WITH_IMAGE);
	assert_string_equal(seed_of(HART), RT_FIRST);
	assert_string_equal(seed_of(LINUX_BOOT_HART), LINUX_FIRST);
	assert_int_equal(reboot(), HSPV_RESUME);
	assert_string_equal(seed_of(HART), RT_SECOND);
	assert_string_equal(seed_of(LINUX_BOOT_HART), LINUX_FIRST);
	setup(state);
	boot(SEEDED_71);
	assert_string_equal(seed_of(HART), RT_FIRST_OF_71);
}

static void no_start_repeats_a_seed(void **state)
{
	static char seen[300][2 * SEED_SIZE + 1] = { LINUX_FIRST };

	(void)state;
	boot(SEEDED WITH_IMAGE);
	for (size_t count = 1; count < HSPV_COUNT(seen); count++) {
		assert_int_equal(snprintf(seen[count], sizeof(*seen), "%s", seed_of(HART)),
				 2 * SEED_SIZE);
		for (size_t i = 0; i < count; i++)
			assert_string_not_equal(seen[i], seen[count]);
		assert_int_equal(reboot(), HSPV_RESUME);
		(void)fake_uart_take(&machine.uart);
	}
}

static void a_start_that_fails_uses_its_seed_up(void **state)
{
	uint64_t value;

	(void)state;
	boot(SEEDED WITH_IMAGE);
	value = soc.t->plan.partitions[RT].argument + soc.t->plan.partitions[RT].seed_offset;
	host.broken = (struct hspv_range){ value + SEED_SIZE - 4, value + SEED_SIZE };
	assert_int_equal(reboot(), HSPV_STOP);
	assert_logged("its rng-seed cannot be written");
	assert_memory_equal(seed_of(HART), RT_SECOND, 8);
	stop_hart();
	host.broken = (struct hspv_range){ 0 };
	hspv_partition_start(machine_cpu(LINUX_BOOT_HART), RT);
	assert_int_equal(enter(HART), HSPV_RESUME);
	assert_int_equal(strlen(seed_of(HART)), 2 * SEED_SIZE);
	assert_memory_not_equal(seed_of(HART), RT_SECOND, 8);
}

static void a_paged_partition_restarts_with_a_new_seed(void **state)
{
	(void)state;
	boot(SEEDED WITH_IMAGE PAGED);
	assert_string_equal(seed_of(HART), RT_FIRST);
	assert_int_equal(reboot(), HSPV_RESUME);
	/* Only a page that is known to be dirty keeps what was written when it is swapped out. */
	for (uint64_t at = RT_BASE; at < soc.t->plan.partitions[RT].argument; at += 0x1000)
		assert_true(hspv_guest_read(machine_cpu(HART), at, 8, &(uint64_t){ 0 }));
	assert_string_equal(seed_of(HART), RT_SECOND);
}

static void the_plans_trees_have_no_seed(void **state)
{
	(void)state;
	boot(SEEDED);
	hspv_for_each(partition, soc.t->plan.partitions, soc.t->plan.partition_count) {
		assert_string_equal(chosen(partition->tree, "rng-seed"), "");
		assert_null(memmem(partition->tree, partition->tree_size, "\x11\x12\x13\x14", 4));
	}
	assert_string_equal(chosen(tree_of(LINUX_BOOT_HART), "kaslr-seed"), "0000000500000006");
	assert_string_equal(chosen(tree_of(HART), "kaslr-seed"), "absent");
}

static void the_boards_seed_is_erased(void **state)
{
	static uint64_t expected[sizeof(host.top) / 8];

	(void)state;
	boot(SEEDED_71);
	memcpy(expected, soc.t->input.tree, soc.t->input.tree_size);
	assert_int_equal(
		fdt_nop_property(expected, fdt_path_offset(expected, "/chosen"), "rng-seed"), 0);
	assert_string_equal(chosen(host.top, "rng-seed"), "absent");
	assert_memory_equal(host.top, expected, soc.t->input.tree_size);
}

static void a_seed_that_cannot_be_erased_is_not_used(void **state)
{
	host.stuck = (struct hspv_range){ TOP_BASE, TOP_BASE + 0x4000 };
	boot(SEEDED);
	assert_string_equal(seed_of(HART), "");
	assert_string_equal(seed_of(LINUX_BOOT_HART), "");
	setup(state);
	host.tree_address = 0;
	boot(SEEDED);
	assert_string_equal(seed_of(HART), "");
}

static void the_original_of_a_copied_tree_is_erased_too(void **state)
{
	static const uint8_t zeros[0x1000];

	host.tree_origin = ORIGIN;
	boot(SEEDED);
	assert_string_equal(chosen(map(NULL, ORIGIN, 1), "rng-seed"), "absent");
	assert_string_equal(seed_of(HART), RT_FIRST);
	setup(state);
	host.tree_origin = RT_BASE; /* As if something had overwritten it. */
	boot(SEEDED);
	assert_memory_equal(host.rt, zeros, sizeof(zeros));
	assert_string_equal(chosen(host.top, "rng-seed"), "absent");
	assert_string_equal(seed_of(HART), "");
}

static void too_little_entropy_gives_no_seed(void **state)
{
	static const struct {
		const char *source, *inherited;
	} cases[] = {
		{ "", "absent" },
		{ SEED(BYTES_31), BYTES_31 },
		{ "&{/chosen} { rng-seed = <0 0 0 0 0 0 0 0>; };",
		  "0000000000000000000000000000000000000000000000000000000000000000" },
	};

	for (size_t i = 0; i < HSPV_COUNT(cases); i++) {
		setup(state);
		boot(cases[i].source);
		assert_null(soc.t->plan.seed_key);
		assert_string_equal(seed_of(HART), "absent");
		assert_string_equal(seed_of(LINUX_BOOT_HART), cases[i].inherited);
	}
}

static void a_tree_in_shared_ram_gets_no_seed(void **state)
{
	(void)state;
	boot(SEEDED "&rt_ram { hspv,shared; }; &linux { regions = <&rt_ram 0x08>; };");
	assert_string_equal(seed_of(HART), "");
	assert_string_equal(seed_of(LINUX_BOOT_HART), LINUX_FIRST);
}

static void next_arg1_gets_a_seed_only_in_place_of_the_boot_tree(void **state)
{
	static const uint8_t zeros[sizeof(host.rt)];

	(void)state;
	boot(SEEDED "&linux { next-arg1 = <0 0x8fff0000>; }; &rt { next-arg1 = <0 0x90001000>; };");
	assert_string_equal(chosen(host.top, "rng-seed"), LINUX_FIRST);
	assert_memory_equal(host.rt, zeros, sizeof(zeros));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test_setup(the_seeds_are_the_known_answers, setup),
		cmocka_unit_test_setup(no_start_repeats_a_seed, setup),
		cmocka_unit_test_setup(a_start_that_fails_uses_its_seed_up, setup),
		cmocka_unit_test_setup(a_paged_partition_restarts_with_a_new_seed, setup),
		cmocka_unit_test_setup(the_plans_trees_have_no_seed, setup),
		cmocka_unit_test_setup(the_boards_seed_is_erased, setup),
		cmocka_unit_test_setup(a_seed_that_cannot_be_erased_is_not_used, setup),
		cmocka_unit_test_setup(the_original_of_a_copied_tree_is_erased_too, setup),
		cmocka_unit_test_setup(too_little_entropy_gives_no_seed, setup),
		cmocka_unit_test_setup(a_tree_in_shared_ram_gets_no_seed, setup),
		cmocka_unit_test_setup(next_arg1_gets_a_seed_only_in_place_of_the_boot_tree, setup),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
