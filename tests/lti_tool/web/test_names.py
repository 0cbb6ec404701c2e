import pytest
from flask import g
from sqlalchemy import select

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.core.roster import store_roster
from lti_tool.lms.connect import connect
from lti_tool.privacy import courses, people
from lti_tool.web.names import namesakes
from lti_tool.web.visits import Visit
from support.installation import run_jobs
from support.sample_canvas import consent
from support.sample_lms import document

LISTS = ("grades/2", "grades/2/publish/activity", "grades/reviewers", "practice/students")


def test_a_student_is_found_on_every_list_and_told_from_a_namesake(launch, course):
    first, second, third = course.students[:3]
    first.given_name, first.family_name = second.given_name, second.family_name = "Émile", "Ångström"
    third.given_name, third.family_name = "Ødegård", "<b>Zed</b>"
    teacher = launch(course.teacher)
    run_jobs()

    def names(path, **query):
        cells = document(teacher.get(path, **query)).xpath("//tbody/tr/th/*[not(self::input)][1]")
        return [each.text_content() for each in cells]

    for path in LISTS:
        assert set(names(path, q="ANGSTROM, emile")) == {f"{each.name} ({each.email})" for each in (first, second)}
        assert names(path, q="odeg") == [third.name]
        assert "Clear the search" in teacher.get(path, q="nobody").text
    for path in ("grades/2/grades.csv", "grades/reviewers.csv", "practice/mastery.csv"):
        assert f"{first.name} ({first.email})" in teacher.get(path).text
    for path in ("grades/2", "practice/students"):
        initials = [name[0].translate(str.maketrans("ÉØŁ", "EOL")) for name in names(path)]
        assert initials == sorted(initials)


@pytest.mark.parametrize(("kind", "shown"), [("moodle", "email"), ("canvas", "number")])
def test_namesakes_are_told_apart_by_what_the_lms_shows_the_viewer_and_no_more_is_kept(
    request, app, launch, course, kind, shown
):
    ours, theirs = course.groups[:2]
    first, second, third = trio = course.students[:3]
    for each, group in zip(trio, (ours, theirs, theirs), strict=True):
        each.given_name, each.family_name, course.enrolments[each.id].groups = "Wei", "Li", [group]
    ours.name, course.enrolments[course.assistant.id].groups = "Lab A", [ours]
    site = request.getfixturevalue(kind)
    teacher = launch(course.teacher, lms=site)
    if kind == "canvas":
        consent(teacher)
    launch(course.assistant, lms=site)

    def pull():
        stored = db.get(Course, teacher.course_id)
        store_roster(stored, connect(stored).roster())
        db.commit()
        return stored

    def labels(viewer):
        with app.test_request_context():
            ids = dict(db.execute(select(Person.lms_id, Person.id)).all())
            g.visit = db.scalars(select(Visit).filter_by(person_id=ids[str(viewer.id)])).first()
            return [namesakes().get(ids[str(each.id)]) for each in trio]

    def kept():
        holding = Person.identifier.is_not(None) | Person.group_names.is_not(None)
        return set(map(int, db.scalars(select(Person.lms_id).where(holding))))

    pull()
    assert labels(course.teacher) == [getattr(each, shown) for each in trio]
    assert labels(course.assistant) == ["Lab A", *(f"{kind.title()} id {each.id}" for each in (second, third))]
    third.given_name = "Na"
    stored = pull()
    assert kept() == {first.id, second.id}
    (row,) = people.export(stored.platform, str(first.id))[0]["tables"]["people"]
    assert (row["identifier"], row["group_names"]) == (getattr(first, shown), {str(ours.id): "Lab A"})
    people.erase(stored.platform, str(first.id), [])
    assert kept() == {second.id}
    courses._expire(pull(), [])
    assert kept() == set()
