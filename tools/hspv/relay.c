/* SPDX-License-Identifier: BSD-2-Clause */
#include "relay.h"

#include <endian.h>
#include <string.h>

#include "../relay/ports.h"
#include "board.h"

#define NAPS_IN_A_SECOND 1000

static struct relay_port find_link(const struct hspv_plan *plan,
				   const struct hspv_partition *partition)
{
	for (uint32_t i = 0; i < plan->link_end_count; i++)
		if (&plan->partitions[plan->link_ends[i].owner] == partition)
			return (struct relay_port){ htole64(plan->link_ends[i].base), .width = 1 };
	refuse("--relay: %s has no link; add an hspv,link from it to the guest", partition->name);
}

static struct relay_port find_console(const struct hspv_plan *plan,
				      const struct hspv_partition *partition)
{
	const struct hspv_uart *uart = &plan->console;

	if (!hspv_partition_area(partition, uart->base))
		refuse("--relay: %s does not have the console's UART; name the partition that has",
		       partition->name);
	if (uart->kind == HSPV_UART_SIFIVE)
		return (struct relay_port){ htole64(uart->base), .is_sifive = true, .width = 4 };
	if (uart->kind != HSPV_UART_8250 || uart->width == 2)
		refuse("--relay: the console is not a SiFive UART, nor a 16550 with registers of 1 "
		       "or 4 bytes");
	return (struct relay_port){ htole64(uart->base), .shift = uart->shift,
				    .width = uart->width };
}

const char *relay_make_image(const struct hspv_plan *plan, const struct hspv_partition *partition,
			     const char *relay_path)
{
	struct relay_ports ports = { .nap = htole64(plan->timebase / NAPS_IN_A_SECOND) };
	struct blob image = input_read(relay_path, MIB);
	const char *path = temporary_path("relay.bin");
	size_t size = image.size + sizeof(ports);

	if (image.size % 8 || image.size < RELAY_MAGIC_OFFSET + sizeof(RELAY_MAGIC) ||
	    memcmp(image.data + RELAY_MAGIC_OFFSET, RELAY_MAGIC, sizeof(RELAY_MAGIC)) != 0)
		die_at(relay_path, 0, "it is not the relay that was built with this tool");
	ports.link = find_link(plan, partition);
	ports.console = find_console(plan, partition);
	if (!partition->mode || partition->machine || partition->entry % 8 ||
	    !hspv_partition_has_ram(partition, partition->entry, size, HSPV_RWX))
		refuse("--relay: %s must be an S-mode guest's partition, with %zu bytes of RAM "
		       "with "
		       "all rights at an entry that is a multiple of 8",
		       partition->name, size);
	image.data = need(realloc(image.data, size));
	memcpy(image.data + image.size, &ports, sizeof(ports));
	output_write(path, image.data, size);
	free(image.data);
	return path;
}
