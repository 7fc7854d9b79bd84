# SPDX-License-Identifier: BSD-2-Clause
"""The hspv tool's input, output and its commands check, plan and dtb. Nothing boots here."""

import os
import pty
import re
import resource
import struct
import subprocess
from pathlib import Path

import pytest

from harness.blob import nodes
from harness.board import VIRT

pytestmark = pytest.mark.usefixtures("in_own_directory")

EXAMPLE = VIRT.example.read_text()
RTC = "&{/soc/rtc@101000}"
DEBIAN_BOARDS = sorted(Path(os.environ["HSPV_DEBIAN_DIR"]).glob("usr/lib/linux-image-*/*/*.dtb"))
ONE_PARTITION = """/ { chosen { opensbi-domains {
    compatible = "opensbi,domain,config";
    all { compatible = "opensbi,domain,instance"; hspv,owns-remainder; };
}; }; };"""


@pytest.fixture(scope="module")
def virt(hspv, tmp_path_factory):
    path = tmp_path_factory.mktemp("board") / "virt.dtb"
    hspv.output("dtb", "qemu:virt", "-o", path)
    return path


def write(name, content):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


def dtc(source, *options):
    return subprocess.run(["dtc", "-q", *options, "-"], input=source, check=True,
                          stdout=subprocess.PIPE).stdout


def extend(board, source, *options):
    """The board with more source, made without the tool."""
    text = dtc(board.read_bytes(), "-Idtb", "-Odts") + source.encode()
    return write("extended.dtb", dtc(text, "-Odtb", *options))


def line_of(text, word):
    return text[:text.index(word)].count("\n") + 1


def owners(plan):
    return {device["path"]: device["owner"] for device in plan["devices"]}


def assert_unusable(answer, message):
    assert answer.status == 2 and message in answer.err and not answer.out, answer


def test_the_plan_says_who_owns_what(hspv, virt):
    plan = hspv.plan(virt, VIRT.example)
    rt, linux = plan["partitions"]
    assert (plan["version"], plan["configured"]) == (1, True)
    assert (rt["name"], rt["harts"], rt["sources"], rt["entry"]) == ("rt", [3], [11], "0x90000000")
    assert (linux["harts"], linux["owns_remainder"]) == ([0, 1, 2], True)
    assert owners(plan)[VIRT.plic.path] == "firmware"
    assert [device["sources"] for device in plan["devices"] if "pci" in device["path"]] \
        == [[32, 33, 34, 35]]
    assert {"base": "0x90000000", "size": "0x1000000"} in \
        [entry["range"] for entry in plan["harts"][3]["pmp"] if entry["rights"] == "rwx"]
    assert "dma-unconfined" in [said["code"] for said in plan["diagnostics"]]
    text = hspv.output("plan", virt, VIRT.example).decode()
    for words in ("partition rt", "0x90000000-0x90ffffff (16 MiB) rwx", "PLIC context page",
                  "/soc/rtc@101000, direct, source 11", "not isolated"):
        assert words in text


def test_options_replace_what_the_tool_assumes(hspv, virt):
    plan = hspv.plan("--pmp-entries", 8, virt, "--pmp-granule=0x1000", VIRT.example,
                     "--firmware-base", "0x80400000", "--next-address", "0x80800000")
    assert (plan["harts"][0]["pmp_available"], plan["pmp_granule"]) == (8, 4096)
    assert plan["firmware"]["base"] == "0x80400000"
    assert plan["partitions"][1]["entry"] == "0x80800000"
    assert "[pmp-full]" in hspv("check", virt, VIRT.example, "--pmp-entries", 1).err


