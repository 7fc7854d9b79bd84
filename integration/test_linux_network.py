# SPDX-License-Identifier: BSD-2-Clause
"""Two Debian Linux partitions on a network, with stock modules, beside the real-time guest.

The first also runs the example of the ring against that guest.
"""

import itertools
import re
import shlex

import pytest

from harness.board import EXAMPLES, MIB, VIRT, Range
from harness.build import Build
from harness.config import Partition, configuration
from harness.linux import PROMPT, ManagingLinux, start_network

RING = EXAMPLES / "qemu-virt-ring.dtsi"
NEAR, FAR = "10.0.0.1", "10.0.0.3"
OTHER = Partition("other", [2], Range(0xA000_0000, 256 * MIB), devices=[VIRT.console],
                  image=Range(0xB000_0000, 64 * MIB),
                  properties='hspv,bootargs = "console=ttyS0 quiet";')
SOURCE = RING.read_text() + configuration(VIRT, [OTHER]) + """
    &{/chosen/opensbi-domains/lan} { hspv,ends = <&{/chosen/opensbi-domains/linux} &other>; };"""
PORTS = itertools.count(5000)
SLOW = 400  # seconds, for a transfer on a busy host


class Other:
    """The second Linux, whose shell is on the board's UART."""

    def __init__(self, machine):
        self.machine = machine
        self.tags = itertools.count()

    def run(self, command, timeout=180):
        tag = f"@{next(self.tags)}"
        self.machine.sendline(f"echo {tag}'<'; {command}; echo {tag}'>'$?")
        found = self.machine.expect(rf"(?s){tag}<\n(.*){tag}>(\d+)\n", timeout)
        assert found[2] == "0", found[0]
        return found[1].strip()

    def come_up(self):
        self.machine.expect(PROMPT, timeout=180)
        self.run(f"dmesg -n 1; {start_network(FAR)}")


@pytest.fixture(scope="module")
def linux(build_dir):
    build = Build(build_dir)
    machine = ManagingLinux(build, SOURCE, terminal="ttyS0", lifetime=850)
    machine.load_linux(build, OTHER.name, OTHER.image.base)
    with machine:
        machine.rt.wait_for_interrupts()
        machine.rt.silence()
        machine.wait_for_shell()
        machine.run(start_network(NEAR))
        machine.other = Other(machine)
        machine.other.come_up()
        yield machine


def wait_for_carrier(side, present):
    side.run(f"until grep -q {present:d} /sys/class/net/eth0/carrier; do usleep 20000; done")


def transfer(sender, receiver, address, mebibytes):
    """Random bytes over TCP. nc hands its socket over, as its own buffer is small and slow."""
    port = next(PORTS)
    receiver.run(f"(nc -l -p {port} -e sh -c 'md5sum >/tmp/{port}' &); "
                 f"until netstat -ltn 2>&1 | grep -q :{port}; do usleep 20000; done")
    sent = sender.run(f"dd if=/dev/urandom of=/tmp/data bs=1M count={mebibytes} 2>/dev/null; "
                      "stat -c %s /tmp/data; md5sum </tmp/data", timeout=SLOW)
    sender.run(f"nc {address} {port} -e dd if=/tmp/data bs=64k; rm /tmp/data", timeout=SLOW)
    received = receiver.run(f"until [ -s /tmp/{port} ]; do usleep 20000; done; cat /tmp/{port}")
    assert sent.split() == [str(mebibytes * MIB), *received.split()]


def both_ways(linux, mebibytes):
    for side in linux, linux.other:
        wait_for_carrier(side, True)
    transfer(linux, linux.other, FAR, mebibytes)
    transfer(linux.other, linux, NEAR, mebibytes)


def mac_of(side):
    return side.run("cat /sys/class/net/eth0/address")


def test_a_thousand_pings_lose_nothing(linux):
    """Each follows the last answer, as a burst of answers would overflow ping's own socket."""
    wait_for_carrier(linux, True)
    assert "1000 packets transmitted, 1000 packets received, 0% packet loss" in linux.run(
        f"ping -q -A -i 30 -c 1000 {FAR}")


def test_64_mib_arrive_intact_each_way(linux):
    both_ways(linux, 64)
    for side in linux, linux.other:
        counts = side.run("cd /sys/class/net/eth0/statistics; cat [rt]x_errors [rt]x_dropped; cd /")
        assert counts.split() == ["0"] * 4
    linux.rt.assert_undisturbed()


def test_they_connect_again_after_either_reboots_in_the_middle_of_a_stream(linux):
    macs = mac_of(linux), mac_of(linux.other)
    assert macs[0] != macs[1]
    flood = "(ping -q -i 0.001 -s 1472 {} >/dev/null 2>&1 &); usleep 200000"
    linux.run(flood.format(FAR))
    linux.sendline("reboot -f")
    wait_for_carrier(linux, False)
    linux.run("killall ping")
    linux.expect(r"\[hspv\] other: restarting")
    linux.other.come_up()
    both_ways(linux, 1)

    linux.other.run(flood.format(NEAR))
    start = len(linux.shell_output)
    linux.type("reboot -f")
    linux.expect(r"\[hspv\] linux: restarting")
    wait_for_carrier(linux.other, False)
    linux.other.run("killall ping")
    linux.wait_for_shell(start)
    linux.run(start_network(NEAR))
    both_ways(linux, 1)
    assert (mac_of(linux), mac_of(linux.other)) == macs
    assert "needs a reset" not in linux.output
    linux.rt.assert_undisturbed()


def test_the_example_of_the_ring_talks_to_the_real_time_guest(linux):
    """With the command that the example gives. Each process is a new session of the ring."""
    command = re.search(r"(ring-client 0x.*) hello", RING.read_text())[1]
    assert linux.run(f"{command} hello {shlex.quote('two words')}") == "HELLO\nTWO WORDS"
    # These go round the ring several times.
    assert linux.run(f"{command} $(seq 99 | while read n; do printf 'x%02000d ' $n; done) | "
                     "tr -d 0 | tail -n 2") == "X98\nX99"
    linux.run("hspvctl stop rt && hspvctl start rt")
    assert linux.run(f"{command} again").endswith("AGAIN")
    linux.rt.assert_undisturbed()
