# SPDX-License-Identifier: BSD-2-Clause
#
# What differs between OpenSBI releases, found by compile tests since a release's successor keeps
# its version number until it is tagged. compat.h turns the results into one interface.

# $(call hspv-compiles,HEADER,EXPRESSION) is y or empty.
hspv-compiles = $(shell echo 'void f(void) { (void)($(2)); }' | \
	$(CC) $(CLANG_TARGET) -std=gnu11 -ffreestanding -Werror -fsyntax-only -I$(include_dir) \
	-DCONFIG_SBI_HARTMASK_MAX_BITS=128 -include sbi/sbi_types.h -include sbi/$(1) -x c - 2>/dev/null && echo y)

ifeq ($(call hspv-compiles,sbi_ipi.h,sbi_ipi_raw_send(0, false)),y)
hspv-features += -DHSPV_IPI_NAMES_DEVICES
endif

ifeq ($(call hspv-compiles,sbi_hart_protection.h,sbi_hart_protection_map_range(0, 0)),y)
hspv-features += -DHSPV_HART_PROTECTION
hspv-wraps := sbi_hart_protection_configure sbi_hart_protection_map_range \
	sbi_hart_protection_unmap_range
else
hspv-wraps := sbi_hart_pmp_configure sbi_hart_map_saddr sbi_hart_unmap_saddr
endif

hspv-wraps += sbi_trap_handler sbi_hart_switch_mode sbi_hart_hang sbi_domain_dump_all \
	fdt_cpu_fixup fdt_fixups fdt_domain_fixup

platform-genflags-y += $(hspv-features)
platform-objs-y += compat.o

# For tools that compile the glue without this Makefile.
$(shell mkdir -p $(platform_build_dir) && echo $(hspv-features) > $(platform_build_dir)/hspv.cflags)
