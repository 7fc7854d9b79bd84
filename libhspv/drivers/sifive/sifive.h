/* SPDX-License-Identifier: BSD-2-Clause */
/* What the tables of the FU540 and FU740 cannot say: the GPIOs that reset the board, and an OTP. */
#ifndef HSPV_DRIVERS_SIFIVE_SIFIVE_H
#define HSPV_DRIVERS_SIFIVE_SIFIVE_H

#include <hspv/plan.h>

/*
 * The GPIO controller is hspv_plan.guard.page. A pin is one hspv_setting, whose @kept is its bit in
 * every register. Nothing is set at boot, so @mask is zero and @value holds these flags.
 */
#define HSPV_PIN_ACTIVE_LOW 1U
#define HSPV_PIN_POWERS_OFF 2U

extern const struct hspv_soc_driver hspv_fu540_driver, hspv_fu740_driver;
extern const struct hspv_shared_ops hspv_fu540_ops, hspv_fu740_ops;

#endif
