import pytest
from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.features.grades.feedback import fit, jobs, polling
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import Job
from lti_tool.jobs.queueing import KINDS
from sample_lms.school.peer_work import Phase
from sample_lms.school.records import ASSISTANT
from support.feedback import ABUSE, ALLEGATION, USEFUL, peer_reviews, press, stored, write
from support.grading import Desk, notices
from support.installation import run_jobs
from support.sample_lms import document, text_of

ASSESSMENTS = "mod_workshop_get_submission_assessments"


@pytest.fixture
def wait(clock):
    def wait(minutes=7, allow_failure=False):
        clock.move(minutes=minutes)
        polling.schedule()
        run_jobs(allow_failure)

    return wait


@pytest.mark.parametrize("lms", ["moodle", "canvas"])
def test_abuse_and_an_allegation_reach_a_teacher_who_is_away(lms, request, open_desk, course, rubric, wait, inbox):
    if lms == "canvas":
        request.getfixturevalue(lms).terms(rubric.id).overrides["due_at"] = None
    desk, work = open_desk(rubric, lms), rubric.submissions[0]
    first, second, third, *_ = peer_reviews(course, work)
    write(first, ABUSE), write(third, USEFUL)
    wait()
    (mail,) = inbox.collect().values()
    assert "a peer review has been flagged" in mail
    assert "stupid" not in mail
    assert inbox.collect() == {}

    write(second, ALLEGATION)
    wait()
    assert len(inbox.collect()) == 1
    assert "2 flagged reviews to read" in text_of(desk.visitor.get())
    page = desk.visitor.get(f"{desk.path}/feedback")
    assert ABUSE in page.text
    assert ALLEGATION in page.text
    assert USEFUL not in page.text
    (link,) = set(document(page).xpath("//a[starts-with(., 'Deal with it')]/@href"))
    assert link.endswith(f"id={work.id}" if lms == "moodle" else f"/submissions/{work.author_id}")
    assert USEFUL in desk.text(desk.work(course.enrolments[work.author_id].user), peers=1)


def test_a_poll_with_no_news_reads_no_review(open_desk, moodle, essay, rubric, course, wait):
    essay.phase, rubric.phase = Phase.ASSESSMENT, Phase.EVALUATION
    open_desk(essay)
    moodle.traffic.calls.clear()
    wait()
    assert moodle.traffic.count("core_course_check_updates") == 1
    assert moodle.traffic.count(ASSESSMENTS) == 0

    peer_reviews(course, essay.submissions[0])[0].criterion_comments = {1: ABUSE}
    write(peer_reviews(course, essay.submissions[0])[0], "See above.")
    wait()
    assert "flagged" in notices()
    assert moodle.traffic.count("mod_workshop_get_assessment_form_definition") <= 1 + 6  # and the teacher's own

    # A service that was set up for 0.1.0 has no cheap look.
    moodle.missing_functions.add("core_course_check_updates")
    review = write(peer_reviews(course, essay.submissions[1])[0], ALLEGATION)
    wait()
    assert stored(essay.submissions[1], review).flagged

    essay.phase = Phase.EVALUATION
    wait()
    moodle.traffic.calls.clear()
    wait(90)
    assert moodle.traffic.calls == []


def test_a_dismissed_flag_stays_dismissed_until_the_text_changes(open_desk, course, rubric):
    work = rubric.submissions[0]
    review = write(peer_reviews(course, work)[0], ABUSE)
    desk = open_desk(rubric)
    press(desk.visitor, f"{desk.path}/feedback", stored(work, review), "Dismiss the flag")
    desk.refresh()
    assert "flagged" not in notices()
    write(review, f"{ABUSE}, you idiot.")
    desk.refresh()
    assert "flagged" in notices()
    work.reviews.remove(review)
    desk.refresh()
    assert "flagged" not in notices()
    assert stored(work, review).text == ""


def test_a_correction_is_final_and_passes_to_the_same_words(open_desk, course, rubric):
    pairs = [(work, write(peer_reviews(course, work)[0], ABUSE)) for work in rubric.submissions[:2]]
    desk = open_desk(rubric)
    press(desk.visitor, f"{desk.path}/feedback", stored(*pairs[0]), "Abusive")
    desk.refresh()
    assert ["abusive" in stored(*pair).labels for pair in pairs] == [False, False]
    desk.post(f"/feedback/{stored(*pairs[0]).id}/label", change="abusive auto")
    assert ["abusive" in stored(*pair).labels for pair in pairs] == [True, True]


