# SPDX-License-Identifier: BSD-2-Clause
"""Shows where the instructions of some rows of the group `paths` go."""

import argparse
import re
from collections import Counter
from pathlib import Path

from harness.build import current_build

from .meter import binutils
from .paths import MACHINES, cache_traces, traces


def listing(elf: Path) -> dict[int, tuple[str, str]]:
    """The function and the instruction at each offset."""
    found, function = {}, ""
    for line in binutils("objdump", "-d", "--no-show-raw-insn", elf).splitlines():
        if label := re.fullmatch(r"\w+ <([^.].*)>:", line):
            function = label[1]
        elif code := re.fullmatch(r" *(\w+):\t(.*)", line):
            found[int(code[1], 16)] = function, code[2]
    return found


def main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m bench.trace", description=__doc__)
    parser.add_argument("machine", choices=[*MACHINES, "cached"])
    parser.add_argument("rows", help="a regular expression")
    parser.add_argument("--stock", action="store_true")
    parser.add_argument("--each", action="store_true", help="list every instruction too")
    arguments = parser.parse_args()
    build = current_build()
    if arguments.machine in MACHINES:
        rows = traces(build, MACHINES[arguments.machine], arguments.stock)
    elif arguments.stock:
        parser.error("stock caches no devices")
    else:
        rows = cache_traces(build, True)
    code = listing(build.firmware(stock=arguments.stock).image.with_suffix(".elf"))
    for row, harts in rows.items():
        for hart, trace in harts.items() if re.search(arguments.rows, row) else ():
            functions = Counter(code[offset][0] for offset in trace)
            print(f"{row}, hart {hart}: {len(trace)}",
                  *(f"{count:8} {function}" for function, count in functions.items()), sep="\n")
            for offset in trace if arguments.each else ():
                print(f"{offset:12x} {code[offset][0]:32} {code[offset][1]}")


if __name__ == "__main__":
    main()
