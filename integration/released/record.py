# SPDX-License-Identifier: BSD-2-Clause
"""Usage, in integration/: python3 -m released.record PREFIX

Writes made/ with the release that is installed in PREFIX, which needs no firmware.
"""

import os
import shutil
import sys
import tempfile
from pathlib import Path

from . import HERE, MADE
from .interface import describe_header, describe_tool
from .programs import Installation, run


def record_headers(release: Installation) -> None:
    described = {path.name: describe_header(release.include, path.name)
                 for path in sorted(release.include.glob("hspv/*.h"))}
    with (MADE / "headers.txt").open("w") as out:
        for header, lines in described.items():
            # What comes from an included header is listed once, under that one.
            inherited = {line for other in described if f"#include <hspv/{other}>" in lines
                         for line in described[other]}
            out.writelines(f"{header}: {line}\n" for line in lines if line not in inherited)


def record_system(release: Installation) -> None:
    """Runs in made/, so that the plan names the tree by no path of this machine."""
    hspv, tree = release.hspv, Path("system.dtb")
    hspv.output("dtb", "qemu:virt", HERE / "partitions.dtsi", "-o", tree)
    Path("plan.json").write_bytes(hspv.output("plan", "--json", tree))
    images = {name: release.guest(tree, name) for name in ("manager", "worker")}
    shutil.copy(images["worker"].with_name("partition.h"), "worker.h.txt")
    hspv.output("pack", tree, "--partition", "worker", "--image", f"worker={images['worker']}",
                "-o", "worker.itb")
    # The tests boot today's firmware, so the FIT holds four bytes in place of the release's.
    placeholder = release.work / "firmware.bin"
    placeholder.write_bytes(bytes.fromhex("6f000000"))  # a jump to itself
    hspv.output("pack", tree, *(f"--image={name}={path}" for name, path in images.items()),
                "--firmware", placeholder, "-o", "system.itb")


def main(prefix: Path) -> None:
    MADE.mkdir(exist_ok=True)
    os.chdir(MADE)
    with tempfile.TemporaryDirectory() as work:
        release = Installation(prefix, Path(work))
        release.run_host()  # host.c may assert only what was true of the release
        record_headers(release)
        record_system(release)
        Path("options.txt").write_text("".join(f"{line}\n" for line in describe_tool(release.hspv)))
        Path("ring.bin").write_bytes(run(release.host_program("ring"), "write"))


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit(__doc__)
    main(Path(sys.argv[1]).resolve())
