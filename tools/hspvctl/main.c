// SPDX-License-Identifier: BSD-2-Clause
/* hspvctl: watches, stops, loads and starts partitions from Linux, with no kernel module. */
#include "image.h"
#include "inspect.h"
#include "log.h"
#include "page.h"

#include <err.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A start includes hashing and copying the image. */
#define PATIENCE_SECONDS 60
#define NMI_PATIENCE_SECONDS 10
#define POLLS_PER_SECOND 100

static const char help[] =
	"Usage: hspvctl COMMAND\n"
	"Controls the partitions that this one lists in hspv,manages. Needs /dev/mem.\n"
	"\n"
	"  status [NAME]   show state, last fault, counters, SHA-256 and why a guest may be dead\n"
	"  log [NAME]      show the firmware's last lines about it, and its SBI console\n"
	"  traps NAME      count its harts' traps to the firmware, by cause\n"
	"  regs NAME       show the registers of a halted partition\n"
	"  nmi NAME        interrupt its running harts, even with interrupts off, and show a pc\n"
	"  stop NAME       halt it, whatever it is doing\n"
	"  load NAME FILE  replace the image of a halted partition: raw bytes, or a FIT\n"
	"  start NAME      start a halted partition from its image\n"
	"\n"
	"Exit status: 0 done; 1 failed; 2 bad usage, name or file; 3 not its manager;\n"
	"4 it is not halted or, for nmi, not running.\n";

static const char *const states[] = {
	[HSPV_STATE_STARTING] = "starting",
	[HSPV_STATE_RUNNING] = "running",
	[HSPV_STATE_STOPPING] = "stopping",
	[HSPV_STATE_HALTED] = "halted",
};

static const char *const faults[] = {
	[HSPV_FAULT_NONE] = "none",	     [HSPV_FAULT_DMA] = "stray DMA",
	[HSPV_FAULT_WATCHDOG] = "watchdog",  [HSPV_FAULT_TRAP] = "fatal trap",
	[HSPV_FAULT_START] = "failed start", [HSPV_FAULT_INTEGRITY] = "integrity failure",
};

static const char *state_name(const struct partition *partition)
{
	uint64_t state = get(partition, HSPV_CONTROL_STATE);

	return state < COUNT(states) ? states[state] : "in an unknown state";
}

static bool halted(const struct partition *partition)
{
	return get(partition, HSPV_CONTROL_STATE) == HSPV_STATE_HALTED;
}

static void show(const struct page *page, const struct partition *partition)
{
	uint64_t fault = get(partition, HSPV_CONTROL_LAST_FAULT);

	printf("%s: %s%s\n", partition->name, state_name(partition),
	       partition->self ? " (this partition)" : "");
	printf("  starts %" PRIu64 ", faults %" PRIu64 ", denied accesses %" PRIu64
	       ", ignored writes %" PRIu64 "\n",
	       get(partition, HSPV_CONTROL_STARTS), get(partition, HSPV_CONTROL_FAULTS),
	       get(partition, HSPV_CONTROL_DENIED), get(partition, HSPV_CONTROL_IGNORED));
	printf("  last fault: %s", fault < COUNT(faults) ? faults[fault] : "unknown");
	if (fault == HSPV_FAULT_DMA || fault == HSPV_FAULT_WATCHDOG ||
	    fault == HSPV_FAULT_INTEGRITY)
		printf(" at %#" PRIx64, get(partition, HSPV_CONTROL_FAULT_ADDRESS));
	if (get(partition, HSPV_CONTROL_NMIS))
		printf("\n  NMIs %" PRIu64 ", the last at pc %#" PRIx64,
		       get(partition, HSPV_CONTROL_NMIS), get(partition, HSPV_CONTROL_NMI_PC));
	if (get(partition, HSPV_CONTROL_IMAGE_ROOM))
		printf("\n  image: %" PRIu64 " of %" PRIu64 " bytes\n",
		       get(partition, HSPV_CONTROL_IMAGE_SIZE),
		       get(partition, HSPV_CONTROL_IMAGE_ROOM));
	else
		puts("\n  image: none");
	inspect_image(page, partition);
	if (partition->managed)
		inspect_hints(partition);
}

