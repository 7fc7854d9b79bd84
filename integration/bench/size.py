# SPDX-License-Identifier: BSD-2-Clause
"""Source lines and bytes of code, from the checkout and the firmware's ELF files.

Lines are C and assembly, without blanks and comments. A function's bytes count for the file that
defines it, so a feature's parts in shared files count as core. "One board" is the small firmware,
beside the same OpenSBI objects without libhspv.

Bytes are of fw_dynamic.elf, and read-only bytes are the `text` column of `size`.
"""

import os
import re
import subprocess
from pathlib import Path

from harness.build import Build

from .setting import ROOT, Figures, Progress

_PARTS = {"include": "public headers", "platform-glue": "OpenSBI glue"}


def _binutil(name: str, *arguments: str | Path) -> str:
    prefix = os.environ.get("CROSS_COMPILE", "riscv64-linux-gnu-")
    return subprocess.check_output([prefix + name, *arguments], text=True)


def _elf(build: Build, folder: str) -> Path:
    path = build.root / folder / "fw_dynamic.elf"
    if not path.is_file():
        raise FileNotFoundError(f"{path} is missing; build the target {folder}")
    return path


def compiler(build: Build) -> str:
    """What compiled the firmware, as its debugging information says."""
    found = re.search(rb"GNU C\d+ ([\d.]+)|clang version [\d.]+",
                      _elf(build, "firmware").read_bytes())
    if not found:
        return "an unknown compiler"
    return f"GCC {found[1].decode()}" if found[1] else found[0].decode()


def sizes(build: Build, folder: str) -> tuple[int, int]:
    """Of the .text section, and of all that size(1) calls text."""
    elf = _elf(build, folder)
    sections, summary = (_binutil("size", style, elf).split() for style in ("-A", "-B"))
    return int(sections[sections.index(".text") + 1]), int(summary[summary.index("filename") + 1])


def run(build: Build, progress: Progress) -> Figures:
    """Measure -> firmware -> bytes."""
    progress("sections")
    small, small_stock, full, stock = (
        sizes(build, folder)
        for folder in ("firmware-small", "stock-small", "firmware", "stock"))
    return {"text": {"ours": small[0], "stock": small_stock[0]},
            "read_only": {"ours": small[1], "stock": small_stock[1]},
            "full_text": {"ours": full[0], "stock": stock[0]}}


def _lines(source: Path) -> int:
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/',
                  lambda found: found[0] if found[0][0] == '"' else "\n" * found[0].count("\n"),
                  source.read_text(), flags=re.DOTALL)
    return sum(bool(line.strip()) for line in code.splitlines())


def _part(source: Path) -> str:
    """Each driver and feature is a part, as is the review, which no firmware links."""
    top, layer, *below = source.parts
    if top in _PARTS:
        return _PARTS[top]
    if layer in ("drivers", "features") or "review" in below:
        return "/".join([layer, *below[:-1]])
    return layer


def _sources() -> list[Path]:
    return [source.relative_to(ROOT) for top in ("libhspv", *_PARTS)
            for source in sorted((ROOT / top).rglob("*.[chS]"))]


def function_sizes(build: Build, folder: str) -> dict[Path, int]:
    """Each of the project's source files -> the bytes of its functions in that firmware."""
    # By address, since functions that the compiler has merged share one.
    functions = {address: (int(size, 16), os.path.normpath(file)) for address, size, file in
                 re.findall(r"^(\w+) (\w+) [tT] \S+\t(.*):\d+$",
                            _binutil("nm", "-S", "-l", _elf(build, folder)), re.MULTILINE)}
    return {path: sum(size for size, file in functions.values() if file.endswith(f"/{path}"))
            for path in _sources()}


def features(build: Build, progress: Progress) -> Figures:
    """Folder -> its lines, and the bytes of its functions in the full firmware."""
    progress("symbols by source file")
    figures: Figures = {}
    for path, size in function_sizes(build, "firmware").items():
        counts = figures.setdefault(_part(path), {"lines": 0, "text": 0})
        counts["lines"] += _lines(ROOT / path)
        counts["text"] += size
    return figures
