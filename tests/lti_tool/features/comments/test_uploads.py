import io

import pytest
from sqlalchemy import select

from lti_tool.core.database import db
from lti_tool.features.comments.models import StoredSurvey, SurveyAnswer
from support.installation import run_jobs
from support.surveys import listed, press, refresh, triage_by_keyword


def upload(visitor, content, path="comments/uploads", name="Spring.csv"):
    response = visitor.post(path, file=(io.BytesIO(content.encode()), name))
    run_jobs()
    return response


def test_an_upload_is_sorted_keeps_no_identifier_and_outlives_pulls(enter):
    teacher = enter()
    rows = "id,respondent,target,text\nrow-one,ada@example.edu,Pace,Too fast\nrow-two,ada@example.edu,Pace,Nice\n"
    assert "Read 2 answers." in upload(teacher, rows).text
    refresh(teacher)
    assert listed(teacher.get("comments/1/answers")) == ["Too fast", "Nice"]
    stored = repr([db.execute(select(table.__table__)).all() for table in (SurveyAnswer, StoredSurvey)])
    assert ("Spring" in stored, "ada@" in stored, "row-one" in stored) == (True, False, False)


def test_a_newer_file_keeps_the_marks_and_a_correction_beats_its_labels(enter):
    teacher = enter()
    upload(teacher, "text,urgent\nToo fast,\nDropped,\nCalm,1\n")
    assert listed(teacher.get("comments/1")) == ["Calm", "Too fast"]
    press(teacher, "Too fast", "handled"), press(teacher, "Calm", "urgent")
    upload(teacher, "text,urgent\nToo long,\nCalm,1\nToo fast,\n", "comments/1/file")
    assert listed(teacher.get("comments/1")) == ["Too long"]
    assert sorted(db.scalars(select(SurveyAnswer.text))) == ["Calm", "Too fast", "Too long"]


@pytest.mark.parametrize("content", ["", "text\n", "text,id\n ,1\n"])
def test_a_file_with_no_answers_is_refused_and_replaces_nothing(enter, content):
    teacher = enter()
    upload(teacher, "text\nKept\n")
    for path in ("comments/uploads", "comments/1/file"):
        refused = upload(teacher, content, path, "empty.csv")
        assert (refused.status_code, "empty.csv" in refused.text) == (400, True)
    assert (db.scalars(select(SurveyAnswer.text)).all(), len(db.scalars(select(StoredSurvey)).all())) == (["Kept"], 1)


def test_only_an_upload_can_be_deleted(add_survey, enter):
    add_survey("From the course")
    teacher = enter()
    upload(teacher, "text\nUploaded\n")
    assert [teacher.post(f"comments/{number}/delete").status_code for number in (1, 2)] == [404, 200]
    assert db.scalars(select(SurveyAnswer.text)).all() == ["From the course"]


def test_a_correction_beats_a_newer_files_labels_on_the_repeats_too(enter):
    teacher = enter()
    upload(teacher, "text,complaint\n" + "Calm,1\n" * 3)
    press(teacher, "Calm", "complaint")
    upload(teacher, "text,complaint\n" + "Calm,1\n" * 4, "comments/1/file")
    assert db.scalars(select(SurveyAnswer.corrections).where(SurveyAnswer.corrections.is_not(None))).all() == [
        {"complaint": False}
    ]
    assert db.scalars(select(SurveyAnswer.complaint)).all() == [False] * 4


def test_an_upload_that_follows_one_deleted_during_its_sorting_is_sorted(enter, monkeypatch):
    def interrupted(survey, *arguments, **more):
        monkeypatch.setattr("engines.comments.engine.triage", triage_by_keyword)
        teacher.post("comments/1/delete")
        teacher.post("comments/uploads", file=(io.BytesIO(b"text\nToo fast\n"), "Right.csv"))
        return triage_by_keyword(survey)

    teacher = enter()
    monkeypatch.setattr("engines.comments.engine.triage", interrupted)
    upload(teacher, "text\nThe wrong file\n")
    assert db.execute(select(SurveyAnswer.text, SurveyAnswer.complaint)).all() == [("Too fast", True)]
    assert teacher.post("comments/1/delete").status_code == 404
