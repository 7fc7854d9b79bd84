# SPDX-License-Identifier: BSD-2-Clause
"""
Completes the call graph with the calls through pointers.

The ELF file says which routines make such calls, which have their address taken, and the type of
each. The sources say which member or variable each call goes through, and what is assigned to it,
in a table or at run time. A call may reach each function of its signature that is ever assigned to
that member of that structure, directly or by way of others. A function that is passed as an
argument or returned may be in any variable. A call through no member or variable, or a function
that is cast to another signature, is an error.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import Unknown
from .code import Code, Routine
from .dwarf import Types, Unit
from .text import arguments_of, code_of, function_at, macros_of, statement_at, text_of

# A member as its structure and name, or a variable as "" and its name.
Slot = tuple[str, str]
PASSED: Slot = ("", "")
# OpenSBI's pointers to assembly. The first starts a new stack, and the second uses none.
TO_ASSEMBLY = ("jump_warmboot", "hartid_to_scratch")

# An identifier. If it is a member, the identifier before it tells of which structure.
NAME = (r"(?:(?:\b(?P<receiver>\w+)(?:\[[^][]*\]|\([^()]*\))*\s*)?(?P<member>->|\.)\s*)?"
        r"\b(?P<name>[A-Za-z_]\w*)\b")
INDEX = r"(?:\[(?:[^][]|\[[^][]*\])*\])*"
CALL = re.compile(NAME + INDEX + r"\)?\s*\(")
TARGET = re.compile(NAME + INDEX + r"\s*=(?!=)")
VALUE = re.compile(r"(?<!struct )" + NAME + r"(?!\s*(?:\(|->|\.|=[^=]))")
# A phrase that tests a pointer passes it nowhere.
CONDITION = re.compile(r"\b(if|while)\s*\((?:[^()]|\([^()]*\))*$")


def slots_of(found: re.Match[str], unit: Unit, within: Iterable[str] = ()) -> set[Slot]:
    """The pointers to functions that a NAME may be. `within` are a designator's structures."""
    owners = set(unit.pointers.get(found["name"], ()))
    if found["member"]:
        likely = unit.structures.get(found["receiver"], ()) if found["receiver"] else within
        owners = owners.intersection(likely) or owners - {""}
    else:
        owners &= {""}
    return {(owner, found["name"]) for owner in owners}


def phrases_of(file: Path, unit: Unit) -> Iterator[tuple[str, set[Slot], set[Slot]]]:
    """The text between commas, semicolons and braces, in two parts if it is an assignment.

    Each part comes with the pointers that it is assigned to, and those that it may initialize by
    its position.
    """
    levels: list[tuple[set[str], set[Slot]]] = [(set(), set())]  # One for each open brace.
    for phrase, end in re.findall(r"([^;,{}]*)([;,{}])", "\n".join(code_of(file))):
        structures, listed = levels[-1]
        target = TARGET.search(phrase)
        assigned = slots_of(target, unit, structures) if target else set()
        yield phrase[:target.start()] if target else phrase, set(), listed
        if target:
            yield phrase[target.end():], assigned, listed
        if end == "}" and len(levels) > 1:
            levels.pop()
        elif end == "{":
            if literal := re.search(r"\(struct (\w+)\)\s*$", phrase):
                structures = {literal[1]}
            elif target:
                structures = unit.structures.get(target["name"], set())
            levels.append((structures, assigned or {
                (owner, name) for name, owners in unit.pointers.items()
                for owner in structures.intersection(owners)}))


