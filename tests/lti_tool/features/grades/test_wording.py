import re
from dataclasses import replace
from decimal import Decimal

import pytest

from engines.grades.engine import assess_reviewers, grade
from engines.grades.records import Account, Basis, Contribution, ExpectedError, Grade, GradeReason, ReasonNote, SignKind
from lti_tool.features.grades import wording
from support.peer_grades import simulated


def test_a_reason_leads_from_the_peer_mean_to_the_grade():
    account = Account((Contribution(60, 4, 0.5), Contribution(80, 0, 0.5)), moderation=1, shift=-6)
    reason = GradeReason(Basis.CALIBRATED, (ReasonNote.STRICT_REVIEWERS,))
    assert wording.reason(Grade("essay", "1", 67, 55, 79, 70, 2, 1, reason, account)) == (
        "2 peer reviews average 70.0. Allowing for each reviewer's habits adds 2.0. "
        "Moderation against the rest of the class adds 1.0. Matching the teacher's scale takes off 6.0."
    )


@pytest.mark.parametrize(
    ("note", "correction", "shift", "words"),
    [
        (ReasonNote.STRICT_REVIEWERS, 4, 0, "Allowing for strict reviewers adds 4.0."),
        (ReasonNote.GENEROUS_REVIEWERS, -4, 0, "Allowing for generous reviewers takes off 4.0."),
        (ReasonNote.STRICT_REVIEWERS, -1, 5, "Allowing for each reviewer's habits takes off 1.0."),
        (ReasonNote.GENEROUS_REVIEWERS, -4, 9, "Allowing for each reviewer's habits takes off 4.0."),
    ],
)
def test_strict_never_stands_beside_a_deduction_nor_generous_beside_an_addition(note, correction, shift, words):
    account = Account((Contribution(70, correction, 1),), 0, shift)
    given = Grade(
        "essay", "1", 70 + correction + shift, 50, 90, 70, 1, 1, GradeReason(Basis.CALIBRATED, (note,)), account
    )
    assert words in wording.reason(given)
    assert len(re.findall("strict|generous", wording.reason(given))) == ("habits" not in words)


@pytest.mark.parametrize("max_points", [100, 80, 7])
def test_reasons_and_accounts_add_up_as_they_are_shown(max_points):
    result = grade(replace(simulated(strategy="blind zeros", reviews_each=3), max_fall=8))
    for each in (wording.in_points(found, max_points) for found in result.grades if found.account):
        steps = re.findall(r"(average|adds|takes off) (\d+\.\d)", wording.reason(each))
        assert sum(Decimal(n) * (-1 if verb == "takes off" else 1) for verb, n in steps) == Decimal(f"{each.grade:.1f}")

        shown = wording.shown_account(each.account, each.grade)
        for score, correction, weight, points in shown.rows:
            assert abs((score + correction) * weight - points) <= Decimal("0.005")
        points, weights = (sum(row[column] for row in shown.rows) for column in (3, 2))
        assert shown.lines[0][0] == f"Weighted average: {points} ÷ {weights}"
        assert abs(points / weights - shown.lines[0][1]) <= Decimal("0.005")
        assert sum(value for _, value in shown.lines) == shown.grade == Decimal(f"{each.grade:.2f}")
        assert abs(dict(shown.lines).get("Rounding", 0)) < 0.02 + 0.003 * max_points


def test_the_expected_error_says_when_more_grading_is_not_worth_it():
    assert wording.expected_error(ExpectedError(12, 9.5, 5)).endswith(
        "Grading the next 5 should bring that to about 9.5."
    )
    assert wording.expected_error(ExpectedError(8, 7.96, 5)).endswith("would change that little.")


@pytest.mark.parametrize(
    ("strategy", "kind", "words"),
    [
        ("blind full marks", SignKind.SAME_MARK, "Gave 100 to all 12 submissions"),
        ("blind zeros", SignKind.FAR_FROM_OTHERS, "from the other reviewers, on average over 12 reviews"),
        ("friends", SignKind.MUTUAL_HIGH_MARKS, "This student and U1 marked each other's work"),
    ],
)
def test_a_sign_gives_its_evidence(strategy, kind, words):
    first = assess_reviewers(simulated(strategy=strategy, strategic_share=0.04, level=55))[0]
    assert words in wording.sign(next(sign for sign in first.signs if sign.kind is kind), str.upper)
