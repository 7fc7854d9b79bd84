/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The smallest useful partition: it takes one interrupt from its UART or RTC, and prints through
 * SBI. All that it knows of the board is in the files that `hspv header` writes.
 */
#include <stdbool.h>
#include <stdint.h>

#include "partition.h"

#define REGISTER(address) (*(volatile uint32_t *)(uintptr_t)(address))
#define STRING(text) #text
#define VALUE(macro) STRING(macro)

#define SBI_DBCN 0x4442434e
#define SBI_DBCN_WRITE_BYTE 2
#define SIE_SEIE 0x200
#define SSTATUS_SIE 0x2

void hello(void);

static void print(const char *text)
{
	for (; *text; text++) {
		register long a0 __asm__("a0") = (unsigned char)*text;
		register long a6 __asm__("a6") = SBI_DBCN_WRITE_BYTE;
		register long a7 __asm__("a7") = SBI_DBCN;

		__asm__ volatile("ecall" : "+r"(a0) : "r"(a6), "r"(a7) : "a1", "memory");
	}
}

#if defined(HSPV_DEV_SERIAL_0_SOURCE)
#define SOURCE HSPV_DEV_SERIAL_0_SOURCE

/* An idle UART interrupts as soon as it may say that it has room. */
static void set_interrupt(bool on)
{
	uintptr_t base = HSPV_DEV_SERIAL_0_BASE;

	if (!__builtin_strncmp(HSPV_DEV_SERIAL_0_COMPATIBLE, "sifive,", 7)) {
		REGISTER(base + 0x08) = 1 << 16 | 1; /* txctrl: watermark 1, enabled */
		REGISTER(base + 0x10) = on;	     /* ie: txwm */
	} else if (HSPV_DEV_SERIAL_0_REG_SHIFT == 2) {
		REGISTER(base + 4) = on ? 2 : 0; /* 8250 IER: THRI */
	} else {
		*(volatile uint8_t *)(base + 1) = on ? 2 : 0;
	}
}
#elif defined(HSPV_DEV_RTC_0_SOURCE)
#define SOURCE HSPV_DEV_RTC_0_SOURCE

/* A Goldfish RTC interrupts at once for an alarm in the past. */
static void set_interrupt(bool on)
{
	uintptr_t base = HSPV_DEV_RTC_0_BASE;

	REGISTER(base + 0x10) = on;
	if (on) {
		REGISTER(base + 0x0c) = 0;
		REGISTER(base + 0x08) = 0;
	}
}
#else
#error "give this partition a UART or a Goldfish RTC"
#endif

static volatile uint32_t claimed;

__attribute__((interrupt("supervisor"), aligned(4))) static void trap(void)
{
	claimed = REGISTER(HSPV_BOOT_PLIC_CLAIM);
	set_interrupt(false);
	REGISTER(HSPV_BOOT_PLIC_CLAIM) = claimed;
}

void hello(void)
{
	print("hello from " HSPV_PARTITION " on hart " VALUE(HSPV_BOOT_ID) "\n");

	REGISTER(HSPV_PLIC_PRIORITY(SOURCE)) = 1;
	REGISTER(HSPV_BOOT_PLIC_ENABLE + 4 * (SOURCE / 32)) = 1U << SOURCE % 32;
	REGISTER(HSPV_BOOT_PLIC_THRESHOLD) = 0;
	__asm__ volatile("csrw stvec, %0; csrs sie, %1" : : "r"(trap), "r"(SIE_SEIE));
	set_interrupt(true);
	/* Interrupts are off during wfi, so that none slips in between the test and the wait. */
	while (!claimed)
		__asm__ volatile("wfi; csrs sstatus, %0; csrc sstatus, %0" : : "r"(SSTATUS_SIE));

	print(claimed == SOURCE ? "took interrupt " VALUE(SOURCE) "\n" : "wrong interrupt\n");
}
