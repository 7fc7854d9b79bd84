# SPDX-License-Identifier: BSD-2-Clause
"""An S-mode guest for a board's first hart prints on any other what it prints on stock OpenSBI."""

import pytest

from harness.board import SIFIVE_U, VIRT, VIRT_MAX
from harness.build import Build, plain_build
from harness.marks import on
from harness.system import probe_partition
from harness.unchanged import (HART_ZERO, BesideLinux, assert_the_same_in_two_lives, in_a_partition,
                               on_the_bare_board)


@on(VIRT, SIFIVE_U)
def test_the_guest_works_on_the_bare_board(board, build_dir):
    """The other tests compare with this output, so it must show that each step worked."""
    first = board.harts[0]
    assert on_the_bare_board(board, Build(build_dir), HART_ZERO, harts=2).splitlines() == [
        f"heard '2 of the harts, please' on hart {first}",
        "HSM: error 0 and status 0; for no hart, error fffffffffffffffd",
        "ten ticks",
        *(f"{form}: IPI 0, 1 taken; fence.i 0; sfence.vma 0"
          for form in ("by mask", "by base", "all harts")),
        "legacy: IPI 0, 1 taken",
        f"3 alarms from source {board.ticker.source}, of priority 2",
        f"threshold 2 of context {board.plic.s_context[first]} holds the alarm",
        "second hart: status 1, start 0",
        f"it has a0 {first + 1} and status 0; a fence of both gives 0",
        "it took 1 IPI, sent 1, and stopped",
        "0 unexpected traps",
        "the end"]


@on(VIRT, SIFIVE_U)
def test_it_prints_the_same_on_hart_3_beside_linux(board, build_dir):
    build = Build(build_dir)
    expected = on_the_bare_board(board, build, HART_ZERO)
    with BesideLinux(board, build, HART_ZERO) as linux:
        linux.assert_the_same_in_two_lives(expected)


def compare_on_two_harts(board, build, harts, cpu_options=""):
    expected = on_the_bare_board(board, Build(build.root), HART_ZERO, 2, cpu_options)
    with in_a_partition(board, build, HART_ZERO, harts, cpu_options=cpu_options) as system:
        assert_the_same_in_two_lives(system, HART_ZERO, build.guest(HART_ZERO.binary(board)), 2,
                                     expected)


@on(VIRT, SIFIVE_U)
def test_it_prints_the_same_on_two_harts(board, build):
    """The guest's second ID is the real one of its first hart."""
    compare_on_two_harts(board, build, board.harts[1::2])


@pytest.mark.parametrize("board, kind, cpu_options", [
    (SIFIVE_U, plain_build, ""), (VIRT, Build, "sstc=off"), (VIRT_MAX, Build, "")],
    ids=["no fast paths", "no Sstc", "every extension"])
def test_it_runs_on_other_firmware_and_harts(board, build_dir, kind, cpu_options):
    compare_on_two_harts(board, kind(build_dir), board.harts[-2:], cpu_options)


def test_a_guest_that_uses_a_foreign_context_is_told_its_own(board, boot):
    hart = board.harts[-1]
    system = boot([probe_partition(board, harts=[hart])])
    foreign, own = (board.plic.s_context[which] for which in (board.harts[0], hart))
    system.probe.store(board.plic.enable(foreign), 0)
    system.probe.store(board.plic.threshold(foreign), 0)
    system.probe.print("done")
    system.find(r"^\[probe\] done$")
    (line,) = (line for line in system.output.splitlines() if "its own is" in line)
    assert f"PLIC context {foreign}" in line and f"its own is {own}" in line
