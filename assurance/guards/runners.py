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

ONE_CASE = Path("assurance/guards/one_case.c")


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

    def __init__(self, root: Path, compiler: str, dtc: str, bearssl: Path) -> None:
        self.root, self.compiler = root, compiler
        self.flags = ["-std=gnu11", "-pipe", "-Iinclude", "-Ilibhspv", "-Iunit-tests",
                      "-D_GNU_SOURCE", f'-DHSPV_DTC="{dtc}"', '-DHSPV_SOURCE_DIR="."',
                      "-DHSPV_HAS_BEARSSL=1", f"-isystem{bearssl}/inc", f"-isystem{bearssl}/src"]

    def prepare(self, guards: Iterable[Guard], pool: Executor) -> None:
        self.shared = [path.relative_to(self.root) for folder in ("libhspv", "unit-tests/support")
                       for path in sorted((self.root / folder).rglob("*.c"))]
        tests = sorted({guard.test for guard in guards})
        sources = [*self.shared, *tests, ONE_CASE]
        self.inputs = dict(zip(sources, pool.map(self.compile, sources)))
        build(["ar", "qcs", "all.a", *(f"{source}.o" for source in self.shared)], self.root)
        list(pool.map(lambda test: self.link(self.root, f"{test}.intact", f"{test}.o"), tests))

    def compile(self, source: Path) -> set[Path]:
        """Returns the files that it is made of."""
        build([self.compiler, *self.flags, "-MMD", "-c", str(source), "-o", f"{source}.o"],
              self.root)
        return {Path(os.path.normpath(word))
                for word in (self.root / f"{source}.d").read_text().split()}

    def link(self, folder: Path, output: str, *first: str) -> None:
        """What comes @first takes the place of the archive's members with the same symbols."""
        build([self.compiler, *self.flags, *first, f"{self.root / ONE_CASE}.o",
               f"{self.root}/all.a", "-lfdt", "-lcmocka", "-pthread", "-o", output], folder)

    def passes(self, test: Path, case: str) -> tuple[bool, str]:
        status, output = run([f"{test}.intact"], self.root, 120, HSPV_CASE=case)
        return not status and "[  PASSED  ] 1 test(s)" in output, output

    def fails_without(self, guard: Guard) -> tuple[bool, str]:
        """Compiles each source that has the guard again: for one in a header, there are several."""
        changed = [source for source in (*self.shared, guard.test)
                   if guard.place.file in self.inputs[source]]
        inputs = {file for source in changed for file in self.inputs[source]}
        with tempfile.TemporaryDirectory(dir=self.root) as folder:
            for file in inputs:
                if file.suffix in (".c", ".h") and not file.is_absolute():
                    (folder / file).parent.mkdir(parents=True, exist_ok=True)
                    (folder / file).write_text(guard.removed_from(self.root)
                                               if file == guard.place.file
                                               else (self.root / file).read_text())
            test = [] if guard.test in changed else [f"{self.root / guard.test}.o"]
            self.link(Path(folder), "test", *map(str, changed), *test)
            status, output = run([f"{folder}/test"], self.root, 120, HSPV_CASE=guard.entry.case)
        # CMocka reports a crash as a failure too, but with no line.
        return status == 1 and bool(re.search(r"\.[ch]:\d+: error: Failure!", output)), output


class Emulator:
    """Integration tests, one at a time, as they share the firmware that is built."""

    def __init__(self, root: Path, opensbi: Path, debian: Path, bearssl: Path) -> None:
        self.root, self.opensbi, self.debian, self.bearssl = root, opensbi, debian, bearssl

    def prepare(self, guards: Iterable[Guard], pool: Executor) -> None:
        build(["cmake", "-S.", "-Bbuild", "-GNinja", "-DHSPV_REQUIRE_TESTS=integration",
               f"-DOPENSBI_SOURCE_DIR={self.opensbi}", f"-DHSPV_DEBIAN_DIR={self.debian}",
               f"-DBEARSSL_SOURCE_DIR={self.bearssl}"], self.root)
        build(["ninja", "-Cbuild", "hspv-tool", "guests", "firmware-plain"], self.root)

    def test(self, test: Path, case: str) -> tuple[ElementTree.Element, str]:
        report = self.root / "report.xml"
        report.unlink(missing_ok=True)
        build(["ninja", "-Cbuild", "firmware", "firmware-power"], self.root)
        _, output = run([sys.executable, "-Bm", "pytest", "-q", f"--junitxml={report}",
                         f"{self.root / test}::{case}"], self.root / "integration",
                        HSPV_BUILD_DIR=str(self.root / "build"), HSPV_DEBIAN_DIR=str(self.debian))
        cases = ElementTree.parse(report).findall(".//testcase") if report.exists() else []
        if len(cases) != 1:
            raise Problem(f"{case} is not one test:\n{output}")
        return cases[0], output

    def passes(self, test: Path, case: str) -> tuple[bool, str]:
        result, output = self.test(test, case)
        return not len(result), output

    def fails_without(self, guard: Guard) -> tuple[bool, str]:
        source = self.root / guard.place.file
        intact = source.read_text()
        source.write_text(guard.removed_from(self.root))
        try:
            case, output = self.test(guard.test, guard.entry.case)
        finally:
            source.write_text(intact)
        return any(failure.get("message", "").startswith(("assert", "AssertionError", "Failed"))
                   for failure in case.findall("failure")), output
