# SPDX-License-Identifier: BSD-2-Clause
"""Runs a test on other boards than virt, which is the default."""

import pytest

from .board import BOARDS, Board


def on(*boards: Board) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("board", boards, ids=str)


on_every_board = on(*BOARDS)
