/* SPDX-License-Identifier: BSD-2-Clause */
/* What the library is made of. This is the one place that names a module or a SoC's table. */
#ifndef HSPV_BUILTIN_LIST_H
#define HSPV_BUILTIN_LIST_H

#include <hspv/features.h>

/*
 * Each line gives a module's name, which halves it has, whether it is built in, and the names of
 * the binding to refuse if it is not. The module defines hspv_NAME_plan (planner/common/module.h),
 * hspv_NAME_module (core/module.h) or both. Modules are called in this order, so each stands after
 * those whose work it needs. WITH(NAME) lets HSPV_WITHOUT leave it out by that name.
 */
/* clang-format off */
#define HSPV_MODULES(X) \
	X(plic,         BOTH, true, "") \
	X(aia,          BOTH, WITH(AIA), "") \
	X(uart,         BOTH, true, "") \
	X(shared,       BOTH, true, "") \
	X(ccache,       BOTH, true, "") \
	X(nmi,          BOTH, WITH(NMI), "hspv,nmi-devices") \
	X(links,        BOTH, WITH(LINKS), "hspv,link") \
	X(network,      BOTH, WITH(NETWORK), "hspv,network") \
	X(doorbell,     BOTH, WITH(DOORBELL), "hspv,doorbell") \
	X(channels,     BOTH, HSPV_WITH_CHANNELS, "") \
	X(virtual_plic, RUN,  HSPV_WITH_CHANNELS, "") \
	X(virtual_aia,  RUN,  HSPV_WITH_CHANNELS && WITH(AIA), "") \
	X(keys,         PLAN, WITH(IMAGES) && WITH(SIGNATURES), "hspv,key") \
	X(signatures,   RUN,  VERIFIES, "") \
	X(images,       BOTH, WITH(IMAGES), "hspv,image hspv,on-fault hspv,restart-limit") \
	X(control,      BOTH, WITH(MANAGER) || WITH(WATCHDOG), "") \
	X(manager,      BOTH, WITH(MANAGER), "hspv,manages") \
	X(watchdog,     BOTH, WITH(WATCHDOG), "hspv,watchdog-ms hspv,watchdog-warning-ms") \
	X(hints,        RUN,  WITH(HINTS), "") \
	X(pager,        BOTH, WITH(PAGER), "hspv,paged") \
	X(guest_harts,  BOTH, WITH(GUEST_HARTS), "hspv,guest-harts") \
	X(machine_mode, BOTH, WITH(MACHINE_MODE), "hspv,machine-mode hspv,guest-base hspv,patch-code") \
	X(seeds,        BOTH, WITH(SEEDS), "") \
	X(device_cache, BOTH, WITH(DEVICE_CACHE), "") \
	X(iommu,        PLAN, WITH(IOMMU), "") \
	X(dma,          BOTH, true, "") \
	X(sealed,       PLAN, WITH(SEALED), "hspv,sealed-plan") \
	X(cache,        BOTH, WITH(CACHE), "cache-partitions hspv,scratchpad")

/*
 * The sections of a sealed plan, and whether each is built in. NAME stands for hspv_NAME_section
 * (sealed/section.h). Their order is part of the format, so a new one goes at the end.
 */
#define HSPV_SECTIONS(X) \
	X(core,         true) \
	X(shared,       true) \
	X(ccache,       true) \
	X(cache,        WITH(CACHE)) \
	X(dma,          true) \
	X(iommu,        WITH(IOMMU)) \
	X(nmi,          WITH(NMI)) \
	X(channels,     HSPV_WITH_CHANNELS) \
	X(aia,          WITH(AIA)) \
	X(images,       WITH(IMAGES)) \
	X(manager,      WITH(MANAGER)) \
	X(watchdog,     WITH(WATCHDOG)) \
	X(control,      WITH(MANAGER) || WITH(WATCHDOG)) \
	X(pager,        WITH(PAGER)) \
	X(guest_harts,  WITH(GUEST_HARTS)) \
	X(machine_mode, WITH(MACHINE_MODE)) \
	X(seeds,        WITH(SEEDS)) \
	X(device_cache, WITH(DEVICE_CACHE)) \
	X(no_device_cache, !WITH(DEVICE_CACHE)) \
	X(signatures,   VERIFIES)

/* The file soc/NAME.c defines hspv_soc_NAME. The build option HSPV_SOCS replaces this list. */
#ifndef HSPV_CHOSEN_SOCS
#define HSPV_CHOSEN_SOCS \
	HSPV_SOC(d1) HSPV_SOC(eic7700) HSPV_SOC(fu540) HSPV_SOC(fu740) HSPV_SOC(jh7100) \
	HSPV_SOC(jh7110) HSPV_SOC(k1) HSPV_SOC(k3) HSPV_SOC(pic64gx) HSPV_SOC(polarfire) \
	HSPV_SOC(qemu_virt) HSPV_SOC(th1520)
#endif
/* clang-format on */
/* False if the build has set HSPV_SOCS. */
#define EVERY_SOC HSPV_WITH_EVERY_SOC
/* Whether the build can start a partition that has a key. */
#define VERIFIES (HSPV_HAS_BEARSSL && WITH(IMAGES) && WITH(SIGNATURES))
/* The two ways to a plan. A firmware has either, or both. */
#define HAS_PLANNER WITH(PLANNER)
#define TAKES_SEALED WITH(SEALED)
/* A bit for each enum hspv_channel_kind that is built in. */
#define CHANNEL_KINDS (WITH(LINKS) | WITH(NETWORK) << 1 | WITH(DOORBELL) << 2)

/*
 * False if HSPV_WITH_NAME is defined as 0, and true otherwise, so a new feature needs no default.
 * Only the value 0 pastes to a comma, which moves `false` into the place that is chosen.
 */
#define WITH(name) WITH_EXPANDED(HSPV_WITH_##name)
#define WITH_EXPANDED(value) WITH_PASTED(value)
#define WITH_PASTED(value) WITH_CHOICE(WITH_OFF_##value false, true, )
#define WITH_OFF_0 ,
#define WITH_CHOICE(...) WITH_SECOND(__VA_ARGS__)
#define WITH_SECOND(first, second, ...) second

#endif
