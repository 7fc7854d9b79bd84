# SPDX-License-Identifier: BSD-2-Clause
"""QEMU's edu card: a PCI device that copies between RAM and a buffer of its own."""

from .board import MIB, PCI_HOST
from .guests import Probe
from .machine import Machine

_PCI_COMMAND, _PCI_BAR0, _MEMORY_AND_BUS_MASTER = 0x04, 0x10, 0x6
_PCI_MEMORY = 0x4000_0000
_SOURCE, _DESTINATION, _LENGTH, _COMMAND = 0x80, 0x88, 0x90, 0x98
_MSI_CONTROL, _MSI_ADDRESS, _MSI_DATA, _MSI_ENABLED = 0x40, 0x44, 0x4C, 1 << 16
_RAISE = 0x60
_RUN, _TO_RAM = 1, 2
_BUFFER = 0x4_0000


def edu_card(slot: int) -> list[str]:
    """QEMU's arguments for a card."""
    return ["-device", f"edu,addr={slot:#x},dma_mask={(1 << 64) - 1:#x}"]


class Edu:
    """`driver` programs the card. Without one the debugger does, below 4 GiB."""

    LENGTH = 16  # of every transfer

    def __init__(self, machine: Machine, slot: int, driver: Probe | None = None) -> None:
        self.machine = machine
        self.driver = driver
        self._registers = _PCI_MEMORY + slot * MIB
        self._configuration = PCI_HOST.window.base + (slot << 15)
        self._store(self._configuration + _PCI_BAR0, self._registers, "sw")
        self._store(self._configuration + _PCI_COMMAND, _MEMORY_AND_BUS_MASTER, "sw")

    def _store(self, address: int, value: int, form: str = "sd") -> None:
        if self.driver:
            self.driver.store(address, value, form)
        else:
            with self.machine.debugger() as debugger:
                debugger.write32(address, value)

    def _busy(self) -> bool:
        with self.machine.debugger() as debugger:
            return bool(debugger.read32(self._registers + _COMMAND) & _RUN)

    def _start(self, register: int, value: int, form: str) -> None:
        """What this starts may halt the driver before it can answer."""
        if not self.driver:
            self._store(self._registers + register, value)
            return
        driver, start = self.driver, len(self.machine.output)
        driver.begin(f"op_{form}", self._registers + register, value)
        self.machine.wait_until(
            lambda: not driver.busy or ": halted (" in self.machine.output[start:], "the command")

    def _transfer(self, source: int, destination: int, command: int) -> None:
        for register, value in ((_SOURCE, source), (_DESTINATION, destination),
                                (_LENGTH, self.LENGTH)):
            self._store(self._registers + register, value)
        self._start(_COMMAND, command, "sd")
        self.machine.wait_until(lambda: not self._busy(), "the end of the transfer")

    def read(self, address: int) -> None:
        self._transfer(address, _BUFFER, _RUN)

    def write(self, address: int) -> None:
        self._transfer(_BUFFER, address, _RUN | _TO_RAM)

    def send_msi(self, address: int, identity: int) -> None:
        for register, value in ((_MSI_ADDRESS, address), (_MSI_DATA, identity),
                                (_MSI_CONTROL, _MSI_ENABLED)):
            self._store(self._configuration + register, value, "sw")
        self._start(_RAISE, 1, "sw")
