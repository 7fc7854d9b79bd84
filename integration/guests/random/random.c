/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The random guest draws operations and their arguments from a test's tables. A step depends on the
 * seed, the hart and its number alone. No step returns: whether it ends in a trap, an event, a
 * resume or a reboot, the hart enters guest_main() afresh and takes the next one.
 */
#include "../lib/guest.h"
#include "../lib/sbi.h"

#define SBI_BASE 0x10
#define SBI_SRST 0x53525354
#define SSTATUS_SPP 0x100UL
#define SSTATUS_FS_VS 0x6600UL
#define SOFTWARE_INTERRUPT 0x2UL
#define CAUSE_BREAKPOINT 3

#define PAGING_MODES 4
#define STEPS_IN_A_MODE 1024
#define STEPS_IN_A_BURST 128 /* of any hart but the boot hart, which then stops */

/* harness/random_guest.py mirrors these layouts. */
struct series {
	uint64_t first, count, stride; /* a count of 0 stands for 2^64 */
};

struct pool {
	const struct series *series;
	uint64_t count;
};

struct operation {
	uint64_t limit; /* its weight, and those of all before it */
	uint64_t code;
	uint64_t is_call;
	uint64_t width; /* the bytes that it has accessed if it does not trap */
	struct pool arguments[8];
	uint64_t made[2]; /* with paging off and on */
	uint64_t succeeded;
};

static struct {
	uint64_t seed, goal, boot_hart;
	uint64_t home, home_size; /* the guest's code, stacks and tables */
	struct operation *operations;
	uint64_t operation_count;
	struct pool allowed; /* the bytes that an access may reach */
	struct pool aliases; /* each maps the low 4 GiB, or faults */
	uint64_t user_alias;
	uint64_t satp[PAGING_MODES];
	/* Written by the guest. */
	uint64_t breaches, breach_address, breach_step;
	uint64_t steps[GUEST_MAX_HARTS];
	struct {
		struct operation *operation;
		uint64_t arguments[8];
		uint64_t address; /* of an access: the physical one */
	} last[GUEST_MAX_HARTS];
	uint64_t turns[GUEST_MAX_HARTS];
} status GUEST_STATUS;

/* In operations.S. */
GUEST_LOCAL __attribute__((noreturn)) void next_step(void);
GUEST_LOCAL __attribute__((noreturn)) void perform(const uint64_t *arguments, uint64_t code);

static void count(uint64_t *counter)
{
	__atomic_fetch_add(counter, 1, __ATOMIC_RELAXED);
}

/* SplitMix64. */
static uint64_t next(uint64_t *state)
{
	uint64_t bits = *state += 0x9e3779b97f4a7c15;

	bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
	bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
	return bits ^ bits >> 31;
}

static uint64_t stream(uint64_t hart, uint64_t number)
{
	uint64_t state = status.seed;

	state = next(&state) ^ hart << 56 ^ number;
	return next(&state);
}

/* Only a constant may point into the guest's home, through whichever alias. */
static uint64_t draw(uint64_t *state, struct pool pool)
{
	for (;;) {
		const struct series *series = &pool.series[next(state) % pool.count];
		uint64_t index = series->count ? next(state) % series->count : next(state);
		uint64_t value = series->first + index * series->stride;

		if (series->count == 1 || (uint32_t)(value - status.home) >= status.home_size)
			return value;
	}
}

static struct operation *choose(uint64_t *state)
{
	uint64_t low = 0, high = status.operation_count - 1;
	uint64_t lot = next(state) % status.operations[high].limit;

	while (low < high) {
		uint64_t middle = (low + high) / 2;

		if (lot < status.operations[middle].limit)
			high = middle;
		else
			low = middle + 1;
	}
	return &status.operations[low];
}

static __attribute__((noreturn)) void take_step(unsigned long hart)
{
	uint64_t step = status.steps[hart], state = stream(hart, step);
	uint64_t *arguments = status.last[hart].arguments;
	uint64_t satp = status.satp[stream(GUEST_MAX_HARTS, step / STEPS_IN_A_MODE) % PAGING_MODES];
	struct operation *operation = choose(&state);
	bool user = !operation->is_call && next(&state) % 16 == 0;
	uint64_t code = operation->code;

	for (int i = 0; i < 8; i++)
		arguments[i] = draw(&state, operation->arguments[i]);
	status.last[hart].operation = operation;
	status.last[hart].address = satp ? (uint32_t)arguments[0] : arguments[0];
	if (satp && user) {
		code += status.user_alias;
		arguments[0] += status.user_alias;
	} else if (satp && !operation->is_call) {
		arguments[0] += draw(&state, status.aliases);
	}
	if (csr_read(satp) != satp) {
		csr_write(satp, satp);
		__asm__ volatile("sfence.vma");
	}
	csr_write(sstatus, SSTATUS_FS_VS | (user ? 0 : SSTATUS_SPP));
	/* An interrupt that is pending but never taken ends any suspend. */
	csr_write(sie, operation->is_call ? SOFTWARE_INTERRUPT : 0);
	if (operation->is_call) {
		csr_set(sip, SOFTWARE_INTERRUPT);
		csr_write(sepc, next_step); /* where the completion of an event leads */
	}
	count(&operation->made[satp != 0]);
	status.steps[hart] = step + 1;
	perform(arguments, code);
}

static bool is_allowed(uint64_t address)
{
	for (uint64_t i = 0; i < status.allowed.count; i++)
		if (address - status.allowed.series[i].first < status.allowed.series[i].count)
			return true;
	return false;
}

/* An operation that runs to its end reaches a breakpoint; a call, with its error in `ra`. */
void guest_trap(unsigned long ra)
{
	struct operation *operation = status.last[this_hart()].operation;
	uint64_t address = status.last[this_hart()].address;

	if (csr_read(scause) != CAUSE_BREAKPOINT || (operation->is_call && ra))
		next_step();
	count(&operation->succeeded);
	if (operation->width &&
	    !(is_allowed(address) && is_allowed(address + operation->width - 1))) {
		status.breach_address = address;
		status.breach_step = status.steps[this_hart()] - 1;
		count(&status.breaches);
	}
	next_step();
}

void guest_main(unsigned long hart, const void *argument)
{
	bool finished = status.steps[status.boot_hart] >= status.goal;

	(void)argument;
	csr_write(sie, 0UL);
	/* It shuts down until a manager starts it with its tables in place. */
	if (!status.goal)
		sbi_call(SBI_SRST, 0, 0, 0, 0);
	if (hart != status.boot_hart && (finished || ++status.turns[hart] % STEPS_IN_A_BURST == 0))
		sbi_call(SBI_HSM, SBI_HSM_STOP, 0, 0, 0);
	if (!finished)
		take_step(hart);
	print("\nfinished under SBI 0x%lx\n", sbi_call(SBI_BASE, 0, 0, 0, 0).value);
}
