import re
from itertools import combinations
from random import Random

import pytest

from lti_tool.features.concepts.layout import BOX_HEIGHT, BOX_WIDTH, lay_out


def some_map(size, seed):
    """In several parts, with long links and lone concepts."""
    random, names = Random(seed), [f"concept {number}" for number in range(size)]
    edges = {
        (names[after - 3 * random.randint(1, min(after // 3, 12))], names[after])
        for after in range(3, size)
        for _ in range(random.randint(0, 3))
    }
    return names, sorted(edges)


@pytest.mark.parametrize(("size", "seed"), [(1, 0), (4, 1), (9, 2), (20, 3), (20, 4), (60, 5), (300, 6)])
def test_every_link_runs_rightwards_between_its_boxes_and_nothing_overlaps(size, seed):
    names, edges = some_map(size, seed)
    layout = lay_out(names, edges)
    boxes = {box.name: box for box in layout.boxes}
    assert sorted(box.name for box in layout.boxes) == sorted(names)
    assert sorted((route.prerequisite, route.concept) for route in layout.routes) == edges
    assert all(0 < box.x < layout.width and 0 < box.y < layout.height for box in layout.boxes)
    assert all(abs(a.x - b.x) > BOX_WIDTH or abs(a.y - b.y) > BOX_HEIGHT for a, b in combinations(layout.boxes, 2))
    for route in layout.routes:
        start, end = boxes[route.prerequisite], boxes[route.concept]
        points = [(float(x), float(y)) for x, y in re.findall(r"([\d.]+),([\d.]+)", route.path)]
        assert start.x < end.x
        assert (points[0], points[-1]) == ((start.x + BOX_WIDTH / 2, start.y), (end.x - BOX_WIDTH / 2, end.y))
        for x, y in points[4::4]:
            assert 0 < y < layout.height
            assert not any(box.x + BOX_WIDTH / 2 == x and abs(box.y - y) <= BOX_HEIGHT / 2 for box in layout.boxes)
    assert lay_out(names, edges) == layout


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        ("list", ("list",)),
        ("second law of thermodynamics", ("second law of", "thermodynamics")),
        ("二叉搜索树的平衡旋转操作", ("二叉搜索树的平衡旋", "转操作")),
        ("x" * 50, ("x" * 18, "x" * 18 + "…")),
    ],
)
def test_a_name_is_wrapped_to_its_box(name, lines):
    assert lay_out([name], []).boxes[0].lines == lines
