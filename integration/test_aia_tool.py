# SPDX-License-Identifier: BSD-2-Clause
"""The hspv tool's boards, plans and headers on QEMU's virt with the AIA."""

import re
import shlex
from pathlib import Path

import pytest

from harness.board import PAGE, VIRT
from harness.hello import cross
from harness.virtio import channel
from test_tool_run import dump_virt

pytestmark = pytest.mark.usefixtures("in_own_directory")

MSI, DIRECT = "qemu:virt,aia=aplic-imsic", "qemu:virt,aia=aplic"
BOTH = pytest.mark.parametrize("board", [MSI, DIRECT], ids=["msi", "direct"])
APLIC, FILES = 0x0d00_0000, 0x2800_0000


def dry_run(hspv, board, *more):
    """The part of QEMU's command that makes the machine, and the tree that it gets."""
    words = shlex.split(
        hspv.output("run", "--dry-run", "--selftest", board, VIRT.example, *more).decode())
    return words[1:words.index("-serial")], words[words.index("-dtb") + 1]


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    """A dry run keeps its files."""
    monkeypatch.setenv("TMPDIR", str(tmp_path))


@pytest.mark.parametrize("options", [
    "-M virt,aia=aplic,aclint=on", "-M virt,aia=aplic-imsic,aclint=on,iommu-sys=on",
    "-M virt,aia=aplic-imsic,aia-guests=2 -cpu rv64,v=true", "-M virt,aia=aplic-imsic -cpu max"])
def test_the_machine_is_the_one_that_the_tree_describes(hspv, options):
    tree = dump_virt(*options.split())
    assert dump_virt(*dry_run(hspv, "virt.dtb")[0]) == tree


def test_the_boards_options_reach_qemu_as_they_are(hspv):
    machine, _ = dry_run(hspv, f"{MSI},aia-guests=2,iommu-sys=on")
    assert machine[:4] == ["-M", "virt,aia=aplic-imsic,aia-guests=2,iommu-sys=on", "-cpu", "rv64"]


def test_a_controller_after_the_dashes_is_planned_for_or_refused(hspv):
    _, tree = dry_run(hspv, "qemu:virt", "--", "-machine", "virt,aia=aplic")
    assert hspv.plan(tree)["aia"]["mode"] == "direct"
    answer = hspv("run", "--dry-run", "--selftest", tree, "--", "-M", "aia=aplic-imsic")
    assert answer.status == 2 and "describes aia=aplic, and QEMU is given" in answer.err


@pytest.mark.parametrize("board, message", [
    ("qemu:virt,aia=plic", "Invalid AIA"), ("qemu:virtual,aia=aplic", "no such machine"),
    ("qemu:sifive_u,aia=aplic", "not found")])
def test_a_wrong_board_is_named(hspv, board, message):
    answer = hspv("check", board)
    assert answer.status == 2 and message in answer.err


@BOTH
def test_what_init_writes_is_checked_and_packed(hspv, board):
    hspv.output("init", board, "-o", "init.dtsi")
    assert hspv.output("check", board, "init.dtsi").startswith(b"accepted")
    assert b"riscv,aplic" in hspv.output("dtb", board, "init.dtsi", "--partition", "rt")
    assert b"riscv,aplic" in hspv.output("pack", "--selftest", board, "init.dtsi")


@pytest.mark.parametrize("board, name", [
    (MSI, "APLIC in MSI mode"), (DIRECT, "APLIC in direct mode"), ("qemu:virt", "PLIC")])
def test_the_plan_names_its_controller_and_no_other(hspv, board, name):
    for form in [], ["--svg"]:
        shown = hspv.output("plan", *form, board, VIRT.example).decode()
        assert name in shown and set(re.findall("A?PLIC", shown)) == {name.split()[0]}


