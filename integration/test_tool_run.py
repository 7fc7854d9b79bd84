# SPDX-License-Identifier: BSD-2-Clause
"""`hspv run` boots what `init` and `header` made, and refuses what could not boot."""

import os
import shlex
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from harness.board import MIB, VIRT
from harness.hello import board_argument, build_hello, cross, run_until
from harness.tool import Tool
from harness.tree import decompile, read_property

pytestmark = pytest.mark.usefixtures("in_own_directory")

SYSTEM = ("qemu:virt", VIRT.example)
IDLE = struct.pack("<II", 0x10500073, 0xffdff06f)  # wfi, and a jump back to it
IMAGES = ("--image", "rt=idle.bin", "--image", "linux=idle.bin")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """The tool's temporary files go here. QEMU needs the comma escaped, and a shell the rest."""
    folder = tmp_path / "it's a, b"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    (tmp_path / "idle.bin").write_bytes(IDLE)
    return folder


def linux_image(size):
    return IDLE + struct.pack("<QQ32x4s4x", 2 * MIB, size, b"RSC\x05")


def dry_run(hspv, *arguments):
    return shlex.split(hspv.output("run", "--dry-run", *arguments).decode())


def value(command, option):
    return command[command.index(option) + 1]


@pytest.mark.parametrize("name, entries", [
    ("qemu:virt", 16), ("qemu:virt,aia=aplic-imsic", 16), ("qemu:virt,aia=aplic", 16),
    ("qemu:sifive_u", 8), ("sifive/hifive-unleashed-a00.dtb", 8),
    ("microchip/mpfs-icicle-kit.dtb", 16)])
def test_two_partitions_boot(hspv, scratch, name, entries):
    system = board_argument(name), "init.dtsi"
    hspv.output("init", system[0], "-o", system[1])
    if "sifive" in name:
        # QEMU drains this UART in its main loop, which a busy host delays past a line's deadline.
        with open(system[1], "a") as config:
            config.write("&{/soc/serial@10010000} { current-speed = <300>; };\n")
    rt, linux = hspv.plan(*system)["partitions"]
    elf = build_hello(hspv, system, "rt", Path("rt"))
    cross("objcopy", "-O", "binary", build_hello(hspv, system, "linux", Path("linux")), "a,b=c")
    console = run_until(hspv, [*system, "--image", f"rt={elf}", "--image", "linux=a,b=c"], [
        f"[rt] hello from rt on hart {rt['boot_hart']}\n",
        f"[rt] took interrupt {rt['sources'][0]}\n",
        f"[linux] hello from linux on hart {linux['boot_hart']}\n",
        "[linux] took interrupt"])
    assert f" of {entries} entries" in console
    assert not list(scratch.iterdir())


def test_a_timeout_ends_qemu(hspv, scratch):
    answer = hspv("run", *SYSTEM, *IMAGES, "--timeout", 1, stdin=subprocess.DEVNULL)
    assert answer.status == 124 and not list(scratch.iterdir())


def test_the_command_follows_the_tree(hspv):
    Path("small.dtsi").write_text("&{/memory@80000000} { reg = <0 0x80000000 0 0x20000000>; };")
    Path("Image").write_bytes(linux_image(5 * MIB))
    Path("initrd").write_bytes(b"x" * 1000)
    command = dry_run(hspv, *SYSTEM, "small.dtsi", "--image", "rt=idle.bin", "--image",
                      "linux=Image", "--initrd", "initrd", "--append", 'a="b\\c"', "--", "-S")
    assert [value(command, option) for option in ("-M", "-smp", "-m", "-cpu", "-nic")] == [
        "virt", "4", "512M", "rv64,h=false", "none"]
    assert command[-1] == "-S"
    loads = {word.split(",")[1]: Path(word.partition("file=")[2].replace(",,", ",")).read_bytes()
             for word in command if word.startswith("loader,")}
    assert loads == {"addr=0x90000000": IDLE, "addr=0x80200000": linux_image(5 * MIB),
                     "addr=0x80800000": b"x" * 1000}
    tree = hspv.output("dtb", value(command, "-dtb"), "--partition", "linux")
    assert read_property(tree, "/chosen", "bootargs") == b'a="b\\c"\0'
    assert read_property(tree, "/chosen", "linux,initrd-end") == struct.pack(">Q", 0x808003e8)


def dump_virt(*options):
    subprocess.run(["timeout", "-k", "2", "60", "qemu-system-riscv64", "-smp", "4", "-m", "1G",
                    "-nic", "none", "-display", "none", "-bios", "none", *options,
                    "-M", "dumpdtb=virt.dtb"], check=True)
    return [line for line in decompile(Path("virt.dtb").read_bytes()).splitlines()
            if "rng-seed" not in line]


