# SPDX-License-Identifier: BSD-2-Clause
"""The example configurations, on the trees of Debian's kernel. Nothing here boots."""

import json
import re
import subprocess

import pytest

from harness.board import EXAMPLES
from harness.linux import debian

ROOT = EXAMPLES.parent.parent
BOARDS = {
    "icicle": "mpfs-icicle-kit",
    "hifive-unleashed": "hifive-unleashed-a00",
    "hifive-unmatched": "hifive-unmatched-a00",
    "visionfive": "jh7100-starfive-visionfive-v1",
    "visionfive-2": "jh7110-starfive-visionfive-2-v1.3b",
    "nezha": "sun20i-d1-nezha",
    "lichee-rv": "sun20i-d1-lichee-rv",
}
VISIONFIVE_2 = BOARDS["visionfive-2"]


@pytest.fixture
def hspv(build_dir, tmp_path):
    def run(command, board, example, *options, change=lambda text: text):
        config = tmp_path / "config.dtsi"
        config.write_text(change((EXAMPLES / f"{example}.dtsi").read_text()))
        tree = debian(f"usr/lib/linux-image-*/*/{board}.dtb")
        return subprocess.run([build_dir / "bin/hspv", command, "-v", tree, config, *options],
                              capture_output=True, timeout=60)
    return run


def said(result):
    return (result.stdout + result.stderr).decode()


def codes(result, severity="error"):
    return set(re.findall(rf"{severity}: .*\[([a-z-]+)\]$", said(result), re.MULTILINE))


def guest_tree(hspv, example, partition):
    blob = hspv("dtb", BOARDS[example], example, "--partition", partition).stdout
    return subprocess.run(["dtc", "-q", "-I", "dtb"], input=blob, capture_output=True,
                          check=True).stdout.decode()


@pytest.mark.parametrize("example, board", [
    *BOARDS.items(),
    ("visionfive-2", "jh7110-milkv-mars"),
    ("visionfive", "jh7100-beaglev-starlight"),
    ("lichee-rv", "sun20i-d1-lichee-rv-dock"),
])
def test_the_example_suits_its_board_and_siblings(hspv, example, board):
    result = hspv("check", board, example)
    assert result.returncode == 0, said(result)
    assert "plic-traps" not in codes(result, "warning")


def test_a_board_without_a_pmp_is_refused_by_name(hspv):
    assert codes(hspv("check", "th1520-beaglev-ahead", "beaglev-ahead")) == {"no-pmp"}
    assert hspv("check", "th1520-beaglev-ahead", "beaglev-ahead",
                "--pmp-entries", "8").returncode == 0


def test_a_tree_without_a_clint_is_refused_by_name(hspv):
    result = hspv("check", BOARDS["hifive-unmatched"], "hifive-unmatched",
                  change=lambda text: text[text.index("/ { chosen"):])
    assert codes(result) == {"no-clint"}


def test_one_hart_cannot_hold_two_partitions(hspv):
    second = '&{/chosen/opensbi-domains} { rt { compatible = "opensbi,domain,instance"; }; };'
    assert "one-hart" in codes(hspv("check", BOARDS["nezha"], "nezha",
                                    change=lambda text: text + second))


@pytest.mark.parametrize("named", [True, False])
def test_storage_and_network_are_direct_in_eight_entries(hspv, named):
    def change(text):
        return text if named else re.sub(r"hspv,direct-devices[^;]*;", "", text)

    plan = json.loads(hspv("plan", VISIONFIVE_2, "visionfive-2", "--json", change=change).stdout)
    devices = [device for device in plan["devices"] if device["owner"] == "linux"]
    direct = {device["path"] for device in devices
              if not device["mediated"] and not device["cached"]}
    assert {"/soc/mmc@16010000", "/soc/mmc@16020000",
            "/soc/ethernet@16030000", "/soc/ethernet@16040000"} <= direct
    assert len(devices) > 30
    assert [len(hart["pmp"]) for hart in plan["harts"] if hart["owner"] == "linux"] == [8] * 3


def test_too_many_direct_devices_are_refused(hspv):
    more = "<&{/soc/pcie@940000000} &{/soc/spi@13010000} &{/soc/mmc@16010000}"
    result = hspv("check", VISIONFIVE_2, "visionfive-2",
                  change=lambda text: text.replace("<&{/soc/mmc@16010000}", more))
    assert codes(result) == {"not-direct"}
    assert "entry 7: " in said(result)


def test_dependencies_across_partitions_are_named(hspv):
    more = "&{/soc/serial@10010000} &{/soc/pwmdac@100b0000} &{/soc/clock-controller@295c0000}"
    result = hspv("check", VISIONFIVE_2, "visionfive-2",
                  change=lambda text: text.replace("&{/soc/serial@10010000}", more))
    for needed in ("a clock", "a reset line", "pins", "a power domain", "a DMA engine"):
        assert re.search(rf"rt needs {needed} from .*\[crossing\]", said(result))


def test_linux_is_told_to_leave_the_neighbours_clock_on(hspv):
    assert "clk_ignore_unused" in guest_tree(hspv, "visionfive-2", "linux")
    rt = guest_tree(hspv, "visionfive-2", "rt")
    assert "ignore_unused" not in rt and "serial@10010000" in rt and "mmc@" not in rt


def test_the_uncached_dma_pool_goes_with_its_ram(hspv):
    assert "linux,dma@107a000000" in guest_tree(hspv, "visionfive", "linux")
    assert "linux,dma@107a000000" not in guest_tree(hspv, "visionfive", "rt")


def test_the_plan_shows_ways_and_dma_windows(hspv):
    plan = json.loads(hspv("plan", BOARDS["icicle"], "icicle", "--json").stdout)
    assert [part["cache_ways"] for part in plan["partitions"]] == ["0xf", "0xf0"]
    assert [mask["index"] for mask in plan["way_masks"] if mask["ways"] == "0xf"] == [13, 14]
    masters = {master["name"]: master for master in plan["dma_filters"][0]["masters"]}
    assert len(masters) == 10 and not masters["fic0"]["windows"]
    covered = sum(int(window["size"], 16) for window in masters["mmc"]["windows"])
    assert covered == (2048 - 128) << 20
    text = said(hspv("plan", BOARDS["icicle"], "icicle"))
    assert "mmc, confined by the MPU" in text and "ways 0xf, through masks 13 14" in text


def test_two_uarts_in_one_granule(hspv):
    """The D1's UARTs are 0x400 apart."""
    def enable_all(text):
        return text + "".join(f'&{{/soc/serial@2500{n}00}} {{ status = "okay"; }};' for n in "48c")

    shared = r"serial@2500000: .* with /soc/serial@2500\w00 of nobody.*\[shared-granule\]"
    assert re.search(shared, said(hspv("check", BOARDS["nezha"], "nezha")))
    assert not re.search(shared, said(hspv("check", BOARDS["nezha"], "nezha", change=enable_all)))


def test_the_manual_explains_every_code():
    sources = "".join(header.read_text() for header in ROOT.glob("libhspv/**/*.h"))
    (page,) = ROOT.glob("docs/**/diagnostics.md")
    known = re.findall(r'\bX\(\w+, \w+, "([a-z-]+)"', sources)
    manual = re.findall(r"^\| `([a-z-]+)` \|", page.read_text(), re.MULTILINE)
    assert known and sorted(set(known)) == sorted(manual)
