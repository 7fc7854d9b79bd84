# SPDX-License-Identifier: BSD-2-Clause
"""The tool's commands, for a guest that takes itself to have other harts and addresses."""

import shlex
import struct
from pathlib import Path

import pexpect
import pytest

from harness.board import EXAMPLES, MIB, VIRT
from harness.hello import FLAGS, SOURCE, build_hello, cross, run_until
from harness.machine import PATIENCE
from harness.tree import read_property
from test_pack import IDLE, part
from test_selftest import SIFIVE, assert_passes, region, selftest, source, under_tree

pytestmark = pytest.mark.usefixtures("in_own_directory")

PLAIN = ("qemu:virt", VIRT.example)
MACHINE = (*PLAIN, EXAMPLES / "qemu-virt-machine-mode.dtsi")
GUEST_BASE, RT_RAM = 0x8000_0000, 0x9000_0000
AS_HART_0 = "&rt { hspv,guest-harts = <0>; };"

# An M-mode program that tries the header's hart, CLINT, PLIC and link, and then echoes in
# capitals. `_start` calls hello().
PROGRAM = r"""
#include "partition.h"
#define AT(type, address) (*(volatile type *)(address))
#define CSR(name) ({ long value; __asm__ volatile("csrr %0, " #name : "=r"(value)); value; })
static const char *volatile text = "all is where the header says\n";
void hello(void)
{
    AT(int, HSPV_BOOT_MSIP) = 1;
    AT(long, HSPV_BOOT_MTIMECMP) = AT(long, HSPV_CLINT_MTIME) + 1;
    AT(int, HSPV_PLIC_PRIORITY(HSPV_LINK_UART_0_SOURCE)) = 1;
    AT(int, HSPV_BOOT_PLIC_ENABLE) = 1 << HSPV_LINK_UART_0_SOURCE;
    AT(int, HSPV_BOOT_PLIC_THRESHOLD) = 0;
    AT(char, HSPV_LINK_UART_0_BASE + 1) = 2; /* Interrupt when there is room. */
    while ((CSR(mip) & 0x888) != 0x888 || !(AT(char, HSPV_LINK_UART_0_BASE + 6) & 0x80))
        ;
    if (CSR(mhartid) != HSPV_BOOT_ID || AT(int, HSPV_BOOT_PLIC_CLAIM) != HSPV_LINK_UART_0_SOURCE)
        return;
    while (*text)
        AT(char, HSPV_LINK_UART_0_BASE) = *text++;
    for (;;)
        if (AT(char, HSPV_LINK_UART_0_BASE + 5) & 1)
            AT(char, HSPV_LINK_UART_0_BASE) = AT(char, HSPV_LINK_UART_0_BASE) ^ 'a' ^ 'A';
}
"""
ON_SIFIVE_U = """
    &rt { hspv,machine-mode; hspv,guest-base = <0 0x80000000>; hspv,guest-harts = <1>; };
    &{/chosen/opensbi-domains} { uart { compatible = "hspv,link"; hspv,ends = <&rt &linux>;
        hspv,addresses = <0 0x10010000 0 0x11000000>; hspv,sources = <4 46>; }; };"""


def build(hspv, system, folder):
    (folder / "main.c").write_text(PROGRAM)
    hspv.output("header", *system, "-o", folder / "partition.h",
                "--linker-script", folder / "partition.ld")
    cross("gcc", *FLAGS, "-I", folder, "-T", folder / "partition.ld", SOURCE / "start.S",
          folder / "main.c", "-o", folder / "guest.elf")
    return folder / "guest.elf"


@pytest.fixture(scope="module")
def elf(hspv, tmp_path_factory):
    return build(hspv, MACHINE, tmp_path_factory.mktemp("guest"))


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    (tmp_path / "idle.bin").write_bytes(IDLE)


