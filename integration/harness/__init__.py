# SPDX-License-Identifier: BSD-2-Clause
"""Boots firmware and guests in an emulator, and watches them run."""
