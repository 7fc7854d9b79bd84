/* SPDX-License-Identifier: BSD-2-Clause */
/* What entry.S and the fast paths' C share: one block for each hart, in OpenSBI's scratch space. */
#ifndef HSPV_FAST_H
#define HSPV_FAST_H

/* Offsets in struct glue_fast. */
#define FAST_TIME 0
#define FAST_TIMECMP 8
#define FAST_HAS_SSTC 16
#define FAST_CPU 24
#define FAST_MACHINE 32
#define FAST_TRAP_COUNTS 40
#define FAST_MAILBOX 48
#define FAST_MSIP (FAST_MAILBOX + 8)
#define FAST_SHORTCUT 160
#define FAST_SHARED_TIMER (FAST_SHORTCUT + 216)
/* Offsets in struct hspv_shared_timer. */
#define SHARED_GUEST 0
#define SHARED_OWN 8
/* Offsets in struct hspv_machine_shortcut. */
#define MACHINE_BASE 0
#define MACHINE_SIZE 8
#define MACHINE_CODE 16
#define MACHINE_MTIMECMP 24
#define MACHINE_PC 32
#define MACHINE_NEXT_PC 40
#define MACHINE_STATUS 48
#define MACHINE_DECLINED 56
#define MACHINE_MSIP 64

#define COUNTER_TIME 2 /* The bit of `time` in mcounteren and scounteren. */

/* Clearing this bit of mtvec turns glue_trap_entry into the handler of its own faults. */
#define NESTED 8
/* Where counting_entry.S goes on after a `begin`: two offsets from glue_trap_entry, ... */
#define EXCEPTION_BEGUN 56
#define INTERRUPT_BEGUN (-4)
#define ILLEGAL_BEGUN 60 /* ... and one from glue_machine_entry. */

/*
 * A mailbox's word has three flags, and above them a bit for each hart that can send, by the ID
 * that its guest knows it by.
 */
#define MAILBOX_PLAIN 1 /* OpenSBI or libhspv has work that only the plain path does. */
#define MAILBOX_IPI 2	/* For the guest. It is SSIP's bit in mip. */
#define MAILBOX_LINES 4 /* A virtual interrupt has changed. The plain path sees to that too. */
#define MAILBOX_FLAGS 3
#define MAILBOX_HARTS (64 - MAILBOX_FLAGS)

#ifndef __ASSEMBLER__

#include "glue.h"

/* As a fence's size. */
#define FLUSH_ALL (-1UL)
/* In place of the value of an SBI call, as is any negative one: the plain path makes the call. */
#define DECLINED (-1L)

/*
 * A hart's side of IPIs and remote fences. Other harts change only @word, @unfinished and
 * @reachable. The sets of harts have the bits of a mailbox's word.
 */
struct glue_mailbox {
	unsigned long word;	   /* The harts whose @fence this one must do, and the flags. */
	volatile u32 *msip;	   /* NULL if the software interrupt is not an ACLINT's. */
	unsigned long unfinished;  /* The harts that have yet to do this one's @fence. */
	unsigned long reachable;   /* The harts of its partition that take requests there now. */
	unsigned long bit;	   /* Its own. 0 if it has none. */
	unsigned long everyone;	   /* Its partition's harts; all ones if one has no bit. */
	struct glue_mailbox *next; /* A ring of its partition's mailboxes that have a @bit. */
	struct glue_fence {
		unsigned long function, start, size, asid;
	} fence;
};

/* What is NULL or false here takes the plain path. */
struct glue_fast {
	volatile u64 *time, *timecmp; /* Where they are the guest's time and timer. */
	bool has_sstc;
	struct hspv_cpu *cpu;
	struct hspv_machine_shortcut *machine; /* Of a hart that runs an M-mode guest. */
	u64 *trap_counts;		       /* Of a managed partition's hart. */
	struct glue_mailbox mailbox;
	unsigned long counters;	   /* Bitmap of the PMU's firmware counters that may be running. */
	unsigned long plain_entry; /* OpenSBI's mtvec; 0 if the hart has no other. */
	unsigned long entry;	   /* The hart's mtvec while it takes fast paths. */
	struct hspv_shortcut shortcut; /* Last, as it may grow. */
};

extern unsigned long glue_fast_offset;

static inline struct glue_fast *glue_fast_of(u32 hartindex)
{
	return sbi_scratch_offset_ptr(sbi_hartindex_to_scratch(hartindex), glue_fast_offset);
}

static inline struct glue_fast *glue_fast(void)
{
	return sbi_scratch_thishart_offset_ptr(glue_fast_offset);
}

/* fast_aclint.c. Sets the hart's hspv_glue.timers and its mailbox's @msip, where it can. */
void glue_find_aclint(u32 hartindex);

/* fast_calls.c. Learns how the plain path answers, on the cold-boot hart. */
void glue_learn_calls(void);
/* For entry.S, with the guest's a0 to a4, a6 and a7. */
long glue_fast_call(unsigned long a0, unsigned long a1, unsigned long a2, unsigned long a3,
		    unsigned long a4, struct glue_fast *fast, unsigned long function,
		    unsigned long extension);

/* fast_mailbox.c. Called once, when every hart has its @msip. */
void glue_connect_mailboxes(void);
/* Says whether the partition's harts may send requests to the calling hart's mailbox. */
void glue_open_mailbox(struct glue_mailbox *self, bool open);
/* These get the guest's arguments. The second returns once every target has done the fence. */
long glue_send_guest_ipi(unsigned long mask, unsigned long base, struct glue_mailbox *self);
long glue_send_fence(unsigned long mask, unsigned long base, unsigned long start,
		     unsigned long size, unsigned long asid, struct glue_mailbox *self,
		     unsigned long function);
/* For entry.S, which has taken @word and served its IPI. Returns its PLAIN and LINES flags. */
unsigned long glue_serve_mailbox(struct glue_mailbox *self, unsigned long word);

/* fast_exceptions.c. For entry.S: the plain path, and what follows hspv_shortcut_access(). */
void glue_exception(struct sbi_trap_context *frame);
void glue_finish_access(enum hspv_verdict verdict, struct sbi_trap_context *frame);

#endif
#endif
