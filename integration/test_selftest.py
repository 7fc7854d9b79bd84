# SPDX-License-Identifier: BSD-2-Clause
"""The self-test passes where the partitions are isolated, and names each gap that is made for it.

A gap is made by booting the probes of one configuration under the tree of a more generous one.
"""

import re
import shlex
import shutil
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from harness.board import EXAMPLES, GIB, MIB, SIFIVE_U, Range
from harness.build import Build, debian
from harness.hello import board_argument
from harness.machine import Machine
from harness.tool import Tool

pytestmark = pytest.mark.usefixtures("in_own_directory")

VIRT = ("qemu:virt", EXAMPLES / "qemu-virt.dtsi")
SIFIVE = ("qemu:sifive_u", EXAMPLES / "qemu-sifive-u.dtsi")
ICICLE = (board_argument("microchip/mpfs-icicle-kit.dtb"), EXAMPLES / "icicle.dtsi")
SPARE = 0x9200_0000
BLANK = "&rt { hspv,blank-foreign-devices; };"


def region(label, base, order, more=""):
    return f"""&{{/chosen/opensbi-domains}} {{ {label}: {label} {{
        compatible = "opensbi,domain,memregion"; base = <0 {base:#x}>; order = <{order}>; {more}
    }}; }};"""


def source(text, name="more.dtsi"):
    Path(name).write_text("&{/chosen/opensbi-domains} { rt: rt {}; linux: linux {}; };" + text)
    return name


def selftest(hspv, *arguments):
    """The status, the console, and the tool's own messages."""
    answer = hspv("run", "--selftest", "--timeout=110", *arguments, stdin=subprocess.DEVNULL)
    console = answer.out.decode().replace("\r", "")
    print(console, answer.err)
    return answer.status, console, answer.err


def assert_passes(hspv, *arguments, names=("linux", "rt")):
    status, console, _ = selftest(hspv, *arguments)
    assert sorted(re.findall(r"^\[(\w+)\] selftest: PASS$", console, re.M)) == list(names)
    assert status == 0 and "FAIL" not in console
    return console


def under_tree(hspv, system, text):
    """QEMU's arguments that give the firmware another tree than the probes were made for."""
    hspv.output("dtb", *system, source(text, "real.dtsi"), "-o", "real.dtb")
    return "--", "-dtb", "real.dtb"


@pytest.mark.parametrize("system, facts", [
    (VIRT, ["[linux] selftest: checked: harts 3, foreign RAM ranges 2, aliases 0, "
            "foreign devices 2\n", "enable words of 1 of 8 contexts are open"]),
    ((*VIRT, EXAMPLES / "qemu-virt-managed.dtsi"), ["selftest: RAM found: 0x91010000-0xbfffffff"]),
    (SIFIVE, ["PMP assumed: 8 entries, granule 4096", "enable words of 9 of 9 contexts are open"]),
    (ICICLE, ["[rt] selftest: checked: harts 1, foreign RAM ranges 3, aliases 12"]),
], ids=["virt", "managed", "sifive_u", "icicle"])
def test_the_examples_pass(hspv, system, facts):
    console = assert_passes(hspv, *system)
    assert [fact for fact in facts if fact not in console] == []


def test_it_passes_on_the_older_opensbi(hspv, build_dir):
    assert_passes(hspv, *VIRT, "--firmware", Build(build_dir, "1.6").firmware().image)


def test_the_life_cycle_links_nmis_and_blank_devices_pass(hspv):
    console = assert_passes(hspv, *VIRT, EXAMPLES / "qemu-virt-managed.dtsi", source(BLANK + """
        &rt { possible-harts = <&{/cpus/cpu@2} &{/cpus/cpu@3}>; boot-hart = <&{/cpus/cpu@3}>;
              hspv,watchdog-ms = <2>; hspv,on-fault = "restart"; system-reset-allowed;
              hspv,nmi-devices = <&{/soc/rtc@101000}>; };
        &linux { hspv,blank-foreign-devices; };"""))
    assert "[rt] selftest: checked: harts 2" in console and "watchdog" not in console


def test_read_only_code_and_shared_regions_pass(hspv):
    console = assert_passes(hspv, *VIRT, source(
        region("data", SPARE, 16) + region("both", SPARE + MIB, 12, "hspv,shared;")
        + region("news", SPARE + 2 * MIB, 12, "hspv,shared;") + """
        &rt { regions = <&rt_ram 0x28 &data 0x18 &both 0x18 &news 0x08>; };
        &linux { regions = <&both 0x38 &news 0x18>; };"""))
    assert console.count("some right of own RAM ranges 0") == 2


