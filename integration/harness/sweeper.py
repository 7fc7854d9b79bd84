# SPDX-License-Identifier: BSD-2-Clause
"""The test's side of guests/sweeper, and the few instructions that its trials are made of."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .board import Range
from .build import symbols
from .guests import Block
from .machine import Machine

ONES = (1 << 64) - 1

# A trial has its address in a0 and its value in a1, and leaves what it has read in a1.
LW, SW, LD, SD = 0x0005_6583, 0x00B5_2023, 0x0005_3583, 0x00B5_3023  # LW is lwu
HLV, HSV = 0x6C05_45F3, 0x6EB5_4073  # hlv.d and hsv.d, which no page table stands in the way of
JUMP, RETURN = 0x0005_0067, 0x0000_8067
MRET, SRET = 0x3020_0073, 0x1020_0073


def csr_read(number: int) -> int:
    return number << 20 | 0x25F3


def csr_write(number: int) -> int:
    return number << 20 | 0x5_9073


def csr_set(number: int) -> int:
    return number << 20 | 0x5_A073


def returning(instruction: int) -> list[int]:
    """Puts the value in mstatus, and returns to the caller by `instruction`."""
    return [0x3410_9073, csr_write(0x300), instruction]  # The first is csrw mepc, ra.


@dataclass(frozen=True)
class Trial:
    code: Sequence[int]
    value: int = 0
    address: int = 0
    count: int = 2  # So that an instruction that has been patched runs too.
    stride: int = 0


def across(instruction: int, value: int, area: Range, stride: int) -> Trial:
    return Trial([instruction], value, area.base, area.size // stride, stride)


@dataclass(frozen=True)
class Outcome:
    pc: int  # of the trial's first instruction, as the guest sees it
    survived: bool
    traps: int
    causes: int  # a bit for each
    seen: int


class Sweeper:
    """The guest that is loaded at `base`, and sees itself at `view`."""

    _TRIAL = struct.Struct("<8I8Q")
    _MOST = 32768

    def __init__(self, machine: Machine, image: Path, base: int, view: int) -> None:
        self.machine = machine
        self.status = Block(machine, base + symbols(image)["status"],
                            ("starts", "begun", "ended", "listed", "trials"))
        self._shift = view - base

    def instruction(self, pc: int) -> int:
        return int.from_bytes(self.machine.memory.read(pc - self._shift, 4), "little")

    def run(self, trials: Sequence[Trial]) -> list[Outcome]:
        """Returns when the guest has tried them all, and is running again."""
        listed = self.status["listed"] + len(trials)
        assert listed <= self._MOST
        size = self._TRIAL.size
        first = self.status.addresses["trials"] + size * self.status["listed"]
        self.machine.memory.write(first, b"".join(
            self._TRIAL.pack(*[*trial.code, *[RETURN] * 8][:8], trial.address, trial.value,
                             trial.count, trial.stride, 0, 0, 0, 0) for trial in trials))
        self.status["listed"] = listed
        self.machine.wait_until(lambda: self.status["ended"] == listed, "the trials", timeout=240)
        records = self._TRIAL.iter_unpack(self.machine.memory.read(first, size * len(trials)))
        return [Outcome(first + self._shift + size * index, bool(record[-4]), *record[-3:])
                for index, record in enumerate(records)]
