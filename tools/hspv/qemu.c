/* SPDX-License-Identifier: BSD-2-Clause */
#include "qemu.h"

#include <string.h>

#include "input.h"
#include "tool.h"

#define PREFIX "qemu:"

static const struct machine {
	const char *name, *harts;
	const char *cpu; /* NULL where the machine fixes it. */
} machines[] = {
	{ "virt", "4", "rv64,h=false" },
	{ "sifive_u", "5", NULL },
};

/* The machine that @value, as QEMU's -M takes it, starts with. NULL for an unknown one. */
static const struct machine *find_machine(const char *value)
{
	size_t length = strcspn(value, ",");

	for (size_t i = 0; i < COUNT(machines); i++)
		if (length == strlen(machines[i].name) && !strncmp(value, machines[i].name, length))
			return &machines[i];
	return NULL;
}

/* Replaces @found, which is on the heap, with each value that @key has in an option's @list. */
static void find_setting(char **found, const char *list, const char *key)
{
	size_t key_length = strlen(key);

	while (*list) {
		size_t length = strcspn(list, ",");

		if (!strncmp(list, key, key_length) && list[key_length] == '=') {
			free(*found);
			*found = need(strndup(list + key_length + 1, length - key_length - 1));
		}
		list += length + (list[length] == ',');
	}
}

char *qemu_passed_setting(const struct words *passed, const char *key)
{
	char *found = NULL;

	for (size_t i = 0; i + 1 < passed->count; i++) {
		const char *option = passed->at[i] + starts(passed->at[i], "--");

		if (!strcmp(option, "-M") || !strcmp(option, "-machine"))
			find_setting(&found, passed->at[i + 1], key);
	}
	return found;
}

char *qemu_machine(const char *board, const struct words *passed)
{
	static const char *const keys[] = { "aia", "aia-guests" };
	struct blob machine;
	FILE *out;

	if (!starts(board, PREFIX))
		return NULL;
	if (!find_machine(board + strlen(PREFIX)))
		die_at(board, 0, "there is no such machine; use qemu:virt, qemu:sifive_u or a DTB");
	out = blob_open(&machine);
	fputs(board + strlen(PREFIX), out);
	/* These replace the interrupt controller, so no tree without them would boot. */
	for (size_t i = 0; i < COUNT(keys); i++) {
		char *value = qemu_passed_setting(passed, keys[i]);

		if (value)
			fprintf(out, ",%s=%s", keys[i], value);
		free(value);
	}
	blob_close(out);
	return machine.data;
}

/* In the value of a QEMU option a comma is written twice. */
char *qemu_option(const char *start, const char *path)
{
	struct blob option;
	FILE *out = blob_open(&option);

	fputs(start, out);
	for (; *path; path++) {
		if (*path == ',')
			fputc(',', out);
		fputc(*path, out);
	}
	blob_close(out);
	return option.data;
}

/* Only a hart with the H extension has a use for guest interrupt files. */
static const char *cpu_of(const char *machine)
{
	char *guests = NULL;
	bool hypervisor;

	find_setting(&guests, machine, "aia-guests");
	hypervisor = guests && strcmp(guests, "0") != 0;
	free(guests);
	return hypervisor ? "rv64" : find_machine(machine)->cpu;
}

struct blob qemu_tree(const char *machine)
{
	const char *path = temporary_path("qemu.dtb"), *cpu = cpu_of(machine);
	const char *harts = find_machine(machine)->harts;
	char *dump = qemu_option("dumpdtb=", path);
	const char *const options[][2] = { { "-M", machine },	{ "-smp", harts },
					   { "-cpu", cpu },	{ "-m", "1G" },
					   { "-nic", "none" },	{ "-display", "none" },
					   { "-bios", "none" }, { "-M", dump } };
	struct words argv = { 0 };
	struct captured qemu;

	APPEND(argv.at, argv.count, QEMU_PROGRAM);
	for (size_t i = 0; i < COUNT(options); i++) {
		if (!options[i][1])
			continue;
		APPEND(argv.at, argv.count, options[i][0]);
		APPEND(argv.at, argv.count, options[i][1]);
	}
	APPEND(argv.at, argv.count, NULL);
	qemu = spawn_capture(argv.at, QEMU_PACKAGE, NULL);
	if (qemu.status)
		die("QEMU did not give the tree of %s:\n%s", machine, qemu.err.data);
	free(qemu.out.data);
	free(qemu.err.data);
	free((void *)argv.at);
	free(dump);
	return input_read(path, HSPV_MAX_TREE_SIZE);
}
