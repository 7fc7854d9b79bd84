/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/aia_board.h"

#include "core/partition.h"

struct aia_board aia;
enum aia_shape aia_shapes[AIA_SHAPES] = { SHAPE_DIRECT, SHAPE_INDEXED, SHAPE_MSI, SHAPE_GROUPS };

/* clang-format off */
#define CONTROLLER "interrupt-controller; #interrupt-cells = "
#define IN_ORDER(line) "interrupts-extended = <&intc0 " #line " &intc1 " #line " &intc2 " #line " &intc3 " #line ">;"
#define SHUFFLED(line) "interrupts-extended = <&intc1 " #line " &intc3 " #line " &intc2 " #line " &intc0 " #line ">;"
#define GROUPED "riscv,hart-index-bits = <2>; riscv,group-index-bits = <1>; riscv,group-index-shift = <25>;"
#define IDCS "&maplic {" IN_ORDER(11) "}; &aplic {" IN_ORDER(9) "};"
#define IMSICS \
	"&soc { mimsic: imsics@24000000 { compatible = \"riscv,imsics\"; " CONTROLLER "<0>;" \
	"  msi-controller; reg = <0x24000000 0x4000>;" IN_ORDER(11) "};" \
	"imsic: imsics@28000000 { compatible = \"riscv,imsics\"; " CONTROLLER "<0>;" \
	"  msi-controller; reg = <0x28000000 0x4000>;" IN_ORDER(9) "}; };" \
	"&maplic { msi-parent = <&mimsic>; }; &aplic { msi-parent = <&imsic>; };"

static const char domains[] =
	"/delete-node/ &plic; &soc { interrupt-parent = <&aplic>;"
	"maplic: aplic@d000000 { compatible = \"riscv,aplic\"; " CONTROLLER "<2>;"
	"  reg = <0xd000000 0x8000>; riscv,num-sources = <100>;"
	"  riscv,children = <&aplic>; riscv,delegation = <&aplic 1 100>; };"
	"aplic: aplic@d010000 { compatible = \"riscv,aplic\"; " CONTROLLER "<2>;"
	"  reg = <0xd010000 0x8000>; riscv,num-sources = <100>; }; };"
	"&uart0 { interrupts = <10 4>; }; &uart1 { interrupts = <11 4>; };"
	"&rtc { interrupts = <12 4>; }; &config { hspv,pmp-granule = <0x1000>; };";

static const struct {
	const char *source;
	uint32_t indexes[2][AIA_HARTS];
} shapes[AIA_SHAPES] = {
	{ IDCS, { { 0, 1, 2, 3 }, { 0, 1, 2, 3 } } },
	{ IDCS "&soc { spare: aplic@d020000 { compatible = \"riscv,aplic\"; status = \"disabled\";"
	  "reg = <0xd020000 0x8000>; }; }; &aplic { riscv,hart-indexes = <9 4 3 0>; };"
	  "&maplic { riscv,hart-indexes = <2 7 0 5>; riscv,children = <&spare &aplic>; };",
	  { { 2, 7, 0, 5 }, { 9, 4, 3, 0 } } },
	{ IMSICS, { { 0, 1, 2, 3 }, { 0, 1, 2, 3 } } },
	{ IMSICS "&mimsic { reg = <0x24000000 0x2000 0x26000000 0x2000>;" GROUPED SHUFFLED(11) "};"
	  "&imsic { reg = <0x28000000 0x8000 0x2a000000 0x8000>; riscv,guest-index-bits = <2>;"
	  GROUPED SHUFFLED(9) "};",
	  { { 5, 0, 4, 1 }, { 5, 0, 4, 1 } } },
};
/* clang-format on */

char *aia_source(enum aia_shape shape, const char *change)
{
	static char source[SOURCE_SIZE];

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "%s%s%s", domains, shapes[shape].source, change);
	return source;
}

struct planned *aia_compile(const char *source)
{
	static struct hspv_hart_facts facts[AIA_HARTS];
	struct planned *t = trees_compile(CONTEXTS_MONITOR, source);

	for (unsigned int id = 0; id < AIA_HARTS; id++)
		facts[id] = (struct hspv_hart_facts){ .id = id,
						      .supervisor = id,
						      .free = 8,
						      .granule = 4,
						      .entries = 8,
						      .address_limit = HSPV_ADDRESS_LIMIT };
	t->input.harts = facts;
	t->input.hart_count = AIA_HARTS;
	return t;
}

