# SPDX-License-Identifier: BSD-2-Clause
"""Each partition gets an rng-seed of its own at each start, and none can find the board's."""

import contextlib
import hashlib
import hmac
import os
import re
import struct

import pytest

from harness.blob import nodes
from harness.board import KIB, SIFIVE_U, VIRT, Range
from harness.build import Build
from harness.config import cold_boot
from harness.machine import IDLE_LOOP
from harness.marks import on
from harness.pager import PROBE_TRUSTED, pageable_probe, paged, swap_out
from harness.system import probe_partition, remainder_partition

IMAGE = Range(0xA000_0000, 64 * KIB)
# QEMU fills the property with new random bytes at each reset.
SEEDED = "&{/chosen} { rng-seed = <1 2 3 4 5 6 7 8>; };"
A1 = 11
TEMPORARIES = 5, 6, 7, 16, 17, 28, 29, 30, 31


def seed_in(tree):
    return nodes(tree)["/chosen"].get("rng-seed")


def derived(board_seed, owner, start):
    return hmac.digest(hashlib.sha256(board_seed).digest(), struct.pack("<QQ", owner, start),
                       "sha256")


def boot_seeded(boot, board, partitions, source="", **options):
    """Returns the system, and the seed that its firmware was handed."""
    system = boot(partitions, SEEDED + source, arguments=["-S"], wait=False, **options)
    with system.wait_for_debugger() as debugger:
        debugger.run_to(board.firmware.base)
        hart = next(hart for hart in range(board.hart_count)
                    if debugger.pc(hart) == board.firmware.base)
        board_seed = seed_in(system.memory.read_tree(debugger.register(hart, A1)))
    system.wait_for_guests()
    return system, board_seed


def places(system, secret):
    """The addresses of `secret` in RAM. It skips the file's holes, which were never written."""
    ram, = system.board.ram
    found, end = [], 0
    with open(system.memory.path, "rb") as file, contextlib.suppress(OSError):
        while True:
            start = os.lseek(file.fileno(), end, os.SEEK_DATA)
            end = os.lseek(file.fileno(), start, os.SEEK_HOLE)
            found += [ram.base + start + match.start() for match in re.finditer(
                re.escape(secret), system.memory.read(ram.base + start, end - start))]
    return found


@on(VIRT, SIFIVE_U)
@pytest.mark.parametrize("kind", ["dynamic", "jump"])
def test_each_start_has_its_own_seed_and_the_boards_is_gone(boot, board, kind):
    parts = [remainder_partition(board, harts=board.harts[:1]),
             probe_partition(board, harts=board.harts[1:], image=IMAGE)]
    system, board_seed = boot_seeded(boot, board, parts, kind=kind)
    payload, other = (system.probes[part.harts[0]] for part in parts)
    assert seed_in(other.tree()) == derived(board_seed, 1, 0)
    other.reboot()
    assert seed_in(other.tree()) == derived(board_seed, 1, 1)
    assert seed_in(payload.tree()) == derived(board_seed, 0, 0)
    assert places(system, seed_in(payload.tree()))[-1] > payload.mailbox["argument"]
    for secret in board_seed[:16], board_seed[16:], hashlib.sha256(board_seed).digest():
        assert all(at < board.firmware.end for at in places(system, secret))


def test_the_registers_that_a_guest_starts_with_do_not_depend_on_the_seed(boot, board):
    part, found = probe_partition(board), []
    for _ in range(2):
        system = boot([part], SEEDED + cold_boot(board, part.harts[0]), arguments=["-S"],
                      wait=False)
        with system.wait_for_debugger() as debugger:
            debugger.run_to(part.ram.base)
            found.append([debugger.register(part.harts[0], number) for number in TEMPORARIES])
    assert found[0] == found[1]


def test_the_tool_writes_no_seed_for_a_partition(hspv):
    system = "qemu:virt", VIRT.example
    for name in "rt", "linux":
        assert seed_in(hspv.output("dtb", *system, "--partition", name)) == b""


def test_the_tool_stores_no_seed_of_the_boards(hspv, build_dir, tmp_path):
    seed = bytes(range(100, 132))
    (tmp_path / "seed.dtsi").write_text(f"&{{/chosen}} {{ rng-seed = [{seed.hex()}]; }};")
    (tmp_path / "idle.bin").write_bytes(IDLE_LOOP)
    virt, other = ([f"qemu:{board.machine}", board.example, tmp_path / "seed.dtsi"]
                   for board in (VIRT, SIFIVE_U))
    assert seed_in(hspv.output("dtb", *virt)) == seed
    assert seed not in hspv.output("dtb", *other)
    assert seed not in hspv.output("pack", *virt, "--firmware", Build(build_dir).firmware().image,
                                   *(f"--image={name}={tmp_path}/idle.bin"
                                     for name in ("rt", "linux")))


def test_a_paged_partition_gets_a_new_seed_at_a_restart(boot, board):
    part = pageable_probe(board, image=IMAGE)
    system, board_seed = boot_seeded(boot, board, [part], paged(board, part, PROBE_TRUSTED))
    for start in range(2):
        # This writes the tree's page back, and the load has its hash checked.
        swap_out(system.probe)
        assert system.probe.load(system.probe.mailbox["argument"]) == 0xEDFE0DD0
        assert seed_in(system.probe.tree()) == derived(board_seed, 0, start)
        system.probe.reboot()
