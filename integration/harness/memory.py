# SPDX-License-Identifier: BSD-2-Clause
"""The emulated board's RAM, shared with the emulator."""

import mmap
import os
from typing import Sequence

from .board import Range


class Memory:
    def __init__(self, banks: Sequence[Range]) -> None:
        self._banks = banks
        self.size = sum(bank.size for bank in banks)
        self._file = os.memfd_create("ram")
        os.ftruncate(self._file, self.size)
        self._map = mmap.mmap(self._file, self.size)
        # Through this view a word is one access, so a guest never sees half.
        self._words = memoryview(self._map).cast("Q")
        self.path = f"/proc/{os.getpid()}/fd/{self._file}"

    def close(self) -> None:
        self._words.release()
        self._map.close()
        os.close(self._file)

    def _offset(self, address: int, size: int) -> int:
        start = 0
        for bank in self._banks:
            if bank.base <= address and address + size <= bank.end:
                return start + address - bank.base
            start += bank.size
        raise ValueError(f"{size} bytes at {address:#x} are not in RAM")

    def read(self, address: int, size: int) -> bytes:
        offset = self._offset(address, size)
        return self._map[offset:offset + size]

    def write(self, address: int, data: bytes) -> None:
        offset = self._offset(address, len(data))
        self._map[offset:offset + len(data)] = data

    def read64(self, address: int) -> int:
        return self._words[self._offset(address, 8) // 8]

    def write64(self, address: int, value: int) -> None:
        self._words[self._offset(address, 8) // 8] = value % (1 << 64)

    def read_tree(self, address: int) -> bytes:
        size = int.from_bytes(self.read(address + 4, 4), "big")
        return self.read(address, size)
