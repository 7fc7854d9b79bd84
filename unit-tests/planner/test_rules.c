/* SPDX-License-Identifier: BSD-2-Clause */
/*
 * One small tree for each rule of the configuration: a change to one that draws no diagnostic. Each
 * error's remedy is then applied, and must leave a configuration that is accepted.
 */
#include <string.h>

#include "base/codes.h"
#include "planner/choices.h"
#include "support/remedy.h"
#include "support/soc_trees.h"
#include "support/trees.h"

#define C CONFIG_PATH
#define RAM C "/rt_ram"
#define UART1 "/soc/serial@10010000"
#define PLIC "/soc/plic@c000000"

#define EXTRA(body, rights)                                                                        \
	"&config {" REGION("extra", body) "}; &rt { regions = <&rt_ram 0x38 &extra " rights ">; "  \
					  "};"
#define OF_LINUX(body) "&config {" REGION("extra", body) "}; &linux { regions = <&extra 0x38>; };"
#define PINNED(base, order)                                                                        \
	EXTRA("base = <0 " #base ">; order = <" #order ">; hspv,scratchpad = <0x80>;", "0x18")
#define WHOLE "&config {" REGION("all", "base = <0 0>; order = <64>;") "};"

#define STOCK                                                                                      \
	WHOLE "&linux {" DELETE "hspv,owns-remainder; regions = <&rt_ram 0 &all 0x3f>; };"         \
	      "&rt { next-addr = <0 0x90000000>; };"

#define IMAGE(size)                                                                                \
	"&config {" REGION("image", "base = <0 0x91000000>; hspv,size = <0 " #size ">;") "};"
#define TRUSTED(body)                                                                              \
	"&config {" REGION("trusted", body) "}; &rt { hspv,paged = <&rt_ram &trusted>; };"
#define FLASH "&soc { flash@20000000 { reg = <0x20000000 0x1000000 0x21000000 0x1000000>; }; };"
#define POOL(body)                                                                                 \
	"/ { reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;"                   \
	"pool { compatible = \"shared-dma-pool\"; " body "}; }; };"
#define PAGED TRUSTED("base = <0 0x8000000>; order = <20>; mmio;")
#define PIN(base, order)                                                                           \
	"&config {" REGION("pin", "base = <0 " #base ">; order = <" #order                         \
				  ">;") "}; &rt { hspv,pinned = <&pin>; };"
#define ACKNOWLEDGED(list) "&config { hspv,acknowledged = " list "; };"
#define LINK(body) "&config { link { compatible = \"hspv,link\"; " body "}; };"

struct rule {
	const char *name, *change;
	const char *code, *node, *property, *words;
};

/* clang-format off */
static const struct rule rules[] = {
	{ "misspelt property", "&rt { next_mode = <1>; };",
	  "unknown-name", C "/rt", "next_mode", "nearest is next-mode" },
	{ "swapped letters", "&rt_ram {" DELETE "order; ordre = <24>; };", "unknown-name", RAM, "ordre", "nearest is order" },
	{ "misspelt override", "&rt_ram { ordre = <25>; };", "unknown-name", RAM, "ordre", "remove it" },
	{ "short name that is not near", "&rt_ram { owner = \"rt\"; };", "no-effect", RAM, "owner", "ignored" },
	{ "missing prefix", "&rt { bootargs = \"x\"; };",
	  "unknown-name", C "/rt", "bootargs", "nearest is hspv,bootargs" },
	{ "misplaced property", "&rt { mmio; };", "unknown-name", C "/rt", "mmio", "another kind" },
	{ "child of an instance", "&rt { x { order = <12>; }; };", "unknown-name", C "/rt/x", "", "no child" },
	{ "property of a later release", "&rt { hspv,telepathy; };", "unknown-name", C "/rt", "hspv,telepathy", "this release" },
	{ "node of a later release", "&config { x { compatible = \"hspv,telepathy\"; }; };",
	  "unknown-name", C "/x", "", "this release" },
	{ "node of two kinds", "&rt { compatible = \"opensbi,domain,instance\", \"opensbi,config\"; };",
	  "bad-value", C "/rt", "compatible", "one kind" },
	{ "another vendor's property", "&rt { acme,tag; };", "no-effect", C "/rt", "acme,tag", "ignored" },
	{ "another vendor's node", "&config { x { compatible = \"acme,mailbox\"; }; };", "no-effect", C "/x", "", "ignored" },
	{ "disabled partition", "&rt { status = \"disabled\"; };", "no-effect", C "/rt", "status", "counts" },
	{ "acknowledged error", ACKNOWLEDGED("\"overlap\""), "bad-value", C, "hspv,acknowledged", "is an error" },
	{ "misspelt code", ACKNOWLEDGED("\"mediatd:/soc\""), "unknown-name", C, "hspv,acknowledged", "write mediated" },
	{ "code with a name for a path", ACKNOWLEDGED("\"mediated:rtc\""), "bad-value", C, "hspv,acknowledged", "no node" },
	{ "number for a code", ACKNOWLEDGED("<1>"), "bad-value", C, "hspv,acknowledged", "strings" },
	{ "period with a unit", "&rt { hspv,watchdog-ms = \"5ms\"; };", "suspect-value", C "/rt", "hspv,watchdog-ms", "\"5ms\"" },
	{ "misspelt instance", "&rt { compatible = \"opensbi,domain,instanse\"; };",
	  "unknown-name", C "/rt", "compatible", "\"opensbi,domain,instance\"" },
	{ "misspelt configuration", "&config { compatible = \"opensbi,domains,config\"; };",
	  "unknown-name", C, "compatible", "\"opensbi,domain,config\"" },
	{ "instance outside the configuration", "&soc {" INSTANCE("x", "") "};",
	  "unknown-name", "/soc/x", "compatible", "one configuration" },
	{ "inherited root regions", "&rt { root-regions-inheritance = \"all\"; };",
	  "not-supported", C "/rt", "root-regions-inheritance", "m-only" },
	{ "flag with a value", "&rt { system-reset-allowed = <0>; };",
	  "bad-value", C "/rt", "system-reset-allowed", "no value" },
	{ "one-cell base", "&rt_ram { base = <0x90000000>; };", "bad-value", RAM, "base", "two cells" },
	{ "two-cell order", "&rt_ram { order = <0 24>; };", "bad-value", RAM, "order", "one cell" },
	{ "quoted number", "&rt { hspv,watchdog-ms = \"500\"; };",
	  "bad-value", C "/rt", "hspv,watchdog-ms", "one cell" },
	{ "long number", "&config { hspv,pmp-granule = <0 0 4>; };",
	  "bad-value", C, "hspv,pmp-granule", "one or two" },
	{ "bytes for cells", "&rt { hspv,interrupts = [01]; };",
	  "bad-value", C "/rt", "hspv,interrupts", "list of cells" },
	{ "region without rights", "&rt { regions = <&rt_ram>; };",
	  "bad-value", C "/rt", "regions", "pairs" },
	{ "two strings", "&rt { hspv,bootargs = \"a\", \"b\"; };",
	  "bad-value", C "/rt", "hspv,bootargs", "one string" },
	{ "order and size", "&rt_ram { hspv,size = <0 0x100000>; };",
	  "bad-value", RAM, "hspv,size", "in place" },
	{ "small order", "&rt_ram { order = <2>; };", "bad-value", RAM, "order", "3 to 64" },
	{ "large order", "&rt_ram { order = <65>; };", "bad-value", RAM, "order", "3 to 64" },
	{ "empty region", "&rt_ram {" DELETE "order; hspv,size = <0 0>; };",
	  "bad-value", RAM, "hspv,size", "empty" },
	{ "M-mode guest", "&rt { next-mode = <3>; };", "bad-value", C "/rt", "next-mode", "M-mode" },
	{ "odd firmware size", "&config { hspv,firmware-size = <0x100001>; };",
	  "bad-value", C, "hspv,firmware-size", "4 KiB" },
	{ "odd granule", "&config { hspv,pmp-granule = <12>; };",
	  "bad-value", C, "hspv,pmp-granule", "power of two" },
	{ "no entries", "&config { hspv,pmp-entries = <0>; };",
	  "bad-value", C, "hspv,pmp-entries", "1 to 64" },
	{ "source 0", "&rt { hspv,interrupts = <0>; };",
	  "bad-value", C "/rt", "hspv,interrupts", "not 0" },
	{ "source past the last", "&rt { hspv,interrupts = <64>; };",
	  "bad-value", C "/rt", "hspv,interrupts", "not 64" },
	{ "two domains for a hart", "&cpu3 { opensbi-domain = <&rt &rt>; };",
	  "bad-value", "/cpus/cpu@3", "opensbi-domain", "one cell" },
	{ "no compatible", "&rt_ram {" DELETE "compatible; };", "missing", RAM, "compatible", "memregion" },
	{ "no instance", "/delete-node/ &rt; /delete-node/ &linux;", "missing", C, "", "root domain" },
	{ "no base", "&rt_ram {" DELETE "base; };", "missing", RAM, "base", "" },
	{ "no order", "&rt_ram {" DELETE "order; };", "missing", RAM, "order", "" },
	{ "no timebase", "&{/cpus} {" DELETE "timebase-frequency; };",
	  "missing", "/cpus", "timebase-frequency", "" },
	{ "reserved name", "&config {" INSTANCE("hspv", "") "};", "bad-name", C "/hspv", "", "" },
	{ "long name", "&config {" INSTANCE("a2345678901234567890123456789012", "") "};",
	  "bad-name", C "/a2345678901234567890123456789012", "", "31" },
	{ "number for a phandle", "&rt { possible-harts = <999>; };",
	  "bad-reference", C "/rt", "possible-harts", "no node" },
	{ "device for a hart", "&rt { possible-harts = <&rtc>; };",
	  "bad-reference", C "/rt", "possible-harts", "CPU nodes" },
	{ "hart for a device", "&rt { possible-devices = <&cpu3>; };",
	  "bad-reference", C "/rt", "possible-devices", "takes devices" },
	{ "memory node for a region", "&rt { regions = <&ram 0x38>; };",
	  "bad-reference", C "/rt", "regions", "memregion" },
	{ "hart without S-mode", "&rt { possible-harts = <&cpu0>; };",
	  "hart-unusable", C "/rt", "possible-harts", "no S-mode" },
	{ "disabled hart", "&cpu3 { status = \"disabled\"; };",
	  "hart-unusable", C "/rt", "possible-harts", "disabled" },
	{ "further hart without S-mode", "&rt { possible-harts = <&cpu0 &cpu3>; };",
	  "no-effect", C "/rt", "possible-harts", "no S-mode" },
	{ "boot hart without S-mode", "&rt { possible-harts = <&cpu0 &cpu3>; boot-hart = <&cpu0>; };",
	  "hart-unusable", C "/rt", "possible-harts", "no S-mode" },
	{ "cold boot without S-mode",
	  "&{/chosen} { o { compatible = \"opensbi,config\"; cold-boot-harts = <&cpu0>; }; };",
	  "hart-unusable", "/chosen/o", "cold-boot-harts", "" },
	{ "hart listed twice", "&linux { possible-harts = <&cpu3>; };",
	  "hart-conflict", C "/linux", "possible-harts", "belongs to rt" },
	{ "hart not in possible-harts", "&cpu2 { opensbi-domain = <&rt>; };",
	  "hart-conflict", "/cpus/cpu@2", "opensbi-domain", "belongs to linux" },
	{ "no hart", "&rt {" DELETE "possible-harts; };", "no-hart", C "/rt", "possible-harts", "" },
	{ "no hart remains", "&rt { possible-harts = <&cpu1 &cpu2 &cpu3>; };",
	  "no-hart", C "/linux", "possible-harts", "" },
	{ "foreign boot hart", "&rt { boot-hart = <&cpu1>; };",
	  "boot-hart", C "/rt", "boot-hart", "linux" },
	{ "two remainders", "&rt { hspv,owns-remainder; };",
	  "two-remainders", C "/linux", "hspv,owns-remainder", "rt" },
	{ "whole space beside a remainder",
	  WHOLE "&rt { hspv,owns-remainder; }; &linux {" DELETE "hspv,owns-remainder; regions = <&all 7>; };",
	  "two-remainders", C "/linux", "regions", "rt" },
	{ "misaligned base", "&rt_ram { base = <0 0x97f00000>; order = <21>; };",
	  "region-alignment", RAM, "base", "never widened" },
	{ "carve-out below the granule", EXTRA("base = <0 0x90001000>; order = <8>;", "0"),
	  "region-alignment", C "/extra", "order", "4096" },
	{ "base off the granule", EXTRA("base = <0 0xa0000100>; order = <8>;", "0x18"),
	  "region-alignment", C "/extra", "base", "4096" },
	{ "size off the granule", "&rt_ram {" DELETE "order; hspv,size = <0 0x300100>; };",
	  "region-alignment", RAM, "hspv,size", "4096" },
	{ "carve-out beyond 56 bits", EXTRA("base = <0x1000000 0>; order = <12>;", "0"),
	  "region-range", C "/extra", "base", "56 bits" },
	{ "size that wraps", "&rt_ram {" DELETE "order; hspv,size = <0xffffffff 0xfffff000>; };",
	  "region-range", RAM, "base", "56 bits" },
	{ "last granule", EXTRA("base = <0xffffff 0xfffff000>; order = <12>; mmio;", "0x18"),
	  "region-range", C "/extra", "base", "addresses end" },
	{ "region outside RAM", "&rt_ram { base = <0 0xc0000000>; };", "not-ram", RAM, "base", "" },
	{ "bit 6", "&rt { regions = <&rt_ram 0x47>; };", "bad-rights", C "/rt", "regions", "bit 6" },
	{ "write only", "&rt { regions = <&rt_ram 0x30>; };",
	  "bad-rights", C "/rt", "regions", "without read" },
	{ "region of two partitions", EXTRA("base = <0 0xa0000000>; order = <12>;", "0x18") "&linux { regions = <&extra 0x38>; };",
	  "overlap", C "/extra", "base", "of linux" },
	{ "same range twice", EXTRA("base = <0 0x90000000>; order = <24>;", "0x08"),
	  "overlap", C "/rt", "regions", "twice" },
	{ "region in another's region", OF_LINUX("base = <0 0x90001000>; order = <12>;"), "overlap", RAM, "base", "extra" },
	{ "regions that overlap in part", OF_LINUX("base = <0 0x90fff000>; hspv,size = <0 0x2000>;"), "overlap", RAM, "base", "extra" },
	{ "region around the firmware", OF_LINUX("base = <0 0x80000000>; order = <28>;"), "firmware-overlap", C "/extra", "base", "rights 0" },
	{ "region of 32 bits for the remainder", OF_LINUX("base = <0 0>; order = <32>;"), "firmware-overlap", C "/extra", "base", "<64>" },
	{ "PLIC as a region", EXTRA("base = <0 0xc000000>; order = <26>; mmio;", "0x18"), "firmware-overlap", C "/extra", "base", "still gets" },
	{ "region over a listed device",
	  EXTRA("base = <0 0x10020000>; order = <12>; mmio;", "0x18") "&linux { possible-devices = <&rtc>; };",
	  "overlap", C "/extra", "base", "rtc" },
	{ "region in the firmware", EXTRA("base = <0 0x80010000>; order = <12>;", "0x38"),
	  "firmware-overlap", C "/extra", "base", "the firmware" },
	{ "region over the PLIC", EXTRA("base = <0 0x8000000>; order = <27>; mmio;", "0x18"),
	  "firmware-overlap", C "/extra", "base", PLIC },
	{ "region over the CLINT", EXTRA("base = <0 0x2000000>; order = <12>; mmio;", "0x08"),
	  "firmware-overlap", C "/extra", "base", "clint" },
	{ "PLIC as a device", "&rt { possible-devices = <&plic>; };",
	  "firmware-overlap", C "/rt", "possible-devices", PLIC },
	{ "device over the CLINT", "&uart1 { reg = <0x2001000 0x100>; };",
	  "firmware-overlap", UART1, "reg", "clint" },
	{ "device listed twice", "&linux { possible-devices = <&uart1>; };",
	  "device-conflict", C "/linux", "possible-devices", "listed by rt" },
	{ "overlapping devices", "&uart1 { reg = <0x10020100 0x100>; };",
	  "device-conflict", "/soc/rtc@10020000", "reg", UART1 },
	{ "child of a foreign bus", "&rtc { x: x { }; }; &rt { possible-devices = <&x>; };",
	  "device-conflict", C "/rt", "possible-devices", "through its parent" },
	{ "short reg", "&uart1 { reg = <1>; };", "bad-device", UART1, "", "" },
	{ "device outside its bus", "&uart1 { reg = <0xf0000000 4>; };", "bad-device", UART1, "", "" },
	{ "device past the last source", "&uart1 { interrupts = <64>; };", "bad-device", UART1, "", "" },
	{ "short memory reg", "&ram { reg = <1>; };", "bad-device", "/memory@80000000", "reg", "" },
	{ "hart ID twice", "&cpu2 { reg = <1>; };", "bad-device", "/cpus/cpu@2", "reg", "" },
	{ "too many sources", "&plic { riscv,ndev = <1024>; };", "bad-device", PLIC, "riscv,ndev", "" },
	{ "no contexts", "&plic {" DELETE "interrupts-extended; };",
	  "bad-device", PLIC, "interrupts-extended", "must list" },
	{ "two contexts", "&plic { interrupts-extended = <&intc1 9 &intc1 9>; };",
	  "bad-device", PLIC, "interrupts-extended", "two S-mode" },
	{ "small PLIC", "&plic { reg = <0xc000000 0x200000>; };", "bad-device", PLIC, "reg", "" },
	{ "shared source", "&rtc { interrupts = <11>; };",
	  "source-conflict", "/soc/rtc@10020000", "interrupts", "source 11" },
	{ "listed device on a source of the firmware", WITH_IOMMU "&uart1 { interrupts = <11 36>; };",
	  "source-conflict", UART1, "interrupts", "source 36" },
	{ "mapped source of the firmware", WITH_IOMMU "&rtc { #address-cells = <0>; #interrupt-cells = <1>; interrupt-map = <1 &plic 36>; };",
	  "withheld", "/soc/rtc@10020000", "interrupt-map", "without source 36" },
	{ "foreign extra source", "&rt { hspv,interrupts = <10>; };",
	  "source-conflict", C "/rt", "hspv,interrupts", "source 10" },
	{ "listed reset block", "&rt { possible-devices = <&reset>; };",
	  "reset-device", C "/rt", "possible-devices", "" },
	{ "region over the reset block", EXTRA("base = <0 0x100000>; order = <12>; mmio;", "0x18"),
	  "reset-device", C "/rt", "regions", "" },
	{ "direct device in a shared granule",
	  "&uart1 { reg = <0x10000400 0x100>; }; &rt { hspv,direct-devices = <&uart1>; };",
	  "not-direct", UART1, "reg", "serial@10000000" },
	{ "direct device without an entry",
	  "&config { hspv,pmp-entries = <2>; }; &rt { hspv,direct-devices = <&uart1>; };",
	  "not-direct", C "/rt", "hspv,direct-devices", "needs 3" },
	{ "full PMP", "&config { hspv,pmp-entries = <1>; };", "pmp-full", C "/rt", "regions", "needs 2" },
	{ "nothing executable", "&rt { regions = <&rt_ram 0x18>; };",
	  "bad-entry", C "/rt", "regions", "" },
	{ "foreign entry", "&rt { next-addr = <0 0x80200000>; };",
	  "bad-entry", C "/rt", "next-addr", "linux" },
	{ "odd entry", "&rt { next-addr = <0 0x90000001>; };", "bad-entry", C "/rt", "next-addr", "" },
	{ "entry in flash", FLASH "&linux { next-addr = <0 0x20000000>; };", "bad-entry", C "/linux", "next-addr", "order = <25>" },
	{ "payload in foreign RAM", "&rt_ram { base = <0 0x80200000>; order = <21>; };",
	  "bad-entry", C "/linux", "next-addr", "previous stage" },
	{ "nothing writable", "&rt { regions = <&rt_ram 0x28>; };",
	  "no-tree-room", C "/rt", "regions", "" },
	{ "initrd in foreign RAM",
	  "&{/chosen} { linux,initrd-start = <0x8ff00000>; linux,initrd-end = <0x90000001>; };",
	  "initrd", "/chosen", "linux,initrd-start", "linux" },
	{ "small firmware", "&config { hspv,firmware-size = <0x40000>; };",
	  "firmware-size", C, "hspv,firmware-size", "0x40000" },
	{ "large heap", "&{/chosen} { o { compatible = \"opensbi,config\"; heap-size = <0x80000>; }; };",
	  "firmware-size", C, "hspv,firmware-size", "<0x200000>" },
	{ "firmware off its alignment", "&ram { reg = <0 0x80010000 0 0x3fff0000>; };", "bad-value", C, "", "512 KiB" },
	{ "AIA", "&plic { compatible = \"riscv,aplic\"; };",
	  "unsupported-board", PLIC, "compatible", "AIA" },
	{ "no PLIC", "&plic { compatible = \"x\"; };", "unsupported-board", "/", "", "neither a PLIC" },
	{ "two PLICs", "&rtc { compatible = \"riscv,plic0\"; riscv,ndev = <1>; };",
	  "unsupported-board", "/soc/rtc@10020000", "compatible", "a second PLIC" },
	{ "RV32", "&cpu1 { riscv,isa = \"rv32imac\"; };",
	  "unsupported-board", "/cpus/cpu@1", "riscv,isa", "" },
	{ "no S-mode",
	  "&cpu1 { status = \"fail\"; }; &cpu2 { status = \"fail\"; }; &cpu3 { status = \"fail\"; };",
	  "unsupported-board", "/cpus", "mmu-type", "" },
	{ "one hart", "&cpu1 { status = \"fail\"; }; &cpu2 { status = \"fail\"; };",
	  "one-hart", "/cpus", "", "" },
	{ "no memory", "/delete-node/ &ram;", "no-memory", "/", "", "" },
	{ "no CLINT", "/delete-node/ &clint;", "no-clint", "/", "", "" },

	{ "idle hart", "&linux {" DELETE "hspv,owns-remainder; possible-harts = <&cpu1>; regions = <&x 7>; };"
	  "&config {" REGION("x", "base = <0 0xa0000000>; order = <24>;") "};",
	  "root-unused", "/cpus/cpu@2", "", "parked" },
	{ "unknown PMP", "", "assumed", "/cpus", "", "8 entries and a granule of 4096" },
	{ "region that nobody lists", STOCK "&config {" REGION("extra", "base = <0 0xa0000000>; order = <24>;") "};",
	  "stock-region", C "/extra", "", "linux would reach extra" },
	{ "hart that only a list assigns", STOCK, "stock-hart", "/cpus/cpu@3", "opensbi-domain", "belongs to rt" },
	{ "no boot hart", STOCK, "stock-start", C "/rt", "boot-hart", "cold-boots" },
	{ "whole address space", STOCK, "whole-space", C "/all", "", "0x80000000-0x800fffff" },
	{ "device in part of a region", FLASH EXTRA("base = <0 0x20000000>; order = <24>; mmio;", "0x18"),
	  "node-moved", "/soc/flash@20000000", "", "extra" },
	{ "node that follows a device", "/ { user { dmas = <&uart1>; }; };", "node-moved", "/user", "dmas", "linux for that of rt" },
	{ "pool in foreign RAM", POOL("size = <0 0x1000>; alloc-ranges = <0 0x90000000 0 0x1000000>;"),
	  "pool-ram", "/reserved-memory/pool", "", "RAM of linux" },
	{ "pool outside RAM", POOL("reg = <0 0xd0000000 0 0x100000>;"), "pool-ram", "/reserved-memory/pool", "", "no memory node" },
	{ "pool across partitions", POOL("reg = <0 0x8ff00000 0 0x300000>;"), "pool-ram", "/reserved-memory/pool", "reg", "only 1024 KiB" },
	{ "flushes through the cache", FU540 "&soc { dma-noncoherent; };", "flush-traps", "/soc", "dma-noncoherent", "each flushed line" },
	{ "default entry", "&rt_ram { base = <0 0x80100000>;" DELETE "order; hspv,size = <0 0x300000>; };"
	  "&linux { next-addr = <0 0x90000000>; };", "entry-default", C "/rt", "next-addr", "" },
	{ "suspend", "&rt { system-suspend-allowed; };",
	  "no-effect", C "/rt", "system-suspend-allowed", "" },
	{ "DMA engine", "&rtc { #dma-cells = <1>; };", "withheld", "/soc/rtc@10020000", "", "DMA" },
	{ "unreadable device", "&rtc { reg = <1>; };", "withheld", "/soc/rtc@10020000", "", "read" },
	{ "reserved RAM", "/ { reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;"
	  "x { reg = <0 0x90000000 0 0x1000>; }; }; };", "reserved-memory", RAM, "base", "" },
	{ "device without an entry", "&config { hspv,pmp-entries = <6>; };",
	  "mediated", "/soc/rtc@10020000", "reg", "" },
	{ "shared granule", "&uart1 { reg = <0x10000400 0x100>; };",
	  "shared-granule", UART1, "reg", "serial@10000000" },
	{ "no entry for the enable words", "&config { hspv,pmp-entries = <4>; };",
	  "plic-traps", C "/linux", "regions", "enable words" },
	{ "granule above a context page", "&config { hspv,pmp-granule = <0x2000>; };",
	  "plic-traps", C "/rt", "regions", "context pages" },
	{ "RAM banks that are aliases", "/ { compatible = \"microchip,mpfs\"; again { device_type = \"memory\"; reg = <0x10 0 0 0x1000000>; }; };",
	  "aliased-ram", C, "hspv,dram-segments", "0x1000000000" },
	{ "DMA master", "&rtc { dma-coherent; };", "dma-unconfined", "/soc/rtc@10020000", "", "linux" },
	{ "DRAM controller", "&rtc { compatible = \"sifive,fu740-c000-ddr\"; };",
	  "withheld", "/soc/rtc@10020000", "", "DRAM" },
	{ "watchdog", "&soc { watchdog@0 { reg = <0x10021000 0x1000>; }; };",
	  "reset-path", "/soc/watchdog@0", "", "linux" },
	{ "reset through a clock controller", "&reset { #clock-cells = <1>; };",
	  "reset-path", "/poweroff", "", "linux" },
	{ "foreign reset line", "&rtc { #reset-cells = <0>; }; &uart1 { resets = <&rtc>; };",
	  "crossing", UART1, "resets", "linux" },
	{ "owned console without a driver", "&uart0 { compatible = \"x\"; };",
	  "no-console", "/soc/serial@10000000", "compatible", "" },

	{ "ways without a controller", WAYS(rt, 1),
	  "not-supported", C "/rt", "cache-partitions", "no cache controller" },
	{ "unknown way-mask indices", CCACHE WAYS(rt, 1),
	  "missing", "/cpus/cpu@3", "hspv,cache-masters", "not known" },
	{ "way mask past the last", FU540 WAYS(rt, 1) "&cpu3 { hspv,cache-masters = <256>; };",
	  "bad-value", "/cpus/cpu@3", "hspv,cache-masters", "256" },
	{ "no ways", POLARFIRE WAYS(rt, 0), "cache-ways", C "/rt", "cache-partitions", "empty" },
	{ "ways that are on-chip RAM", POLARFIRE WAYS(rt, 0x1001),
	  "cache-ways", C "/rt", "cache-partitions", "0x1000 are not enabled" },
	{ "ways of an earlier stage", POLARFIRE WAYS(rt, 0x180),
	  "cache-ways", C "/rt", "cache-partitions", "0x100 hold an earlier" },
	{ "no ways left", POLARFIRE WAYS(rt, 0xff),
	  "cache-ways", C "/linux", "cache-partitions", "names no ways" },
	{ "pinned ways", POLARFIRE WAYS(rt, 0x81) PINNED(0x0a080000, 17),
	  "cache-ways", C "/rt", "cache-partitions", "0x80 hold a scratchpad" },
	{ "scratchpad over the earlier stage's", POLARFIRE PINNED(0x0a060000, 17),
	  "bad-value", C "/extra", "base", "0xa080000" },
	{ "scratchpad larger than its ways", POLARFIRE PINNED(0x0a080000, 18),
	  "bad-value", C "/extra", "base", "0x20000 bytes" },
	{ "overlapping ways", POLARFIRE WAYS(rt, 3) WAYS(linux, 6),
	  "cache-shared", C "/linux", "cache-partitions", "0x2 with rt" },
	{ "the clock of every hart", "/ { compatible = \"starfive,jh7110\"; };"
	  "&rtc { reg = <0x13020000 0x10000>; };",
	  "shared-control", "/soc/rtc@10020000", "", "rate" },
	{ "emulator", POLARFIRE "&config { hspv,emulated; };", "emulated", C, "hspv,emulated", "" },
	{ "unknown DMA master", POLARFIRE "&uart1 { hspv,dma-master = \"fic3\"; };",
	  "bad-value", UART1, "hspv,dma-master", "fic3" },
	{ "DMA master with two owners",
	  POLARFIRE "&uart1 { hspv,dma-master = \"fic0\"; }; &rtc { hspv,dma-master = \"fic0\"; };",
	  "device-conflict", "/soc/rtc@10020000", "hspv,dma-master", "fic0" },
	{ "too few windows", POLARFIRE WITH_MMC "&rt { possible-devices = <&mmc>; };"
	  EXTRA("base = <0 0xa0000000>; hspv,size = <0 0xf000>;", "0x18"),
	  "dma-full", C "/rt", "regions", "mmc has 4 windows, and the partition's RAM needs 5" },
	{ "region finer than a window", POLARFIRE WITH_MMC "&rt { possible-devices = <&mmc>; };"
	  EXTRA("base = <0 0xa0000000>; order = <11>;", "0x18"), "dma-full", C "/extra", "base", "4096" },
	{ "shrunk remainder", POLARFIRE WITH_MMC "&linux { next-addr = <0 0x84000000>; };",
	  "ram-shrunk", C "/linux", "hspv,owns-remainder", "would lose" },
	{ "guessed entry in lost RAM", POLARFIRE WITH_MMC,
	  "entry-moved", C "/linux", "next-addr", "0x84000000" },
	{ "pool in lost RAM", POLARFIRE WITH_MMC POOL("reg = <0 0x81000000 0 0x1000000>;") "&linux { next-addr = <0 0x84000000>; };",
	  "pool-ram", "/reserved-memory/pool", "", "given up" },
	{ "device ID with two owners",
	  WITH_IOMMU "&uart1 { iommus = <&iommu 8>; }; &rtc { iommu-map = <0 &iommu 0 9>; };",
	  "device-conflict", "/soc/rtc@10020000", "iommu-map", "device IDs" },
	{ "one device ID for two", WITH_IOMMU "&uart1 { iommus = <&iommu 8>; }; &rtc { iommus = <&iommu 8>; };",
	  "device-conflict", "/soc/rtc@10020000", "iommus", "device IDs" },
	{ "long device ID", WITH_IOMMU "&uart1 { iommus = <&iommu 0x1000000>; };",
	  "bad-device", UART1, "iommus", "24 bits" },
	{ "IOMMU without a source", WITH_IOMMU "&iommu {" DELETE "interrupts; };",
	  "bad-device", "/soc/iommu@3010000", "interrupts", "an interrupt" },
	{ "disabled IOMMU", WITH_IOMMU "&iommu { status = \"disabled\"; }; &uart1 { iommus = <&iommu 8>; };",
	  "dma-unconfined", UART1, "", "rt" },
	{ "SoC that its table refuses", "/ { compatible = \"eswin,eic7700\"; };",
	  "unsupported-board", "/", "compatible", "locked PMP entries" },
	{ "direct guarded page", POLARFIRE WITH_CLOCKS "&rt { hspv,direct-devices = <&clocks>; };",
	  "not-direct", "/soc/clkcfg@20002000", "reg", "mediated" },
	{ "region over the guarded page", POLARFIRE EXTRA("base = <0 0x20002000>; order = <12>; mmio;", "0x18"),
	  "firmware-overlap", C "/extra", "base", "mediated" },

	{ "writable image", "&rt { hspv,image = <&rt_ram>; };", "bad-image", C "/rt", "hspv,image", "granted" },
	{ "one image for two", IMAGE(0x1000) "&rt { hspv,image = <&image>; }; &linux { hspv,image = <&image>; };",
	  "bad-image", C "/linux", "hspv,image", "another partition" },
	{ "ragged image", IMAGE(0x1004) "&rt { hspv,image = <&image>; };", "bad-image", C "/rt", "hspv,image", "8 bytes" },
	{ "image that is a device", "&rt { hspv,image = <&uart1>; };", "bad-reference", C "/rt", "hspv,image", "a region" },
	{ "unknown answer to faults", "&rt { hspv,on-fault = \"reboot\"; };",
	  "bad-value", C "/rt", "hspv,on-fault", "\"restart\"" },
	{ "restart with no image", "&rt { hspv,on-fault = \"restart\"; };", "missing", C "/rt", "hspv,image", "reload" },
	{ "limit with no restart", "&rt { hspv,restart-limit = <2>; };", "no-effect", C "/rt", "hspv,restart-limit", "on-fault" },
	{ "watchdog of no time", "&rt { hspv,watchdog-ms = <0>; };", "bad-value", C "/rt", "hspv,watchdog-ms", "one tick" },
	{ "its own manager", "&rt { hspv,manages = <&rt>; };", "bad-value", C "/rt", "hspv,manages", "itself" },
	{ "manager of a region", "&rt { hspv,manages = <&rt_ram>; };", "bad-reference", C "/rt", "hspv,manages", "partitions" },
	{ "warning as long as the period", "&rt { hspv,watchdog-ms = <9>; hspv,watchdog-warning-ms = <9>; };",
	  "bad-value", C "/rt", "hspv,watchdog-warning-ms", "less than" },
	{ "NMI of a neighbour's device", "&rt { hspv,nmi-devices = <&rtc>; };",
	  "bad-reference", C "/rt", "hspv,nmi-devices", "belongs to linux" },
	{ "NMI of a region", "&rt { hspv,nmi-devices = <&rt_ram>; };",
	  "bad-reference", C "/rt", "hspv,nmi-devices", "source in the PLIC" },
	{ "NMI on a source of the firmware", WITH_IOMMU "&rtc { interrupts = <36>; }; &linux { hspv,nmi-devices = <&rtc>; };",
	  "bad-value", C "/linux", "hspv,nmi-devices", "source 36" },
	{ "NMI on an ordinary device's source", "&rtc { interrupts = <10>; }; &linux { hspv,nmi-devices = <&rtc>; };",
	  "source-conflict", C "/linux", "hspv,nmi-devices", "serial@10000000" },
	{ "too many NMIs", "&uart1 { interrupts = <20 21 22 23 24 25 26 27 28 29 30 31 32 33 34 35 36>; };"
	  "&rt { hspv,nmi-devices = <&uart1>; };", "limit", C "/rt", "hspv,nmi-devices", "source 36" },
	{ "NMI without an M-mode context", "&plic { interrupts-extended = <&intc1 9 &intc2 9 &intc3 9>; };"
	  "&rt { hspv,nmi-devices = <&uart1>; };", "bad-device", PLIC, "interrupts-extended", "hart 3" },
	{ "T-Head core with unknown hints", "&cpu3 { compatible = \"thead,c920\", \"riscv\"; };",
	  "broadcast", "/cpus/cpu@3", "compatible", "TLB" },
	{ "paged through nothing", "&rt { hspv,paged = <&rt_ram>; };", "bad-value", C "/rt", "hspv,paged", "trusted memory" },
	{ "paged through a device", "&rt { hspv,paged = <&rt_ram &uart1>; };", "bad-reference", C "/rt", "hspv,paged", "regions" },
	{ "paged through itself", "&rt { hspv,paged = <&rt_ram &rt_ram>; };", "paging", C "/rt", "hspv,paged", "granted" },
	{ "another's region paged", PAGED "&linux { hspv,paged = <&rt_ram &trusted>; };", "paging", C "/linux", "hspv,paged", "private" },
	{ "shared region paged", PAGED "&rt_ram { hspv,shared; };", "paging", C "/rt", "hspv,paged", "private" },
	{ "huge paged region", PAGED "&rt_ram { base = <0 0xa0000000>; order = <29>; };", "limit", C "/rt", "hspv,paged", "256 MiB" },
	{ "carved paged region", PAGED EXTRA("base = <0 0x90100000>; order = <12>;", "0"), "paging", C "/rt", "regions", "a part" },
	{ "ragged trusted memory", TRUSTED("base = <0 0x8000000>; hspv,size = <0 0x80800>; mmio;"),
	  "region-alignment", C "/trusted", "base", "whole pages" },
	{ "trusted memory that is not there", TRUSTED("base = <0 0x8000000>; order = <20>;"), "not-ram", C "/trusted", "base", "" },
	{ "trusted memory in DRAM", TRUSTED("base = <0 0x91000000>; order = <20>;"), "trusted-ram", C "/trusted", "base", "ordinary" },
	{ "trusted memory over the firmware", TRUSTED("base = <0 0x80000000>; order = <20>;"),
	  "firmware-overlap", C "/trusted", "base", "" },
	{ "trusted memory within the paged region", TRUSTED("base = <0 0x90100000>; order = <20>;"),
	  "firmware-overlap", RAM, "base", "trusted" },
	/* 14 tables, 32 pages of hashes, and 8 frames beside the pinned ones. */
	{ "small trusted memory", TRUSTED("base = <0 0x8000000>; order = <17>; mmio;") PIN(0x90000000, 14),
	  "trusted-size", C "/rt", "hspv,paged", "at least 0x3a000" },
	{ "pinned outside the paged region", PAGED PIN(0x91000000, 12), "bad-value", C "/rt", "hspv,pinned", "within" },
	{ "pinned but not paged", PIN(0x90000000, 12), "missing", C "/rt", "hspv,paged", "pin" },
	{ "paged on two harts", PAGED "&rt { possible-harts = <&cpu2 &cpu3>; };", "paging", C "/rt", "possible-harts", "not 2" },
	{ "paged M-mode guest", PAGED "&rt { hspv,machine-mode; };", "paging", C "/rt", "hspv,paged", "M-mode" },
	{ "paged in U-mode", PAGED "&rt { next-mode = <0>; };", "paging", C "/rt", "next-mode", "U-mode" },
	{ "paged on a T-Head core", PAGED "&cpu3 { compatible = \"thead,c910\"; };", "paging", C "/rt", "hspv,paged", "T-Head" },
	{ "paged with the H extension", PAGED "&cpu3 { riscv,isa = \"rv64imach_zicsr\"; };", "paging", C "/rt", "hspv,paged", "H ext" },
	{ "paged with H in a list", PAGED "&cpu3 { riscv,isa-extensions = \"i\", \"h\"; };", "paging", C "/rt", "hspv,paged", "H ext" },
	{ "paged with a far device", PAGED EXTRA("base = <0x40 0>; order = <12>; mmio;", "0x18"), "paging", C "/rt", "hspv,paged", "Sv39" },
	{ "paged DMA buffers", PAGED "&uart1 { dma-coherent; };", "paging", C "/rt", "regions", "unpaged" },
	{ "M-mode guest on a T-Head core", "&rt { hspv,machine-mode; }; &cpu3 { compatible = \"thead,c910\"; };",
	  "machine-mode", C "/rt", "hspv,machine-mode", "T-Head" },
	{ "link with no ends", LINK(""), "missing", C "/link", "hspv,ends", "two partitions" },
	{ "link with one end", LINK("hspv,ends = <&rt>;"), "bad-value", C "/link", "hspv,ends", "two partitions" },
	{ "console of a stranger", LINK("hspv,ends = <&rt &linux>; hspv,console = <&third>;") STRANGER("third"),
	  "bad-value", C "/link", "hspv,console", "an end" },
	{ "link without a source", LINK("hspv,ends = <&rt &linux>;") "&plic { riscv,ndev = <12>; }; &rt { hspv,interrupts = <1 2 3 4 5 6 7 8 9>; };",
	  "limit", C "/link", "", "no unused source" },
	{ "segments of another SoC", "&config { hspv,dram-segments = <1>; };", "bad-value", C, "hspv,dram-segments", "0 segment" },
	{ "number for a DMA master", POLARFIRE "&uart1 { hspv,dma-master = <1>; };", "bad-value", UART1, "hspv,dma-master", "strings" },
	{ "scratchpad of an unknown SoC", CCACHE PINNED(0x0a080000, 17) "&cpu1 { hspv,cache-masters = <1>; };"
	  "&cpu2 { hspv,cache-masters = <2>; }; &cpu3 { hspv,cache-masters = <3>; };", "not-supported", C "/extra", "hspv,scratchpad", "not known" },
	{ "image outside RAM", IMAGE(0x1000) "&image { base = <0 0xc0000000>; }; &rt { hspv,image = <&image>; };", "not-ram", C "/image", "base", "image" },
	{ "image over the firmware", IMAGE(0x1000) "&image { base = <0 0x80000000>; }; &rt { hspv,image = <&image>; };",
	  "firmware-overlap", C "/image", "base", "image" },
	{ "violations without an M-mode context", WITH_IOMMU "&uart1 { iommus = <&iommu 8>; };"
	  "&plic { interrupts-extended = <&intc1 9 &intc2 9 &intc3 9>; };", "bad-device", PLIC, "interrupts-extended", "DMA violations" },
	{ "unreadable CLINT", "&clint { reg = <1>; };", "bad-device", "/soc/clint@2000000", "", "firmware needs it" },
	{ "direct device beside a disabled one", "&rtc { reg = <0x10010400 0x100>; status = \"disabled\"; }; &rt { hspv,direct-devices = <&uart1>; };",
	  "not-direct", UART1, "reg", "add an mmio region" },
	{ "link to itself", LINK("hspv,ends = <&rt &rt>;"), "bad-value", C "/link", "hspv,ends", "different" },
};

/* clang-format on */

/* Adds to @source what the remedy says, and returns whether there is such an edit. */
static bool follow_remedy(const struct rule *rule, const struct planned *t,
			  const struct finding *found, char *source)
{
	hspv_for_each(choice, choices, HSPV_COUNT(choices)) {
		if (strcmp(choice->rule, rule->name) != 0)
			continue;
		if (!strstr(found->remedy, choice->words))
			fail_msg("the remedy is \"%s\"", found->remedy);
		source_add(source, "%s", choice->edit);
		return true;
	}
	return remedy_apply(t, found, source);
}

static void check_rule(void **state)
{
	static char source[SOURCE_SIZE];
	const struct rule *rule = &rules[*(const size_t *)*state];
	const struct finding *found;
	struct planned *t;

	source[0] = '\0';
	source_add(source, TWO_PARTITIONS "%s", rule->change);
	t = trees_review(source);
	found = assert_finding(t, rule->code, rule->node, rule->property, rule->words);
	assert_outcome(t, found->severity == HSPV_ERROR ? HSPV_REFUSED : HSPV_ACCEPTED);
	if (!follow_remedy(rule, t, found, source)) {
		if (found->severity == HSPV_ERROR)
			fail_msg("nothing follows the remedy \"%s\"", found->remedy);
		return;
	}
	t = remedy_errors(source);
	assert_outcome(t, strstr(source, NO_CONFIGURATION) ? HSPV_UNCONFIGURED : HSPV_ACCEPTED);
	if (t->outcome == HSPV_ACCEPTED)
		assert_null(trees_find(t, rule->code, rule->node, rule->property, rule->words));
}

#define CODE_TEXT(name, severity, code, remedy) code,

static void every_code_has_a_rule(void **state)
{
	static const char *const codes[] = { HSPV_CODES(CODE_TEXT) HSPV_PAGER_CODES(CODE_TEXT) };
	/*
	 * These take more than a change to the tree: see test_plan.c, tree/, dma/, cache/ and
	 * sealed/.
	 */
	static const char elsewhere[] =
		"bad-tree dma-locked limit no-pmp no-readback pmp-locked unconfigured "
		"no-plan bad-plan plan-mismatch sealed";

	(void)state;
	hspv_for_each(code, codes, HSPV_COUNT(codes)) {
		bool covered = strstr(elsewhere, *code);

		hspv_for_each(rule, rules, HSPV_COUNT(rules))
			covered = covered || !strcmp(rule->code, *code);
		if (!covered)
			fail_msg("no rule for %s", *code);
	}
}

int main(void)
{
	struct CMUnitTest tests[HSPV_COUNT(rules) + 1] = { cmocka_unit_test(
		every_code_has_a_rule) };
	static size_t indices[HSPV_COUNT(rules)];

	for (size_t i = 0; i < HSPV_COUNT(rules); i++) {
		indices[i] = i;
		tests[i + 1] = (struct CMUnitTest){ .name = rules[i].name,
						    .test_func = check_rule,
						    .initial_state = &indices[i] };
	}
	return cmocka_run_group_tests(tests, NULL, NULL);
}
