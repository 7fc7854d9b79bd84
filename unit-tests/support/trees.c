/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/trees.h"

#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#include "support/sealing.h"

#define CPU(n)                                                                                     \
	"cpu" #n ": cpu@" #n " { device_type = \"cpu\"; reg = <" #n ">;"                           \
	"riscv,isa = \"rv64imac\"; mmu-type = \"riscv,sv39\";"                                     \
	"intc" #n ": interrupt-controller { interrupt-controller; #interrupt-cells = <1>; }; };\n"

/* clang-format off */
static const char board[] =
	"/dts-v1/; / { #address-cells = <2>; #size-cells = <2>; compatible = \"test,board\";\n"
	"aliases { serial0 = &uart0; serial1 = &uart1; };\n"
	"chosen { stdout-path = \"serial0:115200\"; };\n"
	"cpus { #address-cells = <1>; #size-cells = <0>; timebase-frequency = <1000000>;\n"
	CPU(0) CPU(1) CPU(2) CPU(3) "};\n"
	"ram: memory@80000000 { device_type = \"memory\"; reg = <0 0x80000000 0 0x40000000>; };\n"
	"soc: soc { compatible = \"simple-bus\"; #address-cells = <1>; #size-cells = <1>;\n"
	"  ranges = <0 0 0 0x80000000>; interrupt-parent = <&plic>;\n"
	"  reset: syscon@100000 { compatible = \"syscon\"; reg = <0x100000 0x1000>; };\n"
	"  clint: clint@2000000 { compatible = \"riscv,clint0\"; reg = <0x2000000 0x10000>;\n"
	"    interrupts-extended = <&intc0 3 &intc1 3 &intc2 3 &intc3 3>; };\n"
	"  plic: plic@c000000 { compatible = \"riscv,plic0\"; reg = <0xc000000 0x4000000>;\n"
	"    interrupt-controller; #interrupt-cells = <1>; riscv,ndev = <63>; };\n"
	"  uart0: serial@10000000 { compatible = \"ns16550a\"; reg = <0x10000000 0x100>;\n"
	"    interrupts = <10>; };\n"
	"  uart1: serial@10010000 { compatible = \"ns16550a\"; reg = <0x10010000 0x100>;\n"
	"    interrupts = <11>; };\n"
	"  rtc: rtc@10020000 { reg = <0x10020000 0x1000>; interrupts = <12>; }; };\n"
	"poweroff { compatible = \"syscon-poweroff\"; regmap = <&reset>; }; };\n";

static const char *const layouts[] = {
	"&cpu0 { /delete-property/ mmu-type; }; &plic { interrupts-extended = <&intc0 11"
	" &intc1 11 &intc1 9 &intc2 11 &intc2 9 &intc3 11 &intc3 9>; };",
	"&plic { interrupts-extended = <&intc0 11 &intc0 9"
	" &intc1 11 &intc1 9 &intc2 11 &intc2 9 &intc3 11 &intc3 9>; };",
	"&plic { interrupts-extended = <&intc0 9 &intc0 11"
	" &intc1 9 &intc1 11 &intc2 9 &intc2 11 &intc3 9 &intc3 11>; };",
};
/* clang-format on */

static void collect(void *context, const struct hspv_diagnostic *diagnostic)
{
	struct planned *t = context;
	struct finding *f = &t->findings[t->count];

	t->errors += diagnostic->severity == HSPV_ERROR;
	if (t->count == HSPV_COUNT(t->findings))
		return;
	t->count++;
	f->severity = diagnostic->severity;
	(void)snprintf(f->code, sizeof(f->code), "%s", diagnostic->code);
	(void)snprintf(f->node, sizeof(f->node), "%s", diagnostic->node);
	(void)snprintf(f->property, sizeof(f->property), "%s", diagnostic->property);
	(void)snprintf(f->remedy, sizeof(f->remedy), "%s", diagnostic->remedy);
	f->acknowledged = diagnostic->acknowledged;
	hspv_diagnostic_format(diagnostic, f->text, sizeof(f->text));
}

