# SPDX-License-Identifier: BSD-2-Clause
"""Links between bare-metal guests and with Linux, and the ring with a link as doorbell."""

import contextlib
import hashlib
import re

import pytest

from harness.board import KIB, MIB, SIFIVE_U, VIRT
from harness.build import Build
from harness.config import configuration, pmp_limits
from harness.guests import LOAD_FAULT, STORE_FAULT
from harness.link import FIFO, SHARED, Linked, link, link_partitions
from harness.linux import PROMPT, initramfs, kernel
from harness.system import probe_partition, remainder_partition
from harness.tree import read_property

VARIANTS = {
    "virt": (VIRT, "1.8.1", ""),
    "virt-1.6-pmp8": (VIRT, "1.6", pmp_limits(8)),
    "sifive_u": (SIFIVE_U, "1.8.1", ""),
}


@contextlib.contextmanager
def pair(build_dir, variant="virt", others=(), **options):
    board, release, source = VARIANTS[variant]
    with Linked(board, Build(build_dir, release), [*link_partitions(board), *others],
                link("wire", "a", "b") + source, **options) as system:
        system.wait_for_guests()
        yield system


@pytest.fixture(params=VARIANTS)
def system(request, build_dir):
    with pair(build_dir, request.param, log_traps=True) as running:
        yield running
        print(running.transcript())


def firmware_entries(system, mark, end):
    return [trap for trap in system.traps.since(mark, end.hart) if trap.enters_firmware]


def assert_ticks_are_free(system):
    a = system.ends[0]
    a.wait_for_more("ticks", 5)
    mark = system.traps.mark()
    a.wait_for_more("ticks", 21)
    assert sum(trap.device_interrupt for trap in system.traps.since(mark, a.hart)) >= 20
    assert firmware_entries(system, mark, a) == []


def flood(sender):
    """Sends until the link is full, and returns all that is on its way."""
    before = sender["to_send"]  # "sent" may still be a byte behind
    data = sender.send_noise(3 * FIFO)
    sender.wait_for("sent", before + FIFO - 15)
    sender.wait_for_more("turns", 10)
    assert sender["sent"] <= before + FIFO
    return data


def test_a_mebibyte_each_way_arrives_intact(build_dir):
    with pair(build_dir, lifetime=600) as system:
        system.exchange(MIB, timeout=500)


def test_hardware_interrupts_are_free_beside_an_idle_link_and_work_beside_a_busy_one(system):
    a, b = system.ends
    assert_ticks_are_free(system)
    system.exchange(2 * KIB)
    assert_ticks_are_free(system)

    a.set("hold", 1)
    start, data = a["received"], b.send_noise(100)
    a.wait_for("held", 1)
    a.wait_for_more("ticks", 10)
    assert a["received"] == start
    a["hold"] = 0
    a.expect(data, start)
    assert_ticks_are_free(system)


def test_a_receiver_that_does_not_listen_is_left_alone_and_loses_nothing(system):
    a, b = system.ends
    for deafness, entries in ("stalled", 0), ("disabled", 0), ("masked", 1):
        a.wait_for_more("ticks", 3)
        a.set(deafness, 1)
        start, interrupts, mark = a["received"], a["interrupts"], system.traps.mark()
        data = flood(b)
        assert len(firmware_entries(system, mark, a)) <= entries, deafness
        assert (a["received"], a["interrupts"]) == (start, interrupts), deafness
        a[deafness] = 0
        a.expect(data, start)


def test_a_link_recovers_from_a_restart_of_either_end(system):
    a, b = system.ends
    for end, peer in (a, b), (b, a):
        # It goes down with the link's interrupt claimed, and bytes unread.
        end.set("hold", 1)
        peer.send_noise(100)
        end.wait_for("held", 1)
        peer.wait_for("sent", peer["to_send"])
        losses = peer["carrier_losses"]
        peer.set("masked", 1)  # however late it looks, it sees the carrier drop
        end.reboot()
        end.set("hold", 0)
        peer["masked"] = 0
        peer.wait_for("carrier_losses", losses + 1)
        system.wait_for_guests()
        assert end["received"] == 0
        system.exchange(2 * KIB)

    # A sender that waits for room is released when its peer goes down.
    b.set("stalled", 1)
    flood(a)
    b.shut_down()
    a.wait_for_carrier(False)
    a.wait_for("sent", a["to_send"])
    assert_ticks_are_free(system)


