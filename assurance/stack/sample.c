/* SPDX-License-Identifier: BSD-2-Clause */
/* Calls through pointers, in each form that graph.py must follow. sample.py has the answers. */

struct feature_ops {
	int (*enter)(int);
	int (*leave)(int);
};

/* With a member of the same name and signature. */
struct guest_ops {
	int (*enter)(int);
};

struct window {
	int (*access)(long);
};

struct controller_ops {
	int (*access)(long);
};

struct hart {
	const struct feature_ops *features[2];
	const struct guest_ops *guest;
	const struct controller_ops *controller;
	struct window windows[4];
};

#define APART __attribute__((noinline, used))
#define EACH_FEATURE(hart, hook) ((hart)->features[0]->hook(0) + (hart)->features[1]->hook(1))

static volatile long sink;

static int link_enter(int value)
{
	return (int)(sink += value + 1);
}

static int link_leave(int value)
{
	return (int)(sink += value + 2);
}

static int pager_enter(int value)
{
	return (int)(sink += value + 3);
}

static int guest_enter(int value)
{
	return (int)(sink += value + 4);
}

static int plic_access(long value)
{
	return (int)(sink += value + 5);
}

static int assigned_access(long value)
{
	return (int)(sink += value + 6);
}

static int literal_access(long value)
{
	return (int)(sink += value + 7);
}

static int passed_access(long value)
{
	return (int)(sink += value + 8);
}

static const struct feature_ops link_ops = { .enter = link_enter, .leave = link_leave };
static const struct feature_ops pager_ops = { .enter = pager_enter };
static const struct guest_ops plain_ops = { guest_enter };
static const struct controller_ops plic_ops = { .access = plic_access };

static APART void add_window(struct window *window, int (*handler)(long))
{
	window->access = handler;
}

static APART void set_up(struct hart *hart)
{
	hart->features[0] = &link_ops;
	hart->features[1] = &pager_ops;
	hart->guest = &plain_ops;
	hart->controller = &plic_ops;
	hart->windows[0].access = assigned_access;
	hart->windows[1] = (struct window){ .access = literal_access };
	add_window(&hart->windows[2], passed_access);
	add_window(&hart->windows[3], hart->controller->access);
}

static APART int enter_feature(const struct hart *hart, int index)
{
	return hart->features[index]->enter(index);
}

static APART int leave_features(const struct hart *hart)
{
	return EACH_FEATURE(hart, leave);
}

static APART int enter_guest(const struct hart *hart)
{
	return hart->guest->enter(0);
}

static APART int access_controller(const struct hart *hart)
{
	return hart->controller->access(0);
}

static APART int access_window(const struct hart *hart, int index)
{
	int (*chosen)(long) = hart->windows[index].access;

	return chosen(index);
}
