# SPDX-License-Identifier: BSD-2-Clause
#
# The out-of-tree platform: OpenSBI's generic one, whole, with our hooks chained to it.

hspv-root := $(abspath $(platform_src_dir)/../..)
hspv-generic := $(src_dir)/platform/generic

# $(call hspv-remember,NAME,TEXT) is a file that changes when TEXT does, for rules to depend on.
hspv-remember = $(shell file=$(platform_build_dir)/hspv.$(1); mkdir -p $(platform_build_dir); \
	echo '$(strip $(2))' | cmp -s - $$file || echo '$(strip $(2))' > $$file; echo $$file)

# PLATFORM_DEFCONFIG is one of the generic platform's, one of ours, or a path. OpenSBI looks only
# in our configs/, and has already made that name a prerequisite.
hspv-defconfig := $(firstword $(wildcard $(hspv-generic)/configs/$(PLATFORM_DEFCONFIG) \
	$(platform_src_dir)/configs/$(PLATFORM_DEFCONFIG) $(abspath $(PLATFORM_DEFCONFIG))))
ifeq ($(hspv-defconfig),)
$(error hspv: PLATFORM_DEFCONFIG=$(PLATFORM_DEFCONFIG) is neither a file nor in $(hspv-generic)/configs)
endif
$(platform_src_dir)/configs/$(PLATFORM_DEFCONFIG): ;
$(KCONFIG_CONFIG): $(hspv-defconfig) $(call hspv-remember,defconfig,$(hspv-defconfig))
override PLATFORM_DEFCONFIG := $(shell realpath --relative-to=$(platform_src_dir)/configs \
	$(hspv-defconfig))

ifneq ($(PLATFORM_RISCV_XLEN),64)
$(error libhspv supports RV64 only)
endif

# With this prefix, OpenSBI's pattern rules find the generic platform's sources in its own tree.
include $(shell find $(hspv-generic) -name objects.mk | sort -r)
platform-objs-y := $(addprefix platform/generic/,$(platform-objs-y))
platform-genflags-y += -I$(hspv-generic)/include -I$(hspv-root)/include
hspv-assembly := clear_hart console_try last_registers skip_trap
platform-objs-y += boot.o console.o domains.o events.o hart.o hart_masks.o imsic.o machine.o \
	paging.o port.o probe.o records.o trap.o
ifeq ($(filter guest_harts,$(HSPV_WITHOUT))$(CONFIG_SBI_ECALL_SSE),y)
platform-objs-y += event_harts.o
hspv-wraps += sbi_sse_process_pending_events sbi_sse_read_attrs
endif
ifeq ($(filter fast_paths,$(HSPV_WITHOUT)),)
hspv-assembly += counting_entry entry
ifeq ($(filter guest_harts machine_mode,$(HSPV_WITHOUT)),)
hspv-assembly += machine_entry
hspv-features += -DHSPV_MACHINE_ENTRY
endif
platform-objs-y += fast_aclint.o fast_calls.o fast_exceptions.o fast_mailbox.o fast_setup.o
hspv-wraps += $(if $(CONFIG_TIMER_MTIMER),aclint_mtimer_cold_init) \
	$(if $(CONFIG_IPI_MSWI),aclint_mswi_cold_init)
else
platform-objs-y += no_fast_paths.o
endif
hspv-features += $(if $(filter manager,$(HSPV_WITHOUT)),,-DHSPV_KEEPS_RECORDS)
platform-objs-y += $(hspv-assembly:=.o)
platform-runcmd =

# ar only adds to an archive, which would keep the objects of a build with other features.
$(shell echo '$(strip $(platform-objs-y))' | cmp -s - $(platform_build_dir)/hspv.objects || \
	rm -f $(platform_build_dir)/lib/libplatsbi.a)
hspv-object-list := $(call hspv-remember,objects,$(platform-objs-y))

# Both define the entry point that OpenSBI's start-up code calls. Ours calls the generic one first.
$(platform_build_dir)/platform/generic/platform.o: CFLAGS += -Dfw_platform_init=generic_fw_platform_init

include $(platform_src_dir)/compat.mk
include $(platform_src_dir)/library.mk
include $(platform_src_dir)/link.mk

# hspv.cflags also serves tools that compile the glue without this Makefile.
$(addprefix $(platform_build_dir)/,$(filter-out platform/%,$(platform-objs-y))): \
	$(call hspv-remember,cflags,$(hspv-features))

# OpenSBI's rule for a platform's assembly files does not wait for the configuration.
$(hspv-assembly:%=$(platform_build_dir)/%.dep): $(KCONFIG_AUTOHEADER)

# entry.S lets this code change only ra, sp, t0, t2 and a0 to a5, and may abandon it at any access.
# A BSP's flags are left out, as they could add calls. So are GCC's passes that would spill.
hspv-few-registers := -fomit-frame-pointer \
	$(addprefix -ffixed-x,6 8 9 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31) \
	$(if $(filter y,$(CC_IS_CLANG)),,-fno-schedule-insns -fno-tree-pre -fno-code-hoisting)
hspv-leaf := $(platform_build_dir)/libhspv/drivers/plic/shortcut_store.o
$(hspv-leaf): override HSPV_CFLAGS := $(hspv-few-registers)
$(hspv-leaf): $(call hspv-remember,leaf-flags,$(hspv-few-registers))

# machine_entry.S does not save a6, a7 and t3 to t6 around the emulation of an instruction.
hspv-no-temporaries := -fomit-frame-pointer $(addprefix -ffixed-x,16 17 28 29 30 31)
hspv-emulation := $(addprefix $(platform_build_dir)/libhspv/features/machine_mode/,csr.o stubs.o)
$(hspv-emulation): override HSPV_CFLAGS := $(hspv-no-temporaries)
$(platform_build_dir)/machine.o: CFLAGS += $(hspv-no-temporaries)
$(hspv-emulation) $(platform_build_dir)/machine.o: \
	$(call hspv-remember,emulation-flags,$(hspv-no-temporaries))

# The glue's own files on the path of a trap do without frame pointers, as the library does.
hspv-frameless := -fomit-frame-pointer -foptimize-sibling-calls
hspv-hot := $(addprefix $(platform_build_dir)/,fast_calls.o fast_exceptions.o fast_mailbox.o \
	event_harts.o fast_setup.o hart.o hart_masks.o machine.o paging.o port.o trap.o)
$(hspv-hot): CFLAGS += $(hspv-frameless)
$(hspv-hot): $(call hspv-remember,hot-flags,$(hspv-hot) $(hspv-frameless))
