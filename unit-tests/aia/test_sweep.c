/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Every register of the supervisor domain, against the specification. The guest must find what it
 * would in an APLIC of its own that has just its sources and harts, which is a second fake. After
 * each write that the real one gets, all that is not the guest's must be as it was.
 *
 * The guest's APLIC departs from the specification in two ways, both in direct mode and while its
 * domaincfg.IE is clear: topi and claimi read as zero, and iforce still interrupts.
 */
#include "support/aia_board.h"
#include "support/random_system.h"

#define NOWHERE (15U << 18) /* A hart index that no shape has. */

/* clang-format off */
#define DEVICES(trigger) \
	WIRED(mine, "1 " trigger " 32 8 63 4 100 4") WIRED(theirs, "2 " trigger " 31 4 33 8 64 4") \
	WIRED(alarm, "13 4") AIA_IOMMU "&linux { hspv,nmi-devices = <&alarm>; };" \
	"&rt { possible-devices = <&uart1 &mine>; };"
/* clang-format on */

static const uint32_t sources_of[2][6] = { { 1, 11, 32, 63, 100 }, { 2, 10, 12, 31, 33, 64 } };

static uint64_t seed;
static struct fake_aia before, ideal;
static struct {
	unsigned int hart, owner;
	bool enabled, held; /* The second: its sources must stay levels. */
	uint32_t genmsi, targets[FAKE_AIA_SOURCES];
} guest;

static uint32_t pick(uint32_t bound)
{
	return random_below(&seed, bound);
}

static bool is_own(uint32_t source)
{
	hspv_for_each(own, sources_of[guest.owner], HSPV_COUNT(*sources_of))
		if (source && *own == source)
			return true;
	return false;
}

static bool is_own_index(uint32_t index)
{
	for (unsigned int hart = 0; hart < AIA_HARTS; hart++)
		if (aia.indexes[LEVEL_S][hart] == index)
			return aia_owner(hart) == guest.owner;
	return false;
}

static bool is_own_target(uint32_t target)
{
	return is_own_index(target >> 18) &&
	       (!aia.hw.msi || (target >> 12 & 0x3f) <= aia.hw.guest_count);
}

static void check_write(void)
{
	const struct fake_domain *now = &aia.hw.domains[LEVEL_S], *then = &before.domains[LEVEL_S];

	assert_memory_equal(aia.hw.domains, before.domains, sizeof(*now));
	assert_memory_equal(aia.hw.msi_config, before.msi_config, sizeof(before.msi_config));
	assert_int_equal(now->config, then->config);
	for (uint32_t i = 0; i < FAKE_AIA_INDEXES; i++)
		if (memcmp(&now->idcs[i], &then->idcs[i], sizeof(*now->idcs)) != 0)
			assert_true(is_own_index(i) && !aia.hw.msi);
	for (uint32_t i = 0; i <= aia.hw.source_count; i++) {
		const struct fake_source *source = &now->sources[i], *old = &then->sources[i];

		if (source->config == old->config && source->target == old->target &&
		    source->pending == old->pending && source->enabled == old->enabled)
			continue;
		assert_true(is_own(i));
		assert_true(!source->enabled || is_own_target(source->target));
		assert_true(!guest.held || !source->config || source->config >= SM_HIGH);
	}
}

static void check_msi(const struct fake_msi *msi)
{
	unsigned int hart;
	const struct fake_file *file = fake_imsic_file(&aia.hw, msi->address, &hart);

	assert_true(file && file != &aia.hw.imsics[hart].machine);
	assert_int_equal(aia_owner(hart), guest.owner);
}

/* The ideal APLIC's own IE is never set, as it would send to harts that the guest lacks. */
static void forward(void)
{
	for (uint32_t i = 1; i <= AIA_SOURCES && guest.enabled && aia.hw.msi; i++) {
		struct fake_source *source = &ideal.domains[LEVEL_S].sources[i];

		if (!source->pending || !source->enabled || !is_own_target(source->target))
			continue;
		source->pending = false;
		fake_imsic_write(&ideal, fake_aplic_msi_address(&ideal, LEVEL_S, source->target),
				 source->target & 0x7ff);
	}
}

