# SPDX-License-Identifier: BSD-2-Clause
"""Whatever its neighbour does, a real-time hart takes no IPI and no firmware entry but its own.

Traps are counted in QEMU's log. Each load must show there on the noisy harts, while the real-time
hart goes on taking its device's interrupts. pytest's -s prints the counts.
"""

from functools import partial

import pytest

from harness import sbi
from harness.board import KIB, VIRT, Range
from harness.build import Build
from harness.config import configuration
from harness.control import Control
from harness.guests import FOREVER, Probe
from harness.link import FIFO, link
from harness.linux import FLOOD, Linux, ManagingLinux, bring_online, initramfs, take_offline
from harness.system import System, probe_partition, remainder_partition, rt_partition
from harness.tree import read_property
from harness.undisturbed import Witness, feeder_status

SHOOTDOWN = "stress-ng --tlb-shootdown 2 --timeout 3"
IPIS = 1000

IMAGE = Range(0xA000_0000, 64 * KIB)
CALLS = 200  # the least of each kind in a storm
WATCHDOG_MS, TICK_MS = 3000, 10
EVERY_HART = (0, -1)  # as a hart mask and its base
UART_IRQ_ENABLE, UART_IRQ_EMPTY, UART_STATUS, UART_ROOM = 1, 2, 5, 0x20


@pytest.fixture(scope="module")
def linux(build_dir):
    """rt listens on the example's link, ttyS1, and never opens the second one, ttyS2."""
    build = Build(build_dir)
    unheard = link("unheard", "{/chosen/opensbi-domains/linux}", "{/chosen/opensbi-domains/rt}")
    with ManagingLinux(build, unheard, terminal="ttyS3", initrd=initramfs(build, "stress-ng"),
                       more_bootargs="keep_bootcon", log_traps=True, lifetime=800) as machine:
        machine.wait_for_shell()
        machine.rt.silence()
        machine.witness = Witness(machine, machine.rt.status)
        yield machine


def endure(linux, name, command, **least):
    linux.witness.endure(name, partial(linux.run, command), **least)
    linux.rt.assert_undisturbed()


def repeat(count, command):
    return f"for n in $(seq {count}); do {command}; done"


def test_tlb_shootdowns_stay_in_linux(linux):
    endure(linux, "shootdowns", SHOOTDOWN, m_software=IPIS)


def test_cpu_hotplug_stays_in_linux(linux):
    cycle = f"for cpu in 0 1 2; do {take_offline('$cpu')} && {bring_online('$cpu')}; done"
    endure(linux, "hotplug", repeat(3, cycle), m_software=9)
    assert int(linux.run("dmesg | grep -c 'CPU[0-2]: off'")) >= 9
    assert linux.run("nproc") == "3"


def test_console_floods_stay_in_linux(linux):
    endure(linux, "its own UART", FLOOD, s_external=1000)
    endure(linux, "the firmware's UART", repeat(500, "echo through the UART") + " >/dev/ttyS0",
           s_external=100)
    linux.find("through the UART")
    # Each opening of the file has a rate limit of its own.
    endure(linux, "the SBI console", repeat(200, "echo '<0>through SBI' $n >/dev/kmsg"),
           supervisor_ecall=200)
    linux.find(r"\[linux\] .*through SBI \d+$")


def test_plic_writes_stay_in_linux(linux):
    plic, source = VIRT.plic, VIRT.ticker.source
    context = plic.s_context[linux.witness.hart]
    number, _ = linux.interrupts(linux.board.terminal.interrupt)
    moves = repeat(100, f"for mask in 1 2 4; do echo $mask >/proc/irq/{number}/smp_affinity; done")
    writes = repeat(3, "; ".join(f"devmem {address:#x} 32 {value}" for address, value in (
        (plic.priority(source), 0), (plic.enable(context, source), 0),
        (plic.threshold(context), 7))))
    endure(linux, "the PLIC", f"{moves}; {writes}", fault_store=600)


