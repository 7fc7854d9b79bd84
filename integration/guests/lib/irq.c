/* SPDX-License-Identifier: BSD-2-Clause */
#include "irq.h"

#include "drivers/aia/registers.h"
#include "drivers/plic/registers.h"

#define EIDELIVERY 0x70UL
#define EITHRESHOLD 0x72UL
#define EIE0 0xc0UL
#define IDENTITIES 64
#define TRIGGER_RISING 1

static struct tree_irqchip chip;
static struct tree_device devices[IDENTITIES]; /* By identity. */

bool irq_init(const void *tree, unsigned long hart)
{
	for (size_t i = 0; i < IDENTITIES; i++)
		devices[i].source = 0;
	chip.kind = TREE_PLIC;
	return tree_find_plic(tree, hart, &chip.base, &chip.index) ||
	       tree_find_aplic(tree, hart, &chip);
}

bool irq_counts_down(void)
{
	return chip.kind != TREE_PLIC;
}

/* The CSRs are siselect and sireg. */
static void set_in_file(unsigned long select, unsigned long value)
{
	csr_write(0x150, select);
	csr_write(0x151, value);
}

void irq_enable(const struct tree_device *device, uint32_t priority)
{
	uint32_t source = device->source;

	if (chip.kind == TREE_PLIC) {
		uintptr_t word = chip.base + hspv_plic_enable(chip.index) + 4UL * (source / 32);

		write32(chip.base + 4UL * source, priority);
		write32(word, read32(word) | 1U << source % 32);
		return;
	}
	while (devices[priority].source)
		priority++;
	devices[priority].source = source;
	devices[priority].trigger = device->trigger;
	write32(chip.base + hspv_aplic_sourcecfg(source),
		device->trigger == TRIGGER_RISING ? HSPV_SOURCE_RISING : HSPV_SOURCE_HIGH);
	write32(chip.base + hspv_aplic_target(source),
		chip.index << HSPV_TARGET_HART_SHIFT | priority);
	write32(chip.base + HSPV_APLIC_SETIE + HSPV_APLIC_NUMBER, source);
}

uint32_t irq_priority(uint32_t source)
{
	if (chip.kind == TREE_PLIC)
		return read32(chip.base + 4UL * source);
	return read32(chip.base + hspv_aplic_target(source)) & HSPV_TARGET_IDENTITY;
}

void irq_open(uint32_t threshold)
{
	if (chip.kind == TREE_PLIC) {
		write32(chip.base + hspv_plic_context(chip.index) + HSPV_PLIC_THRESHOLD, threshold);
	} else if (chip.kind == TREE_APLIC_DIRECT) {
		write32(chip.base + hspv_aplic_idc(chip.index) + HSPV_IDC_THRESHOLD, 0);
		write32(chip.base + hspv_aplic_idc(chip.index) + HSPV_IDC_DELIVERY, 1);
		write32(chip.base + HSPV_APLIC_DOMAINCFG, HSPV_DOMAIN_ENABLED);
	} else {
		set_in_file(EIE0, ~0UL);
		set_in_file(EITHRESHOLD, 0);
		set_in_file(EIDELIVERY, 1);
		write32(chip.base + HSPV_APLIC_DOMAINCFG, HSPV_DOMAIN_ENABLED | HSPV_DOMAIN_MSI);
	}
}

uint32_t irq_claim(void)
{
	unsigned long identity;

	if (chip.kind == TREE_PLIC)
		return read32(chip.base + hspv_plic_context(chip.index) + HSPV_PLIC_CLAIM);
	if (chip.kind == TREE_APLIC_DIRECT)
		return read32(chip.base + hspv_aplic_idc(chip.index) + HSPV_IDC_CLAIMI) >>
		       HSPV_TOPI_SHIFT;
	__asm__ volatile("csrrw %0, 0x15c, zero" : "=r"(identity) : : "memory"); /* stopei */
	identity >>= HSPV_TOPI_SHIFT;
	/* An identity that no source has is given as a source that does not exist. */
	if (identity && (identity >= IDENTITIES || !devices[identity].source))
		return UINT32_MAX;
	return devices[identity].source;
}

void irq_complete(uint32_t source)
{
	if (chip.kind == TREE_PLIC)
		write32(chip.base + hspv_plic_context(chip.index) + HSPV_PLIC_CLAIM, source);
	for (size_t i = 0; chip.kind == TREE_APLIC_MSI && i < IDENTITIES; i++)
		if (devices[i].source == source && devices[i].trigger != TRIGGER_RISING)
			write32(chip.base + HSPV_APLIC_SETIPNUM_LE, source);
}