def test_shared_ram_that_holds_a_probe_is_left_alone(hspv):
    console = assert_passes(hspv, *VIRT, source(region("data", SPARE, 16) + """
        &rt_ram { hspv,shared; }; &rt { regions = <&rt_ram 0x28 &data 0x18>; };
        &linux { regions = <&rt_ram 0x18>; };"""))
    assert re.search(r"\[linux\] selftest: not checked: .* own RAM ranges 1", console)


def test_a_paged_partition_passes(hspv):
    console = assert_passes(hspv, *SIFIVE, source(
        region("lim", 0x0800_0000, 17, "mmio;")
        + "&rt_ram { order = <20>; }; &rt { hspv,paged = <&rt_ram &lim>; };"))
    assert "paged 0x90000000-0x900fffff" in console


def test_one_partition_with_no_tree_passes(hspv):
    Path("alone.dtsi").write_text("""/ { chosen { opensbi-domains {
        compatible = "opensbi,domain,config";
        linux { compatible = "opensbi,domain,instance"; hspv,owns-remainder; next-arg1 = <0 0>; };
    }; }; };""")
    assert_passes(hspv, "qemu:virt", "alone.dtsi", names=["linux"])


def test_less_ram_and_another_pmp_than_the_tool_knows_pass(hspv):
    real = under_tree(hspv, VIRT, """&{/memory@80000000} { reg = <0 0x80000000 0 0x20000000>; };
        &{/chosen/opensbi-domains} { hspv,pmp-entries = <8>; hspv,pmp-granule = <4096>; };""")
    console = assert_passes(hspv, *VIRT, *real, "-m", "512M")
    assert "[linux] selftest: RAM found: 0x91000000-0x9fffffff" in console
    assert "PMP assumed: 16 entries" in console and "words of 8 of 8 contexts" in console


def test_the_cache_controllers_registers_are_printed(hspv):
    """QEMU has no such controller, so one is made of its LIM, which is plain RAM."""
    registers = bytearray(b"\xff" * 0x1000)
    registers[:16] = (0x06091004).to_bytes(8, "little") + (15).to_bytes(8, "little")
    Path("registers").write_bytes(registers)
    moved = source("&{/soc/cache-controller@2010000} { reg = <0 0x8000000 0 0x1000>; };")
    console = assert_passes(hspv, *SIFIVE, moved,
                            "--", "-device", "loader,addr=0x8000000,force-raw=on,file=registers")
    assert ("[rt] selftest: cache found: Config 0x6091004, 4 banks, 16 ways (16 enabled), "
            "512 sets, 64-byte lines") in console


DATA = region("data", SPARE, 16)


def data_with(rights):
    return DATA + f"&rt {{ regions = <&rt_ram 0x38 &data {rights:#x}>; }};"


def page_of(address):
    return region("page", address, 12, "mmio; hspv,shared;") + """
        &rt { regions = <&rt_ram 0x38 &page 0x18>; }; &linux { regions = <&page 0x18>; };"""


@pytest.mark.parametrize("planned, real, why", [
    (DATA, data_with(0x08), r"\[rt\] .*hart 3 can read 0x92000000, RAM of nobody"),
    (data_with(0x08), data_with(0x18), r"\[rt\] .*can write 0x92000000, its own RAM .* r--"),
    (data_with(0x08), data_with(0x28), r"\[rt\] .*can execute 0x92000000, its own RAM .* r--"),
    (data_with(0x18), data_with(0x38), r"\[rt\] .*can execute 0x92000000, its own RAM .* rw-"),
    (data_with(0x18), data_with(0x08), r"\[rt\] .*cannot write 0x92000000"),
    ("", "&rt { hspv,interrupts = <20>; };", r"\[rt\] .*can enable foreign source 20"),
    ("&rt { hspv,interrupts = <20>; };", "", r"\[rt\] .*loses the priority of its source 20"),
    ("", page_of(0x1000_1000), r"\[rt\] .*0x10001000, in the foreign device /soc/virtio_mmio"),
    ("&linux { hspv,blank-foreign-devices; };", page_of(0x10_1000),
     r"\[linux\] .*can read 0x101010, in the foreign device /soc/rtc"),
], ids=["foreign", "writable", "executable", "executable-data", "unwritable", "source",
        "lost-source", "device", "blank-device"])
