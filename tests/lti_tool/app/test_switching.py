"""An administrator switches a feature off for a platform, and on again."""

from datetime import timedelta
from urllib.parse import parse_qs, urlsplit

import pytest
from sqlalchemy import func, select, update

from engines.errors import UserError
from lti_tool.app import worker
from lti_tool.app.features import FEATURES
from lti_tool.app.launch import landing_page, linkable_features
from lti_tool.cli.doctor import _platform_checks
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Right, Role
from lti_tool.features.comments import jobs as comments_jobs
from lti_tool.features.comments.models import StoredSurvey
from lti_tool.features.grades import jobs as grades_jobs
from lti_tool.features.grades.models import Entry
from lti_tool.jobs import running
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.models import UNFINISHED, Job, State
from lti_tool.lms.connect import connect, needs, needs_of
from lti_tool.lti.claims import Claims
from lti_tool.privacy import people
from sample_lms.synthetic.course import PARTS, sample_school
from sample_lms.synthetic.surveys import add_surveys
from support.grading import Desk
from support.installation import run_jobs
from support.sample_canvas import consent, press_connect
from support.sample_lms import document, text_of

NAMES = [feature.name for feature in FEATURES]


@pytest.fixture
def school():
    return sample_school(12, [*PARTS, add_surveys])


@pytest.fixture
def switch(command, moodle):
    def switch(verb, *features, platform=1):
        db.commit()
        result = command("platform", verb, platform, *features)
        db.remove()
        return result.output

    return switch


def all_but(*kept):
    return [name for name in NAMES if name not in kept]


def kinds(*where):
    return set(db.scalars(select(Job.kind).where(*where)))


def run_queue(queue):
    while job_id := db.scalar(select(Job.id).filter_by(state=State.QUEUED, queue=queue).order_by(Job.id)):
        running.run(job_id)
        assert (job := db.get(Job, job_id)).state == State.DONE, job.error


@pytest.mark.parametrize("kind", ["moodle", "canvas"])
@pytest.mark.parametrize("feature", NAMES)
def test_one_feature_works_with_only_the_rights_that_doctor_asks_for(request, switch, launch, course, kind, feature):
    site, number = request.getfixturevalue(kind), 1 if kind == "moodle" else 2
    switch("disable", *all_but(feature), platform=number)
    needed = {need.name for need in needs_of(db.get(Platform, number))}
    withdrawn = {need.name for need in needs(kind)} - needed
    assert len(withdrawn) > 10
    if kind == "moodle":
        site.missing_functions |= withdrawn
        site.capabilities -= withdrawn
    teacher = launch(course.teacher, lms=site)
    if kind == "canvas":
        assert set(parse_qs(urlsplit(press_connect(teacher).location).query)["scope"][0].split()) == needed
        site.api_key.scopes = needed
        consent(teacher)
    run_queue(Queue.LMS)
    assert f"{feature}.pull" in kinds(Job.state == State.DONE)
    assert {each.partition(".")[0] for each in kinds()} == {feature}
    stored = db.get(Course, teacher.course_id)
    if feature == "comments":
        connect(stored).forums.forums()
    checks = list(_platform_checks(stored.platform, None))
    assert [check for check in checks if not check.passed or check.subject in withdrawn] == []
    assert any("AGS" in check.subject for check in checks) == (feature == "grades")


def test_what_is_off_has_no_tab_card_page_or_link(app, switch, launch, course):
    teacher, student = launch(course.teacher), launch(course.students[0])
    assert "grades, concepts (switched off: comments, practice)" in switch("disable", "practice", "Comments")
    home = document(teacher.get())
    assert [tab.strip() for tab in home.xpath("//nav[@class='tabs']/a/text()")] == [
        "Home",
        "Peer grades",
        "Concept map",
    ]
    assert len(home.find_class("feature")) == 2
    for page in (teacher.get("comments/"), teacher.post("practice/pull"), student.get("practice/mine")):
        assert (page.status_code, "switched off" in page.text) == (410, True)
    assert teacher.get("progress/practice").status_code == 403
    assert [link.feature for link in linkable_features(db.get(Platform, 1))] == ["grades"]
    with app.test_request_context():
        linked, person = Claims.model_construct(custom={"feature": "practice"}), Person(course_id=student.course_id)
        assert landing_page(linked, person, Role.STUDENT) == f"/courses/{student.course_id}/"

    switch("disable", "grades")
    assert text_of(student.get()).startswith("There is nothing for you here")
    switch("enable", "practice")
    assert student.get().request.path.endswith("/practice/mine")


