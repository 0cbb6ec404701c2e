import json
from types import SimpleNamespace

import pytest

from lti_tool.lms.moodle.restrictions import Restriction, StudentFacts, restrictions

STUDENT = StudentFacts(100, {"7"}, completion={1: 2, 2: 3}, grades={5: 60.0, 6: None})
YES, NO, UNKNOWN = {"type": "group", "id": 7}, {"type": "group", "id": 8}, {"type": "profile"}


def tree(op, *children):
    return {"op": op, "c": children}


@pytest.mark.parametrize(
    ("condition", "admitted"),
    [
        ({"type": "date", "d": ">=", "t": 100}, True),
        ({"type": "date", "d": "<", "t": 100}, False),
        ({"type": "group"}, True),
        ({"type": "completion", "cm": 1, "e": 1}, True),
        ({"type": "completion", "cm": 2, "e": 1}, False),
        ({"type": "completion", "cm": 2, "e": 3}, True),
        ({"type": "completion", "cm": 9, "e": 0}, None),
        ({"type": "grade", "id": 5, "min": 60}, True),
        ({"type": "grade", "id": 5, "max": 60}, False),
        ({"type": "grade", "id": 6}, False),
        (tree("&", YES, UNKNOWN), None),
        (tree("&", NO, UNKNOWN), False),
        (tree("|", YES, UNKNOWN), True),
        (tree("!&", YES, NO), True),
        (tree("!|", YES, NO), False),
        (tree("!&", UNKNOWN), None),
        (tree("!|", tree("&", NO)), True),
        (tree("!&"), True),
    ],
)
def test_a_condition_is_met_unmet_or_unknown(condition, admitted):
    assert Restriction((condition,)).admits(STUDENT) is admitted


def test_a_subsection_passes_on_its_own_restriction_and_its_sections():
    def module(cmid, kind="quiz", availability=None):
        return {"id": cmid, "modname": kind, "instance": cmid, "visible": 1, "availability": availability}

    def subsection(number, holder, cmid):
        return {"id": number, "component": "mod_subsection", "itemid": holder, "modules": [module(cmid)]}

    sections = [
        {"id": 1, "modules": [module(10, "subsection"), module(11, "subsection", json.dumps(tree("&", NO)))]},
        {"id": 2, "modules": [module(12, "subsection")]},
        *(subsection(3, 10, 20), subsection(4, 11, 21), subsection(5, 12, 22)),
    ]
    state = {"section": [{"id": str(n), "visible": True, "hasrestrictions": n == 2} for n in range(1, 6)]}
    found = restrictions(SimpleNamespace(id=1, fetch=lambda *calls: (sections, json.dumps(state))))
    assert [found[cmid].admits(STUDENT) for cmid in (20, 21, 22)] == [True, False, None]
