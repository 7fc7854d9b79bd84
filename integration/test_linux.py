# SPDX-License-Identifier: BSD-2-Clause
"""Debian's Linux works as usual beside the real-time guest, and cannot disturb it.

A boot is dear, so each one varies several things, and all tests share it in the order given.
"""

import collections
import itertools
import re
from dataclasses import dataclass

import pytest

from harness.board import ICICLE, PAGE, SIFIVE_U, VIRT, Board
from harness.build import Build
from harness.config import cells, cold_boot, configuration, pmp_limits
from harness.linux import FLOOD, SYS_CPU, Linux, bring_online, take_offline
from harness.system import rt_partition
from harness.tree import read_property

CPUS = range(3)
SEGMENTATION_FAULT = 128 + 11
TAINTED_BY_WARNING = 1 << 9


@dataclass(frozen=True)
class Variant:
    board: Board
    release: str
    entries: int
    cold_hart: int
    paging: str
    sstc: bool  # without it, timers are SBI calls
    kind: str
    ending: str

    def __str__(self):
        return f"{self.board}-{self.release}-pmp{self.entries}-cold{self.cold_hart}-{self.paging}"


VARIANTS = [
    Variant(VIRT, "1.8.1", 16, 0, "sv57", True, "dynamic", "poweroff"),
    Variant(VIRT, "1.8.1", 8, 3, "sv39", False, "dynamic", "reboot"),
    Variant(VIRT, "1.6", 16, 2, "sv39", False, "jump", "reboot"),
    Variant(VIRT, "1.6", 8, 1, "sv48", True, "dynamic", "poweroff"),
    Variant(SIFIVE_U, "1.8.1", 8, 4, "sv39", False, "dynamic", "poweroff"),
    Variant(ICICLE, "1.8.1", 16, 4, "sv39", False, "dynamic", "poweroff"),
]


def idle_states(board):
    """SBI's default retentive and non-retentive suspend, for every hart."""
    states = "".join(
        f"""{name}: {name} {{
            compatible = "riscv,idle-state";
            riscv,sbi-suspend-param = <{suspend_type:#x}>;
            entry-latency-us = <10>;
            exit-latency-us = <10>;
            min-residency-us = <{residency}>;
        }};""" for name, suspend_type, residency in
        [("retentive", 0, 100), ("non_retentive", 0x8000_0000, 1000)])
    return f"&{{/cpus}} {{ idle-states {{ {states} }}; }};" + "".join(
        f"&{{{board.cpu_path(hart)}}} {{ cpu-idle-states = <&retentive &non_retentive>; }};"
        for hart in board.harts)


@pytest.fixture(scope="module", params=VARIANTS, ids=str)
def variant(request):
    return request.param


@pytest.fixture(scope="module")
def board(variant):
    return variant.board


@pytest.fixture(scope="module")
def booted(variant, board, build_dir):
    source = cold_boot(board, variant.cold_hart) + idle_states(board)
    if variant.entries != board.pmp_entries:
        source += pmp_limits(variant.entries)
    cpu = f"{variant.paging}=on,sstc={'on' if variant.sstc else 'off'}" if board.cpu else ""
    with Linux(board, Build(build_dir, variant.release), source, kind=variant.kind,
               cpu_options=cpu, log_traps=True, lifetime=600) as machine:
        machine.wait_for_shell()
        yield machine


@pytest.fixture
def linux(booted):
    """After every test, the neighbour must still have its priority, interrupts and memory."""
    yield booted
    print(booted.transcript())
    booted.rt.assert_undisturbed()


def allow_idle_states(linux, *allowed):
    for state in (1, 2):
        linux.run(f"echo {int(state not in allowed)} | "
                  f"tee {SYS_CPU}/cpu*/cpuidle/state{state}/disable")


def tamper_with_the_plic(linux):
    board = linux.board
    plic, source = board.plic, board.ticker.source
    *own, foreign = (plic.s_context[hart] for hart in board.harts)
    linux.run(f"devmem {plic.priority(source):#x} 32 0")
    linux.attempt(f"devmem {plic.enable(foreign, source):#x} 32 0")
    linux.attempt(f"devmem {plic.threshold(foreign):#x} 32 7")
    for context in own:
        word = f"devmem {plic.enable(context, source):#x}"  # it may enable the console too
        linux.run(f"{word} 32 $(($({word}) | {1 << source % 32}))")


