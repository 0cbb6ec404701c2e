import io
import json
from dataclasses import replace
from datetime import timedelta

import docx
import pytest

from engines.comments.records import Quote
from lti_tool.core.database import db
from lti_tool.features.comments.report.models import ApprovedQuote
from sample_lms.school.records import ASSISTANT, TEACHER, GroupMode
from sample_lms.synthetic.course import add_course
from support.installation import run_jobs
from support.sample_lms import document, text_of
from support.surveys import add_rating, press, refresh, respond, send_survey, share, triage_by_keyword, undo

REPORT = "comments/1/report"
PLAIN = ["Lectures are too fast", "Labs go too fast"]


@pytest.fixture(autouse=True)
def every_answer_is_a_candidate(keyword_engine, monkeypatch):
    def triage(survey, *arguments, **options):
        found = triage_by_keyword(survey)
        results = [
            replace(each, names_person="Zed" in said.text)
            for each, said in zip(found.results, survey.comments, strict=True)
        ]
        quotes = [Quote(row, 0, len(each.text)) for row, each in enumerate(survey.comments) if "fast" in each.text]
        return replace(found, results=results, quotes={"pace.criticism": quotes})

    monkeypatch.setattr("engines.comments.engine.triage", triage)


@pytest.fixture
def survey(school, course, add_survey):
    survey = add_rating(school, add_survey())
    unsafe = ["Too fast, help", "A fast idiot", "Zed is fast", "So fast: me@example.org"]
    unsafe.append(f"{course.teacher.name.split()[-1].lower()} is fast")
    respond(school, survey, *((text, "", "Good") for text in PLAIN + unsafe), ("", "", "Poor"))
    return survey


def quote_forms(visitor, path=REPORT):
    forms = document(visitor.get(path)).xpath("//form[blockquote]")
    return {form.findtext("blockquote").strip("“”"): form for form in forms}


def approve(visitor, text, path=REPORT):
    form = quote_forms(visitor, path)[text]
    return visitor.post(form.action, span=form.fields["span"], approved="yes")


def sent(visitor, path=REPORT):
    return " ".join(docx.Document(io.BytesIO(visitor.get(f"{path}.docx").data)).element.xpath("//w:t/text()"))


def test_the_report_gives_the_rate_the_ratings_and_the_topics(survey, enter):
    teacher = enter()
    for said in (text_of(teacher.get(REPORT)), sent(teacher)):
        assert "8 of the 12 students in the course responded, a response rate of 67%." in said
        assert "Average 2.8 on a scale of 1 to 3, from 8 answers." in said
        assert "Most often raised for change: The pace is too fast (7)." in said


def test_there_is_no_rate_unless_the_number_invited_is_known(survey, enter):
    survey.restriction = {"op": "&", "c": [{"type": "group", "id": 1}], "showc": [True]}
    teacher = enter()
    assert "There were 8 responses." in sent(teacher)
    assert "from 8 to" in text_of(teacher.post(f"{REPORT}/options", invited="7"))
    teacher.post(f"{REPORT}/options", invited="10")
    assert "8 of the 10 students invited" in sent(teacher)


def test_nothing_is_shown_for_fewer_than_five_responses(survey, enter):
    del survey.responses[4:]
    teacher = enter()
    for response in (teacher.get(REPORT), teacher.get(f"{REPORT}.xlsx")):
        assert "needs at least 5 responses" in text_of(response)
        assert "Pace" not in response.text


def test_only_safe_quotes_are_offered_and_only_approved_ones_are_sent(survey, enter):
    teacher = enter()
    assert sorted(quote_forms(teacher)) == sorted(PLAIN)
    approve(teacher, PLAIN[0])
    approve(teacher, PLAIN[0])
    refresh(teacher)
    assert [text in sent(teacher) for text in PLAIN] == [True, False]
    form = quote_forms(teacher)[PLAIN[1]]
    assert "no longer offered" in text_of(teacher.post(form.action, span="0-4", approved="yes"))


@pytest.mark.parametrize("label", ["urgent", "abusive"])
def test_an_approved_quote_drops_out_once_it_is_flagged(survey, enter, label):
    teacher = enter()
    approve(teacher, PLAIN[0])
    press(teacher, PLAIN[0], label)
    assert PLAIN[0] not in sent(teacher) + text_of(teacher.get(REPORT))


def test_a_quote_goes_with_its_answer_and_is_exported_and_erased_with_its_author(
    course, survey, enter, command, tmp_path
):
    survey.anonymous = False
    for response in survey.responses:
        response.anonymous = False
    teacher = enter()
    for text in PLAIN:
        approve(teacher, text)
    command("privacy", "export", 1, course.students[0].id, "-o", tmp_path / "own.json")
    assert "comments_approved_quotes" in json.dumps(json.loads((tmp_path / "own.json").read_text()))
    del survey.responses[1]
    command("privacy", "erase", 1, course.students[0].id, "--yes")
    run_jobs()
    assert db.query(ApprovedQuote).count() == 0
    assert not any(text in sent(teacher) for text in PLAIN)


def test_a_question_can_be_left_out_and_the_report_says_so(survey, enter):
    teacher = enter()
    (action,) = document(teacher.get(REPORT)).xpath("//button/@formaction")
    response = teacher.post(action)
    assert "How was it" not in sent(teacher)
    assert "left 1 question out" in sent(teacher)
    undo(teacher, response)
    assert "How was it" in sent(teacher)


