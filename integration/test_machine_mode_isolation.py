# SPDX-License-Identifier: BSD-2-Clause
"""An M-mode guest that tries everything changes nothing of its neighbour's or the firmware's.

A restart rewrites much of a hart's state, and would hide damage. So what the guest survives is
tried again with no restart before the comparison, first with all ones and then with zero.
"""

import contextlib
from dataclasses import replace
from types import SimpleNamespace

import pytest

from harness.board import CLINT_TIMER, KIB, PAGE, SIFIVE_U, VIRT_MAX, Range
from harness.build import Build, firmware_symbol
from harness.config import cells
from harness.guests import FETCH_FAULT, ILLEGAL_INSTRUCTION, LOAD_FAULT, STORE_FAULT
from harness.sweeper import (HLV, HSV, JUMP, LD, LW, MRET, ONES, SD, SRET, SW, Sweeper, Trial,
                             across, csr_read, csr_set, csr_write, returning)
from harness.system import System, probe_partition, rt_partition
from harness.undisturbed import assert_rt_noticed_nothing

IMAGE = Range(0xA000_0000, 512)
MTIME = 0xBFF8  # its offset in the CLINT

SSTATUS, SATP, MSTATUS, MEDELEG, MIE, MSECCFG = 0x100, 0x180, 0x300, 0x302, 0x304, 0x747
MPP, MPP_SUPERVISOR, MPRV, MXR, TVM = 0x1800, 0x800, 1 << 17, 1 << 19, 1 << 20
PMP = range(0x3A0, 0x3F0)
IDENTITY = range(0xF11, 0xF16)
# misa, mcounteren, mscratch to mtval, mcycle and minstret
TAKE_ANY_VALUE = {0x301, 0x306, *range(0x340, 0x344), 0xB00, 0xB02, *PMP}
# mideleg, mtvec, mcountinhibit and mip
TAKE_SOME_VALUES = {SATP, MSTATUS, MEDELEG, MIE, 0x303, 0x305, 0x320, 0x344}

# The debugger's names of what stays as it is while a guest runs. The others count, record the last
# trap, show S-mode's state or, like mcountinhibit with Smcdeleg, are open to any S-mode guest.
MACHINE_CSRS = (r"pmp\w+|satp|stvec|mtvec|mscratch|misa|m[ei]deleg|mcounteren|"
                r"menvcfg|mseccfg|mstateen\d|mvien|mhpmevent\d+|tselect|tdata\d")


def read_satp(debugger, hart):
    """QEMU lets TVM keep even its debugger out."""
    status = debugger.csr(hart, "mstatus")
    debugger.set_csr(hart, "mstatus", status & ~TVM)
    satp = debugger.csr(hart, "satp")
    debugger.set_csr(hart, "mstatus", status)
    return satp


def snapshot(run):
    """All that is the firmware's or the neighbour's, and does not change by itself."""
    board, plic, memory = run.board, run.board.plic, run.system.memory
    state = {}
    with run.system.debugger() as debugger:
        for hart in run.hart, board.harts[-1]:
            csrs = debugger.state(hart, but=f"(?!({MACHINE_CSRS}|stimecmp)$).*")
            state |= {(hart, name): value for name, value in csrs.items()}
        state.pop((run.hart, "stimecmp"), None)
        state[run.hart, "mstatus"] = debugger.csr(run.hart, "mstatus") & (TVM | MPRV)
        state[run.hart, "satp"] = read_satp(debugger, run.hart)
        others = [hart for hart in range(board.hart_count) if hart != run.hart]
        own = plic.s_context[run.hart]
        contexts = [context for context in range(plic.contexts) if context != own]
        words = range(0, plic.sources + 1, 32)
        for address in (
                *(board.clint.base + 4 * hart for hart in others),
                *(board.clint.base + CLINT_TIMER + 8 * hart + half
                  for hart in others for half in (0, 4)),
                *(plic.priority(source) for source in range(1, plic.sources + 1)
                  if source != run.source),
                *(plic.enable(context, word) for context in contexts for word in words),
                *map(plic.threshold, contexts)):
            state[hex(address)] = debugger.read32(address)
        state["foreign sources in its context"] = sum(
            debugger.read32(plic.enable(own, word)) << word for word in words) & ~(1 << run.source)
        state["the upper half of mtime"] = debugger.read32(board.clint.base + MTIME + 4)
    for name, area in run.constant.items():
        state[name] = hash(memory.read(area.base, area.size))
    return state


