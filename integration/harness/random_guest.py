# SPDX-License-Identifier: BSD-2-Clause
"""The test's side of the random guest: writes its tables, and reads its counts."""

import struct
from dataclasses import dataclass
from pathlib import Path
from typing import Sequence

from .board import GIB, MIB, PAGE, Range
from .build import symbols
from .config import Partition
from .guests import Block
from .machine import Machine
from .paging import LEAF, MODES

# The first value, how many there are (0 for all), and their distance.
Series = tuple[int, int, int]
# An argument is drawn from one of a pool's series, each as likely as any other.
Pool = tuple[Series, ...]

_TABLE, _WRITABLE, _USER, _ACCESSED_DIRTY = 0x01, 0x04, 0x10, 0xC0
_ALIAS = 4 * GIB
CHAIN = "network_0_chain"  # the operation of network.c
FILE_WRITE, FILE_CLAIM = "file_0_write", "file_0_claim"


def one_of(*values: int) -> Pool:
    return tuple((value, 1, 0) for value in values)


def series(first: int, count: int, stride: int = 1) -> Pool:
    return ((first, count, stride),)


@dataclass(frozen=True)
class Operation:
    group: str  # the extension or the target, for the test to count by
    code: str  # a label of operations.S, without "do_"
    weight: int
    arguments: Sequence[Pool]  # a0 and up; the rest are 0


@dataclass(frozen=True)
class Count:
    unpaged: int
    paged: int
    succeeded: int

    @property
    def made(self) -> int:
        return self.unpaged + self.paged


class RandomGuest:
    """The guest of `part`, whose tables go into the second MiB of its RAM."""

    _STATUS = ("seed", "goal", "boot_hart", "home", "home_size", "operations", "operation_count",
               "allowed", "allowed_count", "aliases", "alias_count", "user_alias",
               "bare", *MODES, "breaches", "breach_address", "breach_step",
               *(f"steps{hart}" for hart in range(8)), "last")
    _LAST = struct.Struct("<10Q")

    def __init__(self, machine: Machine, image: Path, part: Partition) -> None:
        self._memory = machine.memory
        self._part = part
        self._free = part.ram.base + MIB
        self._pools: dict[Pool, int] = {}
        self._counters: list[tuple[Operation, int]] = []
        self.symbols = {name: part.ram.base + offset for name, offset in symbols(image).items()}
        self.status = Block(machine, self.symbols["status"], self._STATUS)
        # The forms of access, as KIND_WIDTH_FORM.
        self.forms = [name[3:] for name in self.symbols
                      if name.startswith("do_")
                      and name[3:] not in ("call", CHAIN, FILE_WRITE, FILE_CLAIM)]

    def _put(self, words: Sequence[int], alignment: int = 8) -> int:
        address = self._free + -self._free % alignment
        self._free = address + 8 * len(words)
        assert self._free <= self._part.ram.base + 2 * MIB, "the tables do not fit"
        self._memory.write(address, struct.pack(f"<{len(words)}Q",
                                                *(word % (1 << 64) for word in words)))
        return address

    def _pool(self, pool: Pool) -> tuple[int, int]:
        if pool not in self._pools:
            self._pools[pool] = self._put([word for each in pool for word in each])
        return self._pools[pool], len(pool)

    def program(self, seed: int, goal: int, operations: Sequence[Operation],
                allowed: Sequence[Range]) -> None:
        """The boot hart will take `goal` steps. An access outside `allowed` is a breach."""
        rows, limit = [], 0
        for operation in operations:
            limit += operation.weight
            call = operation.code == "call"
            pools = [*operation.arguments, *[one_of(0)] * 8][:8]
            rows.append([limit, self.symbols[f"do_{operation.code}"], call,
                         0 if call else int(operation.code.split("_")[1]),
                         *(word for pool in pools for word in self._pool(pool)), 0, 0, 0])
        status, home = self.status, self._part.ram
        status["operations"] = self._put([word for row in rows for word in row])
        status["operation_count"] = len(rows)
        self._counters = [(operation, status["operations"] + 8 * (len(rows[0]) * (index + 1) - 3))
                          for index, operation in enumerate(operations)]
        status["seed"], status["goal"], status["boot_hart"] = seed, goal, self._part.harts[0]
        # With the page below it, where a long access could begin.
        status["home"], status["home_size"] = home.base - PAGE, home.size + PAGE
        status["allowed"], status["allowed_count"] = self._pool(
            tuple((area.base, area.size, 1) for area in allowed))

    def map(self, fine: Sequence[Range], foreign_tables: Sequence[int]) -> None:
        """Maps the low 4 GiB many times over, in each paging mode.

        One alias has small pages around `fine`. Others lack rights, or lead to `foreign_tables`.
        """
        def table(entries: Sequence[int]) -> int:
            return self._put(entries, PAGE) >> 2 | _TABLE

        def split(base: int, size: int) -> int:
            if size == PAGE or not any(area.base < base + size and base < area.end
                                       for area in fine):
                return base >> 2 | LEAF
            return table([split(at, size // 512) for at in range(base, base + size, size // 512)])

        gigabytes = range(0, _ALIAS, GIB)
        low = [base >> 2 | flags for flags in (LEAF, LEAF | _USER, LEAF & ~_WRITABLE,
                                               LEAF & ~_ACCESSED_DIRTY) for base in gigabytes]
        low += [address >> 2 | _TABLE for address in foreign_tables for _ in gigabytes]
        root = table([*low, *[0] * (508 - len(low)), *(split(base, GIB) for base in gigabytes)])
        for name, (mode, _) in MODES.items():
            self.status[name] = mode << 60 | root >> 10
            root = table([root, *[0] * 510, root])
        self.status["user_alias"] = _ALIAS
        self.status["aliases"], self.status["alias_count"] = self._pool(
            one_of(0, -_ALIAS) * 3 + series(_ALIAS, len(low) // 4, _ALIAS))

    def steps(self, hart: int) -> int:
        return self.status[f"steps{hart}"]

    def whereabouts(self) -> str:
        """The latest step of each hart that has taken one."""
        text = ""
        for hart in filter(self.steps, self._part.harts):
            row, *arguments, _ = self._LAST.unpack(self._memory.read(
                self.status.addresses["last"] + hart * self._LAST.size, self._LAST.size))
            operation = next(each for each, counters in self._counters if counters > row)
            text += (f"hart {hart}, step {self.steps(hart) - 1}: {operation.code} with a0 to a7 = "
                     f"{' '.join(map(hex, arguments))}\n")
        return text

    @property
    def events(self) -> int:
        return self._memory.read64(self.symbols["events"])

    @property
    def frames(self) -> tuple[int, ...]:
        """Received and sent."""
        return struct.unpack("<2Q", self._memory.read(self.symbols["frames"], 16))

    def keep(self, data: bytes) -> int:
        """Puts `data` where no step can change it, and returns its address."""
        return self._put([int.from_bytes(data[at:at + 8], "little")
                          for at in range(0, len(data), 8)])

    def counts(self) -> list[tuple[Operation, Count]]:
        return [(operation, Count(*struct.unpack("<3Q", self._memory.read(address, 24))))
                for operation, address in self._counters]
