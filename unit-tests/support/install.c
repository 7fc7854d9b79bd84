/* SPDX-License-Identifier: BSD-2-Clause */
#include "support/install.h"

#include "base/sha256.h"

#define REGION_BASE 0x91000000UL

struct install install;

static void *map_memory(void *context, uint64_t address, uint64_t size)
{
	void (*hook)(void) = install.before_copy;

	(void)context;
	if (address == REGION_BASE) {
		assert_true(size <= INSTALL_ROOM);
		return install.region;
	}
	assert_true(address >= RT_BASE && address + size <= RT_BASE + INSTALL_ROOM);
	install.before_copy = NULL;
	if (hook)
		hook();
	return install.ram + (address - RT_BASE);
}

void install_plan(const char *change, const void *first, size_t size)
{
	static char source[SOURCE_SIZE];
	struct fake_device everything = machine.bus[--machine.device_count];

	machine_attach(REGION_BASE, INSTALL_ROOM, machine_storage, install.region);
	machine.bus[machine.device_count++] = everything;
	machine.port.map = map_memory;
	install = (struct install){ 0 };
	memcpy(install.region, first, size);
	source[0] = '\0';
	source_add(source, "&config { %s }; &rt { hspv,image = <&image>; };",
		   REGION("image", "base = <0 0x91000000>; hspv,size = <0 0x2000>;"));
	source_add(source, "&linux { hspv,manages = <&rt>; }; %s", change);
	soc_plan(source);
}

static bool enter_if_started(void)
{
	struct hspv_entry entry = { 0 };

	if (!machine.states[INSTALL_TARGET].started)
		return false;
	return hspv_hart_enter(machine_cpu(INSTALL_TARGET), &entry) == HSPV_RESUME;
}

bool install_settle(void)
{
	hspv_hart_leave(machine_cpu(INSTALL_TARGET));
	machine.states[INSTALL_TARGET].started = false;
	hspv_hart_stopped(machine_cpu(INSTALL_TARGET));
	return enter_if_started();
}

bool install_power_on(void)
{
	struct hspv_entry entry = { 0 };

	assert_true(soc_apply());
	hspv_runtime_start(machine_cpu(INSTALL_MANAGER));
	assert_int_equal(hspv_hart_enter(machine_cpu(INSTALL_MANAGER), &entry), HSPV_RESUME);
	return enter_if_started() || install_settle();
}

static uint64_t access_block(uint64_t offset, bool store, uint64_t value)
{
	uint64_t block = soc.t->plan.control.base + RT * HSPV_CONTROL_STRIDE;

	assert_true(soc_access(INSTALL_MANAGER, block + offset, 8, store, &value));
	return value;
}

uint64_t install_get(uint64_t offset)
{
	return access_block(offset, false, 0);
}

void install_put(uint64_t offset, uint64_t value)
{
	access_block(offset, true, value);
}

uint64_t install_item(uint64_t number)
{
	install_put(HSPV_CONTROL_ITEM, number);
	return install_get(HSPV_CONTROL_ITEM);
}

void install_stop(void)
{
	if (install_get(HSPV_CONTROL_STATE) == HSPV_STATE_HALTED)
		return;
	install_put(HSPV_CONTROL_COMMAND, HSPV_COMMAND_STOP);
	assert_false(install_settle());
}

void install_write(const void *image, size_t size)
{
	install_put(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOAD);
	for (size_t done = 0; done < size; done += 8) {
		uint64_t word = 0;

		memcpy(&word, (const uint8_t *)image + done, HSPV_MIN(size - done, sizeof(word)));
		install_put(HSPV_CONTROL_IMAGE_DATA, word);
	}
}

bool install_start(void)
{
	memset(install.ram, 0, sizeof(install.ram));
	install_put(HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	return machine.states[INSTALL_TARGET].started && (enter_if_started() || install_settle());
}

bool install_image(const void *image, size_t size)
{
	install_stop();
	install_write(image, size);
	install_put(HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOADED);
	return install_start();
}

void assert_installed(const void *code, size_t size)
{
	uint64_t digest[HSPV_SHA256_SIZE / 8];

	assert_int_equal(install_get(HSPV_CONTROL_STATE), HSPV_STATE_RUNNING);
	assert_memory_equal(install.ram, code, size);
	hspv_sha256(code, size, (uint8_t *)digest);
	for (unsigned int i = 0; i < HSPV_COUNT(digest); i++)
		assert_int_equal(install_item(HSPV_ITEM(HSPV_ITEM_DIGEST, 0, i)), digest[i]);
}
