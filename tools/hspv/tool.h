/* SPDX-License-Identifier: BSD-2-Clause */
/* What the commands of the hspv tool share. */
#ifndef HSPV_TOOL_H
#define HSPV_TOOL_H

#include <hspv/plan.h>

#include "host.h"

/** A number from the command line. */
struct number {
	uint64_t value;
	bool given;
};

/** The words of an option that may be repeated. */
struct words {
	const char **at;
	size_t count;
};

struct options {
	const char *board; /**< A DTB's path, or "qemu:MACHINE". */
	struct words configs;
	const char *output, *partition; /**< NULL if not given. */
	struct number pmp_entries, pmp_granule, firmware_base, next_address;
	const char *opensbi; /**< NULL if not given. */
	bool no_events;	     /**< That release cannot add SSE events. */
	bool strict, json, svg;
	const char *linker_script;

	/* Of `run` and `pack`. @passed is what follows "--". */
	struct words images, initrds, passed;
	const char *append, *firmware;
	struct number timeout;
	bool dry_run;
};

/** A diagnostic of the library, and where its cause is written. */
struct finding {
	struct hspv_diagnostic diagnostic;
	const char *file;
	unsigned int line; /**< 0 if @file is the board. */
};

/** A board with its configuration, planned. */
struct system {
	const struct options *options;
	struct blob board; /**< As the user gave it. */
	struct blob tree;  /**< The board with the configuration: what the firmware gets. */
	struct hspv_plan plan;
	enum hspv_outcome outcome; /**< Never HSPV_UNREADABLE. */
	struct finding *findings;
	size_t finding_count;
	void *arena;
};

/* Loading and planning exit with EXIT_UNUSABLE on input that cannot be read. */

/** Reads the board that @options names, and nothing else. */
void system_open(struct system *system, const struct options *options);

/**
 * Plans the board with the CONFIG files and then @text, which may be NULL. Prints nothing. It may
 * be called again, which frees the earlier tree, plan and findings.
 */
void system_plan(struct system *system, const char *text);

/** Prints the findings. Returns EXIT_REFUSED after an error or, with --strict, a warning. */
int system_report(const struct system *system);

/** Plans the board with the CONFIG files, and returns system_report(). */
int system_check(struct system *system);

/** The same, and exits if there is no configuration. */
int system_check_partitions(struct system *system);

void system_close(struct system *system);

/** The partition called @name. Exits with a list of the known ones if there is none. */
const struct hspv_partition *system_partition(const struct system *system, const char *name);

#define QEMU_PROGRAM "qemu-system-riscv64"

/** An emulated machine that may stand for BOARD, as "qemu:NAME". */
struct qemu_machine {
	const char *name;
	const char *const *arguments; /**< The command that makes it, ending with NULL. */
};

/** The machine that @board names, or NULL if it is a path. Exits if it names an unknown one. */
const struct qemu_machine *qemu_machine(const char *board);

/** @start and then @path, as the value of a QEMU option, on the heap. */
char *qemu_option(const char *start, const char *path);

/** Asks QEMU for its own tree. */
struct blob qemu_tree(const struct qemu_machine *machine);

/*
 * The commands. Each gets an opened system, and returns the exit status. What it writes to @out
 * reaches standard output or the -o file only if that is 0.
 */
int command_check(struct system *system, FILE *out);
int command_dtb(struct system *system, FILE *out);
int command_header(struct system *system, FILE *out);
int command_init(struct system *system, FILE *out);
int command_pack(struct system *system, FILE *out);
int command_plan(struct system *system, FILE *out);
int command_run(struct system *system, FILE *out);

void plan_write_text(const struct system *system, FILE *out);
void plan_write_json(const struct system *system, FILE *out);

/** Writes a device's sources in order and once each, though an interrupt-map repeats them. */
uint32_t device_sources(const struct hspv_device *device, uint16_t sources[HSPV_MAX_SOURCES]);
void plan_write_svg(const struct system *system, FILE *out);

/** The SSE event as which @source reaches @partition, or 0 if it is no NMI of it. */
uint32_t nmi_event(const struct hspv_partition *partition, uint32_t source);

/** Where a partition's tree may lie once a boot loader has added to it. */
struct hspv_range tree_room(const struct hspv_partition *partition);

/** The name of the partition at the other end of a link. */
const char *link_peer(const struct hspv_plan *plan, uint32_t end);

struct size_text {
	char text[32];
};

/** "16 MiB": the largest unit that is exact. */
struct size_text size_text(uint64_t size);

/** "rwx", with a dash for each right that is missing. */
const char *rights_name(unsigned int rights);

#endif
