"""Where each box and arrow goes: in columns from left to right, with every prerequisite before what needs it.

This is Sugiyama's layered graph drawing.
"""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any

from fast_sugiyama import from_edges

from lti_tool.features.concepts.records import Box, MapLayout, Point, Route

BOX_WIDTH, BOX_HEIGHT = 128, 36
_COLUMN, _ROW, _MARGIN = 172, 46, 14
_PASSING_ARROW_HEIGHT = 0.12
"""The share of a row that an arrow takes where it passes through a column."""
_LINE_LENGTH = 18
"""In Latin letters."""
_MIN_COLUMNS = 5


def lay_out(names: Sequence[str], edges: Sequence[tuple[str, str]]) -> MapLayout:
    """The edges hold no cycle. Parts that are not linked lie one below the other, and lone concepts come last."""
    linked = list(dict.fromkeys(name for edge in edges for name in edge))
    number = {name: number for number, name in enumerate(linked)}
    numbered = [(number[before], number[after]) for before, after in edges]
    parts: Any = (
        from_edges(numbered, vertex_spacing=_ROW, dummy_size=_PASSING_ARROW_HEIGHT, check_layout=False) if edges else []
    )
    boxes, routes, top, columns = [], [], 0.0, 1
    for positions, _, _, steps in sorted(parts, key=lambda part: (-len(part[0]), min(part[0]))):
        first, least = max(layer for _, (_, layer) in positions), min(along for _, (along, _) in positions)
        places = {node: (round((first - layer) / _ROW), top + along - least) for node, (along, layer) in positions}
        points = {node: _centre(*place) for node, place in places.items()}
        boxes += [_box(linked[node], point) for node, point in sorted(points.items()) if node < len(linked)]
        for chain in _chains(steps, len(linked)):
            routes.append(Route(linked[chain[0]], linked[chain[-1]], _path([points[node] for node in chain])))
        top = max(down for _, down in places.values()) + 1.5 * _ROW
        columns = max(columns, 1 + max(column for column, _ in places.values()))

    alone = [name for name in names if name not in number]
    across = max(columns, _MIN_COLUMNS, math.isqrt(len(alone) // 2))
    boxes += [_box(name, _centre(place % across, top + place // across * _ROW)) for place, name in enumerate(alone)]
    width = max((box.x for box in boxes), default=0) + BOX_WIDTH / 2 + _MARGIN
    height = max((box.y for box in boxes), default=0) + BOX_HEIGHT / 2 + _MARGIN
    return MapLayout(width, height, tuple(boxes), tuple(routes))


def _centre(column: int, down: float) -> Point:
    return _MARGIN + BOX_WIDTH // 2 + column * _COLUMN, round(_MARGIN + BOX_HEIGHT / 2 + down)


def _chains(steps: Sequence[tuple[int, int]], concepts: int) -> Iterator[list[int]]:
    """Each edge, with the points that the library added to it in the columns that it passes."""
    following = defaultdict(list)
    for start, end in steps:
        following[start].append(end)
    for start, end in sorted(steps):
        if start < concepts:
            chain = [start, end]
            while chain[-1] >= concepts:
                chain += following[chain[-1]]
            yield chain


def _path(points: Sequence[Point]) -> str:
    """It bends between the columns only, so it crosses no box."""
    half = BOX_WIDTH // 2
    bends = []
    for (left, start), (right, end) in pairwise(points):
        middle = (left + right) / 2
        bends.append(f"{left + half:g},{start:g}C{middle:g},{start:g} {middle:g},{end:g} {right - half:g},{end:g}")
    return "M" + "L".join(bends)


def _box(name: str, centre: Point) -> Box:
    first, rest = _split(name)
    second, beyond = _split(rest)
    return Box(name, tuple(filter(None, (first, second + "…" * bool(beyond)))), *centre)


def _split(text: str) -> tuple[str, str]:
    """What fits on a line, and the rest. A Chinese character is as wide as two letters, and needs no space to break."""
    width = 0.0
    for end, character in enumerate(text):
        width += 2 if unicodedata.east_asian_width(character) in "WF" else 1.3 if character.isupper() else 1
        if width > _LINE_LENGTH:
            cut = text.rfind(" ", 0, end + 1) + 1 or end
            return text[:cut].rstrip(), text[cut:]
    return text, ""
