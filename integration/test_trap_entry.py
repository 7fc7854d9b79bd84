# SPDX-License-Identifier: BSD-2-Clause
"""Our own trap entry beside the plain path, which a firmware without it takes."""

import struct
from functools import partial

import pytest

from harness.board import GIB, PAGE, VIRT, VIRT_MAX
from harness.build import Build, plain_build
from harness.config import pmp_limits
from harness.guests import FOREVER, STORE_FAULT
from harness.paging import LEAF, MODES, AddressSpace
from harness.system import System, probe_partition, rt_partition

EXECUTE_ONLY = 0xC9
C_NOP = 0x0001


@pytest.fixture(params=[(VIRT, Build), (VIRT_MAX, Build), (VIRT, partial(Build, release="1.6")),
                        (VIRT, plain_build)], ids=["own-entry", "max", "1.6", "plain"])
def system(request, build_dir):
    board, build = request.param
    parts = [probe_partition(board), rt_partition(board)]
    with System(board, build(build_dir), parts, pmp_limits(16), interactive=False) as running:
        running.wait_for_guests()
        yield running


def stores():
    """Each register as data and as base: the instruction, its base, data and offset."""
    for data in range(32):
        base = (data + 7) % 31 + 1
        yield 0x2023 | base << 15 | data << 20 | 20 << 7, base, data, 20
    for data in range(8):
        base = (data + 3) % 8
        yield C_NOP << 16 | 0xC040 | base << 7 | data << 2, base + 8, data + 8, 4
    yield C_NOP << 16 | 0xC002 | 9 << 2, 2, 9, 0  # c.swsp


def check_stores(system, address, mask):
    probe, memory = system.probe, system.memory
    for turn, (instruction, base, data, offset) in enumerate(stores()):
        before = [0] + [0x5A5A_0000_0000_0000 + (number << 40) for number in range(1, 32)]
        if data:
            before[data] |= turn % 7 + 1 if mask == 7 else 0xFFFF_FFFF * (turn % 2)
        before[base] = address - offset & FOREVER
        probe.store(address, ~before[data] & mask)
        memory.write(probe.symbols["registers"], struct.pack("<32Q", *before))
        probe.store(probe.symbols["tried"], instruction)
        assert not probe.call("op_with_registers").traps
        assert struct.unpack("<32Q", memory.read(probe.symbols["registers"], 256)) == tuple(before)
        assert probe.load(address) == before[data] & mask, hex(instruction)


def test_every_register_and_page_size_gives_the_same_store(system, board):
    probe, source = system.probe, system.partitions[0].devices[0].source
    priority = board.plic.priority(source)
    enable = board.plic.enable(board.plic.s_context[probe.hart], source)
    check_stores(system, priority, 7)
    check_stores(system, enable, 1 << source % 32)
    for mode in MODES:
        space = AddressSpace(probe, mode)
        aliases = [[space.map(space.upper(2 * level + index), word, level)
                    for index, word in enumerate((priority, enable))]
                   for level in range(space.levels)]
        space.activate()
        check_stores(system, aliases[0][0], 7)
        for value, (own, word) in enumerate(aliases, start=1):
            foreign = own + 4 * (board.ticker.source - source)
            for form in "sw", "c_sw":
                probe.store(own, value, form)
                probe.store(foreign, 0, form)
                probe.store(word, 0xFFFF_FFFF * (form == "sw"), form)
                assert probe.load(word) == (form == "sw") << source % 32
            for form in "sb", "sh", "sd", "c_sd", "amoswap":
                assert probe.access(form, own & ~7 if "d" in form else own).cause == STORE_FAULT
            assert probe.load(own) == value
        probe.call("op_set_satp", 0)
    system.rt.assert_undisturbed()


def test_code_that_cannot_be_read_still_stores(system, board):
    probe = system.probe
    own = board.plic.priority(system.partitions[0].devices[0].source)
    space = AddressSpace(probe, "sv39")
    alias = space.map(space.upper(0), own)
    code = space.map(GIB, probe.symbols["op_sw"], 2, EXECUTE_ONLY)
    space.activate()
    result = probe.call("op_fresh_call", alias, 6, code)
    assert (result.traps, result.a0, result.a1, probe.load(alias)) == (0, alias, 6, 6)


def test_page_tables_rewritten_by_another_hart_break_nothing(system, board):
    probe, other = system.probe, system.probes[board.harts[1]]
    source = system.partitions[0].devices[0].source
    probe.start(other)
    space = AddressSpace(probe, "sv39")
    code = space.map(GIB, probe.symbols["op_sw"])
    code_slot = space.last_slot
    alias = space.map(space.upper(0), board.plic.priority(source))
    data_slot = space.last_slot
    space.activate()
    canary = system.rt.canary - system.rt.canary % PAGE
    for slot, stray in (code_slot, canary >> 2 | LEAF), (data_slot, canary >> 2 | LEAF), \
            (data_slot, canary >> 2 | 1):
        other.begin("op_flip", slot, 0, stray, system.memory.read64(slot), count=FOREVER)
        faults = calls = 0
        while not 0 < faults < calls:
            for address in alias, alias + 4 * (board.ticker.source - source):
                result = probe.call("op_fresh_call", address, 2, code, count=3000)
                faults, calls = faults + result.traps, calls + result.calls
            assert calls < 3_000_000, "the two harts never met"
        other.end_loop()
        probe.call("op_fresh_call", alias, 3, code)
        assert probe.load(alias) == 3
    system.rt.assert_undisturbed()
