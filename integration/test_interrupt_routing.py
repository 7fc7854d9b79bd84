# SPDX-License-Identifier: BSD-2-Clause
"""The firmware's own interrupts arrive while a partition's harts keep sending each other fences.

On a hart with Smaia, OpenSBI's handler of such a fence would take them too.
"""

import pytest

from harness import sbi
from harness.board import CLINT_TIMER, PCI_HOST, VIRT_IOMMU_MAX, VIRT_MAX
from harness.build import firmware_symbol
from harness.control import Control
from harness.edu import Edu, edu_card
from harness.events import FIRST_NMI, UART_LINES, Listener
from harness.guests import FOREVER
from harness.marks import on
from harness.system import probe_partition, rt_partition

PLAIN_FENCE = (sbi.RFENCE, 4)  # hfence.gvma has no fast path, so OpenSBI serves it


def fence_without_end(sender, target):
    target.mailbox["nap"] = 0
    target.start(sender)
    sender.begin_ecall(PLAIN_FENCE, 1, target.hart, count=FOREVER)
    sender.machine.wait_until(lambda: sender.mailbox["calls"], "the first fence")


def during_a_fence(system, build, address, value, width=4):
    """Writes a register while the target is about to serve an IPI."""
    with system.debugger() as debugger:
        debugger.run_to(system.board.firmware.base + firmware_symbol(build, "sbi_ipi_process"))
        debugger.write(address, value.to_bytes(width, "little"))


@on(VIRT_MAX)
@pytest.mark.parametrize("build", ["1.8.1"], indirect=True)
def test_an_nmi_is_delivered(boot, board, build):
    line = UART_LINES[board.machine]
    system = boot([probe_partition(board, devices=[line.device], properties=(
        f"hspv,nmi-devices = <&{{{line.device.path}}}>;")), rt_partition(board)])
    system.rt.silence()  # each character that rt prints would raise the NMI's line again
    target, sender = system.probes.values()
    listener = Listener(target, FIRST_NMI, line).listen()
    fence_without_end(sender, target)
    for count in range(1, 6):
        during_a_fence(system, build, line.address, line.on, line.width)
        system.wait_until(lambda: listener["count"] == count or "halted" in system.output,
                          "the NMI")
        assert "halted" not in system.output


@on(VIRT_MAX)
def test_the_watchdog_still_bites(boot, board, build):
    system = boot([probe_partition(board, properties="hspv,watchdog-ms = <4000>;"),
                   rt_partition(board)])
    target, sender = system.probes.values()
    Control(target, 0)["WATCHDOG"] = 1
    fence_without_end(sender, target)
    # The timer of the boot hart goes off early, and must be set again.
    during_a_fence(system, build, board.clint.base + CLINT_TIMER + 8 * target.hart + 4, 0)
    system.find(r"^\[hspv\] probe: halted \(watchdog\)$")


@on(VIRT_IOMMU_MAX)
def test_stray_dma_halts_its_owner_and_not_the_hart_that_serves_it(boot, board):
    system = boot([probe_partition(board, name="innocent", remainder=True, devices=[],
                                   properties=f"next-addr = <0 {board.guest_ram[-1].base:#x}>;"),
                   probe_partition(board, name="culprit", harts=[2], ram=board.guest_ram[0],
                                   devices=[PCI_HOST]),
                   rt_partition(board)], arguments=edu_card(1))
    first, second, culprit = system.probes.values()
    card = Edu(system, 1, culprit)
    first.start(second)
    for sender, target in (first, second), (second, first):
        sender.begin_ecall(PLAIN_FENCE, 1, target.hart, count=FOREVER)
    card.write(system.rt.canary)
    assert system.find(r"^\[hspv\] (\w+): halted \((.*)\)$").groups() == ("culprit", "stray DMA")
    assert first.end_loop().error == second.end_loop().error == sbi.SUCCESS
    system.rt.assert_undisturbed()
