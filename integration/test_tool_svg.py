# SPDX-License-Identifier: BSD-2-Clause
"""`hspv plan --svg` shows what the plan says, and nothing in it covers anything else."""

import itertools
from pathlib import Path
from xml.etree import ElementTree

import pytest

from harness.board import EXAMPLES, VIRT
from harness.hello import board_argument

pytestmark = pytest.mark.usefixtures("in_own_directory")


def draw(hspv, *system):
    return ElementTree.fromstring(hspv.output("plan", "--svg", *system))


def boxes(element):
    return [each for each in element.findall(".//{*}g") if "box" in each.get("class").split()]


def corners(box):
    x, y, width, height = (int(box.find("{*}rect").get(key))
                           for key in ("x", "y", "width", "height"))
    return x, y, x + width, y + height


@pytest.mark.parametrize("name, example", [
    ("qemu:virt", "qemu-virt"),
    ("microchip/mpfs-icicle-kit.dtb", "icicle"),
    ("starfive/jh7110-starfive-visionfive-2-v1.3b.dtb", "visionfive-2"),
])
def test_the_picture_agrees_with_the_plan(hspv, name, example):
    system = board_argument(name), EXAMPLES / f"{example}.dtsi"
    plan, picture = hspv.plan(*system), draw(hspv, *system)
    cards = {card.findtext("{*}text"): card for card in picture.findall("{*}g[@class='card']")}
    gaps = {each["node"] for each in plan["diagnostics"] if "not isolated" in each["message"]}
    assert gaps

    for device in plan["devices"]:
        if device["owner"] != "firmware":
            (marks,) = [box.get("class").split() for box in boxes(cards[device["owner"]])
                        if box.findtext("{*}title") == device["path"]]
            assert ("mediated" in marks) == device["mediated"]
            assert ("cached" in marks) == (device["cached"] and not device["mediated"])
            assert ("exposed" in marks) == (device["path"] in gaps)
    exposed = "".join(text for box in boxes(picture) if "exposed" in box.get("class")
                      for text in box.itertext())
    assert all(node in exposed for node in gaps)
    for partition in plan["partitions"]:
        text = "".join(cards[partition["name"]].itertext())
        assert all(f"hart {hart}," in text for hart in partition["harts"])
        assert all(f"{area['base']}-" in text for area in partition["areas"]
                   if area["kind"] == "ram")

    places = [corners(box) for box in boxes(picture)]
    assert max(place[2] for place in places) <= int(picture.get("width"))
    assert max(place[3] for place in places) <= int(picture.get("height"))
    for a, b in itertools.combinations(places, 2):
        assert a[2] <= b[0] or b[2] <= a[0] or a[3] <= b[1] or b[3] <= a[1]


def test_names_are_escaped(hspv):
    Path("model.dtsi").write_text(r'/ { model = "<a> & \"b\" \x01\xff"; };')
    picture = draw(hspv, "qemu:virt", VIRT.example, "model.dtsi")
    assert picture.findtext("{*}text") == 'Partitions of <a> & "b" ??'


def test_one_format_at_a_time(hspv):
    assert hspv("plan", "--svg", "--json", "qemu:virt").status == 2
