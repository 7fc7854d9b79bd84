/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * IPIs and remote fences, with no queue and no lock. A sender sets a bit in each target's mailbox
 * and then raises its software interrupt; a target clears that interrupt and then empties its
 * mailbox. OpenSBI's own requests use the same interrupt, so its driver is made to do the same,
 * with MAILBOX_PLAIN. Every request is therefore served, even by a hart that has stopped since.
 */
#include <sbi/riscv_barrier.h>
#include <sbi/sbi_ecall_interface.h>
#include <sbi/sbi_ipi.h>

#include "fast.h"

#define INLINE static inline __attribute__((always_inline))
#define ALL_FLAGS (BIT(MAILBOX_FLAGS) - 1)
#define LOAD(word) __atomic_load_n(&(word), __ATOMIC_RELAXED)
/* Relaxed, with explicit fences, as C's orderings need not cover I/O. */
#define SET(word, bits) __atomic_fetch_or(&(word), bits, __ATOMIC_RELAXED)
#define KEEP(word, bits) __atomic_fetch_and(&(word), bits, __ATOMIC_RELAXED)

/* For glue_kick_lines(), by hart ID. NULL for a hart whose mailbox has no @msip. */
static struct glue_mailbox *mailboxes[MAILBOX_HARTS];

INLINE void do_fence(const struct glue_fence *fence)
{
	bool by_asid = fence->function == SBI_EXT_RFENCE_REMOTE_SFENCE_VMA_ASID;
	unsigned long start = fence->start, size = fence->size, asid = fence->asid;

	if (fence->function == SBI_EXT_RFENCE_REMOTE_FENCE_I)
		__asm__ volatile("fence.i" ::: "memory");
	else if (size == FLUSH_ALL && by_asid)
		__asm__ volatile("sfence.vma zero, %0" : : "r"(asid) : "memory");
	else if (size == FLUSH_ALL)
		__asm__ volatile("sfence.vma" ::: "memory");
	else
		for (unsigned long done = 0; done < size; done += PAGE_SIZE)
			if (by_asid)
				__asm__ volatile("sfence.vma %0, %1"
						 :
						 : "r"(start + done), "r"(asid)
						 : "memory");
			else
				__asm__ volatile("sfence.vma %0" : : "r"(start + done) : "memory");
}

/* Does the fences that @word asks for, which the caller has taken from its mailbox. */
INLINE void do_fences(struct glue_mailbox *self, unsigned long word)
{
	struct glue_mailbox *sender = self;

	smp_mb();
	for (word &= ~ALL_FLAGS; word; word &= ~sender->bit) {
		do
			sender = sender->next;
		while (!(word & sender->bit));
		do_fence(&sender->fence);
		smp_mb();
		KEEP(sender->unfinished, ~self->bit);
	}
}

INLINE void post(struct glue_mailbox *target, unsigned long bit)
{
	SET(target->word, bit);
	wmb();
	*target->msip = 1;
}

/* The harts that an SBI call names. All ones, which are never reachable, if one has no bit. */
INLINE unsigned long targets_of(const struct glue_mailbox *self, unsigned long mask,
				unsigned long base)
{
	unsigned long targets = mask << (base + MAILBOX_FLAGS) % 64;

	if (base < MAILBOX_HARTS && targets >> (base + MAILBOX_FLAGS) == mask)
		return targets;
	return base == -1UL ? self->everyone : -1UL;
}

/* Posts @bit to the @others, after all that the guest has written. They are all in the ring. */
INLINE void post_to(struct glue_mailbox *target, unsigned long others, unsigned long bit)
{
	mb();
	for (; others; others &= ~target->bit) {
		do
			target = target->next;
		while (!(others & target->bit));
		post(target, bit);
	}
}

long glue_send_guest_ipi(unsigned long mask, unsigned long base, struct glue_mailbox *self)
{
	unsigned long targets = targets_of(self, mask, base);

	if (targets & ~LOAD(self->reachable))
		return DECLINED;
	if (targets & self->bit)
		csr_set(CSR_MIP, MIP_SSIP);
	post_to(self, targets & ~self->bit, MAILBOX_IPI);
	return 0;
}

/*
 * A target may itself be waiting for this hart. If it has used the mailbox, it is served here. If
 * it has used OpenSBI's queue, this hart gives up and repeats its fence on the plain path. Targets
 * then still read @self->fence, so it is not written again until they are done.
 */
