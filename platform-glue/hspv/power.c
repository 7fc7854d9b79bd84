/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Keeps every hart powered, on a SoC with a power controller (an HSM device). A stopped hart has to
 * run the firmware, and a suspended one to keep its watchdog. So the controller turns the harts on
 * at boot and is never used again, and OpenSBI gets a device that can turn nothing off.
 *
 * Some drivers appear only in final_init, after planning. A hart that is off until then delays the
 * boot by a second, and is taken to be like the others.
 */
#include <sbi/sbi_error.h>
#include <sbi/sbi_hsm.h>
#include <sbi/sbi_init.h>
#include <sbi/sbi_timer.h>

#include "glue.h"

#define POWER_ON_MS 1000

__typeof__(sbi_hsm_set_device) __real_sbi_hsm_set_device, __wrap_sbi_hsm_set_device;

static const struct sbi_hsm_device *controller; /* The SoC's own device. */
/*
 * turn_harts_on(), from when a controller registers until it has run. It is a pointer so that the
 * linker drops that code from a firmware with no HSM driver.
 */
static void (*pending)(void);

/* Whether the hart has entered OpenSBI. It then waits for its first start, and an IPI wakes it. */
static bool has_arrived(u32 index)
{
	return sbi_entry_count(index);
}

static bool all_have_arrived(void *unused)
{
	for (u32 index = 0; index < platform.hart_count; index++)
		if (!has_arrived(index))
			return false;
	return true;
}

/* OpenSBI calls this for a hart's first start, and sends an IPI itself for the later ones. */
static int start_first_time(u32 hartid, ulong address)
{
	u32 index = sbi_hartid_to_hartindex(hartid);

	if (!has_arrived(index))
		return SBI_EFAIL;
	glue_send_ipi(index);
	return 0;
}

static void turn_harts_on(void)
{
	/* An error says little: the hart may have been awake, and on its way. */
	for (u32 index = 0; controller->hart_start && index < platform.hart_count; index++)
		if (!has_arrived(index))
			(void)controller->hart_start(sbi_hartindex_to_hartid(index),
						     sbi_scratch_thishart_ptr()->warmboot_addr);
	pending = NULL;
	if (sbi_timer_get_device())
		(void)sbi_timer_waitms_until(all_have_arrived, NULL, POWER_ON_MS);
}

/* OpenSBI must never see hart_stop: from 1.8 a waiting hart calls it as soon as it is there. */
void __wrap_sbi_hsm_set_device(const struct sbi_hsm_device *device)
{
	static const struct sbi_hsm_device always_on = { .name = "hspv",
							 .hart_start = start_first_time };

	if (hspv_glue.size && device && !sbi_hsm_get_device()) {
		controller = device;
		pending = turn_harts_on;
		device = &always_on;
	}
	__real_sbi_hsm_set_device(device);
}

void glue_power_harts_on(void)
{
	if (pending)
		pending();
}
