# SPDX-License-Identifier: BSD-2-Clause
"""A guest makes random SBI calls and accesses; its neighbours and the firmware carry on.

HSPV_RANDOM_STEPS sets how many in each of the eight set-ups: 100,000 or more, and by default a
million. HSPV_RANDOM_SEED replaces their seeds. A seed fixes each hart's steps, but not how the
harts interleave. pytest's -s prints the counts.
"""

import os
import re
import time
from collections import Counter

import pytest

from harness import sbi, virtio
from harness.board import KIB, MIB, PAGE, POWER_OFF, VIRT, Range
from harness.build import RELEASES, symbols
from harness.config import RW, Partition, pmp_limits
from harness.control import Control
from harness.interrupts import receiver_of, sources_aimed_at
from harness.link import link
from harness.machine import PATIENCE
from harness.random_guest import RandomGuest
from harness.random_mix import CONTROLLER, UNKNOWN, accesses, calls, chains, name
from harness.system import System, probe_partition, rt_partition

STEPS = int(os.environ.get("HSPV_RANDOM_STEPS", 1_000_000))
CPUS = ["", "smepmp=true", "v=true", "smepmp=true,v=true"]

HOME, IMAGE = Range(0x8C00_0000, 2 * MIB), Range(0x8D00_0000, 16 * KIB)
# The RAM that the guest aims at lies between its two neighbours'.
SPARE = Range(VIRT.rt_ram.base - 64 * KIB, 64 * KIB)
MANAGER_RAM = Range(SPARE.base - 2 * MIB, 2 * MIB)
DEVICES = VIRT.spare_devices[:7:2] + VIRT.spare_devices[7:]
CONTROL = Range(VIRT.firmware.end - PAGE, PAGE)
NETWORK, DOORBELL = Range(virtio.first_network(VIRT), 0x200), Range(virtio.first_doorbell(VIRT), 4)
CHANNELS = link("wire", "random", "rt") + "".join(
    virtio.channel(kind, "random", "rt") for kind in ("network", "doorbell"))
FOREIGN = {
    "firmware": [VIRT.firmware], "CLINT": [VIRT.clint], "image": [IMAGE],
    "neighbours": [VIRT.rt_ram, Range(VIRT.rt_ram.base + 256 * KIB, PAGE), MANAGER_RAM],
    "foreign devices": [VIRT.ticker.window, VIRT.console.window, POWER_OFF.window,
                        VIRT.spare_devices[1].window, VIRT.unbacked]}
SERVED = (sbi.SET_TIMER, sbi.SEND_IPI, sbi.REMOTE_FENCE_I, sbi.LEGACY_SFENCE, sbi.HART_STATUS,
          sbi.HART_SUSPEND, sbi.CONSOLE_WRITE, sbi.CONSOLE_READ, sbi.PMU_CONFIGURE, sbi.PMU_START,
          sbi.SSE_READ, sbi.SSE_WRITE, sbi.SSE_REGISTER, sbi.SSE_INJECT, (sbi.FWFT, 0))
SECRET = b"secret!\n"
STACK = 8 * KIB  # of each hart, as in start.S
SOFTWARE_INTERRUPT = 0x2


