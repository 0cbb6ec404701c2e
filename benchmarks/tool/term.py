"""The rest of a term in the toured course, in which each feature gets data that grows with the class."""

import io
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import timedelta
from itertools import combinations
from pathlib import Path
from random import Random
from urllib.parse import urljoin

from aiosmtpd.controller import Controller
from aiosmtpd.handlers import Sink
from flask import g
from sqlalchemy import func, insert, select, update

from benchmarks.tool.browser import hidden_fields
from benchmarks.tool.growth import add_handouts, bank_on_the_notes, open_categories
from benchmarks.tool.tour import Tour
from engines.comments.records import LABELS_TO_COMPARE
from engines.concepts.records import ANSWERS_TO_COMPARE
from engines.grades.records import LABELS_TO_COMPARE as GRADES_TO_COMPARE
from lti_tool.app.absences import look_for_absent_teachers
from lti_tool.app.mail import mail_due
from lti_tool.core import notices
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.question_banks.reader import read_bank
from lti_tool.core.rights import Right, Role
from lti_tool.core.settings import settings
from lti_tool.features.comments import jobs as comments_jobs
from lti_tool.features.comments.forums import jobs as forum_jobs
from lti_tool.features.comments.forums.models import StoredForum
from lti_tool.features.comments.models import StoredSurvey, SurveyAnswer
from lti_tool.features.concepts import jobs as concepts_jobs
from lti_tool.features.concepts.concept_list import concepts_of
from lti_tool.features.concepts.editing import MapEditor
from lti_tool.features.grades import jobs as grades_jobs
from lti_tool.features.grades import marks
from lti_tool.features.grades.concerns import concerns_of
from lti_tool.features.grades.feedback import jobs as feedback_jobs
from lti_tool.features.grades.feedback.polling import poll
from lti_tool.features.grades.models import Activity, Publication, grading_of
from lti_tool.features.grades.rows import activities_of, rows_of
from lti_tool.features.practice import jobs as practice_jobs
from lti_tool.features.practice.bank.exported import Export
from lti_tool.features.practice.bank.importing import store_exports
from lti_tool.features.practice.bank.models import Answer, HostedImage, HostedQuestion
from lti_tool.features.practice.models import StudentState
from lti_tool.features.practice.views.images import image_url
from lti_tool.lms import consent
from sample_lms.canvas.app import running_canvas
from sample_lms.school.forums import Forum
from sample_lms.school.peer_work import PeerAssignment, Phase
from sample_lms.server import HOST, free_port
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.survey_answers import GOING_WELL, TO_CHANGE
from sample_lms.tool_setup import connect_canvas

STUDENTS_A_POST, ANSWERS_EACH, HANDOUTS, QUESTIONS_A_STUDENT = 5, 20, 101, 5 / 3
_FAMILY, _GIVEN = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林曾单",
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华文玉兰红宇欣浩然子涵雨婷",
)


