from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.comments.models import SurveyAnswer
from sample_lms.school.records import GroupMode
from sample_lms.synthetic.course import add_course
from support.installation import run_jobs
from support.sample_canvas import consent
from support.surveys import FAST, listed, refresh, send_survey, share

PAGES = ("", "/suggestions", "/answers", "/answers.csv", "/settings")


def statuses(visitor):
    key = db.scalar(select(SurveyAnswer.id))
    opened = [visitor.get(f"comments/1{path}") for path in PAGES]
    return {each.status_code for each in (*opened, visitor.post(f"comments/1/answers/{key}", set="handled=yes"))}


def take_away(moodle, visitor, capability):
    moodle.role_capabilities["assistant"].remove(capability)
    visitor.post("comments/pull")


def test_students_and_staff_who_cannot_read_responses_are_refused(course, add_survey, enter, moodle):
    add_survey("Help")
    student, assistant = enter(course.students[0]), enter(course.assistant)
    share(enter())
    assert statuses(student) | {student.get("comments/").status_code} == {403}
    assert "looks urgent" in assistant.get("").text
    take_away(moodle, assistant, "mod/feedback:viewreports")
    assert statuses(assistant) == {403}
    assert "looks urgent" not in assistant.get("").text


def test_another_course_does_not_find_the_survey(school, add_survey, enter):
    add_survey("Help")
    enter()
    assert statuses(enter(add_course(school, 12, parts=()).teacher)) == {404}


def test_a_hidden_survey_needs_the_right_to_see_hidden_activities(course, add_survey, enter, moodle):
    add_survey("Fine", visible=False)
    assistant = enter(course.assistant)
    share(enter())
    assert "Mid-term" in assistant.get("comments/").text
    take_away(moodle, assistant, "moodle/course:viewhiddenactivities")
    assert statuses(assistant) == {404}


def test_an_anonymous_survey_with_groups_is_closed_to_staff_of_one_group(course, add_survey, enter):
    add_survey("Help", group_mode=GroupMode.SEPARATE)
    teacher, assistant = enter(), enter(course.assistant)
    share(teacher)
    assert statuses(assistant) == {404}
    assert "Mid-term" not in assistant.get("").text + assistant.get("comments/").text
    assert "Mid-term: an answer looks urgent" in teacher.get("").text


def test_staff_of_one_group_learn_nothing_of_the_other_groups_named_answers(course, add_survey, enter):
    # Students alternate between the two groups, and the assistant has the first.
    add_survey("Too fast", "Too fast", "Fine", "Help, it is fast", anonymous=False, group_mode=GroupMode.SEPARATE)
    teacher, assistant = enter(), enter(course.assistant)
    share(teacher)
    assert listed(assistant.get("comments/1")) == ["Too fast"]
    assert listed(assistant.get("comments/1/answers", theme=FAST, q="f")) == ["Too fast", "Fine"]
    seen = assistant.get("").text + "".join(assistant.get(f"comments/1{path}").text for path in PAGES)
    assert [
        each
        for each in ("Help,", "pace.fast", "The pace", "See all", "looks urgent", course.students[1].name)
        if each in seen
    ] == []
    theirs = db.scalar(select(SurveyAnswer.id).where(SurveyAnswer.urgent))
    assert assistant.post(f"comments/1/answers/{theirs}", set="handled=yes").status_code == 404
    own = db.scalar(select(SurveyAnswer.id).filter_by(text="Fine"))
    for path in ("method", "topics", f"themes/{FAST}/title", f"themes/{FAST}/merge", f"answers/{own}/themes"):
        assert assistant.post(f"comments/1/{path}", method="auto", name="X", target=FAST).status_code == 403
    assert {assistant.get(f"comments/1/{path}").status_code for path in ("topics", f"answers/{own}/themes")} == {403}
    assert "looks urgent" in teacher.get("").text


def test_an_upload_is_for_its_uploader_and_those_who_see_every_group(course, enter):
    teacher, assistant = enter(), enter(course.assistant)
    for visitor in (teacher, assistant):
        send_survey(visitor, b"text\nFine\n", "comments/uploads", "a.csv")
    assert statuses(assistant) == {404}
    assert [each.get("comments/2").status_code for each in (teacher, assistant)] == [200, 200]


def test_a_survey_that_is_withheld_from_the_tool_is_emptied_and_says_why(add_survey, enter):
    survey = add_survey("Fine")
    teacher = enter()
    survey.withheld = True
    teacher.post("comments/pull")
    enter()
    assert "keeps its responses from CourseLens" in teacher.get("comments/1").text
    assert db.scalar(select(SurveyAnswer)) is None


def test_staff_who_cannot_edit_see_nothing_of_a_moodle_survey_until_it_is_shared(course, add_survey, enter):
    add_survey("Help, the tutor shouts")
    teacher, assistant = enter(), enter(course.assistant)
    address = f"comments/1/readers/{db.scalar(select(Person.id).filter_by(lms_id=str(course.assistant.id)))}"

    def sees_nothing():
        seen = assistant.get("").text + assistant.get("comments/").text
        return statuses(assistant) == {404} and not any(each in seen for each in ("Mid-term", "urgent", "1 answer"))

    assert sees_nothing()
    assert assistant.post(address, shared="yes").status_code == 403
    share(teacher)
    assert listed(assistant.get("comments/1")) == ["Help, the tutor shouts"]
    assert "looks urgent" in assistant.get("").text
    teacher.post(address, shared="no")
    assert sees_nothing()


def test_an_upload_too_must_be_shared_and_stays_so_when_its_file_is_replaced(course, enter, moodle):
    moodle.role_capabilities["assistant"] = {*moodle.role_capabilities["assistant"], "moodle/site:accessallgroups"}
    teacher, assistant = enter(), enter(course.assistant)
    send_survey(teacher, b"text\nFine\n", "comments/uploads", "a.csv")
    assert statuses(assistant) == {404}
    share(teacher)
    send_survey(teacher, b"text\nGood\n", "comments/1/file", "a.csv")
    assert listed(assistant.get("comments/1/answers")) == ["Good"]


def test_nothing_is_read_or_deleted_until_the_administrator_has_confirmed(course, add_survey, moodle, enter, command):
    survey = add_survey("Too fast", anonymous=False, closes=0)
    teacher = enter()
    command("platform", "allow-surveys", 1, "--withdraw")
    survey.responses.clear()
    add_survey("About the teacher")
    refresh(teacher)
    assert db.scalars(select(SurveyAnswer.text)).all() == ["Too fast"]
    assert "courselens platform allow-surveys 1" in teacher.get("comments/").text
    assert "not being read" in teacher.get("").text

    assert command("platform", "allow-surveys", 1).exit_code == 1
    assert "mod/feedback:viewreports" in command("platform", "allow-surveys", 1, "--yes").output
    refresh(teacher)
    assert db.scalars(select(SurveyAnswer.text)).all() == ["About the teacher"]
    assert "not being read" not in teacher.get("").text + teacher.get("comments/").text


def test_canvas_needs_neither_confirmation_nor_sharing(course, add_survey, keyword_engine, canvas, launch):
    add_survey("Fine", anonymous=False)
    consent(launch(course.teacher, lms=canvas))
    assistant = launch(course.assistant, lms=canvas)
    run_jobs()
    assert listed(assistant.get("comments/1/answers")) == ["Fine"]
