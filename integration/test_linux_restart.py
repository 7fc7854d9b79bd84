# SPDX-License-Identifier: BSD-2-Clause
"""Debian's Linux reboots alone, talks to the real-time guest, and replaces it with hspvctl."""

import base64
import gzip
import re
import textwrap

from harness.build import Build
from harness.guests import Probe
from harness.linux import ManagingLinux


def refused(linux, command, status, cause):
    actual, output = linux.attempt(command)
    assert actual == status and cause in output, (command, actual, output)


def send(linux, path, content):
    for line in textwrap.wrap(base64.b64encode(gzip.compress(content)).decode(), 512):
        linux.run(f"echo {line} >>{path}.text")
    linux.run(f"base64 -d {path}.text | gunzip >{path}")


def test_linux_reboots_and_then_replaces_its_neighbour(board, build_dir, hspv, tmp_path):
    build = Build(build_dir)
    code = b"the code of linux"
    (tmp_path / "code").write_bytes(code)
    fit = hspv.output("pack", "qemu:virt", board.example, ManagingLinux.EXAMPLE,
                      "--partition=linux", f"--image=linux={tmp_path}/code")
    with ManagingLinux(build, log_traps=True) as linux:
        linux.wait_for_shell()
        assert linux.run(linux.message("before")) == "rt heard: before"
        linux.run("touch /tmp/first-life")
        linux.rt.silence()
        mark, interrupts = linux.traps.mark(), linux.rt.status["interrupts"]
        linux.reboot()
        assert linux.run("ls /tmp; nproc") == "3"
        linux.rt.assert_undisturbed()
        assert linux.rt.status["interrupts"] > interrupts
        assert not [trap for trap in linux.traps.since(mark, board.harts[-1])
                    if trap.enters_firmware]
        assert linux.run(linux.message("after")) == "rt heard: after"

        status = linux.run("hspvctl status")
        assert "rt: running\n  starts 1, faults 0" in status
        assert "linux: running (this partition)\n  starts 2, faults 0" in status
        assert "load NAME FILE" in linux.run("hspvctl --help")
        refused(linux, "hspvctl load rt", 2, "Usage")
        refused(linux, "hspvctl stop nobody", 2, "no partition is named nobody")
        refused(linux, "hspvctl stop linux", 3, "not a manager of linux")
        refused(linux, "hspvctl nmi linux", 3, "not a manager of linux")
        refused(linux, "hspvctl load rt /guests/probe.bin", 4, "rt is running")
        refused(linux, "hspvctl start rt", 4, "rt is running")
        refused(linux, "hspvctl regs rt", 4, "rt is running")
        refused(linux, "hspvctl log linux", 3, "not a manager of linux")
        # The writer can open the pipe only once the first hspvctl, holding the lock, reads it.
        linux.run("hspvctl stop rt && mkfifo /tmp/pipe")
        refused(linux, "(hspvctl load rt /tmp/pipe & exec 3>/tmp/pipe; hspvctl start rt; s=$?; "
                "exec 3>&-; wait; exit $s)", 1, "another hspvctl")

        linux.find(r"^\[hspv\] rt: halted \(stopped by linux\)$")
        before = linux.run("hspvctl status rt")
        assert before.startswith("rt: halted")
        refused(linux, "hspvctl nmi rt", 4, "rt is halted")
        refused(linux, "hspvctl load rt /dev/zero", 2, "too big")
        refused(linux, "hspvctl load rt /bin/busybox", 2, "is an ELF file")
        refused(linux, "hspvctl load rt /sys/firmware/fdt", 2, "is a device tree")
        for name, content, cause in [
                ("packed", gzip.compress(code), "compressed with gzip"),
                ("blank", bytes(4) + code, "four zero bytes"),
                ("cut", fit[:fit.index(code)], "is truncated"),
                ("spoilt", fit.replace(code, code.upper()), "has a wrong hash")]:
            send(linux, f"/tmp/{name}", content)
            refused(linux, f"hspvctl load rt /tmp/{name}", 2, cause)
        refused(linux, "hspvctl load rt /dev/null", 2, "empty")
        refused(linux, "hspvctl load rt /missing", 2, "No such file")
        refused(linux, "hspvctl load rt /tmp", 2, "Is a directory")
        assert linux.run("hspvctl status rt") == before

        # Only the firmware knows that this FIT is for another partition's RAM.
        send(linux, "/tmp/linux.itb", fit)
        linux.run("hspvctl load rt /tmp/linux.itb")
        refused(linux, "hspvctl start rt", 1, "rt did not start")
        assert "last fault: failed start" in linux.run("hspvctl status rt")

        linux.run("hspvctl load rt /guests/probe.bin")
        probe = Probe(linux, build.guest("probe"), board.rt_ram.base, board.harts[-1])
        probe.mailbox["starts"] = 0  # rt's status was here
        linux.run("hspvctl start rt")
        probe.print("a new image")
        linux.find(r"^\[rt\] a new image$")

        pc = probe.hang()
        assert linux.run("hspvctl nmi rt") == f"rt was at pc {pc:#x}"
        linux.find(rf"^\[hspv\] rt: hart {probe.hart} was at pc {pc:#x}$")
        assert f"NMIs 1, the last at pc {pc:#x}" in linux.run("hspvctl status rt")

        assert re.fullmatch(rf"hart {probe.hart}:\n(  .*\n)*  exception 9 \(SBI call\): \d+\n"
                            r"  interrupt 3 \(software\): \d+", linux.run("hspvctl traps rt"))
        registers = linux.run("hspvctl stop rt && hspvctl regs rt")
        assert registers.startswith(f"hart {probe.hart}: stopped in S-mode\n")
        assert f" tp {probe.hart:016x}" in registers and f" pc {pc:016x}" in registers

        # It fills its console's journal, each line like the start of one, and then it dies.
        linux.run("hspvctl start rt")
        probe.wait_for_start(2)
        probe.call("print_line", probe.put(b"1 " * 50 + b"\0"), count=50)
        probe.print("last words")
        probe.call("op_mret")
        hint = f"at pc {probe.symbols['op_mret']:#x}: an M-mode program needs hspv,machine-mode"
        assert f"\n  M-mode instruction {hint}" in linux.run("hspvctl status rt")
        log = linux.run("hspvctl log >/tmp/log && hspvctl log rt | cmp - /tmp/log && cat /tmp/log")
        lines = [re.fullmatch(r" *\d+\.\d{6} (.*)", line)[1] for line in log.splitlines()]
        assert lines[0].startswith("[hspv] rt: runs SHA-256 ")
        assert lines[1] == "[hspv] rt: halted (stopped by linux)"
        assert {line.strip() for line in lines if line.startswith("[rt] ")} == {
            "[rt]" + " 1" * 50, "[rt] last words"}
        assert lines.index("[rt] last words") + 1 == lines.index(
            f"[hspv] rt: M-mode instruction 0x30200073 {hint}")
        assert not re.search(r"^\[hspv\] linux: (M-mode|no usable)", linux.output, re.MULTILINE)

        linux.run("hspvctl stop rt && hspvctl load rt /guests/rt.bin")
        start = len(linux.output)
        linux.run("hspvctl start rt")
        linux.find(r"^\[rt\] interrupts 0,", start)
        linux.rt.assert_undisturbed()
        assert linux.run(linux.message("again")) == "rt heard: again"
