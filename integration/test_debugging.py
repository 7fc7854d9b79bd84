# SPDX-License-Identifier: BSD-2-Clause
"""Why a guest is dead, and what its manager can read of it."""

import re
import struct
from collections import Counter

import pytest

from harness import sbi
from harness.board import KIB, PAGE, Range
from harness.build import Build, plain_build
from harness.control import Control
from harness.guests import FOREVER, ILLEGAL_INSTRUCTION, LOAD_FAULT, STORE_FAULT
from harness.paging import AddressSpace
from harness.paths import MAX, NO_SSTC, U54_ON_1_6
from harness.system import System, probe_partition

IMAGE = Range(0xA000_0000, 64 * KIB)
READ_MHARTID, RESERVED, HANG, NOP = 0xF140_2573, 0x4073, 0x6F, 0x13
SET_STVEC, EBREAK, LOAD = 0x1055_1073, 0x0010_0073, 0x0005_B583  # csrw stvec, a0; ld a1, 0(a1)
SET_S1, READ_TSELECT = 0x0070_0493, 0x7A00_2573  # li s1, 7
# lui t0, 0x2004; li t1, 6; li t2, 7; sd t1, 8(t0), which is hart 1's mtimecmp
SET_TIMER = 0x0200_42B7, 0x0060_0313, 0x0070_0393, 0x0062_B423
HINTS = "MACHINE_MODE", "STVEC_UNSET", "STVEC_BAD", "HANDLER_TRAPS"
CAUSES = {"illegal_instruction": ("EXCEPTIONS", 2), "fault_load": ("EXCEPTIONS", 5),
          "fault_store": ("EXCEPTIONS", 7), "supervisor_ecall": ("EXCEPTIONS", 9),
          "m_software": ("INTERRUPTS", 3), "m_timer": ("INTERRUPTS", 7)}
COUNT_TIMERS = (19, 0xFFFF, 4, 0xF_0005)  # A firmware counter, which forces OpenSBI's own entry.


def code(*words):
    return struct.pack(f"<{len(words)}I", *words)


def partitions(board, **changes):
    """The manager manages `probe`, and not `other`."""
    def single(name, index, ram, properties):
        return probe_partition(board, name=name, harts=[board.harts[index]], ram=ram, devices=[],
                               properties=properties)

    return [probe_partition(board, image=IMAGE, **changes),
            single("manager", 2, board.guest_ram[0], "hspv,manages = <&probe>;"),
            single("other", 3, board.rt_ram, "hspv,watchdog-ms = <600000>;")]


def hints(control):
    numbers = {name: control.number(f"HINT_{name}") for name in HINTS}
    return {name: control.item("HINT_PC", index=number) for name, number in numbers.items()
            if control.item("HINT", index=number)}


def stop(control):
    control.command("STOP")
    control.wait_for("HALTED")


