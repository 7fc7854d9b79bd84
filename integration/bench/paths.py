# SPDX-License-Identifier: BSD-2-Clause
"""Instructions in the firmware on each path that a running guest takes, beside stock's.

Both firmwares run one script, which checks each step's result, in a guest with two harts and Sv39
with 4 KiB pages. IPIs and fences add up both harts; a loop that waits counts once, and a fence is
of one page. A device interrupt includes its claim and completion. Accesses are made with two PMP
entries, so that all trap. The cached devices are three that share two entries, so each change of
device traps, and neither count includes the TLB's refill. trace.py shows a row by function.

The set-ups with a watchdog or a link are compared with plain stock, which has neither.
"""

from dataclasses import dataclass, replace
from typing import Sequence

from harness import sbi
from harness.board import PAGE, SIFIVE_U, VIRT, Board
from harness.build import Build
from harness.config import Partition, pmp_limits
from harness.control import Control
from harness.events import RTC_ALARM, RTC_LINE
from harness.guests import ILLEGAL_INSTRUCTION
from harness.link import link

from .script import MANAGER, MEDIATED, Script
from .setting import Figures, Progress

# Row -> hart -> the offset in the firmware of each instruction.
Traces = dict[str, dict[int, list[int]]]


@dataclass(frozen=True)
class Machine:
    board: Board
    cpu_options: str = ""
    watchdog: bool = False
    link: bool = False

    @property
    def hypervisor(self) -> bool:
        return "h=true" in self.board.cpu


HEADLINE = "sifive_u"
PLAIN = {HEADLINE: Machine(SIFIVE_U), "virt": Machine(VIRT),
         "virt, no Sstc": Machine(VIRT, "sstc=false")}
# With neither timer in the hart, every fast path is taken.
EQUIPPED = {"watchdog": Machine(SIFIVE_U, watchdog=True), "link": Machine(SIFIVE_U, link=True),
            "H extension": Machine(replace(VIRT, cpu="rv64,h=true"), "sstc=false,zicntr=false")}
MACHINES = PLAIN | EQUIPPED

SEPARATOR = " / "  # of a figure's machine and row
# The families of rows. A row without one is a fast path.
BASE, PASSED, STORE, ACCESS = "Base extension", "Passed on", "PLIC store", "Other access"
MISS, RUN = "Cached device, alternating", "Cached device, rest of a run"

_ALL = -1
_USER_ECALL, _TIMER_INTERRUPT, _EXTERNAL_INTERRUPT = 8, 1 << 63 | 5, 1 << 63 | 9
_SOFTWARE_PENDING, _EXTERNAL_ENABLE = 1 << 1, 1 << 9
_RTC_CLEAR, _SPI_WATERMARK, _SPI_ENABLE = 0x1C, 0x50, 0x70
_RUN = 100
_USER_PAGE, _USER_ALIAS = 0x10, 0x5_0000_0000
_NAP = 0.01
# QEMU shares the time until the next timer among the harts, so one that waits spins for a part.
_TURNS = 0.0001
# In instructions. That part is far longer, and a loop that does work, such as a copy, far shorter.
_LEAST_WAIT, _LONGEST_ROUND = 4000, 400


class _Script(Script):
    """Steps follow each other at once, so a measured one is never followed by a pause."""

    def __init__(self, machine: Machine, build: Build, stock: bool) -> None:
        board = machine.board
        self.idle, _, self.main, self.second = board.harts
        self.device = board.spare_devices[0]
        rt = Partition("rt", (self.main, self.second), board.rt_ram, "services",
                       (*board.spare_devices[:2], board.ticker),
                       properties=MANAGER if machine.watchdog else "")
        peer = Partition("peer", (self.idle,), board.guest_ram[0], "services")
        super().__init__(board, build, stock, rt, peer, "sv39", 0, sbi_timer=True,
                         cpu_options=machine.cpu_options)

    def nap(self, hart: int | None = None, seconds: float = _NAP) -> int:
        """Lets all harts come to rest, and goes on with `hart`. Returns the time."""
        self.add("", "op_nothing", hart=self.steps[-1].hart)
        self.add("", "op_nothing", hart=hart, pause=seconds)
        return sum(round(step.pause * self.board.timebase) for step in self.steps)

    def both_ends(self, row: str, call: tuple[int, int], *args: int) -> None:
        """The other partition's hart ends the count, so that no wake-up is in it."""
        self.nap()
        self.call(row, call, *args)
        self.also(row, self.second)
        self.nap(self.idle, _TURNS)
        self.rows.append(replace(self.rows[-1], step=self.steps[-2]))
        ends = self.steps[-3:-1]
        self.expect(lambda _: any(step.instructions[self.second] for step in ends))
        self.nap()

    def ipi(self, row: str, call: tuple[int, int], *args: int) -> None:
        self.both_ends(row, call, *args)
        self.nap(self.second)
        self.add("", "op_take_sip", _SOFTWARE_PENDING, hart=self.second)
        self.expect(lambda step: bool(step.a1 & _SOFTWARE_PENDING))
        self.nap()


