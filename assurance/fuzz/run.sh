#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage: run.sh FOLDER SECONDS TARGET [LIBFUZZER_OPTION...]
# Runs FOLDER/fuzz-TARGET for SECONDS of CPU time. It goes on from FOLDER/corpus/TARGET, or with a
# -seed option from the seeds alone. An input that fails is left in FOLDER/findings/.
set -euo pipefail
cd "$1"
seconds=$2 target=$3
shift 3

corpus=corpus/$target
if [[ $* == *-seed=* ]]; then
	corpus=corpus/$target-seeded
	rm -rf "$corpus"
fi
mkdir -p "$corpus" "seeds/$target" findings
case $target in
config) length=65536 ;;
sealed) length=32768 ;;
fit) length=16384 ;;
elf | signature) length=4096 ;;
decode | walk) length=80 ;;
*) length=256 ;;
esac

# driver.c ends the run at this limit, and gives each input one second of CPU time.
ulimit -S -t "$seconds"
status=0
"./fuzz-$target" -max_len=$length -len_control=0 -rss_limit_mb=256 -malloc_limit_mb=256 \
	-timeout=600 -report_slow_units=600 -reload=0 -print_funcs=0 -print_final_stats=1 \
	-artifact_prefix="findings/$target-" "$@" "$corpus" "seeds/$target" \
	2>"$target.log" || status=$?
if [ $status -ne 0 ]; then
	grep -v '^#[0-9]*[[:space:]]*\(NEW\|REDUCE\)' "$target.log" | tail -n 80
	echo "To run it again: cd $PWD && ./fuzz-$target findings/$target-..."
	exit $status
fi
{
	grep -o 'cov: [0-9]*' "$target.log" | tail -n 1
	grep -E '^(goal|CPU seconds|stat::(number_of_executed_units|peak_rss_mb)):' "$target.log"
} | sed "s/^/$target: /"
