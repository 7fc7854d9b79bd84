# SPDX-License-Identifier: BSD-2-Clause
"""Describes an interface as lines of text, so that a later release can be checked line by line."""

import json
import re
import subprocess
from pathlib import Path
from typing import Any, Iterator

from harness.tool import Tool

CLANG = ["clang", "--target=riscv64-unknown-elf", "-std=c11", "-ffreestanding", "-xc", "-"]
# A name that ends in an underscore is internal, and the version is meant to change.
PUBLIC = re.compile(r"(?!HSPV_VERSION_)(hspv|HSPV)_\w*[^_]")

# A line with {} for a number, and the constant expression that gives it. Without one, the line
# is complete.
Fact = tuple[str, str | None]


def _clang(include: Path, source: str, *flags: str) -> str:
    return subprocess.check_output([*CLANG, f"-I{include}", *flags], input=source, text=True)


def _type(node: Any) -> str:
    return re.sub(r"\b_Bool\b", "bool", node["type"]["qualType"])


def _declarations(parent: Any) -> Iterator[Fact]:
    for node in parent.get("inner", []):
        kind, name = node["kind"], node.get("name", "")
        if kind == "EnumDecl":
            yield from _declarations(node)
        if not PUBLIC.fullmatch(name):
            continue
        if kind in ("EnumDecl", "RecordDecl"):
            yield f"{node.get('tagUsed', 'enum')} {name}", None
        if kind == "RecordDecl":
            # The position shows a member that was put in padding, which moves no offset but
            # breaks an initialiser without designators.
            members = [each for each in node.get("inner", []) if each["kind"] == "FieldDecl"]
            for position, member in enumerate(members):
                yield (f"{name}.{member['name']}: member {position} at {{}}, {_type(member)}",
                       f"__builtin_offsetof({node['tagUsed']} {name}, {member['name']})")
            yield from _declarations(node)
        elif kind == "EnumConstantDecl":
            yield f"{name} = {{}}", name
        elif kind in ("FunctionDecl", "VarDecl", "TypedefDecl"):
            yield f"{kind.removesuffix('Decl').lower()} {name}: {_type(node)}", None


def _macros(definitions: str) -> Iterator[Fact]:
    for name, parameters, body in sorted(re.findall(r"^#define (\w+)(\S*) (.+)", definitions,
                                                    re.MULTILINE)):
        if not PUBLIC.fullmatch(name):
            continue
        if parameters or body.startswith('"'):
            yield f"#define {name}", None
        else:
            yield f"#define {name} {{}}", name


def describe_header(include: Path, header: str) -> list[str]:
    """Everything that an RV64 program gets by including this one header of `include`/hspv."""
    source = f"#include <hspv/{header}>\n"
    syntax = json.loads(_clang(include, source, "-fsyntax-only", "-Xclang", "-ast-dump=json"))
    facts = [*_declarations(syntax), *_macros(_clang(include, source, "-E", "-dM"))]
    constants = "".join(f"const long long fact{index} = {expression};\n"
                        for index, (_, expression) in enumerate(facts) if expression)
    values = dict(re.findall(r"^@fact(\d+) = .* i64 (-?\d+)",
                             _clang(include, source + constants, "-S", "-emit-llvm", "-o-"),
                             re.MULTILINE))
    included = set(re.findall(r"/hspv/(\w+\.h)", _clang(include, source, "-M"))) - {header}
    lines = [line.format(values[str(index)]) if expression else line
             for index, (line, expression) in enumerate(facts)]
    return [*(f"#include <hspv/{name}>" for name in sorted(included)), *dict.fromkeys(lines)]


def describe_tool(hspv: Tool) -> list[str]:
    """A line for each option of each command, from the tool's help."""
    commands = re.findall(r"^  ([a-z]+)  ", hspv.output("--help").decode(), re.MULTILINE)
    return [f"{command} {option}" for command in commands
            for options in re.findall(r"^ +((?:-\w, )?--[\w-]+)",
                                      hspv.output(command, "--help").decode(), re.MULTILINE)
            for option in options.split(", ")]
