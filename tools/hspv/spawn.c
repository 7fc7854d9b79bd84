/* SPDX-License-Identifier: BSD-2-Clause */
/* Runs other programs, never through a shell. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "ending.h"
#include "host.h"

#define MAX_CAPTURE (256U << 20)
#define GRACE_SECONDS 3

/* As kill() takes it: the program that runs, the negative of its process group, or 0. */
static volatile sig_atomic_t child;
static volatile sig_atomic_t timed_out;

static void signal_child(int number)
{
	if (child)
		kill(child, number);
}

void spawn_abort(void)
{
	signal_child(SIGKILL);
	while (child && waitpid(child, NULL, 0) > 0)
		continue;
	child = 0;
}

/* Takes the result of a posix_spawn function that prepares a start. */
static void prepared(int error)
{
	if (error)
		die("cannot prepare to run a program: %s", strerror(error));
}

/* A program that has no use for the terminal is @grouped, so that what it starts ends with it. */
static void start(const char *const *argv, const char *package,
		  const posix_spawn_file_actions_t *actions, bool grouped)
{
	sigset_t signals = signals_hold(), ignored_here;
	posix_spawnattr_t attributes;
	pid_t pid;
	int error;

	sigemptyset(&ignored_here);
	sigaddset(&ignored_here, SIGPIPE);
	sigaddset(&ignored_here, SIGXFSZ);
	prepared(posix_spawnattr_init(&attributes));
	prepared(posix_spawnattr_setsigdefault(&attributes, &ignored_here));
	prepared(posix_spawnattr_setsigmask(&attributes, &signals));
	prepared(posix_spawnattr_setflags(&attributes,
					  POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK |
						  (grouped ? POSIX_SPAWN_SETPGROUP : 0)));
	error = posix_spawnp(&pid, argv[0], actions, &attributes, (char *const *)argv, environ);
	posix_spawnattr_destroy(&attributes);
	if (error == ENOMEM || error == EAGAIN)
		die("cannot run %s: %s", argv[0], strerror(error));
	if (error)
		die("cannot run %s: %s; install %s, or put it on PATH", argv[0], strerror(error),
		    package);
	child = grouped ? -pid : pid;
	signals_release(&signals);
}

/* The program stays a zombie until @child is cleared, so no other process can get its number. */
static siginfo_t finish(const char *name)
{
	sigset_t signals;
	siginfo_t end;

	while (waitid(P_PID, (id_t)abs(child), &end, WEXITED | WNOWAIT))
		if (errno != EINTR)
			die("cannot wait for %s: %s", name, strerror(errno));
	signals = signals_hold();
	spawn_abort();
	signals_release(&signals);
	return end;
}

static int status_of(siginfo_t end)
{
	return end.si_code == CLD_EXITED ? end.si_status : 128 + end.si_status;
}

static _Noreturn void no_scratch(void)
{
	die("cannot use a file in memory: %s", strerror(errno));
}

static FILE *from_start(FILE *stream)
{
	if (fflush(stream) || fseek(stream, 0, SEEK_SET))
		no_scratch();
	return stream;
}

/*
 * Files, unlike pipes, cannot fill up and leave both sides waiting. They are in memory, so that a
 * full disk cannot cut a program's output short.
 */
struct captured spawn_capture_in(const char *directory, const char *const *argv,
				 const char *package, const struct blob *input)
{
	posix_spawn_file_actions_t actions;
	struct captured result;
	FILE *streams[3];
	siginfo_t end;

	prepared(posix_spawn_file_actions_init(&actions));
	if (directory)
		prepared(posix_spawn_file_actions_addchdir_np(&actions, directory));
	for (int fd = 0; fd < 3; fd++) {
		int file = memfd_create("hspv", MFD_CLOEXEC);

		if (file < 0)
			no_scratch();
		streams[fd] = need(fdopen(file, "w+"));
		prepared(posix_spawn_file_actions_adddup2(&actions, file, fd));
	}
	if (input && fwrite(input->data, 1, input->size, streams[0]) != input->size)
		no_scratch();
	from_start(streams[0]);
	start(argv, package, &actions, true);
	end = finish(argv[0]);
	/* A crash may be the program's answer to its input. Any other signal says nothing of that.
	 */
	if (end.si_code != CLD_EXITED && end.si_status != SIGSEGV && end.si_status != SIGABRT)
		die("%s was ended by a signal: %s%s", argv[0], strsignal(end.si_status),
		    end.si_status == SIGBUS ? "; is TMPDIR full?" : "");
	result.status = status_of(end);
	posix_spawn_file_actions_destroy(&actions);
	fclose(streams[0]);
	result.out = input_drain(from_start(streams[1]), argv[0], MAX_CAPTURE);
	result.err = input_drain(from_start(streams[2]), argv[0], MAX_CAPTURE);
	return result;
}

struct captured spawn_capture(const char *const *argv, const char *package,
			      const struct blob *input)
{
	return spawn_capture_in(NULL, argv, package, input);
}

/* SIGTERM comes first, so that the program can put the terminal back. */
static void time_out(int number)
{
	(void)number;
	signal_child(timed_out ? SIGKILL : SIGTERM);
	timed_out = true;
	alarm(GRACE_SECONDS);
}

static const int endings[] = { SIGHUP, SIGINT, SIGTERM };
static struct sigaction before[COUNT(endings)];

static void supervise(unsigned int seconds)
{
	const struct sigaction passing = { .sa_handler = signal_child, .sa_flags = SA_RESTART };

	for (size_t i = 0; i < COUNT(endings); i++)
		sigaction(endings[i], &passing, &before[i]);
	signal(SIGALRM, time_out);
	alarm(seconds);
}

static int finish_supervised(const char *name)
{
	int status = status_of(finish(name));

	alarm(0);
	for (size_t i = 0; i < COUNT(endings); i++)
		sigaction(endings[i], &before[i], NULL);
	return timed_out ? EXIT_TIMED_OUT : status;
}

int spawn_attached(const char *const *argv, const char *package, unsigned int seconds)
{
	start(argv, package, NULL, false);
	supervise(seconds);
	return finish_supervised(argv[0]);
}

int spawn_watched(const char *const *argv, const char *package, unsigned int seconds,
		  bool (*is_last)(void *context, const char *line), void *context)
{
	posix_spawn_file_actions_t actions;
	int ends[2], status, write_error = 0;
	bool over = false;
	char *line = NULL;
	size_t room = 0;
	ssize_t length;
	FILE *output;

	if (pipe2(ends, O_CLOEXEC))
		die("cannot make a pipe: %s", strerror(errno));
	output = need(fdopen(ends[0], "r"));
	prepared(posix_spawn_file_actions_init(&actions));
	prepared(posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO));
	prepared(
		posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0));
	start(argv, package, &actions, false);
	supervise(seconds);
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	while (!over && (length = getline(&line, &room, output)) > 0) {
		if (fwrite(line, (size_t)length, 1, stdout) != 1 || fflush(stdout))
			write_error = errno;
		over = write_error || is_last(context, line);
	}
	if (!over && !feof(output))
		die("cannot read what %s prints: %s", argv[0], strerror(errno));
	/* It has no terminal to put back, and QEMU would complain of a SIGTERM. */
	if (over)
		signal_child(SIGKILL);
	status = finish_supervised(argv[0]);
	fclose(output);
	free(line);
	if (write_error)
		die("cannot write to standard output: %s", strerror(write_error));
	return over ? EXIT_SUCCESS : status;
}
