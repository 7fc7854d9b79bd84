# SPDX-License-Identifier: BSD-2-Clause
"""A SoC whose power controller turns harts off. power/controller.S is that controller."""

import struct

import pytest

from harness import sbi
from harness.board import KIB, PCI_HOST, VIRT_IOMMU, Range
from harness.build import RELEASES, Build, Firmware
from harness.config import cold_boot
from harness.edu import Edu, edu_card
from harness.guests import LOAD_FAULT, STORE_FAULT, Block
from harness.marks import on
from harness.system import probe_partition, remainder_partition, rt_partition

IMAGE = Range(0xA000_0000, 64 * KIB)
SOFTWARE_INTERRUPT = 0x2
REGISTERS = 0xA020_0000
NAMES = (
    "moment",  # when the cold boot adds the device
    "unwrapped",  # it does so behind the glue's back
    "dead",  # a mask of harts that cannot be turned on
    "locking",  # and of those that come up with a locked PMP entry that allows all
    "stops", "suspends", "starts",  # how often the controller was asked for each
    "off_at_reset",
    "power0", "power1", "power2", "power3")  # 0 while that hart is off
# Before the other harts begin to wait, when they are waiting, and after final_init.
MOMENTS = ("first", "before-planning", "last")
SECONDARY_HARTS = 0b1110


class WithController(Build):
    def firmware(self, kind="dynamic", stock=False):
        folder = self.root / RELEASES[self.release] / "firmware-power"
        return Firmware(folder / f"fw_{kind}.bin", False)


@pytest.fixture(params=list(RELEASES))
def build(request, build_dir):
    return WithController(build_dir, request.param)


@pytest.fixture
def start(boot, board, tmp_path):
    """Returns a system that may have yet to boot, and its controller's registers."""
    def start(partitions, moment="before-planning", off=SECONDARY_HARTS, *, dead=0, locking=0,
              unwrapped=False, **options):
        values = {"moment": MOMENTS.index(moment), "unwrapped": unwrapped, "dead": dead,
                  "locking": locking, "off_at_reset": off,
                  **{f"power{hart}": ~off >> hart & 1 for hart in board.harts}}
        file = tmp_path / "registers.bin"
        file.write_bytes(b"".join(struct.pack("<Q", values.get(name, 0)) for name in NAMES))
        system = boot(partitions, cold_boot(board, 0), images={REGISTERS: file}, wait=False,
                      **options)
        return system, Block(system, REGISTERS, NAMES)

    return start


def two_partitions(board, **changes):
    return [probe_partition(board, image=IMAGE, **changes), rt_partition(board)]


def assert_starts(system):
    assert system.find(r"^\[rt\] |^hspv: nothing is started|halted")[0] == "[rt] "
    system.wait_for_guests()


def assert_confined(probe):
    system = probe.machine
    assert probe.access("sw", system.rt.canary).cause == STORE_FAULT
    assert probe.access("lw", system.board.firmware.base).cause == LOAD_FAULT
    probe.store(system.board.plic.priority(system.board.ticker.source), 0)
    system.rt.assert_undisturbed()


def stop(probe, witness):
    probe.begin_ecall(sbi.HART_STOP)
    probe.machine.wait_until(
        lambda: witness.ecall(sbi.HART_STATUS, probe.hart).a1 == sbi.HART_STOPPED,
        f"hart {probe.hart} to stop")


def suspend_both_ways(probe):
    """A pending interrupt ends each suspend at once."""
    starts = probe.mailbox["starts"]
    probe.ecall(sbi.SEND_IPI, 1, probe.hart)
    probe.call("op_set_sie", SOFTWARE_INTERRUPT)
    assert probe.ecall(sbi.HART_SUSPEND, sbi.RETENTIVE).error == sbi.SUCCESS
    probe.begin_ecall(sbi.HART_SUSPEND, sbi.NON_RETENTIVE, probe.symbols["start_secondary"], 42)
    probe.wait_for_start(starts + 1)
    assert probe.mailbox["argument"] == 42


