# SPDX-License-Identifier: BSD-2-Clause
"""One run of the emulator."""

import contextlib
import os
import re
import signal
import tempfile
import termios
import time
from pathlib import Path
from typing import Callable, Mapping, Sequence, TypeVar

import pexpect

from . import coverage, dirt
from .board import MIB, Board, Range
from .debugger import Debugger
from .memory import Memory
from .traps import TrapLog
from .tree import build_tree

T = TypeVar("T")

# Only a failing test waits this long, so it can allow for a loaded host.
PATIENCE = 60.0
IDLE_LOOP = bytes.fromhex("73005010 f5bf")  # wfi, and a jump back to it


class Machine:
    """A context manager: the emulator runs inside the `with` block.

    `source` is appended to the board's tree, and `images` are loaded by
    address. `memory` may be written before the start. The console is printed
    if an exception leaves the block. One that is not `interactive` goes to a
    file: it takes no input, and never backs up however slowly it is read.
    `log` lists items of QEMU's -d option. A `dirty` machine starts with junk in
    its PLIC, timers and CSRs, in the firmware's RAM and at the top of RAM.
    `finish_tree` gets the compiled tree, and returns the one that is booted.
    """

    def __init__(self, board: Board, firmware: Path, source: str = "", *,
                 images: Mapping[int, Path] | None = None,
                 kernel: Path | None = None, cpu_options: str = "",
                 log_traps: bool = False, icount: bool = False,
                 interactive: bool = True, arguments: Sequence[str] = (),
                 log: Sequence[str] = (), lifetime: int = 300,
                 dirty: bool = True,
                 finish_tree: Callable[[bytes], bytes] = bytes) -> None:
        self.board = board
        self.tree = finish_tree(build_tree(board, source, cpu_options))
        self.output = ""  # the console so far, without carriage returns
        self._cursor = 0
        self._ended = False

        self._resources = contextlib.ExitStack()
        self._folder = Path(self._resources.enter_context(
            tempfile.TemporaryDirectory(prefix="hspv-")))
        self.memory = Memory(board.ram)
        self._resources.callback(self.memory.close)
        if dirty:
            dirt.soil(self.memory, Range(board.firmware.base, board.payload - board.firmware.base))
            for bank in board.ram:
                dirt.soil(self.memory, Range(bank.end - 4 * MIB, 4 * MIB))
        self.log = self._folder / "qemu.log"
        self.traps = TrapLog(self.log)
        (self._folder / "board.dtb").write_bytes(self.tree)
        console = "stdio,signal=off"
        self._console_file = None
        if not interactive:
            console = f"file,path={self._folder}/console.log"
            self._console_file = self._resources.enter_context(
                (self._folder / "console.log").open("w+b", buffering=0))

        self.command = [
            "timeout", "--foreground", "-k", "2", str(lifetime),
            *board.qemu(cpu_options),
            "-object", "memory-backend-file,id=ram,share=on,"
            f"size={self.memory.size},mem-path={self.memory.path}",
            "-machine", "memory-backend=ram",
            *["-serial", "null"] * board.console_index,
            "-chardev", f"{console},id=console",
            "-serial", "chardev:console",
            "-gdb", f"unix:{self._folder}/gdb,server=on,wait=off",
            "-bios", str(firmware), "-dtb", f"{self._folder}/board.dtb",
            *(dirt.qemu_arguments(board, self._folder) if dirty else []),
            *coverage.qemu_arguments(board, firmware),
            *arguments]
        for address, image in (images or {}).items():
            self.command += ["-device", f"loader,file={image},"
                             f"addr={address:#x},force-raw=on"]
        if board.needs_kernel and not kernel:
            kernel = self._folder / "idle.bin"
            kernel.write_bytes(IDLE_LOOP)
        if kernel:
            self.command += ["-kernel", str(kernel)]
        if log_traps:
            log = [*log, "int"]
        if log:
            self.command += ["-d", ",".join(log), "-D", str(self.log)]
        if icount:  # one instruction is one nanosecond, on every clock
            self.command += ["-icount", "shift=0,sleep=off",
                             "-rtc", "clock=vm"]

    def __enter__(self) -> "Machine":
        self.process = pexpect.spawn(self.command[0], self.command[1:],
                                     encoding="utf-8", codec_errors="replace")
        self.process.delaybeforesend = None
        self.process.ptyproc.delayafterclose = 0
        return self

    def __exit__(self, kind: object, *_: object) -> None:
        with self._resources:
            self.poll(0)
            if self.process.isalive():
                # QEMU may ignore SIGTERM under icount. The group is our own.
                os.killpg(self.process.pid, signal.SIGKILL)
                self.process.wait()
            self.process.close()
        if kind:
            print(self.transcript())

    def transcript(self) -> str:
        text = self.output
        if len(text) > 20000:
            text = f"{text[:10000]}\n[...]\n{text[-10000:]}"
        return f"$ {' '.join(self.command)}\n{text}"

    def poll(self, seconds: float = 0.0005) -> None:
        """Adds to `output` what has arrived, or arrives within `seconds`."""
        try:
            text = self.process.read_nonblocking(65536, seconds)
            self.output += text.replace("\r", "")
        except pexpect.TIMEOUT:
            pass
        except pexpect.EOF:
            self._ended = True
        if self._console_file:
            text = self._console_file.read().decode(errors="replace")
            self.output += text.replace("\r", "")

    def wait_until(self, condition: Callable[[], T | None], what: str,
                   timeout: float = PATIENCE) -> T:
        """Returns the first true value of `condition`."""
        start = time.monotonic()
        while not (result := condition()):
            waited = time.monotonic() - start
            if self._ended:
                raise EOFError(f"the emulator ended before {what}")
            if waited > timeout:
                raise TimeoutError(f"waited {timeout} s for {what}")
            self.poll(min(0.0005 + waited / 10, 0.02))
        return result

    def find(self, pattern: str, start: int = 0,
             timeout: float = PATIENCE) -> re.Match[str]:
        """Waits for a match anywhere in `output` from `start` on."""
        regex = re.compile(pattern, re.MULTILINE)
        return self.wait_until(lambda: regex.search(self.output, start),
                               f"console output {pattern!r}", timeout)

    def expect(self, pattern: str, timeout: float = PATIENCE) -> re.Match[str]:
        """Waits for a match that follows the last one that it returned."""
        match = self.find(pattern, self._cursor, timeout)
        self._cursor = match.end()
        return match

    def sendline(self, line: str) -> None:
        self.process.sendline(line)

    def stall_console(self, stalled: bool) -> None:
        """Stops or resumes the terminal behind an interactive console."""
        terminal = os.open(f"/proc/{self.process.pid}/fd/1", os.O_WRONLY | os.O_NOCTTY)
        termios.tcflow(terminal, termios.TCOOFF if stalled else termios.TCOON)
        os.close(terminal)

    def wait_for_exit(self) -> int:
        self.wait_until(lambda: self._ended, "the emulator to end")
        self.process.wait()
        return int(self.process.exitstatus)

    def debugger(self) -> Debugger:
        return Debugger(self._folder / "gdb", self.board.monitor_harts)

    def wait_for_debugger(self) -> Debugger:
        """For a machine that -S holds at reset, which gives no other sign of life."""
        def attach() -> Debugger | None:
            with contextlib.suppress(FileNotFoundError, ConnectionRefusedError):
                return self.debugger()
            return None

        return self.wait_until(attach, "the emulator's debug socket")
