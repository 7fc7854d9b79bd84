# SPDX-License-Identifier: BSD-2-Clause
"""Fast and plain paths leave the same registers after rdtime, an SBI call and an interrupt."""

from dataclasses import replace

from harness import sbi
from harness.board import PAGE
from harness.guests import FOREVER, ILLEGAL_INSTRUCTION
from harness.paths import (FENCES, IDLE_WATCHDOG, MAX, MAX_NO_SSTC, NO_SSTC, SOFTWARE, SSTC, TIMER,
                           U54, U54_ON_1_6, agree, on_harts, paths_partition, start_all)
from harness.trials import (ECALL, FS, MXR, SPIE, SUM, TM, WFI, Trial, begin_trials, finish_trials,
                            jump, run_trials)

A0, A1, A6, A7 = 10, 11, 16, 17
RDTIME = 0xC010_2073
STATUSES = (0, SPIE, FS | SUM, SPIE | FS | SUM | MXR)
INTERRUPT = 1 << 63
ECALL_CAUSES = {"U": 8, "VU": 8, "VS": 10}
SLEEP = [WFI, jump(-4)]


def modes(harts):
    return ("S", "U", "VS", "VU") if harts.hypervisor else ("S", "U")


def call(number, *args, code=(ECALL,), **options):
    return Trial(code, {A7: number[0], A6: number[1], **dict(enumerate(args, A0))}, **options)


def may_read_time(trial):
    return (("U" not in trial.mode or trial.scounteren & TM)
            and ("V" not in trial.mode or trial.hcounteren & TM))


def reads_time(instruction):
    """csrrs, csrrc, csrrsi or csrrci of `time`, with nothing to write."""
    return instruction & 0xFFFF_A07F == RDTIME


