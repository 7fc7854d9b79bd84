# SPDX-License-Identifier: BSD-2-Clause
"""Partitions that run the link guest, and the test's side of that guest."""

import random
import re
from typing import Any, Sequence

from .board import KIB, MIB, Board, Device, Range
from .build import Build, symbols
from .config import RW, RWX, Partition, cells, settings
from .guests import Block, Probe
from .machine import PATIENCE, Machine
from .sbi import COLD_REBOOT, SHUTDOWN
from .system import System
from .tree import decompile

FIFO = KIB
SHARED = Range(0x9200_0000, 16 * KIB)


def link(name: str, first: str, second: str, properties: str = "") -> str:
    return settings(f"""{name} {{
        compatible = "hspv,link"; hspv,ends = <&{first} &{second}>; {properties} }};""")


def link_uart(probe: Probe) -> Device:
    """The first link in a probe guest's tree."""
    found = re.search(r"(serial@(\w+)) {[^}]*interrupts-extended = <\w+ (\w+)>[^}]*hspv,link",
                      decompile(probe.tree()))
    assert found
    return Device(f"/{found[1]}", Range(int(found[2], 16), 8), int(found[3], 16))


def link_partitions(board: Board) -> list[Partition]:
    """Two link guests that can restart. Only the first has a device that ticks."""
    return [Partition("a", board.harts[-1:], board.rt_ram, "link", [board.ticker],
                      image=Range(0x9300_0000, 64 * KIB)),
            Partition("b", board.harts[-2:-1], board.guest_ram[0], "link",
                      image=Range(0x9301_0000, 64 * KIB))]


class End(Block):
    """The link guest of one partition."""

    _STATUS = ("outbox", "inbox", "ring", "ring_size", "ring_side", "nap", "to_send", "stalled",
               "disabled", "masked", "hold", "reset", "starts", "turns", "tree", "sent",
               "received", "carrier", "carrier_losses", "interrupts", "ticks", "held",
               "unexpected", "doorbells", "peer_restarts")

    def __init__(self, machine: Machine, build: Build, part: Partition) -> None:
        super().__init__(machine, part.ram.base + symbols(build.guest("link"))["status"],
                         self._STATUS)
        self.machine = machine
        self.name = part.name
        self.hart = part.harts[0]
        self["outbox"] = part.ram.base + MIB
        self["inbox"] = part.ram.base + 4 * MIB
        self["nap"] = machine.board.timebase // 200
        self._random = random.Random(part.name)

    def wait_for(self, name: str, goal: int, timeout: float = PATIENCE) -> None:
        self.machine.wait_until(lambda: self[name] >= goal,
                                f"{name} to reach {goal} in {self.name}", timeout)

    def wait_for_more(self, name: str, count: int) -> None:
        self.wait_for(name, self[name] + count)

    def wait_for_carrier(self, present: bool) -> None:
        self.machine.wait_until(lambda: self["carrier"] == present,
                                f"carrier to be {present} in {self.name}")

    def set(self, name: str, value: int) -> None:
        """Returns when the guest has acted on it."""
        self[name] = value
        self.wait_for_more("turns", 2)

    def send(self, data: bytes) -> None:
        self.machine.memory.write(self["outbox"] + self["to_send"], data)
        self["to_send"] += len(data)

    def send_noise(self, size: int) -> bytes:
        data = self._random.randbytes(size)
        self.send(data)
        return data

    def inbox(self, start: int = 0) -> bytes:
        return self.machine.memory.read(self["inbox"] + start, self["received"] - start)

    def expect(self, data: bytes, start: int, timeout: float = PATIENCE) -> None:
        """Asserts that `data`, and no more, arrives after the first `start` bytes."""
        self.wait_for("received", start + len(data), timeout)
        intact = self.inbox(start) == data
        assert intact, f"{self.name} received something else"
        assert not self["unexpected"]

    def reboot(self) -> None:
        starts = self["starts"]
        self["reset"] = 1 + COLD_REBOOT
        self.wait_for("starts", starts + 1)

    def shut_down(self) -> None:
        self["reset"] = 1 + SHUTDOWN
        self.machine.find(rf"\[hspv\] {self.name}: halted")


class Linked(System):
    """Each partition whose guest is "link" is in `ends`.

    With `ring`, the two of them share a region and move their data through it.
    """

    def __init__(self, board: Board, build: Build, partitions: Sequence[Partition], source: str,
                 ring: bool = False, **options: Any) -> None:
        parts = [part for part in partitions if part.guest == "link"]
        if ring:
            source += settings(f"""shared: shared {{
                compatible = "opensbi,domain,memregion"; hspv,shared;
                base = {cells(SHARED.base)}; hspv,size = {cells(SHARED.size)}; }};""")
            for part in parts:
                source += f"&{part.name} {{ regions = <&{part.name}_0 {RWX} &shared {RW}>; }};"
        super().__init__(board, build, partitions, source, interactive=False, **options)
        self.ends = [End(self, build, part) for part in parts]
        for side, end in enumerate(self.ends if ring else []):
            end["ring"], end["ring_size"], end["ring_side"] = SHARED.base, SHARED.size, side

    def wait_for_guests(self) -> None:
        for end in self.ends:
            end.wait_for("starts", 1)
            end.wait_for_carrier(True)

    def exchange(self, size: int, timeout: float = PATIENCE) -> None:
        """Asserts that `size` bytes arrive intact, both ways at once."""
        starts = [end["received"] for end in self.ends]
        sent = [end.send_noise(size) for end in self.ends]
        for end, start, data in zip(self.ends, starts, reversed(sent)):
            end.expect(data, start, timeout)
