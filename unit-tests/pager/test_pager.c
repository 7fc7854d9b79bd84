/* SPDX-License-Identifier: BSD-2-Clause */
/* "rt", on hart 3, runs 1 MiB through 128 KiB. Its accesses go through models of Sv39 and the PMP.
 */
#include <hspv/control.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/mman.h>

#include "drivers/plic/registers.h"
#include "features/pager/pager.h"
#include "support/machine.h"
#include "support/pmp_model.h"
#include "support/soc.h"

#define PAGE 0x1000UL
#define PAGES 256
#define TRUSTED 0x8000000UL
#define IMAGE 0x91000000UL
#define UART1 0x10010000UL
#define HART 3
#define MANAGER 1
#define DBCN 0x4442434e
#define SSE 0x535345
#define SRST 0x53525354
#define AT(page) (RT_BASE + (page)*PAGE)

/* clang-format off */
#define PAGED(order) \
	"&config {" REGION("trusted", "base = <0 0x8000000>; order = <" #order ">; mmio;") "};" \
	"&rt_ram { order = <20>; }; &rt { hspv,paged = <&rt_ram &trusted>; };"
#define PINNED \
	"&config {" REGION("pin", "base = <0 0x90002000>; order = <13>;") "}; &rt { hspv,pinned = <&pin>; };"
#define RESTARTS \
	"&config {" REGION("image", "base = <0 0x91000000>; order = <12>;") "};" \
	"&rt { hspv,image = <&image>; hspv,on-fault = \"restart\"; }; &linux { hspv,manages = <&rt>; };"
/* clang-format on */

static struct {
	_Alignas(0x10000) uint64_t trusted[0x200000 / 8]; /* Whole pages of any host. */
	uint64_t store[PAGES * PAGE / 8], image[PAGE / 8];
	uint64_t satp, attributes[2];
	bool has_sv39, interrupts;
	unsigned int faults, fences, loads;
	struct hspv_trap trap;
} host;

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	if (address >= IMAGE && address + size <= IMAGE + sizeof(host.image))
		return (char *)host.image + (address - IMAGE);
	if (address >= RT_BASE && address + size <= RT_BASE + sizeof(host.store))
		return (char *)host.store + (address - RT_BASE);
	if (address >= TRUSTED && address + size <= TRUSTED + sizeof(host.trusted))
		return (char *)host.trusted + (address - TRUSTED);
	return NULL;
}

static bool memory(void *state, uint64_t offset, unsigned int width, bool store, uint64_t *value)
{
	char *bytes = (char *)state + offset;

	memcpy(store ? (void *)bytes : value, store ? (void *)value : bytes, width);
	return true;
}

static bool take_paging(void *context, uint64_t satp)
{
	(void)context;
	host.satp = satp;
	return host.has_sv39;
}

static bool interrupted(void *context)
{
	(void)context;
	return host.interrupts;
}

static void fence(void *context, bool code)
{
	(void)context;
	host.fences++;
	host.loads += code;
}

static long attributes(void *context, bool read, uint32_t event, uint32_t first, uint32_t count,
		       uint64_t *words)
{
	(void)context, (void)event, (void)first;
	assert_int_equal(count, 2);
	memcpy(read ? words : host.attributes, read ? host.attributes : words, 16);
	return 0;
}

static int setup(void **state)
{
	static const struct hspv_pager_port port = { take_paging, interrupted, fence, attributes };
	struct fake_device sink;

	soc_setup(state);
	memset(&host, 0, sizeof(host));
	for (size_t i = 0; i < HSPV_COUNT(host.store); i++)
		host.store[i] = i;
	memset(host.image, 0x13, sizeof(host.image));
	host.has_sv39 = true;
	machine.port.map = map;
	machine.port.pager = &port;
	sink = machine.bus[--machine.device_count];
	machine_attach(RT_BASE, sizeof(host.store), memory, host.store);
	machine_attach(TRUSTED, sizeof(host.trusted), memory, host.trusted);
	machine_attach(IMAGE, sizeof(host.image), memory, host.image);
	machine.bus[machine.device_count++] = sink;
	return 0;
}

static const struct hspv_paging *paging(void)
{
	return soc.t->plan.partitions[RT].paging;
}

