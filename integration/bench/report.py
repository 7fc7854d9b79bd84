# SPDX-License-Identifier: BSD-2-Clause
"""Turns results into the tables and charts of the manual."""

import re
from dataclasses import replace
from pathlib import Path
from textwrap import fill
from typing import Iterable, Sequence

from .chart import BLUE, GREY, RED, Bar, bars
from .machine_mode import LONGEST
from .pager import FRAMES, WORKLOADS, share
from .paths import ACCESS, BASE, HEADLINE, MACHINES, PASSED, STORE, key
from .record import RECORD, Results
from .services import LOCK, SERVICE, SHARED
from .setting import ROOT, Figures
from .targets import (KNOWN_MISSES, Row, aia_rows, channel_rows, machine_mode_rows, misses,
                      pager_rows, path_rows, rows, signature_rows)

# What HSP-V added to OpenSBI 1.0's 16,265 lines and 145,549 bytes of .text, by its paper.
_PAPER = {"lines": 1656, "text": 5627}
# The secure pager's run time, by its paper.
_PAPER_SLOWDOWN = {"98%": "1.01 x", "89%": "6.7 x", "76%": "153 x"}
# The README's rows, and the label that each has here.
_HEADLINES = {
    "`rdtime`": "`rdtime`, S-mode", "Setting the timer": "`set_timer`",
    "Timer interrupt": "Timer interrupt", "IPI, both ends": "IPI",
    "Remote `sfence.vma`, both ends": "Remote `sfence.vma`", "Device interrupt": "Device interrupt",
    "Call or trap left to OpenSBI, worst ratio": f"{PASSED}, worst",
    "Emulated PLIC store, worst": f"{STORE}, worst",
    "Mediated or other PLIC access, worst": f"{ACCESS}, worst",
    "Share of Linux under cyclictest": "Firmware's share of Linux under cyclictest",
    "Bytes of code": "Bytes of .text, all boards and features"}
_WORST = "Worst set-up"
# The manual leaves these tables and rows to the terminal, the charts and the record.
_OMITTED_TABLES = ("scale", "cache")
_OMITTED_ROWS = {
    "paths": ("`rdtime`, U-mode", "Remote `fence.i`", "Remote `sfence.vma`, ASID",
              "Cached device, rest of a run"),
    "targets": ("Traps for device interrupts, bare metal", "Traps for one-shot interrupts",
                "... spread of the boots", "Planning bytes, 10 x the devices",
                "... its own SBI calls and IPIs meanwhile", "Read-only bytes, one board",
                "Planning instructions, 4 x the harts and partitions"),
    "aia": ("MSI mode: traps for a PCI MSI, through the IOMMU", "MSI mode: traps for an IPI",
            "MSI mode: traps for a lone network frame", "Direct mode: latency, instructions",
            "MSI mode: PMP entries, three contiguous harts"),
    "channels": ("... with a budget of 16", "... and the sender's return to its guest",
                 "... the same, to a peer with three harts",
                 "Traps of a receiver that has not enabled the interrupt"),
    "machine-mode": ("Yield to another task", "... and back", "Seven accesses to other CSRs",
                     "Store to its own `msip`", "Tick, no Sstc", "Longest trap of those above",
                     "Write of `mtvec`"),
    "pager": ("Soft fault", "Sweep, all pages fit"),
    "frames": ("100%", "95%", "82%", "75%"),
    "locks": ("console turn", "journal", "state", "event list", "hart queue", "link end",
              "log budget", "domain"),
    "services": (
        "... on the other hart", "Remote fence, on another hart",
        "SSE: set-up, masks and attributes", "SSE: inject into itself, deliver and complete",
        "... deliver and complete there",
        "Console: a byte within a line", "Console: read, with no input",
        "... beyond the log's budget", "Emulated PLIC access", "Mediated device access",
        "Link interrupt, raised by the peer", "Claim or complete, link in flight",
        "Manager: read a status word", "Manager: start, or load a word")}


def _table(head: Sequence[str], body: Iterable[Sequence[str | int]]) -> str:
    """Markdown, padded so that it also reads well on a terminal."""
    cells = [head, *([f"{cell:,}" if isinstance(cell, int) else cell for cell in line]
                     for line in body)]
    widths = [max(map(len, column)) for column in zip(*cells)]
    cells.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in cells)


def _features(figures: Figures, each_part: bool = True) -> str:
    total = {key: sum(counts[key] for counts in figures.values()) for key in ("lines", "text")}
    parts = (figures if each_part else {}) | {"all of libhspv": total, "the paper's HSP-V": _PAPER}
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
    return _table(
        ["Measure", "libhspv", baseline, "Ratio", "Target"],
        ([row.label, row.ours, row.stock, f"{row.ratio:.3f}" if row.ratio else "",
          row.target + (" MISSED" if row.met is False else "")] for row in found))


