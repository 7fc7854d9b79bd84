# SPDX-License-Identifier: BSD-2-Clause
"""What an M-mode kernel's operations cost in a partition, and on the bare machine.

Run as a program, this module lists each trap.

The kernel's trap handler has FreeRTOS's shape: it reads mstatus, mcause and mepc, writes mepc and
mstatus, and runs mret. A tick switches tasks. A store to another hart's msip or to half of mtimecmp
has no row; it takes the plain path, at about 600 instructions.
"""

import re
from dataclasses import dataclass, field, replace
from pathlib import Path

from harness.board import VIRT
from harness.build import Build, current_build, symbols
from harness.machine import Machine
from harness.system import System
from harness.unchanged import EMULATED, LINK_ADDRESS, PATCHED, Program

from .meter import binutils
from .paths import key
from .setting import Figures, Progress, repeatable

WAYS = EMULATED, PATCHED
CRITICAL, YIELD, TICK = "Critical section", "Yield to another task", "Tick"
CLAIM, LONGEST = "Device interrupt, to its claim", "Longest trap of those above"
_NO_SSTC = "Tick, no Sstc"
_VECTOR = "Write of `mtvec`"  # It is rare, and rewrites the guest's trap stubs.
# Labels of guests/kernel/bench.c, and whether the count waits for an interrupt after the first.
_SPANS = {
    CRITICAL: ("before_critical", "before_nesting", False),
    "... that saves `mstatus`": ("before_nesting", "before_others", False),
    YIELD: ("before_yield", "switched", False),
    TICK: ("before_tick", "switched", True),
    CLAIM: ("before_alarm", "claimed", True),
    "... and back": ("before_alarm", "after_alarm", True),
    "Seven accesses to other CSRs": ("before_others", "before_vector", False),
    "Store to its own `msip`": ("before_msip", "before_yield", False),
    _VECTOR: ("before_vector", "before_msip", False),
}
_GUEST = "kernel-bench"
# A block's flags have the privilege in these bits. Addresses would not do: the guest's code and
# the firmware's have the same ones.
_PRIVILEGE_SHIFT, _MACHINE = 22, 3
_FORMAT = "cannot tell the firmware from the guest in the log of this QEMU"
_LINE = re.compile(r"^Trace \d+: \w+ \[\w+/(\w+)/(\w+)/|^(Stopped|cpu_io_recompile)|"
                   r"async:(\d), .*epc:0x(\w+), .*desc=(\S+)", re.MULTILINE)


@dataclass
class Event:
    """An instruction of the guest, or a trap."""

    pc: int
    trap: str = ""  # QEMU's name for it
    interrupt: bool = False
    firmware: list[int] = field(default_factory=list)  # the instructions that a trap ran there


def _events(log: str, bare: bool) -> list[Event]:
    events: list[Event] = []
    for pc, flags, undone, interrupt, epc, trap in _LINE.findall(log):
        if trap:
            events.append(Event(int(epc, 16), trap, interrupt == "1"))
        elif undone:  # QEMU logged the instruction, and will run it later.
            (events[-1].firmware or events).pop()
        elif bare or (int(flags, 16) >> _PRIVILEGE_SHIFT) % 4 != _MACHINE:
            events.append(Event(int(pc, 16)))
        elif events and events[-1].trap:
            events[-1].firmware.append(int(pc, 16))
        else:
            raise RuntimeError(_FORMAT)
    if not bare and not any(event.firmware for event in events):
        raise RuntimeError(_FORMAT)
    return events


def _span(events: list[Event], first: int, last: int, from_interrupt: bool) -> list[Event]:
    def find(pc: int, start: int) -> int:
        return next(at for at in range(start, len(events))
                    if events[at].pc == pc and not events[at].trap)

    try:
        start = find(first, 0)
        if from_interrupt:
            start = next(at for at in range(start, len(events)) if events[at].interrupt)
        return events[start:find(last, start)]
    except StopIteration:
        raise RuntimeError(f"the kernel did not go from {first:#x} to {last:#x}") from None


def _log(machine: Machine, image: Path, base: int) -> str:
    """Of each instruction in the kernel's second round. The first has patched all that it can."""
    warm, go, finished, errors = (EMULATED.address(image, base, name)
                                  for name in ("warm", "go", "finished", "errors"))
    with machine:
        machine.wait_until(lambda: machine.memory.read64(warm), "the kernel's first round")
        with machine.debugger() as debugger:
            debugger.monitor("one-insn-per-tb on")
            debugger.monitor("log exec,int,nochain")
            machine.memory.write64(go, 1)
        machine.wait_until(lambda: machine.memory.read64(finished), "the kernel's second round")
        if machine.memory.read64(errors):
            raise RuntimeError("some of the kernel's operations went wrong")
        return machine.log.read_text()


def spans(build: Build, way: Program | None, cpu_options: str = "") -> dict[str, list[Event]]:
    """With no `way`, on the bare machine."""
    image = build.guest(_GUEST)
    if way:
        rt = replace(way.partition(VIRT, VIRT.harts[-1:], []), guest=_GUEST, image=None)
        base = rt.ram.base
        machine: Machine = System(VIRT, build, [rt], repeatable(VIRT), cpu_options=cpu_options,
                                  icount=True, log=["unimp"], interactive=False, dirty=False)
    else:
        base = LINK_ADDRESS
        machine = Machine(VIRT, image, cpu_options=cpu_options, icount=True, log=["unimp"],
                          interactive=False, dirty=False)
    events, labels = _events(_log(machine, image, base), not way), symbols(image)
    return {name: _span(events, labels[first], labels[last], from_interrupt)
            for name, (first, last, from_interrupt) in _SPANS.items()}


def _instructions(span: list[Event]) -> int:
    return sum(len(event.firmware) if event.trap else 1 for event in span)


def _with_tick_without_sstc(build: Build, way: Program | None) -> dict[str, list[Event]]:
    return spans(build, way) | {_NO_SSTC: spans(build, way, "sstc=off")[TICK]}


def run(build: Build, progress: Progress) -> Figures:
    """Way and operation -> instructions, its traps into the firmware, and the bare machine's."""
    progress("the bare machine")
    bare = spans(build, None)
    bare[_NO_SSTC] = bare[TICK]
    figures: Figures = {}
    for way in WAYS:
        progress(str(way))
        found = _with_tick_without_sstc(build, way)
        rows = {name: {"ours": _instructions(span), "bare": _instructions(bare[name]),
                       "traps": sum(bool(event.firmware) for event in span)}
                for name, span in found.items()}
        rare = {_VECTOR: rows.pop(_VECTOR)}
        rows[LONGEST] = {"ours": max(len(event.firmware) for name in rows for event in found[name])}
        figures |= {key(way.name, name): counts for name, counts in (rows | rare).items()}
    return figures


def main() -> None:
    build = current_build()
    listing = binutils("objdump", "-d", "--no-show-raw-insn",
                       build.guest(_GUEST).with_suffix(".elf"))
    code = {int(pc, 16): " ".join(text.split())
            for pc, text in re.findall(r"^ *(\w+):\t(.*)", listing, re.MULTILINE)}
    for way in WAYS:
        for name, span in _with_tick_without_sstc(build, way).items():
            print(f"{key(way.name, name)}: {_instructions(span)}")
            for event in span:
                if event.firmware:
                    print(f"{len(event.firmware):8}",
                          event.trap if event.interrupt else code[event.pc])


if __name__ == "__main__":
    main()