static bool pmp_allows(uint64_t address, unsigned int right)
{
	const struct hspv_hart *hart = machine_cpu(HART)->hart;
	struct pmp_model model = pmp_model_make(hart->pmp_count, PAGE);
	struct hspv_pmp_port port = pmp_model_port(&model);

	for (unsigned int i = 0; i < hart->pmp_count; i++)
		port.write(port.context, i, hart->pmp[i]);
	return pmp_model_rights(&model, address) & right;
}

/* As a hart that sets neither A nor D. Returns 0 for a page fault. */
static uint64_t translate(uint64_t address, unsigned int right)
{
	uint64_t table = host.satp << 20 >> 8;

	assert_int_equal(host.satp >> 60, 8);
	for (unsigned int shift = 30; shift >= 12; shift -= 9) {
		uint64_t at = table + 8 * (address >> shift & 511), entry;

		assert_true(pmp_allows(at, HSPV_R) && !pmp_allows(at, HSPV_W));
		entry = *(uint64_t *)map(NULL, at, 8);
		table = entry >> 10 << 12;
		if (!(entry & 1))
			return 0;
		if (entry & 0xe)
			return (entry >> 1 & right) && (entry & 0xd0) == 0xc0
				       ? table + address % (1UL << shift)
				       : 0;
	}
	return 0;
}

static enum hspv_verdict take(uint64_t cause, uint64_t value, struct hspv_regs *regs)
{
	host.trap = (struct hspv_trap){ cause, value };
	host.faults++;
	regs->pc = GUEST_PC;
	return hspv_hart_paged_trap(machine_cpu(HART), regs, &host.trap);
}

static enum hspv_verdict page_fault(uint64_t address, unsigned int right)
{
	struct hspv_regs regs = { .x[11] = address, .status = FROM_SUPERVISOR };

	machine.instruction = right == HSPV_W ? SW_A0_A1 : LW_A0_A1;
	return take(right == HSPV_X ? 12 : right == HSPV_R ? 13 : 15, address, &regs);
}

/* The word that the guest reaches at @address, or NULL if it is stopped or gets a fault. */
static uint64_t *reach(uint64_t address, unsigned int right)
{
	for (unsigned int tries = 0; !translate(address, right); tries++) {
		assert_true(tries < 1000);
		if (page_fault(address, right) != HSPV_RESUME)
			return NULL;
	}
	address = translate(address, right);
	assert_true(address >= paging()->frames && pmp_allows(address, right));
	return map(NULL, address, 8);
}

static void evict_all(void)
{
	for (uint64_t page = 100; page < 200; page++)
		assert_non_null(reach(AT(page), HSPV_R));
}

static void assert_halts_at(uint64_t address)
{
	assert_null(reach(address, HSPV_R));
	assert_int_equal(translate(address, HSPV_R), 0);
	assert_false(soc_runs(HART));
	assert_int_equal(machine_cpu(HART)->guest->last_fault, HSPV_FAULT_INTEGRITY);
	assert_int_equal(machine_cpu(HART)->guest->fault_address, address);
	assert_logged("fails its hash");
}

static void random_accesses_see_plain_memory(void **state)
{
	static uint64_t plain[HSPV_COUNT(host.store)];
	unsigned int seed = 1;

	(void)state;
	soc_boot(PAGED(17) PINNED);
	memcpy(plain, host.store, sizeof(plain));
	for (unsigned int step = 0; step < 3000; step++) {
		size_t word =
			(size_t)rand_r(&seed) % (step % 4 ? 30 * PAGE / 8 : HSPV_COUNT(plain));
		unsigned int right = 1U << rand_r(&seed) % 3;

		/* An interrupt leaves a transfer half done, and its handler wants another page. */
		host.interrupts = true;
		for (int left = rand_r(&seed) % 2 * (rand_r(&seed) % 200); left; left--)
			assert_int_equal(page_fault(AT(step % PAGES), HSPV_R), HSPV_RESUME);
		host.interrupts = rand_r(&seed) % 2;
		if (right == HSPV_W)
			*reach(RT_BASE + 8 * word, right) = plain[word] = ~(uint64_t)step;
		assert_int_equal(*reach(RT_BASE + 8 * word, right), plain[word]);
	}
	host.interrupts = false;
	for (uint64_t page = 0; page < PAGES; page++)
		assert_memory_equal(reach(AT(page), HSPV_R), &plain[page * PAGE / 8], PAGE);
}

