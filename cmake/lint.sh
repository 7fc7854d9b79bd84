#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage, from the top of a Git checkout: lint.sh LINTER [ARGUMENT...]
set -euo pipefail

# Lists the project's files that match the patterns, new ones included.
files() {
	git ls-files --cached --others --exclude-standard -- "$@"
}

# Runs clang-tidy, with the array "options", on the files that match.
tidy() {
	files "$@" | xargs -P "$(nproc)" -I{} clang-tidy --quiet {} "${options[@]}"
}

bare_metal=(-- --target=riscv64-unknown-elf -march=rv64gc -std=gnu11
	-ffreestanding)

case $1 in
clang-format)
	files '*.[ch]' | xargs clang-format --dry-run --Werror
	;;
shellcheck)
	files run .ci/run integration/linux/init '*.sh' | xargs shellcheck --external-sources
	;;
flake8)
	files '*.py' | xargs flake8
	;;
doxygen)
	"$2" "$3"
	;;
mypy)
	files '*.py' ':!*/test_*.py' ':!*/conftest.py' |
		xargs mypy --cache-dir "$2"
	;;
tidy-host)
	# Each file once: the unit tests compile the library a second time.
	mkdir -p "$2/tidy"
	python3 -c 'import json, sys
json.dump(list({c["file"]: c for c in json.load(sys.stdin)[::-1]}.values()), sys.stdout)' \
		<"$2/compile_commands.json" >"$2/tidy/compile_commands.json"
	options=(-p "$2/tidy" "--extra-arg=-I$PWD/"{include,libhspv,unit-tests})
	tidy '*.c' ':!platform-glue' ':!integration/guests' ':!tools/selftest' ':!tools/relay' \
		':!unit-tests' ':!integration/released/guest.c'
	# The sanitizers watch the paths that a test takes.
	options+=('--checks=-clang-analyzer-*')
	tidy 'unit-tests/*.c'
	;;
tidy-guests)
	"$2" header qemu:virt integration/examples/qemu-virt.dtsi -o "$3/partition.h"
	options=("${bare_metal[@]}" -Iinclude -Ilibhspv -Iintegration/guests -I"$3")
	tidy 'integration/guests/*.c'
	options=("${bare_metal[@]}" -Iinclude -Ilibhspv)
	tidy 'tools/selftest/*.c' 'tools/relay/*.c'
	options=("${bare_metal[@]}" -Iinclude -I"$3")
	for partition in manager worker; do
		"$2" header integration/released/made/system.dtb --partition $partition -o "$3/partition.h"
		tidy integration/released/guest.c
	done
	;;
tidy-glue)
	options=("${bare_metal[@]}" -Iinclude -Iplatform-glue/hspv/include
		-isystem "$2/include" -isystem "$2/lib/utils/libfdt"
		-isystem "$2/platform/generic/include"
		-include "$3/kconfig/autoconf.h")
	read -ra features <"$3/hspv.cflags"
	options+=("${features[@]}")
	tidy 'platform-glue/*.c'
	;;
*)
	echo "lint.sh: there is no linter named $1" >&2
	exit 2
	;;
esac