def test_staff_of_some_groups_get_no_report_and_other_readers_change_nothing(course, survey, enter):
    teacher, assistant = (
        enter(),
        enter(next(each.user for each in course.enrolments.values() if each.role == ASSISTANT)),
    )
    assert assistant.get(REPORT).status_code == 404
    share(teacher)
    assert "Average 2.8" in text_of(assistant.get(REPORT))
    assert PLAIN[0] not in assistant.get(REPORT).text
    for path in ("options", "replies", "questions/x", "quotes/x/y"):
        assert assistant.post(f"{REPORT}/{path}").status_code == 403
    survey.anonymous, survey.group_mode = False, GroupMode.SEPARATE
    refresh(teacher)
    assert [assistant.get(REPORT + suffix).status_code for suffix in ("", ".docx", ".xlsx")] == [403] * 3


def test_an_earlier_survey_with_the_same_question_is_compared_unless_the_teacher_says_no(
    school, survey, add_survey, enter
):
    respond(school, add_rating(school, add_survey()), *[("", "", "Poor")] * 8)
    teacher = enter()
    assert "2.8 (from 8) 1.0 (from 8) ▼ Lower" in sent(teacher, "comments/2/report")
    assert "Since" not in sent(teacher)
    teacher.post("comments/2/report/options", earlier="0")
    assert "Since" not in sent(teacher, "comments/2/report")


def test_the_original_courses_survey_is_compared_only_while_the_reader_may_read_it(
    school, course, survey, enter, launch, clock
):
    copy = add_course(school, 12, parts=())
    copy.copied_from, copy.title = [course.id], "The copy"
    copy.activities.append(replace(survey, id=school.new_id(), module_id=school.new_id()))
    enter()
    successor, path = launch(copy.teacher), "comments/2/report"
    run_jobs()
    assert "Choose one of the surveys" in text_of(successor.post(f"{path}/options", earlier="1"))
    assert "Since" not in sent(successor, path)

    course.enrol(copy.teacher, TEACHER)
    launch(copy.teacher, course)
    successor.post(f"{path}/options", earlier="1")
    assert f"Since “Mid-term, {course.title}”, no difference is large enough" in sent(successor, path)

    del course.enrolments[copy.teacher.id]
    assert course.title not in sent(successor, path)
    clock.offset = timedelta(minutes=4)
    assert course.title not in successor.get(path).text


def test_students_see_only_the_replies_that_were_released(course, survey, enter):
    teacher, student = enter(), enter(course.students[0])
    teacher.post(f"{REPORT}/replies", **{"said-0": "Too fast", "did-0": "<b>Slower</b>"})
    assert "<b>Slower</b>" in sent(teacher)
    assert "You said" not in student.get().text
    assert "Slower" not in student.get("comments/mine").text
    teacher.post(f"{REPORT}/replies", **{"said-0": "Too fast", "did-0": "<b>Slower</b>"}, release="yes")
    teacher.post(f"{REPORT}/replies", **{"said-0": "Too fast", "did-0": "Not final"})
    assert "You said, we did" in student.get().text
    assert "<b>Slower</b>" in text_of(student.get("comments/mine"))
    assert [student.get(path).status_code for path in (REPORT, "comments/replies")] == [403, 403]
    withdrawn = teacher.post("comments/replies/1/withdraw")
    assert "Slower" not in student.get("comments/mine").text
    undo(teacher, withdrawn)
    assert "Slower" in student.get("comments/mine").text


def test_replies_are_lost_neither_to_a_stale_page_nor_to_a_slip(survey, enter):
    teacher = enter()
    (stale,) = document(teacher.get(REPORT)).xpath("//form[.//textarea]/input[@name='seen']/@value")
    teacher.post(f"{REPORT}/replies", **{"said-0": "First", "did-0": "Done"})
    assert "changed in the meantime" in text_of(teacher.post(f"{REPORT}/replies", seen=stale, **{"said-0": "Other"}))
    undo(teacher, teacher.post(f"{REPORT}/replies", **{"said-0": "", "did-0": ""}))
    assert "First Done" in sent(teacher)


def test_an_upload_keeps_its_report_across_files_and_its_replies_outlive_it(enter):
    teacher, rows = enter(), [f"4,The talk in week {week} was too fast" for week in range(6)]
    send_survey(teacher, "\n".join(["How was it?,One wish?", *rows[:5]]))
    run_jobs()
    approve(teacher, "The talk in week 0 was too fast")
    teacher.post(f"{REPORT}/options", invited="12")
    teacher.post(f"{REPORT}/replies", **{"said-0": "Too fast", "did-0": "Slower"})
    send_survey(teacher, "\n".join(["How was it?,One wish?", *rows]), "comments/1/file")
    run_jobs()
    assert all(each in sent(teacher) for each in ("6 of the 12", "week 0", "Slower", "Average 4.0, from 6"))
    teacher.post("comments/2/delete")
    run_jobs()
    assert "You said, we did" in text_of(teacher.get("comments/"))
    assert "Slower" in text_of(teacher.get("comments/replies"))


def test_an_upload_with_only_ratings_opens_at_its_report(enter):
    response = send_survey(enter(), "The notes were clear\n" + "Agree\nAgree\nDisagree\n" * 2)
    assert "67% chose “Agree” (4 of 6)." in text_of(response)
