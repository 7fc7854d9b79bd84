/* SPDX-License-Identifier: BSD-2-Clause */
/* Restarts, the watchdog and the manager, on the small board: "rt" has hart 3 and an image. */
#include <hspv/control.h>

#include "drivers/plic/registers.h"
#include "support/machine.h"
#include "support/soc.h"

#define IMAGE_BASE 0x91000000UL
#define IMAGE_SIZE 0x1000
#define WITH_IMAGE                                                                                 \
	"&config {" REGION("image",                                                                \
			   "base = <0 0x91000000>; hspv,size = <0 0x1000>;") "};"                  \
									     "&rt { hspv,image = " \
									     "<&image>; };"
#define WATCHED                                                                                    \
	WITH_IMAGE "&rt { hspv,watchdog-ms = <100>; hspv,on-fault = \"restart\"; "                 \
		   "hspv,restart-limit = <2>; };"
#define MANAGED WITH_IMAGE "&linux { hspv,manages = <&rt>; };"
#define SRST 0x53525354
#define TIME 0x54494d45
#define HART 3
#define MANAGER 1

static uint8_t image[IMAGE_SIZE], ram[IMAGE_SIZE];

static void *map(void *context, uint64_t address, uint64_t size)
{
	(void)context;
	assert_true(size <= IMAGE_SIZE && (address == IMAGE_BASE || address == RT_BASE));
	return address == IMAGE_BASE ? image : ram;
}

static bool write_image(void *state, uint64_t offset, unsigned int width, bool store,
			uint64_t *value)
{
	assert_true(store);
	memcpy((uint8_t *)state + offset, value, width);
	return true;
}

static void boot(const char *change)
{
	machine.port.map = map;
	machine.bus[machine.device_count] = machine.bus[machine.device_count - 1];
	machine.bus[machine.device_count++ - 1] =
		(struct fake_device){ { IMAGE_BASE, IMAGE_BASE + IMAGE_SIZE }, write_image, image };
	memset(image, 0x13, sizeof(image));
	memset(ram, 0, sizeof(ram));
	soc_boot(change);
}

/* Takes the hart through its stop. Returns whether it was started again, and has entered. */
static bool comes_back(void)
{
	struct hspv_entry entry = { 0 };

	assert_false(soc_runs(HART));
	hspv_hart_leave(machine_cpu(HART));
	machine.states[HART].started = false;
	hspv_hart_stopped(machine_cpu(HART));
	if (!machine.states[HART].started)
		return false;
	assert_int_equal(hspv_hart_enter(machine_cpu(HART), &entry), HSPV_RESUME);
	assert_int_equal(entry.pc, RT_BASE);
	return true;
}

static bool control(unsigned int hart, unsigned int target, uint64_t offset, bool store,
		    uint64_t *value)
{
	return soc_access(hart, soc.t->plan.control.base + target * HSPV_CONTROL_STRIDE + offset, 8,
			  store, value);
}

static uint64_t status(unsigned int hart, uint64_t offset)
{
	uint64_t value = 0;

	assert_true(control(hart, RT, offset, false, &value));
	return value;
}

static void put(unsigned int hart, uint64_t offset, uint64_t value)
{
	assert_true(control(hart, RT, offset, true, &value));
}

static void a_reboot_reloads_the_image(void **state)
{
	(void)state;
	boot(WITH_IMAGE);
	for (unsigned int count = 1; count <= 10; count++) {
		assert_memory_equal(ram, image, IMAGE_SIZE);
		memset(ram, 0, sizeof(ram));
		assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
		assert_logged("rt: restarting");
		assert_true(comes_back());
		assert_int_equal(machine.hart_resets, count);
	}
	assert_true(soc_runs(1) && soc_runs(2));
	assert_int_equal(machine.states[1].kicks + machine.states[2].kicks + machine.resets, 0);
}

static void a_shutdown_halts(void **state)
{
	(void)state;
	boot(WITH_IMAGE);
	assert_int_equal(sbi(HART, SRST, 0, 0, 0).verdict, HSPV_STOP);
	assert_logged("rt: halted");
	assert_false(comes_back());
}

static void a_reboot_with_no_image_halts_and_says_why(void **state)
{
	(void)state;
	boot("");
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	assert_logged("no hspv,image");
	assert_false(comes_back());
}

static unsigned int first_source(unsigned int owner)
{
	unsigned int source = 1;

	while (!hspv_partition_has_source(&soc.t->plan.partitions[owner], source))
		source++;
	return source;
}