static void an_altered_page_is_never_mapped(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	host.store[8 * PAGE / 8 - 1] ^= 1UL << 63;
	assert_halts_at(AT(7));
}

static void a_swapped_page_is_never_mapped(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	memcpy(map(NULL, AT(7), PAGE), map(NULL, AT(8), PAGE), PAGE);
	assert_halts_at(AT(7));
}

static void a_replayed_page_is_never_mapped(void **state)
{
	uint64_t old = host.store[7 * PAGE / 8];

	(void)state;
	soc_boot(PAGED(17));
	*reach(AT(7), HSPV_W) = 42;
	evict_all();
	assert_int_equal(host.store[7 * PAGE / 8], 42);
	host.store[7 * PAGE / 8] = old;
	assert_halts_at(AT(7));
}

static void it_is_the_copy_that_is_checked(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	host.store[7 * PAGE / 8]++;
	host.interrupts = true;
	for (unsigned int step = 0; step < 10; step++)
		assert_int_equal(page_fault(AT(7), HSPV_R), HSPV_RESUME);
	host.store[7 * PAGE / 8]--;
	assert_halts_at(AT(7));
}

static void a_clean_page_is_not_written_back(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	assert_non_null(reach(AT(7), HSPV_R));
	host.store[7 * PAGE / 8] = 42;
	evict_all();
	assert_int_equal(host.store[7 * PAGE / 8], 42);
}

static void a_page_in_use_stays_and_a_pinned_one_never_faults(void **state)
{
	(void)state;
	soc_boot(PAGED(17) PINNED);
	evict_all();
	host.loads = 0;
	for (uint64_t page = 10; page < 100; page++) {
		assert_true(translate(AT(2), HSPV_W) && translate(AT(3), HSPV_X));
		assert_true(reach(AT(7), HSPV_R) && reach(AT(page), HSPV_R));
	}
	assert_in_range(host.loads, 91, 92);
}

static void nothing_faults_if_everything_fits(void **state)
{
	(void)state;
	soc_boot(PAGED(21));
	for (uint64_t page = 0; page < PAGES; page++)
		assert_non_null(reach(AT(page), HSPV_W));
	assert_int_equal(host.faults, 0);
}

static void only_frames_are_writable_and_only_through_their_pages(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	for (uint64_t at = TRUSTED; at < paging()->trusted.end; at += PAGE) {
		assert_int_equal(pmp_allows(at, HSPV_W), at >= paging()->frames);
		assert_null(reach(at, HSPV_W));
		assert_int_equal(host.trap.cause, 7);
	}
	assert_false(pmp_allows(RT_BASE, HSPV_RWX));
	assert_logged("denied store");
}

static void the_regions_rights_hold(void **state)
{
	(void)state;
	soc_boot(PAGED(17) "&rt { regions = <&rt_ram 0x28>; next-arg1 = <0 0>; };");
	assert_non_null(reach(AT(7), HSPV_X));
	assert_null(reach(AT(7), HSPV_W));
	assert_int_equal(host.trap.cause, 7);
}

static void devices_map_to_themselves_and_the_rest_is_emulated(void **state)
{
	struct hspv_regs regs = { .x = { [10] = 3, [11] = PLIC_BASE + 4 * 11 } };
	uint64_t claim;

	(void)state;
	soc_boot(PAGED(17) "&rt { hspv,watchdog-ms = <100>; };");
	claim = PLIC_BASE + hspv_plic_context(machine_cpu(HART)->hart->context) + HSPV_PLIC_CLAIM;
	assert_int_equal(translate(UART1, HSPV_W), UART1);
	assert_int_equal(translate(claim, HSPV_W), claim);
	assert_int_equal(machine_fault(HART, &regs, host.satp, SW_A0_A1, true), HSPV_RESUME);
	assert_int_equal(machine.plic.priority[11], 3);

	regs.x[11] = soc.t->plan.control.base + HSPV_CONTROL_STARTS;
	machine.instruction = LW_A0_A1 | 0x1000;
	assert_int_equal(translate(regs.x[11], HSPV_R), 0);
	assert_int_equal(take(13, regs.x[11], &regs), HSPV_RESUME);
	assert_int_equal(regs.x[10], 1);
}

