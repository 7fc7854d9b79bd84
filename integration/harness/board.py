# SPDX-License-Identifier: BSD-2-Clause
"""What tests need to know about each emulated board."""

from dataclasses import dataclass
from pathlib import Path

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30
PAGE = 4 * KIB
EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


@dataclass(frozen=True)
class Range:
    base: int
    size: int

    @property
    def end(self) -> int:
        return self.base + self.size


@dataclass(frozen=True)
class Device:
    path: str
    window: Range
    source: int = 0


@dataclass(frozen=True)
class Plic:
    path: str
    window: Range
    sources: int
    contexts: int
    s_context: dict[int, int]  # by hart

    def priority(self, source: int) -> int:
        return self.window.base + 4 * source

    def pending(self, source: int = 0) -> int:
        return self.window.base + 0x1000 + 4 * (source // 32)

    def enable(self, context: int, source: int = 0) -> int:
        return self.window.base + 0x2000 + 0x80 * context + 4 * (source // 32)

    def threshold(self, context: int) -> int:
        return self.window.base + 0x200000 + 0x1000 * context

    def claim(self, context: int) -> int:
        return self.threshold(context) + 4


@dataclass(frozen=True)
class Board:
    machine: str
    cpu: str  # QEMU's -cpu; empty where the machine fixes it
    hart_count: int
    harts: tuple[int, ...]  # those with S-mode; the example gives rt the last
    ram: tuple[Range, ...]  # in the order of QEMU's memory backend
    timebase: int
    reset_vector: int
    firmware: Range
    payload: int  # where QEMU puts -kernel, and where fw_jump goes
    guest_ram: tuple[Range, ...]  # adjacent blocks for bare-metal guests
    rt_ram: Range  # as in the example; directly above guest_ram[-1]
    unbacked: Range  # neither RAM nor a device
    plic: Plic
    clint: Range
    console: Device
    console_index: int  # among QEMU's serial ports
    ticker: Device  # interrupts the real-time guest
    spare_devices: tuple[Device, ...]  # nobody needs them; offset 0 is not 0
    spare_hole: int  # an offset in a spare device that gives a bus error
    power_off: Device
    power_off_value: int
    example: Path

    def cpu_path(self, hart: int) -> str:
        return f"/cpus/cpu@{hart:x}"

    def qemu(self, cpu_options: str = "") -> list[str]:
        """The command line that makes this board, with no network."""
        cpu = ",".join(filter(None, [self.cpu, cpu_options]))
        return [
            "qemu-system-riscv64", "-M", self.machine,
            "-smp", str(self.hart_count),
            "-m", f"{sum(bank.size for bank in self.ram) // MIB}M",
            "-nic", "none", "-display", "none", "-monitor", "none",
            *(["-cpu", cpu] if cpu else []),
        ]


VIRT = Board(
    machine="virt",
    cpu="rv64,h=false",
    hart_count=4,
    harts=(0, 1, 2, 3),
    ram=(Range(0x8000_0000, GIB),),
    timebase=10_000_000,
    reset_vector=0x1000,
    firmware=Range(0x8000_0000, MIB),
    payload=0x8020_0000,
    guest_ram=(Range(0x8E00_0000, 16 * MIB), Range(0x8F00_0000, 16 * MIB)),
    rt_ram=Range(0x9000_0000, 16 * MIB),
    unbacked=Range(0x0800_0000, PAGE),
    plic=Plic("/soc/plic@c000000", Range(0x0C00_0000, 6 * MIB),
              sources=95, contexts=8, s_context={0: 1, 1: 3, 2: 5, 3: 7}),
    clint=Range(0x0200_0000, 64 * KIB),
    console=Device("/soc/serial@10000000", Range(0x1000_0000, 0x100), 10),
    console_index=0,
    ticker=Device("/soc/rtc@101000", Range(0x10_1000, PAGE), 11),
    spare_devices=tuple(
        Device(f"/soc/virtio_mmio@1000{n}000",
               Range(0x1000_0000 + n * PAGE, PAGE), n)
        for n in range(1, 9)),
    spare_hole=0x800,
    power_off=Device("/soc/test@100000", Range(0x10_0000, PAGE)),
    power_off_value=0x5555,
    example=EXAMPLES / "qemu-virt.dtsi",
)
