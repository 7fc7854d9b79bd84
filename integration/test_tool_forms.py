# SPDX-License-Identifier: BSD-2-Clause
"""An image in a form that nothing loads is refused by name, and code is never taken for one."""

import bz2
import gzip
import lzma
import shutil
import struct
import subprocess
from pathlib import Path

import pytest

from harness.board import VIRT
from harness.build import debian
from harness.hello import cross
from harness.linux import kernel

pytestmark = pytest.mark.usefixtures("in_own_directory")

IDLE = struct.pack("<II", 0x10500073, 0xffdff06f)  # wfi, and a jump back to it
CODE = IDLE * 128


@pytest.fixture(scope="module")
def system(hspv, tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "system.dtb"
    hspv.output("dtb", "qemu:virt", VIRT.example, "-o", path)
    return path


@pytest.fixture(autouse=True)
def code(in_own_directory, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    Path("code").write_bytes(CODE)


def made_by(*command):
    subprocess.run(command, check=True, timeout=60)
    return Path("made").read_bytes()


def objcopy(target):
    cross("objcopy", "-I", "binary", "-O", target, "code", "made")
    return Path("made").read_bytes()


def archive(kind):
    return Path(shutil.make_archive("made", kind, ".", "code")).read_bytes()


def patched(*changes):
    """CODE, with each pair's bytes at its offset."""
    data = bytearray(CODE)
    for offset, content in changes:
        data[offset:offset + len(content)] = content
    return bytes(data)


def elf_for(machine):
    elf = objcopy("elf64-littleriscv")
    return elf[:18] + struct.pack("<H", machine) + elf[20:]


PE = (60, struct.pack("<I", 64) + b"PE\0\0\x64\x50")
# What the message calls each form, a word of its remedy, and what makes one.
FORMS = [
    ("gzip", "gunzip", lambda: gzip.compress(CODE)),
    ("xz", "unxz", lambda: lzma.compress(CODE, preset=0)),
    ("lzma", "unlzma", lambda: lzma.compress(CODE, lzma.FORMAT_ALONE, preset=0)),
    ("bzip2", "bunzip2", lambda: bz2.compress(CODE)),
    ("zstd", "unzstd", lambda: struct.pack("<I", 0xfd2fb528) + CODE),
    ("lz4", "unlz4", lambda: struct.pack("<I", 0x184d2204) + CODE),
    ("lz4", "unlz4", lambda: struct.pack("<I", 0x184c2102) + CODE),
    ("lzop", "lzop -d", lambda: bytes.fromhex("894c5a4f000d0a1a0a") + CODE),
    ("lzip", "lzip -d", lambda: b"LZIP\x01" + CODE),
    ("uImage", "dumpimage", lambda: made_by("mkimage", "-Ariscv", "-Cnone", "-dcode", "made")),
    ("Intel HEX", "-I ihex", lambda: objcopy("ihex")),
    ("S-record", "-I srec", lambda: objcopy("srec")),
    ("EFI zboot", "boot/Image", lambda: patched((0, b"MZ\0\0zimg"), PE)),
    ("EFI program", "U-Boot", lambda: patched((0, b"MZ\0\0"), PE)),
    ("Android", "boot/Image", lambda: b"ANDROID!" + CODE),
    ("UF2", "raw binary", lambda: struct.pack("<II", 0x0a324655, 0x9e5d5157) + CODE),
    ("zip", "take the program out", lambda: archive("zip")),
    ("tar", "take the program out", lambda: archive("tar")),
    ("tar", "take the program out", lambda: made_by("tar", "-Hgnu", "-cf", "made", "code")),
    ("7z", "take the program out", lambda: bytes.fromhex("377abcaf271c") + CODE),
    ("ar archive", "give a program", lambda: made_by("ar", "rc", "made", "code")),
    ("cpio", "--initrd", lambda: subprocess.check_output(["cpio", "-oHnewc"], input=b"code")),
    ("device tree", "give a program",
     lambda: debian("usr/lib/linux-image-*/sifive/hifive-unmatched-a00.dtb").read_bytes()),
    ("kernel for arm64", "ARCH=riscv", lambda: patched((56, struct.pack("<I", 0x644d5241)))),
    ("kernel for Arm", "ARCH=riscv", lambda: patched((36, struct.pack("<I", 0x016f2818)))),
    ("kernel for x86", "ARCH=riscv", lambda: patched((0, b"MZ"), PE, (0x202, b"HdrS"))),
    ("ELF file for RV32", "riscv64", lambda: objcopy("elf32-littleriscv")),
    ("ELF file for x86", "riscv64", lambda: elf_for(62)),
    ("ELF file for Arm", "riscv64", lambda: elf_for(183)),
    ("ELF file for another machine", "riscv64", lambda: elf_for(21)),
]


@pytest.mark.parametrize("name, remedy, make", FORMS, ids=[form[0] for form in FORMS])
def test_a_form_is_refused_by_name(hspv, system, name, remedy, make):
    Path("bad").write_bytes(make())
    start = (system, "--image=rt=code")
    for command in (["pack"], ["run", "--dry-run"]):
        for rest in (["--image=linux=bad"], ["--image=linux=code", "--firmware=bad"]):
            answer = hspv(*command, *start, *rest)
            said = answer.err.partition("bad: error: it is ")[2]
            assert (answer.status, answer.out) == (2, b"") and name in said and remedy in said
    assert Path("bad").read_bytes() in hspv.output(
        "pack", *start, "--image=linux=code", "--initrd=bad", "--firmware=code")


def test_code_is_taken(hspv, system, build_dir):
    guests = list(build_dir.glob("guests/*.bin"))
    u_boots = list(debian("usr/lib/u-boot").glob("*/u-boot*.bin"))
    assert guests and u_boots
    with kernel().open("rb") as linux:
        start = linux.read(4096)
    assert start.startswith(b"MZ")
    # Instructions that begin as some form does, and a program that also runs under UEFI.
    alike = [patched((0, first)) for first in (b"MZ", b"BZh9", b":0", b"S0", b"PK", b"]\0", b"07")]
    for content in [start, IDLE[:2], *alike, patched((0, b"MZ\x6f\x00\x00\x10"), PE),
                    *(path.read_bytes() for path in guests + u_boots)]:
        Path("good").write_bytes(content)
        answer = hspv("run", "--dry-run", system, "--image=rt=code", "--image=linux=good")
        assert answer.status == 0, (content[:64], answer.err)