def test_the_plan_shows_nmis_and_the_watchdogs_warning(hspv, virt):
    def config(more=""):
        return write("c.dtsi", EXAMPLE + f"""&{{/chosen/opensbi-domains/rt}} {{
            hspv,nmi-devices = <{RTC}>; hspv,watchdog-ms = <400>; {more} }};""")

    rt, linux = hspv.plan(virt, config())["partitions"]
    assert (rt["nmis"], rt["sources"]) == ([{"event": "0x4000", "source": 11}], [])
    assert rt["watchdog_warning_ticks"] == VIRT.timebase // 10
    assert linux["nmis"] == [] and 11 not in linux["sources"]
    text = hspv.output("plan", virt, config()).decode()
    assert "NMI      event 0x4000: source 11\n" in text
    assert "watchdog 400 ms, NMI 100 ms before it acts\n" in text
    assert b"watchdog 400 ms\n" in hspv.output(
        "plan", virt, config("hspv,watchdog-warning-ms = <0>;"))


def test_the_plan_shows_what_is_paged_and_check_says_how_much_it_needs(hspv, virt):
    def config(size):
        return write("c.dtsi", EXAMPLE + f"""&{{/chosen/opensbi-domains}} {{
            sram: sram {{ compatible = "opensbi,domain,memregion";
                base = <0 0x8000000>; hspv,size = <0 {size:#x}>; mmio; }};
            rt {{ hspv,paged = <&rt_ram &sram>; }}; }};""")

    needed = int(re.search(r"at least (0x\w+)", hspv("check", virt, config(4096)).err)[1], 16)
    assert hspv("check", virt, config(needed - 4096)).status == 1
    rt, linux = hspv.plan(virt, config(needed))["partitions"]
    assert (rt["paging"]["frames"], rt["paging"]["pinned"], linux["paging"]) == (8, [], None)
    assert b"through 8 frames in 0x" in hspv.output("plan", virt, config(needed))


def test_the_release_of_opensbi_decides_whether_devices_can_be_nmis(hspv, virt):
    config = write("c.dtsi", EXAMPLE + f"&{{/chosen/opensbi-domains/rt}} "
                   f"{{ hspv,nmi-devices = <{RTC}>; }};")
    for release in "1.7", "1.8.1", "1.60", "2.6":
        hspv.output("check", virt, config, "--opensbi", release)
    for command, release in ("check", "1.6"), ("plan", "1.6.1"), ("header", "1.6"):
        answer = hspv(command, virt, config, "--opensbi", release)
        assert answer.status == 1 and "rt: hspv,nmi-devices: " in answer.err and not answer.out
    hspv.output("check", virt, VIRT.example, "--opensbi", "1.6")
    for release in "1", "1.", "1.6.", "v1.6", "1.6x", "1..6", "1.6.1.1", "-1.6":
        assert_unusable(hspv("check", virt, "--opensbi", release), "is not a release")
    assert_unusable(hspv("check", virt, "--opensbi", "1.5"), "needs 1.6 or later")


def test_ram_may_start_at_zero(hspv, virt):
    config = write("c.dtsi", ONE_PARTITION + "&{/memory@80000000} { reg = <0 0 0 0x100000>, "
                   "<0 0x80000000 0 0x40000000>; }; /delete-node/ &{/soc/test@100000};")
    plan = hspv.plan(virt, config, "--firmware-base", 0, "--next-address", "0x80000000")
    assert plan["firmware"]["base"] == "0x0"
    assert_unusable(hspv("check", virt, VIRT.example, "--firmware-base", 0), "no RAM there")


@pytest.mark.parametrize("board", ["qemu:virt", "qemu:sifive_u"])
def test_no_configuration_is_a_warning(hspv, board):
    answer = hspv("check", board)
    assert answer.status == 0 and f"{board}: warning: /: there is no configuration" in answer.err
    assert hspv("check", board, "--strict").status == 1
    assert hspv.plan(board)["partitions"] == []


def test_the_system_tree_plans_like_its_parts(hspv, virt):
    hspv.output("dtb", virt, VIRT.example, "-o", "system.dtb")
    assert hspv.plan("system.dtb") | {"diagnostics": []} \
        == hspv.plan(virt, VIRT.example) | {"diagnostics": []}
    guest = nodes(hspv.output("dtb", "system.dtb", "--partition", "rt"))
    assert VIRT.ticker.path in guest and VIRT.console.path not in guest
    assert_unusable(hspv("dtb", "system.dtb", "--partition", "rtos"), "has: rt, linux")