static void run_dtc(FILE *in, FILE *out)
{
	static char path[] = HSPV_DTC, quiet[] = "-q", from[] = "-Idts", to[] = "-Odtb";
	char *arguments[] = { path, quiet, from, to, NULL }, *environment[] = { NULL };
	posix_spawn_file_actions_t actions;
	int status = -1;
	pid_t child;

	assert_int_equal(fseek(in, 0, SEEK_SET), 0);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, fileno(in), 0);
	posix_spawn_file_actions_adddup2(&actions, fileno(out), 1);
	assert_int_equal(posix_spawn(&child, path, &actions, NULL, arguments, environment), 0);
	posix_spawn_file_actions_destroy(&actions);
	assert_int_equal(waitpid(child, &status, 0), child);
	assert_int_equal(status, 0);
	assert_int_equal(fseek(out, 0, SEEK_SET), 0);
}

/* The fuzzer starts from the tests' trees. HSPV_KEEP_TREES is the start of their files' names. */
static void keep(const struct hspv_input *input)
{
	static unsigned int count;
	const char *prefix = getenv("HSPV_KEEP_TREES");
	char path[4096];
	FILE *file;

	if (!prefix)
		return;
	(void)snprintf(path, sizeof(path), "%s-%u", prefix, count++);
	file = fopen(path, "wb");
	if (!file || !fwrite(input->tree, input->tree_size, 1, file) || fclose(file))
		abort();
}

struct planned *trees_compile(enum context_layout layout, const char *source)
{
	static uint64_t blob[0x8000];
	static struct planned t;
	FILE *in = tmpfile(), *out = tmpfile();

	if (!in || !out)
		abort();
	assert_true(fprintf(in, "%s%s\n%s\n", board, layouts[layout], source) > 0);
	run_dtc(in, out);
	t.input =
		(struct hspv_input){ .tree = blob, .tree_size = fread(blob, 1, sizeof(blob), out) };
	t.arena_size = 4U << 20;
	t.review = false;
	t.round_trip = true;
	keep(&t.input);
	(void)fclose(in);
	(void)fclose(out);
	return &t;
}

enum hspv_outcome trees_run(struct planned *t)
{
	static void *memory;
	struct hspv_input input = t->input;
	void *tree = malloc(input.tree_size + !input.tree_size);
	struct hspv_arena arena;

	free(memory);
	memory = malloc(t->arena_size + !t->arena_size);
	if (!memory || !tree)
		abort();
	input.tree = memcpy(tree, input.tree, input.tree_size);
	input.diagnose = collect;
	input.context = t;
	t->count = t->errors = 0;
	hspv_arena_init(&arena, memory, t->arena_size);
	t->outcome = (t->review ? hspv_plan_review : hspv_plan_make)(&t->plan, &input, &arena);
	t->arena_used = arena.used;
	free(tree); /* The plan must not refer to it. */
	if (t->round_trip && t->outcome == HSPV_ACCEPTED && !t->plan.seal) {
		const char *problem = sealing_round_trip(&t->input, &t->plan);

		if (problem && problem != sealing_uneditable)
			fail_msg("sealed and decoded: %s", problem);
	}
	return t->outcome;
}

struct planned *trees_plan(const char *source)
{
	struct planned *t = trees_compile(CONTEXTS_MONITOR, source);

	trees_run(t);
	return t;
}

struct planned *trees_review(const char *source)
{
	struct planned *t = trees_compile(CONTEXTS_MONITOR, source);

	t->review = true;
	trees_run(t);
	return t;
}

const struct finding *trees_find(const struct planned *t, const char *code, const char *node,
				 const char *property, const char *words)
{
	hspv_for_each(f, t->findings, t->count)
		if (!strcmp(f->code, code) && !strcmp(f->node, node) &&
		    !strcmp(f->property, property) && strstr(f->text, words))
			return f;
	return NULL;
}

static void print_findings(const struct planned *t)
{
	hspv_for_each(f, t->findings, t->count)
		print_error("%s\n", f->text);
}

void assert_outcome(const struct planned *t, enum hspv_outcome outcome)
{
	if (t->outcome != outcome)
		print_findings(t);
	assert_int_equal(t->outcome, outcome);
}

const struct finding *assert_finding(const struct planned *t, const char *code, const char *node,
				     const char *property, const char *words)
{
	const struct finding *found = trees_find(t, code, node, property, words);

	if (!found) {
		print_findings(t);
		fail_msg("no [%s] at %s: %s: with \"%s\"", code, node, property, words);
	}
	return found;
}

void source_add(char *buffer, const char *format, ...)
{
	size_t used = strlen(buffer);
	va_list args;
	int added;

	va_start(args, format);
	added = vsnprintf(buffer + used, SOURCE_SIZE - used, format, args);
	va_end(args);
	assert_in_range(added, 0, SOURCE_SIZE - used - 1);
}
