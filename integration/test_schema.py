# SPDX-License-Identifier: BSD-2-Clause
"""The dt-schema file takes every example, refuses slips, and has the library's properties."""

import re
import subprocess

import pytest
from ruamel.yaml import YAML

from harness.board import EXAMPLES, VIRT
from harness.hello import board_argument
from test_docs import MARKER, ROOT, examples

SCHEMA = ROOT / "schema/hspv.yaml"
PLACES = {"CONFIG": "opensbi,domain,config", "REGION": "opensbi,domain,memregion",
          "INSTANCE": "opensbi,domain,instance", "OPTIONS": "opensbi,config"}
TYPES = {"FLAG": {"boolean"}, "ONE_CELL": {"uint32", "phandle", "ms"}, "TWO_CELLS": {"uint64"},
         "NUMBER": {"uint32-array"}, "CELLS": {"uint32-array", "phandle-array"},
         "PAIRS": {"uint32-matrix"}, "UNCHECKED": {"phandle-array", "uint8-array"},
         "STRING": {"string"}, "STRINGS": {"string-array"}}
BOARDS = {
    "banana-pi-f3": ["backport:spacemit/k1-bananapi-f3.dtb"],
    "beaglev-ahead": ["thead/th1520-beaglev-ahead.dtb"],
    "hifive-u-boot": ["sifive/hifive-unleashed-a00.dtb", "hifive-unleashed"],
    "hifive-unleashed": ["sifive/hifive-unleashed-a00.dtb"],
    "hifive-unmatched": ["sifive/hifive-unmatched-a00.dtb"],
    "icicle": ["microchip/mpfs-icicle-kit.dtb"],
    "k3-pico-itx": ["backport:spacemit/k3-pico-itx.dtb"],
    "lichee-rv": ["allwinner/sun20i-d1-lichee-rv.dtb"],
    "nezha": ["allwinner/sun20i-d1-nezha.dtb"],
    "pic64gx-curiosity": ["backport:microchip/pic64gx-curiosity-kit.dtb"],
    "qemu-sifive-u": ["qemu:sifive_u"],
    "qemu-virt": ["qemu:virt"],
    "qemu-virt-machine-mode": ["qemu:virt", "qemu-virt"],
    "qemu-virt-managed": ["qemu:virt", "qemu-virt"],
    "qemu-virt-ring": ["qemu:virt", "qemu-virt"],
    "visionfive": ["starfive/jh7100-starfive-visionfive-v1.dtb"],
    "visionfive-2": ["starfive/jh7110-starfive-visionfive-2-v1.3b.dtb"],
    "visionfive-2-u-boot": ["starfive/jh7110-starfive-visionfive-2-v1.3b.dtb", "visionfive-2"],
}
SMALL_SYSTEM = ("/dts-v1/; / { cpus { cpu@3 { }; }; soc { rtc@101000 { }; }; };"
                + VIRT.example.read_text())
# A change to the example for QEMU, and the word that the complaint must have.
SLIPS = [
    ("rt { posible-harts = <1>; };", "posible-harts"),
    ("rt { hspv,watchdog = <1>; };", "hspv,watchdog"),
    ("rt { hpsv,bootargs = \"quiet\"; };", "hpsv,bootargs"),
    ("rt { order = <24>; };", "order"),
    ("n { compatible = \"hspv,network\"; hspv,ends = <1 1>; hspv,budgets = <1 17>; };",
     "hspv,budgets"),
    ("d { compatible = \"hspv,doorbell\"; hspv,ends = <1 1>; hspv,budgets = <1 1>; };",
     "hspv,budgets"),
    ("rt { compatible = \"opensbi,domain,instanse\"; };", "compatible"),
    ("rt { regions = <&rt_ram 0x78>; };", "regions"),
    ("rt { regions = <&rt_ram>; };", "regions"),
    ("rt { next-mode = <3>; };", "next-mode"),
    ("rt { hspv,on-fault = \"reboot\"; };", "hspv,on-fault"),
    ("rt { hspv,watchdog-ms = <0 5>; };", "hspv,watchdog-ms"),
    ("rt { hspv,bootargs = \"a\", \"b\"; };", "hspv,bootargs"),
    ("linux { hspv,owns-remainder = <1>; };", "hspv,owns-remainder"),
    ("rt-ram { base = <0x90000000>; };", "base"),
    ("rt-ram { order = \"sixteen\"; };", "order"),
    ("rt-ram { /delete-property/ base; };", "base"),
    ("rt-ram { hspv,size = <0 0x1000>; };", "hspv,size"),
    ("l { compatible = \"hspv,link\"; hspv,ends = <&rt_ram>; };", "hspv,ends"),
    ("l { compatible = \"hspv,link\"; hspv,ends = <1 1>; hspv,addresses = <0x100 0x200>; };",
     "hspv,addresses"),
    ("l { compatible = \"hspv,link\"; hspv,ends = <1 1>; hspv,sources = <10>; };", "hspv,sources"),
    ("rt { hspv,guest-base = <0 0x80000000>; };", "hspv,machine-mode"),
    ("rt { hspv,machine-mode; hspv,guest-base = <0x80000000>; };", "hspv,guest-base"),
    ("rt { hspv,initrd = <0x90400000 0x1000>; };", "hspv,initrd"),
    ("compatible = \"opensbi,domains\";", "compatible"),
    ("hspv,acknowledged = \"dma unconfined\";", "hspv,acknowledged"),
]
FOREIGN = """compatible = "vendor,amp", "opensbi,domain,config"; #address-cells = <1>; bootph-all;
    hspv,acknowledged = "dma-unconfined", "pmp-guessed:/soc/rtc@101000";
    hspv,firmware-size = <0 0x200000>; notes { text = "none"; };
    rt { status = "okay"; vendor,foo = <1>; hspv,initrd = <0 0x90400000 0 0x1000>; };
    options { compatible = "opensbi,config"; heap-size = <0x8000>; };"""


