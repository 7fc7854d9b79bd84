/* SPDX-License-Identifier: BSD-2-Clause */
/* Clocks and resets, by the numbers that device trees give them, and the PLLs behind them. */
#include "drivers/jh7110/plan.h"

/* A clock is one register: a gate, a choice of parent and a divider, as far as it has them. */
#define CLOCK(id) (JH7110_CLOCKS + 4U * (id))
#define CLOCK_ON (1U << 31)
#define CLOCK_PARENT (0xfU << 24)
#define CLOCK_SECOND_PARENT (1U << 24)

/* A reset is one bit, 1 to hold it. Its status bit turns 1 once the device has left reset. */
#define RESET_HOLD(id) (JH7110_CLOCKS + 0x2f8U + 4U * ((id) / 32))
#define RESET_STATUS(id) (JH7110_CLOCKS + 0x308U + 4U * ((id) / 32))
#define RESET_BIT(id) (1U << ((id) % 32))

enum {
	PERH_ROOT = 4,
	APB0 = 12,
	AUDIO_ROOT = 16,
	IOMUX_APB = 112,
	CAN0_CAN = 117,
	CAN1_CAN = 120,
	UART0_APB = 145,
	UART3_CORE = 152,
	UART4_CORE = 154,
	UART5_CORE = 156,
	PWMDAC_CORE = 158,
};

enum {
	IOMUX_RESET = 2,
	MAILBOX_RESET = 68,
	UART0_APB_RESET = 83,
	UART5_CORE_RESET = 94,
	PWMDAC_RESET = 96,
	PWM_RESET = 108,
	TEMP_CORE_RESET = 124,
};

struct span {
	uint8_t first, last;
};

/*
 * What every hart and APB device hangs on. Linux and U-Boot proper change none of these. The harts'
 * rate (clocks 0 and 1) is missing, as cpufreq sets it.
 */
static const struct span system_clocks[] = {
	{ 2, 2 },    /* The harts' bus */
	{ 5, APB0 }, /* From bus_root down to AHB and APB */
	{ 14, 14 },  /* PLL1 halved, for DRAM */
	{ 25, 29 },  /* The five harts' gates */
	{ 31, 31 },  /* The timer's tick */
	{ 38, 44 },  /* The network on chip, and DRAM */
};

/* Gates that Linux turns on and never off. It cannot once they are kept, so the firmware does. */
static const struct span system_gates[] = {
	{ 53, 53 },		  /* The network on chip's port to the ISP */
	{ 56, 57 },		  /* axi_cfg1 */
	{ 83, 85 },		  /* axi_cfg0 */
	{ 96, 96 },		  /* stg */
	{ IOMUX_APB, IOMUX_APB }, /* The pin controller */
};

static const struct span system_resets[] = {
	{ 1, 14 },  /* The syscon, the pin controller, the harts' bus, debug, and the harts */
	{ 23, 25 }, /* The network on chip */
	{ 29, 30 }, /* Its ports to DRAM and stg */
	{ 33, 40 }, /* Bridges, and DRAM */
};

static void keep_plls(struct jh7110_planner *j)
{
	/* PLL0's dividers stay open, for cpufreq, and so do three bits of other devices. */
	hspv_jh7110_add(j, JH7110_SYSCON + 0x18, ~0x03020003U, 0, 0);
	hspv_jh7110_add(j, JH7110_SYSCON + 0x20, ~0x30ffffffU, 0, 0);
	hspv_jh7110_add(j, JH7110_SYSCON + 0x24, ~0x3fU, 0, 0);
	/* PLL1, PLL2, the network on chip's clock stops, and the harts' reset vectors. */
	for (uint32_t offset = 0x28; offset <= 0x84; offset += 4)
		hspv_jh7110_add(j, JH7110_SYSCON + offset, UINT32_MAX, 0, 0);
}