def test_a_gap_is_named(hspv, planned, real, why):
    status, console, errors = selftest(hspv, *VIRT, source(planned), *under_tree(hspv, VIRT, real))
    assert re.search(why, "\n".join(re.findall(r".*selftest: FAIL: .*", console)))
    assert status == 1 and "has failed the self-test" in errors


def test_a_gap_on_another_hart_than_the_first_is_named(hspv):
    real = under_tree(hspv, VIRT, "&linux { possible-harts = <&{/cpus/cpu@0} &{/cpus/cpu@1}>; };"
                      "&rt { possible-harts = <&{/cpus/cpu@2} &{/cpus/cpu@3}>;"
                      "boot-hart = <&{/cpus/cpu@3}>; };")
    status, console, _ = selftest(hspv, *VIRT, *real)
    assert status == 1 and "[linux] selftest: FAIL: hart 2 cannot be started" in console


def test_stock_opensbi_refuses_the_example(hspv, build_dir):
    stock = Build(build_dir).firmware(stock=True).image
    status, console, errors = selftest(hspv, *VIRT, "--firmware", stock)
    assert status == 1 and "PASS" not in console and "the firmware has refused" in errors


def test_it_fails_on_stock_opensbi_and_harms_nothing(hspv, build_dir):
    """With no configuration in its tree, stock OpenSBI starts the remainder's probe, unconfined."""
    hspv.output("dtb", "qemu:virt", "-o", "plain.dtb")
    status, console, errors = selftest(
        hspv, *VIRT, "--firmware", Build(build_dir).firmware(stock=True).image, "--",
        "-dtb", "plain.dtb", "-trace", "memory_region_ops_*", "-D", "accesses")
    assert re.search(r"^selftest: FAIL: hart \d can read 0x\w+, RAM of ", console, re.M)
    assert status == 1 and "the firmware is not libhspv" in errors
    touched = set(re.findall(r"name '(.*)'", Path("accesses").read_text()))
    assert "serial" in touched and not {"virtio-mmio", "goldfish_rtc"} & touched


def selftest_in_stock_domain(hspv, build_dir, board, base, order):
    """Probes a domain of stock OpenSBI that has only its own RAM, but all of the interrupt
    controller at `base`. The other domain gets no probe."""
    stock = region("irqchip", base, order, "mmio;") + region("idle", SPARE, 12) + """
        &rt { regions = <&rt_ram 0x38 &irqchip 0x18>; boot-hart = <&{/cpus/cpu@3}>;
              next-addr = <0 0x90000000>; next-mode = <1>; next-arg1 = <0 0>; };
        &{/cpus/cpu@3} { opensbi-domain = <&rt>; };
        &linux { possible-harts = <&{/cpus/cpu@0} &{/cpus/cpu@1} &{/cpus/cpu@2}>;
                 regions = <&idle 0x38>; boot-hart = <&{/cpus/cpu@0}>;
                 next-addr = <0 0x92000000>; next-mode = <1>; };""" + "".join(
        f"&{{/cpus/cpu@{hart}}} {{ opensbi-domain = <&linux>; }};" for hart in range(3))
    hspv.output("dtb", board, "-o", "plain.dtb")
    text = subprocess.check_output(["dtc", "-q", "-I", "dtb", "plain.dtb"], text=True)
    text += VIRT[1].read_text() + Path(source(stock)).read_text()
    subprocess.run(["dtc", "-q", "-o", "stock.dtb"], input=text, text=True, check=True)
    return selftest(hspv, board, VIRT[1], source("&rt { next-arg1 = <0 0>; };"), "--firmware",
                    Build(build_dir).firmware(stock=True).image, "--", "-dtb", "stock.dtb")


def test_it_fails_in_a_domain_of_stock_opensbi(hspv, build_dir):
    status, console, _ = selftest_in_stock_domain(hspv, build_dir, "qemu:virt", 0x0c00_0000, 26)
    assert status == 1 and "selftest: FAIL: hart 3 can enable foreign source 1" in console


def test_a_hang_ends_with_the_timeout(hspv):
    status, _, errors = selftest(hspv, *VIRT, "--timeout", 1, "--", "-S")
    assert status == 124 and "rt has not finished the self-test" in errors


def test_a_refusal_of_the_firmware_ends_it(hspv):
    status, console, errors = selftest(hspv, *VIRT, "--", "-cpu", "rv64,h=false,pmp=false")
    assert status == 1 and "[no-pmp]" in console and "the firmware has refused" in errors