@dataclass
class Term:
    tour: Tour
    files: Path
    upload_seconds: dict[str, float] = field(default_factory=dict)
    """CPU time of the slower of an upload's two requests, the preview and the confirmation."""
    teachers_pages: list[str] = field(default_factory=list)
    students_pages: list[str] = field(default_factory=list)
    """Those that only a form or a script leads to."""

    def __post_init__(self) -> None:
        self.course_id, self.random = db.scalars(select(Course.id)).one(), Random(0)
        self.teachers_pages += self.tour.extra_pages
        for part in (self._grades, self._practice, self._comments, self._round):
            part()
            self.tour.run_jobs()
        searches = ("concepts/find?q=list", "practice/students?q=an", "progress/grades", "connection")
        self.tour.moodle.install_plugin()
        self.teachers_pages += [f"{self.tour.home}{each}" for each in (*searches, "practice/bank/pick")]

    def _grades(self) -> None:
        self._upload("grades", "grades/uploads", {"file": "one-activity.csv"}, title="Uploaded", points="100")
        self.tour.run_jobs()
        for job in (poll, feedback_jobs.pool_ratings):
            job.enqueue(self.course_id)
        grades_jobs.make_column.enqueue(self.course_id, activity=db.scalars(select(func.max(Activity.id))).one())
        published = f"{self.tour.home}grades/{db.scalar(select(Publication.activity_id))}"
        pages = ("undo?read=1", "history/unsent", "feedback/progress", "publish/reviewing", "feedback?q=an")
        self.teachers_pages += [f"{published}/{each}" for each in pages]

    def _practice(self) -> None:
        log = {"log": "attempts.csv", "problems": "problems.csv"}
        self._upload("practice", "practice/uploads", log, title="Judge", match_by="id")
        self._upload("practice", "practice/bank/imports", {"files": "questions.xml"})
        self.tour.run_jobs()
        open_categories(self.course_id)
        questions = db.scalars(select(HostedQuestion.id)).all()
        answers = [
            {"student_id": student, "question_id": question, "answered_at": now() - timedelta(hours=hours)}
            | {"fraction": (right := self.random.random() < 0.7), "response": "Right" if right else f"{hours % 4}"}
            for student in db.scalars(select(Person.id).filter_by(role=Role.STUDENT, active=True)).all()
            for hours, question in enumerate(self.random.sample(questions, ANSWERS_EACH), 1)
        ]
        db.execute(insert(Answer), answers)
        db.execute(update(StudentState).values(practised_at=now() - timedelta(hours=1)))
        practice_jobs.pull.enqueue(self.course_id)

    def _comments(self) -> None:
        school, teacher = self.tour.school, self.tour.teacher
        forum, *_others = school.courses[0].all(Forum)
        for student in school.courses[0].students[::STUDENTS_A_POST]:
            forum.post(school.new_id(), student.id, " ".join(self.random.sample([*TO_CHANGE, *GOING_WELL], 2)))
        forum_jobs.pull.enqueue(self.course_id)
        self.tour.run_jobs()
        db.execute(update(StoredForum).values(watched=True))
        for job in (forum_jobs.pull, comments_jobs.check, comments_jobs.purge):
            job.enqueue(self.course_id)
        db.commit()
        self._upload("comments", "comments/uploads", {"file": "comments.csv"}, title="Uploaded")
        report = f"{self.tour.home}comments/{db.scalar(select(func.min(StoredSurvey.id)))}/report"
        reply = {"said-0": "The lectures go too fast.", "did-0": "We now pause after each example.", "release": ""}
        teacher.open(f"{report}/replies", {"csrf_token": self._token(), **reply})

    def _round(self) -> None:
        student, mine = self.tour.student, f"{self.tour.home}practice/mine"
        token = {"csrf_token": hidden_fields(student.open(mine))["csrf_token"]}
        page = student.open(f"{mine}/revision", {**token, "day": str(now().date() + timedelta(weeks=2))})
        played, number = student.url.partition("?")[0], 0
        while 'id="answer"' in page:
            number += 1
            question = hidden_fields(page.partition('id="answer"')[2].partition("</form>")[0])["question"]
            page = student.open(f"{played}?q={number}", {**token, "question": question, "give_up": ""})
        self.students_pages += [f"{played}?q=1", played]
        with self.tour.app.test_request_context():
            g.course_id = self.course_id
            self.students_pages += [urljoin(mine, image_url(name)) for name in db.scalars(select(HostedImage.name))]
        student.open(f"{mine}/update", token)

    def end(self) -> None:
        """Automatic passback closes an activity, and the teacher is mailed."""
        course = self.tour.school.courses[0]
        under_review = next(each for each in course.all(PeerAssignment) if each.phase != Phase.CLOSED)
        under_review.switch_phase(course, Phase.EVALUATION)
        grades_jobs.pull.enqueue(self.course_id)
        self.tour.run_jobs()
        teacher = db.scalar(select(Person.id).filter_by(lms_id=str(course.teacher.id)))
        activity = next(each for each in activities_of(self.course_id) if each.details.closable)
        activity.automatic, activity.automatic_by_id, activity.closes_itself = True, teacher, True
        for row in rows_of([activity]):
            if row.entry.submission and (row.too_few_reviews or concerns_of(row)):
                marks.save(row, marks.Mark(row.grade or 0, mark_calibrates=False, marker_id=teacher))
        grading = grading_of(self.course_id)
        grading.teacher_grades_needed, grading.hold_wider_than, grading.hold_moved_beyond = 0, 100, 100
        grades_jobs.pull.enqueue(self.course_id)
        self.tour.run_jobs()
        notices.put(self.course_id, "grades.term", Right.GRADE, "The term is over.", "grades/")
        with _mail_server():
            mail_due()
            self.tour.run_jobs()

    def add_material(self) -> None:
        """More files than the quick pull takes, and then a bank of 5,000 questions for 3,000 students."""
        tour, students = self.tour, self.tour.school.courses[0].students
        add_handouts(tour.school, HANDOUTS)
        concepts_jobs.pull.enqueue(self.course_id)
        tour.run_jobs()
        bank = bank_on_the_notes(round(QUESTIONS_A_STUDENT * len(students)))
        store_exports(self.course_id, [Export("notes.txt", read_bank(bank, "notes.txt"))])
        open_categories(self.course_id)
        practice_jobs.pull.enqueue(self.course_id)
        tour.run_jobs(label=", with a large new bank")
        practice_jobs.refit_student(db.scalars(select(Person).filter_by(lms_id=str(students[0].id))).one())
        tour.run_jobs(label=", for one student after that")

    def resume_on_canvas(self) -> None:
        """Only Canvas has consents. A teacher who seemed to have left a course of this size is found again."""
        school = sample_school(len(self.tour.school.courses[0].students), [])
        (sample,), key = school.courses, str(school.courses[0].id)
        with running_canvas(school) as canvas:
            course = Course(platform=connect_canvas(canvas), context_id=key, lms_id=key, title=sample.title)
            db.add(course)
            db.flush()
            teacher = Person(course_id=course.id, lms_id=str(sample.teacher.id), role=Role.STAFF)
            db.add(teacher)
            db.flush()
            token = canvas.token_for(sample.teacher)
            consent.give(course, teacher, token.access, token.refresh)
            consent.note_presence(course, consent.grants_in(course)[0], present=False)
            look_for_absent_teachers()
            self.tour.run_jobs()
        if db.get_one(Course, course.id).paused:
            raise RuntimeError("The Canvas course was not resumed")

    def compare_methods(self) -> None:
        """Give each feature the fewest labels with which it compares its methods. They are random."""
        rows = [row for row in rows_of(activities_of(self.course_id)) if row.grade is not None and row.entry.submission]
        for row in self.random.sample(rows, GRADES_TO_COMPARE):
            marks.save(row, marks.Mark(row.grade))
        answers = db.scalars(select(SurveyAnswer).where(SurveyAnswer.representative == SurveyAnswer.id)).all()
        for place, answer in enumerate(self.random.sample(answers, 2 * LABELS_TO_COMPARE)):
            answer.corrections = {"negative": place % 2 == 0, "junk": place % 2 == 1}
        pairs = list(combinations((each.name for each in concepts_of(self.course_id)), 2))
        links = {pair: self.random.random() < 0.3 for pair in self.random.sample(pairs, ANSWERS_TO_COMPARE)}
        MapEditor(self.course_id, None).import_answers(links, replace=False)
        concepts_jobs.redraw(self.course_id)
        comments_jobs.compare.enqueue(self.course_id)
        practice_jobs.compare.enqueue(self.course_id)
        self.tour.run_jobs(comparisons=True)

    def _token(self) -> str:
        return hidden_fields(self.tour.teacher.open(self.tour.home))["csrf_token"]

    def _upload(self, feature: str, path: str, files: dict[str, str], **fields: str) -> None:
        client, fields["csrf_token"] = self.tour.app.test_client(use_cookies=False), self._token()
        for _step in ("preview", "confirmation"):
            sent = {key: (io.BytesIO((self.files / name).read_bytes()), name) for key, name in files.items()}
            begun, cookie = time.process_time(), {"Cookie": self.tour.teacher.cookie_header}
            reply = client.post(f"{self.tour.home}{path}", data=fields | sent, headers=cookie)
            self.upload_seconds[feature] = max(self.upload_seconds.get(feature, 0), time.process_time() - begun)
            if reply.status_code == 303 and "toast error" not in self.tour.teacher.open(self.tour.home):
                return
            fields |= {"confirm": "yes", "shown": hidden_fields(reply.text).get("shown", "")}
        raise RuntimeError(f"{path} did not take the upload: {reply.text}")


@contextmanager
def _mail_server() -> Iterator[None]:
    server = Controller(Sink(), hostname=HOST, port=free_port(), server_hostname="localhost")
    os.environ["COURSELENS_SMTP_URL"] = f"smtp://{HOST}:{server.port}"
    settings.cache_clear()
    server.start()
    try:
        yield
    finally:
        server.stop()


def make_class_chinese() -> None:
    """Everyone reads Chinese and has a Chinese name. About a tenth share theirs with a classmate."""
    random = Random(0)
    people = [
        {"id": each, "language": "zh", "name": "".join([random.choice(_FAMILY), *random.choices(_GIVEN, k=2)])}
        for each in db.scalars(select(Person.id)).all()
    ]
    db.execute(update(Person), people)
    db.commit()