static void satp_is_bare_and_there_is_no_user_mode(void **state)
{
	struct hspv_regs regs = { .x[10] = 8UL << 60, .status = FROM_SUPERVISOR };

	(void)state;
	soc_boot(PAGED(17));
	assert_int_equal(take(2, 0x18051573, &regs), HSPV_RESUME); /* csrrw a0, satp, a0 */
	assert_int_equal(regs.x[10], 0);
	machine.instruction = 0x12000073; /* sfence.vma, on a core that does not report it */
	assert_int_equal(take(2, 0, &regs), HSPV_RESUME);
	assert_int_equal(regs.pc, GUEST_PC + 4);
	assert_int_equal(take(2, 0xc0102573, &regs), HSPV_FORWARD); /* rdtime a0 */
	assert_int_equal(take(4, 0, &regs), HSPV_FORWARD);
	regs.status = 0;
	assert_int_equal(take(12, RT_BASE, &regs), HSPV_FAULT);
	assert_int_equal(host.trap.cause, 1);
	assert_logged("denied U-mode");
}

static void sbi_buffers_go_through_the_pager(void **state)
{
	static const char start[] = { 't', 'h', 'i', 's', ' ', 'i', 's', ' ' };

	(void)state;
	soc_boot(PAGED(17));
	memcpy(reach(AT(8), HSPV_W), "paged\n", 7);
	memcpy(reach(AT(8) - 8, HSPV_W), start, sizeof(start));
	assert_int_equal(sbi(HART, DBCN, 0, 14, AT(8) - 8).value, 14);
	assert_logged("[rt] this is paged");
	assert_int_equal(sbi(HART, SSE, 1, 0, 0, 2, AT(8) - 8).error, 0);
	assert_int_equal(sbi(HART, SSE, 0, 0, 0, 2, AT(20) - 8).error, 0);
	evict_all();
	assert_string_equal(map(NULL, AT(20) - 8, 15), "this is paged\n");
	assert_int_equal(sbi(HART, SSE, 0, 0, 0, 17, AT(8)).error, -11);
	assert_int_equal(sbi(HART, SSE, 0, 0, 0, 2, AT(8) + 4).error, -5);
	host.store[8 * PAGE / 8]++;
	assert_int_equal(sbi(HART, DBCN, 0, 6, AT(8)).verdict, HSPV_STOP);
	assert_logged("integrity failure");
}

static void an_sbi_buffer_costs_a_fence_only_where_a_mapping_changes(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	host.fences = host.loads = 0;
	assert_int_equal(sbi(HART, SSE, 1, 0, 0, 2, AT(8)).error, 0); /* The page comes in. */
	assert_int_equal(host.fences, 1);
	assert_int_equal(host.loads, 1);
	assert_int_equal(sbi(HART, SSE, 1, 0, 0, 2, AT(8)).error, 0);
	assert_int_equal(host.fences, 1);
	assert_int_equal(sbi(HART, SSE, 0, 0, 0, 2, AT(8)).error, 0); /* It becomes writable. */
	assert_int_equal(host.fences, 2);
	assert_int_equal(host.loads, 1);
}

/* A TLB may hold an invalid entry, and the guest would then fault for ever. */
static void a_page_fault_fences_even_if_its_page_is_mapped(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	assert_non_null(reach(AT(8), HSPV_R));
	host.fences = 0;
	assert_int_equal(page_fault(AT(8), HSPV_R), HSPV_RESUME);
	assert_int_equal(host.fences, 1);
}

static void the_pager_sees_every_exception_but_an_sbi_call(void **state)
{
	struct hspv_regs regs = { .x = { [11] = TRUSTED, [17] = DBCN } };

	(void)state;
	soc_boot(PAGED(17));
	assert_int_equal(machine_trap(HART, &regs, 13, AT(8)), HSPV_RESUME);
	assert_true(translate(AT(8), HSPV_R));
	assert_int_equal(machine_trap(HART, &regs, 2, 0x12000073), HSPV_RESUME); /* sfence.vma */
	assert_int_equal(regs.pc, GUEST_PC + 4);
	assert_int_equal(machine.forwards + machine.redirects, 0);

	machine.instruction = SW_A0_A1;
	assert_int_equal(machine_trap(HART, &regs, 15, TRUSTED), HSPV_RESUME);
	assert_int_equal(machine.redirects, 1);
	assert_int_equal(machine.trap.cause, 7);
	assert_int_equal(machine_trap(HART, &regs, 4, AT(8) + 1), HSPV_RESUME); /* Misaligned. */
	assert_int_equal(machine.forwards, 1);
	regs.x[16] = 2; /* write_byte, which the gate answers. */
	assert_int_equal(machine_trap(HART, &regs, 9, 0), HSPV_RESUME);
	assert_int_equal(regs.pc, GUEST_PC + 4);

	host.store[9 * PAGE / 8]++;
	assert_int_equal(machine_trap(HART, &regs, 13, AT(9)), HSPV_STOP);
}