def test_the_plan_has_both_views(hspv):
    plan = hspv.plan(*MACHINE, source("&rt { hspv,patch-code; };"))
    rt, linux = plan["partitions"]
    assert (rt["entry"], rt["harts"], linux["machine_mode"]) == ("0x90000000", [3], None)
    assert rt["machine_mode"].pop("tables")["base"].startswith("0x800")
    assert rt["machine_mode"] == {"region": {"base": "0x90000000", "size": "0x1000000"},
                                  "guest_base": "0x80000000", "guest_entry": "0x80000000",
                                  "patch_code": True}
    assert [(hart["guest_id"], hart["guest_plic_context"]) for hart in plan["harts"]] == [
        (0, 1), (1, 3), (2, 5), (0, 0)]
    assert [(end["base"], end["source"], end["borrowed"]) for end in plan["link_ends"]] == [
        ("0x10000000", 10, True), ("0x11000000", 95, False)]
    text, picture = (hspv.output("plan", *form, *MACHINE).decode() for form in ([], ["--svg"]))
    for words in ["0x90000000-0x90ffffff at 0x80000000", "hart 3 as hart 0", "emulated",
                  "uart to linux", "0x10000000, source 10", "0x11000000, source 95"]:
        assert words in text and words in picture
    assert "PLIC context 7 as 0" in text and "source 10 (borrowed)" in text


@pytest.mark.parametrize("slip, message", [
    ("hspv,guest-harts = <&{/cpus/cpu@3}>;", "write the IDs as numbers, as in <0> [suspect-value]"),
    ("next-addr = <0 0x80001000>;", "set next-addr = <0x0 0x90001000>"),
    ("next-mode = <3>;", "whose programs need hspv,machine-mode"),
])
def test_a_likely_slip_is_named(hspv, slip, message):
    assert message in hspv("check", *MACHINE, source(f"&rt {{ {slip} }};")).err


def test_the_header_has_the_guests_view(elf):
    header = elf.with_name("partition.h").read_text()
    for line in ["ENTRY HSPV_UL(0x80000000)", "MACHINE_MODE 1", "SOURCES 10, 11",
                 "RAM_0_BASE HSPV_UL(0x80000000)", "TREE_BASE HSPV_UL(0x80ff"]:
        assert f"#define HSPV_{line}" in header


@pytest.mark.parametrize("system, text", [(MACHINE, ""), (SIFIVE, ON_SIFIVE_U)],
                         ids=["virt", "sifive_u"])
def test_an_m_mode_program_talks_through_the_relay(hspv, tmp_path, system, text):
    system = *system, source(text)
    arguments = *system, f"--image=rt={build(hspv, system, tmp_path)}", "--relay=linux"
    with pexpect.spawn(str(hspv.path), ["run", f"--timeout={PATIENCE:.0f}", *map(str, arguments)],
                       encoding="latin-1", timeout=PATIENCE) as terminal:
        terminal.expect_exact("all is where the header says")
        terminal.send("shout")
        terminal.expect_exact("SHOUT")
        terminal.send("\x01x")
        terminal.expect(pexpect.EOF)


@pytest.mark.parametrize("arguments, status, message", [
    ([*PLAIN, "--relay=linux", "--image=rt=idle.bin"], 1, "linux has no link"),
    ([*MACHINE, "--relay=rt", "--image=linux=idle.bin"], 1, "rt does not have the console's UART"),
    ([*MACHINE, "user.dtsi", "--relay=linux", "--image=rt=idle.bin"], 1, "S-mode guest's"),
    ([*MACHINE, "--relay=linux", "--image=linux=idle.bin"], 2, "only one of the two"),
    ([*MACHINE, "--relay=linux", "--selftest"], 2, "takes no --relay"),
])
def test_a_relay_that_could_not_work_is_refused(hspv, arguments, status, message):
    source("&linux { next-mode = <0>; };", "user.dtsi")
    answer = hspv("run", "--dry-run", *arguments)
    assert answer.status == status and message in answer.err


def test_an_s_mode_program_is_built_for_the_hart_that_it_sees(hspv):
    system = *PLAIN, source(AS_HART_0)
    run_until(hspv, [*system, f"--image=rt={build_hello(hspv, system, 'rt', Path('rt'))}",
                     "--image=linux=idle.bin"], ["hello from rt on hart 0", "took interrupt 11"])


