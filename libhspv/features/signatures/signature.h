/* SPDX-License-Identifier: BSD-2-Clause */
/* Signatures of a FIT's configuration, as U-Boot's mkimage makes them. The tool uses this too. */
#ifndef HSPV_FEATURES_SIGNATURES_SIGNATURE_H
#define HSPV_FEATURES_SIGNATURES_SIGNATURE_H

#include "features/images/image.h"

/* A plan may come from a file, so the run time asks this before it uses anything of @key. */
static inline bool hspv_key_is_valid(const struct hspv_key *key)
{
	return (key->size == HSPV_MAX_KEY_SIZE || key->size == HSPV_MAX_KEY_SIZE / 2) &&
	       key->modulus[0] >> 7 && key->modulus[key->size - 1] % 2 && !key->name[HSPV_MAX_NAME];
}

/* The `algo` of a valid @key's signatures. */
static inline const char *hspv_key_algorithm(const struct hspv_key *key)
{
	return key->size == HSPV_MAX_KEY_SIZE ? "sha256,rsa4096" : "sha256,rsa2048";
}

/* verify.c */
hspv_verifier hspv_fit_verify;

/*
 * covered.c. Computes the @digest that the node @signature claims to have signed. Returns NULL, or
 * what is wrong, above all if that leaves out a node from which @contents was read.
 */
const char *hspv_fit_digest(const uint8_t *fit, int signature, const struct hspv_contents *contents,
			    uint8_t digest[HSPV_SHA256_SIZE]);

/* rsa.c. PKCS #1 v1.5. @key is valid, and @signature is as long as its modulus. */
bool hspv_rsa_verify(const struct hspv_key *key, const uint8_t *signature,
		     const uint8_t digest[HSPV_SHA256_SIZE]);

#endif
