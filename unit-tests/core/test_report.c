/* SPDX-License-Identifier: BSD-2-Clause */
/* The boot report, and what it says of each feature. */
#include <hspv/version.h>
#include <string.h>

#include "support/soc.h"

static char report[SOURCE_SIZE];

static void add_line(void *context, const char *text)
{
	source_add(context, "%s\n", text);
}

static void make_report(const char *change)
{
	assert_outcome(soc_plan(change), HSPV_ACCEPTED);
	report[0] = '\0';
	hspv_plan_report(&soc.t->plan, add_line, report);
}

/* Under @heading, and before the next partition. */
static void assert_reported(const char *heading, const char *line)
{
	const char *section = strstr(report, heading);
	const char *found = section ? strstr(section, line) : NULL;
	const char *next = section ? strstr(section, "\npartition ") : NULL;

	if (!found || (next && found > next))
		fail_msg("no \"%s\" under \"%s\" in:\n%s", line, heading, report);
}

static void the_first_line_is_the_version(void **state)
{
	(void)state;
	make_report("");
	assert_ptr_equal(strstr(report, "version " HSPV_VERSION_STRING "\n"), report);
}

static void dma_masters_and_ways_are_listed_under_their_owners(void **state)
{
	(void)state;
	make_report(
		POLARFIRE WITH_GEM0 WAYS(rt, 0x3) "&rt { possible-devices = <&uart1 &gem0>; };");
	assert_reported("firmware on", "  DMA violations interrupt harts 0\n");
	assert_reported("firmware on", "  DMA master usb: 0 windows in the MPU, blocked\n");
	assert_reported("partition rt", "  device /soc/ethernet@20110000 direct, DMA confined\n");
	assert_reported("partition rt", "  DMA master gem0: 1 windows in the MPU\n");
	assert_reported("partition rt", "  cache ways 0x3\n");
	assert_reported("partition linux", "  cache ways 0xfc\n");
}

static void a_master_with_no_filter_is_said_not_to_be_isolated(void **state)
{
	(void)state;
	make_report(WITH_GEM0);
	assert_reported("partition linux", "ethernet@20110000 direct, DMA not isolated\n");
}

static void links_nmis_and_managers_are_listed(void **state)
{
	(void)state;
	make_report("&config { wire { compatible = \"hspv,link\"; hspv,ends = <&rt &linux>; }; };"
		    "&rt { hspv,nmi-devices = <&uart1>; }; &linux { hspv,manages = <&rt>; };");
	assert_reported("partition rt", "  NMI event 0x4000: source 11\n");
	assert_reported("partition rt", "  link wire to linux at 0x800fe000, source 63\n");
	assert_reported("partition linux", "  link wire to rt at 0x800fe000, source 62\n");
	assert_reported("partition linux", "  manages rt\n");
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		soc_test(the_first_line_is_the_version),
		soc_test(dma_masters_and_ways_are_listed_under_their_owners),
		soc_test(a_master_with_no_filter_is_said_not_to_be_isolated),
		soc_test(links_nmis_and_managers_are_listed),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
