# SPDX-License-Identifier: BSD-2-Clause
"""Finds the firmware's functions, tables, macros and assembly labels by name, in any file."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

FOLDERS = ("libhspv", "include", "platform-glue")
COMMENT_OR_LITERAL = r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""
# These rely on clang-format, which indents all that is inside a definition.
C_DEFINITIONS = [
    r"^#define (\w+)(?:.*\\\n)*.*",
    r"^(?:\w.*?)??\b(?!__attribute__)(\w+)\([^;{}#]*\)\n\{\n(?s:.*?)^\}",
    r"^(?:[\w}].*?)?\b(\w+)(?:\[.*\])? =\s[^;]*;",
]
# A label's code runs to the next label that is not local.
ASSEMBLY_DEFINITIONS = [r"^([A-Za-z_]\w*):(?s:.*?)(?=^[A-Za-z_]\w*:|\Z)",
                        r"^\.macro (\w+)(?s:.*?)^\.endm"]


@dataclass(frozen=True)
class Place:
    """A range of characters in a file, and the name of the definition around it."""

    name: str
    file: Path
    start: int
    end: int


@dataclass(frozen=True)
class Definition:
    name: str
    file: Path
    start: int
    code: str = field(repr=False)

    def find(self, text: str) -> Iterator[Place]:
        """White space and comments do not count, so that reformatting breaks nothing."""
        tokens = re.findall(r"\w+|\S", text)
        if all(token in self.code for token in tokens):
            for found in re.finditer(r"\s*".join(map(re.escape, tokens)), self.code):
                yield Place(self.name, self.file, self.start + found.start(),
                            self.start + found.end())


def without_comments(code: str) -> str:
    """Every other character keeps its offset."""
    return re.sub(COMMENT_OR_LITERAL, lambda found: " " * len(found[0]) if found[0][0] == "/"
                  else found[0], code, flags=re.DOTALL)


def definitions(root: Path) -> list[Definition]:
    found = []
    for file in sorted(file for folder in FOLDERS for file in (root / folder).rglob("*.[chS]")):
        code = without_comments(file.read_text())
        for pattern in ASSEMBLY_DEFINITIONS if file.suffix == ".S" else C_DEFINITIONS:
            found += [Definition(match[1], file.relative_to(root), match.start(), match[0])
                      for match in re.finditer(pattern, code, re.MULTILINE)]
    return found
