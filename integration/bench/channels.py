# SPDX-License-Identifier: BSD-2-Clause
"""What a network's frames and a doorbell cost the firmware, at both ends.

The script makes the accesses that Linux's drivers make, and checks that each frame has arrived.
Run as a program, this lists each trap by function.

The ends have one hart and three, with Sv39 and misaligned buffers. A stream is 16 frames, each with
a notification. By QEMU's log, a ping's frame takes as many traps between two of Debian's kernels,
and one more if the sender's interrupt goes to another of its harts. A trap grows by about 40
instructions for each hart of the peer. A doorbell's first row counts the sender until it interrupts
the receiver, and then all of the receiver's trap.
"""

import random
import struct
from collections import Counter
from typing import Iterable, Sequence

from harness import virtio
from harness.board import KIB, MIB, PAGE, VIRT, Board
from harness.build import Build, current_build
from harness.config import Partition
from harness.virtio import BUFFER, FRAME, HEADER, QUEUE_SIZE, RECEIVE, TRANSMIT

from .meter import Step
from .script import Script
from .setting import Figures, Progress
from .trace import listing

LONE_TRAPS = "Traps for a lone frame"
LONE, STREAM = "A lone frame of 1,514 bytes", "Such a frame in a stream"
LONGEST = "Longest trap, budget of 1"
DOORBELL = "Doorbell, store to the peer's handler"
UNHEARD = "Traps of a receiver that has not enabled the interrupt"

_BOARD = VIRT
_DEVICE, _BELL = virtio.first_network(_BOARD), virtio.first_doorbell(_BOARD)
_EXTERNAL = 1 << 63 | 9
_STREAM = 16


