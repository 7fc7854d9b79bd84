#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage: all.sh FOLDER SECONDS [TARGET...]
# Runs the targets, by default all of them, one on each core.
set -euo pipefail
here=$(dirname "$0")
folder=$1 seconds=$2
shift 2

known=("$here"/fuzz_*.c)
known=("${known[@]##*/fuzz_}")
known=("${known[@]%.c}")
if ! [[ $seconds =~ ^[1-9][0-9]*$ ]]; then
	echo "fuzz: '$seconds' is not a number of seconds" >&2
	exit 2
fi
for target; do
	if ! [ -f "$here/fuzz_$target.c" ]; then
		echo "fuzz: there is no target '$target'; use ${known[*]}" >&2
		exit 2
	fi
done
printf '%s\n' "${@:-${known[@]}}" | xargs -n 1 -P "$(nproc)" "$here/run.sh" "$folder" "$seconds"
