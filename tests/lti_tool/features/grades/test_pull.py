from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.features.grades.models import StoredReview
from support.sample_lms import peer_assignment

FORM = "mod_workshop_get_assessment_form_definition"


def criteria():
    db.remove()
    return {int(each.lms_id): each.criteria for each in db.scalars(select(StoredReview))}


def test_a_second_pull_reads_one_form_for_each_workshop_and_its_reviews_once(desk, moodle, course, essay, rubric):
    before = criteria()
    moodle.traffic.calls.clear()
    desk.refresh()
    assert moodle.traffic.count(FORM) == 2
    # The written feedback is read apart, and only where the scores can't show that it is unchanged.
    submissions = sum(len(each.submissions) for each in (essay, rubric, rubric, peer_assignment(course, "comments")))
    assert moodle.traffic.count("mod_workshop_get_submission_assessments") == submissions
    assert criteria() == before
    assert all(before.values())


def test_a_review_that_is_edited_to_the_same_total_is_read_again(desk, essay):
    review, (first, second, *others) = essay.submissions[0].reviews[0], essay.criteria
    review.scores = [first.maximum / first.weight, 0, *(0 for _ in others)]
    desk.refresh()
    total = essay.percent(review)
    review.scores[:2], review.edited_at = [0, second.maximum / second.weight], 2_000_000_000
    desk.refresh()
    assert essay.percent(review) == total
    assert [percent for _, percent in criteria()[review.id][:2]] == [0, 100 / second.weight]


def test_an_edit_of_the_form_reaches_every_review(desk, essay):
    essay.criteria[0].description = "Accuracy"
    desk.refresh()
    stored = criteria()
    written = [review for each in essay.submissions for review in each.reviews if review.id in stored]
    assert {stored[review.id][0][0] for review in written} == {"Accuracy"}
