/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Optional features. Code tests these in plain conditions, so that all of it is always compiled,
 * and the linker drops what is off. A configuration that asks for such a feature is refused.
 */
#ifndef HSPV_FEATURES_H
#define HSPV_FEATURES_H

#ifndef HSPV_WITH_CACHE
#define HSPV_WITH_CACHE 1 /* Cache ways and scratchpads. */
#endif
#ifndef HSPV_WITH_AIA
#define HSPV_WITH_AIA 1 /* The driver for an APLIC and its IMSICs. */
#endif
#ifndef HSPV_WITH_IOMMU
#define HSPV_WITH_IOMMU 1 /* The RISC-V IOMMU's driver. */
#endif
#ifndef HSPV_WITH_IMAGES
#define HSPV_WITH_IMAGES 1 /* Images, and so restarts. */
#endif
#ifndef HSPV_HAS_BEARSSL
#define HSPV_HAS_BEARSSL 0 /* 1 if the build has its source, which signed images need. */
#endif
#ifndef HSPV_WITH_WATCHDOG
#define HSPV_WITH_WATCHDOG 1 /* Partitions' watchdogs. */
#endif
#ifndef HSPV_WITH_MANAGER
#define HSPV_WITH_MANAGER 1 /* Partitions that manage others. */
#endif
#ifndef HSPV_WITH_NMI
#define HSPV_WITH_NMI 1 /* Devices' NMIs. */
#endif
#ifndef HSPV_WITH_PAGER
#define HSPV_WITH_PAGER 1 /* The secure pager. */
#endif
#ifndef HSPV_WITH_LINKS
#define HSPV_WITH_LINKS 1 /* Links between partitions. */
#endif
#ifndef HSPV_WITH_NETWORK
#define HSPV_WITH_NETWORK 1 /* Networks between partitions. */
#endif
#ifndef HSPV_WITH_DOORBELL
#define HSPV_WITH_DOORBELL 1 /* Doorbells between partitions. */
#endif
#ifndef HSPV_WITH_DEVICE_CACHE
#define HSPV_WITH_DEVICE_CACHE 1 /* Spare PMP entries as a cache of devices. */
#endif
#ifndef HSPV_WITH_GUEST_HARTS
#define HSPV_WITH_GUEST_HARTS 1 /* Guests that take themselves to be on other harts. */
#endif
#ifndef HSPV_WITH_MACHINE_MODE
#define HSPV_WITH_MACHINE_MODE HSPV_WITH_GUEST_HARTS /* M-mode guests, which need that too. */
#elif HSPV_WITH_MACHINE_MODE && !HSPV_WITH_GUEST_HARTS
#error "M-mode guests need HSPV_WITH_GUEST_HARTS"
#endif
#ifndef HSPV_WITH_HINTS
#define HSPV_WITH_HINTS 1 /* The log's hints at why a guest is dead. */
#endif
#ifndef HSPV_WITH_SEALED
#define HSPV_WITH_SEALED 1 /* The decoder of sealed plans. */
#endif
#ifndef HSPV_WITH_PLANNER
#define HSPV_WITH_PLANNER 1 /* Planning at boot. */
#elif !HSPV_WITH_PLANNER && !HSPV_WITH_SEALED
#error "A firmware needs the planner, or else sealed plans"
#endif

/*
 * A SoC's table names its planning function through this. A firmware with no planner keeps the
 * table, and the linker can then drop the function.
 */
#define HSPV_PLANNING(function) (HSPV_WITH_PLANNER ? (function) : NULL)
/*
 * Reads a pointer that only a sealed plan sets. In a build without sealed plans it is a constant
 * NULL, so the code that would use it drops out.
 */
#define HSPV_IF_SEALED(pointer) (HSPV_WITH_SEALED ? (pointer) : NULL)

/* HSPV_CHOSEN_SOCS is a row of HSPV_SOC(name): the only tables of the library to build in. */
#ifdef HSPV_CHOSEN_SOCS
#define HSPV_WITH_EVERY_SOC 0
#else
#define HSPV_WITH_EVERY_SOC 1
#endif

/* The control page. */
#define HSPV_WITH_CONTROL (HSPV_WITH_WATCHDOG || HSPV_WITH_MANAGER)
/* Emulated devices with interrupts. */
#define HSPV_WITH_CHANNELS (HSPV_WITH_LINKS || HSPV_WITH_NETWORK || HSPV_WITH_DOORBELL)

#endif
