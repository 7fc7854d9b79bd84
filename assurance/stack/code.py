# SPDX-License-Identifier: BSD-2-Clause
"""Reads a firmware's routines from its ELF file: frames, calls, and the lines they came from."""

import bisect
import os
import re
import subprocess
from dataclasses import dataclass, field
from pathlib import Path

from . import Unknown

Place = tuple[Path, int]

# Assembly that starts a stack, or gives the guest's back. None of it is called with one in use.
SETS_SP = {"_bss_zero", "_start_warm", "_reset_regs", "_trap_handler", "_trap_handler_hyp",
           "glue_trap_entry", "glue_machine_entry", "glue_complete_frame",
           "glue_console_try"}  # This one only returns to its own frame, after a trap.
STORES = {"sb", "sh", "sw", "sd"}


@dataclass(eq=False)
class Routine:
    """The code from one symbol to the next."""

    name: str
    start: int
    instructions: list[tuple[int, str, str]] = field(default_factory=list, repr=False)
    frame: int = 0
    calls: set["Routine"] = field(default_factory=set, repr=False)
    pointer_calls: list[int] = field(default_factory=list)  # Their addresses.
    rows: list[tuple[int, Place]] = field(default_factory=list, repr=False)
    is_c: bool = False
    is_static: bool = False
    address_taken: bool = False


