# SPDX-License-Identifier: BSD-2-Clause
"""With an IMSIC the firmware's IPIs are external interrupts, and all that needs them works."""

from functools import partial

import pytest

from harness import sbi
from harness.board import AIA_BOARDS, VIRT_APLIC, VIRT_IMSIC, VIRT_IMSIC_ACLINT, VIRT_IMSIC_GUESTS
from harness.build import Build, plain_build
from harness.control import Control
from harness.events import Listener
from harness.guests import FOREVER, STORE_FAULT
from harness.interrupts import machine_nodes_reserved
from harness.marks import on
from harness.paths import FENCES, SOFTWARE
from harness.system import probe_partition, rt_partition
from harness.undisturbed import assert_rt_noticed_nothing, start_beside_rt as start
from test_nmi import HALTED, hung, manager, report_of  # noqa: F401
from test_pager import test_an_unmodified_real_time_guest_keeps_its_interrupts  # noqa: F401
from test_restart import assert_halted, restartable, spin, wait_for_status

MSIE = 1 << 3
OTHER_FIRMWARE = {"plain": plain_build, "small": partial(Build, folder="firmware-small")}


@pytest.fixture
def build(request, build_dir):
    name = getattr(request, "param", "1.8.1")
    return OTHER_FIRMWARE[name](build_dir) if name in OTHER_FIRMWARE else Build(build_dir, name)


@pytest.fixture(scope="module", params=AIA_BOARDS, ids=str)
def board(request):
    return request.param


def succeed(probe, call, *arguments):
    assert probe.ecall(call, *arguments).error == sbi.SUCCESS, call


def check_ipis_fences_and_events(first, second):
    listener = Listener(second, sbi.LOCAL_SOFTWARE_EVENT).listen()
    spin(second)
    for count, fence in enumerate(FENCES, start=1):
        succeed(first, fence, 1, second.hart, 0, 0, 0)
        succeed(first, sbi.SSE_INJECT, listener.event, second.hart)
        listener.wait_for(count)
    second.end_loop()
    assert not second.call("op_take_sip", 0).a1 & SOFTWARE
    succeed(first, sbi.SEND_IPI, 1, second.hart)
    first.machine.wait_until(lambda: second.call("op_take_sip", SOFTWARE).a1 & SOFTWARE, "the IPI")

    # Each waits for the other to serve its fence.
    for sender, target in (first, second), (second, first):
        sender.begin_ecall(sbi.REMOTE_FENCE_I, 1, target.hart, count=FOREVER)
    first.machine.wait_until(lambda: min(each.mailbox["calls"] for each in (first, second)) > 5,
                             "fences both ways")
    assert first.end_loop().error == second.end_loop().error == sbi.SUCCESS
    assert listener["count"] == len(FENCES)


def check_suspends(first, second):
    for kind in sbi.RETENTIVE, sbi.NON_RETENTIVE:
        starts = second.mailbox["starts"] + (kind == sbi.NON_RETENTIVE)
        second.begin_ecall(sbi.HART_SUSPEND, kind, second.symbols["start_secondary"])
        wait_for_status(first, second.hart, sbi.HART_SUSPENDED)
        succeed(first, sbi.SEND_IPI, 1, second.hart)
        second.wait_for_start(starts)
        second.finish()
        succeed(first, sbi.REMOTE_FENCE_I, 1, second.hart)
        assert second.call("op_take_sip", SOFTWARE).a1 & SOFTWARE
        assert second.access("sw", first.machine.rt.canary).cause == STORE_FAULT


def check_stops(first, second):
    second.begin_ecall(sbi.HART_STOP)
    for race, count in ("fence_stopping_hart", 100), ("inject_into_starting_hart", 20):
        wait_for_status(first, second.hart, sbi.HART_STOPPED)
        result = first.call(race, second.hart, count=count)
        assert (result.calls, result.traps) == (count, 0)
    first.start(second)


