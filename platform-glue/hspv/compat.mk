# SPDX-License-Identifier: BSD-2-Clause
#
# What differs between OpenSBI releases, found by compile tests since a release's successor keeps
# its version number until it is tagged. compat.h turns the results into one interface.

# $(call hspv-compile,HEADER,EXPRESSION) is the command of one test.
hspv-compile = echo 'void f(void) { (void)($(2)); }' | \
	$(CC) $(CLANG_TARGET) -std=gnu11 -ffreestanding -Werror -fsyntax-only -I$(include_dir) \
	-DCONFIG_SBI_HARTMASK_MAX_BITS=128 -include sbi/sbi_types.h -include sbi/$(strip $(1)) -x c -
hspv-compiles = $(shell $(hspv-compile) 2>/dev/null && echo y)

# $(call hspv-is-new,NEW HEADER,NEW EXPRESSION,OLD HEADER,OLD EXPRESSION) is y or empty. The old
# form must compile too before it is chosen, as a test can fail for any reason.
hspv-is-new = $(strip $(or $(call hspv-compiles,$(1),$(2)), \
	$(if $(call hspv-compiles,$(3),$(4)),, \
	$(shell $(call hspv-compile,$(1),$(2)) >&2; $(call hspv-compile,$(3),$(4)) >&2) \
	$(error hspv: neither $(strip $(2)) nor $(strip $(4)) compiles with this OpenSBI and \
		$(CC); see docs/rebasing.md))))

ifeq ($(call hspv-is-new,sbi_ipi.h,sbi_ipi_raw_send(0, false),sbi_ipi.h,sbi_ipi_raw_send(0)),y)
hspv-features += -DHSPV_IPI_NAMES_DEVICES
endif

ifeq ($(call hspv-is-new,sbi_sse.h,sbi_sse_add_event(0, 0),sbi_sse.h,sbi_sse_set_cb_ops(0, 0)),y)
hspv-features += -DHSPV_ADDS_EVENTS
endif

# From 1.9 the guest's timer is one event in a queue. The fast paths go round that queue, so no other
# file may add to it.
ifeq ($(call hspv-is-new,sbi_timer.h,sbi_timer_smode_event_start(0), \
	sbi_timer.h,sbi_timer_event_start(0)),y)
hspv-features += -DHSPV_TIMER_QUEUE
ifeq ($(filter fast_paths,$(HSPV_WITHOUT)),)
hspv-features += -DHSPV_PASSES_TIMER_QUEUE
hspv-plain-only := sbi_timer_event_start
endif
endif

ifeq ($(call hspv-is-new,sbi_tlb.h,sbi_tlb_get_local_operations(),sbi_tlb.h,sbi_tlb_init(0, 0)),y)
hspv-features += -DHSPV_TLB_OPERATIONS
endif

ifeq ($(call hspv-is-new,sbi_hart_protection.h,sbi_hart_protection_register(0), \
	sbi_hart.h,sbi_hart_map_saddr(0, 0)),y)
hspv-features += -DHSPV_HART_PROTECTION
ifeq ($(call hspv-is-new,sbi_hart_protection.h,sbi_hart_protection_configure(0, 0), \
	sbi_hart_protection.h,sbi_hart_protection_configure(0)),y)
hspv-features += -DHSPV_PROTECTION_TAKES_DOMAIN
endif
else
hspv-wraps += sbi_hart_pmp_configure
hspv-buffer-wraps := sbi_hart_map_saddr sbi_hart_unmap_saddr
endif

hspv-wraps += $(hspv-buffer-wraps) sbi_trap_handler sbi_hart_switch_mode sbi_hart_hang \
	sbi_ipi_send_smode sbi_tlb_request sbi_domain_dump_all fdt_cpu_fixup fdt_fixups fdt_domain_fixup

# The gate offers no MPXY, so the search of the tree for its drivers would only lengthen the boot.
hspv-wraps += $(if $(CONFIG_FDT_MPXY),fdt_mpxy_init)

# With no planner the firmware never acts as stock OpenSBI, whose code for domains then drops out.
# From 1.8 its code for the PMP is registered by one call, and drops out with that.
ifneq ($(filter planner,$(HSPV_WITHOUT)),)
hspv-features += -DHSPV_ALWAYS_PARTITIONED
hspv-wraps += fdt_domains_populate \
	$(if $(filter -DHSPV_HART_PROTECTION,$(hspv-features)),sbi_hart_pmp_init)
endif

# This wrap is not checked, as a build may have no caller. If a device misses it and can turn harts
# off, the boot is refused.
ifeq ($(filter hart_power,$(HSPV_WITHOUT)),)
hspv-features += -DHSPV_KEEPS_POWER
platform-objs-y += power.o
platform-ldflags-y += -Wl,--wrap=sbi_hsm_set_device
endif

# CALLER:SYMBOL for each call that misses its wrapper and does no harm. This one is for a mode that
# the hart lacks, and libhspv enters no partition in such a mode.
hspv-harmless-calls := sbi_hart_switch_mode:sbi_hart_hang
# And this one for a guest's own page faults, which on a paged hart never get that far.
hspv-harmless-calls += sbi_trap_handler:sbi_trap_redirect

# These move a hart to another domain and rewrite its PMP. Nothing in the generic platform does.
hspv-forbidden := sbi_domain_context_enter sbi_domain_context_exit

platform-genflags-y += $(hspv-features)
platform-objs-y += compat.o
