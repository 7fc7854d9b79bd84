# SPDX-License-Identifier: BSD-2-Clause
"""Fast and plain paths keep the same time, for a guest and for its watchdog.

Time is counted in instructions, so a slow host delays nothing.
"""

import contextlib

import pytest

from harness import sbi
from harness.board import CLINT_TIMER, PAGE
from harness.build import plain_build, symbols
from harness.config import cells
from harness.control import Control
from harness.guests import FOREVER, Block
from harness.paths import (IDLE_WATCHDOG, MAX_NO_SSTC, NO_SSTC, SSTC, TIMER, U54, U54_ON_1_6,
                           agree, ecall, on_harts, paths_partition, run_steps)
from harness.system import System

SLACK = 20  # microseconds, which are thousands of instructions
NEW, LEGACY = sbi.TIME, sbi.LEGACY_SET_TIMER[0]
FIRMWARE_SET_TIMER, FIRMWARE_COUNTERS = 0xF_0005, (19, 0xFFFF)


def timer_scripts(at, counter):
    """Steps, and when the interrupt must then be pending in the first 500 microseconds."""
    start, stop = ecall(sbi.PMU_START, counter, 1), ecall(sbi.PMU_STOP, counter, 1)
    for first in NEW, LEGACY:
        yield [at(100, first)], 100
        yield [at(-100, first)], 0
        yield [ecall((first, 0), 0)], 0
        for second in NEW, LEGACY:
            yield [at(300, first), at(100, second)], 100
            yield [at(100, first), at(300, second)], 300
            yield [at(-100, first), at(300, second)], 300
            yield [at(300, first), at(-100, second)], 0
            for distant in FOREVER, 1 << 63, 1 << 48:
                yield [at(100, first), ecall((second, 0), distant)], None
                yield [at(-100, first), ecall((second, 0), distant)], None
    # A running counter changes the path, and the timer must outlast that.
    yield [at(100, NEW), start], 100
    yield [at(100, NEW), stop], 100
    yield [at(100, NEW), start, at(300, NEW), stop], 300
    yield [start, at(100, NEW), stop, at(300, NEW)], 300
    yield [at(-100, NEW), start, stop], 0
    yield [at(100, NEW), start, ecall(sbi.SET_TIMER, FOREVER), stop], None


@pytest.mark.parametrize("properties", ["", IDLE_WATCHDOG], ids=["alone", "watchdog"])
@on_harts(U54, U54_ON_1_6, NO_SSTC, SSTC)
def test_the_timer_goes_off_when_it_was_last_told_to(harts, build_dir, properties):
    ticks = harts.board.timebase // 1_000_000

    def at(time, extension):
        return "op_set_timer_at", (time * ticks, extension)

    def script(system):
        probe = system.probe
        counter = probe.ecall(sbi.PMU_CONFIGURE, *FIRMWARE_COUNTERS, 0, FIRMWARE_SET_TIMER)
        assert counter.error == sbi.SUCCESS
        for steps, due in timer_scripts(at, counter.a1):
            _, *answers, (seen, _), (again, _) = run_steps(probe, [
                ("op_origin", []), *steps, *[("op_watch_timer", [500 * ticks])] * 2])
            assert not any(error for error, _ in answers), steps
            if due is None:
                assert seen == -1, steps
            else:
                assert due * ticks <= seen <= again <= (due + SLACK) * ticks, steps

    agree(harts, build_dir, script, [paths_partition(harts.board, 1, properties=properties)],
          icount=True, naps=not properties)


@on_harts(U54, U54_ON_1_6, MAX_NO_SSTC)
def test_a_stale_interrupt_of_a_shared_timer_is_not_the_guests(harts, build_dir):
    """A chip's interrupt may outlast the write that sets its timer later. The debugger fakes it."""
    board = harts.board

    def script(system):
        probe = system.probe
        timecmp = board.clint.base + CLINT_TIMER + 8 * probe.hart
        due = probe.call("op_read_time").a1 + 300 * board.timebase  # before the watchdog's time
        assert not probe.ecall(sbi.SET_TIMER, due).error
        with system.debugger() as debugger:
            debugger.write(timecmp, bytes(8))
        assert not probe.call("op_settled_sip", TIMER).a1
        with system.debugger() as debugger:
            assert debugger.read32(timecmp) | debugger.read32(timecmp + 4) << 32 == due

    agree(harts, build_dir, script, [paths_partition(board, 1, properties=IDLE_WATCHDOG)],
          naps=False)


@pytest.mark.parametrize("plain", [False, True], ids=["fast", "plain"])
@on_harts(U54, SSTC, MAX_NO_SSTC)
def test_the_watchdog_warns_and_bites_on_time_beside_a_busy_timer(harts, build_dir, plain):
    board, build = harts.board, plain_build(build_dir) if plain else harts.fast(build_dir)
    ticks, period, warning = board.timebase // 1_000_000, 2000, 1000
    offsets, base = symbols(build.guest("paths")), paths_partition(board).ram.base
    feed = board.firmware.end - PAGE + Control.number("CONTROL_WATCHDOG")
    part = paths_partition(board, 1, properties=f"""
        hspv,watchdog-ms = <{period // 1000}>; hspv,watchdog-warning-ms = <{warning // 1000}>;
        next-addr = {cells(base + offsets["start_watched"])}; next-arg1 = {cells(feed)};""")
    system = System(board, build, [part], icount=True, interactive=False)
    watch = Block(system, base + offsets["watch"], (
        "interval", "timers", "early", "latest", "warnings", "first", "second", "third", "lived"))
    watch["interval"] = 30 * ticks
    with system:
        with contextlib.suppress(TimeoutError):
            system.find(r"^\[hspv\] paths: halted .*\n")
        assert "[hspv] paths: halted (watchdog)" in system.output
        assert abs(watch["lived"] // ticks - period) <= SLACK
        assert (watch["early"], watch["warnings"]) == (0, 3)
        assert watch["timers"] >= 50 + 2 * warning // (30 + SLACK)
        assert watch["latest"] <= SLACK * ticks
        for name in "first", "second", "third":
            assert 0 <= watch[name] // ticks - (period - warning) <= 30 + SLACK