def check_the_manager(first, second, control):
    system = first.machine
    listener = Listener(first, sbi.LOCAL_SOFTWARE_EVENT).listen()
    pc = first.hang()
    second.hang()
    control.command("NMI")
    for probe in first, second:
        system.find(report_of(probe.hart, pc))
    listener.wait_for(1)
    control.command("STOP")
    control.wait_for("HALTED")
    assert_halted(system, "stopped by neighbour")
    control.command("START")
    first.wait_for_start(2)


@pytest.mark.parametrize("board, build, reserved", [
    (VIRT_IMSIC, "1.8.1", False), (VIRT_IMSIC, "plain", False), (VIRT_IMSIC, "1.6", False),
    (VIRT_IMSIC_ACLINT, "1.8.1", False), (VIRT_IMSIC_ACLINT, "plain", False),
    (VIRT_IMSIC_ACLINT, "1.6", False), (VIRT_IMSIC_GUESTS, "1.8.1", False),
    (VIRT_IMSIC, "1.8.1", True), (VIRT_APLIC, "1.8.1", False)],
    ids=["msi", "plain", "1.6", "aclint", "aclint-plain", "aclint-1.6", "max", "reserved",
         "direct"], indirect=["build"])
def test_harts_interrupt_each_other_and_never_a_neighbour(boot, board, reserved):
    system = start(boot, board, restartable(board), manager(board),
                   source=machine_nodes_reserved(board.aia) * reserved)
    first, second, boss = system.probes.values()
    through_imsic = bool(board.aia.files) and not reserved
    first.start(second)
    mark = system.traps.mark()
    with system.debugger() as debugger:
        assert bool(debugger.csr(boss.hart, "mie") & MSIE) != through_imsic
    check_ipis_fences_and_events(first, second)
    check_suspends(first, second)
    check_stops(first, second)
    check_the_manager(first, second, Control(boss, 0))
    first.start(second)
    spin(first)
    second.reboot(first)

    kinds = {name for (hart, name) in system.traps.count(mark) if hart < boss.hart}
    assert kinds & {"m_external", "m_software"} == {"m_external" if through_imsic else "m_software"}
    assert_rt_noticed_nothing(system)


@on(VIRT_IMSIC)
def test_a_software_interrupt_that_nothing_would_clear_is_not_taken(boot, board):
    system = start(boot, board, probe_partition(board))
    with system.debugger() as debugger:
        debugger.write32(board.clint.base + 4 * board.harts[-1], 1)
        assert debugger.csr(board.harts[-1], "mip") & ~debugger.csr(board.harts[-1], "mie") & MSIE
    assert_rt_noticed_nothing(system)


@pytest.mark.parametrize("board, build", [
    (VIRT_IMSIC, "1.8.1"), (VIRT_IMSIC_ACLINT, "1.6"), (VIRT_IMSIC_ACLINT, "plain"),
    (VIRT_APLIC, "1.8.1")], ids=["msi", "aclint-1.6", "aclint-plain", "direct"],
    indirect=["build"])
def test_the_watchdog_warns_every_hart_and_then_halts_them(hung):  # noqa: F811
    system, *listeners = hung()
    with system:
        system.find(HALTED)
        for listener in listeners:
            assert (listener["count"], listener["pc"]) == (1, listener.probe.symbols["op_hang"])


@pytest.mark.parametrize("name, value, words", [
    ("hspv,machine-mode", "", "M-mode guests are unsupported with the AIA"),
    ("hspv,guest-harts", "= <0>", "harts cannot be renumbered with the AIA")],
    ids=["machine-mode", "guest-harts"])
def test_what_the_aia_lacks_is_refused_by_name(boot, board, name, value, words):
    part = probe_partition(board, harts=[1], properties=f"{name} {value};")
    (error,) = boot([part, rt_partition(board)], wait=False).refusal()
    assert name in error and words in error


@pytest.mark.parametrize("build", ["small"], indirect=True)
def test_a_firmware_without_the_aia_refuses_it_by_name(boot, board):
    """That firmware looks no further at a board that is not of its one SoC."""
    errors = boot([probe_partition(board), rt_partition(board)],
                  '/ { compatible = "microchip,mpfs"; };', wait=False).refusal()
    assert [error for error in errors
            if "interrupt-controller@" in error and "a build with aia" in error], errors
