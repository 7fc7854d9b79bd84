# SPDX-License-Identifier: BSD-2-Clause
"""Boards and configurations as a BSP has them: source for cpp, and overlays. And their limits."""

import os
import shutil
import struct
import subprocess
import time
from pathlib import Path

import pytest

from harness.blob import nodes
from test_tool import assert_unusable, dtc, line_of, write

pytestmark = pytest.mark.usefixtures("in_own_directory")

HEADER = "#define UART_IRQ(n) (10 + (n))\n#define RWX 0x38\n"
SOC = """#include <dt-bindings/soc.h>
#define CPU(n) cpu##n: cpu@n { device_type = "cpu"; compatible = "riscv"; reg = <n>; \\
    riscv,isa = "rv64imafdc"; mmu-type = "riscv,sv39"; intc##n: interrupt-controller { \\
    compatible = "riscv,cpu-intc"; interrupt-controller; #interrupt-cells = <1>; }; }
/ {
    #address-cells = <1>;
    #size-cells = <1>;
    cpus {
        #address-cells = <1>;
        #size-cells = <0>;
        timebase-frequency = <1000000>;
        CPU(0);
        CPU(1);
    };
    clint@2000000 { compatible = "riscv,clint0"; reg = <0x2000000 0x10000>;
        interrupts-extended = <&intc0 3 &intc0 7 &intc1 3 &intc1 7>; };
    plic: plic@c000000 { compatible = "riscv,plic0"; reg = <0xc000000 0x400000>;
        interrupt-controller; #interrupt-cells = <1>; riscv,ndev = <32>;
        interrupts-extended = <&intc0 11 &intc0 9 &intc1 11 &intc1 9>; };
    uart0: serial@10000000 { compatible = "ns16550a"; reg = <0x10000000 0x1000>;
        interrupts-extended = <&plic UART_IRQ(0)>; };
    uart1: serial@10001000 { compatible = "ns16550a"; reg = <0x10001000 0x1000>;
        interrupts-extended = <&plic UART_IRQ(1)>; };
};
"""
BOARD = """/dts-v1/;
/memreserve/ 0x8f000000 0x1000;
#include "soc.dtsi"
/include/ "memory.dtsi"
/ { aliases { serial1 = &uart1; }; chosen { stdout-path = &uart0; }; };
"""
MEMORY = '/ { memory@80000000 { device_type = "memory"; reg = <0x80000000 0x40000000>; }; };'
DOMAINS = """opensbi-domains {
    compatible = "opensbi,domain,config";
    ram: ram { compatible = "opensbi,domain,memregion"; base = <0 0x90000000>; order = <24>; };
    rt: rt {
        compatible = "opensbi,domain,instance";
        possible-harts = <&cpu1>;
        regions = <&ram 0x38>;
        possible-devices = <&uart1>;
    };
    linux { compatible = "opensbi,domain,instance"; hspv,owns-remainder; };
};"""
PLAIN = f"/ {{ chosen {{ {DOMAINS} }}; }};\n"
MACROS = "#include <dt-bindings/soc.h>\n" + PLAIN.replace("0x38", "RWX")
PLUGIN = "/dts-v1/;\n/plugin/;\n"
SUGAR = f"{PLUGIN}&{{/chosen}} {{ {DOMAINS} }};\n"
FRAGMENTS = f"""{PLUGIN}/ {{ fragment@0 {{ target-path = "/chosen";
    __overlay__ {{ {DOMAINS} }}; }}; }};"""
FORMS = {"plain": PLAIN, "macros": MACROS, "sugar": SUGAR, "fragments": FRAGMENTS,
         "overlay with macros": "#include <dt-bindings/soc.h>\n" + SUGAR.replace("0x38", "RWX")}
SOURCE = ("-I", "include", "dts/board.dts")
RT = "/chosen/opensbi-domains/rt"
# The limits are met in a fraction of this. dtc, left to itself, takes minutes.
PATIENCE = 15


@pytest.fixture(autouse=True)
def bsp(in_own_directory):
    Path("include").mkdir()
    write("include/dt-bindings/soc.h", HEADER)
    write("include/memory.dtsi", MEMORY)
    write("dts/soc.dtsi", SOC)
    write("dts/board.dts", BOARD)


def kernel_build(source, *options):
    text = subprocess.check_output(["cpp", "-nostdinc", "-undef", "-D__DTS__", "-Iinclude",
                                    "-x", "assembler-with-cpp", source])
    return dtc(text, "-Odtb", "-i", "include", *options)


