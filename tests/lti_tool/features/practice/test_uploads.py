import time

import pytest
from sqlalchemy import select

from lti_tool.app.features import FEATURES
from lti_tool.core.courses import Course
from lti_tool.core.database import db
from lti_tool.features.practice import deleted_uploads, jobs
from lti_tool.features.practice.models import Attempt, PendingUpload, ProblemSource, Question, sources_of
from lti_tool.privacy import people
from sample_lms.school.records import GroupMode
from support.installation import on_both_databases, run_jobs
from support.practice import DAY, offered_quizzes, progress
from support.sample_lms import document, text_of
from support.undo import undo_of
from support.uploads import Uploading

PROBLEMS = "problem,title,tags,link\n" + "".join(
    f"{n},<b>Task {n}</b>,graphs,https://judge.example.org/p/{n}\n" for n in range(1, 7)
)


@pytest.fixture
def upload(teacher):
    def upload(*rows, problems=PROBLEMS, match_by="account", **more):
        log = "\n".join(["student,problem,time,verdict", *rows])
        files = {"log": ("log.csv", log), "problems": ("problems.csv", problems)}
        fields = {"title": "Judge", "match_by": match_by, "practice": "on", **more}
        sent = Uploading(teacher, "practice/uploads", files, **fields)
        if not sent.can_confirm:
            return sent.page if sent.page.status_code == 200 else teacher.get("practice/quizzes")
        sent.confirm()
        run_jobs()
        assert db.scalar(select(PendingUpload)) is None
        return teacher.get("practice/quizzes")

    return upload


@on_both_databases
def test_a_log_is_matched_to_the_roster_and_what_is_left_is_reported(upload, course, student, widget):
    email = student.email.upper()
    page = upload(
        *(f"{email},1,2026-10-01 10:0{n},{verdict}" for n, verdict in enumerate(["CE", "WA", "AC"])),
        f"{email},2,2026-10-02 10:00,WA",
        "stranger,1,2026-10-01 10:00,AC",
        "stranger,2,2026-10-01 11:00,AC",
        f"{course.teacher.email},1,2026-10-01 10:00,AC",
        f"{email},99,2026-10-03 10:00,AC",
        f"{email},3,2026-10-03 11:00,Pending",
    )
    assert "4 tries by 1 student, and 6 problems. 1 row was not judged yet." in text_of(page)
    assert [row.xpath("*/text()") for row in document(page).xpath("//div[@class='unmatched']//tbody/tr")] == [
        ["stranger", "Nobody in the course", "2", "row 6"],
        [course.teacher.email, "Not a student", "1", "row 8"],
        ["99", "Not in the list of problems", "1", "row 9"],
    ]
    mine = widget(student)
    links = {link.text: link.get("href") for link in document(mine).xpath("//h3/a")}
    assert links == {f"<b>Task {n}</b>": f"https://judge.example.org/p/{n}" for n in range(2, 7)}
    assert any(line.startswith("graphs") and "1 of 2 solved" in line for line in progress(mine))


def test_an_upload_replaces_its_namesake_and_can_be_deleted(upload, teacher, student, widget):
    upload(f"{student.name},1,1,WA", f"{student.name},2,2,WA", match_by="name")
    page = upload(f"{student.id},1,1,AC", match_by="id")
    assert "1 try by 1 student" in text_of(page)
    assert any("1 of 1 solved" in line for line in progress(widget(student)))
    (address,) = document(page).xpath("//form[contains(@action, 'delete')]/@action")
    teacher.post(address)
    assert offered_quizzes(widget(student)) == []
    assert teacher.post("practice/uploads/1/delete").status_code == 404


def test_namesakes_get_none_of_each_others_rows(upload, course, student):
    twin, other = course.students[1:3]
    twin.given_name, twin.family_name = student.given_name, student.family_name
    text = text_of(upload(f"{student.name},1,1,AC", f"{other.name},1,1,AC", match_by="name"))
    assert "1 try by 1 student" in text
    assert "Fits more than one person" in text


def test_a_bad_upload_names_its_fault_and_leaves_the_earlier_one(upload, teacher, student):
    good = f"{student.email},1,1,AC"
    upload(good)
    for page, fault in (
        (upload(f"{student.email},1,1,perhaps"), "log.csv, row 2"),
        (upload(f"{student.id},1,1,AC"), "Choose another way to match them"),
        (upload(good, problems=f"problem,title\n1,A\n{'x' * 501},B\n"), "500 characters at most"),
        (upload(good, problems="problem,link\n1,javascript:alert(1)\n"), "is not a web address"),
    ):
        assert fault in text_of(page)
        assert tries_in_use(teacher) == [1]
    assert "Nothing was changed" not in text_of(upload(good))


