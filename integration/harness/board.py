# SPDX-License-Identifier: BSD-2-Clause
"""What tests need to know about each emulated board."""

from dataclasses import dataclass, replace
from pathlib import Path

KIB = 1 << 10
MIB = 1 << 20
GIB = 1 << 30
PAGE = 4 * KIB
CLINT_TIMER = 0x4000  # the offset of hart 0's mtimecmp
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
class Aia:
    """An APLIC's two domains, and in MSI mode the IMSICs. A hart's index is its ID."""

    path: str  # of the supervisor domain
    window: Range
    machine_window: Range
    sources: int
    files: Range | None = None
    machine_files: Range | None = None
    file_size: int = PAGE  # of a hart's supervisor file and its guest files

    # Offsets of registers. The four that follow DOMAINCFG are words of bits.
    DOMAINCFG, SETIP, CLRIP, SETIE, CLRIE = 0, 0x1C00, 0x1D00, 0x1E00, 0x1F00
    NUMBER = 0xDC  # from such words to the register that takes a source's number
    MSIADDRCFG, SETIPNUM_LE, GENMSI = 0x1BC0, 0x2000, 0x3000
    DELIVERY, FORCE, THRESHOLD, CLAIM = 0, 4, 8, 0x1C  # in an IDC
    ENABLED, MSI = 0x100, 4  # in domaincfg
    DETACHED, RISING, HIGH, DELEGATED = 1, 4, 6, 0x400  # values of sourcecfg

    @property
    def machine(self) -> "Aia":
        """The same map for the machine domain and its files."""
        return replace(self, path=f"/soc/interrupt-controller@{self.machine_window.base:x}",
                       window=self.machine_window, files=self.machine_files, file_size=PAGE)

    def at(self, offset: int) -> int:
        return self.window.base + offset

    def sourcecfg(self, source: int) -> int:
        return self.at(4 * source)

    def target(self, source: int) -> int:
        return self.at(self.GENMSI + 4 * source)

    def word(self, bits: int, source: int) -> int:
        return self.at(bits + 4 * (source // 32))

    def idc(self, hart: int, register: int) -> int:
        return self.at(0x4000 + 32 * hart + register)

    def file(self, hart: int) -> int:
        assert self.files, "only MSI mode has interrupt files"
        return self.files.base + self.file_size * hart

    @staticmethod
    def aim(hart: int, number: int) -> int:
        """A value for `target`, whose `number` is an identity or a priority."""
        return hart << 18 | number

    def set_up(self, source: int, mode: int, hart: int, number: int) -> list[tuple[int, int]]:
        """A driver's stores, as addresses and values. In MSI mode it must also open its file."""
        idc = [(self.idc(hart, self.THRESHOLD), 0), (self.idc(hart, self.DELIVERY), 1)]
        return [(self.sourcecfg(source), mode), (self.target(source), self.aim(hart, number)),
                (self.at(self.SETIE + self.NUMBER), source), *([] if self.files else idc),
                (self.at(self.DOMAINCFG), self.ENABLED | (self.MSI if self.files else 0))]


@dataclass(frozen=True)
class Terminal:
    """Linux's console, which is not the firmware's."""

    name: str
    interrupt: str  # its name in /proc/interrupts
    path: str = ""  # empty for a PCI card, which the harness adds
    index: int = 0  # among QEMU's serial ports
    lossy: bool = False  # QEMU drops output unless the driver polls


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
    entry: int  # of the remainder's owner, as in the example
    guest_ram: tuple[Range, ...]  # adjacent blocks for bare-metal guests
    rt_ram: Range  # as in the example; on virt, directly above guest_ram[-1]
    unbacked: Range  # neither RAM nor a device
    plic: Plic
    clint: Range
    console: Device
    console_index: int  # among QEMU's serial ports
    ticker: Device  # interrupts the real-time guest
    terminal: Terminal
    spare_devices: tuple[Device, ...]  # nobody needs them
    withheld: tuple[Range, ...]  # devices that the remainder does not include
    remainder_ram: int  # the least that the example leaves to Linux, in bytes
    example: Path
    debian_tree: str = ""  # in the kernel's package; empty takes QEMU's own
    source: str = ""  # follows every configuration on this board
    pmp_entries: int = 16  # that the firmware plans for
    needs_kernel: bool = False  # or QEMU takes -bios for the vendor's loader
    ram_aliases: tuple[int, ...] = ()  # more addresses of ram[0]; QEMU has the first
    device_alias: int = 0  # distance to the second address of a peripheral
    aia: Aia | None = None  # in place of `plic`
    software_interrupts: bool = True  # or `clint` has only the timers

    def __str__(self) -> str:
        return self.machine + ("-max" if self.cpu == "max" else "")

    @property
    def monitor_harts(self) -> list[int]:
        """Those without S-mode."""
        return [hart for hart in range(self.hart_count) if hart not in self.harts]

    @property
    def irqchip_windows(self) -> list[Range]:
        """What a guest's driver needs of the interrupt controller."""
        if not self.aia:
            return [self.plic.window]
        return [self.aia.window, *([self.aia.files] if self.aia.files else [])]

    def aliases(self, area: Range) -> list[Range]:
        """The other addresses of some low RAM, or of a peripheral."""
        if area.base >= self.ram[0].base:
            distances = [base - self.ram[0].base for base in self.ram_aliases]
        else:
            distances = [self.device_alias] if self.device_alias else []
        return [Range(area.base + distance, area.size) for distance in distances]

    def cpu_path(self, hart: int) -> str:
        return f"/cpus/cpu@{hart}"  # QEMU writes it in decimal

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


# Of virt alone.
POWER_OFF = Device("/soc/test@100000", Range(0x10_0000, PAGE))
POWER_OFF_VALUE = 0x5555
PCI_HOST = Device("/soc/pci@30000000", Range(0x3000_0000, 256 * MIB), 32)
SPARE_HOLE = 0x800  # an offset in a spare device that gives a bus error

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
    entry=0x8020_0000,
    guest_ram=(Range(0x8E00_0000, 16 * MIB), Range(0x8F00_0000, 16 * MIB)),
    rt_ram=Range(0x9000_0000, 16 * MIB),
    unbacked=Range(0x0800_0000, PAGE),
    plic=Plic("/soc/plic@c000000", Range(0x0C00_0000, 6 * MIB),
              sources=95, contexts=8, s_context={0: 1, 1: 3, 2: 5, 3: 7}),
    clint=Range(0x0200_0000, 64 * KIB),
    console=Device("/soc/serial@10000000", Range(0x1000_0000, 0x100), 10),
    console_index=0,
    ticker=Device("/soc/rtc@101000", Range(0x10_1000, PAGE), 11),
    terminal=Terminal("ttyS1", "ttyS1"),
    spare_devices=tuple(
        Device(f"/soc/virtio_mmio@1000{n}000",
               Range(0x1000_0000 + n * PAGE, PAGE), n)
        for n in range(1, 9)),
    withheld=(POWER_OFF.window,),
    remainder_ram=GIB - 19 * MIB,
    example=EXAMPLES / "qemu-virt.dtsi",
)

# Every extension that QEMU has: H, V, Smaia, Smdbltrp, landing pads and pointer masking too.
VIRT_MAX = replace(VIRT, cpu="max")

# Only PCI devices are behind the IOMMU. The RAM includes a whole aligned GiB.
VIRT_IOMMU = replace(VIRT, machine="virt,iommu-sys=on", ram=(Range(0x8000_0000, 3 * GIB),),
                     remainder_ram=VIRT.remainder_ram + 2 * GIB)
VIRT_IOMMU_MAX = replace(VIRT_IOMMU, cpu=VIRT_MAX.cpu)

_APLIC = Aia("/soc/interrupt-controller@d000000", Range(0x0D00_0000, 32 * KIB),
             Range(0x0C00_0000, 32 * KIB), sources=96)
_IMSIC = replace(_APLIC, files=Range(0x2800_0000, 4 * PAGE),
                 machine_files=Range(0x2400_0000, 4 * PAGE))
VIRT_APLIC = replace(VIRT, machine="virt,aia=aplic", aia=_APLIC)
# An IMSIC brings the two extensions anyway, but too late for the debugger to learn their CSRs.
VIRT_IMSIC = replace(VIRT, machine="virt,aia=aplic-imsic", aia=_IMSIC,
                     cpu=f"{VIRT.cpu},smaia=true,ssaia=true")
AIA_BOARDS = (VIRT_IMSIC, VIRT_APLIC)
VIRT_IMSIC_ACLINT = replace(VIRT_IMSIC, machine=f"{VIRT_IMSIC.machine},aclint=on",
                            clint=Range(VIRT.clint.base, 32 * KIB), software_interrupts=False)
# Each hart has three guest files, and every extension.
VIRT_IMSIC_GUESTS = replace(
    VIRT_MAX, machine=f"{VIRT_IMSIC.machine},aia-guests=3",
    aia=replace(_IMSIC, files=Range(0x2800_0000, 16 * PAGE), file_size=4 * PAGE))


def with_iommu(board: Board) -> Board:
    """VIRT_IOMMU, with the interrupt controller of `board`."""
    return replace(VIRT_IOMMU, machine=f"{board.machine},iommu-sys=on", aia=board.aia,
                   cpu=board.cpu)


_DMA_ENGINE = Range(0x0300_0000, 32 * KIB)

SIFIVE_U = Board(
    machine="sifive_u",
    cpu="",
    hart_count=5,
    harts=(1, 2, 3, 4),
    ram=(Range(0x8000_0000, GIB),),
    timebase=1_000_000,
    reset_vector=0x1004,
    firmware=Range(0x8000_0000, MIB),
    payload=0x8020_0000,
    entry=0x8020_0000,
    guest_ram=VIRT.guest_ram,
    rt_ram=Range(0x9000_0000, 16 * MIB),
    unbacked=Range(0x1800_0000, PAGE),
    plic=Plic("/soc/interrupt-controller@c000000", Range(0x0C00_0000, 64 * MIB),
              sources=53, contexts=9, s_context={1: 2, 2: 4, 3: 6, 4: 8}),
    clint=Range(0x0200_0000, 48 * KIB),
    console=Device("/soc/serial@10010000", Range(0x1001_0000, PAGE), 4),
    console_index=0,
    ticker=Device("/soc/pwm@10021000", Range(0x1002_1000, PAGE), 46),
    terminal=Terminal("ttySIF1", "10011000.serial", "/soc/serial@10011000", index=1, lossy=True),
    spare_devices=(Device("/soc/spi@10040000", Range(0x1004_0000, PAGE), 51),
                   Device("/soc/spi@10050000", Range(0x1005_0000, PAGE), 6)),
    withheld=(_DMA_ENGINE,),
    remainder_ram=GIB - 19 * MIB,
    example=EXAMPLES / "qemu-sifive-u.dtsi",
    # This UART drains only while QEMU's main thread runs. At a low speed the
    # firmware waits long enough for that on a loaded host, and drops no line.
    source="""&{/chosen/opensbi-domains} { hspv,pmp-entries = <8>; };
        &{/soc/serial@10010000} { current-speed = <300>; };\n""",
    pmp_entries=8,
)

# The PolarFire SoC has the FU540's harts, CLINT and PLIC.
ICICLE = replace(
    SIFIVE_U,
    machine="microchip-icicle-kit",
    # The tree lists only the upper half of the second bank.
    ram=(Range(0x8000_0000, GIB), Range(0x10_0000_0000, 2 * GIB)),
    reset_vector=0x2022_0000,
    entry=0x8800_0000,
    rt_ram=Range(0x8400_0000, 64 * MIB),
    plic=replace(SIFIVE_U.plic, sources=186),
    console=Device("/soc/serial@20100000", Range(0x2010_0000, KIB), 91),
    console_index=1,
    ticker=Device("/soc/serial@20102000", Range(0x2010_2000, KIB), 92),
    terminal=Terminal("ttyS3", "ttyS3", "/soc/serial@20104000", index=3),
    spare_devices=(Device("/soc/serial@20104000", Range(0x2010_4000, KIB), 93),
                   Device("/soc/serial@20106000", Range(0x2010_6000, KIB), 94)),
    remainder_ram=2 * GIB - 134 * MIB,
    example=EXAMPLES / "icicle.dtsi",
    debian_tree="microchip/mpfs-icicle-kit.dtb",
    source="&{/chosen/opensbi-domains} { hspv,emulated; };\n",
    pmp_entries=16,
    needs_kernel=True,
    ram_aliases=(0xC000_0000, 0xD000_0000, 0x10_0000_0000, 0x14_0000_0000, 0x18_0000_0000),
    device_alias=0x0800_0000,
)

BOARDS = (VIRT, SIFIVE_U, ICICLE)
