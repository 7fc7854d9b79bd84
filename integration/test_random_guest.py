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
from harness.link import link
from harness.machine import PATIENCE
from harness.random_guest import RandomGuest
from harness.random_mix import UNKNOWN, accesses, calls, chains, name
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
        plic, found = VIRT.plic, {}
        with self.system.debugger() as debugger:
            for source in VIRT.ticker.source, VIRT.console.source:
                found[f"priority {source}"] = debugger.read32(plic.priority(source))
            for hart in (part.harts[0] for part in self.parts):
                found[f"IPI {hart}"] = debugger.csr(hart, "mip") & SOFTWARE_INTERRUPT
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


def program(system, guest, seed):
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
    buffers = [VIRT.firmware, VIRT.rt_ram, MANAGER_RAM, VIRT.plic.window, *mediated]
    guest.map([VIRT.plic.window, VIRT.clint, VIRT.console.window, VIRT.firmware, SPARE],
              [VIRT.rt_ram.base, VIRT.firmware.base, VIRT.plic.window.base])
    ping = guest.keep(bytes(virtio.HEADER) + virtio.echo_request())
    guest.program(seed, STEPS, [*calls(VIRT, guest.symbols, SPARE, buffers),
                                *chains(NETWORK.base, ping, SPARE, buffers),
                                *accesses(VIRT, guest.forms, targets)],
                  [SPARE, VIRT.plic.window, uart, NETWORK, DOORBELL, Range(CONTROL.base, 0x80),
                   *windows])


def supervise(system, guest, control, neighbours):
    """Until the guest has finished, starts it whenever it has halted itself."""
    steps, moved, checked = 0, time.monotonic(), 0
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
        if steps >= checked + STEPS // 10:
            checked = steps
            neighbours.assert_intact()


def assert_mix(guest, vectors):
    """The steps were made, were of every kind, and got past the firmware's first checks."""
    made, succeeded = Counter(), Counter()
    for operation, count in guest.counts():
        kind = operation.code.split("_")[0]
        for key in kind, operation.group:
            made[key] += count.made
            succeeded[key] += count.succeeded
        made["paged"] += count.paged
        made["unpaged"] += count.unpaged
        due = STEPS * operation.weight // 1_000_000
        assert count.made or due < 30, f"no {operation.code} of {operation.group}"
    print("made, succeeded:", {key: (made[key], succeeded[key]) for key in made if "." not in key},
          f"second hart: {guest.steps(1)}, events: {guest.events}, frames: {guest.frames}")

    assert guest.steps(0) == STEPS <= made["paged"] + made["unpaged"]
    assert min(made["call"], STEPS - made["call"], made["paged"]) > STEPS // 3
    for key in "unpaged", "load", "store", "PLIC":
        assert made[key] > STEPS // 20, key
    for key in UNKNOWN, "atomic", "float", "vector", *FOREIGN:
        assert made[key] > STEPS // 100, key
    for key in "PLIC", "mediated", "link", "channels", "chains", "control", *map(name, SERVED):
        assert succeeded[key] > STEPS // 20_000, key
    assert bool(succeeded["vector"]) == vectors
    assert not succeeded[UNKNOWN]
    assert min(guest.steps(1), guest.events) > STEPS // 2000
    assert min(guest.frames) > STEPS // 100_000


@pytest.mark.parametrize("cpu", CPUS, ids=lambda cpu: cpu.replace("=true", "") or "plain")
def test_neighbours_survive_a_random_guest(build, cpu):
    set_up = list(RELEASES).index(build.release) * len(CPUS) + CPUS.index(cpu)
    seed = int(os.environ.get("HSPV_RANDOM_SEED", set_up))
    print(f"HSPV_RANDOM_SEED={seed} HSPV_RANDOM_STEPS={STEPS}")
    parts = partitions(build, cached="smepmp" not in cpu)
    system = System(VIRT, build, parts, CHANNELS + pmp_limits(8),
                    cpu_options=cpu, interactive=False, lifetime=800)
    guest = RandomGuest(system, build.guest("random"), parts[0])
    neighbours = Neighbours(system, build)
    control = Control(system.probe, 0)
    system.probe.mailbox["nap"] = VIRT.timebase // 200
    with system:
        control.wait_for("HALTED")
        system.rt.wait_for_interrupts()
        neighbours.remember()
        program(system, guest, seed)
        supervise(system, guest, control, neighbours)

        neighbours.assert_intact()
        assert not control["FAULTS"]
        assert control["STARTS"] > 2 + STEPS // 50_000
        # Each of rt's reports is an emulated PLIC load and an SBI call.
        system.find(r"^\[rt\] interrupts \d+, priority 5, canary intact", len(system.output))
        assert_mix(guest, "v=" in cpu)