def _fast(s: _Script) -> None:
    s.call("", sbi.HART_START, s.second, s.symbols["start_secondary"])
    now, soon = s.nap(), round(_NAP / 2 * s.board.timebase)
    s.call("`set_timer`", sbi.SET_TIMER, now + soon)
    s.add("`rdtime`, S-mode", "op_read_time")
    s.expect(lambda step: now <= step.a1 < now + soon)
    code = s.symbols["user_read_time"]
    s.pages[s.rt].map(_USER_ALIAS, code, _USER_PAGE)
    s.add("`rdtime`, U-mode", "op_user_mode", _USER_ALIAS + code % PAGE, cause=_USER_ECALL)
    s.expect(lambda step: now <= step.a1 < now + soon)
    s.add("Timer interrupt", "op_take_interrupt", cause=_TIMER_INTERRUPT)
    s.add("", "op_read_time")
    s.expect(lambda step: now + soon <= step.a1 < now + 2 * soon)

    other = 1 << s.second, 0
    s.ipi("IPI", sbi.SEND_IPI, *other)
    s.both_ends("Remote `fence.i`", sbi.REMOTE_FENCE_I, *other)
    s.both_ends("Remote `sfence.vma`", (sbi.RFENCE, 1), *other, PAGE, PAGE)
    s.both_ends("Remote `sfence.vma`, ASID", (sbi.RFENCE, 2), *other, PAGE, PAGE, 1)

    for function, name in enumerate(("specification", "implementation", "its version", "",
                                     "mvendorid", "marchid", "mimpid")):
        if name:
            s.call(f"{BASE}: {name}", (sbi.BASE, function))
            s.expect(lambda step: step.a1 > 0 or step.args[6] > 3)
    for name, extension, present in (("TIME", sbi.TIME, 1), ("HSM", sbi.HSM, 1),
                                     ("FWFT", sbi.FWFT, 1), ("a legacy call", 0, 1),
                                     ("an absent one", sbi.EXPERIMENTAL, 0)):
        s.call(f"{BASE}: probe {name}", sbi.PROBE_EXTENSION, extension)
        s.gives(present)


def _device_interrupt(s: _Script) -> None:
    if s.board == SIFIVE_U:  # an empty queue is below its watermark
        base, source = s.device.window.base, s.device.source
        raising, lowering = [base + _SPI_WATERMARK, base + _SPI_ENABLE], base + _SPI_ENABLE
    else:  # an alarm in the past rings at once
        source = s.board.ticker.source
        raising, lowering = [RTC_LINE.address, RTC_ALARM], s.board.ticker.window.base + _RTC_CLEAR
    plic, row = s.board.plic, "Device interrupt"
    context = plic.s_context[s.main]
    s.access("", "sw", plic.priority(source), 1)
    s.access("", "sw", plic.enable(context, source), 1 << source % 32)
    s.access("", "sw", plic.threshold(context), 0)
    s.add("", "op_set_sie", _EXTERNAL_ENABLE)
    for address in raising:
        s.access("", "sw", address, 1)
    s.add(row, "op_take_interrupt", cause=_EXTERNAL_INTERRUPT)
    s.access(row, "lw", plic.claim(context))
    s.gives(source)
    s.access("", "sw", lowering, 0)
    s.access(row, "sw", plic.claim(context), source)
    s.access("", "sw", plic.enable(context, source), 0)
    s.add("", "op_set_sie", 0)
    s.nap()


