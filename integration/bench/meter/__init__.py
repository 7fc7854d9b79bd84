# SPDX-License-Identifier: BSD-2-Clause
"""Runs a script in the services guest, and counts what each step costs in the firmware."""

import os
import re
import struct
import subprocess
import tempfile
from array import array
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Sequence

from harness.board import MIB, PAGE, Board
from harness.build import Build, symbols
from harness.config import Partition
from harness.paging import LEAF, MODES
from harness.system import System

_STEP = struct.Struct("<15Q")  # struct step in services.c
_BEGUN = 11 * 8
_MAX_STEPS = 256
_HARTS = 5  # in plugin.c
_ENTRIES = 512
_LOCK_FUNCTIONS = {"hspv_lock", "spin_lock"}


@dataclass
class Step:
    """Begins `pause` seconds of the machine's time after the one before, or with 0 at once."""

    hart: int
    operation: str  # a symbol of the guest, or an address in hex
    args: Sequence[int] = ()
    pause: float = 0.02
    # What it did, until the next step began.
    a0: int = 0
    a1: int = 0
    cause: int = 0
    holds: list["Hold"] = field(default_factory=list, repr=False)
    # By hart, the offset in the firmware of each instruction that it ran there.
    traces: list[Sequence[int]] = field(default_factory=list, repr=False)

    @property
    def instructions(self) -> list[int]:
        return [len(trace) for trace in self.traces]


@dataclass(frozen=True)
class Hold:
    """Of a lock, by where the source takes it."""

    hart: int
    address: int
    place: str  # PATH:LINE
    function: str
    instructions: int


class Pages:
    """Tables with 4 KiB pages only, in the second MiB of a guest's RAM, which they map."""

    def __init__(self, base: int, mode: str) -> None:
        self.words: dict[int, int] = {}
        number, self._levels = MODES[mode]
        self._root = self._last = base + MIB
        self.satp = number << 60 | self._root >> 12
        for page in range(base, base + 2 * MIB, PAGE):
            self.map(page, page)

    @staticmethod
    def leaf(physical: int) -> int:
        return physical >> 12 << 10 | LEAF

    def map(self, virtual: int, physical: int, flags: int = 0) -> int:
        """Returns the address of the entry."""
        table = self._root
        for level in range(self._levels - 1, 0, -1):
            slot = table + 8 * ((virtual >> 12 + 9 * level) % _ENTRIES)
            if slot not in self.words:
                self._last += PAGE
                self.words[slot] = self._last >> 2 | 1
            table = self.words[slot] >> 10 << 12
        slot = table + 8 * ((virtual >> 12) % _ENTRIES)
        self.words[slot] = self.leaf(physical) | flags
        return slot


def binutils(tool: str, *arguments: str | Path) -> str:
    return subprocess.check_output(
        [os.environ.get("CROSS_COMPILE", "riscv64-linux-gnu-") + tool, *arguments], text=True)


def _frames(elf: Path, offsets: set[int]) -> dict[int, list[tuple[str, str]]]:
    """The place and function at each offset, and those that it was inlined into."""
    frames: dict[int, list[tuple[str, str]]] = {}
    lines = iter(binutils("addr2line", "-afi", "-e", elf, *map(hex, offsets)).splitlines())
    for line in lines:
        if line.startswith("0x"):
            found = frames[int(line, 16)] = []
        else:
            found.append((next(lines).split(" (")[0], line))
    return frames


