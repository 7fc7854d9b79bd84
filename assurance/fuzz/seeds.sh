#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage: seeds.sh FOLDER CROSS_COMPILE TOOL DEBIAN_DIR UNIT_TEST...
# Makes the first inputs of the targets that read files. The others start from nothing.
set -euo pipefail
shopt -s nullglob
here=$(dirname "$0")
examples=$here/../../integration/examples
seeds=$1 cross=$2 tool=$3 debian=$4
shift 4

rm -rf "$seeds"
mkdir -p "$seeds"/{config,sealed,fit,elf,signature}

# A test that fails here fails in its own suite too, and that is the place to say so.
for test; do
	HSPV_KEEP_TREES=$seeds/config/${test##*/} timeout 300 "$test" &>/dev/null || true
done
find "$seeds/config" -size +48k -delete
# One tree for each section of a sealed plan. The target seals them itself.
for tree in "$seeds"/config/unit-sealed-*; do
	mv "$tree" "$seeds/sealed/$(sha256sum <"$tree" | cut -c1-16)"
done

# The examples' boards are there only where the integration tests have fetched them.
for pair in icicle:mpfs-icicle-kit hifive-unleashed:hifive-unleashed-a00 \
	hifive-unmatched:hifive-unmatched-a00 visionfive:jh7100-starfive-visionfive-v1 \
	visionfive-2:jh7110-starfive-visionfive-2-v1.3b nezha:sun20i-d1-nezha; do
	for board in ${debian:+"$debian"/usr/lib/linux-image-*/*/"${pair#*:}.dtb"}; do
		"$tool" dtb "$board" "$examples/${pair%:*}.dtsi" -o "$seeds/config/${pair%:*}"
	done
done 2> >(grep error: >&2)
if [ -n "$debian" ]; then
	"$tool" dtb qemu:virt "$examples"/qemu-virt{,-managed}.dtsi -o "$seeds/config/qemu-virt"
fi 2> >(grep error: >&2)

{
	dtc -q "$here/fit.dts"
	printf '%64s' "what lies after the tree"
} >"$seeds/fit/fit"

# The key is thrown away, so a corpus that it has signed is of use only until the seeds are remade.
openssl genrsa -out "$seeds/test.key" 2048 2>/dev/null
openssl rsa -in "$seeds/test.key" -noout -modulus | cut -d= -f2 |
	basenc -d --base16 >"$seeds/modulus"
mkimage -k "$seeds" -f "$here/signed.its" "$seeds/signature/embedded" >/dev/null
mkimage -k "$seeds" -f "$here/signed.its" -E "$seeds/signature/external" >/dev/null
rm "$seeds/test.key"

"${cross}gcc" -nostdlib -static -s -xassembler - -o "$seeds/elf/program" \
	-Wl,-n,--build-id=none,-Ttext=0x80000000,-Tdata=0x80002000,-Tbss=0x803fe000 \
	<<<'.globl _start; _start: j _start; .data; .word 1; .bss; .zero 64'
printf '%56sRSC\x05%8s' "" "" >"$seeds/elf/linux"
