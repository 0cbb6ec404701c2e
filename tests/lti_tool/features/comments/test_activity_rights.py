"""Where the LMS says who may read each survey."""

from lti_tool.core.database import db
from lti_tool.features.comments import jobs
from support.installation import run_jobs

READ = "mod/feedback:viewreports"


def test_a_survey_is_open_to_those_whom_moodle_shows_it_and_to_no_other(with_plugin, course, add_survey, enter):
    survey = add_survey("Help")
    teacher, assistant = enter(), enter(course.assistant)
    assert "Mid-term: an answer looks urgent" in assistant.get("").text
    assert "Sharing" not in teacher.get("comments/1/settings").text

    for user, visitor in ((course.assistant, assistant), (course.teacher, teacher)):
        assert visitor.get("comments/1/answers").status_code == 200
        with_plugin.prohibited.add((survey.module_id, user.id, READ))
        assert visitor.get("comments/1/answers.csv").status_code == 404
        assert visitor.get("comments/1/answers").status_code == 404
        assert "Mid-term" not in visitor.get("").text + visitor.get("comments/").text


def test_it_stays_closed_when_the_survey_is_deleted_or_the_plugin_goes(with_plugin, course, add_survey, enter, launch):
    survey = add_survey("Help")
    with_plugin.prohibited.add((survey.module_id, course.teacher.id, READ))
    enter()
    course.remove(survey)
    assert launch(course.teacher).get("comments/1").status_code == 404
    with_plugin.has_plugin = False
    teacher = enter()
    assert teacher.get("comments/1").status_code == 404
    assert "Surveys are not being read" in teacher.get("comments/").text


def test_staff_who_are_away_are_told_of_an_urgent_answer_in_a_new_survey(with_plugin, course, add_survey, enter):
    assistant = enter(course.assistant)
    add_survey("Help")
    jobs.pull.enqueue(assistant.course_id)
    db.commit()
    run_jobs()
    assert "Mid-term: an answer looks urgent" in assistant.get("").text
