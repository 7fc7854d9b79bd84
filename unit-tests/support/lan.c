/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/lan.h"

#include "core/module.h"
#include "core/virq.h"

extern const struct hspv_module_ops hspv_network_module;

struct lan lan;

static _Alignas(16) uint8_t rt_bytes[LAN_SHARED - LAN_RT_MORE], linux_bytes[LAN_RAM_SIZE];

static void *map(void *context, uint64_t address, uint64_t size)
{
	static const struct hspv_range rt = { LAN_RT_MORE, LAN_SHARED },
				       backed = { LAN_LINUX_RAM, LAN_LINUX_RAM + LAN_RAM_SIZE };
	struct hspv_range range = { address, address + HSPV_MAX(size, 1) };
	bool for_rt = machine.trapped == lan.ends[RT].hart;
	void (*meanwhile)(void) = lan.meanwhile;

	(void)context;
	if (meanwhile) {
		lan.meanwhile = NULL;
		meanwhile();
		machine.trapped = lan.ends[for_rt ? RT : LINUX].hart;
	}
	assert_true(range.base < range.end);
	if (for_rt) {
		assert_true(hspv_range_contains(rt, range));
		return rt_bytes + (address - rt.base);
	}
	assert_true(range.base >= soc.t->plan.firmware.end && range.end <= 0xc0000000);
	assert_false(hspv_range_overlaps(range, (struct hspv_range){ rt.base, rt.end + 0x1000 }));
	return hspv_range_contains(backed, range) ? linux_bytes + (address - backed.base) : NULL;
}

void lan_boot(const char *source)
{
	soc_boot(source);
	machine.port.map = map;
	lan.meanwhile = NULL;
	lan.ends[RT] = (struct driver){
		.hart = 3, .ram = RT_BASE, .bytes = rt_bytes + (RT_BASE - LAN_RT_MORE), .size = 64
	};
	lan.ends[LINUX] = (struct driver){
		.hart = 1, .ram = LAN_LINUX_RAM, .bytes = linux_bytes, .size = 64
	};
	hspv_for_each(end, soc.t->plan.ends, soc.t->plan.end_count)
		if (end->kind == HSPV_CHANNEL_NETWORK && !lan.ends[end->owner].device)
			lan.ends[end->owner].device = end->base;
}

void lan_start(const char *source)
{
	lan_boot(source);
	hspv_for_each(driver, lan.ends, 2)
		driver_start(driver, ALL_FEATURES);
	for (unsigned int end = RT; end <= LINUX; end++) {
		driver_serve(&lan.ends[end]);
		assert_true(lan_carrier(end));
	}
}

bool lan_line(unsigned int end)
{
	return machine.runtime->guests[end].virqs->level;
}

bool lan_carrier(unsigned int end)
{
	return driver_load(&lan.ends[end], VIRTIO_CONFIG + 4) >> 16;
}

/* On the peer's hart, as a manager's would do it. */
void lan_disconnect(unsigned int end)
{
	assert_null(hspv_network_module.disconnect(
		machine_cpu(lan.ends[!end].hart),
		hspv_module_state(machine.runtime, &hspv_network_module), (uint8_t)end));
}

void lan_connect(unsigned int end)
{
	assert_null(hspv_network_module.connect(
		machine_cpu(lan.ends[end].hart),
		hspv_module_state(machine.runtime, &hspv_network_module)));
}
