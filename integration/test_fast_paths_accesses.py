# SPDX-License-Identifier: BSD-2-Clause
"""Fast and plain paths emulate the same loads and stores, for every register, mode and page."""

import itertools
from dataclasses import replace

from harness.board import PAGE
from harness.config import pmp_limits
from harness.control import Control
from harness.guests import FOREVER, LOAD_FAULT, STORE_FAULT
from harness.link import link, link_uart
from harness.paging import LEAF, MODES, AddressSpace
from harness.paths import (IDLE_WATCHDOG, MAX, SSTC, U54, U54_ON_1_6, agree, neighbour_partition,
                           on_harts, paths_partition)
from harness.trials import MXR, SPIE, SUM, Trial, run_trials

LB, LH, LW, LD, LBU, LHU, LWU = range(7)  # funct3; a store's is that of the signed load
USER, EXECUTE_ONLY, READ_ONLY = 0x10, 0xC9, 0xC3
LOAD_PAGE_FAULT, STORE_PAGE_FAULT = 13, 15
# c.addi gp, 1 follows each compressed access, to show that only two bytes are skipped.
GP, COUNT = 3, 0x0185 << 16
RTC_ALARM_HIGH, SPI_DELAYS, UART_SCRATCH = 0x0C, 0x28, 7  # Each keeps what is written.
RDTIME = 0xC010_2573


def load(width, data, base, offset=0):
    return 0x03 | data << 7 | width << 12 | base << 15 | (offset & 0xFFF) << 20


def store(width, data, base, offset=0):
    return (0x23 | (offset & 31) << 7 | width % 4 << 12 | base << 15 | data << 20
            | (offset >> 5 & 0x7F) << 25)


def forms(width, every_register):
    """A store and a load, with their data register, base and offset."""
    for data in range(32) if every_register else (10,):
        base, offset = (data + 7) % 31 + 1, (-2048, 2044, 0, -4)[data % 4]
        yield store(width, data, base, offset), load(width, data, base, offset), data, base, offset
    for data in (range(8) if every_register else (2,)) if width == LW else ():
        fields = 0x40 | (data + 3) % 8 << 7 | data << 2
        yield COUNT | 0xC000 | fields, COUNT | 0x4000 | fields, data + 8, (data + 3) % 8 + 8, 4
    if width == LW:  # c.swsp and c.lwsp
        yield COUNT | 0xC002 | 9 << 2, COUNT | 0x4002 | 9 << 7, 9, 2, 0


def round_trips(address, width, mask, every_register=False, **options):
    """Trials that store a value and load it again, each with the registers that it changes."""
    sign = 1 << (8 << width) - 1 if width < LD else 0
    for turn, (put, get, data, base, offset) in enumerate(forms(width, every_register)):
        value = (0x9E37_79B9_7F4A_7C15 * (turn + 1) + address) % (1 << 64) * bool(data)
        given = {base: address - offset}
        writer = Trial([put], given | {data: value}, **options)
        counted = {GP: writer.registers[GP] + 1} if put & 3 != 3 else {}
        yield writer, counted, None
        loaded = ((value & mask ^ sign) - sign) & FOREVER
        yield Trial([get], given, **options), counted | ({data: loaded} if data else {}), None


def faults(address, causes=(LOAD_FAULT, STORE_FAULT), **options):
    for instruction, cause in zip((load(LW, 10, 11), store(LW, 10, 11)), causes):
        if cause:
            yield Trial([instruction], {11: address}, **options), {}, (cause, address, 0)


def check(harts, probe, cases):
    trials = [trial for trial, _, _ in cases]
    outcomes = run_trials(probe, trials, harts.hypervisor)
    for (trial, changed, trap), outcome in zip(cases, outcomes):
        assert (outcome.changed, outcome.trap) == (changed, trap), trial
    return outcomes


def mediated(board):
    """A device, and the address of a word in it."""
    if board is U54.board:
        return board.spare_devices[0], board.spare_devices[0].window.base + SPI_DELAYS
    return board.ticker, board.ticker.window.base + RTC_ALARM_HIGH


