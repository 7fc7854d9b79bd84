/* SPDX-License-Identifier: BSD-2-Clause */
#include "header_interrupts.h"

#include <libfdt.h>

#include "board.h"
#include "describe.h"
#include "drivers/aia/registers.h"
#include "drivers/plic/registers.h"
#include "macros.h"

static void write_context(FILE *out, const char *name, uint64_t plic, uint16_t context)
{
	uint64_t page = plic + hspv_plic_context(context);

	define_number(out, name, "PLIC_CONTEXT", context);
	define_address(out, name, "PLIC_ENABLE", plic + hspv_plic_enable(context));
	define_address(out, name, "PLIC_THRESHOLD", page + HSPV_PLIC_THRESHOLD);
	define_address(out, name, "PLIC_CLAIM", page + HSPV_PLIC_CLAIM);
}

static void write_idc(FILE *out, const char *name, uint64_t idc)
{
	define_address(out, name, "APLIC_IDELIVERY", idc + HSPV_IDC_DELIVERY);
	define_address(out, name, "APLIC_IFORCE", idc + HSPV_IDC_FORCE);
	define_address(out, name, "APLIC_ITHRESHOLD", idc + HSPV_IDC_THRESHOLD);
	define_address(out, name, "APLIC_TOPI", idc + HSPV_IDC_TOPI);
	define_address(out, name, "APLIC_CLAIMI", idc + HSPV_IDC_CLAIMI);
}

void header_write_receiver(FILE *out, const struct layout *layout, const char *name,
			   const struct hspv_hart *hart)
{
	const struct hspv_plan *plan = layout->plan;
	uint16_t context = hspv_guest_context(layout->partition, hart);

	if (context == HSPV_NO_CONTEXT)
		return;
	if (!plan->aia) {
		write_context(out, name, plan->plic.range.base, context);
		return;
	}
	define_number(out, name, "APLIC_INDEX", context);
	if (plan->aia->files)
		define_address(out, name, "IMSIC_FILE", hart_receiver(plan, hart).base);
	else
		write_idc(out, name, hart_receiver(plan, hart).base);
}

static void write_plic(FILE *out, uint64_t base)
{
	fputs("\n/* The PLIC, and the sources that this partition owns. */\n", out);
	define_address(out, "PLIC", "BASE", base);
	fputs("#define HSPV_PLIC_PRIORITY(source) (HSPV_PLIC_BASE + 4 * (source))\n", out);
}

static void write_imsic(FILE *out, const struct layout *layout)
{
	const void *tree = layout->partition->tree;
	int node = fdt_node_offset_by_compatible(tree, -1, "riscv,imsics");

	define_address(out, "APLIC", "SETIPNUM_LE",
		       layout->plan->plic.range.base + HSPV_APLIC_SETIPNUM_LE);
	define_address(out, "APLIC", "GENMSI", layout->plan->plic.range.base + HSPV_APLIC_GENMSI);
	define_number(out, "IMSIC", "IDENTITIES", board_u32(tree, node, "riscv,num-ids", 0));
}

static void write_aplic(FILE *out, const struct layout *layout)
{
	static const struct {
		const char *name;
		uint32_t offset;
	} words[] = { { "SETIP", HSPV_APLIC_SETIP },
		      { "IN_CLRIP", HSPV_APLIC_CLRIP },
		      { "SETIE", HSPV_APLIC_SETIE },
		      { "CLRIE", HSPV_APLIC_CLRIE } };
	uint64_t base = layout->plan->plic.range.base;
	bool msi = layout->plan->aia->files;

	fprintf(out, "\n/* The %s, and the sources that this partition owns. */\n",
		controller_name(layout->plan));
	define_address(out, "APLIC", "BASE", base);
	define_number(out, "APLIC", "MSI", msi);
	define_address(out, "APLIC", "DOMAINCFG", base + HSPV_APLIC_DOMAINCFG);
	define_address(out, "APLIC", "DOMAINCFG_ON",
		       HSPV_DOMAIN_ENABLED | (msi ? HSPV_DOMAIN_MSI : 0));
	fprintf(out,
		"#define HSPV_APLIC_SOURCECFG(source) (HSPV_APLIC_BASE + 4 * (source))\n"
		"#define HSPV_APLIC_TARGET(source) (HSPV_APLIC_BASE + 0x%x + 4 * (source))\n"
		"#define HSPV_APLIC_TARGET_VALUE(index, %s) ((index) << %d | (%s))\n",
		HSPV_APLIC_GENMSI, msi ? "identity" : "priority", HSPV_TARGET_HART_SHIFT,
		msi ? "identity" : "priority");
	for (size_t i = 0; i < COUNT(words); i++)
		fprintf(out,
			"#define HSPV_APLIC_%s(source) (HSPV_APLIC_BASE + 0x%x + (source) / 32 * "
			"4)\n",
			words[i].name, words[i].offset);
	define_address(out, "APLIC", "SETIPNUM", base + HSPV_APLIC_SETIP + HSPV_APLIC_NUMBER);
	define_address(out, "APLIC", "CLRIPNUM", base + HSPV_APLIC_CLRIP + HSPV_APLIC_NUMBER);
	define_address(out, "APLIC", "SETIENUM", base + HSPV_APLIC_SETIE + HSPV_APLIC_NUMBER);
	define_address(out, "APLIC", "CLRIENUM", base + HSPV_APLIC_CLRIE + HSPV_APLIC_NUMBER);
	if (msi)
		write_imsic(out, layout);
}

/* The plan's mode for a borrowed number is that of the neighbour's device. */
uint8_t header_source_mode(const struct layout *layout, unsigned int source)
{
	return end_with_source(layout->plan, layout->owner, source)
		       ? HSPV_SOURCE_RISING
		       : layout->plan->aia->modes[source];
}

/* Defines the list of the partition's sources, or of their @modes, and returns its length. */
static unsigned int write_sources(FILE *out, const struct layout *layout, bool modes)
{
	unsigned int count = 0;

	fputs(modes ? "#define HSPV_SOURCE_MODES" : "#define HSPV_SOURCES", out);
	/* A channel's source may be a number that the controller has for another partition. */
	for (unsigned int source = 1; source < HSPV_MAX_SOURCES; source++)
		if (hspv_partition_has_source(layout->partition, source) ||
		    end_with_source(layout->plan, layout->owner, source))
			fprintf(out, "%s %u", count++ ? "," : "",
				modes ? header_source_mode(layout, source) : source);
	fputc('\n', out);
	return count;
}

void header_write_interrupts(FILE *out, const struct layout *layout)
{
	if (layout->plan->aia)
		write_aplic(out, layout);
	else
		write_plic(out, layout->plan->plic.range.base);
	define_number(out, "SOURCE", "COUNT", write_sources(out, layout, false));
	if (layout->plan->aia)
		(void)write_sources(out, layout, true);
}
