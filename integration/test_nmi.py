# SPDX-License-Identifier: BSD-2-Clause
"""Non-maskable interrupts: from a device, a manager, the watchdog and a counter."""

import pytest

from harness import sbi
from harness.board import GIB, ICICLE, KIB, MIB, VIRT, VIRT_MAX, Range
from harness.build import symbols
from harness.config import cells, cold_boot
from harness.control import Control
from harness.events import FIRST_NMI, RTC_ALARM, RTC_LINE, UART_LINES, Listener
from harness.guests import FETCH_FAULT, STORE_FAULT
from harness.marks import on
from harness.paging import AddressSpace
from harness.system import System, probe_partition, rt_partition
from harness.undisturbed import assert_rt_noticed_nothing, start_beside_rt as start

IMAGE = Range(0xA000_0000, 64 * KIB)
EXTERNAL = 0x200  # in sip
M_EXTERNAL = 11
UART = UART_LINES[VIRT.machine]
UART_IRQ_RECEIVED = 1

# OpenSBI 1.6 cannot add events, so it has no NMIs from devices.
with_added_events = pytest.mark.parametrize("build", ["1.8.1"], indirect=True)
without_added_events = pytest.mark.parametrize("build", ["1.6"], indirect=True)


@pytest.fixture(scope="module", params=[VIRT, VIRT_MAX], ids=str)
def board(request):
    return request.param


def with_nmis(board, *devices, **changes):
    listed = " ".join(f"&{{{device.path}}}" for device in devices)
    return probe_partition(board, devices=devices, properties=f"hspv,nmi-devices = <{listed}>;",
                           **changes)


def neighbour(board, **changes):
    return probe_partition(board, name="neighbour", harts=[2], ram=board.guest_ram[0],
                           **{"devices": [], **changes})


def manager(board):
    return neighbour(board, properties="hspv,manages = <&probe>;")


def machine_interrupts(system, hart):
    return sum(trap.interrupt and trap.cause == M_EXTERNAL
               for trap in system.traps.since(system.quiet_since, hart))


def settle(*probes):
    """A hart that has answered twice has taken any interrupt that was pending before."""
    for probe in probes * 2:
        probe.ecall(sbi.PROBE_EXTENSION, sbi.SSE)


def assert_delivered(listener, line, sender=None):
    count = listener["count"]
    line.set(sender or listener.probe)
    listener.wait_for(count + 1)
    settle(listener.probe)
    assert (listener["count"], listener["hart"]) == (count + 1, listener.probe.hart)


def report_of(hart, pc):
    return rf"^\[hspv\] probe: hart {hart} was at pc {pc:#x}$"


def function_at(probe, pc):
    return max((address, name) for name, address in probe.symbols.items() if address <= pc)[1]


def assert_a_thousand_arrive(boot, board):
    line = UART_LINES[board.machine]
    system = start(boot, board, with_nmis(board, line.device))
    probe, memory = system.probe, system.memory
    assert f"NMI event 0x4000: source {line.device.source}\n" in system.report("probe")
    listener = Listener(probe, FIRST_NMI, line).listen()

    # Each round loads all registers, raises the line by a store of x2 at x1, and saves them again.
    values = [0, line.address, line.on, *(0x0101_0101_0101_0101 * n for n in range(3, 32))]
    registers = b"".join(value.to_bytes(8, "little") for value in values)
    store = 0x0020_8023 | (line.width.bit_length() - 1) << 12
    tried = probe.symbols["tried"]
    memory.write(probe.symbols["registers"], registers)
    memory.write(tried, store.to_bytes(4, "little"))
    assert probe.call("op_with_registers", count=1000).traps == 0

    assert (listener["count"], listener["enables"]) == (1000, 0)
    assert listener["pc"] in (tried + 4, tried + 8), "the registers were not in use"
    assert memory.read(probe.symbols["registers"], len(registers)) == registers
    assert_rt_noticed_nothing(system)


@with_added_events
@on(VIRT, VIRT_MAX, ICICLE)
def test_a_thousand_of_a_thousand_arrive_with_interrupts_masked(boot, board):
    assert_a_thousand_arrive(boot, board)