def _passed_on(s: _Script) -> None:
    def call(name: str, call: tuple[int, int], *args: int, error: int = 0) -> None:
        s.call(f"{PASSED}: {name}", call, *args, error=error)

    call("HSM status", sbi.HART_STATUS, s.second)
    s.gives(sbi.HART_STARTED)
    call("HSM retentive suspend", sbi.HART_SUSPEND, sbi.RETENTIVE)
    call("FWFT set", sbi.FWFT_SET, sbi.MISALIGNED_DELEGATION, 0)
    call("FWFT get", (sbi.FWFT, 1), sbi.MISALIGNED_DELEGATION)
    s.gives(0)
    call("unknown extension", (sbi.EXPERIMENTAL, 0), error=sbi.NOT_SUPPORTED)
    s.add("", "op_read_mstatus", cause=ILLEGAL_INSTRUCTION)  # The first in a start is logged.
    s.add(f"{PASSED}: illegal instruction", "op_read_mstatus", cause=ILLEGAL_INSTRUCTION)
    s.misaligned_load(f"{PASSED}: misaligned load")

    mask = s.put(bytes([1 << s.second]))
    call("legacy `set_timer`", (0, 0), _ALL)
    s.ipi(f"{PASSED}: legacy IPI", sbi.LEGACY_SEND_IPI, mask)
    s.both_ends(f"{PASSED}: legacy `sfence.vma`", sbi.LEGACY_SFENCE, mask, PAGE, PAGE)

    event, count = sbi.LOCAL_SOFTWARE_EVENT, s.put(bytes(8))
    call("SSE register", sbi.SSE_REGISTER, event, s.symbols["count_event"], count)
    call("SSE enable", sbi.SSE_ENABLE, event)
    call("SSE unmask", sbi.SSE_UNMASK)
    call("SSE inject and complete", sbi.SSE_INJECT, event, s.main)
    s.add("", "op_ld", count)
    s.gives(1)
    call("SSE read", sbi.SSE_READ, event, 0, 1, s.put(bytes(8)))
    call("SSE mask", sbi.SSE_MASK)
    call("SSE disable", sbi.SSE_DISABLE, event)
    call("SSE unregister", sbi.SSE_UNREGISTER, event)

    # The first of the firmware's own counters, which here counts calls of set_timer.
    counter, clear, reset, set_timers = 19, 2, 1, 0xF_0005
    call("PMU count", sbi.PMU_COUNTERS)
    call("PMU info", (sbi.PMU, 1), counter)
    call("PMU configure", sbi.PMU_CONFIGURE, counter, 1, clear, set_timers)
    call("PMU start", sbi.PMU_START, counter, 1)
    call("`set_timer`, counted by the PMU", sbi.SET_TIMER, _ALL)
    call("PMU read", sbi.PMU_READ, counter)
    s.gives(1)
    call("PMU stop", sbi.PMU_STOP, counter, 1, reset)


def _plic_and_device(s: _Script) -> None:
    plic, source = s.board.plic, s.device.source
    context = plic.s_context[s.main]
    for name, address, value in (("priority", plic.priority(source), 1),
                                 ("enable word", plic.enable(context, source), 1 << source % 32)):
        for form, data in ("sw", value), ("c_sw", 0), ("c_sw", value), ("sw", 0):
            s.access(f"{STORE}: {name}, `{form.replace('_', '.')}` of {int(bool(data))}", form,
                     address, data)
            s.access("", "lwu", address)
            s.gives(data)
        s.also(f"{ACCESS}: PLIC load, {name}", s.main)
    s.access(f"{ACCESS}: PLIC load, pending word", "lwu", plic.pending(source))
    s.gives(0)
    foreign = plic.priority(s.board.console.source)
    s.access(f"{ACCESS}: PLIC store, ignored", "sw", foreign, 1)
    s.access("", "lwu", foreign)
    s.gives(0)

    # The SPI controller's divider holds what is stored. A virtio port's first word is constant.
    s.access(f"{ACCESS}: mediated store", "sw", s.device.window.base + 0x14 * (s.board != SIFIVE_U),
             5)
    s.access(f"{ACCESS}: mediated load", "lwu", s.device.window.base)
    s.gives(5 if s.board == SIFIVE_U else int.from_bytes(b"virt", "little"))


def _control_page(s: _Script) -> None:
    s.access(f"{ACCESS}: watchdog feed", "sd", s.control(0, "WATCHDOG"))
    s.access(f"{ACCESS}: control page load", "ld", s.control(1, "STATE"))
    s.gives(Control.number("STATE_RUNNING"))


