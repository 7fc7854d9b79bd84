# SPDX-License-Identifier: BSD-2-Clause
"""Usage: large_trees.py TOOL

A fuzzer's inputs are too small to show what is quadratic. These trees are as costly as we could
make them, past the limits and just within. The tool must refuse each within a second of CPU time
and 256 MiB.
"""

import os
import resource
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field

Property = tuple[str, bytes]
PLIC, HART, OTHER = 1, 2, 3  # Phandles.
CHILDREN = 16000


@dataclass
class Node:
    name: str
    properties: list[Property] = field(default_factory=list)
    children: list["Node"] = field(default_factory=list)


def cells(*values: int) -> bytes:
    return struct.pack(f">{len(values)}I", *values)


def numbers(name: str, *values: int) -> Property:
    return name, cells(*values)


def text(name: str, value: str) -> Property:
    return name, value.encode() + b"\0"


def flatten(root: Node) -> bytes:
    body, strings, offsets = bytearray(), bytearray(), dict[str, int]()

    def add(data: bytes) -> None:
        body.extend(data + bytes(-len(data) % 4))

    def visit(node: Node) -> None:
        add(cells(1) + node.name.encode() + b"\0")
        for name, value in node.properties:
            if name not in offsets:
                offsets[name] = len(strings)
                strings.extend(name.encode() + b"\0")
            add(cells(3, len(value), offsets[name]) + value)
        for child in node.children:
            visit(child)
        add(cells(2))

    visit(root)
    add(cells(9))
    end = 56 + len(body)
    header = cells(0xd00dfeed, end + len(strings), 56, end, 40, 17, 16, 0, len(strings), len(body))
    return header + bytes(16) + body + strings


ONE_CELL = [numbers("#address-cells", 1), numbers("#size-cells", 1)]


def system(*nodes: Node, config: tuple[Node, ...] = (), guest: tuple[Property, ...] = ()) -> Node:
    """A valid system of one partition, and what is given."""
    cpu = Node("cpu@0", [text("device_type", "cpu"), numbers("reg", 0),
                         text("mmu-type", "riscv,sv39")],
               [Node("intc", [numbers("phandle", HART), numbers("#interrupt-cells", 1)])])
    instance = Node("guest", [*guest, text("compatible", "opensbi,domain,instance"),
                              ("hspv,owns-remainder", b"")])
    return Node("", [*ONE_CELL, numbers("interrupt-parent", PLIC)], [
        *nodes,
        Node("cpus", [numbers("#address-cells", 1), numbers("#size-cells", 0),
                      numbers("timebase-frequency", 1000000)], [cpu]),
        Node("memory", [text("device_type", "memory"), numbers("reg", 0x80000000, 0x40000000)]),
        Node("clint", [text("compatible", "riscv,clint0"), numbers("reg", 0x2000000, 0x10000),
                       numbers("interrupts-extended", HART, 3)]),
        Node("plic", [text("compatible", "riscv,plic0"), numbers("reg", 0xc000000, 0x4000000),
                      numbers("phandle", PLIC), numbers("#interrupt-cells", 1),
                      numbers("riscv,ndev", 63),
                      numbers("interrupts-extended", HART, 11, HART, 9)]),
        Node("chosen", [], [Node("opensbi-domains", [text("compatible", "opensbi,domain,config")],
                                 [instance, *config])])])


def junk(count: int, name: str = "x") -> list[Property]:
    return [(name, b"")] * count


def devices(count: int, stride: int = 0x1000) -> list[Node]:
    return [Node("d", [numbers("reg", 0x20000000 + i * stride, 0x100)]) for i in range(count)]


def bus(children: list[Node], properties: list[Property], levels: int = 1, name: str = "b") -> Node:
    node = Node(name, [*properties, *ONE_CELL, ("ranges", b"")], children)
    return node if levels == 1 else bus([node], properties, levels - 1, name)


def ranges(misses: int) -> Property:
    return "ranges", cells(0, 0, 1) * misses + cells(0, 0, 0x80000000)


def trees() -> Iterator[tuple[str, Node]]:
    wired = [Node("n", [numbers("interrupts", 1)])] * CHILDREN
    other = numbers("phandle", OTHER)
    clock = Node("k", [other, *junk(250)])
    region = text("compatible", "opensbi,domain,memregion")

    yield "empty nodes", system(*[Node("n")] * 340000)
    yield "a bus of properties", system(bus(devices(8000), junk(250000)))
    yield "a long path", system(Node("p" * 2000000, [], wired))
    yield "a long name", system(*[Node("n", junk(200, "x" * 2000000))] * 300)
    yield "long ranges", system(bus(devices(8000), [ranges(150000)]))
    yield "a long compatible", system(Node("n", [("compatible", b"a\0" * 2000000)]))
    yield "a million interrupts", system(Node("n", [("interrupts", cells(1) * 1000000)]))
    yield "a million clocks", system(clock, Node("n", [("clocks", cells(OTHER) * 1000000)]))

    yield "the fullest bus", system(bus(devices(8000), junk(250)))
    yield "the longest paths", system(bus(wired, [], 30, "p" * 15))
    yield "the longest names", system(*[Node("n", junk(250, "x" * 127))] * 250)
    yield "the longest ranges", system(bus(devices(8000), [ranges(340)], 3))
    yield "the most aliases", system(Node("aliases", [text("a", "/z")] * 256), *wired)
    yield "devices at one address", system(*devices(8000, 0))
    yield "a loop of interrupt parents", system(
        Node("n", [other, numbers("interrupt-parent", OTHER), *junk(250)], wired))
    yield "the most clocks", system(clock, Node("n", [("clocks", cells(OTHER) * 65000)]), *wired)
    yield "a million bad references", system(guest=(("possible-harts", cells(99) * 1000000),))
    yield "unknown nodes", system(config=(Node("n", [text("compatible", "x" * 64)]),) * CHILDREN)
    yield "misspelt properties", system(
        config=(Node("n", [region, *junk(250, "hspv,owns-remaindr")]),) * 250)


def limit() -> None:
    resource.setrlimit(resource.RLIMIT_CPU, (5, 5))


def check(tool: str, name: str, tree: Node, status: tuple[int, ...]) -> bool:
    with tempfile.NamedTemporaryFile() as blob, tempfile.TemporaryFile() as output:
        blob.write(flatten(tree))
        blob.flush()
        assert blob.tell() <= 4 << 20, name
        process = subprocess.Popen([tool, "check", blob.name], stdout=output, stderr=output,
                                   preexec_fn=limit)
        _, ending, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(ending)
    seconds, mib = usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024
    good = process.returncode in status and seconds < 1 and mib < 256
    print(f"{name}: status {process.returncode}, {seconds:.2f} s, {mib} MiB",
          "" if good else "FAILED", flush=True)
    return good


def main(tool: str) -> int:
    # Unless the system itself is valid, the trees never get to the later stages.
    results = [check(tool, "nothing wrong", system(), (0,))]
    results += [check(tool, name, tree, (1, 2)) for name, tree in trees()]
    return not all(results)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