def compiled(text, name="c.dtbo"):
    return write(name, kernel_build(write("compiled.dtso", text), "-@"))


def shares(plan):
    return {each["name"]: (each["harts"], each["sources"], each["areas"])
            for each in plan["partitions"]}


def suspects(hspv, *arguments):
    return [said for said in hspv.plan(*arguments)["diagnostics"]
            if said["code"] == "suspect-value"]


def test_a_boards_source_gives_what_the_kernels_build_does(hspv):
    assert hspv.output("dtb", *SOURCE) == kernel_build("dts/board.dts", "-@")


def test_every_form_of_configuration_plans_alike(hspv):
    board = write("board.dtb", kernel_build("dts/board.dts", "-@"))
    expected = shares(hspv.plan(board, write("c.dtsi", PLAIN)))
    assert expected["rt"][:2] == ([1], [11]) and expected["linux"][0] == [0]
    for config in [compiled(SUGAR), *(write(name, text) for name, text in FORMS.items())]:
        assert shares(hspv.plan(*SOURCE, config)) == expected, config
        assert shares(hspv.plan("-Iinclude", board, config)) == expected, config
    write("dts/board.dts", BOARD + '#include "../macros"\n')
    assert shares(hspv.plan(*SOURCE)) == expected


@pytest.mark.parametrize("first", ["source", "overlay", "compiled"])
@pytest.mark.parametrize("second", ["source", "overlay", "compiled"])
def test_files_apply_in_order_and_see_earlier_labels(hspv, first, second):
    def config(form, name, text):
        if form == "compiled":
            return compiled(PLUGIN + text, name)
        return write(name, PLUGIN + text if form == "overlay" else text)

    rt = shares(hspv.plan(
        *SOURCE, config(first, "a", SUGAR.removeprefix(PLUGIN)),
        config(second, "b", "&ram { order = <22>; };"
                            "&rt { regions = <&ram 0x38>; possible-devices; };"),
        write("c", "&ram { order = <21>; };")))["rt"]
    assert rt[1] == [] and [area["size"] for area in rt[2]] == ["0x200000"]


def test_an_overlay_may_use_aliases_and_paths_and_label_a_node_of_the_board(hspv):
    board = write("board.dtb", kernel_build("dts/board.dts"))
    overlay = write("o.dtso", PLUGIN + """&{/} { again: plic@c000000 { }; };
        &serial1 { interrupt-parent = <&again>; clocks = <&{/clint@2000000}>; };""")
    before, after = nodes(board.read_bytes()), nodes(hspv.output("dtb", board, overlay))
    assert after["/serial@10001000"]["interrupt-parent"] == after["/plic@c000000"]["phandle"] \
        == before["/plic@c000000"]["phandle"]
    assert after["/serial@10001000"]["clocks"] == after["/clint@2000000"]["phandle"]


def test_generated_source_comes_after_an_overlay(hspv):
    write("include/memory.dtsi", "/ { };")
    memory = write("o.dtso", PLUGIN + MEMORY.replace("/ {", "&{/} {"))
    config = write("c.dtsi", hspv.output("init", *SOURCE, memory))
    assert set(shares(hspv.plan(*SOURCE, memory, config))) == {"rt", "linux"}


def test_a_macro_comes_from_the_command_line(hspv):
    config = write("c.dtsi", PLAIN.replace("<24>", "<ORDER>"))
    for option in (["-DORDER=20"], ["--define", "ORDER=20"]):
        tree = nodes(hspv.output("dtb", *SOURCE, config, *option))
        assert tree["/chosen/opensbi-domains/ram"]["order"] == struct.pack(">I", 20)
    assert_unusable(hspv("check", *SOURCE, config, "-D", "1st"), "macro names must be identifiers")


def test_only_a_directive_needs_cpp(hspv):
    board = write("board.dtb", kernel_build("dts/board.dts", "-@"))
    Path("bin").mkdir()
    for program in ("dtc", "prlimit", "env"):
        Path("bin", program).symlink_to(shutil.which(program))
    options = {"env": {**os.environ, "PATH": "bin"}}
    plain = write("c.dtsi", '/*\n#include "x"\n*/ / {\n#if-cells = <1>; a = "\\"\n#if"; };' + PLAIN)
    for config in (plain, write("o.dtso", SUGAR)):
        assert hspv("check", board, config, **options).status == 0
    assert_unusable(hspv("check", board, write("c.dtsi", MACROS), **options), "install cpp")


