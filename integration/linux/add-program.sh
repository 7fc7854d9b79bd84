#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage: add-program.sh READELF CPIO DEBIAN_DIR PROGRAM INITRAMFS OUTPUT
# Writes INITRAMFS followed by a second archive, which holds one of Debian's
# programs and the shared libraries that it needs. Linux unpacks both.
set -euo pipefail

readelf=$1 cpio=$2 debian=$3 program=$4 initramfs=$5 output=$6
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT

add() {
	local library libraries

	cp -L "$1" "$root/$2/"
	libraries=$(LC_ALL=C "$readelf" -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p')
	for library in $libraries; do
		[ -e "$root/lib/$library" ] ||
			add "$debian/usr/lib/riscv64-linux-gnu/$library" lib
	done
}

mkdir "$root/bin" "$root/lib"
add "$debian/usr/bin/$program" bin
{
	cat "$initramfs"
	(cd "$root" && find bin lib | "$cpio" --quiet -o -H newc -R 0:0)
} >"$output"
