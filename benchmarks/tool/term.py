"""The rest of a term in the toured course, in which each feature gets data that grows with the class."""

import io
import time
from dataclasses import dataclass, field
from datetime import timedelta
from pathlib import Path
from random import Random

from sqlalchemy import func, insert, select, update

from benchmarks.tool.browser import hidden_fields
from benchmarks.tool.tour import Tour
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Role
from lti_tool.features.comments import jobs as comments_jobs
from lti_tool.features.comments.forums import jobs as forum_jobs
from lti_tool.features.comments.forums.models import StoredForum
from lti_tool.features.comments.models import StoredSurvey
from lti_tool.features.grades import jobs as grades_jobs
from lti_tool.features.grades.feedback import jobs as feedback_jobs
from lti_tool.features.grades.feedback.polling import poll
from lti_tool.features.grades.models import Activity, Publication
from lti_tool.features.practice import jobs as practice_jobs
from lti_tool.features.practice.bank.categories import Opening, categories_of, set_opening
from lti_tool.features.practice.bank.models import Answer, HostedQuestion
from lti_tool.features.practice.models import StudentState
from sample_lms.school.forums import Forum
from sample_lms.synthetic.survey_answers import GOING_WELL, TO_CHANGE

STUDENTS_A_POST, ANSWERS_EACH = 5, 20
_FAMILY, _GIVEN = (
    "王李张刘陈杨黄赵吴周徐孙马朱胡郭何林曾单",
    "伟芳娜敏静丽强磊军洋勇艳杰娟涛明超秀霞平刚桂英华文玉兰红宇欣浩然子涵雨婷",
)


@dataclass
class Term:
    tour: Tour
    files: Path
    upload_seconds: dict[str, float] = field(default_factory=dict)
    """The slower of an upload's two requests: the one that shows how it was read, and the one that stores it."""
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
        self.teachers_pages += [f"{self.tour.home}{each}" for each in searches]

    def _grades(self) -> None:
        self._upload("grades", "grades/uploads", {"file": "one-activity.csv"}, title="Uploaded", points="100")
        self.tour.run_jobs()
        for job in (poll, feedback_jobs.pool_ratings):
            job.enqueue(self.course_id)
        grades_jobs.make_column.enqueue(self.course_id, activity=db.scalar(select(func.max(Activity.id))))
        published = f"{self.tour.home}grades/{db.scalar(select(Publication.activity_id))}"
        pages = ("undo?read=1", "history/unsent", "feedback/progress", "publish/reviewing", "feedback?q=an")
        self.teachers_pages += [f"{published}/{each}" for each in pages]

    def _practice(self) -> None:
        log = {"log": "attempts.csv", "problems": "problems.csv"}
        self._upload("practice", "practice/uploads", log, title="Judge", match_by="id")
        self._upload("practice", "practice/bank/imports", {"files": "questions.xml"})
        self.tour.run_jobs()
        for category in categories_of(self.course_id):
            set_opening(category, Opening(category.id, now() - timedelta(weeks=1)))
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

    def _token(self) -> str:
        return hidden_fields(self.tour.teacher.open(self.tour.home))["csrf_token"]

    def _upload(self, feature: str, path: str, files: dict[str, str], **fields: str) -> None:
        client, fields["csrf_token"] = self.tour.app.test_client(use_cookies=False), self._token()
        for _step in ("preview", "confirmation"):
            sent = {key: (io.BytesIO((self.files / name).read_bytes()), name) for key, name in files.items()}
            begun, cookie = time.perf_counter(), {"Cookie": self.tour.teacher.cookie_header}
            reply = client.post(f"{self.tour.home}{path}", data=fields | sent, headers=cookie)
            self.upload_seconds[feature] = max(self.upload_seconds.get(feature, 0), time.perf_counter() - begun)
            if reply.status_code == 303 and "toast error" not in self.tour.teacher.open(self.tour.home):
                return
            fields |= {"confirm": "yes", "shown": hidden_fields(reply.text).get("shown", "")}
        raise RuntimeError(f"{path} did not take the upload: {reply.text}")


def make_class_chinese() -> None:
    """Everyone reads Chinese and has a Chinese name. About a tenth share theirs with a classmate."""
    random = Random(0)
    people = [
        {"id": each, "language": "zh", "name": "".join([random.choice(_FAMILY), *random.choices(_GIVEN, k=2)])}
        for each in db.scalars(select(Person.id)).all()
    ]
    db.execute(update(Person), people)
    db.commit()
