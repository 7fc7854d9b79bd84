/* SPDX-License-Identifier: BSD-2-Clause */
/* Compiles a small board and a fragment of source with dtc, and plans the result. */
#ifndef SUPPORT_TREES_H
#define SUPPORT_TREES_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <hspv/plan.h>
#include <libfdt.h>

#include "base/list.h"

/*
 * The board has harts cpu0-3, RAM at 0x80000000-0xbfffffff, plic, clint, uart0 (source 10, the
 * console), uart1 (11), rtc (12) and a reset block. No SoC table knows it: 8 entries of 4 KiB.
 */
enum context_layout {
	CONTEXTS_MONITOR, /* Hart 0 has no S-mode, and so one context. */
	CONTEXTS_UNIFORM,
	CONTEXTS_SWAPPED, /* Each hart's S-mode context comes first. */
};

#define CONFIG_PATH "/chosen/opensbi-domains"
#define CONFIG(body)                                                                               \
	"&{/chosen} { config: opensbi-domains { compatible = \"opensbi,domain,config\"; " body     \
	"}; };"
#define REGION(name, body) name ": " name " { compatible = \"opensbi,domain,memregion\"; " body "};"
#define INSTANCE(name, body)                                                                       \
	name ": " name " { compatible = \"opensbi,domain,instance\"; " body "};"

/* A configuration that draws no diagnostic. Tests override parts of it. */
#define TWO_PARTITIONS                                                                             \
	CONFIG(REGION("rt_ram", "base = <0 0x90000000>; order = <24>;") INSTANCE(                  \
		"rt", "possible-harts = <&cpu3>; regions = <&rt_ram 0x38>;"                        \
		      "possible-devices = <&uart1>;") INSTANCE("linux", "hspv,owns-remainder;"))
enum {
	RT,
	LINUX
};

struct finding {
	enum hspv_severity severity;
	char code[32], node[128], property[64], text[HSPV_DIAGNOSTIC_SIZE];
	char remedy[HSPV_DIAGNOSTIC_SIZE / 2];
	bool acknowledged;
};

struct planned {
	struct hspv_input input;
	struct hspv_plan plan;
	bool review;	 /* Plan as a tool does, not as the firmware. */
	bool round_trip; /* Fail unless an accepted plan is the same once sealed and decoded. */
	enum hspv_outcome outcome;
	size_t arena_size, arena_used;
	struct finding findings[128]; /* The first ones. */
	unsigned int count, errors;
};

/* These three return the same object each time; what it held before is then gone. */
struct planned *trees_compile(enum context_layout layout, const char *source);
struct planned *trees_plan(const char *source);
struct planned *trees_review(const char *source);

/* Plans t->input, again if need be. Tree and arena are given exactly, so ASan guards their ends. */
enum hspv_outcome trees_run(struct planned *t);

const struct finding *trees_find(const struct planned *t, const char *code, const char *node,
				 const char *property, const char *words);

/* These two print all findings when they fail. */
void assert_outcome(const struct planned *t, enum hspv_outcome outcome);
const struct finding *assert_finding(const struct planned *t, const char *code, const char *node,
				     const char *property, const char *words);

/* Appends to @buffer, which has SOURCE_SIZE bytes. */
#define SOURCE_SIZE 0x20000
void source_add(char *buffer, const char *format, ...) __attribute__((format(printf, 2, 3)));

#endif
