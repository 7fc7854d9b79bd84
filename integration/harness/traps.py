# SPDX-License-Identifier: BSD-2-Clause
"""Counts traps in the log that QEMU writes with `-d int`."""

import re
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

_LINE = (rb"hart:(%b), async:(\d), cause:([0-9a-f]+), "
         rb"epc:0x([0-9a-f]+), tval:0x([0-9a-f]+), desc=(\S+)\n")
_HART_AND_NAME = re.compile(rb"hart:(\d+), async:.*desc=(\S+)\n")
# What OpenSBI delegates to S-mode. The log does not say who took a trap.
_GUEST_INTERRUPTS = {1, 5, 9, 13}
_GUEST_EXCEPTIONS = {0, 3, 8, 12, 13, 15}
_RDTIME, _DESTINATION_REGISTER = 0xC010_2073, 0xF80


@dataclass(frozen=True)
class Trap:
    hart: int
    interrupt: bool
    cause: int
    epc: int
    tval: int
    name: str

    @property
    def enters_firmware(self) -> bool:
        return self.cause not in (
            _GUEST_INTERRUPTS if self.interrupt else _GUEST_EXCEPTIONS)

    @property
    def reads_time(self) -> bool:
        """A U54 has no time CSR, so every firmware has to emulate it."""
        return (self.name == "illegal_instruction"
                and self.tval & ~_DESTINATION_REGISTER == _RDTIME)

    @property
    def device_interrupt(self) -> bool:
        return self.interrupt and self.cause == 9


class TrapLog:
    def __init__(self, path: Path) -> None:
        self.path = path

    def mark(self) -> int:
        """The present position, for `since`."""
        return self.path.stat().st_size

    def _read(self, mark: int) -> bytes:
        with self.path.open("rb") as log:
            log.seek(mark)
            return log.read()

    def since(self, mark: int = 0, hart: int | None = None) -> list[Trap]:
        return self.parse(self._read(mark), hart)

    @staticmethod
    def parse(text: bytes, hart: int | None = None) -> list[Trap]:
        found = re.findall(_LINE % (rb"\d+" if hart is None else b"%d" % hart), text)
        return [
            Trap(int(who), kind == b"1", int(cause, 16), int(epc, 16),
                 int(tval, 16), name.decode())
            for who, kind, cause, epc, tval, name in found]

    def count(self, mark: int = 0) -> Counter[tuple[int, str]]:
        """By hart and name. Much faster than `since` for a long log."""
        found = Counter(_HART_AND_NAME.findall(self._read(mark)))
        return Counter({(int(hart), name.decode()): count
                        for (hart, name), count in found.items()})
