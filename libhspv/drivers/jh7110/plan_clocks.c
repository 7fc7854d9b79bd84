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

/* Clock IDs. */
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

/* Reset IDs. */
enum {
	IOMUX_RESET = 2,
	MAILBOX_RESET = 68,
	UART0_APB_RESET = 83,
	UART5_CORE_RESET = 94,
	PWMDAC_RESET = 96,
	PWM_RESET = 108,
	TEMP_CORE_RESET = 124,
};

/* The first three members of a row below, for a run of clocks, or of resets in one register. */
#define CLOCKS(first, last) CLOCK(first), CLOCK(last), UINT32_MAX
#define RESETS(first, last)                                                                        \
	RESET_HOLD(first), RESET_HOLD(last), 2 * RESET_BIT(last) - RESET_BIT(first)

/* The bits that every hart and APB device depends on, which are kept whoever has which device. */
static const struct system_bits {
	uint32_t first, last; /* Addresses of registers. */
	uint32_t kept, on;    /* Bits of each. The firmware sets those of @on at boot. */
} system_bits[] = {
	/*
	 * Linux and U-Boot proper change none of these clocks. The harts' rate (clocks 0 and 1) is
	 * not among them, as cpufreq sets it.
	 */
	{ CLOCKS(2, 2), 0 },	/* The harts' bus */
	{ CLOCKS(5, APB0), 0 }, /* From bus_root down to AHB and APB */
	{ CLOCKS(14, 14), 0 },	/* PLL1 halved, for DRAM */
	{ CLOCKS(25, 29), 0 },	/* The five harts' gates */
	{ CLOCKS(31, 31), 0 },	/* The timer's tick */
	{ CLOCKS(38, 44), 0 },	/* The network on chip, and DRAM */

	/* Linux turns these gates on and never off. It cannot once they are kept, so boot does. */
	{ CLOCKS(53, 53), CLOCK_ON },		    /* The network on chip's ISP port */
	{ CLOCKS(56, 57), CLOCK_ON },		    /* axi_cfg1 */
	{ CLOCKS(83, 85), CLOCK_ON },		    /* axi_cfg0 */
	{ CLOCKS(96, 96), CLOCK_ON },		    /* stg */
	{ CLOCKS(IOMUX_APB, IOMUX_APB), CLOCK_ON }, /* The pin controller */

	{ RESETS(1, 14), 0 }, /* The syscon, the pin controller, the harts' bus, debug, the harts */
	{ RESETS(23, 25), 0 }, /* The network on chip */
	{ RESETS(29, 30), 0 }, /* Its ports to DRAM and stg */
	{ RESETS(33, 40), 0 }, /* Bridges, and DRAM */

	/* PLL0's dividers stay open, for cpufreq, and so do three bits of other devices. */
	{ JH7110_SYSCON + 0x18, JH7110_SYSCON + 0x18, ~0x03020003U, 0 },
	{ JH7110_SYSCON + 0x20, JH7110_SYSCON + 0x20, ~0x30ffffffU, 0 },
	{ JH7110_SYSCON + 0x24, JH7110_SYSCON + 0x24, ~0x3fU, 0 },
	/* PLL1, PLL2, the network on chip's clock stops, and the harts' reset vectors. */
	{ JH7110_SYSCON + 0x28, JH7110_SYSCON + 0x84, UINT32_MAX, 0 },
};

void hspv_jh7110_keep_system(struct jh7110_planner *j)
{
	j->set = true;
	hspv_for_each(bits, system_bits, HSPV_COUNT(system_bits))
		for (uint32_t address = bits->first; address <= bits->last; address += 4)
			hspv_jh7110_keep(j, address, bits->kept, bits->on, bits->on);
}

static void keep_clock(struct jh7110_planner *j, uint32_t id, uint32_t mask, uint32_t value)
{
	if (!j->clock_set[id])
		hspv_jh7110_keep(j, CLOCK(id), UINT32_MAX, mask, value);
	j->clock_set[id] = j->clock_set[id] || j->set;
}

/* Keeps and starts the gate @id, after the clocks that feed it. */
static void start_clock(struct jh7110_planner *j, uint32_t id)
{
	keep_clock(j, APB0, CLOCK_ON, CLOCK_ON);
	/* These run from perh_root. It gets PLL2, as SPL chooses too. Its first parent is PLL0. */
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
 * The firmware can keep the clocks of the mailbox, CAN, PWM, watchdog, timers, thermometer, SPI,
 * I2C, UARTs and PWM DAC. Each is a gate on the oscillator, on APB, or on one of two roots. Other
 * clocks run from PLL0 or from an input pin, or their devices also need bits of the syscon.
 */
bool hspv_jh7110_keep_clock(struct jh7110_planner *j, uint32_t id)
{
	if (id <= IOMUX_APB || id > PWMDAC_CORE)
		return false;
	start_clock(j, id);
	if (id >= UART0_APB && id <= UART5_CORE)
		start_clock(j, other_of_pair(id, UART0_APB));
	return true;
}

/* Keeps the reset @id. With @j->set, boot releases it and waits until the device has left reset. */
static void release(struct jh7110_planner *j, uint32_t id)
{
	uint32_t bit = RESET_BIT(id);

	if (j->reset_set[id])
		return;
	hspv_jh7110_keep(j, RESET_HOLD(id), bit, bit, 0);
	j->reset_set[id] = j->set;
	if (j->set)
		*hspv_append(j->p->arena, &j->settings) = (struct hspv_setting){
			.address = RESET_STATUS(id), .mask = bit, .value = bit, .awaited = true
		};
}

/* The firmware can keep the resets of the devices whose clocks it can keep. */
bool hspv_jh7110_keep_reset(struct jh7110_planner *j, uint32_t id)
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
