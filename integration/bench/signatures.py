# SPDX-License-Identifier: BSD-2-Clause
"""What a restart from a signed image costs beyond hashing, and on which harts."""

import re
import tempfile
from pathlib import Path

from harness import sbi
from harness.board import KIB, MIB, Range
from harness.build import Build
from harness.config import Partition
from harness.signing import Key

from .meter import binutils
from .script import Script
from .setting import BOARD, Figures, Progress

_IMAGE = Range(0x9300_0000, 64 * KIB)
_MOST_PARTS = 16
_LEAST_ARITHMETIC = 1_000_000


def _hashing(build: Build) -> set[int]:
    """The offsets in the firmware of SHA-256's code."""
    listing = binutils("nm", "-S", build.firmware().image.with_suffix(".elf"))
    return {int(start, 16) + offset
            for start, size in re.findall(r"^(\w+) (\w+) [tT] hspv_sha256\w*$", listing, re.M)
            for offset in range(int(size, 16))}


def _restart(build: Build, key: Key, parts: int) -> dict[str, int]:
    rt = Partition("rt", BOARD.harts[-1:], BOARD.rt_ram, "services")
    peer = Partition("peer", BOARD.harts[:1], BOARD.guest_ram[0], "services", image=_IMAGE,
                     properties=f'hspv,key = "{key.name}";')
    contents = {peer.ram.base: build.guest("services").read_bytes()}
    contents |= {peer.ram.base + 2 * MIB + 8 * index: b"one more" for index in range(1, parts)}
    fit = key.private.with_suffix(".itb")
    fit.write_bytes(key.sign(contents, "-E", "-B", "8"))

    script = Script(BOARD, build, False, rt, peer, "sv39", 0.1, images={_IMAGE.base: fit})
    script.call("restart", sbi.SYSTEM_RESET, sbi.COLD_REBOOT, hart=peer.harts[0])
    script.add("", "op_nothing")
    script.lines += [", signed", "peer: restarting (reboot)"]
    script.run(key.source)

    (row,) = script.rows
    hashing = _hashing(build)
    own = sum(offset not in hashing for offset in row.step.traces[row.hart])
    if own < _LEAST_ARITHMETIC or not hashing:
        raise RuntimeError("the restart did not verify its image")
    return {"ours": own,
            "other harts": sum(row.step.instructions) - row.step.instructions[row.hart],
            "longest lock": max(hold.instructions for hold in row.step.holds)}


def run(build: Build, progress: Progress) -> Figures:
    """The whole restart counts, so these are upper bounds on the verification."""
    figures = {}
    with tempfile.TemporaryDirectory(prefix="hspv-") as folder:
        for bits, counts in (2048, [1]), (4096, [1, _MOST_PARTS]):
            progress(f"RSA-{bits}")
            key = Key(Path(folder), "test", bits)
            for parts in counts:
                figures[f"RSA-{bits}" + f", {parts} parts" * (parts > 1)] = _restart(
                    build, key, parts)
    return figures
