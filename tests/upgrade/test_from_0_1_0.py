"""What people did in 0.1.0 is still there. Pages may change: only users' own names, numbers and text are sought."""

import csv
import io
import json
import re
from urllib.parse import urljoin, urlsplit

import pytest
from sqlalchemy import Text, func, select, type_coerce, update

from lti_tool.core.database import Base, Record, db, engine
from lti_tool.features.grades.models import Delivery, Entry
from lti_tool.jobs.queueing import KINDS
from sample_lms.school.peer_work import PeerAssignment, Phase
from support.grading import Desk, our_column
from support.installation import on_both_databases, run_jobs
from support.sample_lms import Visitor, document

pytestmark = [on_both_databases, pytest.mark.usefixtures("upgraded")]

ESSAY_MARKS = {"Søren Horváth": 61.5, "Ilse Petrenko": 47.5, "Ji-woo Lindqvist": 70.5, "Daniyar Jansen": 66.5}
CODE_MARKS = {"Søren Horváth": 41.25, "Ilse Petrenko": 28.75, "Sanna Ivanova": 33.75}
REQUEST = "My second example was not counted. Could you look at the trace?"
REPLY = "I read the trace again, and the grade stands. 加油!"
REBUILT = {"jobs", "lti_handshakes", "concepts_studies", "practice_plans", "practice_permits"}
"""Tables that hold nobody's work, so that a migration may empty them."""


class Site:
    """Every page and CSV file that one person reaches by following links."""

    def __init__(self, visitor):
        self.pages, self.ticked, self.files = {}, {}, {}
        waiting, seen = [visitor.home], set()
        while waiting:
            address = waiting.pop(0)
            # A page is read unfiltered, and with the first of its sortings and filters.
            path, query = urlsplit(address)[2:4]
            # Of the forms that move an answer, and of a work's page with its scores revealed, one stands for all.
            alike = r"[0-9a-f]{32}|(?<=/students/)\d+$" if query else r"[0-9a-f]{32}"
            key = re.sub(alike, "", path), bool(query), *re.findall(r"[?&]page=(\d+)", address)
            if key in seen or not address.startswith(visitor.home) or path.endswith(".xlsx"):
                continue
            seen.add(key)
            response = visitor.client.get(address, follow_redirects=True)
            assert response.status_code == 200, address
            if response.mimetype == "text/csv" and not query:
                self.files[path] = list(csv.DictReader(io.StringIO(response.data.decode("utf-8-sig"))))
            elif response.mimetype == "text/html":
                page = document(response)
                for field in page.xpath("//input[not(@type='hidden')]"):
                    field.text = field.value if not field.checkable or field.checked else ""
                for option in page.xpath("//option"):
                    option.text = f"{option.get('value')} {option.text}" if "selected" in option.attrib else ""
                self.ticked[path] = page.xpath("//input[@checked]/@name")
                self.pages[address] = " ".join(" ".join(page.itertext()).split())
                waiting += [urljoin(address, link) for link in page.xpath("//a/@href")]

    def shows(self, *facts, under=""):
        """Whether one page has these in this order, each close to the last."""
        pattern = ".{0,200}".join(rf"(?<![\w.]){re.escape(str(fact))}0*(?!\w)" for fact in facts)
        return any(re.search(pattern, text) for address, text in self.pages.items() if under in address)

    def rows(self, ending):
        return [row for path, rows in self.files.items() if path.endswith(ending) for row in rows]


@pytest.fixture
def course(old_moodle):
    return old_moodle.school.courses[0]


@pytest.fixture
def moodle(old_moodle):
    return old_moodle


@pytest.fixture
def teacher(app, moodle, teachers_cookie):
    """Still in the visit that they began before the upgrade."""
    visitor = Visitor(app, moodle)
    visitor.home = "http://localhost/courses/1/"
    visitor.client.set_cookie("courselens", teachers_cookie, path="/courses/1/")
    return visitor


def named(course, name):
    return next(student for student in course.students if student.name == name)


