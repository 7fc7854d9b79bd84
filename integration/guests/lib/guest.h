/* SPDX-License-Identifier: BSD-2-Clause */
/* What the library gives a bare-metal S-mode guest, and what it expects of one. */
#ifndef GUEST_H
#define GUEST_H

#define GUEST_MAX_HARTS 8

#ifndef __ASSEMBLER__

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Places a variable 0x40000 bytes into the guest's RAM. */
#define GUEST_STATUS __attribute__((section(".status")))
/* Reaches a symbol of another file without the GOT, which would need relocating. */
#define GUEST_LOCAL __attribute__((visibility("hidden")))

#define SSTATUS_SIE 0x2UL
#define SIE_TIMER 0x20UL
#define SIE_EXTERNAL 0x200UL
#define IRQ_S_EXTERNAL 9U
#define CAUSE_S_EXTERNAL ((1UL << 63) | IRQ_S_EXTERNAL)

#define csr_read(csr)                                                                              \
	({                                                                                         \
		unsigned long v_;                                                                  \
		__asm__ volatile("csrr %0, " #csr : "=r"(v_));                                     \
		v_;                                                                                \
	})
#define csr_write(csr, value) __asm__ volatile("csrw " #csr ", %0" : : "r"(value) : "memory")
#define csr_set(csr, bits) __asm__ volatile("csrs " #csr ", %0" : : "r"(bits) : "memory")
#define csr_clear(csr, bits) __asm__ volatile("csrc " #csr ", %0" : : "r"(bits) : "memory")

static inline void wait_for_interrupt(void)
{
	__asm__ volatile("wfi" : : : "memory");
}

static inline uint32_t read32(uintptr_t address)
{
	return *(volatile uint32_t *)address;
}

static inline void write32(uintptr_t address, uint32_t value)
{
	*(volatile uint32_t *)address = value;
}

static inline unsigned long this_hart(void)
{
	unsigned long hart;

	__asm__("mv %0, tp" : "=r"(hart));
	return hart;
}

/* Each guest defines these two. Every hart enters guest_main() with the firmware's a0 and a1. */
void guest_main(unsigned long hart, const void *argument);
/* Runs on a stack of its own, and returns to sepc. `ra` is the interrupted code's. */
void guest_trap(unsigned long ra);

/* Prints through the SBI console. Knows %s, %lu and %lx; cuts the text at 128 characters. */
void print(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* Takes what print() has formatted. A guest with a UART of its own replaces it. */
GUEST_LOCAL void print_text(const char *text, size_t length);

#endif
#endif
