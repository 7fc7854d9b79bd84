/* SPDX-License-Identifier: BSD-2-Clause */
/* Starts an M-mode guest as a reset would: all its harts at once, each in a known state. */
#include "features/machine_mode/machine.h"

#include "base/cause.h"
#include "core/partition.h"
#include "core/report.h"
#include "features/machine_mode/tables.h"

/* Fills all of the memory, which the guest can read and the planner has used for other things. */
static void write_tables(const struct hspv_machine_mode *plan, uint64_t *entries)
{
	uint64_t *end = entries + hspv_range_size(plan->memory) / sizeof(*entries);
	uint64_t next = plan->memory.base; /* The table that was last pointed to. */

	hspv_for_each(table, plan->tables, plan->table_count) {
		for (uint64_t i = 0; i < HSPV_SV39_ENTRIES; i++) {
			uint64_t entry = hspv_leaf(plan, hspv_entry_range(*table, i));

			if (entry == HSPV_NEEDS_TABLE) {
				next += HSPV_PAGE_SIZE;
				entry = HSPV_PTE_ADDRESS(next) | HSPV_PTE_VALID;
			}
			*entries++ = entry;
		}
	}
	/* Volatile, as the compiler would call OpenSBI's memset(), which stores single bytes. */
	while (entries < end)
		*(volatile uint64_t *)entries++ = 0;
}

static bool load(struct hspv_cpu *cpu, uint64_t *pc)
{
	const struct hspv_machine_mode *plan = cpu->partition->machine;
	struct hspv_machine *machine = cpu->guest->ops_state;
	const struct hspv_port *port = cpu->port;
	uint64_t *memory =
		port->map(port->context, plan->memory.base, hspv_range_size(plan->memory));
	uint16_t *code =
		port->map(port->context, plan->code.target, hspv_range_size(plan->code.range));

	if (!memory || !code)
		return hspv_partition_fail(cpu, "no memory answers for its code or its page tables",
					   NULL);
	write_tables(plan, memory);
	for (uint32_t i = 0; i < machine->hart_count; i++) {
		struct hspv_machine_hart *hart = &machine->harts[i];

		hart->shortcut.code = code;
		hart->stubs = (uint32_t *)(memory + (size_t)plan->table_count * HSPV_SV39_ENTRIES) +
			      i * HSPV_STUBS_SIZE / sizeof(*hart->stubs);
		atomic_store(&hart->msip, 0);
		atomic_store(&hart->mtimecmp, 0);
		atomic_store(&hart->timer_changed, 1);
	}
	return hspv_partition_load(cpu, pc);
}

/* The specification leaves open both which causes scause holds and what can be delegated. */
static const char *enter(const struct hspv_cpu *cpu)
{
	static const uint64_t causes[] = { HSPV_CAUSE_MACHINE_ECALL, HSPV_CAUSE_SOFTWARE,
					   HSPV_CAUSE_TIMER, HSPV_CAUSE_EXTERNAL };
	const struct hspv_machine_hart *hart = hspv_machine_hart(cpu);
	uint64_t root = cpu->partition->machine->memory.base / HSPV_PAGE_SIZE;

	if (!hart->port.take_traps || !hart->port.take_traps(hart->context, HSPV_SV39_MODE | root))
		return "a hart's satp or delegation of ecall";
	hspv_for_each(cause, causes, HSPV_COUNT(causes)) {
		(void)hspv_change_csr(hart, HSPV_CSR_SCAUSE, UINT64_MAX, *cause);
		if (hspv_change_csr(hart, HSPV_CSR_SCAUSE, UINT64_MAX, 0) != *cause)
			return "an M-mode cause in a hart's scause";
	}
	return NULL;
}

/* The guest has no SBI through which to start them. Each is counted first, as the gate does. */
static void start_other_harts(struct hspv_cpu *cpu, const struct hspv_entry *entry)
{
	for (const struct hspv_cpu *other = cpu->guest->cpus; other; other = other->next) {
		if (other == cpu)
			continue;
		atomic_fetch_add(&cpu->guest->live, 1);
		if (cpu->port->hart_start(cpu->port->context, other->hart->id, entry->pc,
					  entry->argument)) {
			atomic_fetch_sub(&cpu->guest->live, 1);
			(void)hspv_partition_fail(cpu, "one of its harts cannot be started", NULL);
		}
	}
}

