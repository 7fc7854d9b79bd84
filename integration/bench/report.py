# SPDX-License-Identifier: BSD-2-Clause
"""Turns results into the tables and charts of docs/performance.md."""

import re
from pathlib import Path
from typing import Iterable, Sequence

from .chart import BLUE, GREY, RED, Bar, bars
from .record import RECORD, Results
from .setting import ROOT, Figures
from .targets import rows

PAGE = ROOT / "docs/performance.md"
# What HSP-V added to OpenSBI 1.0, by its paper.
_PAPER = {"lines": 1656, "text": 5627}


def _table(head: Sequence[str], body: Iterable[Sequence[str | int]]) -> str:
    """Markdown, padded so that it also reads well on a terminal."""
    cells = [head, *([f"{cell:,}" if isinstance(cell, int) else cell for cell in line]
                     for line in body)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)


def _features(figures: Figures) -> str:
    total = {key: sum(counts[key] for counts in figures.values()) for key in ("lines", "text")}
    parts = figures | {"all of libhspv": total, "the paper's HSP-V": _PAPER}
    return _table(["Part", "Source lines", "Code, bytes"],
                  ([name, counts["lines"], counts["text"]] for name, counts in parts.items()))


def _matrix(corner: str, figures: Figures) -> str:
    columns = list(next(iter(figures.values())))
    return _table([corner, *columns], ([name, *(counts[column] for column in columns)]
                                       for name, counts in figures.items()))


def tables(results: Results) -> dict[str, str]:
    """Each by the name of its place in the manual."""
    verdicts = {True: "met", False: "MISSED", None: ""}
    found = {"targets": _table(
        ["Measure", "libhspv", "Stock", "Ratio", "Target", "Result"],
        ([row.label, row.ours, row.stock, f"{row.ratio:.3f}" if row.ratio else "", row.target,
          verdicts[row.met]] for row in rows(results)))}
    if "scale" in results:
        found["scale"] = _matrix("Planning", results["scale"]["figures"])
    if "cache" in results:
        found["cache"] = _matrix("Simulated L2 misses", results["cache"]["figures"])
    if "features" in results:
        found["features"] = _features(results["features"]["figures"])
    found["tools"] = "Measured with {}.".format(
        "; ".join(sorted({group["tools"] for group in results.values()})))
    return found


def _charts(results: Results) -> dict[str, str]:
    charts = {"ratios": bars("Relative to stock OpenSBI; the tick is the target", [
        Bar(row.label, row.ratio, f"{row.ratio:.3f}" + ("" if row.met else ", missed"),
            BLUE if row.met else RED, row.limit) for row in rows(results) if row.limit])}
    if "features" in results:
        charts["features"] = bars("Bytes of code", [
            *(Bar(name, counts["text"], f"{counts['text']:,}")
              for name, counts in results["features"]["figures"].items()),
            Bar("the paper's HSP-V", _PAPER["text"], f"{_PAPER['text']:,}", GREY)])
    if "cache" in results:
        charts["cache"] = bars("The victim's simulated L2 misses, relative to its worst scenario", [
            Bar(f"{workload}: {scenario}", count / (max(misses.values()) or 1), f"{count:,}",
                (BLUE, GREY)[index % 2])
            for index, (workload, misses) in enumerate(results["cache"]["figures"].items())
            for scenario, count in misses.items()])
    return charts


def manual(results: Results) -> dict[Path, str]:
    """The new text of the page, and of each chart."""
    page = PAGE.read_text()
    for name, table in tables(results).items():
        place = re.search(rf"<!-- bench: {name} -->\n(.*?)<!-- end -->", page, re.DOTALL)
        if not place:
            raise RuntimeError(f"{PAGE} has lost its <!-- bench: {name} --> block")
        page = f"{page[:place.start(1)]}\n{table}\n\n{page[place.end(1):]}"
    return {PAGE: page, **{RECORD.with_name(f"{name}.svg"): chart
                           for name, chart in _charts(results).items()}}
