# SPDX-License-Identifier: BSD-2-Clause
"""The demo does what the README promises, with and without a terminal."""

import re
import subprocess
import sys
from pathlib import Path

import pexpect

DEMO = ["-B", str(Path(__file__).with_name("demo.py"))]


def test_without_a_terminal_the_demo_checks_itself_and_ends():
    done = subprocess.run([sys.executable, *DEMO], stdin=subprocess.DEVNULL,
                          capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"^hspv: partition rt.*^Linux \S+ \S+riscv64.*^\[hspv\] linux: denied store"
                     r".*^rt heard: hello.*3 packets received, 0% packet loss.*rt: halted"
                     r".*^rt heard: welcome back.*[12] packets received.*linux: restarting"
                     r".*linux: halted.*^\[rt\] interrupts \d+, priority 5, canary intact",
                     done.stdout, re.MULTILINE | re.DOTALL), done.stdout


def test_on_a_terminal_the_demo_ends_in_a_shell():
    with pexpect.spawn(sys.executable, DEMO, timeout=240, encoding="utf-8",
                       logfile=sys.stdout) as demo:
        demo.expect("Your turn")
        demo.expect("linux# ")
        demo.sendline("echo $((6 * 7))nd")
        demo.expect("42nd")
        demo.sendcontrol("]")
        demo.expect(pexpect.EOF)
        assert demo.wait() == 0
