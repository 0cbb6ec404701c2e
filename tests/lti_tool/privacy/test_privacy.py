import json
from datetime import timedelta
from pathlib import Path

import pytest
from sqlalchemy import func, select, update

from lti_tool.app.features import FEATURES
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import Base, db, engine, now
from lti_tool.core.notices import Notice
from lti_tool.features.grades.models import Delivery, Grading, Publication
from lti_tool.privacy.courses import expire_due
from lti_tool.privacy.ownership import owned_rows
from sample_lms.synthetic.course import add_course
from support.grading import Desk
from support.installation import on_both_databases, run_jobs
from support.sample_lms import peer_assignment, text_of

NOT_OF_A_COURSE = ("platforms", "installation", "erased_people", "tool_keys", "vector_erasures")


@pytest.fixture
def desk(launch, course, essay):
    desk = Desk(launch(course.teacher), essay)
    limits = {"teacher_grades": 1, "hold_wider_than": 100, "hold_moved_beyond": 100}
    desk.visitor.post("grades/settings/automatic", automatic="on", **limits)
    run_jobs()
    return desk


@pytest.fixture
def command(command):
    """With the jobs that it asks for."""

    def run(*words):
        result = command(*words)
        run_jobs()
        return result.output

    return run


def everything():
    db.remove()
    return repr([db.execute(select(table)).all() for table in Base.metadata.sorted_tables])


def filled_tables(course_id):
    db.remove()
    owned = owned_rows(Course, course_id)
    return {table.name for table, rows in owned if db.scalar(select(func.count()).select_from(table).where(rows))}


def test_every_table_is_deleted_with_its_course(installation):
    owned = {table.name for table, _ in owned_rows(Course, 1)}
    others = {name for name in Base.metadata.tables if name not in owned and not name.startswith("lti_")}
    assert others <= set(NOT_OF_A_COURSE)


def test_an_export_has_the_persons_data_and_names_nobody_else(desk, course, command, tmp_path):
    student = course.students[0]
    command("privacy", "export", 1, student.id, "-o", tmp_path / "data.json")
    text = (tmp_path / "data.json").read_text()
    (tables,) = (each["tables"] for each in json.loads(text))

    assert tables["people"][0]["name"] == student.name
    assert tables["grades_deliveries"][0]["value"] == pytest.approx(desk.overrides()[student.id] / 0.8)
    assert tables["grades_reviews"] and len(tables["grades_outlines"]) == len(tables["grades_entries"])
    assert not any(other.name in text for other in course.students[1:])


@on_both_databases
def test_erasure_changes_no_published_grade_and_outlasts_a_pull(desk, course, command, launch):
    student, published = course.students[0], desk.overrides()
    assert student.name in everything()
    command("privacy", "erase", 1, student.id, "--yes")
    desk.refresh()

    assert student.name not in everything()
    assert student.id not in desk.grades()
    assert desk.overrides() == published
    assert "automatic passback is now off" in text_of(desk.visitor.get(""))
    with pytest.raises(AssertionError, match="Your data was erased"):
        launch(student)

    command("privacy", "readmit", 1, student.id)
    desk.refresh()
    assert student.id in desk.grades()


def test_erasure_names_the_person_first_and_leaves_no_copy_in_sqlites_files(desk, course, command):
    student, database = course.students[0], Path(engine().url.database)
    assert "number in the address" in command("privacy", "erase", 1, "jsmith", "--yes")
    assert "Nothing was stored" in command("privacy", "erase", 1, 987654, "--yes")
    assert student.name in command("privacy", "erase", 1, student.id)
    assert student.name in everything()

    db.execute(update(Person).filter_by(lms_id=str(student.id)).values(email="lately@example.edu"))
    db.commit()
    command("privacy", "erase", 1, student.id, "--yes")
    stored = b"".join(file.read_bytes() for file in database.parent.glob(f"{database.name}*"))
    assert course.students[1].name.encode() in stored
    assert b"lately@example.edu" not in stored


@on_both_databases
def test_erasing_a_course_leaves_nothing_of_it_and_all_of_another(desk, school, launch, command):
    other = add_course(school, 12)
    kept = Desk(launch(other.teacher, other), peer_assignment(other, "accumulative"))
    before = kept.grades()
    command("privacy", "erase-course", desk.visitor.course_id, "--yes")
    assert filled_tables(desk.visitor.course_id) == set()
    assert kept.grades() == before


def days_pass(days):
    for column in (Course.last_launch_at, Course.warned_at, Publication.created_at):
        for row_id, moment in db.execute(select(column.class_.id, column).where(column.is_not(None))).all():
            db.execute(update(column.class_).filter_by(id=row_id).values({column: moment - timedelta(days=days)}))
    expire_due(FEATURES)


@on_both_databases
def test_an_idle_course_is_warned_then_keeps_only_its_history_and_then_nothing(desk):
    course_id = desk.visitor.course_id
    assert "400 days" in text_of(desk.visitor.get(""))
    days_pass(500)
    assert "it deletes its data on" in db.scalar(select(Notice.text).filter_by(key="expiry"))
    assert "grades_reviews" in filled_tables(course_id)

    about = {"language": "es", "launch_language": "es", "activity_rights": {"a": ["grade"]}, "email": "a@example.edu"}
    db.execute(update(Person).values(about))
    days_pass(31)
    left = {name for row in db.execute(select(Person.__table__)).mappings() for name, value in row.items() if value}
    assert left == {"id", "course_id", "lms_id", "name", "role", "active"}
    history = {"grades_activities", "grades_publications", "grades_deliveries", "grades_cells"}
    assert filled_tables(course_id) == {"courses", "people", *history}
    assert db.scalar(select(func.count(Person.id))) == db.scalar(select(func.count(Delivery.id))) + 1

    days_pass(2200)
    assert filled_tables(course_id) == set()


def test_opening_the_tool_withdraws_the_warning(desk, launch, course):
    days_pass(380)
    launch(course.teacher)
    days_pass(40)
    assert "grades_reviews" in filled_tables(desk.visitor.course_id)
    assert db.scalar(select(Notice).filter_by(key="expiry")) is None


def test_a_reset_switches_automatic_passback_off_and_new_work_starts_a_new_cohort(desk, school, essay):
    first = essay.submissions[0]
    essay.submissions.clear()
    desk.refresh()
    assert db.scalar(select(Grading.automatic)) is False
    assert "The course was reset" in text_of(desk.visitor.get(""))
    assert "Nothing has been handed in" in desk.text()

    first.id, first.override = school.new_id(), None
    essay.submissions.append(first)
    desk.refresh()
    assert "Confirmed" in desk.text("/history")
    assert "Nothing has been sent yet" in Desk(desk.visitor, essay).text("/history")


def test_a_class_that_is_unenrolled_by_mistake_comes_back_as_it_was(desk, course):
    desk.mark(course.students[0], 10)
    before, everyone = desk.grades(), course.enrolments
    course.enrolments = {key: each for key, each in everyone.items() if each.role != "student"}
    db.execute(update(Course).values(roster_short_since=now() - timedelta(hours=2)))
    db.commit()
    desk.refresh()
    course.enrolments = everyone
    desk.refresh()
    assert desk.grades() == before


def test_a_copy_starts_with_automatic_passback_off(desk, school, course, launch):
    copy = add_course(school, 16)
    copy.copied_from = [course.id]
    copied = Desk(launch(copy.teacher, copy), peer_assignment(copy, "accumulative"))
    assert "Automatic passback is off" in copied.text()
    assert len(copied.overrides()) == 1
