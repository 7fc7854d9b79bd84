# SPDX-License-Identifier: BSD-2-Clause
"""Reaches CSRs and device registers through QEMU's GDB stub.

The monitor cannot show the PMP. The machine stands still while attached.
"""

import re
import socket
from pathlib import Path
from typing import Sequence

_PC = 32  # It follows the integer registers.


class Debugger:
    """QEMU shows monitor harts as one process, and the others as a second."""

    def __init__(self, path: Path, monitor_harts: Sequence[int]) -> None:
        self._socket = socket.socket(socket.AF_UNIX)
        self._socket.settimeout(60)
        self._socket.connect(str(path))
        self._received = b""
        self._numbers: dict[int, dict[str, int]] = {}  # of CSRs, by process
        self._monitor_harts = monitor_harts
        self._processes = 2 if monitor_harts else 1
        self._ask("qSupported:multiprocess+")
        if monitor_harts:
            self._send("vAttach;2")  # its answer is the notice of a stop

    def __enter__(self) -> "Debugger":
        return self

    def __exit__(self, *_: object) -> None:
        with self._socket:
            for process in range(self._processes, 0, -1):
                self._ask(f"D;{process}")

    def _send(self, request: str) -> None:
        checksum = sum(request.encode()) % 256
        self._socket.sendall(f"${request}#{checksum:02x}".encode())

    def _ask(self, request: str, until_stop: bool = False) -> str:
        self._send(request)
        while True:
            packet = re.search(rb"\$([^#]*)#..", self._received)
            if not packet:
                data = self._socket.recv(65536)
                if not data:
                    raise EOFError("the emulator has ended")
                self._received += data
                continue
            self._received = self._received[packet.end():]
            # No acknowledgement: to a running machine it would mean "stop".
            if until_stop or not packet[1].startswith(b"T"):  # the notice of a stop
                return packet[1].decode()

    def _number(self, request: str) -> int:
        return int.from_bytes(bytes.fromhex(self._ask(request)), "little")

    def _document(self, name: str) -> str:
        text = ""
        while True:
            part = self._ask(f"qXfer:features:read:{name}:{len(text):x},7f0")
            text += part[1:]
            if not part.startswith("m"):
                return text

    def _select(self, hart: int) -> int:
        """Returns the hart's process."""
        process = 1 if hart in self._monitor_harts else self._processes
        answer = self._ask(f"Hgp{process}.{hart + 1:x}")
        assert answer == "OK", f"hart {hart}: {answer}"
        return process

    def _select_csr(self, hart: int, name: str) -> int:
        process = self._select(hart)
        if process not in self._numbers:
            self._document("target.xml")
            self._numbers[process] = {
                register: int(number) for register, number in re.findall(
                    r'name="(\w+)"[^>]*regnum="(\d+)"',
                    self._document("riscv-csr.xml"))}
        return self._numbers[process][name]

    def csr(self, hart: int, name: str) -> int:
        return self._number(f"p{self._select_csr(hart, name):x}")

    def set_csr(self, hart: int, name: str, value: int) -> None:
        answer = self._ask(f"P{self._select_csr(hart, name):x}={value.to_bytes(8, 'little').hex()}")
        assert answer == "OK", f"{name}: {answer}"

    def state(self, hart: int, but: str) -> dict[str, str]:
        """The CSRs, floating-point and vector registers whose names do not match `but`."""
        self._select(hart)
        number, values = -1, {}
        for name in re.findall(r'href="(.+?)"', self._document("target.xml")):
            for tag in re.findall(r"<reg [^>]*>", self._document(name)):
                attributes = dict(re.findall(r'(\w+)="(.*?)"', tag))
                number = int(attributes.get("regnum", number + 1))
                if number > _PC and not re.fullmatch(but, attributes["name"]):
                    values[attributes["name"]] = self._ask(f"p{number:x}")
        return values

    def register(self, hart: int, number: int) -> int:
        self._select(hart)
        self._document("target.xml")
        return self._number(f"p{number:x}")

    def pc(self, hart: int) -> int:
        return self.register(hart, _PC)

    def run_to(self, address: int) -> None:
        """Runs the machine until a hart is at `address`."""
        self._ask(f"Z1,{address:x},2")
        self._ask("c", until_stop=True)
        self._ask(f"z1,{address:x},2")

    def step(self, hart: int, count: int) -> None:
        """Runs `count` instructions on one hart, while the others stand still."""
        process = self._select(hart)
        for _ in range(count):
            self._ask(f"vCont;s:p{process}.{hart + 1:x}", until_stop=True)

    def monitor(self, command: str) -> None:
        """Runs a command of QEMU's monitor that prints nothing."""
        answer = self._ask(f"qRcmd,{command.encode().hex()}")
        assert answer == "OK", f"{command}: {answer}"

    def pmp(self, hart: int) -> dict[str, int]:
        names = ["pmpcfg0", "pmpcfg2", *(f"pmpaddr{n}" for n in range(16))]
        return {name: self.csr(hart, name) for name in names}

    def read32(self, address: int) -> int:
        """Reads a physical address as the bus sees it, past any PMP."""
        self._ask("Qqemu.PhyMemMode:1")
        return self._number(f"m{address:x},4")

    def write32(self, address: int, value: int) -> None:
        self.write(address, value.to_bytes(4, "little"))

    def write(self, address: int, data: bytes) -> None:
        self._ask("Qqemu.PhyMemMode:1")
        answer = self._ask(f"M{address:x},{len(data):x}:{data.hex()}")
        assert answer == "OK", f"{address:#x}: {answer}"
