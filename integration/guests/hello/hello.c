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
#define SOURCE_MODE HSPV_DEV_SERIAL_0_SOURCE_MODE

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
#define SOURCE_MODE HSPV_DEV_RTC_0_SOURCE_MODE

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

#ifdef HSPV_PLIC_BASE
static void route(void)
{
	REGISTER(HSPV_PLIC_PRIORITY(SOURCE)) = 1;
	REGISTER(HSPV_BOOT_PLIC_ENABLE + 4 * (SOURCE / 32)) = 1U << SOURCE % 32;
	REGISTER(HSPV_BOOT_PLIC_THRESHOLD) = 0;
}

static void serve(void)
{
	claimed = REGISTER(HSPV_BOOT_PLIC_CLAIM);
	set_interrupt(false);
	REGISTER(HSPV_BOOT_PLIC_CLAIM) = claimed;
}
#else
/* In MSI mode the source gets identity 1, and in direct mode priority 1. */
static void route(void)
{
	REGISTER(HSPV_APLIC_SOURCECFG(SOURCE)) = SOURCE_MODE;
	REGISTER(HSPV_APLIC_TARGET(SOURCE)) = HSPV_APLIC_TARGET_VALUE(HSPV_BOOT_APLIC_INDEX, 1);
	REGISTER(HSPV_APLIC_SETIENUM) = SOURCE;
	REGISTER(HSPV_APLIC_DOMAINCFG) = HSPV_APLIC_DOMAINCFG_ON;
#if HSPV_APLIC_MSI
	/* Through siselect and sireg: eie0, and then eidelivery. */
	__asm__ volatile("csrw 0x150, %0; csrwi 0x151, 2" : : "r"(0xc0));
	__asm__ volatile("csrw 0x150, %0; csrwi 0x151, 1" : : "r"(0x70));
#else
	REGISTER(HSPV_BOOT_APLIC_IDELIVERY) = 1;
#endif
}

static void serve(void)
{
#if HSPV_APLIC_MSI
	uint64_t top;

	__asm__ volatile("csrrw %0, 0x15c, zero" : "=r"(top)); /* stopei */
	claimed = top >> 16 == 1 ? SOURCE : UINT32_MAX;
#else
	claimed = REGISTER(HSPV_BOOT_APLIC_CLAIMI) >> 16;
#endif
	set_interrupt(false);
}
#endif

__attribute__((interrupt("supervisor"), aligned(4))) static void trap(void)
{
	serve();
}

void hello(void)
{
	print("hello from " HSPV_PARTITION " on hart " VALUE(HSPV_BOOT_ID) "\n");

	route();
	__asm__ volatile("csrw stvec, %0; csrs sie, %1" : : "r"(trap), "r"(SIE_SEIE));
	set_interrupt(true);
	/* Interrupts are off during wfi, so that none slips in between the test and the wait. */
	while (!claimed)
		__asm__ volatile("wfi; csrs sstatus, %0; csrc sstatus, %0" : : "r"(SSTATUS_SIE));

	print(claimed == SOURCE ? "took interrupt " VALUE(SOURCE) "\n" : "wrong interrupt\n");
}
