# SPDX-License-Identifier: BSD-2-Clause
"""Reads source files in the Linux style, which OpenSBI's and ours both have."""

import re
from functools import cache
from pathlib import Path

COMMENT_OR_LITERAL = r"""/\*.*?\*/|//[^\n]*|"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])'"""


@cache
def code_of(file: Path) -> list[str]:
    """The file's lines, from index 1, without comments and with empty literals."""
    def blank(match: re.Match[str]) -> str:
        return ("" if match[0][0] == "/" else '""') + "\n" * match[0].count("\n")

    text = re.sub(COMMENT_OR_LITERAL, blank, file.read_text(errors="replace"), flags=re.S)
    return [""] + [line.rstrip() for line in text.split("\n")]


@cache
def functions_of(file: Path) -> list[range]:
    """The lines of each function, from its return type to its closing brace."""
    functions, first, inside = [], 1, False
    for number, line in enumerate(code_of(file)):
        if line == "{":
            inside = True
        elif inside and line == "}":
            functions.append(range(first, number + 1))
            inside = False
        if not inside and (not line or line[0] == "#" or line[-1] in ";}"):
            first = number + 1
    return functions


@cache
def function_at(file: Path, line: int) -> range:
    """The function around a line. One that a macro defines has just that line."""
    return next((lines for lines in functions_of(file) if line in lines), range(line, line + 1))


def text_of(file: Path, lines: range) -> str:
    return "\n".join(code_of(file)[lines.start:lines.stop])


def macros_of(file: Path) -> list[tuple[str, range]]:
    """The name and the lines of each macro with arguments."""
    lines, macros = code_of(file), []
    for first, line in enumerate(lines):
        if match := re.match(r"#define (\w+)\(", line):
            last = next(n for n in range(first, len(lines)) if not lines[n].endswith("\\"))
            macros.append((match[1], range(first, last + 1)))
    return macros


def statement_at(file: Path, line: int) -> str:
    """From a line to the next semicolon."""
    return "\n".join(code_of(file)[line:]).partition(";")[0]


def arguments_of(text: str) -> list[str]:
    """`text` follows the opening parenthesis of a call."""
    arguments, depth = [""], 0
    for character in text:
        depth += (character in "({") - (character in ")}")
        if depth < 0:
            break
        if character == "," and not depth:
            arguments.append("")
        else:
            arguments[-1] += character
    return [argument.strip() for argument in arguments]
