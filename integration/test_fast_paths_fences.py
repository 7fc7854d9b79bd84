# SPDX-License-Identifier: BSD-2-Clause
"""A remote fence returns only when each hart that it names has done it."""

import struct

from harness import sbi
from harness.board import PAGE
from harness.execution import Fences
from harness.guests import FOREVER
from harness.paging import AddressSpace
from harness.paths import (FENCES, MAX, SSTC, U54, U54_ON_1_6, Tally, agree, ecall, mask_of,
                           neighbour_partition, on_harts, paths_partition, run_steps, start_all)

ASID = 0x1234
NO_FUNCTION = 7
# From the page that has moved: the start and the size. A size of 0 or -1 means everything.
RANGES = [(0, PAGE), (PAGE - 1, 1), (-PAGE, 2 * PAGE), (-3 * PAGE, 8 * PAGE),
          (-PAGE << 18, PAGE << 19), (0, 0), (0, FOREVER)]


def has_done(hart, call):
    """Whether the hart's fences during the call add up to what it asks for, or more."""
    _, _, start, size, asid, _, function, _ = call.args
    fences = [fence for fence in call.fences if fence.hart == hart]
    if function == 0:
        return any(fence.of_instructions for fence in fences)
    addresses = {fence.address for fence in fences if not fence.of_instructions
                 and (fence.asid is None or (function, fence.asid) == (2, asid))}
    if None in addresses or size in (0, FOREVER):
        return None in addresses
    pages = {address // PAGE for address in addresses}
    return all(page in pages for page in range(start // PAGE, (start + size - 1) // PAGE + 1))


def make_windows(probes, movers):
    """Gives each of the `movers` a page to move. Returns the address of their list."""
    first = probes[0]
    space, table = AddressSpace(first, "sv39"), first.scratch + PAGE
    for probe in probes:
        window = 0, 0, 0
        if probe in movers:
            frames = probe.scratch + 2 * PAGE
            # QEMU's TLB has one place for all pages whose numbers end alike.
            address = space.map(space.upper(probe.hart) + PAGE * (0xB0 + probe.hart), frames)
            window = space.last_slot, address, frames
        first.machine.memory.write(table + 24 * probe.hart, struct.pack("<3Q", *window))
    for probe in probes:
        space.activate(probe, ASID)
    return table


def remap(probes, table, rounds, start, size, function):
    """Returns how often each hart read a page that had moved."""
    tallies = [Tally(probe) for probe in probes]
    for probe in probes:
        probe.begin("op_remap", mask_of(probes), table, rounds, probe.mailbox["nap"] // 4, start,
                    size, function, ASID)
    assert not any([probe.finish().traps for probe in probes])
    assert function == NO_FUNCTION or not any(tally["errors"] for tally in tallies)
    return [tally["stale"] for tally in tallies]


@on_harts(U54, SSTC)
def test_no_hart_reads_through_a_stale_translation(harts, build_dir):
    def script(system):
        probes = start_all(system)
        for movers in probes[:1], probes:
            table = make_windows(probes, movers)
            assert all(remap(probes, table, 4, 0, 0, NO_FUNCTION)), "the emulator keeps no TLB"
            for function in 1, 2:
                for start, size in (0, PAGE), (0, 0):
                    assert remap(probes, table, 4, start, size, function) == [0] * len(probes)
            for probe in probes:
                probe.call("op_set_satp", 0)

    agree(harts, build_dir, script, [paths_partition(harts.board)])


@on_harts(U54, U54_ON_1_6, MAX)
def test_a_fence_is_done_on_every_named_hart_before_it_returns(harts, build_dir):
    def script(system, log):
        probes = start_all(system)
        own, page = [probe.hart for probe in probes], 0xFFFF_FFC0_8000_0000
        masks = [(mask, own[0]) for mask in range(1, 1 << len(own))] + [(0, FOREVER)]
        steps = [ecall(fence, *mask, page, PAGE, ASID) for fence in FENCES for mask in masks]
        steps += [ecall(fence, 0b101, own[0], size and page + start, size, ASID)
                  for fence in FENCES[1:] for start, size in RANGES]
        assert run_steps(probes[0], steps) == [(sbi.SUCCESS, 0)] * len(steps)
        calls = log.take()
        assert len(calls) == len(steps)

        # Now every hart sends at once, each for a page of its own.
        table = make_windows(probes, probes)
        for function in 1, 2:
            assert remap(probes, table, 4, 0, PAGE, function) == [0] * len(probes)
        calls += log.take()
        assert len(calls) == len(steps) + 2 * 4 * len(probes)

        for call in calls:
            mask, base = call.args[:2]
            named = [hart for hart in own if base == FOREVER or mask << base >> hart & 1]
            assert named and [hart for hart in named if not has_done(hart, call)] == [], call
        for call in calls[:len(steps)]:
            mask, base = call.args[:2]
            for fence in call.fences:
                assert fence.hart in own and (base == FOREVER or mask << base >> fence.hart & 1)
        if harts.board is U54.board:  # An erratum of the FU540 forbids a fence by address.
            assert {fence.address for call in calls for fence in call.fences} == {None}

    agree(harts, build_dir, script,
          [paths_partition(harts.board), neighbour_partition(harts.board)], log=Fences)
