/* SPDX-License-Identifier: BSD-2-Clause */
/* A machine on which any plan can be tried: every address answers, and a register reads back. */
#ifndef FUZZ_ANY_MACHINE_H
#define FUZZ_ANY_MACHINE_H

#include <hspv/port.h>
#include <setjmp.h>

/* A plan may ask for any amount of work. After a great many accesses, the next one jumps here. */
extern jmp_buf any_machine_tired;
extern uint32_t any_machine_instruction; /* At every pc. */

/* Powers on again, and frees what was mapped. ASan guards the end of each mapping. */
const struct hspv_port *any_machine_reset(void);

#endif