def test_the_json_plan_has_the_keys_of_one_controller(hspv):
    def keys(board):
        plan = hspv.plan(board, VIRT.example)
        found = {key: value for key, value in (plan | plan["harts"][3]).items()
                 if re.search("plic|aia|imsic", key)}
        assert len(found) == 7
        return {key: value for key, value in found.items() if value is not None}

    aplic = {"aplic": {"base": hex(APLIC), "size": "0x8000"}, "machine_aplic": "0xc000000"}
    assert keys("qemu:virt").keys() == {"plic", "plic_context", "guest_plic_context"}
    assert keys(DIRECT) == {
        "aia": {"mode": "direct", **aplic, "files_mapped_for": [], "setipnum_mapped_for": []},
        "aplic_index": 3, "aplic_idc": {"base": hex(APLIC + 0x4060), "size": "0x20"}}
    assert keys(f"{MSI},aia-guests=1") == {
        "aia": {"mode": "msi", **aplic, "files_mapped_for": ["rt", "linux"],
                "setipnum_mapped_for": ["rt", "linux"]},
        "aplic_index": 3, "imsic_files": {"base": hex(FILES + 6 * PAGE), "size": "0x2000"}}


@pytest.mark.parametrize("board, more, own", [
    (f"{MSI},aia-guests=1", "", {
        "APLIC_MSI": 1, "APLIC_DOMAINCFG_ON": 0x104, "BOOT_APLIC_INDEX": 3,
        "BOOT_IMSIC_FILE": FILES + 6 * PAGE, "HART_0_IMSIC_FILE": FILES + 6 * PAGE,
        "IMSIC_IDENTITIES": 255, "APLIC_SETIPNUM_LE": APLIC + 0x2000,
        "APLIC_GENMSI": APLIC + 0x3000}),
    (DIRECT, "&{/soc/interrupt-controller@d000000} { riscv,hart-indexes = <3 2 0 1>; };", {
        "APLIC_MSI": 0, "APLIC_DOMAINCFG_ON": 0x100, "BOOT_APLIC_INDEX": 1,
        "BOOT_APLIC_IDELIVERY": APLIC + 0x4020, "BOOT_APLIC_IFORCE": APLIC + 0x4024,
        "BOOT_APLIC_ITHRESHOLD": APLIC + 0x4028, "BOOT_APLIC_TOPI": APLIC + 0x4038,
        "HART_0_APLIC_CLAIMI": APLIC + 0x403c}),
], ids=["msi", "direct"])
def test_the_headers_values_are_the_machines(hspv, board, more, own):
    """The doorbell borrows the number of a level, and the tree has no trigger for source 70."""
    Path("more.dtsi").write_text(
        more + "&{/chosen/opensbi-domains/rt} { hspv,interrupts = <70>; };"
        + channel("doorbell", "{/chosen/opensbi-domains/rt}", "{/chosen/opensbi-domains/linux}",
                  "hspv,sources = <1 90>;", "bell"))
    hspv.output("header", board, VIRT.example, "more.dtsi", "-o", "partition.h")
    expected = own | {
        "APLIC_BASE": APLIC, "APLIC_DOMAINCFG": APLIC, "APLIC_SOURCECFG(69 + 1)": APLIC + 280,
        "APLIC_TARGET(70)": APLIC + 0x3118, "APLIC_TARGET_VALUE(3, 5)": 0xc0005,
        "APLIC_SETIP(70)": APLIC + 0x1c08, "APLIC_SETIPNUM": APLIC + 0x1cdc,
        "APLIC_IN_CLRIP(70)": APLIC + 0x1d08, "APLIC_CLRIPNUM": APLIC + 0x1ddc,
        "APLIC_SETIE(70)": APLIC + 0x1e08, "APLIC_SETIENUM": APLIC + 0x1edc,
        "APLIC_CLRIE(70)": APLIC + 0x1f08, "APLIC_CLRIENUM": APLIC + 0x1fdc,
        "DEV_RTC_0_SOURCE_MODE": 6, "DOORBELL_BELL_0_SOURCE_MODE": 4, "SOURCE_COUNT": 3}
    for suffix, check in (("c", '_Static_assert({0}, "");'), ("S", ".if !({0})\n.err\n.endif")):
        Path(f"check.{suffix}").write_text('#include "partition.h"\n' + "".join(
            check.format(f"(HSPV_{name}) == {value}") + "\n" for name, value in expected.items()))
        cross("gcc", "-Wall", "-Werror", "-c", f"check.{suffix}")
    header = Path("partition.h").read_text()
    assert "#define HSPV_SOURCES 1, 11, 70\n" in header
    assert "#define HSPV_SOURCE_MODES 4, 6, 0\n" in header
    assert not re.search("(?<!A)PLIC|" + ("IMSIC" if board == DIRECT else "CLAIMI"), header)