def test_cpp_reads_a_pipe_and_a_name_like_an_option(hspv):
    expected = hspv.output("dtb", *SOURCE, write("c.dtsi", MACROS))
    assert hspv("dtb", *SOURCE, "/dev/stdin", input=MACROS.encode()).out == expected
    assert hspv.output("dtb", *SOURCE, "--", write("-o.dtsi", MACROS)) == expected


@pytest.mark.parametrize("change", [lambda text: "\ufeff" + text.replace("\n", "\r\n"),
                                    lambda text: text.replace("\n", "\r"), str.rstrip])
def test_how_the_files_were_saved_changes_nothing(hspv, change):
    def answers():
        return [hspv("dtb", *SOURCE, name) for name in [*FORMS, "wrong"]]

    for name, text in {**FORMS, "wrong": MACROS.replace("RWX", "0x78")}.items():
        write(name, text)
    clean = answers()
    assert [answer.status for answer in clean] == [0] * len(FORMS) + [1]
    for path in Path().rglob("*"):
        if path.is_file():
            write(path, change(path.read_text()))
    assert answers() == clean


@pytest.mark.parametrize("form", FORMS)
def test_a_finding_has_its_file_and_line(hspv, form):
    text = FORMS[form].replace("<&ram ", "<&uart0 ")
    name = 'an "odd\\" nam\u00e9.dtsi'
    assert f"{name}:{line_of(text, 'regions')}: error: {RT}: regions: " \
        in hspv("check", *SOURCE, write(name, text)).err


def test_a_finding_names_a_boards_include_or_a_compiled_overlay(hspv):
    wrong = compiled(SUGAR.replace("0x38", "0x78"))
    assert f"c.dtbo: error: {RT}: regions: " in hspv("check", *SOURCE, wrong).err
    write("dts/amp.dtsi", PLAIN.replace("0x38", "0x78"))
    write("dts/board.dts", BOARD + '#include "amp.dtsi"\n')
    later = write("c.dtsi", "&rt { next-mode = <1>; };")
    assert f"dts/amp.dtsi:{line_of(PLAIN, 'regions')}: error: {RT}: regions: " \
        in hspv("check", *SOURCE, later).err


@pytest.mark.parametrize("text, message", [
    ("\n#include <absent.h>", "c:2: error: absent.h: No such file or directory; name its dir"),
    ("#ifndef HART\n#error set HART\n#endif", "c:2: error: #error set HART"),
    ("#if 1\n", "c:1: error: unterminated #if"),
    ("#define A\n\n/ { a = <B>; };", "c:3: error: syntax error"),
    ('/include/ "dts/soc.dtsi"', "dts/soc.dtsi:1: error: #include needs the C preprocessor"),
    (PLUGIN + "&uart9 { a; };", "c:3: error: the overlay wants the label 'uart9'"),
    (PLUGIN + "&uart0 {\na = <&dma>; };", "c:4: error: the overlay wants the label 'dma'"),
    (PLUGIN + "&{/soc} { a; };", "c:3: error: there is no node '/soc'"),
    (PLUGIN + "&uart0 { a = <&{/cpu}>; };", "c:3: error: there is no node '/cpu'"),
    (PLUGIN + "/ { fragment@0 { __overlay__ { a; }; }; };", "fragment@0 is for no node"),
    (PLUGIN + PLAIN, "/chosen is in no fragment"),
    (PLUGIN + "&uart0 { /delete-property/ reg; };", "c:3: error: an overlay cannot delete 'reg'"),
])
def test_an_error_names_its_cause(hspv, text, message):
    assert_unusable(hspv("check", *SOURCE, write("c", text)), message)


