# SPDX-License-Identifier: BSD-2-Clause
"""Programs and files of release 0.1.0 build, open and boot with today's libhspv.

released/ holds them. docs/vendoring.md says what is promised.
"""

import hashlib
import json
import os
import re
import struct
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import pytest

from harness.blob import cells, nodes
from harness.build import Build, Firmware
from harness.guests import LOAD_FAULT
from harness.machine import Machine
from harness.system import System, remainder_partition, rt_partition
from released import HERE, MADE
from released.interface import describe_header, describe_tool
from released.programs import Installation, run

PROJECT = HERE.parent.parent
TREE = MADE / "system.dtb"
WORKER_IMAGE = 0x9100_0000  # as in partitions.dtsi
KEY_STORE = 0x1000_8000  # as in soc.c
MANAGER_SAYS = {"starts": 1, "state": 1, "ignored": 1, "image room": 0x10000, "doorbell": 0x5a,
                "starts after a stop": 2, "starts after a reboot": 3, "faults": 0}


def released_headers():
    headers = defaultdict(list)
    for line in (MADE / "headers.txt").read_text().splitlines():
        header, fact = line.split(": ", 1)
        headers[header].append(fact)
    return headers


@pytest.fixture(scope="module")
def today(build_dir, tmp_path_factory):
    prefix = tmp_path_factory.mktemp("prefix")
    run("cmake", "--install", build_dir, "--prefix", prefix)
    return Installation(prefix, tmp_path_factory.mktemp("programs"))


@pytest.mark.parametrize("header", released_headers())
def test_a_header_keeps_its_offsets_values_and_types(today, header):
    described = describe_header(today.include, header)
    assert [fact for fact in released_headers()[header] if fact not in described] == []


def test_the_programs_use_every_function_and_object():
    names = re.findall(r": (?:function|var) (\w+):", (MADE / "headers.txt").read_text())
    used = re.findall(r"\w+", (HERE / "host.c").read_text() + (HERE / "ring.c").read_text())
    assert len(names) > 40 and set(names) - set(used) == set()


def test_a_host_program_plans_and_runs_a_system_on_its_own_port(today):
    today.run_host()


def test_a_ring_keeps_its_layout(today):
    ring, stored = today.host_program("ring"), (MADE / "ring.bin").read_bytes()
    assert run(ring, "write") == stored
    assert run(ring, "read", stdin=stored) == b"wraps around the end\nfollows\n"


def test_the_tool_keeps_its_commands_and_options(today):
    released = (MADE / "options.txt").read_text().splitlines()
    assert "pack --image" in released and set(released) - set(describe_tool(today.hspv)) == set()


def differences(old, new, path=""):
    """Each place where `new` is not `old` with more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            yield from differences(value, new.get(key, "<no such key>"), f"{path}.{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for index, pair in enumerate(zip(old, new)):
            yield from differences(*pair, f"{path}[{index}]")
    elif (type(old), old) != (type(new), new):
        yield f"{path}: {old!r} became {new!r}"


def test_the_json_plan_only_gains_keys(today, monkeypatch):
    monkeypatch.chdir(MADE)
    old, new = json.loads(Path("plan.json").read_text()), today.hspv.plan(TREE.name)
    # A release may add diagnostics and reword them. Their keys and codes stay.
    old_diagnostics, new_diagnostics = old.pop("diagnostics"), new.pop("diagnostics")
    assert list(differences(old, new)) == []
    assert old_diagnostics
    for each in old_diagnostics:
        kept = {**each, "message": "", "remedy": ""}
        assert any(each.keys() <= other.keys()
                   and not list(differences(kept, {**other, "message": "", "remedy": ""}))
                   for other in new_diagnostics), each


@pytest.mark.parametrize("name", ["plic", "aia"])
def test_a_sealed_tree_of_version_1_keeps_its_plan_and_trees(hspv, name):
    """Between them, the two have every section. Each JSON file has what its tree then held."""
    tree = HERE / "sealed" / f"{name}.dtb"
    stored = json.loads(tree.with_suffix(".json").read_text())
    assert list(differences(stored["plan"], hspv.plan(tree))) == []
    assert "edited" not in hspv("check", tree).err
    for partition, digest in stored["trees"].items():
        own = hspv.output("dtb", tree, "--partition", partition)
        assert hashlib.sha256(own).hexdigest() == digest


def test_a_generated_header_keeps_its_macros(today):
    def macros(text):
        return set(re.findall(r"^#define .*", text, re.MULTILINE))

    header = today.hspv.output("header", TREE, "--partition", "worker").decode()
    released = macros((MADE / "worker.h.txt").read_text())
    assert released and released - macros(header) == set()


def unpack(fit):
    """As U-Boot SPL does: returns a system FIT's tree, and its loadables by address."""
    described = nodes(fit)
    (data_start,) = struct.unpack_from(">I", fit, 4)

    def parts(role):
        for name in described["/configurations/config"][role].decode().rstrip("\0").split("\0"):
            image = described[f"/images/{name}"]
            (offset,), (size,) = cells(image["data-offset"]), cells(image["data-size"])
            yield int.from_bytes(image.get("load", b""), "big"), fit[data_start + offset:][:size]

    ((_, tree),) = parts("fdt")
    return tree, dict(parts("loadables"))


