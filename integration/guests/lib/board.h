/* SPDX-License-Identifier: BSD-2-Clause */
/* A board as an RTOS port knows it: by numbers that are compiled in. The default is QEMU's virt. */
#ifndef GUEST_BOARD_H
#define GUEST_BOARD_H

#ifdef BOARD_sifive_u
#define SIFIVE_U 1
#define FIRST_HART 1 /* Hart 0 has neither S-mode nor floating point. */
#define UART 0x10010000UL
#define UART_SOURCE 4UL
#define ALARM 0x10021000UL
#define ALARM_SOURCE 46UL
#define NOTHING_THERE 0x18000000UL
#define MILLISECOND 1000UL
#else
#define SIFIVE_U 0
#define FIRST_HART 0
#define UART 0x10000000UL
#define UART_SOURCE 10UL
#define ALARM 0x101000UL
#define ALARM_SOURCE 11UL
#define NOTHING_THERE 0x8000000UL
#define MILLISECOND 10000UL
#endif

#define SECOND_HART (FIRST_HART + 1)

#define MSIP(hart) (0x2000000UL + 4UL * (hart))
#define MTIMECMP(hart) (0x2004000UL + 8UL * (hart))
#define MTIME 0x200bff8UL

#define MACHINE_CONTEXT(hart) (2UL * (hart)-FIRST_HART)
#define SUPERVISOR_CONTEXT(hart) (MACHINE_CONTEXT(hart) + 1)
#define PLIC_PRIORITY(source) (0xc000000UL + 4 * (source))
#define PLIC_PENDING(source) (0xc001000UL + 4 * ((source) / 32))
#define PLIC_ENABLE(context, source) (0xc002000UL + 0x80 * (context) + 4 * ((source) / 32))
#define PLIC_THRESHOLD(context) (0xc200000UL + 0x1000 * (context))
#define PLIC_CLAIM(context) (PLIC_THRESHOLD(context) + 4)
#define PLIC_BIT(source) (1U << (source) % 32)

#ifndef __ASSEMBLER__

#include "guest.h"

/* Leaves `context` with no source enabled, and no priority masked. */
GUEST_LOCAL void plic_reset(unsigned long context);
GUEST_LOCAL void plic_enable(unsigned long context, unsigned long source);

/* The alarm interrupts once, soon. Stopping it lowers its line. */
GUEST_LOCAL void alarm_start(void);
GUEST_LOCAL void alarm_stop(void);

/*
 * Returns a line from the UART, which board_interrupt() collects. The caller has enabled the UART's
 * source and the hart's interrupts.
 */
GUEST_LOCAL const char *read_line(void);
/* Serves a source that has been claimed. */
GUEST_LOCAL void board_interrupt(unsigned long source);
/* Prints what became of some alarms, one of them behind the threshold of `context`. */
GUEST_LOCAL void try_alarms(unsigned long context);

#endif
#endif
