# SPDX-License-Identifier: BSD-2-Clause
"""Whatever call fails or is interrupted, a command gives its whole output or changes nothing."""

import itertools
import os
import re
import resource
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from harness.board import MIB
from harness.saboteur import Fault, Saboteur

pytestmark = pytest.mark.usefixtures("in_own_directory")

# As small as a board can be, since a sweep runs the tool once for each call that it makes.
BOARD = """/dts-v1/;
/ {
    compatible = "riscv-virtio"; #address-cells = <2>; #size-cells = <2>;
    chosen { stdout-path = "/serial@10000000"; };
    memory@80000000 { device_type = "memory"; reg = <0 0x80000000 0 0x20000000>; };
    cpus {
        #address-cells = <1>; #size-cells = <0>; timebase-frequency = <10000000>;
""" + "".join(f"""
        cpu@{hart} {{
            device_type = "cpu"; compatible = "riscv"; reg = <{hart}>;
            riscv,isa = "rv64imac"; mmu-type = "riscv,sv39";
            irq{hart}: interrupt-controller {{
                compatible = "riscv,cpu-intc"; interrupt-controller; #interrupt-cells = <1>;
            }};
        }};""" for hart in range(2)) + """
    };
    clint@2000000 {
        compatible = "riscv,clint0"; reg = <0 0x2000000 0 0x10000>;
        interrupts-extended = <&irq0 3 &irq0 7 &irq1 3 &irq1 7>;
    };
    plic: plic@c000000 {
        compatible = "riscv,plic0"; reg = <0 0xc000000 0 0x600000>; riscv,ndev = <95>;
        interrupt-controller; #interrupt-cells = <1>; #address-cells = <0>;
        interrupts-extended = <&irq0 11 &irq0 9 &irq1 11 &irq1 9>;
    };
    serial@10000000 {
        compatible = "ns16550a"; reg = <0 0x10000000 0 0x100>; clock-frequency = <3686400>;
        interrupts-extended = <&plic 10>;
    };
};
"""
CONFIG = """
/ { chosen { opensbi-domains {
    compatible = "opensbi,domain,config";
    ram: ram { compatible = "opensbi,domain,memregion"; base = <0 0x90000000>; order = <24>; };
    fit: fit { compatible = "opensbi,domain,memregion"; base = <0 0x91000000>; order = <20>; };
    rt {
        compatible = "opensbi,domain,instance"; possible-harts = <&{/cpus/cpu@1}>;
        regions = <&ram 0x38>;
    };
    linux { compatible = "opensbi,domain,instance"; hspv,owns-remainder; };
}; }; };
"""
NESTED = "&{/chosen/opensbi-domains/rt} { hspv,image = <&fit>; };"
# It draws a warning, whose line number takes another run of dtc.
MASTER = """/ { disk@10001000 {
    compatible = "virtio,mmio"; reg = <0 0x10001000 0 0x1000>; dma-coherent;
}; };"""
SOFTWARE = "--image=rt=code --image=linux=code --firmware=code"
COMMANDS = {
    "init": "init board.dtb -o out/old",
    "check": "check system.dtb",
    "plan": "plan --json board.dtb config.dtsi -o out/new",
    "dtb": "dtb system.dtb outer.dtsi -o out/old",
    "header": "header system.dtb -o out/old --linker-script out/old.ld",
    "header-new": "header system.dtb -o out/new --linker-script out/new.ld",
    "header-stream": "header system.dtb --linker-script out/old.ld",
    "pack": f"pack system.dtb {SOFTWARE} -o out/old",
    "pack-partition": "pack nested.dtb --partition=rt --image=rt=code -o out/old",
    "run": f"run --dry-run system.dtb {SOFTWARE}",
}
OLD = {"out/old": b"old", "out/old.ld": b"old script"}
SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP, signal.SIGQUIT, signal.SIGXCPU)


@pytest.fixture(autouse=True)
def inputs(tmp_path, in_own_directory, monkeypatch):
    for name, source in [("board", BOARD), ("system", BOARD + CONFIG),
                         ("nested", BOARD + CONFIG + NESTED)]:
        subprocess.run(["dtc", "-q", "-o", f"{name}.dtb", "-"], input=source.encode(), check=True)
    Path("code").write_bytes(bytes(range(1, 251)) * 3)
    Path("config.dtsi").write_text(CONFIG + MASTER)
    Path("outer.dtsi").write_text('/include/ "inner.dtsi"')
    Path("inner.dtsi").write_text('/ { data = /incbin/("code"); };')
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    restore()


@pytest.fixture
def saboteur(hspv, build_dir, tmp_path):
    """The tool inherits no ignored signal, as it would from a shell's background job."""
    limits = resource.getrlimit(resource.RLIMIT_CORE)
    resource.setrlimit(resource.RLIMIT_CORE, (0, limits[1]))
    ignored = [number for number in SIGNALS if signal.getsignal(number) == signal.SIG_IGN]
    for number in ignored:
        signal.signal(number, signal.SIG_DFL)
    yield Saboteur(hspv, build_dir / "saboteur.so", tmp_path / "orders")
    for number in ignored:
        signal.signal(number, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_CORE, limits)


def restore():
    for folder in ("out", "tmp"):
        shutil.rmtree(folder, ignore_errors=True)
        os.mkdir(folder)
    for name, content in OLD.items():
        Path(name).write_bytes(content)


