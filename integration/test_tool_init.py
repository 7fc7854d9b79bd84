# SPDX-License-Identifier: BSD-2-Clause
"""`hspv init` gives a configuration that passes `check`, or the reason why there is none."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.board import MIB, VIRT
from harness.hello import board_argument
from harness.build import debian

pytestmark = pytest.mark.usefixtures("in_own_directory")

DEBIAN_BOARDS = sorted(debian("usr/lib/linux-image-*").glob("*/*.dtb"))
REASONS = {"allwinner": "[one-hart]", "thead": "[no-pmp]", "cv18": "[one-hart]",
           "sg2042": "[no-memory]", "canaan": "[unsupported-board]"}


def start(hspv, *system):
    """The plan of what init writes, and its two partitions."""
    hspv.output("init", *system, "-o", "init.dtsi")
    plan = hspv.plan(*system, "init.dtsi")
    return (plan, *plan["partitions"])


def devices(plan, owner):
    return {each["path"]: each for each in plan["devices"] if each["owner"] == owner}


@pytest.mark.parametrize("path", DEBIAN_BOARDS, ids=lambda path: path.stem)
def test_every_board_gets_a_configuration_or_a_reason(hspv, path):
    name = f"{path.parent.name}/{path.name}"
    answer = hspv("init", path, "-o", "init.dtsi")
    reasons = [code for family, code in REASONS.items() if family in name]
    if reasons:
        assert answer.status == 1 and not Path("init.dtsi").exists()
        assert reasons[0] in answer.err
        assert "cannot be partitioned" in answer.err
        return
    assert answer.status == 0, answer.err
    plan = hspv.plan(path, "init.dtsi")
    rt, linux = plan["partitions"]
    assert rt["harts"] == [plan["harts"][-1]["id"]] and linux["owns_remainder"]
    (device,) = devices(plan, "rt").values()
    assert device["sources"] == rt["sources"] and not (device["mediated"] or device["cached"])


@pytest.mark.parametrize("name, device, ram, linux_entry", [
    ("qemu:virt", "rtc@101000", "0x90000000", "0x80200000"),
    ("qemu:sifive_u", "serial@10011000", "0x90000000", "0x80200000"),
    ("microchip/mpfs-icicle-kit.dtb", "serial@20102000", "0x84000000", "0x88000000"),
])
def test_the_console_stays_with_linux(hspv, name, device, ram, linux_entry):
    plan, rt, linux = start(hspv, board_argument(name))
    assert list(devices(plan, "rt")) == [f"/soc/{device}"]
    assert (rt["entry"], linux["entry"]) == (ram, linux_entry)


def test_storage_and_network_are_direct_on_eight_entries(hspv):
    plan, _, _ = start(hspv, board_argument("starfive/jh7110-starfive-visionfive-2-v1.3b.dtb"))
    fast = [device for path, device in devices(plan, "linux").items()
            if re.search("/(mmc|ethernet)@", path)]
    assert [device["mediated"] or device["cached"] for device in fast] == [False] * 4


def test_a_missing_memory_node_may_come_from_a_file(hspv):
    hspv.output("dtb", "qemu:virt", "-o", "board.dtb")
    subprocess.run(["fdtput", "-r", "board.dtb", "/memory@80000000"], check=True)
    assert "/sys/firmware/fdt" in hspv("init", "board.dtb").err
    Path("ram.dtsi").write_text(
        '/ { memory@80000000 { device_type = "memory"; reg = <0 0x80000000 0 0x2000000>; }; };')
    _, rt, _ = start(hspv, "board.dtb", "ram.dtsi")
    assert int(rt["entry"], 16) == VIRT.ram[0].base + 16 * MIB


def test_reserved_memory_is_avoided_and_a_device_is_optional(hspv):
    Path("board.dtsi").write_text("""/delete-node/ &{/soc/rtc@101000};
        / { model = "two\\nlines"; reserved-memory { #address-cells = <2>; #size-cells = <2>;
            ranges; dsp@90000000 { reg = <0 0x90000000 0 0x1000>; }; }; };""")
    plan, rt, _ = start(hspv, "qemu:virt", "board.dtsi")
    assert rt["entry"] == "0x91000000" and not devices(plan, "rt")


def test_a_large_board_gets_a_larger_firmware_and_its_memory_may_come_from_a_pipe(hspv):
    board = board_argument("sophgo/sg2042-milkv-pioneer.dtb")
    ram = b'/ { memory@0 { device_type = "memory"; reg = <0 0 0 0x80000000>; }; };'
    Path("c.dtsi").write_bytes(ram + b"\n" + hspv("init", board, "/dev/stdin", input=ram).out)
    plan = hspv.plan(board, "c.dtsi")
    assert (plan["firmware"]["size"], plan["partitions"][1]["entry"]) == ("0x400000", "0x400000")


def test_a_configured_tree_is_left_alone(hspv):
    answer = hspv("init", "qemu:virt", VIRT.example)
    assert (answer.status, answer.out) == (2, b"") and "already" in answer.err