static void aim(uint32_t source)
{
	uint32_t target = guest.targets[source];

	fake_aplic_write(&ideal, LEVEL_S, REG_TARGET(source),
			 is_own_target(target) ? target : NOWHERE);
}

/* Of the legal results of a write to sourcecfg, the one that the firmware chooses. */
static uint32_t legal_mode(uint32_t value)
{
	uint32_t mode = value & CFG_DELEGATED || (value & 6) == 2 ? SM_INACTIVE : value & 7;

	if (!guest.held)
		return mode;
	return mode == SM_RISING     ? SM_HIGH
	       : mode == SM_FALLING  ? SM_LOW
	       : mode == SM_DETACHED ? 0
				     : mode;
}

static bool is_foreign_idc(uint32_t offset)
{
	return offset >= REG_IDC(0) && (aia.hw.msi || !is_own_index((offset - REG_IDC(0)) / 32));
}

static void store(uint32_t offset, uint32_t value)
{
	uint32_t source = offset % 0x1000 / 4;

	aia_set(guest.hart, offset, value);
	if (offset == REG_DOMAINCFG) {
		guest.enabled = value & CFG_ENABLED;
	} else if (offset < 0x1000 && is_own(source)) {
		fake_aplic_write(&ideal, LEVEL_S, offset, legal_mode(value));
		aim(source);
	} else if (offset == REG_GENMSI && aia.hw.msi && is_own_index(value >> 18)) {
		guest.genmsi = value & 0xfffc07ff;
		fake_imsic_write(&ideal, fake_aplic_msi_address(&ideal, LEVEL_S, guest.genmsi),
				 value & 0x7ff);
	} else if (offset / 0x1000 == 3 && is_own(source)) {
		guest.targets[source] = value & (aia.hw.msi ? 0xfffff7ff : 0xfffc00ff);
		aim(source);
	} else if (offset != REG_GENMSI && !is_foreign_idc(offset)) {
		fake_aplic_write(&ideal, LEVEL_S, offset, value);
	}
	forward();
}

static uint32_t expected(uint32_t offset)
{
	uint32_t source = offset % 0x1000 / 4, value;

	if (offset == REG_GENMSI)
		return guest.genmsi;
	if (is_foreign_idc(offset))
		return 0;
	if (offset >= REG_IDC(0) && offset % 32 >= REG_TOPI && !guest.enabled) {
		if (offset % 32 == REG_CLAIMI)
			fake_aplic_write(&ideal, LEVEL_S, offset - REG_CLAIMI + REG_IFORCE, 0);
		return 0;
	}
	value = fake_aplic_read(&ideal, LEVEL_S, offset);
	if (offset / 0x1000 == 3 && value >> 18 == NOWHERE >> 18)
		return guest.targets[source];
	return offset == REG_DOMAINCFG && guest.enabled ? value | CFG_ENABLED : value;
}

static void load(uint32_t offset)
{
	uint32_t found = aia_get(guest.hart, offset), wanted = expected(offset);

	if (found != wanted)
		fail_msg("hart %u reads 0x%x at 0x%x, not 0x%x", guest.hart, found, offset, wanted);
}

/* The guest's files have what the ideal APLIC has sent them, and all others are as they were. */
static void check_files(void)
{
	assert_memory_equal(aia.hw.imsics, ideal.imsics, sizeof(ideal.imsics));
	assert_int_equal(aia.hw.strays, 0);
	check_write();
}

static uint32_t any_source(void)
{
	return pick(8) ? sources_of[pick(4) ? guest.owner : !guest.owner][pick(6)] : pick(1100);
}

static uint32_t any_target(void)
{
	uint32_t index = pick(4) ? aia.indexes[LEVEL_S][pick(2) ? guest.hart : pick(AIA_HARTS)]
				 : pick(16) + 16 * pick(2) * pick(1024);

	return index << 18 | (pick(3) ? 0 : pick(pick(2) ? 8 : 64)) << 12 |
	       pick(pick(8) ? 256 : 4096);
}

