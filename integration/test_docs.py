# SPDX-License-Identifier: BSD-2-Clause
"""Every example in the docs passes `check`, and every page and test that they name exists.

The line before a dts block names its board: `<!-- board: qemu:virt -->`, or a DTB of Debian's
kernel as `VENDOR/NAME.dtb`. With `base: FILE` after that, the block is appended to that file.
"""

import re
from pathlib import Path

import pytest

from harness.hello import board_argument

pytestmark = pytest.mark.usefixtures("in_own_directory")

ROOT = Path(__file__).resolve().parent.parent
BLOCK = re.compile(r"^(.*)\n[ \t]*```dts *\n((?s:.*?))^[ \t]*```", re.MULTILINE)
MARKER = re.compile(r"<!-- board: (\S+)(?: base: (\S+))? -->")
TOP_PAGES = [ROOT / name for name in ("README.md", "CONTRIBUTING.md", "SECURITY.md")]
MANUAL = sorted(ROOT.glob("docs/*.md"))


def examples():
    for page in [ROOT / "README.md", *MANUAL]:
        for number, block in enumerate(BLOCK.finditer(page.read_text()), 1):
            yield pytest.param(*block.groups(), id=f"{page.name}-{number}")


@pytest.mark.parametrize("line, source", list(examples()))
def test_an_example_is_accepted(hspv, line, source):
    marker = MARKER.fullmatch(line.strip())
    assert marker, "put <!-- board: BOARD --> in the line before the block"
    Path("example.dtsi").write_text(source)
    base = [ROOT / marker[2]] if marker[2] else []
    assert hspv.output("check", board_argument(marker[1]), *base, "example.dtsi").startswith(
        b"accepted")


def test_each_claim_names_a_test_that_exists():
    section = (ROOT / "docs/assurance.md").read_text().split("## Claims")[1].split("\n## ")[0]
    rows = re.findall(r"\| `(\S+)` \| `(\w+)` \|$", section, re.MULTILINE)
    assert len(rows) == section.count("\n| ") - 1
    for file, name in rows:
        folder = "integration" if file.endswith(".py") else "unit-tests"
        assert re.search(rf"(def test_|void ){name}\(", (ROOT / folder / file).read_text()), name


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def links(page):
    """The file and the anchor, or "", of each link to something in the repository."""
    for file, anchor in re.findall(r"\]\(([^):#]*)#?([^):]*)\)", prose(page)):
        yield (page.parent / file).resolve() if file else page, anchor


def anchors(page):
    """As Git hosts derive them from the headings."""
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)}


@pytest.mark.parametrize("page", [*TOP_PAGES, *MANUAL], ids=lambda page: page.name)
def test_every_link_leads_somewhere(page):
    assert [f"{file}#{anchor}" for file, anchor in links(page)
            if not file.exists() or anchor and anchor not in anchors(file)] == []


def test_the_readme_lists_every_page():
    assert set(MANUAL) - {file for file, _ in links(ROOT / "README.md")} == set()
