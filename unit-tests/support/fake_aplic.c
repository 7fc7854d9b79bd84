/* SPDX-License-Identifier: BSD-2-Clause */
/* The two domains of fake_aia.h. */
#include "base/list.h"
#include "support/fake_aia.h"
#include "support/random_system.h"

#define INDEX_BITS ((FAKE_AIA_INDEXES - 1U) << 18)
#define GUEST_BITS 0x3f000U
#define IDENTITY_BITS 0x7ffU

static uint32_t junk(struct fake_aia *aia)
{
	return random_below(&aia->seed, UINT32_MAX);
}

static bool sends(const struct fake_aia *aia, enum fake_level level)
{
	return aia->domains[level].config & CFG_MSI;
}

static bool exists(const struct fake_aia *aia, enum fake_level level, uint32_t source)
{
	return source >= 1 && source <= aia->source_count &&
	       (level == LEVEL_M ||
		aia->domains[LEVEL_M].sources[source].config == (CFG_DELEGATED | aia->child_index));
}

static uint32_t mode_of(const struct fake_aia *aia, enum fake_level level, uint32_t source)
{
	uint32_t config =
		exists(aia, level, source) ? aia->domains[level].sources[source].config : 0;

	return config & CFG_DELEGATED ? SM_INACTIVE : config;
}

static bool rectified(const struct fake_aia *aia, enum fake_level level, uint32_t source)
{
	uint32_t mode = mode_of(aia, level, source);

	return mode >= SM_RISING && aia->wire[source] != (mode & 1);
}

static uint32_t legal_target(const struct fake_aia *aia, enum fake_level level, uint32_t value)
{
	if (sends(aia, level))
		return value & (INDEX_BITS | IDENTITY_BITS | (level == LEVEL_S ? GUEST_BITS : 0));
	return (value & INDEX_BITS) | (value & FAKE_AIA_LEVELS ? value & FAKE_AIA_LEVELS : 1);
}

/* Any hart, and an identity that its file has. */
static uint32_t any_target(struct fake_aia *aia, enum fake_level level)
{
	return legal_target(aia, level, junk(aia) & (INDEX_BITS | (FAKE_AIA_IDENTITIES - 1)));
}

uint64_t fake_aplic_msi_address(const struct fake_aia *aia, enum fake_level level, uint32_t target)
{
	const uint32_t *own = &aia->msi_config[2 * level], widths = aia->msi_config[1];
	uint32_t low_width = widths >> 12 & 15, high_width = widths >> 16 & 7, index = target >> 18;
	uint64_t group = index >> low_width & ((1U << high_width) - 1),
		 hart = index & ((1U << low_width) - 1),
		 base = (uint64_t)(own[1] & 0xfff) << 32 | own[0];

	return (base | group << ((widths >> 24 & 31) + 12) | hart << (own[1] >> 20 & 7) |
		(target & GUEST_BITS) >> 12)
	       << 12;
}

static void send(struct fake_aia *aia, enum fake_level level, uint32_t source, uint32_t target)
{
	struct fake_msi msi = { fake_aplic_msi_address(aia, level, target), target & IDENTITY_BITS,
				source, level };

	if (aia->sent)
		aia->sent(&msi);
	aia->flying[aia->flying_count++] = msi;
	if (!aia->slow || aia->flying_count == HSPV_COUNT(aia->flying))
		fake_aia_settle(aia);
}

/* What the hardware does by itself, which it does before anything else can happen. */
static void run(struct fake_aia *aia, uint32_t first, uint32_t last)
{
	for (enum fake_level level = LEVEL_M; level <= LEVEL_S; level++) {
		for (uint32_t i = first; i <= last && i <= aia->source_count; i++) {
			struct fake_source *source = &aia->domains[level].sources[i];

			if (mode_of(aia, level, i) >= SM_HIGH)
				source->pending = rectified(aia, level, i) &&
						  (source->pending || !sends(aia, level));
			if (!source->pending || !source->enabled || !sends(aia, level) ||
			    !(aia->domains[level].config & CFG_ENABLED))
				continue;
			source->pending = false;
			send(aia, level, i, source->target);
		}
	}
}