static void begin(struct hspv_cpu *cpu, struct hspv_entry *entry)
{
	struct hspv_machine_hart *hart = hspv_machine_hart(cpu);

	if (cpu == &cpu->runtime->cpus[cpu->partition->boot_hart])
		start_other_harts(cpu, entry);
	entry->pc = hspv_guest_address(cpu->partition, entry->pc);
	entry->argument = hspv_guest_address(cpu->partition, entry->argument);
	for (unsigned int csr = HSPV_CSR_SSCRATCH; csr <= HSPV_CSR_SIE; csr++)
		(void)hspv_change_csr(hart, (enum hspv_csr)csr, UINT64_MAX, 0);
	if (!hspv_set_vector(hart, 0))
		(void)hspv_partition_fail(cpu, "a hart's stvec", " does not read back");
	hspv_follow_clint(cpu);
}

/* The firmware is given only physical addresses, such as that of the guest's tree. */
static bool resolve(struct hspv_cpu *cpu, uint64_t *address, bool store)
{
	(void)cpu;
	(void)address;
	(void)store;
	return true;
}

struct hspv_machine_shortcut *hspv_shortcut_machine(const struct hspv_cpu *cpu)
{
	return cpu->partition && cpu->partition->machine ? &hspv_machine_hart(cpu)->shortcut : NULL;
}

static size_t size(const struct hspv_plan *plan)
{
	size_t bytes = 0;

	hspv_for_each(partition, plan->partitions, plan->partition_count)
		bytes += partition->machine ? sizeof(struct hspv_machine) : 0;
	hspv_for_each(hart, plan->harts, plan->hart_count)
		if (hart->owner < plan->partition_count && plan->partitions[hart->owner].machine)
			bytes += sizeof(struct hspv_machine_hart);
	return bytes;
}

static void add_hart(struct hspv_machine *machine, struct hspv_cpu *cpu)
{
	const struct hspv_machine_mode *plan = cpu->partition->machine;
	struct hspv_machine_hart *hart = &machine->harts[machine->hart_count];
	uint64_t index = cpu->hart->guest_id - plan->first_id;

	hart->shortcut.base = plan->code.range.base;
	hart->shortcut.size = hspv_range_size(plan->code.range) - 2;
	hart->shortcut.mtimecmp = plan->mtimecmp.base + 8 * index;
	hart->shortcut.msip = plan->msip.base + 4 * index;
	hart->cpu = cpu;
	if (cpu->port->machine)
		hart->port = *cpu->port->machine;
	hart->context = cpu->port->context;
	hart->stub_address = plan->stubs.base + machine->hart_count++ * HSPV_STUBS_SIZE;
	hart->patches = plan->patches;
}

static void init(struct hspv_runtime *runtime, void *state)
{
	static const struct hspv_guest_ops ops = { .load = load,
						   .enter = enter,
						   .trap = hspv_machine_trap,
						   .resolve = resolve,
						   .begin = begin,
						   .kicked = hspv_follow_clint,
						   .takes_access_faults = true };

	for (uint8_t owner = 0; owner < runtime->plan->partition_count; owner++) {
		struct hspv_guest *guest = &runtime->guests[owner];
		struct hspv_machine *machine = state;

		if (!runtime->plan->partitions[owner].machine)
			continue;
		guest->ops = &ops;
		guest->ops_state = machine;
		for (struct hspv_cpu *cpu = guest->cpus; cpu; cpu = cpu->next)
			add_hart(machine, cpu);
		hspv_attach_clint(machine);
		state = machine->harts + machine->hart_count;
	}
}

static void report_guest(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_machine_mode *plan = report->plan->partitions[owner].machine;

	if (plan)
		hspv_report_line(report, "  M-mode guest, %s, that sees 0x%lx at 0x%lx",
				 plan->patches ? "patched" : "emulated", plan->code.target,
				 plan->code.range.base);
}

const struct hspv_module_ops hspv_machine_mode_module = { .size = size,
							  .init = init,
							  .report = report_guest };
