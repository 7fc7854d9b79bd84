/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The run-time half of a module, which is a driver or a feature. builtin/list.h names the modules,
 * and the core calls them in that order without knowing any. Every operation is optional, and none
 * is called with a lock held.
 */
#ifndef HSPV_CORE_MODULE_H
#define HSPV_CORE_MODULE_H

#include "core/state.h"

struct hspv_report;

struct hspv_module_ops {
	/*
	 * Bytes of the module's @state, which starts zeroed. 0: the plan does not use the module.
	 */
	size_t (*size)(const struct hspv_plan *plan);
	/* Attaches the module's devices and operations to the core. It touches no hardware. */
	void (*init)(struct hspv_runtime *runtime, void *state);
	/*
	 * Programs the hardware, once, even if an earlier module has failed. Returns true, or what
	 * hspv_apply_failed() returns.
	 */
	bool (*apply)(struct hspv_cpu *cpu, void *state, const struct hspv_input *input);
	/* Runs once on the cold-boot hart, before any partition starts. */
	void (*boot)(struct hspv_cpu *cpu);
	/*
	 * Loads the image of a partition that has one, then its tree, and sets @pc. False after
	 * hspv_partition_fail().
	 */
	bool (*load_image)(struct hspv_cpu *cpu, uint64_t *pc);
	/*
	 * Before each start, on the partition's boot hart, once its image is loaded. Returns NULL,
	 * or why the partition must stay down.
	 */
	const char *(*connect)(struct hspv_cpu *cpu, void *state);
	/*
	 * Cuts the partition @owner off from the others, on whichever hart stops it and again
	 * before a reload. Modules are called in reverse order. Returns as connect() does.
	 */
	const char *(*disconnect)(struct hspv_cpu *cpu, void *state, uint8_t owner);
	/* The calling hart has been started, even if it is a parked one. */
	void (*enter)(struct hspv_cpu *cpu);
	/* The calling hart, which is a partition's, is about to stop. */
	void (*leave)(struct hspv_cpu *cpu);
	/* Serves an M-mode interrupt. If no module returns true, @source is masked for good. */
	bool (*interrupt)(struct hspv_cpu *cpu, void *state, uint64_t source);
	/* Adds the boot report's lines for a partition. */
	void (*report)(struct hspv_report *report, uint8_t owner);
	/* Adds the boot report's lines for what no partition has. */
	void (*report_machine)(struct hspv_report *report);
};

struct hspv_module {
	const struct hspv_module_ops *ops;
	void *state;
};

/* Visits each module in use that has the operation @op. */
#define hspv_for_each_module(module, runtime, op)                                                  \
	for (struct hspv_module *module = (runtime)->modules; module->ops; module++)               \
		if (module->ops->op)

/*
 * hspv_runtime_size() and hspv_runtime_create(), for the @count modules in @ops. An entry is NULL
 * if the build has left that module out.
 */
size_t hspv_core_size(const struct hspv_plan *plan, const struct hspv_module_ops *const *ops,
		      size_t count);
struct hspv_runtime *hspv_core_create(const struct hspv_plan *plan, const struct hspv_port *port,
				      struct hspv_arena *arena,
				      const struct hspv_module_ops *const *ops, size_t count);

/* The state of the module @ops, or NULL if the plan does not use it. */
void *hspv_module_state(const struct hspv_runtime *runtime, const struct hspv_module_ops *ops);

/*
 * Reports that @device does not take or read back @part, and returns false. With @excusable the
 * remedy adds that `hspv,emulated` would excuse a register that reads as zero.
 */
bool hspv_apply_failed(const struct hspv_input *input, const char *device, const char *part,
		       bool excusable);

#endif
