# SPDX-License-Identifier: BSD-2-Clause
"""Reads the tables of isolation guards, and finds each guard and its test in the project.

Each guard has five lines, the last four indented by a tab:

    The rule
        @ the function, table, macro or assembly label that holds it, in whichever file
        - its text, which must be there once; white space and comments do not count
        + what stands there without it
        ! the test file, without its folder, and the case in it that must then fail an assertion

A C file is one of unit-tests/. A Python file is one of integration/, and runs with --firmware.

A guard that no test holds is unproven. In place of the last two lines it has one:

        ? why no test holds it
"""

import re
from dataclasses import dataclass
from pathlib import Path

from sources import Place, definitions

ENTRY = re.compile(r"(\S.*)\n\t@ (\w+)\n\t- (.+)\n(?:\t\+ ?(.*)\n\t! (\S+) (.+)|\t\? (.+))\n")
FILLER = re.compile(r"(#.*)?\n")


class Problem(Exception):
    """A guard is not shown to be tested."""


@dataclass(frozen=True)
class Entry:
    table: Path
    line: int
    rule: str
    function: str
    text: str
    replacement: str
    program: str
    case: str
    why_unproven: str

    def __str__(self) -> str:
        return f"{self.table.name}:{self.line}: {self.function}: {self.rule}"


@dataclass(frozen=True)
class Guard:
    """An entry that has a test, with the files that hold the two today."""

    entry: Entry
    place: Place
    test: Path

    def removed_from(self, root: Path) -> str:
        """The text of its file without it."""
        code = (root / self.place.file).read_text()
        return code[:self.place.start] + self.entry.replacement + code[self.place.end:]


class Project:
    def __init__(self, root: Path) -> None:
        self._definitions = definitions(root)
        self._tests = {file.relative_to(root): file.read_text()
                       for pattern in ("unit-tests/**/test_*.c", "integration/**/test_*.py")
                       for file in sorted(root.glob(pattern))}

    def places_of(self, text: str) -> list[Place]:
        return [place for definition in self._definitions for place in definition.find(text)]

    def place_of(self, entry: Entry) -> Place:
        """Static functions of several files may share a name, and then the text decides."""
        named = [found for found in self._definitions if found.name == entry.function]
        places = [place for definition in named for place in definition.find(entry.text)]
        if len(places) == 1:
            return places[0]
        problem = (f"`{entry.text}` is in {entry.function} {len(places)} times, not once" if named
                   else f"there is no {entry.function} to hold `{entry.text}`")
        now = ", ".join(f"{place.name} ({place.file})" for place in self.places_of(entry.text))
        raise Problem(f"{problem}; the text stands {f'in {now}' if now else 'nowhere'}")

    def files_with(self, case: str) -> list[Path]:
        """A case is a function, or a row of a table that names it in a string."""
        name = case.partition("[")[0]
        return [file for file, text in self._tests.items()
                if f" {name}(" in text or f'"{name}"' in text]

    def test_of(self, entry: Entry) -> Path:
        files = self.files_with(entry.case)
        named = [file for file in files if file.name == entry.program]
        if len(named) == 1:
            return named[0]
        now = ", ".join(map(str, files))
        raise Problem(f"{len(named)} files named {entry.program} have the case `{entry.case}`; "
                      f"it stands {f'in {now}' if now else 'nowhere'}")

    def follow(self, entry: Entry) -> None:
        """Renames the entry's function and test file, where just one has its text or its case."""
        lines = entry.table.read_text().split("\n")
        if len(places := self.places_of(entry.text)) == 1:
            lines[entry.line] = f"\t@ {places[0].name}"
        if entry.case and len(files := self.files_with(entry.case)) == 1:
            lines[entry.line + 3] = f"\t! {files[0].name} {entry.case}"
        entry.table.write_text("\n".join(lines))


def read(path: Path) -> list[Entry]:
    text, at = path.read_text(), 0
    entries = []
    while at < len(text):
        line = text.count("\n", 0, at) + 1
        if found := FILLER.match(text, at):
            pass
        elif found := ENTRY.match(text, at):
            entries.append(Entry(path, line, *found.groups("")))
        else:
            raise SystemExit(f"{path}:{line}: not a whole entry")
        at = found.end()
    return entries
