# SPDX-License-Identifier: BSD-2-Clause
"""Guests that are written for a bare board: on that board, and in a partition."""

import difflib
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Sequence

from .board import KIB, VIRT, Board, Device, Range, Terminal
from .build import Build, symbols
from .config import Partition, cells, cold_boot, configuration
from .control import Control
from .link import link
from .linux import Linux
from .machine import PATIENCE, Machine
from .system import System, probe_partition, remainder_partition, rt_partition

END = "the end\n"
LINK_ADDRESS = 0x8000_0000  # of guests/kernel
IMAGE = Range(0x9100_0000, 64 * KIB)


@dataclass(frozen=True)
class Program:
    """A guest, and the way in which a partition runs it."""

    name: str
    guest: str
    machine_mode: bool = False
    patched: bool = False

    def __str__(self) -> str:
        return self.name

    def binary(self, board: Board) -> str:
        return f"{self.guest}-{board.machine}"

    def address(self, image: Path, base: int, symbol: str) -> int:
        """The physical one, with the image at `base`."""
        return base + symbols(image)[symbol] - (LINK_ADDRESS if self.machine_mode else 0)

    def properties(self, board: Board, harts: int = 1) -> str:
        text = f"hspv,guest-harts = <{' '.join(map(str, board.harts[:harts]))}>;"
        if self.machine_mode:
            text += f"hspv,machine-mode; hspv,guest-base = {cells(LINK_ADDRESS)};"
        return text + "hspv,patch-code;" * self.patched

    def partition(self, board: Board, harts: Sequence[int], devices: Sequence[Device]) -> Partition:
        return rt_partition(board, harts=harts, guest=self.binary(board), image=IMAGE,
                            devices=[board.ticker, *devices],
                            properties=self.properties(board, len(harts)))


HART_ZERO = Program("S-mode", "hart-zero")
EMULATED = Program("emulated", "kernel", machine_mode=True)
PATCHED = replace(EMULATED, name="patched", patched=True)


def request(harts: int) -> str:
    """The line that each program waits for. It is longer than a UART's FIFO."""
    return f"{harts} of the harts, please"


def wait_until_it_listens(machine: Machine, program: Program, image: Path, base: int) -> None:
    flag = program.address(image, base, "awaits_line")
    machine.wait_until(lambda: machine.memory.read64(flag) == 1, "the guest to ask for a line")


def converse(machine: Machine, program: Program, image: Path, base: int, harts: int) -> str:
    """What the program prints on the console's UART, without the firmware's lines."""
    wait_until_it_listens(machine, program, image, base)
    start = len(machine.output)
    machine.sendline(request(harts))
    end = machine.find(END, start).end()
    text = re.sub(r"\[hspv\] .*\n", "", machine.output[start:end])
    return text[text.index("heard '"):]


def _assert_same(text: str, expected: str) -> None:
    assert text == expected, "".join(difflib.unified_diff(
        expected.splitlines(True), text.splitlines(True), "the bare board", "the partition"))


def on_the_bare_board(board: Board, build: Build, program: Program, harts: int = 1,
                      cpu_options: str = "") -> str:
    """What it prints. The kernel is the board's firmware; the other guest follows stock OpenSBI."""
    image = build.guest(program.binary(board))
    if program.machine_mode:
        base, machine = LINK_ADDRESS, Machine(board, image, cpu_options=cpu_options, dirty=False)
    else:
        base, machine = board.payload, Machine(
            board, build.firmware(stock=True).image, cold_boot(board, board.harts[0]),
            kernel=image, cpu_options=cpu_options, dirty=False)
    with machine:
        return converse(machine, program, image, base, harts)


def in_a_partition(board: Board, build: Build, program: Program, harts: Sequence[int],
                   **options: Any) -> System:
    """The program has the console's UART. A probe on the board's first hart manages it."""
    manager = probe_partition(board, harts=board.harts[:1], properties="hspv,manages = <&rt>;")
    return System(board, build, [program.partition(board, harts, [board.console]), manager],
                  **options)


def assert_the_same_in_two_lives(system: System, program: Program, image: Path, harts: int,
                                 expected: str) -> None:
    """For a system from in_a_partition()."""
    base, control = system.board.rt_ram.base, Control(system.probe, 0)
    _assert_same(converse(system, program, image, base, harts), expected)
    control.command("STOP")
    control.wait_for("HALTED")
    control.command("START")
    _assert_same(converse(system, program, image, base, harts), expected)
    assert control["FAULTS"] == 0


