/* SPDX-License-Identifier: BSD-2-Clause */
/* Times each workload and an interrupt, first alone and then beside the aggressor. */
#include "latency.h"
#include "workloads.h"

#define WORKLOADS 5UL
#define RUNS 8UL

/* Workload N is section N + 1 of a trace. */
static const char names[WORKLOADS][20] = { "sort", "filter", "bandwidth-512K", "bandwidth-1024K",
					   "bandwidth-1536K" };

static unsigned long run(unsigned long workload)
{
	unsigned long checksum;

	switch (workload) {
	case 0:
		mark_section(1);
		checksum = sort_keys(free_ram());
		break;
	case 1:
		mark_section(2);
		checksum = filter_image(free_ram());
		break;
	case 2:
		mark_section(3);
		checksum = sweep(free_ram(), 512 * KIB);
		break;
	case 3:
		mark_section(4);
		checksum = sweep(free_ram(), 1024 * KIB);
		break;
	default:
		mark_section(5);
		checksum = sweep(free_ram(), 1536 * KIB);
	}
	mark_section(0);
	return checksum;
}

/* Returns when all the aggressor's harts obey. No answer left in the page can be taken for that. */
static void order(bool interfere)
{
	volatile struct orders *orders = &ORDERS[this_hart()];
	unsigned long request = (orders->obeyed & 2 ? 4 : 2) + interfere;

	do {
		orders->request = request;
		nap();
	} while (orders->obeyed != request);
	fence();
}

static void measure(const char *label, const unsigned long *checksums)
{
	for (unsigned long workload = 0; workload < WORKLOADS; workload++) {
		unsigned long least = -1UL, most = 0, sum = 0;

		for (unsigned long i = 0; i < RUNS; i++) {
			unsigned long start = csr_read(cycle), checksum = run(workload);
			unsigned long cycles = csr_read(cycle) - start;

			if (checksum != checksums[workload])
				give_up("a result changed");
			least = cycles < least ? cycles : least;
			most = cycles > most ? cycles : most;
			sum += cycles;
		}
		print("%s %s: cycles least %lu mean %lu most %lu\n", label, names[workload], least,
		      sum / RUNS, most);
	}
	latency_report(label);
}

void guest_main(unsigned long hart, const void *argument)
{
	unsigned long checksums[WORKLOADS];

	if (!latency_init(argument, hart))
		give_up("the partition needs a 16550 UART");
	order(false);
	for (unsigned long workload = 0; workload < WORKLOADS; workload++) {
		checksums[workload] = run(workload);
		print("section %lu is %s, checksum %lx\n", workload + 1, names[workload],
		      checksums[workload]);
	}
	print("measuring beside %lu harts\n", ORDERS[hart].harts);
	measure("alone", checksums);
	order(true);
	measure("interfered", checksums);
	order(false);
	print("done\n");
	ORDERS[hart].request = 0;
}
