# SPDX-License-Identifier: BSD-2-Clause
"""The control page of <hspv/control.h>, through a probe guest."""

import re

from .board import EXAMPLES, PAGE
from .guests import Probe, Result

_HEADER = EXAMPLES.parent.parent / "include/hspv/control.h"
_NUMBERS = {name: int(value, 0) for name, value in re.findall(
    r"^#define HSPV_(\w+) +(\d\w*)", _HEADER.read_text(), re.MULTILINE)}


class Control:
    """The registers of partition `index`, named as in the header."""

    def __init__(self, probe: Probe, index: int) -> None:
        self.probe = probe
        self._base = probe.machine.board.firmware.end - PAGE + index * _NUMBERS["CONTROL_STRIDE"]

    @staticmethod
    def number(name: str) -> int:
        return _NUMBERS[name]

    def address(self, register: str) -> int:
        return self._base + _NUMBERS[f"CONTROL_{register}"]

    def __getitem__(self, register: str) -> int:
        return self.probe.load(self.address(register), "ld")

    def __setitem__(self, register: str, value: int) -> None:
        self.probe.store(self.address(register), value, "sd")

    def attempt(self, command: str) -> Result:
        return self.probe.access("sd", self.address("COMMAND"), _NUMBERS[f"COMMAND_{command}"])

    def command(self, command: str) -> None:
        result = self.attempt(command)
        assert not result.traps, f"{command}: {result}"

    def is_in(self, state: str) -> bool:
        return self["STATE"] == _NUMBERS[f"STATE_{state}"]

    def wait_for(self, state: str) -> None:
        self.probe.machine.wait_until(lambda: self.is_in(state), f"the state {state}")

    def load(self, image: bytes) -> None:
        self.command("LOAD")
        for at in range(0, len(image), 8):
            self["IMAGE_DATA"] = int.from_bytes(image[at:at + 8], "little")
        self.command("LOADED")

    def item(self, kind: str, hart: int = 0, index: int = 0) -> int:
        self["ITEM"] = _NUMBERS[f"ITEM_{kind}"] | hart << 8 | index << 16
        return self["ITEM"]

    def register(self, hart: int, name: str) -> int:
        return self.item("REGISTER", hart, _NUMBERS[f"REGISTER_{name}"])

    def journal(self, kind: str) -> str:
        """One that has not yet overwritten anything."""
        end = self.item(f"{kind}_END")
        return b"".join(self.item(kind, index=at).to_bytes(8, "little")
                        for at in range(0, end, 8))[:end].decode()
