# SPDX-License-Identifier: BSD-2-Clause
"""The PMU's firmware counters miss nothing that a fast path would have done."""

from harness import sbi
from harness.board import PAGE
from harness.guests import FOREVER
from harness.paths import (FENCES, MAX_NO_SSTC, SSTC, U54, U54_ON_1_6, agree, ecall, interrupted,
                           mask_of, on_harts, paths_partition, run_steps, start_all)

# Firmware events of the SBI specification. Each that counts what is sent is followed by its twin.
ILLEGAL, SET_TIMER, IPI_SENT, FENCE_I_SENT, SFENCE_SENT, SFENCE_ASID_SENT = 4, 5, 6, 8, 10, 12
SENT = dict(zip((sbi.SEND_IPI, *FENCES), (IPI_SENT, FENCE_I_SENT, SFENCE_SENT, SFENCE_ASID_SENT)))
FIRMWARE_EVENT, FIRMWARE_COUNTERS = 0xF_0000, (19, 0xFFFF)
CLEAR, AUTO_START, SET_VALUE, RESET = 2, 4, 1, 1


def configure(probe, event, flags=0):
    result = probe.ecall(sbi.PMU_CONFIGURE, *FIRMWARE_COUNTERS, flags, FIRMWARE_EVENT | event)
    assert result.error == sbi.SUCCESS
    return result.a1


def release(probe, counter):
    """Returns its count."""
    (_, count), (error, _) = run_steps(probe, [ecall(sbi.PMU_READ, counter),
                                               ecall(sbi.PMU_STOP, counter, 1, RESET)])
    assert error == sbi.SUCCESS
    return count


@on_harts(U54, U54_ON_1_6, SSTC, MAX_NO_SSTC)
def test_a_hart_counts_its_own_timers_and_rdtimes(harts, build_dir):
    def script(system):
        probe = system.probe
        work = [ecall(sbi.SET_TIMER, FOREVER)] * 3 + [("op_read_time", [])] * 5
        timers, illegal = configure(probe, SET_TIMER), configure(probe, ILLEGAL)
        start = {n: ecall(sbi.PMU_START, n, 1, SET_VALUE, 0) for n in (timers, illegal)}
        stop = {n: ecall(sbi.PMU_STOP, n, 1) for n in (timers, illegal)}
        # The second counter goes on when the first has stopped.
        *_, (_, first), (_, second) = run_steps(probe, [
            *work, start[timers], *work, start[illegal], *work, stop[timers], *work, *work,
            stop[illegal], *work, ecall(sbi.PMU_READ, timers), ecall(sbi.PMU_READ, illegal)])
        assert (first, second) == (2 * 3, 0 if harts.sstc else 3 * 5)

    agree(harts, build_dir, script, [paths_partition(harts.board, 1)])


@on_harts(U54, U54_ON_1_6, MAX_NO_SSTC)
def test_sender_and_target_each_count_when_the_other_does_not(harts, build_dir):
    def script(system):
        sender, target, idle = probes = start_all(system)
        for call, sent in SENT.items():
            for probe, event in (sender, sent), (target, sent + 1):
                counter = configure(probe, event, CLEAR | AUTO_START)
                for named in [target], [target, idle], [idle], [target]:
                    assert not sender.ecall(call, mask_of(named), 0, PAGE, PAGE, 1).error
                    assert interrupted(probes) == [
                        each.hart for each in named if call == sbi.SEND_IPI]
                # A fence counts once for its sender, and an IPI once for each target.
                assert release(probe, counter) == (
                    3 if probe is target else 5 if call == sbi.SEND_IPI else 4), (call, event)

    agree(harts, build_dir, script, [paths_partition(harts.board)])
