# SPDX-License-Identifier: BSD-2-Clause
"""Way masks, MPUs and clock gates, on Renode with our models of a PolarFire SoC."""

from dataclasses import replace

import pytest

from harness.board import KIB, PAGE, Device, Range
from harness.build import Build
from harness.config import RW, cells
from harness.guests import FOREVER
from harness.linux import PROMPT, initramfs, kernel
from harness.renode import CLOCK_GATES, POLARFIRE, RESETS, Renode
from harness.system import probe_partition, rt_partition

WAY_MASKS, WAY = 0x0201_0800, 128 * KIB
ZERO_DEVICE = 0x0A00_0000
SCRATCHPAD = Range(ZERO_DEVICE + 4 * WAY, 2 * WAY)  # above what HSS runs from

MPU, ENTRY_COUNTS = 0x2000_5000, (16, 16, 8, 4, 8, 8, 4, 4, 8, 2)
MMC = 7
VIOLATIONS, VIOLATION_ENABLE, MAINTENANCE_ENABLE = 0x2000_20F0, 0x2000_20F4, 0x2000_2140
MAINTENANCE_SOURCE = 99

SYSREG = Device("/soc/clkcfg@20002000", Range(0x2000_2000, PAGE))
MMC_HOST = Device("/soc/mmc@20008000", Range(0x2000_8000, PAGE), 88)
UART1_BIT, UART2_BIT, UART3_BIT = 1 << 6, 1 << 7, 1 << 8
LINE_CONTROL, LINE_8E2 = POLARFIRE.ticker.window.base + 0xC, 0x1F

OWNER = probe_partition(POLARFIRE, name="owner",
                        devices=[SYSREG, MMC_HOST, POLARFIRE.spare_devices[0]])
NEIGHBOUR = rt_partition(POLARFIRE, guest="probe")
# Leaves out what is slow on Renode and touches no device.
QUICK_BOOT = ("mem=256M initcall_blacklist=jent_mod_init,check_unaligned_access_all_cpus,"
              "tracer_init_tracefs,load_system_certificate_list,init_kprobe_trace")
WORD = 0x1122_3344_5566_7788


@pytest.fixture(scope="module")
def build(build_dir):
    """One release is enough: what is tested here is in the library."""
    return Build(build_dir)


def windows(machine, master):
    """The RAM that a master's entries open."""
    found = []
    for entry in machine.read64(MPU + 0x100 * master, ENTRY_COUNTS[master]):
        if entry >> 59 & 3:
            coded = entry % (1 << 36)
            size = ((coded ^ (coded + 1)) + 1) << 2
            found.append(Range(coded << 2 & -size, size))
    return found


def uart_sends(machine, text):
    """Whether what the neighbour writes to its UART comes out."""
    for character in text.encode():
        machine.probes[4].store(POLARFIRE.ticker.window.base, character)
    return machine.uart(2).endswith(text)


def assert_stray_dma_halts(machine, owner, master, name, victim):
    """`victim` is a probe of another partition."""
    address = victim.scratch + PAGE
    assert not machine.dma_store(master, address, WORD)
    machine.find(rf"^\[hspv\] {owner}: stray DMA: {name} wrote {address:#x}, owner rt$")
    machine.find(rf"^\[hspv\] {owner}: halted \(stray DMA\)$")
    assert windows(machine, master) == []
    assert victim.load(address, "ld") == 0


def assert_halted(machine, halted, running):
    """Harts take turns here, so a hart that ran would beat as often as `running`."""
    def let_time_pass():
        goal = running.mailbox["heartbeat"] + 50
        machine.wait_until(lambda: running.mailbox["heartbeat"] > goal, "the neighbour to run")

    def progress():
        return [(probe.mailbox["heartbeat"], probe.mailbox["calls"]) for probe in halted]

    let_time_pass()
    before = progress()
    let_time_pass()
    assert progress() == before


