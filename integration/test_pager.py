# SPDX-License-Identifier: BSD-2-Clause
"""A paged partition runs as it would unpaged, and never sees a page that another has changed."""

import hashlib
import struct
import subprocess
from collections import Counter

import pytest

from harness import sbi
from harness.board import KIB, MIB, PAGE, SIFIVE_U, VIRT, Range
from harness.config import READ_ONLY, RW, Partition, cells
from harness.control import Control
from harness.guests import FETCH_FAULT, ILLEGAL_INSTRUCTION, LOAD_FAULT, POISON, STORE_FAULT
from harness.marks import on
from harness.pager import (PDMA, PROBE_FREE, PROBE_PAGED, PROBE_TRUSTED, dma_copy, pageable_probe,
                           paged, swap_out, trusted_memory)
from harness.system import probe_partition, rt_partition

BASE = VIRT.guest_ram[-1].base  # of the paged region, on both boards
FIRST, SECOND, THIRD, FOURTH = (BASE + PROBE_FREE + n * PAGE for n in range(4))
IMAGE = Range(0xA000_0000, 64 * KIB)
SHARED = Range(0xA010_0000, PAGE)
GOOD, BAD = 0x600D_600D_600D_600D, 0xBAD0_BAD1_BAD2_BAD3
PAGE_FAULTS = 12, 13, 15
MISALIGNED_LOAD, MISALIGNED_STORE = 4, 6
SOFTWARE, EXTERNAL = 0x2, 0x200  # in sip
RET, SRET, LD, SD = 0x0000_8067, 0x1020_0073, 0x0005_3583, 0x00B5_3023  # of a1, at a0
on_both_boards = on(VIRT, SIFIVE_U)


def code(*instructions):
    return struct.pack(f"<{len(instructions)}I", *instructions)


def load_immediate(value):
    """Into a1."""
    return value << 20 | 0x593


def start(boot, board, *others, pinned=(), source="", options=None, **changes):
    part = pageable_probe(board, **changes)
    return boot([part, *others], paged(board, part, PROBE_TRUSTED, pinned) + source,
                **options or {})


def neighbour(board, **changes):
    return probe_partition(board, **{"name": "other", "harts": board.harts[1:2], "devices": [],
                                     "ram": board.guest_ram[0], **changes})


def manager(board):
    return neighbour(board, properties="hspv,manages = <&probe>;")


def write(probe, address, data):
    """As the guest itself, and so into a frame."""
    for at, byte in enumerate(data, address):
        probe.store(at, byte, "sb")


def place(probe, *instructions):
    """Makes them the function "run", unpaged, where the emulator has seen no other code."""
    probe.scratch += 64
    probe.symbols["run"] = probe.put(code(*instructions, RET))


def run(probe, instruction, *args):
    place(probe, instruction)
    return probe.call("run", *args)


def page_faults(system, mark):
    return [trap for trap in system.traps.since(mark, system.probe.hart)
            if not trap.interrupt and trap.cause in PAGE_FAULTS]


def faulted_pages(system, mark):
    return {trap.tval & -PAGE for trap in page_faults(system, mark)}


def assert_caught(system, page, outcome="halted"):
    """The probe's request has met an altered page, and gets no further."""
    probe = system.probe
    system.wait_until(lambda: "integrity" in system.output or probe.mailbox["calls"], "a verdict")
    assert not probe.mailbox["calls"], "the guest has used the page"
    system.find(rf"^\[hspv\] probe: the page at {page:#x} fails its hash\n"
                rf"\[hspv\] probe: {outcome} \(integrity failure\)$")
    if outcome == "halted":
        system.wait_until(lambda: system.in_firmware(probe.hart), "the hart to halt")
    assert (probe.mailbox["calls"], probe.mailbox["traps"]) == (0, 0)