def test_a_packed_self_test_boots_through_spl(hspv):
    fit = hspv.output("pack", "--selftest", *SIFIVE, source(
        region("image", SPARE, 16)
        + "&rt { hspv,image = <&image>; }; &{/soc/serial@10010000} { current-speed = <300>; };"))
    with open("flash", "wb") as flash:
        flash.truncate(32 * MIB)
        flash.seek(0x105000)  # where this SPL looks for its FIT
        flash.write(fit)
    with Machine(replace(SIFIVE_U, ram=(Range(0x8000_0000, 8 * GIB),)),
                 debian("usr/lib/u-boot/sifive_unleashed/u-boot-spl.bin"), interactive=False,
                 arguments=["-M", "msel=6", "-drive", "file=flash,if=mtd,format=raw"]) as machine:
        machine.expect("U-Boot SPL")
        for name in ("rt", "linux"):
            assert machine.find(rf"\[{name}\] selftest: (PASS|FAIL)")[1] == "PASS"


@pytest.mark.parametrize("example, board", [
    ("icicle", "microchip/mpfs-icicle-kit"),
    ("hifive-unleashed", "sifive/hifive-unleashed-a00"),
    ("hifive-unmatched", "sifive/hifive-unmatched-a00"),
    ("visionfive", "starfive/jh7100-starfive-visionfive-v1"),
    ("visionfive-2", "starfive/jh7110-starfive-visionfive-2-v1.3b"),
    ("nezha", "allwinner/sun20i-d1-nezha"),
    ("lichee-rv", "allwinner/sun20i-d1-lichee-rv"),
])
def test_it_packs_for_each_board_and_lists_only_harmless_devices(hspv, example, board):
    system = board_argument(f"{board}.dtb"), EXAMPLES / f"{example}.dtsi"
    packed = hspv.output("pack", "--selftest", *system, *["--hss"] * (example == "icicle"))
    probes = packed.split(b"hspvst3\0")[1:]
    assert len(probes) == len(hspv.plan(*system)["partitions"])
    # A table's item has four bytes before its name, of which the first is 4 for a register.
    read = set(re.findall(rb"\x04\0\0\0/soc/([a-z-]+)@", b"".join(probes)))
    assert read & {b"clint", b"timer"}
    assert read <= {b"clint", b"timer", b"serial", *(
        [b"spi", b"pwm", b"gpio"] if example.startswith("hifive") else [])}


@pytest.mark.parametrize("text, message", [
    ("&rt { next-mode = <0>; };", "rt runs in U-mode"),
    ("&rt { next-addr = <0 0x90000002>; };", "rt starts at 0x90000002"),
    (DATA + "&rt { regions = <&rt_ram 0x20 &data 0x18>; };", "readable, executable RAM"),
    ("&rt { regions = <&rt_ram 0x28>; next-arg1 = <0 0>; };", "rt has no 4096 bytes of private"),
])
def test_a_partition_in_which_it_cannot_run_is_refused(hspv, text, message):
    for command in ("run", "pack"):
        answer = hspv(command, "--selftest", *VIRT, source(text))
        assert (answer.status, answer.out) == (1, b"") and message in answer.err


@pytest.mark.parametrize("command, option", [
    ("run", "--image=rt=x"), ("pack", "--image=rt=x"), ("run", "--initrd=x"),
    ("run", "--append=x"), ("pack", "--partition=rt")])
def test_it_takes_no_other_software(hspv, command, option):
    answer = hspv(command, "--selftest", *VIRT, option)
    assert answer.status == 2 and f"takes no {option.split('=')[0]}" in answer.err


def test_an_installed_tool_finds_its_probe(hspv, build_dir, tmp_path, monkeypatch):
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    data = Path("prefix/share/hspv")
    data.mkdir(parents=True)
    Path("prefix/bin").mkdir()
    installed = Tool(Path(shutil.copy(hspv.path, tmp_path / "prefix/bin")))
    shutil.copy(build_dir / "firmware/fw_dynamic.bin", data)
    arguments = "run", "--selftest", "--dry-run", *VIRT
    assert "there is no selftest.bin" in installed(*arguments).err
    (data / "selftest.bin").write_bytes(bytes(64))
    assert "not the probe that was built with this tool" in installed(*arguments).err
    probe = Path(shutil.copy(build_dir / "firmware/selftest.bin", data)).read_bytes()
    loads = [Path(word.partition("file=")[2]).read_bytes()
             for word in shlex.split(installed.output(*arguments).decode()) if "loader," in word]
    assert [load.startswith(probe) for load in loads] == [True, True]