@with_added_events
def test_a_source_waits_for_its_handler_to_complete(boot, board):
    system = start(boot, board, with_nmis(board, UART.device))
    first, second = system.probes.values()
    first.start(second)
    listener = Listener(second, FIRST_NMI, UART).listen()
    listener["hold"] = 1
    UART.set(first)
    listener.wait_for(1)
    UART.set(first)
    system.rt.wait_for_interrupts(5)
    assert (listener["count"], machine_interrupts(system, second.hart)) == (1, 1)
    listener["hold"] = 0
    listener.wait_for(2)
    settle(second)
    assert (listener["count"], machine_interrupts(system, second.hart)) == (2, 2)


@with_added_events
def test_a_source_waits_while_events_are_masked_or_a_one_shot_is_spent(boot, board):
    system = start(boot, board, with_nmis(board, UART.device))
    probe = system.probe
    listener = Listener(probe, FIRST_NMI, UART).listen(one_shot=True, unmask=False)
    for count, call in enumerate([sbi.SSE_UNMASK, sbi.SSE_ENABLE, sbi.SSE_ENABLE]):
        UART.set(probe)
        settle(probe)
        assert listener["count"] == count
        listener.call(call)
        listener.wait_for(count + 1)
    assert machine_interrupts(system, probe.hart) == 3


def kernel_space(probe):
    space = AddressSpace(probe, "sv39")
    space.map(UART.address - UART.address % GIB, UART.address, 2)
    shift = space.map(space.upper(1), probe.scratch, 2) - probe.scratch
    space.activate()
    return shift


@with_added_events
def test_a_handler_may_have_a_virtual_address(boot, board):
    probe = start(boot, board, with_nmis(board, UART.device)).probe
    shift = kernel_space(probe)
    listener = Listener(probe, FIRST_NMI, UART).listen(shift)
    assert_delivered(listener, UART)
    assert listener["handler"] == probe.symbols["listener_entry"] + shift > 1 << 63


@with_added_events
@on(VIRT)
def test_on_stock_it_may_not(boot, board):
    probe = boot([probe_partition(board), rt_partition(board)], cold_boot(board, board.harts[0]),
                 stock=True).probe
    handler = probe.symbols["listener_entry"]
    assert [probe.ecall(sbi.SSE_REGISTER, sbi.LOCAL_SOFTWARE_EVENT, address).error
            for address in (handler + kernel_space(probe), handler)] == [
        sbi.INVALID_ADDRESS, sbi.SUCCESS]


@with_added_events
@pytest.mark.parametrize("lines", [(UART, RTC_LINE), (RTC_LINE, UART)], ids=["uart", "rtc"])
def test_events_are_numbered_in_the_order_listed(boot, board, lines):
    system = boot([with_nmis(board, *(line.device for line in lines))])
    probe = system.probe
    probe.store(RTC_ALARM, 0)
    listeners = [Listener(probe, FIRST_NMI + n, line).listen(unmask=not n)
                 for n, line in enumerate(lines)]
    for n, line in enumerate(lines):
        system.find(f"NMI event {FIRST_NMI + n:#x}: source {line.device.source}$")
        assert_delivered(listeners[n], line)
    assert [listener["count"] for listener in listeners] == [1, 1]
    for event in FIRST_NMI + 2, FIRST_NMI + 15, FIRST_NMI + 16, FIRST_NMI + 2 + (1 << 32):
        result = probe.ecall(sbi.SSE_REGISTER, event, probe.symbols["listener_entry"])
        assert result.error == sbi.INVALID_PARAM, hex(event)


@with_added_events
def test_a_source_goes_to_the_hart_that_has_its_event_enabled(boot, board):
    system = start(boot, board, with_nmis(board, UART.device))
    first, second = system.probes.values()
    first.start(second)
    there = Listener(second, FIRST_NMI, UART).listen()
    assert_delivered(there, UART, first)
    there.call(sbi.SSE_DISABLE)
    here = Listener(first, FIRST_NMI, UART).listen()
    for _ in range(2):
        assert_delivered(here, UART, second)
    assert [machine_interrupts(system, hart) for hart in range(4)] == [2, 1, 0, 0]