def test_linux_boots_with_what_the_neighbour_leaves(linux, variant, board):
    cpuinfo = linux.run("grep -E '^(hart|mmu)\\s*:' /proc/cpuinfo")
    assert sorted(map(int, re.findall(r"hart\s*: (\d+)", cpuinfo))) == list(board.harts[:-1])
    assert set(re.findall(r"mmu\s*: (\w+)", cpuinfo)) == {variant.paging}
    assert f"{board.ticker.window.base:08x}-" not in linux.run("cat /proc/iomem")
    assert re.search(rf"^Boot HART ID\s*: {variant.cold_hart}$", linux.output, re.MULTILINE)
    assert re.findall(r"^hspv:   PMP \d+ of (\d+) entries", linux.output,
                      re.MULTILINE) == [str(variant.entries)] * 2
    assert ": denied " not in linux.output


def test_linux_is_told_not_to_gate_the_neighbours_clock(linux, board):
    shares_a_clock = read_property(linux.tree, board.ticker.path, "clocks") is not None
    assert ("clk_ignore_unused" in linux.run("cat /proc/cmdline").split()) == shares_a_clock


def test_the_neighbour_keeps_its_priority_through_the_plic_probe(linux, board):
    priority = board.plic.priority
    assert int(linux.run(f"devmem {priority(board.console.source):#x}"), 16) == 1
    assert int(linux.run(f"devmem {priority(board.ticker.source):#x}"), 16) == 0
    linux.rt.assert_undisturbed()


def test_timers_and_ipis_reach_every_cpu(linux):
    names = ("riscv-timer", "Function call interrupts")
    before = [linux.interrupts(name)[1] for name in names]
    for cpu in CPUS:
        linux.run(f"taskset -c {cpu} sleep 0.05")
        # This switch patches kernel code, and so calls on every other CPU.
        linux.run(f"taskset -c {cpu} sysctl -w kernel.sched_schedstats={(cpu + 1) % 2}")
    for name, earlier in zip(names, before):
        assert all(now > then for now, then in zip(linux.interrupts(name)[1], earlier)), name


def test_perf_counts_hardware_events_and_remote_fences(linux, board):
    def count(event_type, event):
        # A process that has run on several CPUs needs fences on all of them.
        wander = "for mask in 1 2 4; do taskset -p $mask $$; ls; done >/dev/null"
        return int(linux.run(f"perf-count {event_type} {event:#x} sh -c '{wander}'"))

    cache, data_tlb_read_misses = 3, 0x1_0003
    raw, firmware_event, ipi_sent, sfence_vma_asid_sent = 4, 1 << 63, 6, 12
    if board is VIRT:  # the other trees map no events to counters
        assert 0 < count(cache, data_tlb_read_misses) < 1 << 32
    assert 0 < count(raw, firmware_event | ipi_sent) < 1 << 32
    assert 0 < count(raw, firmware_event | sfence_vma_asid_sent) < 1 << 32


@pytest.mark.parametrize("state", [1, 2], ids=["retentive", "non-retentive"])
def test_every_cpu_enters_and_leaves_an_idle_state(linux, state):
    def counts(name):
        output = linux.run(f"cat {SYS_CPU}/cpu*/cpuidle/state{state}/{name}")
        return [int(count) for count in output.split()]

    allow_idle_states(linux, state)
    before = counts("usage")
    assert len(before) == len(CPUS)
    linux.wait_until(lambda: all(now > then for now, then in zip(counts("usage"), before)),
                     "every CPU to use the idle state")
    assert counts("rejected") == [0] * len(CPUS)


def test_every_cpu_goes_offline_and_comes_back(linux):
    for cpu in CPUS:
        assert linux.run(f"{take_offline(cpu)} && cat {SYS_CPU}/offline") == str(cpu)
        assert linux.run(f"{bring_online(cpu)} && taskset -c {cpu} cat {SYS_CPU}/online") == "0-2"


def test_a_device_interrupt_never_enters_the_firmware(linux, variant, board):
    """With one CPU and no idle states, Linux has next to no reason of its own to go there."""
    def flooded():
        linux.run(FLOOD)
        traps = [trap for trap in linux.traps.since(mark) if trap.hart != board.harts[-1]]
        return traps if sum(trap.device_interrupt for trap in traps) >= 1000 else None

    allow_idle_states(linux)
    linux.run(f"echo 0 | tee {SYS_CPU}/cpu[12]/online")
    mark = linux.traps.mark()
    traps = linux.wait_until(flooded, "1000 interrupts")
    linux.run(f"echo 1 | tee {SYS_CPU}/cpu[12]/online")

    print(collections.Counter(trap.name for trap in traps))
    if board is not VIRT:
        traps = [trap for trap in traps if not trap.reads_time]
    assert {trap.name for trap in traps if trap.enters_firmware} <= {
        "supervisor_ecall", "m_software", "m_timer"}
    if variant.sstc:
        # The kernel may send itself an IPI at any time, but not once per interrupt.
        runs = itertools.groupby(traps, key=lambda trap: trap.enters_firmware)
        assert max(sum(trap.device_interrupt for trap in run) for _, run in runs) >= 200


