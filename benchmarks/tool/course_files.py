"""The toured course as files, for the uploads and the commands."""

from collections.abc import Sequence
from pathlib import Path

from sqlalchemy import select

from benchmarks.tool.tour import Tour
from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.core.spreadsheets import write_table
from lti_tool.features.concepts.models import CourseDocument
from lti_tool.features.practice.models import Attempt, Question
from sample_lms.school.peer_work import PeerAssignment
from sample_lms.school.surveys import Survey
from sample_lms.synthetic.question_export import sample_export


def write_course_files(tour: Tour, folder: Path) -> None:
    def save(name: str, headings: str, rows: Sequence[tuple[object, ...]]) -> None:
        write_table(folder / name, dict(zip(headings.split(), map(list, zip(*rows, strict=True)), strict=True)))

    course, users = tour.school.courses[0], tour.school.users
    reviews = [
        (each.title, users[work.author_id].username, users[review.reviewer_id].username, percent, 100, review.comment)
        for each in course.all(PeerAssignment)
        for work in each.submissions
        for review in work.reviews
        if (percent := each.percent(review)) is not None
    ]
    headings = "assignment submission grader score max_score comment"
    save("reviews.csv", headings, reviews)
    save("one-activity.csv", headings, [each for each in reviews if each[0] == reviews[0][0]])

    attempts = db.execute(select(Person.lms_id, Attempt.tries).join(Person))
    save("attempts.csv", "student problem time score", [(who, *one[:3]) for who, tries in attempts for one in tries])
    problems = {each.key: each.problem.text for each in db.scalars(select(Question))}
    save("problems.csv", "problem text", list(problems.items()))
    (folder / "questions.xml").write_bytes(sample_export())

    readings = select(CourseDocument.id, CourseDocument.position, CourseDocument.text)
    readings = readings.where(CourseDocument.characters > 0)
    save("documents.csv", "document position text", list(map(tuple, db.execute(readings))))

    survey = max(course.all(Survey), key=lambda each: len(each.responses))
    save("comments.csv", "text", [(text,) for each in survey.responses for text in each.answers.values()])
