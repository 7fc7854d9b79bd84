# SPDX-License-Identifier: BSD-2-Clause
#
# Builds libhspv.a for the target, without OpenSBI's headers.

hspv-sources := $(sort $(shell find $(hspv-root)/libhspv/ -name '*.c'))
hspv-objects := $(patsubst $(hspv-root)/%.c,$(platform_build_dir)/%.o,$(hspv-sources))
hspv-library := $(platform_build_dir)/lib/libhspv.a

# A BSP's own SoC tables: see docs/porting.md.
hspv-bsp-sources := $(abspath $(HSPV_SOC_SOURCES))
hspv-bsp-objects := $(patsubst /%.c,$(platform_build_dir)/bsp/%.o,$(hspv-bsp-sources))
$(foreach source,$(hspv-bsp-sources),$(if $(wildcard $(filter %.c,$(source))),, \
	$(error hspv: HSPV_SOC_SOURCES names $(source), which is missing or not a C file)))
hspv-features += $(if $(hspv-bsp-sources),-DHSPV_BSP_SOCS)

# Features to leave out: two of the glue's, the planner, and the modules that have a WITH() in their
# list.
hspv-optional := $(sort fast_paths hart_power planner $(shell sed -n 's/^\sX.* WITH.\([A-Z_]*\).*/\1/p' \
	$(hspv-root)/libhspv/builtin/list.h | tr A-Z a-z))
$(foreach feature,$(filter-out $(hspv-optional),$(HSPV_WITHOUT)), \
	$(error hspv: HSPV_WITHOUT names $(feature), which is not one of: $(hspv-optional)))
ifeq ($(sort $(filter planner sealed,$(HSPV_WITHOUT))),planner sealed)
$(error hspv: HSPV_WITHOUT names both planner and sealed, so the firmware could get no plan)
endif
# An OpenSBI that is configured without the APLIC's driver is not meant for a board that has one.
hspv-without := $(patsubst %,-DHSPV_WITH_%=0,$(shell echo \
	$(sort $(HSPV_WITHOUT) $(if $(CONFIG_IRQCHIP_APLIC),,aia)) | tr a-z A-Z))
override HSPV_CFLAGS += $(hspv-without)
hspv-features += $(hspv-without)
hspv-wraps += $(if $(filter pager,$(HSPV_WITHOUT)),,sbi_trap_redirect)

# features/signatures/rsa.c compiles what it needs of BearSSL. Without that, hspv,key is refused.
ifneq ($(BEARSSL_SOURCE_DIR),)
$(if $(wildcard $(BEARSSL_SOURCE_DIR)/inc/bearssl_rsa.h),, \
	$(error hspv: BEARSSL_SOURCE_DIR names $(BEARSSL_SOURCE_DIR), which is not a BearSSL tree))
override HSPV_CFLAGS += -DHSPV_HAS_BEARSSL=1 \
	$(addprefix -isystem $(abspath $(BEARSSL_SOURCE_DIR))/,inc src) \
	$(if $(REPRODUCIBLE_FLAGS),-ffile-prefix-map=$(abspath $(BEARSSL_SOURCE_DIR))=bearssl)
endif

# The SoC tables to build in. With a choice, the firmware refuses every board that matches none.
hspv-socs := $(basename $(notdir $(wildcard $(hspv-root)/libhspv/soc/*.c)))
$(foreach soc,$(filter-out $(hspv-socs),$(HSPV_SOCS)), \
	$(error hspv: HSPV_SOCS names $(soc), which is not one of: $(hspv-socs)))
hspv-empty :=
hspv-soc-list := $(subst $(hspv-empty) ,,$(patsubst %,HSPV_SOC(%),$(HSPV_SOCS)))
override HSPV_CFLAGS += $(if $(hspv-soc-list),"-DHSPV_CHOSEN_SOCS=$(hspv-soc-list)")

hspv-prefix-map = $(if $(REPRODUCIBLE_FLAGS),$(REPRODUCIBLE_FLAGS) -ffile-prefix-map=$(hspv-root)=)
platform-cflags-y += $(hspv-prefix-map)
platform-asflags-y += $(hspv-prefix-map)

# By pattern, as OpenSBI's Makefile puts its -O2 after a platform's flags.
ifeq ($(CONFIG_HSPV_OPTIMISE_FOR_SIZE),y)
# GCC would pad every string to 8 bytes, and give the sparse switches over CSRs 20 KB of tables.
hspv-small := -Os -msave-restore $(if $(filter y,$(CC_IS_CLANG)),, \
	-malign-data=natural --param=jump-table-max-growth-ratio-for-size=100)
$(build_dir)/%.o: CFLAGS += $(hspv-small) -fomit-frame-pointer -foptimize-sibling-calls
override HSPV_CFLAGS += $(hspv-small)
platform-objs-y += save_restore.o
$(platform_build_dir)/save_restore.dep: $(KCONFIG_AUTOHEADER)
endif

# What runs only at boot is built for size: the planner, the modules' planning halves, sealed plans
# and the report. So are the plan's queries, whose loops GCC then makes shorter.
hspv-for-size := plan%.o section.o apply.o report.o codes.o input.o key.o list.o set.o query.o pmp.o
hspv-optimise = $(if $(findstring /libhspv/planner/,$@)$(findstring /libhspv/sealed/,$@)$(filter $(hspv-for-size),$(@F)),-Os,-O2)
hspv-cflags = $(CLANG_TARGET) -std=c11 -g $(hspv-optimise) -Wall -Wextra -Wshadow -Wconversion \
	$(HSPV_CFLAGS) -ffreestanding -fPIE -fvisibility=hidden -fno-stack-protector \
	-fno-asynchronous-unwind-tables -ffunction-sections -fdata-sections -mstrict-align \
	-mabi=$(PLATFORM_RISCV_ABI) -march=$(PLATFORM_RISCV_ISA) -mcmodel=$(PLATFORM_RISCV_CODE_MODEL) \
	$(RELAX_FLAG) $(hspv-prefix-map) -I$(hspv-root)/include -I$(hspv-root)/libhspv \
	-I$(hspv-root)/libhspv/freestanding -isystem $(libsbiutils_dir)/libfdt

define hspv-compile-library
$(CMD_PREFIX)mkdir -p $(@D)
@echo " CC        $(subst $(build_dir)/,,$@)"
$(CMD_PREFIX)$(CC) $(hspv-cflags) -MMD -MP -c $< -o $@
endef

$(hspv-objects): $(platform_build_dir)/%.o: $(hspv-root)/%.c
	$(hspv-compile-library)

$(hspv-bsp-objects): $(platform_build_dir)/bsp/%.o: /%.c
	$(hspv-compile-library)

-include $(hspv-objects:.o=.d) $(hspv-bsp-objects:.o=.d)

$(hspv-objects) $(hspv-bsp-objects): $(call hspv-remember,library-flags,$(HSPV_CFLAGS) $(hspv-for-size))

$(hspv-library): $(hspv-objects) $(hspv-bsp-objects) \
		$(call hspv-remember,sources,$(hspv-sources) $(hspv-bsp-sources))
	$(CMD_PREFIX)rm -f $@
	$(call compile_ar,$@,$(filter %.o,$^))
