# SPDX-License-Identifier: BSD-2-Clause
"""Which lines of the default firmware QEMU runs. The firmware is as it is shipped.

While HSPV_COVERAGE names a file, each machine with that firmware marks its instructions there.
Run as a program, this module starts that file afresh.
"""

import os
import re
import subprocess
from collections import defaultdict
from pathlib import Path

from .board import Board
from .build import current_build

VARIABLE = "HSPV_COVERAGE"
_WANTED, _RUN = 1, 2  # as in glue-coverage/plugin.c

Line = tuple[Path, int]


def qemu_arguments(board: Board, firmware: Path) -> list[str]:
    if VARIABLE not in os.environ:
        return []
    build = current_build()
    if firmware != build.firmware().image:
        return []
    return ["-plugin", f"{build.root}/glue-coverage.so,firmware={board.firmware.base},"
            f"marks={os.environ[VARIABLE]}"]


def _instructions_by_line(elf: Path, folder: str) -> dict[Line, list[int]]:
    """An inlined instruction belongs to its own line, and to that of each call around it."""
    prefix = os.environ.get("CROSS_COMPILE", "riscv64-linux-gnu-")
    listing = subprocess.check_output([f"{prefix}objdump", "-d", elf], text=True)
    offsets = re.findall(r"^ *(\w+):\t", listing, re.MULTILINE)
    places = subprocess.check_output([f"{prefix}addr2line", "-ai", "-e", elf],
                                     input="\n".join(offsets), text=True)
    lines = defaultdict(list)
    for place in places.splitlines():
        if place.startswith("0x"):
            offset = int(place, 16)
        elif found := re.match(r"(.*\.[ch]):([1-9]\d*)", place):
            file = Path(os.path.normpath(found[1]))
            if folder in file.parts:
                lines[file, int(found[2])].append(offset)
    return lines


class Coverage:
    """Of the glue's lines of C that left an instruction in the firmware."""

    def __init__(self) -> None:
        self.image = current_build().firmware().image
        self.lines = _instructions_by_line(self.image.with_suffix(".elf"), "platform-glue")
        self.marks = Path(os.environ[VARIABLE])

    def reset(self) -> None:
        wanted = bytearray(self.image.stat().st_size)
        for offsets in self.lines.values():
            for offset in offsets:
                wanted[offset] = _WANTED
        self.marks.write_bytes(wanted)

    def not_run(self) -> list[Line]:
        marks = self.marks.read_bytes()
        return sorted(line for line, offsets in self.lines.items()
                      if not any(marks[offset] == _RUN for offset in offsets))


if __name__ == "__main__":
    Coverage().reset()
