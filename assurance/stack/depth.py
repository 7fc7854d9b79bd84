# SPDX-License-Identifier: BSD-2-Clause
"""Bounds the stack depth of each path through a firmware, and checks that the stack holds it."""

import argparse
import re
import sys
from functools import cache
from pathlib import Path

from . import PROJECT, Unknown
from .code import Code, Routine
from .graph import load, reachable

SCRATCH_SIZE = 4096  # OpenSBI's, at the top of each hart's stack.
EARLY_STACK_SIZE = 2 * SCRATCH_SIZE  # OpenSBI's, until the harts have their own.

ENTRIES = (r"glue_(trap|machine|counting|counting_machine)_entry\w*|glue_complete_frame"
           r"|_trap_handler(_hyp)?|_thead_tlb_flush_fixup_trap_handler")
DISPATCHERS = (r"(__wrap_)?sbi_trap_handler|glue_(trap|trap_entry|exception|finish_access)|handle"
               r"|glue_machine_entry|glue_complete_frame|hspv_machine_trap"
               r"|hspv_hart_trap|route|glue_forward|forward_(other_interrupt|exception|call)")
# What the dispatchers call for one cause only. All else that they call counts for every cause.
HANDLERS = {
    "SBI call": r"hspv_hart_ecall|sbi_ecall_handler|glue_fast_(counter_)?call",
    "access fault": r"hspv_hart_access_fault|hspv_shortcut_\w+",
    "page fault": r"hspv_hart_paged_trap",
    "illegal instruction": r"sbi_illegal_insn_handler",
    "misaligned access": r"sbi_misaligned_(load|store)_handler",
    "interrupt": (r"hspv_hart_(timer|interrupt)|sbi_(timer|ipi|irqchip)_process|sbi_pmu_ovf_irq"
                  r"|glue_(pass_timer_on|serve_mailbox)"),
}
# hspv_hart_access_fault() forwards nothing, so only the firmware's own faults get here.
OWN_FAULTS = r"sbi_(load|store)_access_handler"
HANG = r"__wrap_sbi_hart_hang"
FATAL_STOP = r"hspv_hart_(fatal|leave)|glue_stop_hart|sbi_exit"

# Calls that are left out: patterns of the callers, and of the callees.
Cuts = list[tuple[str, str]]
ALWAYS: Cuts = [
    # An entry that jumps to another has given up its frame.
    (ENTRIES, ENTRIES),
    # A hart gets here once at most, as it is then marked as stopping. check() adds that apart.
    (HANG, FATAL_STOP),
]
# It prints only on a hart that has no plan.
AFTER_BOOT: Cuts = [(HANG, r"hspv_runtime_check|sbi_printf")]
NESTED: Cuts = [
    # M-mode runs with interrupts off and makes no SBI call, and libhspv takes only guests' traps.
    (DISPATCHERS, "|".join([HANDLERS["SBI call"], HANDLERS["interrupt"]])),
    (DISPATCHERS, r"hspv_\w+|handle|glue_(trap|exception|finish_access|stop_with_frame)"),
    # These are for traps from the lower modes.
    (DISPATCHERS, r"sbi_double_trap_handler|sbi_sse_process_pending_events"),
    # It translates addresses only under another trap vector, which uses no stack.
    (r".*", HANDLERS["page fault"]),
    # Its only vector accesses are of bytes on its own stack.
    (r".*", r"sbi_misaligned_v_(ld|st)_emulator"),
]

# How often a function on a cycle of the graph can be on the stack at once.
RECURSION = {
    # The first call changes the hart's state, on which the second returns.
    r"sbi_hsm_hart_stop": 2,
    # It may stop the partition, which calls it again in a state in which it does not.
    r"hspv_partition_release": 2,
    # These call a pointer with the name of the one that holds them, but in another structure.
    r"nascent_init|cold_boot_allowed|generic_\w+|__fdt_parse_domain": 1,
    # These call a handler that they are given, or choose, and it is never one that calls them.
    r"hspv_mmio_mediate|access_page|access_renumbered|access_device": 1,
    # At boot these follow references in the board's tree: a device to its bus, a cache to the next,
    # an alias to its path, an APLIC to its child. The tree is trusted to have no longer chain.
    r"fdt_driver_init_by_offset|fdt_next_cache_get": 6,
    r"fdt_path_offset_namelen|fdt_aplic_find_imsic_node": 4,
}

