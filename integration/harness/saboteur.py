# SPDX-License-Identifier: BSD-2-Clause
"""Runs the tool with one of its calls going wrong, through saboteur/saboteur.c."""

import enum
import os
import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .tool import Answer, Tool

_ORDERS = struct.Struct("6i")


class Fault(enum.IntEnum):
    MEMORY = 0
    DISK = 1
    SHORT = 2
    SIGNAL = 3
    KILL = 4


@dataclass(frozen=True)
class Sabotage:
    answer: Answer
    calls: int  # at which the fault could have struck
    victim: int  # the process in which it did, or 0


@dataclass(frozen=True)
class Saboteur:
    hspv: Tool
    library: Path
    orders: Path  # a file that it may write

    def __call__(self, arguments: Sequence[object], fault: Fault, call: int,
                 signal: int = 0) -> Sabotage:
        """Calls count from 1, so 0 gives a clean run."""
        self.orders.unlink(missing_ok=True)
        self.orders.write_bytes(_ORDERS.pack(fault, signal, call, 0, 0, 0))
        answer = self.hspv(*arguments, env={
            **os.environ, "SABOTEUR": str(self.orders), "LD_PRELOAD": str(self.library)})
        _, _, _, calls, _, victim = _ORDERS.unpack(self.orders.read_bytes())
        return Sabotage(answer, calls, victim)
