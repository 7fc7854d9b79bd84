# SPDX-License-Identifier: BSD-2-Clause
"""No register of the AIA lets a guest change, take or send a neighbour's interrupts."""

import pytest

from harness import interrupts
from harness.board import AIA_BOARDS, PAGE, VIRT, VIRT_IMSIC, VIRT_IMSIC_GUESTS, Aia
from harness.build import Build
from harness.config import cold_boot, pmp_limits
from harness.events import UART_LINES
from harness.guests import LOAD_FAULT, POISON, STORE_FAULT
from harness.interrupts import as_edge, claim, listen, read_file, receiver_of, settings_of
from harness.marks import on
from harness.system import probe_partition, remainder_partition, rt_partition
from test_isolation import sweep_addresses
from test_nmi import neighbour

RT, TICKER = VIRT.harts[-1], VIRT.ticker.source
# The intruder's device, and a neighbour's two. Nothing drives their lines.
OWN, IDLE, WAITING = VIRT.spare_devices[:3]
UART = UART_LINES[VIRT.machine]
STRANGE = 9  # an identity that rt has enabled, and has given to no source
with_both_budgets = pytest.mark.parametrize("limits", ["", pmp_limits(8)], ids=["16", "8-of-4k"])


@pytest.fixture(scope="module")
def build(build_dir):
    return Build(build_dir)


def raise_own_source(aia, target):
    return [(aia.sourcecfg(OWN.source), aia.DETACHED), (aia.target(OWN.source), target),
            (aia.at(aia.SETIE + aia.NUMBER), OWN.source), (aia.at(aia.SETIPNUM_LE), OWN.source)]


def intrusions(aia):
    """Accesses by name: an address, and a value or None for a load."""
    def by_word_and_number(name, bits, source):
        return {f"{name} by word": [(aia.word(bits, source), 1 << source % 32)],
                f"{name} by number": [(aia.at(bits + aia.NUMBER), source)]}

    found = {
        "domaincfg": [(aia.at(aia.DOMAINCFG), 0)],
        "sourcecfg": [(aia.sourcecfg(TICKER), 0)],
        "target": [(aia.target(TICKER), aia.aim(0, 1))],
        **by_word_and_number("clrie", aia.CLRIE, TICKER),
        **by_word_and_number("setie", aia.SETIE, IDLE.source),
        **by_word_and_number("setip", aia.SETIP, IDLE.source),
        **by_word_and_number("clrip", aia.CLRIP, WAITING.source),
        "setipnum_le": [(aia.at(aia.SETIPNUM_LE), IDLE.source)],
        "setipnum_be": [(aia.at(aia.SETIPNUM_LE + 4), IDLE.source << 24)],
        "own source": raise_own_source(aia, aia.aim(RT, STRANGE))}
    if aia.files:
        return found | {"genmsi": [(aia.at(aia.GENMSI), aia.aim(RT, STRANGE))],
                        "file": [(aia.file(RT), STRANGE)]}
    return found | {"idelivery": [(aia.idc(RT, aia.DELIVERY), 0)],
                    "ithreshold": [(aia.idc(RT, aia.THRESHOLD), 1)],
                    "iforce": [(aia.idc(2, aia.FORCE), 1)],
                    "claimi": [(aia.idc(2, aia.CLAIM), None)]}


def make(probe, accesses):
    for address, value in accesses:
        probe.access(*(("lw", address) if value is None else ("sw", address, value)))


def start_with_victims(boot, board, source, **options):
    """Beside rt is a guest that takes no interrupt, so that its pending bits stand still."""
    return boot([probe_partition(board), neighbour(board, devices=[IDLE, WAITING]),
                 rt_partition(board)], source + as_edge(IDLE) + as_edge(WAITING), **options)


def prepare_neighbour(system):
    """One source is idle and disabled. One is pending, and in direct mode ready to be claimed."""
    aia, victim = system.board.aia, system.probes[2]
    for device in IDLE, WAITING:
        victim.store(aia.sourcecfg(device.source), 0)
        listen(victim, device.source, aia.RISING)
        if device is IDLE or aia.files:
            victim.store(aia.at(aia.CLRIE + aia.NUMBER), device.source)
    victim.store(aia.at(aia.SETIP + aia.NUMBER), WAITING.source)