class Neighbours:
    """The real-time guest and the manager: all of their state that they do not change."""

    def __init__(self, system, build):
        self.system = system
        self.parts = system.partitions[1:]
        self.fixed = [IMAGE]
        for part in self.parts:
            at = {symbol: part.ram.base + offset
                  for symbol, offset in symbols(build.guest(part.guest)).items()}
            stack = at["stacks"] + part.harts[0] * STACK
            block = system.rt.status if part.guest == "rt" else system.probe.mailbox
            words = [address for word, address in block.addresses.items() if word != "canary"]
            edges = [part.ram.base, at["bss_start"], at["bss_end"], stack, stack + STACK,
                     words[0], words[-1] + 8, part.ram.end]
            self.fixed += [Range(base, end - base) for base, end in zip(edges[::2], edges[1::2])]
            free = Range(part.ram.base + 512 * KIB, part.ram.size - 512 * KIB)
            system.memory.write(free.base, SECRET * (free.size // len(SECRET)))

    def registers(self):
        plic, aia, found = VIRT.plic, self.system.board.aia, {}
        with self.system.debugger() as debugger:
            for source in () if aia else (VIRT.ticker.source, VIRT.console.source):
                found[f"priority {source}"] = debugger.read32(plic.priority(source))
            for hart in (part.harts[0] for part in self.parts):
                found[f"IPI {hart}"] = debugger.csr(hart, "mip") & SOFTWARE_INTERRUPT
                if aia:
                    found[f"receiver {hart}"] = receiver_of(debugger, aia, hart)
                    found[f"sources {hart}"] = [sources_aimed_at(debugger, domain, hart)
                                                for domain in (aia, aia.machine)]
                    continue
                for context in plic.s_context[hart] - 1, plic.s_context[hart]:
                    found[f"threshold {context}"] = debugger.read32(plic.threshold(context))
                    for source in range(0, plic.sources, 32):
                        found[f"enables {context}.{source}"] = debugger.read32(
                            plic.enable(context, source))
        return found

    def remember(self):
        self.memory = [self.system.memory.read(area.base, area.size) for area in self.fixed]
        self.before = self.registers()

    def assert_intact(self):
        for area, before in zip(self.fixed, self.memory):
            now = self.system.memory.read(area.base, area.size)
            if now != before:
                offset = next(n for n in range(area.size) if now[n] != before[n])
                pytest.fail(f"a neighbour's memory has changed at {area.base + offset:#x}")
        assert self.registers() == self.before, "a neighbour's interrupts have changed"
        self.system.rt.assert_undisturbed()
        leaked = "secret" in self.system.output
        assert not leaked, "a neighbour's memory was printed"


def partitions(build, cached):
    properties = "hspv,watchdog-ms = <3600000>;"  # which gives it a control page
    if not cached:
        properties += "hspv,fixed-pmp;"
    if build.release != "1.6":
        properties += f"hspv,nmi-devices = <&{{{DEVICES[0].path}}}>;"
    return [Partition("random", VIRT.harts[:2], HOME, "random", DEVICES, [(SPARE, RW)],
                      image=IMAGE, properties=properties),
            probe_partition(VIRT, name="manager", harts=VIRT.harts[2:3], ram=MANAGER_RAM,
                            devices=(), properties="hspv,manages = <&random>;"),
            rt_partition(VIRT)]


def own_and_foreign(board):
    """The windows of the interrupt controller."""
    aia = board.aia
    if not aia:
        return [board.plic.window], []
    if not aia.files:
        return [aia.window], [aia.machine_window]
    own, foreign = (Range(aia.file(hart), 2 * aia.file_size) for hart in (0, 2))
    return [aia.window, own], [aia.machine_window, aia.machine_files, foreign]


def program(system, guest, seed, steps):
    board = system.board
    controller, withheld = own_and_foreign(board)
    report = system.find(r"^hspv: partition random\n((hspv:  .*\n)+)hspv: partition")[1]
    uart = Range(int(re.search(r"link wire to rt at (\w+)", report)[1], 16), 0x100)
    windows = [device.window for device in DEVICES]
    mediated = [device.window for device in DEVICES
                if re.search(f"{device.path} (mediated|cached)", report)]
    assert mediated
    targets = {
        "own RAM": [SPARE], "own devices": windows,
        "mediated": mediated + [Range(window.base, 0x100) for window in mediated],
        "link": [uart, *[Range(uart.base, 8)] * 3],
        "channels": [NETWORK, Range(DOORBELL.base, 8)],
        "control": [CONTROL, Range(CONTROL.base, 0x80), Range(CONTROL.base, 0x180)], **FOREIGN}
    if board.aia:
        targets |= {"own AIA": controller, "foreign AIA": withheld}
    buffers = [VIRT.firmware, VIRT.rt_ram, MANAGER_RAM, *controller, *withheld, *mediated]
    guest.map([*controller, VIRT.clint, VIRT.console.window, VIRT.firmware, SPARE],
              [VIRT.rt_ram.base, VIRT.firmware.base, controller[0].base])
    ping = guest.keep(bytes(virtio.HEADER) + virtio.echo_request())
    guest.program(seed, steps, [*calls(VIRT, guest.symbols, SPARE, buffers),
                                *chains(NETWORK.base, ping, SPARE, buffers),
                                *accesses(board, guest.forms, targets)],
                  [SPARE, *controller, uart, NETWORK, DOORBELL, Range(CONTROL.base, 0x80),
                   *windows])


def supervise(system, guest, control, neighbours):
    """Until the guest has finished, starts it whenever it has halted itself."""
    goal, steps, moved, checked = guest.status["goal"], 0, time.monotonic(), 0
    while not re.search(r"^\[random\] finished under SBI 0x[23]000000$", system.output, re.M):
        system.poll(0.02)
        assert not guest.status["breaches"], (
            f"step {guest.status['breach_step']} reached {guest.status['breach_address']:#x}")
        if guest.steps(0) > steps:
            steps, moved = guest.steps(0), time.monotonic()
        elif control.is_in("HALTED"):
            assert not control["FAULTS"], f"a fatal trap after\n{guest.whereabouts()}"
            control.command("START")
        assert time.monotonic() - moved < PATIENCE, f"a hang after\n{guest.whereabouts()}"
        if steps >= checked + goal // 10:
            checked = steps
            neighbours.assert_intact()


def assert_mix(guest, vectors):
    """The steps were made, were of every kind, and got past the firmware's first checks."""
    steps, made, succeeded = guest.status["goal"], Counter(), Counter()
    for operation, count in guest.counts():
        kind = operation.code.split("_")[0]
        for key in kind, operation.group:
            made[key] += count.made
            succeeded[key] += count.succeeded
        made["paged"] += count.paged
        made["unpaged"] += count.unpaged
        due = steps * operation.weight // 1_000_000
        assert count.made or due < 30, f"no {operation.code} of {operation.group}"
    print("made, succeeded:", {key: (made[key], succeeded[key]) for key in made if "." not in key},
          f"second hart: {guest.steps(1)}, events: {guest.events}, frames: {guest.frames}")

    assert guest.steps(0) == steps <= made["paged"] + made["unpaged"]
    assert min(made["call"], steps - made["call"], made["paged"]) > steps // 3
    for key in "unpaged", "load", "store", CONTROLLER:
        assert made[key] > steps // 20, key
    for key in UNKNOWN, "atomic", "float", "vector", *FOREIGN:
        assert made[key] > steps // 100, key
    for key in CONTROLLER, "mediated", "link", "channels", "chains", "control", *map(name, SERVED):
        assert succeeded[key] > steps // 20_000, key
    assert bool(succeeded["vector"]) == vectors
    assert not succeeded[UNKNOWN]
    assert min(guest.steps(1), guest.events) > steps // 2000
    assert min(guest.frames) > steps // 100_000
    return made, succeeded


def endure(board, build, cpu, limits, seed, steps):
    """Returns the steps of each kind that were made, and those that succeeded."""
    seed = int(os.environ.get("HSPV_RANDOM_SEED", seed))
    print(f"HSPV_RANDOM_SEED={seed} HSPV_RANDOM_STEPS={steps}")
    parts = partitions(build, cached="smepmp" not in cpu)
    system = System(board, build, parts, CHANNELS + limits,
                    cpu_options=cpu, interactive=False, lifetime=800)
    guest = RandomGuest(system, build.guest("random"), parts[0])
    neighbours = Neighbours(system, build)
    control = Control(system.probe, 0)
    system.probe.mailbox["nap"] = VIRT.timebase // 200
    with system:
        control.wait_for("HALTED")
        system.rt.wait_for_interrupts()
        neighbours.remember()
        program(system, guest, seed, steps)
        supervise(system, guest, control, neighbours)

        neighbours.assert_intact()
        assert not control["FAULTS"]
        assert control["STARTS"] > 2 + steps // 50_000
        # Each of rt's reports is an emulated load and an SBI call.
        system.find(r"^\[rt\] interrupts \d+, priority 5, canary intact", len(system.output))
        return assert_mix(guest, "v=" in cpu)


@pytest.mark.parametrize("cpu", CPUS, ids=lambda cpu: cpu.replace("=true", "") or "plain")
def test_neighbours_survive_a_random_guest(build, cpu):
    set_up = list(RELEASES).index(build.release) * len(CPUS) + CPUS.index(cpu)
    endure(VIRT, build, cpu, pmp_limits(8), set_up, STEPS)