def test_a_busy_interrupt_follows_its_affinity(linux, board):
    name = board.terminal.interrupt
    number, _ = linux.interrupts(name)
    affinity = f"/proc/irq/{number}/smp_affinity"
    linux.run(f"(until [ -e /tmp/moved ]; do {FLOOD}; done) & "
              f"for round in $(seq 100); do for mask in 1 2 4; do echo $mask >{affinity}; "
              "done; done; touch /tmp/moved; wait; rm /tmp/moved")
    for cpu in CPUS:
        linux.run(f"echo {1 << cpu} >{affinity}")
        before = linux.interrupts(name)[1]
        assert linux.interrupts(name)[1][cpu] > before[cpu]


def test_no_cpu_reaches_the_neighbours_ram_or_device(linux, board):
    """This follows hotplug and suspend, after which a hart's PMP is programmed anew."""
    aliases = [alias.base for alias in board.aliases(board.rt_ram)[:1]]
    for cpu in CPUS:
        for address in (linux.rt.canary, board.rt_ram.end - PAGE, board.ticker.window.base,
                        *aliases):
            for store in ("", "32 0"):
                status, _ = linux.attempt(f"taskset -c {cpu} devmem {address:#x} {store}")
                assert status == SEGMENTATION_FAULT
    linux.find(rf"\[hspv\] linux: denied load at pc 0x\w+, "
               rf"address 0x0*{linux.rt.canary:x}, owner rt$")


def test_writes_to_the_neighbours_plic_registers_change_nothing(linux, board):
    tamper_with_the_plic(linux)
    linux.rt.assert_undisturbed()
    source = board.ticker.source
    for hart in board.harts[:-1]:
        enable = board.plic.enable(board.plic.s_context[hart], source)
        assert not int(linux.run(f"devmem {enable:#x}"), 16) >> source % 32 & 1


def test_linux_fills_all_its_ram_without_a_fault(linux, board):
    banks = [(int(first, 16), int(last, 16) + 1) for first, last in
             re.findall(r"(\w+)-(\w+) : System RAM", linux.run("cat /proc/iomem"))]
    for foreign in (board.firmware, board.rt_ram):
        assert all(end <= foreign.base or foreign.end <= base for base, end in banks)
    assert sum(end - base for base, end in banks) >= board.remainder_ram

    mark = linux.traps.mark()
    free = int(linux.run("grep MemFree /proc/meminfo").split()[1])
    # Without this the kernel keeps tens of MiB in reserve, which would go untouched.
    linux.run("echo 1024 >/proc/sys/vm/min_free_kbytes")
    assert int(linux.run("fill-ram")) > 0.98 * free
    assert not [trap for trap in linux.traps.since(mark)
                if trap.name.startswith("fault_") and trap.hart in board.harts[:-1]]


def test_the_kernel_has_nothing_to_complain_of(linux, board):
    tainted = int(linux.run("cat /proc/sys/kernel/tainted"))
    if board is ICICLE:  # QEMU's clock dividers read as zero, under any firmware
        warnings = linux.run("dmesg | grep WARNING: || true").splitlines()
        assert all("divider_recalc_rate" in line for line in warnings)
        tainted &= ~TAINTED_BY_WARNING
    assert not tainted


def test_the_neighbour_outlives_poweroff_and_reboot(linux, variant):
    linux.type(f"{variant.ending} -f")
    reason = "shutdown" if variant.ending == "poweroff" else "reboot"
    halted = linux.find(rf"\[hspv\] linux: halted \(.*{reason}")
    linux.find(r"^\[rt\] interrupts \d+, priority 5, canary intact", halted.end())
    assert linux.output.count("hspv: partition rt") == 1


def test_stock_domains_do_not_pass_the_plic_test(build_dir):
    """Linux runs in the root domain there, and is asked to keep off rt's RAM and device."""
    board = VIRT
    ram = board.rt_ram
    source = cold_boot(board, 0) + f"""
        &{{{board.ticker.path}}} {{ status = "reserved"; }};
        / {{ reserved-memory {{
            #address-cells = <2>; #size-cells = <2>; ranges;
            rt@{ram.base:x} {{ reg = {cells(ram.base)}, {cells(ram.size)}; no-map; }};
        }}; }};"""
    config = configuration(board, [rt_partition(board)], stock=True)
    with Linux(board, Build(build_dir), source, config=config, stock=True) as linux:
        linux.wait_for_shell()
        linux.wait_until(lambda: linux.rt.status["reports"], "rt to start")
        tamper_with_the_plic(linux)
        with pytest.raises(AssertionError, match="priority is now 0"):
            linux.rt.assert_undisturbed()