@pytest.mark.parametrize("options", [
    "-M virt,iommu-sys=on -cpu rv64,h=false", "-M virt,aclint=on", "-M virt -cpu max",
    "-M virt -cpu rv64,v=true", "-M virt -device riscv-iommu-pci,addr=0x12",
    "-M virt -device virtio-iommu-pci"])
def test_the_machine_is_the_one_that_the_tree_describes(hspv, options):
    tree = dump_virt(*options.split())
    command = dry_run(hspv, "virt.dtb", VIRT.example, *IMAGES)
    assert dump_virt(*command[1:command.index("-serial")]) == tree


def test_a_card_that_the_user_adds_is_not_doubled(hspv):
    card = ("-device", "riscv-iommu-pci")
    dump_virt("-M", "virt", *card)
    command = dry_run(hspv, "virt.dtb", VIRT.example, *IMAGES, "--", *card)
    assert [word for word in command if card[1] in word] == [card[1]]


def test_the_selftest_passes_behind_the_iommu(hspv):
    dump_virt("-M", "virt,iommu-sys=on,aclint=on")
    answer = hspv("run", "--selftest", "virt.dtb", VIRT.example)
    assert answer.status == 0, (answer.out, answer.err)


def test_an_installed_tool_finds_its_firmware(hspv, tmp_path):
    Path("prefix/bin").mkdir(parents=True)
    installed = Tool(Path(shutil.copy(hspv.path, tmp_path / "prefix/bin")))
    answer = installed("run", *SYSTEM, *IMAGES)
    assert answer.status == 2 and "--firmware" in answer.err
    firmware = tmp_path / "prefix/share/hspv/fw_dynamic.bin"
    firmware.parent.mkdir(parents=True)
    firmware.write_bytes(IDLE)
    assert value(dry_run(installed, *SYSTEM, *IMAGES), "-bios") == str(firmware.resolve())


def test_an_image_that_cannot_start_is_refused(hspv):
    elf = build_hello(hspv, SYSTEM, "rt", Path("rt")).read_bytes()
    for content, status, message in [
            (b"", 2, "empty"),
            (b"\x1f\x8b\x08 and so on", 2, "gunzip"),
            (elf[:40], 2, "truncated"),
            (elf[:100], 2, "truncated"),
            (elf[:300], 2, "truncated"),
            (elf[:18] + b"\x3e" + elf[19:], 2, "not for RV64"),
            (elf[:54] + b"\x40" + elf[55:], 2, "wrong size"),
            (elf[:57] + b"\x04" + elf[58:], 2, "more than 1024"),
            (elf[:24] + b"\x04" + elf[25:], 1, "it starts at 0x90000004"),
            (bytes(16 * MIB + 1), 1, "do not fit the RAM of rt"),
            (linux_image(17 * MIB), 1, "do not fit the RAM of rt"),
            (bytes(16 * MIB), 1, "overlaps the partition's device tree")]:
        Path("bad").write_bytes(content)
        answer = hspv("run", "--dry-run", *SYSTEM, "--image", "rt=bad", *IMAGES[2:])
        assert (answer.status, answer.out) == (status, b"") and message in answer.err
    answer = hspv("run", "--dry-run", *SYSTEM, *IMAGES[:2], "--image", "linux=rt/hello.elf")
    assert answer.status == 1 and "do not fit the RAM of linux" in answer.err


@pytest.mark.parametrize("arguments, message", [
    ([*SYSTEM, *IMAGES[:2]], "give --image linux=FILE"),
    ([*SYSTEM, "--image", "rt=absent"], "absent: error: cannot read it"),
    ([*SYSTEM, "--image", "idle.bin"], "PARTITION=FILE"),
    ([*SYSTEM, "--image", "nope=idle.bin"], "no partition 'nope'"),
    ([*SYSTEM, *IMAGES, *IMAGES], "twice"),
    ([*SYSTEM, *IMAGES, "--firmware", "absent"], "absent: error: cannot read it"),
    ([*SYSTEM, *IMAGES, "--timeout", "0"], "--timeout"),
    (["qemu:virt"], "hspv init"),
    ([board_argument("sifive/hifive-unmatched-a00.dtb")], "no machine for SiFive HiFive Unmatched"),
])
def test_bad_usage_is_named(hspv, arguments, message):
    answer = hspv("run", "--dry-run", *arguments)
    assert (answer.status, answer.out) == (2, b"") and message in answer.err


def test_a_missing_qemu_is_named(hspv, tmp_path):
    hspv.output("dtb", *SYSTEM, "-o", "system.dtb")
    Path("dtc").symlink_to(shutil.which("dtc"))
    answer = hspv("run", "system.dtb", *IMAGES, env={**os.environ, "PATH": str(tmp_path)})
    assert answer.status == 2 and "install qemu-system-riscv" in answer.err
