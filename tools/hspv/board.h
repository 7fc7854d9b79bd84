/* SPDX-License-Identifier: BSD-2-Clause */
/* Facts about a board that its tree has and the plan does not keep. */
#ifndef HSPV_TOOL_BOARD_H
#define HSPV_TOOL_BOARD_H

#include <hspv/plan.h>

#define CONFIG_COMPATIBLE "opensbi,domain,config"
#define MAX_PATH 1024

#define KIB UINT64_C(0x400)
#define MIB UINT64_C(0x100000)
#define GIB UINT64_C(0x40000000)

/* The first string of a property, or "". @node may be a libfdt error. */
const char *board_string(const void *tree, int node, const char *property);
uint32_t board_u32(const void *tree, int node, const char *property, uint32_t otherwise);
bool board_node_enabled(const void *tree, int node);
const char *board_model(const void *tree);

/* Fills in the ranges of the enabled memory nodes, lowest first, and returns their number. */
size_t board_banks(const void *tree, struct hspv_range banks[HSPV_MAX_BANKS]);

/* The first RAM in which the child of /reserved-memory at @path may lie. Empty if it names none. */
struct hspv_range board_pool_ram(const void *tree, const char *path);

/* Whether the partition called @name has @property. */
bool board_partition_has(const void *tree, const char *name, const char *property);

/* The `hspv,initrd` of the partition called @name. Empty for none. */
struct hspv_range board_initrd(const void *tree, const char *name);

/* Whether /reserved-memory or the reservation block holds any of @range. */
bool board_reserves(const void *tree, struct hspv_range range);

#endif
