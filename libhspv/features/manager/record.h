/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * What the firmware keeps of a managed partition, for its managers to read as the items of
 * hspv/control.h. Each partition has a record of its own, so none can push out another's lines.
 */
#ifndef HSPV_FEATURES_MANAGER_RECORD_H
#define HSPV_FEATURES_MANAGER_RECORD_H

#include "core/console.h"
#include "core/mmio.h"
#include "core/module.h"

/* The last bytes of a stream of lines. */
struct hspv_journal {
	struct hspv_lock lock;		  /* Held to write one line, or to read one word. */
	uint64_t end;			  /* Bytes ever written. */
	const struct hspv_cpu *prompting; /* The hart whose line has no newline yet, if any. */
	char bytes[HSPV_JOURNAL_SIZE];
};

/* Only the hart itself writes this. */
struct hspv_hart_record {
	const struct hspv_cpu *cpu;
	uint64_t traps[2 * HSPV_CAUSES]; /* Exceptions, then interrupts. The glue counts them. */
	uint32_t start;			 /* The start of the partition that @registers are from. */
	uint64_t registers[HSPV_REGISTER_SATP + 1];
};

struct hspv_record {
	/* They are apart so that the guest's own output cannot push out why it has stopped. */
	struct hspv_journal log, console;
	uint32_t hart_count;
	struct hspv_hart_record harts[];
};

/* The module's state. The records follow it. */
struct hspv_manager {
	_Atomic uint64_t chosen[HSPV_MAX_PARTITIONS]; /* Each manager's item. */
};

extern const struct hspv_module_ops hspv_manager_module;

/* record.c. The module's operations. */
size_t hspv_records_size(const struct hspv_plan *plan);
void hspv_records_init(struct hspv_runtime *runtime, struct hspv_manager *manager);

/* journal.c. The first is hspv_runtime.keep_line. */
void hspv_journal_add(const struct hspv_cpu *cpu, struct hspv_record *record,
		      const struct hspv_line *line);
uint64_t hspv_journal_end(struct hspv_journal *journal);
/* Eight bytes from @position on. Those that the journal does not hold are 0. */
uint64_t hspv_journal_word(struct hspv_journal *journal, uint64_t position);

/* inspect.c. For hspv_control.inspect. */
hspv_mmio_handler hspv_inspect;

#endif
