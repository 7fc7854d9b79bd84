/* SPDX-License-Identifier: BSD-2-Clause */
/* Encodings of instructions, from the RISC-V privileged specification. */
#ifndef HSPV_BASE_PRIVILEGED_H
#define HSPV_BASE_PRIVILEGED_H

#define HSPV_MRET 0x30200073U
#define HSPV_SFENCE_VMA 0x12000073U
#define HSPV_FENCE_MASK 0xfe007fffU /* All of such a fence but its two source registers. */

#endif