def _link(s: _Script) -> None:
    plic, port = s.board.plic, s.board.firmware.end - 2 * PAGE
    context, source = plic.s_context[s.main], plic.sources - 1  # the last that no device has
    s.access(f"{STORE}: a link's priority", "sw", plic.priority(source), 1)
    s.access(f"{STORE}: a link's enable bit", "sw", plic.enable(context, source), 1 << source % 32)
    s.access("", "sw", plic.threshold(context), 0)
    s.access(f"{ACCESS}: link, enable its interrupt", "sb", port + 1, 1)
    s.access(f"{ACCESS}: link, send", "sb", port, ord("b"))
    s.nap(s.idle)
    s.access(f"{ACCESS}: link, send and interrupt", "sb", port, ord("a"), hart=s.idle)
    s.nap()
    s.access(f"{ACCESS}: claim, link in flight", "lw", plic.claim(context))
    s.gives(source)
    s.access(f"{ACCESS}: link, interrupt's cause", "lbu", port + 2)
    s.expect(lambda step: step.a1 & 0xF == 4)
    s.access(f"{ACCESS}: link, line status", "lbu", port + 5)
    s.expect(lambda step: step.a1 & 1 == 1)
    s.access(f"{ACCESS}: link, receive", "lbu", port)
    s.gives(ord("a"))
    s.access(f"{ACCESS}: complete, link in flight", "sw", plic.claim(context), source)


def without_spinning(trace: Sequence[int]) -> list[int]:
    """Keeps one round of each waiting loop."""
    kept, at = list(trace), 0
    while at + _LEAST_WAIT < len(kept):
        window = kept[at:at + _LEAST_WAIT]
        for length in range(1, _LONGEST_ROUND):
            if window[length] == window[0] and window[length:] == window[:-length]:
                while kept[at + length:at + 2 * length] == window[:length]:
                    del kept[at:at + length]
                break
        at += 1
    return kept


def traces(build: Build, machine: Machine, stock: bool) -> Traces:
    s = _Script(machine, build, stock)
    _fast(s)
    _device_interrupt(s)
    if machine in PLAIN.values():
        _passed_on(s)
    if not stock:
        _plic_and_device(s)
    if machine.watchdog:
        _control_page(s)
    if machine.link:
        _link(s)
    s.run("" if stock else MEDIATED + link("chat", "rt", "peer") * machine.link)
    found: Traces = {}
    for part in s.rows:
        trace = without_spinning(part.step.traces[part.hart])
        if part.name.startswith((STORE, ACCESS)) and not trace:
            raise RuntimeError(f"'{part.name}' did not enter the firmware")
        found.setdefault(part.name, {}).setdefault(part.hart, []).extend(trace)
    return found


def cache_traces(build: Build, cached: bool) -> Traces:
    """The worst access on the headline's machine, with three devices and entries for two."""
    s = _Script(MACHINES[HEADLINE], build, False)
    # Each holds what is stored: the dividers of the SPI controllers, and the PWM's first compare.
    registers = [device.window.base + 0x20 * (device == s.board.ticker) for device in s.rt.devices]
    for value, register in enumerate(registers * 2):
        s.access(f"{MISS}: store", "sw", register, value)
    for value, register in enumerate(registers, len(registers)):
        s.access(f"{MISS}: load", "lwu", register)
        s.gives(value)
        s.add(RUN, "op_loads", register, _RUN - 1)
    s.run(pmp_limits(5) if cached else MEDIATED)
    worst = {part.name: list(part.step.traces[s.main])
             for part in sorted(s.rows, key=lambda part: part.step.instructions[s.main])}
    if not all(trace for name, trace in worst.items() if name != RUN):
        raise RuntimeError("all three devices fit in the PMP, so none was cached")
    return {part.name: {s.main: worst[part.name]} for part in s.rows}


def key(machine: str, row: str) -> str:
    return f"{machine}{SEPARATOR}{row}"


def run(build: Build, progress: Progress) -> Figures:
    """key() -> "ours", and "stock" or "mediated" -> count. Stock has no watchdog or link."""
    figures: Figures = {}
    stock = {}
    for name, machine in MACHINES.items():
        progress(name)
        bare = tuple(machine.board.qemu(machine.cpu_options))
        if bare not in stock:
            stock[bare] = traces(build, replace(machine, watchdog=False, link=False), True)
        for column, rows in ("ours", traces(build, machine, False)), ("stock", stock[bare]):
            for row, harts in rows.items():
                if column == "ours" or key(name, row) in figures:
                    figures.setdefault(key(name, row), {})[column] = sum(map(len, harts.values()))
    progress("cached devices")
    for column, cached in ("ours", True), ("mediated", False):
        for row, harts in cache_traces(build, cached).items():
            figures.setdefault(key(HEADLINE, row), {})[column] = sum(map(len, harts.values()))
    return figures
