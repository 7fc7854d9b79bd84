# SPDX-License-Identifier: BSD-2-Clause
"""Starts the emulator as a chip starts: with junk wherever a reset leaves no defined value.

Every PLIC priority and enable bit is set, the AIA's registers hold junk, timers have expired, the
PMP allows all, and undefined CSRs and parts of RAM hold junk. Renode gets only the junk in RAM, and
the benchmark starts clean.
"""

import struct
from pathlib import Path
from typing import Iterator

from .board import CLINT_TIMER, PAGE, Aia, Board, Range
from .build import current_build, symbols
from .memory import Memory

JUNK = 0xA5
_ONES = 0xFFFF_FFFF
_TIME = 0x7FF8  # from hart 0's mtimecmp
_WAKING_IDENTITY = 63  # as in guests/dirt

Stores = Iterator[tuple[int, int]]  # of addresses and values


def entry(board: Board) -> int:
    """Of guests/dirt, in the ROM that holds the reset vector, which it ends by jumping to."""
    return board.reset_vector // PAGE * PAGE + 2 * PAGE


def _soil_plic(board: Board) -> Stores:
    """Every priority and enable bit is set. The thresholds stay 0, which masks nothing."""
    plic = board.plic
    for source in range(1, plic.sources + 1):
        yield plic.priority(source), _ONES
    for context in range(plic.contexts):
        for source in range(0, plic.sources + 1, 32):
            yield plic.enable(context, source), _ONES


def _soil_domain(aia: Aia, harts: int) -> Stores:
    """Every source is pending and enabled, and they are spread over the harts."""
    for source in range(1, aia.sources):
        yield aia.sourcecfg(source), aia.DETACHED
        yield aia.target(source), aia.aim(source % harts, 2 + source % 5)
    for source in range(0, aia.sources, 32):
        yield aia.word(aia.SETIE, source), _ONES
        yield aia.word(aia.SETIP, source), _ONES
    if aia.files:
        return  # An enabled domain would send its MSIs now, and have nothing pending.
    for hart in range(harts):
        yield aia.idc(hart, aia.FORCE), 1
        yield aia.idc(hart, aia.THRESHOLD), 1 if hart % 2 else 7  # 1 lets nothing through
        yield aia.idc(hart, aia.DELIVERY), 1
    yield aia.at(aia.DOMAINCFG), aia.ENABLED


def _soil_aia(aia: Aia, harts: int) -> Stores:
    """The emulator lets both domains have a source at once. Every third is then delegated."""
    machine = aia.machine
    yield from _soil_domain(aia, harts)
    yield from _soil_domain(machine, harts)
    for source in range(3, aia.sources, 3):
        yield machine.sourcecfg(source), aia.DELEGATED
    if aia.files and aia.machine_files:  # each domain's MSIs go to the other's files
        yield machine.at(aia.MSIADDRCFG), aia.files.base // PAGE
        yield machine.at(aia.MSIADDRCFG + 8), aia.machine_files.base // PAGE


def _stores(board: Board) -> Iterator[tuple[int, int, int]]:
    """With their widths."""
    aia, harts = board.aia, range(board.hart_count)
    for address, value in _soil_aia(aia, len(harts)) if aia else _soil_plic(board):
        yield address, value, 4
    # The time is past 32 bits, and every timer has expired.
    timers = board.clint.base + (CLINT_TIMER if board.software_interrupts else 0)
    yield timers + _TIME, 0x1_2A5A_5A5A, 8
    for hart in harts:
        yield timers + 8 * hart, 8, 8
    for hart in harts:
        yield ((aia.machine.file(hart), _WAKING_IDENTITY, 4) if aia and aia.files
               else (board.clint.base + 4 * hart, 1, 4))


def qemu_arguments(board: Board, folder: Path) -> list[str]:
    """Makes every hart run guests/dirt first. Its image is written to `folder`."""
    guest = current_build().guest("dirt")
    files = board.aia.file_size // PAGE if board.aia and board.aia.files else 0
    rows = [(board.reset_vector, board.clint.base, files), *_stores(board), (0, 0, 0)]
    image = guest.read_bytes()[:symbols(guest)["parameters"]] + b"".join(
        struct.pack("<3Q", *row) for row in rows)
    (folder / "dirt.bin").write_bytes(image)
    devices = [f"loader,file={folder}/dirt.bin,addr={entry(board):#x},force-raw=on",
               *(f"loader,addr={entry(board):#x},cpu-num={hart}"
                 for hart in range(board.hart_count))]
    return [word for device in devices for word in ("-device", device)]


def soil(memory: Memory, area: Range) -> None:
    memory.write(area.base, bytes([JUNK]) * area.size)
