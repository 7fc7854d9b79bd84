# SPDX-License-Identifier: BSD-2-Clause
"""Exact counts from the bare-metal guest in guests/bench.

Under -icount all harts share one counter, so short paths are counted while the others sleep. Each
is the worst of 100 samples, and 100 nops must count as 100.

- Traps are entries to M-mode in QEMU's log. The handler claims, reads its enable word as Linux
  does, and completes. A one-shot handler also masks and unmasks by priority, which is direct with
  QEMU's 4-byte granule but would trap with a 4 KiB one.
- Latency runs from the RTC's alarm, in wfi, to the handler's read of the clock, after its claim.
- An NMI runs from the store that raises the RTC's line, with interrupts off, to the handler's first
  instruction. It leaves by the exit that all traps share: its own would be shorter, but a second
  place to miss a stop. Each NMI or event that outranks it would add a few instructions.
- The boot ends at the later partition's first instruction, and both firmwares print their reports.
  Stock without domains boots one guest on the whole machine.
"""

from harness.build import Build, symbols
from harness.events import FIRST_NMI
from harness.system import System, remainder_partition
from harness.traps import Trap

from .setting import BOARD, FIRMWARES, RT, SOURCE, Figures, Progress, config

SAMPLES = 100
_NOPS = 100
_BREAKPOINT = 3
# Mirrors struct status in bench.c.
_FIELDS = ("first_instruction", "priority", "enable", "threshold", "claim", "nmi_event",
           "calibration", "latency", "nmi", "errors", "done")


def _phases(traps: list[Trap]) -> list[list[Trap]]:
    marks = [at for at, trap in enumerate(traps)
             if not trap.interrupt and trap.cause == _BREAKPOINT]
    return [traps[start + 1:end] for start, end in zip(marks, marks[1:])]


def _firmware_traps(phase: list[Trap]) -> int:
    if (seen := sum(trap.device_interrupt for trap in phase)) != SAMPLES:
        raise RuntimeError(f"the trap log has {seen} of the guest's {SAMPLES} interrupts")
    return sum(trap.enters_firmware for trap in phase)


def boot(build: Build, stock: bool, source: str = "", nmi_event: int = 0) -> dict[str, int]:
    other = remainder_partition(BOARD, guest="bench")
    system = System(BOARD, build, [RT, other], SOURCE + source, stock=stock, config=config(stock),
                    icount=True, log_traps=True, interactive=False, dirty=False)
    offset = symbols(build.guest("bench"))["bench_status"]
    field = {name: RT.ram.base + offset + 8 * index for index, name in enumerate(_FIELDS)}
    plic, (hart,), irq = BOARD.plic, RT.harts, BOARD.ticker.source
    context = plic.s_context[hart]
    for name, address in {"priority": plic.priority(irq), "enable": plic.enable(context, irq),
                          "threshold": plic.threshold(context),
                          "claim": plic.claim(context)}.items():
        system.memory.write64(field[name], address)
    system.memory.write64(field["nmi_event"], nmi_event)

    with system:
        system.wait_until(lambda: system.memory.read64(field["done"]), "the guest's counts")
        status = {name: system.memory.read64(address) for name, address in field.items()}
        if status["errors"]:
            raise RuntimeError(f"{status['errors']} of the guest's operations went wrong")
        if status["calibration"] != _NOPS:
            raise RuntimeError(f"{_NOPS} instructions were counted as {status['calibration']}")
        other_start = system.memory.read64(other.ram.base + offset)
        if not other_start:
            raise RuntimeError("the second partition did not start")
        if nmi_event:
            return status
        plain, one_shot = _phases(system.traps.since(0, hart))
    return status | {
        "boot": max(status["first_instruction"], other_start),
        "interrupt_traps": _firmware_traps(plain),
        "one_shot_traps": _firmware_traps(one_shot),
    }


def boot_without_domains(build: Build) -> int:
    """Of stock, to its one payload."""
    payload = remainder_partition(BOARD, guest="bench")
    first = payload.ram.base + symbols(build.guest("bench"))["bench_status"]
    with System(BOARD, build, [payload], SOURCE, stock=True, config="", icount=True,
                interactive=False, dirty=False) as system:
        return system.wait_until(lambda: system.memory.read64(first), "the payload to start")


def run(build: Build, progress: Progress) -> Figures:
    """Measure -> firmware -> count. Traps are totals over SAMPLES interrupts."""
    runs = {}
    for name, stock in FIRMWARES.items():
        progress(f"bare-metal guests on {name}")
        runs[name] = boot(build, stock)
    figures = {measure: {name: counts[measure] for name, counts in runs.items()} for measure in
               ("interrupt_traps", "one_shot_traps", "latency", "boot")}

    progress("a bare-metal guest on stock without domains")
    figures["boot_no_domains"] = {"ours": runs["ours"]["boot"],
                                  "stock": boot_without_domains(build)}

    progress("bare-metal guests on ours, with the RTC as an NMI")
    nmis = f"&{{/chosen/opensbi-domains/rt}} {{ hspv,nmi-devices = <&{{{BOARD.ticker.path}}}>; }};"
    figures["nmi"] = {"ours": boot(build, False, nmis, FIRST_NMI)["nmi"]}
    return figures
