# SPDX-License-Identifier: BSD-2-Clause
"""Runs instructions in the paths guest, in any mode and with every register given."""

import struct
from dataclasses import dataclass, field
from typing import Sequence

from .board import MIB, PAGE
from .guests import FOREVER, Probe

ECALL, EBREAK, WFI = 0x73, 0x10_0073, 0x1050_0073
BREAKPOINT = 3
SIE, SPIE, SPP, FS, SUM, MXR = 0x2, 0x20, 0x100, 0x6000, 1 << 18, 1 << 19
TM = 0x2  # in scounteren and hcounteren
_SPV = 0x80
_UNTOUCHED = 24
_LAYOUT = struct.Struct("<32Q512x4I8Q56x")  # struct trial in guests/paths/trial.c
_RESULT = struct.Struct("<256x32Q336x7Q")


def jump(distance: int) -> int:
    return (0x6F | (distance >> 12 & 0xFF) << 12 | (distance >> 11 & 1) << 20
            | (distance >> 1 & 0x3FF) << 21 | (distance >> 20 & 1) << 31)


@dataclass(frozen=True)
class Trial:
    code: Sequence[int]  # up to three words
    given: dict[int, int] = field(default_factory=dict)  # registers; the others hold a pattern
    mode: str = "S"  # or U, VS, VU
    status: int = 0  # SPIE, which enables interrupts, and FS, SUM or MXR
    sie: int = 0
    scounteren: int = 0
    hcounteren: int = 0
    shift: int = 0  # from the code's physical address to its virtual one
    offset: int = 0  # of the code, from the start of a page

    @property
    def registers(self) -> list[int]:
        return [0] + [self.given.get(n, 0xA5A5_0000_8000_0000 + n * 0x101_0101_0101) & FOREVER
                      for n in range(1, 32)]


@dataclass(frozen=True)
class Outcome:
    changed: dict[int, int]  # registers
    trap: tuple[int, int, int] | None  # cause, stval, and sepc from the code's start
    sstatus: int
    hstatus: int
    sip: int
    began: int = field(compare=False)
    ended: int = field(compare=False)


def _place(probe: Probe, trial: Trial) -> int:
    assert trial.offset < PAGE
    return probe.symbols["trial_code"] + trial.offset


def _address(probe: Probe) -> int:
    return probe.scratch + 4 * MIB  # beyond every hart's scratch area


def begin_trials(probe: Probe, trials: Sequence[Trial], hypervisor: bool) -> None:
    data = b""
    for trial in trials:
        place = _place(probe, trial)
        end = jump(probe.symbols["end_trial"] - place - 4 * len(trial.code))
        code = [*trial.code, end if trial.mode == "S" else EBREAK, 0, 0][:4]
        data += _LAYOUT.pack(
            *trial.registers, *code, place, place + trial.shift & FOREVER,
            trial.status | SPP * ("S" in trial.mode), trial.sie, trial.scounteren, hypervisor,
            "V" in trial.mode, trial.hcounteren)
    probe.machine.memory.write(_address(probe), data)
    probe.begin("op_trials", _address(probe), len(trials))


def _outcome(probe: Probe, trial: Trial, words: Sequence[int]) -> Outcome:
    """Asserts that the trial ended in its own mode, with the status that it was given."""
    sstatus, (cause, tval, epc, hstatus, sip, began, ended) = words[0], words[32:]
    trap: tuple[int, int, int] | None
    trap = cause, tval, epc - _place(probe, trial) - trial.shift & FOREVER
    if trial.mode == "S" and trap == (_UNTOUCHED, _UNTOUCHED, 0):
        trap, status = None, trial.status | SPIE | SIE * bool(trial.status & SPIE)
    else:
        status = trial.status | SPP * ("S" in trial.mode)
        if trial.mode != "S" and (cause, trap[2]) == (BREAKPOINT, 4 * len(trial.code)):
            trap = None
    assert sstatus & (SIE | SPIE | SPP | FS | SUM | MXR) == status, (trial, trap)
    assert bool(hstatus & _SPV) == ("V" in trial.mode), (trial, trap)
    before = trial.registers
    changed = {n: words[n] for n in range(1, 32) if words[n] != before[n]}
    return Outcome(changed, trap, sstatus, hstatus, sip, began, ended)


def finish_trials(probe: Probe, trials: Sequence[Trial]) -> list[Outcome]:
    assert not probe.finish().traps
    data = probe.machine.memory.read(_address(probe), _RESULT.size * len(trials))
    return [_outcome(probe, trial, words)
            for trial, words in zip(trials, _RESULT.iter_unpack(data))]


def run_trials(probe: Probe, trials: Sequence[Trial], hypervisor: bool) -> list[Outcome]:
    begin_trials(probe, trials, hypervisor)
    return finish_trials(probe, trials)
