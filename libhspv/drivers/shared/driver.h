/* SPDX-License-Identifier: BSD-2-Clause */
/* The two halves of a shared controller's driver: see shared.h. */
#ifndef HSPV_DRIVERS_SHARED_DRIVER_H
#define HSPV_DRIVERS_SHARED_DRIVER_H

struct hspv_planner;

/* Only a SoC's table names a driver, so the driver drops out of a build with that table. */
struct hspv_soc_driver {
	/* Runs once the partitions have their areas, and fills hspv_plan.guard and .settings. */
	void (*plan)(struct hspv_planner *p);
	const struct hspv_shared_ops *ops; /* NULL if the fields of hspv_plan.guard say it all. */
};

#endif
