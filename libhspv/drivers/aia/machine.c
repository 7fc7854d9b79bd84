/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The APLIC's machine domain, which has the NMIs and the DMA filters' sources. The core expects
 * what a PLIC does: several harts may listen to a source, and a claimed one is silent until it is
 * completed. An APLIC has one target for a source and no completion. So the last hart to listen is
 * the target, and a source is disabled while it is claimed.
 */
#include "base/set.h"
#include "drivers/aia/aia.h"

/* Identities in a machine-level interrupt file: the IPI, then hspv_aia.machine_sources in order. */
#define IPI_IDENTITY 1U
#define FIRST_IDENTITY 2U

static struct hspv_aia_machine_source *lock(const struct hspv_cpu *cpu, uint32_t index)
{
	struct hspv_aia_machine_source *state =
		&hspv_aia_state(cpu->runtime)->machine_sources[index];

	hspv_lock(&state->lock);
	return state;
}

static void set_pending(const struct hspv_cpu *cpu, uint32_t source)
{
	hspv_machine_aplic_set(cpu, HSPV_APLIC_SETIP + HSPV_APLIC_NUMBER, source);
}

/* Enables or disables @source as its @state has it, and drops the lock. */
static void unlock(const struct hspv_cpu *cpu, struct hspv_aia_machine_source *state,
		   uint32_t source)
{
	bool open = state->enabled && state->target && !state->claimed;

	hspv_machine_aplic_set(
		cpu, (open ? HSPV_APLIC_SETIE : HSPV_APLIC_CLRIE) + HSPV_APLIC_NUMBER, source);
	/* A level sends one MSI as it rises. This has it send another if it is still asserted. */
	if (open && cpu->plan->aia->modes[source] >= HSPV_SOURCE_HIGH)
		set_pending(cpu, source);
	hspv_unlock(&state->lock);
}

static void enable(const struct hspv_cpu *cpu, uint64_t source, bool enabled)
{
	struct hspv_aia_machine_source *state =
		lock(cpu, hspv_aia_machine_index(cpu->plan->aia, source));

	state->enabled = enabled;
	unlock(cpu, state, (uint32_t)source);
}

static void listen(const struct hspv_cpu *cpu, uint32_t source, bool listening)
{
	uint32_t index = hspv_aia_machine_index(cpu->plan->aia, source);
	uint32_t self = (uint32_t)(cpu->hart - cpu->plan->harts);
	struct hspv_aia_machine_source *state = lock(cpu, index);

	state->listeners[self / 32] &= ~(UINT32_C(1) << self % 32);
	if (listening) {
		hspv_bit_set(state->listeners, self);
		state->target = cpu;
	} else if (state->target == cpu) {
		state->target = NULL;
		for (uint32_t other = 0; other < cpu->plan->hart_count; other++)
			if (hspv_bit_test(state->listeners, other))
				state->target = &cpu->runtime->cpus[other];
	}
	/* The low bits are the identity, or in direct mode the priority. */
	if (state->target)
		hspv_machine_aplic_set(
			cpu, hspv_aplic_target(source),
			(uint32_t)state->target->hart->machine_context << HSPV_TARGET_HART_SHIFT |
				(cpu->plan->aia->files ? FIRST_IDENTITY + index : 1));
	unlock(cpu, state, source);
}

static void complete(const struct hspv_cpu *cpu, uint64_t source)
{
	struct hspv_aia_machine_source *state =
		lock(cpu, hspv_aia_machine_index(cpu->plan->aia, source));

	state->claimed = false;
	unlock(cpu, state, (uint32_t)source);
}

/* Claims the hart's next interrupt, and returns its index among the machine domain's sources. */
static uint32_t take(const struct hspv_cpu *cpu)
{
	const struct hspv_aia *aia = cpu->plan->aia;
	const struct hspv_port *port = cpu->port;
	uint32_t identity;

	if (!aia->files) {
		uint64_t claimi = hspv_aplic_idc(cpu->hart->machine_context) + HSPV_IDC_CLAIMI;

		return hspv_aia_machine_index(aia, hspv_machine_aplic_get(cpu, claimi) >>
							   HSPV_TOPI_SHIFT);
	}
	identity = port->imsic->claim(port->context);
	/* A stopped hart is only woken, and looks for itself at what has changed. */
	if (identity == IPI_IDENTITY && atomic_load(&cpu->entered))
		port->serve(port->context);
	return hspv_aia_hart(cpu)->opened ? identity - FIRST_IDENTITY : UINT32_MAX;
}

/* In direct mode, QEMU keeps a level pending for one claim after its line has dropped. */
static bool has_fallen(const struct hspv_cpu *cpu, uint32_t source)
{
	const struct hspv_aia *aia = cpu->plan->aia;

	return !aia->files && aia->modes[source] >= HSPV_SOURCE_HIGH &&
	       !(hspv_machine_aplic_get(cpu, HSPV_APLIC_CLRIP + source / 32 * 4) >> source % 32 &
		 1);
}

static uint32_t claim(const struct hspv_cpu *cpu)
{
	uint32_t index = take(cpu), source;
	struct hspv_aia_machine_source *state;
	bool taken;

	if (index >= cpu->plan->aia->machine_source_count)
		return 0;
	source = cpu->plan->aia->machine_sources[index];
	if (has_fallen(cpu, source))
		return 0;
	state = lock(cpu, index);
	taken = state->enabled && state->target == cpu && !state->claimed;
	/* An MSI that was on its way when the source was closed or moved is put back. */
	if (taken)
		state->claimed = true;
	else
		set_pending(cpu, source);
	unlock(cpu, state, source);
	return taken ? source : 0;
}

/*
 * A reset may leave any identity pending, and claim() would put that back as an interrupt of its
 * source, whoever owns it. No source is aimed at the hart yet, but it may have been kicked.
 */
static void empty_file(const struct hspv_cpu *cpu, uint64_t identities)
{
	cpu->port->imsic->listen(cpu->port->context, identities);
	for (uint32_t left = cpu->plan->aia->machine_source_count; left; left--)
		(void)cpu->port->imsic->claim(cpu->port->context);
}

/* Opens the hart's own end of the machine domain. Only a source that is aimed at it gets there. */
static void reset_hart(const struct hspv_cpu *cpu)
{
	const struct hspv_aia *aia = cpu->plan->aia;
	uint64_t idc = hspv_aplic_idc(cpu->hart->machine_context);

	if (aia->files) {
		struct hspv_aia_hart *hart = hspv_aia_hart(cpu);
		uint64_t used = ((UINT64_C(1) << aia->machine_source_count) - 1) << FIRST_IDENTITY;

		if (!hart->opened)
			empty_file(cpu, used);
		hart->opened = true;
		cpu->port->imsic->listen(cpu->port->context, used | 1U << IPI_IDENTITY);
	} else if (cpu->hart->machine_context != HSPV_NO_CONTEXT) {
		hspv_machine_aplic_set(cpu, idc + HSPV_IDC_FORCE, 0);
		hspv_machine_aplic_set(cpu, idc + HSPV_IDC_THRESHOLD, 0);
		hspv_machine_aplic_set(cpu, idc + HSPV_IDC_DELIVERY, 1);
	}
}

const struct hspv_irqchip_ops hspv_aia_irqchip = { enable, listen, complete, reset_hart, claim };
