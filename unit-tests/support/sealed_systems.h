/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * Changes to TWO_PARTITIONS that, between them, fill every section of a sealed plan but the AIA's.
 */
#ifndef SUPPORT_SEALED_SYSTEMS_H
#define SUPPORT_SEALED_SYSTEMS_H

#include "support/soc_trees.h"
#include "support/trees.h"

/* clang-format off */
#define SEALED_CHANNEL(kind) \
	"&config { " kind " { compatible = \"hspv," kind "\"; hspv,ends = <&rt &linux>; }; };"
#define SEALED_CHANNELS \
	"&config { hspv,pmp-entries = <16>; };" \
	SEALED_CHANNEL("link") SEALED_CHANNEL("network") SEALED_CHANNEL("doorbell")
#define SEALED_MANAGED \
	"&config {" REGION("image", "base = <0 0x91000000>; order = <12>;") "};" \
	"&rt { hspv,image = <&image>; hspv,watchdog-ms = <100>; hspv,on-fault = \"restart\"; };" \
	"&linux { hspv,manages = <&rt>; }; &{/chosen} { rng-seed; };"
#define SEALED_NMI "&rt { possible-devices = <&uart1 &rtc>; hspv,nmi-devices = <&rtc>; };"
#define SEALED_PAGED \
	"&config {" REGION("trusted", "base = <0 0x8000000>; order = <17>; mmio;") \
	REGION("pin", "base = <0 0x90002000>; order = <13>;") "};" \
	"&rt_ram { order = <20>; }; &rt { hspv,paged = <&rt_ram &trusted>; hspv,pinned = <&pin>; };"
#define SEALED_MACHINE_MODE "&rt { hspv,machine-mode; hspv,guest-harts = <1>; };"
#define SEALED_IOMMU \
	WITH_IOMMU "&uart1 { iommus = <&iommu 0x123456>, <&iommu 7>; };" \
	"&rtc { iommu-map = <0 &iommu 9 0x100>; };"
#define SEALED_POLARFIRE \
	POLARFIRE WITH_MMC WITH_CLOCKS WAYS(rt, 0xc0) "&rt { possible-devices = <&uart1 &mmc>; };"
#define SEALED_DEVICE(n) "d" #n " { reg = <0x2" #n "100000 0x1000>; };"
#define SEALED_SLOTS \
	"&soc {" SEALED_DEVICE(0) SEALED_DEVICE(1) SEALED_DEVICE(2) SEALED_DEVICE(3) \
	SEALED_DEVICE(4) SEALED_DEVICE(5) SEALED_DEVICE(6) "};"
/* clang-format on */

#endif
