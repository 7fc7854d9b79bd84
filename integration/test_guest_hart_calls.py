# SPDX-License-Identifier: BSD-2-Clause
"""Every SBI call that names a hart does so by the IDs of hspv,guest-harts."""

from harness import sbi
from harness.events import Listener
from harness.guests import Probe
from harness.system import probe_partition, rt_partition

SOFTWARE_INTERRUPT = 0x2
PREFERRED_HART = 3


def test_masks_states_and_events_have_the_guests_ids(boot, board, build):
    """The guest's hart 3 is really hart 0, and rt has the real one. Its hart 1 stays stopped."""
    part = probe_partition(board, harts=[0, 1, 2], properties="hspv,guest-harts = <3 0 1>;")
    system = boot([part, rt_partition(board)], wait=False)
    first, second = (Probe(system, build.guest("probe"), part.ram.base, hart) for hart in (3, 0))
    first.start(second)
    assert [first.ecall(sbi.HART_STATUS, hart).a1 for hart in (3, 0, 1)] == [
        sbi.HART_STARTED, sbi.HART_STARTED, sbi.HART_STOPPED]
    assert first.ecall(sbi.HART_STATUS, 2).error == sbi.INVALID_PARAM

    def interrupted():
        # A hart that has answered a fence has also taken the IPIs before it.
        assert first.ecall(sbi.REMOTE_FENCE_I, 0, 2**64 - 1).error == sbi.SUCCESS
        return sum(1 << probe.hart for probe in (first, second)
                   if probe.call("op_take_sip", SOFTWARE_INTERRUPT).a1 & SOFTWARE_INTERRUPT)

    # A mask with the stopped hart takes the plain path, as legacy calls do.
    for mask, reached in (0b0001, 0b0001), (0b1000, 0b1000), (0b0011, 0b0001), (0b0101, 0):
        error = sbi.SUCCESS if reached else sbi.INVALID_PARAM
        pointer = first.put(mask.to_bytes(8, "little"))
        for ipi, fence, argument in ((sbi.SEND_IPI, sbi.REMOTE_FENCE_I, mask),
                                     (sbi.LEGACY_SEND_IPI, sbi.LEGACY_FENCE_I, pointer)):
            assert first.ecall(ipi, argument, 0).error == error
            assert interrupted() == reached
            assert first.ecall(fence, argument, 0).error == error
    assert first.ecall(sbi.SEND_IPI, 0b100, 2**64 - 2).error == sbi.INVALID_PARAM

    for probe in first, second:
        listener = Listener(probe, sbi.LOCAL_SOFTWARE_EVENT).listen()
        listener["hart"] = 99
        assert first.ecall(sbi.SSE_INJECT, listener.event, probe.hart).error == sbi.SUCCESS
        listener.wait_for(1)
        listener.call(sbi.SSE_READ, PREFERRED_HART - 1, 2, probe.scratch)
        assert listener["hart"] == system.memory.read64(probe.scratch + 8) == probe.hart
    system.rt.assert_undisturbed()