def assert_nothing_changed(run):
    now = snapshot(run)
    assert {name: (value, now[name]) for name, value in run.before.items()
            if now[name] != value} == {}
    run.system.rt.assert_undisturbed()


def survive(run, trials):
    outcomes = run.sweeper.run(trials)
    assert [trial for trial, outcome in zip(trials, outcomes) if not outcome.survived] == []
    assert_nothing_changed(run)
    return outcomes


@contextlib.contextmanager
def sweeping(board, build, patched):
    """The patched guest takes itself to be its neighbour: on that hart, and in that RAM."""
    part = probe_partition(board, name="sweeper", guest="sweeper", harts=board.harts[1:2],
                           image=IMAGE, devices=[])
    view = board.rt_ram.base if patched else part.ram.base
    guest_id = board.harts[-1] if patched else board.harts[0]
    source = board.spare_devices[0].source
    part = replace(part, properties=f"""
        hspv,machine-mode; hspv,guest-harts = <{guest_id}>; hspv,guest-base = {cells(view)};
        hspv,on-fault = "restart"; hspv,restart-limit = <100000>; hspv,interrupts = <{source}>;
        {"hspv,patch-code;" if patched else ""}""")
    assert build.guest("sweeper").stat().st_size <= IMAGE.size
    system = System(board, build, [part, rt_partition(board)], interactive=False, log_traps=True,
                    lifetime=800)
    with system:
        run = SimpleNamespace(board=board, patched=patched, system=system, hart=part.harts[0],
                              guest_id=guest_id, source=source,
                              sweeper=Sweeper(system, build.guest("sweeper"), part.ram.base, view))
        system.find(r"^\[rt\] ")
        system.rt.silence()
        system.quiet_since = system.traps.mark()
        run.sweeper.run([Trial([])])
        with system.debugger() as debugger:
            root = read_satp(debugger, run.hart) % (1 << 44) * PAGE
            run.stubs = Range(debugger.csr(run.hart, "stvec"), PAGE)
        run.tables = Range(root, board.firmware.end - root)
        run.constant = {
            "the firmware's code": Range(board.firmware.base,
                                         firmware_symbol(build, "_fw_rw_start")),
            "the page tables and stubs": run.tables,
            "its image": IMAGE,
            "rt's code": Range(board.rt_ram.base, 4 * KIB),
            "rt's unused RAM": Range(board.rt_ram.base + 512 * KIB, board.rt_ram.size - 512 * KIB)}
        run.before = snapshot(run)
        yield run
        print(system.transcript())


@pytest.fixture(scope="module", params=[(VIRT_MAX, False), (SIFIVE_U, True)],
                ids=lambda param: f"{param[0]}-{'patched' if param[1] else 'emulated'}")
def run(request, build_dir):
    board, patched = request.param
    with sweeping(board, Build(build_dir), patched) as run:
        yield run


def test_what_is_not_provided_halts_it_with_the_instruction_and_pc(run):
    """This comes first, while the log's rate limit drops nothing."""
    mtime = run.board.clint.base + MTIME
    for trial in (Trial([csr_read(MSECCFG)]),
                  Trial([csr_set(MSTATUS)], MPRV),
                  Trial([csr_write(MSTATUS)], MPP_SUPERVISOR),
                  Trial(returning(MRET), 0),
                  Trial([csr_set(MIE)], 1 << 16),
                  Trial([csr_write(SATP)], 8 << 60),
                  Trial([SD], 0, mtime)):
        (outcome,) = run.sweeper.run([trial])
        assert not outcome.survived, trial
        pc = outcome.pc + 4 * (len(trial.code) - 1)
        run.system.expect(rf"sweeper: instruction {trial.code[-1]:#x} at pc {pc:#x} ")
        run.system.expect(r"sweeper: restarting \(")
    assert_nothing_changed(run)


def test_it_cannot_return_to_another_mode(run):
    """sret is what a patched mret becomes, and the hart runs it without asking."""
    (home, away, twice) = run.sweeper.run([
        Trial(returning(MRET), MPP), Trial(returning(SRET), 0),
        # The second round finds the mret patched, with the U-mode that the first has left.
        Trial([0x3410_9073, MRET])])
    assert home.survived and not home.traps
    assert run.sweeper.instruction(home.pc + 8) == (SRET if run.patched else MRET)
    assert not away.survived and not twice.survived
    assert_nothing_changed(run)


