# SPDX-License-Identifier: BSD-2-Clause
"""A probe guest drives a network to the real-time guest, well and badly, and rings a doorbell."""

from collections import Counter
from dataclasses import replace

import pytest

from harness import sbi, virtio
from harness.board import SIFIVE_U, VIRT
from harness.guests import FOREVER
from harness.system import System, probe_partition, rt_partition
from harness.undisturbed import assert_rt_noticed_nothing, start_beside_rt
from harness.virtio import FRAME, HEADER, NEXT, QUEUE_SIZE, RECEIVE, TRANSMIT, WRITE

PING = virtio.echo_request()
PAYLOAD = 38  # the first byte that a ping's answer repeats
LAN = virtio.channel("network", "probe", "rt", name="lan")
EXTERNAL = 1 << 9


def assert_pings(driver):
    driver.start(PING)
    driver.offer(TRANSMIT)
    answer = driver.receive()
    assert answer[34] == 0 and answer[PAYLOAD:] == PING[PAYLOAD:]


@pytest.fixture
def system(boot, board):
    system = boot([probe_partition(board, harts=board.harts[:3]), rt_partition(board)], LAN)
    system.driver = virtio.Driver(system.probe, virtio.first_network(board))
    return system


def test_a_ping_is_answered_on_harts_without_a_time_csr(build):
    with System(SIFIVE_U, build, [probe_partition(SIFIVE_U), rt_partition(SIFIVE_U)],
                LAN) as system:
        system.wait_for_guests()
        assert_pings(virtio.Driver(system.probe, virtio.first_network(SIFIVE_U)))


def test_a_faulty_driver_harms_only_itself(system):
    driver, own = system.driver, system.driver.buffers[TRANSMIT]
    # If the firmware sent this for the driver, rt would answer it.
    foreign = VIRT.rt_ram.end - VIRT.rt_ram.size // 2
    system.memory.write(foreign + HEADER, PING)
    for queue, address, flags, chains in [
            (RECEIVE, system.rt.canary, WRITE, 1), (RECEIVE, VIRT.firmware.base, WRITE, 1),
            (RECEIVE, VIRT.rt_ram.base - FRAME, WRITE, 1), (RECEIVE, VIRT.clint.base, WRITE, 1),
            (TRANSMIT, foreign, 0, 1), (TRANSMIT, -8 % (1 << 64), 0, 1),
            (TRANSMIT, own, NEXT, 1), (TRANSMIT, own, 0, QUEUE_SIZE + 1)]:
        driver.start(PING)
        driver.describe(queue, address, HEADER + FRAME, flags)
        if flags & NEXT:  # the second descriptor is its own successor
            system.memory.write(driver.queues[queue].table + 16, virtio.chain(0, [(own, 1)], NEXT))
        driver.offer(TRANSMIT, chains)
        assert driver.receive() is None
        system.rt.assert_undisturbed()
    system.find(r"^\[hspv\] probe: network lan needs a reset: a buffer is not in its private RAM")
    assert_pings(driver)


def test_other_harts_rewrite_a_descriptor_during_the_copies(system):
    """One writes the driver's own buffer there, and the other rt's canary."""
    driver, outcomes = system.driver, Counter()
    racers = [system.probes[hart] for hart in (1, 2)]
    for racer, address in zip(racers, (driver.buffers[RECEIVE], system.rt.canary)):
        system.probe.start(racer)
        racer.begin("op_sd", driver.queues[RECEIVE].table, address, count=FOREVER)

    def race():
        driver.start(PING)
        driver.offer(TRANSMIT)
        outcomes["received" if driver.receive() else "refused"] += 1
        return min(outcomes["received"], outcomes["refused"]) >= 5

    system.wait_until(race, "both writers to win", timeout=180)
    for racer in racers:
        racer.end_loop()
    system.rt.assert_undisturbed()
    assert_pings(driver)


def test_a_peer_that_floods_and_never_reads_stalls_nobody(system):
    """rt has 8 buffers, and the firmware holds 16 frames each way."""
    driver = system.driver
    driver.start(PING)
    driver.begin_offering(TRANSMIT, QUEUE_SIZE, FOREVER)
    system.wait_until(lambda: driver.used(TRANSMIT) == 16 + 8 + 16, "every buffer to fill")
    calls = system.probe.mailbox["calls"]
    system.rt.assert_undisturbed()
    system.wait_until(lambda: system.probe.mailbox["calls"] > calls + 100, "the flood to go on")
    system.probe.end_loop()
    assert driver.used(TRANSMIT) == 40
    assert driver.receive()[PAYLOAD:] == PING[PAYLOAD:]


def test_a_flood_that_is_served_leaves_rt_its_device_s_interrupts(system):
    driver = system.driver
    driver.start(bytes(FRAME))  # which rt drops
    driver.begin_offering(TRANSMIT, QUEUE_SIZE, FOREVER)
    system.wait_until(lambda: driver.used(TRANSMIT) > 200, "a flood")
    system.rt.wait_for_interrupts(10)
    system.probe.end_loop()
    system.rt.assert_undisturbed()


def test_a_channel_that_rt_does_not_listen_to_never_enters_its_firmware(boot, board):
    """rt drives only its first network, and ignores a doorbell as it has no ring."""
    system = start_beside_rt(boot, board, probe_partition(board), source=(
        LAN + virtio.channel("network", "probe", "rt") + virtio.channel("doorbell", "probe", "rt")))
    driver = virtio.Driver(system.probe, virtio.first_network(board) + 0x200)
    driver.start(PING)
    driver.offer(TRANSMIT, times=100)
    assert driver.used(TRANSMIT) == 100
    assert not system.probe.access("sw", virtio.first_doorbell(board), count=100, stride=0).traps
    assert_rt_noticed_nothing(system)


def test_a_ring_reaches_a_hart_that_waits_for_a_remote_fence(boot, board):
    """Its kick shares a mailbox with the fences that the partition's two harts send each other."""
    near = probe_partition(board)
    far = replace(near, name="far", harts=board.harts[-1:], ram=board.rt_ram, devices=())
    source, bell, plic = 90, virtio.first_doorbell(board), board.plic
    system = boot([near, far], virtio.channel("doorbell", "probe", "far",
                                              f"hspv,sources = <{source} 91>;"))
    listener, other, ringer = system.probes.values()
    context = plic.s_context[listener.hart]
    listener.store(plic.priority(source), 1)
    listener.store(plic.enable(context, source), 1 << source % 32)
    listener.store(plic.threshold(context), 0)
    listener.start(other)
    other.begin_ecall(sbi.REMOTE_FENCE_I, 1, listener.hart, count=FOREVER)
    for _ in range(30):
        listener.begin_ecall(sbi.REMOTE_FENCE_I, 1, other.hart, count=FOREVER)
        system.wait_until(lambda: listener.mailbox["calls"], "a fence")
        ringer.store(bell, 1)
        listener.end_loop()
        assert listener.call("op_take_sip", 0).a1 & EXTERNAL
        assert listener.load(plic.claim(context)) == source
        listener.store(plic.claim(context), source)
        assert not listener.call("op_take_sip", 0).a1 & EXTERNAL
