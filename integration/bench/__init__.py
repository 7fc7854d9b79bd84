# SPDX-License-Identifier: BSD-2-Clause
"""Measures the firmware beside stock OpenSBI. Each group's module gives its method."""