void fake_aia_set_wire(struct fake_aia *aia, uint32_t source, bool high)
{
	bool changes = aia->wire[source] != high;

	aia->wire[source] = high;
	for (enum fake_level level = LEVEL_M; level <= LEVEL_S; level++)
		aia->domains[level].sources[source].pending |=
			changes && rectified(aia, level, source);
	run(aia, source, source);
}

static void configure(struct fake_aia *aia, enum fake_level level, uint32_t number, uint32_t value)
{
	struct fake_source *source = &aia->domains[level].sources[number];
	bool was_active = mode_of(aia, level, number);

	if (value & CFG_DELEGATED)
		source->config = level == LEVEL_M ? value & (CFG_DELEGATED | 3) : 0;
	else /* A reserved mode may become any legal one. */
		source->config = (value & 6) == 2 ? SM_RISING : value & 7;
	if (source->config == aia->lacks_mode && source->config)
		source->config = SM_RISING;
	if (!exists(aia, LEVEL_S, number))
		aia->domains[LEVEL_S].sources[number] = (struct fake_source){ 0 };
	if (!mode_of(aia, level, number))
		*source = (struct fake_source){ .config = source->config };
	else if (!was_active)
		source->target = any_target(aia, level);
	source->pending |= rectified(aia, level, number) && aia->eager;
}

static void configure_domain(struct fake_aia *aia, enum fake_level level, uint32_t value)
{
	struct fake_domain *domain = &aia->domains[level];
	bool changes_mode = (domain->config ^ value) & CFG_MSI;

	domain->config = value & (CFG_ENABLED | CFG_MSI | (aia->bi_endian ? CFG_BIG_ENDIAN : 0));
	for (uint32_t i = 1; changes_mode && i <= aia->source_count; i++)
		if (mode_of(aia, level, i))
			domain->sources[i].target = any_target(aia, level);
}

/* @array is the offset of the first of the 32 registers. */
static void set_bit(struct fake_aia *aia, enum fake_level level, uint32_t array, uint32_t number)
{
	struct fake_source *source;

	if (!mode_of(aia, level, number))
		return;
	source = &aia->domains[level].sources[number];
	if (array >= REG_SETIE)
		source->enabled = array == REG_SETIE;
	else
		source->pending = array == REG_SETIP;
	run(aia, number, number);
}

static bool get_bit(const struct fake_aia *aia, enum fake_level level, uint32_t array,
		    uint32_t number)
{
	if (!mode_of(aia, level, number) || array == REG_CLRIE)
		return false;
	if (array == REG_IN_CLRIP)
		return rectified(aia, level, number);
	return array == REG_SETIE ? aia->domains[level].sources[number].enabled
				  : aia->domains[level].sources[number].pending;
}

static uint32_t top(const struct fake_aia *aia, enum fake_level level, uint32_t index)
{
	const struct fake_domain *domain = &aia->domains[level];
	uint32_t bar = domain->idcs[index].threshold ? domain->idcs[index].threshold : 256,
		 found = 0;

	for (uint32_t i = 1; !sends(aia, level) && i <= aia->source_count; i++) {
		const struct fake_source *source = &domain->sources[i];

		if (source->pending && source->enabled && source->target >> 18 == index &&
		    (source->target & 0xff) < bar) {
			bar = source->target & 0xff;
			found = i << 16 | bar;
		}
	}
	return found;
}

bool fake_aplic_notifies(const struct fake_aia *aia, enum fake_level level, uint32_t index)
{
	const struct fake_domain *domain = &aia->domains[level];

	return !aia->msi && (domain->config & (CFG_ENABLED | CFG_MSI)) == CFG_ENABLED &&
	       domain->idcs[index].delivery &&
	       (domain->idcs[index].force || top(aia, level, index));
}

