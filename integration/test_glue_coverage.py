# SPDX-License-Identifier: BSD-2-Clause
"""The emulator tests run most lines of the glue, which no host test can."""

import linecache
import os
import subprocess
import sys
from pathlib import Path

from harness.build import RELEASES, Build
from harness.coverage import VARIABLE, Coverage

LEAST_PERCENT = 85
# Those that reach most of the glue for their time. They run on the default release alone.
TESTS = [
    "test_console.py", "test_nmi.py", "test_pager.py", "test_sbi_gate.py", "test_trap_entry.py",
    "test_fast_paths_counters.py", "test_fast_paths_fences.py", "test_fast_paths_registers.py",
    "test_link.py::test_a_link_recovers_from_a_restart_of_either_end",
    "test_restart.py::test_the_watchdog_bites_only_when_it_is_not_fed",
]


def test_few_lines_of_the_glue_are_not_run(build_dir, tmp_path, capsys):
    coverage = Coverage(Build(build_dir), "platform-glue", tmp_path / "marks")
    default_only = " and ".join(f"not {release}" for release in list(RELEASES)[1:])
    subprocess.run([sys.executable, "-Bm", "pytest", "-q", "-p", "no:cacheprovider",
                    "-k", default_only, *TESTS], cwd=Path(__file__).parent, check=True,
                   env=os.environ | {VARIABLE: str(coverage.marks)})
    not_run = coverage.not_run()
    percent = 100 - 100 * len(not_run) / len(coverage.lines)
    with capsys.disabled():
        for file, line in not_run:
            print(f"not run: {file.name}:{line}: {linecache.getline(str(file), line).strip()}")
        print(f"{percent:.1f}% of the glue's {len(coverage.lines)} lines were run")
    assert percent >= LEAST_PERCENT
