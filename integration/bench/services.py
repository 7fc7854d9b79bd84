# SPDX-License-Identifier: BSD-2-Clause
"""What each service of the firmware costs, and for how long it holds which lock.

A row is the worst of its steps. Each step is checked, so that no refusal passes for a service.

The guest runs on virt with an IOMMU, and uses Sv57 with 4 KiB pages. It has two harts, two PMP
entries, a watchdog, and a link to a partition that it manages. The NMI rows have all PMP entries.
Counts leave out the ecall, and legacy calls count with their successors. The run fails on an
unknown lock, or a null call that disagrees with instret.

OpenSBI's other locks and waits cannot delay a partition. The scratch allocator, the early console
queue and a power controller serve only the boot. The gate refuses domain switches, system suspend
and the RPMI mailbox's calls. Reset drivers end every partition, and HTIF's lock is within the
UART's.
"""

import linecache
import re
from pathlib import Path

from harness import sbi
from harness.board import KIB, MIB, PAGE, PCI_HOST, VIRT_IOMMU, Device, Range
from harness.build import Build
from harness.config import Partition
from harness.control import Control
from harness.edu import edu_card
from harness.events import FIRST_NMI, RTC_ALARM, RTC_LINE
from harness.guests import FETCH_FAULT, ILLEGAL_INSTRUCTION, LOAD_FAULT, STORE_FAULT
from harness.link import link

from .meter import Hold, Step
from .script import MANAGER, MEDIATED, Script
from .setting import Figures, Progress

BOARD = VIRT_IOMMU
PEER, MONITOR, MAIN, SECOND = BOARD.harts

# The prefixes of the two tables' rows.
SERVICE, LOCK = "service: ", "lock: "
# Each of our locks, by its member's name, or else by that of the structure that holds it.
_OUR_LOCKS = {"uart_lock": "UART", "log": "log budget", "console": "console turn",
              "filter": "DMA filter", "uart": "link end", "guest": "state", "journal": "journal"}
# Each of OpenSBI's, by the function or else the file that takes it. "domain" protects the mask of a
# partition's harts, "hart queue" a hart's remote fences on the plain path and its injected events,
# and "event list" a hart's enabled SSE events. Only that partition's harts take these three.
_OPENSBI_LOCKS = {
    "sbi_console.c": "OpenSBI console", "sbi_heap.c": "heap", "sse_event_get": "global event",
    "sbi_domain.c": "domain", "sbi_fifo.c": "hart queue", "sbi_sse.c": "event list",
}
# Those that partitions share whatever their relation.
SHARED = ("UART", "OpenSBI console", "DMA filter", "heap", "global event")

# The group `paths` counts each of these. This row has their worst, and any shared lock.
_SHORT = "Other calls, and emulated instructions"
_ALL = -1
_LINE, _CONSOLE_LIMIT, _LOG_BUDGET = 120, 1024, 10
_NEW_SECOND = 1.1
_IMAGE_SIZE = 64 * KIB
_DEVICE = BOARD.spare_devices[0]
_LINK = BOARD.firmware.end - 2 * PAGE  # at both ends
_LINK_SOURCE = BOARD.plic.sources
_RTC_CLEAR = BOARD.ticker.window.base + 0x1C
_EDU_SLOT = 1


class _Script(Script):
    """Here rt manages the other partition, and has a link to it."""

    def __init__(self, build: Build, stock: bool, device: Device = _DEVICE) -> None:
        rt = Partition("rt", (MAIN, SECOND), BOARD.rt_ram, "services", (device,),
                       properties="" if stock else MANAGER)
        peer = Partition("peer", (PEER,), BOARD.guest_ram[0], "services",
                         () if stock else (PCI_HOST,),
                         image=None if stock else Range(0x9300_0000, _IMAGE_SIZE))
        super().__init__(BOARD, build, stock, rt, peer, "sv57", Step.pause,
                         arguments=edu_card(_EDU_SLOT))


def _calibration(s: _Script) -> None:
    s.add("", "op_counted_ecall", *[0] * 7, sbi.BASE)
    s.expect(lambda step: step.a1 == step.instructions[MAIN])


