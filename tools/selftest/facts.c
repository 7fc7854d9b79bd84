/* SPDX-License-Identifier: BSD-2-Clause */
/* What S-mode can learn of the machine, for a report. */
#include "base/sbi.h"
#include "drivers/aia/registers.h"
#include "drivers/ccache/registers.h"
#include "drivers/plic/registers.h"
#include "probe.h"

enum {
	SPEC_VERSION,
	IMPLEMENTATION,
	IMPLEMENTATION_VERSION,
	MVENDORID = 4,
	MARCHID,
	MIMPID
};

static uint64_t ask(uint64_t function)
{
	return sbi(HSPV_SBI_BASE, function, 0, 0).value;
}

static const char *access_to(uint64_t address)
{
	return try_direct_load(address).cause ? "mediated" : "direct";
}

static void print_reach_into_aia(const struct selftest_item *receiver)
{
	if (!receiver || try_direct_load(receiver->base).cause == HSPV_CAUSE_ILLEGAL)
		return;
	if (table.file_size)
		say("selftest: PMP found: its interrupt file is %s; the setipnum page is %s",
		    access_to(receiver->base), access_to(table.aplic + HSPV_APLIC_SETIPNUM_LE));
	else
		say("selftest: PMP found: its IDC is %s", access_to(receiver->base));
}

static void print_reach_into_plic(uint64_t context)
{
	unsigned int readable = 0, contexts = 0;
	uint64_t page;

	if (context == HSPV_NO_CONTEXT)
		return;
	page = try_direct_load(table.plic + hspv_plic_context(context) + HSPV_PLIC_THRESHOLD).cause;
	if (page == HSPV_CAUSE_ILLEGAL)
		return;
	for_each_item(item, SELFTEST_CONTEXT) {
		contexts++;
		readable += !try_direct_load(table.plic + hspv_plic_enable(item->base)).cause;
	}
	say("selftest: PMP found: its PLIC context is %s; enable words of %u of %u contexts are "
	    "open",
	    page ? "mediated" : "direct", readable, contexts);
}

/* A guest cannot read the PMP. It can see how far the PMP lets it into the interrupt controller. */
static void print_pmp(uint64_t context)
{
	say("selftest: PMP assumed: %lu entries, granule %lu bytes; the boot report has those "
	    "found",
	    table.pmp_entries, table.pmp_granule);
	if (CHECKS_AIA)
		print_reach_into_aia(find_receiver(context));
	else
		print_reach_into_plic(context);
}

static void print_cache(void)
{
	struct attempt config, last_way;

	if (!table.cache) {
		say("selftest: cache found: no known controller");
		return;
	}
	config = try_load32(table.cache + HSPV_CCACHE_CONFIG);
	last_way = try_load32(table.cache + HSPV_CCACHE_WAY_ENABLE);
	if (config.cause || last_way.cause || !config.value)
		say("selftest: cache found: the controller at 0x%lx does not answer", table.cache);
	else
		say("selftest: cache found: Config 0x%lx, %lu banks, %lu ways (%lu enabled), "
		    "%lu sets, %lu-byte lines",
		    config.value, config.value & 0xff, config.value >> 8 & 0xff,
		    (last_way.value & 0xff) + 1, 1UL << (config.value >> 16 & 0x3f),
		    1UL << (config.value >> 24 & 0x3f));
}

void print_facts(uint64_t context)
{
	uint64_t spec = ask(SPEC_VERSION);

	say("selftest: SBI %lu.%lu, implementation %lu, version 0x%lx", spec >> 24, spec & 0xffffff,
	    ask(IMPLEMENTATION), ask(IMPLEMENTATION_VERSION));
	say("selftest: hart %lu: mvendorid 0x%lx, marchid 0x%lx, mimpid 0x%lx", state()->hart,
	    ask(MVENDORID), ask(MARCHID), ask(MIMPID));
	print_pmp(context);
	print_cache();
}