def check_grades(site):
    for activity, marks in (("/grades/1", ESSAY_MARKS), ("/grades/2", CODE_MARKS)):
        grades = {row["student"]: row["grade"] for row in site.rows(f"{activity}/grades.csv")}
        assert {name: float(grades[name]) for name in marks} == marks
        assert site.shows("Søren Horváth", marks["Søren Horváth"], under=activity)
    reviews = {row["student"]: row["peer_reviews"] for row in site.rows("/grades/1/grades.csv")}
    assert reviews["Abena Moreau"] == "2", "one of three reviews was left out"
    assert site.shows("Yusuf Popescu", under="/grades/1/history")
    assert site.shows("Ilse Petrenko", 47.5, under="/grades/1/history/1"), "the publication that was undone"
    assert site.shows("Ilse Petrenko", 47.5, under="/grades/1/history/3")
    assert site.shows("Ilse Petrenko", 28.75, under="/grades/2/history/5")
    assert site.shows(REQUEST, REPLY)
    assert site.shows("Two reviewers missed the base case in my third paragraph.")
    assert all(site.shows(limit, under="/grades/settings") for limit in (7, 43, 17))
    assert "automatic" in site.ticked["/courses/1/grades/settings"]
    assert site.shows("Yusuf Popescu", under="/grades/settings"), "the lead marker"
    assert site.shows("2099-03-15", under="/grades/2"), "when to send by itself"


def check_concepts(site):
    answers = {(row["prerequisite"], row["concept"]): row["label"] for row in site.rows("/concepts/answers.csv")}
    assert len(answers) == 112
    assert (answers["while loop", "loop invariant"], answers["string", "loop invariant"]) == ("1", "0")
    assert answers["for loop", "running total"] == "1"
    spellings = {row["concept"]: row["aliases"].split("|") for row in site.rows("/concepts/concepts.csv")}
    assert "loop invariant" in spellings
    assert {"accumulator", "Akkumulator"} <= set(spellings["running total"])
    assert "float" in spellings["data type"]
    assert not {"float", "accumulator", "loop body", "infinite loop"} & set(spellings)
    assert "memoization" not in spellings, "its only page was left out"
    assert site.shows("loop body", under="/concepts/"), "it can be restored"


def check_practice(site):
    assert site.shows(63, under="/practice/settings")
    assert site.ticked["/courses/1/practice/quizzes"].count("practice") >= 3, "two quizzes and an upload"
    assert site.shows("Autumn contest")
    assert site.shows("Warm-up 7")
    assert site.shows("visiting-coder"), "the upload's unmatched row"


def check_comments(site):
    answers = {row["text"]: row for path in site.files if "/comments/" in path for row in site.files[path]}
    for text, label, value in (
        ("The practice quizzes, because you can retry them without any pressure.", "urgent", "1"),
        ("All good, finished the sheet with time to spare.", "junk", "1"),
        ("Please keep the Friday surgery; 答疑很有用", "suggestion", "0"),
        ("The labs were dull.", "negative", "1"),
    ):
        assert (answers[text]["corrected"], answers[text][f"is_{label}"]) == (label, value)
    assert {text for text, row in answers.items() if row["handled"] == "1"} == {
        "All good, finished the sheet with time to spare.",
        "The labs. Typing it myself is when it finally clicks.",
    }
    assert site.shows("Faculty questionnaire")
    assert site.shows("textcnn-fdc", under="/comments/3/"), "the chosen method"
    assert site.shows("Please keep the Friday surgery; 答疑很有用")


def check_all_work(teacher):
    site = Site(teacher)
    for check in (check_grades, check_concepts, check_practice, check_comments):
        check(site)
    assert not site.shows("Bao Wójcik"), "they were erased"
    return site


def lost(stored, read):
    """What reading a JSON value dropped or changed. It may gain fields."""
    if isinstance(stored, dict) and isinstance(read, dict):
        return [each for key in stored for each in (lost(stored[key], read[key]) if key in read else [key])]
    if isinstance(stored, list) and isinstance(read, list) and len(stored) == len(read):
        return [each for pair in zip(stored, read, strict=True) for each in lost(*pair)]
    return [] if stored == read else [stored]


def test_every_row_is_there_and_can_be_read(upgraded):
    for name, table in Base.metadata.tables.items():
        rows = db.execute(select(table)).all()
        if name in upgraded.keys() - REBUILT:
            assert len(rows) >= len(upgraded[name][1:]) > 0, name
    assert set(db.scalars(select(Base.metadata.tables["jobs"].c.kind))) <= set(KINDS)


