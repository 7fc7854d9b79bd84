# SPDX-License-Identifier: BSD-2-Clause
"""The two partitions that both firmwares are measured with."""

from pathlib import Path
from typing import Callable

from harness.board import VIRT, Board
from harness.config import Partition, cells, cold_boot
from harness.system import rt_partition

Progress = Callable[[str], None]
Figures = dict[str, dict[str, int]]

ROOT = Path(__file__).resolve().parents[2]
FIRMWARES = {"ours": False, "stock": True}
# Each of these removes noise as large as a target: more CPUs spin on each other for whole slices
# of QEMU's round robin, and the work of the crypto self-tests depends on random numbers.
STEADY = "maxcpus=1 cryptomgr.notests nokaslr"


def neighbour(board: Board) -> Partition:
    return rt_partition(board, guest="bench")


def repeatable(board: Board) -> str:
    """Source that fixes the boot's hart, and drops the seed that QEMU makes anew for each tree."""
    return cold_boot(board, board.harts[0]) + "&{/chosen} { /delete-property/ rng-seed; };\n"


def seeded(board: Board, seed: int) -> str:
    return repeatable(board) + f"&{{/chosen}} {{ rng-seed = <{f'{seed} ' * 8}>; }};\n"


BOARD = VIRT
RT = neighbour(BOARD)
SOURCE = repeatable(BOARD)


def _stock_domains(board: Board) -> str:
    """The board's example, as near as stock domains can get."""
    *others, own = (f"&{{{board.cpu_path(hart)}}}" for hart in board.harts)
    rt, plic = neighbour(board), board.plic.window
    region = 'compatible = "opensbi,domain,memregion";'
    instance = 'compatible = "opensbi,domain,instance";'
    return f"""/ {{ chosen {{ opensbi-domains {{
        compatible = "opensbi,domain,config";
        all: all {{ {region} base = {cells(0)}; order = <64>; }};
        rt_ram: rt-ram {{ {region} base = {cells(rt.ram.base)}; order = <24>; }};
        plic: plic {{ {region} base = {cells(plic.base)}; mmio;
            order = <{(plic.size - 1).bit_length()}>; }};
        tick: tick {{ {region} base = {cells(board.ticker.window.base)}; order = <12>;
            mmio; devices = <&{{{board.ticker.path}}}>; }};
        rt: rt {{ {instance}
            possible-harts = <{own}>; boot-hart = <{own}>;
            regions = <&rt_ram 0x38 &tick 0x18 &plic 0x18>;
            next-addr = {cells(rt.ram.base)}; next-arg1 = {cells(rt.stock_tree)}; next-mode = <1>;
        }};
        linux: linux {{ {instance}
            possible-harts = <{" ".join(others)}>; boot-hart = <{others[0]}>;
            regions = <&rt_ram 0 &tick 0 &all 0x38>;
        }};
    }}; }}; }};
    {own} {{ opensbi-domain = <&rt>; }};
    """ + "".join(f"{cpu} {{ opensbi-domain = <&linux>; }};\n" for cpu in others)


def config(stock: bool, board: Board = BOARD) -> str:
    return _stock_domains(board) if stock else board.example.read_text()