def test_every_error_has_the_users_file_and_line(hspv, virt):
    text = EXAMPLE.replace("0x38", "0x78").replace("0x90000000", "0x90001000")
    answer = hspv("check", virt, write('my "odd": file, 1.dtsi', text))
    assert answer.status == 1 and not answer.out
    node = 'my "odd": file, 1.dtsi:%d: error: /chosen/opensbi-domains/'
    assert node % line_of(text, "base =") + "rt-ram: base: " in answer.err
    assert node % line_of(text, "regions =") + "rt: regions: " in answer.err
    assert f"{virt}: warning: /fw-cfg" in hspv("check", virt, VIRT.example).err


@pytest.mark.parametrize("wrong, message", [
    ("possible-devices = <1 2;", "syntax error"),
    ("possible-devices = <&uart9>;", "there is no label or alias 'uart9'"),
    ("possible-devices = <&{/soc/rtc}>;", "there is no node '/soc/rtc'"),
    ("possible-devices = <&{rtc9}>;", "the board has no alias 'rtc9'"),
    ('#include "board.h"', "board.h: No such file or directory; name its directory with -I"),
    ("/plugin/;", "/plugin/ must come before the first node"),
    ('/include/ "absent.dtsi"', "cannot read absent.dtsi"),
    ('/include/ "c.dtsi"', "includes are nested"),
    ("/* open", "this comment is never closed"),
    ("label = \u201crt\u201d;", "byte 0xe2 is not printable ASCII"),
])
def test_bad_source_has_its_line(hspv, virt, wrong, message):
    text = EXAMPLE.replace(f"possible-devices = <{RTC}>;", wrong)
    assert_unusable(hspv("check", virt, write("c.dtsi", text)),
                    f"c.dtsi:{line_of(text, wrong)}: error: {message}")


@pytest.mark.parametrize("change", [
    lambda text: text.replace("\n", "\r\n"),
    lambda text: text.replace("\n", "\r"),
    lambda text: "\ufeff" + text,
    lambda text: "\ufeff/dts-v1/; " + text,
    lambda text: text.replace("/ {", "/dts-v1/; / {"),
    lambda text: text.replace("\t", "\u00a0"),
    lambda text: text.rstrip(),
    lambda text: text + '// #include "x" /plugin/ &{nothing}',
])
def test_how_a_file_was_saved_changes_nothing(hspv, virt, change):
    for text in (EXAMPLE, EXAMPLE.replace("0x38", "0x78")):
        assert hspv("dtb", virt, write("c.dtsi", change(text))) \
            == hspv("dtb", virt, write("c.dtsi", text))


def test_includes_and_several_files(hspv, virt):
    write("dir/example.dtsi", "\ufeff" + EXAMPLE)
    write("dir/args.bin", b"quiet\0")
    first = write("dir/top.dtsi", '/include/ "example.dtsi"\n&{/chosen/opensbi-domains/linux} {\n'
                  'hspv,bootargs = /incbin/("args.bin"); };\n&rt_ram { order = <25>; };')
    tree = nodes(hspv.output("dtb", virt, first, write("b.dtsi", "&rt_ram { order = <23>; };")))
    assert tree["/chosen/opensbi-domains/rt-ram"]["order"] == struct.pack(">I", 23)
    assert tree["/chosen/opensbi-domains/linux"]["hspv,bootargs"] == b"quiet\0"
    write(first, first.read_text().replace("order", "ordre"))
    assert "dir/top.dtsi:4: error: " in hspv("check", virt, first).err
    write("dir/example.dtsi", EXAMPLE.replace("regions", "region"))
    assert f"dir/example.dtsi:{line_of(EXAMPLE, 'regions')}: " in hspv("check", virt, first).err
    preprocessed = write("c.i", '# 40 "real.dtsi" 1\n&nothing { };')
    assert_unusable(hspv("check", virt, preprocessed), "real.dtsi:40: error: ")


