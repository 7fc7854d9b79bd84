# SPDX-License-Identifier: BSD-2-Clause
"""Where a build keeps its firmware and guests."""

import os
import subprocess
from dataclasses import dataclass
from pathlib import Path

# Each OpenSBI release under test, and its folder in the build. Default first.
RELEASES = {"1.8.1": ".", "1.6": "opensbi-1.6"}


@dataclass(frozen=True)
class Firmware:
    image: Path
    stock: bool


@dataclass(frozen=True)
class Build:
    root: Path
    release: str = next(iter(RELEASES))
    folder: str = "firmware"
    seals: bool = False  # whether systems boot from a sealed tree

    def firmware(self, kind: str = "dynamic", stock: bool = False) -> Firmware:
        folder = "stock" if stock else self.folder
        return Firmware(
            self.root / RELEASES[self.release] / folder / f"fw_{kind}.bin",
            stock)

    def guest(self, name: str) -> Path:
        return self.root / "guests" / f"{name}.bin"


def plain_build(root: Path) -> Build:
    """The firmware that has no fast paths."""
    return Build(root, folder="firmware-plain")


def sealed_build(root: Path) -> Build:
    """The firmware that has no planner."""
    return Build(root, folder="firmware-sealed", seals=True)


def current_build() -> Build:
    """The one that HSPV_BUILD_DIR names."""
    return Build(Path(os.environ["HSPV_BUILD_DIR"]).resolve())


def debian(pattern: str) -> Path:
    """The one file of Debian's riscv64 packages that matches."""
    (path,) = Path(os.environ["HSPV_DEBIAN_DIR"]).glob(pattern)
    return path


def backport(name: str) -> Path:
    """A file or folder of the kernel in Debian's backports."""
    (path,) = Path(os.environ["HSPV_BACKPORT_DIR"]).glob(f"usr/lib/modules/*/{name}")
    return path


def symbols(image: Path) -> dict[str, int]:
    """The offset of each symbol in a guest's image."""
    lines = image.with_suffix(".sym").read_text().splitlines()
    return {name: int(offset, 16) for offset, _, name in map(str.split, lines)}


def firmware_symbol(build: Build, name: str) -> int:
    """Its offset in fw_dynamic."""
    nm = os.environ.get("CROSS_COMPILE", "riscv64-linux-gnu-") + "nm"
    words = subprocess.check_output(
        [nm, build.firmware().image.with_suffix(".elf")], text=True).split()
    return int(words[words.index(name) - 2], 16)
