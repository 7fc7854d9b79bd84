/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * RSA, by BearSSL. Its few sources are compiled here, unmodified, so that every build of the
 * library needs no more than their place on its path of system headers.
 *
 * Verifying with RSA-4096 on RV64GC, BearSSL 0.6 takes about 7 million instructions and no heap.
 * Mbed TLS 3.6, in portable C, takes 19 million, and needs a heap, which the run time does not
 * have.
 */
#include <hspv/features.h>

#include "features/signatures/signature.h"

#if HSPV_HAS_BEARSSL

#include <inner.h>

/*
 * This sizes BearSSL's work space on the stack. With its own 4096, a key of that size leaves no
 * room for the 62-bit arithmetic, and the 31-bit code that stands in takes nearly twice as long.
 */
#undef BR_MAX_RSA_SIZE
#define BR_MAX_RSA_SIZE 10240

/* NOLINTBEGIN(bugprone-suspicious-include) */
#include <codec/ccopy.c>
#include <int/i31_add.c>
#include <int/i31_bitlen.c>
#include <int/i31_decmod.c>
#include <int/i31_decode.c>
#include <int/i31_encode.c>
#include <int/i31_fmont.c>
#include <int/i31_modpow.c>
#include <int/i31_modpow2.c>
#include <int/i31_montmul.c>
#include <int/i31_muladd.c>
#include <int/i31_ninv31.c>
#include <int/i31_sub.c>
#include <int/i31_tmont.c>
#include <int/i32_div32.c>
#include <int/i62_modpow2.c>
#include <rsa/rsa_pkcs1_sig_unpad.c>
/* A host with no 128-bit integers, where only the tool runs, has no 62-bit code. */
#if BR_INT128
#include <rsa/rsa_i62_pub.c>
#define exponentiate br_rsa_i62_public
#else
#include <rsa/rsa_i31_pub.c>
#define exponentiate br_rsa_i31_public
#endif
/* NOLINTEND(bugprone-suspicious-include) */

bool hspv_rsa_verify(const struct hspv_key *key, const uint8_t *signature,
		     const uint8_t digest[HSPV_SHA256_SIZE])
{
	uint8_t exponent[] = { 0x01, 0x00, 0x01 };
	const br_rsa_public_key rsa = { (uint8_t *)key->modulus, key->size, exponent,
					sizeof(exponent) };
	uint8_t message[HSPV_MAX_KEY_SIZE], signed_digest[HSPV_SHA256_SIZE] = { 0 };

	memcpy(message, signature, key->size);
	return exponentiate(message, key->size, &rsa) &&
	       br_rsa_pkcs1_sig_unpad(message, key->size, BR_HASH_OID_SHA256, sizeof(signed_digest),
				      signed_digest) &&
	       hspv_sha256_equal(signed_digest, digest);
}

#else

/* Such a build refuses `hspv,key`, so no plan of its own gets here. */
bool hspv_rsa_verify(const struct hspv_key *key, const uint8_t *signature,
		     const uint8_t digest[HSPV_SHA256_SIZE])
{
	(void)key, (void)signature, (void)digest;
	return false;
}

#endif
