# SPDX-License-Identifier: BSD-2-Clause
#
# The out-of-tree platform: OpenSBI's generic one, whole, with our hooks chained to it.

hspv-root := $(abspath $(platform_src_dir)/../..)
hspv-generic := $(src_dir)/platform/generic

ifeq ($(PLATFORM_DEFCONFIG),defconfig)
override PLATFORM_DEFCONFIG := $(shell realpath --relative-to=$(platform_src_dir)/configs \
	$(hspv-generic)/configs/defconfig)
endif

ifneq ($(PLATFORM_RISCV_XLEN),64)
$(error libhspv supports RV64 only)
endif

# With this prefix, OpenSBI's pattern rules find the generic platform's sources in its own tree.
include $(shell find $(hspv-generic) -name objects.mk | sort -r)
platform-objs-y := $(addprefix platform/generic/,$(platform-objs-y))
platform-genflags-y += -I$(hspv-generic)/include -I$(hspv-root)/include
platform-objs-y += boot.o domains.o port.o probe.o skip_trap.o trap.o
platform-runcmd =

# Both define the entry point that OpenSBI's start-up code calls. Ours calls the generic one first.
$(platform_build_dir)/platform/generic/platform.o: CFLAGS += -Dfw_platform_init=generic_fw_platform_init

include $(platform_src_dir)/compat.mk
include $(platform_src_dir)/library.mk

# OpenSBI's rule for a platform's assembly files does not wait for the configuration.
$(platform_build_dir)/skip_trap.dep: $(KCONFIG_AUTOHEADER)
