# SPDX-License-Identifier: BSD-2-Clause
"""Steps for the meter, each with its check, so that no refusal passes for a service."""

from dataclasses import dataclass
from typing import Any, Callable

from harness.board import MIB, PAGE, Board
from harness.build import Build, symbols
from harness.config import Partition, pmp_limits
from harness.control import Control

from .meter import Pages, Step, measure
from .setting import repeatable

# Properties of rt.
MANAGER = "hspv,watchdog-ms = <60000>; hspv,manages = <&peer>;"
# Two entries hold RAM and the context page, so all else traps.
MEDIATED = pmp_limits(2) + "&rt { hspv,fixed-pmp; }; &peer { hspv,fixed-pmp; };"
_ALIAS = 0x4_0000_0000


@dataclass(frozen=True)
class Part:
    """What a step costs one hart, for the row of that name."""

    name: str
    step: Step
    hart: int


class Script:
    """For two partitions. Unless it says otherwise, a step has `pause`, and is rt's first hart's.

    Options are those of measure().
    """

    def __init__(self, board: Board, build: Build, stock: bool, rt: Partition, peer: Partition,
                 paging: str, pause: float, **options: Any) -> None:
        self.board, self.build, self.stock, self.rt, self.peer = board, build, stock, rt, peer
        self.pages = {part: Pages(part.ram.base, paging) for part in (rt, peer)}
        self.symbols = {name: rt.ram.base + offset
                        for name, offset in symbols(build.guest("services")).items()}
        self.steps: list[Step] = []
        self.rows: list[Part] = []
        self.lines: list[str] = []  # that the console must show
        self._checks: list[tuple[Step, Callable[[Step], bool]]] = []
        self._pause, self._options = pause, options
        self._free = rt.ram.base + MIB // 2
        self.add("", "op_nothing", pause=1)  # by then the boot is over

    def put(self, data: bytes) -> int:
        address, self._free = self._free, self._free + len(data) + -len(data) % 8
        for at in range(0, len(data), 8):
            self.pages[self.rt].words[address + at] = int.from_bytes(data[at:at + 8], "little")
        return address

    def control(self, partition: int, register: str) -> int:
        return (self.board.firmware.end - PAGE + partition * Control.number("CONTROL_STRIDE")
                + Control.number(f"CONTROL_{register}"))

    def add(self, row: str, operation: str, *args: int, hart: int | None = None, cause: int = 0,
            pause: float | None = None) -> None:
        step = Step(self.rt.harts[0] if hart is None else hart, operation, args,
                    self._pause if pause is None else pause)
        self.steps.append(step)
        self.expect(lambda step: step.cause == cause)
        self.also(row, step.hart)

    def also(self, row: str, hart: int) -> None:
        """Counts what the last step costs `hart`."""
        if row:
            self.rows.append(Part(row, self.steps[-1], hart))

    def expect(self, check: Callable[[Step], bool]) -> None:
        self._checks.append((self.steps[-1], check))

    def gives(self, value: int) -> None:
        self.expect(lambda step: step.a1 == value)

    def call(self, row: str, call: tuple[int, int], *args: int, error: int = 0, **how: Any) -> None:
        self.add(row, "op_ecall", *args, *[0] * (6 - len(args)), call[1], call[0], **how)
        self.expect(lambda step: step.a0 == error % (1 << 64))

    def access(self, row: str, form: str, address: int, value: int = 0, **how: Any) -> None:
        part = self.peer if how.get("hart") in self.peer.harts else self.rt
        self.pages[part].map(address, address)
        self.add(row, f"op_{form}", address, value, **how)

    def misaligned_load(self, row: str) -> None:
        code, pages = self.symbols["op_misaligned_load"], self.pages[self.rt]
        self.add(row, hex(_ALIAS), self.put(bytes(range(16))) + 1, 0, pages.map(_ALIAS, code),
                 pages.leaf(code + PAGE))
        self.gives(0x0807_0605_0403_0201)

    def run(self, source: str = "") -> None:
        console = measure(self.board, self.build, self.pages, self.steps,
                          repeatable(self.board) + source, self.stock, **self._options)
        for step, check in self._checks:
            if not check(step):
                rows = [part.name for part in self.rows if part.step is step]
                raise RuntimeError(f"a step went wrong: {step} {' '.join(rows[:1])}")
        for line in self.lines:
            if line not in console:
                raise RuntimeError(f"the console does not show '{line}'")
