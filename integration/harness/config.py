# SPDX-License-Identifier: BSD-2-Clause
"""Writes partition configurations as device tree source."""

from dataclasses import dataclass
from typing import Sequence

from .board import MIB, Board, Device, Range

RWX = 0x38
RW = 0x18
READ_ONLY = 0x08


@dataclass(frozen=True)
class Partition:
    name: str
    harts: Sequence[int]
    ram: Range  # the guest is loaded at its base
    guest: str = "probe"
    devices: Sequence[Device] = ()
    regions: Sequence[tuple[Range, int]] = ()  # more RAM, with rights
    rights: int = RWX
    remainder: bool = False  # owns that, in place of `harts` and `ram`
    properties: str = ""
    image: Range | None = None  # its hspv,image; the guest is loaded there instead

    @property
    def stock_tree(self) -> int:
        """Stock firmware makes no tree for a domain, so one is loaded here."""
        return self.ram.end - MIB


def cells(value: int) -> str:
    return f"<{value >> 32:#x} {value & 0xFFFFFFFF:#x}>"


def settings(properties: str) -> str:
    """Source that adds properties to the configuration node."""
    return f"&{{/chosen/opensbi-domains}} {{ {properties} }};\n"


def pmp_limits(entries: int, granule: int = 4096) -> str:
    return settings(
        f"hspv,pmp-entries = <{entries}>; hspv,pmp-granule = <{granule}>;")


def cold_boot(board: Board, hart: int) -> str:
    """Source that lets only `hart` do the cold boot."""
    return f"""/ {{ chosen {{ opensbi-config {{
        compatible = "opensbi,config";
        cold-boot-harts = <&{{{board.cpu_path(hart)}}}>;
    }}; }}; }};\n"""


def _references(name: str, paths: Sequence[str]) -> str:
    listed = " ".join(f"&{{{path}}}" for path in paths)
    return f"{name} = <{listed}>;" if paths else ""


def _region(name: str, area: Range, mmio: bool) -> str:
    order = (area.size - 1).bit_length()
    if mmio or (area.size == 1 << order and area.base % area.size == 0):
        extent = f"order = <{order}>;"
    else:
        extent = f"hspv,size = {cells(area.size)};"
    return f"""{name}: {name} {{
        compatible = "opensbi,domain,memregion";
        base = {cells(area.base)}; {extent} {"mmio;" if mmio else ""}
    }};\n"""


def _instance(board: Board, part: Partition, stock: bool) -> str:
    cpus = [board.cpu_path(hart) for hart in part.harts]
    ram = [(part.ram, part.rights), *part.regions]
    regions = [(area, rights, False) for area, rights in ram]
    body = _references("possible-harts", cpus)
    if stock:
        windows = [*board.irqchip_windows, *(dev.window for dev in part.devices)]
        regions += [(window, RW, True) for window in windows]
        body += _references("boot-hart", cpus[:1])
        body += (f"next-addr = {cells(part.ram.base)}; next-mode = <1>;"
                 f"next-arg1 = {cells(part.stock_tree)};")
    else:
        if part.remainder:
            regions, body = regions[1:], "hspv,owns-remainder;"
        body += _references("possible-devices",
                            [device.path for device in part.devices])

    nodes = grants = ""
    for index, (area, rights, mmio) in enumerate(regions):
        nodes += _region(f"{part.name}_{index}", area, mmio)
        grants += f" &{part.name}_{index} {rights:#x}"
    if part.image:
        nodes += _region(f"{part.name}_image", part.image, False)
        body += f"hspv,image = <&{part.name}_image>;"
    if grants:
        body += f"regions = <{grants}>;"
    return f"""{nodes}{part.name}: {part.name} {{
        compatible = "opensbi,domain,instance";
        {body} {part.properties}
    }};\n"""


def configuration(board: Board, partitions: Sequence[Partition],
                  stock: bool = False) -> str:
    """The partitions in our binding, or as near as stock domains can get."""
    instances = "".join(_instance(board, part, stock) for part in partitions)
    source = f"""/ {{ chosen {{ opensbi-domains {{
        compatible = "opensbi,domain,config";
        {instances}
    }}; }}; }};\n"""
    if stock:
        source += "".join(
            f"&{{{board.cpu_path(hart)}}} "
            f"{{ opensbi-domain = <&{part.name}>; }};\n"
            for part in partitions for hart in part.harts)
    return source