def _harts(s: _Script) -> None:
    start = s.symbols["start_secondary"]
    for _ in range(2):  # only the first start allocates
        s.call("HSM: start a hart", sbi.HART_START, SECOND, start)
        s.also("... on that hart", SECOND)
        s.call("HSM: stop", sbi.HART_STOP, hart=SECOND)
    s.call("", sbi.HART_START, SECOND, start)
    s.call(_SHORT, sbi.HART_STATUS, SECOND)
    s.call(_SHORT, sbi.HART_SUSPEND, sbi.RETENTIVE)
    s.call("HSM: suspend and wake, non-retentive", sbi.HART_SUSPEND, sbi.NON_RETENTIVE, start)

    both = 1 << MAIN | 1 << SECOND
    for call, args in ((sbi.SEND_IPI, (both, 0)), (sbi.SEND_IPI, (0, _ALL)),
                       ((4, 0), (s.put(bytes([both])),))):
        s.call("IPI to both harts, its own receipt included", call, *args)
        s.also("... on the other hart", SECOND)
    own = s.put(bytes([1 << MAIN]))
    for function in range(3):
        for size in PAGE, _ALL:  # above a page, OpenSBI flushes everything
            s.call("Remote fence, own hart", (sbi.RFENCE, function), 1 << MAIN, 0, PAGE, size, 1)
            s.call("Remote fence, own hart", (5 + function, 0), own, PAGE, size, 1)
    # The sender spins until QEMU lets the target run, so its count says nothing.
    for args in ((1 << SECOND, 0, PAGE, PAGE, 1, 0, 2, sbi.RFENCE),
                 (s.put(bytes([1 << SECOND])), PAGE, PAGE, 1, 0, 0, 0, 7)):  # legacy: no fast path
        s.add("", "op_waiting_ecall", *args)
        s.expect(lambda step: step.a0 == sbi.SUCCESS)
        s.also("Remote fence, on another hart", SECOND)


def _calls(s: _Script) -> None:
    for function in range(7):
        for extension in (sbi.TIME, sbi.FWFT, 0, sbi.VENDOR) if function == 3 else (0,):
            s.call(_SHORT, (sbi.BASE, function), extension)
    s.call(_SHORT, (sbi.EXPERIMENTAL, 0), error=sbi.NOT_SUPPORTED)
    for hart in MAIN, SECOND:  # the first runs the watchdog
        for call in sbi.SET_TIMER, (0, 0):
            s.call(_SHORT, call, _ALL, hart=hart)
    for value in 1, 0:  # the delegation of misaligned accesses
        s.call(_SHORT, (sbi.FWFT, 0), 0, value)
        s.call(_SHORT, (sbi.FWFT, 1), 0)

    counters = 19 + 16  # QEMU's with the gap for time, and OpenSBI's
    every, clear_and_start, reset = (1 << counters) - 1, 6, 1
    s.call("PMU", (sbi.PMU, 0))
    s.gives(counters)
    s.call("PMU", (sbi.PMU, 1), 18)
    # A hardware event in each free counter, and then a firmware event in each of those.
    for event in [1, 2, 0x1_0019, 0x1_001B, 0x1_0021] + [0xF_0005] * 16:
        s.call("PMU", (sbi.PMU, 2), 0, every, clear_and_start, event)
    s.call("PMU", (sbi.PMU, 5), counters - 1)
    s.call("PMU", (sbi.PMU, 6), counters - 1)
    s.call("PMU", (sbi.PMU, 4), 0, every)
    s.call("PMU", (sbi.PMU, 3), 0, every, 1)
    s.call("PMU", (sbi.PMU, 4), 0, every, reset)
    entries = (s.put(bytes(PAGE + 8)) + 8) // 16 * 16
    s.call("PMU: event info, 256 entries", sbi.PMU_EVENT_INFO, entries, 0, 256)


def _events(s: _Script) -> None:
    event, count, attributes = sbi.LOCAL_SOFTWARE_EVENT, s.put(bytes(8)), s.put(bytes(80))
    row = "SSE: set-up, masks and attributes"
    for hart in MAIN, SECOND:
        s.call(row, sbi.SSE_WRITE, event, 1, 2, s.put(bytes(16)), hart=hart)
        s.call(row, sbi.SSE_REGISTER, event, s.symbols["count_event"], count, hart=hart)
        s.call(row, sbi.SSE_ENABLE, event, hart=hart)
        s.call(row, sbi.SSE_UNMASK, hart=hart)
    s.call(row, sbi.SSE_READ, event, 0, 10, attributes)
    s.call("SSE: inject into itself, deliver and complete", sbi.SSE_INJECT, event, MAIN)
    s.call("SSE: inject into another hart", sbi.SSE_INJECT, event, SECOND)
    s.also("... deliver and complete there", SECOND)
    s.add("", "op_ld", count)
    s.gives(2)
    for hart in MAIN, SECOND:
        for call in sbi.SSE_MASK, sbi.SSE_DISABLE, sbi.SSE_UNREGISTER:
            s.call(row, call, event, hart=hart)


