# SPDX-License-Identifier: BSD-2-Clause
"""Measures the firmware beside stock OpenSBI, and prints the figures with their targets."""

import argparse
import os
import sys
import time
from functools import partial
from typing import Callable

from harness.build import Build, current_build

from . import (aia, cache, channels, counts, cyclictest, linux, machine_mode, pager, paths,
               record, report, scale, sealed, services, signatures, size)
from .setting import Figures, Progress
from .targets import missed

GROUPS: dict[str, Callable[[Build, Progress], Figures]] = {
    "paths": paths.run, "cyclictest": cyclictest.run, "counts": counts.run, "size": size.run,
    "features": size.features, "services": services.run, "scale": scale.run, "pager": pager.run,
    "machine-mode": machine_mode.run, "channels": channels.run, "aia": aia.run,
    "sealed": sealed.run, "signatures": signatures.run, "linux": linux.run, "cache": cache.run,
}
_SHOWN = 10  # of the misses; the tables have them all


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="./run bench", description=__doc__)
    parser.add_argument("groups", nargs="*", metavar="GROUP",
                        help=f"measure only these of: {', '.join(GROUPS)}")
    parser.add_argument("--record", action="store_true",
                        help="rewrite the manual's tables and the figures that the tests hold to")
    arguments = parser.parse_args()
    if unknown := [name for name in arguments.groups if name not in GROUPS]:
        parser.error(f"there is no group '{unknown[0]}'; use {', '.join(GROUPS)}")
    if "HSPV_BUILD_DIR" not in os.environ:
        parser.error("set HSPV_BUILD_DIR, or use ./run bench")
    return arguments


def main() -> None:
    arguments = _arguments()
    build = current_build()
    names = [name for name in GROUPS if name in (arguments.groups or GROUPS)]
    start = time.monotonic()

    def progress(name: str, step: str) -> None:
        print(f"[{names.index(name) + 1}/{len(names)} {time.monotonic() - start:4.0f} s] "
              f"{name}: {step}", file=sys.stderr)

    tools = record.tools(build)
    results: record.Results = {
        name: {"tools": tools, "figures": GROUPS[name](build, partial(progress, name))}
        for name in names}
    print("", report.terminal(results), sep="\n")
    files = {build.root / "bench.json": record.dumps(results)}
    misses = missed(results)
    if arguments.record and not misses:
        if record.RECORD.exists():
            results = record.load() | results
        files |= {record.RECORD: record.dumps(results), **report.manual(results)}
    print()
    for path, text in files.items():
        path.write_text(text)
        print(f"wrote {path}")
    if misses:
        shown = misses[:_SHOWN] + ["and more"] * (len(misses) > _SHOWN)
        raise RuntimeError("\n  ".join(["nothing is recorded, as targets are missed:", *shown]))


if __name__ == "__main__":
    try:
        main()
    except (OSError, EOFError, RuntimeError) as error:
        sys.exit(f"bench: {error}")
