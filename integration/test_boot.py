# SPDX-License-Identifier: BSD-2-Clause
"""From a configuration to running partitions, or to a refusal."""

import re

import pytest

from harness import sbi
from harness.board import BOARDS, ICICLE, KIB, SIFIVE_U, VIRT, Range
from harness.config import RW, cells, cold_boot, settings
from harness.guests import LOAD_FAULT, STORE_FAULT, Probe
from harness.marks import on, on_every_board
from harness.system import (probe_partition, remainder_partition,
                            rt_partition)
from harness.tree import decompile, read_property


def words(value, size):
    return [int.from_bytes(value[at:at + size], "big")
            for at in range(0, len(value), size)]


def enabled(tree, path):
    return (read_property(tree, path, "reg") is not None
            and read_property(tree, path, "status") != b"disabled\0")


def advertised_ram(tree):
    ranges = []
    for node in re.findall(r"^\t(memory\S*) {", decompile(tree), re.M):
        reg = words(read_property(tree, f"/{node}", "reg"), 8)
        ranges += map(Range, reg[::2], reg[1::2])
    return ranges


@pytest.mark.parametrize(
    "board, kind", [*((board, "dynamic") for board in BOARDS), (VIRT, "jump")], ids=str)
def test_the_example_runs_and_is_reported(boot, board, kind):
    system = boot([remainder_partition(board), rt_partition(board)],
                  config=board.example.read_text(), kind=kind)
    system.find(r"^\[rt\] interrupts \d+, priority 5, canary intact")

    report = system.report("rt")
    assert re.search(rf"harts +{board.harts[-1]}\b", report)
    assert re.search(rf"RAM +0x0*{board.rt_ram.base:x}", report)
    assert re.search(rf"device +{board.ticker.path} +direct", report)
    assert re.search(rf"sources +{board.ticker.source}\b", report)
    assert re.search(rf"PMP +\d+ of {board.pmp_entries} entries", report)
    assert board.ticker.path not in system.report("linux")

    probe = system.probe
    tree = probe.tree()
    assert enabled(tree, board.console.path)
    assert not enabled(tree, board.ticker.path)
    ram = advertised_ram(tree)
    assert sum(area.size for area in ram) >= board.remainder_ram
    for area in ram:
        assert area.end <= board.rt_ram.base or area.base >= board.rt_ram.end
        probe.load(area.base)
        probe.load(area.end - 4)
    assert probe.access("sw", board.rt_ram.base).cause == STORE_FAULT
    system.rt.assert_undisturbed()


@on_every_board
def test_three_partitions_each_see_and_reach_only_their_own(boot, board):
    parts = [
        probe_partition(board, name="left"),
        probe_partition(board, name="right", harts=board.harts[2:3],
                        ram=board.guest_ram[0],
                        devices=board.spare_devices[1:2]),
        rt_partition(board)]
    system = boot(parts)
    for part in parts[:2]:
        probe = system.probes[part.harts[0]]
        probe.print("here")
        system.find(rf"^\[{part.name}\] here$")

        tree = probe.tree()
        assert part.ram.base < probe.mailbox["argument"] < part.ram.end
        assert advertised_ram(tree) == [part.ram]
        contexts = words(read_property(tree, board.plic.path,
                                       "interrupts-extended"), 4)[1::2]
        own = [board.plic.s_context[hart] for hart in part.harts]
        assert contexts == [9 if context in own else 0xFFFFFFFF
                            for context in range(board.plic.contexts)]

        for other in parts:
            mine = other is part
            device = other.devices[0]
            assert enabled(tree, device.path) == mine
            assert enabled(tree, board.cpu_path(other.harts[0])) == mine
            for address in other.ram.base, device.window.base:
                assert probe.access("lw", address).cause == (
                    0 if mine else LOAD_FAULT)
    system.rt.assert_undisturbed()


def boot_with_stray_payload(boot, board, build, cold_hart, **options):
    """The third hart with S-mode is in no partition; the default payload is loaded."""
    system = boot([probe_partition(board), rt_partition(board)],
                  cold_boot(board, cold_hart), kernel=build.guest("probe"),
                  **options)
    return system, Probe(system, build.guest("probe"), board.payload,
                         board.harts[2])


@on_every_board
def test_the_cold_boot_hart_makes_no_difference(boot, board, build):
    outcomes = set()
    for hart in board.harts:
        system, stray = boot_with_stray_payload(boot, board, build, hart)
        system.find(rf"^Boot HART ID +: {hart}$")
        system.rt.assert_undisturbed()
        # Naming a hart as the one to boot may give its node a phandle, and each boot has its seed.
        tree = re.sub(r".*(cold-boot-harts|phandle =|rng-seed).*\n", "",
                      decompile(system.probe.tree()))
        outcomes.add((system.probe.mailbox["argument"], tree,
                      system.report("probe"), system.report("rt")))
        assert not system.probes[board.harts[1]].mailbox["starts"]
        assert system.in_firmware(stray.hart)
        assert not stray.mailbox["starts"]
        for monitor in board.monitor_harts:
            assert system.in_firmware(monitor)
    assert len(outcomes) == 1


