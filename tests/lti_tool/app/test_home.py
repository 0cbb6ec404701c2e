from datetime import timedelta

from sqlalchemy import update

from lti_tool.core.database import db, now
from lti_tool.jobs.models import Job
from sample_lms.school.peer_work import Phase
from support.installation import run_jobs
from support.sample_lms import document
from support.surveys import add_survey, keyword_engine  # noqa: F401


def agenda(visitor):
    """Each line's heading and address, by its text, in the page's order."""
    home = f"/courses/{visitor.course_id}/"
    return {
        link.findtext("strong"): (group.findtext("h2"), link.get("href").removeprefix(home))
        for group in document(visitor.get()).find_class("agenda")
        for link in group.iter("a")
    }


def badges(visitor):
    tiles = document(visitor.get()).find_class("feature")
    return {tile.xpath("string(.//h2)"): tile.xpath("string(.//*[contains(@class, 'badge')])") for tile in tiles}


def test_what_is_most_pressing_comes_first_and_leads_to_its_page(keyword_engine, add_survey, launch, course):  # noqa: F811
    add_survey("Help me", "Too fast")
    teacher = launch(course.teacher)
    run_jobs()
    lines = agenda(teacher)
    assert list(lines.items())[:2] == [
        ("1 urgent answer to read", ("Now", "comments/1")),
        ("2 submissions for you to look at", ("Soon", "grades/2?show=waiting")),
    ]
    assert list(lines.items())[-1] == ("Choose the quizzes for practice", ("When you have time", "practice/quizzes"))
    assert teacher.get().text.count("looks urgent") == 1
    assert {teacher.get(path).status_code for _, path in lines.values()} == {200}
    assert (badges(teacher)["Concept map"], badges(teacher)["Comments"]) == ("Nothing to do", "1 to do")


def test_only_those_who_may_publish_are_asked_to(launch, course, essay, rubric):
    essay.submissions = [each for each in essay.submissions if sum(bool(review.scores) for review in each.reviews) > 2]
    assert rubric.phase == Phase.ASSESSMENT
    teacher, assistant = launch(course.teacher), launch(course.assistant)
    run_jobs()
    assert agenda(teacher)["Check and publish the grades"] == ("Soon", "grades/2")
    assert not {"Check and publish the grades", "Choose the quizzes for practice"} & set(agenda(assistant))


def test_one_cause_of_failure_is_one_line_and_trying_again_clears_it(launch, course, moodle):
    teacher, tokens = launch(course.teacher), dict(moodle.tokens)
    run_jobs()
    launch(course.teacher)
    teacher.post("comments/pull")
    moodle.tokens.clear()
    run_jobs(allow_failure=True)
    assert next(iter(agenda(teacher).items())) == ("2 features could not be brought up to date", ("Now", "grades/"))
    assert badges(teacher)["Peer grades"] == "Failed"

    moodle.tokens.update(tokens)
    teacher.post("grades/pull")
    run_jobs()
    assert next(iter(agenda(teacher))) == "Reading the surveys failed"


def test_a_job_that_no_worker_takes_is_reported(launch, course):
    teacher, student = launch(course.teacher), launch(course.students[0])
    assert "Nothing to do" not in badges(teacher).values()
    assert "worker" not in teacher.get("progress/practice").json["remark"]
    db.execute(update(Job).values(not_before=now() - timedelta(minutes=7)))
    db.commit()
    assert "Nothing has happened for 7 minutes" in teacher.get("progress/practice").json["remark"]
    assert "longer than usual" in student.get("practice/mine").text


def test_the_tools_own_address_says_where_to_open_it(app):
    reply = app.test_client().get("/")
    assert (reply.status_code, document(reply).findtext(".//h1")) == (200, "CourseLens is running")
