# SPDX-License-Identifier: BSD-2-Clause
"""The partitions' trees for every Debian board are as valid as the board's own."""

import itertools
import re
import subprocess
from pathlib import Path

import pytest

from harness.blob import cells, nodes
from harness.board import EXAMPLES
from harness.build import debian

pytestmark = pytest.mark.usefixtures("in_own_directory")

# The K210 has no S-mode, and so no partition.
DEBIAN_BOARDS = sorted(path for path in debian("usr/lib/linux-image-*").glob("*/*.dtb")
                       if path.parent.name != "canaan")
ONE_PARTITION = """/ { chosen { opensbi-domains { compatible = "opensbi,domain,config";
    all { compatible = "opensbi,domain,instance"; hspv,owns-remainder; }; }; }; };"""
# These add the nodes that only the firmware has: a link, a shared region and a control page.
MORE = """&{/chosen/opensbi-domains} {
    link { compatible = "hspv,link"; hspv,ends = <&rt &linux>; hspv,console = <&rt>; };
    rt: rt { hspv,watchdog-ms = <100>; }; linux: linux { hspv,manages = <&rt>; }; };"""


def dtc_warnings(blob):
    """Each as its check, node and text."""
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
    fixed = sorted(each for path in children
                   for each in ranges(tree, "/reserved-memory", path, "reg"))
    assert fixed and all(low[1] <= high[0] for low, high in itertools.pairwise(fixed))
    ram = [each for path in tree if path.startswith("/memory@")
           for each in ranges(tree, "", path, "reg")]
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
        assert (not is_enabled(whole, path) or whole[path].get("device_type") == b"memory\0"
                or (path + "/").startswith(("/chosen/", "/__", *told))), path


def completion(board):
    """What a boot loader adds to the kernel's tree: RAM, and for the D1 its CLINT."""
    tree = nodes(board.read_bytes())
    source = "/ { };"
    if not any(name.startswith("/memory") for name in tree):
        address, size = ("0 " * (cells(tree[""][f"#{kind}-cells"])[0] - 1)
                         for kind in ("address", "size"))
        source += f"""/ {{ memory@40000000 {{ device_type = "memory";
            reg = <{address}0x40000000 {size}0x40000000>; }}; }};"""
    if "sun20i" in board.name:
        source += """&{/soc} { timer@14000000 { compatible = "thead,c900-clint";
            reg = <0x14000000 0x10000>;
            interrupts-extended = <&{/cpus/cpu@0/interrupt-controller} 3>; }; };"""
    return source


@pytest.mark.parametrize("board, examples", [
    ("qemu:virt", ["qemu-virt", "qemu-virt-managed", "qemu-virt-ring"]),
    ("qemu:sifive_u", ["qemu-sifive-u"])])
def test_the_trees_of_an_emulator(hspv, board, examples):
    hspv.output("dtb", board, "-o", "board.dtb")
    assert_valid(hspv, "board.dtb", *(EXAMPLES / f"{name}.dtsi" for name in examples))


@pytest.mark.parametrize("board", DEBIAN_BOARDS, ids=lambda path: path.stem)
def test_the_trees_of_a_debian_board(hspv, board):
    system = [board, "board.dtsi", "system.dtsi", "--pmp-entries", 16]
    Path("board.dtsi").write_text(completion(board))
    answer = hspv("init", board, "board.dtsi", "--pmp-entries", 16)
    Path("system.dtsi").write_text(answer.out.decode() + MORE if answer.out else ONE_PARTITION)
    assert answer.status == 0 or "[one-hart]" in answer.err
    assert_valid(hspv, *system)