def machine(board, firmware, tree, loadables, folder):
    (folder / "system.dtb").write_bytes(tree)
    images = {address: folder / f"{address:x}.bin" for address in loadables}
    for address, path in images.items():
        path.write_bytes(loadables[address])
    return Machine(board, firmware, images=images, interactive=False,
                   arguments=["-dtb", str(folder / "system.dtb")])  # QEMU takes the last -dtb


def assert_the_guests_work(*arguments):
    with machine(*arguments) as running:
        running.find(r"^\[manager\] faults \w+\n")
        said = re.findall(r"^\[manager\] (.*) (\w+)$", running.output, re.MULTILINE)
        assert {name: int(value, 16) for name, value in said} == MANAGER_SAYS


@pytest.fixture(scope="module")
def stored():
    return unpack((MADE / "system.itb").read_bytes())


def test_the_stored_fit_and_its_guests_boot(board, build, stored, tmp_path):
    assert_the_guests_work(board, build.firmware().image, *stored, tmp_path)


def test_the_stored_tree_boots_a_stored_manager_beside_a_rebuilt_worker(
        today, board, build_dir, stored, tmp_path):
    worker = today.hspv.output("pack", TREE, "--partition", "worker",
                               "--image", f"worker={today.guest(TREE, 'worker')}")
    assert WORKER_IMAGE in stored[1]
    assert_the_guests_work(board, Build(build_dir).firmware().image, TREE.read_bytes(),
                           {**stored[1], WORKER_IMAGE: worker}, tmp_path)


def test_a_stored_worker_is_packed_with_a_rebuilt_manager(today, board, build_dir, tmp_path):
    firmware = Build(build_dir).firmware().image
    fit = today.hspv.output("pack", "qemu:virt", HERE / "partitions.dtsi", "--firmware", firmware,
                            "--image", f"worker={MADE / 'worker.itb'}",
                            "--image", f"manager={today.guest(TREE, 'manager')}")
    assert_the_guests_work(board, firmware, *unpack(fit), tmp_path)


@dataclass(frozen=True)
class BspBuild(Build):
    """The build's guests on the firmware that the released make variables give."""
    out: Path = Path()

    def firmware(self, kind="dynamic", stock=False):
        return Firmware(self.out / "platform/hspv/firmware/fw_dynamic.bin", False)


@pytest.fixture(scope="module")
def bsp(build_dir, tmp_path_factory):
    out = tmp_path_factory.mktemp("bsp")
    variables = (HERE / "make-variables.txt").read_text().format(project=PROJECT, here=HERE)
    run("make", "-C", os.environ["HSPV_OPENSBI_DIR"], f"-j{os.cpu_count()}", f"O={out}",
        f"CROSS_COMPILE={os.environ['CROSS_COMPILE']}", *variables.splitlines())
    return BspBuild(build_dir, out=out)


def bsp_system(board, bsp, source=""):
    return System(board, bsp, [remainder_partition(board), rt_partition(board)], source,
                  config=(HERE / "bsp.dtsi").read_text(), interactive=False)


def test_a_bsp_table_and_its_dma_driver_take_effect(board, bsp):
    with bsp_system(board, bsp) as system:
        system.wait_for_guests()
        system.find("^hspv: .*Flagged")
        system.find("^hspv: .*the BSP's filter")
        assert system.probe.access("lwu", KEY_STORE).cause == LOAD_FAULT
        system.rt.assert_undisturbed()


def test_hspv_socs_still_refuses_other_boards(board, bsp):
    with bsp_system(board, bsp, '/ { compatible = "example,unknown"; };') as system:
        assert any("HSPV_SOCS" in error for error in system.refusal())


def test_hspv_without_still_leaves_features_out(board, bsp, stored, tmp_path):
    with machine(board, bsp.firmware().image, *stored, tmp_path) as running:
        running.find("^hspv: nothing is started")
        assert re.search("^hspv: error: .*built without", running.output, re.MULTILINE)
