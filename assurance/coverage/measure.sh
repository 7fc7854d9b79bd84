#!/bin/bash
# SPDX-License-Identifier: BSD-2-Clause
# Usage: measure.sh BUILD_DIR [GCOVR [BEARSSL_DIR]]
# Builds the unit tests with counters, runs them, and fails if they leave too many lines unrun.
set -euo pipefail

least=95
project=$(realpath "$(dirname "$0")/../..")
build=$(realpath -m "$1")
gcovr=${2:-gcovr}
bearssl=${3:-$("$project/cmake/fetch-bearssl.sh")}
# The property tests are slow, and what only they reach has no test that says what it should do.
left_out='^unit-(.*-)?random$'

# GCC, as gcov reads no other compiler's counters.
cmake -S "$project" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_C_COMPILER=gcc \
	-DCMAKE_BUILD_TYPE=None -DHSPV_REQUIRE_TESTS=unit -DHSPV_TEST_FLAGS='--coverage;-O0' \
	-DBEARSSL_SOURCE_DIR="$bearssl"
mapfile -t tests < <(ctest --test-dir "$build" -N -L '^unit$' -E "$left_out" 2>/dev/null |
	sed -n 's/^ *Test *#[0-9]*: //p')
cmake --build "$build" --target "${tests[@]}"
find "$build" -name '*.gcda' -delete
ctest --test-dir "$build" -L '^unit$' -E "$left_out" --output-on-failure --no-tests=error

# A file that no test links has no counters, and counts as unrun.
cd "$build"
"$gcovr" --root "$project" --filter "$project/libhspv/" --print-summary --fail-under-line $least \
	unit-tests
