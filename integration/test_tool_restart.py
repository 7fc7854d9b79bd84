# SPDX-License-Identifier: BSD-2-Clause
"""With `hspv init --reboot` either side comes back, and any partition can have an initrd."""

import shlex
import struct
from pathlib import Path

import pytest

from harness.board import KIB, MIB, VIRT
from harness.hello import board_argument, cross, run_until
from harness.tree import read_property
from test_pack import IDLE, initrd_of, spl
from test_tool_init import DEBIAN_BOARDS, REASONS

pytestmark = pytest.mark.usefixtures("in_own_directory")

# Prints how often it has started, and reboots the first time. The count lies beyond its image.
REBOOTS_ONCE = r"""
        auipc s0, 8
        lw s1, (s0)
        addi s1, s1, 1
        sw s1, (s0)
        li a7, 1            # putchar
        addi a0, s1, '0'
        ecall
        li a0, '\n'
        ecall
        li a0, 1
        bne s1, a0, 1f
        li a7, 0x53525354   # system reset
        li a6, 0
        li a1, 0
        ecall
1:      wfi
        j 1b
"""
GUESTS = ("--image=rt=guest.bin", "--image=linux=guest.bin")
COMES_BACK = [line for name in ("rt", "linux")
              for line in (f"[{name}] 1\n", f"{name}: restarting (reboot)", f"[{name}] 2\n")]
SLOW_UART = "&{/soc/serial@10010000} { current-speed = <300>; };"  # see hspv(1), under run
SYSTEM = ("qemu:virt", VIRT.example)
IDLERS = ("--image=rt=idle.bin", "--image=linux=idle.bin")
RT_RAM = 0x9000_0000
INITRDS = {"rt": b"of rt" * 300, "linux": b"of linux" * 700}


@pytest.fixture(scope="module")
def guest(tmp_path_factory):
    folder = tmp_path_factory.mktemp("guest")
    (folder / "guest.s").write_text(REBOOTS_ONCE)
    cross("as", folder / "guest.s", "-o", folder / "guest.o")
    cross("ld", "-e0", folder / "guest.o", "-o", folder / "guest.elf")
    cross("objcopy", "-Obinary", folder / "guest.elf", folder / "guest.bin")
    return (folder / "guest.bin").read_bytes()