Routines = tuple[Routine, ...]
Chain = tuple[int, Routines]  # Bytes, and the routines that take them.


def hart_stack_size() -> int:
    source = "".join(file.read_text() for file in PROJECT.glob("platform-glue/**/*.[ch]"))
    (kib,) = re.findall(r"#define HART_STACK_SIZE \((\d+) \* 1024\)", source)
    return int(kib) * 1024 - SCRATCH_SIZE


@cache
def below(routine: Routine) -> set[Routine]:
    return reachable({routine}, set())


def deepest(code: Code, roots: str, cuts: Cuts) -> Chain:
    limits = {r: limit for names, limit in RECURSION.items() for r in code.named(names)}
    calls = {routine: set(routine.calls) for routine in code.routines}
    for callers, callees in ALWAYS + cuts:
        cut = code.named(callees)
        for caller in code.named(callers):
            calls[caller] -= cut
    known: dict[tuple[Routine, Routines], Chain] = {}

    def descend(routine: Routine, active: Routines, path: Routines) -> Chain:
        """`active` has the limited routines on the stack, and `path` all since the last of them."""
        active = tuple(r for r in active if r in below(routine))
        if routine in limits:
            if active.count(routine) == limits[routine]:
                return 0, ()
            active, path = tuple(sorted((*active, routine), key=lambda r: r.start)), ()
        elif routine in path:
            cycle = " > ".join(r.name for r in path[path.index(routine):])
            raise Unknown(f"nothing bounds the recursion {cycle}")
        if (routine, active) not in known:
            size, chain = max((descend(callee, active, (*path, routine))
                               for callee in sorted(calls[routine], key=lambda r: r.start)),
                              key=lambda chain: chain[0], default=(0, ()))
            known[routine, active] = routine.frame + size, (routine, *chain)
        return known[routine, active]

    if not code.named(roots):
        raise Unknown(f"there is no {roots}")
    return max((descend(root, (), ()) for root in code.named(roots)), key=lambda chain: chain[0])


def check(code: Code, verbose: bool) -> bool:
    # Anywhere, the firmware may take a fault and stop the partition. One more parks the hart.
    stop = deepest(code, FATAL_STOP, AFTER_BOOT)
    fault, boot_fault = deepest(code, ENTRIES, NESTED + AFTER_BOOT), deepest(code, ENTRIES, NESTED)
    nested, room = [fault, stop, fault], hart_stack_size()

    rows = []
    for cause in HANDLERS:
        others = [OWN_FAULTS, *(names for other, names in HANDLERS.items() if other != cause)]
        path = deepest(code, ENTRIES, AFTER_BOOT + [(DISPATCHERS, "|".join(others))])
        rows.append((cause, [path, *nested], room))
    # A stop is a part of each path above. After it the hart is here, on an empty stack.
    warm = [(r".*", r"glue_domains_init|fdt_driver_init_by_offset")]
    rows.append(("hart start", [deepest(code, "sbi_init", warm), *nested], room))
    boot = deepest(code, "sbi_init", [])
    rows.append(("boot and planning", [boot, boot_fault, stop, fault], room))
    # A trap here parks the hart without using the stack.
    rows.append(("before the stacks", [deepest(code, "fw_platform_init", [])], EARLY_STACK_SIZE))

    print(f"{code.elf}\n{'Bytes of stack':20}{'alone':>8}{'nested':>8}{'room':>8}")
    fits = True
    for name, chains, room in rows:
        total = sum(size for size, _ in chains)
        fits = fits and total <= room
        print(f"{name:20}{chains[0][0]:8}{total:8}{room:8}")
        for _, chain in chains if verbose or total > room else []:
            print("   ", " > ".join(f"{routine.name} {routine.frame}" for routine in chain))
    return fits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("-v", "--verbose", action="store_true", help="show the deepest chains")
    parser.add_argument("cross_compile")
    parser.add_argument("elf", type=Path)
    options = parser.parse_args()
    if not check(load(options.elf, options.cross_compile), options.verbose):
        sys.exit("a path may overflow its stack")


if __name__ == "__main__":
    main()
