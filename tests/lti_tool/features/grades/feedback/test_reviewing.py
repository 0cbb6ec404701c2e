from collections import defaultdict

import pytest
from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.feedback import jobs
from lti_tool.features.grades.feedback.models import Author, PeerReview, Response
from lti_tool.features.grades.feedback.reviewing import reviewing_grades
from lti_tool.features.grades.models import Activity, ReviewerRecord
from sample_lms.school.peer_work import Phase
from support.feedback import USEFUL, my_text, peer_reviews, write
from support.installation import run_jobs
from support.sample_lms import document

PAGE = "/feedback/reviewing"


@pytest.fixture
def by_reviewer(course, essay):
    """Those who wrote at least three reviews, with them."""
    found = defaultdict(list)
    for work in essay.submissions:
        for review in peer_reviews(course, work):
            found[review.reviewer_id].append(review)
    return {reviewer: own for reviewer, own in found.items() if len(own) >= 3}


def activity_of(desk):
    db.remove()
    return db.get_one(Activity, int(desk.path.rpartition("/")[2]))


def grades(desk):
    earned = reviewing_grades(activity_of(desk))
    return {int(db.get_one(Person, key).lms_id): grade for key, grade in earned.items()}


def preview(desk, **choices):
    page = document(desk.visitor.get(desk.path + PAGE, **{"accuracy": 0} | choices))
    return next(dict(form.form_values()) for form in page.forms if form.get("action", "").endswith(PAGE))


def save(desk, **choices):
    desk.post(PAGE, **preview(desk, **choices))


def rate(desk, reviewer, helpful, limit=None):
    """Ratings by the authors whom this student reviewed."""
    activity = activity_of(desk)
    same_work = (Author.submission == PeerReview.submission) & (Author.activity_id == activity.id)
    query = select(PeerReview.id, Author.student_id).join(Author, same_work).join(PeerReview.reviewer)
    query = query.where(PeerReview.activity_id == activity.id, PeerReview.finished, Person.lms_id == str(reviewer))
    for review_id, author_id in db.execute(query.limit(limit)).all():
        db.add(Response(activity_id=activity.id, review_id=review_id, author_id=author_id, helpful=helpful))
    jobs.pool_ratings.enqueue(activity.course_id)
    run_jobs()


def test_by_default_the_grade_is_accuracy_alone_whatever_is_written_or_rated(open_desk, essay, by_reviewer):
    desk = open_desk(essay)
    desk.publish("reviewing")
    published = [review.override for work in essay.submissions for review in work.reviews]
    key = str(activity_of(desk).id)
    accuracy = {
        int(each.person.lms_id): each.record.reviewing_grades.get(key) for each in db.scalars(select(ReviewerRecord))
    }
    reviewer, own = next(iter(by_reviewer.items()))
    for review in own:
        write(review, "Good job, well written and easy to follow.")
    desk.refresh()
    rate(desk, reviewer, False)
    assert grades(desk) == accuracy
    assert "nothing new to send" in desk.text("/publish/reviewing")
    assert own[0].override == pytest.approx(accuracy[reviewer], abs=0.03)
    assert [review.override for work in essay.submissions for review in work.reviews] == published


def test_labels_count_only_when_chosen_and_length_and_language_earn_nothing(open_desk, essay, by_reviewer):
    styles = {
        "short": ("No base case in example two.", "Rename the variable tmp.", "Line 4 fails on an empty list."),
        "learner": (
            "second example have no base case so it never stop",
            "you must to change name of variable tmp, is not clear",
            "when list is empty the program is crash in line 4",
        ),
        "chinese": ("第二个例子缺少递归出口。", "建议把变量 tmp 改成有意义的名字。", "第四行没有处理空列表。"),
        "long": (
            "Great work overall. I really enjoyed reading it. It is very well done. Good effort, keep it up!",
            "A very nice submission. Everything looks good to me. You clearly worked hard. Congratulations.",
            "This is really good. I liked it a lot. Well written and well presented. Thank you so much.",
        ),
        "pasted": (USEFUL,) * 3,
    }
    writers = dict(zip(styles, by_reviewer, strict=False))
    for style, reviewer in writers.items():
        for review in by_reviewer[reviewer][3:]:
            review.scores = None
        for review, text in zip(by_reviewer[reviewer], styles[style], strict=False):
            write(review, text)
    desk = open_desk(essay)
    before = grades(desk)
    preview(desk, helpfulness=100, labels="on")
    assert grades(desk) == before
    save(desk, accuracy=50, helpfulness=50)
    assert {key: grades(desk)[key] for key in writers.values()} == {key: before[key] for key in writers.values()}
    save(desk, helpfulness=100, labels="on")
    earned = grades(desk)
    assert {style: earned[key] for style, key in writers.items()} == {
        "short": 100,
        "learner": 100,
        "chinese": 100,
        "long": 0,
        "pasted": 0,
    }


def test_ratings_count_and_show_only_pooled_and_previewed(open_desk, launch, school, course, essay, by_reviewer):
    essay.switch_phase(course, Phase.CLOSED)
    desk = open_desk(essay)
    liked, disliked, few, late, *_ = by_reviewer
    rate(desk, liked, True), rate(desk, disliked, False), rate(desk, few, False, limit=2)
    reviewers = {key: launch(school.users[key]) for key in (disliked, few)}
    assert "Authors found" not in my_text(reviewers[disliked], desk)

    stale = preview(desk, helpfulness=100, ratings="on")
    rate(desk, late, True)
    assert "changed in the meantime" in desk.post(PAGE, **stale).text
    save(desk, helpfulness=100, ratings="on")
    earned = grades(desk)
    assert earned[disliked] < earned[few] < earned[liked]
    assert "less helpful than most" in my_text(reviewers[disliked], desk)
    assert "Authors found" not in my_text(reviewers[few], desk)

    rate(desk, list(by_reviewer)[4], False)
    assert grades(desk) == earned
    assert "Ratings have changed" in desk.text(PAGE)


def test_a_released_grade_for_reviewing_changes_only_by_a_regrade(open_desk, course, essay, by_reviewer):
    reviewer, own = next(iter(by_reviewer.items()))
    own[0].scores = None
    desk = open_desk(essay)
    desk.publish("reviewing")
    released = own[1].override
    for phase in (Phase.CLOSED, Phase.EVALUATION):
        essay.switch_phase(course, phase)
        desk.refresh()
    assert "add up to 100" in desk.text(PAGE, accuracy=60, completion=60)
    save(desk, completion=100)
    desk.publish("reviewing")
    assert own[1].override == released

    page = "/regrade/reviewing"
    desk.post(page, digest=desk.digest(page))
    assigned = sum(
        each.reviewer_id == reviewer != work.author_id for work in essay.submissions for each in work.reviews
    )
    assert own[1].override == pytest.approx(100 * (len(own) - 1) / assigned, abs=0.03)
