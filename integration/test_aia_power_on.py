# SPDX-License-Identifier: BSD-2-Clause
"""Nothing that a reset, a boot loader or a guest's last life leaves in the AIA reaches a guest."""

import pytest

from harness import sbi
from harness.board import AIA_BOARDS, PAGE, VIRT, VIRT_APLIC, VIRT_IMSIC, VIRT_IMSIC_GUESTS
from harness.interrupts import (DELIVERY, ENABLED, FILE_REGISTERS, PRIORITIES, THRESHOLD,
                                claim, is_interrupted, listen, machine_nodes_reserved, read_file,
                                read_idc)
from harness.marks import on
from harness.system import probe_partition, rt_partition
from test_restart import restartable, wait_for_status

DEVICES = VIRT.spare_devices[:4]  # the dirt differs from source to source
ONES = (1 << 64) - 1
IPI_IDENTITY = 1
GUEST_FILE = 0x3F << 12  # in hstatus
on_the_default_release = pytest.mark.parametrize("build", ["1.8.1"], indirect=True)


def guest_files(aia):
    """With 0 for the supervisor's own."""
    return range(aia.file_size // PAGE)


@on(VIRT_IMSIC_GUESTS, VIRT_APLIC)
@on_the_default_release
def test_the_firmware_is_handed_a_dirty_aia(boot, board):
    system = boot([probe_partition(board), rt_partition(board)], arguments=["-S"], wait=False)
    aia = board.aia
    with system.wait_for_debugger() as debugger:
        debugger.run_to(board.firmware.base)
        hart = next(hart for hart in board.harts if debugger.pc(hart) == board.firmware.base)
        for domain in aia, aia.machine:
            for bits in aia.SETIP, aia.SETIE:
                # All but those that are delegated.
                assert debugger.read32(domain.word(bits, 32)).bit_count() > 20
            assert aia.files or all(read_idc(debugger, domain, hart))
        if aia.files:
            assert read_file(debugger, hart, "m").keys() >= {*FILE_REGISTERS} - {DELIVERY}
            assert read_file(debugger, hart, registers=PRIORITIES)
            for guest in guest_files(aia):
                assert read_file(debugger, hart, guest=guest).keys() == {*FILE_REGISTERS}


def assert_sources_are_clean(system):
    aia, probe = system.board.aia, system.probe
    assert not probe.load(aia.at(aia.DOMAINCFG)) & aia.ENABLED
    for first in aia.sourcecfg(1), aia.at(aia.SETIP), aia.at(aia.SETIE), aia.at(aia.GENMSI):
        assert probe.access("lwu", first, count=8).any_a1 == 0
    ticker = system.board.ticker.source
    with system.debugger() as debugger:
        for source in range(1, aia.sources):
            assert debugger.read32(aia.sourcecfg(source)) == aia.HIGH * (source == ticker)
            owned = source in (ticker, *(device.source for device in DEVICES))
            assert debugger.read32(aia.machine.sourcecfg(source)) == aia.DELEGATED * owned
        for first in range(0, aia.sources, 32):
            for bits in aia.SETIP, aia.SETIE:
                assert not debugger.read32(aia.word(bits, first)) & ~(1 << ticker >> first)


def assert_hart_is_clean(probe):
    aia, hart = probe.machine.board.aia, probe.hart
    with probe.machine.debugger() as debugger:
        if not aia.files:
            assert read_idc(debugger, aia, hart) == [0, 0, 0]
            assert read_idc(debugger, aia.machine, hart) == [1, 0, 0]
            return
        assert read_file(debugger, hart, "m", registers=(
            DELIVERY, THRESHOLD, *range(ENABLED, ENABLED + 8, 2))) == {
                DELIVERY: 1, ENABLED: 1 << IPI_IDENTITY}
        assert not read_file(debugger, hart, registers=PRIORITIES)
        for guest in guest_files(aia):
            assert not read_file(debugger, hart, guest=guest), guest
        assert debugger.csr(hart, "siselect") == 0
        if aia.file_size > PAGE:
            assert not debugger.csr(hart, "hstatus") & GUEST_FILE
            assert debugger.csr(hart, "vsiselect") == debugger.csr(hart, "hgeie") == 0


def soil(probe, devices):
    """Takes an interrupt of each device, and leaves another pending."""
    aia = probe.machine.board.aia
    for device in devices:
        listen(probe, device.source, aia.DETACHED)
        probe.store(aia.at(aia.SETIP + aia.NUMBER), device.source)
        assert [claim(probe), claim(probe)] == [device.source, 0]
    for device in devices:
        probe.store(aia.at(aia.SETIP + aia.NUMBER), device.source)
    probe.store(aia.at(aia.CLRIE + aia.NUMBER), devices[0].source)
    probe.store(aia.at(aia.SETIP + aia.NUMBER), devices[0].source)
    if aia.files:
        probe.store(aia.at(aia.GENMSI), aia.aim(probe.hart, 9))
        values = {**dict.fromkeys(FILE_REGISTERS, ONES), DELIVERY: 1, THRESHOLD: 200}
        for guest in guest_files(aia):
            for register, value in values.items():
                assert not probe.call("op_write_file", register, value, guest).traps
        assert not probe.call("op_write_file", PRIORITIES[0], ONES, count=8, stride=2).traps
    else:
        probe.store(aia.idc(probe.hart, aia.FORCE), 1)
        probe.store(aia.idc(probe.hart, aia.THRESHOLD), 5)
    assert is_interrupted(probe)


@pytest.mark.parametrize("board, build, reserved", [
    (VIRT_IMSIC, "1.8.1", False), (VIRT_IMSIC, "1.8.1", True), (VIRT_IMSIC, "1.6", True),
    (VIRT_IMSIC_GUESTS, "1.8.1", False), (VIRT_IMSIC_GUESTS, "1.6", False),
    (VIRT_APLIC, "1.8.1", False), (VIRT_APLIC, "1.8.1", True), (VIRT_APLIC, "1.6", True)],
    ids=["msi", "msi-reserved", "msi-reserved-1.6", "guest-files", "guest-files-1.6",
         "direct", "direct-reserved", "direct-reserved-1.6"], indirect=["build"])
def test_each_life_starts_with_a_clean_aia(boot, board, reserved):
    # With the property it may have detached sources, which need no device to raise them.
    part = restartable(board, devices=DEVICES, properties="hspv,private-setipnum;")
    system = boot([part, rt_partition(board)], machine_nodes_reserved(board.aia) * reserved)
    first, second = system.probes.values()
    for life in range(2):
        if life:
            soil(first, DEVICES[:2])
            soil(second, DEVICES[2:])
            first.reboot()
        assert_hart_is_clean(first)
        first.start(second)
        assert_hart_is_clean(second)
        assert_sources_are_clean(system)
        assert not is_interrupted(first) and not is_interrupted(second)
        system.rt.assert_undisturbed()


@on(*AIA_BOARDS)
@on_the_default_release
def test_an_interrupt_waits_for_a_hart_that_has_stopped_within_a_life(boot, board):
    system = boot([probe_partition(board, properties="hspv,private-setipnum;")])
    first, second = system.probes.values()
    aia, source = board.aia, system.partitions[0].devices[0].source
    first.start(second)
    listen(second, source, aia.DETACHED)
    second.begin_ecall(sbi.HART_STOP)
    wait_for_status(first, second.hart, sbi.HART_STOPPED)
    first.store(aia.at(aia.SETIP + aia.NUMBER), source)
    first.start(second)
    assert [claim(first), claim(second)] == [0, source]
