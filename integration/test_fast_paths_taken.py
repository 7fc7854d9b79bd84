# SPDX-License-Identifier: BSD-2-Clause
"""Which traps the fast paths finish, and which they leave to the plain path."""

from dataclasses import replace

import pytest

from harness import sbi
from harness.board import PAGE, VIRT
from harness.execution import Route, Routes
from harness.guests import FOREVER
from harness.link import link, link_uart
from harness.paths import (FENCES, IDLE_WATCHDOG, MAX, MAX_NO_SSTC, NO_SSTC, SSTC, U54, U54_ON_1_6,
                           Harts, ecall, interrupted, neighbour_partition, on_harts,
                           paths_partition, run_steps, start_all, wait_for_status)
from harness.system import System
from harness.trials import TM, Trial, begin_trials, finish_trials, run_trials

A0, RDTIME, SW = 10, 0xC010_2573, 0x00A5_A023  # rdtime a0; sw a0, 0(a1)
COUNT_TIMERS = (19, 0xFFFF, 4, 0xF_0005)  # A firmware counter, which starts at once.
TIMER_PATHS = {"rdtime", "user's rdtime", "set_timer", "timer interrupt"}
SENT_PATHS = {"IPI", "fence"}
RECEIVED_PATHS = {"IPI received", "fence received"}
EVERY_PATH = TIMER_PATHS | SENT_PATHS | RECEIVED_PATHS | {"base", "PLIC store", "emulated load"}


class Watched:
    """Two harts of a partition. They spin when idle, so each of their traps is the test's."""

    def __init__(self, harts, root, properties="", source=""):
        board = self.board = harts.board
        self.harts, build = harts, harts.fast(root)
        parts = [paths_partition(board, 2, properties=properties), neighbour_partition(board)]
        self.log = Routes(board, build, parts[0])
        self.system = System(board, build, parts, source, interactive=False, **self.log.options)
        for probe in self.system.probes.values():
            # The neighbour sleeps for an hour.
            probe.mailbox["nap"] = 0 if probe.hart in parts[0].harts else 3600 * board.timebase
        self.more_sources = []  # whose enable words are tried

    def __enter__(self):
        self.system.__enter__().wait_for_guests()
        self.probes = start_all(self.system)
        self.log.open(self.system)
        return self

    def __exit__(self, *exception):
        self.system.__exit__(*exception)

    def routes(self, probe, other):
        """For each path that `probe` has trapped for, whether that took the plain path."""
        found, settling = {}, probe.symbols["op_settled_sip"]

        def run(*steps):
            run_steps(probe, steps)
            pending = interrupted(self.probes)  # So no trap is still on its way.
            return pending, [(trap, route) for trap, route in self.log.take()
                             if trap.interrupt or not 0 <= trap.epc - settling < 16]

        def note(name, trap_name, hart=probe.hart, fast=Route.ENTRY):
            taken = {route > fast for trap, route in traps
                     if (trap.hart, trap.name) == (hart, trap_name)}
            # A software interrupt may come after its request has been served.
            assert len(taken) < 2 or trap_name == "m_software", name
            found.update({name: any(taken)} if taken else {})

        run()
        _, traps = run(("op_read_time", []))
        note("rdtime", "illegal_instruction")
        run_trials(probe, [Trial([RDTIME], mode="U", scounteren=TM)], self.harts.hypervisor)
        traps = [each for each in self.log.take() if each[0].epc == probe.symbols["trial_code"]]
        note("user's rdtime", "illegal_instruction")
        _, traps = run(ecall(sbi.SET_TIMER, 1), ("op_watch_timer", [FOREVER]),
                       ecall(sbi.SET_TIMER, FOREVER))
        note("set_timer", "supervisor_ecall")
        note("timer interrupt", "m_timer")
        _, traps = run(*(ecall((sbi.BASE, function), sbi.HSM) for function in range(7)))
        note("base", "supervisor_ecall")
        plic, source = self.board.plic, self.board.spare_devices[0].source
        words = [plic.enable(plic.s_context[probe.hart], n) for n in (source, *self.more_sources)]
        _, traps = run(*((op, [word, FOREVER]) for op in ("op_sw", "op_c_sw") for word in words))
        note("PLIC store", "fault_store")
        _, traps = run(*((op, [plic.pending()]) for op in ("op_lw", "op_c_lw")))
        note("emulated load", "fault_load", fast=Route.LOCATED)
        for name, calls in ("IPI", [sbi.SEND_IPI]), ("fence", FENCES):
            pending, traps = run(*(ecall(call, *mask, PAGE, PAGE, 1) for call in calls
                                   for mask in ((1, other.hart), (0, FOREVER))))
            assert pending == [each.hart for each in self.probes if name == "IPI"]
            note(name, "supervisor_ecall")
            note(f"{name} received", "m_software", other.hart)
        return found

    def plain_paths(self, probe, other, untrapped=()):
        routes = self.routes(probe, other)
        native = TIMER_PATHS - {"set_timer"} if self.harts.sstc else set(untrapped)
        assert set(routes) == EVERY_PATH - native
        return {name for name, plain in routes.items() if plain}


