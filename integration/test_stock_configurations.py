# SPDX-License-Identifier: BSD-2-Clause
"""Configurations as people write them for stock OpenSBI, and `check` beside the real boot."""

import re
from pathlib import Path

import pytest

from harness.blob import nodes
from harness.board import VIRT
from harness.config import settings
from harness.hello import board_argument
from harness.machine import Machine
from harness.system import remainder_partition, rt_partition

pytestmark = pytest.mark.usefixtures("in_own_directory")


def region(name, base, order, more=""):
    return settings(f"""{name}: {name} {{ compatible = "opensbi,domain,memregion";
        base = <0 {base:#x}>; order = <{order}>; {more} }};""")


def domain(name, harts, regions, entry):
    cpus = [f"&{{/cpus/cpu@{hart}}}" for hart in harts]
    return settings(f"""{name}: {name} {{ compatible = "opensbi,domain,instance";
        possible-harts = <{" ".join(cpus)}>; boot-hart = <{cpus[0]}>;
        regions = <{regions}>; next-addr = <0 {entry:#x}>; }};""") + "".join(
        f"{cpu} {{ opensbi-domain = <&{name}>; }};" for cpu in cpus)


def rtos(hart):
    return ('/ { chosen { opensbi-domains { compatible = "opensbi,domain,config"; }; }; };'
            + region("rt_ram", 0x90000000, 24)
            + domain("rt", [hart], "&rt_ram 0x3f", 0x90000000))


def amp(*harts):
    """Linux on all but the last hart, with every address that is not carved out."""
    return (rtos(harts[-1]) + region("all", 0, 64)
            + domain("linux", harts[:-1], "&rt_ram 0 &all 0x3f", 0x80200000))


AMP = amp(0, 1, 2, 3)


def write(source):
    Path("c.dtsi").write_text(source)
    return "c.dtsi"


def said(plan, code):
    return [each for each in plan["diagnostics"] if each["code"] == code]


def only_error(answer):
    (error,) = re.findall(r": error: (.*)", answer.err)
    assert answer.status == 1
    return error


def with_added_region(error, listed):
    """The source for a remedy that adds a region to linux, which lists others already."""
    kind, base, size, rights = re.search(
        r"add an? (mmio )?region with base = (<.*?>) and (order = <.*?>), "
        r"and list it in the regions of linux with rights (\w+)", error).groups()
    return settings(f"""added: added {{ compatible = "opensbi,domain,memregion"; base = {base};
        {size}; {"mmio;" if kind else ""} }};
        linux {{ regions = <{listed} &added {rights}>; }};""")


def test_a_region_that_nobody_lists_is_named(hspv):
    answer = hspv("check", "qemu:virt", write(AMP + region("spare", 0xb0000000, 28)))
    assert answer.status == 0
    assert re.search(r"/spare: on stock OpenSBI linux would reach spare .* rights 0x38", answer.err)


def test_a_payload_in_the_root_domain_gets_one_warning_and_a_node(hspv):
    (warning,) = said(hspv.plan("qemu:virt", write(rtos(3))), "root-unused")
    assert "nothing will run the previous stage's payload" in warning["message"]
    plan = hspv.plan("qemu:virt", write(rtos(3) + settings(warning["remedy"].split("`")[1])))
    added = plan["partitions"][1]
    assert (added["entry"], added["harts"]) == ("0x80200000", [0, 1, 2])


@pytest.mark.parametrize("change, listed, entry", [
    (region("low", 0x80000000, 27) + "&linux { regions = <&low 0x3f>; };",
     "&low 0x3f", "0x80200000"),
    ("&linux { next-addr = <0 0x22000000>; };", "&rt_ram 0 &all 0x3f", "0x22000000"),
], ids=["RAM around the firmware", "entry in flash"])
def test_the_region_that_a_refusal_spells_out_mends_it(hspv, change, listed, entry):
    error = only_error(hspv("check", "qemu:virt", write(AMP + change)))
    plan = hspv.plan("qemu:virt", write(AMP + change + with_added_region(error, listed)))
    assert bool(said(plan, "whole-space")) == ("&all" in listed)
    assert plan["partitions"][1]["entry"] == entry and not any(
        each["severity"] == "warning" for each in said(plan, "node-moved"))


def test_the_plic_need_not_be_listed(hspv):
    source = AMP + region("rtc", 0x101000, 12, "mmio;") + region("intc", 0xc000000, 23, "mmio;")
    error = only_error(hspv("check", "qemu:virt", write(
        source + "&rt { regions = <&rt_ram 0x3f &rtc 0x1b &intc 0x1b>; };")))
    assert "drop it from the regions of rt, which still gets its devices' interrupts" in error
    assert "its own part of the PLIC" in error
    plan = hspv.plan("qemu:virt", write(source + "&rt { regions = <&rt_ram 0x3f &rtc 0x1b>; };"))
    assert plan["partitions"][0]["sources"] == [VIRT.ticker.source]


