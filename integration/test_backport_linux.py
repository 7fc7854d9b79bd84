# SPDX-License-Identifier: BSD-2-Clause
"""The kernel of Debian's backports complains of no more in a partition than on stock OpenSBI."""

import re
from dataclasses import replace

import pytest

from harness.board import VIRT, VIRT_APLIC, VIRT_IMSIC, Terminal
from harness.build import Build, backport
from harness.linux import FLOOD, Linux, Shell, bootargs, bring_online, initramfs, take_offline

# With an IMSIC, Linux finds the harness's PCI card before the board's UART.
BOARDS = [VIRT, VIRT_APLIC, replace(VIRT_IMSIC, terminal=Terminal("ttyS0", "ttyS0"))]
WARNING = 4  # the kernel's log level


def complaints(shell):
    """Uses interrupts and hotplug, and returns the log's errors and warnings without numbers."""
    shell.wait_for_shell()
    shell.run(FLOOD)
    shell.run(f"{take_offline(1)} && {bring_online(1)}")
    assert shell.run("cat /proc/sys/kernel/tainted") == "0"
    # The test's own line shows that a warning would be seen.
    shell.run(f"echo '<{WARNING}>the last warning' >/dev/kmsg")
    log = re.findall(r"^<(\d+)>\[[ \d.]+\] (.*)", shell.run("dmesg -r"), re.MULTILINE)
    assert any(text.startswith("Linux version") for _, text in log)
    found = {re.sub(r"\b(0x)?[\da-f]*\d[\da-f]*\b|\d+", "N", text)
             for level, text in log if int(level) % 8 <= WARNING}
    assert "the last warning" in found
    # These say that the host was busy.
    busy = ("may not have stopped|isn't stopped|hrtimer: interrupt took|sched: .*throttling|"
            "DL replenish lagged|[Ll]ong readout interval")
    return {text for text in found if not re.search(busy, text)}


@pytest.mark.parametrize("board", BOARDS, ids=str)
def test_a_partition_brings_no_new_error_or_warning(build_dir, board):
    build = Build(build_dir)
    options = {"kernel": backport("vmlinuz"),
               "arguments": ["-initrd", str(initramfs(build)), "-append", bootargs(board)]}
    # Stock OpenSBI relies on what a reset leaves in the CSRs.
    with Shell(board, build.firmware(stock=True).image, dirty=False, **options) as stock:
        usual = complaints(stock)
    with Linux(board, build, **options) as linux:
        assert complaints(linux) <= usual
        assert linux.run("uname -r") == backport("vmlinuz").parent.name
        assert linux.run("nproc") == str(len(board.harts) - 1)
        linux.rt.assert_undisturbed()
        assert ": denied " not in linux.output
