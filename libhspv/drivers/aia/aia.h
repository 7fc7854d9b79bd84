/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The AIA's run-time half. aplic.c brings it into a known state, machine.c drives the machine
 * domain for the firmware, filter.c gives each partition its own view of the supervisor domain, and
 * lines.c adds emulated devices' interrupts.
 */
#ifndef HSPV_DRIVERS_AIA_AIA_H
#define HSPV_DRIVERS_AIA_AIA_H

#include "core/irq.h"
#include "core/mmio.h"
#include "core/module.h"
#include "drivers/aia/registers.h"

/* What a guest has written for one of its sources. */
struct hspv_aia_source {
	uint32_t target;
	uint16_t carrier; /* The APLIC's source behind it. 0 for a line that needs none. */
	uint8_t mode;
	bool enabled;
};

/* An emulated device's interrupt. */
struct hspv_aia_line {
	struct hspv_aia_source source; /* First, so that a line can be had from its source. */
	struct hspv_mmio mmio;
	struct hspv_virq *virq;
	/*
	 * The store that raises it: a page's address, with the value in the bits below. 0 while the
	 * guest has it disabled.
	 */
	_Atomic uint64_t route;
	atomic_uint forced; /* The guest has set its pending bit. */
	atomic_bool sent;   /* It is an edge, and has been delivered at least once. */
	struct hspv_aia_line *next;
};

/* The supervisor domain as one partition sees it. */
struct hspv_aia_view {
	struct hspv_mmio mmio;
	struct hspv_aia_state *state;
	/* Protects the next two and its sources. Only the partition's own harts take it. */
	struct hspv_lock lock;
	bool enabled; /* Its domaincfg.IE. The real one is always set. */
	uint32_t genmsi;
	struct hspv_aia_line *lines;
};

/* One of hspv_aia.machine_sources. */
struct hspv_aia_machine_source {
	struct hspv_lock lock; /* Held for at most four accesses to the APLIC. */
	const struct hspv_cpu *target;
	uint32_t listeners[HSPV_MAX_HARTS / 32];
	bool enabled, claimed;
};

struct hspv_aia_hart {
	struct hspv_mmio files; /* For a partition whose PMP has no room for them. */
	uint32_t start;		/* The partition's start in which they were last cleared. */
	bool opened;		/* Its machine-level file is rid of what a reset has left. */
};

/* What lines.c does for filter.c. */
struct hspv_aia_line_ops {
	/* After a change of the line's source. @target is its hart, or NULL while it is closed. */
	void (*route)(struct hspv_cpu *cpu, struct hspv_aia_line *line,
		      const struct hspv_cpu *target);
	/* A load of its bit from, or a store to, HSPV_APLIC_SETIP or HSPV_APLIC_CLRIP. */
	bool (*access)(struct hspv_cpu *cpu, struct hspv_aia_line *line, uint64_t bits, bool store);
};

/* The state of hspv_aia_module. */
struct hspv_aia_state {
	struct hspv_irqchip_ops ops; /* First, so that hspv_runtime.irqchip leads here. */
	struct hspv_aia_view *views;
	struct hspv_aia_source *sources; /* By number. Each is one partition's, or unused. */
	struct hspv_aia_machine_source *machine_sources;
	struct hspv_aia_hart *harts;
	const struct hspv_aia_line_ops *line_ops;
	struct hspv_lock genmsi; /* Held for one MSI, whose wait is bounded. */
};

static inline struct hspv_aia_state *hspv_aia_state(const struct hspv_runtime *runtime)
{
	return (struct hspv_aia_state *)(uintptr_t)runtime->irqchip;
}

static inline struct hspv_aia_hart *hspv_aia_hart(const struct hspv_cpu *cpu)
{
	return &hspv_aia_state(cpu->runtime)->harts[cpu - cpu->runtime->cpus];
}

/* The index of @source in hspv_aia.machine_sources, or their count if it is not among them. */
static inline uint32_t hspv_aia_machine_index(const struct hspv_aia *aia, uint64_t source)
{
	uint32_t index = 0;

	while (index < aia->machine_source_count && aia->machine_sources[index] != source)
		index++;
	return index;
}

static inline bool hspv_aia_is_machine_source(const struct hspv_aia *aia, uint32_t source)
{
	return hspv_aia_machine_index(aia, source) < aia->machine_source_count;
}

/* A register of the supervisor domain. One that does not answer reads as all ones. */
static inline uint32_t hspv_aplic_get(const struct hspv_cpu *cpu, uint64_t offset)
{
	uint64_t value;

	return hspv_read(cpu, cpu->plan->plic.range.base + offset, 4, &value) ? (uint32_t)value
									      : UINT32_MAX;
}

static inline void hspv_aplic_set(const struct hspv_cpu *cpu, uint64_t offset, uint32_t value)
{
	(void)hspv_write(cpu, cpu->plan->plic.range.base + offset, 4, value);
}

/* The same in the machine domain. */
static inline uint32_t hspv_machine_aplic_get(const struct hspv_cpu *cpu, uint64_t offset)
{
	uint64_t value;

	return hspv_read(cpu, cpu->plan->aia->machine_domain + offset, 4, &value) ? (uint32_t)value
										  : UINT32_MAX;
}

static inline void hspv_machine_aplic_set(const struct hspv_cpu *cpu, uint64_t offset,
					  uint32_t value)
{
	(void)hspv_write(cpu, cpu->plan->aia->machine_domain + offset, 4, value);
}

/* filter.c. A guest's access to the supervisor domain. Its state is the partition's view. */
hspv_mmio_handler hspv_aplic_access;
/* Puts the view of the calling hart's partition as it is after a reset. */
void hspv_aplic_reset_view(struct hspv_cpu *cpu, struct hspv_aia_view *view);

/* machine.c */
extern const struct hspv_irqchip_ops hspv_aia_irqchip;

#endif
