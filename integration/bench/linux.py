# SPDX-License-Identifier: BSD-2-Clause
"""What Debian's Linux pays: instructions to boot, and traps for its interrupts.

It boots beside a sleeping neighbour, on one CPU and without the crypto tests: more CPUs would spin
on each other and vary the ratio by about 5%, and those tests vary the count by 3%. The figure is
the median of five boots with different fixed seeds. Their spread is the most less the least, and a
difference below it is not resolved. For the traps, Linux floods a serial port from one CPU.
"""

from statistics import median_low

from harness.build import Build, debian
from harness.linux import BOOTARGS, FLOOD, Linux, initramfs, kernel

from .setting import BOARD, FIRMWARES, RT, STEADY, Figures, Progress, config, seeded

BOOTS = 5
_INTERRUPTS = 1000
_ELF_ENTRY = slice(24, 32)
_OWN_REQUESTS = {"supervisor_ecall", "m_software", "m_timer"}


def _machine(build: Build, stock: bool, counted: bool, seed: int = 1, split: bool = True) -> Linux:
    return Linux(BOARD, build, seeded(BOARD, seed), RT, stock=stock,
                 config=config(stock) if split else "", icount=counted,
                 log_traps=not counted, interactive=False, dirty=False, kernel=kernel(),
                 # On virt, QEMU replaces the tree's rng-seed from its own generator.
                 arguments=[*["-S"] * counted, "-seed", str(seed), "-initrd", str(initramfs(build)),
                            "-append", f"{BOOTARGS} {STEADY}"])


def _boot(build: Build, stock: bool, seed: int, split: bool = True) -> int:
    """Instructions of all harts, from reset to the first one of /init's interpreter."""
    entry = int.from_bytes(debian("usr/bin/busybox").read_bytes()[_ELF_ENTRY], "little")
    with _machine(build, stock, counted=True, seed=seed, split=split) as linux:
        with linux.wait_for_debugger() as debugger:
            debugger.run_to(entry)
            # Linux stops the counters of its own harts. The last hart's is the same global one.
            return debugger.csr(RT.harts[0], "minstret")


def _traps(build: Build, stock: bool) -> dict[str, int]:
    with _machine(build, stock, counted=False) as linux:
        linux.wait_for_shell()
        mark = linux.traps.mark()

        def flooded() -> bool:
            linux.run(FLOOD)
            return sum(trap.device_interrupt for trap in linux.traps.since(mark)) >= _INTERRUPTS

        linux.wait_until(flooded, f"{_INTERRUPTS} interrupts")
        traps = linux.traps.since(mark)
    entries = [trap.name in _OWN_REQUESTS for trap in traps if trap.enters_firmware]
    return {"interrupts": sum(trap.device_interrupt for trap in traps),
            "interrupt_traps": entries.count(False), "own_requests": entries.count(True)}


def run(build: Build, progress: Progress) -> Figures:
    """Measure -> firmware -> count."""
    figures: Figures = {}
    for name, stock in FIRMWARES.items():
        boots = []
        for number in range(1, BOOTS + 1):
            boots.append(_boot(build, stock, seed=number))
            progress(f"boot {number} of {BOOTS} on {name} took {boots[-1]:,} instructions")
        progress(f"console interrupts on {name}")
        counts = {"boot": median_low(boots), "boot_least": min(boots), "boot_most": max(boots),
                  **_traps(build, stock)}
        for measure, count in counts.items():
            figures.setdefault(measure, {})[name] = count
    progress(f"{BOOTS} boots on stock without domains")
    figures["boot_no_domains"] = {"ours": figures["boot"]["ours"], "stock": median_low(
        _boot(build, True, seed=number, split=False) for number in range(1, BOOTS + 1))}
    return figures
