# SPDX-License-Identifier: BSD-2-Clause
"""Debian's Linux with its stock AIA drivers, on the examples that are written for virt's PLIC.

A boot is dear, so each one varies several things, and all tests share it in the order given.
"""

import hashlib
import itertools
import random
import re
from dataclasses import dataclass

import pytest

from harness.board import EXAMPLES, MIB, VIRT_APLIC, VIRT_IMSIC, Board, with_iommu
from harness.build import Build
from harness.config import cold_boot, pmp_limits
from harness.linux import (FLOOD, LINUX_ADDRESS, RT_ADDRESS, SYS_CPU, ManagingLinux, bring_online,
                           start_network, take_offline)

RING = EXAMPLES / "qemu-virt-ring.dtsi"
CPUS = range(3)
SEGMENTATION_FAULT = 128 + 11
DISK = random.Random(0).randbytes(4 * MIB)


@dataclass(frozen=True)
class Variant:
    board: Board
    release: str
    entries: int  # 8 comes with a granule of 4 KiB
    cold_hart: int

    @property
    def ports(self):
        """The harness's PCI card, and the link. With an IMSIC, Linux finds the card first."""
        return ("ttyS0", "ttyS2") if self.board.aia.files else ("ttyS2", "ttyS1")

    def __str__(self):
        return f"{self.board}-{self.release}-pmp{self.entries}"


VARIANTS = [
    Variant(with_iommu(VIRT_IMSIC), "1.8.1", 16, 0),
    Variant(VIRT_IMSIC, "1.6", 8, 3),
    Variant(VIRT_APLIC, "1.6", 16, 2),
    Variant(VIRT_APLIC, "1.8.1", 8, 1),
]


@pytest.fixture(scope="module", params=VARIANTS, ids=str)
def variant(request):
    return request.param


@pytest.fixture(scope="module")
def board(variant):
    return variant.board


@pytest.fixture(scope="module")
def booted(variant, board, build_dir, tmp_path_factory):
    disk = tmp_path_factory.mktemp("disk") / "disk"
    disk.write_bytes(DISK)
    card = ["-drive", f"file={disk},format=raw,if=none,id=disk", "-device",
            "virtio-blk-pci,drive=disk,addr=4,disable-legacy=on,iommu_platform=on"]
    # With 8 entries, the ring's region would take the one for the setipnum page.
    source = cold_boot(board, variant.cold_hart) + (
        RING.read_text() if variant.entries == board.pmp_entries else pmp_limits(variant.entries))
    with ManagingLinux(Build(build_dir, variant.release), source, board=board, arguments=card,
                       terminal=variant.ports[0], more_bootargs="iomem=relaxed", log_traps=True,
                       lifetime=600) as machine:
        machine.rt.wait_for_interrupts()
        machine.rt.silence()
        machine.quiet_since = machine.traps.mark()
        machine.wait_for_shell()
        yield machine


@pytest.fixture
def linux(booted):
    """rt sets its next alarm only in an interrupt, so one that is lost stops it for good."""
    yield booted
    print(booted.transcript())
    booted.rt.assert_undisturbed()


def assert_rt_stayed_out_of_the_firmware(linux, variant):
    """But for its own claims, where its IDC shares a granule."""
    aia, hart = variant.board.aia, variant.board.harts[-1]
    claim = aia.idc(hart, aia.CLAIM) if variant.entries == 8 and not aia.files else None
    traps = linux.traps.since(linux.quiet_since, hart)
    assert any(trap.device_interrupt for trap in traps)
    assert not [trap for trap in traps if trap.enters_firmware and trap.tval != claim]


def test_linux_probes_the_aplic_and_the_neighbour_notices_nothing(linux, variant, board):
    assert linux.run("nproc") == "3"
    assert ("APLIC-MSI" if board.aia.files else "APLIC-DIRECT") in linux.run(
        f"grep {variant.ports[0]} /proc/interrupts")
    assert not linux.run("dmesg -r | grep '^<[0-4]>' | grep -iE 'aplic|imsic|irq' || true")
    assert re.findall(r"^hspv:   PMP \d+ of (\d+) entries", linux.output,
                      re.MULTILINE) == [str(variant.entries)] * 2
    assert ": denied " not in linux.output
    assert_rt_stayed_out_of_the_firmware(linux, variant)


def test_the_boot_report_tells_of_the_setipnum_page(linux, board):
    assert f"APLIC in {'MSI' if board.aia.files else 'direct'} mode" in linux.output
    told = re.search(r"warning: .*linux can repeat an interrupt of rt", linux.output)
    assert bool(told) == bool(board.aia.files)


def test_linux_reboots_and_the_neighbour_notices_nothing(linux, variant):
    linux.reboot(at_once=True)
    assert linux.run("nproc") == "3"
    assert_rt_stayed_out_of_the_firmware(linux, variant)


