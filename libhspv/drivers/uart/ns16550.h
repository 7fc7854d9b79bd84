/* SPDX-License-Identifier: BSD-2-Clause */
/* The registers of a 16550 UART, by the names in its data sheet. */
#ifndef HSPV_DRIVERS_UART_NS16550_H
#define HSPV_DRIVERS_UART_NS16550_H

/* Indices. A load and a store at one index may reach different registers. */
enum {
	NS16550_RBR,
	NS16550_IER,
	NS16550_IIR,
	NS16550_LCR,
	NS16550_MCR,
	NS16550_LSR,
	NS16550_MSR,
	NS16550_SCR
};
#define NS16550_THR NS16550_RBR
#define NS16550_FCR NS16550_IIR

#define NS16550_IER_RDI 0x01U  /* Received data */
#define NS16550_IER_THRI 0x02U /* Transmitter holding register empty */
#define NS16550_IER_MSI 0x08U  /* Modem status */
#define NS16550_IER_MASK 0x0fU
#define NS16550_IIR_MSI 0x00U
#define NS16550_IIR_NO_INT 0x01U
#define NS16550_IIR_THRI 0x02U
#define NS16550_IIR_RDI 0x04U
#define NS16550_IIR_FIFO_ENABLED 0xc0U
#define NS16550_FCR_CLEAR_RCVR 0x02U
#define NS16550_LCR_DLAB 0x80U /* The divisor latch takes the place of RBR, THR and IER. */
#define NS16550_MCR_DTR 0x01U
#define NS16550_MCR_RTS 0x02U
#define NS16550_LSR_DR 0x01U /* Data ready */
#define NS16550_LSR_THRE 0x20U
#define NS16550_LSR_TEMT 0x40U
#define NS16550_MSR_DELTAS 0x0bU  /* Of CTS, DSR and DCD. */
#define NS16550_MSR_CARRIER 0xb0U /* CTS, DSR and DCD. */

#endif
