# SPDX-License-Identifier: BSD-2-Clause
"""SBI calls serve the caller's partition and reach no further."""

import struct

import pytest

from harness import sbi
from harness.board import MIB, PAGE, POWER_OFF, POWER_OFF_VALUE, SPARE_HOLE
from harness.config import RW
from harness.guests import LOAD_FAULT, STORE_FAULT
from harness.system import (probe_partition, remainder_partition,
                            rt_partition)

SECRET = b"secret!\n" * (PAGE // 8)
SOFTWARE_INTERRUPT = 0x2


@pytest.fixture
def system(boot, board):
    """The probe's RAM ends where a page of rt's, full of SECRET, begins."""
    own, foreign = board.guest_ram
    system = boot([probe_partition(board, ram=own),
                   rt_partition(board, regions=[(foreign, RW)])])
    system.memory.write(foreign.base, SECRET)
    return system


def assert_refused(system, call, *args):
    border = system.board.guest_ram[1].base

    def intact():
        return (system.memory.read(border, PAGE) == SECRET
                and "secret" not in system.output)

    system.probe.begin_ecall(call, *args)
    system.wait_until(lambda: not system.probe.busy or not intact(),
                      "an answer")
    assert intact(), "the neighbour's memory was reached"
    assert system.probe.finish().error < 0, (call, args)


def test_a_buffer_that_runs_past_the_partition_is_refused(system, board):
    border = board.guest_ram[1].base
    for call in sbi.CONSOLE_WRITE, sbi.CONSOLE_READ:
        for size, address in ((8, border), (16, border - 8), (-1, border - 8),
                              (8, board.firmware.base)):
            assert_refused(system, call, size, address)
        assert_refused(system, call, 8, system.probe.scratch, 1)
    for call in sbi.SSE_READ, sbi.SSE_WRITE:
        assert_refused(system, call, sbi.LOCAL_SOFTWARE_EVENT, 1, 2,
                       border - 8)
    system.probe.print("done")
    system.find("done$")
    assert "secret" not in system.output


@pytest.mark.parametrize("call", [sbi.PMU_SET_SNAPSHOT, sbi.DBTR_SET_MEMORY],
                         ids=["snapshot", "triggers"])
def test_a_call_whose_buffer_the_gate_cannot_check_is_denied(system, call):
    result = system.probe.ecall(call, system.probe.scratch, 0, 1)
    assert result.error == sbi.NOT_SUPPORTED


def test_event_info_answers_within_the_partition(system, board):
    cycles, unknown, border = 1, 0xE_0000, board.guest_ram[1].base
    buffer = system.probe.put(struct.pack("<IIQIIQ", cycles, 9, 0, unknown, 9, 0))
    assert system.probe.ecall(sbi.PMU_EVENT_INFO, buffer, 0, 2).error == sbi.SUCCESS
    assert struct.unpack("<IIQIIQ", system.memory.read(buffer, 32)) == (
        cycles, 1, 0, unknown, 0, 0)
    for address, count in (border, 1), (border - 16, 2), (border - 16, 1 << 60 | 1):
        assert_refused(system, sbi.PMU_EVENT_INFO, address, 0, count)


def test_a_mask_skips_own_stopped_harts_and_refuses_foreign_ones(boot, board):
    system = boot([probe_partition(board, harts=board.harts[:3]), rt_partition(board)])
    first, _, third = system.probes.values()
    first.start(third)
    own, foreign = 0b0110, 0b1100  # The second hart is stopped, and the fourth is rt's.

    def interrupted():
        # A hart that has answered a fence has also taken the IPIs before it.
        assert first.ecall(sbi.REMOTE_FENCE_I, 1, third.hart).error == sbi.SUCCESS
        return bool(third.call("op_take_sip", SOFTWARE_INTERRUPT).a1 & SOFTWARE_INTERRUPT)

    for mask, error in (own, sbi.SUCCESS), (foreign, sbi.INVALID_PARAM):
        pointer = first.put(mask.to_bytes(8, "little"))
        for ipi, fence, argument in ((sbi.SEND_IPI, sbi.REMOTE_FENCE_I, mask),
                                     (sbi.LEGACY_SEND_IPI, sbi.LEGACY_FENCE_I, pointer)):
            assert first.ecall(ipi, argument, 0).error == error
            assert interrupted() == (error == sbi.SUCCESS)
            assert first.ecall(fence, argument, 0).error == error


def test_a_buffer_outside_ram_is_refused(system):
    window = system.partitions[0].devices[0].window
    assert_refused(system, sbi.CONSOLE_WRITE, 4, window.base)
    assert_refused(system, sbi.CONSOLE_WRITE, 4,
                   window.base + SPARE_HOLE)
    system.probe.print("done")
    system.find("done$")


def test_a_long_write_is_cut_short(system):
    text = system.probe.put(b"x" * (MIB // 4))
    result = system.probe.ecall(sbi.CONSOLE_WRITE, MIB // 4, text)
    assert result.error == sbi.SUCCESS
    assert 0 < result.a1 <= PAGE


def test_only_local_events_are_offered(system):
    probe = system.probe
    handler, counter = probe.symbols["count_event"], probe.put(bytes(8))
    assert_refused(system, sbi.SSE_REGISTER, sbi.GLOBAL_SOFTWARE_EVENT,
                   handler, counter)
    assert_refused(system, sbi.SSE_READ, sbi.GLOBAL_SOFTWARE_EVENT, 0, 1,
                   counter)

    event = sbi.LOCAL_SOFTWARE_EVENT
    for call, *args in ((sbi.SSE_REGISTER, event, handler, counter),
                        (sbi.SSE_ENABLE, event), (sbi.SSE_UNMASK,),
                        (sbi.SSE_INJECT, event, probe.hart)):
        assert probe.ecall(call, *args).error == sbi.SUCCESS
    assert system.memory.read64(counter) == 1
    assert_refused(system, sbi.SSE_INJECT, event, system.board.harts[-1])


def test_a_firmware_event_gets_a_counter_of_the_set_asked_for(system):
    probe, clear_and_start, set_timer_calls = system.probe, 6, 0xF_0005
    last = probe.ecall(sbi.PMU_COUNTERS).a1 - 1
    result = probe.ecall(sbi.PMU_CONFIGURE, last, 1, 0, set_timer_calls)
    assert (result.error, result.a1) == (sbi.SUCCESS, last)
    result = probe.ecall(sbi.PMU_CONFIGURE, last - 1, 3, clear_and_start, set_timer_calls)
    assert (result.error, result.a1) == (sbi.SUCCESS, last - 1)
    probe.ecall(sbi.SET_TIMER, 0)
    assert probe.ecall(sbi.PMU_READ, last - 1).a1 > 0


def test_harts_are_managed_within_the_partition_only(system, board):
    first, second = system.probes.values()
    entry = first.symbols["start_secondary"]
    for foreign in board.harts[2:]:
        assert_refused(system, sbi.HART_START, foreign, entry)
        assert_refused(system, sbi.HART_STATUS, foreign)
    assert_refused(system, sbi.HART_START, second.hart, board.rt_ram.base)
    assert_refused(system, sbi.HART_SUSPEND, sbi.PLATFORM_SUSPEND)

    for life in range(3):
        first.start(second, life)
        assert second.mailbox["argument"] == life
        assert second.access("sw", system.rt.canary).cause == STORE_FAULT
        assert first.ecall(sbi.REMOTE_FENCE_I, 1, second.hart).error == 0
        assert first.ecall(sbi.SEND_IPI, 0, -1).error == 0
        system.wait_until(
            lambda: second.call("op_take_sip", SOFTWARE_INTERRUPT).a1
            & SOFTWARE_INTERRUPT, "the IPI")
        second.begin_ecall(sbi.HART_STOP)
        system.wait_until(
            lambda: first.ecall(sbi.HART_STATUS, second.hart).a1
            == sbi.HART_STOPPED, "the hart to stop")

    # With a stopped hart in the partition, this one is left to OpenSBI.
    assert first.ecall(sbi.SEND_IPI, 0, -1).error == 0
    system.rt.wait_for_interrupts()
    with system.debugger() as debugger:
        assert not debugger.csr(board.harts[-1], "mip") & SOFTWARE_INTERRUPT
    system.rt.assert_undisturbed()


def test_a_hart_is_still_confined_after_a_suspend(system):
    probe = system.probe
    # A pending interrupt ends each suspend at once.
    probe.ecall(sbi.SEND_IPI, 1, probe.hart)
    probe.call("op_set_sie", SOFTWARE_INTERRUPT)
    assert probe.ecall(sbi.HART_SUSPEND, sbi.RETENTIVE).error == sbi.SUCCESS
    probe.begin_ecall(sbi.HART_SUSPEND, sbi.NON_RETENTIVE,
                      probe.symbols["start_secondary"], 42)
    probe.wait_for_start(2)
    assert probe.mailbox["argument"] == 42
    assert probe.access("sw", system.rt.canary).cause == STORE_FAULT
    probe.store(system.board.plic.priority(system.board.ticker.source), 0)
    system.rt.assert_undisturbed()


def test_a_fence_to_a_stopping_hart_returns(system, board):
    result = system.probe.call("fence_stopping_hart", board.harts[1],
                               count=2000)
    assert (result.calls, result.traps) == (2000, 0)


def test_an_event_for_a_starting_hart_returns(system, board):
    result = system.probe.call("inject_into_starting_hart", board.harts[1], count=500)
    assert (result.calls, result.traps) == (500, 0)


def test_a_vector_fault_stays_on_its_own_firmware_stack(boot, board):
    *idle, intruder, victim = board.harts
    system = boot([probe_partition(board, harts=[intruder]),
                   rt_partition(board)], cpu_options="v=true")
    system.rt.silence()
    with system.debugger() as debugger:
        above, below, scratch = (debugger.csr(hart, "mscratch")
                                 for hart in (*idle, victim))
    # A hart's stack lies under its page of scratch space.
    stack = (scratch + PAGE - (above - below), above - below)
    before = system.memory.read(*stack)

    system.probe.call("op_enable_units")
    assert system.probe.access("vle", system.probe.scratch).traps == 0
    assert system.probe.access("vle", system.rt.canary).cause == LOAD_FAULT
    assert system.probe.access("vse", system.rt.canary).cause == STORE_FAULT
    assert system.memory.read(*stack) == before
    system.rt.assert_undisturbed()


@pytest.mark.parametrize("call", [sbi.SYSTEM_RESET, sbi.LEGACY_SHUTDOWN],
                         ids=["srst", "legacy"])
def test_shutdown_halts_only_the_caller(system, call):
    first, second = system.probes.values()
    first.start(second)
    second.begin_ecall(call, sbi.SHUTDOWN)
    system.find(r"^\[hspv\] probe: halted \(shutdown")

    def at_rest():
        beats = first.mailbox["heartbeat"]
        system.rt.wait_for_interrupts(5)
        return (first.mailbox["heartbeat"] == beats
                and system.in_firmware(first.hart))

    system.wait_until(at_rest, "the other hart to halt")
    assert second.busy
    system.rt.assert_undisturbed()


def test_the_power_off_device_is_withheld(boot, board):
    system = boot([remainder_partition(board), rt_partition(board)])
    result = system.probe.access("sw", POWER_OFF.window.base,
                                 POWER_OFF_VALUE)
    assert result.cause == STORE_FAULT
    system.rt.assert_undisturbed()


def test_shutdown_with_permission_powers_off(boot, board):
    system = boot([probe_partition(board, properties="system-reset-allowed;"),
                   rt_partition(board)])
    system.probe.begin_ecall(sbi.SYSTEM_RESET, sbi.SHUTDOWN)
    assert system.wait_for_exit() == 0
