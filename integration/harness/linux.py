# SPDX-License-Identifier: BSD-2-Clause
"""Debian's Linux beside the real-time guest, as in the board's example."""

import re
import select
import socket
import subprocess
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

from .board import EXAMPLES, KIB, VIRT, Board, Range, Terminal
from .build import Build, debian
from .config import Partition
from .machine import PATIENCE, Machine
from .system import System, rt_partition

PROMPT = "linux# "
LINUX_ADDRESS, RT_ADDRESS = "10.0.0.1", "10.0.0.2"
SYS_CPU = "/sys/devices/system/cpu"
# Makes the console interrupt about a thousand times, and starts no process.
FLOOD = "i=0; while [ $((i += 1)) -le 1000 ]; do echo -n .; done >/dev/tty"


def bootargs(board: Board) -> str:
    """Until its own port is up, the kernel reports errors through the firmware."""
    return f"console={board.terminal.name} earlycon=sbi quiet"


BOOTARGS = bootargs(VIRT)


def kernel() -> Path:
    return debian("boot/vmlinux-*")


def initramfs(build: Build, name: str = "initramfs") -> Path:
    return build.root / "linux" / f"{name}.cpio"


def start_network(address: str) -> str:
    """A shell command that loads Debian's drivers, and gives the first network that address."""
    return ("for m in virtio_mmio failover net_failover virtio_net; do insmod /$m.ko*; done && "
            f"ifconfig eth0 {address} up")


def take_offline(cpu: int | str) -> str:
    """A shell command that takes a CPU off line. `cpu` may be a variable of the shell."""
    return f"echo 0 >{SYS_CPU}/cpu{cpu}/online"


def bring_online(cpu: int | str) -> str:
    """A shell command that brings a CPU on line. `cpu` may be a variable of the shell.

    Linux does not wait for the hart of an offline CPU to stop: it asks once, and warns. On a busy
    host the hart may still be on its way, so a start that fails after that warning is tried again.
    """
    start = f"echo 1 >{SYS_CPU}/cpu{cpu}/online"
    # Only a warning that follows this CPU's latest "off" counts.
    warned = (f'dmesg | grep -E "CPU{cpu}(: off| may not have stopped)" | tail -n 1 | '
              "grep -q stopped")
    return f"{{ {start} 2>/dev/null || {{ {warned} && sleep 2 && {start}; }}; }}"


class Shell(Machine):
    """A machine on which Linux comes to a shell. Arguments are those of Machine.

    Linux's console is a port of its own. On the firmware's UART, its
    characters would land inside the lines of the other partitions.
    """

    def __init__(self, board: Board, *arguments: Any, **options: Any) -> None:
        super().__init__(board, *arguments, **options)
        self.shell_output = ""
        self._commands = 0
        self._listener = self._resources.enter_context(
            socket.socket(socket.AF_UNIX))
        self._listener.bind(str(self._folder / "linux"))
        self._listener.listen()
        self.command += ["-chardev", f"socket,id=linux,path={self._folder}/linux"]
        if not board.terminal.path:
            self.command += ["-device", "pci-serial,chardev=linux"]
        else:
            between = board.terminal.index - board.console_index - 1
            self.command += [*["-serial", "null"] * between, "-serial", "chardev:linux"]
        self.port: socket.socket | None = None

    def __enter__(self) -> Self:
        super().__enter__()
        return self

    def poll(self, seconds: float = 0.0005) -> None:
        ours = self.port or self._listener
        ready, _, _ = select.select([ours, self.process], [], [], seconds)
        if self._listener in ready:
            self.port = self._resources.enter_context(ours.accept()[0])
        elif ours in ready:
            text = ours.recv(65536).decode(errors="replace")
            self.shell_output += text.replace("\r", "")
        super().poll(0)

    def transcript(self) -> str:
        return (f"{super().transcript()}\n"
                f"Linux's console ends:\n{self.shell_output[-4000:]}")

    def wait_for_shell(self, start: int = 0) -> None:
        if self.board.terminal.lossy:  # the prompt may be lost, but input waits
            self.wait_until(lambda: self.port, "Linux's console")
        else:
            self.wait_until(lambda: PROMPT in self.shell_output[start:], "Linux's shell",
                            timeout=180)
        # From here on, kernel messages stay out of the output of commands.
        self.run("dmesg -n 1")

    def type(self, line: str) -> None:
        assert self.port, "the emulator has not started"
        self.port.sendall(f"{line}\n".encode())

    def attempt(self, command: str, timeout: float = 180) -> tuple[int, str]:
        """Runs a shell command, and returns its exit status and output."""
        self._commands += 1
        start, tag = len(self.shell_output), f"@{self._commands}"
        if self.board.terminal.lossy:
            return self._attempt_through_kernel_log(command, start, tag, timeout)
        # The quotes keep the shell's echo of this line from matching.
        self.type(f"echo {tag}'<'; {command}; echo {tag}'>'$?")
        end = re.compile(rf"{tag}>(\d+)\n.*{PROMPT}", re.DOTALL)
        match = self.wait_until(lambda: end.search(self.shell_output, start),
                                f"the end of {command!r}", timeout)
        text = self.shell_output[start:match.start()]
        return int(match[1]), text.partition(f"{tag}<\n")[2].strip()

    def _attempt_through_kernel_log(self, command: str, start: int, tag: str,
                                    timeout: float) -> tuple[int, str]:
        """The kernel polls the UART for its own messages, so those arrive whole."""
        self.type(f"{{ {command}; }} >/tmp/output 2>&1; status=$?; "
                  'while IFS= read -r line || [ "$line" ]; do '
                  f'echo "<0>{tag}""|$line" >/dev/kmsg; done </tmp/output; '
                  f'echo "<0>{tag}""=$status" >/dev/kmsg')
        end = re.compile(rf"\] {tag}=(\d+)\n")
        match = self.wait_until(lambda: end.search(self.shell_output, start),
                                f"the end of {command!r}", timeout)
        lines = re.findall(rf"\] {tag}\|(.*)", self.shell_output[start:])
        return int(match[1]), "\n".join(lines).strip()

    def run(self, command: str, timeout: float = 180) -> str:
        """Returns the output of a shell command, which must succeed."""
        status, output = self.attempt(command, timeout)
        if status:
            raise RuntimeError(f"{command!r} gave {status}: {output}")
        return output

    def interrupts(self, name: str) -> tuple[str, list[int]]:
        """A line of /proc/interrupts: its number, and its count by CPU."""
        number, *words = self.run(f"grep '{name}$' /proc/interrupts").split()
        return number.rstrip(":"), [
            int(count) for count in words[:len(self.board.harts) - 1]]