def run(*command, **options):
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300,
                          **options)
    assert done.returncode == 0, done.stdout
    return done.stdout.decode()


@pytest.fixture(scope="module")
def complaints(hspv, tmp_path_factory):
    """What dt-validate says of each tree, by name. It starts slowly, so it gets all at once."""
    folder = tmp_path_factory.mktemp("schema")
    for example in EXAMPLES.glob("*.dtsi"):
        board, *bases = BOARDS[example.stem]
        # The tool writes no tree for an example that shows a refusal.
        source = run("dtc", "-q", "-Idtb", input=hspv.output("dtb", board_argument(board)))
        for name in [*bases, example.stem]:
            source += (EXAMPLES / f"{name}.dtsi").read_text()
        run("dtc", "-q", "-o", folder / f"example-{example.stem}.dtb", input=source.encode())
    for block in examples():
        board, base = MARKER.fullmatch(block.values[0].strip()).groups()
        (folder / "block.dtsi").write_text(block.values[1])
        hspv.output("dtb", board_argument(board), *([ROOT / base] if base else []),
                    folder / "block.dtsi", "-o", folder / f"example-{block.id}.dtb")
    for name, change in [("foreign", FOREIGN), *enumerate(change for change, _ in SLIPS)]:
        source = f"{SMALL_SYSTEM}&{{/chosen/opensbi-domains}} {{ {change} }};"
        run("dtc", "-q", "-o", folder / f"{name}.dtb", input=source.encode())
    trees = sorted(folder.glob("*.dtb"))
    said = run("dt-validate", "-s", SCHEMA.parent, "-l", SCHEMA.stem, *trees)
    found = {tree.stem: "" for tree in trees}
    for name, text in re.findall(r"^\S*/([^/\s]+)\.dtb: (.*(?:\n\t.*)*)", said, re.MULTILINE):
        found[name] += text + "\n"
    return found


def test_the_schema_is_valid():
    assert run("dt-doc-validate", "-u", SCHEMA.parent, SCHEMA) == ""


def test_every_example_passes(complaints):
    said = {name: text for name, text in complaints.items() if name.startswith("example-")}
    assert len(said) == len(BOARDS) + len(list(examples()))
    assert not any(said.values()), said


def test_what_belongs_to_others_passes(complaints):
    assert complaints["foreign"] == ""


@pytest.mark.parametrize("number", range(len(SLIPS)), ids=[change for change, _ in SLIPS])
def test_a_slip_is_refused(complaints, number):
    assert SLIPS[number][1] in complaints[str(number)]


def meaning(constant, words):
    """The longest of `words` that ends a constant of the library's, whatever its prefix."""
    return max((word for word in words if f"_{constant}".endswith(f"_{word}")), key=len)


def with_names_spelt_out(source):
    """A row may name its property through a macro of the same file, or of a header beside it."""
    text = source.read_text()
    headers = "".join(header.read_text() for header in source.parent.glob("*.h"))
    for macro, name in re.findall(r'^#define (\w+) ("[^"]*")$', text + headers, re.MULTILINE):
        text = text.replace(f"{{ {macro},", f"{{ {name},")
    own_node = re.search(r'^#define COMPATIBLE "([^"]*)"$', text, re.MULTILINE)
    return text.replace("HSPV_ON_OWN_NODE }", f"{own_node[1]} }}") if own_node else text


def library_rows():
    """Name, kinds of node and type, without what the Devicetree Specification gives any node."""
    sources = "".join(map(with_names_spelt_out, sorted(ROOT.glob("libhspv/**/*.c"))))
    tables = "".join(re.findall(
        r"struct hspv_property \w+\[\w*\] = \{([^;]*)\};",
        re.sub(r"/\*.*?\*/", "", sources, flags=re.DOTALL)))
    rows = re.findall(r'\{ "([^"]*)",\s+(\w+),\s+([\w|,\s]+) \}', tables)
    assert len(rows) == tables.count("{"), "a row has another shape"
    return [(name, [place if "," in place else PLACES[meaning(place, PLACES)]
                    for place in re.findall(r"[\w,]+", places)], meaning(kind, TYPES))
            for name, kind, places in rows if name not in ("", "compatible")]


def test_each_kind_of_node_has_the_librarys_properties():
    rules = YAML(typ="safe").load(SCHEMA)["allOf"][1:]
    assert {(name, rule["if"]["properties"]["compatible"]["contains"]["const"])
            for rule in rules for name in rule["then"]["properties"] if name != "compatible"} \
        == {(name, place) for name, places, _ in library_rows() for place in places}


def test_each_property_has_the_librarys_type():
    properties = YAML(typ="safe").load(SCHEMA)["properties"]
    for name, kind in {(name, kind) for name, _, kind in library_rows()}:
        rule = properties.pop(name)
        # dt-schema gives a name that ends in a unit its type.
        written = "ms" if name.endswith("-ms") else rule.get("$ref", rule.get("type", "string"))
        assert written.split("/")[-1] in TYPES[kind], name
    assert set(properties) == {"compatible", "opensbi-domain", "hspv,dma-master",
                               "hspv,cache-masters"}
