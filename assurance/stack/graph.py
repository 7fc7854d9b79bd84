# SPDX-License-Identifier: BSD-2-Clause
"""
Completes the call graph with the calls through pointers.

The ELF file says which routines make such calls, and which have their address taken. The sources
say by which name each pointer is called, and to which names each address is assigned. A call
through a name may reach every function that is ever assigned to a member or variable of that name,
of whatever structure, and that takes as many arguments. A call without a name, or an address that
goes elsewhere, is an error.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from . import Unknown
from .code import Code, Routine
from .text import code_of, function_at, text_of

# Files that pass functions as arguments or list them by position, and the names that call those.
PASSED = {
    "domains.c": ["line"],
    "plan.c": ["stages"],
    "fdt_domain.c": ["fn"],
    "sbi_illegal_insn.c": ["illegal_insn_table"],
    "sbi_irqchip.c": ["ext_irqfn"],
    "sbi_tlb.c": ["fptr"],
    "sbi_trap_ldst.c": ["emu"],
}
# Other pointers that are not called as members. The first goes to assembly that starts a new stack.
VARIABLES = ["jump_warmboot", "get_time_val", "delay_fn"]

MEMBER_CALL = r"(?:->|\.)\s*(\w+)\)?\s*\("
MACRO_CALL = r"sse_event_invoke_cb\(\w+, (\w+)"
VARIABLE_CALL = rf"\b({'|'.join(sum(PASSED.values(), VARIABLES))})(?:\[[^;]*\])?\)?\s*\("
# An identifier that is used as a value.
VALUE = r"(->|\.|struct\s+)?\b([A-Za-z_]\w*)\b(?!\s*(?:\(|->|\.|=[^=]))"
# An expression with any of these, unless it makes a choice, copies no pointer to a function.
ARITHMETIC = r"^[^?]*(?:[+/%|^<]|-(?!>)|>>|\w\()[^?]*$"


def count_arguments(text: str) -> int | None:
    """`text` follows the opening parenthesis. None if the list does not end there."""
    depth, commas = 0, 0
    for index, character in enumerate(text):
        depth += (character in "({") - (character in ")}")
        commas += character == "," and depth == 0
        if depth < 0:
            return commas + (text[:index].strip() not in ("", "void"))
    return None


def calls_in(text: str) -> set[tuple[str, int | None]]:
    """The name of each pointer that is called, and the number of arguments if that is known."""
    return {(match[1], None if call == MACRO_CALL else count_arguments(text[match.end():]))
            for call in (MEMBER_CALL, MACRO_CALL, VARIABLE_CALL)
            for match in re.finditer(call, text)}


@cache
def count_parameters(routine: Routine) -> int | None:
    for file, lines in sources_of([routine]):
        heading = text_of(file, lines).partition("\n{")[0]
        if len(lines) > 1 and (match := re.search(rf"\b{re.escape(routine.name)}\(", heading)):
            return count_arguments(heading[match.end():])
    return None


class Pointers:
    """The functions that a pointer of each name may hold."""

    def __init__(self, code: Code):
        self._holds: dict[str, set[Routine]] = defaultdict(set)
        self._copied_from: dict[str, set[str]] = defaultdict(set)
        self._taken = {routine: {file for _, (file, _) in routine.rows}
                       for routine in code.routines if routine.address_taken and routine.is_c}
        for file in code.files:
            self._read(file)
        for routine in set(self._taken).difference(*self._holds.values()):
            raise Unknown(f"no source says where the address of {routine.name} goes")

    def _read(self, file: Path) -> None:
        visible = defaultdict(set)
        for routine, files in self._taken.items():
            if not routine.is_static or file in files:
                visible[routine.name].add(routine)
        for phrase in re.split(r"[;,{}]", "\n".join(code_of(file))):
            assignment = re.search(r"(\w+)\s*=(?!=)", phrase)
            for match in re.finditer(VALUE, phrase):
                functions = set() if match[1] else visible.get(match[2], set())
                if assignment and match.start() >= assignment.end():
                    self._holds[assignment[1]] |= functions
                    if not re.search(ARITHMETIC, phrase[assignment.end():]):
                        self._copied_from[assignment[1]].add(match[2])
                elif functions and file.name not in PASSED:
                    raise Unknown(f"{file} passes {match[2]} on; add it to PASSED")
                elif functions:
                    for name in PASSED[file.name]:
                        self._holds[name] |= functions

    def held_by(self, names: set[str]) -> set[Routine]:
        while more := set().union(*(self._copied_from[name] for name in names)) - names:
            names = names | more
        return set().union(*(self._holds[name] for name in names))


def load(elf: Path, cross_compile: str) -> Code:
    code = Code(elf, cross_compile)
    pointers = Pointers(code)
    for routine in code.routines:
        for call in routine.pointer_calls:
            places = [place for address, place in routine.rows if address <= call]
            if not places or not calls_in(code_of(places[-1][0])[places[-1][1]]):
                raise Unknown(f"{routine.name} calls a pointer of unknown name, at {call:#x}")
        # Of whole functions, as the compiler may merge two calls into one instruction.
        if routine.pointer_calls:
            for file, lines in sources_of([routine]):
                for name, count in calls_in(text_of(file, lines)):
                    routine.calls |= {callee for callee in pointers.held_by({name})
                                      if count is None or count_parameters(callee) in (count, None)}
    return code


def sources_of(routines: Iterable[Routine]) -> set[tuple[Path, range]]:
    """The source functions that make up the routines, inlined ones too."""
    return {(file, function_at(file, line))
            for routine in routines for _, (file, line) in routine.rows}


def reachable(roots: set[Routine], without: set[Routine]) -> set[Routine]:
    found, new = set(), roots
    while new:
        found |= new
        new = set().union(*(routine.calls for routine in new)) - found - without
    return found
