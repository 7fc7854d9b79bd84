# SPDX-License-Identifier: BSD-2-Clause
"""Horizontal bar charts as SVG."""

from dataclasses import dataclass
from html import escape
from typing import Sequence

BLUE, RED, GREY = "#2b6cb0", "#c53030", "#a0aec0"
_WIDTH, _LEFT, _SPAN, _TOP, _PITCH = 820, 330, 340, 36, 22


@dataclass(frozen=True)
class Bar:
    label: str
    value: float
    text: str
    colour: str = BLUE
    mark: float = 0  # where a tick shows the target


def bars(title: str, rows: Sequence[Bar]) -> str:
    scale = _SPAN / (max(max(row.value, row.mark) for row in rows) or 1)
    height = _TOP + _PITCH * len(rows) + 8
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{height}" '
             'font-family="sans-serif" font-size="12">',
             f"<title>{escape(title)}</title>",
             '<rect width="100%" height="100%" fill="white"/>',
             f'<text x="10" y="20" font-weight="bold">{escape(title)}</text>']
    for index, row in enumerate(rows):
        y = _TOP + _PITCH * index
        parts += [f'<text x="{_LEFT - 8}" y="{y + 12}" text-anchor="end">'
                  f"{escape(row.label)}</text>",
                  f'<rect x="{_LEFT}" y="{y}" width="{row.value * scale:.1f}" height="16" '
                  f'fill="{row.colour}"/>',
                  f'<text x="{_LEFT + max(row.value, row.mark) * scale + 6:.1f}" y="{y + 12}">'
                  f"{escape(row.text)}</text>"]
        if row.mark:
            parts.append(f'<rect x="{_LEFT + row.mark * scale - 1:.1f}" y="{y - 2}" '
                         'width="2" height="20"/>')
    return "\n".join([*parts, "</svg>\n"])
