/* SPDX-License-Identifier: BSD-2-Clause */
/* A doorbell on the small board: "linux" rings, and "rt" listens. */
#include "core/module.h"
#include "drivers/plic/registers.h"
#include "support/machine.h"
#include "support/soc.h"

extern const struct hspv_module_ops hspv_doorbell_module;

#define NAMED(name, body)                                                                          \
	"&config { " name " { compatible = \"hspv,doorbell\"; hspv,ends = <&rt &linux>;" body      \
	"}; };"
#define BELL NAMED("bell", "hspv,addresses = <0 0x20000000 0 0x20001000>; hspv,sources = <40 41>;")
#define RT_BELL 0x20000000
#define LINUX_BELL 0x20001000
#define SOURCE 40
#define LISTENER 3
#define RINGER 1
#define CONTEXT 6
#define ENABLES (hspv_plic_enable(CONTEXT) + 4)
#define THRESHOLD hspv_plic_context(CONTEXT)
#define CLAIM (PLIC_BASE + THRESHOLD + HSPV_PLIC_CLAIM)

static void ring(void)
{
	machine_store(RINGER, LINUX_BELL, 0);
}

static void listen(void)
{
	machine_store(LISTENER, PLIC_BASE + 4 * SOURCE, 2);
	machine_store(LISTENER, PLIC_BASE + ENABLES, 1U << SOURCE % 32);
	machine_store(LISTENER, PLIC_BASE + THRESHOLD, 0);
}

static bool is_interrupted(void)
{
	assert_true(soc_runs(LISTENER));
	return machine.pending & HSPV_PENDING_EXTERNAL;
}

static void any_number_of_rings_interrupt_once(void **state)
{
	(void)state;
	soc_boot(BELL);
	listen();
	assert_false(is_interrupted());
	for (unsigned int i = 0; i < 100; i++) {
		ring();
		assert_true(is_interrupted());
	}
	assert_int_equal(machine.states[LISTENER].kicks, 1);
	assert_int_equal(machine_load(LISTENER, CLAIM), SOURCE);
	machine_store(LISTENER, CLAIM, SOURCE);
	assert_false(is_interrupted());
	assert_int_equal(machine_load(RINGER, LINUX_BELL), 0);
}

static void a_ring_during_the_handler_follows_its_completion(void **state)
{
	(void)state;
	soc_boot(BELL);
	listen();
	ring();
	assert_int_equal(machine_load(LISTENER, CLAIM), SOURCE);
	ring();
	assert_false(is_interrupted());
	machine_store(LISTENER, CLAIM, SOURCE);
	assert_true(is_interrupted());
	assert_int_equal(machine.states[LISTENER].kicks, 1);
}

static void an_end_that_polls_is_never_kicked(void **state)
{
	(void)state;
	soc_boot(BELL);
	assert_int_equal(machine_load(LISTENER, RT_BELL), 0);
	ring();
	ring();
	assert_int_equal(machine_load(LISTENER, RT_BELL), 1);
	assert_int_equal(machine_load(LISTENER, RT_BELL), 0);
	assert_int_equal(machine.states[LISTENER].kicks, 0);
	listen();
	assert_false(is_interrupted());
}

static void a_ring_outlasts_a_restart_and_a_claim_does_not(void **state)
{
	(void)state;
	soc_boot(BELL);
	listen();
	ring();
	assert_int_equal(machine_load(LISTENER, CLAIM), SOURCE);
	ring();
	assert_null(hspv_doorbell_module.connect(
		machine_cpu(LISTENER), hspv_module_state(machine.runtime, &hspv_doorbell_module)));
	assert_int_equal(machine_load(LISTENER, PLIC_BASE + 4 * SOURCE), 0);
	listen();
	assert_true(is_interrupted());
}

static void only_its_owner_reaches_it_and_only_by_a_word(void **state)
{
	uint64_t value = 0;

	(void)state;
	soc_boot(BELL);
	assert_false(soc_access(RINGER, RT_BELL, 4, true, &value));
	assert_false(soc_access(RINGER, LINUX_BELL + 4, 4, true, &value));
	assert_false(soc_access(RINGER, LINUX_BELL, 8, true, &value));
	assert_int_equal(machine_load(LISTENER, RT_BELL) | machine_load(RINGER, LINUX_BELL), 0);
}

static unsigned int quick_kicks;

static void kick_lines(void *context, uint64_t hart_id)
{
	(void)context;
	quick_kicks += hart_id == LISTENER;
}

static void configure_pmp_entry(void *context, unsigned int index, uint8_t config)
{
	(void)context;
	machine.pmp[index].config = config;
}

/* Host memory stands in for the PLIC while the shortcut runs. */
static bool shortcut_interrupts(uint32_t enables, uint32_t threshold)
{
	struct hspv_cpu *cpu = machine_cpu(LISTENER);
	static uint32_t registers[3];

	registers[1] = enables;
	registers[2] = threshold;
	cpu->enables = (uintptr_t)&registers[0];
	cpu->threshold = (uintptr_t)&registers[2];
	hspv_shortcut_refresh(cpu);
	return machine.pending & HSPV_PENDING_EXTERNAL;
}