def test_a_bad_board_or_compiled_overlay_is_named(hspv):
    overlay = compiled(SUGAR)
    answer = hspv("check", write("board.dtb", kernel_build("dts/board.dts")), overlay)
    assert_unusable(answer, "c.dtbo: error: the overlay wants the label 'cpu1'")
    assert "dtc -@" in answer.err
    assert_unusable(hspv("check", *SOURCE, write("cut", overlay.read_bytes()[:200])), "truncated")
    damaged = dtc(b"""/dts-v1/; / { f { target-path = "/"; __overlay__ { a = <1>; }; };
        __local_fixups__ { f { __overlay__ { a = <0x7ffffff0>; }; }; }; };""", "-Odtb")
    assert_unusable(hspv("check", *SOURCE, write("damaged", damaged)), "FDT_ERR_BADOVERLAY")
    assert_unusable(hspv("check", write("o.dtso", SUGAR)), "it is an overlay")
    assert_unusable(hspv("check", write("wide", BOARD.encode("utf-16"))), "UTF-16")
    assert_unusable(hspv("check", "dts/board.dts"), "name its directory with -I")
    write("dts/soc.dtsi", SOC.replace("&plic UART_IRQ(1)", "&pic 1"))
    assert_unusable(hspv("check", *SOURCE),
                    f"dts/soc.dtsi:{line_of(SOC, 'IRQ(1)')}: error: there is no label or alias")


def test_no_file_that_is_read_can_be_the_output(hspv):
    write("include/empty.h", "")
    write("include/args.bin", b"quiet\0")
    write("sub/near.dtsi", '&rt { hspv,bootargs = /incbin/("args.bin"); };')
    write('sub/a\\b.dtsi', '/include/ "near.dtsi"')
    config = write("c.dtsi", MACROS + '#include <empty.h>\n#include "sub/a\\b.dtsi"\n')
    assert nodes(hspv.output("dtb", *SOURCE, config))[RT]["hspv,bootargs"] == b"quiet\0"
    files = {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}
    assert len(files) == 9
    for path, content in files.items():
        assert_unusable(hspv("dtb", *SOURCE, config, "-o", path), "both input and output")
        assert path.read_bytes() == content


@pytest.mark.parametrize("form", [*FORMS, "board"])
def test_a_number_for_a_hart_draws_a_warning_whose_remedy_works(hspv, form):
    def arguments(hart):
        text = FORMS.get(form, BOARD + PLAIN).replace("&cpu1", hart)
        name = write("dts/c.dts", text)
        return text, (*SOURCE[:2], name) if form == "board" else (*SOURCE, name)

    # dtc gives the phandle 1 to the first node that is referred to.
    write("dts/soc.dtsi", SOC.replace("cpus {", "first = <&cpu0>; cpus {"))
    text, files = arguments("(2 - 1)")
    said, = suspects(hspv, *files)
    assert shares(hspv.plan(*files))["rt"][0] == [0]
    assert (said["file"], said["line"], said["node"], said["property"]) \
        == ("dts/c.dts", line_of(text, "possible-harts"), RT, "possible-harts")
    assert "/cpus/cpu@0" in said["message"]
    _, files = arguments(said["remedy"].split()[-1])
    assert shares(hspv.plan(*files))["rt"][0] == [1] and not suspects(hspv, *files)


def test_only_a_number_in_a_phandles_place_draws_the_warning(hspv):
    config = write("c.dtsi", PLAIN + "/ { has-a-phandle = <&rt>; };")
    system = hspv.output("dtb", *SOURCE, config)
    number = {path: int.from_bytes(node.get("phandle", b""), "big")
              for path, node in nodes(system).items()}
    uart, cpu = number["/serial@10001000"], number["/cpus/cpu@1"]
    wrong = write("d.dtsi", f"&rt {{ possible-devices = <&uart0>, <{uart}>; boot-hart = <{cpu}>;"
                            "hspv,restart-limit = <1>; /delete-property/ hspv,restart-limit; };")
    assert {said["property"]: said["remedy"].split()[-1]
            for said in suspects(hspv, *SOURCE, config, wrong)} \
        == {"possible-devices": "&{/serial@10001000}", "boot-hart": "&{/cpus/cpu@1}"}
    mended = write("e.dtsi", "&rt { possible-devices = <&uart1>; /delete-property/ boot-hart; };")
    assert not suspects(hspv, *SOURCE, config, wrong, mended)
    assert not suspects(hspv, write("system.dtb", system))
    assert not suspects(hspv, write("system.dts", dtc(system, "-Idtb")))
    overlay = write("o.dts", dtc(compiled(SUGAR).read_bytes(), "-Idtb")
                    .replace(b"/dts-v1/;", PLUGIN.encode()))
    assert not suspects(hspv, *SOURCE, overlay)
    in_cpu = write("f.dtsi", f"&cpu1 {{ opensbi-domain = <{number[RT]}>; }};")
    assert [said["property"] for said in suspects(hspv, "system.dtb", in_cpu)] == ["opensbi-domain"]


