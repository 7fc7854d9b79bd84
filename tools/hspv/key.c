/* SPDX-License-Identifier: BSD-2-Clause */
/* `hspv key`, and the private keys of --sign. The program openssl reads the files. */
#include "key.h"

#include <errno.h>
#include <string.h>

#include "board.h"
#include "features/signatures/signature.h"
#include "tool.h"

#define MODULUS "\nModulus="
#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789,._+-"
#define BYTES_IN_A_LINE 32

const char key_help[] =
	"Usage: hspv key [-o FILE] KEY\n\n"
	"Write a signing key's public half as a CONFIG, which adds it to /signature.\n\n"
	"KEY is an RSA key of 2048 or 4096 bits, in PEM: private, public or a certificate.\n"
	"Its file gives its name, so dev.key is for hspv,key = \"dev\".\n\n"
	"Options:\n"
	"  -o, --output FILE            Write to FILE, whole or not at all\n"
	"  -h, --help                   Show this help\n";

/* What openssl prints of the key in the file @path. */
static struct blob describe_key(const char *path, bool to_sign)
{
	struct blob pem = input_read(path, MIB);
	bool secret = strstr(pem.data, "PRIVATE KEY-----");
	bool certificate = !secret && strstr(pem.data, "CERTIFICATE-----");
	const char *const argv[] = { "openssl",	 certificate ? "x509" : "rsa",
				     "-noout",	 "-text",
				     "-modulus", secret || certificate ? NULL : "-pubin",
				     NULL };
	struct captured openssl;

	if (to_sign && !secret)
		die_at(path, 0, "it is not a private key in PEM; make one with `openssl genrsa`");
	/* The programs that this tool runs cannot ask for a pass phrase. */
	if (strstr(pem.data, "ENCRYPTED"))
		die_at(path, 0, "it is encrypted; %s",
		       to_sign ? "sign the FIT with mkimage itself"
			       : "give its public half, from `openssl rsa -pubout`");
	openssl = spawn_capture(argv, "openssl", &pem);
	if (openssl.status)
		die_at(path, 0, "it is not an RSA key in PEM; make one with `openssl genrsa`");
	free(openssl.err.data);
	free(pem.data);
	return openssl.out;
}

/* Leaves the name empty. */
static struct hspv_key read_key(const char *path, bool to_sign)
{
	struct blob text = describe_key(path, to_sign);
	const char *digits = strstr(text.data, MODULUS);
	struct hspv_key key = { 0 };
	size_t count;

	digits = digits ? digits + strlen(MODULUS) : "";
	count = strspn(digits, "0123456789ABCDEF");
	if (count % 2 == 0 && count / 2 <= sizeof(key.modulus))
		key.size = (uint32_t)count / 2;
	for (size_t i = 0; i < key.size; i++) {
		const char byte[] = { digits[2 * i], digits[2 * i + 1], '\0' };

		key.modulus[i] = (uint8_t)strtoul(byte, NULL, 16);
	}
	if (!hspv_key_is_valid(&key) || !strstr(text.data, "xponent: 65537 "))
		die_at(path, 0,
		       "it is not an RSA key of 2048 or 4096 bits with the exponent 65537");
	free(text.data);
	return key;
}

void key_require_use(const struct hspv_plan *plan, const struct hspv_partition *only)
{
	for (unsigned int i = 0; i < plan->partition_count; i++)
		if (plan->partitions[i].key && (!only || only == &plan->partitions[i]))
			return;
	refuse("--sign: %s has %s hspv,key, so nothing would check a signature",
	       only ? only->name : "no partition", only ? "no" : "an");
}

char *key_find(const struct hspv_partition *partition, const char *keys)
{
	const struct hspv_key *wanted = partition->key;
	struct hspv_key key;
	char *path, *absolute;
	struct stat file;

	if (!keys)
		refuse("%s starts only what the key %s has signed; give --sign KEY, or a signed "
		       "FIT",
		       partition->name, wanted->name);
	path = !stat(keys, &file) && S_ISDIR(file.st_mode)
		       ? text_of("%s/%s.key", keys, wanted->name)
		       : need(strdup(keys));
	if (!stat(path, &file) && !S_ISREG(file.st_mode))
		die_at(path, 0, "mkimage reads a key more than once, so it must be a regular file");
	key = read_key(path, true);
	if (key.size != wanted->size || memcmp(key.modulus, wanted->modulus, key.size) != 0)
		refuse("%s: it is not the key %s, which the hspv,key of %s names", path,
		       wanted->name, partition->name);
	absolute = realpath(path, NULL);
	if (!absolute)
		die_at(path, 0, "%s", strerror(errno));
	free(path);
	return absolute;
}

int command_key(struct system *system, FILE *out)
{
	const char *path = system->options->board, *name, *dot;
	struct hspv_key key;
	int length;

	if (!path || system->options->configs.count)
		die("key takes one KEY; see hspv key --help");
	key = read_key(path, false);
	name = basename(path);
	dot = strrchr(name, '.');
	length = (int)(dot ? (size_t)(dot - name) : strlen(name));
	if (!length || length > HSPV_MAX_NAME || strspn(name, NAME_CHARACTERS) < (size_t)length)
		die_at(path, 0,
		       "the file names the key, so give it 1 to %d letters, digits or dashes",
		       HSPV_MAX_NAME);
	fprintf(out, "// The public key for hspv,key = \"%.*s\".\n\n", length, name);
	fprintf(out, "/ { signature { key-%.*s {\n", length, name);
	fprintf(out, "\talgo = \"%s\";\n", hspv_key_algorithm(&key));
	fputs("\trsa,exponent = <0 65537>;\n\trsa,modulus = [", out);
	for (size_t i = 0; i < key.size; i++)
		fprintf(out, "%s%02x", i % BYTES_IN_A_LINE ? "" : "\n\t\t", key.modulus[i]);
	fputs("];\n}; }; };\n", out);
	return EXIT_SUCCESS;
}
