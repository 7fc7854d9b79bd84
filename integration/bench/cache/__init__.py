# SPDX-License-Identifier: BSD-2-Clause
"""The paper's interference experiment, as misses in a simulated L2.

The victim, in guests/interference, is bare metal, where the paper's is Linux with qsort and susan.
Three harts of the aggressor each write their own 1.5 MiB. The two share ways 0-11, or have eight
and four. A plugin records each hart's accesses and the firmware's stores to the cache controller,
and the model takes its masks from those stores, never from the configuration.

The model assumes LRU, sets chosen by the low address bits, and the stalls in replay.c. How much
worse shared ways are depends on these. It leaves out write-backs, coherence, DMA, the firmware's
own accesses, the bus, the L2's banks and DRAM.
"""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Callable, Sequence

from harness.board import ICICLE
from harness.build import Build
from harness.machine import Machine

HERE = Path(__file__).resolve().parent
SHARED = (HERE / "shared.dtsi",)
SPLIT = (*SHARED, HERE / "split.dtsi")
TABLE = (*SHARED, HERE / "table.dtsi")
# Each partition's guest and entry, as in those files. Only TABLE has the sharer.
GUESTS = {"victim": ("victim", 0x8800_0000), "aggressor": ("aggressor", 0x8900_0000),
          "sharer": ("victim", 0x8B00_0000)}
VICTIM_HART, AGGRESSOR_HARTS = 1, (2, 3, 4)
# What the earlier boot stage leaves in every mask. The paper's keeps four ways for itself.
INITIAL_MASK = 0x0FFF

ALONE, ALONE_SPLIT = "alone", "alone, ways split"
INTERFERED, INTERFERED_SPLIT = "interfered", "interfered, ways split"


def machine(build: Build, config: Sequence[Path], firmware: Path | None = None,
            arguments: Sequence[str] = ()) -> Machine:
    """The guests on QEMU's Icicle Kit."""
    source = "".join(path.read_text() for path in config) + ICICLE.source
    return Machine(ICICLE, firmware or build.firmware().image, source,
                   images={entry: build.guest(name) for name, entry in GUESTS.values()},
                   interactive=False, dirty=False, arguments=arguments)


def replay(build: Build, policy: str, registers: Path, traces: dict[int, Path]) -> int:
    """The L2 misses of the first trace, from empty caches. The keys are harts."""
    command = [str(build.root / "interference/replay"), policy, hex(INITIAL_MASK), str(registers),
               *(f"{hart}={trace}" for hart, trace in traces.items())]
    return int(subprocess.run(command, stdout=subprocess.PIPE, check=True, timeout=120).stdout)


@dataclass(frozen=True)
class Recording:
    """The register writes and the traces of one boot."""

    build: Build
    folder: Path
    sections: dict[str, int]  # by workload

    @property
    def registers(self) -> Path:
        return self.folder / "registers"

    def misses(self, workload: str, interfered: bool, policy: str = "lru") -> int:
        traces = {VICTIM_HART: self.folder / f"{VICTIM_HART}.{self.sections[workload]}"}
        if interfered:
            traces |= {hart: self.folder / f"{hart}.1" for hart in AGGRESSOR_HARTS}
        return replay(self.build, policy, self.registers, traces)


def record(build: Build, config: Sequence[Path], folder: Path,
           firmware: Path | None = None) -> Recording:
    """Boots under the plugin, until the victim has been through each workload once."""
    folder.mkdir(exist_ok=True)
    plugin = f"{build.root}/interference/plugin.so,out={folder}"
    with machine(build, config, firmware, ["-plugin", plugin]) as running:
        last = running.find(r"(measuring beside|failed:|nothing is started).*\n", timeout=240)[0]
        if not last.startswith("measuring"):
            raise RuntimeError(f"the experiment did not run: {last}")
    found = re.findall(r"^\[victim\] section (\d+) is (\S+),", running.output, re.MULTILINE)
    return Recording(build, folder, {name: int(section) for section, name in found})


def scenarios(shared: Recording, split: Recording, workload: str,
              policy: str = "lru") -> dict[str, int]:
    return {ALONE: shared.misses(workload, False, policy),
            ALONE_SPLIT: split.misses(workload, False, policy),
            INTERFERED: shared.misses(workload, True, policy),
            INTERFERED_SPLIT: split.misses(workload, True, policy)}


def run(build: Build, progress: Callable[[str], None]) -> dict[str, dict[str, int]]:
    """The victim's simulated L2 misses, by workload and scenario."""
    with tempfile.TemporaryDirectory(prefix="hspv-") as folder:
        progress("tracing the guests with ways shared")
        shared = record(build, SHARED, Path(folder, "shared"))
        progress("tracing the guests with ways split")
        split = record(build, SPLIT, Path(folder, "split"))
        misses = {}
        for workload in shared.sections:
            progress(f"replaying {workload}")
            misses[workload] = scenarios(shared, split, workload)
        return misses
