/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Brings the AIA into a known state: at cold boot, at each start of a partition, and at each hart's
 * first entry to it. A reset defines little but domaincfg, and OpenSBI sets up neither domain if
 * the tree marks the machine's as reserved, so nothing here relies on it.
 */
#include "base/set.h"
#include "core/report.h"
#include "drivers/aia/aia.h"

/* The sourcecfg of @source in the machine domain. A source of no owner is inactive everywhere. */
static uint32_t planned_config(const struct hspv_aia *aia, uint32_t source)
{
	if (hspv_bit_test(aia->delegated, source))
		return HSPV_SOURCE_DELEGATED | aia->child_index;
	return hspv_aia_is_machine_source(aia, source) ? aia->modes[source] : HSPV_SOURCE_INACTIVE;
}

/*
 * Goes through all that an APLIC can have, as the tree may count too few. Making a source inactive
 * clears its pending and enable bits. False if a source of the tree does not read back.
 */
static bool reset_sources(const struct hspv_cpu *cpu)
{
	for (uint32_t source = 1; source < HSPV_MAX_SOURCES; source++) {
		uint64_t offset = hspv_aplic_sourcecfg(source);
		uint32_t config = planned_config(cpu->plan->aia, source);

		hspv_aplic_set(cpu, offset, HSPV_SOURCE_INACTIVE);
		hspv_machine_aplic_set(cpu, offset, HSPV_SOURCE_INACTIVE);
		if (config)
			hspv_machine_aplic_set(cpu, offset, config);
		if (source <= cpu->plan->plic.source_count &&
		    (hspv_machine_aplic_get(cpu, offset) != config || hspv_aplic_get(cpu, offset)))
			return false;
	}
	return true;
}

/* A source need not have the detached mode. In any other, a line would be lost or hear a wire. */
static bool carriers_detach(const struct hspv_cpu *cpu)
{
	bool detach = true;

	hspv_for_each(carrier, cpu->plan->aia->carriers, cpu->plan->end_count) {
		uint64_t offset = hspv_aplic_sourcecfg(*carrier);

		hspv_aplic_set(cpu, offset, HSPV_SOURCE_DETACHED);
		detach = detach && hspv_aplic_get(cpu, offset) == HSPV_SOURCE_DETACHED;
		hspv_aplic_set(cpu, offset, HSPV_SOURCE_INACTIVE);
	}
	return detach;
}

/*
 * Sets where MSIs go, and checks that each hart's go to its own files. A chip may fix those
 * addresses or lock them, and may then hide them, in which case the tree has to be believed.
 */
static bool set_msi_addresses(const struct hspv_cpu *cpu)
{
	const struct hspv_plan *plan = cpu->plan;
	const uint32_t *planned = plan->aia->msi_config;
	uint32_t found[HSPV_COUNT(plan->aia->msi_config)];

	for (uint32_t i = 0; i < HSPV_COUNT(found); i++) {
		hspv_machine_aplic_set(cpu, HSPV_APLIC_MSIADDRCFG + 4 * i, planned[i]);
		found[i] = hspv_machine_aplic_get(cpu, HSPV_APLIC_MSIADDRCFG + 4 * i);
	}
	if (!found[0] && found[1] == HSPV_MSIADDR_LOCKED)
		return true;
	hspv_for_each(hart, plan->harts, plan->hart_count) {
		if (hart->context != HSPV_NO_CONTEXT &&
		    hspv_aplic_msi_address(found, 2, hart->context) !=
			    plan->aia->files[hart - plan->harts])
			return false;
		if (hart->machine_context != HSPV_NO_CONTEXT && plan->aia->machine_source_count &&
		    hspv_aplic_msi_address(found, 0, hart->machine_context) !=
			    hspv_aplic_msi_address(planned, 0, hart->machine_context))
			return false;
	}
	return true;
}

/* Writes domaincfg in both domains, and reads it back. */
static bool configure_domains(const struct hspv_cpu *cpu, uint32_t config)
{
	/* With the low byte at both ends, the store works in either byte order. */
	hspv_machine_aplic_set(cpu, HSPV_APLIC_DOMAINCFG, config << 24 | config);
	hspv_aplic_set(cpu, HSPV_APLIC_DOMAINCFG, config << 24 | config);
	return hspv_machine_aplic_get(cpu, HSPV_APLIC_DOMAINCFG) == (HSPV_DOMAIN_FIXED | config) &&
	       hspv_aplic_get(cpu, HSPV_APLIC_DOMAINCFG) == (HSPV_DOMAIN_FIXED | config);
}