class Linux(System, Shell):
    """Options are those of System. A `kernel` option names a boot loader."""

    def __init__(self, board: Board, build: Build, source: str = "",
                 rt: Partition | None = None, initrd: Path | None = None,
                 **options: Any) -> None:
        if "kernel" not in options:
            # QEMU loads an initrd only beside a -kernel, so there always is one.
            if board.entry == board.payload:
                options["kernel"] = kernel()
            else:
                options["images"] = {board.entry: kernel(), **options.get("images", {})}
            options["arguments"] = ["-initrd", str(initrd or initramfs(build)),
                                    "-append", bootargs(board)]
        if "config" not in options:
            options["config"] = board.example.read_text()
            if board.terminal.path:  # the planner favours only the tree's own console
                options["config"] += ("&{/chosen/opensbi-domains/linux} "
                                      f"{{ hspv,direct-devices = <&{{{board.terminal.path}}}>; }};")
        super().__init__(board, build, [rt or rt_partition(board)], source,
                         **options)


class ManagingLinux(Linux):
    """On virt, with the second example too: both sides have images, a link and a network.

    `source` follows the example. `terminal` is the name that Linux then gives the harness's PCI
    card: the first that is free after the board's UART and the links.
    """

    EXAMPLE = EXAMPLES / "qemu-virt-managed.dtsi"
    _RT_IMAGE = Range(0x9100_0000, 64 * KIB)
    _LINUX_IMAGE = 0x8C00_0000

    def __init__(self, build: Build, source: str = "", *, terminal: str = "ttyS2",
                 initrd: Path | None = None, more_bootargs: str = "", board: Board = VIRT,
                 **options: Any) -> None:
        board = replace(board, terminal=Terminal(terminal, terminal))
        arguments = f"{bootargs(board)} {more_bootargs}".strip()
        source = self.EXAMPLE.read_text() + source + (
            f'&{{/chosen/opensbi-domains/linux}} {{ hspv,bootargs = "{arguments}"; }};')
        super().__init__(board, build, source, rt_partition(board, image=self._RT_IMAGE),
                         kernel=None, **options)
        self.load_linux(build, "linux", self._LINUX_IMAGE, initrd)

    def load_linux(self, build: Build, name: str, address: int, initrd: Path | None = None) -> None:
        """Before the start: puts a FIT for that partition in its image region."""
        tree, fit = self._folder / "board.dtb", self._folder / f"{name}.itb"
        packed = subprocess.run(
            [build.root / "bin/hspv", "pack", tree, "--partition", name, "-o", fit,
             "--image", f"{name}={kernel()}", "--initrd", f"{name}={initrd or initramfs(build)}"],
            capture_output=True, text=True, timeout=PATIENCE)
        if packed.returncode:
            raise RuntimeError(f"hspv pack failed: {packed.stderr}")
        self.command += ["-device", f"loader,file={fit},addr={address:#x},force-raw=on"]

    @staticmethod
    def message(text: str, link: str = "ttyS1") -> str:
        """A shell command that sends a line to the real-time guest, and prints its answer."""
        return f"(stty raw -echo; echo {text} >&0; head -n 1) <>/dev/{link}"

    def reboot(self, at_once: bool = False) -> None:
        start = len(self.output)
        self.type("reboot -f" if at_once else "reboot")
        self.find(r"^\[hspv\] linux: restarting \(reboot\)$", start)
        self.wait_for_shell(len(self.shell_output))
