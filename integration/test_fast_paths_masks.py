# SPDX-License-Identifier: BSD-2-Clause
"""Fast and plain paths give the same answer to each hart mask, and interrupt the same harts."""

from harness import sbi
from harness.board import PAGE
from harness.guests import FOREVER
from harness.paths import (FENCES, MAX, SOFTWARE, SSTC, U54, U54_ON_1_6, agree, begin_steps, ecall,
                           finish_steps, interrupted, neighbour_partition, on_harts,
                           paths_partition, run_steps, start_all, wait_for_status)

HFENCES = [(sbi.RFENCE, function) for function in range(3, 7)]


def masks(board):
    """Every set of the board's harts, and what lies at the edges of the arithmetic."""
    first, last = board.harts[0], board.harts[-1]
    for base in range(last + 1):
        for mask in range(1 << last + 1 - base):
            yield mask, base
    for mask in 0, 1, 1 << first, 1 << 63, FOREVER:
        for base in last + 1, 63, 64, 64 + first, 1 << 32, (1 << 32) + first, 1 << 63, FOREVER:
            yield mask, base
    for absent in last + 1, 31, 32, 63:
        yield 1 << absent, 0
        yield 1 | 1 << absent, first
    # The sum of the base and the bit's number wraps round to an own hart.
    for below in 2, 32, 63 - first:
        yield 1 << below + first, (1 << 64) - below
    # The mask loses its top bit if it is shifted by the base.
    yield 1 << 63, first + 1
    yield 1 << 63 | 1, first + 1


def expected(mask, base, own, running):
    """The error, and the harts that are interrupted."""
    named = own if base == FOREVER else [base + bit for bit in range(64) if mask >> bit & 1]
    if set(named) - set(own):
        return sbi.INVALID_PARAM, []
    return sbi.SUCCESS, [hart for hart in named if hart in running]


def check_masks(system, sender, running, cases):
    own = system.partitions[0].harts
    listeners = [system.probes[hart] for hart in (*running, system.board.harts[-1])]
    fences = run_steps(sender, [ecall(fence, *case, PAGE, PAGE, 1)
                                for case in cases for fence in FENCES])
    assert [error for error, _ in fences] == [
        expected(*case, own, running)[0] for case in cases for _ in FENCES]
    assert interrupted(listeners) == []

    # Those that must interrupt nobody need only one look.
    silent = [case for case in cases if not expected(*case, own, running)[1]]
    answers = run_steps(sender, [ecall(sbi.SEND_IPI, *case) for case in silent])
    assert [error for error, _ in answers] == [expected(*case, own, running)[0] for case in silent]
    assert interrupted(listeners) == []
    for case in cases:
        if case not in silent:
            answers += run_steps(sender, [ecall(sbi.SEND_IPI, *case)])
            assert (answers[-1][0], interrupted(listeners)) == expected(*case, own, running), case
    return fences, answers


def partitions(board):
    return [paths_partition(board), neighbour_partition(board)]


@on_harts(U54, U54_ON_1_6, SSTC, MAX)
def test_a_mask_reaches_its_running_harts_or_is_refused_whole(harts, build_dir):
    def script(system):
        first, second, third = (system.probes[hart] for hart in system.partitions[0].harts)
        cases = list(masks(harts.board))
        first.start(third)
        seen = [check_masks(system, first, [first.hart, third.hart], cases)]
        first.start(second)
        assert interrupted([second]) == [], "a stopped hart kept an interrupt"
        seen.append(check_masks(system, second, [first.hart, second.hart, third.hart], cases))

        first.begin("stop_hart")
        wait_for_status(third, first, sbi.HART_STOPPED)
        few = [(mask, first.hart) for mask in range(8)] + [(0, FOREVER)]
        seen.append(check_masks(system, third, [second.hart, third.hart], few))
        third.start(first)
        assert interrupted([first]) == [], "a stopped hart kept an interrupt"

        answers = run_steps(first, [ecall(fence, mask, first.hart, 0, PAGE, 1)
                                    for fence in HFENCES for mask in (0b0111, 0b1001)])
        assert [error for error, _ in answers] == len(HFENCES) * (
            [sbi.SUCCESS, sbi.INVALID_PARAM] if harts.hypervisor else [sbi.NOT_SUPPORTED] * 2)
        return seen

    agree(harts, build_dir, script, partitions(harts.board))


@on_harts(U54, U54_ON_1_6, MAX)
def test_a_suspended_hart_is_woken_and_keeps_its_interrupt(harts, build_dir):
    def script(system):
        first, sleeper, _ = probes = start_all(system)
        for kind in sbi.RETENTIVE, sbi.NON_RETENTIVE:
            for call in sbi.SEND_IPI, *FENCES:
                starts = sleeper.mailbox["starts"]
                begin_steps(sleeper, [
                    ecall(sbi.SET_TIMER, FOREVER), ("op_set_sie", [SOFTWARE]),
                    ecall(sbi.HART_SUSPEND, kind, sleeper.symbols["start_secondary"])])
                wait_for_status(first, sleeper, sbi.HART_SUSPENDED)
                assert first.ecall(call, 1, sleeper.hart, 0, 0, 1).error == sbi.SUCCESS
                if kind == sbi.RETENTIVE:
                    assert finish_steps(sleeper)[-1][0] == sbi.SUCCESS
                else:
                    sleeper.wait_for_start(starts + 1)
                assert interrupted(probes) == [sleeper.hart] * (call == sbi.SEND_IPI)

    agree(harts, build_dir, script, partitions(harts.board))