class End:
    """One partition's drivers. Its frames are misaligned, so that every copy has to shift."""

    def __init__(self, s: Script, part: Partition, index: int, budget: int) -> None:
        self.s, self.part, self.hart, self.budget = s, part, part.harts[0], budget
        last = (s.board.aia or s.board.plic).sources
        self.source, self.bell_source = (last - index - n for n in (0, 2))
        base = part.ram.base + MIB // 2
        self.queues = [virtio.Queue(base + number * PAGE) for number in (RECEIVE, TRANSMIT)]
        self._frame, self._buffers = base + 2 * PAGE + 3, base + 16 * KIB + 2
        self.frame = random.Random(index).randbytes(FRAME)
        self._sent = self._received = 0
        self._write(self._frame - 3, bytes(3) + self.frame)
        receive = self.queues[RECEIVE]
        self._write(receive.table, b"".join(
            virtio.chain(n, [(self._buffers + n * BUFFER, HEADER + FRAME)], virtio.WRITE)
            for n in range(QUEUE_SIZE)))
        self._write(receive.available, struct.pack("<66H", 0, QUEUE_SIZE, *range(QUEUE_SIZE)))

    def _write(self, address: int, data: bytes) -> None:
        for at in range(0, len(data), 8):
            self.s.pages[self.part].words[address + at] = int.from_bytes(data[at:at + 8], "little")

    def access(self, form: str, address: int, value: int = 0) -> None:
        self.s.access("", form, address, value, hart=self.hart)

    def start(self, pieces: int) -> None:
        """Every frame is sent from one chain: a header, and then that many pieces."""
        cuts = [FRAME * n // pieces for n in range(pieces + 1)]
        self._write(self.queues[TRANSMIT].table, virtio.chain(0, [
            (self._frame + 2 * KIB - 3, HEADER),
            *((self._frame + start, end - start) for start, end in zip(cuts, cuts[1:]))]))
        for offset, value in virtio.set_up(self.queues):
            self.access("sw", _DEVICE + offset, value)

    def listen(self) -> None:
        plic, context = _BOARD.plic, _BOARD.plic.s_context[self.hart]
        for source in self.source, self.bell_source:
            self.access("sw", plic.priority(source), 1)
        self.access("sw", plic.enable(context, self.source),
                    1 << self.source % 32 | 1 << self.bell_source % 32)
        self.access("sw", plic.threshold(context), 0)

    def send(self, count: int = 1) -> None:
        self._sent += count
        self.access("sh", self.queues[TRANSMIT].available + 2, self._sent)
        self.access("sw", _DEVICE + virtio.QUEUE_NOTIFY, TRANSMIT)

    def claim(self, source: int) -> None:
        self.access("lw", _BOARD.plic.claim(_BOARD.plic.s_context[self.hart]))
        self.s.gives(source)

    def complete(self, source: int) -> None:
        self.access("sw", _BOARD.plic.claim(_BOARD.plic.s_context[self.hart]), source)

    def serve(self, interrupts: int = 1) -> None:
        for _ in range(interrupts):
            self.claim(self.source)
            self.access("lw", _DEVICE + virtio.INTERRUPT_STATUS)
            self.s.gives(virtio.USED_BUFFER)
            self.access("sw", _DEVICE + virtio.INTERRUPT_ACK, virtio.USED_BUFFER)
            self.complete(self.source)
        self.claim(0)

    def receive(self, sender: "End", count: int = 1) -> None:
        """The load of the status and its acknowledgement each move a budget of frames."""
        self.serve(-(-count // self.budget) // 2 + 1)
        self._received += count
        self.access("lhu", self.queues[RECEIVE].used + 2)
        self.s.gives(self._received)
        self.access("ld", self._buffers + (self._received - 1) * BUFFER + HEADER + FRAME - 8)
        self.s.gives(int.from_bytes(sender.frame[-8:], "little"))


class Channels:
    """A real-time partition with one hart, and its peer with three. Both use Sv39."""

    def __init__(self, build: Build, budget: int = 1, pieces: int = 1, board: Board = _BOARD,
                 end: type[End] = End) -> None:
        rt = Partition("rt", _BOARD.harts[-1:], _BOARD.rt_ram, "services")
        peer = Partition("peer", _BOARD.harts[:-1], _BOARD.guest_ram[0], "services")
        self.s = Script(board, build, False, rt, peer, "sv39", 0.001)
        self.rt, self.peer = end(self.s, rt, 0, budget), end(self.s, peer, 1, budget)
        for each in self.rt, self.peer:
            each.start(pieces)
        self._source = (virtio.channel("network", "rt", "peer",
                                       f"hspv,budgets = <{budget} {budget}>;")
                        + virtio.channel("doorbell", "rt", "peer"))
        self.listing = listing(build.firmware().image.with_suffix(".elf"))
        self._marked = len(self.s.steps)

    def steps(self) -> list[Step]:
        """Those since the last call."""
        found, self._marked = self.s.steps[self._marked:], len(self.s.steps)
        return found

    def listen(self) -> None:
        self.rt.listen()
        self.peer.listen()
        self.steps()

    def frames(self, sender: End, receiver: End, count: int = 1) -> list[Step]:
        for _ in range(count):
            sender.send()
        sender.serve()
        receiver.receive(sender, count)
        return self.steps()

    def ring(self, sender: End, receiver: End) -> tuple[list[Step], list[Step]]:
        self.s.add("", "op_take_external", hart=receiver.hart, cause=_EXTERNAL)
        sender.access("sw", _BELL)
        ringing = self.steps()
        receiver.claim(receiver.bell_source)
        receiver.complete(receiver.bell_source)
        return ringing, self.steps()

    def run(self) -> None:
        self.s.run(self._source)

    def traps(self, steps: Iterable[Step], harts: Sequence[int] = _BOARD.harts) -> list[list[int]]:
        """The instructions of each, by their offsets."""
        found: list[list[int]] = [[]]
        for offset in (offset for step in steps for hart in harts for offset in step.traces[hart]):
            found[-1].append(offset)
            if self.listing[offset][1] == "mret":
                found.append([])
        return found[:-1]

    def on_the_way(self, steps: Iterable[Step]) -> list[list[int]]:
        """A sender's trap until it has kicked the receiver, and then all of the receiver's."""
        sender, receiver = self.traps(steps)
        kick = max(n for n, offset in enumerate(sender)
                   if self.listing[offset][0] == "glue_kick_lines")
        return [sender[:kick + 1], receiver]


def _traces(build: Build) -> dict[str, list[list[int]]]:
    """The traps behind each row."""
    b = Channels(build)
    b.peer.send()
    b.peer.access("sw", _BELL)
    unheard = b.steps()
    b.listen()
    b.peer.serve()
    b.rt.claim(b.rt.bell_source)
    b.rt.complete(b.rt.bell_source)
    b.rt.receive(b.peer)
    b.steps()
    lone, back, stream = (b.frames(b.peer, b.rt), b.frames(b.rt, b.peer),
                          b.frames(b.peer, b.rt, _STREAM))
    (ringing, answer), (ringing_back, _) = b.ring(b.peer, b.rt), b.ring(b.rt, b.peer)
    b.run()

    chained = Channels(build, pieces=QUEUE_SIZE - 1)
    chained.listen()
    long_chain = chained.frames(chained.rt, chained.peer)
    chained.run()

    bulk = Channels(build, budget=_STREAM)
    bulk.listen()
    bulk_stream = bulk.frames(bulk.peer, bulk.rt, _STREAM)
    bulk.run()

    return {
        LONE: max(b.traps(lone), b.traps(back), key=lambda traps: sum(map(len, traps))),
        STREAM: b.traps(stream),
        "... with a budget of 16": bulk.traps(bulk_stream),
        LONGEST: [max(b.traps(lone + back + stream), key=len)],
        "... for a chain of 64 descriptors": [max(chained.traps(long_chain), key=len)],
        "Longest trap, budget of 16": [max(bulk.traps(bulk_stream), key=len)],
        DOORBELL: b.on_the_way(ringing),
        "... and the sender's return to its guest": b.traps(ringing),
        "... the same, to a peer with three harts": b.traps(ringing_back),
        "Its claim and completion": b.traps(answer),
        UNHEARD: b.traps(unheard, b.rt.part.harts),
    }


def run(build: Build, progress: Progress) -> Figures:
    progress("frames and doorbells")
    traces = _traces(build)
    figures = {LONE_TRAPS: {"ours": len(traces[LONE])}}
    for row, traps in traces.items():
        frames = _STREAM if row in (STREAM, "... with a budget of 16") else 1
        figures[row] = {"ours": sum(map(len, traps)) // frames}
    figures[UNHEARD] = {"ours": len(traces[UNHEARD])}
    return figures


def _main() -> None:
    build = current_build()
    code = listing(build.firmware().image.with_suffix(".elf"))
    for row, traps in _traces(build).items():
        print(row)
        for trap in traps:
            functions = Counter(code[offset][0] for offset in trap)
            print(f"{len(trap):8}:", ", ".join(f"{name} {n}" for name, n in functions.items()))


if __name__ == "__main__":
    _main()
