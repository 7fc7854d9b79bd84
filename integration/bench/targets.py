# SPDX-License-Identifier: BSD-2-Clause
"""The targets, and whether the figures meet them."""

from dataclasses import dataclass, replace
from typing import Iterator

from . import aia
from .cache import ALONE, ALONE_SPLIT, INTERFERED, INTERFERED_SPLIT
from .channels import DOORBELL, LONE_TRAPS, LONGEST as LONGEST_COPY, STREAM, UNHEARD
from .counts import SAMPLES
from .machine_mode import CLAIM, CRITICAL, LONGEST, TICK, YIELD
from .pager import FITS, WORKLOADS
from .paths import ACCESS, BASE, MACHINES, MISS, PASSED, RUN, SEPARATOR, STORE
from .record import Results
from .setting import Figures

# Targets that are missed, by their rows' labels, each with its reason for the manual. They are
# shown as missed, but fail only by a regression.
KNOWN_MISSES = dict.fromkeys(
    ["Other access: link, send and interrupt", "Other access: link, receive",
     "Other access: claim, link in flight", "Other access: complete, link in flight"],
    "These also raise, lower, claim or complete the link's interrupt, for which they read the "
    "PLIC, interrupt the peer or rewrite a PMP entry.")
_SEALED_TEXT = "Sealed: bytes of .text added, one board"
KNOWN_MISSES[_SEALED_TEXT] = (
    "Decoding and checking the plan take 5 KB, and the run time 23 KB, for the reset of each "
    "register, the SBI gate, emulated accesses and the log. OpenSBI loses 7 KB that never run.")

# An NMI leaves by the exit that all traps share. One of its own would be shorter, and would be a
# second place to miss a stop.
_NMI = 460
_PLIC_STORE, _EQUIPPED_PLIC_STORE, _ACCESS = 160, 200, 500
_FAST, _SHARE, _FAMILIES = 0.15, 0.2, {BASE: 0.5, PASSED: 1.15}
# Of an M-mode guest: the most traps for each operation, and the most instructions in one trap.
_TRAPS = {"emulated": {CRITICAL: 2, YIELD: 6, TICK: 7, CLAIM: 3},
          "patched": {CRITICAL: 0, YIELD: 2, TICK: 3, CLAIM: 1}}
_LONGEST_TRAP = 160
_VERIFICATION = 10_000_000
_CHANNELS = {LONE_TRAPS: 10, STREAM: 8000, LONGEST_COPY: 3000, DOORBELL: 600, UNHEARD: 0}
_AIA = {aia.MSI_DEVICE: 0, aia.PCI: 0, aia.IPI: 0, aia.FRAME: 5, aia.ENTRIES: 3,
        aia.DIRECT_DEVICE: 0, aia.COARSE_DEVICE: 2}
# The two cases, and the most that instructions and bytes may grow from one to the other. Each
# partition's tree holds every CPU node, so part of the memory grows with harts times partitions.
_GROWTHS = [("10 x the devices", "100 devices", "1,000 devices", (10, 10)),
            ("4 x the harts and partitions", "16 harts in 4 partitions",
             "64 harts in 16 partitions", (4, 9))]


@dataclass(frozen=True)
class Row:
    label: str
    ours: int | str
    stock: int | str = ""
    target: str = ""
    met: bool | None = None
    ratio: float = 0
    limit: float = 0  # of the ratio, or of a count that has no baseline
    machine: str = ""  # of a path, or the way in which an M-mode guest is run

    @property
    def family(self) -> str:
        return self.label.partition(":")[0]


def _relative(label: str, pair: dict[str, int], limit: float = 0) -> Row:
    ratio = pair["ours"] / pair["stock"]
    return Row(label, pair["ours"], pair["stock"], f"at most {limit:.2f} x" if limit else "",
               ratio <= limit if limit else None, ratio, limit)


def _no_traps(label: str, traps: dict[str, int], interrupts: dict[str, int]) -> Row:
    ours, stock = (f"{traps[name]:,} in {interrupts[name]:,}" for name in ("ours", "stock"))
    return Row(label, ours, stock, "0", traps["ours"] == 0)


