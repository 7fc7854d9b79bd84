# SPDX-License-Identifier: BSD-2-Clause
"""Reads from DWARF the signatures of functions, and the types of what can point to one."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path

ENTRY = re.compile(r"^ <(\d+)><(\w+)>: Abbrev Number: \d+ \(DW_TAG_(\w+)\)\n((?:   .*\n)*)", re.M)
ATTRIBUTE = re.compile(r"DW_AT_(name|comp_dir|type|abstract_origin|specification|low_pc) *: "
                       r"(?:.*\):? )?<?([^>\n]*)")
QUALIFIERS = {"typedef", "const_type", "volatile_type", "restrict_type", "atomic_type"}
INDIRECTIONS = QUALIFIERS | {"pointer_type", "array_type"}
RECORDS = {"structure_type", "union_type"}


@dataclass
class Entry:
    tag: str
    attributes: dict[str, str]
    children: list["Entry"] = field(default_factory=list)


class Unit:
    """What each identifier of a compilation unit may be. Scopes are not told apart."""

    def __init__(self) -> None:
        # The structures that a variable, member or function's result is or leads to.
        self.structures: dict[str, set[str]] = defaultdict(set)
        # The signatures of pointers to functions, by name and then by the structure that has such
        # a member. That of a variable or a parameter is "".
        self.pointers: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))


class Types:
    def __init__(self, dump: str):
        """`dump` is what readelf prints of .debug_info."""
        self.whole = Unit()  # All units as one, for code in a header.
        self.units: dict[Path, Unit] = {}
        self.unit_at: dict[int, Unit] = {}  # These two are by a function's address.
        self.signature_at: dict[int, str] = {}
        self._entries: dict[int, Entry] = {}
        parents: list[Entry] = []
        for depth, offset, tag, text in ENTRY.findall(dump):
            entry = self._entries[int(offset, 16)] = Entry(tag, dict(ATTRIBUTE.findall(text)))
            parents[int(depth):] = [entry]
            if len(parents) > 1:
                parents[-2].children.append(entry)
        for entry in self._entries.values():
            if entry.tag == "compile_unit":
                path = Path(entry.attributes.get("comp_dir", ""), entry.attributes.get("name", ""))
                self._read(entry, self.units.setdefault(Path(os.path.normpath(path)), Unit()))

    def _follow(self, entry: Entry, attribute: str) -> Entry | None:
        offset = entry.attributes.get(attribute)
        return self._entries[int(offset, 16)] if offset else None

    def _type(self, entry: Entry, through: set[str]) -> Entry | None:
        found = self._follow(entry, "type")
        return self._type(found, through) if found and found.tag in through else found

    @staticmethod
    def _name(record: Entry) -> str:
        return record.attributes.get("name") or " ".join(
            member.attributes.get("name", "?") for member in record.children)

    def _signature(self, function: Entry) -> str:
        def word(entry: Entry) -> str:
            found = self._type(entry, QUALIFIERS)
            if not found:
                return "void"
            # C lets an enumeration stand for its integer type.
            if found.tag in ("pointer_type", "enumeration_type"):
                return word(found) + "*" * (found.tag == "pointer_type")
            return "function" if found.tag == "subroutine_type" else self._name(found)

        function = self._follow(function, "abstract_origin") or function
        return ", ".join(map(word, [function, *(child for child in function.children
                                                if child.tag == "formal_parameter")]))

    def _read(self, parent: Entry, unit: Unit) -> None:
        for entry in parent.children:
            self._read(entry, unit)
            if entry.tag == "subprogram" and "low_pc" in entry.attributes:
                address = int(entry.attributes["low_pc"], 16)
                self.unit_at[address], self.signature_at[address] = unit, self._signature(entry)
            name, found = entry.attributes.get("name"), self._type(entry, INDIRECTIONS)
            if not name or not found or entry.tag in QUALIFIERS:
                continue
            for scope in unit, self.whole:
                if found.tag in RECORDS:
                    scope.structures[name].add(self._name(found))
                elif found.tag == "subroutine_type":
                    owner = self._name(parent) if entry.tag == "member" else ""
                    scope.pointers[name][owner].add(self._signature(found))
