# SPDX-License-Identifier: BSD-2-Clause
#
# Builds libhspv.a for the target, without OpenSBI's headers, and links it into the firmware.

hspv-sources := $(sort $(wildcard $(hspv-root)/libhspv/*/*.c))
hspv-objects := $(patsubst $(hspv-root)/%.c,$(platform_build_dir)/%.o,$(hspv-sources))
hspv-library := $(platform_build_dir)/lib/libhspv.a
hspv-sbi-library := $(platform_build_dir)/lib/libplatsbi.a

# Planning runs once, so it is built for size; the trap paths are built for speed.
hspv-optimise = $(if $(findstring /runtime/,$@),-O2,-Os)
hspv-cflags = $(CLANG_TARGET) -std=c11 -g $(hspv-optimise) -Wall -Wextra -Wshadow -Wconversion \
	$(HSPV_CFLAGS) -ffreestanding -fPIE -fvisibility=hidden -fno-stack-protector \
	-fno-asynchronous-unwind-tables -ffunction-sections -fdata-sections -mstrict-align \
	-mabi=$(PLATFORM_RISCV_ABI) -march=$(PLATFORM_RISCV_ISA) -mcmodel=$(PLATFORM_RISCV_CODE_MODEL) \
	$(RELAX_FLAG) -I$(hspv-root)/include -I$(hspv-root)/libhspv \
	-I$(hspv-root)/libhspv/freestanding -isystem $(libsbiutils_dir)/libfdt

$(hspv-objects): $(platform_build_dir)/%.o: $(hspv-root)/%.c $(KCONFIG_AUTOHEADER)
	$(CMD_PREFIX)mkdir -p $(@D)
	@echo " CC        $(subst $(build_dir)/,,$@)"
	$(CMD_PREFIX)$(CC) $(hspv-cflags) -MMD -MP -c $< -o $@

-include $(hspv-objects:.o=.d)

$(hspv-library): $(hspv-objects)
	$(CMD_PREFIX)rm -f $@
	$(call compile_ar,$@,$^)

# OpenSBI's start-up code has a weak fw_platform_init, so only -u pulls the glue out of the archive.
hspv-ldflags = -Wl,-u,hspv_glue $(foreach symbol,$(hspv-wraps),-Wl,--wrap=$(symbol))
platform-ldflags-y += $(hspv-ldflags) -Wl,--start-group $(hspv-library) $(hspv-sbi-library) -Wl,--end-group

$(foreach type,dynamic jump payload,$(platform_build_dir)/firmware/fw_$(type).elf): $(hspv-library)