def unnamed(text):
    return re.sub(r"hspv-\w{6}\b", "hspv-XXXXXX", text)


def files():
    """All that is in the output folder and in TMPDIR."""
    return {unnamed(str(path)): path.is_dir() or path.read_bytes()
            for folder in ("out", "tmp") for path in Path(folder).rglob("*")}


def result(answer):
    return unnamed(answer.out.decode()), answer.err, files()


@pytest.mark.parametrize("command", COMMANDS)
def test_each_call_goes_wrong_in_turn(saboteur, command):
    arguments = COMMANDS[command].split()
    numbers = itertools.cycle(SIGNALS)
    for fault in Fault:
        restore()
        clean = saboteur(arguments, fault, 0)
        assert clean.answer.status == 0, clean.answer.err
        whole, failures = result(clean.answer), 0
        assert whole[0] or whole[2] != OLD
        restore()
        for call in range(1, clean.calls + 1):
            number = next(numbers)
            run = saboteur(arguments, fault, call, number)
            answer, where = run.answer, (fault.name, call, run.answer.err)
            assert run.victim and not Path(f"/proc/{run.victim}").exists(), where
            if answer.status == 0:
                assert result(answer) == whole, where
                restore()
                continue
            failures += 1
            assert files() == OLD, where
            if fault == Fault.SIGNAL:
                assert answer.status == -number, where
            else:
                assert answer.status == 2 and "error: " in answer.err, where
        assert failures or fault in (Fault.SHORT, Fault.KILL), fault.name
        print(f"{fault.name}: {clean.calls} calls, of which {failures} ended the command")


def test_no_emulator_outlives_the_tool(saboteur, tmp_path, monkeypatch):
    """The stand-in for QEMU passes the self-test, and would then stay."""
    emulator = Path("qemu-system-riscv64")
    emulator.write_text("""#!/bin/sh
        echo $$ >pid
        printf '[%s] selftest: PASS\\n' rt linux
        exec sleep 30 2>/dev/null""")
    emulator.chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}:{os.environ['PATH']}")
    arguments = ("run", "--selftest", "system.dtb")
    clean = saboteur(arguments, Fault.MEMORY, 0)
    assert clean.answer.status == 0, clean.answer.err
    # Backwards, to the last allocation before the emulator starts.
    for call in range(clean.calls, 0, -1):
        Path("pid").unlink()
        answer = saboteur(arguments, Fault.MEMORY, call).answer
        assert answer.status in (0, 2) and files() == OLD, (call, answer.err)
        if not Path("pid").exists() or not Path("pid").read_text():
            break
        assert not Path("/proc", Path("pid").read_text().strip()).exists(), call
    assert clean.calls - call > 2
    emulator.write_text("#!/bin/sh\necho $$ >pid; kill -QUIT $PPID; exec sleep 30 2>/dev/null")
    assert saboteur(arguments, Fault.MEMORY, 0).answer.status == -signal.SIGQUIT
    assert files() == OLD and not Path("/proc", Path("pid").read_text().strip()).exists()


def test_a_memory_limit_does_not_truncate_an_image(hspv):
    Path("large").write_bytes(Path("code").read_bytes() * (3 * MIB // 750))
    arguments = COMMANDS["pack"].replace("linux=code", "linux=large").split()
    whole, statuses = result(hspv(*arguments)), set()
    for limit in [*range(8 * MIB, 32 * MIB, 2 * MIB), 256 * MIB]:
        restore()
        answer = hspv(*arguments, preexec_fn=lambda: resource.setrlimit(
            resource.RLIMIT_AS, (limit, limit)))
        assert files() == OLD if answer.status else result(answer) == whole, limit
        statuses.add(answer.status)
    assert statuses == {0, 2}


@pytest.mark.parametrize("option", ["-o", "--linker-script"])
@pytest.mark.parametrize("name", ["system.dtb", "outer.dtsi", "inner.dtsi", "code"])
def test_no_output_replaces_an_input(hspv, option, name):
    before = Path(name).read_bytes()
    Path("link").symlink_to(name)
    for output in (name, "link"):
        answer = hspv("header", "system.dtb", "outer.dtsi", option, output)
        assert (answer.status, answer.out) == (2, b"") and "both input and output" in answer.err
        assert Path(name).read_bytes() == before


def test_no_output_replaces_an_image_that_is_only_named(hspv):
    answer = hspv(*COMMANDS["pack-partition"].split(), "--image=linux=out/old")
    assert answer.status == 2 and "both input and output" in answer.err and files() == OLD


@pytest.mark.parametrize("header, script, cause", [
    ("absent/new", "out/old.ld", "No such file"), ("out/old", "absent/new", "No such file"),
    ("/dev/full", "out/new", "No space"), ("out/new", "/dev/full", "No space"),
    ("out", "out/old.ld", "Is a directory"), ("absent/new", "-", "No such file"),
    ("out/new", "out/../out/new", "a file each"), ("out/old", "./out/old", "a file each")])
def test_the_header_and_its_script_come_together(hspv, header, script, cause):
    answer = hspv("header", "system.dtb", "-o", header, "--linker-script", script)
    assert (answer.status, answer.out) == (2, b"") and cause in answer.err and files() == OLD
