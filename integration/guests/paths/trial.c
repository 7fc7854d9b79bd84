/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs what a test has listed: instructions with every register given, or operations in a row. */
#include "paths.h"

#define SSTATUS_CHOSEN 0xc6122UL /* MXR, SUM, FS, SPP, SPIE and SIE */
#define HSTATUS 0x600
#define HCOUNTEREN 0x606
#define HSTATUS_SPV 0x80UL
#define UNTOUCHED 24UL /* in scause and stval; no exception has this number */

#define numbered(operation, ...) operation(__VA_ARGS__)

/* harness/trials.py mirrors this layout, and entry.S that of the first three members. */
struct trial {
	uint64_t before[32];
	uint64_t after[32]; /* The first holds sstatus. */
	uint64_t kept[32];  /* the caller's */
	uint16_t code[8];
	uint64_t place, pc; /* of the code: to write it, and to run it */
	uint64_t sstatus, sie, scounteren;
	uint64_t hypervisor, in_machine, hcounteren;
	/* Written by the guest. */
	uint64_t cause, tval, epc, hstatus, sip, began, ended;
};

struct step {
	struct sbi_result (*function)(uint64_t, uint64_t, uint64_t, uint64_t, uint64_t, uint64_t,
				      uint64_t, uint64_t);
	uint64_t args[8];
	struct sbi_result result;
};

GUEST_LOCAL void enter_trial(struct trial *trial);
void op_trials(struct trial *trials, size_t count);
void op_steps(struct step *steps, size_t count);

static void run(struct trial *trial)
{
	for (size_t i = 0; i < 8; i++)
		((volatile uint16_t *)trial->place)[i] = trial->code[i];
	__asm__ volatile("fence.i" : : : "memory");
	trial->began = csr_read(time);
	csr_write(scounteren, trial->scounteren);
	if (trial->hypervisor) {
		numbered(csr_write, HCOUNTEREN, trial->hcounteren);
		numbered(csr_set, HSTATUS, trial->in_machine ? HSTATUS_SPV : 0);
	}
	csr_write(scause, UNTOUCHED);
	csr_write(stval, UNTOUCHED);
	csr_write(sepc, trial->pc);
	csr_write(sie, trial->sie);
	csr_set(sstatus, trial->sstatus);
	enter_trial(trial);
	csr_clear(sstatus, SSTATUS_CHOSEN);
	csr_write(sie, 0);
	trial->cause = csr_read(scause);
	trial->tval = csr_read(stval);
	trial->epc = csr_read(sepc);
	if (trial->hypervisor) {
		trial->hstatus = numbered(csr_read, HSTATUS);
		numbered(csr_clear, HSTATUS, HSTATUS_SPV);
	}
	trial->ended = csr_read(time);
	trial->sip = csr_read(sip);
}

void op_trials(struct trial *trials, size_t count)
{
	uint64_t vector = csr_read(stvec), stack = csr_read(sscratch);

	csr_clear(sstatus, SSTATUS_CHOSEN);
	for (size_t i = 0; i < count; i++) {
		set_timer(NEVER);
		csr_clear(sip, SIP_SOFTWARE);
		run(&trials[i]);
		csr_write(stvec, vector);
		csr_write(sscratch, stack);
	}
}

/* The probe's naps use the timer. None comes between these steps. */
void op_steps(struct step *steps, size_t count)
{
	for (struct step *step = steps; step < steps + count; step++) {
		const uint64_t *a = step->args;

		step->result = step->function(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7]);
	}
}
