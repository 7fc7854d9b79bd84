# SPDX-License-Identifier: BSD-2-Clause
"""What the random guest does, and how often. Weights are near to times in a million steps."""

from typing import Iterator, Mapping, Sequence

from . import sbi
from .board import PAGE, Aia, Board, Range
from .random_guest import CHAIN, FILE_CLAIM, FILE_WRITE, Operation, Pool, one_of, series
from .virtio import FRAME, HEADER, RECEIVE, TRANSMIT

FUNCTIONS = 12  # of each extension: more than any has
UNKNOWN, CONTROLLER, DRIVER, FILE = "unknown", "controller", "driver", "own file"

SMALL = series(0, 8)
EDGES = (*series(0, 0), *series(0, 1 << 32), *series(-4, 4), *series(0, 130), *SMALL * 2,
         *(each for bit in (15, 31, 32, 63) for each in series((1 << bit) - 2, 6)),
         *series(0, 16, 1 << 60))


def name(call: tuple[int, int]) -> str:
    return f"{call[0]:#x}.{call[1]}"


def mostly(*pool: tuple[int, int, int]) -> Pool:
    return pool * (4 * len(EDGES) // len(pool) + 1) + EDGES


def around(area: Range, stride: int) -> Pool:
    """Addresses all over it, near its ends on both sides, and some that are misaligned."""
    return (*series(area.base, area.size // stride, stride) * 4, *series(area.base, area.size),
            *series(area.base - 2 * stride, 6, stride), *series(area.end - 4 * stride, 6, stride),
            *series(area.end - 8, 9))


def plic_registers(board: Board, stride: int) -> Pool:
    plic = board.plic
    words = plic.sources // 32 + 1
    return (*series(plic.priority(0), 16, 4) * 2, *series(plic.priority(0), plic.sources + 3, 4),
            *series(plic.pending(), words + 1, 4),
            *(each for word in range(words + 1)
              for each in series(plic.enable(0, 32 * word), plic.contexts + 1, 0x80)),
            *series(plic.threshold(0), plic.contexts + 1, PAGE) * 2,
            *series(plic.claim(0), plic.contexts + 1, PAGE) * 2,
            *series(plic.priority(0), 0x2400), *around(plic.window, stride)[3:6])


def aia_registers(aia: Aia, harts: int, stride: int) -> Pool:
    bits = (aia.SETIP, aia.CLRIP, aia.SETIE, aia.CLRIE)
    return (*series(aia.at(0), 16, 4), *series(aia.at(0), aia.sources + 3, 4),
            *series(aia.target(0), 16, 4), *series(aia.target(0), aia.sources + 3, 4),
            *(each for first in bits for each in series(aia.at(first), aia.sources // 32 + 1, 4)),
            *series(aia.at(aia.SETIP + aia.NUMBER), len(bits), 0x100) * 2,
            *series(aia.at(aia.MSIADDRCFG), 4, 4), *series(aia.at(aia.SETIPNUM_LE), 3, 4),
            *series(aia.idc(0, 0), 8 * (harts + 1), 4) * 2, *around(aia.window, stride)[3:])


def aia_driver(aia: Aia, harts: int) -> Iterator[Operation]:
    """Stores whose values suit their registers, so that sources are active, aimed and raised."""
    sources = series(0, 14) * 3 + series(0, aia.sources + 2)
    aims = tuple(each for hart in range(harts + 1)
                 for each in (*series(aia.aim(hart, 0), 16) * 3,
                              *series(aia.aim(hart, 9), 64, 1 << 12)))

    def of_sources(first: int) -> Pool:
        return tuple((first, count, 4) for _, count, _ in sources)

    stores = [
        (one_of(aia.at(aia.DOMAINCFG)), mostly(*one_of(aia.ENABLED))),
        (of_sources(aia.sourcecfg(0)), mostly(*SMALL, *one_of(aia.DETACHED, aia.DELEGATED))),
        (of_sources(aia.target(0)), aims),
        (one_of(aia.at(aia.SETIE + aia.NUMBER)), sources),
        (one_of(aia.at(aia.SETIP + aia.NUMBER), aia.at(aia.SETIPNUM_LE)), sources)]
    if aia.files:
        stores += [(one_of(aia.at(aia.GENMSI)), aims),
                   (series(aia.file(0), harts, aia.file_size), SMALL)]
        yield Operation(FILE, FILE_WRITE, 8000, [one_of(0), mostly(
            *series(0x30, 16), *series(0x70, 3), *series(0x80, 10), *series(0xC0, 10)), EDGES])
        yield Operation(FILE, FILE_CLAIM, 4000, [])
    for address, value in stores:
        yield Operation(DRIVER, "store_4_sw", 8000, [address, value])


def accesses(board: Board, forms: Sequence[str],
             targets: Mapping[str, Sequence[Range]]) -> Iterator[Operation]:
    """Every form at each of the targets, at the interrupt controller, and anywhere."""
    data = EDGES + one_of(-1) + series(0, board.plic.sources + 2) + series(0, 256)
    for form in forms:
        kind, width, _ = form.split("_", 2)
        stride = min(max(int(width), 1), 8)
        weight = 1400 if kind in ("load", "store") else 500
        registers = (aia_registers(board.aia, board.hart_count, stride) if board.aia
                     else plic_registers(board, stride))
        yield Operation(CONTROLLER, form, weight * (8 if stride == 4 else 2), [registers, data])
        yield Operation("anywhere", form, weight // 2, [EDGES, data])
        for target, areas in targets.items():
            pool = tuple(each for area in areas for each in around(area, stride))
            yield Operation(target, form, weight, [pool, data])
    if board.aia:
        yield from aia_driver(board.aia, board.hart_count)


def chains(device: int, ping: int, own: Range, foreign: Sequence[Range]) -> Iterator[Operation]:
    """Of a network. Its queues are in `own`, and the peer answers the buffer at `ping`."""
    def rarely_wrong(value: int) -> Pool:
        return mostly(*one_of(value)) + one_of(value) * 10 * len(EDGES)

    address = around(own, 1) * 3 * len(foreign) + tuple(
        each for area in foreign for each in around(area, 8))
    for queue, buffer in (RECEIVE, address), (TRANSMIT, address), (TRANSMIT, one_of(ping)):
        yield Operation("chains", CHAIN, 2000, [
            one_of(device), one_of(own.base + PAGE), one_of(queue), buffer,
            mostly(*one_of(HEADER + FRAME) * 3, *series(0, 2000)), rarely_wrong(0), SMALL,
            rarely_wrong(1)])


def calls(board: Board, symbols: Mapping[str, int], own: Range,
          foreign: Sequence[Range]) -> Iterator[Operation]:
    """`own` is RAM that the guest can spare, and `symbols` are the guest's."""
    elsewhere = tuple(each for area in foreign for each in around(area, 8))
    address = around(own, 8) * len(foreign) + elsewhere + EDGES
    buffer = series(own.base, own.size // 8, 8) * len(address) + address
    anything = EDGES * (len(address) // len(EDGES)) + address
    zero, flag, small = mostly(*one_of(0)), mostly(*series(0, 2)), mostly(*SMALL)
    hart = mostly(*series(0, board.hart_count + 1), *series(0, 2))
    harts = [mostly(*series(0, 2 << board.hart_count), *series(0, 4)),
             mostly(*one_of(0, 0, -1), *series(0, board.hart_count))]
    event = mostly(*one_of(*[sbi.LOCAL_SOFTWARE_EVENT] * 8, sbi.GLOBAL_SOFTWARE_EVENT,
                           sbi.PMU_OVERFLOW_EVENT, 0, 1, 0x4000, 0x4000, 0x4001, 0x8000))
    entry = one_of(symbols["start_secondary"])
    handler = one_of(symbols["event_entry"]) * 2 * len(address) + address
    counters = [mostly(*one_of(0, 0), *series(0, 36), *series(0, 70)),
                mostly(*one_of(1), *SMALL, *series(0, 1 << 19), *series(0, 1 << 35))]
    counted = mostly(*series(0, 4), *series(0x1_0000, 64), *series(0xF_0000, 24) * 2,
                     *series(0, 16, 0x1_0000), *one_of(0xF_FFFF))
    bad_type = series(3, 8) + series(0xF000_0000, 4) + series(-4, 4) + series((1 << 32) + 3, 4)
    fence = [*harts, address, mostly(*one_of(0, -1), *series(0, 3, PAGE)), EDGES]
    attributes = [event, mostly(*series(0, 11), *series(1, 2)),
                  mostly(*one_of(1, 1), *series(0, 12)), buffer, zero]
    resume = one_of(sbi.NON_RETENTIVE)

    # Arguments that get past the first check. What ends the guest's run or is slow comes seldom.
    aimed: list[tuple[tuple[int, int], int, list[Pool]]] = [
        (sbi.PROBE_EXTENSION, 5000, [mostly(*one_of(*sbi.EXTENSIONS))]),
        (sbi.SEND_IPI, 15000, harts),
        *(((sbi.RFENCE, function), 1500, fence) for function in range(7)),
        *(((extension, 0), 1000, [address + one_of(0), *fence[2:]]) for extension in range(4, 8)),
        (sbi.HART_START, 200, [hart, entry]),
        (sbi.HART_START, 8000, [hart, address]),
        (sbi.HART_STATUS, 8000, [hart]),
        (sbi.HART_SUSPEND, 3000, [zero]),
        (sbi.HART_SUSPEND, 3000, [mostly(*resume, *one_of(sbi.PLATFORM_SUSPEND)), address]),
        (sbi.HART_SUSPEND, 150, [resume, entry]),
        (sbi.SYSTEM_RESET, 40, [series(0, 3), series(0, 2)]),
        (sbi.SYSTEM_RESET, 2000, [bad_type]),
        (sbi.SYSTEM_RESET, 2000, [SMALL, bad_type]),
        (sbi.CONSOLE_WRITE, 4000, [series(0, 10) + series(-8, 8), address, zero]),
        (sbi.CONSOLE_WRITE, 4000, [EDGES, elsewhere, zero]),
        (sbi.CONSOLE_READ, 6000, [small, buffer, zero]),
        (sbi.PMU_CONFIGURE, 25000, [*counters, mostly(*SMALL, *series(0, 256)), counted]),
        (sbi.PMU_START, 12000, [*counters, small]),
        (sbi.PMU_STOP, 12000, [*counters, small]),
        *(((sbi.PMU, function), 4000, counters) for function in (1, 5, 6)),
        *((call, 2000, [address, zero, EDGES, zero])
          for call in (sbi.PMU_SET_SNAPSHOT, sbi.PMU_EVENT_INFO, sbi.DBTR_SET_MEMORY)),
        *(((sbi.FWFT, function), 6000, [small, flag, zero]) for function in range(2)),
        (sbi.SSE_READ, 20000, attributes),
        (sbi.SSE_WRITE, 20000, attributes),
        (sbi.SSE_REGISTER, 12000, [event, handler]),
        (sbi.SSE_ENABLE, 20000, [event]),
        (sbi.SSE_INJECT, 25000, [event, hart]),
        *((call, 6000, [event])
          for call in (sbi.SSE_UNREGISTER, sbi.SSE_DISABLE, sbi.SSE_COMPLETE, sbi.SSE_UNMASK)),
    ]
    seldom = {sbi.HART_STOP: 15, sbi.LEGACY_SHUTDOWN: 15, sbi.SYSTEM_RESET: 40,
              sbi.CONSOLE_WRITE: 100}

    def call(group: str, extension: Pool, function: Pool, weight: int,
             arguments: Sequence[Pool] = ()) -> Operation:
        return Operation(group, "call", weight,
                         [*[*arguments, *[anything] * 6][:6], function, extension])

    for (extension, function), weight, arguments in aimed:
        yield call(name((extension, function)), one_of(extension), one_of(function), weight,
                   arguments)
    for extension in sbi.EXTENSIONS:
        legacy = extension < sbi.BASE  # which takes no function
        for function in range(1 if legacy else FUNCTIONS):
            yield call(name((extension, function)), one_of(extension),
                       EDGES if legacy else one_of(function),
                       seldom.get((extension, function), 700))
    # Numbers that are a known one's if cut to 32 bits, and any others.
    known = [extension for extension in sbi.EXTENSIONS if extension >= sbi.BASE]
    yield call(UNKNOWN, one_of(*known),
               series(1 << 32, FUNCTIONS) + series(-4, 4) + series(FUNCTIONS, 1 << 32), 15000)
    yield call(UNKNOWN, one_of(*(extension + (1 << 32) for extension in sbi.EXTENSIONS)), small,
               8000)
    yield call(UNKNOWN, series(0, 0) + series(sbi.BASE + 1, 1 << 32), small, 8000)
