# SPDX-License-Identifier: BSD-2-Clause
"""virtio-mmio and its split queues, as a network's driver sees them."""

import struct
from dataclasses import dataclass
from typing import Iterator, Sequence

from .board import KIB, PAGE, Board
from .config import settings
from .guests import Probe

DRIVER_FEATURES, DRIVER_FEATURES_SEL = 0x20, 0x24
QUEUE_SEL, QUEUE_NUM, QUEUE_READY, QUEUE_NOTIFY = 0x30, 0x38, 0x44, 0x50
INTERRUPT_STATUS, INTERRUPT_ACK, STATUS = 0x60, 0x64, 0x70
QUEUE_DESC, QUEUE_DRIVER, QUEUE_DEVICE = 0x80, 0x90, 0xA0

ACKNOWLEDGE, DRIVER, DRIVER_OK, FEATURES_OK, NEEDS_RESET = 1, 2, 4, 8, 0x40
USED_BUFFER = 1
MAC, VERSION_1 = 1 << 5, 1 << 32
NEXT, WRITE = 1, 2
RECEIVE, TRANSMIT = 0, 1

HEADER, FRAME, QUEUE_SIZE, BUFFER = 12, 1514, 64, 2 * KIB


def channel(kind: str, first: str, second: str, properties: str = "", name: str = "") -> str:
    """Source for a network or a doorbell between the partitions with those labels."""
    return settings(f"""{name or kind} {{
        compatible = "hspv,{kind}"; hspv,ends = <&{first} &{second}>; {properties} }};""")


def first_network(board: Board) -> int:
    """Where both ends find it, unless the configuration places it."""
    return board.firmware.end - 3 * PAGE


def first_doorbell(board: Board) -> int:
    return board.firmware.end - 4 * PAGE


@dataclass(frozen=True)
class Queue:
    """Its three parts, in the page at `table`."""

    table: int

    @property
    def available(self) -> int:
        return self.table + 16 * QUEUE_SIZE

    @property
    def used(self) -> int:
        return self.table + 2 * KIB


def chain(first: int, buffers: Sequence[tuple[int, int]], flags: int = 0) -> bytes:
    """Descriptors from number `first` on, for buffers that are given by address and length."""
    return b"".join(
        struct.pack("<QIHH", address, length, flags | NEXT * (index < first + len(buffers)), index)
        for index, (address, length) in enumerate(buffers, first + 1))


def set_up(queues: Sequence[Queue], features: int = MAC | VERSION_1) -> Iterator[tuple[int, int]]:
    """The stores with which a driver resets and starts a device: each offset, and its value."""
    yield STATUS, 0
    yield STATUS, ACKNOWLEDGE | DRIVER
    for word in 0, 1:
        yield DRIVER_FEATURES_SEL, word
        yield DRIVER_FEATURES, features >> 32 * word & 0xFFFF_FFFF
    yield STATUS, ACKNOWLEDGE | DRIVER | FEATURES_OK
    for number, queue in enumerate(queues):
        yield QUEUE_SEL, number
        yield QUEUE_NUM, QUEUE_SIZE
        for register, address in ((QUEUE_DESC, queue.table), (QUEUE_DRIVER, queue.available),
                                  (QUEUE_DEVICE, queue.used)):
            yield register, address & 0xFFFF_FFFF
            if address >> 32:
                yield register + 4, address >> 32
        yield QUEUE_READY, 1
    yield STATUS, ACKNOWLEDGE | DRIVER | FEATURES_OK | DRIVER_OK


def echo_request(size: int = FRAME) -> bytes:
    """A ping of the real-time guest, which checks no checksum."""
    return (bytes(12) + struct.pack(">HBBHHHBBH4s4sB", 0x0800, 0x45, 0, size - 14, 0, 0, 64, 1, 0,
                                    bytes([10, 0, 0, 1]), bytes([10, 0, 0, 2]), 8)
            + bytes(n % 251 for n in range(size - 35)))


class Driver:
    """A network's driver on one hart of a probe guest. Each queue has one chain, of one buffer."""

    def __init__(self, probe: Probe, device: int) -> None:
        self.probe, self.device, self._memory = probe, device, probe.machine.memory
        self.queues = [Queue(probe.scratch + number * PAGE) for number in (RECEIVE, TRANSMIT)]
        self.buffers = [probe.scratch + (2 + number) * PAGE + 2 for number in (RECEIVE, TRANSMIT)]

    def start(self, frame: bytes) -> None:
        """With `frame` in the transmit queue's buffer, and nothing offered."""
        self.probe.store(self.device + STATUS, 0)
        self._memory.write(self.probe.scratch, bytes(4 * PAGE))
        self._memory.write(self.buffers[TRANSMIT] + HEADER, frame)
        self.describe(RECEIVE, self.buffers[RECEIVE], HEADER + FRAME, WRITE)
        self.describe(TRANSMIT, self.buffers[TRANSMIT], HEADER + len(frame))
        for offset, value in set_up(self.queues):
            self.probe.store(self.device + offset, value)

    def describe(self, queue: int, address: int, length: int, flags: int = 0) -> None:
        self._memory.write(self.queues[queue].table, chain(0, [(address, length)], flags))

    def begin_offering(self, queue: int, chains: int = 1, times: int = 1) -> None:
        """Each time, it lets that many chains wait in the queue and notifies the device."""
        ring = self.queues[queue]
        self.probe.begin("top_up_queue", ring.available + 2, ring.used + 2,
                         self.device + QUEUE_NOTIFY, queue, chains, count=times)

    def offer(self, queue: int, chains: int = 1, times: int = 1) -> None:
        self.begin_offering(queue, chains, times)
        assert not self.probe.finish().traps

    def used(self, queue: int) -> int:
        return int.from_bytes(self._memory.read(self.queues[queue].used + 2, 2), "little")

    def needs_reset(self) -> bool:
        return bool(self.probe.load(self.device + STATUS) & NEEDS_RESET)

    def receive(self) -> bytes | None:
        """Polls until a frame has arrived, or the device has failed."""
        before = self.used(RECEIVE)

        def done() -> bool:
            self.offer(RECEIVE)
            return self.used(RECEIVE) != before or self.needs_reset()

        self.probe.machine.wait_until(done, "a frame")
        if self.used(RECEIVE) == before:
            return None
        return self._memory.read(self.buffers[RECEIVE] + HEADER, FRAME)