def many(count, pattern):
    return "".join(pattern.replace("$", str(i)) for i in range(count))


def doubling(first, levels=40):
    return f"\n#define M0 {first}\n" + "".join(
        f"#define M{i + 1} M{i} M{i}\n" for i in range(levels)) + f"M{levels}\n"


PAST_A_LIMIT = {
    "nodes": (lambda: many(200, "g$ {" + many(200, "n$ { };") + "};"), "more than 16384 nodes"),
    "nodes with the board's": (lambda: many(16380, "n$ { };"), "more than 16384 nodes"),
    "depth": (lambda: "n {" * 100000, "more than 32 levels"),
    "path": (lambda: "n" * 600 + "{ };", "longer than 511 characters"),
    "name": (lambda: "n" * 200 + ";", "longer than 127 characters"),
    "properties of a node": (lambda: many(100000, "p$;"), "more than 256 properties"),
    "properties": (lambda: many(400, "n$ {" + many(200, "p$;") + "};"), "than 65536 properties"),
    "strings": (lambda: "a = " + '"a",' * (3 << 20) + '"";', "larger than 4 MiB"),
    "cells": (lambda: "a = <" + "0 " * (7 << 20) + ">;", "larger than 4 MiB"),
    "phandles": (lambda: "clocks = <" + "&plic " * 500000 + ">;", "larger than 256 KiB"),
    "incbin": (lambda: 'a = /incbin/("/dev/zero");', "larger than 4 MiB"),
    "a part of an incbin": (lambda: 'a = /incbin/("/dev/zero", 0, 0x7fffffff);', "than 4 MiB"),
    "labels": (lambda: many(100000, "l$: ") + "n { };", "more than 65536 labels"),
    "unknown nodes": (lambda: many(100000, "}; &l$ {"), "more than 16384 nodes"),
    "includes": (lambda: '/include/ "i0"', "more than 16384 includes"),
}


def assert_refused_in_time(hspv, message, *arguments):
    start = time.monotonic()
    assert_unusable(hspv("check", *arguments), message)
    assert time.monotonic() - start < PATIENCE


@pytest.mark.parametrize("role", ["board", "configuration", "overlay"])
@pytest.mark.parametrize("limit", PAST_A_LIMIT)
def test_source_past_a_limit_is_refused_before_dtc_reads_it(hspv, role, limit):
    content, message = PAST_A_LIMIT[limit]
    for level in range(9):
        write(f"i{level}", f'/include/ "i{level + 1}"\n' * 10 * (level < 8))
    write("big", f"&{{/}} {{ {content()} }};")
    head = {"board": BOARD, "configuration": "", "overlay": PLUGIN}[role]
    file = write("dts/top", head + '/include/ "../big"')
    assert_refused_in_time(hspv, message, *SOURCE[:2 if role == "board" else 3], file)


@pytest.mark.parametrize("text, message", [
    (doubling(""), "cpp needs more than 1 s or 512 MiB"),
    (doubling('"' + "a" * 4000 + '"'), "larger than 16 MiB after cpp"),
    ('#include "/dev/zero"', "cpp needs more than 1 s or 512 MiB"),
    ('#include "c"\n#include "c"', "nested depth 200"),
], ids=["time", "output", "memory", "depth"])
def test_cpp_is_held_to_limits(hspv, text, message):
    assert_refused_in_time(hspv, message, *SOURCE, write("c", text))


def test_a_compiled_overlay_is_held_to_the_limits_with_the_board(hspv):
    overlay = compiled(PLUGIN + "&plic {" + many(130, "g$ {" + many(125, "n$ { };") + "};") + "};")
    assert_refused_in_time(hspv, "c.dtbo: error: the tree has more than 16384", *SOURCE, overlay)


def test_the_limits_count_the_tree_and_not_the_text(hspv):
    full = "n {" + many(256, "p$;") + "};"
    again = f"/ {{ {full} }};" * 300 + "/ { n { /delete-property/ p0; other; }; };"
    anew = ("/ { g {" + many(100, "n$ { };") + "}; }; /delete-node/ &{/g};") * 170
    tree = nodes(hspv.output("dtb", *SOURCE, write("c.dtsi", again + anew)))
    assert len(tree["/n"]) == 256 and "/g" not in tree
