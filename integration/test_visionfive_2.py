# SPDX-License-Identifier: BSD-2-Clause
"""The VisionFive 2's example, against the trees and settings of Debian's kernel and U-Boot.

No emulator has this chip, so nothing boots. unit-tests/jh7110 makes the drivers' accesses.
"""

import gzip
import json
import re
import subprocess

import pytest

from harness.board import EXAMPLES, GIB, MIB
from harness.linux import debian

EXAMPLE, ADDITIONS = EXAMPLES / "visionfive-2.dtsi", EXAMPLES / "visionfive-2-u-boot.dtsi"
U_BOOT = "usr/lib/u-boot/starfive_visionfive2"
RAM, CLOCKS, SYSCON, PINS = 0x4000_0000, 0x1302_0000, 0x1303_0000, 0x1304_0000
WHOLE = 0xFFFF_FFFF


def output(*command):
    result = subprocess.run([str(word) for word in command], capture_output=True, timeout=60)
    assert result.returncode == 0, result.stderr.decode()
    return result.stdout.decode()


def cells(tree, node, name):
    return [int(cell) % (1 << 32) for cell in output("fdtget", "-d", "", tree, node, name).split()]


@pytest.fixture(scope="module")
def trees(tmp_path_factory):
    u_boot = tmp_path_factory.mktemp("visionfive-2") / "u-boot.dtb"
    output("dumpimage", "-T", "flat_dt", "-p", "2", "-o", u_boot, debian(f"{U_BOOT}/u-boot.itb"))
    return {"u-boot": u_boot,
            "linux": debian("usr/lib/linux-image-*/*/jh7110-starfive-visionfive-2-v1.3b.dtb")}


@pytest.fixture
def hspv(build_dir):
    return lambda *words: output(build_dir / "bin/hspv", *words)


def span(area):
    return range(int(area["base"], 16), int(area["base"], 16) + int(area["size"], 16))


def u_boot_addresses():
    """Where U-Boot proper runs and loads things, by its environment and configuration."""
    environment = dict(re.findall(rb"\0(\w+)=0x([0-9a-f]+)(?=\0)",
                                  debian(f"{U_BOOT}/u-boot.bin").read_bytes()))
    found = {name.decode(): int(value, 16) for name, value in environment.items()}
    used = [address for name, address in found.items() if "addr" in name]
    config = gzip.decompress(debian("usr/share/doc/u-boot-starfive/configs/*.gz").read_bytes())
    used += [int(address, 16) for address in re.findall(
        rb"CONFIG_(?:TEXT_BASE|SYS_LOAD_ADDR|CUSTOM_SYS_INIT_SP_ADDR)=(\w+)", config)]
    assert len(used) > 8
    # booti lets a kernel unpack to ten times the size that is set.
    return [*used, found["kernel_comp_addr_r"] + 10 * found["kernel_comp_size"]]


@pytest.mark.parametrize("size", [2, 4, 8])
@pytest.mark.parametrize("source", ["example", "init"])
def test_u_boot_gets_one_bank_with_all_its_addresses(hspv, trees, tmp_path, size, source):
    board, config, guest = (tmp_path / name for name in ("board.dtb", "init.dtsi", "guest.dtb"))
    board.write_bytes(trees["u-boot" if source == "example" else "linux"].read_bytes())
    output("fdtput", "-t", "x", board, "/memory@40000000", "reg", 0, f"{RAM:x}",
           size * GIB >> 32, f"{size * GIB & WHOLE:x}")  # as SPL does
    config.write_text(EXAMPLE.read_text() if source == "example" else hspv("init", board))
    hspv("dtb", board, config, "--partition", "linux", "-o", guest)
    (memory,) = [node for node in output("fdtget", "-l", guest, "/").split() if "memory@" in node]
    high, low, size_high, size_low = cells(guest, f"/{memory}", "reg")
    bank = range(high << 32 | low, (high + size_high << 32) + low + size_low)
    assert all(address in bank for address in u_boot_addresses())
    # booti moves the kernel to 2 MiB above the bank's start, and Linux needs that aligned.
    assert bank.start % (2 * MIB) == 0
    assert (bank.start, bank.stop) == (RAM + 2 * MIB, RAM + size * GIB)


def kept_bits(plan):
    kept = {}
    for setting in plan["settings"]:
        address = int(setting["address"], 16)
        kept[address] = kept.get(address, 0) | int(setting["kept"], 16)
    return kept


@pytest.mark.parametrize("tree", ["linux", "u-boot"])
def test_the_firmware_sets_up_and_keeps_rts_uart(hspv, trees, tree):
    plan = json.loads(hspv("plan", trees[tree], EXAMPLE, "--json"))
    made = [tuple(int(setting[key], 16) for key in ("address", "mask", "value"))
            for setting in plan["settings"] if int(setting["mask"], 16)]
    on = 1 << 31
    expected = [(CLOCKS + 4 * 148, on, on), (CLOCKS + 4 * 147, on, on),
                (CLOCKS + 0x300, 1 << 21, 0), (CLOCKS + 0x300, 1 << 22, 0),
                (PINS + 0x68, 0x7F << 24, 68 << 24), (PINS + 0xB4, 0x7F << 24, 44 << 24)]
    assert [setting for setting in made if setting in expected] == expected
    assert all(kept_bits(plan)[address] & mask == mask for address, mask, _ in expected)
    assert {said["severity"] for said in plan["diagnostics"]
            if said["node"] == "/soc/serial@10010000"} == {"note"}
    assert plan["enabled_ways"] == 16


