# SPDX-License-Identifier: BSD-2-Clause
"""What interrupts cost with the AIA, beside stock OpenSBI.

The scripts make the accesses that Linux's drivers make, and check that each interrupt arrives.

Stock has the same partitions as domains that both reach the whole controller, and no IOMMU. A
frame's traps are those of both ends, from the notification to the last acknowledgement.

In direct mode QEMU 10.0 delivers each level interrupt twice, under any firmware. The trap counts
for that mode therefore use an edge, and Linux on QEMU makes a third claim.
"""

import re
import tempfile
from pathlib import Path

from harness import sbi
from harness.board import PCI_HOST, VIRT_APLIC, VIRT_IMSIC, Aia, Board, Device, Range, with_iommu
from harness.build import Build
from harness.config import Partition, pmp_limits
from harness.edu import edu_card
from harness.system import System, rt_partition
from harness.tool import Tool
from harness.tree import build_tree

from .channels import Channels, End
from .meter import Step
from .script import Script
from .setting import FIRMWARES, Figures, Progress, repeatable
from .trace import listing

MSI_DEVICE, PCI, IPI = (f"MSI mode: traps for {what}"
                        for what in ("a level interrupt", "a PCI MSI, through the IOMMU", "an IPI"))
PRIVATE = "... beside a neighbour with `hspv,private-setipnum`"
FRAME = "MSI mode: traps for a lone network frame"
ENTRIES = "MSI mode: PMP entries, three contiguous harts"
DIRECT_DEVICE = "Direct mode: traps for an interrupt, 4-byte granule"
COARSE_DEVICE = "... 4 KiB granule"
MSI_LATENCY, DIRECT_LATENCY = (f"{mode} mode: latency, instructions" for mode in ("MSI", "Direct"))
MASK = "Masking or unmasking a source, instructions"

_EXTERNAL = 1 << 63 | 9
_IDENTITY, _PRIORITY, _SAMPLES = 5, 1, 100
_RTC_ALARM, _RTC_ENABLE, _RTC_CLEAR = 0x08, 0x10, 0x1C
# Of the edu card in slot 1: its configuration space with the MSI capability, and its registers.
_CARD, _MSI, _REGISTERS, _RAISE = PCI_HOST.window.base + (1 << 15), 0x40, 0x4000_0000, 0x60
_PCI_MEMORY = Device("", Range(_REGISTERS, 1 << 20))


class _Interrupts:
    """A partition with two harts, the RTC and the PCI host, beside one with another device."""

    def __init__(self, board: Board, build: Build, stock: bool, neighbour: str = "") -> None:
        assert board.aia
        self.aia, self.board = board.aia, board
        self.first, self.second = board.harts[2:]
        own = Partition("rt", board.harts[2:], board.rt_ram, "services",
                        (board.ticker, PCI_HOST, *[_PCI_MEMORY] * stock))
        other = Partition("peer", board.harts[:2], board.guest_ram[0], "services",
                          board.spare_devices[:1], properties=neighbour)
        self.s = Script(board, build, stock, own, other, "sv39", 0.001, arguments=edu_card(1))
        self.rows: dict[str, list[Step]] = {}
        self._marked = 0
        if self.aia.files:
            self.s.add("", "op_open_file", 1 << _IDENTITY)

    def row(self, name: str = "") -> None:
        """Names the steps since the last call."""
        self.rows[name], self._marked = self.s.steps[self._marked:], len(self.s.steps)

    def take(self, hart: int, source: int = 0) -> None:
        self.s.add("", "op_take_external", hart=hart, cause=_EXTERNAL)
        if self.aia.files:
            self.s.add("", "op_claim_from_file", hart=hart)
        else:
            self.s.access("", "lw", self.aia.idc(hart, Aia.CLAIM))
        self.s.gives(_IDENTITY if self.aia.files else source << 16 | _PRIORITY)

    def device(self, name: str) -> None:
        """In direct mode it is an edge, as QEMU would give a level twice."""
        aia, rtc, source = self.aia, self.board.ticker.window.base, self.board.ticker.source
        mode, number = (Aia.HIGH, _IDENTITY) if aia.files else (Aia.RISING, _PRIORITY)
        for address, value in *aia.set_up(source, mode, self.first, number), (rtc + _RTC_ENABLE, 1):
            self.s.access("", "sw", address, value)
        self.row()
        self.s.access("", "sw", rtc + _RTC_ALARM)
        self.take(self.first, source)
        self.s.access("", "sw", rtc + _RTC_CLEAR, 1)
        if aia.files:
            self.s.access("", "sw", aia.at(Aia.SETIPNUM_LE), source)
            self.s.add("", "op_claim_from_file")
        else:
            self.s.access("", "lw", aia.idc(self.first, Aia.CLAIM))
        self.s.gives(0)
        self.row(name)

    def mask(self) -> None:
        self.s.access("", "sw", self.aia.at(Aia.CLRIE + Aia.NUMBER), self.board.ticker.source)
        self.row(MASK)

    def pci(self) -> None:
        for offset, value in ((0x10, _REGISTERS), (0x04, 0x6), (_MSI + 12, _IDENTITY),
                              (_MSI + 4, self.aia.file(self.first)), (_MSI, 1 << 16)):
            self.s.access("", "sw", _CARD + offset, value)
        self.row()
        self.s.access("", "sw", _REGISTERS + _RAISE, 1)
        self.take(self.first)
        self.row(PCI)

    def ipi(self) -> None:
        self.s.call("", sbi.HART_START, self.second, self.s.symbols["start_secondary"])
        self.s.add("", "op_open_file", 1 << _IDENTITY, hart=self.second, pause=0.01)
        self.row()
        self.s.access("", "sw", self.aia.file(self.second), _IDENTITY)
        self.take(self.second)
        self.row(IPI)

    def run(self, source: str = "") -> dict[str, int]:
        """Each row's traps, but the instructions of MASK."""
        self.s.run(source)
        code = listing(self.s.build.firmware(stock=self.s.stock).image.with_suffix(".elf"))
        return {name: sum(name == MASK or code[offset][1] == "mret"
                          for step in steps for trace in step.traces for offset in trace)
                for name, steps in self.rows.items() if name}


