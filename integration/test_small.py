# SPDX-License-Identifier: BSD-2-Clause
"""The firmware that is built for the Icicle Kit alone."""

import pytest

from harness.board import ICICLE, VIRT
from harness.build import Build
from harness.marks import on
from harness.system import remainder_partition, rt_partition
from test_isolation import (check_foreign_plic_registers_are_blank, sweep_addresses, sweep_plic,
                            sweep_sbi)


@pytest.fixture(params=["firmware-small", "firmware-small-sealed"])
def build(request, build_dir):
    return Build(build_dir, folder=request.param, seals=request.param.endswith("sealed"))


@on(ICICLE)
def test_it_isolates_two_partitions(boot, board):
    system = boot([remainder_partition(board), rt_partition(board)])
    for attempt in sweep_plic, check_foreign_plic_registers_are_blank, sweep_addresses, sweep_sbi:
        attempt(system)
        system.rt.assert_undisturbed()


@on(VIRT)
def test_it_refuses_a_soc_whose_table_is_left_out(boot, board, build):
    (error,) = boot([remainder_partition(board), rt_partition(board)], wait=False).refusal()
    assert ("needs QEMU virt, which this build lacks" if build.seals
            else "built without a SoC table for riscv-virtio") in error
