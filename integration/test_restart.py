# SPDX-License-Identifier: BSD-2-Clause
"""One partition stops or restarts, cleanly and alone."""

import os
import re
import subprocess

import pytest

from harness import sbi
from harness.blob import nodes
from harness.board import (KIB, MIB, PAGE, PCI_HOST, VIRT, VIRT_IOMMU, VIRT_IOMMU_MAX, VIRT_MAX,
                           Range)
from harness.config import RW
from harness.control import Control
from harness.edu import Edu, edu_card
from harness.guests import FETCH_FAULT, FOREVER, LOAD_FAULT, STORE_FAULT
from harness.marks import on
from harness.system import probe_partition, remainder_partition, rt_partition
from harness.undisturbed import assert_rt_noticed_nothing, start_beside_rt as start

# A raw image is copied whole, and this one ends below the probe's mailboxes.
IMAGE = Range(0xA000_0000, 64 * KIB)
SHARED = Range(0xA010_0000, PAGE)
SOFTWARE, TIMER, EXTERNAL = 0x2, 0x20, 0x200  # in sip
UART_IRQ_ENABLE, UART_IRQ_EMPTY = 1, 2
with_and_without_sstc = pytest.mark.parametrize("cpu", ["sstc=on", "sstc=off"])


@pytest.fixture(scope="module", params=[VIRT, VIRT_MAX], ids=str)
def board(request):
    return request.param


def restartable(board, **changes):
    return probe_partition(board, image=IMAGE, **changes)


def assert_halted(system, reason, harts=(0, 1)):
    system.find(rf"^\[hspv\] probe: halted \({reason}\)$")

    def still():
        before = [system.probes[hart].mailbox["heartbeat"] for hart in harts]
        system.rt.wait_for_interrupts()
        return (all(system.in_firmware(hart) for hart in harts)
                and before == [system.probes[hart].mailbox["heartbeat"] for hart in harts])

    system.wait_until(still, "every hart to halt")


def wait_for_status(witness, hart, status):
    witness.machine.wait_until(lambda: witness.ecall(sbi.HART_STATUS, hart).a1 == status,
                               f"hart {hart} to have status {status}")


def hand_over(first, second):
    """Only `second` runs afterwards."""
    first.start(second)
    first.begin_ecall(sbi.HART_STOP)
    wait_for_status(second, first.hart, sbi.HART_STOPPED)


def pc(system, hart):
    with system.debugger() as debugger:
        return debugger.pc(hart)


def pending(probe):
    return probe.call("op_take_sip", 0).a1


def spin(probe):
    """With interrupts off, and no call into the firmware."""
    probe.begin("op_set_sie", 0, count=FOREVER)
    probe.machine.wait_until(lambda: probe.mailbox["calls"], "the hart to spin")


def claim_interrupt(probe):
    """Makes the UART interrupt, and claims that. Nothing completes it."""
    board = probe.machine.board
    plic, source, context = board.plic, board.console.source, board.plic.s_context[probe.hart]
    probe.store(plic.priority(source), 1)
    probe.store(plic.enable(context, source), 1 << source)
    probe.store(plic.threshold(context), 0)
    for value in 0, UART_IRQ_EMPTY:
        probe.store(board.console.window.base + UART_IRQ_ENABLE, value, "sb")
    probe.machine.wait_until(lambda: pending(probe) & EXTERNAL, "the UART's interrupt")
    assert probe.load(plic.claim(context)) == source


def free_heap(system, build):
    """The address and size of each free block of OpenSBI's heap."""
    listing = subprocess.check_output(
        [os.environ.get("CROSS_COMPILE", "riscv64-linux-gnu-") + "nm",
         build.firmware().image.with_suffix(".elf")], text=True)
    control = int(re.search(r"^(\w+) . global_hpctrl$", listing, re.MULTILINE)[1], 16)
    head = system.board.firmware.base + control + (56 if build.release == "1.6" else 48)
    read, blocks, node = system.memory.read64, [], head
    while (node := read(node)) != head:
        blocks.append((read(node + 16), read(node + 24)))
    firmware = system.board.firmware
    assert blocks and all(firmware.base < base < base + size <= firmware.end
                          for base, size in blocks)
    return blocks