def _counts(figures: Figures) -> Iterator[Row]:
    samples = {"ours": SAMPLES, "stock": SAMPLES}
    yield _no_traps("Traps for device interrupts, bare metal", figures["interrupt_traps"], samples)
    yield _no_traps("Traps for one-shot interrupts", figures["one_shot_traps"], samples)
    ours, stock = figures["latency"]["ours"], figures["latency"]["stock"]
    yield Row("Interrupt latency", ours, stock, "equal", ours == stock, ours / stock, 1)
    nmi = figures["nmi"]["ours"]
    yield Row("Device NMI, source to handler", nmi, "has none", f"at most {_NMI}", nmi <= _NMI)
    yield _relative("Reset to first guest, stock with domains", figures["boot"], 1.00)
    yield _relative("Reset to first guest, stock without domains", figures["boot_no_domains"])


def _cyclictest(figures: Figures) -> Iterator[Row]:
    ours, stock = (figures["firmware"][name] / figures["all"][name] for name in ("ours", "stock"))
    yield Row("Firmware's share of Linux under cyclictest", f"{ours:.1%}", f"{stock:.1%}",
              f"at most {_SHARE:.2f} x", ours / stock <= _SHARE, ours / stock, _SHARE)


def _linux(figures: Figures) -> Iterator[Row]:
    yield _relative("Reset to Linux's init, stock with domains", figures["boot"], 1.02)
    ours, stock = (figures["boot_most"][name] - figures["boot_least"][name]
                   for name in ("ours", "stock"))
    yield Row("... spread of the boots", ours, stock)
    yield _relative("Reset to Linux's init, stock without domains", figures["boot_no_domains"])
    yield _no_traps("Traps for device interrupts, Linux", figures["interrupt_traps"],
                    figures["interrupts"])
    yield Row("... its own SBI calls and IPIs meanwhile", figures["own_requests"]["ours"],
              figures["own_requests"]["stock"])


def _size(figures: Figures) -> Iterator[Row]:
    yield _relative("Bytes of .text, one board", figures["text"])
    yield _relative("Read-only bytes, one board", figures["read_only"])
    yield _relative("Bytes of .text, all boards and features", figures["full_text"])


def _scale(figures: Figures) -> Iterator[Row]:
    for label, small, large, factors in _GROWTHS:
        for unit, factor in zip(("instructions", "bytes"), factors):
            growth = figures[large][unit] / figures[small][unit]
            yield Row(f"Planning {unit}, {label}", f"{growth:.2f} x", "", f"at most {factor} x",
                      growth <= factor)


def _sealed(figures: Figures) -> Iterator[Row]:
    def at_most(label: str, measure: str, kilobytes: int) -> Row:
        ours = figures[measure]["ours"]
        return Row(label, ours, "", f"at most {kilobytes} KB", ours <= 1000 * kilobytes)

    yield at_most(_SEALED_TEXT, "added_text", 16)
    yield Row("... before OpenSBI's unused code is dropped", figures["own_text"]["ours"])
    yield _relative("Sealed: reset to first guest, stock without domains",
                    figures["boot_no_domains"], 0.9)
    yield at_most("Sealed: RAM for the plan, 64 harts in 16 partitions", "plan_bytes", 400)


def _cache(figures: Figures) -> Iterator[Row]:
    """Misses under interference, relative to those alone, over all workloads."""
    split, shared = (sorted(misses[interfered] / misses[alone] for misses in figures.values())
                     for interfered, alone in ((INTERFERED_SPLIT, ALONE_SPLIT),
                                               (INTERFERED, ALONE)))
    yield Row("Simulated interference, ways split", f"{split[0]:.3f} to {split[-1]:.3f} x", "",
              "within 1%", 0.99 <= split[0] and split[-1] <= 1.01)
    yield Row("Simulated interference, ways shared", f"{shared[0]:.2f} to {shared[-1]:.2f} x", "",
              "at least 1.5 x", shared[0] >= 1.5)


