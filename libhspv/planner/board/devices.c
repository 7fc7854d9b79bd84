/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the board's devices, and tells what kind each is. */
#include "planner/board/board.h"

/*
 * Besides these, whatever interrupts a hart directly is the firmware's: timers, IPI devices. The
 * last three are power controllers, which set where a hart starts in M-mode.
 */
#define FIRMWARE_COMPATIBLE                                                                        \
	"riscv,aplic riscv,iommu cache *-ccache sifive,ccache* riscv,debug-013 "                   \
	"riscv,rpmi-shmem-mbox sifive,tmc0 andestech,atcsmu"

/* No property marks every DMA master, so they are known by their names or by these properties. */
#define DMA_NAMES                                                                                  \
	"ethernet* mmc* sdhci* sdio* usb@* pci* dma* crypto* gpu* vpu* npu* isp* mixer* sata* "    \
	"display* video* jpeg* virtio* fw-cfg*"
#define DMA_PROPERTIES "#dma-cells dma-coherent dma-noncoherent iommus iommu-map"

/* Devices that do nothing but reset or power off the machine. */
#define RESET_COMPATIBLE "sifive,test0 sifive,test1 ucb,htif0"

/* Takes @node for the interrupt controller, if @driver knows it. There may be only one. */
static void find_irqchip(struct hspv_planner *p, struct hspv_node *node,
			 const struct hspv_irqchip_plan_ops *driver)
{
	if (node->role != HSPV_ROLE_OTHER || !hspv_prop(node, driver->last_source) ||
	    !hspv_node_compatible(node, driver->compatible) || !hspv_node_okay(node) ||
	    (driver->not_with && hspv_prop(node, driver->not_with)))
		return;
	if (p->irqchip) {
		hspv_diagnose(p, HSPV_UNSUPPORTED_BOARD, node, "compatible",
			      "a second PLIC or APLIC is unsupported" HSPV_REMEDY
			      "disable this one, and the harts and devices behind it");
		return;
	}
	p->irqchip = driver;
	p->tree.irqchip = node;
	p->tree.last_source = hspv_node_u32(node, driver->last_source, 0);
}

static bool may_be_device(const struct hspv_node *node)
{
	return node->role == HSPV_ROLE_OTHER && node->parent &&
	       hspv_node_has(node, "reg interrupts interrupts-extended interrupt-map");
}

/* Adds @node to the plan if it has windows or sources. Returns the number of its windows. */
static uint32_t read_device(struct hspv_planner *p, struct hspv_node *node)
{
	struct hspv_resources found = { 0 };
	const struct hspv_node *controller =
		hspv_tree_target(&p->tree, hspv_prop(node, "interrupts-extended"), 0);
	const char *malformed = NULL;

	/* The `reg` of a plain bus only spans its children. */
	if (!hspv_equal(hspv_node_string(node, "compatible"), "simple-bus"))
		malformed = hspv_node_windows(&p->tree, node, &found);
	if (!malformed)
		malformed = hspv_node_sources(&p->tree, node, &found);
	if (!malformed && !found.windows.count && !found.sources.count)
		return 0;
	p->device_nodes[p->plan->device_count] = node;
	p->plan->devices[p->plan->device_count++] = (struct hspv_device){
		.path = hspv_path(p, node),
		.windows = found.windows.at,
		.window_count = found.windows.count,
		.sources = found.sources.at,
		.source_count = found.sources.count,
		.owner = HSPV_NOBODY,
		.dma = found.windows.count &&
		       (hspv_node_has(node, DMA_PROPERTIES) || hspv_matches(node->name, DMA_NAMES)),
	};
	node->item = p->plan->device_count;
	node->own_sources = (uint16_t)HSPV_MIN(found.own_sources, UINT16_MAX);
	node->malformed = malformed != NULL;
	node->firmware = (controller && controller->role == HSPV_ROLE_CPUS) ||
			 hspv_node_compatible(node, FIRMWARE_COMPATIBLE);
	/* A DMA filter is the firmware's too, whichever driver knows it. */
	hspv_for_each_plan_ops(ops, p->build, dma_driver)
		node->firmware |= hspv_node_compatible(node, (*ops)->dma_driver->compatible);
	node->reset = hspv_node_compatible(node, RESET_COMPATIBLE);
	return found.windows.count;
}

bool hspv_read_devices(struct hspv_planner *p)
{
	uint32_t count = 0, windows = 0;

	hspv_for_each_node(node, &p->tree)
		count += may_be_device(node);
	/* The controller comes first, as a device's sources are only those that go to it. */
	hspv_for_each_plan_ops(ops, p->build, irqchip)
		hspv_for_each_node(node, &p->tree)
			find_irqchip(p, node, (*ops)->irqchip);
	p->plan->devices = hspv_arena_alloc(p->arena, count, sizeof(struct hspv_device));
	p->device_nodes = hspv_arena_alloc(p->arena, count, sizeof(struct hspv_node *));
	hspv_for_each_node(node, &p->tree) {
		if (p->arena->exhausted)
			return false;
		if (may_be_device(node))
			windows += read_device(p, node);
		if (windows > HSPV_MAX_WINDOWS) {
			hspv_diagnose(p, HSPV_LIMIT, node, "reg",
				      "there are more than %u device windows" HSPV_REMEDY
				      "delete the nodes of unused devices",
				      HSPV_MAX_WINDOWS);
			return false;
		}
	}
	if (p->irqchip) {
		p->tree.irqchip->firmware = p->tree.irqchip->common = true;
		p->irqchip->read(p);
	}
	return !p->arena->exhausted;
}

struct hspv_node *hspv_reset_target(struct hspv_planner *p, const struct hspv_node *node)
{
	const struct hspv_prop *link = hspv_prop(node, "regmap");

	if (node->role != HSPV_ROLE_OTHER || !hspv_node_compatible(node, HSPV_RESET_NODES))
		return NULL;
	if (!link)
		link = hspv_prop(node, "gpios");
	return hspv_prop_cells(link) ? hspv_tree_target(&p->tree, link, 0) : node->parent;
}