def test_images_and_initrds_go_to_physical_addresses(hspv, elf):
    cross("objcopy", "-Obinary", elf, "raw.bin")
    for image in (elf, "raw.bin"):
        command = shlex.split(hspv.output("run", "--dry-run", *MACHINE, f"--image=rt={image}",
                                          "--image=linux=idle.bin",
                                          "--initrd=rt=idle.bin").decode())
        assert {f"addr={RT_RAM:#x}", f"addr={RT_RAM + 2 * MIB:#x}"} < {
            word.split(",")[1] for word in command if word.startswith("loader,")}
    tree = hspv.output("dtb", command[command.index("-dtb") + 1], "--partition=rt")
    assert read_property(tree, "/chosen", "linux,initrd-start") == struct.pack(
        ">Q", GUEST_BASE + 2 * MIB)
    kept = source(region("kept", 0x9100_0000, 20) + "&rt { hspv,image = <&kept>; };")
    fit = hspv.output("pack", *MACHINE, kept, "--partition=rt", f"--image=rt={elf}")
    for name in ("load", "entry"):
        assert read_property(fit, part(fit, "kernel")[0], name) == struct.pack(">Q", RT_RAM)


def test_a_program_for_another_address_is_told_what_to_set(hspv, elf):
    in_place = build_hello(hspv, PLAIN, "rt", Path("rt"))
    # RAM follows the moved region, but not in the guest's view.
    small = region("next", RT_RAM + 0x4000, 14) + region("data", RT_RAM + MIB, 20) + """
        &rt_ram { order = <14>; }; &rt { regions = <&data 0x18 &rt_ram 0x38 &next 0x18>; };"""
    for system, text, image, message in [
            (PLAIN, "", elf, "set hspv,machine-mode and hspv,guest-base = <0x0 0x80000000>"),
            (MACHINE, "", in_place, "or set hspv,guest-base = <0x0 0x90000000>"),
            (MACHINE, small, elf, "do not fit the RAM of rt; give it more RAM"),
            (MACHINE, "&rt { next-addr = <0 0x90001000>; };", elf,
             "it starts at 0x80000000, and rt at 0x80001000")]:
        answer = hspv("run", "--dry-run", *system, source(text), f"--image=rt={image}",
                      "--image=linux=idle.bin")
        assert answer.status == 1 and message in answer.err, answer.err


def test_the_selftest_passes_and_says_that_it_leaves_out_m_mode(hspv):
    console = assert_passes(hspv, *MACHINE, source("&rt { hspv,patch-code; };"))
    assert "[rt] selftest: not checked: hspv,machine-mode" in console
    assert "[linux] selftest: not checked: hspv,machine-mode" not in console


def test_the_selftest_passes_with_a_neighbours_numbers(hspv):
    """One hart takes its sibling's ID, and each end of a link a foreign device's place."""
    console = assert_passes(hspv, *PLAIN, source("""
        &rt { possible-harts = <&{/cpus/cpu@2} &{/cpus/cpu@3}>; hspv,guest-harts = <3 0>; };
        &{/chosen/opensbi-domains} { uart { compatible = "hspv,link"; hspv,ends = <&rt &linux>;
            hspv,addresses = <0 0x10000000 0 0x101000>; hspv,sources = <10 11>; }; };"""))
    assert "[rt] selftest: checked: harts 2" in console


def test_the_selftest_fails_if_a_renumbered_context_is_open(hspv):
    """The probe is made for hart 3 as hart 0, and gets the real hart 0."""
    real = under_tree(hspv, PLAIN, "&rt { possible-harts = <&{/cpus/cpu@0}>; };")
    status, console, _ = selftest(hspv, *PLAIN, source(AS_HART_0), *real)
    assert status == 1 and "[rt] selftest: FAIL: hart 0 can reach foreign PLIC context 1" in console