def test_a_link_that_rt_has_not_enabled_costs_it_nothing(linux):
    def send():
        # rt reads nothing, so only the first bytes find room.
        if "tx:0 " in linux.run("grep ^2: /proc/tty/driver/serial"):
            linux.run(f"printf %0{FIFO // 2}d 0 >/dev/ttyS2")

    linux.witness.endure("the unheard link", send, fault_store=FIFO // 2)
    assert f"tx:{FIFO // 2} " in linux.run("grep ^2: /proc/tty/driver/serial")


def test_a_reboot_amid_shootdowns_stays_in_linux(linux):
    def reboot():
        mark = linux.traps.mark()
        linux.run("(stress-ng --tlb-shootdown 2 >/dev/null 2>&1 &)")
        linux.wait_until(lambda: linux.traps.count(mark)[0, "m_software"] >= 100, "shootdowns")
        linux.reboot(at_once=True)

    linux.witness.endure("a reboot", reboot, m_software=100)
    assert "starts 2," in linux.run("hspvctl status linux")
    linux.rt.assert_undisturbed()


def test_the_count_sees_a_link_that_rt_has_enabled(linux):
    assert linux.run(linux.message("hello")) == "rt heard: hello"
    assert linux.witness.take()["m_software"]


def test_the_count_sees_shootdowns_when_linux_has_that_hart(build_dir):
    build, hart = Build(build_dir), VIRT.harts[-1]
    with Linux(VIRT, build, config=configuration(VIRT, [remainder_partition(VIRT)]),
               initrd=initramfs(build, "stress-ng"), log_traps=True, lifetime=600) as linux:
        linux.wait_for_shell()
        assert "hspv: partition linux" in linux.output and linux.run("nproc") == "4"
        mark = linux.traps.mark()

        def shoot():
            linux.run(SHOOTDOWN)
            return sum(trap.name == "m_software" for trap in linux.traps.since(mark, hart))

        linux.wait_until(lambda: shoot() >= IPIS // 4, f"IPIs on hart {hart}", timeout=180)
        print(f"control: hart {hart} took", {
            name: count for (who, name), count in linux.traps.count(mark).items() if who == hart})


class Storms:
    """What Linux never does: a probe guest on two harts, aiming at the real-time hart too."""

    def __init__(self, system, witness):
        self.system, self.witness = system, witness
        self.first, self.second = system.probes.values()
        self.first.start(self.second)

    def sustain(self, probe, begin, *args):
        """Keeps `probe` in a loop of one operation across some ticks. Returns the last result."""
        begin(probe, *args, count=FOREVER)
        self.system.wait_until(lambda: probe.mailbox["calls"] >= CALLS, "the storm")
        self.witness.wait_for_ticks(2)
        return probe.end_loop()

    def calls(self, call, *args):
        return self.sustain(self.first, Probe.begin_ecall, call, *args).error

    def stores(self, address, value, form="sw"):
        self.sustain(self.first, Probe.begin, f"op_{form}", address, value)

    def at_every_mask(self, call):
        victim = self.witness.hart
        assert self.calls(call, *EVERY_HART) == sbi.SUCCESS
        for mask in (1 << victim, 0), (1, victim), (0xF, 0):
            self.calls(call, *mask)  # releases differ on whether these are errors

    def ipis(self):
        self.at_every_mask(sbi.SEND_IPI)

    def fences(self):
        for function in range(3):  # fence.i, and sfence.vma without and with an ASID
            self.at_every_mask((sbi.RFENCE, function))

    def hart_states(self):
        entry = self.first.symbols["start_secondary"]
        assert self.calls(sbi.HART_START, self.witness.hart, entry) == sbi.INVALID_PARAM
        assert self.calls(sbi.HART_STATUS, self.witness.hart) == sbi.INVALID_PARAM
        for _ in range(20):
            self.second.begin_ecall(sbi.HART_STOP)
            self.system.wait_until(
                lambda: self.first.ecall(sbi.HART_STATUS, self.second.hart).a1 == sbi.HART_STOPPED,
                "the hart to stop")
            self.first.start(self.second)

    def events(self):
        second, event = self.second, sbi.LOCAL_SOFTWARE_EVENT
        counter = second.put(bytes(8))
        for call, *args in ((sbi.SSE_REGISTER, event, second.symbols["count_event"], counter),
                            (sbi.SSE_ENABLE, event), (sbi.SSE_UNMASK,)):
            assert second.ecall(call, *args).error == sbi.SUCCESS
        self.calls(sbi.SSE_INJECT, event, second.hart)
        self.system.wait_until(lambda: self.system.memory.read64(counter), "an event")
        assert self.calls(sbi.SSE_INJECT, event, self.witness.hart) == sbi.INVALID_PARAM
        assert self.calls(sbi.SSE_INJECT, sbi.GLOBAL_SOFTWARE_EVENT,
                          self.witness.hart) == sbi.NOT_SUPPORTED
        for call, *args in (sbi.SSE_MASK,), (sbi.SSE_DISABLE, event), (sbi.SSE_UNREGISTER, event):
            second.ecall(call, *args)

    def consoles(self):
        line = b"a flood\n"
        assert self.calls(sbi.CONSOLE_WRITE, len(line), self.first.put(line)) == sbi.SUCCESS
        self.system.find(r"\[probe\] a flood$")
        self.stores(VIRT.console.window.base, ord("."), "sb")

    def interrupts(self):
        """With its own source raised, it tries to enable that on both of the victim's contexts."""
        plic, source = VIRT.plic, VIRT.console.source
        context, irq_enable = (plic.s_context[self.witness.hart],
                               VIRT.console.window.base + UART_IRQ_ENABLE)
        self.first.store(plic.priority(source), 7)
        self.first.store(irq_enable, UART_IRQ_EMPTY, "sb")
        assert self.first.load(plic.pending(source)) >> source & 1
        for target in plic.s_context[self.first.hart], context - 1, context:
            self.stores(plic.threshold(target), 0)
            self.stores(plic.enable(target, source), 0xFFFF_FFFF)
        self.stores(plic.priority(VIRT.ticker.source), 0)
        self.stores(plic.claim(context), VIRT.ticker.source)
        self.stores(VIRT.clint.base + 4 * self.witness.hart, 1)  # the victim's MSIP
        self.first.store(irq_enable, 0, "sb")

    def link(self):
        tree = self.first.tree()
        path = read_property(tree, "/aliases", "serial1").rstrip(b"\0").decode()
        uart = int.from_bytes(read_property(tree, path, "reg")[:8], "big")
        while self.first.load(uart + UART_STATUS, "lbu") & UART_ROOM:  # until the victim's is full
            self.stores(uart, ord("."), "sb")
        self.stores(uart, ord("."), "sb")

    def restarts(self):
        for _ in range(20):
            self.second.begin_ecall(sbi.REMOTE_FENCE_I, *EVERY_HART, count=FOREVER)
            self.system.wait_until(lambda: self.second.mailbox["calls"], "fences")
            self.first.reboot()
            self.first.start(self.second)


def test_storms_cost_a_hart_with_a_watchdog_and_a_closed_link_only_its_feeds(board, build):
    victim = rt_partition(board, guest="feeder", properties=f"hspv,watchdog-ms = <{WATCHDOG_MS}>;")
    system = System(board, build, [probe_partition(board, image=IMAGE, devices=[board.console]),
                                   victim],
                    link("unheard", "probe", "rt"), interactive=False, log_traps=True, lifetime=800)
    status = feeder_status(system, build, victim.ram.base)
    status["watchdog"] = Control(system.probe, 1).address("WATCHDOG")
    with system:
        system.wait_until(lambda: status["interrupts"], "the first tick")
        witness = Witness(system, status, feeds=status["watchdog"])
        storms = Storms(system, witness)
        witness.endure("IPIs", storms.ipis, supervisor_ecall=4 * CALLS, m_software=CALLS)
        witness.endure("fences", storms.fences, supervisor_ecall=12 * CALLS, m_software=CALLS)
        witness.endure("hart states", storms.hart_states, supervisor_ecall=2 * CALLS)
        witness.endure("events", storms.events, supervisor_ecall=3 * CALLS, m_software=1)
        witness.endure("consoles", storms.consoles, supervisor_ecall=CALLS)
        witness.endure("the PLIC", storms.interrupts, fault_store=8 * CALLS)
        witness.endure("the link", storms.link, fault_store=FIFO)
        witness.endure("restarts", storms.restarts, m_software=20)

        # By then the watchdog's first deadline has passed, however fast the storms were.
        rest = max(WATCHDOG_MS // TICK_MS - status["interrupts"], 0)
        witness.wait_for_ticks(rest + 2)
        assert set(witness.take()) == {"s_external", "feed"}
        # It was running all along, and the count sees it bite.
        status["watchdog"] = 0
        system.find(r"\[hspv\] rt: halted \(watchdog\)$")
        assert witness.take()["m_timer"]