@with_added_events
def test_the_plic_does_not_offer_the_source(boot, board):
    ordinary = board.spare_devices[0]
    part = probe_partition(board, devices=[UART.device, ordinary],
                           properties=f"hspv,nmi-devices = <&{{{UART.device.path}}}>;")
    system = start(boot, board, part)
    probe, plic, source = system.probe, board.plic, UART.device.source
    context = plic.s_context[probe.hart]
    probe.store(plic.priority(source), 7)
    probe.store(plic.enable(context), 0xFFFF_FFFF)
    probe.store(plic.threshold(context), 0)
    UART.set(probe)
    assert probe.load(plic.enable(context)) == 1 << ordinary.source
    assert not probe.call("op_take_sip", 0).a1 & EXTERNAL
    assert [probe.load(address) for address in (
        plic.priority(source), plic.pending(source), plic.claim(context))] == [0, 0, 0]

    listener = Listener(probe, FIRST_NMI, UART).listen()
    listener.wait_for(1)
    probe.store(plic.priority(source), 0)
    assert probe.load(plic.priority(source)) == 0
    assert_delivered(listener, UART)
    assert not probe.call("op_take_sip", 0).a1 & EXTERNAL


@with_added_events
def test_a_source_works_again_after_its_hart_stops_or_its_partition_restarts(boot, board):
    system = start(boot, board, with_nmis(board, UART.device, image=IMAGE))
    first, second = system.probes.values()

    def fresh_listener(probe):
        listener = Listener(probe, FIRST_NMI, UART).listen()
        assert_delivered(listener, UART, first)
        return listener

    for claimed in False, True, True:
        first.start(second)
        fresh_listener(second)
        assert second.ecall(sbi.SSE_MASK).error == sbi.SUCCESS  # a stop leaves the mask as it is
        if claimed:  # and never delivered
            UART.set(second)
            settle(second)
            UART.set(second, False)
        second.begin_ecall(sbi.HART_STOP)
        system.wait_until(lambda: first.ecall(sbi.HART_STATUS, second.hart).a1 == sbi.HART_STOPPED,
                          "the hart to stop")

    for _ in range(3):
        first.start(second)
        listener = fresh_listener(second)
        count = listener["count"]  # includes an event that a stop has left pending
        listener["hold"] = 1
        UART.set(first)
        listener.wait_for(count + 1)
        first.reboot()
        system.rt.wait_for_interrupts()  # the firmware reports the restart through this UART
    fresh_listener(first)
    assert_rt_noticed_nothing(system)


@with_added_events
def test_a_suspended_hart_still_gets_its_events(boot, board):
    system = start(boot, board, with_nmis(board, UART.device))
    first, second = system.probes.values()
    first.start(second)
    listener = Listener(second, FIRST_NMI, UART).listen()
    second.begin_ecall(sbi.HART_SUSPEND, sbi.RETENTIVE)
    system.wait_until(lambda: first.ecall(sbi.HART_STATUS, second.hart).a1 == sbi.HART_SUSPENDED,
                      "the hart to suspend")
    UART.set(first)
    assert second.finish().error == sbi.SUCCESS
    listener.wait_for(1)
    assert_delivered(listener, UART, first)


@with_added_events
@pytest.mark.parametrize("own", [0, 1], ids=["without-nmis", "with-its-own"])
def test_no_event_buffer_or_handler_crosses_a_partition(boot, board, own):
    spare, other = board.spare_devices[:2]
    properties = f"hspv,nmi-devices = <&{{{other.path}}}>;" * own
    system = start(boot, board, with_nmis(board, UART.device, spare),
                   neighbour(board, devices=[other], properties=properties))
    owner, stranger = system.probes[0], system.probes[2]
    plic, source, software = board.plic, UART.device.source, sbi.LOCAL_SOFTWARE_EVENT
    listener = Listener(owner, FIRST_NMI, UART).listen()
    warned = Listener(owner, software).listen(unmask=False)
    bystander = Listener(stranger, FIRST_NMI)
    if own:
        bystander.listen(unmask=False)
    assert stranger.ecall(sbi.SSE_UNMASK).error == sbi.SUCCESS

    for event in range(FIRST_NMI + own, FIRST_NMI + 2):
        for call, *arguments in (
                (sbi.SSE_REGISTER, stranger.symbols["listener_entry"], bystander.base),
                (sbi.SSE_ENABLE,), (sbi.SSE_DISABLE,), (sbi.SSE_UNREGISTER,),
                (sbi.SSE_INJECT, stranger.hart), (sbi.SSE_READ, 0, 1, stranger.scratch)):
            assert stranger.ecall(call, event, *arguments).error == sbi.INVALID_PARAM, call
    for event in FIRST_NMI, software:
        assert stranger.ecall(sbi.SSE_INJECT, event, owner.hart).error == sbi.INVALID_PARAM
    for call in sbi.SSE_READ, sbi.SSE_WRITE:
        result = stranger.ecall(call, FIRST_NMI if own else software, 1, 1,
                                listener.addresses["count"])
        assert result.error == sbi.INVALID_ADDRESS

    # An M-mode context precedes its hart's S-mode one. These stores fault or are ignored.
    stranger.access("sw", plic.priority(source), 0)
    stranger.access("sw", plic.enable(plic.s_context[owner.hart] - 1), 0)
    stranger.access("sw", plic.threshold(plic.s_context[owner.hart] - 1), 7)
    for context in plic.s_context[stranger.hart] - 1, plic.s_context[stranger.hart]:
        stranger.access("sw", plic.enable(context), 1 << source)
    for _ in range(3):
        assert_delivered(listener, UART)

    # The firmware cannot tell a handler's address from a virtual one, but the PMP can.
    thief = Listener(stranger, software)
    thief.call(sbi.SSE_REGISTER, owner.symbols["listener_entry"], warned.base)
    thief.call(sbi.SSE_ENABLE)
    result = stranger.ecall(sbi.SSE_INJECT, software, stranger.hart)
    assert (result.cause, result.epc) == (FETCH_FAULT, owner.symbols["listener_entry"])

    assert [each["count"] for each in (listener, warned, bystander)] == [3, 0, 0]
    assert machine_interrupts(system, stranger.hart) == 0
    assert_rt_noticed_nothing(system)


