# SPDX-License-Identifier: BSD-2-Clause
"""Checks the library's includes, feature switches and list of modules.

Usage: python3 -m layers.rules PROJECT
"""

import graphlib
import posixpath
import re
import sys
from collections.abc import Iterator
from pathlib import Path

# The text of each file, by its path from the project's root.
Files = dict[str, str]

# The other top folders of libhspv/ that each may include.
USES: dict[str, set[str]] = {
    "freestanding": set(),
    "base": set(),
    "model": {"base"},
    "core": {"base", "model"},
    "planner": {"base", "model"},
    "sealed": {"base", "model", "planner"},
    "drivers": {"base", "model", "core", "planner", "sealed"},
    "features": {"base", "model", "core", "planner", "sealed", "drivers"},
    "soc": {"base", "model", "drivers"},
    "builtin": {"base", "model", "core", "planner", "sealed"},
}
MODULE_LAYERS = ("drivers", "features")
LIST = "builtin/list.h"
HALVES = {"BOTH": ("plan", "module"), "PLAN": ("plan",), "RUN": ("module",)}
MOST_FILES_WITH_SWITCHES = 6

COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|/\*.*?\*/|//[^\n]*', re.DOTALL)
INCLUDE = re.compile(r'^\s*#\s*include\s*([<"])(.+?)[>"]', re.MULTILINE)
SWITCH = re.compile(r"HSPV_WITH_|\bWITH\(")
TABLE = re.compile(r"^const\s+struct\s+(\w+)\s+(\w+)\s*=", re.MULTILINE)


def read(project: Path) -> Files:
    return {path.relative_to(project).as_posix(): path.read_text(errors="replace")
            for folder in ("include", "libhspv", "platform-glue")
            for path in sorted((project / folder).rglob("*")) if path.is_file()}


def code(path: str, text: str) -> str:
    """Without the comments, if it is C or assembly."""
    if not path.endswith((".c", ".h", ".S")):
        return text
    return COMMENT.sub(lambda match: match[1] or " ", text)


def layer(path: str) -> str:
    return path.split("/")[0]


def includes(library: Files) -> Iterator[tuple[str, str]]:
    """Each file, with each of the library's own that the compiler would find for it."""
    for path, text in library.items():
        for quote, name in INCLUDE.findall(text):
            folders = [posixpath.dirname(path), ""] if quote == '"' else [""]
            places = [posixpath.normpath(posixpath.join(folder, name)) for folder in folders]
            yield from [(path, place) for place in places if place in library][:1]


def check_order(library: Files) -> Iterator[str]:
    for path in library:
        if layer(path) not in USES:
            yield f"{path} is in no layer"
    for path, header in includes(library):
        if layer(header) not in {layer(path)} | USES.get(layer(path), set()):
            yield f"{path} includes {header}, but {layer(path)}/ may not use {layer(header)}/"


def check_cycles(library: Files) -> Iterator[str]:
    sorter: graphlib.TopologicalSorter[str] = graphlib.TopologicalSorter()
    for path, header in includes(library):
        if posixpath.dirname(path) != posixpath.dirname(header):
            sorter.add(posixpath.dirname(header), posixpath.dirname(path))
    try:
        sorter.prepare()
    except graphlib.CycleError as error:
        yield "these folders include each other: " + " -> ".join(error.args[1])


def is_planning(path: str) -> bool:
    return layer(path) in ("planner", "soc") or posixpath.basename(path).startswith("plan")


def check_halves(library: Files) -> Iterator[str]:
    for path, header in includes(library):
        if is_planning(header) and not is_planning(path):
            yield f"{path} is run-time code, and includes the planning header {header}"


def check_list(library: Files) -> Iterator[str]:
    """A half that is missing from the list would be left out of the firmware in silence."""
    tables = {name: (kind, path) for path, text in library.items()
              for kind, name in TABLE.findall(text)}
    listed = {f"hspv_{name}_{half}"
              for name, halves in re.findall(r"\bX\((\w+),\s*(\w+),", library[LIST])
              for half in HALVES[halves]}
    listed |= {f"hspv_soc_{name}" for name in re.findall(r"\bHSPV_SOC\((\w+)\)", library[LIST])}
    for name in sorted(listed - set(tables)):
        yield f"{LIST} names {name}, which no file defines"
    for name, (kind, path) in tables.items():
        if kind in ("hspv_plan_ops", "hspv_module_ops", "hspv_soc") and name not in listed:
            yield f"{path} defines {name}, which {LIST} does not name"

    of_socs = {name for path, text in library.items() if layer(path) == "soc"
               for name in re.findall(r"&(\w+)", text)}
    named = {posixpath.dirname(tables[name][1]) for name in (listed | of_socs) & set(tables)}
    for folder in sorted({posixpath.dirname(path) for path in library} - named):
        if layer(folder) in MODULE_LAYERS:
            yield f"neither {LIST} nor a SoC's table names anything in {folder}/"


def check_switches(files: Files) -> Iterator[str]:
    found = [path for path, text in files.items() if SWITCH.search(text)]
    if len(found) > MOST_FILES_WITH_SWITCHES:
        yield f"feature switches stand in more than {MOST_FILES_WITH_SWITCHES} files: {found}"


def problems(files: Files) -> list[str]:
    files = {path: code(path, text) for path, text in files.items()}
    library = {path.removeprefix("libhspv/"): text for path, text in files.items()
               if layer(path) == "libhspv"}
    return [*check_order(library), *check_cycles(library), *check_halves(library),
            *check_list(library), *check_switches(files)]


if __name__ == "__main__":
    sys.exit("\n".join(problems(read(Path(sys.argv[1])))) or None)
