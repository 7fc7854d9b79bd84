# SPDX-License-Identifier: BSD-2-Clause
"""Builds and reads device trees with dtc."""

import functools
import subprocess
import tempfile
from pathlib import Path

from .board import Board
from .build import current_build, debian


def _run(command: list[str], stdin: bytes = b"") -> bytes:
    done = subprocess.run(["timeout", "-k", "2", "60", *command],
                          input=stdin, capture_output=True)
    if done.returncode:
        raise RuntimeError(f"{command[0]} failed: {done.stderr.decode()}")
    return done.stdout


def decompile(blob: bytes) -> str:
    return _run(["dtc", "-q", "-I", "dtb", "-O", "dts"], blob).decode()


@functools.cache
def _emulator_source(qemu: tuple[str, ...]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        blob = Path(folder, "board.dtb")
        _run([*qemu, "-bios", "none", "-machine", f"dumpdtb={blob}"])
        return decompile(blob.read_bytes())


@functools.cache
def _debian_source(name: str) -> str:
    return decompile(debian(f"usr/lib/linux-image-*/{name}").read_bytes())


def build_tree(board: Board, source: str = "", cpu_options: str = "") -> bytes:
    """The board's own tree with `source` appended, as a blob."""
    own = (_debian_source(board.debian_tree) if board.debian_tree
           else _emulator_source(tuple(board.qemu(cpu_options))))
    return _run(["dtc", "-q", "-I", "dts", "-O", "dtb"], (own + source).encode())


def seal_tree(board: Board, blob: bytes, *options: str) -> bytes:
    """`blob` with its plan, for the places at which QEMU has the firmware and its payload."""
    return _run([str(current_build().root / "bin/hspv"), "seal", "/dev/stdin",
                 f"--firmware-base={board.firmware.base:#x}",
                 f"--next-address={board.payload:#x}", *options], blob)


def read_property(blob: bytes, path: str, name: str) -> bytes | None:
    """A property's value; None if it or its node is absent."""
    value = _run(["fdtget", "-t", "bx", "-d", "absent", "-", path, name], blob)
    if value.strip() == b"absent":
        return None
    return bytes(int(byte, 16) for byte in value.split())