def _console(s: _Script) -> None:
    def write(row: str, text: bytes) -> None:
        s.call(row, sbi.CONSOLE_WRITE, len(text), s.put(text))
        s.gives(len(text))

    for call in sbi.CONSOLE_WRITE_BYTE, sbi.LEGACY_PUTCHAR:
        s.call("Console: a byte within a line", call, ord("x"))
    write("", b"\n")
    s.call("Console: read, with no input", sbi.CONSOLE_READ, _CONSOLE_LIMIT, s.put(bytes(8)))
    s.call("Console: read, with no input", sbi.LEGACY_GETCHAR, error=-1)
    write("Console: a line of 120 characters", b"x" * _LINE + b"\n")
    for byte in b"x", b"\n":
        write("Console: 1,024 bytes; newlines are worst", byte * _CONSOLE_LIMIT)


def _exceptions(s: _Script) -> None:
    s.add("", "op_read_mstatus", cause=ILLEGAL_INSTRUCTION)  # The first in a start is logged.
    s.add(_SHORT, "op_read_mstatus", cause=ILLEGAL_INSTRUCTION)
    s.add("Illegal instruction that OpenSBI reports", "op_unknown_system",
          cause=ILLEGAL_INSTRUCTION)

    s.misaligned_load(_SHORT)

    foreign = s.peer.ram.base
    s.access("Denied access", "lw", foreign, cause=LOAD_FAULT, pause=_NEW_SECOND)
    s.access("Denied access", "sw", foreign, cause=STORE_FAULT)
    s.access("Denied access", "fetch", foreign, cause=FETCH_FAULT)
    s.add("", "op_loads", foreign, _LOG_BUDGET, cause=LOAD_FAULT)
    s.access("... beyond the log's budget", "sw", foreign, cause=STORE_FAULT)
    s.access("Denied access", "sw", foreign, cause=STORE_FAULT, pause=_NEW_SECOND)
    if not s.stock:
        s.lines += ["rt: denied fetch", "more messages were suppressed", "Invalid opcode"]


def _devices(s: _Script) -> None:
    plic, row = BOARD.plic, "Emulated PLIC access"
    context = plic.s_context[MAIN]
    for source in _DEVICE.source, BOARD.ticker.source, _LINK_SOURCE:
        for address in plic.priority(source), plic.enable(context, source), plic.pending(source):
            s.access(row, "sw", address, 1 if address == plic.priority(source) else _ALL)
            s.access(row, "lw", address)
    s.access("Mediated device access", "lwu", _DEVICE.window.base)
    s.gives(int.from_bytes(b"virt", "little"))
    s.access("Mediated device access", "sw", _DEVICE.window.base + 0x14)

    row = "Link access"
    s.access("", "sw", plic.threshold(context), 0)
    s.access(row, "sb", _LINK + 1, 1)  # interrupt on data
    s.access(row, "sb", _LINK, ord("a"), hart=PEER)
    s.also("Link interrupt, raised by the peer", MAIN)
    s.access("Claim or complete, link in flight", "lw", plic.claim(context))
    s.gives(_LINK_SOURCE)
    for offset in range(7, -1, -1):
        s.access(row, "lbu", _LINK + offset)
    s.gives(ord("a"))
    s.access("Claim or complete, link in flight", "sw", plic.claim(context), _LINK_SOURCE)
    s.access(row, "sb", _LINK + 1, 2)  # interrupt on room, which comes at once
    s.access(row, "lbu", _LINK + 2)
    s.access(row, "sb", _LINK, ord("b"))
    s.access(row, "sb", _LINK + 1, 0)


def _life_cycle(s: _Script) -> None:
    def command(row: str, name: str) -> None:
        s.access(row, "sd", s.control(1, "COMMAND"), Control.number(f"COMMAND_{name}"))

    for hart in MAIN, SECOND:
        s.access("Watchdog feed", "sd", s.control(0, "WATCHDOG"), hart=hart)
    s.access("Manager: read a status word", "ld", s.control(1, "STATE"))
    s.gives(Control.number("STATE_RUNNING"))
    command("Manager: stop a partition with DMA", "STOP")
    command("Manager: start, or load a word", "START")
    s.call("Reboot, with DMA and a 64 KiB raw image", sbi.SYSTEM_RESET, sbi.COLD_REBOOT, hart=PEER,
           pause=0.1)

    configuration, card = PCI_HOST.window.base + (_EDU_SLOT << 15), 0x4000_0000
    s.access("", "sw", configuration + 0x10, card, hart=PEER, pause=0.1)
    s.access("", "sw", configuration + 0x04, 6, hart=PEER)  # memory, and bus master
    # From rt's RAM to the card's buffer, 16 bytes, go. That takes it a tenth of a second.
    for offset, value in (0x80, s.rt.ram.base), (0x88, 0x4_0000), (0x90, 16), (0x98, 1):
        s.access("", "sd", card + offset, value, hart=PEER)
    s.also("Stray DMA, on the hart that serves it", MONITOR)
    s.add("", "op_nothing", pause=0.3)
    command("Manager: start, or load a word", "LOAD")
    s.access("Manager: start, or load a word", "sd", s.control(1, "IMAGE_DATA"))
    s.lines += ["peer: halted (stopped by rt)", "peer: restarting (reboot)",
                "peer: halted (stray DMA)"]


