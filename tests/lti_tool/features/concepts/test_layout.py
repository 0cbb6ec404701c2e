import re
from itertools import combinations, pairwise
from random import Random

import pytest

from lti_tool.features.concepts.layout import lay_out
from lti_tool.features.concepts.overview import Arrow, Group


def some_map(size, seed):
    """In weeks, with long links, lone concepts, and a few prerequisites that are taught too late."""
    random = Random(seed)
    names = [f"{'concept ' * random.randint(0, 3)}{number}" for number in range(size)]
    pairs = {
        (names[after - random.randint(1, min(after, 12))], names[after])
        for after in range(1, size)
        for _ in range(random.randint(0, 3))
    }
    taught = sorted(names, key=lambda name: names.index(name) + random.gauss(0, 3))
    groups = [Group(f"Week {start}", taught[start : start + 7]) for start in range(0, size, 7)]
    return groups, [Arrow(*pair) for pair in sorted(pairs)]


def distance(box, x, y):
    """Negative inside the box, and 0 on its border."""
    return max(abs(box.x - x) - box.width / 2, abs(box.y - y) - box.height / 2)


@pytest.mark.parametrize(("size", "seed"), [(1, 0), (4, 1), (9, 2), (20, 3), (40, 4), (40, 5), (120, 6)])
def test_every_box_is_in_its_band_and_every_arrow_joins_its_boxes_without_crossing_one(size, seed):
    groups, arrows = some_map(size, seed)
    layout = lay_out(groups, arrows)
    boxes = {box.name: box for band in layout.bands for box in band.boxes}
    assert [route.arrow for route in layout.routes] == arrows
    for group, band in zip(groups, layout.bands, strict=True):
        assert sorted(box.name for box in band.boxes) == sorted(group.names)
        assert all(band.top < box.y - box.height / 2 < band.top + band.height - box.height for box in band.boxes)
    assert all(0 < box.x - box.width / 2 < layout.width - box.width for box in boxes.values())
    assert all(a.y != b.y or 2 * abs(a.x - b.x) > a.width + b.width for a, b in combinations(boxes.values(), 2))
    for route in layout.routes:
        points = [(int(x), int(y)) for x, y in re.findall(r"(\d+),(\d+)", route.path)]
        assert distance(boxes[route.arrow.prerequisite], *points[0]) == 0
        assert distance(boxes[route.arrow.concept], *points[-1]) == 0
        middles = [((x + x2) / 2, (y + y2) / 2) for (x, y), (x2, y2) in pairwise(points)]
        assert all(distance(box, *point) > 0 for box in boxes.values() for point in middles)
    assert size > 40 or layout.width <= 860, "it fits Moodle's frame"
    assert lay_out(groups, arrows) == layout


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("list", ("list",)),
        ("second law of thermodynamics", ("second law of", "thermodynamics")),
        ("二叉搜索树的平衡旋转操作", ("二叉搜索树的平衡旋转", "操作")),
        ("x" * 50, ("x" * 17, "x" * 17 + "…")),
    ],
)
def test_a_name_is_wrapped_to_its_box(name, lines):
    assert lay_out([Group("", [name])], []).bands[0].boxes[0].lines == lines
