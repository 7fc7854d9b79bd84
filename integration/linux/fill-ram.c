// SPDX-License-Identifier: BSD-2-Clause
/*
 * Writes to fresh pages until the kernel has none left and kills the writer,
 * then prints how many KiB that took. Any other end is a failure.
 */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGE_BYTES 4096UL
#define CHUNK_BYTES (32UL << 20)

static void *map(size_t size, int sharing)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE,
			    sharing | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);

	if (memory == MAP_FAILED) {
		perror("fill-ram: mmap");
		exit(EXIT_FAILURE);
	}
	return memory;
}

static void fill(volatile size_t *written)
{
	for (;;) {
		volatile char *chunk = map(CHUNK_BYTES, MAP_PRIVATE);

		for (size_t at = 0; at < CHUNK_BYTES; at += PAGE_BYTES) {
			chunk[at] = 1;
			*written += PAGE_BYTES;
		}
	}
}

int main(void)
{
	size_t *written = map(sizeof(*written), MAP_SHARED);
	pid_t writer = fork();
	int status = 0;

	if (writer == 0)
		fill(written);
	if (writer < 0 || waitpid(writer, &status, 0) < 0) {
		perror("fill-ram");
		return EXIT_FAILURE;
	}
	if (!WIFSIGNALED(status) || WTERMSIG(status) != SIGKILL) {
		fprintf(stderr, "fill-ram: the writer ended with status %#x\n",
			(unsigned int)status);
		return EXIT_FAILURE;
	}
	printf("%zu\n", *written / 1024);
	return EXIT_SUCCESS;
}
