# SPDX-License-Identifier: BSD-2-Clause
"""An M-mode kernel prints in a partition what it prints on the bare board, in each of its lives."""

import re

import pytest

from harness.board import SIFIVE_U, VIRT, VIRT_MAX
from harness.build import Build, plain_build
from harness.marks import on
from harness.unchanged import (EMULATED, PATCHED, BesideLinux, assert_patched_only_on_request,
                               assert_the_same_in_two_lives, in_a_partition, on_the_bare_board)

both_ways = pytest.mark.parametrize("program", [EMULATED, PATCHED], ids=str)


@on(VIRT, SIFIVE_U)
def test_the_kernel_works_on_the_bare_board(board, build_dir):
    """The other tests compare with this output, so it must show that each step worked."""
    text = on_the_bare_board(board, Build(build_dir), EMULATED, harts=2)
    first, nothing = board.harts[0], board.unbacked.base
    assert re.findall(r": (yes|NO)$", text, re.MULTILINE) == ["yes"] * 5
    assert re.findall(r"mcause (\d+)", text) == list("22345713")
    for line, count in {
            f"heard '2 of the harts, please' on hart {first}": 1,
            "order 1212122; mstatus 1880 in the handler, or 1800 from a critical section": 1,
            "mtimecmp 123456789abcdef, and by halves 76543210fedcba98": 1,
            "FS and SD go from 2000 to 8000000000006000": 1,
            f"mcause 1, mepc {nothing + 8:x}, mtval {nothing + 8:x}": 1,
            "0 integer and floating-point registers changed": 2,
            "msip 1 and mip 8 give 1 interrupt, then msip 0": 2,
            f"3 alarms from source {board.ticker.source}, of priority 2": 2,
            f"threshold 2 of context {board.plic.s_context[first] - 1} holds the alarm": 2,
            "by their own entries came 888": 1,
            f"hart {first + 1} started with a0 {first + 1}, and answered 20 times; 0 ": 1}.items():
        assert len(re.findall(rf"\b{line}", text)) == count, line


@both_ways
@on(VIRT, SIFIVE_U)
def test_it_prints_the_same_on_hart_3_beside_linux(board, build_dir, program):
    build = Build(build_dir)
    expected = on_the_bare_board(board, build, program)
    with BesideLinux(board, build, program) as linux:
        linux.assert_the_same_in_two_lives(expected)
        assert_patched_only_on_request(linux, program, linux.image)


def compare_on_two_harts(board, build, program, cpu_options=""):
    expected = on_the_bare_board(board, build, program, 2, cpu_options)
    image = build.guest(program.binary(board))
    with in_a_partition(board, build, program, board.harts[-2:], cpu_options=cpu_options) as system:
        assert_the_same_in_two_lives(system, program, image, 2, expected)
        assert_patched_only_on_request(system, program, image)


@both_ways
@on(VIRT, SIFIVE_U)
def test_it_prints_the_same_on_two_harts(board, build, program):
    compare_on_two_harts(board, build, program)


@pytest.mark.parametrize("board, program", [(VIRT, PATCHED), (SIFIVE_U, EMULATED)], ids=str)
def test_it_needs_no_fast_path(board, build_dir, program):
    compare_on_two_harts(board, plain_build(build_dir), program)


@both_ways
@pytest.mark.parametrize("board, cpu_options", [(VIRT, "sstc=off"), (VIRT_MAX, "")], ids=str)
def test_it_runs_with_fewer_and_with_more_extensions(board, build_dir, cpu_options, program):
    compare_on_two_harts(board, Build(build_dir), program, cpu_options)
