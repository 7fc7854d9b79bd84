/* SPDX-License-Identifier: BSD-2-Clause */
#include "seal.h"

#include <libfdt.h>

#include "base/sha256.h"
#include "board.h"
#include "sealed/sealed.h"

/* The tree is not vetted yet, so libfdt is not trusted to edit it. */
void seal_set_aside(struct system *system)
{
	char *tree = system->board.data;
	struct hspv_value plan =
		hspv_find_property(tree, system->board.size, NULL, HSPV_SEALED_PROPERTY);
	size_t value;

	if (!plan.data)
		return;
	system->sealed = blob_copy(tree, fdt_totalsize(tree));
	system->seals = true;
	value = (size_t)((const char *)plan.data - tree);
	for (size_t at = value - sizeof(struct fdt_property); at < value + plan.size;
	     at += FDT_TAGSIZE)
		fdt32_st(tree + at, FDT_NOP);
}

/* The NOP tags that stand in for the plan would slow every later walk, so it is deleted instead. */
static void delete_plan(struct system *system)
{
	void *tree = system->board.data;

	if (fdt_open_into(system->sealed.data, tree, (int)system->board.size))
		die_at(system->options->board, 0, "its blocks overlap");
	for (int node = 0; node >= 0; node = fdt_next_node(tree, node, NULL))
		(void)fdt_delprop(tree, node, HSPV_SEALED_PROPERTY);
	(void)fdt_pack(tree);
	system->board.size = fdt_totalsize(tree);
}

/* An option that is not given gets the @sealed value, unless that is the @usual one. */
static void adopt(struct system *system, struct number *option, uint64_t sealed, uint64_t usual)
{
	if (option->given)
		system->is_changed |= option->value != sealed;
	else if (sealed != usual)
		*option = (struct number){ sealed, true };
}

void seal_adopt_options(struct system *system)
{
	const struct options *given = system->options;
	struct options *options = &system->adopted;
	const struct hspv_plan *plan = &system->plan;
	struct hspv_range banks[HSPV_MAX_BANKS] = { 0 };
	uint8_t digest[HSPV_SHA256_SIZE];

	delete_plan(system);
	/*
	 * The plan is read as it was sealed, with nothing that the command line says of a machine.
	 */
	system->options = &(struct options){ 0 };
	system_plan_tree(system, system->sealed, given->board);
	*options = *given;
	system->options = options;
	system->is_broken = system->outcome != HSPV_ACCEPTED;
	if (!plan->seal)
		return;
	/* The last finding of an accepted plan is the note that it is a sealed one. */
	if (!system->is_broken)
		finding_print(&system->findings[system->finding_count - 1]);
	system->is_changed = options->configs.count;
	board_banks(system->board.data, banks);
	adopt(system, &options->firmware_base, plan->firmware.base, banks[0].base);
	adopt(system, &options->next_address, plan->seal->next_address,
	      plan->firmware.base + 2 * MIB);
	adopt(system, &options->pmp_entries, plan->seal->pmp_entries, 0);
	adopt(system, &options->pmp_granule, plan->seal->pmp_granule, 0);
	hspv_tree_digest(system->board.data, digest);
	system->is_edited = !hspv_sha256_equal(digest, plan->seal->source);
}

/*
 * Makes @tree the system's, with the plan that it carries. If @reviewed, the system's findings are
 * from a review of the same configuration. They stay, as a sealed plan has only the firmware's.
 */
static void take_sealed(struct system *system, struct blob tree, const char *name, bool reviewed)
{
	struct system review = { .findings = system->findings,
				 .finding_count = system->finding_count };

	system->findings = NULL;
	system->finding_count = 0;
	free(system->tree.data);
	system->tree = tree;
	system_plan_tree(system, tree, name);
	if (reviewed && system->outcome == HSPV_ACCEPTED) {
		struct system carried = { .findings = system->findings,
					  .finding_count = system->finding_count };

		system->findings = review.findings;
		system->finding_count = review.finding_count;
		review = carried;
	}
	system_forget_plan(&review);
}

/*
 * Uses the board's sealed plan as it is. Its configuration is planned again only for the warnings,
 * and the stored plan stands even if this release's planner refuses that.
 */
static void keep_plan(struct system *system, const char *name)
{
	system->sealed_size = 1; /* Its size was checked when it was sealed. */
	system_plan_tree(system, system->tree, name);
	take_sealed(system, blob_copy(system->sealed.data, system->sealed.size), name,
		    system->outcome == HSPV_ACCEPTED && !system->is_edited);
	if (system->is_edited)
		system_warn_of_value(system, "/", HSPV_SEALED_PROPERTY,
				     "the tree was edited after sealing, and its plan is as before",
				     "seal it again, if the change is to count");
}

/*
 * A stored seed would be the same at each boot. An empty `rng-seed` still makes room for guests'
 * seeds. QEMU's virt renews one, but does not change its size.
 */
static void drop_seeds(struct system *system)
{
	void *tree = system->tree.data;
	int chosen = fdt_path_offset(tree, "/chosen");

	(void)fdt_delprop(tree, chosen, "kaslr-seed");
	if (fdt_getprop(tree, chosen, "rng-seed", NULL) &&
	    fdt_node_check_compatible(tree, 0, "riscv-virtio"))
		(void)fdt_setprop_empty(tree, chosen, "rng-seed");
}

static struct blob tree_with(struct blob tree, struct blob plan)
{
	size_t room = tree.size + plan.size + 256;
	char *sealed = need(calloc(room + 1, 1));

	if (fdt_open_into(tree.data, sealed, (int)room) ||
	    fdt_setprop(sealed, fdt_node_offset_by_compatible(sealed, -1, CONFIG_COMPATIBLE),
			HSPV_SEALED_PROPERTY, plan.data, (int)plan.size) ||
	    fdt_pack(sealed))
		die("the plan cannot be added to the tree");
	return (struct blob){ sealed, fdt_totalsize(sealed) };
}

void seal_plan(struct system *system, const char *name, bool added)
{
	struct blob plan;

	if (system->sealed.data && (system->is_broken || (!added && !system->is_changed))) {
		keep_plan(system, name);
		return;
	}
	if (system->sealed.data && system->is_edited)
		refuse("%s was edited after sealing, and this command would have to plan it anew; "
		       "seal it again first",
		       system->options->board);
	if (system->sealed.data && !system->has_resealed)
		fprintf(stderr,
			"hspv: note: this command changes the system, so it plans and seals "
			"it anew\n");
	system->has_resealed = true;
	drop_seeds(system);
	plan = system_seal_tree(system);
	if (!plan.data)
		return;
	system_plan_tree(system, system->tree, name);
	if (system->outcome == HSPV_ACCEPTED)
		take_sealed(system, tree_with(system->tree, plan), name, true);
	free(plan.data);
}

int command_seal(struct system *system, FILE *out)
{
	int status;

	if (output_is_terminal(system->options->output))
		die("a DTB is not written to a terminal; give -o FILE");
	free(system->sealed.data);
	system->sealed = (struct blob){ 0 };
	system->seals = true;
	status = system_check_partitions(system);
	if (!status)
		fwrite(system->tree.data, 1, system->tree.size, out);
	return status;
}