def test_a_tutor_sees_and_is_told_of_only_their_own_group(open_desk, launch, course, school, rubric):
    tutor = next(each.user for each in course.enrolments.values() if each.role == ASSISTANT)
    ours = {user.id for user in course.students if course.groups[0] in course.groups_of(user.id)}
    theirs = next(work for work in rubric.submissions if work.author_id not in ours and peer_reviews(course, work))
    hidden = write(peer_reviews(course, theirs)[0], ABUSE)
    own, outsider = next(
        (work, each)
        for work in rubric.submissions
        for each in peer_reviews(course, work)
        if work.author_id in ours and each.reviewer_id not in ours
    )
    write(outsider, USEFUL)
    visitor = launch(tutor)
    open_desk(rubric)
    desk, name = Desk(visitor, rubric), school.users[outsider.reviewer_id].name
    assert "flagged" not in text_of(visitor.get())
    page = desk.text("/feedback", show="all")
    assert USEFUL in page
    assert ABUSE not in page
    assert name not in page + desk.text("/feedback/owed")
    assert USEFUL not in desk.text("/feedback", show="all", q=name)
    assert "covers the whole class" in desk.text("/feedback/criticisms")
    assert "covers the whole class" in desk.text("/feedback/reviewing")
    assert desk.post(f"/feedback/{stored(theirs, hidden).id}/dismiss").status_code == 404
    assert desk.post(f"/feedback/{stored(own, outsider).id}/label", change="mismatch yes").status_code != 500
    assert stored(own, outsider).corrections is None


def test_only_what_changed_is_described_and_a_large_class_goes_to_the_slow_queue(
    open_desk, course, rubric, monkeypatch
):
    reviews = [write(peer_reviews(course, work)[0], f"{USEFUL} {work.title}") for work in rubric.submissions[:3]]
    batches, describe = [], fit.describe_reviews

    def counted(written, *rest):
        batches.append((db.scalar(select(Job.queue).filter_by(state="running")), len(written)))
        return describe(written, *rest)

    monkeypatch.setattr(fit, "describe_reviews", counted)
    monkeypatch.setattr(jobs, "QUICK_REVIEWS", 2)
    desk = open_desk(rubric)
    desk.refresh()
    write(reviews[0], ABUSE)
    desk.refresh()
    assert batches == [(Queue.ENGINES, 2), (Queue.SLOW, 1), (Queue.ENGINES, 1)]
    ours = (jobs.read, jobs.describe, jobs.describe_rest, jobs.pool_ratings, polling.poll)
    assert {each.lock for each in ours}.isdisjoint(KINDS[f"grades.{verb}"].lock for verb in ("fit", "send"))
    assert not any(each.shown for each in ours)


def test_staff_hear_when_reviews_cannot_be_read(open_desk, moodle, rubric, wait):
    desk = open_desk(rubric)
    moodle.missing_functions.add(ASSESSMENTS)
    wait(allow_failure=True)
    assert "not being checked" in notices()
    assert ASSESSMENTS in desk.text("/feedback")
    moodle.missing_functions.clear()
    wait()
    assert "not being checked" not in notices()


def test_the_class_pages_show_common_criticisms_and_who_owes_reviews(open_desk, course, school, essay):
    wordings = ("The empty list is not handled.", "It fails on the empty list.", "An empty list is not handled.")
    for work, text in zip(essay.submissions, wordings, strict=False):
        peer_reviews(course, work)[0].criterion_comments = {0: text, 1: "Very clear, thank you."}
    write(peer_reviews(course, essay.submissions[0])[1], ABUSE)
    desk = open_desk(essay)
    page = desk.text("/feedback/criticisms")
    assert "Correctness 3 submissions were criticised" in page
    assert all(text in page for text in wordings)
    assert "Very clear" not in page
    assert ABUSE not in page

    owing = {each.reviewer_id for work in essay.submissions for each in work.reviews if each.scores is None}
    links = document(desk.visitor.get(f"{desk.path}/feedback/owed")).xpath("//td/a/@href")
    assert {int(link.rpartition("=")[2]) for link in links} == owing & {each.id for each in course.students} != set()