def test_each_death_is_logged_once_and_shown_to_the_manager(board, build_dir):
    build = Build(build_dir)
    with System(board, build, partitions(board), interactive=False) as system:
        system.wait_for_guests()
        probe, _, boss, other = system.probes.values()
        control, entry, place = Control(boss, 0), probe.symbols["_start"], probe.scratch

        def check(expected, *lines):
            """Ends this start, which must have given just these hints and lines."""
            nonlocal seen
            system.wait_until(lambda: hints(control) == expected, f"the hints {expected}")
            stop(control)
            end = system.find(r"^\[hspv\] probe: halted", seen).end()
            assert re.findall(r"^\[hspv\] probe: ((?:M-mode|no usable).*)",
                              system.output[seen:end], re.MULTILINE) == list(lines)
            assert hints(control) == expected
            seen = end

        def start_anew():
            starts = probe.mailbox["starts"]
            control.command("START")
            probe.wait_for_start(starts + 1)
            assert not hints(control)

        def run(stvec, *words, address=0):
            """Sets stvec, and runs the words from place + 4 on."""
            probe.begin("op_fresh_call", stvec, address, probe.put(code(SET_STVEC, *words)))

        def m_mode(word, pc):
            return (f"M-mode instruction {word:#x} at pc {pc:#x}: an M-mode program needs "
                    "hspv,machine-mode")

        def no_handler(cause, pc, stvec, flaw):
            return f"no usable handler for exception {cause} at pc {pc:#x}: stvec {stvec:#x} {flaw}"

        seen, bad = 0, "is not executable, or not mapped"
        # A guest that only probes lives on, and so does one that nobody manages.
        for guest in probe, other:
            for operation in "op_mret", "op_read_mstatus":
                result = guest.call(operation, count=1100)
                assert (result.traps, result.cause) == (1100, ILLEGAL_INSTRUCTION)
        assert probe.access("lw", other.scratch, count=1100, stride=0).traps == 1100
        system.find(rf"^\[hspv\] other: {m_mode(0x3020_0073, other.symbols['op_mret'])}$")
        mret = probe.symbols["op_mret"]
        check({"MACHINE_MODE": mret}, m_mode(0x3020_0073, mret))

        start_anew()
        run(other.scratch, EBREAK)
        check({"STVEC_BAD": place + 4}, no_handler(3, place + 4, other.scratch, bad))

        start_anew()
        run(place + 8, EBREAK, NOP, LOAD, address=other.scratch)
        check({"HANDLER_TRAPS": place + 4},
              no_handler(3, place + 4, place + 8, "leads to code that traps itself"))

        # The page faults at an unmapped handler never reach the firmware. It sees the first trap
        # of these two, and finds the second only when it is asked where the guest is.
        start_anew()
        AddressSpace(probe, "sv39").activate()
        run(PAGE, LOAD, address=other.scratch)
        check({"STVEC_BAD": place + 4}, no_handler(LOAD_FAULT, place + 4, PAGE, bad))
        start_anew()
        AddressSpace(probe, "sv39").activate()
        run(PAGE, EBREAK)
        system.wait_until(lambda: control.command("NMI") or hints(control), "a look at the loop")
        check({"STVEC_BAD": PAGE}, no_handler(12, PAGE, PAGE, bad))

        control.load(code(READ_MHARTID, HANG))
        control.command("START")
        check({"MACHINE_MODE": entry, "STVEC_UNSET": entry}, m_mode(READ_MHARTID, entry))
        control.load(code(NOP, RESERVED))
        control.command("START")
        check({"STVEC_UNSET": entry + 4}, no_handler(2, entry + 4, entry, "is still the entry"))


@pytest.mark.parametrize("harts, plain", [(NO_SSTC, False), (MAX, False), (U54_ON_1_6, False),
                                          (NO_SSTC, True)], ids=["no-sstc", "max", "1.6", "plain"])