def run(harts, root, script):
    """With two PMP entries, the device and all of the PLIC's words trap."""
    board = harts.board
    device, word = mediated(board)
    part = paths_partition(board, 1, devices=[device], properties=IDLE_WATCHDOG)

    def with_words(system):
        system.find(rf"{device.path} +mediated")
        plic, source = board.plic, device.source
        scratch = link_uart(system.probe).window.base + UART_SCRATCH
        return script(system, [
            (word, LW, 0xFFFF_FFFF), (word, LWU, 0xFFFF_FFFF), (plic.priority(source), LW, 7),
            (scratch, LB, 0xFF), (scratch, LBU, 0xFF)])

    agree(harts, root, with_words, [part, neighbour_partition(board)],
          pmp_limits(2) + link("wire", "paths", "neighbour"))


@on_harts(U54, U54_ON_1_6, MAX)
def test_every_register_is_stored_and_loaded_from_each_mode(harts, build_dir):
    def script(system, words):
        starts, seen = Control(system.probe, 0).address("STARTS"), []
        for mode in "S", "U":
            options = {"mode": mode, "status": SPIE | SUM}
            cases = [case for word in words for case in round_trips(*word, True, **options)]
            for data in range(1, 32):  # The base is also the destination.
                cases.append((Trial([load(LD, data, data)], {data: starts}, **options),
                              {data: 1}, None))
            # As an address, this instruction in mtval must not be taken for one.
            cases += [(Trial([load(LB, 10, 11)], {11: RDTIME}, **options), {},
                       (LOAD_FAULT, RDTIME, 0))]
            cases += faults(harts.board.rt_ram.base, **options)
            seen.append(check(harts, system.probe, cases))
        if harts.hypervisor:
            # A virtual machine's addresses are not the kernel's, so nothing is emulated for it.
            seen.append(check(harts, system.probe, [
                case for mode in ("VS", "VU") for case in faults(words[2][0], mode=mode)]))
        return seen

    run(harts, build_dir, script)


def paged_cases(space, probe, words, foreign):
    """Code and data in each kind of page."""
    code = probe.symbols["trial_code"]
    places = itertools.count()

    def alias(address, flags, level=0):
        return space.map(space.upper(next(places)), address, level, flags)

    for mode, own, others in ("S", 0, USER), ("U", USER, 0):
        usual = {"mode": mode, "shift": alias(code, LEAF | own, 2) - code}
        # The firmware's fetch of such code faults, inside its trap entry.
        hidden = {"mode": mode, "shift": alias(code, EXECUTE_ONLY | own, 2) - code}
        for address, width, mask in words[1:4]:
            for level in range(space.levels):
                yield from round_trips(alias(address, LEAF | own, level), width, mask, **usual)
            virtual = alias(address, LEAF | own)
            yield from round_trips(virtual, width, mask, offset=PAGE - 2, **usual)
            yield from round_trips(virtual, width, mask, **hidden)
            yield from round_trips(virtual, width, mask, status=MXR | SPIE, **hidden)
        for options in usual, hidden:
            yield from faults(alias(foreign, LEAF | own), **options)
        address, width, mask = words[2]
        theirs, read_only = alias(address, LEAF | others), alias(address, READ_ONLY | own)
        yield from faults(theirs, (LOAD_PAGE_FAULT, STORE_PAGE_FAULT), **usual)
        yield from faults(read_only, (None, STORE_PAGE_FAULT), **usual)
        users = alias(address, LEAF | USER)
        *_, (reader, changed, _) = cases = list(
            round_trips(users, width, mask, status=SUM, **usual))
        yield from cases
        yield replace(reader, given={2: read_only}), changed, None


@on_harts(U54, SSTC, MAX)
def test_every_kind_of_page_leads_to_the_same_register(harts, build_dir):
    def script(system, words):
        probe, seen = system.probe, []
        for mode in ["sv39"] if harts is U54 else MODES:
            space = AddressSpace(probe, mode)
            cases = list(paged_cases(space, probe, words, harts.board.rt_ram.base))
            space.activate()
            seen.append(check(harts, probe, cases))
            probe.call("op_set_satp", 0)
        return seen

    run(harts, build_dir, script)
