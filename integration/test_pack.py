# SPDX-License-Identifier: BSD-2-Clause
"""What `hspv pack` writes boots through Debian's U-Boot SPL, and what could not is refused."""

import gzip
import hashlib
import os
import re
import shutil
import struct
import subprocess
from dataclasses import dataclass, replace
from pathlib import Path

import pytest

from harness.board import EXAMPLES, GIB, MIB, SIFIVE_U, Range
from harness.build import Build, debian
from harness.hello import board_argument, build_hello, cross, run_until
from harness.machine import Machine
from harness.tree import read_property

pytestmark = pytest.mark.usefixtures("in_own_directory")

CONFIG = """
/ { chosen { opensbi-domains {
    compatible = "opensbi,domain,config";
    rt_ram: rt-ram {
        compatible = "opensbi,domain,memregion"; base = <0 0x90000000>; order = <24>;
    };
    rt: rt {
        compatible = "opensbi,domain,instance";
        possible-harts = <&{/cpus/cpu@4}>;
        regions = <&rt_ram 0x38>;
        possible-devices = <&{/soc/serial@10011000}>;
    };
    linux: linux { compatible = "opensbi,domain,instance"; hspv,owns-remainder; };
}; }; };
&{/soc/serial@10010000} { current-speed = <300>; };
"""
REGION = """
&{/chosen/opensbi-domains} { rt_image: rt-image {
    compatible = "opensbi,domain,memregion"; base = <0 0x91000000>; order = <20>;
}; };
&rt { hspv,image = <&rt_image>; };
"""
IN_PLACE = ("board.dtb", "config.dtsi")
NESTED = (*IN_PLACE, "region.dtsi")
IDLE = struct.pack("<II", 0x10500073, 0xffdff06f)  # wfi, and a jump back to it
IMAGES = ("--image", "rt=rt.elf", "--image", "linux=linux.elf")
RT_RAM = 0x9000_0000
UNLEASHED = replace(SIFIVE_U, ram=(Range(0x8000_0000, 8 * GIB),))  # SPL tests for all of it
FLASH_OFFSET = 0x105000  # where this SPL looks for its FIT


@pytest.fixture(scope="module")
def inputs(hspv, tmp_path_factory):
    folder = tmp_path_factory.mktemp("inputs")
    (folder / "config.dtsi").write_text(CONFIG)
    (folder / "region.dtsi").write_text(REGION)
    (folder / "idle.bin").write_bytes(IDLE)
    (folder / "initrd").write_bytes(bytes(range(251)) * 5)
    hspv.output("dtb", "qemu:sifive_u", "-o", folder / "board.dtb")
    for name in ("rt", "linux"):
        build_hello(hspv, [folder / file for file in IN_PLACE], name, folder / name).rename(
            folder / f"{name}.elf")
    return folder


@pytest.fixture(autouse=True)
def copy_inputs(inputs, tmp_path):
    shutil.copytree(inputs, tmp_path, dirs_exist_ok=True)


def spl(fit):
    with open("flash", "wb") as flash:
        flash.truncate(32 * MIB)
        flash.seek(FLASH_OFFSET)
        flash.write(fit)
    return Machine(UNLEASHED, debian("usr/lib/u-boot/sifive_unleashed/u-boot-spl.bin"),
                   interactive=False,
                   arguments=["-M", "msel=6", "-drive", "file=flash,if=mtd,format=raw"])


def part(fit, role):
    """The node of the first part with this role, and its bytes."""
    name = read_property(fit, "/configurations/config", role).split(b"\0")[0].decode()
    node = f"/images/{name}"
    offset, size = (int.from_bytes(read_property(fit, node, name), "big")
                    for name in ("data-offset", "data-size"))
    return node, fit[int.from_bytes(fit[4:8], "big") + offset:][:size]


def initrd_of(machine, address):
    """The initrd that the tree at this address points to."""
    tree = machine.memory.read_tree(address)
    start, end = (int.from_bytes(read_property(tree, "/chosen", f"linux,initrd-{name}"), "big")
                  for name in ("start", "end"))
    return machine.memory.read(start, end - start)


@pytest.mark.parametrize("system, owner", [(IN_PLACE, "linux"), (NESTED, "rt")])
def test_spl_boots_two_partitions(hspv, build, system, owner):
    fit = hspv.output("pack", *system, *IMAGES, "--initrd", f"{owner}=initrd",
                      "--firmware", build.firmware().image)
    with spl(fit) as machine:
        machine.expect("U-Boot SPL")
        machine.find(r"\[rt\] took interrupt 5$")
        machine.find(r"\[linux\] took interrupt 4$")
        tree = machine.find(rf"partition {owner}\b[\s\S]*?a1 (0x\w+)")[1]
        assert initrd_of(machine, int(tree, 16)) == Path("initrd").read_bytes()


