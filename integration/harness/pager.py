# SPDX-License-Identifier: BSD-2-Clause
"""Partitions under the secure pager, and the DMA engine that it guards against."""

from dataclasses import replace
from typing import Any, Sequence

from .board import KIB, MIB, PAGE, SIFIVE_U, Board, Device, Range
from .config import RWX, Partition, cells
from .guests import Probe
from .system import probe_partition

LIM = 0x0800_0000
PDMA = Device("/soc/dma@3000000", Range(0x0300_0000, MIB), 23)
_CONTROL, _NEXT_CONFIG, _NEXT_BYTES, _NEXT_DESTINATION, _NEXT_SOURCE = 0, 4, 8, 0x10, 0x18
_CLAIM, _RUN, _DONE = 1, 2, 1 << 30

PROBE_PAGED = 256 * KIB  # all that is below its mailboxes
PROBE_TRUSTED = 96 * KIB
_FILLER = Range(0x2_0000, 20 * PAGE)  # in a probe's RAM; more pages than it has frames
PROBE_FREE = _FILLER.end  # from here to its tree, the pages are the test's


def trusted_memory(board: Board, size: int) -> Range:
    return Range(LIM if board is SIFIVE_U else 0xB000_0000, size)


def paged(board: Board, part: Partition, trusted_size: int, pinned: Sequence[Range] = ()) -> str:
    """Source that pages `part.ram`."""
    def region(name: str, area: Range) -> str:
        return f"""{name}: {name} {{
            compatible = "opensbi,domain,memregion"; {"mmio;" if area.base == LIM else ""}
            base = {cells(area.base)}; hspv,size = {cells(area.size)};
        }};\n"""

    pins = {f"pinned_{index}": area for index, area in enumerate(pinned)}
    regions = {"trusted": trusted_memory(board, trusted_size), **pins}
    pinning = f"hspv,pinned = <&{' &'.join(pins)}>;" if pins else ""
    return f"""&{{/chosen/opensbi-domains}} {{ {"".join(map(region, regions, regions.values()))} }};
        &{part.name} {{ hspv,paged = <&{part.name}_0 &trusted>; {pinning} }};\n"""


def pageable_probe(board: Board, regions: Sequence[tuple[Range, int]] = (),
                   **changes: Any) -> Partition:
    """A probe whose mailbox and scratch area are in a second region, where a test can see them."""
    base = board.guest_ram[-1].base
    rest = Range(base + PROBE_PAGED, 4 * MIB - PROBE_PAGED)
    return replace(probe_partition(board, harts=board.harts[:1], ram=Range(base, PROBE_PAGED),
                                   regions=[(rest, RWX), *regions]), **changes)


def swap_out(probe: Probe) -> None:
    """Makes a paged probe give up every page but those that it runs on."""
    for _ in range(2):
        result = probe.access("ld", probe.symbols["_start"] + _FILLER.base,
                              count=_FILLER.size // PAGE, stride=PAGE)
        assert not result.traps, result


def dma_copy(owner: Probe, destination: int, source: int, size: int) -> None:
    """On the PDMA's first channel."""
    base = PDMA.window.base
    owner.store(base + _CONTROL, 0)
    owner.store(base + _CONTROL, _CLAIM)
    owner.store(base + _NEXT_CONFIG, 0)  # byte by byte
    for register, value in (_NEXT_BYTES, size), (_NEXT_DESTINATION, destination), (
            _NEXT_SOURCE, source):
        owner.store(base + register, value, "sd")
    owner.store(base + _CONTROL, _CLAIM | _RUN)
    owner.machine.wait_until(lambda: owner.load(base + _CONTROL) & _DONE, "the PDMA to finish")