static void stop_hart(void)
{
	hspv_hart_leave(machine_cpu(HART));
	machine.states[HART].started = false;
	hspv_hart_stopped(machine_cpu(HART));
}

static bool enters(void)
{
	struct hspv_entry entry = { 0 };

	return hspv_hart_enter(machine_cpu(HART), &entry) == HSPV_RESUME;
}

static void command(uint64_t offset, uint64_t value)
{
	assert_true(soc_access(MANAGER, soc.t->plan.control.base + offset, 8, true, &value));
}

static void a_restart_trusts_only_what_was_loaded_first_or_by_a_manager(void **state)
{
	(void)state;
	soc_boot(PAGED(17) RESTARTS);
	host.store[7 * PAGE / 8] = 42;
	assert_halts_at(AT(7));
	stop_hart();
	assert_true(enters());
	assert_int_equal(*reach(AT(7), HSPV_R), 0);

	host.image[1]++;
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	stop_hart();
	assert_false(enters());
	assert_logged("changed since they were first loaded");
	stop_hart();

	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOAD);
	command(HSPV_CONTROL_IMAGE_DATA, 0x73);
	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOADED);
	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	assert_true(enters());
	assert_int_equal(*reach(RT_BASE, HSPV_X), 0x73);
}

static bool starts_from(uint64_t word)
{
	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_STOP);
	stop_hart();
	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOAD);
	command(HSPV_CONTROL_IMAGE_DATA, word);
	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOADED);
	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	return enters();
}

static void an_old_image_comes_back_only_as_it_was_sealed(void **state)
{
	(void)state;
	soc_boot(PAGED(17) RESTARTS);
	assert_true(starts_from(0x73));
	for (int changed = 0; changed <= 1; changed++) {
		host.image[0] ^= changed ? 0x10 : 0;
		assert_false(starts_from(0));
		stop_hart();
		command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
		assert_int_equal(enters(), !changed);
	}
	assert_logged("changed since they were first loaded");
}

static void start_all(const char *change)
{
	soc_plan(change);
	assert_true(soc_apply());
	hspv_runtime_start(machine_cpu(MANAGER));
}

static void the_first_hashes_are_taken_before_any_partition_runs(void **state)
{
	(void)state;
	start_all(PAGED(17));
	host.store[7 * PAGE / 8] = 42;
	assert_true(enters());
	assert_halts_at(AT(7));
}