def victims_state(system):
    aia = system.board.aia
    with system.debugger() as debugger:
        return {
            **{source: settings_of(debugger, aia, source)
               for source in (TICKER, IDLE.source, WAITING.source)},
            "receivers": [receiver_of(debugger, aia, hart) for hart in (2, RT)],
            "pending": debugger.read32(aia.at(aia.SETIP)) & (
                1 << IDLE.source | 1 << WAITING.source),
            "strange interrupts": system.rt.status["unexpected_traps"]}


@on(*AIA_BOARDS)
@with_both_budgets
def test_no_intrusion_changes_a_neighbour(boot, board, limits):
    system = start_with_victims(boot, board, limits)
    aia, probe = board.aia, system.probe
    prepare_neighbour(system)
    before = victims_state(system)
    assert before["pending"] == 1 << WAITING.source
    for name, accesses in intrusions(aia).items():
        listen(probe, OWN.source, aia.DETACHED)  # which enables its own view of the domain
        make(probe, accesses)
        system.rt.wait_for_interrupts(2)
        assert victims_state(system) == before, name
    system.rt.assert_undisturbed()

    # It is only the neighbours that are out of reach.
    make(probe, raise_own_source(aia, aia.aim(probe.hart, OWN.source)))
    assert claim(probe) == OWN.source
    if aia.files:
        for address, value in (aia.at(aia.GENMSI), aia.aim(0, STRANGE)), (aia.file(0), STRANGE):
            probe.store(address, value)
            assert claim(probe) == STRANGE
    system.probes[2].store(aia.at(aia.SETIE + aia.NUMBER), WAITING.source)
    assert [claim(system.probes[2]) for _ in range(2)] == [WAITING.source, 0]


@on(*AIA_BOARDS)
def test_on_stock_each_intrusion_does(boot, board):
    system = start_with_victims(boot, board, cold_boot(board, 0), stock=True, dirty=False)
    aia, probe = board.aia, system.probe
    for name, accesses in intrusions(aia).items():
        prepare_neighbour(system)
        before = victims_state(system)
        make(probe, accesses)
        system.wait_until(lambda: victims_state(system) != before, f"{name} to have an effect")
        # The intruder can repair rt as well.
        make(probe, [(aia.sourcecfg(OWN.source), 0),
                     *aia.set_up(TICKER, aia.HIGH, RT, system.rt.PRIORITY),
                     (aia.at(aia.SETIPNUM_LE), TICKER)])
        system.rt.wait_for_interrupts(2)
    assert system.rt.status["unexpected_traps"] >= (3 if aia.files else 1)


def sweep_aia(system):
    aia, probe = system.board.aia, system.probe
    for value in 0xFFFF_FFFF, aia.aim(RT, STRANGE), TICKER, 0:
        for first, count in (0, 128), (aia.MSIADDRCFG, 320), (aia.GENMSI, 128), (0x4000, 64):
            probe.access("sw", aia.at(first), value, count=count)
            probe.access("lw", aia.at(first), count=count)


def assert_faults(probe, address, count, stride):
    for form, cause in ("lw", LOAD_FAULT), ("sw", STORE_FAULT):
        result = probe.access(form, address, count=count, stride=stride)
        assert (result.traps, result.cause, result.any_a1) == (count, cause, POISON), hex(address)


@on(*AIA_BOARDS)
@pytest.mark.parametrize("intruder, limits", [
    (probe_partition, ""), (remainder_partition, ""), (remainder_partition, pmp_limits(8))],
    ids=["listed", "remainder", "remainder-8-of-4k"])
