# SPDX-License-Identifier: BSD-2-Clause
"""What the firmware has run, from QEMU's log of the code at chosen addresses."""

import functools
import os
import re
import subprocess
from dataclasses import dataclass, field
from enum import IntEnum
from pathlib import Path
from typing import Any, Iterable, Self

from .board import Board
from .build import Build, firmware_symbol, symbols
from .config import Partition
from .machine import Machine
from .traps import Trap, TrapLog


class ExecutionLog:
    """`options` are for the machine, and `take` reads what is new."""

    options: dict[str, Any]

    def __init__(self, board: Board, build: Build, partition: Partition) -> None:
        self._symbols = {name: partition.ram.base + offset
                         for name, offset in symbols(build.guest(partition.guest)).items()}

    def _watch(self, addresses: Iterable[int], items: list[str]) -> None:
        self.options = {"log": [*items, "nochain"], "arguments": [
            "-dfilter", ",".join(f"{address:#x}+1" for address in addresses)]}

    def open(self, machine: Machine) -> Self:
        self._file, self._mark = machine.log, machine.traps.mark()
        return self

    def _take(self) -> bytes:
        with self._file.open("rb") as log:
            log.seek(self._mark)
            text = log.read()
        text = text[:text.rfind(b"\n") + 1]
        self._mark += len(text)
        return text


class Route(IntEnum):
    """How far a trap went."""

    ENTRY = 0  # The trap entry finished it.
    LOCATED = 1  # The entry translated its address, and the library emulated the access.
    PLAIN = 2


class Routes(ExecutionLog):
    """Tells the traps that went on to the plain path from those that a fast path finished."""

    _HANDLERS = {"hspv_shortcut_access": Route.LOCATED, "hspv_hart_trap": Route.PLAIN,
                 "hspv_hart_ecall": Route.PLAIN, "hspv_hart_access_fault": Route.PLAIN}

    def __init__(self, board: Board, build: Build, partition: Partition) -> None:
        super().__init__(board, build, partition)
        self._routes = {board.firmware.base + firmware_symbol(build, name): route
                        for name, route in self._HANDLERS.items()}
        self._watch(self._routes, ["int", "exec"])

    def take(self) -> list[tuple[Trap, Route]]:
        traps: list[tuple[Trap, Route]] = []
        latest: dict[int, int] = {}  # by hart
        for line in self._take().splitlines(keepends=True):
            for trap in TrapLog.parse(line):
                latest[trap.hart] = len(traps)
                traps.append((trap, Route.ENTRY))
            found = re.match(rb"Trace (\d+): \w+ \[\w+/(\w+)/", line)
            if found and (index := latest.get(int(found[1]))) is not None:
                trap, route = traps[index]
                traps[index] = trap, max(route, self._routes[int(found[2], 16)])
        return traps


@dataclass(frozen=True)
class Fence:
    """An instruction. None stands for x0, which means all."""

    hart: int
    of_instructions: bool
    address: int | None
    asid: int | None


@dataclass
class Call:
    """One of op_marked_ecall, with the fences that any hart ran before it returned."""

    hart: int
    args: list[int]  # a0 to a7
    fences: list[Fence] = field(default_factory=list)


@functools.cache
def _fence_instructions(elf: Path) -> dict[int, int]:
    objdump = os.environ.get("CROSS_COMPILE", "riscv64-linux-gnu-") + "objdump"
    listing = subprocess.check_output([objdump, "-d", elf], text=True)
    return {int(offset, 16): int(word, 16) for offset, word in re.findall(
        r"^ *(\w+):\t(\w{8}) +\t(?:sfence\.vma|fence\.i)\b", listing, re.MULTILINE)}


class Fences(ExecutionLog):
    """The firmware's fences, with their operands: QEMU's TLB forgets everything at each one."""

    def __init__(self, board: Board, build: Build, partition: Partition) -> None:
        super().__init__(board, build, partition)
        self._words = {board.firmware.base + offset: word for offset, word in
                       _fence_instructions(build.firmware().image.with_suffix(".elf")).items()}
        self._begin, self._end = self._symbols["op_marked_ecall"], self._symbols["marked_return"]
        self._watch([*self._words, self._begin, self._end], ["cpu"])

    def open(self, machine: Machine) -> Self:
        """The log shows only the first instruction of a block. Short blocks would slow the boot."""
        with machine.debugger() as debugger:
            debugger.monitor("one-insn-per-tb on")
        return super().open(machine)

    def take(self) -> list[Call]:
        """An interrupt makes QEMU log an instruction twice. The shorter call counts."""
        calls: list[Call] = []
        running: dict[int, Call] = {}
        for dump in re.finditer(rb" pc +(\w+)\n mhartid +(\w+)\n.*?( x0/.*?x31/t6 +\w+\n)",
                                self._take(), re.DOTALL):
            pc, hart = int(dump[1], 16), int(dump[2], 16)
            x = [int(word, 16) for word in dump[3].split()[1::2]]
            if pc == self._begin:
                running[hart] = Call(hart, x[10:18])
            elif pc == self._end:
                calls += [running.pop(hart)] if hart in running else []
            else:
                word = self._words[pc]
                address, asid = (x[n] if n else None for n in (word >> 15 & 31, word >> 20 & 31))
                for call in running.values():
                    call.fences.append(Fence(hart, word & 0x7F == 0x0F, address, asid))
        return calls