/* Mostly one that means something in that register. */
static uint32_t any_value(uint32_t offset)
{
	if (!pick(8) || (offset / 0x400 == REG_SETIP / 0x400 && offset % 0x100 < 0x80))
		return pick(UINT32_MAX);
	if (offset == REG_DOMAINCFG)
		return (pick(4) ? CFG_ENABLED : 0) | pick(8);
	if (offset < 0x1000 || offset >= REG_IDC(0))
		return pick(8) | (pick(16) ? 0 : CFG_DELEGATED);
	if (offset >= REG_GENMSI)
		return any_target();
	if (offset == REG_SETIPNUM_BE)
		return __builtin_bswap32(any_source() | (pick(4) ? 0 : 0x10000U << pick(16)));
	return any_source() | (pick(8) ? 0 : 0x400U << pick(22));
}

static uint32_t any_offset(void)
{
	static const uint32_t singles[] = { REG_DOMAINCFG, REG_SETIPNUM,    REG_CLRIPNUM,
					    REG_SETIENUM,  REG_SETIENUM,    REG_CLRIENUM,
					    REG_GENMSI,	   REG_SETIPNUM_LE, REG_SETIPNUM_BE };

	switch (pick(6)) {
	case 0:
		return REG_SOURCECFG(any_source() % 1024);
	case 1:
		return REG_TARGET(any_source() % 1024);
	case 2:
		return REG_SETIP + 0x100 * pick(4) + 4 * pick(5);
	case 3:
		return REG_IDC(aia.indexes[LEVEL_S][pick(AIA_HARTS)]) + 4 * pick(8);
	default:
		return singles[pick(HSPV_COUNT(singles))];
	}
}

/*
 * The neighbour's sources are idle and enabled, or else asserted, pending and masked. A store to
 * the setipnum page changes neither, unless the source is an edge.
 */
static void occupy(unsigned int hart, enum source_mode first_mode)
{
	const uint32_t *sources = sources_of[aia_owner(hart)];

	for (uint32_t i = 0; i < HSPV_COUNT(*sources_of) && sources[i]; i++) {
		fake_aia_set_wire(&aia.hw, sources[i], false);
		aia_listen(hart, sources[i], i ? SM_HIGH : first_mode);
		if (i % 2 == 0)
			continue;
		aia_set(hart, REG_CLRIENUM, sources[i]);
		fake_aia_set_wire(&aia.hw, sources[i], true);
	}
	aia_set(hart, REG_IDC(aia.indexes[LEVEL_S][hart]) + REG_IFORCE, 1);
	aia_set(hart, REG_IDC(aia.indexes[LEVEL_S][hart]) + REG_ITHRESHOLD, 5);
	aia_set(hart, REG_GENMSI, aia_target(hart, 200));
}

/* What a guest must find at its start. */
static void reset_ideal(void)
{
	struct fake_source *delegation = ideal.domains[LEVEL_M].sources;

	memset(ideal.domains, 0, sizeof(ideal.domains));
	memset(guest.targets, 0, sizeof(guest.targets));
	guest.enabled = false;
	guest.genmsi = 0;
	ideal.domains[LEVEL_S].config = aia.hw.msi ? CFG_MSI : 0;
	for (uint32_t i = 0; i <= AIA_SOURCES; i++)
		delegation[i].config = is_own(i) ? CFG_DELEGATED | ideal.child_index : 0;
	for (unsigned int hart = 0; hart < AIA_HARTS && aia.hw.msi; hart++)
		if (aia_owner(hart) == guest.owner)
			memset(ideal.imsics[hart].files, 0, sizeof(ideal.imsics->files));
}

/* With @levels the setipnum page is mapped, or in direct mode the IDCs are. */
static void begin(enum aia_shape shape, unsigned int hart, bool levels)
{
	aia_boot(shape, levels ? DEVICES("4") FINE_GRANULE : DEVICES("1"));
	guest.hart = hart;
	guest.owner = aia_owner(hart);
	guest.held = levels && aia.hw.msi;
	assert_int_equal(soc.t->plan.aia->setipnum_owners, guest.held ? 3 : 0);
	assert_int_equal(
		pmp_model_rights(&aia.pmp[hart], AIA_APLIC + REG_IDC(aia.indexes[LEVEL_S][hart])),
		levels && !aia.hw.msi ? HSPV_RW : 0);
	occupy(guest.owner == RT ? 1 : 3, levels ? SM_HIGH : SM_RISING);
	before = ideal = aia.hw;
	reset_ideal();
	aia.hw.written = check_write;
	aia.hw.sent = check_msi;
}

