# SPDX-License-Identifier: BSD-2-Clause
"""Removes each guard of tables/ in turn, in a scratch copy, and shows that its test fails."""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import table
from runners import Emulator, Host
from table import Entry, Guard, Problem, Project

HERE = Path(__file__).resolve().parent
PROJECT = HERE.parents[1]


def complain(entry: Entry, problem: Problem) -> None:
    print(f"FAILED {entry}: {problem}", flush=True)


def entries_with(words: list[str]) -> list[Entry]:
    return [entry for path in sorted(HERE.glob("tables/*.txt")) for entry in table.read(path)
            if any(word in f"{entry} {entry.program}" for word in words)]


def locate(entries: list[Entry], project: Project) -> tuple[list[Guard], int]:
    """The guards that have a test, and the number of entries that no longer match."""
    guards, stale, unproven = [], 0, 0
    for entry in entries:
        try:
            place = project.place_of(entry)
            if entry.why_unproven:
                unproven += 1
                print(f"unproven {entry} ({entry.why_unproven})")
            else:
                guards.append(Guard(entry, place, project.test_of(entry)))
        except Problem as problem:
            stale += 1
            complain(entry, problem)
    print(f"{len(entries)} guards: {len(guards)} have a test, {unproven} are unproven, "
          f"and {stale} do not match the sources", flush=True)
    return guards, stale


def count_caught(guards: list[Guard], runner: Host | Emulator, jobs: int) -> int:
    passes = cache(runner.passes)

    def is_caught(guard: Guard) -> bool:
        test = f"{guard.test.name}: {guard.entry.case}"
        try:
            passed, output = passes(guard.test, guard.entry.case)
            if not passed:
                raise Problem(f"{test} is not one test that passes with the guard:\n{output}")
            failed, output = runner.fails_without(guard)
            if not failed:
                raise Problem(f"{test} fails no assertion without the guard:\n{output}")
        except Problem as problem:
            complain(guard.entry, problem)
            return False
        print(f"caught {guard.entry} ({test})", flush=True)
        return True

    with ThreadPoolExecutor(jobs) as pool:
        runner.prepare(guards, pool)
        return sum(pool.map(is_caught, guards))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", default=[""], help="only the guards with one of these "
                        "in their TABLE.txt:LINE:, function, rule or test file")
    parser.add_argument("--check", action="store_true",
                        help="build nothing, and only report the entries that no longer match")
    parser.add_argument("--follow", action="store_true", help="as --check, but first point each "
                        "entry at the one function with its text and the one file with its case")
    parser.add_argument("--cc", default="cc")
    parser.add_argument("--dtc", default=shutil.which("dtc"))
    parser.add_argument("--bearssl", type=Path, help="its source; by default Debian's is fetched")
    parser.add_argument("--firmware", nargs=2, type=Path, metavar=("OPENSBI_DIR", "DEBIAN_DIR"),
                        help="the guards whose tests run in QEMU, in place of the others")
    options = parser.parse_args()

    project = Project(PROJECT)
    if options.follow:
        for entry in entries_with(options.words):
            project.follow(entry)
    if not (entries := entries_with(options.words)):
        sys.exit("there is no such guard")
    # Of every kind, so that the entries that are seldom or never run cannot go stale.
    guards, stale = locate(entries, project)
    if options.check or options.follow:
        return stale > 0
    guards = [guard for guard in guards if (guard.test.suffix == ".py") == bool(options.firmware)]
    if not guards:
        sys.exit("there is no such guard to remove")

    bearssl = (options.bearssl or Path(subprocess.check_output(
        [PROJECT / "cmake/fetch-bearssl.sh"], text=True).strip())).resolve()
    with tempfile.TemporaryDirectory(prefix="hspv-guards-") as folder:
        root = Path(folder, "project")
        shutil.copytree(PROJECT, root, ignore=lambda parent, names: [
            name for name in names
            if name == ".git" or Path(parent, name, "CMakeCache.txt").exists()])
        if options.firmware:
            opensbi, debian = (path.resolve() for path in options.firmware)
            caught = count_caught(guards, Emulator(root, opensbi, debian, bearssl), 1)
        else:
            caught = count_caught(guards, Host(root, options.cc, options.dtc, bearssl),
                                  len(os.sched_getaffinity(0)))
    print(f"{caught} of {len(guards)} removed guards were caught; {stale} were not found")
    return caught != len(guards) or stale > 0


if __name__ == "__main__":
    try:
        sys.exit(int(main()))
    except Problem as error:
        sys.exit(f"with every guard in place, {error}")