def test_the_list_shows_the_choice_and_a_wrong_name_changes_nothing(switch, command):
    with pytest.raises(UserError, match="There is no feature “grade”"):
        switch("disable", "comments", "grade")
    assert "Features: grades, practice, concepts, comments\n" in command("platform", "list").output
    switch("disable", "grades", "grades")
    assert "Features: practice, concepts, comments (switched off: grades)" in command("platform", "list").output
    printed = command("doctor", "--needs", "moodle", "--platform", 1).output
    assert ("workshop" in printed, "mod_quiz" in printed) == (False, True)


def test_queued_jobs_wait_until_it_is_on_again_and_other_platforms_go_on(switch, launch, course, moodle, canvas):
    here, there = launch(course.teacher), consent(launch(course.teacher, lms=canvas))
    waiting = kinds(Job.course_id == here.course_id)
    switch("disable", *NAMES)
    assert kinds(UNFINISHED, Job.course_id == here.course_id) == set()
    assert kinds(UNFINISHED, Job.course_id == there.course_id) == waiting

    switch("disable", *NAMES, platform=2)
    moodle.traffic.calls.clear()
    db.execute(update(Job).values(created_at=now() - timedelta(days=20), touched_at=now() - timedelta(days=20)))
    running.delete_old()
    db.commit()
    worker.tick()
    assert (kinds(UNFINISHED), moodle.traffic.calls) == (set(), [])
    switch("enable", *NAMES)
    assert kinds(UNFINISHED) == waiting


def test_a_job_that_was_queued_during_the_switch_does_not_run(switch, launch, course, moodle):
    launch(course.teacher)
    db.execute(update(Platform).values(features_off=NAMES))
    db.commit()
    moodle.traffic.calls.clear()
    for job_id in db.scalars(select(Job.id)).all():
        running.run(job_id)
    assert (set(db.scalars(select(Job.state))), moodle.traffic.calls) == ({State.SUSPENDED}, [])


def test_waiting_grades_are_never_sent_unasked_and_data_is_still_exported_and_erased(
    switch, command, inbox, launch, course, essay
):
    switch("disable", *all_but("grades"))
    desk = Desk(launch(course.teacher), essay)
    inbox.collect()
    before, course_id = desk.overrides(), desk.visitor.course_id
    desk.visitor.post(f"{desk.path}/publish/activity", digest=desk.digest("/publish/activity"))
    assert f"Cancelled in {course.title} (course 1): Sending grades." in switch("disable", "grades")
    assert "switched off" in command("jobs", "--retry-all").output
    notices.put(course_id, "grades.failed", Right.PUBLISH, "Passback has stopped.", "grades/")
    assert inbox.collect() == {}
    assert notices.notices_for(db.scalar(select(Person).filter_by(lms_id=str(course.teacher.id)))) == []

    platform, student = db.get(Platform, 1), str(course.students[0].id)
    assert Entry.__tablename__ in people.export(platform, student)[0]["tables"]
    entries = db.scalar(select(func.count()).select_from(Entry))
    people.erase(platform, student, FEATURES)
    assert db.scalar(select(func.count()).select_from(Entry)) < entries
    assert kinds(UNFINISHED) == set()

    switch("enable", "grades")
    assert grades_jobs.fit.name in kinds(UNFINISHED)
    run_jobs()
    assert desk.overrides() == before
    assert "switched this feature off" in text_of(desk.visitor.get("grades/"))
    desk.publish()
    assert desk.overrides() != before


def test_a_deleted_survey_is_still_purged(switch, launch, course):
    switch("disable", *all_but("comments"))
    launch(course.teacher)
    run_queue(Queue.LMS)
    switch("disable", "comments")
    worker.tick()
    assert db.scalars(update(StoredSurvey).values(delete_at=now()).returning(StoredSurvey.id)).all()
    comments_jobs.schedule()
    run_jobs()
    assert db.scalars(select(StoredSurvey)).all() == []