static unsigned int raise_and_claim(unsigned int hart, unsigned int source)
{
	unsigned int context = machine_cpu(hart)->hart->context;

	machine.plic.priority[source] = 1;
	machine.plic.enabled[context][source] = true;
	fake_plic_set_line(&machine.plic, source, true);
	return machine_load(hart, PLIC_BASE + hspv_plic_context(context) + HSPV_PLIC_CLAIM);
}

static void a_restart_completes_its_own_claims_only(void **state)
{
	unsigned int own, foreign, context;

	(void)state;
	boot(WITH_IMAGE);
	own = first_source(RT);
	foreign = first_source(LINUX);
	context = machine_cpu(HART)->hart->context;
	assert_int_equal(raise_and_claim(HART, own), own);
	assert_int_equal(raise_and_claim(1, foreign), foreign);
	fake_plic_set_line(&machine.plic, own, false);
	/* A PLIC ignores the completion of a source that is disabled. */
	machine.plic.enabled[context][own] = false;
	machine.plic.threshold[context] = FAKE_PLIC_LEVELS;
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	assert_true(comes_back());
	assert_false(machine.plic.in_service[own] || machine.plic.enabled[context][own]);
	assert_int_equal(machine.plic.priority[own] + machine.plic.threshold[context], 0);
	assert_true(machine.plic.in_service[foreign] && machine.plic.priority[foreign]);
	assert_int_equal(raise_and_claim(HART, own), own);
}

static void a_restart_drops_an_nmi_that_was_latched(void **state)
{
	(void)state;
	boot(WITH_IMAGE "&rt { hspv,nmi-devices = <&uart1>; };");
	fake_plic_set_line(&machine.plic, 11, true);
	fake_plic_set_line(&machine.plic, 11, false);
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	assert_true(comes_back());
	assert_false(machine.plic.pending[11] || machine.plic.in_service[11]);
}

static enum hspv_verdict wait_for_alarm(void)
{
	machine.clock = machine.alarm;
	return hspv_hart_timer(machine_cpu(HART), GUEST_PC);
}

/* The first alarm is the warning. */
static enum hspv_verdict wait_for_watchdog(void)
{
	assert_int_equal(wait_for_alarm(), HSPV_RESUME);
	return wait_for_alarm();
}

static void faults_use_up_the_limit_and_reboots_do_not(void **state)
{
	(void)state;
	boot(WATCHED);
	for (unsigned int count = 1; count <= 2; count++) {
		assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
		assert_true(comes_back());
		assert_int_equal(wait_for_watchdog(), HSPV_STOP);
		assert_logged("rt: restarting (watchdog)");
		assert_true(comes_back());
		assert_int_equal(status(HART, HSPV_CONTROL_FAULTS), count);
	}
	assert_int_equal(status(HART, HSPV_CONTROL_LAST_FAULT), HSPV_FAULT_WATCHDOG);
	assert_int_equal(status(HART, HSPV_CONTROL_FAULT_ADDRESS), GUEST_PC);
	assert_int_equal(wait_for_watchdog(), HSPV_STOP);
	assert_logged("restart limit is used up");
	assert_false(comes_back());
	assert_int_equal(machine.alarm, UINT64_MAX);
}

static void a_fault_halts_by_default(void **state)
{
	(void)state;
	boot(WITH_IMAGE "&rt { hspv,watchdog-ms = <100>; };");
	assert_int_equal(wait_for_watchdog(), HSPV_STOP);
	assert_logged("rt: halted (watchdog)");
	assert_false(comes_back());
}

static void the_guests_timer_and_the_watchdog_share_one_alarm(void **state)
{
	uint64_t deadline;

	(void)state;
	boot(WATCHED);
	deadline = machine.alarm;
	assert_int_equal(sbi(HART, TIME, 0, UINT64_MAX).error, 0);
	assert_int_equal(machine.alarm, deadline);
	assert_int_equal(sbi(HART, TIME, 0, deadline - 1000).error, 0);
	assert_int_equal(wait_for_alarm(), HSPV_RESUME);
	assert_int_equal(machine.pending, HSPV_PENDING_TIMER);
	assert_int_equal(machine.alarm, deadline);
	put(HART, HSPV_CONTROL_WATCHDOG, 0);
	assert_true(machine.alarm > deadline);
	assert_int_equal(hspv_hart_timer(machine_cpu(1), GUEST_PC), HSPV_FORWARD);
}

static bool (*fast_write)(void *context, uint64_t address, unsigned int width, uint64_t value);

