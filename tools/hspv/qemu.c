/* SPDX-License-Identifier: BSD-2-Clause */
#include "qemu.h"

#include <string.h>

#include "tool.h"

#define PREFIX "qemu:"
#define QEMU(...)                                                                                  \
	(const char *const[])                                                                      \
	{                                                                                          \
		QEMU_PROGRAM, __VA_ARGS__, "-m", "1G", "-nic", "none", "-display", "none", NULL    \
	}

struct qemu_machine {
	const char *name;
	const char *const *arguments; /* The command that makes it, ending with NULL. */
};

static const struct qemu_machine machines[] = {
	{ "virt", QEMU("-M", "virt", "-smp", "4", "-cpu", "rv64,h=false") },
	{ "sifive_u", QEMU("-M", "sifive_u", "-smp", "5") },
};

const struct qemu_machine *qemu_machine(const char *board)
{
	if (strncmp(board, PREFIX, strlen(PREFIX)) != 0)
		return NULL;
	for (size_t i = 0; i < COUNT(machines); i++)
		if (strcmp(board + strlen(PREFIX), machines[i].name) == 0)
			return &machines[i];
	die_at(board, 0, "there is no such machine; use qemu:virt, qemu:sifive_u or a DTB");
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

struct blob qemu_tree(const struct qemu_machine *machine)
{
	const char *path = temporary_path("qemu.dtb");
	char *option = qemu_option("dumpdtb=", path);
	const char *const dump[] = { "-bios", "none", "-M", option, NULL };
	struct words argv = { 0 };
	struct captured qemu;

	for (const char *const *word = machine->arguments; *word; word++)
		APPEND(argv.at, argv.count, *word);
	for (size_t i = 0; i < COUNT(dump); i++)
		APPEND(argv.at, argv.count, dump[i]);
	qemu = spawn_capture(argv.at, QEMU_PACKAGE, NULL);
	if (qemu.status)
		die("QEMU did not give the tree of %s:\n%s", machine->name, qemu.err.data);
	free(qemu.out.data);
	free(qemu.err.data);
	free((void *)argv.at);
	free(option);
	return input_read(path, HSPV_MAX_TREE_SIZE);
}
