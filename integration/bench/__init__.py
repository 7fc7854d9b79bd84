# SPDX-License-Identifier: BSD-2-Clause
"""Measures the firmware beside stock OpenSBI. docs/performance.md gives the methods."""