@pytest.fixture(autouse=True)
def files(guest, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    for name, data in {"guest.bin": guest, "idle.bin": IDLE, **INITRDS}.items():
        (tmp_path / name).write_bytes(data)


def source(text):
    Path("more.dtsi").write_text("&{/chosen/opensbi-domains} { rt: rt {}; linux: linux {}; };"
                                 + text)
    return "more.dtsi"


def initrd_in(tree):
    return [int.from_bytes(read_property(tree, "/chosen", f"linux,initrd-{name}"), "big")
            for name in ("start", "end")]


@pytest.mark.parametrize("name", ["qemu:virt", "microchip/mpfs-icicle-kit.dtb"])
def test_both_sides_come_back_under_run(hspv, name):
    board = board_argument(name)
    assert b"hspv init --reboot" in hspv.output("init", board)
    hspv.output("init", "--reboot", board, "-o", "init.dtsi")
    run_until(hspv, [board, "init.dtsi", *GUESTS], COMES_BACK)


def test_both_sides_come_back_through_spl(hspv):
    hspv.output("init", "--reboot", "qemu:sifive_u", "-o", "init.dtsi")
    with spl(hspv.output("pack", "qemu:sifive_u", "init.dtsi", source(SLOW_UART),
                         *GUESTS)) as machine:
        for name in ("rt", "linux"):
            machine.find(rf"\[{name}\] 2$")


@pytest.mark.parametrize("path", [
    path for path in DEBIAN_BOARDS if not any(family in f"{path.parent.name}/{path.name}"
                                              for family in REASONS)], ids=lambda path: path.stem)
def test_every_board_has_room_for_a_distributions_kernel_and_packs(hspv, path):
    hspv.output("init", "--reboot", path, "-o", "init.dtsi")
    rt, linux = (int(each["image"]["size"], 16)
                 for each in hspv.plan(path, "init.dtsi")["partitions"])
    assert rt >= MIB and linux >= 96 * MIB
    # These boards' trees have no RAM at the address at which HSS starts the firmware.
    hss = path.parent.name == "microchip" and "sev-kit" not in path.stem
    assert hspv.output("pack", path, "init.dtsi", *IDLERS, "--initrd=linux",
                       *["--hss"] * hss).count(INITRDS["linux"]) == 1


def test_a_small_board_gets_smaller_images_or_a_reason(hspv):
    Path("ram.dtsi").write_text("&{/memory@80000000} { reg = <0 0x80000000 0 0x8000000>; };")
    hspv.output("init", "--reboot", "qemu:virt", "ram.dtsi", "-o", "init.dtsi")
    assert hspv.plan("qemu:virt", "ram.dtsi", "init.dtsi")["partitions"][1]["image"]
    Path("ram.dtsi").write_text("""/ { reserved-memory { #address-cells = <2>; #size-cells = <2>;
        ranges; dsp@91000000 { reg = <0 0x91000000 0 0x2f000000>; }; }; };""")
    answer = hspv("init", "--reboot", "qemu:virt", "ram.dtsi")
    assert answer.status == 1 and "no room for the images" in answer.err


def test_each_partition_finds_its_own_initrd_after_spl(hspv):
    hspv.output("init", "qemu:sifive_u", "-o", "init.dtsi")
    with spl(hspv.output("pack", "qemu:sifive_u", "init.dtsi", source(SLOW_UART), *GUESTS,
                         "--initrd=rt=rt", "--initrd=linux")) as machine:
        for name, data in INITRDS.items():
            machine.find(rf"\[{name}\] 1$")
            tree = machine.find(rf"partition {name}\b[\s\S]*?a1 (0x\w+)")[1]
            assert initrd_of(machine, int(tree, 16)) == data


@pytest.mark.parametrize("stated, places", [
    ("", {"rt": RT_RAM + 2 * MIB, "linux": 0x8040_0000}),
    ("&rt { hspv,initrd = <0 0x90800000 0 0x1000>; };"
     "&linux { hspv,initrd = <0 0x88000000 0 0x100000>; };",
     {"rt": 0x9080_0000, "linux": 0x8800_0000})], ids=["chosen", "stated"])
def test_run_loads_each_initrd_where_its_tree_says(hspv, stated, places):
    command = shlex.split(hspv.output("run", "--dry-run", *SYSTEM, source(stated), *IDLERS,
                                      "--initrd=rt=rt", "--initrd=linux").decode())
    loads = {word.split(",")[1]: Path(word.partition("file=")[2]).read_bytes()
             for word in command if word.startswith("loader,")}
    for name, data in INITRDS.items():
        tree = hspv.output("dtb", command[command.index("-dtb") + 1], "--partition", name)
        assert initrd_in(tree) == [places[name], places[name] + len(data)]
        assert loads[f"addr={places[name]:#x}"] == data


def test_a_payload_for_hss_has_each_initrd(hspv):
    board = board_argument("microchip/mpfs-icicle-kit.dtb")
    hspv.output("init", board, "-o", "init.dtsi")
    payload = hspv.output("pack", "--hss", board, "init.dtsi", *IDLERS, "--initrd=rt=rt",
                          "--initrd=linux=linux")
    Path("system.dtb").write_bytes(payload[payload.rindex(b"\xd0\x0d\xfe\xed\0"):])
    for name, data in INITRDS.items():
        start, end = initrd_in(hspv.output("dtb", "system.dtb", "--partition", name))
        # A chunk's header has its address in RAM, and then its size.
        assert data in payload and struct.pack("<QQ", start, end - start) in payload


def test_a_stated_initrd_is_in_the_plan_and_kept_clear(hspv):
    system = *SYSTEM, source("&rt { hspv,initrd = <0 0x90001000 0 0x400>; };")
    assert [each["initrd"] for each in hspv.plan(*system)["partitions"]] == [
        {"base": "0x90001000", "size": "0x400"}, None]
    assert b"initrd   0x90001000-0x900013ff (1 KiB)" in hspv.output("plan", *system)
    Path("large").write_bytes(IDLE * KIB)
    for arguments, message in [
            ([*IDLERS, "--initrd=rt=rt"], "the hspv,initrd of rt only 0x400"),
            (["--image=rt=large", IDLERS[1]], "overlaps hspv,initrd")]:
        answer = hspv("run", "--dry-run", *system, *arguments)
        assert answer.status == 1 and message in answer.err
