/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The common case of core/walk.c and filter.c, in one leaf function: the walk for a device's
 * register, and the kernel's store to a priority or an enable word of its own. The firmware builds
 * this file to use only the registers that its trap entry saves.
 */
#include <hspv/shortcut.h>

#include "base/pte.h"
#include "core/virq.h"
#include "core/walk.h"
#include "drivers/plic/registers.h"

#define USUAL(condition) __builtin_expect(condition, 1)
#define PTE_TABLE 0x01U /* Valid, and no rights. */
#define PTE_DATA 0x07U	/* Valid, readable, writable. */

HSPV_INLINE bool is_own_page(const struct hspv_shortcut *shortcut, uint64_t page)
{
#pragma GCC unroll 4
	for (unsigned int i = 0; i < HSPV_SHORTCUT_RANGES; i++)
		if (USUAL(page - shortcut->ram[i].base < shortcut->ram[i].size))
			return true;
	return false;
}

/*
 * Whether the leaf @entry allows both loads and stores, as a device's mapping does, and has the U
 * bit of @user. Bit 63 is Svnapot's, or a vendor's.
 */
HSPV_INLINE bool is_writable(uint64_t entry, uint64_t user)
{
	return (entry & (PTE_DATA | HSPV_PTE_USER)) == (PTE_DATA | user) && !(entry >> 63);
}

/* The physical address within a superpage, or 0 if that is not writable or not aligned. */
HSPV_INLINE uint64_t through_large_page(uint64_t entry, uint64_t address, unsigned int shift,
					uint64_t user)
{
	uint64_t within = (UINT64_C(1) << shift) - 1;

	return is_writable(entry, user) && !(HSPV_PTE_TARGET(entry) & within)
		       ? HSPV_PTE_TARGET(entry) | (address & within)
		       : 0;
}

/*
 * The physical address, or 0 to decline. The hart got as far as an access fault, so it has the
 * mode in @satp, and @address is canonical.
 */
HSPV_INLINE uint64_t translate(const struct hspv_shortcut *shortcut, uint64_t address,
			       uint64_t satp, uint64_t user)
{
	uint64_t table = satp << 20 >> 8, mode = satp >> 60;

	if (!USUAL(mode == 8) && !mode)
		return address >> 63 ? 0 : address;
#pragma GCC unroll 5
	for (unsigned int level = 5; level; level--) {
		unsigned int shift = 3 + 9 * level;
		uint64_t entry;

		/* Modes 8, 9 and 10 are Sv39, Sv48 and Sv57, with 3, 4 and 5 levels. */
		if (level > 3 && (USUAL(mode == 8) || mode < level + 5))
			continue;
		if (!is_own_page(shortcut, table))
			break;
		/* Read once, as another hart may be writing it. */
		entry = ((const volatile uint64_t *)table)[address >> shift & 0x1ff];
		if (level == 1)
			return USUAL(is_writable(entry, user))
				       ? HSPV_PTE_TARGET(entry) | address << 52 >> 52
				       : 0;
		if (!USUAL((entry & 0xf) == PTE_TABLE))
			return through_large_page(entry, address, shift, user);
		table = entry >> 10 << 12;
	}
	return 0;
}

HSPV_INLINE void store(uint64_t address, uint32_t value)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): no word of a partition's is at 0. */
	*(volatile uint32_t *)address = value;
}

/*
 * After a store that may concern a virtual line: whether all are low and the hart knows it, so that
 * no interrupt can have changed. Whoever raises one reads its priority and enable bit afterwards.
 */
HSPV_INLINE bool lines_are_low(const struct hspv_shortcut *shortcut)
{
	hspv_fence_io();
	for (const struct hspv_virq *line = shortcut->lines; line; line = line->next)
		if (HSPV_RELAXED(line->level))
			return false;
	return !*shortcut->line_in_flight;
}

HSPV_INLINE bool store_line_priority(const struct hspv_shortcut *shortcut, uint64_t offset,
				     uint32_t value)
{
	for (struct hspv_virq *line = shortcut->lines; line; line = line->next) {
		if (offset == 4 * (uint64_t)line->source) {
			hspv_virq_set_priority(line, value);
			return lines_are_low(shortcut);
		}
	}
	return false;
}

HSPV_INLINE bool store_to_plic(const struct hspv_shortcut *shortcut, uint32_t value,
			       uint64_t address)
{
	uint64_t offset = address - shortcut->plic;
	uint64_t context =
		offset / HSPV_PLIC_ENABLE_STRIDE - HSPV_PLIC_ENABLE / HSPV_PLIC_ENABLE_STRIDE;

	/* An enable word. For an offset below those, the subtraction has wrapped around. */
	if (context < 64) {
		uint64_t word = offset % HSPV_PLIC_ENABLE_STRIDE / 4;
		uint32_t own = shortcut->enables[word];

		if (!(shortcut->contexts >> context & 1) || !own)
			return false;
		store(address, value & own);
		return own == shortcut->sources[word] || lines_are_low(shortcut);
	}
	if (offset >= HSPV_PLIC_PENDING)
		return false;
	if (!(shortcut->sources[offset / 128] >> offset / 4 % 32 & 1))
		return store_line_priority(shortcut, offset, value);
	store(address, value);
	return true;
}

int64_t hspv_shortcut_locate(const struct hspv_shortcut *shortcut, uint64_t status,
			     uint64_t address, uint64_t satp)
{
	return (int64_t)translate(shortcut, address, satp,
				  status & HSPV_STATUS_MPP ? 0 : HSPV_PTE_USER);
}

int64_t hspv_shortcut_store_or_locate(const struct hspv_shortcut *shortcut, uint64_t value,
				      uint64_t address, uint64_t satp)
{
	address = translate(shortcut, address, satp, 0);
	return address % 4 || !store_to_plic(shortcut, (uint32_t)value, address) ? (int64_t)address
										 : -1;
}