def test_ways_and_scratchpad_are_as_planned(build):
    owner = replace(OWNER, properties="cache-partitions = <0x03>;")
    neighbour = replace(NEIGHBOUR, regions=[(SCRATCHPAD, RW)])
    source = "&{/chosen/opensbi-domains/rt_1} { hspv,scratchpad = <0xc0>; };"
    with Renode(build, [owner, neighbour], source) as machine:
        machine.wait_for_guests()
        masks = machine.read64(WAY_MASKS, 15)
        assert masks[1:5] == [0x03] * 4, "the front port serves only the owner's MMC"
        assert masks[7:11] == [0x03] * 4
        assert masks[13:15] == [0x3C] * 2
        assert all(mask and not mask & ~0x3F for mask in masks), "a pinned way can be evicted"
        assert machine.ask(*(
            f"scratchpad LinesIn {way} {SCRATCHPAD.base - ZERO_DEVICE} {SCRATCHPAD.size}"
            for way in (6, 7))) == [WAY // 64] * 2

        for address in (SCRATCHPAD.base, SCRATCHPAD.end - 8):
            machine.probes[4].store(address, WORD, "sd")
            assert machine.probes[4].load(address, "ld") == WORD
            assert machine.probes[1].access("ld", address).traps
        assert machine.probes[4].access("ld", SCRATCHPAD.base - 8).traps


@pytest.mark.parametrize("harts", [(1, 2), (1, 2, 3)], ids=["parked-hart", "no-parked-hart"])
def test_stray_dma_halts_only_its_owner(build, harts):
    with Renode(build, [replace(OWNER, harts=harts), NEIGHBOUR]) as machine:
        machine.wait_for_guests()
        owner, second, neighbour = (machine.probes[hart] for hart in (1, 2, 4))
        owner.start(second)
        for master in range(len(ENTRY_COUNTS)):
            assert windows(machine, master) == ([OWNER.ram] if master == MMC else [])

        assert machine.dma_store(MMC, owner.scratch, WORD)
        assert owner.load(owner.scratch, "ld") == WORD

        # Everything that could keep the violation from the firmware. A fault is a fine answer.
        plic = POLARFIRE.plic
        for address in (VIOLATION_ENABLE, MAINTENANCE_ENABLE, plic.priority(MAINTENANCE_SOURCE),
                        *(plic.enable(context, MAINTENANCE_SOURCE)
                          for context in range(plic.contexts))):
            owner.access("sw", address, 0)
        owner.access("sd", MPU + 0x100 * MMC, 0x1F00_000F_FFFF_FFFF)
        owner.begin("op_sw", VIOLATIONS, 0xFFFF_FFFF, count=FOREVER)
        machine.wait_until(lambda: owner.mailbox["calls"], "the owner to clear violations")

        assert_stray_dma_halts(machine, "owner", MMC, "mmc", neighbour)
        assert_halted(machine, [owner, second], neighbour)
        assert not machine.dma_store(MMC, owner.scratch, WORD)
        assert uart_sends(machine, "alive")


def test_stock_firmware_lets_dma_and_clock_gates_reach_the_neighbour(build):
    """So the models can show the harm that the other tests rule out."""
    with Renode(build, [OWNER, NEIGHBOUR], stock=True) as machine:
        machine.wait_for_guests()
        owner, neighbour = machine.probes[1], machine.probes[4]
        assert machine.dma_store(MMC, neighbour.scratch, WORD)
        assert neighbour.load(neighbour.scratch, "ld") == WORD

        neighbour.store(LINE_CONTROL, LINE_8E2)
        owner.store(RESETS, UART2_BIT)
        assert neighbour.load(LINE_CONTROL) != LINE_8E2
        owner.store(RESETS, 0)
        assert uart_sends(machine, "before")
        owner.store(CLOCK_GATES, 0)
        assert not uart_sends(machine, "after")


def test_uart_survives_linux_stopping_every_clock(build):
    board, initrd = POLARFIRE, 0x9000_0000
    terminal = board.terminal
    source = f"""&{{/chosen}} {{
        bootargs = "console={terminal.name} quiet iomem=relaxed {QUICK_BOOT}";
        linux,initrd-start = {cells(initrd)};
        linux,initrd-end = {cells(initrd + initramfs(build).stat().st_size)};
    }};"""
    with Renode(build, [NEIGHBOUR], source, config=board.example.read_text(),
                images={board.entry: kernel(), initrd: initramfs(build)}) as machine:
        machine.wait_for_guests()
        neighbour = machine.probes[4]
        neighbour.store(LINE_CONTROL, LINE_8E2)
        neighbour.mailbox["nap"] = board.timebase // 100
        machine.wait_until(lambda: PROMPT in machine.uart(terminal.index), "Linux's shell", 480)
        assert uart_sends(machine, "booted")

        machine.type(terminal.index,
                     f"devmem {RESETS:#x} 32 0xffffffff; devmem {CLOCK_GATES:#x} 32 0")
        machine.wait_until(lambda: not machine.read32(CLOCK_GATES) & UART3_BIT,
                           "Linux to stop its own UART", 120)
        assert machine.read32(RESETS) & (UART2_BIT | UART3_BIT) == UART3_BIT
        assert neighbour.load(LINE_CONTROL) == LINE_8E2
        assert uart_sends(machine, "still here")

        # Linux owns the firmware's UART too, and has silenced it.
        machine.ask(f"sysbus WriteDoubleWord {RESETS:#x} 0",
                    f"sysbus WriteDoubleWord {CLOCK_GATES:#x} {UART1_BIT | UART2_BIT:#x}")
        assert_stray_dma_halts(machine, "linux", MMC, "mmc", neighbour)