static void an_image_that_appears_after_a_failed_boot_does_not_start(void **state)
{
	(void)state;
	host.image[0] = 0;
	start_all(PAGED(17) RESTARTS);
	assert_false(enters());
	stop_hart();
	host.image[0] = 0x13;
	command(HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	assert_false(machine.states[HART].started);
}

static void a_hart_without_sv39_runs_nothing(void **state)
{
	(void)state;
	host.has_sv39 = false;
	start_all(PAGED(17));
	assert_false(enters());
	assert_logged("paging does not read back");
}

static void trusted_memory_that_is_not_there_runs_nothing(void **state)
{
	(void)state;
	start_all(PAGED(22));
	assert_false(enters());
	assert_logged("no memory answers");
}

static void dma_windows_leave_the_paged_region_out(void **state)
{
	const struct planned *t = soc_plan(PAGED(17) WITH_IOMMU "&config {" REGION(
		"buffers", "base = <0 0x92000000>; order = <16>;") "};"
								   "&rt { regions = <&rt_ram 0x38 "
								   "&buffers 0x18>; }; &uart1 { "
								   "iommus = <&iommu 8>; };");

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_int_equal(t->plan.filters->masters->window_count, 1);
	assert_int_equal(t->plan.filters->masters->windows->range.base, 0x92000000);
}

static void a_scratchpad_can_be_the_trusted_memory(void **state)
{
	const struct planned *t = trees_plan(TWO_PARTITIONS POLARFIRE PAGED(
		17) "&trusted { base = <0 0xa080000>; /delete-property/ mmio; hspv,scratchpad = "
		    "<0x80>; };");

	(void)state;
	assert_outcome(t, HSPV_ACCEPTED);
	assert_int_equal(t->plan.cache.scratchpads->range.base,
			 t->plan.partitions[RT].paging->trusted.base);
}

#define pager_test(test) cmocka_unit_test_setup(test, setup)

static void undo_the_change(int signal)
{
	(void)signal;
	host.store[7 * PAGE / 8]--;
	/* NOLINTNEXTLINE(bugprone-signal-handler,cert-sig30-c): the fault is synchronous. */
	(void)mprotect(host.trusted, sizeof(host.trusted), PROT_READ | PROT_WRITE);
}

/* A host fault at the copy's first store stands for DMA that comes between it and the hash. */
static void a_change_that_is_undone_during_the_copy_is_found(void **state)
{
	struct sigaction action = { .sa_handler = undo_the_change }, before;
	enum hspv_verdict verdict;

	(void)state;
	soc_boot(PAGED(17));
	host.store[7 * PAGE / 8]++;
	assert_int_equal(mprotect(host.trusted, sizeof(host.trusted), PROT_READ), 0);
	assert_int_equal(sigaction(SIGSEGV, &action, &before), 0);
	verdict = page_fault(AT(7), HSPV_R);
	assert_int_equal(sigaction(SIGSEGV, &before, NULL), 0);
	assert_int_equal(host.store[7 * PAGE / 8], 7 * PAGE / 8);
	assert_int_equal(verdict, HSPV_STOP);
}

static void trusted_memory_beside_a_device_is_not_mapped_to_itself(void **state)
{
	(void)state;
	soc_boot(PAGED(17) RT_REGION("base = <0 0x8100000>; order = <12>; mmio;", 0x18));
	assert_int_equal(translate(0x8100000, HSPV_W), 0x8100000);
	for (uint64_t at = TRUSTED; at < paging()->trusted.end; at += PAGE)
		assert_int_equal(translate(at, HSPV_RWX), 0);
}

static void the_seal_covers_the_entry(void **state)
{
	(void)state;
	soc_boot(PAGED(17));
	assert_true(hspv_pager_open(machine_cpu(HART)));
	assert_true(hspv_pager_seal(machine_cpu(HART), RT_BASE));
	assert_true(hspv_pager_open(machine_cpu(HART)));
	assert_false(hspv_pager_seal(machine_cpu(HART), RT_BASE + 2));
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		pager_test(random_accesses_see_plain_memory),
		pager_test(an_altered_page_is_never_mapped),
		pager_test(a_swapped_page_is_never_mapped),
		pager_test(a_replayed_page_is_never_mapped),
		pager_test(it_is_the_copy_that_is_checked),
		pager_test(a_clean_page_is_not_written_back),
		pager_test(a_page_in_use_stays_and_a_pinned_one_never_faults),
		pager_test(nothing_faults_if_everything_fits),
		pager_test(only_frames_are_writable_and_only_through_their_pages),
		pager_test(the_regions_rights_hold),
		pager_test(devices_map_to_themselves_and_the_rest_is_emulated),
		pager_test(satp_is_bare_and_there_is_no_user_mode),
		pager_test(sbi_buffers_go_through_the_pager),
		pager_test(an_sbi_buffer_costs_a_fence_only_where_a_mapping_changes),
		pager_test(a_page_fault_fences_even_if_its_page_is_mapped),
		pager_test(the_pager_sees_every_exception_but_an_sbi_call),
		pager_test(a_restart_trusts_only_what_was_loaded_first_or_by_a_manager),
		pager_test(an_old_image_comes_back_only_as_it_was_sealed),
		pager_test(the_first_hashes_are_taken_before_any_partition_runs),
		pager_test(an_image_that_appears_after_a_failed_boot_does_not_start),
		pager_test(a_hart_without_sv39_runs_nothing),
		pager_test(trusted_memory_that_is_not_there_runs_nothing),
		pager_test(dma_windows_leave_the_paged_region_out),
		pager_test(a_scratchpad_can_be_the_trusted_memory),
		pager_test(a_change_that_is_undone_during_the_copy_is_found),
		pager_test(trusted_memory_beside_a_device_is_not_mapped_to_itself),
		pager_test(the_seal_covers_the_entry),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
