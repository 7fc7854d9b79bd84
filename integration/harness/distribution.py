# SPDX-License-Identifier: BSD-2-Clause
"""Boots as a distribution does: U-Boot loads Linux from a disk, which also holds its root."""

import functools
import gzip
import re
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any

from .board import EXAMPLES, GIB, KIB, MIB, SIFIVE_U, VIRT, Range
from .build import Build, debian
from .guests import RealTime
from .linux import Linux, Shell, bootargs, initramfs, kernel
from .machine import PATIENCE
from .tool import Tool

SECTOR = 512
# SPL refuses a board with less RAM. The tree is that of Debian's kernel, not QEMU's.
UNLEASHED = replace(SIFIVE_U, ram=(Range(0x8000_0000, 8 * GIB),),
                    rt_ram=Range(0xC000_0000, 16 * MIB),
                    example=EXAMPLES / "hifive-unleashed.dtsi",
                    debian_tree="sifive/hifive-unleashed-a00.dtb")
SMALL_VIRT = replace(VIRT, ram=(Range(0x8000_0000, 512 * MIB),))


def _run(*command: object) -> None:
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL,
                   timeout=PATIENCE)


@functools.cache
def _compressed(file: Path) -> bytes:
    return gzip.compress(file.read_bytes(), 6)


def _patch(disk: Path, offset: int, data: bytes) -> None:
    with disk.open("r+b") as file:
        file.seek(offset)
        file.write(data)


def _make_disk(disk: Path, size: int, root: Range, contents: Path) -> None:
    """A GPT with one bootable partition, which holds `contents` as ext4."""
    with disk.open("wb") as file:
        file.truncate(size)
    _run("/sbin/sgdisk", f"--new=1:{root.base // SECTOR}:{root.end // SECTOR - 1}",
         "--attributes=1:set:2", disk)
    _run("/sbin/mke2fs", "-q", "-t", "ext4", "-O", "^has_journal", "-d", contents,
         "-E", f"offset={root.base}", disk, f"{root.size // MIB}M")


def _root_contents(build: Build) -> Path:
    return build.root / "integration/linux/root"


class Distribution(Shell):
    """What the tests do on either board."""

    ROOT: str
    PATIENCE = 400.0  # for a boot, or for filling RAM, on a loaded host
    rt: RealTime

    def quieten_neighbour(self) -> None:
        """U-Boot drives the firmware's UART, so the neighbour's lines could break up its own."""
        self.wait_until(lambda: self.rt.status["reports"], "rt to start")
        self.rt.status["quiet"] = 1

    def wait_for_prompt(self, start: int = 0) -> None:
        """A key that waits in the UART stops the countdown, however late the second one is."""
        self.quieten_neighbour()
        self.process.send(" ")
        self.find("Hit any key", start)
        self.process.send(" ")
        self.find("^=> ", start)

    def wait_for_root(self, start: int = 0) -> None:
        self.quieten_neighbour()
        outcome = re.compile("root is mounted|Kernel panic")
        assert self.wait_until(lambda: outcome.search(self.shell_output, start),
                               "Linux's root file system", self.PATIENCE)[0] == "root is mounted"
        self.wait_for_shell(start)
        assert self.run("grep ' / ' /proc/mounts").startswith(f"{self.ROOT} / ext4 rw")
        assert self.run("nproc") == "3"
        assert ": denied " not in self.output

    def assert_fills_its_ram(self) -> None:
        # Without this the kernel keeps tens of MiB in reserve, which would go untouched.
        self.run("echo 1024 >/proc/sys/vm/min_free_kbytes")
        free = int(self.run("grep MemFree /proc/meminfo").split()[1])
        # Its RAM goes on above the neighbour's.
        assert free * KIB > self.board.rt_ram.end - self.board.ram[0].base
        assert int(self.run("fill-ram", self.PATIENCE)) > 0.98 * free
        assert ": denied " not in self.output
        self.rt.assert_undisturbed()

    def assert_reboots_alone(self) -> None:
        self.run("echo first life >/note")
        start = len(self.output)
        interrupts = self.rt.status["interrupts"]
        self.type("reboot")
        self.find(r"\[hspv\] linux: restarting \(reboot\)$", start, self.PATIENCE)
        self.wait_for_root(len(self.shell_output))
        assert self.run("cat /note") == "first life"
        assert self.output.count("hspv: partition rt") == 1
        assert self.rt.status["interrupts"] > interrupts
        self.rt.assert_undisturbed()


