# SPDX-License-Identifier: BSD-2-Clause
"""Planning grows with the machine within its bounds, and a large machine boots."""

from bench.scale import CASES, run
from bench.targets import missed
from harness.build import Build
from harness.machine import IDLE_LOOP, Machine

# auipc t1, 0; addi a0, a0, 1; sd a0, 64(t1)
STORE_HART_PLUS_ONE = bytes.fromhex("17030000 13051500 2330a304") + IDLE_LOOP


def test_planning_grows_within_its_bounds(build_dir):
    figures = run(Build(build_dir), print)
    for cost in "instructions", "bytes":
        assert 0 < figures["100 devices"][cost] < figures["1,000 devices"][cost], cost
    assert missed({"scale": {"figures": figures}}) == []


def test_64_harts_boot_in_16_partitions(build_dir):
    case = CASES["64 harts in 16 partitions"]
    entries = [case.entry(partition) for partition in range(case.partitions)]
    machine = Machine(case.board, Build(build_dir).firmware().image, case.source,
                      interactive=False)
    for entry in entries:
        machine.memory.write(entry, STORE_HART_PLUS_ONE)
    with machine:
        machine.wait_until(lambda: all(machine.memory.read64(entry + 64) for entry in entries),
                           "every partition to start", timeout=280)
        assert [machine.memory.read64(entry + 64) - 1 for entry in entries] == [*range(0, 64, 4)]
