/* SPDX-License-Identifier: BSD-2-Clause */
/* The commands that only show what the library made. */
#include <libfdt.h>

#include "tool.h"

int command_check(struct system *system, FILE *out)
{
	unsigned int count;
	int status;

	system->says_assumptions = true;
	status = system_check(system);
	count = system->plan.partition_count;

	if (system->outcome == HSPV_ACCEPTED)
		fprintf(out, "accepted: %u partition%s\n", count, count == 1 ? "" : "s");
	return status;
}

int command_dtb(struct system *system, FILE *out)
{
	const struct options *options = system->options;
	int status;

	if (output_is_terminal(options->output))
		die("a DTB is not written to a terminal; give -o FILE, or pipe it to dtc");
	status = system_check(system);
	if (status)
		return status;
	if (options->partition) {
		const struct hspv_partition *partition =
			system_partition(system, options->partition);

		fwrite(partition->tree, 1, partition->tree_size, out);
	} else {
		/* A tree for QEMU's virt keeps its seed: QEMU renews one, but never adds one. */
		if (fdt_node_check_compatible(system->tree.data, 0, "riscv-virtio"))
			system_drop_seed(system);
		fwrite(system->tree.data, 1, system->tree.size, out);
	}
	return EXIT_SUCCESS;
}

int command_plan(struct system *system, FILE *out)
{
	int status = system_check(system);

	if (status)
		return status;
	if (system->options->json)
		plan_write_json(system, out);
	else if (system->options->svg)
		plan_write_svg(system, out);
	else
		plan_write_text(system, out);
	return EXIT_SUCCESS;
}