static void pause_or_give_up(const struct partition *partition, unsigned int polls)
{
	if (polls >= PATIENCE_SECONDS * POLLS_PER_SECOND)
		errx(EXIT_FAILED, "%s is still %s after %d seconds", partition->name,
		     state_name(partition), PATIENCE_SECONDS);
	usleep(1000000 / POLLS_PER_SECOND);
}

static void stop(const struct partition *partition)
{
	/* Asked anew each time, since one that is restarting may not take the command. */
	for (unsigned int polls = 0; !halted(partition); polls++) {
		put(partition, HSPV_CONTROL_COMMAND, HSPV_COMMAND_STOP);
		pause_or_give_up(partition, polls);
	}
}

static void require_running(const struct partition *partition)
{
	if (get(partition, HSPV_CONTROL_STATE) != HSPV_STATE_RUNNING)
		errx(EXIT_WRONG_STATE, "%s is %s; only a running partition takes an NMI",
		     partition->name, state_name(partition));
}

/* The page holds one pc. The firmware's log has that of every hart. */
static void nmi(const struct partition *partition)
{
	uint64_t taken = get(partition, HSPV_CONTROL_NMIS);

	require_running(partition);
	put(partition, HSPV_CONTROL_COMMAND, HSPV_COMMAND_NMI);
	for (unsigned int polls = 0; get(partition, HSPV_CONTROL_NMIS) == taken; polls++) {
		require_running(partition);
		if (polls >= NMI_PATIENCE_SECONDS * POLLS_PER_SECOND)
			errx(EXIT_FAILED, "no hart of %s took the NMI within %d seconds",
			     partition->name, NMI_PATIENCE_SECONDS);
		usleep(1000000 / POLLS_PER_SECOND);
	}
	printf("%s was at pc %#" PRIx64 "\n", partition->name, get(partition, HSPV_CONTROL_NMI_PC));
}

static void require_halted(const struct partition *partition)
{
	if (!halted(partition))
		errx(EXIT_WRONG_STATE, "%s is %s; stop it first", partition->name,
		     state_name(partition));
}

static void require_halted_with_room(const struct partition *partition)
{
	if (!get(partition, HSPV_CONTROL_IMAGE_ROOM))
		errx(EXIT_FAILED, "%s has no hspv,image region", partition->name);
	require_halted(partition);
}

static uint64_t refusals(const struct partition *partition)
{
	return get(partition, HSPV_CONTROL_HARTS) ? item(partition, HSPV_ITEM_REFUSALS, 0, 0) : 0;
}

static void start(const struct partition *partition)
{
	uint64_t starts, failures, refused;

	require_halted_with_room(partition);
	refused = refusals(partition);
	starts = get(partition, HSPV_CONTROL_STARTS);
	failures = get(partition, HSPV_CONTROL_FAULTS);
	put(partition, HSPV_CONTROL_COMMAND, HSPV_COMMAND_START);
	/* Only now, as the command brings the old image back after a load that was cut short. */
	if (!get(partition, HSPV_CONTROL_IMAGE_SIZE))
		errx(EXIT_FAILED, "%s has no image; load one", partition->name);
	for (unsigned int polls = 0;; polls++) {
		bool failed = get(partition, HSPV_CONTROL_FAULTS) != failures && halted(partition);

		if (failed && get(partition, HSPV_CONTROL_LAST_FAULT) == HSPV_FAULT_START)
			errx(EXIT_FAILED, "%s did not start; hspvctl log says why%s",
			     partition->name,
			     refusals(partition) != refused
				     ? ". The next start is from its old image"
				     : "");
		if (get(partition, HSPV_CONTROL_STARTS) != starts)
			break;
		pause_or_give_up(partition, polls);
	}
	if (refusals(partition) != refused)
		errx(EXIT_FAILED,
		     "%s refused the new image, and has started the old one; hspvctl log says why",
		     partition->name);
}

