# SPDX-License-Identifier: BSD-2-Clause
"""All harts fence and interrupt each other at once, while harts stop and the partition restarts."""

import contextlib

from harness import sbi
from harness.board import KIB, PAGE, Range
from harness.build import firmware_symbol
from harness.guests import FOREVER
from harness.paths import (FENCES, MAX, U54, U54_ON_1_6, Tally, agree, ecall,
                           interrupted, mask_of, neighbour_partition, on_harts, paths_partition,
                           run_steps, start_all, wait_for_status)
from harness.system import System

IMAGE = Range(0x9300_0000, 64 * KIB)
ROUNDS = 30


def begin_storm(players, rounds, bystanders=()):
    tallies = [Tally(probe) for probe in players]
    for probe in players:
        probe.begin("op_storm", mask_of(players), mask_of(bystanders), rounds,
                    probe.mailbox["nap"] // 8)
    return tallies


def end_storm(players, tallies, rounds):
    with contextlib.suppress(TimeoutError):  # The next line says who got how far.
        assert not any([probe.finish().traps for probe in players])
    assert {(tally["done"], tally["errors"]) for tally in tallies} == {(rounds + 1, 0)}
    assert tallies[0]["events"] and tallies[1]["events"]
    assert not any(tally["unsent_events"] for tally in tallies)


def assert_nothing_is_left(system, probes):
    """A fence makes each hart look at its requests, so one that was left behind shows."""
    answers = run_steps(probes[0], [ecall(fence, mask_of(probes), 0, PAGE, PAGE, 1)
                                    for fence in FENCES])
    assert not any(error for error, _ in answers)
    assert interrupted([*probes, system.probes[system.board.harts[-1]]]) == []


def partitions(board):
    return [paths_partition(board, image=IMAGE), neighbour_partition(board)]


@on_harts(U54, U54_ON_1_6, MAX)
def test_no_request_is_lost_while_a_hart_comes_and_goes(harts, build_dir):
    def script(system):
        *players, visitor = probes = start_all(system)
        end_storm(probes, begin_storm(probes, ROUNDS), ROUNDS)
        interrupted(probes)
        visitor.begin("stop_hart")
        wait_for_status(players[0], visitor, sbi.HART_STOPPED)
        visits = 0
        while visits < ROUNDS:
            tallies = begin_storm(players, ROUNDS, [visitor])
            end_storm(players, tallies, ROUNDS)
            wait_for_status(players[0], visitor, sbi.HART_STOPPED)
            assert any(tally["visits"] for tally in tallies)
            visits += sum(tally["visits"] for tally in tallies)
        interrupted(players)
        players[0].start(visitor)
        assert_nothing_is_left(system, probes)

    agree(harts, build_dir, script, partitions(harts.board))


@on_harts(U54, U54_ON_1_6, MAX)
def test_a_restart_in_a_storm_leaves_nothing_for_the_next_life(harts, build_dir):
    def script(system):
        probes = start_all(system)
        for life in range(6):
            rebooter = probes[life % len(probes)]
            players = [probe for probe in probes if probe is not rebooter]
            tallies = begin_storm(players, FOREVER >> 1, [rebooter])
            system.wait_until(lambda: tallies[0]["done"] > 3, "the storm to begin")
            rebooter.reboot(probes[0])
            assert [tally["errors"] for tally in tallies] == [0, 0]
            start_all(system)
            assert_nothing_is_left(system, probes)

    agree(harts, build_dir, script, partitions(harts.board))


@on_harts(U54, MAX)
def test_a_hart_that_is_stopping_still_does_a_fence_and_drops_an_ipi(harts, build_dir):
    """The debugger holds the target where it has begun to stop, and lets only the sender run."""
    build, board = harts.fast(build_dir), harts.board
    system = System(board, build, [paths_partition(board, 2)], interactive=False)
    sender, target = system.probes.values()
    sender.mailbox["nap"] = 0
    with system:
        for call in sbi.REMOTE_SFENCE, sbi.SEND_IPI:
            sender.start(target)
            with system.debugger() as debugger:
                target.begin("stop_hart")
                debugger.run_to(board.firmware.base + firmware_symbol(build, "glue_fast_leave"))
                sender.begin_ecall(call, 1, target.hart)
                debugger.step(sender.hart, 1000)
                assert sender.busy == (call == sbi.REMOTE_SFENCE)
            with contextlib.suppress(TimeoutError):
                assert sender.finish().error == sbi.SUCCESS
            assert not sender.busy, "the sender waits for a hart that has stopped"
            wait_for_status(sender, target, sbi.HART_STOPPED)
        sender.start(target)
        assert interrupted([sender, target]) == []
