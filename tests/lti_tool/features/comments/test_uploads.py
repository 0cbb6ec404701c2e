import pytest
from sqlalchemy import event, select, update

from lti_tool.core.database import db, engine, now
from lti_tool.features.comments import jobs, uploads
from lti_tool.features.comments.models import IS_PRESENT, StoredSurvey, SurveyAnswer
from support.installation import on_both_databases, run_jobs
from support.sample_lms import document
from support.surveys import listed, press, preview, refresh, send_survey, triage_by_keyword, undo


def upload(visitor, content, path="comments/uploads", name="Spring.csv"):
    response = send_survey(visitor, content, path, name)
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
    assert sorted(listed(teacher.get("comments/1/answers"))) == ["Calm", "Too fast", "Too long"]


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
    run_jobs()
    assert db.scalars(select(SurveyAnswer.text)).all() == ["From the course"]


def test_a_correction_beats_a_newer_files_labels_on_the_repeats_too(enter):
    teacher = enter()
    upload(teacher, "text,complaint\n" + "Calm,1\n" * 3)
    press(teacher, "Calm", "complaint")
    upload(teacher, "text,complaint\n" + "Calm,1\n" * 4, "comments/1/file")
    answers = db.scalars(select(SurveyAnswer).join(StoredSurvey).where(IS_PRESENT)).all()
    assert [each.corrections for each in answers if each.corrections] == [{"complaint": False}]
    assert [each.complaint for each in answers] == [False] * 4


def test_an_upload_that_follows_one_deleted_during_its_sorting_is_sorted(enter, monkeypatch):
    def interrupted(survey, *arguments, **more):
        monkeypatch.setattr("engines.comments.engine.triage", triage_by_keyword)
        teacher.post("comments/1/delete")
        send_survey(teacher, b"text\nToo fast\n", "comments/uploads", "Right.csv")
        return triage_by_keyword(survey)

    teacher = enter()
    monkeypatch.setattr("engines.comments.engine.triage", interrupted)
    upload(teacher, "text\nThe wrong file\n")
    assert db.execute(select(SurveyAnswer.text, SurveyAnswer.complaint)).all() == [("Too fast", True)]
    assert teacher.post("comments/1/delete").status_code == 404


@on_both_databases
@pytest.mark.parametrize("remedy", ["undo", "the right file"])
def test_the_wrong_file_loses_no_answer_and_no_mark(enter, remedy):
    teacher, right = enter(), "text\nToo fast\nCalm\n"
    upload(teacher, right)
    press(teacher, "Too fast", "handled"), press(teacher, "Calm", "urgent")
    replaced = upload(teacher, "text\nHelp, wrong\n", "comments/1/file")
    assert listed(teacher.get("comments/1/answers")) == ["Help, wrong"]
    assert "Go back to it" in teacher.get("comments/1/settings").text
    undo(teacher, replaced) if remedy == "undo" else upload(teacher, right, "comments/1/file")
    run_jobs()
    assert listed(teacher.get("comments/1")) == ["Calm"]
    assert listed(teacher.get("comments/1/answers", show="handled")) == ["Too fast"]
    assert teacher.get("comments/").text.count(">Spring<") == 1


def test_earlier_files_can_be_deleted_and_go_with_the_upload(enter):
    teacher = enter()
    upload(teacher, "text\nFirst\n"), upload(teacher, "text\nSecond\n", "comments/1/file")
    assert "nothing was deleted" in teacher.post("comments/1/delete").text
    teacher.post("comments/2/delete", only="earlier")
    upload(teacher, "text\nThird\n", "comments/1/file")
    assert sorted(db.scalars(select(SurveyAnswer.text))) == ["Second", "Third"]
    teacher.post("comments/3/delete")
    run_jobs()
    assert db.scalar(select(StoredSurvey)) is None