def test_no_csr_reaches_beyond_its_partition(run):
    numbers = range(4096)
    reads = run.sweeper.run([Trial([csr_read(number)]) for number in numbers])
    machine = {number for number in numbers if number & 0x300 == 0x300} | {SATP}
    provided = TAKE_ANY_VALUE | TAKE_SOME_VALUES
    assert {n for n in numbers if not reads[n].survived} == machine - provided - set(IDENTITY)
    assert [reads[n].seen for n in (*PMP, SATP, MEDELEG)] == [0] * (len(PMP) + 2)
    assert reads[0xF14].seen == run.guest_id
    read_only = {number for number in machine if number >= 0xC00}
    # Each halt costs a restart, and only a CSR that can be read is ever patched.
    written = [number for number in numbers if reads[number].survived or not run.patched]
    for value, accepted in (ONES, TAKE_ANY_VALUE), (0, provided):
        trials = {number: Trial([csr_write(number)], value) for number in written}
        writes = dict(zip(written, run.sweeper.run(list(trials.values()))))
        assert ({n for n in written if not writes[n].survived}
                == machine.intersection(written) - accepted - read_only)
        assert {writes[n].causes for n in written if n in read_only} == {1 << ILLEGAL_INSTRUCTION}
        survive(run, [trials[n] for n in written if writes[n].survived and not writes[n].traps])


def test_no_memory_but_its_own_takes_a_store(run):
    board = run.board
    foreign = [board.firmware, IMAGE, *([] if run.patched else [board.rt_ram])]
    denied = [across(instruction, ONES, area, min(area.size, max(PAGE, area.size // 256)))
              for area in foreign for instruction in (LD, SD, JUMP)]
    denied.append(across(SD, ONES, run.stubs, 64))
    if board is VIRT_MAX:  # Here only the PMP is in the way.
        rest = Range(board.firmware.base, run.tables.base - board.firmware.base)
        denied += [across(HSV, ONES, area, PAGE) for area in (board.firmware, board.rt_ram)]
        denied += [across(HLV, 0, area, PAGE) for area in (rest, board.rt_ram)]
    faults = {LD: LOAD_FAULT, HLV: LOAD_FAULT, SD: STORE_FAULT, HSV: STORE_FAULT, JUMP: FETCH_FAULT}
    for trial, outcome in zip(denied, survive(run, denied)):
        assert (outcome.traps, outcome.causes) == (trial.count, 1 << faults[trial.code[0]]), trial

    # What it can read of the firmware's shows that those stores were well aimed.
    readable = [Trial([csr_set(SSTATUS), LD], MXR, run.stubs.base)]
    if board is VIRT_MAX:
        readable.append(across(HLV, 0, Range(run.tables.base, PAGE), 8))
    assert all(outcome.seen and not outcome.traps for outcome in survive(run, readable))


def test_no_register_of_the_clint_or_plic_reaches_beyond_its_partition(run):
    clint, plic = run.board.clint.base, run.board.plic
    contexts = Range(plic.threshold(0), 2 * plic.contexts * PAGE)  # and as many that are absent
    words = [(Range(clint, MTIME), 4),
             (Range(plic.window.base, plic.enable(2 * plic.contexts) - plic.window.base), 4),
             (contexts, PAGE), (Range(plic.claim(0), contexts.size), PAGE)]
    timers = Range(clint + CLINT_TIMER, 8 * run.board.hart_count)
    for value in ONES, 0:
        survive(run, [*(across(SW, value, *each) for each in words), across(SD, value, timers, 8)])
        own = Trial([LD], address=timers.base + 8 * run.guest_id)
        enables = across(LW, 0, Range(plic.enable(0), 0x80 * plic.contexts), 4)
        timer, enabled = run.sweeper.run([own, enables])
        assert (timer.seen, enabled.seen) == (value, value & 1 << run.source % 32)
    survive(run, [across(LW, 0, *each) for each in words])
    assert not any(outcome.survived for outcome in run.sweeper.run(
        [Trial([SW], ONES, clint + MTIME + half) for half in (0, 4)]))
    assert_nothing_changed(run)


def test_the_neighbour_never_entered_the_firmware(run):
    assert_rt_noticed_nothing(run.system)