@with_added_events
def test_a_storm_does_not_touch_a_neighbour_and_cannot_prevent_a_halt(boot, board):
    system = start(boot, board, with_nmis(board, UART.device, image=IMAGE), manager(board))
    probe, control = system.probe, Control(system.probes[2], 0)
    listener = Listener(probe, FIRST_NMI, UART).listen()
    # The line stays high. QEMU's PLIC looks at it only when the device's state changes.
    listener["value0"], listener["value1"] = UART.on | UART_IRQ_RECEIVED, UART.on
    probe.begin("op_sb", UART.address, UART.on)
    listener.wait_for(5000)
    system.rt.wait_for_interrupts(20)
    listener.wait_for(listener["count"] + 100)
    assert probe.busy, "the storm let the guest run"

    control.command("STOP")
    control.wait_for("HALTED")
    count = listener["count"]
    system.find(r"^\[hspv\] probe: halted \(stopped by neighbour\)$")
    assert_rt_noticed_nothing(system)
    assert listener["count"] == count <= machine_interrupts(system, probe.hart) <= count + 2
    print(f"the storm delivered {count} events")

    control.command("START")
    probe.wait_for_start(2)
    UART.set(probe, False)
    listener = Listener(probe, FIRST_NMI, UART).listen()
    settle(probe)
    assert_delivered(listener, UART)


@without_added_events
def test_a_firmware_that_cannot_add_events_refuses_the_property(boot, board, hspv, tmp_path):
    system = boot([with_nmis(board, UART.device), rt_partition(board)], wait=False)
    (error,) = system.refusal()
    assert "hspv,nmi-devices" in error
    (tmp_path / "system.dtb").write_bytes(system.tree)
    answer = hspv("check", "--opensbi", "1.6", tmp_path / "system.dtb")
    assert answer.status == 1 and error in answer.err


def test_a_manager_learns_where_a_hung_guest_is(boot, board):
    system = start(boot, board, probe_partition(board), manager(board))
    first, second, boss = system.probes.values()
    control = Control(boss, 0)
    listener = Listener(first, sbi.LOCAL_SOFTWARE_EVENT).listen()
    first.start(second)  # which has no handler
    pc = first.hang()
    second.hang()
    assert control["NMIS"] == 0

    for sent in 1, 2:
        mark = len(system.output)
        control.command("NMI")
        for probe in first, second:
            system.find(report_of(probe.hart, pc), mark)
        listener.wait_for(sent)
        system.wait_until(lambda: control["NMIS"] == 2 * sent, "both harts to be counted")
        assert (control["NMI_PC"], listener["pc"], listener["enables"]) == (pc, pc, 0)
        first.hang()
    assert control.is_in("RUNNING") and control["FAULTS"] == 0

    control.command("STOP")
    control.wait_for("HALTED")
    control.command("NMI")
    assert_rt_noticed_nothing(system)
    assert control.is_in("HALTED") and (control["NMIS"], listener["count"]) == (4, 2)