@on(SIFIVE_U, ICICLE)
def test_a_cold_boot_left_to_the_monitor_hart_is_refused(boot, board):
    parts = [probe_partition(board), rt_partition(board)]
    errors = boot(parts, cold_boot(board, board.monitor_harts[0]), wait=False).refusal()
    assert any(": cold-boot-harts: " in error for error in errors)


@on(SIFIVE_U, ICICLE)
def test_a_partition_on_the_monitor_hart_is_refused(boot, board):
    parts = [probe_partition(board), rt_partition(board, harts=board.monitor_harts)]
    assert any("/rt: possible-harts: " in error for error in boot(parts, wait=False).refusal())


def test_stock_runs_a_payload_on_a_hart_in_no_domain(boot, board, build):
    system, stray = boot_with_stray_payload(boot, board, build, board.harts[2],
                                            stock=True)
    assert stray.access("lw", system.rt.canary).traps == 0


def test_entry_properties_are_obeyed(boot, board):
    first, second = board.harts[:2]
    part = probe_partition(board, harts=[second, first], properties=f"""
        boot-hart = <&{{{board.cpu_path(second)}}}>;
        next-arg1 = {cells(0x1234_5678_9ABC)};""")
    system = boot([part, rt_partition(board)], cold_boot(board, first))
    assert system.probes[second].mailbox["argument"] == 0x1234_5678_9ABC
    assert not system.probes[first].mailbox["starts"]


def test_the_papers_form_of_the_binding_works(boot, board):
    system = boot([
        part(board, rights=0x7, properties=f"""
            boot-hart = <&{{{board.cpu_path(part(board).harts[0])}}}>;
            next-addr = {cells(part(board).ram.base)}; next-mode = <1>;""")
        for part in (probe_partition, rt_partition)])
    assert "opensbi-domain =" not in decompile(system.tree)
    assert system.probe.access("sw", system.rt.canary).cause == STORE_FAULT
    system.rt.assert_undisturbed()


def test_no_configuration_behaves_as_stock(boot, board):
    def observe(stock):
        part = remainder_partition(board, harts=board.harts)
        system = boot([part], cold_boot(board, board.harts[0]), config="",
                      stock=stock)
        probe = system.probe
        probe.start(system.probes[board.harts[-1]])
        probe.print("untagged")
        system.find("^untagged$")
        assert "hspv:" not in system.output
        priority = board.plic.priority(board.ticker.source)
        probe.store(priority, 3)
        return {
            "priority": probe.load(priority),
            "faults": [probe.access("lw", area.base).cause for area in (
                board.firmware, board.clint, board.rt_ram,
                board.ticker.window)],
            "extensions": [probe.ecall(sbi.PROBE_EXTENSION, extension).a1
                           for extension in sbi.EXTENSIONS],
            # The firmware's own size differs, and QEMU's seed is random.
            "tree": re.sub(r"(?s)\t+(mmode_resv.*?};|rng-seed.*?;)\n+", "",
                           decompile(probe.tree()))}

    assert observe(stock=False) == observe(stock=True)


def misaligned(board):
    """Source that moves the probe's second region off its alignment."""
    base = board.guest_ram[0].base
    part = probe_partition(board, regions=[(Range(base, 64 * KIB), RW)])
    return ([part, rt_partition(board)],
            f"&probe_1 {{ base = {cells(base + 32 * KIB)}; }};")


def overlapping(board):
    part = probe_partition(board, regions=[(board.rt_ram, RW)])
    return [part, rt_partition(board)], ""


def without_ram(board):
    part = probe_partition(board, regions=[(board.unbacked, RW)])
    return [part, rt_partition(board)], ""


@pytest.mark.parametrize("mistake", [misaligned, overlapping, without_ram])
def test_an_unsound_region_is_refused(boot, board, mistake):
    errors = boot(*mistake(board), wait=False).refusal()
    assert any("probe" in error for error in errors)
    with pytest.raises(AssertionError, match="a guest was started"):
        boot(*mistake(board), wait=False, stock=True).refusal()


@on(ICICLE)
def test_a_region_on_an_alias_of_the_neighbours_ram_is_refused(boot, board):
    alias = board.aliases(board.rt_ram)[0]
    parts = [probe_partition(board, regions=[(alias, RW)]), rt_partition(board)]
    assert any("probe" in error for error in boot(parts, wait=False).refusal())

    system = boot(parts, cold_boot(board, board.harts[0]), stock=True)
    system.probe.store(system.rt.canary - board.rt_ram.base + alias.base, 0)
    system.wait_until(lambda: system.rt.status["canary_damaged"], "rt to see the damage")


def test_every_error_is_printed_and_nothing_starts(boot, board):
    parts, source = misaligned(board)
    source += settings("hspv,pmp-entrees = <8>;")
    source += "&rt { next-mode = <3>; };"
    errors = boot(parts, source, wait=False).refusal()
    for place in ("/probe_1: base: ", "/rt: next-mode: ",
                  "/opensbi-domains: hspv,pmp-entrees: "):
        assert any(place in error for error in errors), place
    for error in errors:
        assert re.fullmatch(r"/\S*: \S+: .+; .+ \[\S+\]", error)
