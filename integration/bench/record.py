# SPDX-License-Identifier: BSD-2-Clause
"""The recorded figures, and what counts as a regression from them."""

import json
import re
import subprocess
from pathlib import Path
from typing import TypedDict

from harness.build import Build

from .setting import ROOT, Figures
from .size import compiler

(RECORD,) = ROOT.glob("docs/**/figures.json")
# Moving code about changes what the compiler inlines, and so a count by a few per cent. In the
# shortest counts, that is less than the saving of a few registers.
_SLACK, _LEAST_SLACK = 1.08, 8
_OTHER_TOOLS_SLACK = 1.15


class Group(TypedDict):
    tools: str
    figures: Figures


Results = dict[str, Group]


def _find(pattern: str, text: str) -> str:
    if not (found := re.search(pattern, text, re.MULTILINE)):
        raise RuntimeError(f"cannot tell the tools' versions: nothing matches {pattern}")
    return found[1]


def tools(build: Build) -> str:
    """All that a count depends on, besides this project."""
    tree = _find(r"^OPENSBI_SOURCE_DIR:\w+=(.+)", (build.root / "CMakeCache.txt").read_text())
    header = Path(tree, "include/sbi/sbi_version.h").read_text()
    major, minor = (_find(rf"_VERSION_{part}\s+(\d+)", header) for part in ("MAJOR", "MINOR"))
    qemu = _find(r"version (\d+\.\d+)",
                 subprocess.check_output(["qemu-system-riscv64", "--version"], text=True))
    return f"OpenSBI {major}.{minor}, {compiler(build)}, QEMU {qemu}"


def load() -> Results:
    results: Results = json.loads(RECORD.read_text())
    return results


def dumps(results: Results) -> str:
    return json.dumps(results, indent=1) + "\n"


def _limit(measure: str, then: dict[str, int], now: dict[str, int], same_tools: bool) -> float:
    if measure.endswith("_traps") or not then["ours"]:
        return then["ours"]
    if measure == "latency":  # the guest's own instructions, and none of the firmware's
        return now["stock"] + then["ours"] - then["stock"]
    if same_tools:
        expected, slack = float(then["ours"]), _SLACK
    else:  # Stock, built by the same tools, shows how much of a change is theirs.
        expected = then["ours"] * (now.get("stock") or 1) / (then.get("stock") or 1)
        slack = _OTHER_TOOLS_SLACK
    return max(expected * slack, expected + _LEAST_SLACK)


def regressions(recorded: Group, measured: Group) -> list[str]:
    found = []
    for measure, then in recorded["figures"].items():
        now = measured["figures"][measure]
        limit = _limit(measure, then, now, recorded["tools"] == measured["tools"])
        if now["ours"] > limit:
            found.append(f"{measure} is {now['ours']:,}, above the limit of {int(limit):,} "
                         f"({then['ours']:,} was recorded with {recorded['tools']})")
    return found
