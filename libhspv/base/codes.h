/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Every diagnostic: its severity, its stable code, and the remedy of a message that brings none of
 * its own. docs/diagnostics.md explains them. The tool prints warnings in this order, so the most
 * serious come first.
 */
#ifndef HSPV_BASE_CODES_H
#define HSPV_BASE_CODES_H

#include <hspv/diagnostic.h>

/* In the format of a message, what follows this is its remedy. */
#define HSPV_REMEDY "\f"

/* An address or a size as a property of two cells. */
#define HSPV_CELLS_FORMAT "<0x%x 0x%x>"
#define HSPV_CELLS_ARGS(value) (unsigned int)((value) >> 32), (unsigned int)(value)

/* clang-format off */
#define HSPV_CODES(X) \
	X(BAD_TREE, ERROR, "bad-tree", "compile it again with dtc, within the limits") \
	X(LIMIT, ERROR, "limit", "merge or remove some") \
	X(UNSUPPORTED_BOARD, ERROR, "unsupported-board", "run this board without a configuration node") \
	X(NO_MEMORY, ERROR, "no-memory", "add the memory node that the boot loader would") \
	X(NO_CLINT, ERROR, "no-clint", "add the SoC's CLINT node, as U-Boot's tree has it") \
	X(ONE_HART, ERROR, "one-hart", "use one partition, or a SoC with more harts") \
	X(NO_PMP, ERROR, "no-pmp", "use harts that have a PMP, as nothing else confines S-mode") \
	X(LOCKED_PMP, ERROR, "pmp-locked", "rebuild the earlier boot stage so that it locks nothing") \
	X(PMP_FULL, ERROR, "pmp-full", "") \
	X(FIRMWARE_SIZE, ERROR, "firmware-size", "raise hspv,firmware-size, and load nothing there") \
	X(NO_PLAN, ERROR, "no-plan", "give it a tree from `hspv seal`") \
	X(BAD_PLAN, ERROR, "bad-plan", "seal it again, with the firmware's release of the tool") \
	X(PLAN_MISMATCH, ERROR, "plan-mismatch", "seal it again, for this machine") \
	X(UNKNOWN_NAME, ERROR, "unknown-name", "remove it") \
	X(NOT_SUPPORTED, ERROR, "not-supported", "remove it") \
	X(BAD_VALUE, ERROR, "bad-value", "give it such a value") \
	X(MISSING, ERROR, "missing", "") \
	X(BAD_NAME, ERROR, "bad-name", "rename the node") \
	X(BAD_REFERENCE, ERROR, "bad-reference", "point it at such a node") \
	X(HART_UNUSABLE, ERROR, "hart-unusable", "choose an enabled hart that has S-mode") \
	X(HART_CONFLICT, ERROR, "hart-conflict", "") \
	X(NO_HART, ERROR, "no-hart", "") \
	X(BOOT_HART, ERROR, "boot-hart", "") \
	X(TWO_REMAINDERS, ERROR, "two-remainders", "") \
	X(REGION_ALIGNMENT, ERROR, "region-alignment", "make its base and size multiples of that") \
	X(REGION_RANGE, ERROR, "region-range", "move it or make it smaller") \
	X(NOT_RAM, ERROR, "not-ram", "add a memory node for it if it is RAM, or else add mmio to it") \
	X(BAD_RIGHTS, ERROR, "bad-rights", "") \
	X(OVERLAP, ERROR, "overlap", "") \
	X(FIRMWARE_OVERLAP, ERROR, "firmware-overlap", "move it to RAM that nothing else has") \
	X(DEVICE_CONFLICT, ERROR, "device-conflict", "list both in the possible-devices of one partition") \
	X(BAD_DEVICE, ERROR, "bad-device", "correct that in the board's tree") \
	X(SOURCE_CONFLICT, ERROR, "source-conflict", "") \
	X(RESET_DEVICE, ERROR, "reset-device", "leave it out, or add system-reset-allowed") \
	X(NOT_DIRECT, ERROR, "not-direct", "move it from hspv,direct-devices to possible-devices") \
	X(BAD_ENTRY, ERROR, "bad-entry", "list a RAM region with rights 0x38") \
	X(ENTRY_MOVED, ERROR, "entry-moved", "") \
	X(NO_TREE_ROOM, ERROR, "no-tree-room", "list a RAM region with rights 0x18, or set next-arg1 = <0x0 0x0> if it needs no tree") \
	X(INITRD, ERROR, "initrd", "load the initrd into that partition's RAM") \
	X(BAD_IMAGE, ERROR, "bad-image", "give each image a region of its own, which nobody lists") \
	X(CACHE_WAYS, ERROR, "cache-ways", "choose among those") \
	X(DMA_FULL, ERROR, "dma-full", "give it fewer regions, each an aligned power of two") \
	X(DMA_LOCKED, ERROR, "dma-locked", "rebuild the earlier boot stage so that it locks nothing") \
	X(NO_READBACK, ERROR, "no-readback", "check its address, and that no earlier stage has locked it or stopped its clock") \
	X(MACHINE_MODE, ERROR, "machine-mode", "remove hspv,machine-mode") \
	X(NO_CONFIG, WARNING, "unconfigured", "add an opensbi,domain,config node under /chosen") \
	X(EMULATED, WARNING, "emulated", "remove it on a board") \
	X(DMA_UNCONFINED, WARNING, "dma-unconfined", "trust its driver, or disable the node") \
	X(RESET_PATH, WARNING, "reset-path", "trust that partition, or disable the node") \
	X(SHARED_CONTROL, WARNING, "shared-control", "trust that partition, or take that from it") \
	X(CROSSING, WARNING, "crossing", "set it up before the firmware starts, or give both to one partition") \
	X(BROADCAST, WARNING, "broadcast", "turn that off in an earlier boot stage") \
	X(CACHE_SHARED, WARNING, "cache-shared", "accept the interference, or separate them") \
	X(SUSPECT_VALUE, WARNING, "suspect-value", "") \
	X(ROOT_UNUSED, WARNING, "root-unused", "") \
	X(STOCK_REGION, WARNING, "stock-region", "") \
	X(STOCK_HART, WARNING, "stock-hart", "") \
	X(STOCK_START, WARNING, "stock-start", "") \
	X(WHOLE_SPACE, WARNING, "whole-space", "") \
	X(ENTRY_DEFAULT, WARNING, "entry-default", "") \
	X(RAM_SHRUNK, WARNING, "ram-shrunk", "keep the firmware and the regions together, or disable that master") \
	X(ALIASED_RAM, WARNING, "aliased-ram", "if it is not, give the design's SEG register values") \
	X(POOL_RAM, WARNING, "pool-ram", "") \
	X(RESERVED_MEMORY, WARNING, "reserved-memory", "move the region unless that is meant") \
	X(NODE_MOVED, WARNING, "node-moved", "") \
	X(WITHHELD, WARNING, "withheld", "list it in possible-devices if it is needed") \
	X(NO_CONSOLE, WARNING, "no-console", "point stdout-path at a UART that no partition owns") \
	X(GUESSED, WARNING, "assumed", "") \
	X(NO_EFFECT, WARNING, "no-effect", "remove it") \
	X(PLIC_TRAPS, WARNING, "plic-traps", "") \
	X(FLUSH_TRAPS, WARNING, "flush-traps", "") \
	X(SHARED_GRANULE, WARNING, "shared-granule", "") \
	X(MEDIATED, WARNING, "mediated", "if its speed matters, name it in hspv,direct-devices") \
	X(KEPT, NOTE, "crossing", "") \
	X(CACHED, NOTE, "mediated", "if it must never trap, name it in hspv,direct-devices or set hspv,fixed-pmp") \
	X(PMP_USE, NOTE, "pmp-full", "") \
	X(ASSUMED, NOTE, "assumed", "") \
	X(SEALED, NOTE, "sealed", "") \
	X(STOCK_PLIC, NOTE, "stock-region", "") \
	X(NODE_GONE, NOTE, "node-moved", "")

/* Last, so that a firmware without the pager can leave their texts out. */
#define HSPV_PAGER_CODES(X) \
	X(PAGING, ERROR, "paging", "remove hspv,paged") \
	X(TRUSTED_SIZE, ERROR, "trusted-size", "enlarge it, or page or pin less") \
	X(TRUSTED_RAM, WARNING, "trusted-ram", "on a board, use LIM or a scratchpad")
/* clang-format on */

#define HSPV_CODE_NAME(name, severity, code, remedy) HSPV_##name,
enum hspv_code {
	HSPV_CODES(HSPV_CODE_NAME) HSPV_PAGER_CODES(HSPV_CODE_NAME)
};

/* A diagnostic with the severity, the code and the default remedy of the row @code. */
struct hspv_diagnostic hspv_diagnostic_of(enum hspv_code code, const char *path,
					  const char *property, const char *message);

/* The first row whose code is the fewest edits from @name. */
enum hspv_code hspv_nearest_code(const char *name);

#endif
