# SPDX-License-Identifier: BSD-2-Clause
"""The way masks that the firmware writes keep an aggressor from adding to a victim's misses.

Misses are those of our model of the L2. The guests' cycle counts mean nothing on QEMU.
"""

import itertools
import re
import struct
import subprocess
from pathlib import Path

import pytest

from bench import cache
from harness.board import ICICLE
from harness.build import Build
from harness.hello import board_argument
from harness.tree import read_property

# Those that fit the ways of the victim, with its code, and so have something to lose.
SENSITIVE = ("sort", "filter", "bandwidth-512K")
WORKLOADS = (*SENSITIVE, "bandwidth-1024K", "bandwidth-1536K")
SETS = 2048
ORDERS = 0x8A00_0000


@pytest.fixture(scope="module")
def build(build_dir):
    return Build(build_dir)


@pytest.fixture(scope="module")
def split(build, tmp_path_factory):
    return cache.record(build, cache.SPLIT, tmp_path_factory.mktemp("split"))


def growth(recording, workload, policy="lru"):
    """The victim's misses under interference, over its misses alone with the same ways."""
    return recording.misses(workload, True, policy) / recording.misses(workload, False, policy)


def isolated(recording, workload, policy="lru"):
    return abs(growth(recording, workload, policy) - 1) <= 0.01


@pytest.mark.parametrize("policy", ["lru", "random"])
def test_with_ways_split_interference_adds_no_misses(split, policy):
    assert tuple(split.sections) == WORKLOADS
    assert [name for name in WORKLOADS if not isolated(split, name, policy)] == []


def test_with_ways_shared_it_adds_many(build, tmp_path):
    shared = cache.record(build, cache.SHARED, tmp_path)
    for policy in "lru", "random":
        for name in SENSITIVE:
            assert growth(shared, name, policy) > 1.5, (name, policy)


def test_a_firmware_without_the_mask_writes_fails_the_check(build, split, tmp_path):
    control = cache.record(build, cache.SPLIT, tmp_path, build.root / "interference/no-masks.bin")
    assert split.registers.read_bytes() and not control.registers.read_bytes()
    assert [name for name in SENSITIVE if isolated(control, name)] == []
    # The writes are the only difference, and a second boot gives the same traces.
    for trace in split.folder.glob("[0-9].*"):
        assert trace.read_bytes() == (control.folder / trace.name).read_bytes(), trace.name


def replay(build, masks, traces):
    """Plays lists of lines by hart, after writes of `masks` by index."""
    Path("registers").write_bytes(b"".join(
        struct.pack("IIQ", 0x800 + 8 * index, 8, ways) for index, ways in masks.items()))
    for hart, lines in traces.items():
        Path(str(hart)).write_bytes(b"".join(struct.pack("IHH", line, 1, 0) for line in lines))
    return cache.replay(build, "lru", Path("registers"), {hart: Path(str(hart)) for hart in traces})


@pytest.mark.usefixtures("in_own_directory")
def test_the_model_gives_the_misses_that_follow_from_its_geometry(build):
    def one_set(count, first=0):
        return [SETS * tag for tag in range(first, first + count)]

    assert replay(build, {7: 0xFFFF}, {1: [*range(16 * SETS)] * 2}) == 16 * SETS
    assert replay(build, {7: 0xFFFF}, {1: one_set(17) * 3}) == 3 * 17
    # These would fit the L1, which loses a line when the L2 does.
    assert replay(build, {7: 0x3}, {1: one_set(2) * 3}) == 2
    assert replay(build, {7: 0x3}, {1: one_set(3) * 3}) == 3 * 3
    assert replay(build, {8: 0x3, 9: 0x3}, {1: one_set(3) * 3}) == 3  # others' masks
    # Hart 2 loads three lines while hart 1 is busy elsewhere. Hart 1 then hits outside its mask.
    assert replay(build, {7: 0x1, 9: 0xE}, {1: [*range(1, 9), *one_set(3) * 3], 2: one_set(3)}) == 8
    for masks in {7: 0}, {15: 1}:
        with pytest.raises(subprocess.CalledProcessError):
            replay(build, masks, {1: [0]})


def test_one_boot_prints_cycles_and_a_latency_histogram_for_all_four_scenarios(build):
    machine = cache.machine(build, cache.TABLE)
    machine.memory.write(ORDERS, b"\xff" * 4096)  # a board's RAM does not start as zeros
    with machine:
        for _ in range(2):
            assert machine.expect(r"^\[\w+\] (done|failed.*)\n", timeout=240)[1] == "done"
    for victim in "victim", "sharer":
        assert f"[{victim}] measuring beside 2 harts" in machine.output
        for phase in "alone", "interfered":
            start = rf"\[{victim}\] {phase}"
            rows = re.findall(start + r" (\S+): cycles least (\d+) mean (\d+) most (\d+)\n",
                              machine.output)
            assert [row[0] for row in rows] == [*WORKLOADS, "latency"]
            assert all(0 < int(least) <= int(mean) <= int(most) for _, least, mean, most in rows)
            counts = re.findall(start + r" latency \d+-\d+: (\d+)\n", machine.output)
            assert sum(map(int, counts)) == 5000
    speakers = re.findall(r"^\[(victim|sharer)\]", machine.output, re.MULTILINE)
    assert len(list(itertools.groupby(speakers))) == 2, "the victims did not take turns"


@pytest.mark.parametrize("config", [cache.TABLE, cache.SHARED, cache.SPLIT],
                         ids=lambda config: config[-1].stem)
def test_the_experiment_packs_into_one_image(build, hspv, config, tmp_path):
    guests = {name: guest for name, guest in cache.GUESTS.items()
              if name != "sharer" or config == cache.TABLE}
    images = [f"--image={name}={build.guest(guest)}" for name, (guest, _) in guests.items()]
    hspv.output("pack", board_argument(ICICLE.debian_tree), *config, *images,
                "-o", tmp_path / "system.itb")
    fit = (tmp_path / "system.itb").read_bytes()
    loadables = read_property(fit, "/configurations/config", "loadables").decode().split("\0")[:-1]
    loads = {int.from_bytes(read_property(fit, f"/images/{name}", "load"), "big")
             for name in loadables}
    for guest, entry in guests.values():
        assert entry in loads and build.guest(guest).read_bytes() in fit
