/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A Linux process at one end of hspv/ring.h: it sends each message to the real-time guest, and
 * prints the answer. qemu-virt-ring.dtsi has the region and the doorbell.
 *
 * A process cannot take the doorbell's interrupt without a driver such as uio_pdrv_genirq, which
 * Debian's kernel lacks. So this one rings the peer, but polls its own register.
 */
#include <err.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include <hspv/ring.h>

#define POLL_MICROSECONDS 1000
#define PATIENCE 10000 /* Polls. */

static struct hspv_ring ring;
static volatile uint32_t *doorbell;

static size_t number(const char *text)
{
	char *end;
	size_t value = strtoul(text, &end, 0);

	if (*end || !value)
		errx(2, "%s is no address or size", text);
	return value;
}

/* Without O_SYNC, the mapping of RAM is cached, as the peer's is. */
static void *map(size_t address, size_t size)
{
	size_t within = address % (size_t)getpagesize();
	char *start = MAP_FAILED;
	int memory = open("/dev/mem", O_RDWR);

	if (memory >= 0)
		start = mmap(NULL, within + size, PROT_READ | PROT_WRITE, MAP_SHARED, memory,
			     (off_t)(address - within));
	if (start == MAP_FAILED)
		err(1, "cannot map %#zx from /dev/mem", address);
	close(memory);
	return start + within;
}

static void sleep_until_rung(void)
{
	if (hspv_ring_must_ring(&ring))
		*doorbell = 1;
	for (int polls = 0; !*doorbell; polls++) {
		if (polls == PATIENCE)
			errx(1, "the peer does not answer");
		usleep(POLL_MICROSECONDS);
	}
	hspv_ring_woken(&ring);
}

/* False if the peer has restarted meanwhile, which loses the message or its answer. */
static bool ask(const char *message)
{
	enum hspv_ring_result result;
	char answer[4096];
	size_t size = strlen(message);

	if (size > sizeof(answer))
		errx(2, "a message has at most %zu bytes", sizeof(answer));
	while ((result = hspv_ring_send(&ring, message, size)) == HSPV_RING_AGAIN)
		sleep_until_rung();
	if (result == HSPV_RING_OK)
		while ((result = hspv_ring_receive(&ring, answer, sizeof(answer), &size)) ==
		       HSPV_RING_AGAIN)
			sleep_until_rung();
	if (result == HSPV_RING_RESTARTED)
		return false;
	if (result != HSPV_RING_OK)
		errx(1, result == HSPV_RING_BROKEN ? "the peer has broken the ring"
						   : "a message is too big");
	printf("%.*s\n", (int)size, answer);
	return true;
}

int main(int argc, char **argv)
{
	if (argc < 5)
		errx(2, "usage: ring-client REGION SIZE DOORBELL MESSAGE...");
	doorbell = map(number(argv[3]), sizeof(*doorbell));
	if (!hspv_ring_open(&ring, map(number(argv[1]), number(argv[2])), number(argv[2]), 0))
		errx(2, "the region is too small, or misaligned");
	for (int i = 4; i < argc; i++)
		while (!ask(argv[i]))
			warnx("the peer has restarted");
	return 0;
}