def assert_patched_only_on_request(machine: Machine, program: Program, image: Path) -> None:
    code = image.read_bytes()[:program.address(image, 0, "text_end")]
    assert (machine.memory.read(machine.board.rt_ram.base, len(code)) != code) == program.patched


class BesideLinux(Linux):
    """The program has hart 3, and Linux manages it.

    On virt its UART is a link, at the address and source of the UART that Linux has. A link is a
    16550, so on sifive_u it has the real one.
    """

    HART = 3
    _LINUX_END = Device("", Range(0x1002_0000, 0x100), 20)

    def __init__(self, board: Board, build: Build, program: Program) -> None:
        self.program, self.image = program, build.guest(program.binary(board))
        self.linked = board.machine == VIRT.machine
        if self.linked:  # The link is ttyS1, so the harness's PCI card comes after it.
            board = replace(board, terminal=Terminal("ttyS2", "ttyS2"))
        rt = program.partition(board, [self.HART], [] if self.linked else [board.console])
        properties = ("hspv,manages = <&rt>; hspv,bootargs = "
                      f'"console={board.terminal.name} quiet cryptomgr.notests";')
        if board.terminal.path:
            properties += f"hspv,direct-devices = <&{{{board.terminal.path}}}>;"
        config = configuration(board, [rt, remainder_partition(board, properties=properties)])
        if self.linked:
            ends = board.console, self._LINUX_END
            config += link("uart", "rt", "linux", f"""
                hspv,addresses = {", ".join(cells(end.window.base) for end in ends)};
                hspv,sources = <{" ".join(str(end.source) for end in ends)}>;""")
        super().__init__(board, build, rt=rt, config=config)

    def wait_for_shell(self, start: int = 0) -> None:
        super().wait_for_shell(start)
        if self.linked:
            self.run("exec 3<>/dev/ttyS1 4<>/dev/ttyS0; "
                     "stty raw -echo crtscts clocal <&3; stty -echo <&4")

    def converse(self) -> str:
        base = self.board.rt_ram.base
        if not self.linked:
            return converse(self, self.program, self.image, base, 1)
        wait_until_it_listens(self, self.program, self.image, base)
        return self.run(f'echo {request(1)} >&3; while read -r line; do echo "$line"; '
                        f'[ "$line" = "{END.strip()}" ] && break; done <&3', PATIENCE) + "\n"

    def restart(self) -> None:
        """Returns once the program has set up its interrupts again."""
        self.run("hspvctl stop rt && hspvctl start rt")
        wait_until_it_listens(self, self.program, self.image, self.board.rt_ram.base)

    def assert_the_same_in_two_lives(self, expected: str) -> None:
        self.wait_for_shell()
        if self.linked:
            self._assert_the_same_without_disturbing_the_uart(expected)
        else:
            _assert_same(self.converse(), expected)
            self.restart()
            _assert_same(self.converse(), expected)
        assert "rt: running\n  starts 2, faults 0" in self.run("hspvctl status rt")

    def _uart_state(self) -> tuple[int, int]:
        """How often Linux has had the real UART's interrupt, and that source's priority."""
        count = sum(self.interrupts("ttyS0")[1])
        with self.debugger() as debugger:
            return count, debugger.read32(self.board.plic.priority(self.board.console.source))

    def _assert_the_same_without_disturbing_the_uart(self, expected: str) -> None:
        idle = self._uart_state()
        _assert_same(self.converse(), expected)
        self.restart()
        assert (now := self._uart_state()) == idle, f"the UART's count and priority are now {now}"

        # Now both sides take interrupts of that number at once.
        self.run("(while [ ! -e /tmp/enough ]; do echo -n .; usleep 1000; done >&4 &)")
        self.find(r"\.{10}")
        _assert_same(self.converse(), expected)
        self.run("touch /tmp/enough")
        self.sendline("for Linux")
        assert self.run("head -n 1 <&4", PATIENCE) == "for Linux"
        count, priority = self._uart_state()
        assert count > idle[0] and priority == idle[1], f"from {idle} to {count, priority}"
