# SPDX-License-Identifier: BSD-2-Clause
#
# Links libhspv.a into the firmware, checks the result, and lets others do the same link.

hspv-lib-dir := $(platform_build_dir)/lib
hspv-firmware := $(addprefix $(platform_build_dir)/firmware/fw_,dynamic jump payload)

# OpenSBI's start-up code has a weak fw_platform_init, so only -u pulls the glue out of the archive.
platform-ldflags-y += -Wl,-u,hspv_glue $(foreach symbol,$(hspv-wraps),-Wl,--wrap=$(symbol)) \
	-L$(hspv-lib-dir) -Wl,--start-group -l:libhspv.a -l:libplatsbi.a -Wl,--end-group

$(hspv-firmware:=.elf): $(hspv-library) $(call hspv-remember,wraps,$(hspv-wraps))

# OpenSBI links its test payload with the platform's flags too, so that link also reads the library.
$(platform_build_dir)/firmware/payloads/test.elf: $(hspv-library)

# No image is made of an ELF file that fails the check, and no earlier one is left.
$(hspv-firmware:=.bin): %.bin: %.elf %.checked
	$(call compile_objcopy,$@,$<)

$(hspv-firmware:=.checked): %.checked: %.elf $(addprefix $(platform_src_dir)/,check-wraps.sh compat.mk)
	@echo " CHECK     $(subst $(build_dir)/,,$<)"
	$(CMD_PREFIX)WRAPS='$(hspv-wraps)' OPTIONAL='$(hspv-buffer-wraps)' \
		HARMLESS='$(hspv-harmless-calls)' FORBIDDEN='$(hspv-forbidden)' \
		PLAIN_ONLY='$(hspv-plain-only)' \
		SOURCES="$$(find $(src_dir)/lib/ -name '*.c')" \
		NM='$(or $(NM),$(patsubst %objcopy,%nm,$(OBJCOPY)))' \
		sh $(platform_src_dir)/check-wraps.sh $< $(hspv-lib-dir)/libplatsbi.a $(CC) $(CFLAGS) || \
		{ rm -f $@ $< $*.bin; false; }
	$(CMD_PREFIX)touch $@

# OpenSBI's library mode: all that a link outside this Makefile needs. See docs/vendoring.md.
hspv-kit := $(platform_build_dir)/library-mode
hspv-kit-files := $(hspv-library) $(hspv-lib-dir)/libplatsbi.a $(KCONFIG_AUTOHEADER) \
	$(foreach type,dynamic jump,$(addprefix $(platform_build_dir)/firmware/fw_$(type),.o .elf.ld))

all: $(hspv-kit)/link.flags
$(hspv-kit)/link.flags: $(hspv-kit-files) $(platform_build_dir)/firmware/fw_dynamic.checked
	$(CMD_PREFIX)mkdir -p $(@D)
	$(CMD_PREFIX)cp -f $(hspv-kit-files) $(@D)
	$(CMD_PREFIX)printf '%s\n' $(CLANG_TARGET) -nostdlib -fPIE -pie $(filter -m%,$(CFLAGS)) \
		$(filter-out -L$(hspv-lib-dir),$(ELFFLAGS)) > $@

.PHONY: install_hspv
install_libplatsbi: install_hspv
install_hspv: hspv-destination = $(install_root_dir)/$(install_lib_path)/opensbi/$(platform_subdir)/lib
install_hspv: $(hspv-kit)/link.flags
	@echo " INSTALL   $(subst $(install_root_dir)/,,$(hspv-destination))"
	$(CMD_PREFIX)mkdir -p $(hspv-destination)
	$(CMD_PREFIX)cp -f $(hspv-kit)/* $(hspv-destination)
