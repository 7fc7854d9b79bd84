/* SPDX-License-Identifier: BSD-2-Clause */
#include "aia.h"

#include "harts.h"
#include "support/fake_aia.h"

#define WORD 2
#define DOMAIN_SIZE 0x8000U
#define APLIC 0x0d010000UL
#define FILES 0x28000000UL

static struct fake_aia hw;

/* The machine domain, and then the supervisor's. */
static bool access_domains(void *state, uint64_t offset, unsigned int width, bool store,
			   uint64_t *value)
{
	enum fake_level level = offset < DOMAIN_SIZE ? LEVEL_M : LEVEL_S;

	if (store)
		fake_aplic_write(state, level, offset % DOMAIN_SIZE, (uint32_t)*value);
	else
		*value = fake_aplic_read(state, level, offset % DOMAIN_SIZE);
	return width == 4;
}

static bool access_files(void *state, uint64_t offset, unsigned int width, bool store,
			 uint64_t *value)
{
	return store && width == 4 && fake_imsic_write(state, FILES + offset, (uint32_t)*value);
}

static void listen_to_none(void *context, uint64_t identities)
{
	(void)context, (void)identities;
}

static void clear_file(void *context)
{
	(void)context;
	scheduler_preempt();
	*hw.imsics[scheduler_hart()].files = (struct fake_file){ 0 };
}

static void add_aia(bool msi)
{
	static const struct hspv_imsic_port port = { NULL, listen_to_none, clear_file };
	static const uint16_t none[2], carriers[2] = { LINK_SOURCE(0), LINK_SOURCE(1) };
	static const uint8_t modes[FAKE_PLIC_SOURCES + 1];
	static uint64_t files[MACHINE_HARTS];
	static struct hspv_aia aia;

	aia = (struct hspv_aia){ .machine_domain = APLIC - DOMAIN_SIZE,
				 .delegated = { [2] = 3U << LINK_SOURCE(0) % 32 },
				 .modes = modes,
				 .carriers = msi ? none : carriers,
				 .files = msi ? files : NULL,
				 .file_size = 0x1000,
				 .msi_config = { 0, 3U << 12, FILES >> 12, 0 } };
	hw = (struct fake_aia){ .source_count = FAKE_PLIC_SOURCES, .msi = msi };
	for (uint16_t id = 0; id < MACHINE_HARTS; id++) {
		machine.harts[id].context = machine.harts[id].machine_context = id;
		machine.harts[id].monitor = false;
		files[id] = hw.imsics[id].address[LEVEL_S] = FILES + 0x1000UL * id;
	}
	machine.plan.aia = &aia;
	machine.plan.plic = (struct hspv_plic){ .range = { APLIC, APLIC + DOMAIN_SIZE },
						.source_count = FAKE_PLIC_SOURCES };
	machine.plan.filter_count = 0;
	machine.port.imsic = &port;
	machine_attach(aia.machine_domain, 2UL * DOMAIN_SIZE, access_domains, &hw);
	machine_attach(FILES, 0x1000UL * MACHINE_HARTS, access_files, &hw);
}

void aia_in_direct_mode(void)
{
	add_aia(false);
}

void aia_in_msi_mode(void)
{
	add_aia(true);
}

void aia_guest_listen(uint32_t source)
{
	hw.imsics[scheduler_hart()].files->enabled[1] = true;
	guest_store(APLIC + REG_IDC(scheduler_hart()) + REG_IDELIVERY, WORD, 1);
	guest_store(APLIC + REG_CLRIENUM, WORD, source);
	guest_store(APLIC + REG_SOURCECFG(source), WORD, SM_RISING);
	guest_store(APLIC + REG_TARGET(source), WORD, scheduler_hart() << 18 | 1);
	guest_store(APLIC + REG_DOMAINCFG, WORD, CFG_ENABLED);
	guest_store(APLIC + REG_SETIENUM, WORD, source);
}

bool aia_guest_claim(void)
{
	if (hw.msi)
		return fake_file_claim(hw.imsics[scheduler_hart()].files);
	return fake_aplic_notifies(&hw, LEVEL_S, scheduler_hart()) &&
	       guest_load(APLIC + REG_IDC(scheduler_hart()) + REG_CLAIMI, WORD);
}
