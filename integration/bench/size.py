# SPDX-License-Identifier: BSD-2-Clause
"""Source lines and bytes of code, from the checkout and the firmware's ELF files."""

import os
import re
import subprocess
from pathlib import Path

from harness.build import Build

from .setting import ROOT, Figures, Progress

# A file belongs to the first feature with a path that begins its own.
FEATURES = {
    "cache": ("libhspv/cache/", "libhspv/runtime/cache."),
    "iommu": ("libhspv/dma/iommu.",),
    "images": ("libhspv/image/",),
    "watchdog": ("libhspv/runtime/watchdog.",),
    "manager": ("libhspv/runtime/control.",),
    "nmi": ("libhspv/runtime/nmi.", "libhspv/plan/nmis."),
    "links": ("libhspv/runtime/link.", "libhspv/runtime/virtual.", "libhspv/plan/links."),
    "pager": ("libhspv/pager/", "libhspv/plan/paging.", "platform-glue/hspv/paging."),
    "DMA windows": ("libhspv/dma/", "libhspv/runtime/dma."),
    "SoC tables": ("libhspv/soc/", "libhspv/jh7110/", "libhspv/sifive/"),
    "the tool's review": ("libhspv/review/",),
    "core": ("libhspv/", "include/hspv/"),
    "OpenSBI glue": ("platform-glue/",),
}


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


def _sizes(elf: Path) -> tuple[int, int]:
    """Of the .text section, and of all that size(1) calls text."""
    sections, summary = (_binutil("size", style, elf).split() for style in ("-A", "-B"))
    return int(sections[sections.index(".text") + 1]), int(summary[summary.index("filename") + 1])


def run(build: Build, progress: Progress) -> Figures:
    """Measure -> firmware -> bytes."""
    progress("sections")
    small, small_stock, full, stock = (
        _sizes(_elf(build, folder))
        for folder in ("firmware-small", "stock-small", "firmware", "stock"))
    return {"text": {"ours": small[0], "stock": small_stock[0]},
            "read_only": {"ours": small[1], "stock": small_stock[1]},
            "full_text": {"ours": full[0], "stock": stock[0]}}


def _lines(source: Path) -> int:
    code = re.sub(r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/',
                  lambda found: found[0] if found[0][0] == '"' else "\n" * found[0].count("\n"),
                  source.read_text(), flags=re.DOTALL)
    return sum(bool(line.strip()) for line in code.splitlines())


def features(build: Build, progress: Progress) -> Figures:
    """Feature -> its lines, and the bytes of its functions in the full firmware."""
    progress("symbols by source file")
    figures = {name: {"lines": 0, "text": 0} for name in FEATURES}
    owners = {}
    for name, prefixes in FEATURES.items():
        for prefix in prefixes:
            for source in (ROOT / prefix.split("/")[0]).rglob("*.[chS]"):
                path = source.relative_to(ROOT).as_posix()
                if path.startswith(prefix) and path not in owners:
                    owners[path] = name
                    figures[name]["lines"] += _lines(source)

    # By address, since functions that the compiler has merged share one.
    functions = {address: (int(size, 16), os.path.normpath(file)) for address, size, file in
                 re.findall(r"^(\w+) (\w+) [tT] \S+\t(.*):\d+$",
                            _binutil("nm", "-S", "-l", _elf(build, "firmware")), re.MULTILINE)}
    for size, file in functions.values():
        for path, name in owners.items():
            if file.endswith(f"/{path}"):
                figures[name]["text"] += size
    if empty := [name for name, counts in figures.items() if not counts["lines"]]:
        raise RuntimeError(f"FEATURES names no source file for: {', '.join(empty)}")
    return figures
