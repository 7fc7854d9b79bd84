/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The SBI gate: it answers a guest's call, refuses it, or forwards it to the SBI implementation.
 * What is not listed here is refused, so a new OpenSBI release adds nothing unasked. Every address
 * is checked here, as OpenSBI's domains know no regions. The numbers are those of the RISC-V SBI
 * specification.
 */
#include "base/sbi.h"
#include "core/console.h"
#include "core/guest.h"
#include "core/irq.h"
#include "core/partition.h"

#define BASE_PROBE 3

#define HSM_STOP 1
#define HSM_STATUS 2
#define HSM_SUSPEND 3
#define SUSPEND_NON_RETENTIVE 0x80000000U

#define SRST_SHUTDOWN 0U
#define SRST_WARM_REBOOT 2U /* The last type. */
#define SRST_LAST_REASON 1U

#define DBCN_READ 1
#define DBCN_WRITE_BYTE 2
#define DBCN_MAX_BYTES 1024U /* A call may be partial, and must end in bounded time. */

#define PMU_CONFIGURE 2
#define PMU_SET_SNAPSHOT 7
#define PMU_EVENT_INFO 8
#define PMU_MAX_COUNTERS 64U
#define PMU_SKIP_MATCH 1U
#define PMU_FIXED_COUNTERS 0x5U /* cycle and instret */
#define PMU_TYPE_SHIFT 16
#define PMU_FIRMWARE_EVENTS 0xf0000U
#define PMU_PLATFORM_EVENT 0xfffffU

/* An entry of event_get_info holds a 32-bit event, a 32-bit answer and 64 bits of data. */
#define ENTRY_SIZE 16U
#define ENTRY_ANSWER 4U
#define ENTRY_DATA 8U
#define MAX_ENTRIES 256U /* The call must end in bounded time. Linux asks about 52. */

#define SSE_READ 0
#define SSE_WRITE 1
#define SSE_COMPLETE 6
#define SSE_INJECT 7
#define SSE_GLOBAL 0x8000U

/* Answers the call and steps over the ecall. A legacy extension returns only a0. */
static enum hspv_verdict reply(struct hspv_regs *regs, long error, uint64_t value)
{
	regs->x[HSPV_A0] = (uint64_t)error;
	if (regs->x[HSPV_A7] >= HSPV_SBI_BASE)
		regs->x[HSPV_A1] = value;
	regs->pc += 4;
	return HSPV_RESUME;
}

/*
 * reply(), after an access to the caller's buffer. A paged guest has been stopped if the buffer's
 * page failed its hash.
 */
static enum hspv_verdict reply_if_intact(const struct hspv_cpu *cpu, struct hspv_regs *regs,
					 long error, uint64_t value)
{
	return hspv_is_running(cpu) ? reply(regs, error, value) : HSPV_STOP;
}

/* Every extension that allowed_functions() offers, which a unit test checks. */
/* clang-format off */
const uint32_t hspv_shortcut_extensions[HSPV_SHORTCUT_EXTENSIONS] = {
	HSPV_SBI_TIME, HSPV_SBI_IPI, HSPV_SBI_RFENCE, HSPV_SBI_HSM, HSPV_SBI_SRST,
	HSPV_SBI_DBCN, HSPV_SBI_PMU, HSPV_SBI_SSE, HSPV_SBI_FWFT, HSPV_SBI_BASE,
	0, 1, 2, 3, 4, 5, 6, 7, 8, /* The legacy calls. */
};
/* clang-format on */

/* How many functions of @extension, counted from 0, a guest may call. */
static uint64_t allowed_functions(uint64_t extension)
{
	switch (extension) {
	case HSPV_SBI_TIME:
	case HSPV_SBI_IPI:
	case HSPV_SBI_SRST:
		return 1;
	case HSPV_SBI_FWFT:
		return 2;
	case HSPV_SBI_DBCN:
		return 3;
	case HSPV_SBI_HSM:
		return 4;
	case HSPV_SBI_BASE:
	case HSPV_SBI_RFENCE:
		return 7;
	case HSPV_SBI_PMU:
		return 9;
	case HSPV_SBI_SSE:
		return 10;
	default:
		return extension <= HSPV_SBI_LEGACY_SHUTDOWN;
	}
}

/* The gate implements DBCN and SRST itself, so they exist whatever the SBI implementation has. */
static enum hspv_verdict probe(struct hspv_regs *regs)
{
	uint64_t extension = regs->x[HSPV_A0];

