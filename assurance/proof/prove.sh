#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage, from the top of the project: prove.sh
# Fails unless Eva raises no alarm and reaches every statement of each function that it enters.
set -euo pipefail

# What inputs.c calls, and one function of each other file that those call.
entries=(hspv_decode hspv_walk hspv_partition_has_ram hspv_plic_access hspv_mmio_pass)

options=(
	# LP64 and little-endian, as RV64 is. Plain char differs, and none of this code has one.
	-machdep gcc_x86_64 "-cpp-extra-args=-Iinclude -Ilibhspv"
	# Beyond the default alarms.
	-warn-invalid-pointer -warn-signed-downcast -warn-right-shift-negative
	# These keep cases apart, which changes the precision and never the soundness.
	-eva-slevel-function "hspv_rank:1000,hspv_walk:100,hspv_partition_has_ram:3,hspv_range_make:4"
	-eva-split-return-function "hspv_range_make:0,hspv_read:0,port_read:0"
	-eva-no-print -eva-no-show-progress -eva-msg-key=-initial-state
)

fail() {
	echo "prove.sh: $1" >&2
	exit 1
}

# Each entry's file is the one that defines it.
sources=()
for entry in "${entries[@]}"; do
	sources+=("$(grep -rlzP --include='*.[ch]' "(?m)^\\w.*\\b$entry\\([^;{]*\\)\\n\\{" libhspv)") ||
		fail "no source defines $entry"
done
mapfile -t sources < <(printf '%s\n' "${sources[@]}" | sort -u)
sources+=(assurance/proof/inputs.c)

# As one unit, or each file would have its own copy of an inline function, under another name.
unit=$(mktemp --suffix=.c)
trap 'rm "$unit"' EXIT
printf '#include "%s"\n' "${sources[@]/#/$PWD/}" >"$unit"
log=$(frama-c "$unit" "${options[@]}" -main prove -eva -then -metrics-eva-cover 2>&1) ||
	fail "Frama-C failed: $log"
echo "$log"

grep -q '^ *0 alarms generated' <<<"$log" || fail "Eva has raised an alarm"
grep -q 'No errors or warnings raised' <<<"$log" || fail "Eva has given a warning"
grep -q '100% of the logical properties' <<<"$log" || fail "an assertion is not proved"
grep -qE ' ([0-9]+) statements reached \(out of \1\)' <<<"$log" || fail "a statement is not reached"
for entry in "${entries[@]}"; do
	grep -q "^ *$entry: " <<<"$log" || fail "$entry is not reached"
done