static void load(const struct partition *partition, const char *path)
{
	sigset_t signals;
	uint64_t *image;
	size_t words;

	require_halted_with_room(partition);
	image = image_read(partition, path, &words);
	/* From here to the end, the partition has no whole new image. */
	sigfillset(&signals);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	put(partition, HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOAD);
	for (size_t i = 0; i < words; i++)
		put(partition, HSPV_CONTROL_IMAGE_DATA, image[i]);
	put(partition, HSPV_CONTROL_COMMAND, HSPV_COMMAND_LOADED);
	free(image);
	if (get(partition, HSPV_CONTROL_IMAGE_SIZE) != words * sizeof(uint64_t))
		errx(EXIT_FAILED, "the firmware did not take the image for %s", partition->name);
}

static const struct partition *find(const struct page *page, const char *name, bool to_read)
{
	for (unsigned int i = 0; i < page->count; i++) {
		const struct partition *partition = &page->partitions[i];

		if (strcmp(partition->name, name) != 0)
			continue;
		if (!partition->managed && !(to_read && partition->self))
			errx(EXIT_NOT_MANAGER,
			     "this is not a manager of %s: its hspv,manages does not list it",
			     name);
		return partition;
	}
	errx(EXIT_USAGE, "no partition is named %s; see hspvctl status", name);
}

static void status(const struct page *page, const char *name)
{
	if (name)
		show(page, find(page, name, true));
	for (unsigned int i = 0; !name && i < page->count; i++) {
		const struct partition *partition = &page->partitions[i];

		if (partition->self || partition->managed)
			show(page, partition);
		else
			printf("%s: not managed from here\n", partition->name);
	}
}

static const struct partition *take(struct page *page, const char *name)
{
	page_open(page);
	page_lock(page);
	return find(page, name, false);
}

static const struct partition *watch(struct page *page, const char *name)
{
	const struct partition *partition;

	page_open(page);
	partition = find(page, name, false);
	require_items(partition);
	return partition;
}

static void log_all(struct page *page)
{
	bool manages = false;

	page_open(page);
	for (unsigned int i = 0; i < page->count; i++)
		manages = manages || page->partitions[i].managed;
	if (!manages)
		errx(EXIT_NOT_MANAGER, "this is not a manager: give the partition hspv,manages");
	log_print(page, NULL);
}

static void registers(const struct partition *partition)
{
	require_halted(partition);
	inspect_registers(partition);
}

int main(int argc, char **argv)
{
	const char *command = argc > 1 ? argv[1] : "";
	static struct page page;

	if (strcmp(command, "--help") == 0 || strcmp(command, "-h") == 0) {
		fputs(help, stdout);
	} else if (strcmp(command, "status") == 0 && argc <= 3) {
		page_open(&page);
		status(&page, argv[2]);
	} else if (strcmp(command, "log") == 0 && argc == 2) {
		log_all(&page);
	} else if (strcmp(command, "log") == 0 && argc == 3) {
		log_print(&page, watch(&page, argv[2]));
	} else if (strcmp(command, "traps") == 0 && argc == 3) {
		inspect_traps(watch(&page, argv[2]));
	} else if (strcmp(command, "regs") == 0 && argc == 3) {
		registers(watch(&page, argv[2]));
	} else if (strcmp(command, "nmi") == 0 && argc == 3) {
		nmi(take(&page, argv[2]));
	} else if (strcmp(command, "stop") == 0 && argc == 3) {
		stop(take(&page, argv[2]));
	} else if (strcmp(command, "load") == 0 && argc == 4) {
		load(take(&page, argv[2]), argv[3]);
	} else if (strcmp(command, "start") == 0 && argc == 3) {
		start(take(&page, argv[2]));
	} else {
		fputs(help, stderr);
		return EXIT_USAGE;
	}
	if (fflush(stdout) || ferror(stdout))
		err(EXIT_FAILED, "cannot write the output");
	return EXIT_SUCCESS;
}
