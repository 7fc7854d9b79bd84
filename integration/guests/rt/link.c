/* SPDX-License-Identifier: BSD-2-Clause */
/* Answers each line that arrives over a link. */
#include "responders.h"

enum {
	DATA = 0,
	IRQ_ENABLE = 1,
	FIFO_CONTROL = 2,
	LINE_CONTROL = 3,
	MODEM_CONTROL = 4,
	LINE_STATUS = 5,
};

#define IRQ_RECEIVED 0x01
#define FIFO_ENABLE 0x01
#define LINE_8N1 0x03
#define MODEM_READY 0x0b
#define STATUS_RECEIVED 0x01
#define STATUS_ROOM 0x20
#define BYTES_PER_INTERRUPT 16

static volatile uint8_t *uart;
static bool in_line;

/* What a peer does not make room for is dropped. */
static void send(char byte)
{
	if (uart[LINE_STATUS] & STATUS_ROOM)
		uart[DATA] = (uint8_t)byte;
}

void link_serve(void)
{
	for (int i = 0; i < BYTES_PER_INTERRUPT && uart[LINE_STATUS] & STATUS_RECEIVED; i++) {
		char byte = (char)uart[DATA];

		for (const char *text = in_line ? "" : "rt heard: "; *text; text++)
			send(*text);
		send(byte);
		in_line = byte != '\n';
	}
}

uint32_t link_probe(const void *tree)
{
	struct tree_device link;

	if (!tree_find_channel(tree, "hspv,link", &link))
		return 0;
	uart = (volatile uint8_t *)link.base;
	uart[LINE_CONTROL] = LINE_8N1;
	uart[FIFO_CONTROL] = FIFO_ENABLE;
	uart[MODEM_CONTROL] = MODEM_READY;
	uart[IRQ_ENABLE] = IRQ_RECEIVED;
	return link.source;
}