def test_a_third_partition_cannot_reach_the_link(build_dir):
    with pair(build_dir, others=[probe_partition(VIRT)]) as system:
        a, b = system.ends
        probe, plic = system.probe, VIRT.plic
        assert b"hspv,link" not in probe.tree()
        a.set("stalled", 1)
        data = b.send_noise(100)
        b.wait_for("sent", 100)
        for end in system.ends:
            tree = system.memory.read_tree(end["tree"])
            path = read_property(tree, "/aliases", "serial1").rstrip(b"\0").decode()
            assert read_property(tree, path, "hspv,link") == b"wire\0"
            base = int.from_bytes(read_property(tree, path, "reg")[:8], "big")
            source = int.from_bytes(read_property(tree, path, "interrupts-extended")[4:], "big")
            for form, cause in ("lbu", LOAD_FAULT), ("sb", STORE_FAULT):
                result = probe.access(form, base, count=8, stride=1)
                assert (result.traps, result.cause) == (8, cause)
            probe.store(plic.priority(source), 0)
            assert probe.load(plic.priority(source)) == 0
            assert probe.load(plic.pending(source)) == 0
        a["stalled"] = 0
        a.expect(data, 0)
        assert b["received"] == 0
        system.exchange(KIB)


def test_a_ring_with_the_link_as_doorbell_outlasts_restarts(build_dir):
    with pair(build_dir, ring=True) as system:
        a, b = system.ends
        system.exchange(MIB)
        for end, peer in (a, b), (b, a):
            end.set("stalled", 1)
            doorbells = peer["doorbells"]
            for _ in range(5):
                peer.send_noise(10)
                peer.wait_for("sent", peer["to_send"])
            assert peer["doorbells"] <= doorbells + 2
            peer.send_noise(SHARED.size)  # more than fits
            end.reboot()
            end["stalled"] = 0
            peer.wait_for("peer_restarts", 1)
            system.exchange(MIB)
        assert a["peer_restarts"] == b["peer_restarts"] == 1


def test_linux_has_one_link_as_its_console_and_another_for_data(build_dir):
    build, ends = Build(build_dir), link_partitions(VIRT)
    source = link("terminal", "a", "linux", "hspv,console = <&linux>;") + link("data", "b", "linux")
    with Linked(VIRT, build, ends, source, kernel=kernel(),
                config=configuration(VIRT, [*ends, remainder_partition(VIRT)]),
                arguments=["-initrd", str(initramfs(build)), "-append", "quiet"]) as system:
        terminal, peer = system.ends

        def run(command, pattern=""):
            """Waits for the pattern, and then the prompt."""
            start = terminal["received"]
            terminal.send(f"{command}\n".encode())
            regex = re.compile(f"\n.*{pattern}.*{PROMPT}".encode(), re.DOTALL)
            system.wait_until(lambda: regex.search(terminal.inbox(start)), f"{command!r} to end")

        try:
            system.wait_until(lambda: PROMPT.encode() in terminal.inbox(), "Linux's shell", 180)
            run("exec 3<>/dev/ttyS2; stty raw -echo -clocal crtscts <&3")
            # While no process reads, the driver drops RTS and the sender waits.
            data = peer.send_noise(5 * KIB)
            run("while grep '^2:.*RTS' /proc/tty/driver/serial; do sleep 1; done")
            data += peer.send_noise(27 * KIB)
            peer.wait_for_more("turns", 50)
            assert peer["sent"] <= 5 * KIB + FIFO
            run(f"head -c {len(data)} <&3 >/tmp/data; sha256sum /tmp/data",
                hashlib.sha256(data).hexdigest())
            run("cat /tmp/data >&3")
            peer.expect(data, 0)

            run("(cat; echo hung' 'up) <&3 &")
            assert b"hung up" not in terminal.inbox()
            peer.shut_down()
            system.wait_until(lambda: b"hung up" in terminal.inbox(), "the reader's hang-up")
        finally:
            print(terminal.inbox().decode(errors="replace"))
