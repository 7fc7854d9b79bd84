/* SPDX-License-Identifier: BSD-2-Clause */
#include "ending.h"

#include <sys/prctl.h>

#include "host.h"

sigset_t signals_hold(void)
{
	sigset_t all, before;

	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &before);
	return before;
}

void signals_release(const sigset_t *before)
{
	sigprocmask(SIG_SETMASK, before, NULL);
}

static void clean_up(void)
{
	signals_hold();
	spawn_abort();
	outputs_discard();
	temporaries_remove();
}

static void end_by_signal(int number)
{
	clean_up();
	signal(number, SIG_DFL);
	raise(number);
}

static bool would_end_the_tool(int number)
{
	static const int harmless[] = { SIGCHLD, SIGCONT, SIGTSTP, SIGTTIN,
					SIGTTOU, SIGURG,  SIGWINCH };
	struct sigaction now;

	for (size_t i = 0; i < COUNT(harmless); i++)
		if (number == harmless[i])
			return false;
	return !sigaction(number, NULL, &now) && now.sa_handler == SIG_DFL;
}

void ending_prepare(void)
{
	const struct sigaction ending = { .sa_handler = end_by_signal };

	if (atexit(clean_up))
		die("out of memory");
	/* A closed pipe or a size limit is then a write error like any other. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	/* The tool can then wait for its programs, and for those that they start. */
	signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_CHILD_SUBREAPER, 1);
	for (int number = 1; number < NSIG; number++)
		if (would_end_the_tool(number))
			sigaction(number, &ending, NULL);
}