def _path(machine: str, label: str, pair: dict[str, int]) -> Row:
    row, ours = Row(label, pair["ours"]), pair["ours"]
    if row.family in (STORE, ACCESS):
        equipped = MACHINES[machine].link or MACHINES[machine].hypervisor
        most = (_ACCESS if row.family == ACCESS else
                _EQUIPPED_PLIC_STORE if equipped else _PLIC_STORE)
        return replace(row, target=f"at most {most}", met=ours <= most, limit=most)
    if row.family == MISS:
        return _relative(label, {"ours": ours, "stock": pair["mediated"]}, 1)
    if row.family == RUN or not pair["stock"]:  # the hart does it all
        return replace(row, target="0", met=ours == 0)
    return _relative(label, pair, _FAMILIES.get(row.family, _FAST))


def path_rows(figures: Figures) -> Iterator[Row]:
    for name, pair in figures.items():
        machine, label = name.split(SEPARATOR)
        yield replace(_path(machine, label, pair), machine=machine)


def _as_unpaged(label: str, pair: dict[str, int]) -> Row:
    ours, unpaged = pair["ours"], pair["unpaged"]
    return Row(label, ours, unpaged, "equal", ours == unpaged, ours / unpaged)


def pager_rows(figures: Figures) -> Iterator[Row]:
    """Their baseline is not stock, so they have a table of their own."""
    for kind in ("clean", "dirty"):
        pair = figures[f"{kind}_fault"]
        yield _relative(f"{kind.capitalize()} fault", {"ours": pair["ours"], "stock": pair["bare"]},
                        1.25)
    yield Row("Soft fault", figures["soft_fault"]["ours"])
    for workload in WORKLOADS:
        yield _as_unpaged(f"{workload.capitalize()}, {FITS}", figures[f"{workload}, {FITS}"])
    yield _as_unpaged("Interrupt latency, idle", figures["idle_latency"])
    yield Row("Interrupt latency, worst during a fault", figures["busy_latency"]["ours"])


def machine_mode_rows(figures: Figures) -> Iterator[Row]:
    """Their targets are for traps, but for that of the longest trap."""
    for name, counts in figures.items():
        way, label = name.split(SEPARATOR)
        count, most = ((counts["ours"], _LONGEST_TRAP) if label == LONGEST
                       else (counts["traps"], _TRAPS[way].get(label)))
        row = Row(label, count, machine=way)
        yield row if most is None else replace(row, target=f"at most {most}", met=count <= most)


def channel_rows(figures: Figures) -> Iterator[Row]:
    """Stock has no channels, so these have no baseline."""
    for label, counts in figures.items():
        row, most = Row(label, counts["ours"]), _CHANNELS.get(label)
        yield row if most is None else replace(row, target=f"at most {most:,}",
                                               met=counts["ours"] <= most)


def aia_rows(figures: Figures) -> Iterator[Row]:
    for label, counts in figures.items():
        row, most = Row(label, counts["ours"], counts.get("stock", "")), _AIA.get(label)
        if label in (aia.MSI_LATENCY, aia.DIRECT_LATENCY):
            yield replace(row, target="equal", met=row.ours == row.stock)
        elif most is None:
            yield row
        else:
            yield replace(row, target=f"at most {most}" if most else "0",
                          met=counts["ours"] <= most)


def signature_rows(figures: Figures) -> Iterator[Row]:
    for label, counts in figures.items():
        yield Row(label, counts["ours"], target=f"at most {_VERIFICATION:,}",
                  met=counts["ours"] <= _VERIFICATION)


def rows(results: Results) -> Iterator[Row]:
    for name, group in {"cyclictest": _cyclictest, "counts": _counts, "linux": _linux,
                        "size": _size, "scale": _scale, "sealed": _sealed,
                        "cache": _cache}.items():
        if name in results:
            yield from group(results[name]["figures"])


def misses(results: Results) -> list[Row]:
    found = list(rows(results))
    for name, group in {"paths": path_rows, "pager": pager_rows,
                        "machine-mode": machine_mode_rows, "channels": channel_rows,
                        "aia": aia_rows, "signatures": signature_rows}.items():
        if name in results:
            found += group(results[name]["figures"])
    return [row for row in found if row.met is False]


def missed(results: Results) -> list[str]:
    """Those that are not known."""
    return [f"{row.label}{f' ({row.machine})' if row.machine else ''} is {row.ours}, "
            f"and its target is {row.target}"
            for row in misses(results) if row.label not in KNOWN_MISSES]