def wrong_hash(fit):
    code = part(fit, "kernel")[1]
    return fit.replace(code, code[:-1] + bytes([code[-1] ^ 1]))


def aimed_at_linux(fit):
    return fit.replace(struct.pack(">Q", RT_RAM), struct.pack(">Q", 0x8800_0000))


@pytest.mark.parametrize("spoil, why", [
    (wrong_hash, "has a wrong hash"), (aimed_at_linux, "loads outside the partition")])
def test_a_bad_image_keeps_only_its_partition_down(hspv, spoil, why):
    good = hspv.output("pack", *NESTED, *IMAGES, "--partition", "rt")
    with spl(hspv.output("pack", *NESTED, *IMAGES).replace(good, spoil(good))) as machine:
        machine.find(rf"\[hspv\] rt: halted \(its image {why}")
        machine.find(r"\[linux\] took interrupt 4$")
        assert "[rt]" not in machine.output
        assert machine.memory.read(RT_RAM, 64) == machine.memory.read(0x8800_0000, 64) == bytes(64)
    Path("bad.itb").write_bytes(spoil(good))
    answer = hspv("pack", *NESTED, "--image", "rt=bad.itb", *IMAGES[2:])
    assert answer.status == 1 and f"rt would stay down: its image {why}" in answer.err


def test_run_fills_the_image_region(hspv):
    run_until(hspv, [*NESTED, *IMAGES], ["[rt] took interrupt 5", "[linux] took interrupt 4"])


def test_a_partitions_fit_is_standard_and_reproducible(hspv, tmp_path):
    scratch = tmp_path / 'no "shell" $here'
    scratch.mkdir()
    arguments = ("pack", *NESTED, "--partition=rt", "--image=rt=idle.bin", "--initrd=rt=initrd")
    fit = hspv.output(*arguments)
    again = hspv(*arguments, "-o", "rt.itb", env={**os.environ, "TMPDIR": str(scratch)})
    assert again.status == 0 and Path("rt.itb").read_bytes() == fit
    assert not list(scratch.iterdir())
    listing = subprocess.check_output(["mkimage", "-l", "rt.itb"], text=True)
    for role, file, address in [("kernel", "idle.bin", RT_RAM),
                                ("ramdisk", "initrd", RT_RAM + 2 * MIB)]:
        node, data = part(fit, role)
        assert data == Path(file).read_bytes() and hashlib.sha256(data).hexdigest() in listing
        assert read_property(fit, node, "load") == struct.pack(">Q", address)
    assert fit in hspv.output("pack", *NESTED, "--image", "rt=rt.itb", *IMAGES[2:])


def test_a_fit_from_mkimage_is_taken(hspv):
    Path("own.its").write_text("""/dts-v1/; / { description = "rt"; #address-cells = <1>;
        images { code { description = "code"; data = /incbin/("idle.bin"); type = "firmware";
            arch = "riscv"; compression = "none"; load = <0x90000000>;
            hash-1 { algo = "crc32"; }; hash-2 { algo = "sha256"; }; }; };
        configurations { default = "one"; one { firmware = "code"; }; }; };""")
    for layout in ([], ["-E"], ["-E", "-p", "0x1000"]):
        subprocess.run(["mkimage", *layout, "-f", "own.its", "own.itb"], check=True)
        assert hspv.output("pack", *NESTED, "--partition=rt", "--image=rt=own.itb") == Path(
            "own.itb").read_bytes()