static void step(void)
{
	uint32_t offset = any_offset(), source = sources_of[guest.owner][pick(5)];
	bool high = pick(2);

	guest.hart = guest.owner == RT ? 3 : 1 + pick(2);
	if (!pick(6)) {
		fake_aia_set_wire(&aia.hw, source, high);
		fake_aia_set_wire(&ideal, source, high);
		forward();
	} else if (pick(2)) {
		store(offset, any_value(offset));
	} else {
		load(offset);
	}
}

static void every_word_follows_the_specification(void **state)
{
	for (unsigned int run = 0; run < 2; run++) {
		seed = run;
		begin(aia_shape(state), run ? 1 : 3, (run + aia_shape(state)) % 2);
		for (uint32_t offset = 0; offset < AIA_APLIC_SIZE; offset += 4) {
			if (offset % 64 == 0)
				step();
			load(offset);
			store(offset, offset % 8 ? UINT32_MAX : any_source());
			store(offset, any_value(offset));
			load(offset);
		}
		check_files();
	}
}

/* An interrupt too many or too few would hide behind an earlier one of that identity. */
static void take_interrupts(void)
{
	check_files();
	for (unsigned int hart = 0; hart < AIA_HARTS; hart++) {
		if (aia_owner(hart) != guest.owner)
			continue;
		memset(aia.hw.imsics[hart].files, 0, sizeof(aia.hw.imsics->files));
		memset(ideal.imsics[hart].files, 0, sizeof(ideal.imsics->files));
	}
}

static void random_sequences_follow_the_specification(void **state)
{
	for (unsigned int run = 0; run < 4; run++) {
		seed = 10 + run;
		begin(aia_shape(state), run % 2 ? 1 : 3, run / 2);
		for (unsigned long i = 1; i <= 3 * random_case_count(2000); i++) {
			step();
			if (i % 16 == 0)
				take_interrupts();
			/* Linux's restart would change its NMI, in the machine domain. */
			if (i % 1000 || guest.owner != RT)
				continue;
			aia_stop(RT);
			aia_resume(RT);
			reset_ideal();
		}
		check_files();
	}
}

static void other_widths_fault_and_reach_nothing(void **state)
{
	static const uint32_t instructions[] = { SB_A0_A1, SB_A0_A1 | 0x1000, SB_A0_A1 | 0x3000,
						 LW_A0_A1 & ~0x7000U, LW_A0_A1 | 0x1000 };

	begin(aia_shape(state), 3, false);
	machine.accesses = 0;
	for (unsigned int i = 0; i < 1000; i++) {
		uint32_t instruction = instructions[i % HSPV_COUNT(instructions)];
		struct hspv_regs regs = { .x = { [11] = AIA_APLIC + (any_offset() & ~7U) } };
		unsigned int accesses = machine.accesses;

		aia.hw.written = NULL;
		assert_int_not_equal(machine_fault(3, &regs, 0, instruction, instruction & 0x20),
				     HSPV_RESUME);
		/* The first few faults are logged, through the bus. */
		assert_true(i < 100 || machine.accesses == accesses);
	}
	check_files();
}

static void the_machine_domain_and_foreign_files_fault(void **state)
{
	uint32_t value = 1;

	begin(aia_shape(state), 3, true);
	for (uint32_t offset = 0; offset < AIA_APLIC_SIZE; offset += 0x104)
		assert_false(aia_access(3, AIA_MACHINE + offset, offset & 4, &value));
	for (unsigned int hart = 0; hart < AIA_HARTS && aia.hw.msi; hart++) {
		const uint64_t *address = aia.hw.imsics[hart].address;

		assert_false(aia_access(3, address[LEVEL_M], true, &value));
		for (uint64_t page = 0; page <= aia.hw.guest_count; page++)
			assert_int_equal(
				aia_access(3, address[LEVEL_S] + 0x1000 * page, false, &value),
				hart == 3);
	}
	check_files();
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		aia_tests(every_word_follows_the_specification),
		aia_tests(random_sequences_follow_the_specification),
		aia_tests(other_widths_fault_and_reach_nothing),
		aia_tests(the_machine_domain_and_foreign_files_fault),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