def test_a_pci_card_interrupts_by_msi_where_there_is_an_imsic(linux, board):
    linux.run("insmod /virtio_blk.ko*")
    assert linux.run("md5sum </dev/vda").split()[0] == hashlib.md5(DISK).hexdigest()
    lines = linux.run("grep virtio /proc/interrupts")
    assert ("PCI-MSIX" in lines) == bool(board.aia.files)
    assert sum(int(count) for line in lines.splitlines() for count in line.split()[1:4])
    assert "stray DMA" not in linux.output


def test_interrupts_cost_no_trap_unless_the_idc_shares_a_granule(linux, variant, board):
    def flooded():
        linux.run(FLOOD)
        traps = [trap for trap in linux.traps.since(mark) if trap.hart != board.harts[-1]]
        return traps if sum(trap.device_interrupt for trap in traps) >= 1000 else None

    linux.run(f"echo 0 | tee {SYS_CPU}/cpu[12]/online")
    mark = linux.traps.mark()
    traps = linux.wait_until(flooded, "1000 interrupts")
    linux.run(" && ".join(bring_online(cpu) for cpu in CPUS[1:]))

    faults = [trap for trap in traps if trap.name.startswith("fault_")]
    if variant.entries == 8 and not board.aia.files:
        claims = {board.aia.idc(hart, board.aia.CLAIM) % 0x1000 for hart in board.harts[:-1]}
        assert sum(trap.tval % 0x1000 in claims for trap in faults) >= 1000
    elif variant.entries == 16:
        assert not faults
        runs = itertools.groupby(traps, key=lambda trap: trap.enters_firmware)
        assert max(sum(trap.device_interrupt for trap in run) for _, run in runs) >= 200
    else:  # only a miss in the cache of devices
        assert len(faults) < 100


def test_ipis_reach_every_cpu_and_with_an_imsic_need_no_firmware(linux, board):
    name = "Function call interrupts"
    before, mark = linux.interrupts(name)[1], linux.traps.mark()
    for cpu in CPUS:
        # This switch patches kernel code, and so calls on every other CPU.
        linux.run(f"taskset -c {cpu} sysctl -w kernel.sched_schedstats={(cpu + 1) % 2}")
    assert all(now > then for now, then in zip(linux.interrupts(name)[1], before))
    entered = {trap.name for trap in linux.traps.since(mark)
               if trap.enters_firmware and trap.hart != board.harts[-1]}
    assert bool(entered & {"supervisor_ecall", "m_software", "m_external"}) != bool(board.aia.files)


def test_a_busy_interrupt_follows_its_affinity_and_survives_hotplug(linux, variant):
    name, _ = variant.ports
    number, _ = linux.interrupts(name)
    affinity = f"/proc/irq/{number}/smp_affinity"
    linux.run(f"(until [ -e /tmp/moved ]; do {FLOOD}; done) & "
              f"for round in $(seq 20); do for mask in 1 2 4; do echo $mask >{affinity}; "
              "done; done; touch /tmp/moved; wait; rm /tmp/moved")
    for cpu in CPUS:
        linux.run(f"echo {1 << cpu} >{affinity}")
        before = linux.interrupts(name)[1]
        assert linux.interrupts(name)[1][cpu] > before[cpu]
        linux.run(take_offline(cpu))
        assert linux.run(f"{bring_online(cpu)} && taskset -c {cpu} cat {SYS_CPU}/online") == "0-2"


def test_the_channels_work_before_and_after_the_neighbour_restarts(linux, variant):
    _, link = variant.ports
    ring = re.search(r"(ring-client 0x.*) hello", RING.read_text())[1]
    linux.run(start_network(LINUX_ADDRESS))
    for text, pings in ("x" * 200, 200), ("again", 3):
        assert linux.run(linux.message(text, link)) == f"rt heard: {text}"
        linux.run("until grep -q 1 /sys/class/net/eth0/carrier; do usleep 20000; done")
        assert f"{pings} packets transmitted, {pings} packets received" in linux.run(
            f"ping -q -A -i 30 -c {pings} {RT_ADDRESS}")
        if variant.entries == 16:
            assert linux.run(f"{ring} {text}").endswith(text.upper())
        start = len(linux.output)
        linux.run("hspvctl stop rt && hspvctl start rt")
        linux.find(r"^\[rt\] interrupts 0,", start)


def test_linux_cannot_touch_the_neighbours_part_of_the_controller(linux, board):
    aia, source, hart = board.aia, board.ticker.source, board.harts[-1]
    for address, value in ((aia.sourcecfg(source), 0), (aia.target(source), aia.aim(0, 9)),
                           (aia.at(aia.CLRIE + aia.NUMBER), source),
                           (aia.idc(hart, aia.DELIVERY), 0)):
        linux.run(f"devmem {address:#x} 32 {value}")
        assert int(linux.run(f"devmem {address:#x}"), 16) == 0
    files = [aia.file(hart), aia.machine_files.base] if aia.files else []
    for address in aia.machine_window.base, *files:
        assert linux.attempt(f"devmem {address:#x} 32 1")[0] == SEGMENTATION_FAULT


def test_the_kernel_has_nothing_to_complain_of(linux):
    assert linux.run("cat /proc/sys/kernel/tainted") == "0"
