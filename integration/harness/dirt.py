# SPDX-License-Identifier: BSD-2-Clause
"""Starts the emulator as a chip starts: with junk wherever a reset leaves no defined value."""

import struct
from pathlib import Path

from .board import PAGE, Board, Range
from .build import current_build, symbols
from .memory import Memory

JUNK = 0xA5


def entry(board: Board) -> int:
    """Of guests/dirt, in the ROM that holds the reset vector, which it ends by jumping to."""
    return board.reset_vector // PAGE * PAGE + 2 * PAGE


def qemu_arguments(board: Board, folder: Path) -> list[str]:
    """Makes every hart run guests/dirt first. Its image is written to `folder`."""
    guest = current_build().guest("dirt")
    image = bytearray(guest.read_bytes())
    struct.pack_into("<6Q", image, symbols(guest)["parameters"], board.reset_vector,
                     board.hart_count, board.clint.base, board.plic.window.base,
                     board.plic.sources, board.plic.contexts)
    (folder / "dirt.bin").write_bytes(image)
    devices = [f"loader,file={folder}/dirt.bin,addr={entry(board):#x},force-raw=on",
               *(f"loader,addr={entry(board):#x},cpu-num={hart}"
                 for hart in range(board.hart_count))]
    return [word for device in devices for word in ("-device", device)]


def soil(memory: Memory, area: Range) -> None:
    memory.write(area.base, bytes([JUNK]) * area.size)
