# SPDX-License-Identifier: BSD-2-Clause
"""A card's MSIs reach only its owner's interrupt files, and the AIA carries the IOMMU's reports."""

import pytest

from harness.board import AIA_BOARDS, PAGE, PCI_HOST, VIRT_IMSIC, VIRT_IMSIC_GUESTS, with_iommu
from harness.edu import Edu, edu_card
from harness.interrupts import PENDING, claim, machine_nodes_reserved, read_file
from harness.marks import on
from harness.system import probe_partition, remainder_partition
from harness.undisturbed import assert_rt_noticed_nothing, start_beside_rt
from test_dma import (assert_halted, assert_runs, lands, loaded_card, owner, replug, serving_harts,
                      unconfined)
from test_nmi import neighbour
from test_restart import restartable

IDENTITY = 9
MSI, DIRECT = map(with_iommu, AIA_BOARDS)
pytestmark = pytest.mark.parametrize("build", ["1.8.1"], indirect=True)


def start(boot, board, *partitions, source=""):
    return start_beside_rt(boot, board, *partitions, source=source, arguments=edu_card(1))


def has_arrived(system, hart, level="s", guest=0):
    with system.debugger() as debugger:
        return bool(read_file(debugger, hart, level, guest).get(PENDING, 0) >> IDENTITY & 1)


@pytest.mark.parametrize("board, hart, level, guest", [
    (MSI, 2, "s", 0), (with_iommu(VIRT_IMSIC_GUESTS), 2, "s", 1), (MSI, 0, "m", 0)],
    ids=["neighbour", "neighbours-guest", "machine"])
def test_an_msi_reaches_its_owners_files_and_no_other(boot, board, hart, level, guest):
    # A clean machine-level file shows what arrives. The firmware only disables a dirty one's bits.
    system = start_beside_rt(boot, board, owner(board), neighbour(board), arguments=edu_card(1),
                             dirty=level != "m")
    aia, (first, second, bystander) = board.aia, system.probes.values()
    first.start(second)
    card = Edu(system, 1, first)
    for probe in first, second:
        probe.call("op_open_file", 1 << IDENTITY)
        card.send_msi(aia.file(probe.hart), IDENTITY)
        assert [claim(probe), claim(probe)] == [IDENTITY, 0]
    if guest:
        card.send_msi(aia.file(1) + PAGE * guest, IDENTITY)
        assert has_arrived(system, 1, guest=guest)
    assert "stray DMA" not in system.output

    address = (aia.machine if level == "m" else aia).file(hart) + PAGE * guest
    card.send_msi(address, IDENTITY)
    assert_halted(system, "probe", [0, 1], "wrote", address)
    assert not has_arrived(system, hart, level, guest)
    assert_runs(bystander)
    assert system.output.count("halted") == 1
    assert_rt_noticed_nothing(system)


@on(VIRT_IMSIC)
def test_without_the_iommu_an_msi_reaches_a_neighbour_as_warned(boot, board):
    system = start(boot, board, probe_partition(board, devices=[PCI_HOST]), neighbour(board))
    assert unconfined(system) and not has_arrived(system, 2)
    Edu(system, 1, system.probe).send_msi(board.aia.file(2), IDENTITY)
    assert has_arrived(system, 2)


@on(MSI, DIRECT)
@pytest.mark.parametrize("servers", ["parked", "replugged"])
def test_other_harts_serve_stray_dma(boot, board, servers):
    """OpenSBI never sets up the machine domain for the parked ones."""
    if servers == "parked":
        system = start(boot, board, owner(board, harts=[0]),
                       source=machine_nodes_reserved(board.aia))
    else:
        system = start(boot, board, owner(board, harts=[0]),
                       remainder_partition(board, harts=[1, 2]))
        replug(system, 1, 2)
    assert serving_harts(system) <= {1, 2}
    assert not lands(loaded_card(system, system.probe), system.rt.canary)
    assert_halted(system, "probe", [0], "wrote", system.rt.canary, ", owner rt")
    assert system.output.count("halted") == 1
    assert_rt_noticed_nothing(system)


@on(MSI, DIRECT)
def test_stray_dma_is_reported_in_each_life(boot, board):
    system = start(boot, board, restartable(
        board, harts=[0, 1, 2], devices=[PCI_HOST],
        properties='hspv,on-fault = "restart"; hspv,restart-limit = <2>;'))
    card = Edu(system, 1)
    for life in range(1, 4):
        system.probe.wait_for_start(life)
        card.write(system.rt.canary)
    system.find(r"^\[hspv\] probe: halted \(stray DMA, and its restart limit is used up\)$")
    assert system.probe.mailbox["starts"] == 3
    assert_rt_noticed_nothing(system)
