# SPDX-License-Identifier: BSD-2-Clause
"""A System on Renode, with the PolarFire platform in integration/renode."""

import os
import re
import struct
from dataclasses import replace
from pathlib import Path
from typing import Any, Mapping, Sequence

import pexpect

from .board import GIB, ICICLE, Range
from .build import Build
from .config import Partition
from .system import System

PLATFORM = Path(__file__).resolve().parent.parent / "renode"

# No hspv,emulated: here the registers read back.
POLARFIRE = replace(ICICLE, ram=(Range(0x8000_0000, GIB), Range(0x10_4000_0000, GIB)), source="")
CLOCK_GATES, RESETS = 0x2000_2084, 0x2000_2088

_TREE = 0x8220_0000
_BOOT_INFO = _TREE - 0x1000
_FW_DYNAMIC_MAGIC = 0x4942534F
_UARTS = range(1, 5)


class Renode(System):
    """Renode is driven through its standard input, so it opens no port.

    `images` are loaded by address.
    """

    def __init__(self, build: Build, partitions: Sequence[Partition], source: str = "", *,
                 images: Mapping[int, Path] | None = None, stock: bool = False,
                 **options: Any) -> None:
        super().__init__(POLARFIRE, build, partitions, source, stock=stock, **options)
        board = self.board
        for address, image in {board.firmware.base: build.firmware(stock=stock).image,
                               **{part.ram.base: build.guest(part.guest) for part in partitions},
                               **(images or {})}.items():
            self.memory.write(address, image.read_bytes())
        self.memory.write(_TREE, self.tree)
        self.memory.write(_BOOT_INFO, struct.pack(
            "<6Q", _FW_DYNAMIC_MAGIC, 2, board.entry, 1, 0, board.harts[0]))

        self._monitor = ""
        (self._folder / "ram.repl").write_text(self._ram())
        (self._folder / "boot.resc").write_text("\n".join([*self._script(), "start\n"]))
        prefix = Path(os.environ["HSPV_RENODE_DIR"])
        self.command = [
            "timeout", "--foreground", "-k", "2", "600",
            "env", f"CONDA_PREFIX={prefix}", f"DOTNET_ROOT={prefix}/lib/dotnet",
            "DOTNET_EnableDiagnostics=0", f"XDG_CONFIG_HOME={self._folder}",
            f"TMPDIR={self._folder}", f"{prefix}/bin/renode",
            "--disable-gui", "--console", "--plain", "--hide-log", str(self._folder / "boot.resc")]

    def _ram(self) -> str:
        """The first bank shows in every window on DRAM, as far as that window reaches."""
        low, high = self.board.ram
        views = [Range(base, low.size if base >> 32 else low.size // 4)
                 for base in self.board.ram_aliases]
        banks = [(low, 0), (high, low.size), *((view, 0) for view in views)]
        return "".join(
            f"ram{index}: Hspv.SharedRam @ sysbus {bank.base:#x} "
            f'{{ path: "{self.memory.path}"; start: {start:#x}; size: {bank.size:#x} }}\n'
            for index, (bank, start) in enumerate(banks))

    def _script(self) -> list[str]:
        # The log goes to a file, as on the console it would cut into the monitor's answers.
        lines = [f"logFile @{self._folder}/log true",
                 f"include @{PLATFORM}/models.cs", "mach create", "logLevel 3",
                 f"machine LoadPlatformDescription @{PLATFORM}/polarfire.repl",
                 f"machine LoadPlatformDescription @{self._folder}/ram.repl",
                 f"sysbus WriteDoubleWord {CLOCK_GATES:#x} 0x3fffffff",
                 f"sysbus WriteDoubleWord {RESETS:#x} 0",
                 "emulation SetGlobalSerialExecution true",
                 "emulation SetGlobalAdvanceImmediately true",
                 'emulation SetGlobalQuantum "0.001"']
        lines += [f"uart{n} CreateFileBackend @{self._folder}/uart{n} true" for n in _UARTS]
        for hart in self.board.harts:
            lines += [f"hart{hart} PC {self.board.firmware.base:#x}",
                      *(f"hart{hart} SetRegister {10 + index} {value:#x}"
                        for index, value in enumerate((hart, _TREE, _BOOT_INFO)))]
        return lines

    def poll(self, seconds: float = 0.0005) -> None:
        try:
            self._monitor += self.process.read_nonblocking(65536, seconds).replace("\r", "")
        except pexpect.TIMEOUT:
            pass
        except pexpect.EOF:
            self._ended = True
        self.output = self.uart(self.board.console_index)

    def __enter__(self) -> "Renode":
        super().__enter__()
        return self

    def transcript(self) -> str:
        ports = "".join(f"\n--- UART {n}\n{self.uart(n)[-4000:]}" for n in _UARTS[1:])
        log = self._read("log")
        return f"{super().transcript()}{ports}\n--- Renode\n{log[-3000:]}{self._monitor[-3000:]}"

    def uart(self, index: int) -> str:
        """All that a UART has sent."""
        return self._read(f"uart{index}")

    def _read(self, name: str) -> str:
        """Renode tries a path by creating and deleting it, so a file that was there can be gone."""
        try:
            return (self._folder / name).read_text(errors="replace").replace("\r", "")
        except FileNotFoundError:
            return ""

    def ask(self, *commands: str) -> list[int]:
        """Runs monitor commands, and returns the numbers that they print."""
        start = len(self._monitor)
        self.sendline("; ".join([*commands, "version"]))  # which marks the end

        def answer_so_far() -> str:
            answer = self._monitor[start:]
            if re.search("There was an error|No such command", answer):
                raise RuntimeError(answer)
            return answer

        self.wait_until(lambda: re.search(r"^Renode,? v", answer_so_far(), re.MULTILINE),
                        f"Renode to run {commands}")
        return [int(number, 16)
                for number in re.findall(r"^(0x\w+) *$", answer_so_far(), re.MULTILINE)]

    def read32(self, address: int) -> int:
        """Reads a register as the bus sees it, past any PMP."""
        return self.ask(f"sysbus ReadDoubleWord {address:#x}")[0]

    def read64(self, address: int, count: int) -> list[int]:
        return self.ask(*(f"sysbus ReadQuadWord {address + 8 * n:#x}" for n in range(count)))

    def dma_store(self, master: int, address: int, value: int) -> bool:
        """Has a master write a word. Returns whether its MPU let that pass."""
        return self.ask(f"mpu Store {master} {address:#x} {value:#x}") == [1]

    def type(self, index: int, line: str) -> None:
        """Sends a line to a UART."""
        self.ask(f'uart{index} WriteLine "{line}"')