def test_no_field_of_a_stored_record_is_dropped_on_reading():
    """A renamed field that has a default would raise no error."""
    columns = [each for table in Base.metadata.tables.values() for each in table.c if isinstance(each.type, Record)]
    assert columns
    for column in columns:
        for text, record in db.execute(select(type_coerce(column, Text), column).where(column.is_not(None))):
            written_again = column.type.process_bind_param(record, engine().dialect)
            # Where a map's boxes go is worked out for each page.
            assert lost(json.loads(text), json.loads(written_again)) == ["layout"] * (column.name == "drawing"), column


def test_all_work_is_on_the_pages_before_any_job_has_run(teacher):
    check_all_work(teacher)
    assert "Lab check-in" in teacher.get().text, "the notice of an urgent answer"


def test_a_students_reactions_are_in_their_export(command, tmp_path):
    assert command("privacy", "export", 1, 106, "-o", tmp_path / "export.json").exit_code == 0
    exported = (tmp_path / "export.json").read_text()
    assert all(f'"{opinion}"' in exported for opinion in ("too_easy", "too_hard", "not_now"))


def test_queued_jobs_run_and_all_work_survives_a_fresh_pull(teacher, launch, course, old_canvas, command):
    command("platform", "allow-surveys", 1, "--yes")
    essay, code_review = course.all(PeerAssignment)
    column = our_column(course)

    def in_moodle():
        return {each.author_id: each.override for each in essay.submissions}, {
            student.id: column.points(student.id) for student in course.students
        }

    before = in_moodle()
    run_jobs()
    (on_canvas,) = old_canvas.school.courses
    assert on_canvas.columns[0].points(on_canvas.students[0].id) == 58.5, "the queued publication"

    teacher = launch(course.teacher)
    for feature in ("grades", "practice", "concepts", "comments"):
        assert teacher.post(f"{feature}/pull").status_code == 200
    student = launch(named(course, "Abena Moreau"))
    canvas_teacher = launch(on_canvas.teacher, lms=old_canvas)
    run_jobs()
    assert check_all_work(teacher).shows("Marathon 3"), "the queued upload"
    assert Site(student).shows(REQUEST, REPLY)
    assert Site(canvas_teacher).shows(on_canvas.students[0].name, 58.5)
    assert in_moodle() == before

    # Only a grade that is known as ours is taken back, so the teacher's own override stays.
    essay.switch_phase(course, Phase.EVALUATION)
    essays = Desk(teacher, essay)
    essays.refresh()
    essays.post("/undo?publication=3", digest=essays.digest("/undo?publication=3"))
    assert essays.overrides() == {named(course, "Aarav Jansen").id: 32}
    Desk(teacher, code_review).undo()
    assert any(before[1].values())
    assert not any(in_moodle()[1].values())


@pytest.mark.parametrize("released", [True, False], ids=["released", "staged"])
def test_no_published_grade_moves_or_is_offered_again_even_with_automatic_passback(teacher, launch, course, released):
    essay, code_review = course.all(PeerAssignment)
    column = our_column(course)
    essay.switch_phase(course, Phase.EVALUATION)
    if not released:
        for each in course.columns_of(essay):
            each.marks.clear()
        db.execute(update(Entry).filter_by(activity_id=1).values(seen=None, gradebook=None))
        db.commit()

    def in_moodle():
        return {
            "activity": {each.author_id: each.override * 0.8 for each in essay.submissions if each.override},
            "column": {key: mark.points for key, mark in column.marks.items() if mark.points},
        }

    before, last = in_moodle(), db.scalar(select(func.max(Delivery.id)))
    teacher = launch(course.teacher)
    desks = {"activity": Desk(teacher, essay), "column": Desk(teacher, code_review)}
    for route, desk in desks.items():
        desk.post("/automatic", automatic="on", route=route)
    desks["activity"].refresh()

    # Work that 0.1.0 left without a grade may get its first one, while nothing is released.
    assert all(before[route].items() <= in_moodle()[route].items() for route in desks)
    assert not [each for each in db.scalars(select(Delivery).where(Delivery.id > last)) if released or each.replaces_id]
    assert "nothing new to send" in desks["activity"].text("/publish/reviewing")
    for route, desk in desks.items():
        shown = {key: float(row["grade"]) for key, row in desk.grades().items() if key in before[route]}
        assert shown == pytest.approx(before[route], abs=0.005)
        assert "would lower" not in desk.text()
        assert "nothing new to send" in desk.text(f"/publish/{route}")
        assert "Will be sent" in desk.text(f"/regrade/{route}"), "today's engine does give other grades"