@on_both_boards
def test_a_mebibyte_computes_the_same_through_128_kib(boot, board, build):
    """The guest's timer fires every 50,000 instructions, which is less than a fault takes."""
    hart, handler = board.harts[0], Range(BASE, PAGE)
    part = Partition("big", [hart], Range(BASE, MIB), "paged",
                     properties=f"next-arg1 = {cells(board.timebase // 20_000)};")
    assert build.guest("paged").stat().st_size > MIB - PAGE

    def compute(source):
        system = boot([part], source, wait=False, icount=True, log_traps=True)
        sums = [system.find(rf"^\[big\] {name}: sum (\w+)\n")[1]
                for name in ("quiet", "interrupted", "roaming")]
        return sums, system.traps.since(0, hart)

    expected, traps = compute("")
    assert len(set(expected)) == 3
    assert not [trap for trap in traps if not trap.interrupt and trap.cause in PAGE_FAULTS]
    for pinned in [], [handler]:
        sums, traps = compute(paged(board, part, 128 * KIB, pinned))
        assert sums == expected
        faults = [trap for trap in traps if not trap.interrupt and trap.cause in PAGE_FAULTS]
        pages = {trap.tval & -PAGE for trap in faults}
        assert pages == set(range(handler.end if pinned else BASE, BASE + MIB, PAGE))
        own = [(trap.cause, trap.tval) for trap in faults if trap.epc >= handler.end]
        resumed = Counter(this for this, following in zip(own, own[1:]) if this == following)
        assert len(resumed) > 200, "interrupts did not preempt the faults"
        assert len({trap.tval for trap in faults if trap.epc < handler.end}) > 10, "no roaming"


def test_an_unmodified_real_time_guest_keeps_its_interrupts(boot, board):
    part = rt_partition(board, ram=Range(board.rt_ram.base, PROBE_PAGED),
                        regions=[(Range(board.rt_ram.base + PROBE_PAGED, PROBE_PAGED), RW)])
    system = boot([part], paged(board, part, PROBE_TRUSTED))
    system.find(r"^\[rt\] ")
    system.rt.assert_undisturbed()


@on(SIFIVE_U)
def test_dma_corrupts_an_unpaged_partition_and_halts_a_paged_one(boot, board):
    def alter(system):
        victim, other = system.probes.values()
        victim.store(FIRST + 8, GOOD, "sd")
        swap_out(victim)
        assert system.memory.read64(FIRST + 8) == GOOD
        dma_copy(other, FIRST + 8, other.put(struct.pack("<Q", BAD)), 8)
        return victim, other

    owner = neighbour(board, devices=[PDMA], properties="hspv,manages = <&probe>;")
    victim, _ = alter(boot([pageable_probe(board), owner]))
    assert victim.load(FIRST + 8, "ld") == BAD

    system = start(boot, board, owner)
    victim, other = alter(system)
    victim.begin("op_ld", FIRST + 8)
    assert_caught(system, FIRST)
    control = Control(other, 0)
    control.wait_for("HALTED")
    assert [control[name] for name in ("FAULTS", "LAST_FAULT", "FAULT_ADDRESS")] == [
        1, control.number("FAULT_INTEGRITY"), FIRST]


@on(SIFIVE_U)
@pytest.mark.parametrize("change", ["replayed", "swapped", "code"])
def test_a_page_is_only_taken_back_as_it_was_left(boot, board, change):
    system = start(boot, board, neighbour(board, devices=[PDMA]))
    victim, other = system.probes.values()
    write(victim, FIRST, code(load_immediate(1), RET))
    write(victim, SECOND, code(load_immediate(2), RET))
    swap_out(victim)
    dma_copy(other, other.scratch, FIRST, PAGE)
    # What counts is the contents, and not who wrote them.
    dma_copy(other, FIRST, other.scratch, PAGE)
    assert victim.access("fetch", FIRST).a1 == 1

    if change == "replayed":
        write(victim, FIRST, code(load_immediate(3)))
    swap_out(victim)
    if change == "replayed":
        dma_copy(other, FIRST, other.scratch, PAGE)
    elif change == "swapped":
        dma_copy(other, FIRST, SECOND, PAGE)
        dma_copy(other, SECOND, other.scratch, PAGE)
    else:
        dma_copy(other, FIRST, other.put(code(load_immediate(4))), 4)
    victim.begin("op_fetch" if change == "code" else "op_ld", FIRST)
    assert_caught(system, FIRST)


@pytest.mark.parametrize("use", ["store", "console", "attributes", "mask"])
def test_every_way_to_an_altered_page_halts(boot, board, use):
    system = start(boot, board)
    probe = system.probe
    write(probe, FIRST, b"original\n")
    swap_out(probe)
    system.memory.write(FIRST, b"tampered\n")
    if use == "store":
        probe.begin("op_sd", FIRST + PAGE - 8)
    else:
        probe.begin_ecall(*{
            "console": (sbi.CONSOLE_WRITE, 9, FIRST),
            "attributes": (sbi.SSE_READ, sbi.LOCAL_SOFTWARE_EVENT, 0, 1, FIRST),
            "mask": (sbi.LEGACY_SEND_IPI, FIRST)}[use])
    assert_caught(system, FIRST)
    assert "tampered" not in system.output