class Pointers:
    """The functions that each member or variable may hold."""

    def __init__(self, code: Code):
        self._types = Types(code.run("readelf", "-W", "--debug-dump=info"))
        self._holds: dict[Slot, set[Routine]] = defaultdict(set)
        self._copied_from: dict[Slot, set[Slot]] = defaultdict(set)
        self._taken = {routine: {file for _, (file, _) in routine.rows}
                       for routine in code.routines if routine.address_taken and routine.is_c}
        self._macros = {name: text_of(file, lines) for file in code.files
                        for name, lines in macros_of(file)}
        for file in code.files:
            self._read(file)
        for routine in set(self._taken).difference(*self._holds.values()):
            raise Unknown(f"no source says where the address of {routine.name} goes")

    def _fits(self, routine: Routine, slots: set[Slot], unit: Unit) -> bool:
        signature = self._types.signature_at.get(routine.start)
        return not signature or any(signature in unit.pointers.get(name, {}).get(owner, ())
                                    for owner, name in slots)

    def _read(self, file: Path) -> None:
        unit = self._types.units.get(file, self._types.whole)
        visible = defaultdict(set)
        for routine, files in self._taken.items():
            if not routine.is_static or file in files:
                visible[routine.name].add(routine)
        for phrase, assigned, listed in phrases_of(file, unit):
            for value in VALUE.finditer(phrase):
                slots = assigned or listed or {PASSED}
                for routine in () if value["member"] else visible.get(value["name"], ()):
                    fitting = {slot for slot in slots if self._fits(routine, {slot}, unit)}
                    if assigned and not fitting:
                        raise Unknown(f"{file} casts {routine.name} to another signature")
                    for slot in fitting or {PASSED}:
                        self._holds[slot].add(routine)
                is_passed = (re.match(INDEX + r"\s*(\)|$)", phrase[value.end():])
                             and not CONDITION.search(phrase[:value.start()]))
                if assigned or is_passed:
                    for slot in slots:
                        self._copied_from[slot] |= slots_of(value, unit)

    def _held_by(self, slots: set[Slot]) -> set[Routine]:
        """A function keeps its signature, so it goes only from a slot to one that it fits."""
        pointers = self._types.whole.pointers
        signatures = set().union(*(pointers[name][owner] for owner, name in slots))
        found, new = set(), slots
        while new:
            found |= new
            sources = {(owner, name) for slot in new for owner, name in self._copied_from[slot]
                       if signatures & pointers[name][owner]}
            if any(not owner for owner, _ in new):
                sources.add(PASSED)
            new = sources - found
        return set().union(*(self._holds[slot] for slot in found))

    def _expanded(self, text: str, done: frozenset[str] = frozenset()) -> str:
        """With the body of each macro that it uses, as one may call a member that it is given."""
        for use in re.finditer(r"\b(\w+)\(", text):
            if use[1] in self._macros and use[1] not in done:
                parameters, _, body = self._macros[use[1]].partition("(")[2].partition(")")
                for name, argument in zip(parameters.split(","), arguments_of(text[use.end():])):
                    body = argument.join(re.split(rf"\b{re.escape(name.strip())}\b", body))
                text += ";" + self._expanded(body, done | {use[1]})
        return text

    def calls_in(self, text: str, caller: Routine) -> list[set[Routine]]:
        """For each call through a pointer in `text`, the functions that it may reach."""
        unit = self._types.unit_at.get(caller.start, self._types.whole)
        calls: list[set[Routine]] = []
        for call in CALL.finditer(self._expanded(text)):
            if call["name"] in TO_ASSEMBLY:
                calls.append(set())
            elif slots := slots_of(call, unit):
                possible = {routine for routine in self._taken if self._fits(routine, slots, unit)}
                held = possible & self._held_by(slots)
                # A variable with no known value may have one that was computed.
                calls.append(held if held or call["member"] else possible)
        return calls


def load(elf: Path, cross_compile: str) -> Code:
    code = Code(elf, cross_compile)
    pointers = Pointers(code)
    for routine in code.routines:
        for call in routine.pointer_calls:
            places = [place for address, place in routine.rows if address <= call]
            if not places or not pointers.calls_in(statement_at(*places[-1]), routine):
                raise Unknown(f"{routine.name} calls a pointer of unknown name, at {call:#x}")
        # Of whole functions, as the compiler may merge two calls into one instruction.
        if routine.pointer_calls:
            for file, lines in sources_of([routine]):
                routine.calls.update(*pointers.calls_in(text_of(file, lines), routine))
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
