# SPDX-License-Identifier: BSD-2-Clause
"""SSE events in a probe guest, and devices that raise an interrupt on request."""

from dataclasses import dataclass

from . import sbi
from .board import AIA_BOARDS, ICICLE, PAGE, VIRT, Device
from .guests import Block, Probe

FIRST_NMI = 0x4000
_CONFIG_ATTRIBUTE, _ONE_SHOT = 2, 1


@dataclass(frozen=True)
class Line:
    """A device's interrupt enable register, with a cause that is always there."""

    device: Device
    offset: int
    width: int
    on: int

    @property
    def address(self) -> int:
        return self.device.window.base + self.offset

    def set(self, probe: Probe, raised: bool = True) -> None:
        probe.store(self.address, self.on if raised else 0, "sb" if self.width == 1 else "sw")


# A 16550 interrupts while it has nothing to send.
UART_LINES = {**{board.machine: Line(VIRT.console, 1, 1, 2) for board in (VIRT, *AIA_BOARDS)},
              ICICLE.machine: Line(ICICLE.spare_devices[0], 4, 4, 2)}
RTC_LINE = Line(VIRT.ticker, 0x10, 4, 1)  # once its alarm has gone off
RTC_ALARM = VIRT.ticker.window.base + 0x08


class Listener(Block):
    """The handler of guests/probe/listener.c, for one event on one hart.

    It lowers `line`, if there is one.
    """

    _NAMES = ("hart", "pc", "handler", "enables", "count", "address", "width", "value0", "value1",
              "hold", "masked", "next")

    def __init__(self, probe: Probe, event: int, line: Line | None = None) -> None:
        self.probe = probe
        self.event = event
        self.base = probe.scratch + self.offset(event)
        super().__init__(probe.machine, self.base, self._NAMES)
        probe.machine.memory.write(self.base, bytes(PAGE))
        if line:
            self["address"], self["width"] = line.address, line.width

    @staticmethod
    def offset(event: int) -> int:
        """In the hart's scratch area. The first four NMIs each have a page, and the rest share."""
        return PAGE * (2 + event - FIRST_NMI if 0 <= event - FIRST_NMI < 4 else 1)

    def call(self, call: tuple[int, int], *args: int) -> None:
        result = self.probe.ecall(call, self.event, *args)
        assert (result.error, result.traps) == (sbi.SUCCESS, 0), (call, result)

    def listen(self, shift: int = 0, one_shot: bool = False, unmask: bool = True) -> "Listener":
        """`shift` is from the guest's physical addresses to those that the handler runs at."""
        self.call(sbi.SSE_REGISTER, self.probe.symbols["listener_entry"] + shift, self.base + shift)
        if one_shot:
            self.call(sbi.SSE_WRITE, _CONFIG_ATTRIBUTE, 1,
                      self.probe.put(_ONE_SHOT.to_bytes(8, "little")))
        self.call(sbi.SSE_ENABLE)
        if unmask:
            self.call(sbi.SSE_UNMASK)
        return self

    def wait_for(self, count: int) -> None:
        self.probe.machine.wait_until(
            lambda: self["count"] >= count,
            f"event {self.event:#x} to reach hart {self.probe.hart} {count} times")
