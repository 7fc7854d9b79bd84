/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/signing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char folder[] = "/tmp/hspv-keys-XXXXXX";

static void remove_folder(void)
{
	char command[64];

	snprintf(command, sizeof(command), "rm -r %s", folder);
	if (system(command))
		fprintf(stderr, "%s is left behind\n", folder);
}

/* Runs the shell's @script in the keys' folder, and returns how many bytes it has printed. */
static size_t capture(void *output, size_t room, const char *script)
{
	static char command[SOURCE_SIZE];
	static bool made;
	FILE *shell;
	size_t size;

	if (!made)
		assert_true(mkdtemp(folder) && !atexit(remove_folder));
	made = true;
	command[0] = '\0';
	source_add(command, "cd %s && { %s; } 2>log || { cat log >&2; exit 1; }", folder, script);
	shell = popen(command, "r");
	assert_non_null(shell);
	memset(output, 0, room);
	size = fread(output, 1, room - 1, shell);
	assert_int_equal(pclose(shell), 0);
	assert_true(size < room - 1);
	return size;
}

/* Has mkimage write the key into NAME.dtb, and then runs @print on that file. */
static void export_key(void *output, size_t room, const char *name, unsigned int bits,
		       const char *print)
{
	static char script[SOURCE_SIZE];

	script[0] = '\0';
	source_add(script,
		   "n=%s b=%u; if ! [ -f $n.dtb ]; then openssl genrsa -out $n.key $b &&"
		   "openssl req -batch -new -x509 -subj /CN=test -key $n.key -out $n.crt &&"
		   "echo '/dts-v1/; / { };' | dtc -p 4096 -o $n.dtb &&"
		   "echo '/dts-v1/; %s' | sed \"s/NAME/$n/g; s/BITS/$b/\" >key.its &&"
		   "mkimage -f key.its -k . -K $n.dtb -r key.itb >&2; fi && %s $n.dtb",
		   name, bits,
		   FIT_SOURCE(FIT_PART("any", "any", "0"),
			      "kernel = \"any\";" FIT_SIGNATURE("NAME", "BITS", "\"kernel\"")),
		   print);
	capture(output, room, script);
}

struct hspv_key signing_key(const char *name, unsigned int bits)
{
	static _Alignas(8) uint8_t tree[FIT_ROOM];
	struct hspv_key key = { .size = bits / 8 };
	const void *modulus;
	int size;

	export_key(tree, sizeof(tree), name, bits, "cat");
	modulus = fdt_getprop(tree, fdt_first_subnode(tree, fdt_path_offset(tree, "/signature")),
			      "rsa,modulus", &size);
	assert_int_equal(size, key.size);
	memcpy(key.modulus, modulus, key.size);
	snprintf(key.name, sizeof(key.name), "%s", name);
	return key;
}

const char *signing_key_source(const char *name, unsigned int bits)
{
	static char source[FIT_ROOM];

	export_key(source, sizeof(source), name, bits, "dtc -I dtb -O dts");
	return source + strlen("/dts-v1/;");
}

size_t signing_make(uint8_t *fit, const char *options, const char *source)
{
	static char script[SOURCE_SIZE];

	script[0] = '\0';
	source_add(script,
		   "printf %%s '/dts-v1/; %s' >fit.its && mkimage %s -k . -f fit.its fit.itb >&2 &&"
		   "cat fit.itb",
		   source, options);
	return capture(fit, FIT_ROOM, script);
}