	if (extension == HSPV_SBI_DBCN || extension == HSPV_SBI_SRST)
		return reply(regs, HSPV_SBI_OK, 1);
	return allowed_functions(extension) ? HSPV_FORWARD : reply(regs, HSPV_SBI_OK, 0);
}

/* The hart that the guest knows as @id, or NULL if its partition has none. */
static const struct hspv_cpu *own_hart(const struct hspv_cpu *cpu, uint64_t id)
{
	const struct hspv_cpu *own = cpu->guest->cpus;

	while (own && hspv_guest_id(cpu->partition, own->hart) != id)
		own = own->next;
	return own;
}

uint64_t hspv_hart_guest_id(const struct hspv_cpu *cpu)
{
	return cpu->partition ? hspv_guest_id(cpu->partition, cpu->hart) : cpu->hart->id;
}

uint64_t hspv_hart_real_id(const struct hspv_cpu *cpu, uint64_t guest_id)
{
	const struct hspv_cpu *own = own_hart(cpu, guest_id);

	return own ? own->hart->id : UINT64_MAX;
}

bool hspv_hart_is_renumbered(const struct hspv_cpu *cpu)
{
	return cpu->partition && cpu->partition->renumbered;
}

bool hspv_hart_owns_mask(const struct hspv_cpu *cpu, uint64_t mask, uint64_t base)
{
	/* This base means every hart that the caller can reach, which are its domain's. */
	if (base == UINT64_MAX)
		return true;
	hspv_for_each(hart, cpu->plan->harts, cpu->plan->hart_count)
		if (hart->owner == cpu->hart->owner && hart->id >= base && hart->id - base < 64)
			mask &= ~(UINT64_C(1) << (hart->id - base));
	return !mask;
}

static bool can_execute(const struct hspv_cpu *cpu, uint64_t address)
{
	const struct hspv_area *area = hspv_partition_area(cpu->partition, address);

	return area && (area->rights & HSPV_X);
}

/* The HSM extension. A guest names only its own harts, and starts them only in its own code. */
HSPV_APART enum hspv_verdict hart_state(struct hspv_cpu *cpu, struct hspv_regs *regs)
{
	uint64_t function = regs->x[HSPV_A6], first = regs->x[HSPV_A0], address = regs->x[HSPV_A1];
	const struct hspv_cpu *target;
	long error;

	if (function == HSM_STOP)
		return HSPV_STOP;
	if (function == HSM_SUSPEND) {
		/* A platform's own suspend types may act on a whole cluster. */
		if ((uint32_t)first & ~SUSPEND_NON_RETENTIVE)
			return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
		return !(uint32_t)first || can_execute(cpu, address)
			       ? HSPV_FORWARD
			       : reply(regs, HSPV_SBI_INVALID_ADDRESS, 0);
	}
	target = own_hart(cpu, first);
	if (!target)
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	regs->x[HSPV_A0] = first = target->hart->id;
	if (function == HSM_STATUS)
		return HSPV_FORWARD;
	if (!can_execute(cpu, address))
		return reply(regs, HSPV_SBI_INVALID_ADDRESS, 0);
	/*
	 * Counted before it starts, as the new hart may stop again at once. The caller is live
	 * itself, so taking the count back cannot end the partition.
	 */
	atomic_fetch_add(&cpu->guest->live, 1);
	error = cpu->port->hart_start(cpu->port->context, first, address, regs->x[HSPV_A2]);
	if (error)
		atomic_fetch_sub(&cpu->guest->live, 1);
	return reply(regs, error, 0);
}

/* The SRST extension. Without the permission to reset the machine, it stops only the partition. */
HSPV_APART enum hspv_verdict reset(struct hspv_cpu *cpu, struct hspv_regs *regs, uint32_t type,
				   uint32_t reason)
{
	if (type > SRST_WARM_REBOOT || reason > SRST_LAST_REASON)
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	hspv_console_flush(cpu);
	if (cpu->partition->system_reset_allowed)
		cpu->port->system_reset(cpu->port->context, type, reason);
	hspv_partition_stop(
		cpu, cpu->hart->owner,
		(struct hspv_stop){ .reason = type == SRST_SHUTDOWN ? "shutdown" : "reboot",
				    .restart = type != SRST_SHUTDOWN });
	return HSPV_STOP;
}

