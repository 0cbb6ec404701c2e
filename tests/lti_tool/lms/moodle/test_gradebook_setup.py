import pytest

from lti_tool.lms.moodle.gradebook_setup import ExactSetup

WORKSHOP, OURS, CALCULATED, INNER, TOTAL = 1, 2, 3, 8, 9
MEAN, WEIGHTED, NATURAL = 0, 10, 13
NO_WEIGHT = {"aggregationcoef2": 0, "weightoverride": 1}


def counts_twice(changes, course=NATURAL):
    """Our column is in the course itself, and the Workshop's in a category."""
    usual = {"itemtype": "manual", "categoryid": 1, "gradetype": 1, "calculation": None, "needsupdate": 0}
    usual |= {"aggregationcoef": 1, "aggregationcoef2": 0.5, "weightoverride": 0}
    items = {
        WORKSHOP: {"categoryid": 2},
        OURS: {},
        CALCULATED: {},
        INNER: {"itemtype": "category", "iteminstance": 2, "categoryid": None},
        TOTAL: {"itemtype": "course", "iteminstance": 1, "categoryid": None},
    }
    categories = [{"id": 1, "parent": None, "aggregation": course}, {"id": 2, "parent": 1, "aggregation": NATURAL}]
    listed = [{"id": key, **usual, **item, **changes.get(key, {})} for key, item in items.items()]
    return ExactSetup({"items": listed, "categories": categories}).all_count([WORKSHOP, OURS])


@pytest.mark.parametrize(
    ("changes", "course", "twice"),
    [
        ({}, NATURAL, True),
        ({WORKSHOP: NO_WEIGHT}, NATURAL, False),
        ({INNER: NO_WEIGHT}, NATURAL, False),
        ({CALCULATED: NO_WEIGHT}, NATURAL, True),
        ({OURS: {"aggregationcoef2": 0}}, NATURAL, False),
        ({OURS: {"aggregationcoef2": 0}, TOTAL: {"needsupdate": 1}}, NATURAL, True),
        ({INNER: {"aggregationcoef": 0}}, WEIGHTED, False),
        ({INNER: NO_WEIGHT}, WEIGHTED, True),
        ({INNER: NO_WEIGHT}, MEAN, True),
        ({INNER: {"gradetype": 0}}, MEAN, False),
        ({TOTAL: {"calculation": "=##gi2##*2"}}, NATURAL, False),
        ({TOTAL: {"calculation": "=max(##gi2##,##gi8##)"}}, NATURAL, None),
        ({WORKSHOP: NO_WEIGHT, CALCULATED: {"calculation": "=##gi1##+##gi77##+##gi3##"}}, NATURAL, None),
    ],
)
def test_the_settings_tell_whether_both_count(changes, course, twice):
    assert counts_twice(changes, course) is twice
