"""Where each box and arrow goes: a band for each group, from top to bottom, no wider than an LMS's frame.

This is Sugiyama's layered drawing, with rows of limited width that keep to their band, which graph libraries don't
offer. Rows are ordered by barycentres. Arrows from one concept share a lane through each row that they pass.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter
from itertools import accumulate, pairwise
from statistics import fmean

from lti_tool.features.concepts.overview import Arrow, Group

BOX_HEIGHT = 40
_ROW_WIDTH, _TITLE_WIDTH, _MARGIN = 640, 128, 14
_BOX_GAP, _LANE_GAP, _CHAIN_GAP, _ARROWHEAD = 16, 9, 32, 7
_LETTER, _PADDING, _MIN_BOX = 8.2, 24, 84
_NAME_LETTERS, _TITLE_LETTERS, _TITLE_LINES, _TITLE_LINE_HEIGHT = 17, 13, 4, 16
_SWEEPS = 6
_LANE_WEIGHT = 30
"""Boxes give way to lanes, so that long arrows run straight."""

Node = str | tuple[str, int]
"""A concept, or the lane in which its arrows pass a row."""


@dataclass(frozen=True)
class Box:
    name: str
    lines: tuple[str, ...]
    width: int
    x: int
    y: int
    """Of its centre."""
    height: int = BOX_HEIGHT


@dataclass(frozen=True)
class Route:
    arrow: Arrow
    path: str
    """The `d` attribute of an SVG path."""
    is_long: bool


@dataclass(frozen=True)
class Band:
    title: str
    lines: tuple[str, ...]
    top: int
    height: int
    boxes: list[Box]


@dataclass(frozen=True)
class MapLayout:
    width: int
    height: int
    bands: list[Band]
    routes: list[Route]


@dataclass
class _Slot:
    """A lane, a box, or a chain of boxes that lie side by side. `offsets` are from its left edge to their centres."""

    offsets: dict[Node, float] = field(default_factory=dict)
    width: float = 0

    def append(self, name: str) -> None:
        self.width += _CHAIN_GAP * bool(self.offsets) + _box_width(name)
        self.offsets[name] = self.width - _box_width(name) / 2


def lay_out(groups: Sequence[Group], arrows: Sequence[Arrow]) -> MapLayout:
    """The arrows form no cycle. Only a picture of more than about 40 concepts is wider than a frame."""
    limit = max(_ROW_WIDTH, 100 * math.sqrt(sum(len(group.names) for group in groups)))
    rows_by_band = [_rows(group.names, arrows, limit - 4 * _BOX_GAP) for group in groups]
    rows = [row for band in rows_by_band for row in band]
    row_of = {node: number for number, row in enumerate(rows) for slot in row for node in slot.offsets}
    chains = [_chain(arrow, rows, row_of) for arrow in arrows]
    steps = list(dict.fromkeys(step for chain in chains for step in pairwise(chain)))
    left = _MARGIN + _TITLE_WIDTH * any(group.title for group in groups)
    width = max([limit, *(sum(slot.width for slot in row) + sum(_gaps(row, 0)) for row in rows)])
    x = {node: round(left + along) for node, along in _arrange(rows, steps, row_of, width).items()}

    # An arrow that goes far sideways needs more room to bend.
    room = [30] * len(rows)
    for start, end in steps:
        if (upper := min(row_of[start], row_of[end])) != max(row_of[start], row_of[end]):
            room[upper] = max(room[upper], min(30 + abs(x[start] - x[end]) // 10, 60))
    y: list[int] = []
    bands, top = [], 0
    for group, own in zip(groups, rows_by_band, strict=True):
        bottom, boxes = top + (room[len(y) - 1] // 2 if y else _MARGIN), []
        for row in own:
            y.append(bottom + BOX_HEIGHT // 2)
            bottom += BOX_HEIGHT + room[len(y) - 1]
            names = [node for slot in row for node in slot.offsets if isinstance(node, str)]
            boxes += [Box(name, _wrap(name, _NAME_LETTERS, 2), _box_width(name), x[name], y[-1]) for name in names]
        title = _wrap(group.title, _TITLE_LETTERS, _TITLE_LINES)
        height = max(bottom - room[len(y) - 1] // 2 - top, len(title) * _TITLE_LINE_HEIGHT + 2 * _MARGIN)
        bands.append(Band(group.title, title, top, height, boxes))
        top += height
    ports = _ports(steps, row_of, x)
    routes = [
        Route(arrow, _path(chain, x, [y[row_of[node]] for node in chain], ports), len(chain) > 3)
        for arrow, chain in zip(arrows, chains, strict=True)
    ]
    return MapLayout(round(left + width + _MARGIN), top, bands, routes)


def _rows(names: Sequence[str], arrows: Sequence[Arrow], limit: float) -> list[list[_Slot]]:
    """A concept goes below its prerequisites in the band, or beside one that leads to nothing else there."""
    needs: dict[str, list[str]] = {name: [] for name in names}
    for arrow in arrows:
        if arrow.prerequisite in needs and arrow.concept in needs:
            needs[arrow.concept].append(arrow.prerequisite)
    onward = Counter(before for each in needs.values() for before in each)
    rows, used = defaultdict[int, list[_Slot]](list), defaultdict[int, float](float)
    places: dict[str, tuple[int, _Slot]] = {}
    for name in TopologicalSorter(needs).static_order():
        row = max((places[before][0] for before in needs[name]), default=-1)
        nearest = [before for before in needs[name] if places[before][0] == row]
        if len(nearest) == 1 and onward[nearest[0]] == 1 and used[row] + _CHAIN_GAP + _box_width(name) <= limit:
            slot = places[nearest[0]][1]
        else:
            row, slot = row + 1, _Slot()
            while used[row] + _box_width(name) > limit:
                row += 1
            rows[row].append(slot)
        used[row] += _box_width(name) + (_CHAIN_GAP if slot.offsets else _BOX_GAP)
        slot.append(name)
        places[name] = row, slot
    return [rows[row] for row in sorted(rows)]


def _chain(arrow: Arrow, rows: Sequence[list[_Slot]], row_of: dict[Node, int]) -> list[Node]:
    """The arrow's ends, with its lanes between them. A lane that is new is added to its row."""
    first, last = row_of[arrow.prerequisite], row_of[arrow.concept]
    step = 1 if first <= last else -1
    lanes = [(arrow.prerequisite, row) for row in range(first + step, last, step)]
    for lane in lanes:
        if lane not in row_of:
            row_of[lane] = lane[1]
            rows[lane[1]].append(_Slot({lane: 0}))
    return [arrow.prerequisite, *lanes, arrow.concept]


