# SPDX-License-Identifier: BSD-2-Clause
"""Boots Linux beside the real-time guest, and lets Linux talk to it, restart it and attack it.

On a terminal it ends in Linux's shell. Start it with ./run demo.
"""

import os
import select
import sys
import termios
import tty

from harness.build import current_build
from harness.linux import LINUX_ADDRESS, PROMPT, RT_ADDRESS, ManagingLinux, start_network

QUIT = b"\x1d"  # Ctrl-]
RT_REPORT = r"^\[rt\] interrupts .*\n"


class Demo:
    def __init__(self, linux: ManagingLinux) -> None:
        self.linux = linux
        self._shown = 0

    def firmware_lines(self) -> str:
        """The whole lines on the firmware's console that have not been shown yet."""
        output = self.linux.output
        start, self._shown = self._shown, output.rfind("\n") + 1
        return output[start:self._shown]

    def show_until(self, pattern: str) -> None:
        self.linux.find(pattern, self._shown)
        print(self.firmware_lines(), end="")

    def show_next_report(self) -> None:
        self.linux.poll()
        print(self.firmware_lines(), end="")
        self.show_until(RT_REPORT)

    def command(self, command: str) -> int:
        status, output = self.linux.attempt(command)
        print(f"{PROMPT}{command}\n{output}".rstrip())
        return status

    def succeed(self, command: str) -> None:
        if self.command(command):
            raise AssertionError(f"{command!r} failed")

    def denied(self, command: str) -> None:
        if self.command(command) == 0:
            raise AssertionError(f"{command!r} was not denied")
        self.show_until(r"^\[hspv\] linux: denied .*\n")

    def boot(self) -> None:
        board = self.linux.board
        print(f"\n== Booting QEMU {board.machine}, without the H extension, "
              f"from {os.path.relpath(board.example)} and {self.linux.EXAMPLE.name}")
        self.show_until(RT_REPORT)
        self.linux.wait_for_shell()
        print(self.firmware_lines(), end="")
        print("\n== Linux has three harts, and the real-time guest the fourth")
        self.command("uname -a")
        self.command("nproc")

    def disturb(self) -> None:
        board = self.linux.board
        print("\n== Linux writes to the real-time guest's RAM")
        self.denied(f"devmem {self.linux.rt.canary:#x} 32 0")
        print("\n== Linux reads its clock")
        self.denied(f"devmem {board.ticker.window.base:#x}")
        print("\n== Linux sets the priority of its interrupt to 0; the firmware ignores the write")
        self.command(f"devmem {board.plic.priority(board.ticker.source):#x} 32 0")
        self.linux.rt.assert_undisturbed()
        self.show_next_report()

    def talk(self) -> None:
        print("\n== Linux sends a line over the link, through its stock serial driver")
        self.succeed(self.linux.message("hello"))
        print("\n== Linux pings the real-time guest, through its stock virtio-net driver")
        self.succeed(start_network(LINUX_ADDRESS))
        self.succeed(f"ping -c 3 {RT_ADDRESS}")

    def restart(self) -> None:
        print("\n== Linux stops the real-time guest, loads an image for it, and starts it")
        self.succeed("hspvctl stop rt")
        self.show_until(r"^\[hspv\] rt: halted .*\n")
        self.succeed("hspvctl load rt /guests/rt.bin")
        self.succeed("hspvctl start rt")
        self.show_until(RT_REPORT)
        self.succeed("hspvctl status rt")
        self.succeed(self.linux.message("welcome back"))
        self.succeed(f"ping -c 2 {RT_ADDRESS}")

    def reboot(self) -> None:
        print(f"\n== Linux reboots, and the real-time guest counts on\n{PROMPT}reboot")
        self.linux.reboot()
        self.linux.rt.assert_undisturbed()
        self.show_next_report()
        self.succeed("hspvctl status")

    def power_off(self) -> None:
        print(f"\n== Linux powers off\n{PROMPT}poweroff -f")
        self.linux.type("poweroff -f")
        self.show_until(r"\[hspv\] linux: halted .*\n")
        self.linux.rt.assert_undisturbed()
        self.show_next_report()
        print("\n== The real-time guest kept its memory, its priority and its interrupts")

    def relay(self) -> None:
        """Joins the terminal to Linux's console, and shows the firmware's lines in between."""
        linux, port = self.linux, self.linux.port
        assert port
        while linux.process.isalive():
            ready, _, _ = select.select([sys.stdin, port, linux.process], [], [])
            if sys.stdin in ready:
                keys = os.read(sys.stdin.fileno(), 1024)
                if not keys or QUIT in keys:
                    return
                port.sendall(keys)
            linux.shell_output = ""
            linux.poll(0)
            lines = self.firmware_lines()
            if "linux: halted" in lines:
                linux.rt.status["quiet"] = 0
                lines += "== Linux has stopped; its neighbour goes on. Ctrl-] ends the demo.\n"
            print((linux.shell_output + lines).replace("\n", "\r\n"), end="", flush=True)

    def shell(self) -> None:
        print("\n== Your turn: try devmem, hspvctl, reboot or poweroff. Ctrl-] ends the demo.\n"
              "== The real-time guest runs on, but prints nothing while Linux is up. "
              f"It answers pings at {RT_ADDRESS}.")
        self.linux.rt.status["quiet"] = 1
        saved = termios.tcgetattr(sys.stdin)
        tty.setraw(sys.stdin)
        try:
            self.linux.type("")
            self.relay()
        finally:
            termios.tcsetattr(sys.stdin, termios.TCSADRAIN, saved)
            print()


def main() -> None:
    interactive = sys.stdin.isatty() and sys.stdout.isatty()
    build = current_build()
    # To timeout(1), a lifetime of 0 is no limit.
    with ManagingLinux(build, lifetime=0 if interactive else 600) as linux:
        demo = Demo(linux)
        demo.boot()
        demo.disturb()
        demo.talk()
        demo.restart()
        if interactive:
            demo.shell()
        else:
            demo.reboot()
            demo.power_off()


if __name__ == "__main__":
    try:
        main()
    except (AssertionError, EOFError, RuntimeError, TimeoutError) as error:
        sys.exit(f"The demo failed: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
