"""A sheet from a form becomes an activity."""

from types import SimpleNamespace

import pytest
from sqlalchemy import func, select

from lti_tool.app.features import FEATURES
from lti_tool.core.courses import IS_GUEST, Person
from lti_tool.core.database import db
from lti_tool.core.platforms import Platform
from lti_tool.core.rights import Role
from lti_tool.core.roster import Member
from lti_tool.core.spreadsheets import Overrides, Upload
from lti_tool.features.grades.feedback.models import PeerReview
from lti_tool.features.grades.models import Activity, StoredReview
from lti_tool.features.grades.uploads.matching import Roster
from lti_tool.features.grades.uploads.models import SheetUpload, UploadedReview
from lti_tool.features.grades.uploads.reading import read_reviews
from lti_tool.privacy import people
from support.feedback import my_path
from support.grading import Desk, notices, our_column, switch_on
from support.installation import on_both_databases, run_jobs
from support.sample_canvas import consent
from support.sample_lms import document, text_of
from support.undo import undo_of
from support.uploads import Uploading, talks

TEAMS = "Your name,Your team,Which team presented?,Content,Delivery\n"


@pytest.fixture
def school():
    from sample_lms.synthetic.course import sample_school

    school = sample_school(16)
    course = school.courses[0]
    course.activities[:] = [each for each in course.activities if not hasattr(each, "submissions")]
    return school


@pytest.fixture
def teacher(launch, course):
    return launch(course.teacher)


@pytest.fixture
def speakers(course):
    return course.students[:6]


def send(teacher, text, path="grades/uploads", **more):
    return Uploading(teacher, path, {"file": ("form.csv", text), **more}, title="Talks", points=20)


def stored(teacher, sending):
    assert sending.can_confirm, text_of(sending.page)
    sending.confirm()
    run_jobs()
    (activity,) = db.scalars(select(Activity)).all()
    return Desk(teacher, activity.details)


def replace(desk, text):
    sending = send(desk.visitor, text, f"{desk.path}/file")
    stored(desk.visitor, sending)
    return undo_of(desk.visitor, sending.page)


def questions(sending):
    rows = document(sending.page).xpath("//li[input[@list='roster']]")
    return {row.xpath("string(.//bdi)"): row.find("input") for row in rows}


def graded(desk):
    return {student: float(row["grade"]) for student, row in desk.grades().items() if row["grade"]}


@pytest.mark.parametrize("kind", ["moodle", "canvas"])
def test_a_sheet_is_reviewed_published_and_undone(kind, request, launch, course, speakers):
    lms = request.getfixturevalue(kind)
    teacher = launch(course.teacher, lms=lms)
    teacher = consent(teacher) if kind == "canvas" else teacher
    sending = send(teacher, talks(speakers))
    assert "30 reviews of 6 submissions" in text_of(sending.page)
    assert db.scalar(select(SheetUpload)) is None
    desk = stored(teacher, sending)
    assert [float(desk.grades()[each.id]["lms_grade"]) for each in speakers] == [9, 11, 13, 15, 17, 19]
    assert "only its reviews are here" in desk.text(desk.work(speakers[0]))
    desk.mark(speakers[0], 10)
    desk.post("/column")
    desk.publish("column")
    column = our_column(course)
    assert (column.label, column.maximum, column.points(speakers[0].id)) == ("Talks (CourseLens)", 20, 10)
    desk.refresh()
    assert {each.id: column.points(each.id) for each in speakers} == pytest.approx(graded(desk), abs=0.01)
    student = launch(speakers[0], lms=lms)
    run_jobs()
    assert "10 out of 20" in text_of(student.get("grades/mine"))
    desk.undo()
    assert [column.points(each.id) for each in speakers] == [None] * 6
    assert "Talks" not in notices()