def _worst(found: Iterable[Row]) -> list[Row]:
    """Of each family on each machine."""
    families: dict[tuple[str, str], list[Row]] = {}
    for row in found:
        families.setdefault((row.machine, row.family), []).append(row)
    return [replace(max(members, key=lambda row: (row.ratio, row.ours)),
                    label=f"{family}, worst" if len(members) > 1 else family)
            for (_, family), members in families.items()]


def _cell(row: Row) -> str:
    return (f"{row.ours:,}" + (f" / {row.stock:,} = {row.ratio:.3f}" if row.stock else "")
            + ("" if row.met else " MISSED"))


def _paths(found: Iterable[Row], columns: Sequence[str] = tuple(MACHINES)) -> str:
    """A column is a machine, or _WORST."""
    lines: dict[str, dict[str, Row]] = {}
    for row in found:
        lines.setdefault(row.label, {})[row.machine] = row
    for line in lines.values():
        line[_WORST] = max(line.values(), key=lambda row: (not row.met, row.ratio, row.ours))
    return _table(["Path", "At most", *columns], (
        [label, "; ".join(dict.fromkeys(row.target.removeprefix("at most ")
                                        for row in line.values() if row.limit)) or "0",
         *(_cell(line[column]) if column in line else "" for column in columns)]
        for label, line in lines.items()))


def _machine_mode(figures: Figures) -> str:
    lines: dict[str, list[Row]] = {}
    for row in machine_mode_rows(figures):
        lines.setdefault(row.label, []).append(row)

    def cell(row: Row) -> str:
        counts = figures[key(row.machine, row.label)]
        return (f"{counts['ours']:,}" + (f" ({counts['traps']})" if "traps" in counts else "")
                + (" MISSED" if row.met is False else ""))

    def target(line: list[Row]) -> str:
        return "; ".join(row.target.removeprefix("at most ") for row in line if row.target)

    ways = [row.machine for row in next(iter(lines.values()))]
    return _table(["Instructions (traps)", "Bare", *map(str.capitalize, ways), "At most"], (
        [label, figures[key(ways[0], label)].get("bare", ""), *map(cell, line),
         f"({target(line)})" if target(line) and label != LONGEST else target(line)]
        for label, line in lines.items()))


def _without_baseline(corner: str, found: Iterable[Row]) -> str:
    return _table([corner, "libhspv", "Target"], (
        [row.label, row.ours, row.target + (" MISSED" if row.met is False else "")]
        for row in found))


def _aia(figures: Figures) -> str:
    return _table(["Measure", "libhspv", "Stock", "Target"], (
        [row.label, row.ours, row.stock, row.target + (" MISSED" if row.met is False else "")]
        for row in aia_rows(figures)))


def _headline(results: Results) -> str:
    paths = {row.label: row for row in _worst(path_rows(results["paths"]["figures"]))
             if row.machine == HEADLINE}
    others = {row.label: row for row in rows(results)}
    shown = {label: (paths | others).get(source) for label, source in _HEADLINES.items()}
    return _table(["Measure", "libhspv", "Stock OpenSBI"],
                  ([label, row.ours, row.stock or 0] for label, row in shown.items() if row))


def known_misses(results: Results) -> str:
    labels = {row.label for row in misses(results)}
    reasons: dict[str, list[str]] = {}
    for label, reason in KNOWN_MISSES.items():
        if label in labels:
            reasons.setdefault(reason, []).append(label)
    items = [f"- **Missed:** {'; '.join(names)}. {reason}" for reason, names in reasons.items()]
    return ("\n".join(fill(item, 100, subsequent_indent="  ") for item in items)
            or "Every target is met.")


def _slowdown(figures: Figures) -> str:
    def ratios(name: str) -> Iterable[str]:
        for workload in WORKLOADS:
            counts = figures[f"{workload}, {name}"]
            yield f"{counts['ours'] / counts['unpaged']:.2f} x"

    return _table(["Frames, of the working set", *map(str.capitalize, WORKLOADS), "The paper"],
                  ([name, *ratios(name), _PAPER_SLOWDOWN.get(name, "")]
                   for name in map(share, FRAMES)))


