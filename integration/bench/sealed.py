# SPDX-License-Identifier: BSD-2-Clause
"""What the firmware with no planner costs: its code, its boot, and the RAM for a large plan.

- Code is the .text of the Icicle's small firmware, less that of the same OpenSBI objects linked
  alone. That is net of OpenSBI's own code for domains, fix-ups and the PMP, which it never runs and
  the linker drops. So all of libhspv's functions there are counted too.
- The boot is that of counts.py, from a sealed tree.
- RAM is what the arena has given when hspv_plan_make() returns, as in scale.py. Here every hart
  comes out of reset, as a sealed plan requires.
"""

from functools import partial

from harness.board import VIRT
from harness.build import Build, firmware_symbol, sealed_build
from harness.machine import Machine
from harness.tree import seal_tree

from . import counts, scale, size
from .setting import Figures, Progress

_SMALL = "firmware-small-sealed"
_RA, _A0, _A2 = 1, 10, 12


def _plan_bytes(build: Build, case: scale.Case) -> int:
    machine = Machine(case.board, build.firmware().image, case.source, dirty=False,
                      interactive=False, arguments=["-S"],
                      finish_tree=partial(seal_tree, case.board))
    with machine, machine.wait_for_debugger() as debugger:
        debugger.run_to(VIRT.firmware.base + firmware_symbol(build, "hspv_plan_make"))
        used = debugger.register(0, _A2) + scale.ARENA_USED
        before = machine.memory.read64(used)
        debugger.run_to(debugger.register(0, _RA))
        if debugger.register(0, _A0) != scale.ACCEPTED:
            raise RuntimeError(f"the firmware refuses {case}")
        return machine.memory.read64(used) - before


def run(build: Build, progress: Progress) -> Figures:
    sealed = sealed_build(build.root)
    progress("sections and symbols")
    figures = {"added_text": {"ours": size.sizes(build, _SMALL)[0]
                              - size.sizes(build, "stock-small")[0]},
               "own_text": {"ours": sum(size.function_sizes(build, _SMALL).values())}}
    progress("the boot")
    figures["boot_no_domains"] = {"ours": counts.boot(sealed, False)["boot"],
                                  "stock": counts.boot_without_domains(build)}
    progress(scale.LARGEST)
    figures["plan_bytes"] = {"ours": _plan_bytes(sealed, scale.CASES[scale.LARGEST])}
    return figures