def test_plan_and_header_show_the_life_cycle(hspv):
    Path("more.dtsi").write_text("""
        &rt { hspv,on-fault = "restart"; hspv,restart-limit = <5>; hspv,watchdog-ms = <250>; };
        &linux { hspv,manages = <&rt>; };
        &{/chosen/opensbi-domains} { chat {
            compatible = "hspv,link"; hspv,ends = <&linux &rt>; hspv,console = <&rt>; }; };""")
    system = (*NESTED, "more.dtsi")
    plan = hspv.plan(*system)
    assert [[each[key] for key in ("image", "restart_limit", "watchdog_ticks", "manages")]
            for each in plan["partitions"]] == [
        [{"base": "0x91000000", "size": "0x100000"}, 5, plan["timebase"] // 4, []],
        [None, 0, 0, ["rt"]]]
    assert plan["control"] == {"base": "0x800ff000", "size": "0x1000"}
    tree = hspv.output("dtb", *system, "--partition", "rt")
    _, source = struct.unpack(">II", read_property(tree, "/serial@800fe000", "interrupts-extended"))
    assert plan["link_ends"][1] == {"link": "chat", "owner": "rt", "peer": "linux", "size": "0x100",
                                    "base": "0x800fe000", "source": source, "console": True,
                                    "borrowed": False}
    text = hspv.output("plan", *system).decode()
    for line in ["image    0x91000000-0x910fffff", "at most 5 times", "watchdog 250 ms",
                 "manages  rt", "control  0x800ff000-0x800fffff",
                 f"link     chat to linux at 0x800fe000, source {source}, its console"]:
        assert line in text
    for name, block, facts in [
            ("rt", 0x800ff000,
             f"HSPV_LINK_CHAT_0_SOURCE == {source} && HSPV_WATCHDOG_TICKS == 250000"),
            ("linux", 0x800ff080, "!HSPV_LINK_CHAT_0_CONSOLE")]:
        hspv.output("header", *system, "--partition", name, "-o", "partition.h")
        Path("use.c").write_text(f"""#include "partition.h"
            #include <hspv/control.h>
            _Static_assert(HSPV_CONTROL_SELF == {block} && HSPV_LINK_CHAT_0_BASE == 0x800fe000 &&
                           {facts}, "");""")
        cross("gcc", "-Werror", "-fsyntax-only", "-I", Path(__file__).parents[1] / "include",
              "use.c")


def idle_image(name, size):
    with open(name, "wb") as file:
        file.write(IDLE)
        file.truncate(size)


def loads(fit):
    """The address of each loadable; the last is the place of the system tree."""
    names = read_property(fit, "/configurations/config", "loadables").decode().split("\0")[:-1]
    return [int.from_bytes(read_property(fit, f"/images/{name}", "load"), "big") for name in names]


def pack_example(hspv, board, entry, *arguments):
    """Packs a board's example, with `entry` as Linux's."""
    Path("entry.dtsi").write_text(
        f"&{{/chosen/opensbi-domains/linux}} {{ next-addr = <0 {entry:#x}>; }};")
    return hspv("pack", board_argument(board.tree), EXAMPLES / board.example, "entry.dtsi",
                "--image=rt=idle.bin", *arguments)


@dataclass(frozen=True)
class SplBoard:
    tree: str
    example: str
    package: str
    name: str  # of U-Boot's defconfig
    ram: Range  # of .bss and the heap, in U-Boot 2025.10 and later
    slot: int  # the size of the FIT's place in flash


SPL_BOARDS = pytest.mark.parametrize("real", [
    SplBoard("sifive/hifive-unleashed-a00.dtb", "hifive-unleashed.dtsi", "sifive",
             "sifive_unleashed", Range(0x8500_0000, 9 * MIB), 4 * MIB),
    SplBoard("sifive/hifive-unmatched-a00.dtb", "hifive-unmatched.dtsi", "sifive",
             "sifive_unmatched", Range(0x8500_0000, 9 * MIB), 4 * MIB),
    SplBoard("starfive/jh7110-starfive-visionfive-2-v1.3b.dtb", "visionfive-2.dtsi", "starfive",
             "starfive_visionfive2", Range(0x8000_0000, 8 * MIB), 15 * MIB),
], ids=lambda real: real.name)


def debians_spl_addresses(real):
    """The first and last bytes of .bss and the heap, by the configuration that Debian ships."""
    path = debian(f"usr/share/doc/u-boot-{real.package}/configs/config.{real.name}.gz")
    config = {name: int(value, 16) for name, value in re.findall(
        r"^CONFIG_SPL_(\w+)=(0x\w+)$", gzip.decompress(path.read_bytes()).decode(), re.MULTILINE)}
    bss = Range(config["BSS_START_ADDR"], config["BSS_MAX_SIZE"])
    heap = Range(config.get("CUSTOM_SYS_MALLOC_ADDR", bss.end), config["SYS_MALLOC_SIZE"])
    return [address for area in (bss, heap) for address in (area.base, area.end - 1)]


@SPL_BOARDS
def test_no_image_lands_in_spls_ram(hspv, real):
    ram = real.ram
    assert all(ram.base <= address < ram.end or address < 0x0820_0000  # in the L2's memory
               for address in debians_spl_addresses(real))
    idle_image("block", 512)
    for entry, fits in [(ram.base - 512, True), (ram.base - 256, False), (ram.end - 512, False),
                        (ram.end, True)]:
        answer = pack_example(hspv, real, entry, "--image=linux=block")
        assert answer.status == (0 if fits else 1), answer.err
        assert fits or re.search(f"block: .* SPL works in, {ram.base:#x}-{ram.end - 1:#x}; move",
                                 answer.err)
    # SPL reads a whole block for these 8 bytes.
    assert pack_example(hspv, real, ram.base - 256, "--image=linux=idle.bin").status == 1


@SPL_BOARDS
def test_the_initrd_and_the_tree_go_round_spls_ram(hspv, real):
    entry = real.ram.base - MIB
    answer = pack_example(hspv, real, entry, "--image=linux=idle.bin", "--initrd=linux=initrd")
    above = real.ram.end + -real.ram.end % (2 * MIB)
    assert {entry, above, above + 2 * MIB} < set(loads(answer.out))


@SPL_BOARDS
def test_a_fit_too_large_for_the_flash_draws_a_warning(hspv, real):
    for size in (real.slot - MIB, real.slot):
        idle_image("large", size)
        answer = pack_example(hspv, real, 0x8800_0000, "--image=linux=large")
        assert answer.status == 0
        assert (f"only {real.slot // MIB} MiB; boot from a card" in answer.err) == (
            size == real.slot) == (len(answer.out) > real.slot)


def test_the_firmware_does_not_land_in_spls_ram(hspv):
    answer = hspv("pack", *IN_PLACE, "--firmware-base=0x85400000", "--next-address=0x88000000",
                  "--image=rt=idle.bin", "--image=linux=idle.bin")
    assert answer.status == 1 and "0x85000000-0x858fffff; give another" in answer.err


def test_no_image_lands_on_spls_code_or_stack(hspv):
    Path("lim.dtsi").write_text("&rt_ram { base = <0 0x08100000>; order = <20>; };"
                                "/ { memory@8100000 { device_type = \"memory\";"
                                "reg = <0 0x08100000 0 0x100000>; }; };")
    answer = hspv("pack", *IN_PLACE, "lim.dtsi", "--firmware-base=0x80000000",
                  "--image=rt=idle.bin", "--image=linux=idle.bin")
    assert answer.status == 1 and "SPL works in, 0x8000000-0x81cffff" in answer.err


def test_what_could_not_boot_is_refused(hspv, build_dir):
    for size in (1, 2, 16, 80):
        idle_image(f"{size}M", size * MIB)
    hspv.output("pack", *NESTED, *IMAGES, "--partition", "rt", "-o", "rt.itb")
    Path("code.dtsi").write_text("""&{/chosen/opensbi-domains} { data: data {
        compatible = "opensbi,domain,memregion"; base = <0 0x92000000>; order = <20>; }; };
        &rt { regions = <&rt_ram 0x28 &data 0x18>; };""")
    Path("bare.dtsi").write_text("&rt { next-arg1 = <0 0>; };")
    rt, linux = IMAGES[:2], IMAGES[2:]
    Path("out").write_text("as it was")
    for arguments, status, message in [
            ([*NESTED, *linux, "--image=rt=1M"], 1, "region of rt only 1 MiB"),
            ([*NESTED, *linux, "--image=rt=16M"], 1, "overlaps the partition's device tree"),
            ([*NESTED, *linux, "--image=rt=linux.elf"], 1, "do not fit the RAM of rt"),
            ([*NESTED, "code.dtsi", *IMAGES], 1, "private, writable RAM"),
            ([*NESTED, *IMAGES, "--initrd=rt=16M"], 1, "has left above its image"),
            ([*NESTED, *rt, "--image=linux=80M"], 1, "overlaps the RAM that U-Boot SPL works in"),
            ([*NESTED, *IMAGES, "--firmware=2M"], 1, "do not fit the firmware's"),
            ([*NESTED, *IMAGES, "--firmware=rt.elf"], 2, "give fw_dynamic.bin"),
            ([*NESTED, *linux, "--image=rt=rt.itb", "--initrd=rt=initrd"], 2, "a FIT already"),
            ([*NESTED, *IMAGES, "--initrd=initrd", "--initrd=linux=initrd"], 2, "linux twice"),
            ([*NESTED, *rt], 2, "give --image linux=FILE"),
            ([*NESTED, *rt, "--image=linux=out"], 2, "both input and output"),
            ([*IN_PLACE, *IMAGES, "--partition=rt"], 1, "rt has no hspv,image"),
            ([*IN_PLACE, *linux, "--image=rt=rt.itb"], 1, "no hspv,image to hold one"),
            ([*IN_PLACE, "bare.dtsi", *IMAGES, "--initrd=rt=initrd"], 1, "rt gets no tree")]:
        answer = hspv("pack", *arguments, "-o", "out")
        assert answer.status == status and message in answer.err, (arguments, answer.err)
        assert Path("out").read_text() == "as it was"
    Path("dtc").symlink_to(shutil.which("dtc"))
    answer = hspv("pack", *IN_PLACE, *IMAGES, "--firmware", Build(build_dir).firmware().image,
                  env={**os.environ, "PATH": os.getcwd()})
    assert answer.status == 2 and "install u-boot-tools" in answer.err