class _MsiEnd(End):
    """A channel's interrupt is an edge, which the driver claims by CSR and need not complete."""

    def listen(self) -> None:
        assert self.s.board.aia
        self.s.add("", "op_open_file", 1 << _IDENTITY, hart=self.hart)
        for address, value in self.s.board.aia.set_up(self.source, Aia.RISING, self.hart,
                                                      _IDENTITY):
            self.access("sw", address, value)

    def claim(self, source: int) -> None:
        self.s.add("", "op_claim_from_file", hart=self.hart)
        self.s.gives(_IDENTITY if source else 0)

    def complete(self, source: int) -> None:
        pass


def _frame(build: Build) -> int:
    b = Channels(build, board=VIRT_IMSIC, end=_MsiEnd)
    b.listen()
    ways = b.frames(b.peer, b.rt), b.frames(b.rt, b.peer)
    b.run()
    return max(len(b.traps(steps)) for steps in ways)


def _latency(board: Board, build: Build, stock: bool) -> int:
    """The real-time guest's least, from its alarm to the end of its claim."""
    sleeper = Partition("peer", board.harts[:-1], board.guest_ram[0], "bench")
    system = System(board, build, [rt_partition(board), sleeper], repeatable(board), stock=stock,
                    icount=True, interactive=False, dirty=False)
    with system:
        system.rt.wait_for_interrupts(_SAMPLES)
        return system.rt.status["least_latency"]


def _entries(build: Build) -> int:
    """Of Linux in the example. The controller's entries come first."""
    with tempfile.TemporaryDirectory(prefix="hspv-") as folder:
        tree = Path(folder, "board.dtb")
        tree.write_bytes(build_tree(VIRT_IMSIC))
        plan = Tool(build.root / "bin/hspv").output("plan", tree, VIRT_IMSIC.example).decode()
    return 1 + max(map(int, re.findall(r"(\d+) (?:TOR|NAPOT) .* (?:APLIC|IMSIC) ", plan)))


def run(build: Build, progress: Progress) -> Figures:
    figures: Figures = {}

    def keep(firmware: str, counts: dict[str, int]) -> None:
        for row, count in counts.items():
            figures.setdefault(row, {})[firmware] = count

    for name, stock in FIRMWARES.items():
        progress(f"interrupts on {name}")
        # Stock has no driver for the IOMMU, which then refuses all DMA.
        msi = _Interrupts(VIRT_IMSIC if stock else with_iommu(VIRT_IMSIC), build, stock)
        msi.device(MSI_DEVICE)
        msi.mask()
        msi.pci()
        msi.ipi()
        keep(name, msi.run())
        direct = _Interrupts(VIRT_APLIC, build, stock)
        direct.device(DIRECT_DEVICE)
        keep(name, direct.run())
        keep(name, {MSI_LATENCY: _latency(VIRT_IMSIC, build, stock),
                    DIRECT_LATENCY: _latency(VIRT_APLIC, build, stock)})
    progress("what stock lacks")
    for row, board, neighbour, source in ((PRIVATE, VIRT_IMSIC, "hspv,private-setipnum;", ""),
                                          (COARSE_DEVICE, VIRT_APLIC, "", pmp_limits(8))):
        other = _Interrupts(board, build, False, neighbour)
        other.device(row)
        keep("ours", other.run(source))
    keep("ours", {FRAME: _frame(build), ENTRIES: _entries(build)})
    return {row: figures[row] for row in (MSI_DEVICE, PRIVATE, PCI, IPI, FRAME, MSI_LATENCY,
                                          ENTRIES, DIRECT_DEVICE, COARSE_DEVICE, DIRECT_LATENCY,
                                          MASK)}
