/* SPDX-License-Identifier: BSD-2-Clause */
/* Finds the firmware's UART, and decides whether the firmware can drive it and who may read it. */
#include "planner/board/board.h"

#define DEFAULT_BAUD 115200

static enum hspv_uart_kind kind_of(const struct hspv_node *node)
{
	if (hspv_node_compatible(node, "ns16550 ns16550a snps,dw-apb-uart intel,xscale-uart"))
		return HSPV_UART_8250;
	if (hspv_node_compatible(node, "sifive,uart0 sifive,fu540-c000-uart"))
		return HSPV_UART_SIFIVE;
	return HSPV_UART_OTHER;
}

/* Chooses as OpenSBI does, because OpenSBI has set that UART up: `stdout-path`, or the first. */
static void find_console(struct hspv_planner *p)
{
	const char *path = hspv_node_string(p->chosen, "stdout-path");

	p->console = *path ? hspv_tree_find(&p->tree, path) : NULL;
	hspv_for_each(node, p->device_nodes, p->plan->device_count)
		if (!p->console && kind_of(*node) != HSPV_UART_OTHER && hspv_node_okay(*node))
			p->console = *node;
}

/* Runs last, as it needs to know the owner of the UART. */
static void choose_console(struct hspv_planner *p)
{
	struct hspv_node *node = p->console;
	const struct hspv_device *device = node ? hspv_device_of(p, node) : NULL;
	struct hspv_uart *uart = &p->plan->console;
	uint32_t shift = hspv_node_u32(node, "reg-shift", 0);
	uint32_t width = hspv_node_u32(node, "reg-io-width", 1);
	uint32_t offset = hspv_node_u32(node, "reg-offset", 0);
	uint32_t baud = hspv_node_u32(node, "current-speed", 0);

	*uart = (struct hspv_uart){ .baud = DEFAULT_BAUD, .reader = HSPV_NOBODY };
	if (!device || !device->window_count)
		return;
	uart->base = device->windows->base + offset;
	uart->baud = baud ? baud : DEFAULT_BAUD;
	uart->kind = (uint8_t)kind_of(node);
	uart->shift = (uint8_t)shift;
	uart->width = (uint8_t)width;
	uart->reader = hspv_is_partition(device->owner) ? device->owner : p->payload_owner;
	/* The firmware's own drivers need a usual layout, and six registers within the window. */
	if (shift > 4 || width > 4 || !hspv_is_power_of_two(width) ||
	    offset + (UINT64_C(6) << shift) > hspv_range_size(*device->windows))
		uart->kind = HSPV_UART_OTHER;
	if (uart->kind == HSPV_UART_OTHER &&
	    hspv_is_partition(hspv_owner_of(p->plan, device->windows->base))) {
		uart->kind = HSPV_UART_NONE;
		hspv_diagnose(p, HSPV_NO_CONSOLE, node, "compatible",
			      "its owner could stall OpenSBI's driver for good, so after boot the "
			      "firmware prints nothing");
	}
}

const struct hspv_plan_ops hspv_uart_plan = { .stage[HSPV_PHASE_BOARD] = find_console,
					      .stage[HSPV_PHASE_FINISH] = choose_console };
