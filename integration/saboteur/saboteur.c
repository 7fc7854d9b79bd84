/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * A library for LD_PRELOAD that makes one call of the tool, or of a program that the tool starts,
 * go wrong. SABOTEUR names a file with a `struct orders`, which harness/saboteur.py writes.
 */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* Longer than a test waits, so a program that the tool leaves behind is seen. */
#define LINGER_SECONDS 30

enum fault {
	MEMORY, /* One allocation of the tool fails. */
	DISK,	/* One call that needs room on a disk fails. */
	SHORT,	/* One write takes half of its bytes. */
	SIGNAL, /* The tool gets a signal, before or after one call. */
	KILL,	/* A program that the tool started is killed there instead. */
};

/* Shared by all the processes. Only one of them runs at a time. */
static struct orders {
	int32_t fault, signal;
	int32_t target; /* The call that goes wrong, from 1. */
	int32_t count;	/* The calls so far at which this fault could strike. */
	int32_t tool;	/* The first process. */
	int32_t victim; /* The process in which it struck. */
} * orders;

static void __attribute__((constructor)) read_orders(void)
{
	const char *path = getenv("SABOTEUR");
	int fd = path ? open(path, O_RDWR) : -1;
	void *shared = mmap(NULL, sizeof(*orders), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (shared == MAP_FAILED)
		abort();
	close(fd);
	orders = shared;
	if (!orders->tool)
		orders->tool = getpid();
}

static bool in_tool(void)
{
	return orders && orders->tool == getpid();
}

static bool strikes(enum fault fault)
{
	if (!orders || orders->fault != (int32_t)fault || ++orders->count != orders->target)
		return false;
	orders->victim = getpid();
	return true;
}

static void interrupt(void)
{
	int error = errno;

	if (strikes(SIGNAL)) {
		kill(orders->tool, orders->signal);
		if (!in_tool())
			sleep(LINGER_SECONDS);
	}
	if (!in_tool() && strikes(KILL))
		raise(SIGKILL);
	errno = error;
}

static bool fails(bool condition, int error)
{
	if (condition)
		errno = error;
	return condition;
}

#define REAL(name) ((__typeof__(&name))dlsym(RTLD_NEXT, #name))

/* Defines a function that gives @failure if @fault strikes, and may be interrupted on each side. */
#define WRAP(type, name, parameters, arguments, fault, failure)                                    \
	type name parameters                                                                       \
	{                                                                                          \
		type result;                                                                       \
                                                                                                   \
		if (in_tool())                                                                     \
			interrupt();                                                               \
		result = fails(strikes(fault), (fault) == DISK ? ENOSPC : ENOMEM)                  \
				 ? (failure)                                                       \
				 : REAL(name) arguments;                                           \
		interrupt();                                                                       \
		return result;                                                                     \
	}

/* The C library's headers name the parameters in their own way. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
WRAP(char *, mkdtemp, (char *name), (name), DISK, NULL)
WRAP(int, mkstemp, (char *name), (name), DISK, -1)
WRAP(int, fchmod, (int fd, mode_t mode), (fd, mode), DISK, -1)
WRAP(int, fsync, (int fd), (fd), DISK, -1)
WRAP(int, ftruncate, (int fd, off_t size), (fd, size), DISK, -1)
WRAP(int, link, (const char *from, const char *to), (from, to), DISK, -1)
WRAP(int, rename, (const char *from, const char *to), (from, to), DISK, -1)
WRAP(int, memfd_create, (const char *name, unsigned int flags), (name, flags), MEMORY, -1)
WRAP(int, posix_spawnp,
     (pid_t * pid, const char *file, const posix_spawn_file_actions_t *actions,
      const posix_spawnattr_t *attributes, char *const argv[], char *const envp[]),
     (pid, file, actions, attributes, argv, envp), MEMORY, ENOMEM)
WRAP(ssize_t, write, (int fd, const void *data, size_t size),
     (fd, data, size > 1 && strikes(SHORT) ? size / 2 : size), DISK, -1)

/* A network file system reports a full disk only here. */
int close(int fd)
{
	int flags = fcntl(fd, F_GETFL), result = REAL(close)(fd);

	return in_tool() && fails((flags & O_ACCMODE) != O_RDONLY && strikes(DISK), ENOSPC)
		       ? -1
		       : result;
}

/* dtc writes through stdio, whose calls inside the C library cannot be wrapped. */
static void __attribute__((destructor)) interrupt_at_exit(void)
{
	if (!in_tool())
		interrupt();
}

/* glibc's own names, since dlsym() allocates. Its other functions allocate through these too. */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);

static bool lacks_memory(void)
{
	return fails(in_tool() && strikes(MEMORY), ENOMEM);
}

void *malloc(size_t size)
{
	return lacks_memory() ? NULL : __libc_malloc(size);
}

void *calloc(size_t count, size_t size)
{
	return lacks_memory() ? NULL : __libc_calloc(count, size);
}

void *realloc(void *old, size_t size)
{
	return lacks_memory() ? NULL : __libc_realloc(old, size);
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
