# SPDX-License-Identifier: BSD-2-Clause
"""A sealed tree boots as its configuration does, and only on the machine that it was made for."""

import re
import subprocess

import pytest

from bench.size import function_sizes
from harness.board import ICICLE, MIB, Range
from harness.build import Build, sealed_build
from harness.config import cold_boot, pmp_limits
from harness.linux import ManagingLinux
from harness.marks import on_every_board
from harness.system import System, probe_partition, remainder_partition, rt_partition
from harness.tree import read_property, seal_tree
from test_pmp import LOCKED_NAPOT, with_locked_entry


@pytest.fixture(scope="module")
def build(build_dir):
    return sealed_build(build_dir)


def partitions(board):
    return [remainder_partition(board), rt_partition(board)]


def report(board, build):
    """A tool can only assume a PMP, so the configuration names one."""
    with System(board, build, partitions(board), pmp_limits(8), interactive=False) as system:
        system.wait_for_guests()
        system.find(r"^\[rt\] ")
        return re.findall(r"^hspv: (?!note: the plan is sealed).*", system.output, re.MULTILINE)


@on_every_board
def test_each_firmware_reports_the_plan_and_warnings_that_planning_at_boot_does(board, build):
    planned = report(board, Build(build.root))
    assert len(planned) > 20
    assert report(board, build) == planned
    assert report(board, Build(build.root, seals=True)) == planned


def test_the_full_firmware_on_the_older_opensbi_applies_it_too(board, build_dir):
    with System(board, Build(build_dir, "1.6", seals=True), partitions(board)) as system:
        system.wait_for_guests()
        system.find("^hspv: note: the plan is sealed")


def test_the_planner_is_not_in_the_firmware(build):
    def planning_files(each):
        return [path for path, size in function_sizes(each, each.folder).items()
                if size and ("planner" in path.parts or path.parts[1] != "builtin"
                             and path.name.startswith("plan"))]

    assert planning_files(build) == []
    assert len(planning_files(Build(build.root))) > 40


def test_linux_boots_from_its_image_gets_a_seed_and_reboots_alone(build):
    with ManagingLinux(build) as linux:
        linux.wait_for_shell()
        assert "has added to the tree but a seed" in linux.output
        assert "crng init done" in linux.run("dmesg | head -n 20")
        assert "again" in linux.run(linux.message("again")).lower()
        linux.reboot(at_once=True)
        assert linux.run("nproc") == "3"
        linux.rt.assert_undisturbed()


@pytest.mark.parametrize("config", [None, ""], ids=["configured", "bare"])
def test_with_no_plan_it_starts_nothing(boot, board, config):
    system = boot(partitions(board), config=config, finish_tree=bytes, wait=False)
    (error,) = system.refusal()
    assert "no sealed plan" in error and "hspv seal" in error


def test_a_firmware_that_takes_no_sealed_plan_refuses_one(build_dir):
    build = Build(build_dir, folder="firmware-small", seals=True)
    with System(ICICLE, build, partitions(ICICLE), interactive=False) as system:
        (error,) = system.refusal()
    assert "hspv,sealed-plan" in error and "[not-supported]" in error


def edited(board, path, edit):
    """Seals a tree, and then changes it as a boot loader would. `edit` is for fdtput."""
    def finish(tree):
        path.write_bytes(seal_tree(board, tree))
        subprocess.run(["fdtput", edit[0], path, *edit[1:]], check=True)
        return path.read_bytes()

    return finish


@pytest.mark.parametrize("folder", ["firmware-sealed", "firmware"])
@pytest.mark.parametrize("edit, words", [
    (["-tx", "/memory@80000000", "reg", "0", "80000000", "0", "20000000"],
     "the boot tree has RAM 0x80000000-0x9fffffff"),
    (["-ts", "/cpus/cpu@1", "status", "disabled"], "the sealed plan has hart 1")],
    ids=["RAM", "a hart"])
def test_a_boot_tree_of_another_machine_is_refused(board, build_dir, tmp_path, folder, edit, words):
    with System(board, Build(build_dir, folder=folder), partitions(board), interactive=False,
                finish_tree=edited(board, tmp_path / "sealed.dtb", edit)) as system:
        system.find("^hspv: nothing is started")
        assert re.search(rf"^hspv: error: {words}.*\[plan-mismatch\]$", system.output, re.MULTILINE)
        assert not system.rt.status["reports"]


@pytest.mark.parametrize("option, words", [
    ("--pmp-entries=32", "fewer free PMP entries; the plan was sealed for 32"),
    ("--next-address=0x80400000", "the next stage's address is 0x80200000"),
    ("--firmware-base=0x80100000", "the firmware's address is 0x80000000")])
def test_a_wrong_assumption_of_the_tool_is_refused(boot, board, option, words):
    system = boot(partitions(board), finish_tree=lambda tree: seal_tree(board, tree, option),
                  wait=False)
    (error,) = system.refusal()
    assert words in error


def test_ram_that_the_tree_has_and_the_machine_lacks_is_refused(boot, board):
    more = f"&{{/memory@80000000}} {{ reg = <0 0x80000000 0 {2 * board.ram[0].size:#x}>; }};"
    (error,) = boot(partitions(board), more, wait=False).refusal()
    assert "where nothing answers" in error


def test_a_hart_that_the_tree_has_and_the_machine_lacks_is_refused(board, build):
    with System(board, build, partitions(board), cold_boot(board, 0), interactive=False,
                dirty=False, arguments=["-smp", "3"]) as system:
        system.find(r"^hspv: error: hart 3 has not come out of reset.*\nhspv: nothing is started")
        assert not system.probe.mailbox["starts"]


def test_a_locked_entry_that_planning_at_boot_would_work_round_is_refused(board, build):
    with with_locked_entry(board, build, board.harts, board.unbacked.base >> 2,
                           LOCKED_NAPOT) as system:
        assert "an earlier stage has locked" in system.refusal()[0]


def test_a_damaged_plan_is_refused(boot, board):
    def damage(tree):
        sealed = bytearray(seal_tree(board, tree))
        plan = read_property(bytes(sealed), "/chosen/opensbi-domains", "hspv,sealed-plan")
        sealed[sealed.index(plan) + len(plan) - 30] ^= 1
        return bytes(sealed)

    (error,) = boot(partitions(board), finish_tree=damage, wait=False).refusal()
    assert "fails its hash" in error


def test_a_firmware_that_outgrows_its_ram_is_refused(board, build_dir, tmp_path):
    """OpenSBI's heap is made larger after the sealing."""
    options = "/ { chosen { opensbi-config { compatible = \"opensbi,config\"; }; }; };"
    grow = edited(board, tmp_path / "sealed.dtb",
                  ["-tx", "/chosen/opensbi-config", "heap-size", "90000"])
    with System(board, Build(build_dir), partitions(board), options, interactive=False,
                finish_tree=grow) as system:
        assert "does not hold it and the sealed plan" in system.refusal()[0]


def test_a_plan_with_a_feature_that_the_build_lacks_is_refused(build_dir):
    build = Build(build_dir, folder="firmware-small-sealed", seals=True)
    image = Range(ICICLE.rt_ram.end, MIB)
    parts = [probe_partition(ICICLE), rt_partition(ICICLE, image=image)]
    with System(ICICLE, build, parts, interactive=False) as system:
        (error,) = system.refusal()
    assert "needs images, which this build lacks" in error
