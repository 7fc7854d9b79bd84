# SPDX-License-Identifier: BSD-2-Clause
"""Holds the real-time hart to its own traps while the other harts are under load."""

from collections import Counter
from typing import Any, Callable

from .board import Board
from .build import Build, symbols
from .config import Partition
from .guests import Block
from .machine import Machine
from .system import System, rt_partition

TICKS = 10  # that the real-time hart must take during each load


def start_beside_rt(boot: Callable[..., System], board: Board, *partitions: Partition,
                    source: str = "", **options: Any) -> System:
    """From here on rt has no reason of its own to enter the firmware."""
    system = boot([*partitions, rt_partition(board)], source, log_traps=True, **options)
    system.find(r"^\[rt\] ")
    system.rt.silence()
    system.quiet_since = system.traps.mark()
    return system


def assert_rt_noticed_nothing(system: System) -> None:
    system.rt.assert_undisturbed()
    traps = system.traps.since(system.quiet_since, system.board.harts[-1])
    assert any(trap.device_interrupt for trap in traps)
    assert [trap for trap in traps if trap.enters_firmware] == []


def feeder_status(machine: Machine, build: Build, base: int) -> Block:
    """Of the feeder guest that is loaded at `base`."""
    return Block(machine, base + symbols(build.guest("feeder"))["status"],
                 ("watchdog", "interrupts", "unexpected_traps"))


class Witness:
    """Accounts for every trap of the board's last hart from now on, with no gap between loads.

    `status` is that of the hart's guest. Its only calls on the firmware are stores to `feeds`.
    """

    def __init__(self, machine: Machine, status: Block, feeds: int | None = None) -> None:
        self.machine = machine
        self.hart = machine.board.harts[-1]
        self._status = status
        self._feeds = feeds
        self._unchecked = machine.traps.mark()

    def wait_for_ticks(self, count: int = TICKS) -> None:
        goal = self._status["interrupts"] + count
        self.machine.wait_until(lambda: self._status["interrupts"] >= goal,
                                f"{count} more interrupts on hart {self.hart}")

    def take(self) -> Counter[str]:
        """The hart's traps since the last call, by QEMU's name; a feed is "feed"."""
        mark, self._unchecked = self._unchecked, self.machine.traps.mark()
        return Counter("feed" if (trap.name, trap.tval) == ("fault_store", self._feeds)
                       else trap.name for trap in self.machine.traps.since(mark, self.hart))

    def endure(self, name: str, load: Callable[[], object], **least: int) -> None:
        """Repeats `load` until the other harts have taken the `least` traps of each name."""
        log = self.machine.traps
        noise: Counter[str] = Counter()
        own: Counter[str] = Counter()
        ticks = 0

        def enough() -> bool:
            nonlocal ticks
            mark, before = log.mark(), self._status["interrupts"]
            load()
            ticks += self._status["interrupts"] - before
            for (hart, trap), count in log.count(mark).items():
                if hart != self.hart:
                    noise[trap] += count
            # What the load's last step has sent arrives before the next tick but one.
            self.wait_for_ticks(2)
            own.update(self.take())
            assert set(own) <= {"s_external", "feed"}, f"{name}: hart {self.hart} took {own}"
            return ticks >= TICKS and all(noise[trap] >= count for trap, count in least.items())

        try:
            self.machine.wait_until(enough, f"{name} to cause {least}", timeout=180)
        finally:
            print(f"{name}: hart {self.hart} took {dict(own)}, the others {dict(noise)}")
        assert own["s_external"] >= TICKS, f"{name}: the log misses hart {self.hart}"
        assert not self._status["unexpected_traps"], f"{name}: a foreign interrupt arrived"
