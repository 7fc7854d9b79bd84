# SPDX-License-Identifier: BSD-2-Clause
"""A machine together with its partitions and their bare-metal guests."""

from typing import Any, Sequence

from .board import Board
from .build import Build
from .config import Partition, configuration
from .guests import Probe, RealTime
from .machine import Machine


def rt_partition(board: Board, **changes: Any) -> Partition:
    """The real-time guest, as in the board's example."""
    return Partition(**{
        "name": "rt", "harts": board.harts[-1:], "ram": board.rt_ram,
        "guest": "rt", "devices": [board.ticker], **changes})


def probe_partition(board: Board, **changes: Any) -> Partition:
    """A probe guest with two harts and a device, directly below rt's RAM."""
    return Partition(**{
        "name": "probe", "harts": board.harts[:2], "ram": board.guest_ram[-1],
        "devices": board.spare_devices[:1], **changes})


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
        images = options.pop("images", {})
        for part in partitions:
            if part.ram.base == board.payload:
                options["kernel"] = build.guest(part.guest)
            else:
                images[part.ram.base] = build.guest(part.guest)
        super().__init__(board, build.firmware(kind, stock).image,
                         config + source, images=images, **options)

        self.probes: dict[int, Probe] = {}  # by hart
        for part in partitions:
            image = build.guest(part.guest)
            if stock:
                self.memory.write(part.stock_tree, self.tree)
            if part.guest == "rt":
                self.rt = RealTime(self, image, part.ram.base)
            elif part.guest == "probe":
                for hart in part.harts:
                    self.probes[hart] = Probe(self, image, part.ram.base, hart)

    @property
    def probe(self) -> Probe:
        """The first hart of the first probe guest."""
        return next(iter(self.probes.values()))