static uint32_t read_idc(struct fake_aia *aia, enum fake_level level, uint32_t index, uint32_t reg)
{
	struct fake_idc *idc = &aia->domains[level].idcs[index];
	uint32_t best = reg >= REG_TOPI ? top(aia, level, index) : 0;

	if (reg == REG_CLAIMI && best)
		set_bit(aia, level, REG_IN_CLRIP, best >> 16);
	else if (reg == REG_CLAIMI)
		idc->force = 0;
	return reg == REG_IDELIVERY    ? idc->delivery
	       : reg == REG_IFORCE     ? idc->force
	       : reg == REG_ITHRESHOLD ? idc->threshold
				       : best;
}

static void write_idc(struct fake_idc *idc, uint32_t reg, uint32_t value)
{
	if (reg == REG_IDELIVERY)
		idc->delivery = value & 1;
	else if (reg == REG_IFORCE)
		idc->force = value & 1;
	else if (reg == REG_ITHRESHOLD)
		idc->threshold = value & FAKE_AIA_LEVELS;
}

/* Its message follows all earlier ones, which a reader that waits for it thus lets arrive. */
static uint32_t read_genmsi(struct fake_aia *aia, enum fake_level level)
{
	struct fake_domain *domain = &aia->domains[level];

	if (domain->busy && !aia->stalled && !--domain->busy) {
		send(aia, level, 0, domain->genmsi);
		fake_aia_settle(aia);
	}
	return sends(aia, level) ? domain->genmsi | (domain->busy ? GENMSI_BUSY : 0) : 0;
}

static uint32_t read_register(struct fake_aia *aia, enum fake_level level, uint32_t offset)
{
	const struct fake_domain *domain = &aia->domains[level];
	uint32_t number = offset % 0x1000 / 4, value = 0;

	if (offset == REG_DOMAINCFG)
		return 0x80000000U | domain->config;
	if (offset < 0x1000)
		return exists(aia, level, number) ? domain->sources[number].config : 0;
	if (offset - REG_MSIADDRCFG < 16 && level == LEVEL_M && aia->msi) {
		if (aia->hides && aia->msi_config[1] & CFG_LOCKED)
			return number % 4 == 1 ? CFG_LOCKED : 0;
		return aia->msi_config[number % 4];
	}
	if (offset - REG_SETIP < 0x400 && offset % 0x100 < 0x80)
		for (uint32_t bit = 0; bit < 32; bit++)
			value |= (uint32_t)get_bit(aia, level, offset & ~0xffU,
						   number % 32 * 32 + bit)
				 << bit;
	if (offset == REG_GENMSI)
		return read_genmsi(aia, level);
	if (offset - REG_GENMSI < 0x1000)
		return mode_of(aia, level, number) ? domain->sources[number].target : 0;
	if (offset - REG_IDC(0) < 32 * FAKE_AIA_INDEXES)
		return read_idc(aia, level, (offset - REG_IDC(0)) / 32, offset % 32);
	return value;
}

static void write_register(struct fake_aia *aia, enum fake_level level, uint32_t offset,
			   uint32_t value)
{
	static const uint32_t msi_bits[] = { UINT32_MAX, 0x9f77ffff, UINT32_MAX, 0x00700fff };
	struct fake_domain *domain = &aia->domains[level];
	uint32_t number = offset % 0x1000 / 4;

	if (offset == REG_DOMAINCFG) {
		configure_domain(aia, level, value);
		run(aia, 1, aia->source_count);
	} else if (offset < 0x1000 && exists(aia, level, number)) {
		configure(aia, level, number, value);
		run(aia, number, number);
	} else if (offset - REG_MSIADDRCFG < 16 && level == LEVEL_M) {
		if (!(aia->msi_config[1] & CFG_LOCKED))
			aia->msi_config[number % 4] = value & msi_bits[number % 4];
	} else if (offset - REG_SETIP < 0x400 && offset % 0x100 == 0xdc) {
		set_bit(aia, level, offset & ~0xffU, value);
	} else if (offset - REG_SETIP < 0x400 && offset % 0x100 < 0x80) {
		for (uint32_t bit = 0; bit < 32; bit++)
			if (value >> bit & 1)
				set_bit(aia, level, offset & ~0xffU, number % 32 * 32 + bit);
	} else if (offset == REG_GENMSI && sends(aia, level) && !domain->busy) {
		domain->genmsi = value & (INDEX_BITS | IDENTITY_BITS);
		domain->busy = 3;
	} else if (offset - REG_GENMSI < 0x1000 && mode_of(aia, level, number)) {
		domain->sources[number].target = legal_target(aia, level, value);
	} else if (offset - REG_IDC(0) < 32 * FAKE_AIA_INDEXES) {
		write_idc(&domain->idcs[(offset - REG_IDC(0)) / 32], offset % 32, value);
	}
}