def test_teams_are_made_up_from_the_form_a_list_or_the_teachers_word(teacher, speakers):
    teams = {"Red": speakers[:2], "Blue": speakers[2:4], "Green": speakers[4:]}
    rows = [f"{who.name},{own},{other},4,3" for own in teams for who in teams[own] for other in teams if other != own]
    sheet = TEAMS + "\n".join([*rows, "Zed,,Red,1,1"])
    sending = send(teacher, sheet)
    assert not sending.can_confirm
    asked = questions(sending.again(max_score=5))
    assert asked.keys() == {"Zed", *teams}
    assert set(asked["Red"].value.split("; ")) == {each.name for each in teams["Red"]}
    assert "1 review is left out" in text_of(sending.page)
    assert "is in both" in text_of(sending.again(**{asked["Red"].name: speakers[2].email}).page)
    # An answer that was not on the page is shown before it is stored.
    sending.confirm(
        **{asked["Red"].name: f"{speakers[0].email}; {speakers[1].name}", asked["Zed"].name: speakers[5].name}
    )
    assert db.scalar(select(SheetUpload)) is None
    desk = stored(teacher, sending)
    assert {row["submission"] for row in desk.grades().values()} == {"", *teams}

    listed = "team,student\n" + "\n".join(f"{team},{who.email}" for team in teams for who in teams[team])
    again = send(teacher, sheet, f"{desk.path}/file", teams=("teams.csv", listed)).again(max_score=5)
    assert {name: field.value for name, field in questions(again).items()} == {"Zed": speakers[5].name}


@on_both_databases
def test_replacing_and_deleting_lose_no_mark_and_no_exclusion(teacher, course, speakers):
    desk = stored(teacher, send(teacher, talks(speakers)))
    desk.mark(speakers[0], 7)
    review = db.scalar(select(StoredReview).filter_by(percent=45))
    desk.post(f"{desk.work(speakers[0])}/reviews/{review.id}", excluded="yes")
    before = graded(desk)
    others = [each for each in course.students if each not in speakers][:4]
    undo = replace(desk, talks(others))
    assert graded(desk).keys().isdisjoint(before)
    undo()
    run_jobs()
    assert graded(desk) == before
    replace(desk, talks(speakers[::-1]))
    assert graded(desk)[speakers[0].id] == 7
    assert "Left out" in desk.text(desk.work(speakers[0]))

    teacher.post(f"{desk.path}/file/erase")
    undo = undo_of(teacher, desk.post("/file/use"))
    assert teacher.get(desk.path).status_code == 404
    assert "A deleted upload is called “Talks” already" in text_of(send(teacher, talks(speakers)).page)
    undo()
    run_jobs()
    assert graded(desk)[speakers[0].id] == 7
    desk.post("/file/use")
    desk.post("/file/erase")
    assert db.scalar(select(UploadedReview)) is None


def test_the_courses_automatic_passback_leaves_an_upload_alone(teacher, course, speakers):
    desk = stored(teacher, send(teacher, talks(speakers)))
    desk.mark(speakers[0], 10)
    switch_on(desk)
    assert not any(column.client_id for column in course.columns)
    desk.post("/automatic", automatic="on")
    assert our_column(course).points(speakers[0].id) == 10


def test_export_and_erasure_cover_a_sheet(teacher, speakers):
    desk = stored(teacher, send(teacher, talks(speakers)))
    platform, gone = db.scalar(select(Platform)), str(speakers[0].id)
    (exported,) = people.export(platform, gone)
    assert [len(exported["tables"][f"grades_uploaded_{each}"]) for each in ("authors", "reviews")] == [1, 5]
    people.erase(platform, gone, FEATURES)
    assert db.scalar(select(func.count()).select_from(UploadedReview)) == 20
    replace(desk, talks(speakers))
    assert graded(desk).keys() == {each.id for each in speakers[1:]}
    assert people.export(platform, gone) == []


def test_only_a_sure_name_is_matched_unasked():
    names = ["Zoë Adler", "Li Na", "Li Na", "Ben Okafor", "Ben Stone"]
    members = [
        Member(str(n), name, Role.STUDENT, True, frozenset(), frozenset([f"u{n}"])) for n, name in enumerate(names)
    ]
    roster = Roster(members, shows_identity=False)
    right = {"ADLER, zoe": "0", "U2": "2", "Li Na (id 1)": "1", "Ben Stone & Zoë Adler": "40", "Stone, Ben; u3": "43"}
    for text, ids in (right | dict.fromkeys(["Li Na", "Ben", "Zoe", "3", "Ben Stone, Nobody", ";"], "")).items():
        assert "".join(each.id for each in roster.find(text)) == ids, text
    assert (roster.find("Zoe", loosely=True), roster.find("Ben", loosely=True)) == (members[:1], [])


