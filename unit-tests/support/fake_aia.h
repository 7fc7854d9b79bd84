/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * An APLIC with a machine and a supervisor domain, and the harts' IMSICs, register by register as
 * the AIA's specification has them. What that leaves unspecified is random, or the worst case.
 */
#ifndef SUPPORT_FAKE_AIA_H
#define SUPPORT_FAKE_AIA_H

#include <stdbool.h>
#include <stdint.h>

#define FAKE_AIA_HARTS 5
#define FAKE_AIA_SOURCES 192 /* Room for these, with source 0. */
#define FAKE_AIA_INDEXES 16  /* A hart index keeps only the bits that count these. */
#define FAKE_AIA_GUESTS 3
#define FAKE_AIA_IDENTITIES 256
#define FAKE_AIA_LEVELS 7U /* Of priority. */

/* Offsets in a domain. */
#define REG_DOMAINCFG 0x0000U
#define REG_SOURCECFG(source) (4U * (source))
#define REG_MSIADDRCFG 0x1bc0U
#define REG_SETIP 0x1c00U
#define REG_IN_CLRIP 0x1d00U
#define REG_SETIE 0x1e00U
#define REG_CLRIE 0x1f00U
#define REG_SETIPNUM 0x1cdcU
#define REG_CLRIPNUM 0x1ddcU
#define REG_SETIENUM 0x1edcU
#define REG_CLRIENUM 0x1fdcU
#define REG_SETIPNUM_LE 0x2000U
#define REG_SETIPNUM_BE 0x2004U
#define REG_GENMSI 0x3000U
#define REG_TARGET(source) (0x3000U + 4U * (source))
#define REG_IDC(index) (0x4000U + 32U * (index))
#define REG_IDELIVERY 0x00U
#define REG_IFORCE 0x04U
#define REG_ITHRESHOLD 0x08U
#define REG_TOPI 0x18U
#define REG_CLAIMI 0x1cU

#define CFG_BIG_ENDIAN 0x001U
#define CFG_MSI 0x004U
#define CFG_ENABLED 0x100U
#define CFG_DELEGATED 0x400U
#define CFG_LOCKED 0x80000000U
#define GENMSI_BUSY 0x1000U

enum source_mode {
	SM_INACTIVE,
	SM_DETACHED,
	SM_RISING = 4,
	SM_FALLING,
	SM_HIGH,
	SM_LOW
};

enum fake_level {
	LEVEL_M,
	LEVEL_S
};

struct fake_source {
	uint32_t config, target;
	bool pending, enabled;
};

struct fake_idc {
	uint32_t delivery, force, threshold;
};

struct fake_domain {
	uint32_t config, genmsi;
	unsigned int busy; /* Reads of genmsi until its message has left. */
	struct fake_source sources[FAKE_AIA_SOURCES];
	struct fake_idc idcs[FAKE_AIA_INDEXES];
};

struct fake_file {
	bool delivery, pending[FAKE_AIA_IDENTITIES], enabled[FAKE_AIA_IDENTITIES];
};

struct fake_imsic {
	uint64_t address[2];				      /* By level. 0 for none. */
	struct fake_file machine, files[1 + FAKE_AIA_GUESTS]; /* The supervisor's, then guests'. */
};

struct fake_msi {
	uint64_t address;
	uint32_t identity, source; /* The second is 0 for genmsi. */
	enum fake_level level;
};

struct fake_aia {
	/* How it is built. */
	uint32_t source_count, child_index, guest_count;
	uint32_t lacks_mode; /* Unless it is 0, a source takes this mode for SM_RISING. */
	bool eager;	     /* A write to sourcecfg makes an asserted source pending. */
	bool msi;	     /* It has IMSICs. Both domains can still be put in either mode. */
	bool bi_endian;	     /* domaincfg.BE is writable. */
	bool hides;	     /* Once they are locked, the MSI addresses read as zero. */
	bool slow;	     /* MSIs stay on their way until fake_aia_settle(). */
	bool stalled;	     /* genmsi stays busy. */
	struct {
		enum fake_level level;
		uint32_t offset;
		bool on;
	} deaf; /* This register drops writes. */
	/* If set, these are called after each write to a domain, and for each MSI that one sends.
	 */
	void (*written)(void), (*sent)(const struct fake_msi *msi);

	uint64_t seed;
	uint32_t msi_config[4];
	bool wire[FAKE_AIA_SOURCES];
	struct fake_domain domains[2];
	struct fake_imsic imsics[FAKE_AIA_HARTS];
	struct fake_msi flying[512];
	unsigned int flying_count, strays; /* The second counts MSIs that found no file. */
};

/* Fills in all that a reset leaves unspecified. If @used, a boot loader has run it since. */
void fake_aia_power_on(struct fake_aia *aia, bool used);
void fake_aia_set_wire(struct fake_aia *aia, uint32_t source, bool high);
uint32_t fake_aplic_read(struct fake_aia *aia, enum fake_level level, uint32_t offset);
void fake_aplic_write(struct fake_aia *aia, enum fake_level level, uint32_t offset, uint32_t value);
/* Direct mode: whether the IDC of the hart index @index drives its hart's line. */
bool fake_aplic_notifies(const struct fake_aia *aia, enum fake_level level, uint32_t index);
/* Where an MSI for the value @target of a target register goes. */
uint64_t fake_aplic_msi_address(const struct fake_aia *aia, enum fake_level level, uint32_t target);

/* fake_imsic.c. The file in whose page @address lies, or NULL. Sets @hart, if that is not NULL. */
struct fake_file *fake_imsic_file(struct fake_aia *aia, uint64_t address, unsigned int *hart);
/* A 32-bit store. False if no file is there. */
bool fake_imsic_write(struct fake_aia *aia, uint64_t address, uint32_t value);
/* Lets every MSI arrive. */
void fake_aia_settle(struct fake_aia *aia);
/* As a read of *topei, and as a swap with it. */
uint32_t fake_file_top(const struct fake_file *file);
uint32_t fake_file_claim(struct fake_file *file);

#endif