static bool apply(struct hspv_cpu *cpu, void *state, const struct hspv_input *input)
{
	uint32_t mode = cpu->plan->aia->files ? HSPV_DOMAIN_MSI : 0;
	const char *failed = NULL;

	(void)state;
	if (mode && !cpu->port->imsic)
		return hspv_apply_failed(input, "this firmware's port", "an IMSIC's CSRs", false);
	if (!configure_domains(cpu, mode))
		failed = "its delivery mode";
	else if (!reset_sources(cpu))
		failed = "a source's mode or delegation";
	else if (!mode && !carriers_detach(cpu))
		failed = "a detached source for each end of a channel";
	else if (mode && !set_msi_addresses(cpu))
		failed = "the addresses of the tree's IMSICs";
	else if (!configure_domains(cpu, mode | HSPV_DOMAIN_ENABLED))
		failed = "the enabling of its domains";
	return !failed || hspv_apply_failed(input, "the APLIC", failed, false);
}

static const char *connect(struct hspv_cpu *cpu, void *state)
{
	const struct hspv_aia_state *aia = state;

	hspv_aplic_reset_view(cpu, &aia->views[cpu->hart->owner]);
	hspv_for_each(source, cpu->partition->nmi_sources, cpu->partition->nmi_count)
		hspv_machine_aplic_set(cpu, HSPV_APLIC_CLRIP + HSPV_APLIC_NUMBER, *source);
	return NULL;
}

/*
 * Only a hart itself can clear its interrupt files. It does so once in each start of its partition,
 * so that an MSI to a hart that the guest has stopped for a while is not lost.
 */
static void enter(struct hspv_cpu *cpu)
{
	struct hspv_aia_hart *hart = hspv_aia_hart(cpu);

	if (!cpu->plan->aia->files)
		return;
	/* A resume comes here too, and a suspend may have reset the machine-level file. */
	cpu->runtime->irqchip->reset_hart(cpu);
	if (cpu->guest && hart->start != cpu->start)
		cpu->port->imsic->clear(cpu->port->context);
	hart->start = cpu->start;
}

/* A hart's own interrupt files, which take only stores of 32 bits. */
static enum hspv_access_result access_file(struct hspv_cpu *cpu, struct hspv_access *access)
{
	return access->width == 4 ? hspv_mmio_pass(cpu, access) : HSPV_ACCESS_DENIED;
}

static size_t size(const struct hspv_plan *plan)
{
	if (!plan->aia)
		return 0;
	return sizeof(struct hspv_aia_state) +
	       plan->partition_count * sizeof(struct hspv_aia_view) +
	       plan->hart_count * sizeof(struct hspv_aia_hart) +
	       plan->aia->machine_source_count * sizeof(struct hspv_aia_machine_source) +
	       (plan->plic.source_count + 1) * sizeof(struct hspv_aia_source);
}

static void init_hart(struct hspv_cpu *cpu, struct hspv_aia_hart *hart, uint64_t file)
{
	const struct hspv_aia *aia = cpu->plan->aia;

	/* With an IMSIC, the SBI implementation's IPIs are external interrupts too. */
	cpu->external_kicks = aia->files;
	if (!cpu->guest || !file || (aia->file_owners >> cpu->hart->owner & 1))
		return;
	hart->files =
		(struct hspv_mmio){ { file, file + aia->file_size }, access_file, NULL, NULL };
	hspv_mmio_attach(cpu->guest, &hart->files);
}

static void init(struct hspv_runtime *runtime, void *state)
{
	const struct hspv_plan *plan = runtime->plan;
	struct hspv_aia_state *aia = state;

	aia->ops = hspv_aia_irqchip;
	aia->views = (void *)(aia + 1);
	aia->harts = (void *)(aia->views + plan->partition_count);
	aia->machine_sources = (void *)(aia->harts + plan->hart_count);
	aia->sources = (void *)(aia->machine_sources + plan->aia->machine_source_count);
	runtime->irqchip = &aia->ops;
	for (uint16_t number = 1; number <= plan->plic.source_count; number++)
		aia->sources[number].carrier = number;
	for (uint32_t i = 0; i < plan->hart_count; i++)
		init_hart(&runtime->cpus[i], &aia->harts[i],
			  plan->aia->files ? plan->aia->files[i] : 0);
	for (uint8_t owner = 0; owner < plan->partition_count; owner++) {
		struct hspv_aia_view *view = &aia->views[owner];

		view->mmio = (struct hspv_mmio){ plan->plic.range, hspv_aplic_access, view, NULL };
		view->state = aia;
		hspv_mmio_attach(&runtime->guests[owner], &view->mmio);
	}
}

static void report_mode(struct hspv_report *report)
{
	if (report->plan->aia)
		hspv_report_line(report, "  APLIC in %s mode",
				 report->plan->aia->files ? "MSI" : "direct");
}

static void report_setipnum(struct hspv_report *report, uint8_t owner)
{
	const struct hspv_aia *aia = report->plan->aia;

	if (aia && (aia->setipnum_owners >> owner & 1))
		hspv_report_line(report, "  setipnum page: it can repeat any partition's level "
					 "interrupt while that is asserted");
}

const struct hspv_module_ops hspv_aia_module = { .size = size,
						 .init = init,
						 .apply = apply,
						 .connect = connect,
						 .enter = enter,
						 .report = report_setipnum,
						 .report_machine = report_mode };
