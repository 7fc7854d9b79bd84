# SPDX-License-Identifier: BSD-2-Clause
"""Every tree of the kernel in Debian's backports is accepted, or refused by name. Nothing boots."""

import re
import subprocess
from pathlib import Path

import pytest

from harness.board import EXAMPLES
from harness.build import backport

pytestmark = pytest.mark.usefixtures("in_own_directory")

TREES = {path.stem: path for path in sorted(backport("dtb").glob("*/*.dtb"))}
# By the last compatible of the root: the table that it gets, or None.
ACCEPTED = {
    "andestech,qilai": None,
    "microchip,mpfs": "PolarFire SoC",
    "microchip,pic64gx": "PIC64GX",
    "sifive,fu540": "FU540",
    "sifive,fu740": "FU740",
    "sophgo,sg2042": None,
    "sophgo,sg2044": None,
    "spacemit,k1": "K1",
    "spacemit,k3": "K3",
    "starfive,jh7100": "JH7100",
    "starfive,jh7110": "JH7110",
    "tenstorrent,blackhole": None,
}
ANY_CODE = r"\[[a-z-]+\]"
ONE_HART = r"only one hart.*\[one-hart\]"
REFUSED = {
    "allwinner,sun20i-d1": ONE_HART,
    "allwinner,sun20i-d1s": ONE_HART,
    "anlogic,dr1v90": ONE_HART,
    "canaan,kendryte-k210": r"no enabled hart has S-mode.*\[unsupported-board\]",
    "eswin,eic7700": r"the EIC7700 needs locked PMP entries.*\[unsupported-board\]",
    "sophgo,cv1800b": ONE_HART,
    "sophgo,cv1812h": ONE_HART,
    "sophgo,sg2002": ONE_HART,
    "thead,th1520": r"the TH1520 report no PMP.*\[no-pmp\]",
}
# Where a tree leaves the RAM to the boot loader: the reg of a board with more than 4 GiB.
RAM = {"sophgo,sg2042": "0 0 0 0xc0000000 1 0 0x1f 0", "spacemit,k1": "0 0 0 0x80000000 1 0 3 0"}
BOARDS = {"banana-pi-f3": "k1-bananapi-f3", "k3-pico-itx": "k3-pico-itx",
          "pic64gx-curiosity": "pic64gx-curiosity-kit"}


def soc_of(tree):
    return subprocess.check_output(["fdtget", tree, "/", "compatible"], text=True).split()[-1]


def example(name):
    return TREES[BOARDS[name]], EXAMPLES / f"{name}.dtsi"


def warned(answer, code):
    """The nodes that have that warning."""
    return set(re.findall(rf"warning: (\S+): .*\[{code}\]$", answer.err, re.MULTILINE))


def test_every_soc_here_has_a_tree():
    assert {*ACCEPTED, *REFUSED} <= set(map(soc_of, TREES.values()))


@pytest.mark.parametrize("name", TREES)
def test_every_tree_gets_a_configuration_or_a_reason(hspv, name):
    """A SoC that a later kernel adds may get either."""
    system, soc = [TREES[name]], soc_of(TREES[name])
    answer = hspv("init", *system, "-o", "init.dtsi")
    if soc in RAM and "[no-memory]" in answer.err:
        assert answer.status == 1 and "name a file with the memory node" in answer.err
        system.append(Path("ram.dtsi"))
        system[-1].write_text(
            f'/ {{ memory@0 {{ device_type = "memory"; reg = <{RAM[soc]}>; }}; }};')
        answer = hspv("init", *system, "-o", "init.dtsi")
    if soc in REFUSED or (answer.status and soc not in ACCEPTED):
        assert answer.status == 1 and not Path("init.dtsi").exists()
        assert re.search(f"error: .*{REFUSED.get(soc, ANY_CODE)}", answer.err), answer.err
        return
    assert answer.status == 0, answer.err
    plan = hspv.plan(*system, "init.dtsi")
    assert plan["soc"] == ACCEPTED.get(soc, plan["soc"])
    rt, linux = plan["partitions"]
    assert len(rt["harts"]) == 1 and linux["harts"] and linux["owns_remainder"]
    firmware = plan["firmware"]
    assert int(linux["entry"], 16) >= int(firmware["base"], 16) + int(firmware["size"], 16)


