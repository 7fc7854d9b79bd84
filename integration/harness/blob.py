# SPDX-License-Identifier: BSD-2-Clause
"""Reads a flattened device tree."""

import struct


def cells(value: bytes) -> tuple[int, ...]:
    return struct.unpack(f">{len(value) // 4}I", value)


def nodes(blob: bytes) -> dict[str, dict[str, bytes]]:
    """Each node's raw properties by path, in the order of the blob. The root's path is empty."""
    at, strings = struct.unpack_from(">II", blob, 8)
    found: dict[str, dict[str, bytes]] = {}
    path: list[str] = []
    while True:
        tag, = struct.unpack_from(">I", blob, at)
        at += 4
        if tag == 1:
            end = blob.index(0, at)
            path.append(blob[at:end].decode())
            found["/".join(path)] = {}
            at = (end + 4) & ~3
        elif tag == 2:
            path.pop()
        elif tag == 3:
            size, offset = struct.unpack_from(">II", blob, at)
            name = blob[strings + offset:blob.index(0, strings + offset)].decode()
            found["/".join(path)][name] = blob[at + 8:at + 8 + size]
            at = (at + 8 + size + 3) & ~3
        elif tag == 9:
            return found
