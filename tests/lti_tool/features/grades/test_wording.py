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
        "Moderation against the rest of the class adds 1.0. Matching the teacher's scale takes off 6.0. "
        "These reviewers tend to be strict."
    )


def test_the_accounts_lines_add_up_to_the_grade():
    for each in grade(simulated()).grades:
        if each.account:
            assert sum(points for _, points in wording.account_lines(each.account)) == pytest.approx(each.grade)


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