def test_a_hundred_restarts_from_the_middle_of_an_interrupt(boot, board, build):
    system = start(boot, board, restartable(board, devices=[board.console]))
    first, second = system.probes.values()

    def fence():
        second.begin_ecall(sbi.REMOTE_FENCE_I, 1, first.hart, count=FOREVER)
        system.wait_until(lambda: second.mailbox["calls"], "fences")

    def suspend(kind):
        second.begin_ecall(sbi.HART_SUSPEND, kind, second.symbols["start_secondary"])
        wait_for_status(first, second.hart, sbi.HART_SUSPENDED)

    occupations = [lambda: spin(second), lambda: spin(second), fence,
                   lambda: suspend(sbi.RETENTIVE), lambda: suspend(sbi.NON_RETENTIVE)]
    for life in range(100):
        if life == 2:
            early = free_heap(system, build)
        first.start(second)  # which fails unless the restart has stopped it
        claim_interrupt(second if life % 2 else first)
        occupations[life % len(occupations)]()
        first.reboot()
    claim_interrupt(first)

    assert first.mailbox["starts"] == 101
    assert free_heap(system, build) == early
    # rt asks for each interrupt while it serves the one before, so a lost one would be its last.
    assert_rt_noticed_nothing(system)


@with_and_without_sstc
def test_a_restart_leaves_nothing_but_shared_memory(boot, board, cpu):
    system = start(boot, board, restartable(board, devices=[board.console], regions=[(SHARED, RW)]),
                   source="&probe_1 { hspv,shared; };", cpu_options=cpu)
    first, second = harts = list(system.probes.values())
    plic, source, event = board.plic, board.console.source, sbi.LOCAL_SOFTWARE_EVENT
    tree, code = first.tree(), first.symbols["op_mret"]
    instruction = system.memory.read64(code)

    def register(probe):
        arguments = event, probe.symbols["count_event"], probe.put(bytes(8))
        assert probe.ecall(sbi.SSE_REGISTER, *arguments).error == sbi.SUCCESS

    first.start(second)
    first.store(SHARED.base, 0x5AFE)
    claim_interrupt(second)
    for probe in harts:
        probe.mailbox["nap"] = 0  # a nap would set the timer
        probe.store(plic.threshold(plic.s_context[probe.hart]), 3)
        register(probe)
        assert probe.ecall(sbi.SSE_UNMASK).error == sbi.SUCCESS
        probe.ecall(sbi.SEND_IPI, 1, probe.hart)
        probe.ecall(sbi.SET_TIMER, 0)
        system.wait_until(lambda: ~pending(probe) & (TIMER | SOFTWARE) == 0, "interrupts")
    assert second.ecall(sbi.SSE_ENABLE, event).error == sbi.SUCCESS
    second.ecall(sbi.SET_TIMER, second.call("op_read_time").a1 + board.timebase // 5)
    system.memory.write64(code, 0)
    system.memory.write(first.mailbox["argument"], bytes(len(tree)))

    first.reboot()
    system.find(r"^\[hspv\] probe: restarting \(reboot\)$")
    first.start(second)
    system.rt.wait_for_interrupts(25)  # past the second hart's deadline
    old, new = (nodes(each)["/chosen"]["rng-seed"] for each in (tree, first.tree()))
    assert (first.tree(), system.memory.read64(code)) == (tree.replace(old, new), instruction)
    assert first.load(SHARED.base) == 0x5AFE
    assert first.load(plic.priority(source)) == 0
    for probe in harts:
        context = plic.s_context[probe.hart]
        assert pending(probe) == 0
        assert probe.load(plic.enable(context, source)) == 0
        assert probe.load(plic.threshold(context)) != 3
        register(probe)
        assert probe.ecall(sbi.SSE_ENABLE, event).error == sbi.SUCCESS
        assert probe.ecall(sbi.SSE_INJECT, event, probe.hart).error == sbi.SUCCESS
        assert system.memory.read64(probe.scratch) == 0, "events are still unmasked"
        assert probe.ecall(sbi.SSE_UNMASK).error == sbi.SUCCESS
        assert system.memory.read64(probe.scratch) == 1
        probe.ecall(sbi.SET_TIMER, 0)
        system.wait_until(lambda: pending(probe) & TIMER, "the timer")
    assert_rt_noticed_nothing(system)


@pytest.mark.parametrize("state", ["enabled", "pending", "running"])
def test_no_event_outlives_a_restart(boot, board, state):
    system = start(boot, board, restartable(board))
    first, second = system.probes.values()
    event, counter = sbi.LOCAL_SOFTWARE_EVENT, second.put(bytes(8))

    def succeed(*calls):
        for call, *arguments in calls:
            assert second.ecall(call, *arguments).error == sbi.SUCCESS, call

    def listen(handler):
        succeed((sbi.SSE_REGISTER, event, second.symbols[handler], counter),
                (sbi.SSE_ENABLE, event))

    for life in range(3):
        first.start(second)
        listen("count_event")
        succeed((sbi.SSE_UNMASK,))
        assert system.memory.read64(counter) == life
        succeed((sbi.SSE_INJECT, event, second.hart), (sbi.SSE_DISABLE, event),
                (sbi.SSE_UNREGISTER, event))
        assert system.memory.read64(counter) == life + 1

        listen("op_hang")
        if state == "pending":
            succeed((sbi.SSE_MASK,), (sbi.SSE_INJECT, event, second.hart))
        elif state == "running":
            second.begin_ecall(sbi.SSE_INJECT, event, second.hart)
            system.wait_until(lambda: pc(system, second.hart) == second.symbols["op_hang"],
                              "the handler")
        first.reboot()
    assert_rt_noticed_nothing(system)


def test_any_hart_may_reboot_and_a_shutdown_halts(boot, board):
    system = start(boot, board, restartable(board))
    first, second = system.probes.values()
    hand_over(first, second)
    second.reboot(first)
    wait_for_status(first, second.hart, sbi.HART_STOPPED)
    first.start(second)
    spin(first)
    second.begin_ecall(sbi.SYSTEM_RESET, sbi.SHUTDOWN)
    assert_halted(system, "shutdown")
    assert first.mailbox["starts"] == 2
    assert_rt_noticed_nothing(system)


def test_a_reboot_without_an_image_halts_and_says_why(boot, board):
    system = start(boot, board, probe_partition(board))
    system.probe.begin_ecall(sbi.SYSTEM_RESET, sbi.COLD_REBOOT)
    assert_halted(system, "reboot, but it has no hspv,image to reload")
    assert system.probe.mailbox["starts"] == 1
    assert_rt_noticed_nothing(system)


@with_and_without_sstc
def test_the_watchdog_bites_only_when_it_is_not_fed(boot, board, cpu):
    watched = restartable(board, properties=(
        'hspv,watchdog-ms = <1200>; hspv,on-fault = "restart"; hspv,restart-limit = <10>;'))
    system = start(boot, board, watched, cpu_options=cpu)
    first, second = system.probes.values()
    own = Control(first, 0)
    # A slow host may have let the watchdog bite already. The restart limit leaves room for that.
    own["WATCHDOG"] = 1
    starts, faults = first.mailbox["starts"], own["FAULTS"]

    # Between requests the probe sleeps until its own timer fires, so each answer shows that too.
    end = system.rt.status["interrupts"] + 150
    while system.rt.status["interrupts"] < end:
        own["WATCHDOG"] = 1
        system.rt.wait_for_interrupts(5)
    first.mailbox["nap"] = 0
    first.ecall(sbi.SET_TIMER, FOREVER)
    assert not pending(first) & TIMER
    assert (first.mailbox["starts"], own["FAULTS"]) == (starts, faults)

    spin(first)
    first.mailbox["nap"] = board.timebase // 1000
    first.wait_for_start(starts + 1)
    system.find(r"^\[hspv\] probe: restarting \(watchdog\)$")
    assert (own["FAULTS"], own["LAST_FAULT"]) == (faults + 1, own.number("FAULT_WATCHDOG"))
    assert watched.ram.base <= own["FAULT_ADDRESS"] < watched.ram.end

    own["WATCHDOG"] = 1
    hand_over(first, second)
    spin(second)
    first.wait_for_start(starts + 2)
    first.begin_ecall(sbi.HART_SUSPEND, sbi.RETENTIVE, count=FOREVER)
    first.wait_for_start(starts + 3)
    assert_rt_noticed_nothing(system)


@pytest.mark.parametrize("policy, starts, reason", [
    ("", 1, "watchdog"),
    ('hspv,on-fault = "restart";', 4, "watchdog, and its restart limit is used up")])
def test_a_partition_that_keeps_failing_ends_halted(boot, board, policy, starts, reason):
    watched = restartable(board, properties=f"hspv,watchdog-ms = <50>; {policy}")
    system = boot([watched, rt_partition(board)], wait=False)
    assert_halted(system, reason)
    assert system.output.count("probe: restarting (watchdog)") == starts - 1
    system.rt.assert_undisturbed()


@on(VIRT_IOMMU, VIRT_IOMMU_MAX)
def test_dma_works_again_after_a_restart_and_only_faults_use_up_the_limit(boot, board):
    driver = restartable(board, devices=[PCI_HOST],
                         properties='hspv,on-fault = "restart"; hspv,restart-limit = <1>;')
    system = start(boot, board, driver, arguments=edu_card(1))
    probe = system.probe
    card = Edu(system, 1)

    def assert_dma_works():
        text = b"in life %7d\n" % probe.mailbox["starts"]
        card.read(probe.put(text))
        card.write(probe.scratch + PAGE)
        assert system.memory.read(probe.scratch + PAGE, len(text)) == text

    probe.reboot()
    probe.reboot()
    assert_dma_works()
    card.write(system.rt.canary)
    system.find(r"^\[hspv\] probe: restarting \(stray DMA\)$")
    probe.wait_for_start(4)
    assert_dma_works()
    probe.reboot()
    card.write(system.rt.canary)
    assert_halted(system, "stray DMA, and its restart limit is used up")
    assert probe.mailbox["starts"] == 5
    card.write(probe.scratch + MIB // 4)
    assert not system.memory.read64(probe.scratch + MIB // 4)
    assert_rt_noticed_nothing(system)


def manager(board):
    return probe_partition(board, name="manager", harts=[2], ram=board.guest_ram[0], devices=[],
                           properties="hspv,manages = <&probe>;")


def test_a_manager_stops_loads_and_starts(boot, board, build):
    system = start(boot, board, restartable(board), manager(board))
    first, second, boss = system.probes.values()
    control = Control(boss, 0)
    old = build.guest("probe").read_bytes()
    new = old.ljust(len(old) + -len(old) % 8, b"\0") + b"new code"

    for command in "LOAD", "START":  # neither is possible while it runs
        control.command(command)
    control["IMAGE_DATA"] = 0
    assert system.memory.read(IMAGE.base, len(old)) == old
    assert [control[name] for name in ("IMAGE_ROOM", "IMAGE_SIZE", "STARTS")] == [
        IMAGE.size, IMAGE.size, 1]

    first.start(second)
    spin(first)
    spin(second)
    control.command("STOP")
    control.wait_for("HALTED")
    assert_halted(system, "stopped by manager")

    control.command("LOAD")
    boss.access("sd", control.address("IMAGE_DATA"), count=IMAGE.size // 8 + 1, stride=0)
    assert not system.memory.read64(IMAGE.end), "a load ran past its region"
    control.command("START")  # in the middle of a load
    control.wait_for("HALTED")
    assert first.mailbox["starts"] == 1

    control.load(new)
    assert control["IMAGE_SIZE"] == len(new)
    control.command("START")
    first.wait_for_start(2)
    assert system.memory.read(first.symbols["_start"] + len(new) - 8, 8) == b"new code"
    assert control.is_in("RUNNING") and control["STARTS"] == 2
    first.start(second)
    assert_rt_noticed_nothing(system)


def test_only_its_manager_controls_a_partition(boot, board):
    watched = restartable(board, properties="hspv,watchdog-ms = <600000>;")
    system = start(boot, board, watched, manager(board))
    probe, boss = system.probes[0], system.probes[2]
    for intruder, target in (probe, 1), (probe, 2), (boss, 2), (boss, 3), (boss, 31):
        control = Control(intruder, target)
        for command in "STOP", "LOAD", "LOADED", "START":
            assert control.attempt(command).cause == STORE_FAULT
        for register in "IMAGE_DATA", "WATCHDOG":
            assert intruder.access("sd", control.address(register)).cause == STORE_FAULT
        assert intruder.access("ld", control.address("STATE")).cause == LOAD_FAULT
    own = Control(probe, 0)
    assert own.attempt("STOP").cause == STORE_FAULT
    assert own.is_in("RUNNING") and own["DENIED"] == Control(boss, 0)["DENIED"] > 0
    assert Control(boss, 1).is_in("RUNNING")
    assert_rt_noticed_nothing(system)


def test_no_guest_reaches_an_image(boot, board):
    rest = remainder_partition(board, harts=[2], properties="hspv,manages = <&probe>;")
    system = start(boot, board, restartable(board), rest)
    for probe in system.probes[0], system.probes[2]:
        for address in IMAGE.base, IMAGE.end - 8:
            assert [probe.access(form, address).cause for form in ("ld", "sd", "fetch")] == [
                LOAD_FAULT, STORE_FAULT, FETCH_FAULT]
        assert probe.ecall(sbi.CONSOLE_WRITE, 8, IMAGE.base).error == sbi.INVALID_PARAM
    for address in IMAGE.base - 8, IMAGE.end:
        system.probes[2].store(address, 1, "sd")
