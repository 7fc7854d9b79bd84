# SPDX-License-Identifier: BSD-2-Clause
"""
Counts our source lines that a firmware can run after boot, and holds them to a bound.

A function counts whole, inlined or not, if the call graph reaches any of it from a trap entry or
from a hart's start, other than through the making of the plan. So do the macros with arguments
that it uses, and all of an assembly file. Blank lines and comments do not.
"""

import argparse
import re
import sys
from collections import defaultdict
from pathlib import Path

from . import PROJECT
from .code import Code
from .depth import ENTRIES
from .graph import load, reachable, sources_of
from .text import code_of, macros_of, text_of

# A little above the count in docs/assurance.md: room for a refactoring, and not for a feature.
BOUND = 2550
FOLDERS = ("libhspv", "include", "platform-glue")


def is_ours(file: Path) -> bool:
    return any(file.resolve().is_relative_to(PROJECT / folder) for folder in FOLDERS)


def lines_after_boot(code: Code) -> dict[Path, set[int]]:
    roots = code.named(ENTRIES + "|sbi_init|glue_skip_trap")
    pending = {(file, range(len(code_of(file))) if file.suffix == ".S" else lines)
               for file, lines in sources_of(reachable(roots, code.named("glue_domains_init")))
               if is_ours(file)}
    macros = [(file, name, lines) for file in code.files if is_ours(file)
              for name, lines in macros_of(file)]
    counted: dict[Path, set[int]] = defaultdict(set)
    while pending:
        file, lines = pending.pop()
        if new := {line for line in lines if code_of(file)[line]} - counted[file]:
            counted[file] |= new
            used = set(re.findall(r"(\w+)\(", text_of(file, lines)))
            pending |= {(home, body) for home, name, body in macros
                        if name in used and (home == file or home.suffix == ".h")}
    return counted


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cross_compile")
    parser.add_argument("elf", type=Path)
    options = parser.parse_args()
    counted = lines_after_boot(load(options.elf, options.cross_compile))
    rows = sorted((str(file.resolve().relative_to(PROJECT)), len(lines),
                   sum(map(bool, code_of(file)))) for file, lines in counted.items())
    total = sum(row[1] for row in rows)
    print(f"{'Lines of code':40}{'after boot':>12}{'in the file':>12}")
    for name, after_boot, whole in *rows, ("total", total, sum(row[2] for row in rows)):
        print(f"{name:40}{after_boot:12}{whole:12}")
    if total > BOUND:
        sys.exit(f"the count has grown past {BOUND}")


if __name__ == "__main__":
    main()
