# SPDX-License-Identifier: BSD-2-Clause
"""The shared console, and the log of denied accesses."""

import time

import pytest

from harness import sbi
from harness.build import firmware_symbol
from harness.guests import FOREVER, ILLEGAL_INSTRUCTION
from harness.paging import AddressSpace
from harness.system import probe_partition, rt_partition

LINE_LIMIT = 120
DENIALS_PER_SECOND = 10


@pytest.fixture
def parts(board):
    return [probe_partition(board, name="a", harts=board.harts[:1]),
            probe_partition(board, name="b", harts=board.harts[1:2],
                            ram=board.guest_ram[0], devices=[]),
            rt_partition(board)]


def test_pieces_are_joined_into_tagged_lines(boot, parts):
    system = boot(parts)
    a, b = system.probes.values()
    for one, other in zip(b"first\n", b"other\n"):
        a.ecall(sbi.CONSOLE_WRITE_BYTE, one)
        b.ecall(sbi.LEGACY_PUTCHAR, other)
    system.find(r"^\[a\] first$")
    system.find(r"^\[b\] other$")

    a.print("x" * (LINE_LIMIT + 5))
    system.find(rf"^\[a\] x{{{LINE_LIMIT}}}$")
    system.find(r"^\[a\] x{5}$")


def test_a_flood_leaves_lines_whole(boot, parts):
    """The order of the lines is the host scheduler's, so assurance/threads checks the turns."""
    system = boot(parts)
    system.rt.silence()
    system.probe.print("before")
    start = system.find(r"^\[a\] before\n").end()
    for letter, probe in zip(b"ab", system.probes.values()):
        probe.begin("print_line", probe.put(bytes([letter] * 100 + [0])),
                    count=FOREVER)
    system.wait_until(lambda: system.output.count("a\n[b]", start) >= 100,
                      "the two floods to meet")
    for probe in system.probes.values():
        probe.end_loop()
    system.probe.print("after")
    end = system.find(r"^\[a\] after\n", start).start()

    assert set(system.output[start:end].splitlines()) == {"[a] " + "a" * 100, "[b] " + "b" * 100}


def test_a_stalled_uart_does_not_hang_the_firmware(boot, parts):
    system = boot(parts, interactive=True)
    a, b = system.probes.values()
    system.stall_console(True)
    a.call("print_line", a.put(b"a" * 100 + b"\0"), count=10)
    b.print("into the void")
    for operation in "op_mret", "op_reserved_system", "op_read_mstatus":
        assert b.call(operation).cause == ILLEGAL_INSTRUCTION
    assert b.access("lw", system.rt.canary).traps == 1
    system.rt.assert_undisturbed()

    system.stall_console(False)

    def recovered():
        b.print("back again")
        return "[b] back again\n" in system.output

    system.wait_until(recovered, "the console to recover")
    assert system.output.count("a" * 100) < 10


def test_illegal_instructions_cannot_flood_the_console(boot, parts):
    system = boot(parts)
    system.find(r"^\[rt\] ")
    start = len(system.output)
    result = system.probe.call("op_reserved_system", count=1000)
    assert (result.traps, result.cause) == (1000, ILLEGAL_INSTRUCTION)
    system.probe.print("done")
    system.find("done$")
    lines = system.output[start:].splitlines()
    others = [line for line in lines if not line.startswith("[rt] ")]
    assert len(others) < 100
    # OpenSBI's remarks are among them, as lines of the log. Straight to the
    # UART they have no newline, and would pass the count.
    assert any(line.startswith("[hspv] a: ") for line in others)


def test_a_denied_access_is_logged_with_its_owner(boot, board, parts):
    system = boot(parts)
    probe = system.probe

    def check(form, kind, address, owner, virtual=None):
        result = probe.access(form, virtual or address)
        assert result.tval == (virtual or address)
        system.find(rf"^\[hspv\] a: denied {kind} at pc 0x0*{result.epc:x}, "
                    rf"address 0x0*{address:x}, owner {owner}")

    check("lw", "load", system.rt.canary, "rt")
    check("sw", "store", board.ticker.window.base, "rt")
    check("fetch", "fetch", parts[1].ram.base, "b")
    check("sd", "store", board.firmware.base, ".*firmware")
    space = AddressSpace(probe, "sv48")
    alias = space.map(space.upper(0), system.rt.canary + 8)
    space.activate()
    check("ld", "load", system.rt.canary + 8, "rt", alias)


def test_the_log_is_rate_limited_per_partition(boot, parts):
    system = boot(parts)
    a, b = system.probes.values()
    start = time.monotonic()
    assert a.access("lw", system.rt.canary, count=5000).traps == 5000
    # A slow host only raises the allowance.
    allowance = DENIALS_PER_SECOND * (int(time.monotonic() - start) + 2)
    b.access("lw", system.rt.canary)
    system.find(r"^\[hspv\] b: denied load")
    assert 1 <= system.output.count("[hspv] a: denied load") <= allowance


def test_a_line_does_not_land_in_the_divisor_of_the_uarts_owner(boot, board):
    system = boot([probe_partition(board, name="a", harts=board.harts[:1], devices=[board.console]),
                   probe_partition(board, name="b", harts=board.harts[1:2],
                                   ram=board.guest_ram[0], devices=[])])
    owner, neighbour = system.probes.values()
    divisor, line_control = board.console.window.base, board.console.window.base + 3
    owner.store(line_control, 0x83, "sb")
    before = owner.load(divisor, "lbu")
    neighbour.print("while the baud rate is set")
    assert owner.load(divisor, "lbu") == before
    owner.store(line_control, 0x03, "sb")
    neighbour.print("afterwards")
    system.find(r"^\[hspv\] 1 lines dropped\n\[b\] afterwards$")


def test_a_bus_error_in_opensbis_uart_driver_stops_nobody(boot, board, build, parts):
    # With so short a window libhspv does not drive the UART itself.
    system = boot(parts[:2], f"&{{{board.console.path}}} "
                  f"{{ reg = <0 {board.console.window.base:#x} 0 4>; }};")
    a, b = system.probes.values()
    base = board.firmware.base + firmware_symbol(
        build, "uart8250_base" if build.release == "1.6" else "uart8250_dev")
    assert system.memory.read64(base) == board.console.window.base
    system.memory.write64(base, board.unbacked.base)
    for probe in a, b:
        probe.print("lost")
    assert a.ecall(sbi.LEGACY_GETCHAR).error == -1
    system.memory.write64(base, board.console.window.base)
    for probe in a, b:
        probe.print("back")
    system.find(r"^\[a\] back\n\[b\] back$")
    assert "lost" not in system.output
