# SPDX-License-Identifier: BSD-2-Clause
"""Debian's U-Boot as the payload of the partition that owns the remainder."""

import time

from harness.build import Build
from harness.config import cold_boot, pmp_limits
from harness.linux import BOOTARGS, Linux, debian, initramfs, kernel

KERNEL = 0x8400_0000
INITRAMFS = 0x8800_0000


def u_boot(board, build, source):
    return Linux(board, build, source,
                 kernel=debian("usr/lib/u-boot/qemu-riscv64_smode/u-boot.bin"),
                 images={KERNEL: kernel(), INITRAMFS: initramfs(build)})


def wait_for_prompt(machine):
    # U-Boot drives the firmware's UART, so the neighbour's lines could break up its own.
    machine.wait_until(lambda: machine.rt.status["reports"], "rt to start")
    machine.rt.status["quiet"] = 1

    def prompted():
        machine.sendline("")  # also stops the countdown
        time.sleep(0.1)
        return machine.output.count("\n=> ") > 1

    machine.wait_until(prompted, "U-Boot's prompt")


def test_u_boot_starts_linux_beside_the_neighbour(board, build_dir):
    build = Build(build_dir)
    with u_boot(board, build, cold_boot(board, board.harts[-1])) as machine:
        wait_for_prompt(machine)
        size = initramfs(build).stat().st_size
        machine.sendline(f"setenv bootargs {BOOTARGS}; "
                         f"booti {KERNEL:x} {INITRAMFS:x}:{size:x} $fdtcontroladdr")
        machine.wait_for_shell()
        assert machine.run("nproc") == "3"
        assert ": denied " not in machine.output
        machine.rt.assert_undisturbed()


def test_u_boot_cannot_write_the_neighbours_ram(board, build_dir):
    with u_boot(board, Build(build_dir, "1.6"), pmp_limits(8)) as machine:
        wait_for_prompt(machine)
        machine.sendline(f"mw.q {machine.rt.canary:x} 0")
        machine.expect("Unhandled exception: Store/AMO access fault")
        # U-Boot answers a fault with a reset, which must stop only its own partition.
        machine.expect(r"\[hspv\] linux: halted")
        machine.rt.assert_undisturbed()