def _nmis(s: _Script) -> None:
    """Of a partition whose device is the RTC."""
    def listen(hart: int, event: int, handler: int, argument: int) -> None:
        s.call("", sbi.SSE_REGISTER, event, handler, argument, hart=hart)
        s.call("SSE: set-up, masks and attributes", sbi.SSE_ENABLE, event, hart=hart)
        s.call("", sbi.SSE_UNMASK, hart=hart)

    seen = s.put(bytes(16) + _RTC_CLEAR.to_bytes(8, "little"))  # struct nmi in bench.c
    listen(MAIN, FIRST_NMI, s.symbols["nmi_entry"], seen)
    s.access("", "sw", RTC_LINE.address, RTC_LINE.on)
    s.access("Device NMI: deliver and complete", "sw", RTC_ALARM)
    s.add("", "op_ld", seen)
    s.expect(lambda step: step.a1 != 0)

    count = s.peer.ram.base + MIB // 2
    listen(PEER, sbi.LOCAL_SOFTWARE_EVENT,
           s.symbols["count_event"] - s.rt.ram.base + s.peer.ram.base, count)
    s.access("Manager: send an NMI", "sd", s.control(1, "COMMAND"), Control.number("COMMAND_NMI"))
    s.also("... log, deliver and complete there", PEER)
    s.add("", "op_ld", count, hart=PEER)
    s.gives(1)
    s.lines.append(f"peer: hart {PEER} was at pc")


def _scripts(build: Build, stock: bool) -> list[_Script]:
    main = _Script(build, stock)
    for part in _calibration, _harts, _calls, _events, _console, _exceptions:
        part(main)
    if stock:
        main.run()
        return [main]
    _devices(main)
    _life_cycle(main)
    main.run(MEDIATED + link("chat", "rt", "peer"))
    nmis = _Script(build, stock, device=BOARD.ticker)
    _nmis(nmis)
    nmis.run(f"&rt {{ hspv,nmi-devices = <&{{{BOARD.ticker.path}}}>; }};")
    return [main, nmis]


def _name(hold: Hold) -> str | None:
    file, _, line = hold.place.rpartition(":")
    if name := _OPENSBI_LOCKS.get(hold.function, _OPENSBI_LOCKS.get(Path(file).name)):
        return name
    if call := re.search(r"hspv_lock\((.*)\)", linecache.getline(file, int(line))):
        for word in reversed(re.findall(r"\w+", call[1])):
            if word in _OUR_LOCKS:
                return _OUR_LOCKS[word]
    return None


def _locks(holds: list[Hold]) -> dict[int, str]:
    """Each lock's name by its address. It is enough that one of the places that take it tells."""
    names: dict[int, str] = {}
    for hold in holds:
        if (name := _name(hold)) and names.setdefault(hold.address, name) != name:
            raise RuntimeError(f"{hold.function}() takes the {names[hold.address]} lock")
    for hold in holds:
        if hold.address not in names:
            raise RuntimeError(f"{hold.function}() at {hold.place} takes a lock that is not "
                               "accounted for in the manual and bench/services.py")
    return names


def run(build: Build, progress: Progress) -> Figures:
    """A service has "ours", "stock" if stock has it, and its longest hold of each shared lock."""
    figures: Figures = {}

    def keep(row: str, column: str, count: int) -> None:
        counts = figures.setdefault(row, {})
        counts[column] = max(counts.get(column, 0), count)

    for column, stock in ("ours", False), ("stock", True):
        progress(f"services on {column}")
        for script in _scripts(build, stock):
            holds = [] if stock else [hold for step in script.steps for hold in step.holds]
            locks = _locks(holds)
            for row in script.rows:
                if not row.step.instructions[row.hart]:
                    raise RuntimeError(f"'{row.name}' did not enter the firmware")
                keep(SERVICE + row.name, column, row.step.instructions[row.hart])
                for hold in row.step.holds:
                    if not stock and hold.hart == row.hart and locks[hold.address] in SHARED:
                        keep(SERVICE + row.name, locks[hold.address], hold.instructions)
            for hold in holds:
                keep(LOCK + locks[hold.address], column, hold.instructions)
    figures[SERVICE + _SHORT] = figures.pop(SERVICE + _SHORT)  # to the table's end
    return figures
