# SPDX-License-Identifier: BSD-2-Clause
"""The partitions' trees for every Debian board are as valid as the board's own."""

import itertools
import re
import subprocess
from pathlib import Path

import pytest

from harness.blob import cells, nodes
from harness.build import debian

pytestmark = pytest.mark.usefixtures("in_own_directory")

DEBIAN_BOARDS = sorted(debian("usr/lib/linux-image-*").glob("*/*.dtb"))
ONE_PARTITION = """/ { chosen { opensbi-domains { compatible = "opensbi,domain,config";
    all { compatible = "opensbi,domain,instance"; hspv,owns-remainder; }; }; }; };"""
# These add the nodes that only the firmware has: a link, a shared region and a control page.
MORE = """&{/chosen/opensbi-domains} {
    link { compatible = "hspv,link"; hspv,ends = <&rt &linux>; hspv,console = <&rt>; };
    rt: rt { hspv,watchdog-ms = <100>; }; linux: linux { hspv,manages = <&rt>; }; };"""


def dtc_warnings(blob):
    """Each as its check, node and text, without the indices that a removed entry would shift."""
    said = subprocess.run(["dtc", "-Idtb", "-Odtb", "-o/dev/null", "-"], input=blob, check=True,
                          capture_output=True).stderr.decode()
    return set(re.findall(r"Warning (.*)", said))


def ranges(tree, parent, child, name):
    address, size = (cells(tree[parent][f"#{kind}-cells"])[0] for kind in ("address", "size"))
    value = tree[child].get(name, b"")
    for at in range(0, len(value), 4 * (address + size)):
        base = int.from_bytes(value[at:at + 4 * address], "big")
        yield base, base + int.from_bytes(value[at + 4 * address:at + 4 * (address + size)], "big")


def assert_reservations_are_sound(tree):
    children = [path for path in tree if path.startswith("/reserved-memory/")]
    fixed = sorted(each for path in children for each in ranges(tree, "/reserved-memory", path, "reg"))
    assert fixed and all(low[1] <= high[0] for low, high in itertools.pairwise(fixed))
    ram = [each for path in tree if path.startswith("/memory@") for each in ranges(tree, "", path, "reg")]
    for path in children:
        allowed = list(ranges(tree, "/reserved-memory", path, "alloc-ranges"))
        assert not allowed or any(a[0] < b[1] and b[0] < a[1] for a in allowed for b in ram), path


def is_enabled(tree, path):
    return not path or (tree[path].get("status", b"ok").startswith(b"ok")
                        and is_enabled(tree, path.rpartition("/")[0]))


def assert_valid(hspv, *system):
    board = hspv.output("dtb", *system)
    plan, whole = hspv.plan(*system), nodes(board)
    present = set()
    for partition in plan["partitions"]:
        blob = hspv.output("dtb", *system, "--partition", partition["name"])
        assert dtc_warnings(blob) <= dtc_warnings(board), partition["name"]
        assert_reservations_are_sound(nodes(blob))
        present |= set(nodes(blob))
    told = [said["node"] + "/" for said in plan["diagnostics"]
            if said["code"] in ("node-moved", "withheld", "pool-ram")]
    for path in whole.keys() - present:
        assert (not is_enabled(whole, path) or "device_type" in whole[path] and "memory" in path
                or path.startswith(("/chosen/", "/__")) or (path + "/").startswith(tuple(told))), path


def completion(path):
    """What the boot loader or a BSP adds to a tree that cannot be planned as it is."""
    if "sg2042" in path.name:
        return '/ { memory@0 { device_type = "memory"; reg = <0 0 0 0x80000000>; }; };'
    return "/ { };"


@pytest.mark.parametrize("path", DEBIAN_BOARDS, ids=lambda path: path.stem)
def test_the_trees_of_a_debian_board(hspv, path):
    system = [path, "board.dtsi", "system.dtsi", "--pmp-entries", 16]
    Path("board.dtsi").write_text(completion(path))
    answer = hspv("init", path, "board.dtsi", "--pmp-entries", 16)
    Path("system.dtsi").write_text(answer.out.decode() + MORE if answer.out else ONE_PARTITION)
    answer = hspv("check", *system)
    print(answer.err)
    assert_valid(hspv, *system)
