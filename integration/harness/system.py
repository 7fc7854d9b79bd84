# SPDX-License-Identifier: BSD-2-Clause
"""A machine together with its partitions and their bare-metal guests."""

import re
from dataclasses import replace
from functools import partial
from typing import Any, Sequence

from . import dirt
from .board import KIB, MIB, Board, Range
from .build import Build
from .config import Partition, cells, configuration
from .guests import Probe, RealTime
from .machine import Machine
from .tree import build_tree, seal_tree


def rt_partition(board: Board, **changes: Any) -> Partition:
    """The real-time guest, as in the board's example."""
    return replace(Partition("rt", board.harts[-1:], board.rt_ram, "rt",
                             [board.ticker]), **changes)


def probe_partition(board: Board, **changes: Any) -> Partition:
    """A probe guest with two harts and a device."""
    return replace(Partition("probe", board.harts[:2], board.guest_ram[-1],
                             devices=board.spare_devices[:1]), **changes)


def remainder_partition(board: Board, **changes: Any) -> Partition:
    """A probe guest in the place that Linux has in the board's example."""
    ram = Range(board.entry, board.guest_ram[0].base - board.entry)
    part = replace(Partition("linux", board.harts[:-1], ram, remainder=True), **changes)
    if board.entry == board.payload:
        return part
    return replace(part, properties=f"next-addr = {cells(board.entry)}; {part.properties}")


class System(Machine):
    """Loads each partition's guest. Other options are those of Machine.

    `source` follows the configuration, and `config` replaces it.
    """

    def __init__(self, board: Board, build: Build,
                 partitions: Sequence[Partition], source: str = "", *,
                 stock: bool = False, kind: str = "dynamic",
                 config: str | None = None, **options: Any) -> None:
        if config is None:
            config = configuration(board, partitions, stock)
        if config and not stock:
            config += board.source
        if build.seals and not stock:
            options.setdefault("finish_tree", partial(seal_tree, board))
        images = options.pop("images", {})
        for part in partitions:
            if part.image:
                images.setdefault(part.image.base, build.guest(part.guest))
            elif part.ram.base == board.payload:
                options["kernel"] = build.guest(part.guest)
            else:
                images[part.ram.base] = build.guest(part.guest)
        super().__init__(board, build.firmware(kind, stock).image,
                         config + source, images=images, **options)

        self.partitions = partitions
        self.stock = stock
        self.quiet_since = 0  # a mark in the trap log
        self.probes: dict[int, Probe] = {}  # by hart
        for part in partitions:
            image = build.guest(part.guest)
            if options.get("dirty", True):
                self._soil(part.ram)
            if stock:
                # So that the guest does not take the firmware's UART for its ticker.
                self.memory.write(part.stock_tree, build_tree(
                    board, f'&{{{board.console.path}}} {{ status = "disabled"; }};'))
            if part.guest == "rt":
                self.rt = RealTime(self, image, part.ram.base)
            elif part.guest in ("probe", "paths"):
                for hart in part.harts:
                    self.probes[hart] = Probe(self, image, part.ram.base, hart)

    def _soil(self, ram: Range) -> None:
        """A guest's code, stacks and tree. Its status block and the test's scratch stay zero."""
        if any(bank.base <= ram.base and ram.end <= bank.end for bank in self.board.ram):
            dirt.soil(self.memory, Range(ram.base, min(ram.size, 128 * KIB)))
            if ram.size > 4 * MIB:
                dirt.soil(self.memory, Range(ram.end - MIB, MIB))

    @property
    def probe(self) -> Probe:
        """The first hart of the first probe guest."""
        return next(iter(self.probes.values()))

    def wait_for_guests(self) -> None:
        if self.stock:  # it may start a domain before it can serve SBI calls
            self.find("Boot HART MEDELEG")
        for part in self.partitions:
            if part.guest == "rt":
                self.rt.wait_for_interrupts(1)
            else:
                self.probes[part.harts[0]].wait_for_start()

    def in_firmware(self, hart: int) -> bool:
        with self.debugger() as debugger:
            pc = debugger.pc(hart)
        return self.board.firmware.base <= pc < self.board.firmware.end

    def refusal(self) -> list[str]:
        """Asserts that the firmware starts nothing. Returns its errors."""
        def started() -> bool:
            return (any(p.mailbox["starts"] for p in self.probes.values())
                    or any(part.guest == "rt" and self.rt.status["reports"]
                           for part in self.partitions))

        self.wait_until(
            lambda: started() or "hspv: nothing is started\n" in self.output,
            "a refusal")
        assert not started(), "a guest was started"
        for hart in range(self.board.hart_count):
            self.wait_until(partial(self.in_firmware, hart),
                            f"hart {hart} to rest in the firmware")
        assert not started(), "a guest was started"
        return re.findall(r"^hspv: error: (.*)", self.output, re.MULTILINE)

    def report(self, name: str) -> str:
        """What the boot report says about a partition."""
        self.wait_for_guests()
        self.find(r"^\[rt\] ")  # so the report has arrived whole
        return self.find(rf"^hspv: partition {name}\b.*\n((hspv:  .*\n)+)")[1]
