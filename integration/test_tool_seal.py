# SPDX-License-Identifier: BSD-2-Clause
"""`hspv seal`, and what the other commands do with a sealed tree."""

import shlex
import subprocess
from pathlib import Path

import pytest

from harness.board import EXAMPLES, VIRT
from harness.hello import board_argument
from harness.machine import IDLE_LOOP
from harness.tree import read_property
from test_schema import BOARDS

pytestmark = pytest.mark.usefixtures("in_own_directory")

CONFIG, PLAN = "/chosen/opensbi-domains", "hspv,sealed-plan"
SYSTEM = ("qemu:virt", VIRT.example)
IMAGES = ("--image", "rt=idle.bin", "--image", "linux=idle.bin")


@pytest.fixture
def sealed(hspv):
    Path("idle.bin").write_bytes(IDLE_LOOP)
    hspv.output("seal", *SYSTEM, "-o", "sealed.dtb")
    return Path("sealed.dtb")


def plan_in(tree):
    return read_property(Path(tree).read_bytes(), CONFIG, PLAN)


def without_places(plan):
    return plan | {"diagnostics": [each | {"file": "", "line": 0} for each in plan["diagnostics"]]}


def booted_tree(hspv, *arguments):
    command = shlex.split(hspv.output("run", "--dry-run", *arguments).decode())
    return command[command.index("-dtb") + 1]


@pytest.mark.parametrize("name", sorted(BOARDS.keys() - {"beaglev-ahead"}))  # that has no PMP
def test_every_example_seals_to_the_plan_and_trees_that_it_has_unsealed(hspv, name):
    board, *bases = BOARDS[name]
    hspv.output("dtb", board_argument(board),
                *(EXAMPLES / f"{each}.dtsi" for each in (*bases, name)), "-o", "system.dtb")
    hspv.output("seal", "system.dtb", "-o", "sealed.dtb")
    plan = hspv.plan("system.dtb")
    assert without_places(hspv.plan("sealed.dtb")) == without_places(plan)
    for partition in plan["partitions"]:
        own = ("--partition", partition["name"])
        assert hspv.output("dtb", "sealed.dtb", *own) == hspv.output("dtb", "system.dtb", *own)


def test_the_tool_says_that_a_tree_is_sealed_and_passes_it_on_unchanged(hspv, sealed):
    answer = hspv("plan", sealed)
    assert answer.out == hspv.output("plan", *SYSTEM) and "the plan is sealed" in answer.err
    assert hspv.output("dtb", sealed) == sealed.read_bytes()
    assert plan_in(sealed)[:4] == b"\0\0\0\1"


def test_sealing_is_repeatable_and_stores_no_seed(hspv):
    Path("seeds.dtsi").write_text("/ { chosen { rng-seed = <%s>; kaslr-seed = <7 0x5eed5eed>; }; };"
                                  % ("0x5eed5eed " * 8))
    system = ("qemu:sifive_u", EXAMPLES / "qemu-sifive-u.dtsi", "seeds.dtsi")
    hspv.output("seal", *system, "-o", "once.dtb")
    once = Path("once.dtb").read_bytes()
    assert hspv.output("seal", *system) == once == hspv.output("seal", "once.dtb")
    assert read_property(once, "/chosen", "rng-seed") == b""
    assert bytes.fromhex("5eed5eed") not in once


def test_a_refused_configuration_writes_nothing(hspv, sealed):
    before = sealed.read_bytes()
    Path("wrong.dtsi").write_text(f"&{{{CONFIG}/rt}} {{ posible-harts = <1>; }};")
    answer = hspv("seal", *SYSTEM, "wrong.dtsi", "-o", sealed)
    assert answer.status == 1 and "wrong.dtsi:1: error" in answer.err
    assert hspv("seal", "--strict", *SYSTEM, "-o", sealed).status == 1
    answer = hspv("seal", "qemu:virt", "-o", sealed)
    assert answer.status == 2 and "there are no partitions" in answer.err
    assert sealed.read_bytes() == before


def test_the_firmwares_size_need_hold_only_the_sealed_plan(hspv):
    devices = "".join(f"d@{base:x} {{ reg = <0 {base:#x} 0 0x1000>; a; b; c; d; e; f; g; h; }};"
                      for base in range(0x400_0000, 0x430_0000, 0x1000))
    Path("many.dtsi").write_text(f"&{{/soc}} {{ {devices} }};")
    assert "[firmware-size]" in hspv("check", *SYSTEM, "many.dtsi").err
    hspv.output("seal", *SYSTEM, "many.dtsi", "-o", "sealed.dtb")
    Path("small.dtsi").write_text(f"&{{{CONFIG}}} {{ hspv,firmware-size = <0xc0000>; }};")
    assert "[firmware-size]" in hspv("seal", "sealed.dtb", "small.dtsi").err


