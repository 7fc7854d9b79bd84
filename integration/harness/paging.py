# SPDX-License-Identifier: BSD-2-Clause
"""Builds page tables in a probe guest's RAM."""

from .board import GIB, PAGE
from .guests import Probe

MODES = {"sv39": (8, 3), "sv48": (9, 4), "sv57": (10, 5)}  # satp mode, levels
_VALID = 0x01
LEAF = 0xCF  # valid, every right, accessed, dirty


class AddressSpace:
    """At first it maps only the gigabyte that holds the guest, one to one."""

    def __init__(self, probe: Probe, mode: str) -> None:
        self._probe = probe
        self._memory = probe.machine.memory
        self._mode, self.levels = MODES[mode]
        self._free = probe.scratch + 16 * PAGE
        self._root = self._new_table()
        home = probe.scratch - probe.scratch % GIB
        self.map(home, home, level=2)

    def _new_table(self) -> int:
        self._free += PAGE
        self._memory.write(self._free, bytes(PAGE))
        return self._free

    def map(self, virtual: int, physical: int, level: int = 0, flags: int = LEAF) -> int:
        """Maps the page of that level around `physical` at `virtual`.

        Returns the virtual address of `physical`.
        """
        table = self._root
        for step in range(self.levels - 1, level - 1, -1):
            slot = table + 8 * (virtual >> 12 + 9 * step & 511)
            if step > level:
                if not self._memory.read64(slot):
                    self._memory.write64(slot, self._new_table() >> 2 | _VALID)
                table = self._memory.read64(slot) >> 10 << 12
        offset = physical % (PAGE << 9 * level)
        self._memory.write64(slot, (physical - offset) >> 2 | flags)
        self.last_slot = slot
        return virtual + offset

    def upper(self, index: int) -> int:
        """An address in the upper half, with a root entry to itself."""
        return (1 << 64) - (index + 1 << 3 + 9 * self.levels)

    def activate(self, probe: Probe | None = None, asid: int = 0) -> None:
        """On the hart that it was made for, or on another of that guest."""
        satp = self._mode << 60 | asid << 44 | self._root >> 12
        assert (probe or self._probe).call("op_set_satp", satp).a1 == satp