def test_a_log_with_no_usable_try_replaces_nothing_and_the_form_stays_filled_in(upload, student):
    upload(f"{student.id},1,1,AC", match_by="id")
    for rows in ((), (f"{student.id},1,1,Pending",)):
        page = upload(*rows, match_by="id")
        assert "Nothing was changed" in text_of(page)
        assert "1 try by 1 student" in text_of(page)
        (form,) = document(page).xpath("//form[@enctype]")
        assert (form.fields["title"], form.fields["match_by"]) == ("Judge", "id")


def press(teacher, action):
    form = document(teacher.get("practice/quizzes")).xpath(f"//section//form[contains(@action, '/{action}')]")[0]
    return teacher.post(form.action, **dict(form.fields))


def tries_in_use(teacher):
    db.remove()
    return [source.upload.tries for source in sources_of(teacher.course_id) if source.upload]


@on_both_databases
def test_a_replaced_or_deleted_log_can_be_restored(upload, teacher, student, widget):
    upload(f"{student.email},1,1,AC", f"{student.email},2,2,AC")
    keys = set(db.scalars(select(Question.key)))
    upload(f"{student.email},1,1,WA")
    assert (tries_in_use(teacher), set(db.scalars(select(Question.key)))) == ([1], keys)
    press(teacher, "restore")
    assert tries_in_use(teacher) == [2]
    undo = undo_of(teacher, press(teacher, "delete"))
    assert (tries_in_use(teacher), offered_quizzes(widget(student))) == ([], [])
    assert "is restored" in undo()
    assert any("2 of 2 solved" in line for line in progress(widget(student)))

    undo = undo_of(teacher, press(teacher, "delete"))
    upload(*(f"{student.email},1,{n},WA" for n in range(3)))
    assert "changed in the meantime" in undo()
    assert tries_in_use(teacher) == [3]


def test_a_deleted_log_is_exported_and_erased_with_its_student_and_goes_in_time(upload, teacher, course, student):
    def stored():
        db.commit()
        return db.scalars(select(Attempt.source_id).filter_by(lms_id="")).all()

    rows = f"{student.email},1,1,AC", f"{course.students[1].email},1,1,AC", f"{student.name},1,2,WA"
    upload(*rows)
    upload(*rows)
    press(teacher, "delete")
    press(teacher, "erase")
    (source_id,) = set(stored())
    platform = db.get(Course, teacher.course_id).platform
    (exported,) = people.export(platform, str(student.id))
    assert source_id in [row["source_id"] for row in exported["tables"]["practice_attempts"]]
    people.erase(platform, str(student.id), FEATURES)
    jobs.schedule()
    assert (stored(), db.get(ProblemSource, source_id).upload.unmatched) == ([source_id], ())
    db.get(ProblemSource, source_id).deleted_at -= deleted_uploads.KEPT_FOR
    jobs.schedule()
    assert stored() == []


def test_unix_times_keep_their_dates(upload, student):
    last_week = int(time.time()) - 7 * DAY
    for written in (last_week, last_week * 1000):
        upload(f"{student.email},1,{written},WA")
        (stored,) = db.scalar(select(Attempt.tries).filter_by(lms_id="").order_by(Attempt.source_id.desc()))
        assert stored[1] == last_week


def test_an_upload_shows_an_assistant_no_other_group(upload, teacher, launch, course, loops):
    mine, other = course.students[:2]
    loops.group_mode = GroupMode.SEPARATE
    upload(f"{mine.email},1,1,AC", f"{other.email},1,1,WA")
    assistant = launch(course.assistant)
    for activities in ([loops], []):
        course.activities = activities
        teacher.post("practice/pull")
        run_jobs()
        students = text_of(assistant.get("practice/students"))
        assert (mine.name in students, other.name in students) == (True, False)
        assert "Task 1" in text_of(teacher.get("practice/questions"))
        assert "Task 1" not in text_of(assistant.get("practice/questions"))


def test_a_quizs_export_needs_no_list_of_problems(teacher, student):
    export = f"Email address,Completed,Q. 1 /2.00,Q. 2 /1.00\n{student.email},2026-10-01 10:00,2.00,0.00"
    Uploading(teacher, "practice/uploads", {"log": ("grades.csv", export)}, title="Quiz", match_by="account").confirm()
    run_jobs()
    assert "2 tries by 1 student, and 2 problems" in text_of(teacher.get("practice/quizzes"))


def test_nothing_is_stored_until_the_teacher_has_seen_the_reading_that_is_stored(teacher, student):
    log = f"Wer,problem,time,verdict\n{student.email},1,1,AC\n{student.email},2,2,WA"
    sent = Uploading(teacher, "practice/uploads", {"log": ("log.csv", log)}, title="Judge", match_by="account")
    assert ("has no column named student" in text_of(sent.page), sent.can_confirm) == (True, False)
    assert "2 tries by 1 student, and 2 problems" in text_of(sent.confirm(**{"column-A": "student"}).page)
    assert db.scalar(select(PendingUpload)) is None
    sent.confirm()
    run_jobs()
    assert "2 tries by 1 student, and 2 problems" in text_of(teacher.get("practice/quizzes"))
