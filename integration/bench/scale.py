# SPDX-License-Identifier: BSD-2-Clause
"""What planning costs in the firmware as the machine grows.

The count runs from the call of hspv_plan_make() to its return, diagnostics
included. The bytes are the arena's. QEMU counts for all harts together, and the
others would spin meanwhile, so they sleep from reset on and the planner takes
their PMP to be like hart 0's.

Every partition's tree holds every CPU node, so memory grows with harts times partitions.
"""

import contextlib
from dataclasses import dataclass, replace
from typing import Callable, Iterator

from harness.board import MIB, PAGE, VIRT, Board, Device, Range
from harness.build import Build, firmware_symbol
from harness.config import Partition, cold_boot, configuration, settings
from harness.debugger import Debugger
from harness.machine import IDLE_LOOP, Machine

_RA, _A0, _A2 = 1, 10, 12
ARENA_USED = 16  # the offset in struct hspv_arena
ACCEPTED = 0
_DEVICES = 0x0400_0000  # virt's platform bus, where nothing is plugged in
_RAM = 0x9000_0000
_FIRST_SOURCE = 40


@dataclass(frozen=True)
class Case:
    """QEMU's virt with more devices. Half are listed, and the rest are the remainder's."""

    devices: int
    harts: int = 4
    partitions: int = 2
    firmware_size: int = 2 * MIB

    @property
    def board(self) -> Board:
        return replace(VIRT, hart_count=self.harts, harts=tuple(range(self.harts)))

    def entry(self, partition: int) -> int:
        return _RAM + 16 * MIB * partition

    @property
    def source(self) -> str:
        nodes, listed = "", [list[Device]() for _ in range(self.partitions)]
        for index in range(self.devices):
            owner = index % 2 and 1 + index // 2 % (self.partitions - 1)
            base = _DEVICES + PAGE * index
            nodes += f"""device@{base:x} {{
                compatible = "hspv,bench-device"; reg = <0 {base:#x} 0 {PAGE:#x}>;
                interrupt-parent = <&{{{VIRT.plic.path}}}>;
                interrupts = <{_FIRST_SOURCE + owner}>; }};\n"""
            if owner:
                listed[owner].append(Device(f"/soc/device@{base:x}", Range(base, PAGE)))
        each = self.harts // self.partitions
        parts = [Partition(f"p{n}", range(n * each, (n + 1) * each),
                           Range(self.entry(n), 16 * MIB), devices=listed[n], remainder=not n,
                           properties=f"next-addr = <0 {self.entry(n):#x}>;")
                 for n in range(self.partitions)]
        return (f"&{{/soc}} {{ {nodes} }};\n" + configuration(self.board, parts)
                + settings(f"hspv,firmware-size = <{self.firmware_size:#x}>;")
                + cold_boot(self.board, 0))


LARGEST = "64 harts in 16 partitions"
CASES = {
    "100 devices": Case(100),
    "1,000 devices": Case(1000),
    "16 harts in 4 partitions": Case(100, 16, 4),
    LARGEST: Case(100, 64, 16, 4 * MIB),
}


def _planner(build: Build) -> int:
    return VIRT.firmware.base + firmware_symbol(build, "hspv_plan_make")


@contextlib.contextmanager
def _stopped_at(address: int, build: Build, case: Case) -> Iterator[tuple[Machine, Debugger]]:
    arguments = ["-S"]
    for hart in case.board.harts[1:]:
        arguments += ["-device", f"loader,addr={_RAM:#x},cpu-num={hart}"]
    machine = Machine(case.board, build.firmware().image, case.source, icount=True, dirty=False,
                      interactive=False, arguments=arguments)
    machine.memory.write(_RAM, IDLE_LOOP)
    with machine, machine.wait_for_debugger() as debugger:
        debugger.run_to(address)
        yield machine, debugger


def measure(build: Build, case: Case) -> dict[str, int]:
    # Two runs, which are alike: under icount QEMU may hang when it resumes from a breakpoint.
    with _stopped_at(_planner(build), build, case) as (machine, debugger):
        back, used = debugger.register(0, _RA), debugger.register(0, _A2) + ARENA_USED
        instructions, size = debugger.csr(0, "minstret"), machine.memory.read64(used)
    with _stopped_at(back, build, case) as (machine, debugger):
        if debugger.register(0, _A0) != ACCEPTED:
            raise RuntimeError(f"the firmware refuses {case}")
        return {"instructions": debugger.csr(0, "minstret") - instructions,
                "bytes": machine.memory.read64(used) - size}


def run(build: Build, progress: Callable[[str], None]) -> dict[str, dict[str, int]]:
    results = {}
    for name, case in CASES.items():
        progress(f"planning {name}")
        results[name] = measure(build, case)
    return results