def test_chinese_names_match_though_the_lms_puts_the_family_name_last(launch, course, speakers):
    names = ["王芳", "李明", "张伟", "刘洋", "陈静", "赵磊"]
    sheet = talks([SimpleNamespace(name=name) for name in names])
    for speaker, name in zip(speakers, names, strict=True):
        speaker.family_name, speaker.given_name = name
    course.teacher.language = "zh-cn"
    sending = send(launch(course.teacher), sheet)
    assert "30 条评价" in text_of(sending.page)
    assert not questions(sending)


def test_guests_count_when_the_teacher_says_so_and_comments_are_kept_for_staff(teacher, launch, speakers):
    first, second = (each.name for each in speakers[:2])
    rows = [f"{second},{first},8,Slow down a little.", f"{first},{first},9,I did well.", f"Dr Visitor,{first},2,"]
    rows += [f",{first},4,Add an example.", f"Anonymous,{first},6,", f"{first},{second},7,"]
    sending = send(teacher, "\n".join(["Your name,Presenter,Content /10,What could be better?", *rows]))
    assert "3 reviews are left out" in text_of(sending.page) and questions(sending).keys() == {"Dr Visitor"}
    assert "2 written comments are not kept" in text_of(sending.page)
    assert "2 written comments are kept" in text_of(sending.again(guests="on").page)
    desk = stored(teacher, sending)
    assert [desk.grades()[speakers[0].id][each] for each in ("peer_reviews", "lms_grade")] == ["4", "10.0"]
    work = desk.text(desk.work(speakers[0]), peers="yes")
    assert work.count("from A guest") >= 3 and "Add an example." in work
    assert "Slow down a little." in text_of(teacher.get(f"{desk.path}/feedback"))
    assert "A guest" not in text_of(teacher.get("grades/reviewers"))
    reviewing = text_of(teacher.get(f"{desk.path}/feedback/reviewing"))
    assert second in reviewing and "A guest" not in reviewing and "A former student" not in reviewing
    student = launch(speakers[0])
    run_jobs()
    assert "Slow down" not in student.get(my_path(desk)).text
    desk.post("/file/use")
    desk.post("/file/erase")
    assert db.scalar(select(Person).where(IS_GUEST)) is None and db.scalar(select(PeerReview)) is None


def test_an_anonymous_form_counts_each_row_as_a_reviewer(teacher, speakers):
    rows = [f"2026-10-01 10:0{n}:00,{speakers[n % 2].name},{n + 2}" for n in range(6)]
    sending = send(teacher, "\n".join(["Timestamp,Presenter,Content /10", *rows]))
    assert "so all count as guests" in text_of(sending.page)
    grades = stored(teacher, sending).grades()
    assert [float(grades[each.id]["lms_grade"]) for each in speakers[:2]] == [8, 10]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Your name,Content [Ann] /5,Content [Bo] /5,Comments on Bo,Comments on Ann", "{},4,3,{bo},{ann}"),
        ("Your name,Teammate 1,Score 1 /5,Why? 1,Teammate 2,Score 2 /5,Why? 2", "{},Ann,4,{ann},Bo,3,{bo}"),
    ],
)
def test_each_comment_in_a_row_of_reviews_goes_to_its_own(header, row):
    said = {"ann": "She did most of the work.", "bo": "He came late to every meeting."}
    rows = [row.format(name, **said) + ",We all enjoyed this project." for name in ("Cy Lee", "Di Roy")]
    file = Upload("form.csv", "\n".join([f"{header},Anything else?", *rows]).encode())
    read = read_reviews(file, Overrides(), None, "")
    assert (read.comments["Ann", "Cy Lee"], read.comments["Bo", "Di Roy"]) == tuple(said.values())
    assert "no single review" in read.uses[-1].reason
