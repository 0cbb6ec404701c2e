from datetime import timedelta

from sqlalchemy import select, update

from engines.comments.records import Trial, Verdict
from engines.errors import TooFewLabels, UserError
from lti_tool.core.courses import staff_of
from lti_tool.core.database import db, now
from lti_tool.core.notices import Notice
from lti_tool.features.comments import jobs, marks
from lti_tool.features.comments.models import StoredSurvey, SurveyAnswer
from lti_tool.features.comments.visibility import VisibleSurvey
from lti_tool.jobs.models import Job
from support.installation import run_jobs
from support.surveys import item, listed, press, refresh, respond, triage_by_keyword


def tick_after(**time):
    db.execute(update(Job).values(created_at=now() - timedelta(**time)))
    db.commit()
    jobs.schedule()
    run_jobs()


def to_be_mailed():
    due = db.scalars(
        update(Notice).where(Notice.mail_at.is_not(None)).values(mail_at=None).returning(Notice.text)
    ).all()
    db.commit()
    return due


def test_an_open_survey_is_pulled_by_the_clock_and_each_new_urgent_answer_is_mailed_once(school, add_survey, enter):
    survey = add_survey("Fine", closes=0, anonymous=False)
    teacher = enter()
    respond(school, survey, "Help me")
    tick_after(minutes=5)
    assert to_be_mailed() == []
    tick_after(minutes=11)
    assert to_be_mailed() == ["Mid-term: an answer looks urgent, and nobody has handled it."]
    respond(school, survey, "Good")
    tick_after(minutes=11)
    assert to_be_mailed() == []
    respond(school, survey, "Help us")
    tick_after(minutes=11)
    assert len(to_be_mailed()) == 1

    press(teacher, "Help me", "handled"), press(teacher, "Help us", "urgent")
    assert db.scalar(select(Notice)) is None


def test_an_open_survey_that_has_not_changed_costs_one_request(add_survey, moodle, enter):
    add_survey("Fine", closes=0, anonymous=False)
    enter()
    tick_after(minutes=11)
    moodle.traffic.calls.clear()
    tick_after(minutes=11)
    assert len(moodle.traffic.requests) == 1


def test_a_quiet_course_is_read_hourly_until_an_answer_comes(school, add_survey, enter, clock):
    survey = add_survey("Fine", closes=0, anonymous=False)
    enter()
    clock.move(days=40)
    tick_after(hours=2)
    respond(school, survey, "Help me")
    tick_after(minutes=11)
    assert to_be_mailed() == []
    tick_after(minutes=61)
    assert len(to_be_mailed()) == 1
    respond(school, survey, "Help us")
    tick_after(minutes=11)
    assert len(to_be_mailed()) == 1


def test_a_closed_survey_is_pulled_daily_for_deletions(add_survey, enter):
    survey = add_survey("Fine")
    enter()
    survey.responses.clear()
    tick_after(hours=2)
    assert db.scalar(select(SurveyAnswer.text)) == "Fine"
    tick_after(hours=25)
    assert db.scalar(select(SurveyAnswer.text)) is None


def test_a_failed_pull_keeps_the_answers_and_tells_the_staff(add_survey, moodle, enter):
    add_survey("Too fast", closes=0, anonymous=False)
    teacher = enter()
    # Without this, Moodle lists no survey, as if all had been deleted.
    moodle.capabilities.discard("mod/feedback:view")
    teacher.post("comments/pull")
    run_jobs(allow_failure=True)
    page = teacher.get("comments/1")
    assert (listed(page), "mod/feedback:view" in page.text) == (["Too fast"], True)
    assert "not being read" in teacher.get("").text
    moodle.capabilities.add("mod/feedback:view")
    refresh(teacher)
    assert "not being read" not in teacher.get("").text


def test_without_the_model_the_answers_can_be_read_and_are_sorted_later(
    course, add_survey, keyword_engine, launch, monkeypatch
):
    def offline(*arguments, **more):
        raise UserError("The model could not be downloaded.")

    add_survey("Too fast")
    monkeypatch.setattr("engines.comments.engine.triage", offline)
    teacher = launch(course.teacher)
    run_jobs(allow_failure=True)
    assert "could not be downloaded" in teacher.get("comments/1").text
    assert "not been checked for abuse" in item(teacher.get("comments/1/answers"), "Too fast").text_content()
    monkeypatch.setattr("engines.comments.engine.triage", triage_by_keyword)
    refresh(teacher)
    assert listed(teacher.get("comments/1")) == ["Too fast"]


def label_junk():
    for place, answer in enumerate(db.scalars(select(SurveyAnswer)).all()):
        answer.corrections = {"junk": place % 2 == 0}
    db.commit()


def test_a_published_method_needs_labels_and_gives_way_when_they_go(add_survey, enter, monkeypatch):
    def triage(survey, method="auto", *arguments, **more):
        if method != "auto" and len(survey.comments) < 20:
            raise TooFewLabels(method, 10, 2, "labels")
        used.append(method)
        return triage_by_keyword(survey)

    survey, used = add_survey(*map(str, range(20))), []
    teacher = enter()
    monkeypatch.setattr("engines.comments.engine.triage", triage)
    refused = teacher.post("comments/1/method", method="bert-gcn")
    assert "needs at least 10 answers that you marked as “Junk”" in refused.text
    label_junk()
    teacher.post("comments/1/method", method="bert-gcn")
    run_jobs()
    del survey.responses[4:]
    refresh(teacher)
    assert used == ["bert-gcn", "auto"]
    assert "Until then, auto is used." in teacher.get("comments/1").text


def test_enough_labels_bring_one_comparison_whose_verdict_is_then_used(add_survey, enter, monkeypatch):
    verdict, compared, used = Verdict((Trial("bert-gcn", 60, 0.7, 0.8, 0.85, 0.5),)), [], []
    add_survey(*map(str, range(60)))
    teacher = enter()
    monkeypatch.setattr("engines.comments.engine.compare", lambda survey, progress: compared.append(1) or verdict)
    monkeypatch.setattr(
        "engines.comments.engine.triage",
        lambda survey, method, verdict, predictions, progress: used.append(verdict) or triage_by_keyword(survey),
    )
    label_junk()
    refresh(teacher), refresh(teacher)
    assert (compared, used, db.scalar(select(StoredSurvey.verdict))) == ([1], [verdict], verdict)
    assert teacher.get("comments/1/settings").status_code == 200


def test_a_first_pull_that_failed_is_tried_again_by_the_clock(course, add_survey, keyword_engine, moodle, launch):
    add_survey("Help", closes=0, anonymous=False)
    moodle.capabilities.discard("mod/feedback:view")
    launch(course.teacher)
    run_jobs(allow_failure=True)
    moodle.capabilities.add("mod/feedback:view")
    tick_after(minutes=61)
    assert to_be_mailed() == ["Mid-term: an answer looks urgent, and nobody has handled it."]


def test_a_click_is_kept_when_its_answer_is_regrouped_just_before(add_survey, enter):
    add_survey("Nice", "nice")
    enter()
    clicked, other = db.scalars(select(SurveyAnswer).order_by(SurveyAnswer.representative != SurveyAnswer.id)).all()
    db.execute(update(SurveyAnswer.__table__).values(lead=other.id))
    marks.lock_answer(clicked)
    for name in ("urgent", "handled"):
        marks.mark(VisibleSurvey(db.get(StoredSurvey, 1), staff_of(1)[0]), clicked, name, True)
    assert db.execute(select(SurveyAnswer.urgent, SurveyAnswer.handled)).all() == [(True, True)] * 2
    assert clicked.corrections == {"urgent": True}