@on_harts(U54, U54_ON_1_6, NO_SSTC, SSTC, MAX, MAX_NO_SSTC)
def test_a_partition_with_a_watchdog_and_a_link_takes_every_fast_path(harts, build_dir):
    with Watched(harts, build_dir, IDLE_WATCHDOG, link("wire", "paths", "neighbour")) as watched:
        first, second = watched.probes
        watched.more_sources = [link_uart(first).source]
        assert watched.plain_paths(first, second) == set()
        assert watched.plain_paths(second, first) == set()


@on_harts(U54, MAX_NO_SSTC)
def test_a_running_firmware_counter_takes_the_plain_path_until_it_stops(harts, build_dir):
    with Watched(harts, build_dir) as watched:
        first, second = watched.probes
        counter = second.ecall(sbi.PMU_CONFIGURE, *COUNT_TIMERS).a1
        assert watched.plain_paths(second, first) == EVERY_PATH
        assert watched.plain_paths(first, second) == SENT_PATHS | RECEIVED_PATHS
        assert not second.ecall(sbi.PMU_STOP, counter, 1).error
        assert watched.plain_paths(second, first) == set()

        # A hart's counters stop with it.
        assert not second.ecall(sbi.PMU_START, counter, 1).error
        second.begin("stop_hart")
        wait_for_status(first, second, sbi.HART_STOPPED)
        first.start(second)
        assert watched.plain_paths(first, second) == watched.plain_paths(second, first) == set()


WITH_TIME_CSR = Harts("time-csr", replace(VIRT, cpu=VIRT.cpu + ",sstc=false"))
ACLINT = Harts("aclint", replace(NO_SSTC.board, machine="virt,aclint=on"))


def compatible(path, name):
    return f'&{{{path}}} {{ compatible = "{name}"; }};'


@pytest.mark.parametrize("harts, source, plain", [
    (ACLINT, "", set()),
    (ACLINT, compatible("/soc/mtimer@2004000", "thead,c900-aclint-mtimer"), TIMER_PATHS),
    (WITH_TIME_CSR, compatible("/soc/clint@2000000", "thead,c900-clint"),
     {"set_timer", "timer interrupt"}),
    (NO_SSTC, compatible("/", "thead,th1520"), EVERY_PATH),
], ids=["aclint", "narrow-aclint", "narrow-clint", "erratum"])
def test_unusual_hardware_takes_the_plain_path(harts, build_dir, source, plain):
    untrapped = {"rdtime", "user's rdtime"} if harts is WITH_TIME_CSR else ()
    with Watched(harts, build_dir, source=source) as watched:
        assert watched.plain_paths(*watched.probes, untrapped) == plain


@on_harts(U54, MAX_NO_SSTC)
def test_a_trap_with_nothing_in_mtval_takes_the_plain_path(harts, build_dir):
    """The debugger clears mtval, as a core may."""
    plic, source = harts.board.plic, harts.board.spare_devices[0].source
    with Watched(harts, build_dir) as watched:
        probe = watched.probes[0]
        word, place = plic.enable(plic.s_context[probe.hart], source), probe.symbols["trial_code"]
        for trial in Trial([RDTIME]), Trial([SW], {A0: FOREVER, A0 + 1: word}):
            with watched.system.debugger() as debugger:
                begin_trials(probe, [trial], harts.hypervisor)
                debugger.run_to(place)
                debugger.run_to(debugger.csr(probe.hart, "mtvec"))
                debugger.set_csr(probe.hart, "mtval", 0)
            (outcome,) = finish_trials(probe, [trial])
            assert [route for trap, route in watched.log.take()
                    if trap.epc == place] == [Route.PLAIN]
            assert not outcome.trap
            if trial.code == [RDTIME]:
                assert set(outcome.changed) == {A0}
                assert outcome.began <= outcome.changed[A0] <= outcome.ended
            else:
                assert (outcome.changed, probe.load(word)) == ({}, 1 << source % 32)
