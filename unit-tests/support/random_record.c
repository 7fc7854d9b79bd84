/* SPDX-License-Identifier: BSD-2-Clause */
/* Who may do what in a random system, from docs/binding.md and the generator's record alone. */
#include "base/list.h"
#include "support/fake_iommu.h"
#include "support/fake_mpu.h"
#include "support/random_system.h"

uint64_t random_place(const struct random_system *s, uint64_t address)
{
	hspv_for_each(alias, s->windows, s->window_count)
		if (hspv_range_has(alias->window, address))
			return ((uint64_t)(alias->space + 1) << 60) + alias->offset +
			       (address - alias->window.base);
	return address;
}

bool random_is_no_guests_source(const struct random_system *s, uint64_t source)
{
	return !source || (s->mpu && source == MPU_SOURCE) || (s->iommu && source == IOMMU_SOURCE);
}

bool random_has_source(const struct random_system *s, unsigned int owner, uint64_t source, bool nmi)
{
	bool found = false;

	if (random_is_no_guests_source(s, source))
		return false;
	hspv_for_each(claim, s->claims, s->claim_count) {
		if (claim->source != source)
			continue;
		for (unsigned int other = 0; other < s->partitions; other++)
			if (claim->rights[other] && (other != owner || claim->nmi != nmi))
				return false;
		found = found || claim->rights[owner];
	}
	return found;
}

static struct random_rights plic_rights(const struct random_system *s,
					const struct random_hart *hart, uint64_t address)
{
	uint64_t offset = address - RANDOM_PLIC, window = HSPV_MAX(s->granule, 0x80U),
		 step = 0x1000;
	unsigned int rights = offset / 0x1000 == 0x200 + hart->context ? HSPV_RW : 0;

	if (offset < 0x1000) {
		step = 4;
		rights = random_has_source(s, hart->owner, offset / 4, false) ? HSPV_RW : 0;
	} else if (offset < 0x200000) {
		step = 0x80;
		rights = offset / window == (0x2000 + 0x80 * hart->context) / window ? HSPV_R : 0;
	}
	return (struct random_rights){ rights, 0, (address / step + 1) * step };
}

/* Whether @at is within the bounds. Cuts @run short at the next of them. */
static bool within(uint64_t at, uint64_t base, uint64_t end, uint64_t *run)
{
	if (at < end)
		*run = HSPV_MIN(*run, (at < base ? base : end) - at);
	return base <= at && at < end;
}

/* Whether no neighbour has a source that is an edge, or that it keeps to itself. */
static bool may_have_setipnum(const struct random_system *s, unsigned int owner)
{
	hspv_for_each(claim, s->claims, s->claim_count)
		for (unsigned int other = 0; other < s->partitions; other++)
			if (other != owner && claim->rights[other] &&
			    random_has_source(s, other, claim->source, false) &&
			    (claim->edge || s->private_setipnum[other]))
				return false;
	return true;
}

/* The rights to @address, if it is in one of the AIA's parts that @hart may have. */
static struct random_rights aia_rights(const struct random_system *s,
				       const struct random_hart *hart, uint64_t address,
				       uint64_t *run)
{
	uint64_t idc = RANDOM_APLIC + 0x4000 + 32 * hart->context;
	unsigned int direct = 0, by_dma = 0;

	if (s->controller == RANDOM_WITH_APLIC && within(address, idc, idc + 32, run))
		direct = HSPV_RW;
	if (s->controller == RANDOM_WITH_IMSICS &&
	    within(address, RANDOM_APLIC + 0x2000, RANDOM_APLIC + 0x3000, run) &&
	    may_have_setipnum(s, hart->owner))
		direct = HSPV_RW;
	hspv_for_each(other, s->harts, s->hart_count)
		if (within(address, other->files.base, other->files.end, run) &&
		    other->owner == hart->owner)
			direct = by_dma = HSPV_RW;
	return (struct random_rights){ direct, by_dma, address + *run };
}

/* One claim of another's is enough to bar a byte, so two owners of it can never both be right. */
static bool bars(const struct random_claim *claim, unsigned int owner, bool aliased)
{
	if (claim->kind == RANDOM_FIRMWARE || claim->kind == RANDOM_PAGED)
		return true;
	if (claim->rights[owner] || (claim->shared && aliased))
		return false;
	return claim->rights[0] || claim->rights[1] || claim->rights[2];
}

struct random_claim random_counted(const struct random_system *s, const struct random_claim *outer,
				   uint64_t place)
{
	struct random_claim left = *outer;

	hspv_for_each(inner, s->claims, outer->kind == RANDOM_REGION ? s->claim_count : 0)
		if ((inner->kind == RANDOM_REGION || inner->kind == RANDOM_PAGED) &&
		    place - inner->place < hspv_range_size(inner->range) &&
		    hspv_range_contains(outer->range, inner->range) &&
		    !hspv_range_contains(inner->range, outer->range))
			for (unsigned int owner = 0; owner < RANDOM_PARTITIONS; owner++)
				left.rights[owner] = inner->rights[owner] ? 0 : left.rights[owner];
	return left;
}

struct random_rights random_rights(const struct random_system *s, const struct random_hart *hart,
				   uint64_t address)
{
	uint64_t place = random_place(s, address), run = HSPV_ADDRESS_LIMIT, slack = s->granule - 1;
	unsigned int rights = 0, ram = 0, rest = 0, spare = 0;
	struct random_rights in_aia = aia_rights(s, hart, address, &run);
	bool claimed = false, barred = false;

	if (in_aia.hart)
		return in_aia;
	if (s->controller == RANDOM_WITH_PLIC &&
	    within(address, RANDOM_PLIC, RANDOM_PLIC + RANDOM_PLIC_SIZE, &run))
		return plic_rights(s, hart, address);
	hspv_for_each(alias, s->windows, s->window_count)
		within(address, alias->window.base, alias->window.end, &run);
	/* Where nothing is, an entry may bridge a gap, or take in the rest of a device's granule.
	 */
	if (within(address, s->empty->base, s->empty->end, &run))
		spare = HSPV_RW;
	hspv_for_each(declared, s->claims, s->claim_count) {
		const struct random_claim here = random_counted(s, declared, place), *claim = &here;
		uint64_t end = claim->place + hspv_range_size(claim->range);
		unsigned int own = claim->rights[hart->owner];

		if (own && claim->kind == RANDOM_DEVICE &&
		    within(place, claim->place & ~slack, (end + slack) & ~slack, &run))
			spare = HSPV_RW;
		if (!within(place, claim->place, end, &run))
			continue;
		if (claim->kind == RANDOM_BANK) {
			rest = own;
			continue;
		}
		claimed = true;
		barred = barred || bars(claim, hart->owner, !hspv_range_has(claim->range, address));
		rights |= own;
		ram |= claim->kind == RANDOM_REGION ? own : 0;
	}
	if (barred)
		return (struct random_rights){ 0, 0, address + run };
	return (struct random_rights){ claimed ? rights : rest | spare,
				       (claimed ? ram : rest) & HSPV_RW, address + run };
}
