# SPDX-License-Identifier: BSD-2-Clause
"""`hspv header`. test_tool_run.py boots guests that are built from its files on every machine."""

import hashlib
import re
from pathlib import Path

import pytest

from harness.board import KIB, VIRT
from harness.hello import build_hello, cross, run_until
from harness.virtio import channel, first_doorbell

pytestmark = pytest.mark.usefixtures("in_own_directory")

# rt runs from read-only memory on two harts, and shares a page with another partition.
RICH = """/ { chosen { opensbi-domains {
    compatible = "opensbi,domain,config";
    rom: rom { compatible = "opensbi,domain,memregion"; base = <0 0x90000000>; order = <20>; };
    ram: ram { compatible = "opensbi,domain,memregion"; base = <0 0x91000000>; order = <20>; };
    box: mail-box { compatible = "opensbi,domain,memregion"; base = <0 0x92000000>; order = <12>;
                    hspv,shared; };
    low: low { compatible = "opensbi,domain,memregion"; base = <0 0x93000000>; order = <20>; };
    rt {
        compatible = "opensbi,domain,instance";
        possible-harts = <&{/cpus/cpu@2} &{/cpus/cpu@3}>;
        boot-hart = <&{/cpus/cpu@3}>;
        regions = <&rom 0x28>, <&ram 0x18>, <&box 0x18>;
        next-addr = <0 0x90001000>;
        possible-devices = <&{/soc/rtc@101000} &{/soc/virtio_mmio@10001000}
                            &{/soc/virtio_mmio@10002000}>;
        hspv,interrupts = <70>;
    };
    other {
        compatible = "opensbi,domain,instance";
        possible-harts = <&{/cpus/cpu@0}>;
        regions = <&low 0x38>, <&box 0x08>;
        possible-devices = <&{/soc/serial@10000000}>;
    };
}; }; };"""


@pytest.fixture
def rich():
    Path("rich.dtsi").write_text(RICH)
    return "qemu:virt", "rich.dtsi"


def test_the_values_are_the_machines(hspv, rich):
    hspv.output("header", *rich, "--partition", "rt", "-o", "partition.h")
    tree = int(hspv.plan(*rich)["partitions"][0]["tree"]["base"], 16) - 16 * KIB
    expected = {
        "ENTRY": 0x9000_1000, "TIMEBASE_HZ": VIRT.timebase, "HART_COUNT": 2, "HART_0_ID": 2,
        "BOOT_ID": 3, "BOOT_PLIC_CONTEXT": 7, "BOOT_PLIC_CLAIM": VIRT.plic.claim(7),
        "HART_0_PLIC_ENABLE": VIRT.plic.enable(5), "HART_0_PLIC_THRESHOLD": VIRT.plic.threshold(5),
        "PLIC_PRIORITY(70)": VIRT.plic.priority(70), "SOURCE_COUNT": 4,
        "RAM_COUNT": 2, "RAM_0_RIGHTS": 5, "RAM_1_BASE": 0x9100_0000,
        "RAM_1_SIZE": tree - 0x9100_0000, "TREE_BASE": tree, "TREE_SIZE": 0x9110_0000 - tree,
        "SHARED_MAIL_BOX_0_BASE": 0x9200_0000, "SHARED_MAIL_BOX_0_SIZE": 4 * KIB,
        "DEV_RTC_0_BASE": VIRT.ticker.window.base, "DEV_RTC_0_SOURCE": VIRT.ticker.source,
        "DEV_VIRTIO_MMIO_0_SOURCE + HSPV_DEV_VIRTIO_MMIO_1_SOURCE": 3,
    }
    for suffix, check in (("c", '_Static_assert({0}, "");'), ("S", ".if !({0})\n.err\n.endif")):
        Path(f"check.{suffix}").write_text('#include "partition.h"\n' + "".join(
            check.format(f"(HSPV_{name}) == {value}") + "\n" for name, value in expected.items()))
        cross("gcc", "-Wall", "-Werror", "-c", f"check.{suffix}")
    header = Path("partition.h").read_text()
    assert "#define HSPV_SOURCES 1, 2, 11, 70\n" in header and "SERIAL" not in header