def test_nothing_is_kept_that_linuxs_own_devices_name(hspv, trees):
    tree = trees["linux"]
    plan = json.loads(hspv("plan", tree, EXAMPLE, "--json"))
    kept = kept_bits(plan)
    source = output("dtc", "-q", "-I", "dtb", tree)
    (controller,) = cells(tree, "/soc/clock-controller@13020000", "phandle")
    devices = [device["path"] for device in plan["devices"] if device["owner"] == "linux"
               and re.search("mmc|ethernet|i2c|spi|pwm|temperature|watchdog", device["path"])]
    assert len(devices) > 12
    for path in devices:
        for name, bits in (("clocks", lambda n: (CLOCKS + 4 * n, WHOLE)),
                           ("resets", lambda n: (CLOCKS + 0x2F8 + n // 32 * 4, 1 << n % 32))):
            named = cells(tree, path, name)
            for provider, number in zip(named[::2], named[1::2]):
                address, mask = bits(number)
                assert provider != controller or not kept.get(address, 0) & mask, (path, number)
    gpios = {int(cell, 16) & 0xFF for group in re.findall(r"pinmux = <(.*)>", source)
             for cell in group.split()}
    assert len(gpios) > 30 and not [gpio for gpio in gpios if PINS + 0x120 + 4 * gpio in kept]
    for offset, mask in (0x14, 0x7C00_0000), (0x9C, 0x3E), (0x90, 0x1C), (0x1C, 0xFFF):
        assert not kept.get(SYSCON + offset, 0) & mask


def test_linuxs_own_tree_names_nothing_that_u_boots_leaves_undescribed(hspv, trees):
    """The firmware plans from U-Boot's tree, and Linux boots with its own from the disk."""
    granted = json.loads(hspv("plan", trees["u-boot"], EXAMPLE, ADDITIONS, "--json"))["devices"]
    wanted = json.loads(hspv("plan", trees["linux"], EXAMPLE, "--json"))["devices"]
    for device in wanted:
        engine = "dma-controller" in device["path"]
        if device["owner"] != "linux" and not engine:
            continue
        same = [other for other in granted if other["owner"] == device["owner"]]
        for window in map(span, device["windows"]):
            assert any(window[0] in other and window[-1] in other
                       for entry in same for other in map(span, entry["windows"])), device["path"]
        assert set(device["sources"]) <= {source for entry in same for source in entry["sources"]}


@pytest.mark.parametrize("tree", ["linux", "u-boot"])
@pytest.mark.parametrize("pinned, slots", [("", 2), ("&{/soc/serial@10000000}", 1)])
def test_the_cache_leaves_only_the_filtered_controllers_mediated(hspv, trees, tmp_path, tree,
                                                                 pinned, slots):
    def plan(more):
        config = tmp_path / "system.dtsi"
        config.write_text(EXAMPLE.read_text().replace(
            "hspv,direct-devices = <", f"{more} hspv,direct-devices = <{pinned} "))
        made = json.loads(hspv("plan", trees[tree], config,
                               *[ADDITIONS] * (tree == "u-boot"), "--json"))
        return made["partitions"][1]

    def areas(partition, key):
        return [area for area in partition["areas"] if area[key]]

    fixed, cached = plan("hspv,fixed-pmp;"), plan("")
    assert (fixed["slots"], cached["slots"]) == (0, slots)
    assert sum("pcie@" in area["name"] for area in areas(fixed, "mediated")) >= 4
    assert [span(area).start for area in areas(cached, "mediated")] == [CLOCKS, SYSCON, PINS]
    hosts = [area for area in cached["areas"] if "pcie@" in area["name"]]
    assert len(hosts) >= 8
    for window in map(span, hosts):
        assert any(window[0] in block and window[-1] in block
                   for block in map(span, cached["blocks"]))


def test_the_guides_fit_suits_the_card_and_the_flash(hspv, trees, build_dir, tmp_path):
    rt, fit = tmp_path / "rt.bin", tmp_path / "hspv.itb"
    rt.write_bytes(b"\x6f\0\0\0" * 1024)
    hspv("pack", trees["u-boot"], EXAMPLE, ADDITIONS, "--image", f"rt={rt}",
         "--image", f"linux={debian(f'{U_BOOT}/u-boot.bin')}",
         "--firmware", build_dir / "firmware/fw_dynamic.bin", "-o", fit)
    loads = {int(address, 16) for address in re.findall(r"Load Address: (\w+)",
                                                        output("dumpimage", "-l", fit))}
    assert {RAM, RAM + MIB, RAM + 2 * MIB} <= loads
    assert max(loads) < RAM + GIB, "the smallest board, and clear of SPL's heap"
    assert fit.stat().st_size < 4 * MIB
