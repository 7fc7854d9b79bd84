# SPDX-License-Identifier: BSD-2-Clause
"""Turns results into the tables and charts of the manual."""

import re
from pathlib import Path
from typing import Iterable, Sequence

from .chart import BLUE, GREY, RED, Bar, bars
from .pager import FRAMES, WORKLOADS, share
from .paths import MACHINES
from .record import RECORD, Results
from .services import LOCK, SERVICE, SHARED
from .setting import ROOT, Figures
from .targets import Row, pager_rows, path_rows, rows

# What HSP-V added to OpenSBI 1.0, by its paper.
_PAPER = {"lines": 1656, "text": 5627}
# The secure pager's run time, by its paper.
_PAPER_SLOWDOWN = {"98%": "1.01 x", "89%": "6.7 x", "76%": "153 x"}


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


def _services(figures: Figures) -> str:
    return _table(["Service", "libhspv", "Stock", "Shared locks taken"], (
        [name.removeprefix(SERVICE), counts["ours"], counts.get("stock", ""),
         ", ".join(lock for lock in SHARED if lock in counts)]
        for name, counts in figures.items() if name.startswith(SERVICE)))


def _locks(figures: Figures) -> str:
    return _table(["Lock", "Longest hold"], (
        [name.removeprefix(LOCK), counts["ours"]]
        for name, counts in sorted(figures.items(), key=lambda item: -item[1]["ours"])
        if name.startswith(LOCK)))


def _targets(baseline: str, found: Iterable[Row]) -> str:
    verdicts = {True: "met", False: "MISSED", None: ""}
    return _table(
        ["Measure", "libhspv", baseline, "Ratio", "Target", "Result"],
        ([row.label, row.ours, row.stock, f"{row.ratio:.3f}" if row.ratio else "", row.target,
          verdicts[row.met]] for row in found))


def _cell(row: Row | None) -> str:
    if not row:
        return ""
    return (f"{row.ours:,}" + (f" / {row.stock:,} = {row.ratio:.2f}" if row.stock else "")
            + ("" if row.met else " MISSED"))


def _paths(columns: dict[str, Iterable[Row]]) -> str:
    cells = {machine: {row.label: row for row in found} for machine, found in columns.items()}
    lines = []
    for label in dict.fromkeys(label for column in cells.values() for label in column):
        line = [column.get(label) for column in cells.values()]
        targets = dict.fromkeys(row.target.removeprefix("at most ") for row in line
                                if row and row.stock != 0)
        lines.append([label, "; ".join(targets), *map(_cell, line)])
    return _table(["Path", "At most", *cells], lines)


def every_path(figures: Figures) -> str:
    return _paths({machine: path_rows(figures, machine) for machine in MACHINES})


def _slowdown(figures: Figures) -> str:
    def ratios(name: str) -> Iterable[str]:
        for workload in WORKLOADS:
            counts = figures[f"{workload}, {name}"]
            yield f"{counts['ours'] / counts['unpaged']:.2f} x"

    return _table(["Frames, of the working set", *map(str.capitalize, WORKLOADS), "The paper"],
                  ([name, *ratios(name), _PAPER_SLOWDOWN.get(name, "")]
                   for name in map(share, FRAMES)))


def tables(results: Results) -> dict[str, str]:
    """Each by the name of its place in the manual."""
    found = {"targets": _targets("Stock", rows(results))}
    if "pager" in results:
        found["pager"] = _targets("Baseline", pager_rows(results["pager"]["figures"]))
        found["frames"] = _slowdown(results["pager"]["figures"])
    if "scale" in results:
        found["scale"] = _matrix("Planning", results["scale"]["figures"])
    if "cache" in results:
        found["cache"] = _matrix("Simulated L2 misses", results["cache"]["figures"])
    if "features" in results:
        found["features"] = _features(results["features"]["figures"])
    if "services" in results:
        found["services"] = _services(results["services"]["figures"])
        found["locks"] = _locks(results["services"]["figures"])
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
    """The new text of each page, and of each chart."""
    texts = {path: path.read_text() for path in ROOT.glob("docs/**/*.md")}
    pages: dict[Path, str] = {}
    for name, table in tables(results).items():
        block = re.compile(rf"<!-- bench: {name} -->\n(.*?)<!-- end -->", re.DOTALL)
        places = [(path, place) for path, text in (texts | pages).items()
                  for place in block.finditer(text)]
        if len(places) != 1:
            raise RuntimeError(f"the manual has {len(places)} <!-- bench: {name} --> blocks")
        ((path, place),) = places
        page = place.string
        pages[path] = f"{page[:place.start(1)]}\n{table}\n\n{page[place.end(1):]}"
    return pages | {RECORD.with_name(f"{name}.svg"): chart
                    for name, chart in _charts(results).items()}
