# SPDX-License-Identifier: BSD-2-Clause
"""A probe guest's driver for the AIA, and the debugger's view of the interrupt files."""

from .board import Aia, Device
from .debugger import Debugger
from .guests import Probe

EXTERNAL = 0x200  # in sip
# What an interrupt file's select CSR takes. The emulator has 255 identities.
DELIVERY, THRESHOLD, PENDING, ENABLED = 0x70, 0x72, 0x80, 0xC0
FILE_REGISTERS = (DELIVERY, THRESHOLD, *range(PENDING, PENDING + 8, 2),
                  *range(ENABLED, ENABLED + 8, 2))
PRIORITIES = tuple(range(0x30, 0x40, 2))  # of the hart's own interrupts
_GUEST_SHIFT = 12  # in hstatus


def aia_of(probe: Probe) -> Aia:
    assert probe.machine.board.aia
    return probe.machine.board.aia


def as_edge(device: Device) -> str:
    """Source that gives the device's interrupt as a rising edge."""
    return f"&{{{device.path}}} {{ interrupts = <{device.source} 1>; }};\n"


def machine_nodes_reserved(aia: Aia) -> str:
    """Source that keeps OpenSBI's drivers from the AIA."""
    areas = [aia.machine_window, *([aia.machine_files] if aia.machine_files else [])]
    return "".join(f'&{{/soc/interrupt-controller@{area.base:x}}} {{ status = "reserved"; }};\n'
                   for area in areas)


def listen(probe: Probe, source: int, mode: int) -> None:
    """Aims the source at the probe's hart. Its identity is its number."""
    aia = aia_of(probe)
    if aia.files:
        probe.call("op_open_file", ~1)
    for address, value in aia.set_up(source, mode, probe.hart, source if aia.files else 1):
        probe.store(address, value)


def claim(probe: Probe) -> int:
    """The identity or the source that the probe's hart has been sent, or 0."""
    aia = aia_of(probe)
    if aia.files:
        return probe.call("op_claim_from_file").a1
    return probe.load(aia.idc(probe.hart, aia.CLAIM)) >> 16


def is_interrupted(probe: Probe) -> bool:
    return bool(probe.call("op_take_sip", 0).a1 & EXTERNAL)


def read_file(debugger: Debugger, hart: int, level: str = "s", guest: int = 0,
              registers: tuple[int, ...] = FILE_REGISTERS) -> dict[int, int]:
    """The registers that are not zero. The `level` is "m" or "s", unless a `guest` is named."""
    select, window = ("vsiselect", "vsireg") if guest else (f"{level}iselect", f"{level}ireg")
    saved = {name: debugger.csr(hart, name) for name in [select, *["hstatus"] * bool(guest)]}
    if guest:
        debugger.set_csr(hart, "hstatus",
                         saved["hstatus"] & ~(0x3F << _GUEST_SHIFT) | guest << _GUEST_SHIFT)
    found = {}
    for register in registers:
        debugger.set_csr(hart, select, register)
        found[register] = debugger.csr(hart, window)
    for name, value in saved.items():
        debugger.set_csr(hart, name, value)
    return {register: value for register, value in found.items() if value}


def settings_of(debugger: Debugger, aia: Aia, source: int) -> dict[str, int]:
    """How a source is set up in one domain."""
    return {"domaincfg": debugger.read32(aia.at(aia.DOMAINCFG)),
            "sourcecfg": debugger.read32(aia.sourcecfg(source)),
            "target": debugger.read32(aia.target(source)),
            "enabled": debugger.read32(aia.word(aia.SETIE, source)) >> source % 32 & 1}


def sources_aimed_at(debugger: Debugger, aia: Aia, hart: int) -> dict[int, dict[str, int]]:
    """Those that are enabled in one domain, with their settings."""
    words = [debugger.read32(aia.word(aia.SETIE, first)) for first in range(0, aia.sources, 32)]
    enabled = {source: settings_of(debugger, aia, source) for source in range(aia.sources)
               if words[source // 32] >> source % 32 & 1}
    return {source: found for source, found in enabled.items() if found["target"] >> 18 == hart}


def read_idc(debugger: Debugger, aia: Aia, hart: int) -> list[int]:
    """Its idelivery, iforce and ithreshold."""
    return [debugger.read32(aia.idc(hart, register))
            for register in (aia.DELIVERY, aia.FORCE, aia.THRESHOLD)]


def receiver_of(debugger: Debugger, aia: Aia, hart: int) -> object:
    """How a hart's ends of both domains are set up, without what is pending there."""
    if not aia.files:
        return [read_idc(debugger, domain, hart) for domain in (aia, aia.machine)]
    return [read_file(debugger, hart, level, registers=(DELIVERY, THRESHOLD, ENABLED))
            for level in "sm"]
