# SPDX-License-Identifier: BSD-2-Clause
"""The one machine and two partitions that both firmwares are measured on."""

from pathlib import Path
from typing import Callable

from harness.board import VIRT, Board
from harness.config import cells, cold_boot
from harness.system import rt_partition

Progress = Callable[[str], None]
Figures = dict[str, dict[str, int]]

ROOT = Path(__file__).resolve().parents[2]
BOARD = VIRT
RT = rt_partition(BOARD, guest="bench")
FIRMWARES = {"ours": False, "stock": True}


def repeatable(board: Board) -> str:
    """Source that fixes the boot's hart, and drops the seed that QEMU makes anew for each tree."""
    return cold_boot(board, board.harts[0]) + "&{/chosen} { /delete-property/ rng-seed; };\n"


SOURCE = repeatable(BOARD)


def _stock_domains() -> str:
    """The board's example, as near as stock domains can get."""
    *others, own = (f"&{{{BOARD.cpu_path(hart)}}}" for hart in BOARD.harts)
    region = 'compatible = "opensbi,domain,memregion";'
    instance = 'compatible = "opensbi,domain,instance";'
    return f"""/ {{ chosen {{ opensbi-domains {{
        compatible = "opensbi,domain,config";
        all: all {{ {region} base = {cells(0)}; order = <64>; }};
        rt_ram: rt-ram {{ {region} base = {cells(RT.ram.base)}; order = <24>; }};
        plic: plic {{ {region} base = {cells(BOARD.plic.window.base)}; order = <23>; mmio; }};
        rtc: rtc {{ {region} base = {cells(BOARD.ticker.window.base)}; order = <12>; mmio;
            devices = <&{{{BOARD.ticker.path}}}>; }};
        rt: rt {{ {instance}
            possible-harts = <{own}>; boot-hart = <{own}>;
            regions = <&rt_ram 0x38 &rtc 0x18 &plic 0x18>;
            next-addr = {cells(RT.ram.base)}; next-arg1 = {cells(RT.stock_tree)}; next-mode = <1>;
        }};
        linux: linux {{ {instance}
            possible-harts = <{" ".join(others)}>; boot-hart = <{others[0]}>;
            regions = <&rt_ram 0 &rtc 0 &all 0x38>;
        }};
    }}; }}; }};
    {own} {{ opensbi-domain = <&rt>; }};
    """ + "".join(f"{cpu} {{ opensbi-domain = <&linux>; }};\n" for cpu in others)


def config(stock: bool) -> str:
    return _stock_domains() if stock else BOARD.example.read_text()
