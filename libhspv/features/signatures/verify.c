/* SPDX-License-Identifier: BSD-2-Clause */
/* Decides whether a key has signed what a FIT asks to have loaded. It takes no lock. */
#include <libfdt.h>

#include "base/text.h"
#include "features/signatures/signature.h"

/* Whether @node is a signature of the kind that @key makes. */
static bool suits(const void *fit, int node, const struct hspv_key *key)
{
	int size;

	return hspv_matches(fdt_get_name(fit, node, NULL), "signature*") &&
	       hspv_fit_has_string(fit, node, "algo", hspv_key_algorithm(key)) &&
	       (!fdt_getprop(fit, node, "padding", NULL) ||
		hspv_fit_has_string(fit, node, "padding", "pkcs-1.5")) &&
	       fdt_getprop(fit, node, "value", &size) && size == (int)key->size;
}

/*
 * The signature that names @key, or else the first that suits it; negative for none. Only that one
 * is tried, so that a FIT cannot multiply the arithmetic.
 */
static int find_signature(const void *fit, int config, const struct hspv_key *key)
{
	int node, first = -1;

	fdt_for_each_subnode(node, fit, config)
	{
		if (!suits(fit, node, key))
			continue;
		if (hspv_fit_has_string(fit, node, "key-name-hint", key->name))
			return node;
		if (first < 0)
			first = node;
	}
	return first;
}

/* Elsewhere the RAM has whatever an earlier start or boot stage has left. */
static bool starts_in_a_part(const struct hspv_contents *contents)
{
	for (size_t i = 0; i < contents->count; i++)
		if (contents->loaded.entry - contents->parts[i].address < contents->parts[i].size)
			return true;
	return false;
}

const char *hspv_fit_verify(const uint8_t *fit, const struct hspv_contents *contents,
			    const struct hspv_key *key)
{
	uint8_t digest[HSPV_SHA256_SIZE];
	const char *why;
	int signature;

	if (!hspv_key_is_valid(key))
		return "cannot be verified, as the plan's key is damaged";
	signature = find_signature(fit, contents->config, key);
	if (signature < 0)
		return "has no signature of its key's kind on its configuration";
	why = hspv_fit_digest(fit, signature, contents, digest);
	if (why)
		return why;
	if (!hspv_rsa_verify(key, fdt_getprop(fit, signature, "value", NULL), digest))
		return "is signed by another key, or has been altered";
	if (!starts_in_a_part(contents))
		return "starts in none of its signed parts";
	return NULL;
}