static void the_shortcut_shows_a_line_as_the_plain_path_does(void **state)
{
	(void)state;
	soc_boot(BELL);
	machine.port.kick_lines = kick_lines;
	machine.port.configure_pmp_entry = configure_pmp_entry;
	listen();
	ring();
	assert_true(quick_kicks == 1 && !machine.states[LISTENER].kicks);
	for (uint32_t enabled = 0; enabled < 2; enabled++) {
		for (uint32_t threshold = 1; threshold < 3; threshold++) {
			uint32_t enables = (enabled ? 0 : UINT32_MAX) ^ 1U << SOURCE % 32;

			assert_int_equal(shortcut_interrupts(enables, threshold),
					 enabled && threshold < 2);
			assert_int_equal(machine.pmp[0].config & HSPV_RWX, enabled ? 0 : HSPV_RW);
		}
	}
	assert_false(machine_cpu(LISTENER)->stale);
}

static void each_end_is_in_its_owners_tree(void **state)
{
	static char source[SOURCE_SIZE];

	(void)state;
	assert_outcome(soc_plan(BELL), HSPV_ACCEPTED);
	for (unsigned int owner = RT; owner <= LINUX; owner++) {
		const void *tree = soc.t->plan.partitions[owner].tree;
		int node = fdt_node_offset_by_compatible(tree, -1, "hspv,doorbell");

		assert_string_equal(fdt_get_name(tree, node, NULL),
				    owner == RT ? "doorbell@20000000" : "doorbell@20001000");
		assert_string_equal(fdt_getprop(tree, node, "hspv,doorbell", NULL), "bell");
		assert_true(fdt_node_offset_by_compatible(tree, node, "hspv,doorbell") < 0);
	}
	for (unsigned int i = 0; i <= HSPV_MAX_DOORBELLS; i++)
		source_add(source, NAMED("bell%u", ""), i);
	assert_finding(soc_plan(source), "limit", CONFIG_PATH "/bell16", "", "16 doorbells");
}

/* clang-format off */
#define KIT(more) BELL \
	"&config {" REGION("ipc", "base = <0 0xa0000000>; order = <20>; hspv,shared;") "};" \
	"&rt { regions = <&rt_ram 0x38 &ipc 0x18>; }; &linux { regions = <&ipc 0x18>; };" \
	"/ { reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;" \
	"vring0: vdev0vring0@a0000000 { reg = <0 0xa0000000 0 0x8000>; no-map; };" \
	"vring1: vdev0vring1@a0008000 { reg = <0 0xa0008000 0 0x8000>; no-map; };" \
	"pool: vdev0buffer@a0010000 { compatible = \"shared-dma-pool\";" \
	"reg = <0 0xa0010000 0 0x40000>; no-map; };" more "};" \
	"rpmsg { memory-region = <&pool &vring0 &vring1>; }; };"
/* clang-format on */

static void a_kits_vrings_reach_both_trees_intact(void **state)
{
	const void *board = soc_plan(KIT(""))->input.tree;
	int node, property, count = 0;

	(void)state;
	assert_outcome(soc.t, HSPV_ACCEPTED);
	assert_null(trees_find(soc.t, "reserved-memory", CONFIG_PATH "/ipc", "base", ""));
	fdt_for_each_subnode(node, board, fdt_path_offset(board, "/reserved-memory"))
	{
		hspv_for_each(partition, soc.t->plan.partitions, 2) {
			const void *tree = partition->tree;
			int copy =
				fdt_subnode_offset(tree, fdt_path_offset(tree, "/reserved-memory"),
						   fdt_get_name(board, node, NULL));

			fdt_for_each_property_offset(property, board, node)
			{
				const char *name;
				int size, copied;
				const void *value =
					fdt_getprop_by_offset(board, property, &name, &size);
				const void *found = fdt_getprop(tree, copy, name, &copied);

				assert_int_equal(copied, size);
				assert_memory_equal(found, value, (size_t)size);
			}
			count++;
		}
	}
	assert_int_equal(count, 6);
	soc_plan(KIT("log@a00ff000 { reg = <0 0xa00ff000 0 0x2000>; };"));
	assert_finding(soc.t, "reserved-memory", CONFIG_PATH "/ipc", "base", "log@a00ff000");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(any_number_of_rings_interrupt_once),
		soc_test(a_ring_during_the_handler_follows_its_completion),
		soc_test(an_end_that_polls_is_never_kicked),
		soc_test(a_ring_outlasts_a_restart_and_a_claim_does_not),
		soc_test(only_its_owner_reaches_it_and_only_by_a_word),
		soc_test(the_shortcut_shows_a_line_as_the_plain_path_does),
		soc_test(each_end_is_in_its_owners_tree),
		soc_test(a_kits_vrings_reach_both_trees_intact),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
