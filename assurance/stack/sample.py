# SPDX-License-Identifier: BSD-2-Clause
"""Checks that the call graph of sample.c has every call that can happen, and no other."""

import subprocess
import sys
import tempfile
from pathlib import Path

from .graph import load

CALLS = {
    "enter_feature": {"link_enter", "pager_enter"},
    "leave_features": {"link_leave"},
    "enter_guest": {"guest_enter"},
    "access_controller": {"plic_access"},
    "access_window": {"assigned_access", "literal_access", "passed_access", "plic_access"},
}


def main(cross_compile: str) -> None:
    with tempfile.TemporaryDirectory() as folder:
        elf = Path(folder, "sample.elf")
        subprocess.run([f"{cross_compile}gcc", "-O2", "-gdwarf-5", "-fPIE", "-nostdlib", "-o", elf,
                        "-Wl,-pie,-e0", Path(__file__).resolve().with_suffix(".c")], check=True)
        found = {routine.name: {callee.name for callee in routine.calls}
                 for routine in load(elf, cross_compile).routines if routine.pointer_calls}
    if found != CALLS:
        sys.exit(f"the calls through pointers are {found}")


if __name__ == "__main__":
    main(*sys.argv[1:])