def time_trials(harts):
    for mode in modes(harts):
        for register in range(32):
            for enables in TM, 0xFFFF_FFFF ^ TM:
                yield Trial([RDTIME | register << 7], mode=mode, status=STATUSES[register % 4],
                            scounteren=enables, hcounteren=TM, offset=register // 4 % 2 * 2)
        yield Trial([RDTIME | A0 << 7], mode=mode, scounteren=TM)
        yield Trial([RDTIME | A0 << 7], mode=mode, scounteren=TM, hcounteren=TM, offset=PAGE - 2)
        # Every function of the opcode, with each bit of the source register.
        for function in 1, 2, 3, 5, 6, 7:
            for source in 0, 1, 2, 4, 8, 16:
                yield Trial([0xC010_0073 | source << 15 | function << 12 | A0 << 7], mode=mode,
                            scounteren=TM, hcounteren=TM)


def near_misses():
    """rdtime with one bit changed, where that gives no instruction that the mode may run."""
    for mode in "S", "U":
        for bit in 2, 3, 13, *range(26, 32):
            yield Trial([(RDTIME | A0 << 7) ^ 1 << bit], mode=mode, scounteren=TM)
    for bit in range(20, 25):  # Other counters, which scounteren does not allow.
        yield Trial([(RDTIME | A0 << 7) ^ 1 << bit], mode="U", scounteren=TM)


@on_harts(U54, U54_ON_1_6, NO_SSTC, MAX_NO_SSTC)
def test_rdtime_writes_only_its_destination_and_only_where_it_is_allowed(harts, build_dir):
    def script(system):
        trials = list(time_trials(harts))
        outcomes = run_trials(system.probe, trials, harts.hypervisor)
        for trial, outcome in zip(trials, outcomes):
            (instruction,) = trial.code
            if reads_time(instruction) and may_read_time(trial):
                assert not outcome.trap, trial
                assert set(outcome.changed) == {instruction >> 7 & 31} - {0}, trial
                for value in outcome.changed.values():
                    assert outcome.began <= value <= outcome.ended, trial
            else:
                assert outcome.trap == (ILLEGAL_INSTRUCTION, instruction, 0), trial
                assert not outcome.changed, trial
        assert outcomes[-1].ended > outcomes[0].began

        misses = list(near_misses())
        missed = run_trials(system.probe, misses, harts.hypervisor)
        for trial, outcome in zip(misses, missed):
            assert outcome.trap == (ILLEGAL_INSTRUCTION, trial.code[0], 0), trial
            assert not outcome.changed, trial
        return [replace(outcome, changed=set(outcome.changed)) for outcome in outcomes], missed

    agree(harts, build_dir, script, [paths_partition(harts.board, 1)])


def call_trials(own, other):
    """Each with its error, and the interrupts that it leaves pending."""
    for function in range(7):
        yield call((sbi.BASE, function), 0), sbi.SUCCESS, 0
    for extension in *sbi.EXTENSIONS, *(1 << 32 | known for known in (sbi.BASE, sbi.TIME)), -1:
        yield call(sbi.PROBE_EXTENSION, extension), sbi.SUCCESS, 0
    yield call(sbi.SET_TIMER, FOREVER), sbi.SUCCESS, 0
    yield call(sbi.SET_TIMER, 0), sbi.SUCCESS, TIMER
    for mask in 0, own, other, own | other:
        yield call(sbi.SEND_IPI, mask, 0), sbi.SUCCESS, SOFTWARE * bool(mask & own)
        for fence in FENCES:
            for size in PAGE, FOREVER:
                yield call(fence, mask, 0, PAGE, size, 1), sbi.SUCCESS, 0
    for fast in sbi.SEND_IPI, *FENCES:
        yield call(fast, own | 1 << 40, 0), sbi.INVALID_PARAM, 0
    for extension, functions in (sbi.BASE, 7), (sbi.TIME, 1), (sbi.IPI, 1), (sbi.RFENCE, 7):
        for function in functions, 1 << 8, 1 << 32, 1 << 63, -1:
            yield call((extension, function), own, 0), sbi.NOT_SUPPORTED, 0
        for near in extension + 1, extension ^ 1 << 30, extension | 1 << 32, extension | 1 << 63:
            yield call((near, 0), own, 0), sbi.NOT_SUPPORTED, 0


@on_harts(U54, U54_ON_1_6, NO_SSTC, SSTC, MAX)
def test_a_call_changes_only_a0_and_a1(harts, build_dir):
    def script(system):
        probe, other = start_all(system)
        cases = [(replace(trial, status=STATUSES[turn % 4]), error, pending) for turn, (
            trial, error, pending) in enumerate(call_trials(1 << probe.hart, 1 << other.hart))]
        outcomes = run_trials(probe, [trial for trial, _, _ in cases], harts.hypervisor)
        values = {}
        for (trial, error, pending), outcome in zip(cases, outcomes):
            after = dict(enumerate(trial.registers)) | outcome.changed
            assert not outcome.trap and set(outcome.changed) <= {A0, A1}, trial
            assert (after[A0], outcome.sip) == (error & FOREVER, pending), trial
            if (trial.given[A7], trial.given[A6]) == sbi.PROBE_EXTENSION:
                values[trial.given[A0]] = after[A1]
        assert all(values[known] for known in (sbi.BASE, sbi.TIME, sbi.IPI, sbi.RFENCE, sbi.DBCN))
        assert not any(values[hidden] for hidden in (sbi.SUSP, sbi.DBTR, 1 << 32 | sbi.TIME, -1))

        legacy = [call(sbi.LEGACY_SET_TIMER, FOREVER), call((0, 5), FOREVER)]
        for outcome in run_trials(probe, legacy, harts.hypervisor):
            assert (outcome.trap, outcome.changed) == (None, {A0: 0})

        # Only a kernel calls the firmware.
        below = [call(number, 1 << probe.hart, 0, mode=mode) for mode in modes(harts)[1:]
                 for number in ((sbi.BASE, 0), sbi.SET_TIMER, sbi.SEND_IPI)]
        for trial, outcome in zip(below, run_trials(probe, below, harts.hypervisor)):
            assert outcome.trap == (ECALL_CAUSES[trial.mode], 0, 0), trial
            assert (outcome.changed, outcome.sip) == ({}, 0), trial
        return outcomes

    agree(harts, build_dir, script, [paths_partition(harts.board, 2)])


@on_harts(U54, SSTC, MAX_NO_SSTC)
def test_an_interrupt_changes_no_register(harts, build_dir):
    """The first hart shares its timer with a watchdog, and the second does not."""
    def script(system):
        probes, seen = start_all(system), []
        for probe, other in probes, probes[::-1]:
            flag = probe.scratch
            for mode in modes(harts):
                # sd x1, 0(x2), and a loop: the trial says when it has begun.
                trial = Trial([0x0011_3023, *(SLEEP if mode == "S" else [jump(0)])], {2: flag},
                              mode, SPIE | SUM, sie=SOFTWARE)
                system.memory.write64(flag, 0)
                begin_trials(probe, [trial], harts.hypervisor)
                system.wait_until(lambda: system.memory.read64(flag), "the trial to begin")
                for fast in *FENCES, sbi.SEND_IPI:
                    assert not other.ecall(fast, 1 << probe.hart, 0, PAGE, 2 * PAGE, 1).error
                (outcome,) = finish_trials(probe, [trial])
                assert (outcome.trap[0], outcome.changed) == (INTERRUPT | 1, {}), trial
                assert outcome.trap[2] in (4, 8)
                seen.append(replace(outcome, trap=None))

            due = probe.call("op_read_time").a1 + harts.board.timebase // 100
            timers = [call(sbi.SET_TIMER, time, 0, code=[ECALL, *SLEEP], status=SPIE, sie=TIMER)
                      for time in (due, 1)]
            for outcome in run_trials(probe, timers, harts.hypervisor):
                assert (outcome.trap[0], outcome.changed) == (INTERRUPT | 5, {A0: 0})
                assert outcome.trap[2] in (4, 8) and outcome.ended >= due
                seen.append(replace(outcome, trap=None))
        return seen

    agree(harts, build_dir, script, [paths_partition(harts.board, 2, properties=IDLE_WATCHDOG)])