/* The fake IOMMU drives a line of the machine's PLIC. */
static void follow_iommu(void)
{
	if (soc.t->plan.filter_count)
		fake_aia_set_wire(&aia.hw, IOMMU_SOURCE, machine.plic.line[IOMMU_SOURCE]);
}

static bool access_domain(void *state, uint64_t offset, unsigned int width, bool store,
			  uint64_t *value)
{
	enum fake_level level = state == aia.hw.domains ? LEVEL_M : LEVEL_S;

	assert_int_equal(width, 4);
	follow_iommu();
	if (store)
		fake_aplic_write(&aia.hw, level, (uint32_t)offset, (uint32_t)*value);
	else
		*value = fake_aplic_read(&aia.hw, level, (uint32_t)offset);
	return true;
}

static bool access_files(void *state, uint64_t offset, unsigned int width, bool store,
			 uint64_t *value)
{
	assert_int_equal(width, 4);
	if (store)
		return fake_imsic_write(state, AIA_MACHINE_FILES + offset, (uint32_t)*value);
	*value = 0;
	return fake_imsic_file(state, AIA_MACHINE_FILES + offset, NULL);
}

static uint32_t claim_identity(void *context)
{
	(void)context;
	return fake_file_claim(&aia.hw.imsics[aia.hart].machine);
}

static void listen_to_identities(void *context, uint64_t identities)
{
	struct fake_file *file = &aia.hw.imsics[aia.hart].machine;

	(void)context;
	file->delivery = true;
	for (uint32_t identity = 1; identity < FAKE_AIA_IDENTITIES; identity++)
		file->enabled[identity] = identity < 64 && identities >> identity & 1;
}

static void clear_files(void *context)
{
	(void)context;
	memset(aia.hw.imsics[aia.hart].files, 0, sizeof(aia.hw.imsics->files));
}

static void place_files(void)
{
	for (unsigned int hart = 0; hart < AIA_HARTS; hart++) {
		uint64_t group = (uint64_t)(aia.indexes[LEVEL_S][hart] / 4) << 25,
			 page = aia.indexes[LEVEL_S][hart] % 4 * 0x1000;

		aia.hw.imsics[hart].address[LEVEL_M] = AIA_MACHINE_FILES + group + page;
		aia.hw.imsics[hart].address[LEVEL_S] =
			AIA_FILES + group + page * (1 + aia.hw.guest_count);
	}
}

struct planned *aia_plan(enum aia_shape shape, const char *change)
{
	static const struct hspv_imsic_port port = { claim_identity, listen_to_identities,
						     clear_files };

	soc_setup(NULL);
	aia = (struct aia_board){
		.shape = shape, .indexes = { shapes[shape].indexes[0], shapes[shape].indexes[1] }
	};
	/* It has more sources than the tree counts. */
	aia.hw = (struct fake_aia){ .source_count = AIA_SOURCES + 20,
				    .child_index = shape == SHAPE_INDEXED,
				    .guest_count = shape == SHAPE_GROUPS ? FAKE_AIA_GUESTS : 0,
				    .eager = shape % 2,
				    .msi = shape >= SHAPE_MSI,
				    .bi_endian = true,
				    .seed = shape };
	if (aia.hw.msi)
		place_files();
	fake_aia_power_on(&aia.hw, true);
	machine.port.imsic = &port;
	machine_attach(AIA_MACHINE, AIA_APLIC_SIZE, access_domain, &aia.hw.domains[LEVEL_M]);
	machine_attach(AIA_APLIC, AIA_APLIC_SIZE, access_domain, &aia.hw.domains[LEVEL_S]);
	machine_attach(AIA_MACHINE_FILES, 0x8000000, access_files, &aia.hw);
	soc.t = aia_compile(aia_source(shape, change));
	trees_run(soc.t);
	return soc.t;
}

struct hspv_cpu *aia_cpu(unsigned int hart)
{
	aia.hart = hart;
	return machine_cpu(hart);
}

unsigned int aia_owner(unsigned int hart)
{
	return hart == 3 ? RT : hart ? LINUX : HSPV_NOBODY;
}

static void enter(unsigned int id)
{
	const struct hspv_hart *hart = &soc.t->plan.harts[id];
	struct hspv_pmp_port port = pmp_model_port(&aia.pmp[id]);
	struct hspv_entry entry = { 0 };

	aia.pmp[id] = pmp_model_make(hart->pmp_available, soc.t->plan.granule);
	assert_true(hspv_pmp_apply(&port, hart->pmp_first, hart->pmp, hart->pmp_count));
	assert_int_equal(hspv_hart_enter(aia_cpu(id), &entry), id ? HSPV_RESUME : HSPV_STOP);
}

