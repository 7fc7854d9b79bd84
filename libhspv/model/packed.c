/* SPDX-License-Identifier: BSD-2-Clause */
/* Unpacks a partition's tree from a sealed plan. */
#include "model/packed.h"

#include <hspv/sealed.h>

uint64_t hspv_unpack_word(struct hspv_unpacker *unpacker)
{
	union {
		uint64_t word;
		uint8_t bytes[8];
	} result;

	for (size_t i = 0; i < sizeof(result.bytes); i++, unpacker->left--) {
		if (!unpacker->left) {
			const uint8_t *piece = unpacker->next;
			bool copy = *piece & HSPV_PIECE_COPY;

			unpacker->left = hspv_piece_length(piece);
			unpacker->bytes = copy ? piece - hspv_piece_distance(piece) : piece + 1;
			unpacker->next += copy ? HSPV_COPY_SIZE : 1 + unpacker->left;
		}
		result.bytes[i] = *unpacker->bytes++;
	}
	return result.word;
}

void hspv_partition_copy_tree(const struct hspv_partition *partition, void *buffer)
{
	struct hspv_unpacker unpacker = { .next = partition->packed_tree };
	const uint64_t *words = partition->tree;

	for (uint32_t offset = 0; offset < partition->tree_size; offset += 8) {
		uint64_t word = words ? *words++ : hspv_unpack_word(&unpacker);

		__builtin_memcpy((char *)buffer + offset, &word, sizeof(word));
	}
}
