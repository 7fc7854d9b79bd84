# SPDX-License-Identifier: BSD-2-Clause
"""A partition with hspv,key runs only what that key has signed, and all say what they run."""

import hashlib
import subprocess
from dataclasses import replace

import pytest

from harness import sbi
from harness.board import KIB, Range
from harness.build import Build, sealed_build
from harness.control import Control
from harness.linux import ManagingLinux, initramfs, kernel
from harness.signing import Key
from harness.system import probe_partition
from harness.undisturbed import assert_rt_noticed_nothing, start_beside_rt

IMAGE = Range(0xA000_0000, 64 * KIB)
KEYED = 'hspv,key = "dev";'
ALTERED = "is signed by another key, or has been altered"


@pytest.fixture(scope="module")
def keys(tmp_path_factory):
    return {bits: Key(tmp_path_factory.mktemp("key"), "dev", bits) for bits in (2048, 4096)}


def sha256(data):
    return hashlib.sha256(data).hexdigest()


def flip(data, text):
    at = data.index(text)
    return data[:at] + bytes([data[at] ^ 1]) + data[at + 1:]


def with_files(archive, folder, files):
    """Linux unpacks one archive after another."""
    for name, content in files.items():
        (folder / name).write_bytes(content)
    more = subprocess.check_output(["cpio", "--quiet", "-o", "-H", "newc"], cwd=folder,
                                   input="\n".join(files).encode())
    (folder / "initrd").write_bytes(archive.read_bytes() + more)
    return folder / "initrd"


@pytest.mark.parametrize("bits, options", [(2048, ["-E"]), (4096, [])])
def test_each_start_is_verified_and_disturbs_nobody(
        boot, board, build, keys, tmp_path, bits, options):
    part = probe_partition(board, image=IMAGE, properties=KEYED)
    code = build.guest("probe").read_bytes()
    fit = keys[bits].sign({part.ram.base: code}, *options)
    (tmp_path / "fit").write_bytes(fit)
    system = start_beside_rt(boot, board, part, source=keys[bits].source,
                             images={IMAGE.base: tmp_path / "fit"})
    system.find(rf"^\[hspv\] probe: runs SHA-256 {sha256(code)}, signed$")
    assert f"the key dev has signed, with sha256,rsa{bits}" in system.report("probe")
    assert "not measured" in system.report("rt")
    system.probe.reboot()

    system.memory.write(IMAGE.base, flip(fit, b"a test's image"))
    system.probe.begin_ecall(sbi.SYSTEM_RESET, sbi.COLD_REBOOT)
    system.find(rf"^\[hspv\] probe: halted \(its image {ALTERED}\)$")
    assert system.probe.mailbox["starts"] == 2
    assert_rt_noticed_nothing(system)


def test_a_restart_after_a_fault_is_verified(boot, board, build, keys, tmp_path):
    part = probe_partition(board, image=IMAGE, properties=KEYED + 'hspv,on-fault = "restart";'
                           "hspv,watchdog-ms = <100>; hspv,restart-limit = <100000>;")
    fit = keys[2048].sign({part.ram.base: build.guest("probe").read_bytes()})
    (tmp_path / "fit").write_bytes(fit)
    system = boot([part], keys[2048].source, images={IMAGE.base: tmp_path / "fit"})
    system.probe.wait_for_start(2)
    system.memory.write(IMAGE.base + fit.index(b"a test's image"), b"A")
    system.find(r"^\[hspv\] probe: restarting \(watchdog\)$")
    system.find(rf"^\[hspv\] probe: halted \(its image {ALTERED}\)$")


def test_an_unsigned_first_image_waits_for_a_managers_signed_one(boot, board, build, keys):
    part = probe_partition(board, image=IMAGE, properties=KEYED)
    manager = replace(probe_partition(board), name="manager", harts=board.harts[2:3],
                      ram=board.guest_ram[0], devices=(), properties="hspv,manages = <&probe>;")
    system = boot([part, manager], keys[2048].source, wait=False)
    system.find(r"^\[hspv\] probe: halted \(its image is not a signed FIT\)$")
    control = Control(system.probes[manager.harts[0]], 0)
    control.wait_for("HALTED")
    assert not system.probe.mailbox["starts"]
    control.load(keys[2048].sign({part.ram.base: bytes.fromhex("73005010 f5bf")}))
    control.command("START")
    control.wait_for("RUNNING")
    assert control.item("MEASURED") == Control.number("MEASURED_SIGNED")


@pytest.mark.parametrize("make_build", [Build, sealed_build], ids=["planned", "sealed"])
def test_linux_installs_only_signed_images(board, build_dir, make_build, hspv, keys, tmp_path):
    build, key = make_build(build_dir), keys[2048]
    old = build.guest("rt").read_bytes()
    new = old + b"the second version"
    (tmp_path / "new.bin").write_bytes(new)
    keyed = tmp_path / "keyed.dtsi"
    keyed.write_text(hspv.output("key", key.certificate).decode()
                     + f"&{{/chosen/opensbi-domains/rt}} {{ {KEYED} }};")
    pack = ("pack", "qemu:virt", board.example, ManagingLinux.EXAMPLE, "--partition=rt",
            f"--image=rt={tmp_path}/new.bin")
    signed = hspv.output(*pack, keyed, "--sign", key.private)
    (tmp_path / "old.itb").write_bytes(key.sign({board.rt_ram.base: old}))
    bad = {
        "raw": (new, "is not a signed FIT"),
        "unsigned": (hspv.output(*pack), "has no signature"),
        "foreign": (Key(tmp_path, "dev").sign({board.rt_ram.base: new}), ALTERED),
        "altered": (flip(signed, b"riscv"), ALTERED),
        # hspvctl's own check finds nothing wrong with this one.
        "rehashed": (flip(signed, b"the second").replace(
            hashlib.sha256(new).digest(), hashlib.sha256(flip(new, b"the second")).digest()),
            ALTERED)}
    initrd = with_files(initramfs(build), tmp_path, {
        "signed": signed, "damaged": flip(signed, b"the second"),
        **{name: image for name, (image, _) in bad.items()}})

    with ManagingLinux(build, keyed.read_text(), initrd=initrd,
                       images={0x9100_0000: tmp_path / "old.itb"}) as linux:
        def assert_runs(code):
            assert (f"\n  SHA-256 {sha256(code)}, signed"
                    in linux.run("hspvctl status rt | sed -n '/^rt: running/,$p'"))
            assert linux.run(linux.message("hello")) == "rt heard: hello"

        def install(name):
            linux.run(f"hspvctl stop rt && hspvctl load rt /{name}")
            start = len(linux.output)
            answer = linux.attempt("hspvctl start rt")
            linux.find(r"^\[rt\] interrupts 0,", start)
            return answer

        linux.wait_for_shell()
        assert_runs(old)
        parts = [hashlib.sha256(path.read_bytes()).digest() for path in (kernel(), initrd)]
        assert (f"SHA-256 {sha256(b''.join(parts))}, signature not checked"
                in linux.run("hspvctl status linux"))
        for name, (_, why) in bad.items():
            status, output = install(name)
            assert status == 1 and "refused the new image, and has started the old one" in output
            assert why in linux.run("hspvctl log rt | grep 'the old image' | tail -n 1")
            assert_runs(old)
        assert install("signed") == (0, "")
        assert_runs(new)
        assert linux.attempt("hspvctl stop rt && hspvctl load rt /damaged")[0] == 2
        assert linux.attempt("hspvctl load rt /altered && hspvctl start rt")[0] == 1
        assert f"SHA-256 {sha256(new)}, signed" in linux.run("hspvctl status rt")