/* The DBCN extension. a2 is the upper half of the buffer's address, which must be 0 on RV64. */
HSPV_APART enum hspv_verdict debug_console(struct hspv_cpu *cpu, struct hspv_regs *regs)
{
	uint64_t function = regs->x[HSPV_A6], size = regs->x[HSPV_A0], address = regs->x[HSPV_A1];
	uint64_t done = 0, byte;

	if (function == DBCN_WRITE_BYTE) {
		hspv_console_put(cpu, (char)regs->x[HSPV_A0]);
		return reply(regs, HSPV_SBI_OK, 0);
	}
	if (regs->x[HSPV_A2] || !hspv_partition_has_ram(cpu->partition, address, size,
							function == DBCN_READ ? HSPV_W : HSPV_R))
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	for (; done < HSPV_MIN(size, DBCN_MAX_BYTES) && hspv_is_running(cpu); done++) {
		int got = function == DBCN_READ ? hspv_console_get(cpu) : 0;

		if (got < 0)
			break;
		if (function == DBCN_READ ? !hspv_guest_write(cpu, address + done, 1, (uint64_t)got)
					  : !hspv_guest_read(cpu, address + done, 1, &byte))
			return reply_if_intact(cpu, regs, HSPV_SBI_FAILED, done);
		/* The UART's owner may have stalled it: one call waits for that only once. */
		if (function != DBCN_READ && !hspv_console_put(cpu, (char)byte))
			return reply(regs, HSPV_SBI_OK, done + 1);
	}
	return reply(regs, HSPV_SBI_OK, done);
}

/*
 * The PMU extension's event_get_info. Each entry is copied in and its answer out, so the SBI
 * implementation never gets a guest's address.
 */
static long event_info(struct hspv_cpu *cpu, const struct hspv_regs *regs)
{
	uint64_t address = regs->x[HSPV_A0], count = regs->x[HSPV_A2], event, data;
	const struct hspv_port *port = cpu->port;

	if (!port->counts_event)
		return HSPV_SBI_NOT_SUPPORTED;
	if (regs->x[HSPV_A3] || !count || count > MAX_ENTRIES || address % ENTRY_SIZE)
		return HSPV_SBI_INVALID_PARAM;
	if (regs->x[HSPV_A1] ||
	    !hspv_partition_has_ram(cpu->partition, address, count * ENTRY_SIZE, HSPV_RW))
		return HSPV_SBI_INVALID_ADDRESS;
	for (; count; count--, address += ENTRY_SIZE)
		if (!hspv_guest_read(cpu, address, 4, &event) ||
		    !hspv_guest_read(cpu, address + ENTRY_DATA, 8, &data) ||
		    !hspv_guest_write(cpu, address + ENTRY_ANSWER, 4,
				      port->counts_event(port->context, (uint32_t)event, data)))
			return HSPV_SBI_FAILED;
	return HSPV_SBI_OK;
}

HSPV_APART enum hspv_verdict reply_with_event_info(struct hspv_cpu *cpu, struct hspv_regs *regs)
{
	return reply_if_intact(cpu, regs, event_info(cpu, regs), 0);
}

/*
 * The PMU extension. A counter's index must be in range, and only the fixed counters may be
 * configured without matching the event.
 */
static enum hspv_verdict counters(struct hspv_cpu *cpu, struct hspv_regs *regs)
{
	uint64_t function = regs->x[HSPV_A6], base = regs->x[HSPV_A0], mask = regs->x[HSPV_A1];
	uint64_t event = regs->x[HSPV_A3];

	/* The SBI implementation would keep the guest's address, and write there later. */
	if (function == PMU_SET_SNAPSHOT)
		return reply(regs, HSPV_SBI_NOT_SUPPORTED, 0);
	if (function == PMU_EVENT_INFO)
		return reply_with_event_info(cpu, regs);
	if (function && base >= PMU_MAX_COUNTERS)
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	if (function == PMU_CONFIGURE && (regs->x[HSPV_A2] & PMU_SKIP_MATCH) &&
	    (!mask || mask > PMU_FIXED_COUNTERS || base > 2 ||
	     (mask << base & ~(uint64_t)PMU_FIXED_COUNTERS) || event >> PMU_TYPE_SHIFT))
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	if (function != PMU_CONFIGURE || (~event & PMU_FIRMWARE_EVENTS))
		return HSPV_FORWARD;
	if (!(~event & PMU_PLATFORM_EVENT) || mask << base >> base != mask)
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	/* Only from a base of 0 does every OpenSBI release pick a firmware counter in the mask. */
	regs->x[HSPV_A0] = 0;
	regs->x[HSPV_A1] = mask << base;
	return HSPV_FORWARD;
}

/*
 * An event goes only to a hart that is in its guest, and that stays there meanwhile, as for a
 * fence: the SBI implementation sets up a hart's queue of events anew at each start.
 */
