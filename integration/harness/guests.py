# SPDX-License-Identifier: BSD-2-Clause
"""The test's side of the guests in ../guests."""

from dataclasses import dataclass, fields
from pathlib import Path
from typing import Sequence

from . import sbi
from .board import MIB
from .build import symbols
from .machine import PATIENCE, Machine

FETCH_FAULT, ILLEGAL_INSTRUCTION, LOAD_FAULT, STORE_FAULT = 1, 2, 5, 7
# In a load's destination beforehand, to show a load that writes nothing.
POISON = 0x0BAD_0BAD_0BAD_0BAD
FOREVER = (1 << 64) - 1


class Block:
    """Named 64-bit words in a guest's RAM."""

    def __init__(self, machine: Machine, address: int,
                 names: Sequence[str]) -> None:
        self._memory = machine.memory
        self.addresses = {name: address + 8 * index
                          for index, name in enumerate(names)}

    def __getitem__(self, name: str) -> int:
        return self._memory.read64(self.addresses[name])

    def __setitem__(self, name: str, value: int) -> None:
        self._memory.write64(self.addresses[name], value)


class RealTime:
    """The real-time guest that is loaded at `base`."""

    PRIORITY = 5
    THRESHOLD = 1
    _STATUS = ("interrupts", "priority", "canary_damaged", "unexpected_traps",
               "least_latency", "reports", "turns", "quiet", "canary")

    def __init__(self, machine: Machine, image: Path, base: int) -> None:
        self.machine = machine
        self.status = Block(machine, base + symbols(image)["status"],
                            self._STATUS)
        self.canary = self.status.addresses["canary"]

    def wait_for_interrupts(self, count: int = 3) -> None:
        goal = self.status["interrupts"] + count
        self.machine.wait_until(lambda: self.status["interrupts"] >= goal,
                                f"{count} more interrupts in rt")

    def silence(self) -> None:
        """Ends its reports, and with them its calls into the firmware."""
        self.status["quiet"] = 1
        # Interrupts also come during a report, so count turns of its loop.
        turns = self.status["turns"]
        self.machine.wait_until(lambda: self.status["turns"] >= turns + 2,
                                "rt to finish its report")

    def assert_undisturbed(self) -> None:
        """It still has its priority, its interrupts and its memory."""
        board = self.machine.board
        self.machine.wait_until(lambda: self.status["reports"], "rt to start")
        with self.machine.debugger() as debugger:
            actual = (debugger.read32(board.aia.target(board.ticker.source)) & 0x7FF if board.aia
                      else debugger.read32(board.plic.priority(board.ticker.source)))
        assert actual == self.PRIORITY, f"rt's priority is now {actual}"
        self.wait_for_interrupts()
        assert self.status["priority"] == self.PRIORITY
        assert not self.status["canary_damaged"]
        assert not self.status["unexpected_traps"]


@dataclass(frozen=True)
class Result:
    calls: int
    a0: int  # of the last call
    a1: int
    any_a1: int  # of all calls, ORed
    traps: int
    cause: int  # of the last trap; 0 if there was none
    tval: int
    epc: int

    @property
    def error(self) -> int:
        """a0 as an SBI error code."""
        return self.a0 - (self.a0 >> 63 << 64)