def test_a_neighbour_survives_a_sweep(boot, board, intruder, limits):
    system = boot([intruder(board), rt_partition(board)], limits)
    aia, probe = board.aia, system.probe

    def state():
        with system.debugger() as debugger:
            return [receiver_of(debugger, aia, RT),
                    *(settings_of(debugger, domain, TICKER) for domain in (aia, aia.machine))]

    before = state()
    sweep_aia(system)
    assert_faults(probe, aia.machine_window.base, aia.machine_window.size // 0x100, 0x100)
    if aia.files:
        assert_faults(probe, aia.machine_files.base, board.hart_count, PAGE)
        assert_faults(probe, aia.file(RT), 2, 4)
    for address in aia.sourcecfg(TICKER), aia.target(TICKER), aia.idc(RT, aia.DELIVERY):
        assert probe.load(address) == 0
    assert not probe.load(aia.word(aia.SETIE, TICKER)) & 1 << TICKER
    for form in "sb sh sd amoswap".split():
        assert probe.access(form, aia.sourcecfg(TICKER) & ~7, 0).cause == STORE_FAULT
    if intruder is remainder_partition:
        sweep_addresses(system)
    assert state() == before
    system.rt.assert_undisturbed()


@on(VIRT_IMSIC_GUESTS)
@with_both_budgets
def test_a_guest_index_reaches_only_the_harts_own_guest_files(boot, board, limits):
    system = start_with_victims(boot, board, limits)
    aia, probe = board.aia, system.probe
    files = aia.file_size // PAGE
    listen(probe, OWN.source, aia.DETACHED)
    # As an address is made by OR, the last two name rt's files. The emulator would cut them short.
    for guest in *range(files), RT * files, RT * files + 1:
        make(probe, raise_own_source(aia, aia.aim(0, guest << 12 | STRANGE + guest)))
        with system.debugger() as debugger:
            assert settings_of(debugger, aia, OWN.source)["enabled"] == (guest < files)
    for guest in range(files):
        probe.store(aia.file(0) + PAGE * guest, 1)
    assert_faults(probe, aia.file(RT), files, PAGE)
    with system.debugger() as debugger:
        for guest in range(files):
            assert read_file(debugger, 0, guest=guest)[interrupts.PENDING] == (
                1 << STRANGE + guest | 1 << 1)
            assert not guest or not read_file(debugger, RT, guest=guest)
    system.rt.assert_undisturbed()


def start_with_uart(boot, board, source="", properties=""):
    """Returns a partition with a level source, and a neighbour that has the UART."""
    system = boot([probe_partition(board),
                   neighbour(board, devices=[UART.device], properties=properties),
                   rt_partition(board)], source)
    system.find(r"^\[rt\] ")
    system.rt.silence()  # each character that is printed would raise the line again
    return system.probe, system.probes[2]


def can_raise(intruder, victim):
    while claim(victim):
        pass
    intruder.store(interrupts.aia_of(intruder).at(Aia.SETIPNUM_LE), UART.device.source)
    return claim(victim) == UART.device.source


@on(VIRT_IMSIC)
@with_both_budgets
def test_the_setipnum_page_only_repeats_an_asserted_level(boot, board, limits):
    intruder, victim = start_with_uart(boot, board, limits)
    aia, source, system = board.aia, UART.device.source, victim.machine
    assert "setipnum page" in system.report("probe")
    for asked, given in (aia.HIGH, aia.HIGH), (aia.RISING, aia.HIGH), (aia.DETACHED, 0):
        listen(victim, source, asked)
        assert victim.load(aia.sourcecfg(source)) == given
        assert not can_raise(intruder, victim)
        UART.set(victim)
        assert can_raise(intruder, victim) == bool(given)
        victim.store(aia.at(aia.CLRIE + aia.NUMBER), source)
        assert not can_raise(intruder, victim)
        UART.set(victim, False)

    # The rest of the page, and every other number, do nothing.
    listen(victim, source, aia.HIGH)
    can_raise(intruder, victim)
    for number in *range(aia.sources + 2), source << 24:
        intruder.access("sw", aia.at(aia.SETIPNUM_LE), number, count=2)
    intruder.access("sw", aia.at(aia.SETIPNUM_LE), source, count=PAGE // 4)
    assert intruder.access("lw", aia.at(aia.SETIPNUM_LE), count=PAGE // 4).any_a1 == 0
    assert claim(victim) == 0
    system.rt.assert_undisturbed()


@on(VIRT_IMSIC)
@pytest.mark.parametrize("source, properties", [
    ("", "hspv,private-setipnum;"), (as_edge(UART.device), "")], ids=["private", "edge"])
def test_a_neighbour_can_close_the_setipnum_page(boot, board, source, properties):
    intruder, victim = start_with_uart(boot, board, source, properties)
    aia = board.aia
    assert "setipnum page" not in victim.machine.report("probe")
    for mode in aia.HIGH, aia.RISING, aia.DETACHED:
        listen(victim, UART.device.source, mode)
        assert victim.load(aia.sourcecfg(UART.device.source)) == mode
        UART.set(victim)
        assert not can_raise(intruder, victim)
        assert can_raise(victim, victim)
        UART.set(victim, False)
    victim.machine.rt.assert_undisturbed()
