/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/sealing.h"

#include <hspv/runtime.h>
#include <libfdt.h>

#include "builtin/list.h"
#include "sealed/plan_encode.h"

const char sealing_uneditable[] = "libfdt will not edit the tree";

static uint64_t memory[1 << 21];
static char refusal[HSPV_DIAGNOSTIC_SIZE];

void sealing_keep_error(void *text, const struct hspv_diagnostic *diagnostic)
{
	if (diagnostic->severity == HSPV_ERROR)
		hspv_diagnostic_format(diagnostic, text, HSPV_DIAGNOSTIC_SIZE);
}

/* The tool puts the plan into the configuration node. The library finds it in any. */
struct sealed_tree *sealing_insert(const void *tree, const void *plan, size_t size)
{
	static uint64_t blob[1 << 18];
	static struct sealed_tree sealed;
	void *place;

	if (fdt_open_into(tree, blob, sizeof(blob)) ||
	    fdt_setprop_placeholder(blob, 0, HSPV_SEALED_PROPERTY, (int)size, &place) ||
	    fdt_pack(blob))
		return NULL;
	place = fdt_getprop_w(blob, 0, HSPV_SEALED_PROPERTY, NULL);
	sealed = (struct sealed_tree){ { .tree = blob, .tree_size = fdt_totalsize(blob) },
				       memcpy(place, plan, size),
				       size };
	return &sealed;
}

struct sealed_tree *sealing_seal(const struct hspv_input *input)
{
	struct hspv_input quiet = *input;
	struct sealed_tree *tree;
	struct hspv_sealed sealed;
	struct hspv_arena arena;

	quiet.diagnose = sealing_keep_error;
	quiet.context = refusal;
	hspv_arena_init(&arena, memory, sizeof(memory));
	if (hspv_plan_seal(&sealed, &quiet, &arena) != HSPV_ACCEPTED)
		return NULL;
	tree = sealing_insert(input->tree, sealed.bytes, sealed.size);
	if (tree)
		tree->input.socs = input->socs;
	return tree;
}

#define DECLARE(name, built) extern const struct hspv_section hspv_##name##_section;
#define SECTION(name, built) (built) ? &hspv_##name##_section : NULL,
HSPV_SECTIONS(DECLARE)
static const struct hspv_section *const sections[] = { HSPV_SECTIONS(SECTION) };
const struct hspv_sealed_build sealing_build = { sections, HSPV_COUNT(sections), hspv_socs,
						 CHANNEL_KINDS, hspv_runtime_size };

struct sealed_tree *sealing_forge(const void *tree, const struct hspv_plan *plan)
{
	struct hspv_value encoded;
	struct hspv_arena arena;

	hspv_arena_init(&arena, memory, sizeof(memory));
	encoded = hspv_encode_plan(plan, &sealing_build, &arena);
	return encoded.data ? sealing_insert(tree, encoded.data, encoded.size) : NULL;
}

void sealing_rehash(struct sealed_tree *sealed)
{
	if (sealed->size >= HSPV_SEALED_HEADER)
		fdt64_st(sealed->plan + HSPV_SEALED_HASH,
			 hspv_sealed_hash(sealed->plan + HSPV_SEALED_HEADER,
					  sealed->size - HSPV_SEALED_HEADER));
}

const char *sealing_round_trip(const struct hspv_input *input, const struct hspv_plan *plan)
{
	struct sealed_tree *sealed;
	struct hspv_arena arena;
	struct hspv_plan decoded;

	/* A seed that is too poor to use is a place for one, which only a sealed plan keeps. */
	if (!plan->seed_key &&
	    hspv_find_property(input->tree, input->tree_size, "chosen", "rng-seed").data)
		return NULL;
	*refusal = '\0';
	sealed = sealing_seal(input);
	if (!sealed)
		return *refusal ? refusal : sealing_uneditable;
	sealed->input.diagnose = sealing_keep_error;
	sealed->input.context = refusal;
	hspv_arena_init(&arena, memory, sizeof(memory));
	if (hspv_plan_make(&decoded, &sealed->input, &arena) != HSPV_ACCEPTED)
		return refusal;
	return decoded.seal ? sealing_difference(plan, &decoded) : "it was planned, not decoded";
}
