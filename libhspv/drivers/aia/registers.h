/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The register map of an APLIC's interrupt domain, from the RISC-V Advanced Interrupt Architecture,
 * version 1.0. Every register has 32 bits.
 */
#ifndef HSPV_DRIVERS_AIA_REGISTERS_H
#define HSPV_DRIVERS_AIA_REGISTERS_H

#include <stdint.h>

#define HSPV_APLIC_DOMAINCFG 0U
#define HSPV_APLIC_MSIADDRCFG 0x1bc0U /* Four registers, in the machine domain. */
/* Each of these four is 32 words of bits, and has a register that takes a source's number. */
#define HSPV_APLIC_SETIP 0x1c00U
#define HSPV_APLIC_CLRIP 0x1d00U
#define HSPV_APLIC_SETIE 0x1e00U
#define HSPV_APLIC_CLRIE 0x1f00U
#define HSPV_APLIC_NUMBER 0xdcU	       /* From the first word to that register. */
#define HSPV_APLIC_SETIPNUM_LE 0x2000U /* These two have a page to themselves. */
#define HSPV_APLIC_SETIPNUM_BE 0x2004U
#define HSPV_APLIC_GENMSI 0x3000U
#define HSPV_APLIC_IDCS 0x4000U

/* An IDC is a hart's interrupt delivery control, in direct mode. */
#define HSPV_IDC_SIZE 32U
#define HSPV_IDC_DELIVERY 0x00U
#define HSPV_IDC_FORCE 0x04U
#define HSPV_IDC_THRESHOLD 0x08U
#define HSPV_IDC_TOPI 0x18U
#define HSPV_IDC_CLAIMI 0x1cU
#define HSPV_TOPI_SHIFT 16 /* Of the source, or in an IMSIC the identity. */

/* Bits of domaincfg. */
#define HSPV_DOMAIN_FIXED 0x80000000U
#define HSPV_DOMAIN_ENABLED 0x100U
#define HSPV_DOMAIN_MSI 0x4U

/* Values of sourcecfg. */
enum {
	HSPV_SOURCE_INACTIVE = 0,
	HSPV_SOURCE_DETACHED = 1,
	HSPV_SOURCE_RISING = 4,
	HSPV_SOURCE_FALLING = 5,
	HSPV_SOURCE_HIGH = 6,
	HSPV_SOURCE_LOW = 7,
	HSPV_SOURCE_DELEGATED = 0x400, /* With the index of a child domain. */
};

/* Fields of target and genmsi. */
#define HSPV_TARGET_HART_SHIFT 18
#define HSPV_TARGET_GUEST_SHIFT 12
#define HSPV_TARGET_GUEST 0x3f000U
#define HSPV_TARGET_IDENTITY 0x7ffU
#define HSPV_TARGET_PRIORITY 0xffU
#define HSPV_GENMSI_BUSY 0x1000U
#define HSPV_APLIC_MAX_HARTS 0x4000U

/* Fields of mmsiaddrcfgh. smsiaddrcfgh has only LHXS and the page number's upper bits. */
#define HSPV_MSIADDR_LOCKED 0x80000000U
#define HSPV_MSIADDR_HHXS 24
#define HSPV_MSIADDR_LHXS 20
#define HSPV_MSIADDR_HHXW 16
#define HSPV_MSIADDR_LHXW 12

static inline uint64_t hspv_aplic_sourcecfg(uint64_t source)
{
	return 4 * source;
}

static inline uint64_t hspv_aplic_target(uint64_t source)
{
	return HSPV_APLIC_GENMSI + 4 * source;
}

static inline uint64_t hspv_aplic_idc(uint64_t index)
{
	return HSPV_APLIC_IDCS + HSPV_IDC_SIZE * index;
}

/*
 * Where the APLIC sends an MSI for the hart @index. @config has the four registers at
 * HSPV_APLIC_MSIADDRCFG, and @level is 0 for the machine's pair of them or 2 for the supervisor's.
 */
static inline uint64_t hspv_aplic_msi_address(const uint32_t *config, unsigned int level,
					      uint64_t index)
{
	uint32_t hart_bits = config[1] >> HSPV_MSIADDR_LHXW & 0xf;
	uint64_t group = index >> hart_bits & ((1U << (config[1] >> HSPV_MSIADDR_HHXW & 7)) - 1);
	uint64_t page = (uint64_t)(config[level + 1] & 0xfff) << 32 | config[level];

	page |= group << (12 + (config[1] >> HSPV_MSIADDR_HHXS & 0x1f));
	page |= (index & ((1U << hart_bits) - 1)) << (config[level + 1] >> HSPV_MSIADDR_LHXS & 7);
	return page << 12;
}

#endif