def _arrange(
    rows: Sequence[list[_Slot]], steps: Sequence[tuple[Node, Node]], row_of: Mapping[Node, int], width: float
) -> dict[Node, float]:
    """Sweeps down and up, moving each slot towards what it is joined to, above it, below it or both."""
    joined = defaultdict[tuple[Node, int], list[Node]](list)
    for start, end in steps:
        joined[start, row_of[end] - row_of[start]].append(end)
        joined[end, row_of[start] - row_of[end]].append(start)
    x: dict[Node, float] = {}

    def wanted(slot: _Slot, sides: Sequence[int]) -> float:
        own = slot.offsets.items()
        pulls = [x[other] - offset for node, offset in own for side in sides for other in joined[node, side]]
        if not slot.width:
            lanes = [
                x[other]
                for node, _ in own
                for side in sides
                for other in joined[node, side]
                if isinstance(other, tuple)
            ]
            pulls = lanes or pulls
        return fmean(pulls or [x[node] - offset for node, offset in own])

    def place(row: Sequence[_Slot], lefts: Sequence[float]) -> None:
        for slot, left in zip(row, _spaced(row, lefts, width), strict=True):
            x.update({node: left + offset for node, offset in slot.offsets.items()})

    for row in rows:
        place(row, [width * (number + 0.5) / len(row) - slot.width / 2 for number, slot in enumerate(row)])
    for sides in [(-1,), (1,)] * _SWEEPS + [(-1,), (-1, 1), (-1, 1), (-1,)]:
        for row in rows[::-1] if sides == (1,) else rows:
            pairs = sorted(((wanted(slot, sides), slot) for slot in row), key=lambda each: each[0] + each[1].width / 2)
            row[:] = [slot for _, slot in pairs]
            place(row, [left for left, _ in pairs])
    edges = [
        x[node] - offset + side
        for row in rows
        for slot in row
        for node, offset in slot.offsets.items()
        for side in (0, slot.width)
    ]
    to_centre = (width - min(edges, default=0) - max(edges, default=0)) / 2
    return {node: along + to_centre for node, along in x.items()}