class Probe:
    """One hart of the probe guest that is loaded at `base`."""

    _RESULT = [field.name for field in fields(Result)]
    _MAILBOX = ("request", "function", *(f"arg{n}" for n in range(8)),
                "count", "stride", "nap", "reply", *_RESULT,
                "starts", "argument", "heartbeat")

    def __init__(self, machine: Machine, image: Path, base: int,
                 hart: int) -> None:
        self.machine = machine
        self.hart = hart
        self.symbols = {name: base + offset
                        for name, offset in symbols(image).items()}
        self.mailbox = Block(
            machine, self.symbols["mailboxes"] + 8 * len(self._MAILBOX) * hart,
            self._MAILBOX)
        self.mailbox["nap"] = machine.board.timebase // 1000
        self.scratch = base + MIB + hart * MIB // 2  # for the test to use

    def wait_for_start(self, starts: int = 1) -> None:
        self.machine.wait_until(lambda: self.mailbox["starts"] >= starts,
                                f"hart {self.hart} to start")

    def tree(self) -> bytes:
        self.wait_for_start()
        return self.machine.memory.read_tree(self.mailbox["argument"])

    def begin(self, function: str, *args: int, count: int = 1,
              stride: int = 0) -> None:
        """Starts `count` calls, with `stride` added to args[0] after each."""
        self.wait_for_start()
        for index, value in enumerate((*args, *[0] * (8 - len(args)))):
            self.mailbox[f"arg{index}"] = value
        self.mailbox["function"] = self.symbols[function]
        self.mailbox["count"] = count
        self.mailbox["stride"] = stride
        self.mailbox["calls"] = 0
        self.mailbox["request"] += 1

    @property
    def busy(self) -> bool:
        return self.mailbox["reply"] != self.mailbox["request"]

    def finish(self, timeout: float = PATIENCE) -> Result:
        self.machine.wait_until(lambda: not self.busy,
                                f"hart {self.hart} to answer", timeout)
        return Result(*(self.mailbox[name] for name in self._RESULT))

    def end_loop(self) -> Result:
        self.mailbox["count"] = 0
        return self.finish()

    def call(self, function: str, *args: int, count: int = 1,
             stride: int = 0) -> Result:
        self.begin(function, *args, count=count, stride=stride)
        return self.finish()

    def access(self, form: str, address: int, value: int = POISON, *,
               count: int = 1, stride: int = 4) -> Result:
        """Runs op_FORM of operations.S on `count` addresses."""
        return self.call(f"op_{form}", address, value, count=count,
                         stride=stride)

    def load(self, address: int, form: str = "lwu") -> int:
        result = self.access(form, address)
        assert not result.traps, f"{form} at {address:#x}: {result}"
        return result.a1

    def store(self, address: int, value: int, form: str = "sw") -> None:
        result = self.access(form, address, value)
        assert not result.traps, f"{form} at {address:#x}: {result}"

    def begin_ecall(self, call: tuple[int, int], *args: int,
                    count: int = 1) -> None:
        self.begin("op_ecall", *args, *[0] * (6 - len(args)), call[1], call[0],
                   count=count)

    def ecall(self, call: tuple[int, int], *args: int) -> Result:
        self.begin_ecall(call, *args)
        return self.finish()

    def put(self, data: bytes) -> int:
        """Copies `data` to the scratch area, and returns its address."""
        self.machine.memory.write(self.scratch, data)
        return self.scratch

    def print(self, line: str) -> None:
        self.call("print_line", self.put(line.encode() + b"\0"))

    def hang(self) -> int:
        """Makes the hart loop with interrupts off. Returns the pc, once it is there."""
        def there() -> bool:
            with self.machine.debugger() as debugger:
                return debugger.pc(self.hart) == self.symbols["op_hang"]

        self.begin("op_hang")
        self.machine.wait_until(there, f"hart {self.hart} to hang")
        return self.symbols["op_hang"]

    def reboot(self, boot_hart: "Probe | None" = None) -> None:
        """Restarts the partition, and waits for its boot hart: by default, this one."""
        boot_hart = boot_hart or self
        boot_hart.wait_for_start()
        starts = boot_hart.mailbox["starts"]
        self.begin_ecall(sbi.SYSTEM_RESET, sbi.COLD_REBOOT)
        boot_hart.wait_for_start(starts + 1)

    def start(self, other: "Probe", argument: int = 0) -> None:
        starts = other.mailbox["starts"]
        result = self.ecall(sbi.HART_START, other.hart,
                            other.symbols["start_secondary"], argument)
        assert result.error == sbi.SUCCESS
        other.wait_for_start(starts + 1)