def tables(results: Results) -> dict[str, str]:
    """Each whole, by the name of its place in the manual if it has one."""
    found = {}
    if "paths" in results:
        found["paths"] = _paths(_worst(path_rows(results["paths"]["figures"])))
    if targets := list(rows(results)):
        found["targets"] = _targets("Stock", targets)
    if "pager" in results:
        found["pager"] = _targets("Baseline", pager_rows(results["pager"]["figures"]))
        found["frames"] = _slowdown(results["pager"]["figures"])
    if "machine-mode" in results:
        found["machine-mode"] = _machine_mode(results["machine-mode"]["figures"])
    if "channels" in results:
        found["channels"] = _without_baseline(
            "Both ends together", channel_rows(results["channels"]["figures"]))
    if "signatures" in results:
        found["signatures"] = _without_baseline(
            "Instructions", signature_rows(results["signatures"]["figures"]))
    if "aia" in results:
        found["aia"] = _aia(results["aia"]["figures"])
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


def terminal(results: Results) -> str:
    """The tables, with every path in place of each family's worst."""
    found = tables(results)
    if "paths" in results:
        found["paths"] = _paths(path_rows(results["paths"]["figures"]))
    return "\n\n".join(found.values())


def _ratio_bar(row: Row) -> Bar:
    return Bar(row.label.replace("`", ""), row.ratio,
               f"{row.ratio:.3f}" + ("" if row.met else ", missed"), BLUE if row.met else RED,
               row.limit)


def _path_charts(figures: Figures) -> dict[str, str]:
    found = list(path_rows(figures))
    headline = [row for row in found if row.machine == HEADLINE]
    fast = []
    for row in _worst(row for row in headline if row.family == BASE or ":" not in row.label):
        if row.ratio:
            ours, stock = int(row.ours), int(row.stock)
            fast += [replace(_ratio_bar(row), value=ours, text=_cell(row), mark=row.limit * stock),
                     Bar("stock", stock, f"{stock:,}", GREY)]
    accesses = {row.label: row for row in sorted(found, key=lambda row: row.ours)
                if row.family == ACCESS}
    stores = [replace(row, label=f"{STORE}: {row.machine}") for row in _worst(found)
              if row.label == f"{STORE}, worst"]
    return {
        "paths": bars(f"Instructions on {HEADLINE}; the tick is the target", fast),
        "passed-on": bars(f"Relative to stock OpenSBI on {HEADLINE}; the tick is the target",
                          [_ratio_bar(row) for row in headline if row.family == PASSED]),
        "accesses": bars("Instructions, at worst; the tick is the target", [
            Bar(row.label, int(row.ours), _cell(row), BLUE if row.met else RED, row.limit)
            for row in (*stores, *accesses.values())])}


def _charts(results: Results) -> dict[str, str]:
    charts = {"ratios": bars("Relative to stock OpenSBI; the tick is the target",
                             [_ratio_bar(row) for row in rows(results) if row.limit])}
    if "paths" in results:
        charts |= _path_charts(results["paths"]["figures"])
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


def _excerpt(name: str, block: str) -> str:
    """A table without its padding and its omitted rows, unless they miss a target."""
    if not block.startswith("|"):
        return block
    head, rule, *body = re.sub(" +", " ", block).splitlines()
    return "\n".join([head, re.sub(" -+ ", "---", rule), *(
        line for line in body
        if line.split("|")[1].strip() not in _OMITTED_ROWS.get(name, ()) or "MISSED" in line)])


def manual(results: Results) -> dict[Path, str]:
    """The new text of each page, and of each chart."""
    texts = {path: path.read_text() for path in (*ROOT.glob("docs/**/*.md"), ROOT / "README.md")}
    blocks = {name: table for name, table in tables(results).items() if name not in _OMITTED_TABLES}
    blocks["misses"] = known_misses(results)
    if "features" in results:
        blocks["features"] = _features(results["features"]["figures"], each_part=False)
    if "paths" in results:
        blocks["paths"] = _paths(_worst(path_rows(results["paths"]["figures"])), (HEADLINE, _WORST))
        blocks["headline"] = _headline(results)
    pages: dict[Path, str] = {}
    for name, table in blocks.items():
        block = re.compile(rf"<!-- bench: {name} -->\n(.*?)<!-- end -->", re.DOTALL)
        places = [(path, place) for path, text in (texts | pages).items()
                  for place in block.finditer(text)]
        if len(places) != 1:
            raise RuntimeError(f"the manual has {len(places)} <!-- bench: {name} --> blocks")
        ((path, place),) = places
        page = place.string
        pages[path] = f"{page[:place.start(1)]}{_excerpt(name, table)}\n{page[place.end(1):]}"
    return pages | {RECORD.with_name(f"{name}.svg"): chart
                    for name, chart in _charts(results).items()}
