/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * The entry point for Frama-C's Eva, which calls the product with every input at once. What is set
 * up here is all that the proof assumes. Whatever is not set up is uninitialised, so reading it is
 * an alarm.
 *
 * It assumes valid structures, one thread, LP64 and at most 64 areas in a partition. The port may
 * return anything, or fail. Above 64 contexts, their array has its greatest size.
 */
#include "core/decode.h"
#include "core/walk.h"
#include "drivers/plic/plic.h"

/* Eva relates no index to a count, so each length of an array is a case of its own. */
#define MAX_AREAS 64
#define EVERY_CONTEXT_COUNT_TO 64

/* Each read of these gives every value of the type. */
static volatile uint64_t any;
static volatile uint32_t any_word;
static volatile uint8_t any_byte;
static volatile struct hspv_area any_area;

/* A case uses the end of one of these, so that one element too far is outside it. */
static struct hspv_area areas[MAX_AREAS];
static uint8_t owners[HSPV_PLIC_MAX_CONTEXTS];

void prove(void);

/* A read may fail, and then gives no value. Memory may change between any two. */
static bool port_read(void *context, uint64_t address, unsigned int width, uint64_t *value)
{
	(void)context, (void)address, (void)width;
	if (any)
		return false;
	*value = any;
	return true;
}

static bool port_write(void *context, uint64_t address, unsigned int width, uint64_t value)
{
	(void)context, (void)address, (void)width, (void)value;
	return any;
}

static const struct hspv_port port = { .read = port_read, .write = port_write };

static void ignored_context(struct hspv_cpu *cpu, uint64_t context)
{
	(void)cpu, (void)context;
}

/* The filter asks only for the PLIC's own. */
void *hspv_module_state(const struct hspv_runtime *runtime, const struct hspv_module_ops *ops)
{
	static struct hspv_plic_state state;

	(void)runtime, (void)ops;
	state.ignored_context = any ? ignored_context : NULL;
	return &state;
}

#ifdef __FRAMAC__
/* Frama-C only declares this. The filter's one use of it is to count. */
unsigned long long __fc_atomic_fetch_add_explicit(void *object, unsigned long long operand,
						  memory_order order, size_t size)
{
	/*@ assert size == sizeof(unsigned int); */
	*(unsigned int *)object += (unsigned int)operand;
	return any;
}
#endif

static void prove_decoder(void)
{
	struct hspv_instruction out;

	if (hspv_decode(any_word, &out)) {
		/* Its caller indexes the registers by these, and shifts and divides by that. */
		/*@ assert out.base < 32 && out.data < 32; */
		/*@ assert out.width == 1 || out.width == 2 || out.width == 4 || out.width == 8; */
	}
}

static void prove_queries(uint32_t area_count)
{
	struct hspv_partition partition;

	partition.areas = areas + (MAX_AREAS - area_count);
	partition.area_count = area_count;
	hspv_partition_has_ram(&partition, any, any, any_word);
}

/* The walker sees the areas only through that query, of which one area gives both answers. */
static void prove_walker(void)
{
	struct hspv_partition partition;
	struct hspv_cpu cpu;
	uint64_t physical;

	partition.areas = areas + (MAX_AREAS - 1);
	partition.area_count = 1;
	cpu.partition = &partition;
	cpu.port = &port;
	hspv_walk(&cpu, any, any, any, any_word, &physical);
	/*@ assert \initialized(&physical); */
}

static void prove_plic(const uint8_t *context_owners, uint32_t context_count)
{
	struct hspv_access access = { any, any, any, any_word, any, NULL };
	struct hspv_partition partition;
	struct hspv_guest guest;
	struct hspv_plan plan;
	struct hspv_hart hart;
	struct hspv_cpu cpu;

	/*@ loop unroll HSPV_MAX_SOURCES / 32; */
	for (unsigned int i = 0; i < HSPV_MAX_SOURCES / 32; i++)
		partition.sources[i] = any_word;

	plan.plic.context_owners = context_owners;
	plan.plic.context_count = context_count;
	hart.owner = any_byte;
	guest.ignored = any_word;
	cpu.partition = &partition;
	cpu.guest = &guest;
	cpu.plan = &plan;
	cpu.hart = &hart;
	cpu.runtime = NULL;
	cpu.port = &port;
	hspv_plic_access(&cpu, &access);
}

void prove(void)
{
	for (unsigned int i = 0; i < MAX_AREAS; i++)
		areas[i] = any_area;
	for (unsigned int i = 0; i < HSPV_PLIC_MAX_CONTEXTS; i++)
		owners[i] = any_byte;

	prove_decoder();
	/*@ loop unroll MAX_AREAS + 1; */
	for (uint32_t count = 0; count <= MAX_AREAS; count++)
		prove_queries(count);
	prove_walker();
	/*@ loop unroll EVERY_CONTEXT_COUNT_TO + 1; */
	for (uint32_t count = 0; count <= EVERY_CONTEXT_COUNT_TO; count++)
		prove_plic(owners + (HSPV_PLIC_MAX_CONTEXTS - count), count);
	prove_plic(owners, any_word % (HSPV_PLIC_MAX_CONTEXTS + 1));
}
