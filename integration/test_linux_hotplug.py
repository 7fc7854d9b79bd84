# SPDX-License-Identifier: BSD-2-Clause
"""Linux takes its CPUs off and on line under load, and no remote fence or IPI fails."""

from harness.config import cold_boot
from harness.linux import Linux, bring_online, take_offline

ROUNDS = 200


def test_two_hundred_rounds_of_hotplug_lose_no_fence(board, build):
    with Linux(board, build, cold_boot(board, 0), lifetime=800) as linux:
        linux.wait_for_shell()
        # Each new process is moved between CPUs, so its mappings need remote fences.
        linux.run("for job in 1 2; do (until [ -e /tmp/done ]; do "
                  "taskset 6 taskset 1 ls / >/dev/null 2>&1; done) & done")
        for _ in range(ROUNDS // 20):
            linux.run(f"for round in $(seq 10); do for cpu in 1 2; do {take_offline('$cpu')} && "
                      f"{bring_online('$cpu')} || echo FAILED >/dev/kmsg; done; done")
        linux.run("touch /tmp/done; wait")
        assert linux.run("dmesg | grep -c 'CPU.: off'") == str(ROUNDS)
        assert linux.attempt("dmesg | grep -E 'FAILED|(rfence|ipi).*failed'") == (1, "")
        assert linux.run("nproc") == "3"
        linux.rt.assert_undisturbed()
