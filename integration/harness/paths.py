# SPDX-License-Identifier: BSD-2-Clause
"""Runs the paths guest on the firmware with its fast paths, and on the one without."""

import struct
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Callable, Sequence, TypeVar

import pytest

from . import sbi
from .board import SIFIVE_U, VIRT, VIRT_MAX, Board
from .build import Build, plain_build
from .config import Partition
from .execution import ExecutionLog
from .guests import FOREVER, Block, Probe
from .system import System

T = TypeVar("T")
Step = tuple[str, Sequence[int]]  # an operation and its arguments

SOFTWARE, TIMER = 0x2, 0x20  # in sip
IDLE_WATCHDOG = "hspv,watchdog-ms = <600000>;"
FENCES = (sbi.REMOTE_FENCE_I, sbi.REMOTE_SFENCE, sbi.REMOTE_SFENCE_ASID)


@dataclass(frozen=True)
class Harts:
    """A kind of hart, on a board that has it."""

    name: str
    board: Board
    sstc: bool = False  # and a time CSR
    hypervisor: bool = False  # and Smdbltrp
    release: str = ""  # of OpenSBI, if not the default; no other has a plain build

    def __str__(self) -> str:
        return self.name

    def fast(self, root: Path) -> Build:
        return Build(root, self.release) if self.release else Build(root)


_NO_TIMER = ",sstc=false,zicntr=false"
U54 = Harts("u54", SIFIVE_U)
U54_ON_1_6 = replace(U54, name="u54-1.6", release="1.6")
NO_SSTC = Harts("no-sstc", replace(VIRT, cpu=VIRT.cpu + _NO_TIMER))
SSTC = Harts("sstc", VIRT, sstc=True)
MAX = Harts("max", VIRT_MAX, sstc=True, hypervisor=True)
MAX_NO_SSTC = Harts("max-no-sstc", replace(VIRT, cpu=VIRT_MAX.cpu + _NO_TIMER), hypervisor=True)


def on_harts(*kinds: Harts) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("harts", kinds, ids=str)


def paths_partition(board: Board, count: int = 3, **changes: Any) -> Partition:
    return replace(Partition("paths", board.harts[:count], board.guest_ram[-1], "paths",
                             board.spare_devices[:1]), **changes)


def neighbour_partition(board: Board, **changes: Any) -> Partition:
    return replace(Partition("neighbour", board.harts[-1:], board.rt_ram, "paths"), **changes)


def agree(harts: Harts, root: Path, script: Callable[..., T],
          partitions: Sequence[Partition], source: str = "",
          log: type[ExecutionLog] | None = None, naps: bool = True, **options: Any) -> T:
    """Asserts that `script` passes on both firmwares, and returns the same.

    With a `log`, the script gets one of that kind as its second argument. Without `naps`
    an idle hart spins, so it makes no call and lets no time pass.
    """
    results = []
    for build in [harts.fast(root)] + ([] if harts.release else [plain_build(root)]):
        print(f"On {build.firmware().image}")
        logs = [log(harts.board, build, partitions[0])] if log else []
        system = System(harts.board, build, partitions, source, interactive=False, **options,
                        **(logs[0].options if logs else {}))
        for probe in [] if naps else system.probes.values():
            probe.mailbox["nap"] = 0
        with system:
            system.wait_for_guests()
            results.append(script(system, *(each.open(system) for each in logs)))
    assert results[0] == results[-1], f"fast: {results[0]}\nplain: {results[-1]}"
    return results[0]


def start_all(system: System) -> list[Probe]:
    """Starts the first partition's other harts. Returns all of them."""
    first, *others = probes = [system.probes[hart] for hart in system.partitions[0].harts]
    for other in others:
        first.start(other)
    return probes


def wait_for_status(probe: Probe, other: Probe, status: int) -> None:
    probe.machine.wait_until(lambda: probe.ecall(sbi.HART_STATUS, other.hart).a1 == status,
                             f"hart {other.hart} to have the status {status}")


def mask_of(probes: Sequence[Probe]) -> int:
    return sum(1 << probe.hart for probe in probes)


def ecall(call: tuple[int, int], *args: int) -> Step:
    return "op_marked_ecall", (*args, *[0] * (6 - len(args)), call[1], call[0])


def begin_steps(probe: Probe, steps: Sequence[Step]) -> None:
    probe.begin("op_steps", probe.put(b"".join(
        struct.pack("<9Q16x", probe.symbols[name], *(arg & FOREVER for arg in args),
                    *[0] * (8 - len(args))) for name, args in steps)), len(steps))


def finish_steps(probe: Probe) -> list[tuple[int, int]]:
    """Each step's a0, with its sign, and a1."""
    assert not probe.finish().traps
    steps = probe.machine.memory.read(probe.scratch, 88 * probe.mailbox["arg1"])
    return [(a0, a1) for a0, a1 in struct.iter_unpack("<72xqQ", steps)]


def run_steps(probe: Probe, steps: Sequence[Step]) -> list[tuple[int, int]]:
    begin_steps(probe, steps)
    return finish_steps(probe)


def interrupted(probes: Sequence[Probe]) -> list[int]:
    """The harts that have a software interrupt pending, which this clears."""
    for probe in probes:
        probe.begin("op_settled_sip", SOFTWARE)
    return [probe.hart for probe in probes if probe.finish().a1]


class Tally(Block):
    """A hart's counts in guests/paths/storm.c, which this clears."""

    _NAMES = ("sent", "done", "events", "unsent_events", "errors", "stale", "visits")

    def __init__(self, probe: Probe) -> None:
        super().__init__(probe.machine, probe.symbols["storm"] + 8 * len(self._NAMES) * probe.hart,
                         self._NAMES)
        for name in self._NAMES:
            self[name] = 0
