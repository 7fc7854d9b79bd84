# SPDX-License-Identifier: BSD-2-Clause
"""Builds this folder's programs against an installation, of that release or of today's."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

from harness.hello import FLAGS, cross
from harness.tool import Tool

from . import HERE


def run(*command: object, stdin: bytes = b"") -> bytes:
    done = subprocess.run([str(word) for word in command], input=stdin, capture_output=True,
                          timeout=600, check=False)
    assert done.returncode == 0, (done.stdout + done.stderr).decode(errors="replace")
    return done.stdout


@dataclass(frozen=True)
class Installation:
    prefix: Path
    work: Path  # takes what is built

    @property
    def include(self) -> Path:
        return self.prefix / "include"

    @property
    def hspv(self) -> Tool:
        return Tool(self.prefix / "bin/hspv")

    def host_program(self, name: str, *more: str) -> Path:
        (package,) = self.prefix.rglob("hspv.pc")
        flags = os.fsdecode(run("pkg-config", "--cflags", "--libs", package)).split()
        run("cc", "-std=c11", "-Wall", "-Werror", *(HERE / f"{each}.c" for each in (name, *more)),
            *flags, "-o", self.work / name)
        return self.work / name

    def run_host(self) -> None:
        tree = self.hspv.output("dtb", "qemu:virt", HERE / "bsp.dtsi", HERE / "host.dtsi")
        run(self.host_program("host", "soc"), stdin=tree)

    def guest(self, tree: Path, partition: str) -> Path:
        """guest.c as an ELF file. The header and the linker script are left beside it."""
        folder = self.work / partition
        folder.mkdir(exist_ok=True)
        self.hspv.output("header", tree, "--partition", partition, "-o", folder / "partition.h",
                         "--linker-script", folder / "partition.ld")
        cross("gcc", *FLAGS, "-mno-relax", "-I", folder, "-I", self.include,
              "-T", folder / "partition.ld", HERE / "guest.c", "-o", folder / "guest.elf")
        return folder / "guest.elf"