def test_only_its_manager_sends_a_partition_an_nmi(boot, board):
    watched = probe_partition(board, properties="hspv,watchdog-ms = <600000>;")
    system = start(boot, board, watched, manager(board))
    probe, boss = system.probes[0], system.probes[2]
    for sender, target in (probe, 0), (probe, 1), (probe, 2), (boss, 1), (boss, 2):
        assert Control(sender, target).attempt("NMI").cause == STORE_FAULT
    assert_rt_noticed_nothing(system)
    assert [Control(boss, target)["NMIS"] for target in (0, 1)] == [0, 0]
    assert "was at pc" not in system.output


@pytest.fixture
def hung(board, build):
    """Makes a system whose two harts each enable the software event and hang.

    Time is counted in instructions, so a slow host cannot let the watchdog get ahead of them.
    """
    def make(properties=""):
        part = probe_partition(board)
        entry = part.ram.base + symbols(build.guest("probe"))["start_and_hang"]
        argument = part.ram.base + MIB + Listener.offset(sbi.LOCAL_SOFTWARE_EVENT)
        part = probe_partition(board, properties=f"""hspv,watchdog-ms = <20>; {properties}
            next-addr = {cells(entry)}; next-arg1 = {cells(argument)};""")
        system = System(board, build, [part], icount=True, interactive=False)
        first, second = (Listener(probe, sbi.LOCAL_SOFTWARE_EVENT)
                         for probe in system.probes.values())
        assert first.base == argument
        first["next"] = second.base
        return system, first, second

    return make


HALTED = r"^\[hspv\] probe: halted \(watchdog\)$"


@pytest.mark.parametrize("habit, events", [("", 1), ("masked", 0), ("hold", 1)],
                         ids=["completes", "masks", "never-completes"])
def test_the_watchdog_warns_and_then_acts_whatever_the_guest_does(hung, habit, events):
    system, *listeners = hung()
    for listener in listeners if habit else ():
        listener[habit] = 1
    with system:
        system.find(HALTED)
        for listener in listeners:
            probe, pc = listener.probe, listener.probe.symbols["op_hang"]
            reported = int(system.find(rf"probe: hart {probe.hart} was at pc (\w+)\n")[1], 16)
            assert function_at(probe, reported) == (
                "listener_serve" if habit == "hold" else "op_hang")
            assert (listener["count"], listener["pc"]) == (events, pc * events)


def test_a_handler_that_feeds_the_watchdog_rescues_its_partition(hung):
    system, first, second = hung("hspv,watchdog-warning-ms = <15>;")
    first["address"], first["width"] = Control(first.probe, 0).address("WATCHDOG"), 8
    with system:
        first.wait_for(10)  # well past the period
        second.wait_for(10)
        system.poll()
        assert "halted" not in system.output
        first["address"] = 0
        system.find(HALTED)


def test_the_warning_can_be_turned_off(hung):
    system, *listeners = hung("hspv,watchdog-warning-ms = <0>;")
    with system:
        system.find(HALTED)
        assert [listener["count"] for listener in listeners] == [0, 0]


def test_a_counter_overflow_arrives_with_interrupts_masked(boot, board):
    instructions, programmable, set_value = 2, (3, 0xFFFF), 1
    system = boot([probe_partition(board), rt_partition(board)], cpu_options="sscofpmf=true",
                  log_traps=True)
    system.rt.silence()
    system.quiet_since = system.traps.mark()
    probe = system.probe
    probe.mailbox["nap"] = 0  # a nap would enable the timer's interrupt
    settle(probe)
    listener = Listener(probe, sbi.PMU_OVERFLOW_EVENT).listen(one_shot=True)
    counter = probe.ecall(sbi.PMU_CONFIGURE, *programmable, 0, instructions)
    assert counter.error == sbi.SUCCESS
    for count in 1, 2, 3:
        assert probe.ecall(sbi.PMU_START, counter.a1, 1, set_value, -100_000).error == sbi.SUCCESS
        listener.wait_for(count)
        assert probe.ecall(sbi.PMU_STOP, counter.a1, 1).error == sbi.SUCCESS
        listener.call(sbi.SSE_ENABLE)
    assert (listener["count"], listener["enables"]) == (3, 0)
    assert_rt_noticed_nothing(system)
