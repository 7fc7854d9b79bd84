# SPDX-License-Identifier: BSD-2-Clause
"""The firmware that is built for the Icicle Kit alone."""

import pytest

from harness.board import ICICLE, VIRT
from harness.build import Build, Firmware
from harness.marks import on
from harness.system import remainder_partition, rt_partition
from test_isolation import (check_foreign_plic_registers_are_blank, sweep_addresses, sweep_plic,
                            sweep_sbi)


class Small(Build):
    def firmware(self, kind="dynamic", stock=False):
        return Firmware(self.root / "firmware-small" / f"fw_{kind}.bin", False)


@pytest.fixture
def build(build_dir):
    return Small(build_dir)


@on(ICICLE)
def test_it_isolates_two_partitions(boot, board):
    system = boot([remainder_partition(board), rt_partition(board)])
    for attempt in sweep_plic, check_foreign_plic_registers_are_blank, sweep_addresses, sweep_sbi:
        attempt(system)
        system.rt.assert_undisturbed()


@on(VIRT)
def test_it_refuses_a_soc_whose_table_is_left_out(boot, board):
    (error,) = boot([remainder_partition(board), rt_partition(board)], wait=False).refusal()
    assert "built without a SoC table for riscv-virtio" in error
