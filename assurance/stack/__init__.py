# SPDX-License-Identifier: BSD-2-Clause
"""The call graph of a built firmware, and two checks on it: depth.py and lines.py."""

from pathlib import Path

PROJECT = Path(__file__).resolve().parents[2]


class Unknown(Exception):
    """Something in the firmware that the analysis cannot account for."""
