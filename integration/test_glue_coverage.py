# SPDX-License-Identifier: BSD-2-Clause
"""The emulator tests run most lines of the glue, which no host test can.

This reads the marks that other tests leave. CTest runs those first: see CMakeLists.txt.
"""

import linecache

from harness.coverage import Coverage

LEAST_PERCENT = 85


def test_few_lines_of_the_glue_are_not_run(capsys):
    coverage = Coverage()
    not_run = coverage.not_run()
    percent = 100 - 100 * len(not_run) / len(coverage.lines)
    with capsys.disabled():
        for file, line in not_run:
            print(f"not run: {file.name}:{line}: {linecache.getline(str(file), line).strip()}")
        print(f"{percent:.1f}% of the glue's {len(coverage.lines)} lines were run")
    assert percent >= LEAST_PERCENT
