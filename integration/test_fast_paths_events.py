# SPDX-License-Identifier: BSD-2-Clause
"""Whatever else comes by the software interrupt still arrives among fast IPIs and fences."""

from harness import sbi
from harness.board import PAGE
from harness.control import Control
from harness.guests import FOREVER
from harness.link import link, link_uart
from harness.paths import (FENCES, MAX_NO_SSTC, U54, U54_ON_1_6, agree, ecall, interrupted,
                           neighbour_partition, on_harts, paths_partition, run_steps, start_all)

EXTERNAL = 0x200  # in sip
UART_IRQ_ENABLE, UART_IRQ_ROOM = 1, 2


def count_events(probe):
    """Returns the address of the count."""
    count, event = probe.scratch + PAGE, sbi.LOCAL_SOFTWARE_EVENT
    assert not any(error for error, _ in run_steps(probe, [
        ecall(sbi.SSE_REGISTER, event, probe.symbols["count_event"], count),
        ecall(sbi.SSE_ENABLE, event), ecall(sbi.SSE_UNMASK)]))
    return count


@on_harts(U54, U54_ON_1_6, MAX_NO_SSTC)
def test_a_software_event_arrives_among_ipis_and_fences(harts, build_dir):
    def script(system):
        sender, target = probes = start_all(system)
        count, memory = count_events(target), system.memory
        inject = ecall(sbi.SSE_INJECT, sbi.LOCAL_SOFTWARE_EVENT, target.hart)
        for call in sbi.SEND_IPI, *FENCES:
            fast = ecall(call, 1, target.hart, PAGE, PAGE, 1)
            for steps in [fast, inject], [inject, fast], [fast, inject, fast]:
                memory.write64(count, 0)
                assert not any(error for error, _ in run_steps(sender, steps))
                assert interrupted(probes) == [target.hart] * (call == sbi.SEND_IPI)
                assert memory.read64(count) == 1, (call, steps)

            # An event that is pending while they are masked outlasts fast calls.
            assert not target.ecall(sbi.SSE_MASK).error
            assert not any(error for error, _ in run_steps(sender, [inject, fast]))
            run_steps(target, [fast, ecall(sbi.SET_TIMER, 0), ("op_read_time", [])])
            assert memory.read64(count) == 1
            assert not target.ecall(sbi.SSE_UNMASK).error
            interrupted(probes)
            assert memory.read64(count) == 2

    agree(harts, build_dir, script, [paths_partition(harts.board, 2)])


@on_harts(U54)
def test_a_links_interrupt_and_an_nmi_arrive_among_ipis_and_fences(harts, build_dir):
    board, plic = harts.board, harts.board.plic

    def script(system):
        sender, target = start_all(system)
        uart, count = link_uart(sender), count_events(target)
        word = plic.enable(plic.s_context[target.hart], uart.source)
        enable, disable = ("op_sw", [word, FOREVER]), ("op_sw", [word, 0])
        rise, fall = (("op_sb", [uart.window.base + UART_IRQ_ENABLE, causes])
                      for causes in (UART_IRQ_ROOM, 0))
        sender.store(plic.priority(uart.source), 1)
        target.store(plic.threshold(plic.s_context[target.hart]), 0)
        for call in sbi.SEND_IPI, *FENCES:
            fast = ecall(call, 1, target.hart, PAGE, PAGE, 1)
            # Only a hart's own access ends its interrupt at once.
            for probe, steps, pending in [
                    (sender, [enable, fast, rise], True), (target, [fall], False),
                    (sender, [rise, fast], True), (target, [disable], False),
                    (sender, [fast, enable], True), (target, [disable], False),
                    (target, [enable], True), (target, [fall, disable], False)]:
                run_steps(probe, steps)
                assert target.call("op_settled_sip", EXTERNAL).a1 == EXTERNAL * pending, steps

            system.memory.write64(count, 0)
            sender.begin(fast[0], *fast[1], count=FOREVER)
            system.wait_until(lambda: sender.mailbox["calls"], "the sender's loop")
            for sent in 1, 2, 3:
                Control(system.probes[board.harts[-1]], 0).command("NMI")
                system.wait_until(lambda: system.memory.read64(count) == sent, "the NMI")
            assert sender.end_loop().error == sbi.SUCCESS

    manager = neighbour_partition(board, properties="hspv,manages = <&paths>;")
    agree(harts, build_dir, script, [paths_partition(board, 2), manager],
          link("wire", "paths", "neighbour"))
