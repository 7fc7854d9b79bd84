# SPDX-License-Identifier: BSD-2-Clause
"""The firmware's share of all instructions, while Debian's Linux runs cyclictest at 1 kHz.

Linux has one CPU of sifive_u, and an rng-seed. The share is of five seconds of steady wake-ups, so
it leaves out idle time. Their interval of 1,001 microseconds drifts past the kernel's tick, and
Linux's own counts must agree within 2%.
"""

import re
import tempfile

from harness.board import SIFIVE_U as BOARD
from harness.build import Build
from harness.linux import Linux, bootargs, initramfs, kernel

from .setting import FIRMWARES, STEADY, Figures, Progress, config, neighbour, seeded

_SETTLING, _SECONDS = 1, 5
# In microseconds. At exactly 1,000, the wake-ups would share either no interrupt with the kernel's
# tick or every one, by chance. That changes the kernel's work by a tenth.
_INTERVAL = 1001
_SAME_WORK = 1.02
_LOOPS = 1000 * (_SECONDS + 2 * _SETTLING)
# In place of init, so that nothing depends on when the host types. The UART loses all but the
# kernel's own messages.
_COMMANDS = (
    "/bin/busybox --install -s /bin; mkdir -p /dev /proc /sys; mount -t devtmpfs dev /dev; "
    "mount -t proc proc /proc; mount -t sysfs sys /sys; "
    f"mark-time {_SETTLING} {_SECONDS} & "
    f"result=$(cyclictest -q -m -p 80 -i {_INTERVAL} -l {_LOOPS} 2>&1 | tail -n 1); "
    "echo '<0>result:' $result $(dmesg | grep -m 1 crng) >/dev/kmsg; exec sleep 1000000")


def _counts(build: Build, stock: bool) -> tuple[int, int]:
    """In the firmware, and in all."""
    with tempfile.NamedTemporaryFile("r", prefix="hspv-") as log:
        plugin = (f"{build.root}/share.so,firmware={BOARD.firmware.base},"
                  f"end={BOARD.firmware.end},out={log.name}")
        line = f'{bootargs(BOARD)} {STEADY} rdinit=/bin/busybox -- sh -c "{_COMMANDS}"'
        with Linux(BOARD, build, seeded(BOARD, 1), neighbour(BOARD), stock=stock,
                   config=config(stock, BOARD), icount=True, interactive=False, dirty=False,
                   kernel=kernel(), arguments=["-plugin", plugin, "-append", line, "-initrd",
                                               str(initramfs(build, "cyclictest"))]) as linux:
            result = linux.wait_until(lambda: re.search(r"\] result:(.*)\n", linux.shell_output),
                                      "the end of cyclictest", timeout=280)[1]
        marks = [list(map(int, line.split())) for line in log]
    if not re.search(rf"I:{_INTERVAL} C: *{_LOOPS} ", result) or len(marks) != 2:
        raise RuntimeError(f"cyclictest did not run through both marks:{result}")
    if not re.search(r"\[ *0\.0+\] random: crng init done", result):
        raise RuntimeError(f"Linux did not start with a seed:{result}")
    inside, outside = (last - first for first, last in zip(*marks))
    return inside, inside + outside


def run(build: Build, progress: Progress) -> Figures:
    """Measure -> firmware -> count."""
    figures: Figures = {"firmware": {}, "all": {}}
    for name, stock in FIRMWARES.items():
        progress(f"Linux on {name}")
        figures["firmware"][name], figures["all"][name] = _counts(build, stock)
    own = [figures["all"][name] - figures["firmware"][name] for name in FIRMWARES]
    if max(own) > _SAME_WORK * min(own):
        raise RuntimeError(f"Linux itself ran {own[0]:,} and {own[1]:,} instructions, so the "
                           "shares cannot be compared")
    return figures
