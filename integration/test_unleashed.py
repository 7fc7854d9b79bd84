# SPDX-License-Identifier: BSD-2-Clause
"""The HiFive Unleashed's examples on sifive_u, through Debian's SPL and U-Boot proper.

They boot from SPI flash with the kernel already in RAM, as U-Boot cannot read QEMU 10.0's SD card,
even on stock. A PWM stands in for UART 1.
"""

import re
import subprocess

import pytest

from harness.board import EXAMPLES
from harness.build import Build, debian
from harness.distribution import UNLEASHED, Unleashed
from harness.tree import read_property

RT = UNLEASHED.rt_ram


def u_boot(board="unleashed"):
    """It ignores a1, and uses the tree at its own end."""
    return debian(f"usr/lib/u-boot/sifive_{board}/u-boot.bin").read_bytes()


def unpack(index, folder, board="unleashed"):
    """A part of Debian's FIT: 0 is U-Boot without a tree, and 2 is its tree."""
    subprocess.run(["dumpimage", "-T", "flat_dt", "-p", str(index), "-o", folder / f"part{index}",
                    debian(f"usr/lib/u-boot/sifive_{board}/u-boot.itb")], check=True)
    return folder / f"part{index}"


def test_linux_boots_with_the_boards_tree_fills_its_ram_and_reboots_alone(build_dir):
    linux = Unleashed(Build(build_dir))
    linux.install_u_boot(u_boot())
    linux.install(debian(f"usr/lib/linux-image-*/{UNLEASHED.debian_tree}").read_bytes())
    with linux:
        linux.wait_for_root()
        assert "failed to start" in linux.run("dmesg | grep CPU3")
        assert "10021000.pwm" in linux.run("ls /sys/bus/platform/drivers/pwm-sifive")
        linux.assert_fills_its_ram()
        linux.assert_reboots_alone()


@pytest.mark.parametrize("tree", ["passed on", "from hspv dtb"])
def test_u_boot_and_linux_boot_with_the_partitions_tree(hspv, build_dir, tmp_path, tree):
    """As in docs/booting.md, that tree takes the place of U-Boot's own."""
    linux = Unleashed(Build(build_dir, "1.6"), tree=unpack(2, tmp_path))
    own = hspv.output("dtb", linux.system_tree, "--partition", "linux")
    linux.install_u_boot(unpack(0, tmp_path).read_bytes() + own)
    linux.install(None if tree == "passed on" else own)
    with linux:
        linux.wait_for_root()
        # rt's first line may land inside one of U-Boot's, which drives the same UART.
        assert "DRAM:  1023 MiB" in re.sub(r"\[rt\] .*\n", "", linux.output)
        assert "pwm@10021000" not in linux.run("ls /proc/device-tree/soc")
        assert "failed to start" not in linux.output and ": ignored " not in linux.output
        linux.rt.assert_undisturbed()


@pytest.mark.parametrize("source, serial", [
    ("", "serial#=00000001"),
    ("""/delete-node/ &{/soc/otp@10070000};
        &{/chosen/opensbi-domains/linux} { /delete-property/ hspv,blank-foreign-devices; };""",
     '"serial#" not defined')], ids=["the example", "no OTP and nothing blank"])
def test_u_boot_keeps_off_foreign_ram_and_its_reset_is_its_own(build_dir, source, serial):
    machine = Unleashed(Build(build_dir), source)
    machine.install_u_boot(u_boot())
    with machine:
        machine.wait_for_prompt()
        machine.sendline("bdinfo; printenv serial#")
        assert int(machine.expect(r"relocaddr += (\w+)\n")[1], 16) > RT.end + RT.size
        machine.expect(rf"reserved\[\d\]\s+\[{RT.base:#x}-.*no-map")
        machine.expect(serial)
        assert ": denied " not in machine.output

        for command in ("reset", f"mw.q {machine.rt.canary:x} 0"):  # a fault ends in a reset too
            start = len(machine.output)
            machine.sendline(command)
            machine.find(r"\[hspv\] linux: restarting \(reboot through a GPIO\)", start)
            machine.wait_for_prompt(start)
            machine.rt.assert_undisturbed()
        assert machine.output.count("U-Boot SPL") == 1


@pytest.mark.parametrize("board", ["unleashed", "unmatched"])
@pytest.mark.parametrize("origin", ["linux", "u-boot"])
def test_the_examples_leave_u_boot_what_it_uses(hspv, tmp_path, board, origin):
    """Read from Debian's binaries. No emulator has the Unmatched."""
    own_tree = unpack(2, tmp_path, board)
    system = (own_tree if origin == "u-boot"
              else debian(f"usr/lib/linux-image-*/sifive/hifive-{board}-a00.dtb"),
              EXAMPLES / f"hifive-{board}.dtsi", EXAMPLES / "hifive-u-boot.dtsi")
    plan = hspv.plan(*system)
    tree = hspv.output("dtb", *system, "--partition", "linux")
    bank = read_property(tree, "/memory", "reg")
    base, size = int.from_bytes(bank[:8], "big"), int.from_bytes(bank[8:], "big")
    environment = dict(entry.split(b"=", 1) for entry in u_boot(board).split(b"\0")
                       if entry.split(b"=")[0].endswith(b"addr_r") and b"=" in entry)
    assert len(environment) >= 5
    for address in environment.values():  # with room for a large initrd, and U-Boot above it
        assert base <= int(address, 16) < base + size - (512 << 20)

    owners = {device["path"]: device["owner"] for device in plan["devices"]}
    touched = ["clock-controller@10000000", "serial@10010000", "i2c@10030000", "spi@10040000",
               "spi@10050000", "gpio@10060000", "ethernet@10090000",
               "otp@10070000" if board == "unleashed" else "pcie@e00000000"]
    assert {owners[f"/soc/{name}"] for name in touched} == {"linux"}
    assert owners.get("/soc/dmc@100b0000") != "linux"
    assert "/gpio-" not in hspv("check", *system).err

    (tmp_path / "u-boot.bin").write_bytes(unpack(0, tmp_path, board).read_bytes() + tree)
    (tmp_path / "rt.bin").write_bytes(bytes.fromhex("73005010 f5bf"))
    fit = hspv.output("pack", *system, "--image", f"linux={tmp_path}/u-boot.bin",
                      "--image", f"rt={tmp_path}/rt.bin")
    assert len(fit) <= 4 << 20  # U-Boot's partition