class Virt(Linux, Distribution):
    """Debian's U-Boot is Linux's image, and finds extlinux.conf on a virtio disk.

    `properties` are Linux's. Other options are those of Machine.
    """

    ROOT = "/dev/vda1"
    _IMAGE = 0x9100_0000

    def __init__(self, build: Build, properties: str = "", **options: Any) -> None:
        source = f"""&{{/chosen/opensbi-domains}} {{
            u_boot: u-boot {{
                compatible = "opensbi,domain,memregion";
                base = <0 {self._IMAGE:#x}>; order = <21>;
            }};
            linux {{ hspv,image = <&u_boot>; next-addr = <0 {VIRT.payload:#x}>; {properties} }};
        }};"""
        super().__init__(
            SMALL_VIRT, build, source, kernel=None, lifetime=800, **options,
            images={self._IMAGE: debian("usr/lib/u-boot/qemu-riscv64_smode/u-boot.bin")})
        self._build = build
        self.system_tree = self._folder / "board.dtb"

    def install(self, tree: bytes | None = None) -> None:
        """Writes the disk. Without a `tree` there, U-Boot passes on its own."""
        root, disk = self._folder / "root", self._folder / "disk"
        shutil.copytree(_root_contents(self._build), root)
        (root / "boot/extlinux").mkdir(parents=True)
        shutil.copy(kernel(), root / "boot/vmlinux")
        shutil.copy(initramfs(self._build, "mount-root"), root / "boot/initrd")
        menu = ["label debian", "linux /boot/vmlinux", "initrd /boot/initrd",
                f"append {bootargs(self.board)} root={self.ROOT}"]
        if tree:
            (root / "boot/board.dtb").write_bytes(tree)
            menu.append("fdt /boot/board.dtb")
        (root / "boot/extlinux/extlinux.conf").write_text("\n".join(menu) + "\n")
        _make_disk(disk, 64 * MIB, Range(MIB, 60 * MIB), root)
        self.command += ["-drive", f"file={disk},format=raw,if=none,id=disk",
                         "-device", "virtio-blk-device,drive=disk"]


class Unleashed(Distribution):
    """Debian's SPL loads what `hspv pack` makes of the board's examples, from flash.

    The flash is Linux's disk too: QEMU 10.0's SD card refuses SEND_CID over
    SPI. The real-time guest has no driver for UART 1, so it gets a PWM instead.
    `source` follows the examples, and `tree` takes the place of the board's.
    """

    ROOT = "/dev/loop0p1"
    U_BOOT = "usr/lib/u-boot/sifive_unleashed"
    # The RAM that Linux is told to use: past the neighbour's, and little enough to fill.
    RAM_LIMIT = 1280 * MIB
    _FLASH_SIZE = 32 * MIB
    _FIT, _SCRIPT = 0x10_5000, 0x1FF_F000  # where SPL and U-Boot look
    _ROOT = Range(6 * MIB, 6 * MIB)
    _KERNEL = 0x1_0000_0000  # past RAM_LIMIT, so that it outlasts a reboot

    def __init__(self, build: Build, source: str = "", tree: Path | None = None) -> None:
        board = UNLEASHED
        examples = board.example.read_text() + (EXAMPLES / "hifive-u-boot.dtsi").read_text()
        source = examples + board.source + f"""&{{/chosen/opensbi-domains}} {{
            rt {{ possible-devices = <&{{{board.ticker.path}}}>; }};
            linux {{ hspv,direct-devices = <&{{/soc/spi@10040000}}>; }};
        }};""" + source
        super().__init__(board, debian(f"{self.U_BOOT}/u-boot-spl.bin"), source,
                         arguments=["-M", "msel=6"], lifetime=800)
        self._build = build
        self._flash = self._folder / "flash"
        self.rt = RealTime(self, build.guest("rt"), board.rt_ram.base)
        self.system_tree = self._folder / "board.dtb"
        self._tool = Tool(build.root / "bin/hspv")
        if tree:
            (self._folder / "system.dtsi").write_text(source)
            self.system_tree = self._folder / "system.dtb"
            self._tool.output("dtb", tree, self._folder / "system.dtsi", "-o", self.system_tree)
        self.command += ["-drive", f"file={self._flash},if=mtd,format=raw"]
        _make_disk(self._flash, self._FLASH_SIZE, self._ROOT, _root_contents(build))

    def install_u_boot(self, image: bytes) -> None:
        (self._folder / "u-boot.bin").write_bytes(image)
        _patch(self._flash, self._FIT, self._tool.output(
            "pack", self.system_tree, "--firmware", self._build.firmware().image,
            "--image", f"rt={self._build.guest('rt')}",
            "--image", f"linux={self._folder}/u-boot.bin"))

    def install(self, tree: bytes | None = None) -> None:
        """U-Boot reads no file system in flash, so a script stands in for extlinux.conf.

        The kernel waits in RAM, as reading it through QEMU's SPI controller would double the boot.
        """
        image = kernel().read_bytes()
        self.memory.write(self._KERNEL, image)
        initrd = _compressed(initramfs(self._build, "mount-root"))
        lines = [f"setenv bootargs {bootargs(self.board)} root={self.ROOT} "
                 f"mem={self.RAM_LIMIT // MIB}M",
                 f"cp.b {self._KERNEL:x} $kernel_addr_r {len(image):x}"]
        offset = self._ROOT.end
        for name, data in [("ramdisk", initrd), ("fdt", tree)]:
            if data:
                _patch(self._flash, offset, data)
                lines.append(f"sf read ${name}_addr_r {offset:x} {len(data):x}")
                offset += len(data) + -len(data) % MIB
        assert offset <= self._SCRIPT, "the initrd has outgrown the flash"
        lines.append(f"booti $kernel_addr_r $ramdisk_addr_r:{len(initrd):x} "
                     + ("$fdt_addr_r" if tree else "$fdtcontroladdr"))
        text, script = self._folder / "boot.cmd", self._folder / "boot.scr"
        text.write_text("\n".join(lines) + "\n")
        _run("mkimage", "-A", "riscv", "-T", "script", "-C", "none", "-d", text, script)
        _patch(self._flash, self._SCRIPT, script.read_bytes())