def test_only_a_dirty_page_is_written_back(boot, board):
    system = start(boot, board)
    probe, memory = system.probe, system.memory
    probe.load(FIRST)
    probe.store(SECOND, GOOD, "sd")
    for page in FIRST, SECOND:
        memory.write64(page + PAGE - 8, BAD)
        assert probe.load(page + PAGE - 8, "ld") == 0
    swap_out(probe)
    assert [memory.read64(page + PAGE - 8) for page in (FIRST, SECOND)] == [BAD, 0]
    assert probe.load(SECOND, "ld") == GOOD
    probe.begin("op_ld", FIRST)
    assert_caught(system, FIRST)


def fit(program, load, entry, digest=None):
    source = f"""/dts-v1/; / {{
        images {{ program {{
            data = [{program.hex()}]; load = {cells(load)}; entry = {cells(entry)};
            hash {{ algo = "sha256"; value = [{digest or hashlib.sha256(program).hexdigest()}]; }};
        }}; }};
        configurations {{ default = "only"; only {{ firmware = "program"; }}; }};
    }};"""
    return subprocess.run(["dtc", "-q", "-O", "dtb"], input=source.encode(), capture_output=True,
                          check=True, timeout=60).stdout


@on_both_boards
def test_a_restart_takes_the_first_image_or_the_managers(boot, board, build):
    system = start(boot, board, manager(board), image=IMAGE,
                   properties='hspv,on-fault = "restart";')
    probe, boss = system.probes.values()
    control, changed = Control(boss, 0), r"halted \(its pages have changed since they were first"
    old = build.guest("probe").read_bytes()
    end = len(old) + -len(old) % 8

    def fail():
        probe.store(FIRST, GOOD, "sd")
        swap_out(probe)
        system.memory.write64(FIRST, BAD)
        probe.begin("op_ld", FIRST)

    fail()
    assert_caught(system, FIRST, "restarting")
    probe.wait_for_start(2)
    assert probe.load(FIRST, "ld") == 0
    assert [control[name] for name in ("FAULTS", "LAST_FAULT", "FAULT_ADDRESS")] == [
        1, control.number("FAULT_INTEGRITY"), FIRST]
    probe.reboot()

    system.memory.write64(IMAGE.end - 8, BAD)
    fail()
    system.expect(changed)
    control.wait_for("HALTED")
    control.command("START")
    system.expect(changed)
    control.wait_for("HALTED")
    assert (probe.mailbox["starts"], control["LAST_FAULT"]) == (3, control.number("FAULT_START"))

    control.load(old.ljust(end, b"\0") + struct.pack("<Q", GOOD))
    control.command("START")
    probe.wait_for_start(4)
    probe.reboot()
    assert control["IMAGE_SIZE"] == end + 8 and probe.load(BASE + end, "ld") == GOOD


def test_a_fit_is_checked_and_then_sealed_with_its_entry(boot, board, build, tmp_path):
    # Two jumps back to the probe follow it, and the second is the entry.
    size = 8 * PAGE
    jumps = [0x8000_006F | (distance & 0x7FE) << 20 | (distance & 0x800) << 9 | distance & 0xFF000
             for distance in (-size, -size - 4)]
    program = build.guest("probe").read_bytes().ljust(size, b"\0") + code(*jumps)
    entry, path = BASE + size + 4, tmp_path / "probe.itb"

    def start_from(image, **options):
        path.write_bytes(image)
        return start(boot, board, image=IMAGE, options={"images": {IMAGE.base: path}, **options})

    system = start_from(fit(program, BASE, entry, "00" * 32), wait=False)
    system.find(r"^\[hspv\] probe: halted \(its image has a wrong hash\)$")
    assert not system.probe.mailbox["starts"]

    for forged in fit(program + code(RET), BASE, entry), fit(program, BASE, entry - 4):
        system = start_from(fit(program, BASE, entry), log_traps=True)
        assert page_faults(system, 0)[0].epc == entry
        system.probe.reboot()
        system.memory.write(IMAGE.base, forged)
        system.probe.begin_ecall(sbi.SYSTEM_RESET, sbi.COLD_REBOOT)
        system.wait_until(lambda: "halted" in system.output or system.probe.mailbox["starts"] > 2,
                          "a verdict")
        assert system.probe.mailbox["starts"] == 2
        system.find(r"halted \(its pages have changed since they were first loaded\)$")