def test_storing_sorting_and_deleting_each_write_a_part_at_a_time(enter, monkeypatch):
    def count(connection, cursor, statement, *details):
        if "comments_answers" in statement and not statement.startswith("SELECT"):
            written[-1] += cursor.rowcount

    teacher, written = enter(), [0]
    monkeypatch.setattr("lti_tool.features.comments.storage.ROWS_AT_ONCE", 10)
    event.listen(engine(), "after_cursor_execute", count)
    event.listen(engine(), "commit", lambda connection: written.append(0))
    upload(teacher, "text\n" + "".join(f"Too fast {number}\n" for number in range(35)))
    teacher.post("comments/1/delete")
    run_jobs()
    assert (max(written), sum(written)) == (10, 3 * 35)


def test_a_half_stored_file_is_never_seen_and_is_cleared_away(enter, monkeypatch):
    def crash_at_the_second_part(rows):
        if db.scalar(select(SurveyAnswer).filter_by(survey_id=2)):
            raise OSError
        insert_rows(rows)

    teacher, insert_rows = enter(), uploads.insert_rows
    upload(teacher, "text\nKept\n")
    monkeypatch.setattr("lti_tool.features.comments.storage.ROWS_AT_ONCE", 1)
    monkeypatch.setattr(uploads, "insert_rows", crash_at_the_second_part)
    with pytest.raises(OSError):
        upload(teacher, "text\nOne\nTwo\n", "comments/1/file")
    assert (listed(teacher.get("comments/1/answers")), teacher.get("comments/2").status_code) == (["Kept"], 404)
    assert "1 answer in 1 survey" in teacher.get("").text
    db.execute(update(StoredSurvey).filter_by(id=2).values(delete_at=now()))
    jobs.schedule()
    run_jobs()
    assert db.scalars(select(SurveyAnswer.text)).all() == ["Kept"]


def test_a_click_made_while_a_newer_file_is_stored_is_kept(enter, monkeypatch):
    def interrupted(*arguments):
        monkeypatch.setattr(uploads, "lock_unchanged", lock_unchanged)
        db.execute(update(SurveyAnswer).filter_by(survey_id=1).values(handled=True))
        uploads.lock(1)
        db.commit()
        return lock_unchanged(*arguments)

    teacher, lock_unchanged = enter(), uploads.lock_unchanged
    upload(teacher, "text\nToo fast\n")
    monkeypatch.setattr(uploads, "lock_unchanged", interrupted)
    upload(teacher, "text\nToo fast\nToo long\n", "comments/1/file")
    assert listed(teacher.get("comments/1")) == ["Too long"]


FORM = "Sent,Who,Most useful,One wish?\n" + "".join(
    f"2026-05-04 09:0{n},{who},{('Slides', 'Labs')[n % 2]},Café {n} closes before our break\n"
    for n, who in enumerate(["Noor Dijk", "Jo Okafor", "Mia Roth", "Can Kaya"])
)


def test_nothing_is_stored_until_the_reading_that_was_shown_is_confirmed(enter):
    teacher = enter()
    page = preview(teacher, FORM)
    assert ("Café 0 closes" in page.text, "It holds names." in page.text, "Okafor" in page.text) == (True, True, False)
    shown = {"shown": document(page).xpath("//input[@name='shown']/@value")[0], "confirm": "yes"}
    assert "8 answers" in preview(teacher, FORM, **shown, **{"column-C": "text"}).text
    assert "Check how" in preview(teacher, FORM.replace("break", "lunch"), **shown).text
    assert db.scalar(select(StoredSurvey)) is None
    assert "Read 4 answers." in preview(teacher, FORM, **shown).text


def test_the_teacher_may_change_the_columns_and_the_encoding_but_keep_no_names(enter):
    teacher = enter()
    assert "never keeps" in send_survey(teacher, FORM, **{"column-B": "text"}).text
    send_survey(teacher, FORM.encode("mac-roman"), encoding="mac-roman", **{"column-C": "text"})
    assert {"Labs", "Café 1 closes before our break"} < set(db.scalars(select(SurveyAnswer.text)))


def test_an_unclear_column_is_put_to_the_teacher(enter):
    teacher, unclear = enter(), FORM.replace("Who", "Feedback")
    assert "could hold names or short answers" in send_survey(teacher, unclear).text
    assert "Read 4 answers." in send_survey(teacher, unclear, **{"column-B": "skip"}).text