class Code:
    def __init__(self, elf: Path, cross_compile: str):
        self.elf, self.cross_compile = elf, cross_compile
        self.routines: list[Routine] = []
        self.files: set[Path] = set()
        self._disassemble()
        self._starts = [routine.start for routine in self.routines]
        self._read_lines()
        for routine, following in zip(self.routines, self.routines[1:] + [None]):
            self._read_frame(routine)
            self._read_calls(routine, following)
            self._read_addresses(routine)
        for address in re.findall(r"R_RISCV_RELATIVE +(\w+)", self.run("readelf", "-rW")):
            self._take_address(int(address, 16))
        # With -msave-restore, a shared prologue makes the first part of its caller's frame.
        for routine in self.routines:
            prologues = {r for r in routine.calls if r.name.startswith("__riscv_save_")}
            routine.frame += max((prologue.frame for prologue in prologues), default=0)

    def named(self, pattern: str) -> set[Routine]:
        return {routine for routine in self.routines if re.fullmatch(pattern, routine.name)}

    def run(self, tool: str, *options: str) -> str:
        return subprocess.check_output([self.cross_compile + tool, *options, self.elf], text=True,
                                       env={**os.environ, "LC_ALL": "C"})

    def _at(self, address: int) -> Routine:
        return self.routines[bisect.bisect(self._starts, address) - 1]

    def _take_address(self, address: int) -> None:
        if self._at(address).start == address:
            self._at(address).address_taken = True

    def _disassemble(self) -> None:
        # The linker makes hidden symbols local too, and lists them after a file with no name.
        parts = re.split(r" FILE +LOCAL +DEFAULT +ABS *\n", self.run("readelf", "-sW"), maxsplit=1)
        functions = {int(start, 16): (int(size, 0), binding == "LOCAL" and part is parts[0])
                     for part in parts for start, size, binding in
                     re.findall(r": (\w+) +([1-9]\d*|0x\w+) FUNC +(\w+)", part)}
        end = 0  # Of the function being read. Assembly has no size.
        for line in self.run("objdump", "-d", "--no-show-raw-insn").splitlines():
            if match := re.fullmatch(r" *(\w+):\t(\S+)\t?(.*)", line):
                # Releases of binutils differ in this.
                operation = "add" if match[2] == "addi" else match[2]
                address = int(match[1], 16)
                if self.routines[-1].is_c and address >= end:
                    self.routines.append(Routine(f"after {self.routines[-1].name}", end))
                self.routines[-1].instructions.append((address, operation, match[3]))
            elif (match := re.fullmatch(r"(\w+) <(.+)>:", line)) and int(match[1], 16) >= end:
                start = int(match[1], 16)
                size, is_static = functions.get(start, (0, False))
                end = start + size
                self.routines.append(Routine(match[2], start, is_c=size > 0, is_static=is_static))

    def _read_lines(self) -> None:
        """Runs DWARF 5's line programs, which also name inlined code that left no instruction."""
        entry = r"^  \d+\t(?:(?:\(\w+\)\s)?(\d+)\s+)?(?:\(.*\): )?(.+)$"
        end = self.routines[-1].instructions[-1][0]
        for unit in self.run("readelf", "-W", "--debug-dump=rawline").split("  Offset: ")[1:]:
            tables, _, program = unit.partition("Line Number Statements")
            if not re.search(r"DWARF Version: +5", tables):
                raise Unknown(f"{self.elf} has line tables that are not DWARF 5")
            entries = re.findall(entry, tables, re.M)
            folders = [name for folder, name in entries if not folder]
            files = [Path(os.path.normpath(Path(folders[0], folders[int(folder)], name)))
                     for folder, name in entries if folder]
            self.files.update(file for file in files if file.suffix in (".c", ".h"))
            for sequence in program.split("End of Sequence"):
                file, line, address, first = 1, 1, 0, None
                for step in sequence.splitlines():
                    if match := re.search(r"(?:Address|PC) .*?to (0x\w+|0)", step):
                        address = int(match[1], 16)
                        first = address if first is None else first
                    if match := re.search(r"Line by \S+ to (\d+)", step):
                        line = int(match[1])
                    elif match := re.search(r"File Name to entry (\d+)", step):
                        file = int(match[1])
                    # The linker leaves what it has discarded at address 0.
                    if first and address <= end and ("Copy" in step or "Special" in step):
                        self._at(address).rows.append((address, (files[file], line)))

    @staticmethod
    def _read_frame(routine: Routine) -> None:
        """Adds up every step down of sp, whichever branch it is on."""
        t0 = None  # GCC puts a large step there.
        for address, operation, text in routine.instructions:
            operands = text.split(" ")[0].split(",")
            number = int(operands[-1]) if re.fullmatch(r"-?\d+", operands[-1]) else None
            if operation in STORES or operation.startswith("b"):
                continue
            if operands[0] == "t0":
                if operation == "lui":
                    t0 = upper(operands[1])
                elif operation == "add" and operands[1] == "t0" and t0 and number:
                    t0 += number
                else:
                    t0 = None
            elif operands[0] == "sp":
                step = t0 if operands[-1] == "t0" else number
                if operation == "add" and step and operands[1] == "sp":
                    routine.frame += max(-step, 0)
                elif operation == "add" and step and routine.name in SETS_SP:
                    routine.frame = max(routine.frame, -step)  # From the top of the stack.
                elif routine.name not in SETS_SP:
                    raise Unknown(f"{routine.name} has a frame of unknown size, at {address:#x}")

    def _read_calls(self, routine: Routine, following: Routine | None) -> None:
        """A jump to another routine counts as a call."""
        for index, (address, operation, text) in enumerate(routine.instructions):
            match = re.search(r"(\w+) <.*>$", text)
            if match and operation[0] in "jb":
                callee = self._at(int(match[1], 16))
                if callee is not routine or operation == "jal":
                    routine.calls.add(callee)
            elif operation == "jalr" or operation == "jr" and not (
                    text == "t0" and not routine.is_c or is_switch(routine, index)):
                routine.pointer_calls.append(address)
        last = [operation for _, operation, _ in routine.instructions
                if operation not in ("nop", "unimp")][-1:]
        if following and not routine.is_c and not {"j", "jr", "ret", "mret"} & set(last):
            routine.calls.add(following)

    def _read_addresses(self, routine: Routine) -> None:
        pages = {}
        for address, operation, text in routine.instructions:
            operands = text.split(" ")[0].split(",")
            if operation == "auipc":
                pages[operands[0]] = address + upper(operands[1])
            elif operation in ("add", "mv") and operands[1] in pages:
                offset = operands[2] if operation == "add" else "0"
                if not offset[0].isalpha():
                    self._take_address(pages.pop(operands[1]) + int(offset))
            elif operation not in STORES and operation[0] != "b":
                pages.pop(operands[0], None)


def upper(immediate: str) -> int:
    return ((int(immediate, 16) ^ 0x80000) - 0x80000) << 12


def is_switch(routine: Routine, index: int) -> bool:
    """Whether a jump's target is a sum, as a switch's is. A pointer to a function is loaded."""
    target = routine.instructions[index][2]
    for _, operation, text in reversed(routine.instructions[:index]):
        if operation[0] in "jb" or operation == "ret":
            break
        if operation not in STORES and text.startswith(target + ","):
            return operation == "add" and bool(re.fullmatch(r"\w+,\w+,[a-z]\w+", text))
    return False