def test_a_manager_reads_lines_trap_counts_and_registers(harts, plain, build_dir):
    board, build = harts.board, plain_build(build_dir) if plain else harts.fast(build_dir)
    system = System(board, build, partitions(board), interactive=False, log_traps=True)
    for guest in system.probes.values():
        guest.mailbox["nap"] = board.timebase // 200
    with system:
        system.wait_for_guests()
        first, second, boss, other = system.probes.values()
        control = Control(boss, 0)
        first.start(second)
        for guest in other, first, boss:
            guest.print(f"hart {guest.hart}\033")
            guest.access("lw", board.firmware.base)
        for byte in b"> ":
            second.ecall(sbi.LEGACY_PUTCHAR, byte)
        second.ecall(sbi.LEGACY_GETCHAR)
        system.find(r"^\[probe\] > ")
        assert re.fullmatch(rf"\d+ hart {first.hart}\?\n\d+ > ", control.journal("CONSOLE"))
        assert re.fullmatch(r"\d+ probe: runs SHA-256 .*\n\d+ probe: denied load .*\n"
                            r"\d+ probe: its device tree .*\n", control.journal("LOG"))
        for reader, target in (boss, 2), (other, 0):
            address = Control(reader, target).address("ITEM")
            assert [reader.access(form, address).cause for form in ("sd", "ld")] == [
                STORE_FAULT, LOAD_FAULT]

        # Each fast path, a fault within one, and then OpenSBI's own entry.
        source = system.partitions[0].devices[0].source
        first.store(board.plic.priority(source), 1)
        first.ecall(sbi.REMOTE_FENCE_I, 1, second.hart)
        space = AddressSpace(first, "sv39")
        hidden = space.map(PAGE, first.symbols["op_sw"], flags=0xC9)  # Execute-only.
        priority = space.map(2 * PAGE, board.plic.priority(source))
        space.activate()
        assert not first.call("op_fresh_call", priority, 2, hidden).traps
        assert second.ecall(sbi.PMU_CONFIGURE, *COUNT_TIMERS).error == sbi.SUCCESS
        second.ecall(sbi.SET_TIMER, FOREVER)

        values = [0x5A5A_0000_0000_0000 + (number << 32) + number for number in range(32)]
        system.memory.write(first.symbols["registers"], struct.pack("<32Q", *values))
        tried = first.symbols["tried"]
        first.store(tried, HANG)
        first.begin("op_with_registers")

        def hangs():
            with system.debugger() as debugger:
                return debugger.pc(first.hart) == tried and {
                    name: debugger.csr(first.hart, name) for name in
                    ("stvec", "sepc", "scause", "stval", "sscratch", "sie", "satp")}

        csrs = system.wait_until(hangs, "the hart to hang")
        hanging = second.hang()
        assert not control.register(0, "MODE")
        stop(control)
        assert [control.item("REGISTER", 0, number) for number in range(1, 32)] == values[1:]
        assert {name: control.register(0, name.upper()) for name in csrs} == csrs
        assert [control.register(hart, "PC") for hart in (0, 1)] == [tried, hanging]
        assert control.register(1, "MODE") == control.number("MODE_S")
        assert control.item("REGISTER", 1, 4) == second.hart  # tp

        assert control["HARTS"] == 2
        ram = system.partitions[0].ram
        for index, guest in enumerate((first, second)):
            assert control.item("HART_ID", index) == guest.hart
            logged = Counter(trap.name for trap in system.traps.since(0, guest.hart)
                             if trap.enters_firmware
                             and (ram.base <= trap.epc < ram.end or trap.epc == hidden))
            counted = {name: control.item(kind, index, cause)
                       for name, (kind, cause) in CAUSES.items()}
            assert Counter(counted) == logged and logged["supervisor_ecall"]
        control.command("START")
        first.wait_for_start(2)


def test_an_m_mode_guests_traps_and_registers_are_recorded(board, build_dir, tmp_path):
    parts = partitions(board, harts=board.harts[1:2], properties="hspv,machine-mode;")
    entry, image = parts[0].ram.base, tmp_path / "image"
    image.write_bytes(code(READ_MHARTID, READ_MHARTID, SET_S1, READ_TSELECT))
    with System(board, Build(build_dir), parts, interactive=False,
                images={IMAGE.base: image}) as system:
        control = Control(system.probes[board.harts[2]], 0)
        control.wait_for("HALTED")
        assert control.item("EXCEPTIONS", 0, ILLEGAL_INSTRUCTION) == 3
        assert [control.item("REGISTER", 0, number) for number in (9, 10)] == [7, board.harts[1]]
        assert control.register(0, "PC") == entry + 12
        assert f"at pc {entry + 12:#x}" in control.journal("LOG") and not hints(control)

        control.load(code(*SET_TIMER, READ_MHARTID, HANG))
        control.command("START")
        system.wait_until(lambda: control.item("EXCEPTIONS", 0, ILLEGAL_INSTRUCTION) == 4, "a trap")
        stop(control)
        assert [control.item("REGISTER", 0, number) for number in (5, 6, 7)] == [0x200_4000, 6, 7]
        assert control.register(0, "PC") == entry + 20
        assert (control.item("EXCEPTIONS", 0, 15), control.item("INTERRUPTS", 0, 3)) == (1, 1)
