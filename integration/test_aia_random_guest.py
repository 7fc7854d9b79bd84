# SPDX-License-Identifier: BSD-2-Clause
"""The random guest on the AIA, with a fifth of the steps that test_random_guest.py describes."""

import pytest

from harness.board import VIRT_APLIC, VIRT_IMSIC
from harness.config import pmp_limits
from harness.random_mix import DRIVER, FILE
from test_random_guest import STEPS, endure


@pytest.mark.parametrize("board, build, limits, seed", [
    (VIRT_IMSIC, "1.8.1", pmp_limits(8), 8), (VIRT_APLIC, "1.8.1", pmp_limits(6), 9),
    (VIRT_APLIC, "1.6", pmp_limits(7, granule=4), 10)], indirect=["build"],
    ids=["msi", "direct", "direct-with-idcs-1.6"])
def test_neighbours_survive_a_random_guest(board, build, limits, seed):
    steps = max(STEPS // 5, 100_000)
    made, succeeded = endure(board, build, "", limits, seed, steps)
    assert made["foreign AIA"] > steps // 100
    assert succeeded[DRIVER] > steps // 100
    assert (succeeded[FILE] > steps // 1000) == bool(board.aia.files)
