/* SPDX-License-Identifier: BSD-2-Clause */
/* Fragments that give the small board of trees.h a cache controller and DMA filters. */
#ifndef SUPPORT_SOC_TREES_H
#define SUPPORT_SOC_TREES_H

#define CCACHE                                                                                     \
	"&soc { ccache: cache@2010000 { compatible = \"sifive,fu540-c000-ccache\", \"cache\";"     \
	"reg = <0x2010000 0x1000>; }; };"
#define FU540 "/ { compatible = \"sifive,fu540\"; };" CCACHE
#define POLARFIRE "/ { compatible = \"microchip,mpfs\"; }; &plic { riscv,ndev = <186>; };" CCACHE
#define WITH_MMC "&soc { mmc: mmc@20008000 { reg = <0x20008000 0x1000>; interrupts = <20>; }; };"
#define WITH_GEM0                                                                                  \
	"&soc { gem0: ethernet@20110000 { reg = <0x20110000 0x2000>; interrupts = <21>; }; };"
#define WITH_CLOCKS                                                                                \
	"&soc { clocks: clkcfg@20002000 { reg = <0x20002000 0x1000>; #clock-cells = <1>; }; };"
#define WITH_IOMMU                                                                                 \
	"&soc { iommu: iommu@3010000 { compatible = \"riscv,iommu\"; reg = <0x3010000 0x1000>;"    \
	"interrupts = <36>; #iommu-cells = <1>; }; };"
#define WAYS(partition, mask) "&" #partition " { cache-partitions = <" #mask ">; };"
/* A second region of rt's. */
#define RT_REGION(body, rights)                                                                    \
	"&config { extra: extra { compatible = \"opensbi,domain,memregion\"; " body "}; };"        \
	"&rt { regions = <&rt_ram 0x38 &extra " #rights ">; };"

#endif