static bool slow_write(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	machine.clock += 1000;
	return fast_write(context, address, width, value);
}

static void the_watchdogs_first_period_begins_after_dma_is_reopened(void **state)
{
	const struct hspv_partition *rt;

	(void)state;
	boot(WATCHED WITH_IOMMU "&uart1 { iommus = <&iommu 8>; };");
	rt = machine_cpu(HART)->partition;
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	fast_write = machine.port.write;
	machine.port.write = slow_write;
	assert_true(comes_back());
	assert_true(machine.alarm + rt->warning + 1000 > machine.clock + rt->watchdog);
}

static void load(unsigned int words)
{
	put(MANAGER, HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOAD);
	while (words--)
		put(MANAGER, HSPV_CONTROL_IMAGE_DATA, 0x7373737373737373);
	put(MANAGER, HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOADED);
}

static void stop(void)
{
	put(MANAGER, HSPV_CONTROL_COMMAND, HSPV_COMMAND_STOP);
	assert_int_equal(machine.states[HART].kicks, 1);
	assert_false(comes_back());
	assert_int_equal(status(MANAGER, HSPV_CONTROL_STATE), HSPV_STATE_HALTED);
}

static void a_manager_replaces_an_image_only_while_it_is_halted(void **state)
{
	struct hspv_entry entry = { 0 };

	(void)state;
	boot(MANAGED);
	load(2);
	assert_int_equal(image[0], 0x13);
	stop();
	assert_logged("stopped by linux");
	load(2);
	put(MANAGER, HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	assert_int_equal(hspv_hart_enter(machine_cpu(HART), &entry), HSPV_RESUME);
	assert_int_equal(ram[15], 0x73);
	assert_int_equal(status(MANAGER, HSPV_CONTROL_STARTS), 2);
}

static void an_image_that_is_too_long_never_starts(void **state)
{
	(void)state;
	boot(MANAGED);
	stop();
	load(IMAGE_SIZE / 8 + 1);
	put(MANAGER, HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	assert_int_equal(status(MANAGER, HSPV_CONTROL_IMAGE_SIZE), 0);
	assert_false(machine.states[HART].started);
}

static void only_a_manager_reaches_anothers_block(void **state)
{
	uint64_t value = HSPV_COMMAND_STOP;

	(void)state;
	boot(MANAGED "&rt { hspv,watchdog-ms = <100>; };");
	assert_false(control(HART, LINUX, HSPV_CONTROL_COMMAND, true, &value));
	assert_false(control(HART, LINUX, HSPV_CONTROL_STATE, false, &value));
	assert_false(control(HART, RT, HSPV_CONTROL_IMAGE_DATA, true, &value));
	assert_false(control(MANAGER, RT, HSPV_CONTROL_WATCHDOG, true, &value));
	assert_false(control(MANAGER, 31, HSPV_CONTROL_STATE, false, &value));
	assert_true(soc_runs(MANAGER));
	assert_int_equal(status(MANAGER, HSPV_CONTROL_DENIED), 3);
}

static void a_partition_that_needs_no_control_page_has_none(void **state)
{
	uint64_t value = 0;

	(void)state;
	boot(MANAGED);
	assert_false(control(HART, RT, HSPV_CONTROL_STATE, false, &value));
}

static void a_manager_sees_what_its_charge_has_tried(void **state)
{
	(void)state;
	boot(MANAGED);
	machine_store(HART, PLIC_BASE + 4 * first_source(LINUX), 1);
	assert_int_equal(status(MANAGER, HSPV_CONTROL_IGNORED), 1);
	assert_int_equal(status(MANAGER, HSPV_CONTROL_IMAGE_ROOM), IMAGE_SIZE);
	assert_int_equal(status(MANAGER, HSPV_CONTROL_NMIS), 0);
	assert_int_equal(status(MANAGER, HSPV_CONTROL_COMMAND), 0);
}

static void a_restart_leaves_other_contexts_as_they_are(void **state)
{
	unsigned int context;

	(void)state;
	boot(WITH_IMAGE);
	context = machine_cpu(1)->hart->context;
	machine.plic.enabled[context][first_source(LINUX)] = true;
	machine.plic.threshold[context] = 2;
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	assert_true(comes_back());
	assert_true(machine.plic.enabled[context][first_source(LINUX)]);
	assert_int_equal(machine.plic.threshold[context], 2);
}

static void a_bad_image_is_not_entered(void **state)
{
	struct hspv_entry entry = { 0 };

	(void)state;
	boot(MANAGED);
	stop();
	load(2);
	memset(image, 0, sizeof(image));
	put(MANAGER, HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	assert_int_equal(hspv_hart_enter(machine_cpu(HART), &entry), HSPV_STOP);
	assert_logged("rt: halted (its image is empty)");
	assert_int_equal(status(MANAGER, HSPV_CONTROL_LAST_FAULT), HSPV_FAULT_START);
}

static void a_restart_opens_dma_again_and_forgets_only_its_own_violations(void **state)
{
	(void)state;
	boot(WITH_IMAGE WITH_IOMMU
	     "&uart1 { iommus = <&iommu 8>; }; &rtc { iommus = <&iommu 9>; };");
	assert_false(fake_iommu_transfer(&soc.iommu, 8, IMAGE_BASE, true));
	assert_false(fake_iommu_transfer(&soc.iommu, 9, RT_BASE, true));
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	assert_int_equal(fake_iommu_rights(&soc.iommu, 8, RT_BASE), 0);
	assert_true(comes_back());
	(void)soc_serve();
	assert_true(soc_runs(HART) && !soc_runs(1));
	assert_int_equal(fake_iommu_rights(&soc.iommu, 8, RT_BASE), HSPV_RW);
}

#define WITH_DMA WITH_IOMMU "&uart1 { iommus = <&iommu 8>; };"
#define COMMAND_QUEUE_TAIL 0x24

static enum hspv_verdict enter_again(void)
{
	struct hspv_entry entry = { 0 };

	hspv_hart_leave(machine_cpu(HART));
	machine.states[HART].started = false;
	hspv_hart_stopped(machine_cpu(HART));
	assert_true(machine.states[HART].started);
	return hspv_hart_enter(machine_cpu(HART), &entry);
}

static void a_partition_whose_dma_cannot_be_blocked_stays_halted(void **state)
{
	(void)state;
	boot(MANAGED WITH_DMA);
	memset(ram, 0, sizeof(ram));
	soc.iommu.deaf = COMMAND_QUEUE_TAIL;
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	assert_int_equal(enter_again(), HSPV_STOP);
	assert_logged("rt: halted (its DMA cannot be blocked)");
	assert_false(comes_back());
	assert_int_equal(ram[0], 0);
	assert_int_equal(status(MANAGER, HSPV_CONTROL_STATE), HSPV_STATE_HALTED);
}

static bool refuses_to_open(const struct hspv_dma_unit *unit, const struct hspv_dma_master *master,
			    bool open)
{
	return !open && hspv_riscv_iommu.set_open(unit, master, false);
}

static void a_partition_whose_dma_cannot_be_opened_is_not_entered(void **state)
{
	static struct hspv_dma_driver driver;

	(void)state;
	boot(WITH_IMAGE WITH_DMA);
	driver = hspv_riscv_iommu;
	driver.set_open = refuses_to_open;
	soc.t->plan.filters->driver = &driver;
	assert_int_equal(sbi(HART, SRST, 0, 1, 0).verdict, HSPV_STOP);
	assert_int_equal(enter_again(), HSPV_STOP);
	assert_logged("rt: halted (its DMA cannot be opened)");
	assert_false(comes_back());
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(a_reboot_reloads_the_image),
		soc_test(a_shutdown_halts),
		soc_test(a_reboot_with_no_image_halts_and_says_why),
		soc_test(a_restart_completes_its_own_claims_only),
		soc_test(a_restart_drops_an_nmi_that_was_latched),
		soc_test(faults_use_up_the_limit_and_reboots_do_not),
		soc_test(a_fault_halts_by_default),
		soc_test(the_watchdogs_first_period_begins_after_dma_is_reopened),
		soc_test(the_guests_timer_and_the_watchdog_share_one_alarm),
		soc_test(a_manager_replaces_an_image_only_while_it_is_halted),
		soc_test(an_image_that_is_too_long_never_starts),
		soc_test(only_a_manager_reaches_anothers_block),
		soc_test(a_partition_that_needs_no_control_page_has_none),
		soc_test(a_manager_sees_what_its_charge_has_tried),
		soc_test(a_restart_leaves_other_contexts_as_they_are),
		soc_test(a_bad_image_is_not_entered),
		soc_test(a_partition_whose_dma_cannot_be_blocked_stays_halted),
		soc_test(a_partition_whose_dma_cannot_be_opened_is_not_entered),
		soc_test(a_restart_opens_dma_again_and_forgets_only_its_own_violations),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
