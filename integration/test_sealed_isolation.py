# SPDX-License-Identifier: BSD-2-Clause
"""The tests of isolation again, on the firmware that has no planner.

Each is the test of the same name in the file that it is taken from, and boots from a sealed tree.
"""

import pytest

import test_aia_isolation as aia
import test_dma as dma
import test_isolation as sweeps
import test_machine_mode_isolation as machine_mode
import test_pmp as pmp
import test_sbi_gate as gate
from harness.board import VIRT_IOMMU, VIRT_MAX
from harness.build import sealed_build
from harness.marks import on


@pytest.fixture(scope="module")
def build(build_dir):
    return sealed_build(build_dir)


test_a_neighbour_survives_a_sweep = sweeps.test_a_neighbour_survives_a_sweep
test_a_neighbour_survives_a_sweep_of_the_aia = aia.test_a_neighbour_survives_a_sweep
test_no_intrusion_through_the_aia_changes_a_neighbour = aia.test_no_intrusion_changes_a_neighbour
test_rights_end_exactly_where_regions_do = pmp.test_rights_end_exactly_where_regions_do
test_two_owners_of_one_granule_reach_only_their_part = (
    pmp.test_two_owners_of_one_granule_reach_only_their_part)
test_a_locked_entry_that_allows_all_is_refused = pmp.test_a_locked_entry_that_allows_all_is_refused

system = gate.system
test_a_buffer_that_runs_past_the_partition_is_refused = (
    gate.test_a_buffer_that_runs_past_the_partition_is_refused)
test_harts_are_managed_within_the_partition_only = (
    gate.test_harts_are_managed_within_the_partition_only)


@on(VIRT_IOMMU)
def test_dma_is_confined(boot, board):
    dma.test_dma_reaches_all_of_its_owners_ram_and_no_further(boot, board)
    dma.test_a_master_that_nobody_owns_is_blocked(boot, board)


def test_an_m_mode_guest_reaches_nothing_beyond_its_partition(build):
    with machine_mode.sweeping(VIRT_MAX, build, patched=True) as run:
        machine_mode.test_no_memory_but_its_own_takes_a_store(run)
        machine_mode.test_the_neighbour_never_entered_the_firmware(run)
