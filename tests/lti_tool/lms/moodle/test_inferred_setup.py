import pytest

from lti_tool.lms.moodle.inferred_setup import InferredSetup

WORKSHOP, OURS, OTHER, SMALL, INNER, TOTAL = 1, 2, 3, 4, 8, 9
SIZES = {WORKSHOP: 80, OURS: 80, OTHER: 80, SMALL: 20}
COUNTED, WEIGHTLESS = {"weightraw": 0.4, "graderaw": 30}, {"weightraw": 0, "graderaw": 30}
EMPTY = {"weightraw": 0, "graderaw": None, "status": "novalue"}


def verdict(columns, maximum, how="Natural", inner=None, students=()):
    """`inner` is a category's (columns, maximum, aggregation); without a maximum, it has no total."""
    rows = [(column, "manual", SIZES[column], [1], "") for column in columns]
    if inner:
        rows += [(column, "manual", SIZES[column], [1, 2], "") for column in inner[0]]
        rows += [(INNER, "category", inner[1], [1, 2], inner[2])] * (inner[1] is not None)
    rows.append((TOTAL, "course", maximum, [1], how))
    items = [
        {"id": item, "itemtype": kind, "grademax": size, "categoryid": path[-1]} for item, kind, size, path, _ in rows
    ]
    table = [
        {"itemname": {"id": f"row_{item}_3", "content": f'<img title="{icon}">'}, "parentcategories": path}
        for item, _, _, path, icon in rows
    ]
    report = {str(n): [{"id": item, **row} for item, row in each.items()] for n, each in enumerate(students)}
    return InferredSetup(items, table, report).all_count([WORKSHOP, OURS])


@pytest.mark.parametrize(
    ("columns", "maximum", "twice"),
    [
        ([WORKSHOP, OURS, SMALL], 180, True),
        ([WORKSHOP, OURS, SMALL], 160, True),
        ([WORKSHOP, OURS, SMALL], 100, False),
        ([WORKSHOP, OURS, OTHER], 160, None),
        ([WORKSHOP, OURS, OTHER], 80, False),
        ([WORKSHOP, OURS, SMALL], 133, None),
    ],
)
def test_the_totals_range_gives_away_which_empty_columns_count(columns, maximum, twice):
    assert verdict(columns, maximum) is twice


@pytest.mark.parametrize(
    ("student", "twice"),
    [
        ({OTHER: COUNTED, WORKSHOP: EMPTY}, False),
        ({OTHER: WEIGHTLESS}, True),
        ({OURS: COUNTED, WORKSHOP: EMPTY}, None),
        ({WORKSHOP: WEIGHTLESS}, False),
        ({WORKSHOP: COUNTED | {"status": "extra"}, OURS: COUNTED}, True),
        ({WORKSHOP: WEIGHTLESS | {"status": "dropped"}}, None),
        ({WORKSHOP: COUNTED, OURS: COUNTED, TOTAL: {"gradeisoverridden": True}}, None),
    ],
)
def test_students_own_weights_settle_what_the_range_leaves_open(student, twice):
    assert verdict([WORKSHOP, OURS, OTHER], 160, students=[student]) is twice


@pytest.mark.parametrize(
    ("how", "twice"),
    [("Mean of grades", True), ("Weighted mean of grades", None), ("Calculated grade", None)],
)
def test_only_a_natural_totals_range_means_anything(how, twice):
    assert verdict([WORKSHOP, OURS, SMALL], 100, how) is twice


def test_a_category_of_their_own_removes_the_doubt():
    assert verdict([OTHER], 160, inner=([WORKSHOP, OURS], 80, "Natural")) is False
    assert verdict([OTHER], 240, inner=([WORKSHOP, OURS], 160, "Natural")) is True


def test_a_category_that_does_not_count_takes_its_columns_along():
    assert verdict([OURS], 80, inner=([WORKSHOP], 100, "Mean of grades")) is False
    assert verdict([OURS], 100, "Mean of grades", inner=([WORKSHOP], None, "")) is False
