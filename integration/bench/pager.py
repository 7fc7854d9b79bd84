# SPDX-License-Identifier: BSD-2-Clause
"""Exact counts of the secure pager, from the guest in guests/pager-bench.

It pages 768 KiB through plain RAM, with its code, stacks and handler pinned.

- A clean or dirty fault is the worst of 100 accesses that evict such a page, and includes a whole
  turn of the clock. The baseline copies and hashes a page with the firmware's code, once or twice.
- A soft fault is the first store to a page in a frame, or the first access after the clock passed.
- For the latency during a fault, the alarm moves through a dirty fault in steps of 199
  instructions, so the true worst may lie between two. In the paper it was a whole fault, about 1.2
  ms.
- Sort is an in-place quicksort of 102,400 random words. Its outer passes scan the whole array, so
  it pays as soon as any page does not fit.
- Sweep sums the working set twice, after an uncounted pass, and every page takes a clean fault.
  Writing, or less work on each page, would raise the ratio.
"""

from harness.board import MIB, PAGE, Range
from harness.build import Build, symbols
from harness.config import RW, Partition, cells, configuration
from harness.guests import Block
from harness.machine import Machine

from .setting import BOARD, RT, SOURCE, Figures, Progress

PAGES = 100  # of the working set, so that a frame is one percent
FRAMES = (100, 98, 95, 89, 82, 76, 75)
FITS = "all pages fit"
WORKLOADS = ("sort", "sweep")
_FAULTING_FRAMES = 76
_STEP = 199  # instructions between arrivals; a prime, so as not to keep time with the pager
_NOPS = 100

_DATA = Range(RT.ram.base, 128 * PAGE)  # more than the working set, or all would be pinned
_GUEST = Range(_DATA.end, 0x40000)  # up to its status
_PAGED = Range(_DATA.base, _DATA.size + _GUEST.size)
_UNPAGED = Range(_PAGED.end, MIB)
_TRUSTED = RT.ram.base + 8 * MIB
# Mirrors struct status in pager_bench.c.
_FIELDS = ("data", "pages", "rtc", "source", "priority", "enable", "threshold", "claim", "step",
           "calibration", "sweep", "sort", "idle_latency", "bare", "least_clean", "clean",
           "least_dirty", "dirty", "least_soft", "soft", "busy_latency", "arrivals",
           "arrivals_within", "errors", "done")


def share(frames: int) -> str:
    return f"{100 * frames // PAGES}%"


def _source(trusted: int) -> str:
    """With no bytes of trusted memory, the partition is not paged."""
    part = Partition("rt", RT.harts, _PAGED, devices=RT.devices, regions=[(_UNPAGED, RW)],
                     properties=f"next-addr = {cells(_GUEST.base)};")
    source = configuration(BOARD, [part]) + BOARD.source + SOURCE
    if not trusted:
        return source
    regions = "".join(
        f"""{name}: {name} {{ compatible = "opensbi,domain,memregion";
            base = {cells(area.base)}; hspv,size = {cells(area.size)}; }};"""
        for name, area in (("trusted", Range(_TRUSTED, trusted)), ("pinned", _GUEST)))
    return source + f"""&{{/chosen/opensbi-domains}} {{ {regions} }};
        &rt {{ hspv,paged = <&rt_0 &trusted>; hspv,pinned = <&pinned>; }};"""


def _boot(build: Build, trusted: int, step: int = 0) -> dict[str, int]:
    guest = build.guest("pager-bench")
    machine = Machine(BOARD, build.firmware().image, _source(trusted), images={_GUEST.base: guest},
                      dirty=False,
                      icount=True, interactive=False)
    status = Block(machine, _GUEST.base + symbols(guest)["status"], _FIELDS)
    plic, irq = BOARD.plic, BOARD.ticker.source
    context = plic.s_context[RT.harts[0]]
    for name, value in {"data": _DATA.base, "pages": PAGES, "rtc": BOARD.ticker.window.base,
                        "source": irq, "priority": plic.priority(irq),
                        "enable": plic.enable(context, irq), "threshold": plic.threshold(context),
                        "claim": plic.claim(context), "step": step}.items():
        status[name] = value

    with machine:
        machine.wait_until(lambda: status["done"] or "hspv: error" in machine.output,
                           "the guest's counts")
        counts = {name: status[name] for name in _FIELDS}
        if counts["errors"] or not counts["done"]:
            raise RuntimeError("the guest did not run, or its results are wrong")
        if counts["calibration"] != _NOPS:
            raise RuntimeError(f"{_NOPS} instructions were counted as {counts['calibration']}")
        if trusted:
            report = machine.find(r"through (\d+) frames at (\w+)\n")
            counts["free_frames"] = int(report[1]) - _GUEST.size // PAGE
            counts["overhead"] = int(report[2], 16) - _TRUSTED  # tables and hashes
    return counts


def _faults(counts: dict[str, int], unpaged: dict[str, int]) -> Figures:
    bare = counts["bare"]
    if not (1 < counts["least_soft"] <= counts["soft"] < bare / 2 < counts["least_clean"]
            <= counts["clean"] < counts["least_dirty"]):
        raise RuntimeError(f"not every access took the fault that it was meant to: {counts}")
    if not counts["least_dirty"] // _STEP - 1 <= counts["arrivals_within"] < counts["arrivals"]:
        raise RuntimeError("the interrupts' arrivals did not cover a whole fault")
    return {"clean_fault": {"ours": counts["clean"], "bare": bare},
            "dirty_fault": {"ours": counts["dirty"], "bare": 2 * bare},
            "soft_fault": {"ours": counts["soft"]},
            "idle_latency": {"ours": counts["idle_latency"], "unpaged": unpaged["idle_latency"]},
            "busy_latency": {"ours": counts["busy_latency"]}}


def run(build: Build, progress: Progress) -> Figures:
    """Measure -> the paged count, and what it is compared with."""
    progress("unpaged, and with room for every page")
    unpaged = _boot(build, 0)
    runs = {FITS: _boot(build, MIB)}
    for frames in FRAMES:
        progress(f"frames for {share(frames)} of the working set")
        counts = _boot(build, runs[FITS]["overhead"] + _GUEST.size + frames * PAGE,
                       _STEP if frames == _FAULTING_FRAMES else 0)
        if counts["free_frames"] != frames:
            raise RuntimeError(f"the pager has {counts['free_frames']} frames, not {frames}")
        runs[share(frames)] = counts
    return _faults(runs[share(_FAULTING_FRAMES)], unpaged) | {
        f"{workload}, {name}": {"ours": counts[workload], "unpaged": unpaged[workload]}
        for workload in WORKLOADS for name, counts in runs.items()}