@pytest.mark.parametrize("off", [SECONDARY_HARTS, 0b0100], ids=["off", "awake"])
@pytest.mark.parametrize("moment", MOMENTS)
def test_harts_start_stop_suspend_and_restart_confined(start, board, moment, off):
    system, controller = start(two_partitions(board), moment, off)
    assert_starts(system)
    first, second = system.probes.values()
    starts = controller["starts"]

    for _ in range(2):
        first.start(second)
        assert_confined(second)
        suspend_both_ways(second)
        assert_confined(second)
        stop(first, second)
        second.start(first)
        assert_confined(first)
        second.reboot(first)
        assert_confined(first)
    assert [controller[name] for name in ("starts", "stops", "suspends")] == [starts, 0, 0]


def test_without_a_configuration_harts_lose_their_power_and_state(start, board):
    system, controller = start([remainder_partition(board, harts=board.harts)], config="",
                               dirty=False)
    first, second = system.probes[0], system.probes[1]

    def has_junk(probe):
        with system.debugger() as debugger:
            return debugger.csr(probe.hart, "senvcfg") != 0

    assert system.find(r"^Platform HSM Device +: (.*)\n")[1] == "fake"
    first.wait_for_start()
    assert not has_junk(first) and not controller["starts"]
    suspend_both_ways(first)
    assert has_junk(first)
    first.start(second)
    assert has_junk(second)
    stop(second, first)
    system.wait_until(lambda: controller["stops"], "the hart to lose its power")
    first.start(second)
    assert [controller[name] for name in ("starts", "stops", "suspends")] == [2, 1, 2]


@on(VIRT_IOMMU)
def test_a_parked_hart_that_was_off_serves_dma_violations(start, board):
    system, _ = start(two_partitions(board, harts=[0], devices=[PCI_HOST]), arguments=edu_card(1))
    assert_starts(system)
    assert system.find(r"DMA violations interrupt harts? (.*)\n")[1] == "1"
    Edu(system, 1, system.probe).write(system.rt.canary)
    system.find(r"^\[hspv\] probe: halted \(stray DMA\)$")
    system.rt.assert_undisturbed()


def test_a_hart_that_was_off_is_probed_before_planning(start, board):
    system, _ = start(two_partitions(board), locking=0b0010)
    (error,) = system.refusal()
    assert "cpu@1" in error and "locked PMP entry 15" in error


def test_one_that_comes_up_after_planning_with_a_locked_entry_runs_no_guest(start, board):
    system, _ = start(two_partitions(board), "last", locking=0b0010)
    assert_starts(system)
    first, second = system.probes.values()
    first.begin_ecall(sbi.HART_START, second.hart, second.symbols["start_secondary"])
    system.wait_until(lambda: second.mailbox["starts"] or "does not read back)" in system.output,
                      "the hart to start or fail")
    assert not second.mailbox["starts"]
    assert "[hspv] probe: halted (a hart's PMP does not read back)" in system.output
    system.rt.assert_undisturbed()


def test_a_hart_that_stays_off_cannot_be_started(start, board):
    system, _ = start(two_partitions(board), dead=0b0010)
    assert_starts(system)
    first, second = system.probes.values()
    assert first.ecall(sbi.HART_START, second.hart, second.symbols["start_secondary"]).error
    assert first.ecall(sbi.HART_STATUS, second.hart).a1 == sbi.HART_STOPPED
    first.reboot()
    assert_confined(first)


def test_a_controller_that_the_glue_does_not_hold_back_is_refused(start, board):
    system, controller = start(two_partitions(board), "last", off=0, unwrapped=True)
    system.wait_until(lambda: "nothing is started" in system.output
                      or controller["stops"] and not controller["power0"],
                      "a refusal, or the cold-boot hart to be turned off")
    assert controller["power0"]
    (error,) = system.refusal()
    assert "turns stopped harts off" in error
