/* SPDX-License-Identifier: BSD-2-Clause */
/* SBI calls. */
#ifndef GUEST_SBI_H
#define GUEST_SBI_H

#define SBI_TIME 0x54494d45
#define SBI_TIME_SET 0
#define SBI_RFENCE 0x52464e43
#define SBI_RFENCE_I 0
#define SBI_HSM 0x48534d
#define SBI_HSM_START 0
#define SBI_HSM_STOP 1
#define SBI_HSM_STATUS 2
#define SBI_HSM_STOPPED 1
#define SBI_DBCN 0x4442434e
#define SBI_DBCN_WRITE 0
#define SBI_SRST 0x53525354
#define SBI_FWFT 0x46574654
#define SBI_SSE 0x535345
#define SBI_SSE_REGISTER 2
#define SBI_SSE_ENABLE 4
#define SBI_SSE_COMPLETE 6
#define SBI_SSE_INJECT 7
#define SBI_SSE_UNMASK 8
#define SBI_SSE_SOFTWARE_EVENT 0xffff0000

#ifndef __ASSEMBLER__

struct sbi_result {
	long error;
	unsigned long value;
};

static inline struct sbi_result sbi_call(unsigned long extension, unsigned long function,
					 unsigned long arg0, unsigned long arg1, unsigned long arg2)
{
	register unsigned long a0 __asm__("a0") = arg0;
	register unsigned long a1 __asm__("a1") = arg1;
	register unsigned long a2 __asm__("a2") = arg2;
	register unsigned long a6 __asm__("a6") = function;
	register unsigned long a7 __asm__("a7") = extension;

	__asm__ volatile("ecall" : "+r"(a0), "+r"(a1) : "r"(a2), "r"(a6), "r"(a7) : "memory");
	return (struct sbi_result){ (long)a0, a1 };
}

#endif
#endif
