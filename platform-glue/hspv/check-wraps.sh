#!/bin/sh
# SPDX-License-Identifier: BSD-2-Clause
# Usage: check-wraps.sh FIRMWARE.elf libplatsbi.a COMPILER [FLAG...]
#
# The linker accepts a --wrap that catches nothing, and the firmware would then run without that
# part of its isolation. link.mk sets these, from compat.mk's lists:
#   WRAPS      the wrapped symbols
#   OPTIONAL   those of them whose callers a configuration may leave out of the image
#   HARMLESS   CALLER:SYMBOL for calls that may miss the wrapper
#   FORBIDDEN  symbols that must not be in the image
#   PLAIN_ONLY symbols that no other file may use in a firmware with the fast paths
#   SOURCES    OpenSBI's C files
#   NM         the target's nm
set -eu
: "${WRAPS:?}" "${OPTIONAL?}" "${HARMLESS?}" "${FORBIDDEN?}" "${PLAIN_ONLY?}" "${SOURCES:?}" "${NM:?}"

image=$1
linked=$($NM "$image")
archived=$($NM -A "$2")
shift 2
status=0

fail() {
	echo "hspv: error: ${image##*/}: $*; see docs/rebasing.md" >&2
	status=1
}

among() {
	case " $2 " in *" $1 "*) return 0 ;; esac
	return 1
}

# The link drops what nothing reaches, so a wrapper that is in the image has a caller.
is_linked() {
	echo "$linked" | grep -q " [TtWw] $1\$"
}

is_called() {
	is_linked "__wrap_$1" || { among "$1" "$OPTIONAL" && echo "$archived" | grep -q " U $1\$"; }
}

# Prints the functions and variables that refer to $1, in assembly.
users() {
	awk -v symbol="$1" '
		/^[A-Za-z_][A-Za-z0-9_.]*:/ { sub(/:.*/, ""); user = $0; next }
		$1 ~ /^\./ && $1 !~ /^\.(dword|quad|8byte|L)/ { next }
		{ sub(/#.*/, "") }
		$0 ~ "[^A-Za-z0-9_.]" symbol "([^A-Za-z0-9_.]|$)" && !seen[user]++ { print user }'
}

for symbol in $WRAPS; do
	if ! is_called "$symbol"; then
		fail "$symbol is wrapped, but this OpenSBI no longer calls it from another file"
		continue
	fi

	# --wrap misses calls within the file that defines the symbol. Those are often inlined and
	# leave no trace in the image, so that file is compiled again without optimisation.
	name=$(echo "$archived" | sed -n "s/.*:\([^:]*\)\.o: *[0-9a-f]* [TW] $symbol\$/\1.c/p")
	found=false
	for source in $SOURCES; do
		[ "${source##*/}" = "$name" ] || continue
		found=true
		assembly=$("$@" -O0 -g0 -fno-lto -w -S -o - "$source")
		for user in $(printf '%s\n' "$assembly" | users "$symbol"); do
			among "$user:$symbol" "$HARMLESS" ||
				fail "$user in $name calls $symbol around its wrapper"
		done
	done
	$found || fail "$symbol is wrapped, but no one C file of OpenSBI's libraries defines it"
done

for symbol in $FORBIDDEN; do
	! is_linked "$symbol" || fail "$symbol is called, and would undo a partition's PMP entries"
done
for symbol in $PLAIN_ONLY; do
	! echo "$archived" | grep -q " U $symbol\$" ||
		fail "$symbol is called, which needs HSPV_WITHOUT=fast_paths"
done
exit $status