static enum hspv_verdict inject_event(struct hspv_cpu *cpu, struct hspv_regs *regs)
{
	const struct hspv_cpu *target = own_hart(cpu, regs->x[HSPV_A1]);

	if (!target)
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	if (target != cpu && !hspv_fence_begin(cpu))
		return HSPV_RESUME;
	regs->x[HSPV_A1] = target->hart->id;
	return atomic_load(&target->entered) ? HSPV_FORWARD : reply(regs, HSPV_SBI_FAILED, 0);
}

/* The SSE extension: software events, which are how a guest gets an NMI. */
HSPV_APART enum hspv_verdict events(struct hspv_cpu *cpu, struct hspv_regs *regs)
{
	uint64_t function = regs->x[HSPV_A6];
	uint32_t device = (uint32_t)regs->x[HSPV_A0] - HSPV_EVENT_FIRST_DEVICE;
	bool names_event = function <= SSE_INJECT && function != SSE_COMPLETE;

	/* A global event exists once in the machine, and has no owner. */
	if (names_event && (regs->x[HSPV_A0] & SSE_GLOBAL))
		return reply(regs, HSPV_SBI_NOT_SUPPORTED, 0);
	/* Every hart has as many device events as the partition with the most NMI sources. */
	if (names_event && device < HSPV_MAX_NMIS && device >= cpu->partition->nmi_count)
		return reply(regs, HSPV_SBI_INVALID_PARAM, 0);
	if (function == SSE_INJECT)
		return inject_event(cpu, regs);
	if (function <= SSE_WRITE &&
	    (regs->x[HSPV_A4] || !hspv_partition_has_ram(cpu->partition, regs->x[HSPV_A3],
							 UINT64_C(8) * (uint32_t)regs->x[HSPV_A2],
							 function == SSE_READ ? HSPV_W : HSPV_R)))
		return reply(regs, HSPV_SBI_INVALID_ADDRESS, 0);
	if (function <= SSE_WRITE && cpu->guest->ops)
		return reply_if_intact(
			cpu, regs,
			cpu->guest->ops->event_attributes(cpu, regs, function == SSE_READ), 0);
	return HSPV_FORWARD;
}

enum hspv_verdict hspv_hart_ecall(struct hspv_cpu *cpu, struct hspv_regs *regs)
{
	uint64_t extension = regs->x[HSPV_A7];
	uint64_t function = extension < HSPV_SBI_BASE ? 0 : regs->x[HSPV_A6];

	if (function >= allowed_functions(extension))
		return reply(regs, HSPV_SBI_NOT_SUPPORTED, 0);
	switch (extension) {
	case HSPV_SBI_BASE:
		return function == BASE_PROBE ? probe(regs) : HSPV_FORWARD;
	case HSPV_SBI_RFENCE:
	case HSPV_SBI_LEGACY_FENCE_I:
	case HSPV_SBI_LEGACY_SFENCE:
	case HSPV_SBI_LEGACY_SFENCE_ASID:
		/*
		 * If a hart is stopping the pc stays put, so the guest calls again after its
		 * interrupts.
		 */
		return hspv_fence_begin(cpu) ? HSPV_FORWARD : HSPV_RESUME;
	case HSPV_SBI_TIME:
	case HSPV_SBI_LEGACY_SET_TIMER:
		if (!cpu->timer)
			return HSPV_FORWARD;
		cpu->timer->set_guest_timer(cpu, regs->x[HSPV_A0]);
		return reply(regs, HSPV_SBI_OK, 0);
	case HSPV_SBI_HSM:
		return hart_state(cpu, regs);
	case HSPV_SBI_SRST:
		return reset(cpu, regs, (uint32_t)regs->x[HSPV_A0], (uint32_t)regs->x[HSPV_A1]);
	case HSPV_SBI_LEGACY_SHUTDOWN:
		return reset(cpu, regs, SRST_SHUTDOWN, 0);
	case HSPV_SBI_DBCN:
		return debug_console(cpu, regs);
	case HSPV_SBI_LEGACY_PUTCHAR:
		hspv_console_put(cpu, (char)regs->x[HSPV_A0]);
		return reply(regs, HSPV_SBI_OK, 0);
	case HSPV_SBI_LEGACY_GETCHAR:
		return reply(regs, hspv_console_get(cpu), 0);
	case HSPV_SBI_PMU:
		return counters(cpu, regs);
	case HSPV_SBI_SSE:
		return events(cpu, regs);
	default:
		/*
		 * FWFT's features are the calling hart's own. The glue checks the harts of an IPI,
		 * as of a fence, with hspv_hart_owns_mask().
		 */
		return HSPV_FORWARD;
	}
}