long glue_send_fence(unsigned long mask, unsigned long base, unsigned long start,
		     unsigned long size, unsigned long asid, struct glue_mailbox *self,
		     unsigned long function)
{
	unsigned long targets = targets_of(self, mask, base), others = targets & ~self->bit;

	if ((targets & ~LOAD(self->reachable)) || LOAD(self->unfinished))
		return DECLINED;
	smp_mb();
	self->fence = (struct glue_fence){ function, start, size, asid };
	self->unfinished = others;
	post_to(self, others, self->bit);
	if (targets != others)
		do_fence(&self->fence);
	while (LOAD(self->unfinished)) {
		unsigned long word = LOAD(self->word);

		if (word & MAILBOX_PLAIN)
			return DECLINED;
		if (word & ~(MAILBOX_IPI | MAILBOX_LINES))
			do_fences(self, KEEP(self->word, ALL_FLAGS));
	}
	smp_mb();
	return 0;
}

void glue_kick_lines(void *context, u64 hart_id)
{
	struct glue_mailbox *target = hart_id < MAILBOX_HARTS ? mailboxes[hart_id] : NULL;

	if (target) {
		mb();
		post(target, MAILBOX_LINES);
	} else {
		glue_port.kick(context, hart_id);
	}
}

unsigned long glue_serve_mailbox(struct glue_mailbox *self, unsigned long word)
{
	do_fences(self, word);
	return word & (MAILBOX_PLAIN | MAILBOX_LINES);
}

/* These two replace the operations of OpenSBI's driver, which also skips a hart that it lacks. */
static void send_plain(u32 hartindex)
{
	struct glue_mailbox *target = &glue_fast_of(hartindex)->mailbox;

	if (target->msip)
		post(target, MAILBOX_PLAIN);
}

static void clear_plain(void)
{
	struct glue_mailbox *self;
	unsigned long word;

	/* A hart that is late at reset may get here while the cold-boot hart connects the rest. */
	smp_rmb();
	self = &glue_fast()->mailbox;
	if (!self->msip)
		return;
	*self->msip = 0;
	mb();
	word = KEEP(self->word, 0);
	/* A hart that has stopped must not keep an IPI for its next guest. */
	if ((word & MAILBOX_IPI) && !hspv_glue.stopping[current_hartindex()])
		csr_set(CSR_MIP, MIP_SSIP);
	do_fences(self, word);
}

void glue_open_mailbox(struct glue_mailbox *self, bool open)
{
	struct glue_mailbox *peer = self;

	do {
		if (open)
			SET(peer->reachable, self->bit);
		else
			KEEP(peer->reachable, ~self->bit);
		peer = peer->next;
	} while (peer != self);
}

/* Joins the hart @index to those of its partition that come before it. */
static void join(u32 index)
{
	struct glue_mailbox *self = &glue_fast_of(index)->mailbox;
	u32 id = sbi_hartindex_to_hartid(index);
	/* Only a partition's own harts share mailboxes, so its guest's IDs can number the bits. */
	u64 name = hspv_glue.cpus[index] ? hspv_hart_guest_id(hspv_glue.cpus[index]) : id;

	self->next = self;
	self->bit = self->msip && name < MAILBOX_HARTS ? BIT(name + MAILBOX_FLAGS) : 0;
	self->everyone = self->bit ? self->bit : -1UL;
	if (self->msip && id < MAILBOX_HARTS)
		mailboxes[id] = self;
	for (u32 other = 0; other < index; other++) {
		struct glue_mailbox *peer = &glue_fast_of(other)->mailbox;

		if (!hspv_glue.cpus[other] || !hspv_hart_owns_mask(hspv_glue.cpus[other], 1, id))
			continue;
		self->everyone = peer->everyone |= self->everyone;
		if (self->bit && peer->bit && self->next == self) {
			self->next = peer->next;
			peer->next = self;
		}
	}
}

void glue_connect_mailboxes(void)
{
	/* OpenSBI has no hook here, but the device is a variable of its driver. */
	struct sbi_ipi_device *device = (struct sbi_ipi_device *)sbi_ipi_get_device();
	bool any = false;

	for (u32 index = 0; index < platform.hart_count; index++) {
		join(index);
		any = any || glue_fast_of(index)->mailbox.msip;
	}
	smp_wmb();
	if (any) {
		device->ipi_send = send_plain;
		device->ipi_clear = clear_plain;
	}
}