def test_run_and_pack_take_the_plan_as_it_is(hspv, sealed):
    assert plan_in(booted_tree(hspv, sealed, *IMAGES)) == plan_in(sealed)
    assert plan_in(sealed) in hspv.output("pack", sealed, *IMAGES)


def test_what_a_command_adds_is_sealed_again_with_the_same_options(hspv, sealed):
    hspv.output("seal", *SYSTEM, "--pmp-entries=12", "--next-address=0x80400000", "-o", sealed)
    tree = booted_tree(hspv, sealed, *IMAGES, "--append", "quiet", "--initrd", "idle.bin")
    own = hspv.output("dtb", tree, "--partition", "linux")
    assert read_property(own, "/chosen", "bootargs") == b"quiet\0"
    assert read_property(own, "/chosen", "linux,initrd-start")
    plan = hspv.plan(tree)
    assert plan_in(tree) and plan["harts"][0]["pmp_available"] == 12
    assert 0x8040_0000 in [int(each["entry"], 16) for each in plan["partitions"]]
    assert hspv.plan(sealed, "--pmp-entries=10")["harts"][0]["pmp_available"] == 10
    assert "seals it anew" in hspv("check", sealed, "--next-address=0x80200000").err
    assert "anew" not in hspv("check", sealed, "--next-address=0x80400000").err


def test_a_tree_for_another_machine_is_refused_and_sealed_again_with_its_options(hspv, sealed):
    hspv.output("seal", *SYSTEM, "--pmp-entries=12", "-o", sealed)
    subprocess.run(["fdtput", "-tx", sealed, "/memory@80000000", "reg", "0", "80000000", "0",
                    "20000000"], check=True)
    answer = hspv("check", sealed)
    assert answer.status == 1 and "[plan-mismatch]" in answer.err
    hspv.output("seal", sealed, "-o", "again.dtb")
    assert hspv.plan("again.dtb")["harts"][0]["pmp_available"] == 12


@pytest.mark.parametrize("board, example", [
    ("qemu:virt", "qemu-virt"), ("microchip/mpfs-icicle-kit.dtb", "icicle")])
def test_the_self_test_passes_on_the_firmware_with_no_planner(hspv, build_dir, board, example):
    hspv.output("seal", board_argument(board), EXAMPLES / f"{example}.dtsi", "-o", "sealed.dtb")
    console = hspv.output("run", "--selftest", "sealed.dtb", "--firmware",
                          build_dir / "firmware-sealed/fw_dynamic.bin")
    assert console.count(b"selftest: PASS") == 2


def test_an_edit_after_sealing_is_reported_and_changes_no_plan(hspv, sealed):
    entries = hspv.plan(sealed)["harts"][0]["pmp_available"]
    subprocess.run(["fdtput", sealed, CONFIG, "hspv,pmp-entries", "9"], check=True)
    assert "edited after sealing" in hspv("check", sealed).err
    assert hspv.plan(sealed)["harts"][0]["pmp_available"] == entries
    answer = hspv("run", "--dry-run", sealed, *IMAGES, "--append", "quiet")
    assert answer.status == 1 and "seal it again first" in answer.err
    hspv.output("seal", sealed, "-o", "again.dtb")
    assert hspv.plan("again.dtb")["harts"][0]["pmp_available"] == 9


def test_a_sealed_tree_survives_dtc(hspv, sealed):
    subprocess.run(["dtc", "-q", "-o", "sealed.dts", sealed], check=True)
    answer = hspv("plan", "sealed.dts")
    assert answer.out == hspv.output("plan", sealed) and "edited" not in answer.err


@pytest.mark.parametrize("offset, words", [(3, "has version 3"), (-1, "fails its hash")])
@pytest.mark.parametrize("command", [["plan"], ["pack", *IMAGES], ["run", "--dry-run", *IMAGES]],
                         ids=lambda command: command[0])
def test_a_damaged_plan_is_refused(hspv, sealed, offset, words, command):
    tree, plan = bytearray(sealed.read_bytes()), plan_in(sealed)
    tree[tree.index(plan) + offset % len(plan)] ^= 2
    sealed.write_bytes(tree)
    answer = hspv(*command, sealed)
    assert (answer.status, answer.out) == (1, b"") and words in answer.err
