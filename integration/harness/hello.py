# SPDX-License-Identifier: BSD-2-Clause
"""Builds the hello guest from what `hspv header` writes, and boots with `hspv run`."""

import os
import subprocess
from pathlib import Path
from typing import Sequence

import pexpect

from .build import backport, debian
from .machine import PATIENCE
from .tool import Tool

SOURCE = Path(__file__).resolve().parent.parent / "guests" / "hello"
FLAGS = ["-O2", "-Wall", "-Wextra", "-Werror", "-march=rv64imac_zicsr", "-mabi=lp64",
         "-mcmodel=medany", "-ffreestanding", "-fno-pie", "-static", "-nostdlib",
         "-Wl,--build-id=none,--fatal-warnings"]


def board_argument(name: str) -> str:
    """BOARD for `qemu:MACHINE`, or for `VENDOR/NAME.dtb` in Debian's kernel package.

    With `backport:` before it, that is the kernel of Debian's backports.
    """
    if name.startswith("backport:"):
        return str(backport(f"dtb/{name.removeprefix('backport:')}"))
    return name if name.startswith("qemu:") else str(debian(f"usr/lib/linux-image-*/{name}"))


def cross(program: str, *arguments: object) -> str:
    prefix = os.environ.get("CROSS_COMPILE", "riscv64-linux-gnu-")
    done = subprocess.run([prefix + program, *map(str, arguments)], capture_output=True,
                          text=True, timeout=120, check=False)
    if done.returncode:
        raise RuntimeError(done.stderr)
    return done.stdout


def build_hello(hspv: Tool, system: Sequence[object], partition: str, folder: Path,
                *flags: str) -> Path:
    """Returns the ELF file. `system` is BOARD and CONFIG."""
    folder.mkdir(exist_ok=True)
    script, image = folder / "partition.ld", folder / "hello.elf"
    hspv.output("header", *system, "--partition", partition, "-o", folder / "partition.h",
                "--linker-script", script)
    cross("gcc", *FLAGS, *flags, "-I", folder, "-T", script, SOURCE / "start.S",
          SOURCE / "hello.c", "-o", image)
    return image


def run_until(hspv: Tool, arguments: Sequence[object], texts: Sequence[str]) -> str:
    """Boots until the console has shown all `texts`, and ends QEMU as a user would."""
    process = pexpect.spawn(str(hspv.path),
                            ["run", f"--timeout={PATIENCE:.0f}", *map(str, arguments)],
                            encoding="utf-8", codec_errors="replace")
    console = ""
    try:
        while not all(text in console for text in texts):
            console += process.read_nonblocking(65536, PATIENCE).replace("\r", "")
        process.send("\x01x")
        process.expect(pexpect.EOF, timeout=PATIENCE)
        assert process.wait() == 0
    finally:
        print(console[:20000])
        process.close(force=True)
    return console