def _gaps(row: Sequence[_Slot], extra: float) -> list[float]:
    return [_BOX_GAP + extra if one.width and other.width else _LANE_GAP + extra / 2 for one, other in pairwise(row)]


def _spaced(row: Sequence[_Slot], wanted: Sequence[float], width: float) -> list[float]:
    """The left edges nearest to those wanted with which nothing overlaps: isotonic regression, by pooling."""
    spare = width - sum(slot.width for slot in row) - sum(_gaps(row, 0))
    gaps = _gaps(row, min(spare / len(row), _BOX_GAP))
    starts = [0, *accumulate(slot.width + gap for slot, gap in zip(row, gaps, strict=False))]
    pools: list[tuple[float, int, int]] = []
    for slot, left, start in zip(row, wanted, starts, strict=True):
        shift, weight, count = left - start, 1 if slot.width else _LANE_WEIGHT, 1
        while pools and pools[-1][0] > shift:
            earlier, its_weight, its_count = pools.pop()
            shift = fmean((shift, earlier), (weight, its_weight))
            weight, count = weight + its_weight, count + its_count
        pools.append((shift, weight, count))
    slack = width - starts[-1] - row[-1].width
    shifts = [min(max(shift, 0), slack) for shift, _, count in pools for _ in range(count)]
    return [start + shift for start, shift in zip(starts, shifts, strict=True)]


def _ports(
    steps: Sequence[tuple[Node, Node]], row_of: Mapping[Node, int], x: Mapping[Node, int]
) -> dict[tuple[Node, Node], int]:
    """Where the line to another node meets a box. They are spread out, so that each arrowhead can be seen."""
    sides = defaultdict[tuple[str, int], list[Node]](list)
    for step in steps:
        for node, other in (step, step[::-1]):
            if isinstance(node, str):
                sides[node, row_of[other]].append(other)
    ports: dict[tuple[Node, Node], int] = {}
    for (name, _), others in sides.items():
        apart = min(18, (_box_width(name) - 16) / len(others))
        for number, other in enumerate(sorted(others, key=x.__getitem__)):
            ports[name, other] = round(x[name] + apart * (number - (len(others) - 1) / 2))
    return ports


def _path(
    chain: Sequence[Node], x: Mapping[Node, int], y: Sequence[int], ports: Mapping[tuple[Node, Node], int]
) -> str:
    """It bends between the rows only, so it crosses no box."""
    if y[0] == y[-1]:
        left, right = (_box_width(str(name)) // 2 for name in chain)
        return f"M{x[chain[0]] + left},{y[0]}L{x[chain[1]] - right},{y[0]}"
    down = 1 if y[0] < y[-1] else -1
    half, bends = down * BOX_HEIGHT // 2, []
    for (one, other), (top, bottom) in zip(pairwise(chain), pairwise(y), strict=True):
        start, end = ports.get((one, other), x[one]), ports.get((other, one), x[other])
        top, bottom = top + half, bottom - half - down * _ARROWHEAD * (other == chain[-1])
        middle = (top + bottom) // 2
        bends.append(f"{start},{top}C{start},{middle} {end},{middle} {end},{bottom}")
    return f"M{'L'.join(bends)}L{end},{y[-1] - half}"


def _letters(character: str) -> float:
    """Its width, roughly, in the widest of the common fonts."""
    if unicodedata.east_asian_width(character) in "WF":
        return 1.7
    return 1.3 if character.isupper() or character in "mw" else 0.6 if character in "fijlrt '-" else 1


def _box_width(name: str) -> int:
    letters = max((sum(map(_letters, line)) for line in _wrap(name, _NAME_LETTERS, 2)), default=0)
    return max(_MIN_BOX, 2 * round((letters * _LETTER + _PADDING) / 2))


def _wrap(text: str, letters: int, most_lines: int) -> tuple[str, ...]:
    """A Chinese character is nearly as wide as two letters, and needs no space to break."""
    lines: list[str] = []
    while text and len(lines) < most_lines:
        end = sum(round(width, 2) <= letters for width in accumulate(map(_letters, text)))
        cut = end if end == len(text) else max(text.rfind(" ", 0, end + 1), text.rfind("-", 0, end)) + 1 or end
        lines.append(text[:cut].rstrip())
        text = text[cut:]
    return (*lines[:-1], f"{lines[-1]}…") if text else tuple(lines)