@on_both_boards
def test_the_guest_finds_bare_mode_alone_and_no_u_mode(boot, board):
    system = start(boot, board)
    probe = system.probe
    probe.store(FIRST, GOOD, "sd")
    for mode in 0, 8, 9, 10:
        result = probe.call("op_set_satp", mode << 60 | SECOND // PAGE, POISON)
        assert (result.traps, result.a1) == (0, 0)
    # csrrw, csrrs and csrrc a1, satp, a0; csrrsi a1, satp, 1
    for instruction in 0x1805_15F3, 0x1805_25F3, 0x1805_35F3, 0x1800_E5F3:
        result = run(probe, instruction, 8 << 60, POISON)
        assert (result.traps, result.a1) == (0, 0)
    result = run(probe, 0x12B5_0073, FIRST, 1)  # sfence.vma a0, a1
    assert (result.traps, result.a0, result.a1) == (0, FIRST, 1)
    assert probe.call("op_read_mstatus").cause == ILLEGAL_INSTRUCTION
    assert not probe.call("op_read_time").traps
    assert probe.load(FIRST, "ld") == GOOD

    # csrw sepc, a0; csrc sstatus, a1. The probe's handler then returns to U-mode for ever.
    place(probe, 0x1415_1073, 0x1005_B073, SRET)
    probe.begin("run", probe.symbols["op_hang"], 0x100)
    system.find(rf"^\[hspv\] probe: denied U-mode at pc {probe.symbols['op_hang']:#x}, ")
    system.wait_until(lambda: probe.mailbox["traps"] > 1, "the guest's handler")
    assert probe.mailbox["cause"] == FETCH_FAULT


@on_both_boards
def test_the_trusted_memory_and_all_else_stay_out_of_reach(boot, board):
    rom = Range(SHARED.base, PAGE)
    system = start(boot, board, neighbour(board), regions=[(rom, READ_ONLY)])
    probe, other = system.probes.values()
    trusted = trusted_memory(board, PROBE_TRUSTED)
    pages = trusted.size // PAGE
    faults = {"ld": LOAD_FAULT, "sd": STORE_FAULT, "amoswap": STORE_FAULT, "fetch": FETCH_FAULT}
    for form, cause in faults.items():
        for guest in probe, other:
            result = guest.access(form, trusted.base, count=pages, stride=PAGE)
            assert (result.traps, result.cause, result.tval) == (pages, cause, trusted.end - PAGE)
        assert other.access(form, FIRST).cause == cause
        for address in (board.firmware.base, BASE - 8, other.scratch, trusted.end, board.clint.base,
                        1 << 38, 1 << 39 | FIRST, (1 << 64) - PAGE):
            result = probe.access(form, address)
            assert (result.cause, result.tval) == (cause, address), (form, hex(address))
    assert probe.load(rom.base) == 0 and probe.access("sd", rom.base).cause == STORE_FAULT

    for address in trusted.base, trusted.end - 8:
        assert probe.ecall(sbi.CONSOLE_WRITE, 8, address).error == sbi.INVALID_PARAM
        assert probe.ecall(sbi.SSE_READ, sbi.LOCAL_SOFTWARE_EVENT, 0, 1,
                           address).error == sbi.INVALID_ADDRESS
        assert probe.ecall(sbi.HART_SUSPEND, sbi.NON_RETENTIVE,
                           address).error == sbi.INVALID_ADDRESS
        result = probe.ecall(sbi.LEGACY_SEND_IPI, address)
        assert (result.cause, result.tval) == (LOAD_FAULT, address)
    system.find(rf"^\[hspv\] probe: denied load at pc \w+, address {trusted.base:#x}, ")


def test_a_hart_with_the_h_extension_is_not_paged_even_if_its_tree_hides_that(boot, board):
    options = {"cpu_options": "h=true", "wait": False}
    assert "H extension" in start(boot, board, options=options).refusal()[0]
    hidden = f"""&{{{board.cpu_path(board.harts[0])}}} {{
        riscv,isa = "rv64imafdc"; /delete-property/ riscv,isa-extensions; }};"""
    system = start(boot, board, source=hidden, options=options)
    system.wait_until(lambda: "probe: halted" in system.output or system.probe.mailbox["starts"],
                      "a halt or a start")
    assert not system.probe.mailbox["starts"]
    system.find(r"probe: halted \(a hart's paging does not read back\)")


def test_a_pinned_range_never_faults(boot, board):
    system = start(boot, board, pinned=[Range(FIRST, PAGE), Range(THIRD, PAGE)],
                   options={"log_traps": True})
    probe = system.probe
    for page in FIRST, SECOND, THIRD:
        write(probe, page, code(load_immediate(7), RET))
    swap_out(probe)
    for page in FIRST, THIRD:
        system.memory.write64(page, BAD)
    for page in FIRST, SECOND, THIRD:
        assert probe.access("fetch", page).a1 == 7
    assert faulted_pages(system, 0) & {FIRST, SECOND, THIRD} == {SECOND}


@on_both_boards
def test_devices_shared_memory_and_the_plic_work_as_before(boot, board):
    system = start(boot, board, neighbour(board),
                   rt_partition(board), regions=[(SHARED, RW)], devices=[board.console],
                   source="&probe_2 { hspv,shared; };"
                          "&other { regions = <&other_0 0x38 &probe_2 0x18>; };")
    probe, other = system.probes.values()
    probe.store(SHARED.base, GOOD, "sd")
    other.store(SHARED.base + 8, BAD, "sd")
    assert (other.load(SHARED.base, "ld"), probe.load(SHARED.base + 8, "ld")) == (GOOD, BAD)

    plic, source, context = board.plic, board.console.source, board.plic.s_context[probe.hart]
    for value, (store, load) in enumerate([("sw", "lw"), ("c_sw", "c_lw")], start=1):
        swap_out(probe)
        for priority, expected in (source, value), (board.ticker.source, 0):
            probe.store(plic.priority(priority), value, store)
            assert probe.load(plic.priority(priority), load) == expected
    # The firmware reads an instruction whose halves are in two frames.
    write(probe, SECOND - 2, code(0x00B5_2023, RET))  # sw a1, 0(a0)
    swap_out(probe)
    assert not probe.call("op_fresh_call", plic.priority(source), 3, SECOND - 2).traps
    assert probe.load(plic.priority(source)) == 3

    probe.store(plic.enable(context, source), 1 << source)
    probe.store(plic.threshold(context), 0)
    uart = board.console.window.base
    if board is VIRT:
        probe.store(uart + 1, 2, "sb")  # an interrupt while it has nothing to send
    else:
        probe.store(uart + 0x08, 1 << 16 | 1)
        probe.store(uart + 0x10, 1)
    system.wait_until(lambda: probe.call("op_take_sip", 0).a1 & EXTERNAL, "the UART's interrupt")
    assert probe.load(plic.claim(context)) == source
    probe.store(plic.claim(context), source)
    system.rt.assert_undisturbed()


def test_sbi_buffers_may_cross_pages_that_are_swapped_out(boot, board):
    # Hart 0's mailbox would be the first thing above the paged region.
    system = start(boot, board, harts=[1], devices=[board.console], options={"interactive": True})
    probe, event = system.probe, sbi.LOCAL_SOFTWARE_EVENT
    text = b"over the edge\n"
    for edge in SECOND, BASE + PROBE_PAGED:
        write(probe, edge - 5, text)
        swap_out(probe)
        result = probe.ecall(sbi.CONSOLE_WRITE, len(text), edge - 5)
        assert (result.error, result.a1) == (sbi.SUCCESS, len(text))
        system.expect(r"^\[probe\] over the edge$")

    swap_out(probe)
    system.sendline("typed in")
    got = 0
    while got < 8:
        got += system.wait_until(
            lambda: probe.ecall(sbi.CONSOLE_READ, 8 - got, THIRD - 4 + got).a1, "input")
    swap_out(probe)
    assert probe.load(THIRD - 4, "ld").to_bytes(8, "little") == b"typed in"

    # Attribute 1 is the priority, and 2 the configuration; 4 and 5 are the handler and its word.
    probe.store(SECOND - 8, 77, "sd")
    probe.store(SECOND, 1, "sd")
    swap_out(probe)
    assert probe.ecall(sbi.SSE_WRITE, event, 1, 2, SECOND - 8).error == sbi.SUCCESS
    handler = probe.symbols["count_event"]
    assert probe.ecall(sbi.SSE_REGISTER, event, handler, FIRST).error == sbi.SUCCESS
    assert probe.ecall(sbi.SSE_READ, event, 1, 5, FOURTH - 16).error == sbi.SUCCESS
    swap_out(probe)
    assert [probe.load(FOURTH + at, "ld") for at in (-16, -8, 8, 16)] == [77, 1, handler, FIRST]
    # The handler's word is swapped out, so it faults in the middle of the event.
    for call in sbi.SSE_ENABLE, sbi.SSE_UNMASK, sbi.SSE_INJECT:
        assert probe.ecall(call, event, probe.hart).error == sbi.SUCCESS
    assert probe.load(FIRST, "ld") == 1


def test_bad_attribute_calls_get_the_answers_of_an_unpaged_partition(boot, board):
    def answers(probe):
        return [probe.ecall(call, event, first, count, FIRST + offset).error
                for call in (sbi.SSE_READ, sbi.SSE_WRITE)
                for event in (sbi.LOCAL_SOFTWARE_EVENT, 0x1234)
                for first, count, offset in ((1, 1, 0), (1, 0, 0), (0, 1, 0), (0, 11, 0),
                                             (0, 17, 0), (10, 1, 0), (1, 1, 4))]

    assert answers(boot([pageable_probe(board)]).probe) == answers(start(boot, board).probe)


@on_both_boards
def test_a_legacy_call_reads_its_mask_from_a_page_that_is_swapped_out(boot, board):
    system = start(boot, board, options={"log_traps": True})
    probe = system.probe
    probe.store(FIRST, 1 << probe.hart, "sd")
    for call, mask, pending in ((sbi.LEGACY_SEND_IPI, SECOND, 0),
                                (sbi.LEGACY_SEND_IPI, FIRST, SOFTWARE),
                                (sbi.LEGACY_FENCE_I, FIRST, 0), (sbi.LEGACY_SFENCE, FIRST, 0)):
        swap_out(probe)
        mark = system.traps.mark()
        result = probe.ecall(call, mask)
        assert (result.error, result.traps) == (sbi.SUCCESS, 0)
        assert [trap for trap in page_faults(system, mark)
                if trap.tval == mask and trap.epc < board.firmware.end]
        assert probe.call("op_take_sip", SOFTWARE).a1 & SOFTWARE == pending


@on_both_boards
def test_misaligned_accesses_cross_pages_that_are_swapped_out(boot, board):
    system = start(boot, board, options={"log_traps": True})
    probe, address = system.probe, SECOND - 3

    # One instruction that needs four pages.
    write(probe, FOURTH - 2, code(SD, RET))
    swap_out(probe)
    assert not probe.call("op_fresh_call", address, BAD, FOURTH - 2).traps
    swap_out(probe)
    assert probe.load(address, "ld") == BAD

    def emulated(atomic, plain, cause, value):
        """QEMU traps only misaligned atomics. It goes on running one that it has translated
        when the host replaces it, so OpenSBI gets the trap and finds a plain access."""
        run(probe, atomic, probe.scratch + PAGE)
        probe.put(code(plain))
        swap_out(probe)
        mark = system.traps.mark()
        result = probe.call("run", address, value)
        assert not result.traps
        assert cause in {trap.cause for trap in system.traps.since(mark) if not trap.interrupt}
        assert {FIRST, SECOND} <= {trap.tval & -PAGE for trap in page_faults(system, mark)
                                   if trap.epc < board.firmware.end}
        return result.a1

    emulated(0x08B5_302F, SD, MISALIGNED_STORE, GOOD)  # amoswap.d zero, a1, (a0)
    assert emulated(0x1005_35AF, LD, MISALIGNED_LOAD, POISON) == GOOD  # lr.d a1, (a0)

    swap_out(probe)
    system.memory.write64(SECOND, BAD)
    probe.begin("run", address)
    assert_caught(system, SECOND)


@on_both_boards
def test_paging_survives_a_non_retentive_suspend(boot, board):
    system = start(boot, board)
    probe = system.probe
    probe.store(FIRST, GOOD, "sd")
    swap_out(probe)
    probe.store(SECOND, BAD, "sd")
    probe.mailbox["nap"] = 0
    probe.ecall(sbi.SEND_IPI, 1, probe.hart)
    probe.call("op_set_sie", SOFTWARE)
    probe.begin_ecall(sbi.HART_SUSPEND, sbi.NON_RETENTIVE, probe.symbols["start_secondary"], 42)
    probe.wait_for_start(2)
    assert probe.mailbox["argument"] == 42
    assert system.memory.read64(SECOND) == 0
    assert (probe.load(FIRST, "ld"), probe.load(SECOND, "ld")) == (GOOD, BAD)
    assert probe.call("op_set_satp", 8 << 60).a1 == 0
    swap_out(probe)
    system.memory.write64(SECOND, 0)
    probe.begin("op_ld", SECOND)
    assert_caught(system, SECOND)