def test_an_nmi_has_an_event_in_place_of_a_source(hspv, rich):
    Path("nmi.dtsi").write_text("""&{/chosen/opensbi-domains/rt} {
        hspv,nmi-devices = <&{/soc/rtc@101000} &{/soc/virtio_mmio@10001000}>;
        hspv,watchdog-ms = <100>; hspv,watchdog-warning-ms = <10>; };""")
    header = hspv.output("header", *rich, "nmi.dtsi", "--partition", "rt").decode()
    assert "#define HSPV_DEV_RTC_0_NMI_EVENT HSPV_UL(0x4000)\n" in header
    assert re.findall(r"_VIRTIO_MMIO_\d_(?:NMI_EVENT|SOURCE) (.*)", header) in (
        ["HSPV_UL(0x4001)", "2"], ["2", "HSPV_UL(0x4001)"])
    assert "#define HSPV_SOURCES 2, 70\n" in header and "RTC_0_SOURCE" not in header
    assert f"WATCHDOG_WARNING_TICKS HSPV_UL({VIRT.timebase // 100:#x})\n" in header


def test_code_runs_from_read_only_memory(hspv, rich):
    rt, other = (build_hello(hspv, rich, name, Path(name)) for name in ("rt", "other"))
    run_until(hspv, [*rich, "--image", f"rt={rt}", "--image", f"other={other}"],
              ["hello from rt on hart 3", "took interrupt 11", "took interrupt 10"])


def test_a_program_cannot_grow_into_its_tree(hspv, rich):
    build_hello(hspv, rich, "rt", Path("rt"), "-Wl,--defsym=__stack_size=0xf0000")
    with pytest.raises(RuntimeError, match="region `RAM_1' overflowed"):
        build_hello(hspv, rich, "rt", Path("rt"), "-Wl,--defsym=__stack_size=0xfc000")


def test_the_partition_is_optional_where_it_is_obvious(hspv, rich):
    assert b'HSPV_PARTITION "rt"' in hspv.output("header", "qemu:virt", VIRT.example)
    for arguments, message in [
            (rich, "rt or other"),
            ([*rich, "--partition", "nope"], "no partition 'nope'"),
            (["qemu:virt"], "no partitions"),
            ([*rich, "-o", "out.ld"], "a file each")]:
        answer = hspv("header", *arguments, "--linker-script", "out.ld")
        assert answer.status == 2 and message in answer.err
        assert not answer.out and not Path("out.ld").exists()


def test_a_channels_end_is_in_its_owners_header_and_in_the_plan(hspv):
    system = "qemu:virt", VIRT.example, "channels.dtsi"
    ends = "{/chosen/opensbi-domains/rt}", "{/chosen/opensbi-domains/linux}"
    Path(system[-1]).write_text(
        channel("network", *ends, "hspv,addresses = <0 0x10001000 0 0x11000000>;"
                "hspv,sources = <1 90>;", "lan") + channel("doorbell", *ends, name="wake-up"))
    mac = bytes([2]) + hashlib.sha256(b"rt/lan").digest()[:5]
    header = hspv.output("header", *system).decode()
    for line in ("NETWORK_LAN_0_BASE HSPV_UL(0x10001000)", "NETWORK_LAN_0_SOURCE 1",
                 'NETWORK_LAN_0_PEER "linux"', "NETWORK_LAN_0_BUDGET 1",
                 "NETWORK_LAN_0_MAC " + ", ".join(f"{byte:#04x}" for byte in mac),
                 f"DOORBELL_WAKE_UP_0_BASE HSPV_UL({first_doorbell(VIRT):#x})"):
        assert f"#define HSPV_{line}\n" in header
    plan = hspv.plan(*system)
    assert plan["link_ends"] == [] and plan["network_ends"][0] == {
        "network": "lan", "owner": "rt", "peer": "linux", "base": "0x10001000", "size": "0x200",
        "source": 1, "borrowed": True, "mac": mac.hex(":"), "budget": 1}
    assert [(end["doorbell"], end["owner"]) for end in plan["doorbell_ends"]] == [
        ("wake-up", "rt"), ("wake-up", "linux")]
    for form in [], ["--svg"]:
        assert "lan to linux" in hspv.output("plan", *form, *system).decode()
