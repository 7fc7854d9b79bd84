# SPDX-License-Identifier: BSD-2-Clause
"""Builds and runs one test in a scratch copy of the project, with or without a guard."""

import os
import re
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from concurrent.futures import Executor
from pathlib import Path
from xml.etree import ElementTree

from table import Guard, Problem


def run(command: list[str], folder: Path, seconds: int = 600,
        **environment: str) -> tuple[int, str]:
    done = subprocess.run(["timeout", "-k", "5", str(seconds), *command], cwd=folder,
                          env=os.environ | environment, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True,
                          errors="replace")
    return done.returncode, done.stdout


def build(command: list[str], folder: Path) -> None:
    status, output = run(command, folder)
    if status:
        raise Problem(f"it does not build:\n{output}")


class Host:
    """Unit tests. No sanitizer is built in: the test itself has to notice."""

    def __init__(self, root: Path, compiler: str, dtc: str) -> None:
        self.root, self.compiler = root, compiler
        self.flags = ["-std=gnu11", "-pipe", "-Iinclude", "-Ilibhspv", "-Iunit-tests",
                      "-D_GNU_SOURCE", f'-DHSPV_DTC="{dtc}"', '-DHSPV_SOURCE_DIR="."']

    def prepare(self, guards: Iterable[Guard], pool: Executor) -> None:
        shared = [str(path.relative_to(self.root))
                  for pattern in ("libhspv/*/*.c", "unit-tests/support/*.c")
                  for path in sorted(self.root.glob(pattern))]
        programs = sorted({guard.program for guard in guards})
        tests = [f"unit-tests/{program}" for program in programs]
        list(pool.map(self.compile, [*shared, *tests, "assurance/guards/one_case.c"]))
        build(["ar", "qcs", "all.a", *(f"{source}.o" for source in shared)], self.root)
        list(pool.map(self.link, programs, (f"{test}.intact" for test in tests)))

    def compile(self, source: str) -> None:
        build([self.compiler, *self.flags, "-c", source, "-o", f"{source}.o"], self.root)

    def link(self, program: str, output: str, *first: str) -> None:
        """What comes @first takes the place of the archive's member with the same symbols."""
        build([self.compiler, *first, f"unit-tests/{program}.o", "assurance/guards/one_case.c.o",
               "all.a", "-lfdt", "-lcmocka", "-pthread", "-o", output], self.root)

    def passes(self, guard: Guard) -> tuple[bool, str]:
        status, output = run([f"unit-tests/{guard.program}.intact"], self.root, 120,
                             HSPV_CASE=guard.case)
        return not status and "[  PASSED  ] 1 test(s)" in output, output

    def fails_without(self, guard: Guard) -> tuple[bool, str]:
        with tempfile.TemporaryDirectory(dir=self.root) as folder:
            source = Path(folder, Path(guard.source).name)
            source.write_text(guard.removed_from(self.root))
            self.link(guard.program, f"{folder}/test", *self.flags,
                      f"-iquote{Path(guard.source).parent}", str(source))
            status, output = run([f"{folder}/test"], self.root, 120, HSPV_CASE=guard.case)
        # CMocka reports a crash as a failure too, but with no line.
        return status == 1 and bool(re.search(r"\.[ch]:\d+: error: Failure!", output)), output


class Emulator:
    """Integration tests, one at a time, as they share the firmware that is built."""

    def __init__(self, root: Path, opensbi: Path, debian: Path) -> None:
        self.root, self.opensbi, self.debian = root, opensbi, debian

    def prepare(self, guards: Iterable[Guard], pool: Executor) -> None:
        build(["cmake", "-S.", "-Bbuild", "-GNinja", "-DHSPV_REQUIRE_TESTS=integration",
               f"-DOPENSBI_SOURCE_DIR={self.opensbi}", f"-DHSPV_DEBIAN_DIR={self.debian}"],
              self.root)
        build(["ninja", "-Cbuild", "hspv-tool", "guests"], self.root)

    def test(self, guard: Guard) -> tuple[ElementTree.Element, str]:
        report = self.root / "report.xml"
        report.unlink(missing_ok=True)
        build(["ninja", "-Cbuild", "firmware"], self.root)
        _, output = run([sys.executable, "-Bm", "pytest", "-q", f"--junitxml={report}",
                         f"{guard.program}::{guard.case}"], self.root / "integration",
                        HSPV_BUILD_DIR=str(self.root / "build"), HSPV_DEBIAN_DIR=str(self.debian))
        cases = ElementTree.parse(report).findall(".//testcase") if report.exists() else []
        if len(cases) != 1:
            raise Problem(f"{guard.case} is not one test:\n{output}")
        return cases[0], output

    def passes(self, guard: Guard) -> tuple[bool, str]:
        case, output = self.test(guard)
        return not len(case), output

    def fails_without(self, guard: Guard) -> tuple[bool, str]:
        source = self.root / guard.source
        intact = source.read_text()
        source.write_text(guard.removed_from(self.root))
        try:
            case, output = self.test(guard)
        finally:
            source.write_text(intact)
        return any(failure.get("message", "").startswith(("assert", "AssertionError", "Failed"))
                   for failure in case.findall("failure")), output
