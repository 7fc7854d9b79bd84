# SPDX-License-Identifier: BSD-2-Clause
"""The firmware that is built for the Icicle Kit alone."""

import re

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


@on(ICICLE)
def test_a_device_that_has_no_pmp_entry_is_mediated(boot, board):
    system = boot([remainder_partition(board), rt_partition(board)])
    mediated = re.findall(r"device \S+@(\w+) mediated", system.report("linux"))
    assert "cached" not in system.report("linux") and "20106000" in mediated
    system.probe.store(0x2010_601C, 0x5A)  # that UART's scratch register
    assert system.probe.load(0x2010_601C) == 0x5A


@on(VIRT)
def test_it_refuses_a_soc_whose_table_is_left_out(boot, board, build):
    (error,) = boot([remainder_partition(board), rt_partition(board)], wait=False).refusal()
    assert ("needs QEMU virt, which this build lacks" if build.seals
            else "built without a SoC table for riscv-virtio") in error
