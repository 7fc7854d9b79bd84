# SPDX-License-Identifier: BSD-2-Clause
"""Holds the library's structure, which docs/architecture.md describes."""
