/* SPDX-License-Identifier: BSD-2-Clause */
/* Keys that openssl makes while a test runs, and FITs that stock mkimage signs with them. */
#ifndef SUPPORT_SIGNING_H
#define SUPPORT_SIGNING_H

#include "support/trees.h"

#define FIT_ROOM 0x4000

/* The source of a part. Its data is a string with its NUL. */
#define FIT_PART(name, data, load)                                                                 \
	name ": " name " { data = \"" data "\"; load = <" load ">; type = \"firmware\";"           \
	     "arch = \"riscv\"; compression = \"none\"; hash { algo = \"sha256\"; }; };"

/* The source of a signature by the key @name of @bits. @roles are strings. */
#define FIT_SIGNATURE(name, bits, roles)                                                           \
	"signature-" name " { algo = \"sha256,rsa" bits "\"; key-name-hint = \"" name "\";"        \
	"sign-images = " roles "; };"

/* The source of a FIT whose default configuration has the label `config`. */
#define FIT_SOURCE(parts, config)                                                                  \
	"/ { description = \"test\"; images { " parts " }; configurations { default = \"config\";" \
	"config: config { " config " }; }; };"

/* Makes the key @name, unless it is there already, and returns its public half. */
struct hspv_key signing_key(const char *name, unsigned int bits);

/* The source of /signature with that key, as `mkimage -K` writes it. The next call replaces it. */
const char *signing_key_source(const char *name, unsigned int bits);

/* Runs mkimage with @options on @source. Fills the FIT_ROOM bytes at @fit, and returns its size. */
size_t signing_make(uint8_t *fit, const char *options, const char *source);

#endif