@pytest.mark.parametrize("reference",
                         ["&clock", "&{clock}", "&rtc7", "&{rtc7}", "&{bus/rtc@101000}"])
def test_labels_and_aliases_name_nodes(hspv, virt, reference):
    # The board's rt_ram must give way to the configuration's.
    board = extend(virt, f"clock: {RTC} {{}}; rt_ram: &{{/soc}} {{}}; "
                   '/ { aliases { rtc7 = &clock; bus = "/soc"; }; };', "-@")
    plan = hspv.plan(board, write("c.dtsi", EXAMPLE.replace(RTC, reference)))
    assert owners(plan)[VIRT.ticker.path] == "rt"


@pytest.mark.parametrize("source", [
    "/ { soc { added { a; }; rtc@101000 { /delete-property/ reg; b = <1>; }; }; };",
    "/delete-node/ &{/soc/pci@30000000}; / { soc { pci@30000000 { new; }; }; };",
    "/delete-node/ &{/cpus/cpu-map}; / { cpus { cpu-map { }; }; };",
    "/ { path = &{/soc/rtc@101000}; /delete-node/ poweroff; };",
    "/ { mine { phandle = <0x77>; }; };",
])
def test_source_means_what_it_does_to_dtc(hspv, virt, source):
    assert list(nodes(hspv.output("dtb", virt, write("c.dtsi", source))).items()) \
        == list(nodes(extend(virt, source).read_bytes()).items())


def test_a_phandle_of_the_board_cannot_be_taken(hspv, virt):
    assert_unusable(hspv("check", virt, write("c.dtsi", "/ { mine { phandle = <1>; }; };")),
                    "duplicated phandle")


def test_the_board_survives_byte_for_byte(hspv):
    board = write("b.dtb", dtc(rb"""/dts-v1/; /memreserve/ 0x1000 0x2000;
        / { n { list = "a", "0", "1b"; odd = [00 22 5c]; empty; }; };""", "-Odtb", "-b3"))
    tree = hspv.output("dtb", board, write("c.dtsi", "&{/n} { };"))
    assert nodes(tree) == nodes(board.read_bytes())
    assert struct.unpack_from(">I", tree, 28) == (3,)
    assert struct.unpack_from(">4Q", tree, struct.unpack_from(">I", tree, 16)[0]) \
        == (0x1000, 0x2000, 0, 0)


def test_every_debian_board_gets_an_answer_and_survives(hspv):
    assert len(DEBIAN_BOARDS) >= 30
    for board in DEBIAN_BOARDS:
        assert hspv("check", board).status == 0, board
        assert not hspv.plan(board)["configured"]
        answer = hspv("plan", "--json", board, write("c.dtsi", ONE_PARTITION))
        assert answer.status == (1 if re.search(r": error: .*\]\n", answer.err) else 0), board
        before = nodes(board.read_bytes())
        every_node = "".join(f"&{{{path}}} {{ }};\n" for path in before if path)
        for source in ("/ { };", every_node):
            after = nodes(hspv.output("dtb", board, write("c.dtsi", source)))
            assert list(after.items()) == list(before.items()), board


def test_rv32_is_refused(hspv):
    subprocess.run(["qemu-system-riscv32", "-M", "virt,dumpdtb=b.dtb", "-smp", "4", "-m", "1G",
                    "-bios", "none", "-nic", "none", "-display", "none"], check=True, timeout=60)
    answer = hspv("check", "b.dtb", VIRT.example)
    assert answer.status == 1 and re.search(r"error: .*\[unsupported-board\]", answer.err)