def _traces(data: bytes) -> list[Sequence[int]]:
    traces = [array("I") for _ in range(_HARTS)]
    for word in array("I", data[:len(data) // 4 * 4]):
        traces[word & 0xFF].append(word >> 8)
    return list(traces)


def _account(log: list[list[int]], traces: list[Sequence[int]], marks: dict[int, Step], elf: Path,
             base: int) -> None:
    frames = _frames(elf, {pc - base for line in log for pc in line[1:3] if 0 <= pc - base < MIB})
    step: Step | None = None
    start: list[int] = []
    held: dict[tuple[int, int], tuple[str, str, int]] = {}
    for hart, pc, jump, address, *counts in log:
        stack = frames.get(pc - base, [("", "")])
        functions = {function for _, function in stack}
        if address in marks:
            if step:
                step.traces = [trace[then:now] for trace, then, now in zip(traces, start, counts)]
            step, start = marks[address], counts
        elif functions & _LOCK_FUNCTIONS:
            place, function = next(frame for frame in stack + frames[jump - base]
                                   if frame[1] not in _LOCK_FUNCTIONS)
            # Ours is released through its second word.
            held[hart, address + 4 * ("hspv_lock" in functions)] = place, function, counts[hart]
        elif (hart, address) in held:
            place, function, taken = held.pop((hart, address))
            if step:
                step.holds.append(Hold(hart, address, place, function, counts[hart] - taken))
    if held:
        raise RuntimeError(f"locks were never released: {sorted(held.values())}")


def _through(log: Path, address: int) -> list[str]:
    """The lines up to that of a store to `address`; none until that one is whole."""
    text = log.read_text()
    found = re.search(rf" {address}( \d+){{{_HARTS}}}$\n", text, re.MULTILINE)
    return text[:found.end()].splitlines() if found else []


def measure(board: Board, build: Build, pages: dict[Partition, Pages], steps: Sequence[Step],
            source: str, stock: bool, sbi_timer: bool = False, **options: Any) -> str:
    """Fills in each step, and returns the console's text.

    A pause uses Sstc. With `sbi_timer` it uses the firmware, which adds to the step before it.
    """
    elf = build.firmware(stock=stock).image.with_suffix(".elf")
    base = board.firmware.base
    words = binutils("nm", "-S", elf).split()
    offset, size = (int(words[words.index("spin_unlock") - back], 16) for back in (3, 2))
    guest = symbols(build.guest("services"))
    steps = [*steps, Step(steps[-1].hart, "op_nothing", pause=steps[-1].pause)]
    if len(steps) >= _MAX_STEPS:
        raise RuntimeError("the script is too long for the guest")

    with tempfile.NamedTemporaryFile("r", prefix="hspv-") as log, \
            tempfile.NamedTemporaryFile(prefix="hspv-") as trace:
        plugin = (f"{build.root}/meter.so,firmware={base},end={board.firmware.end},"
                  f"unlock={base + offset},unlock-end={base + offset + size},out={log.name},"
                  f"trace={trace.name}")
        system = System(board, build, list(pages), source, stock=stock, icount=True,
                        interactive=False, dirty=False,
                        arguments=["-plugin", plugin, *options.pop("arguments", ())], **options)
        for part, tables in pages.items():
            for address, word in {part.ram.base + guest["script"]: tables.satp,
                                  part.ram.base + guest["script"] + 8: int(sbi_timer),
                                  **tables.words}.items():
                system.memory.write64(address, word)
        free = {part: part.ram.base + guest["script"] + 16 for part in pages}
        places, time = {}, 0
        for step in steps:
            (part,) = (part for part in pages if step.hart in part.harts)
            time += round(step.pause * board.timebase)
            args = [arg % (1 << 64) for arg in step.args]
            system.memory.write(free[part], _STEP.pack(
                part.ram.base + guest[step.operation] if step.operation in guest
                else int(step.operation, 16),
                step.hart, time if step.pause else 0, *args, *[0] * (12 - len(args))))
            places[free[part] + _BEGUN] = step
            free[part] += _STEP.size

        with system:
            lines = system.wait_until(lambda: _through(Path(log.name), list(places)[-1]),
                                      "the script's end")
            for address, step in places.items():
                begun, step.a0, step.a1, step.cause = struct.unpack(
                    "<4Q", system.memory.read(address, 32))
                if not begun:
                    raise RuntimeError(f"the guest never came to {step}")
        _account([list(map(int, line.split())) for line in lines], _traces(trace.read()),
                 places, elf, base)
    return system.output
