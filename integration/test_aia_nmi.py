# SPDX-License-Identifier: BSD-2-Clause
"""Devices' NMIs through the APLIC's machine domain. The imported tests run here on the AIA."""

import pytest

from harness import sbi
from harness.board import AIA_BOARDS
from harness.events import FIRST_NMI, Listener
from harness.interrupts import (as_edge, claim, is_interrupted, listen, machine_nodes_reserved,
                                settings_of)
from harness.undisturbed import assert_rt_noticed_nothing, start_beside_rt as start
from test_nmi import (  # noqa: F401
    test_a_source_works_again_after_its_hart_stops_or_its_partition_restarts,
    test_a_storm_does_not_touch_a_neighbour_and_cannot_prevent_a_halt,
    test_a_suspended_hart_still_gets_its_events)
from test_nmi import (UART, assert_a_thousand_arrive, assert_delivered, machine_interrupts,
                      neighbour, settle, with_added_events, with_nmis)


@pytest.fixture(scope="module", params=AIA_BOARDS, ids=str)
def board(request):
    return request.param


@with_added_events
def test_a_thousand_of_a_thousand_arrive_with_interrupts_masked(boot, board):
    assert_a_thousand_arrive(boot, board)


@with_added_events
@pytest.mark.parametrize("edge", [False, True], ids=["level", "edge"])
def test_a_level_comes_again_at_completion_and_an_edge_does_not(boot, board, edge):
    """OpenSBI cleans up nothing here. The second hart's end of the domain starts closed."""
    source = machine_nodes_reserved(board.aia) + as_edge(UART.device) * edge
    system = start(boot, board, with_nmis(board, UART.device), source=source)
    first, second = system.probes.values()
    first.start(second)
    listener = Listener(second, FIRST_NMI).listen(one_shot=True)  # which leaves the line high
    settle(second)
    assert listener["count"] == 0, "what a reset left in the AIA was delivered"
    UART.set(first)
    listener.wait_for(1)
    listener.call(sbi.SSE_ENABLE)
    settle(second)
    assert listener["count"] == (1 if edge else 2)
    assert_rt_noticed_nothing(system)


@with_added_events
def test_a_source_waits_for_its_handler_and_then_follows_its_event(boot, board):
    system = start(boot, board, with_nmis(board, UART.device))
    first, second = system.probes.values()
    first.start(second)
    there = Listener(second, FIRST_NMI, UART).listen()
    there["hold"] = 1
    UART.set(first)
    there.wait_for(1)
    taken = machine_interrupts(system, second.hart)
    UART.set(first)
    system.rt.wait_for_interrupts(5)
    assert (there["count"], machine_interrupts(system, second.hart)) == (1, taken)
    there["hold"] = 0
    there.wait_for(2)
    settle(second)
    assert there["count"] == 2

    there.call(sbi.SSE_DISABLE)
    here = Listener(first, FIRST_NMI, UART).listen()
    assert_delivered(here, UART, second)
    there.call(sbi.SSE_ENABLE)
    here.call(sbi.SSE_DISABLE)
    assert_delivered(there, UART, first)
    assert (here["count"], there["count"], machine_interrupts(system, 2)) == (1, 3, 0)
    assert_rt_noticed_nothing(system)


@with_added_events
def test_no_guest_can_take_raise_or_close_the_source(boot, board):
    """As an edge, it could be raised by a store to any register that reached it."""
    system = start(boot, board, with_nmis(board, UART.device),
                   neighbour(board, devices=board.spare_devices[:1]), source=as_edge(UART.device))
    aia, source, owner = board.aia, UART.device.source, system.probe
    listener = Listener(owner, FIRST_NMI, UART).listen()
    with system.debugger() as debugger:
        before = settings_of(debugger, aia.machine, source)
    for count, probe in enumerate([owner, system.probes[2]]):
        listen(probe, source, aia.DETACHED)
        for register in aia.SETIPNUM_LE, aia.SETIP + aia.NUMBER, aia.CLRIE + aia.NUMBER:
            probe.store(aia.at(register), source)
        settle(owner)
        assert (listener["count"], probe.load(aia.sourcecfg(source))) == (count, 0)
        assert_delivered(listener, UART)
        assert not is_interrupted(probe) and not claim(probe)
    with system.debugger() as debugger:
        assert settings_of(debugger, aia.machine, source) == before
    assert_rt_noticed_nothing(system)
