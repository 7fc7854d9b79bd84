/* SPDX-License-Identifier: BSD-2-Clause */
/* For the glue: all that the library needs of the machine and of the SBI implementation. */
#ifndef HSPV_PORT_H
#define HSPV_PORT_H

#include <hspv/pmp.h>

#ifdef __cplusplus
extern "C" {
#endif

struct hspv_regs;

/** Bits of mip. */
enum {
	HSPV_PENDING_SOFTWARE = 1 << 1,
	HSPV_PENDING_TIMER = 1 << 5,
	HSPV_PENDING_EXTERNAL = 1 << 9,
};

/** The guest's CSRs that tell of its traps. */
struct hspv_csrs {
	uint64_t stvec, sepc, scause, stval, sscratch, sie, sip, satp;
};

/** What only the secure pager needs. */
struct hspv_pager_port {
	/** Sets satp for good, and takes the guest's page faults. False if it cannot. */
	bool (*take_paging)(void *context, uint64_t satp);
	/** Whether an interrupt would be taken on the return to the guest. */
	bool (*interrupted)(void *context);
	/** Makes changes of the page tables take effect and, with @code, those of the frames. */
	void (*fence)(void *context, bool code);
	/** Reads or writes attributes of a software event. Returns an SBI error code. */
	long (*attributes)(void *context, bool read, uint32_t event, uint32_t first, uint32_t count,
			   uint64_t *words);
};

/** The hart's registers behind an M-mode guest's CSRs. */
enum hspv_csr {
	HSPV_CSR_SSCRATCH,
	HSPV_CSR_SEPC,
	HSPV_CSR_SCAUSE,
	HSPV_CSR_STVAL,
	HSPV_CSR_SIE,
	HSPV_CSR_STVEC,
	HSPV_CSR_MCYCLE,
	HSPV_CSR_MINSTRET,
	/* The rest are only read. */
	HSPV_CSR_SIP,
	HSPV_CSR_MISA,
	HSPV_CSR_MVENDORID,
	HSPV_CSR_MARCHID,
	HSPV_CSR_MIMPID,
	HSPV_CSRS
};

/** What only M-mode guests need. None of these may fault. */
struct hspv_machine_port {
	/**
	 * Sets satp for good, takes every exception of the guest but its ecall, and turns its
	 * floating-point and vector units off. False if it cannot.
	 */
	bool (*take_traps)(void *context, uint64_t satp);
	/** Clears and then sets bits of a CSR, and returns its old value. */
	uint64_t (*change_csr)(void *context, enum hspv_csr csr, uint64_t clear, uint64_t set);
	/** Sets the guest's timer, as its SBI call would on a hart with no watchdog. */
	void (*set_timer)(void *context, uint64_t time);
	/** Makes the hart fetch what has been written to the guest's code. */
	void (*fence_code)(void *context);
};

/** What only the AIA's MSI mode needs: the calling hart's interrupt files. */
struct hspv_imsic_port {
	/** Claims the machine-level file's top identity, before any later read. 0 for none. */
	uint32_t (*claim)(void *context);
	/** Has that file deliver the @identities below 64 in this bitmap, and no others. */
	void (*listen)(void *context, uint64_t identities);
	/** Turns off and empties the supervisor-level file and the guest files. */
	void (*clear)(void *context);
};

/** The machine, as the library sees it. Every operation is called on the hart that it concerns. */
struct hspv_port {
	void *context;
	/**
	 * One aligned physical access of 1, 2, 4 or 8 bytes, ordered with all others. False on a
	 * bus error.
	 */
	bool (*read)(void *context, uint64_t address, unsigned int width, uint64_t *value);
	bool (*write)(void *context, uint64_t address, unsigned int width, uint64_t value);
	/** A pointer to @size bytes of RAM, for images and networks. NULL if nothing answers. */
	void *(*map)(void *context, uint64_t address, uint64_t size);
	/** Reads the instruction at @pc with the guest's rights. Returns 0, or an mcause. */
	uint64_t (*fetch)(void *context, uint64_t pc, uint32_t *instruction);
	/** Ticks of hspv_plan.timebase. */
	uint64_t (*now)(void *context);
	/**
	 * Sends another hart an M-mode software interrupt, after all earlier writes. That hart must
	 * order its later reads after its clearing of the interrupt.
	 */
	void (*kick)(void *context, uint64_t hart_id);
	/** Serves the calling hart's pending inter-processor requests, before any later read. */
	void (*serve)(void *context);
	/** Starts a stopped hart without waiting for it. Returns an SBI error code. */
	long (*hart_start)(void *context, uint64_t hart_id, uint64_t pc, uint64_t argument);
	/** Takes the calling hart out of those that can be sent a remote fence. */
	void (*hart_withdraw)(void *context);
	/** Clears what the calling hart keeps of a guest across a stop: its timer, its events. */
	void (*hart_reset)(void *context);
	/** Sets the hart's M-mode timer, for hspv_hart_timer(). UINT64_MAX is never. */
	void (*set_alarm)(void *context, uint64_t time);
	/** Sets the guest's timer if it has one of its own (Sstc). False if not. */
	bool (*set_guest_timer)(void *context, uint64_t time);
	/** Sets or clears one bit of mip, without reading the others. */
	void (*set_pending)(void *context, unsigned int bit, bool pending);
	/** Makes a local software event pending, if the guest has enabled it. */
	void (*raise_event)(void *context, uint32_t event);
	/** Sets @bits in a T-Head core's mhint. Returns what it then reads, or 0 if that traps. */
	uint64_t (*set_hints)(void *context, uint64_t bits);
	/** Makes a change of the PMP take effect. */
	void (*flush_tlb)(void *context);
	/** Resets or powers off the machine, and returns only if it cannot. */
	void (*system_reset)(void *context, uint32_t type, uint32_t reason);
	/**
	 * For HSPV_UART_OTHER. @console_get returns -1 when there is no input. Locks are held, so
	 * both must return even after a bus error.
	 */
	void (*console_put)(void *context, char byte);
	int (*console_get)(void *context);
	struct hspv_pmp_port pmp;
	const struct hspv_pager_port *pager;
	/** Optional: whether the hart can count a PMU event. */
	bool (*counts_event)(void *context, uint32_t event, uint64_t data);
	/**
	 * Only hspv_hart_trap() needs these two, and passes on the @regs that it got. forward() has
	 * the SBI implementation handle the trap. redirect() delivers the trap, as it now is, to
	 * the guest.
	 */
	void (*forward)(void *context, struct hspv_regs *regs);
	void (*redirect)(void *context, struct hspv_regs *regs);
	/**
	 * Optional: writes only the address register of a PMP entry, and makes that take effect.
	 * Without it the library uses @pmp and @flush_tlb, which is slower.
	 */
	void (*move_pmp_entry)(void *context, unsigned int index, uint64_t address);
	/** Optional: without it a partition with `hspv,machine-mode` does not start. */
	const struct hspv_machine_port *machine;
	/** Optional: reads those CSRs. Without it the library cannot say why a guest is dead. */
	void (*read_csrs)(void *context, struct hspv_csrs *csrs);
	/**
	 * Optional: @kick, when only a virtual interrupt has changed. The target may then call just
	 * hspv_shortcut_refresh(), in place of hspv_hart_trap().
	 */
	void (*kick_lines)(void *context, uint64_t hart_id);
	/** Optional: as @move_pmp_entry, for the configuration of one of the first 8 entries. */
	void (*configure_pmp_entry)(void *context, unsigned int index, uint8_t config);
	/**
	 * Optional: without it a machine with IMSICs does not start. @kick may then be identity 1
	 * of the machine-level file, and hspv_hart_interrupt() calls @serve for that.
	 */
	const struct hspv_imsic_port *imsic;
};

#ifdef __cplusplus
}
#endif

#endif
