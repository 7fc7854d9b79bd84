# SPDX-License-Identifier: BSD-2-Clause
"""How the tool prints its findings: grouped, ranked, acknowledged and in colour."""

import contextlib
import os
import pty
import re
import subprocess
from pathlib import Path

import pytest

from harness.board import VIRT
from harness.config import settings
from harness.hello import board_argument

pytestmark = pytest.mark.usefixtures("in_own_directory")

VISIONFIVE_2 = board_argument("starfive/jh7110-starfive-visionfive-2-v1.3b.dtb")


@pytest.fixture
def system(hspv):
    hspv.output("init", VISIONFIVE_2, "-o", "system.dtsi")
    return [VISIONFIVE_2, "system.dtsi"]


def warnings(plan):
    return [said for said in plan["diagnostics"] if said["severity"] == "warning"]


def printed(answer):
    return re.findall(r": warning: (\S+): .*\[([a-z-]+)\]$", answer.err, re.M)


def acknowledge(entries):
    strings = ", ".join(f'"{entry}"' for entry in entries)
    Path("known.dtsi").write_text(settings(f"hspv,acknowledged = {strings};"))
    return "known.dtsi"


def test_each_kind_is_printed_once_with_the_worst_first(hspv, system):
    answer = hspv("check", *system)
    found = warnings(hspv.plan(*system))
    kinds = [code for _, code in printed(answer)]
    assert len(found) > 40 and len(answer.err) + len(answer.out) < 4000
    assert sorted(kinds) == sorted({said["code"] for said in found})
    assert (kinds[0], kinds[-1]) == ("dma-unconfined", "mediated")
    more = sum(map(int, re.findall(r"^    and (\d+) more ", answer.err, re.M)))
    assert len(kinds) + more == len(found)
    assert f"hspv: {len(found)} warnings" in answer.err and "--verbose" in answer.err


def test_verbose_prints_every_warning_and_note(hspv, system):
    answer = hspv("check", "--verbose", *system)
    plan = hspv.plan(*system)
    assert sorted(printed(answer)) \
        == sorted((said["node"], said["code"]) for said in warnings(plan))
    assert answer.err.count("\n") == len(plan["diagnostics"])


def test_errors_come_first_and_are_never_grouped(hspv, system):
    Path("bad.dtsi").write_text(settings("".join(f"hspv,wrong{n};" for n in range(9))))
    lines = hspv("check", *system, "bad.dtsi").err.splitlines()
    assert all(f": hspv,wrong{n}: " in lines[n] for n in range(9)) and "warning" in lines[9]


def test_acknowledged_warnings_pass_strict_and_are_only_counted(hspv, system):
    found = warnings(hspv.plan(*system))
    assert hspv("check", "--strict", *system).status == 1
    entries = ["mediated", *(f"{said['code']}:{said['node']}" for said in found
                             if said["code"] != "mediated")]
    answer = hspv("check", "--strict", "--verbose", *system, acknowledge(entries))
    assert answer.status == 0 and not printed(answer)
    assert f"0 warnings, and {len(found)} acknowledged" in answer.err
    assert [said["acknowledged"] for said in warnings(hspv.plan(*system, "known.dtsi"))] \
        == [True] * len(found)

    entries.remove("dma-unconfined:/soc/mmc@16010000")
    answer = hspv("check", "--strict", *system, acknowledge(entries))
    assert (answer.status, printed(answer)) == (1, [("/soc/mmc@16010000", "dma-unconfined")])


def test_an_error_cannot_be_acknowledged(hspv, system):
    answer = hspv("check", *system, acknowledge(["overlap"]))
    assert answer.status == 1
    assert re.search("known.dtsi:1: error: .*overlap is an error", answer.err)


def test_check_says_what_it_has_guessed(hspv):
    Path("other.dtsi").write_text('/ { compatible = "acme,soc"; };')
    known, other = (hspv("check", "qemu:virt", VIRT.example, *more).err
                    for more in ([], ["other.dtsi"]))
    assert "assumed: the firmware is at 0x80000000 (--firmware-base)" in known
    assert "PMP is not known" not in known
    assert "PMP is not known, and is assumed to have 8 entries and a granule of 4096" in other


def on_a_terminal(hspv, *arguments, **environment):
    master, terminal = pty.openpty()
    subprocess.run([hspv.path, *arguments], stdout=subprocess.DEVNULL, stderr=terminal, timeout=60,
                   env={"PATH": os.environ["PATH"], "TERM": "xterm", **environment}, check=False)
    os.close(terminal)
    said = b""
    # The kernel may pass the output on in pieces, even after the exit. EIO follows the last one.
    with contextlib.suppress(OSError):
        while piece := os.read(master, 1 << 16):
            said += piece
    os.close(master)
    return said.decode()


@pytest.mark.parametrize("arguments, word", [(["check", "qemu:virt"], "\033[1;35mwarning:"),
                                             (["check", "absent.dtb"], "\033[1;31merror:")])
def test_colour_is_for_a_terminal_without_no_color(hspv, arguments, word):
    plain = hspv(*arguments).err
    coloured = on_a_terminal(hspv, *arguments, NO_COLOR="")
    assert word in coloured and "\033" not in plain
    assert re.sub("\033\\[[0-9;]*m|\r", "", coloured) == plain
    for environment in {"NO_COLOR": "1"}, {"TERM": "dumb"}:
        assert "\033" not in on_a_terminal(hspv, *arguments, **environment)


def test_a_trees_strings_cannot_steer_the_terminal(hspv):
    Path("odd.dtsi").write_text(settings(r'x { compatible = "hspv,\x1b[2J\n\f"; };'))
    answer = hspv("check", "qemu:virt", VIRT.example, "odd.dtsi")
    assert '"hspv,?[2J??"; remove it [unknown-name]' in answer.err