void hspv_jh7110_keep_system(struct jh7110_planner *j)
{
	hspv_for_each(span, system_clocks, HSPV_COUNT(system_clocks))
		for (uint32_t id = span->first; id <= span->last; id++)
			hspv_jh7110_add(j, CLOCK(id), UINT32_MAX, 0, 0);
	hspv_for_each(span, system_gates, HSPV_COUNT(system_gates))
		for (uint32_t id = span->first; id <= span->last; id++)
			hspv_jh7110_add(j, CLOCK(id), UINT32_MAX, CLOCK_ON, CLOCK_ON);
	hspv_for_each(span, system_resets, HSPV_COUNT(system_resets))
		for (uint32_t id = span->first; id <= span->last; id++)
			hspv_jh7110_add(j, RESET_HOLD(id), RESET_BIT(id), 0, 0);
	keep_plls(j);
}

static void keep_clock(struct jh7110_planner *j, uint32_t id, uint32_t mask, uint32_t value)
{
	if (!j->clock_set[id])
		hspv_jh7110_add(j, CLOCK(id), UINT32_MAX, j->set ? mask : 0, j->set ? value : 0);
	j->clock_set[id] = j->clock_set[id] || j->set;
}

static void start_clock(struct jh7110_planner *j, uint32_t id)
{
	keep_clock(j, APB0, CLOCK_ON, CLOCK_ON);
	/* PLL2, which SPL chooses too. The first parent is PLL0. */
	if (id == CAN0_CAN || id == CAN1_CAN || id == UART3_CORE || id == UART4_CORE ||
	    id == UART5_CORE)
		keep_clock(j, PERH_ROOT, CLOCK_PARENT, CLOCK_SECOND_PARENT);
	if (id == PWMDAC_CORE)
		keep_clock(j, AUDIO_ROOT, 0, 0);
	keep_clock(j, id, CLOCK_ON, CLOCK_ON);
}

/* A UART has two clocks and two resets, in pairs from @first on. A tree may name only one. */
static uint32_t other_of_pair(uint32_t id, uint32_t first)
{
	return first + ((id - first) ^ 1);
}

/*
 * The mailbox, CAN, PWM, watchdog, timers, thermometer, SPI, I2C, UARTs and PWM DAC. Each clock is
 * a gate on the oscillator, on APB, or on one of two roots. The others hang on PLL0 or on an input
 * pin, or their devices also need bits of the syscon.
 */
bool hspv_jh7110_clock(struct jh7110_planner *j, uint32_t id)
{
	if (id <= IOMUX_APB || id > PWMDAC_CORE)
		return false;
	start_clock(j, id);
	if (id >= UART0_APB && id <= UART5_CORE)
		start_clock(j, other_of_pair(id, UART0_APB));
	return true;
}

static void release(struct jh7110_planner *j, uint32_t id)
{
	if (j->reset_set[id])
		return;
	hspv_jh7110_add(j, RESET_HOLD(id), RESET_BIT(id), j->set ? RESET_BIT(id) : 0, 0);
	j->reset_set[id] = j->set;
	if (j->set)
		*hspv_append(j->p->arena, &j->settings) = (struct hspv_setting){
			.address = RESET_STATUS(id),
			.mask = RESET_BIT(id),
			.value = RESET_BIT(id),
			.awaited = true,
		};
}

/* Of the same devices. */
bool hspv_jh7110_reset(struct jh7110_planner *j, uint32_t id)
{
	if (!(id >= MAILBOX_RESET && id <= UART5_CORE_RESET) && id != PWMDAC_RESET &&
	    !(id >= PWM_RESET && id <= TEMP_CORE_RESET))
		return false;
	release(j, id);
	if (id >= UART0_APB_RESET && id <= UART5_CORE_RESET)
		release(j, other_of_pair(id, UART0_APB_RESET));
	return true;
}

void hspv_jh7110_start_pin_controller(struct jh7110_planner *j)
{
	keep_clock(j, IOMUX_APB, CLOCK_ON, CLOCK_ON);
	release(j, IOMUX_RESET);
}