void aia_start(void)
{
	if (!soc_apply())
		fail_msg("%s", soc.refusal);
	aia.hw.strays = 0;
	hspv_runtime_start(aia_cpu(1));
	for (unsigned int hart = !machine.states[0].started; hart < AIA_HARTS; hart++)
		enter(hart);
}

void aia_boot(enum aia_shape shape, const char *change)
{
	aia_plan(shape, change);
	aia_start();
}

void aia_stop(unsigned int owner)
{
	unsigned int boot = soc.t->plan.partitions[owner].boot_hart;

	hspv_partition_stop(aia_cpu(boot), (uint8_t)owner,
			    (struct hspv_stop){ .reason = "a test" });
	for (unsigned int hart = 0; hart < AIA_HARTS; hart++)
		if (aia_owner(hart) == owner)
			hspv_hart_leave(aia_cpu(hart));
	hspv_hart_stopped(aia_cpu(boot));
	machine.states[boot].started = false;
}

void aia_resume(unsigned int owner)
{
	hspv_partition_start(aia_cpu(0), (uint8_t)owner);
	for (unsigned int hart = 0; hart < AIA_HARTS; hart++)
		if (aia_owner(hart) == owner)
			enter(hart);
}

bool aia_access(unsigned int hart, uint64_t address, bool store, uint32_t *value)
{
	uint64_t wide = *value;
	bool done;

	aia.hart = hart;
	if (!(pmp_model_rights(&aia.pmp[hart], address) & (store ? HSPV_W : HSPV_R))) {
		aia.traps++;
		done = soc_access(hart, address, 4, store, &wide);
	} else {
		done = store ? machine.port.write(&machine, address, 4, wide)
			     : machine.port.read(&machine, address, 4, &wide);
	}
	*value = (uint32_t)wide;
	return done;
}

uint32_t aia_get(unsigned int hart, uint32_t offset)
{
	uint32_t value = 0xdeadbeef;

	assert_true(aia_access(hart, AIA_APLIC + offset, false, &value));
	return value;
}

void aia_set(unsigned int hart, uint32_t offset, uint32_t value)
{
	assert_true(aia_access(hart, AIA_APLIC + offset, true, &value));
}

uint32_t aia_target(unsigned int hart, uint32_t low)
{
	return aia.indexes[LEVEL_S][hart] << 18 | low;
}

void aia_listen(unsigned int hart, uint32_t source, enum source_mode mode)
{
	struct fake_file *file = aia.hw.imsics[hart].files;

	file->delivery = file->enabled[source] = true;
	aia_set(hart, REG_IDC(aia.indexes[LEVEL_S][hart]) + REG_IDELIVERY, 1);
	aia_set(hart, REG_DOMAINCFG, CFG_ENABLED | (aia.hw.msi ? CFG_MSI : 0));
	aia_set(hart, REG_SOURCECFG(source), mode);
	aia_set(hart, REG_TARGET(source), aia_target(hart, aia.hw.msi ? source : 1));
	aia_set(hart, REG_SETIENUM, source);
}

uint32_t aia_claim(unsigned int hart)
{
	uint32_t index = aia.indexes[LEVEL_S][hart];

	if (aia.hw.msi)
		return fake_file_claim(aia.hw.imsics[hart].files);
	return fake_aplic_notifies(&aia.hw, LEVEL_S, index)
		       ? aia_get(hart, REG_IDC(index) + REG_CLAIMI) >> 16
		       : 0;
}

bool aia_interrupts_firmware(unsigned int hart)
{
	const struct fake_file *file = &aia.hw.imsics[hart].machine;

	follow_iommu();
	/* A hart that has never been started sleeps with its interrupts off. */
	if (!hart && !machine.states[0].started)
		return false;
	return aia.hw.msi ? file->delivery && fake_file_top(file)
			  : fake_aplic_notifies(&aia.hw, LEVEL_M, aia.indexes[LEVEL_M][hart]);
}

unsigned int aia_serve(void)
{
	unsigned int count = 0, before;

	do {
		before = count;
		for (unsigned int hart = 0; hart < AIA_HARTS; hart++) {
			if (!aia_interrupts_firmware(hart))
				continue;
			assert_in_range(++count, 1, 1000);
			(void)hspv_hart_interrupt(aia_cpu(hart));
		}
	} while (count != before);
	return count;
}