@pytest.mark.parametrize("name", ["sg2042-milkv-pioneer", "sg2044-sophgo-srd3-10"])
def test_either_side_of_a_board_with_64_harts_may_reboot(hspv, name):
    Path("ram.dtsi").write_text("/ { };" if "sg2044" in name else (
        f'/ {{ memory@0 {{ device_type = "memory"; reg = <{RAM["sophgo,sg2042"]}>; }}; }};'))
    hspv.output("init", "--reboot", TREES[name], "ram.dtsi", "-o", "init.dtsi")
    plan = hspv.plan(TREES[name], "ram.dtsi", "init.dtsi")
    assert plan["firmware"]["size"] == "0x400000"
    assert [len(part["harts"]) for part in plan["partitions"]] == [1, 63]


def test_init_takes_a_uart_that_traps_if_there_is_no_other(hspv):
    Path("ram.dtsi").write_text(example("banana-pi-f3")[1].read_text().split("/ { chosen")[0])
    written = hspv.output("init", TREES["k1-bananapi-f3"], "ram.dtsi").decode()
    assert re.search(r"its accesses trap\.\n\s*possible-devices = .*serial@d4017100", written)


@pytest.mark.parametrize("name", ["banana-pi-f3", "k3-pico-itx"])
def test_spacemits_controllers_are_guarded_or_named(hspv, name):
    devices = {each["path"]: each for each in hspv.plan(*example(name))["devices"]}
    apmu = devices["/soc/system-controller@d4282800"]
    assert apmu["owner"] == "linux" and apmu["mediated"]
    kept = "c0880000" if name == "banana-pi-f3" else "d8440000"
    assert devices[f"/soc/system-controller@{kept}"]["owner"] not in ("linux", "rt")
    answer = hspv("check", "-v", *example(name))
    assert f"{kept}: no tree has it, as it is the firmware's" in answer.err
    assert any(path.endswith("@41") for path in warned(answer, "reset-path"))  # the PMIC
    assert warned(answer, "shared-control") >= {
        "/soc/system-controller@d4015000", "/soc/system-controller@d4050000",
        "/soc/clock-controller@d4090000"}


@pytest.mark.parametrize("system", [
    example("pic64gx-curiosity"), (TREES["mpfs-icicle-kit"], EXAMPLES / "icicle.dtsi")
], ids=["pic64gx", "icicle"])
def test_microchips_masters_ways_and_system_registers_are_confined(hspv, system):
    plan = hspv.plan(*system)
    assert [part["cache_ways"] for part in plan["partitions"]] == ["0xf", "0xf0"]
    masters = {each["name"]: each["windows"] for each in plan["dma_filters"][0]["masters"]}
    assert masters["mmc"] and masters["gem0"] and masters["scb"]
    assert [each["mediated"] for each in plan["devices"]
            if re.fullmatch("/soc/syscon@2000[23]000", each["path"])] == [True, True]


def test_the_pic64gxs_ram_cannot_be_had_again_at_an_alias(hspv):
    Path("alias.dtsi").write_text("""&{/chosen/opensbi-domains} {
        view: view { compatible = "opensbi,domain,memregion"; base = <0x14 0x4000000>;
                     order = <20>; mmio; };
        linux { regions = <&view 0x18>; }; };""")
    answer = hspv("check", *example("pic64gx-curiosity"), "alias.dtsi")
    assert answer.status == 1 and "[overlap]" in answer.err


def test_the_pic64gx_gets_a_payload_for_hss(hspv):
    Path("blank").write_bytes(bytes(16))
    payload = hspv.output("pack", "--hss", *example("pic64gx-curiosity"),
                          "--image=rt=blank", "--image=linux=blank")
    assert int.from_bytes(payload[:4], "little") == 0xB007_C0DE