static uint32_t ordered(const struct fake_aia *aia, enum fake_level level, uint32_t value)
{
	return aia->domains[level].config & CFG_BIG_ENDIAN ? __builtin_bswap32(value) : value;
}

uint32_t fake_aplic_read(struct fake_aia *aia, enum fake_level level, uint32_t offset)
{
	return ordered(aia, level, read_register(aia, level, offset));
}

void fake_aplic_write(struct fake_aia *aia, enum fake_level level, uint32_t offset, uint32_t value)
{
	if (aia->deaf.on && aia->deaf.level == level && aia->deaf.offset == offset)
		return;
	if (offset == REG_SETIPNUM_LE)
		set_bit(aia, level, REG_SETIP, value);
	else if (offset == REG_SETIPNUM_BE)
		set_bit(aia, level, REG_SETIP, __builtin_bswap32(value));
	else
		write_register(aia, level, offset, ordered(aia, level, value));
	if (aia->written)
		aia->written();
}

static void soil_domain(struct fake_aia *aia, enum fake_level level, bool used)
{
	struct fake_domain *domain = &aia->domains[level];

	*domain = (struct fake_domain){ 0 };
	configure_domain(aia, level, used ? junk(aia) : 0);
	for (uint32_t i = 1; i <= aia->source_count; i++) {
		bool delegates = level == LEVEL_M && junk(aia) % 2;

		if (!exists(aia, level, i))
			continue;
		configure(aia, level, i,
			  delegates ? CFG_DELEGATED | aia->child_index : junk(aia) % 8);
		domain->sources[i].enabled = mode_of(aia, level, i) && junk(aia) % 4;
		domain->sources[i].pending = mode_of(aia, level, i) && junk(aia) % 2;
	}
	hspv_for_each(idc, domain->idcs, FAKE_AIA_INDEXES)
		*idc = (struct fake_idc){ junk(aia) % 2, junk(aia) % 2,
					  junk(aia) & FAKE_AIA_LEVELS };
}

static void soil_file(struct fake_aia *aia, struct fake_file *file)
{
	uint32_t bits = junk(aia);

	file->delivery = bits % 2;
	for (uint32_t identity = 1; identity < FAKE_AIA_IDENTITIES; identity++) {
		file->pending[identity] = bits >> identity % 31 & 1;
		file->enabled[identity] = bits >> identity % 29 & 1;
	}
}

void fake_aia_power_on(struct fake_aia *aia, bool used)
{
	for (uint32_t i = 0; i < 4; i++)
		write_register(aia, LEVEL_M, REG_MSIADDRCFG + 4 * i, junk(aia) & ~CFG_LOCKED);
	soil_domain(aia, LEVEL_M, used);
	soil_domain(aia, LEVEL_S, used);
	run(aia, 1, aia->source_count);
	hspv_for_each(imsic, aia->imsics, FAKE_AIA_HARTS) {
		soil_file(aia, &imsic->machine);
		hspv_for_each(file, imsic->files, 1 + aia->guest_count)
			soil_file(aia, file);
	}
}