def test_a_guest_on_the_monitor_hart_gets_one_error(hspv):
    source = amp(1, 2, 3, 4, 0) + "&rt { next-mode = <0>; };"
    error = only_error(hspv("check", "qemu:sifive_u", write(source)))
    assert "has no S-mode, so nothing could take" in error


def test_a_driver_node_for_the_neighbour_does_not_leave_in_silence(hspv):
    source = AMP + """/ { reserved-memory { #address-cells = <2>; #size-cells = <2>; ranges;
        text: text@90000000 { reg = <0 0x90000000 0 0x100000>; no-map; }; };
        remote { memory-region = <&text>; }; };"""
    assert "/remote: memory-region: it leaves the tree of linux for that of rt" \
        in hspv("check", "qemu:virt", write(source)).err


def test_init_keeps_the_ram_under_a_dma_pool(hspv):
    board = [board_argument("microchip/mpfs-icicle-kit.dtb"), write("""
        &{/memory@80000000} { reg = <0 0x80000000 0 0x4000000>, <0 0xc8000000 0 0x2000000>; };
        &{/memory@1040000000} { reg = <0x10 0x12000000 0 0x6e000000>; };
        &{/reserved-memory} { dma { compatible = "shared-dma-pool"; size = <0 0x1000000>; no-map;
            alloc-ranges = <0 0xc8000000 0 0x2000000>; }; };""")]
    hspv.output("init", *board, "-o", "init.dtsi")
    tree = nodes(hspv.output("dtb", *board, "init.dtsi", "--partition", "linux"))
    assert "/reserved-memory/dma" in tree and "/memory@c8000000" in tree
    write(Path("c.dtsi").read_text() + "&{/reserved-memory/dma} { size = <0 0x4000000>; };")
    answer = hspv("init", *board)
    assert answer.status == 1 and "/reserved-memory/dma: no tree has this pool" in answer.err


@pytest.mark.parametrize("listed", ["&all 0x3f &hole 0 &inner 0x3f &big 0x38",
                                    "&all 0x38 &hole 0 &inner 0x3f &big 0x3f",
                                    "&all 0x3f &hole 0x1b &inner 0 &big 0", "&all 0x3f &hole 0x2d"])
def test_a_region_is_named_if_the_real_stock_firmware_differs(hspv, build, listed):
    probes = {"big": 0xa8000000, "hole": 0xa0800000, "inner": 0xa0000000}
    source = (AMP + region("big", 0xa0000000, 28) + region("hole", 0xa0000000, 24)
              + region("inner", 0xa0000000, 20) + f"&linux {{ regions = <&rt_ram 0 {listed}>; }};")
    plan = hspv.plan("qemu:virt", write(source), "--opensbi", build.release)
    with Machine(VIRT, build.firmware(stock=True).image, source, interactive=False) as machine:
        machine.find(r"^Domain2 SysSuspend")
    stock = re.findall(r"^Domain2 Region\d+ *: (\w+)-(\w+) .*S/U: \((.*)\)", machine.output, re.M)
    different = set()
    for name, address in probes.items():
        there = next(rights for base, last, rights in stock
                     if int(base, 16) <= address <= int(last, 16))
        here = "".join(area["rights"] for area in plan["partitions"][1]["areas"]
                       if 0 <= address - int(area["base"], 16) < int(area["size"], 16))
        if there.lower().replace(",", "") != here.replace("-", ""):
            different.add(f"/chosen/opensbi-domains/{name}")
    assert {each["node"] for each in said(plan, "stock-region")} == different


def test_harts_that_two_domains_list_run_where_opensbi_domain_says(boot):
    every_hart = " ".join(f"&{{/cpus/cpu@{n}}}" for n in range(4))
    source = AMP + f"""&linux {{ possible-harts = <{every_hart}>; }};
        &rt {{ possible-devices = <&{{{VIRT.ticker.path}}}>; status = "okay"; acme,tag; }};"""
    system = boot([remainder_partition(VIRT), rt_partition(VIRT)],
                  config=source + settings('hspv,acknowledged = "dma-unconfined";'))
    assert "harts 3\n" in system.report("rt") and "harts 0 1 2\n" in system.report("linux")
    assert "acme,tag" in system.output and "[dma-unconfined]" not in system.output
    system.find(r"^hspv: acknowledged warnings: [1-9]")


@pytest.mark.parametrize("heap, size, fits", [(0x40000, 0x100000, True), (0x80000, 0x100000, False),
                                              (0x80000, 0x200000, True)])
def test_check_and_the_firmware_agree_on_the_heap(hspv, boot, heap, size, fits):
    source = VIRT.example.read_text() + settings(f"hspv,firmware-size = <{size:#x}>;") \
        + f'&{{/chosen}} {{ options {{ compatible = "opensbi,config"; heap-size = <{heap}>; }}; }};'
    answer = hspv("check", "qemu:virt", write(source))
    system = boot([remainder_partition(VIRT), rt_partition(VIRT)], config=source, wait=fits)
    assert answer.status == (not fits)
    if not fits:
        assert "set hspv,firmware-size = <0x200000>" in only_error(answer)
        assert "[firmware-size]" in system.refusal()[0]