def test_unreadable_input_is_named(hspv, virt):
    deep = "/ {" + "n {" * 40 + "};" * 41
    for board, message in [
            ("absent", "No such file"), (".", "Is a directory"), (write("empty", ""), "is empty"),
            (write("short", virt.read_bytes()[:999]), "truncated"),
            (write("stub", virt.read_bytes()[:9]), "truncated"),
            (write("large", bytes(5 << 20)), "larger than 4 MiB"),
            (write("other", bytes(64)), "not a flattened device tree"),
            (extend(virt, deep), "32 levels"), (VIRT.example, "board first"),
            ("qemu:spike", "qemu:virt")]:
        answer = hspv("check", board, VIRT.example)
        assert_unusable(answer, message)
        assert answer.err.startswith(f"{board}: error: ")
    for config, message in [
            ("absent", "No such file"), (".", "Is a directory"), ("empty", "is empty"),
            (virt, "is a DTB"), (write("wide", EXAMPLE.encode("utf-16")), "UTF-16"),
            (write("cut", "/ {\nn {"), "cut:2: error: syntax error"),
            (write("deep", deep), "32 levels"), (write("huge", " " * (17 << 20)), "16 MiB")]:
        assert_unusable(hspv("check", virt, config), message)
    assert_unusable(hspv("check", virt, VIRT.example, env={"PATH": "."}), "device-tree-compiler")


@pytest.mark.parametrize("arguments, message", [
    ("", "no command"), ("chek b", "not a command"), ("check", "needs a BOARD"),
    ("check b --frob", "'--frob' is not an option"), ("check b --json", "does not take --json"),
    ("dtb b -o", "-o needs a value"), ("check b --pmp-entries 0", "from 1 to 64"),
    ("check b --pmp-granule 24", "power of two"), ("check b --pmp-granule 4k", "not a number"),
    ("check b --firmware-base -1", "not a number"), ("check b --next-address 0x", "not a number"),
    ("check b --next-address 0x100000000000000", "56 bits"),
])
def test_bad_usage(hspv, arguments, message):
    assert_unusable(hspv(*arguments.split()), message)


def test_the_man_page_has_all_that_help_has(hspv):
    page = (Path(__file__).parent.parent / "tools/hspv/hspv.1").read_text().replace("\\-", "-")
    commands = re.findall(r"^  ([a-z]+) ", hspv.output("--help").decode(), re.M)
    assert {"check", "plan", "dtb"} <= set(commands)
    for command in commands:
        assert f".SS {command}" in page
        for option in re.findall(r"--[a-z-]+", hspv.output(command, "--help").decode()):
            assert option in page
    assert re.fullmatch(rb"hspv \d+\.\d+\.\d+\n", hspv.output("--version"))


def test_a_failure_leaves_the_old_file(hspv, virt):
    old = write("out/system.dtb", "old")
    refused = write("c.dtsi", EXAMPLE.replace("0x38", "0x78"))
    assert hspv("dtb", virt, refused, "-o", old).status == 1
    assert hspv("dtb", virt, VIRT.example, "--strict", "-o", old).status == 1
    answer = hspv("dtb", virt, "-o", old,
                  preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (512, 512)))
    assert_unusable(answer, "cannot write")
    assert_unusable(hspv("dtb", virt, old, "-o", old), "both input and output")
    assert (os.listdir("out"), old.read_text()) == (["system.dtb"], "old")
    Path("link").symlink_to(old)
    hspv.output("dtb", virt, "-o", "link")
    assert Path("link").is_symlink() and old.read_bytes() == virt.read_bytes()


def test_output_that_cannot_be_written_is_reported(hspv, virt):
    assert_unusable(hspv("plan", virt, "-o", "absent/plan"), "No such file")
    with open("/dev/full", "wb") as full:
        assert_unusable(hspv("plan", virt, stdout=full), "No space left")
    reader, pipe = os.pipe()
    os.close(reader)
    assert_unusable(hspv("plan", virt, stdout=pipe), "Broken pipe")
    master, terminal = pty.openpty()
    assert_unusable(hspv("dtb", virt, stdout=terminal), "terminal")
    for descriptor in (pipe, master, terminal):
        os.close(descriptor)
