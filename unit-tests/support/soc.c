/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/soc.h"

#include <stdlib.h>

#include "support/machine.h"

struct soc soc;

/* Takes the partitions' device trees. */
static bool sink(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	(void)state, (void)offset, (void)width;
	*value = 0;
	return store;
}

int soc_setup(void **state)
{
	(void)state;
	machine_reset(FIRST_HART_HAS_ONE);
	machine.plic.extra_sources = 128;
	fake_mpu_reset(&soc.mpu, &machine.plic);
	fake_ccache_reset(&soc.cache, 15);
	fake_iommu_reset(&soc.iommu, &machine.plic);
	machine_attach(MPU_BASE, 0x1000, fake_mpu_access, &soc.mpu);
	machine_attach(SYSREG_BASE, 0x1000, fake_sysreg_access, &soc.mpu);
	machine_attach(CCACHE_BASE, 0x1000, fake_ccache_access, &soc.cache);
	machine_attach(ZERO_BASE, 0x2000000, fake_zero_access, &soc.cache);
	machine_attach(IOMMU_BASE, 0x1000, fake_iommu_access, &soc.iommu);
	machine_attach(RAM_END, UINT64_C(1) << 40, sink, NULL);
	return 0;
}

struct planned *soc_plan(const char *change)
{
	static char source[SOURCE_SIZE];

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "%s", change);
	soc.t = trees_compile(CONTEXTS_MONITOR, source);
	soc.t->input.read = machine.port.read;
	trees_run(soc.t);
	return soc.t;
}

static void note_refusal(void *context, const struct hspv_diagnostic *diagnostic)
{
	assert_string_equal(diagnostic->code, "no-readback");
	hspv_diagnostic_format(diagnostic, context, sizeof(soc.refusal));
}

bool soc_apply(void)
{
	static void *memory;
	struct hspv_input input = { .diagnose = note_refusal, .context = soc.refusal };
	struct hspv_arena arena;
	size_t size;

	assert_outcome(soc.t, HSPV_ACCEPTED);
	/* The filters' tables come last, so ASan guards their end. */
	size = hspv_runtime_size(&soc.t->plan);
	free(memory);
	memory = malloc(size);
	hspv_arena_init(&arena, memory, size);
	machine.runtime = hspv_runtime_create(&soc.t->plan, &machine.port, &arena);
	assert_non_null(machine.runtime);
	soc.refusal[0] = '\0';
	return hspv_runtime_apply(machine_cpu(1), &input);
}

void soc_boot(const char *change)
{
	soc_plan(change);
	if (!soc_apply())
		fail_msg("%s", soc.refusal);
	hspv_runtime_start(machine_cpu(1));
	hspv_for_each(hart, soc.t->plan.harts, soc.t->plan.hart_count) {
		struct hspv_entry entry = { 0 };

		if (hart->owner != HSPV_NOBODY || machine.states[hart->id].started)
			assert_int_equal(
				hspv_hart_enter(machine_cpu((unsigned int)hart->id), &entry),
				hart->owner == HSPV_NOBODY ? HSPV_STOP : HSPV_RESUME);
	}
}

unsigned int soc_serve(void)
{
	unsigned int count = 0;

	hspv_for_each(hart, soc.t->plan.harts, soc.t->plan.hart_count) {
		while (hart->machine_context != HSPV_NO_CONTEXT &&
		       fake_plic_notifies(&machine.plic, hart->machine_context)) {
			assert_true(hart->monitor && ++count < 1000);
			(void)hspv_hart_interrupt(machine_cpu((unsigned int)hart->id));
		}
	}
	return count;
}

bool soc_runs(unsigned int hart)
{
	return hspv_hart_poll(machine_cpu(hart)) == HSPV_RESUME;
}

void assert_logged(const char *words)
{
	const char *output = fake_uart_take(&machine.uart);

	if (!strstr(output, words))
		fail_msg("no \"%s\" in: %s", words, output);
}

void assert_nothing_logged(void)
{
	assert_console("");
}

bool soc_access(unsigned int hart, uint64_t address, unsigned int width, bool store,
		uint64_t *value)
{
	struct hspv_regs regs = { .x = { [10] = *value, [11] = address } };
	uint32_t instruction = (store ? SW_A0_A1 : LW_A0_A1) | (width == 8 ? 0x1000U : 0);
	enum hspv_verdict verdict = machine_fault(hart, &regs, 0, instruction, store);

	*value = regs.x[10];
	return verdict == HSPV_RESUME;
}

unsigned int soc_ram_rights(unsigned int owner, uint64_t address)
{
	const struct hspv_area *area = hspv_partition_area(&soc.t->plan.partitions[owner], address);

	return area && area->kind == HSPV_AREA_RAM ? area->rights & HSPV_RW : 0;
}
