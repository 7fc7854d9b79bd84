/* SPDX-License-Identifier: BSD-2-Clause */
#include "emulator.h"

#include <inttypes.h>
#include <libfdt.h>

#include "base/set.h"
#include "board.h"
#include "host.h"

#define MAX_UARTS 5

static const struct model {
	const char *compatible, *name;
	bool configurable; /* Its harts and some devices are QEMU's options. */
	uint64_t min_harts, max_harts;
	/* If RAM is in two parts: the size of the first, and the base of the rest. */
	uint64_t low_size, high_base, min_ram;
	uint64_t uarts[MAX_UARTS];
} models[] = {
	{ .compatible = "riscv-virtio",
	  .name = "virt",
	  .configurable = true,
	  .min_harts = 1,
	  .max_harts = 512,
	  .uarts = { 0x10000000 } },
	{ .compatible = "sifive,hifive-unleashed-a00",
	  .name = "sifive_u",
	  .min_harts = 2,
	  .max_harts = 5,
	  .uarts = { 0x10010000, 0x10011000 } },
	{ .compatible = "microchip,mpfs-icicle-kit",
	  .name = "microchip-icicle-kit",
	  .min_harts = 5,
	  .max_harts = 5,
	  .low_size = GIB,
	  .high_base = 64 * GIB,
	  .min_ram = 2 * GIB,
	  .uarts = { 0x20000000, 0x20100000, 0x20102000, 0x20104000, 0x20106000 } },
};

static const struct model *find_model(const void *tree)
{
	for (size_t i = 0; i < COUNT(models); i++)
		if (!fdt_node_check_compatible(tree, 0, models[i].compatible))
			return &models[i];
	die("QEMU has no machine for %s (%s); `run` supports virt, sifive_u (HiFive Unleashed) "
	    "and microchip-icicle-kit",
	    board_model(tree), board_string(tree, 0, "compatible"));
}

void emulator_check_board(const void *tree)
{
	(void)find_model(tree);
}

static uint64_t ram_size(const struct model *model, const void *tree)
{
	struct hspv_range banks[HSPV_MAX_BANKS];
	uint64_t size = model->min_ram;

	for (size_t i = 0, count = board_banks(tree, banks); i < count; i++) {
		uint64_t needed = banks[i].end - QEMU_RAM_BASE;

		if (model->high_base && banks[i].base >= model->high_base)
			needed = model->low_size + banks[i].end - model->high_base;
		else if (banks[i].base < QEMU_RAM_BASE ||
			 (model->low_size && needed > model->low_size))
			die("QEMU's %s has no RAM at " HSPV_RANGE_FORMAT, model->name,
			    HSPV_RANGE_ARGS(banks[i]));
		if (needed > size)
			size = needed;
	}
	return size + -size % MIB;
}

/* QEMU puts the tree on the last 2 MiB boundary that leaves it room below @end. */
static struct hspv_range tree_below(uint64_t end, const void *tree)
{
	return (struct hspv_range){ (end - fdt_totalsize(tree)) & ~(2 * MIB - 1), end };
}

static bool has_extension(const void *tree, const char *name)
{
	static const char type[] = "cpu";
	int hart = fdt_node_offset_by_prop_value(tree, -1, "device_type", type, sizeof(type));

	return fdt_stringlist_search(tree, hart, "riscv,isa-extensions", name) >= 0;
}

static const char *virt_cpu(const void *tree, bool has_imsic)
{
	bool hypervisor = has_extension(tree, "h");

	if (!has_extension(tree, "v"))
		return hypervisor ? "rv64" : "rv64,h=false";
	/* An IMSIC gives any CPU Smaia, but not Smstateen. */
	if (has_extension(tree, "smaia") && (!has_imsic || has_extension(tree, "smstateen")))
		return hypervisor ? "max" : "max,h=false";
	return hypervisor ? "rv64,v=true" : "rv64,h=false,v=true";
}

/* QEMU takes any tree with -dtb, and does not build the machine after it. */
static void configure_virt(struct emulator *machine, const void *tree, const struct hspv_aia *aia)
{
	static const char *const iommus[][2] = { { "riscv,pci-iommu", "riscv-iommu-pci" },
						 { "virtio,pci-iommu", "virtio-iommu-pci" } };

	machine->cpu = virt_cpu(tree, aia && aia->files);
	machine->aia = !aia ? "none" : aia->files ? "aplic-imsic" : "aplic";
	machine->aia_guests = aia ? (unsigned int)(aia->file_size / HSPV_PAGE_SIZE) - 1 : 0;
	/* Beside an IMSIC, the ACLINT is only a timer. */
	machine->has_aclint = fdt_node_offset_by_compatible(tree, -1, "riscv,aclint-mswi") >= 0 ||
			      fdt_node_offset_by_compatible(tree, -1, "riscv,aclint-mtimer") >= 0;
	machine->has_iommu = fdt_node_offset_by_compatible(tree, -1, "riscv,iommu") >= 0;
	for (size_t i = 0; i < COUNT(iommus); i++) {
		int size = 0, node = fdt_node_offset_by_compatible(tree, -1, iommus[i][0]);
		const fdt32_t *reg = fdt_getprop(tree, node, "reg", &size);

		if (!reg || size < (int)sizeof(*reg))
			continue;
		machine->card = iommus[i][1];
		machine->card_address = (uint8_t)(fdt32_ld(reg) >> 8);
	}
}

struct emulator emulator_for(const void *tree, const struct hspv_plan *plan)
{
	const struct model *model = find_model(tree);
	struct emulator machine = {
		.name = model->name,
		.harts = model->min_harts,
		.ram_size = ram_size(model, tree),
	};
	uint64_t end = QEMU_RAM_BASE + (model->low_size ? model->low_size : machine.ram_size);

	for (uint32_t i = 0; i < plan->hart_count; i++)
		if (plan->harts[i].id >= machine.harts)
			machine.harts = plan->harts[i].id + 1;
	if (machine.harts > model->max_harts)
		die("QEMU's %s has no hart %" PRIu64, model->name, machine.harts - 1);
	if (plan->firmware.base != QEMU_RAM_BASE)
		die("QEMU's %s starts its firmware at 0x%" PRIx64 ", not at 0x%" PRIx64,
		    model->name, QEMU_RAM_BASE, plan->firmware.base);
	for (unsigned int i = 0; i < MAX_UARTS && model->uarts[i]; i++)
		if (model->uarts[i] == plan->console.base)
			machine.console = i;
	if (model->configurable)
		configure_virt(&machine, tree, plan->aia);
	machine.boot_tree[0] = tree_below(end, tree);
	machine.boot_tree[1] = tree_below(end < 3 * GIB ? end : 3 * GIB, tree);
	return machine;
}
