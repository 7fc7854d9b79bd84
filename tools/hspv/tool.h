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
	const char *board; /**< A file's path, or "qemu:MACHINE". */
	struct words configs;
	struct words includes, defines; /**< Of -I and -D, for the C preprocessor. */
	const char *output, *partition; /**< NULL if not given. */
	struct number pmp_entries, pmp_granule, firmware_base, next_address;
	const char *opensbi; /**< NULL if not given. */
	uint32_t release;    /**< @opensbi as a number: 108 is 1.8. 0 if not given. */
	bool strict, verbose, json, svg;
	const char *linker_script;
	bool reboot; /**< Of `init`. */

	/* Of `run` and `pack`. @passed is what follows "--". */
	struct words images, initrds, passed;
	const char *append, *firmware, *relay, *sign;
	struct number timeout;
	bool dry_run, hss, selftest;
};

/** Exits if @options cannot be used. Fills in @release. */
void options_check(struct options *options);

/** A diagnostic of the library, and where its cause is written. */
struct finding {
	struct hspv_diagnostic diagnostic;
	const char *file;
	unsigned int line; /**< 0 if @file is not source. */
};

/** A board with its configuration, planned. */
struct system {
	const struct options *options;
	struct blob board; /**< As the user gave it, or compiled. */
	struct blob tree;  /**< The board with the configuration: what the firmware gets. */
	struct outline *board_outline; /**< Where its source has what. May be NULL. */
	struct hspv_plan plan;
	enum hspv_outcome outcome; /**< Never HSPV_UNREADABLE. */
	struct finding *findings;
	size_t finding_count;
	bool says_assumptions; /**< Its report does so without --verbose too. */
	/** Bitmap of the partitions from which --selftest has taken `hspv,machine-mode`. */
	uint32_t machine_modes;
	void *arena;

	/* For seal.c. */
	bool seals;		/**< @tree is to carry its plan. */
	size_t sealed_size;	/**< As in hspv_input. */
	struct blob sealed;	/**< The board with its plan, if it came with one. */
	struct options adopted; /**< The command line's, and else those that it was sealed with. */
	bool is_broken;		/**< That plan is refused. */
	bool is_edited;		/**< Its tree is not the one that it was made from. */
	bool is_changed;	/**< The command line asks for another plan. */
	bool has_resealed;
};

/* Loading and planning exit with EXIT_UNUSABLE on input that cannot be read. */

/** Reads the board that @options names, and nothing else. */
void system_open(struct system *system, const struct options *options);

/**
 * Plans the board with the CONFIG files and then @text, which may be NULL. Prints nothing. It may
 * be called again, which frees the earlier tree, plan and findings.
 */
void system_plan(struct system *system, const char *text);

/** Plans @tree, which messages call @name, in place of the earlier plan and findings. */
void system_plan_tree(struct system *system, struct blob tree, const char *name);
/** The sealed plan for its tree, on the heap. Empty after an error, which is among the findings. */
struct blob system_seal_tree(struct system *system);
void system_forget_plan(struct system *system);

/** Adds a `suspect-value` warning, for a slip that only the source shows, to the plan's. */
void system_warn_of_value(struct system *system, const char *node, const char *property,
			  const char *message, const char *remedy);

void finding_print(const struct finding *finding);

/** Prints the findings. Returns EXIT_REFUSED after an error or, with --strict, a warning. */
int system_report(const struct system *system);

/** Plans the board with the CONFIG files, and returns system_report(). */
int system_check(struct system *system);

/** The same, and exits if there is no configuration. */
int system_check_partitions(struct system *system);

/* Takes `rng-seed` out of a tree that will be stored, as every boot would get the same. */
void system_drop_seed(struct system *system);
void system_close(struct system *system);

/** The partition called @name. Exits with a list of the known ones if there is none. */
const struct hspv_partition *system_partition(const struct system *system, const char *name);

/*
 * The commands. Each gets an opened system, and returns the exit status. What it writes to @out
 * reaches standard output or the -o file only if that is 0.
 */
int command_check(struct system *system, FILE *out);
int command_dtb(struct system *system, FILE *out);
int command_header(struct system *system, FILE *out);
int command_init(struct system *system, FILE *out);
int command_key(struct system *system, FILE *out); /**< Its system has only options. */
int command_pack(struct system *system, FILE *out);
int command_plan(struct system *system, FILE *out);
int command_run(struct system *system, FILE *out);
int command_seal(struct system *system, FILE *out);

void plan_write_text(const struct system *system, FILE *out);
void plan_write_json(const struct system *system, FILE *out);
void plan_write_svg(const struct system *system, FILE *out);

#endif
