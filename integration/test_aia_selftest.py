# SPDX-License-Identifier: BSD-2-Clause
"""The self-test passes with the AIA in both modes, and names each gap that is made for it."""

import re

import pytest

from harness.board import EXAMPLES, VIRT
from harness.virtio import channel
from test_selftest import (BLANK, assert_passes, selftest, selftest_in_stock_domain, source,
                           under_tree)

pytestmark = pytest.mark.usefixtures("in_own_directory")

MSI, DIRECT = "qemu:virt,aia=aplic-imsic", "qemu:virt,aia=aplic"
COARSE = ("--pmp-entries=8", "--pmp-granule=4096")
PRIVATE = "&rt { hspv,private-setipnum; };"
SOURCE_20 = "&rt { hspv,interrupts = <20>; };"


@pytest.mark.parametrize("board, options, fact", [
    (MSI, (), "its interrupt file is direct; the setipnum page is direct"),
    (MSI, COARSE, "its interrupt file is direct"),
    (DIRECT, (), "its IDC is direct"),
    (DIRECT, COARSE, "its IDC is mediated"),
], ids=["msi", "msi-coarse", "direct", "direct-coarse"])
def test_the_example_passes(hspv, board, options, fact):
    console = assert_passes(hspv, board, VIRT.example, *options)
    assert f"[rt] selftest: PMP found: {fact}" in console and "not checked: targets" not in console


@pytest.mark.parametrize("board", [f"{MSI},aia-guests=3,iommu-sys=on", DIRECT])
def test_channels_nmis_blank_devices_and_a_private_setipnum_pass(hspv, board):
    console = assert_passes(hspv, board, VIRT.example, EXAMPLES / "qemu-virt-managed.dtsi", source(
        BLANK + "&linux { hspv,private-setipnum; };" + SOURCE_20
        + channel("doorbell", "rt", "linux", "hspv,sources = <1 90>;") + """
        &rt { possible-harts = <&{/cpus/cpu@1} &{/cpus/cpu@3}>;
              hspv,nmi-devices = <&{/soc/rtc@101000}>; };"""))
    assert "[rt] selftest: checked: harts 2" in console


def test_a_partition_with_no_source_says_what_it_has_left_out(hspv):
    console = assert_passes(hspv, MSI, VIRT.example,
                            source("&rt { /delete-property/ possible-devices; };"))
    assert re.findall(r"\[(\w+)\] selftest: not checked: targets", console) == ["rt"]


@pytest.mark.parametrize("board, planned, real, why", [
    (MSI, "", SOURCE_20, r"\[rt\] .*can configure foreign source 20"),
    (DIRECT, "", SOURCE_20, r"\[rt\] .*can configure foreign source 20"),
    (DIRECT, SOURCE_20, "", r"\[rt\] .*cannot configure its source 20"),
    (MSI, PRIVATE, "", r"\[linux\] .*can reach the APLIC's page at 0xd002000"),
    (MSI, "", "&rt { possible-harts = <&{/cpus/cpu@2} &{/cpus/cpu@3}>;"
              "boot-hart = <&{/cpus/cpu@3}>; };",
     r"\[rt\] .*can read 0x28002000, in a foreign interrupt file"),
], ids=["msi-source", "direct-source", "lost-source", "setipnum", "file"])
def test_a_gap_is_named(hspv, board, planned, real, why):
    system = board, VIRT.example
    status, console, errors = selftest(hspv, *system, source(planned),
                                       *under_tree(hspv, system, real))
    assert re.search(why, "\n".join(re.findall(r".*selftest: FAIL: .*", console)))
    assert status == 1 and "has failed the self-test" in errors


@pytest.mark.parametrize("board, why", [
    (MSI, "can reach the APLIC's page at 0xd000000"), (DIRECT, "can reach the foreign IDC 0"),
], ids=["msi", "direct"])
def test_it_fails_in_a_domain_of_stock_opensbi(hspv, build_dir, board, why):
    status, console, _ = selftest_in_stock_domain(hspv, build_dir, board, 0x0d00_0000, 15)
    assert status == 1 and f"selftest: FAIL: hart 3 {why}" in console
