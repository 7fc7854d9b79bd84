# SPDX-License-Identifier: BSD-2-Clause
"""Devices that take turns in spare PMP entries. QEMU's log counts the traps."""

import re

import pytest

from harness import sbi
from harness.board import KIB, MIB, PAGE, SPARE_HOLE, VIRT, Device, Range
from harness.config import pmp_limits
from harness.guests import LOAD_FAULT, POISON, STORE_FAULT
from harness.system import probe_partition, rt_partition

# The probe's RAM, its PLIC context page and the enable words.
PINNED = 3
SOFTWARE = 1 << 1  # in sie
# Devices that are RAM which the tree does not list, so that every kind of access works on them.
BASE = VIRT.ram[0].end - 16 * MIB
A, B, C, FOREIGN = (Device(f"/store@{base:x}", Range(base, PAGE))
                    for base in (BASE, BASE + MIB, BASE + 2 * MIB, BASE + 2 * MIB + PAGE))
OWN_HALF, FOREIGN_HALF = (Device(f"/store@{base:x}", Range(base, PAGE // 2))
                          for base in (BASE + PAGE, BASE + PAGE + PAGE // 2))
VIRTIO = VIRT.spare_devices[0]
STORES = A, B, C, FOREIGN, OWN_HALF, FOREIGN_HALF
SOURCE = f"&{{/memory@80000000}} {{ reg = <0 0x80000000 0 {BASE - VIRT.ram[0].base}>; }};"
SOURCE += "".join(
    f"/ {{ {each.path[1:]} {{ reg = <0 {each.window.base} 0 {each.window.size}>; }}; }};"
    for each in STORES)


@pytest.fixture
def start(boot):
    def start(slots, cpu_options="", source="", **changes):
        """The first slot starts with VIRTIO, and the second with A."""
        part = probe_partition(VIRT, devices=[VIRTIO, A, B, C, OWN_HALF], **changes)
        rt = rt_partition(VIRT, devices=[VIRT.ticker, FOREIGN, FOREIGN_HALF])
        return boot([part, rt], pmp_limits(PINNED + slots) + SOURCE + source,
                    cpu_options=cpu_options, log_traps=True)
    return start


def faults(system, probe, action):
    """How many access faults the hart takes to the firmware during `action`."""
    mark = system.traps.mark()
    action()
    return sum(not trap.interrupt and trap.cause in (LOAD_FAULT, STORE_FAULT)
               for trap in system.traps.since(mark, probe.hart))


def run(system, device, form="lw", count=50, probe=None):
    """The faults that a run of accesses costs. The guest sees none of them."""
    probe = probe or system.probe

    def access():
        assert not probe.access(form, device.window.base, count=count, stride=8).traps
    return faults(system, probe, access)


def test_a_run_of_accesses_of_any_kind_costs_one_trap(start):
    system = start(1, "v=true")
    report = system.report("probe")
    assert f"{B.path} cached" in report and "slots 1, for 4 blocks" in report
    system.probe.call("op_enable_units")
    for form in "lb", "c_lw", "ld", "sd", "amoswap", "lr", "flw", "vle", "vse":
        assert (run(system, B, form), run(system, C, form)) == (1, 1), form

    system.memory.write64(A.window.base, 0x1234)
    result = system.probe.access("amoswap", A.window.base, 0x5678)
    assert (result.traps, result.a1, system.memory.read64(A.window.base)) == (0, 0x1234, 0x5678)
    system.rt.assert_undisturbed()


def test_two_slots_hold_two_devices_and_each_hart_has_its_own(start):
    system = start(2)
    second = system.probes[VIRT.harts[1]]
    system.probe.start(second)
    assert [run(system, device) for device in (B, C) * 3] == [1, 1, 0, 0, 0, 0]
    assert [run(system, device, probe=second) for device in (A, B, B)] == [0, 1, 0]
    assert [run(system, device) for device in (B, C)] == [0, 0]


def test_no_slot_opens_what_is_foreign_or_shares_a_granule(start):
    system = start(1)
    probe = system.probe
    assert f"{OWN_HALF.path} mediated" in system.report("probe")
    for loaded in A, B, C:
        assert run(system, loaded) == 1
        for address in FOREIGN.window.base, FOREIGN_HALF.window.base, B.window.end:
            assert probe.access("lw", address).cause == LOAD_FAULT
            assert probe.access("amoswap", address).traps == 1
            assert probe.access("sw", address).cause == STORE_FAULT
            assert system.memory.read64(address) != POISON & 0xFFFF_FFFF
        assert run(system, OWN_HALF, count=5) == 5
        assert probe.access("amoswap", OWN_HALF.window.base).traps == 1
        assert run(system, loaded) == 0
    system.rt.assert_undisturbed()


def test_a_bus_error_reaches_the_guest(start):
    system = start(1)
    hole = VIRTIO.window.base + SPARE_HOLE
    assert run(system, A) == 1
    for _ in "missing", "loaded":
        result = system.probe.access("lw", hole)
        assert (result.traps, result.cause, result.tval, result.a1) == (1, LOAD_FAULT, hole, POISON)


@pytest.mark.parametrize("slots", [1, 2])
def test_an_access_astride_two_blocks_ends(start, slots):
    """B grows to a block of two pages and one of a page."""
    system = start(slots, source=f"&{{{B.path}}} {{ reg = <0 {B.window.base} 0 {3 * PAGE}>; }};")
    probe, edge = system.probe, B.window.base + 2 * PAGE
    probe.call("op_enable_units")
    for form, cause in ("ld", LOAD_FAULT), ("sd", STORE_FAULT), ("flw", LOAD_FAULT):
        for loaded in C.window.base, edge - 8, edge:
            probe.load(loaded)
            assert probe.access(form, edge - 2).cause in ([cause] if slots == 1 else [0, cause])
    for address in [edge - 4, edge] * 2:
        assert not probe.access("flw", address).traps


def test_a_direct_device_is_never_evicted(start):
    system = start(2, properties=f"hspv,direct-devices = <&{{{C.path}}}>;")
    assert [run(system, device) for device in (A, C, B, C, A, C)] == [1, 0, 1, 0, 1, 0]


def test_a_partition_that_opts_out_is_mediated(start):
    system = start(2, properties="hspv,fixed-pmp;")
    report = system.report("probe")
    assert f"{B.path} mediated" in report and not re.search("cached|slots", report)
    assert [run(system, device, count=5) for device in (B, A, B)] == [5, 0, 5]


def test_the_slots_are_as_planned_after_a_restart_and_a_hotplug(start):
    system = start(2, image=Range(VIRT.guest_ram[0].base, 16 * KIB))
    first, second = system.probes.values()

    def has_stopped():
        return first.ecall(sbi.HART_STATUS, second.hart).a1 == sbi.HART_STOPPED

    for _ in range(2):
        first.start(second)
        for probe in first, second:
            assert [run(system, device, probe=probe) for device in (A, B, C)] == [0, 1, 1]
        second.begin("stop_hart")
        system.wait_until(has_stopped, "the second hart to stop")
        first.start(second)
        assert [run(system, device, probe=second) for device in (A, C, B)] == [0, 1, 1]
        first.reboot()


@pytest.mark.parametrize("kind, misses", [
    (sbi.RETENTIVE, [0, 0, 1]), (sbi.NON_RETENTIVE, [1, 1, 1])], ids=["retentive", "non-retentive"])
def test_the_slots_are_right_after_a_suspend(start, kind, misses):
    system = start(2)
    probe = system.probe
    assert [run(system, device) for device in (B, C)] == [1, 1]
    # With an interrupt of its own pending, the hart wakes at once.
    probe.mailbox["nap"] = 0
    probe.ecall(sbi.SEND_IPI, 1, probe.hart)
    probe.call("op_set_sie", SOFTWARE)
    probe.begin_ecall(sbi.HART_SUSPEND, kind, probe.symbols["start_secondary"])
    if kind == sbi.RETENTIVE:
        assert probe.finish().error == sbi.SUCCESS
    else:
        probe.wait_for_start(2)
    assert [run(system, device) for device in (B, C, A)] == misses
