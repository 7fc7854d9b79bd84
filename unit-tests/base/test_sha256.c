/* SPDX-License-Identifier: BSD-2-Clause */
/* SHA-256 against known digests. */
#include <stdio.h>
#include <stdlib.h>

#include "base/sha256.h"
#include "support/trees.h"

static void assert_digest(const void *data, size_t size, const char *expected)
{
	uint8_t digest[HSPV_SHA256_SIZE];
	char text[2 * HSPV_SHA256_SIZE + 1];

	hspv_sha256(data, size, digest);
	for (size_t i = 0; i < sizeof(digest); i++)
		(void)snprintf(text + 2 * i, 3, "%02x", digest[i]);
	assert_string_equal(text, expected);
}

static void the_published_vectors_match(void **state)
{
	static char million[1000000];

	(void)state;
	memset(million, 'a', sizeof(million));
	assert_digest("", 0, "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855");
	assert_digest("abc", 3, "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
	assert_digest("abcdbcdecdefdefgefghfghighijhijkijkljklmklmnlmnomnopnopq", 56,
		      "248d6a61d20638b8e5c026930c3e6039a33ce45964ff2167f6ecedd419db06c1");
	assert_digest(million, sizeof(million),
		      "cdc76e5c9914fb9281a1c7e284d73e67f1809a48a497200e046d39ccc7112cd0");
}

/* The digest of the digests of 0 to 199 bytes, as Python's hashlib gives it. */
static void every_padding_and_alignment_matches(void **state)
{
	uint8_t bytes[200], digests[200][HSPV_SHA256_SIZE];

	(void)state;
	for (size_t i = 0; i < sizeof(bytes); i++)
		bytes[i] = (uint8_t)i;
	for (size_t size = 0; size < sizeof(bytes); size++)
		hspv_sha256(bytes + sizeof(bytes) - size, size, digests[size]);
	assert_digest(digests, sizeof(digests),
		      "15f41f31fa8b04d4f094bc7fe803aeb999a6feb40d5f2f863fc26299154448ba");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(the_published_vectors_match),
		cmocka_unit_test(every_padding_and_alignment_matches),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
