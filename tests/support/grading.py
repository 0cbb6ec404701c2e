"""A teacher's steps through the grades pages."""

import csv
import io
from datetime import timedelta

from sqlalchemy import select, update

from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.notices import Notice
from lti_tool.features.grades.models import Activity, Delivery, Publication
from lti_tool.jobs.models import Job
from support.installation import run_jobs
from support.sample_lms import document, text_of


class Desk:
    """One person's view of one activity."""

    def __init__(self, visitor, assignment, settle=run_jobs):
        settle()
        self.visitor, self.assignment, self.settle = visitor, assignment, settle
        query = select(Activity.id).filter_by(course_id=visitor.course_id, lms_id=str(assignment.id))
        self.path = f"grades/{db.scalar(query)}"

    def text(self, page="", **query):
        response = self.visitor.get(self.path + page, **query)
        assert response.status_code == 200, response.text
        return text_of(response)

    def post(self, page, allow_failure=False, **fields):
        response = self.visitor.post(self.path + page, **fields)
        self.settle(allow_failure)
        return response

    def work(self, user):
        person_id = db.scalar(select(Person.id).filter_by(course_id=self.visitor.course_id, lms_id=str(user.id)))
        return f"/students/{person_id}"

    def mark(self, user, points, **fields):
        return self.post(f"{self.work(user)}/mark", points=points, **fields)

    def form(self, user, action):
        """One of the marking screen's forms."""
        page = document(self.visitor.get(self.path + self.work(user)))
        return next(form for form in page.forms if form.get("action", "").endswith(f"{self.work(user)}/{action}"))

    def submit(self, user, action, **fields):
        return self.post(f"{self.work(user)}/{action}", **dict(self.form(user, action).form_values()) | fields)

    def refresh(self, allow_failure=False):
        self.visitor.post("grades/pull")
        self.settle(allow_failure)

    def digest(self, page):
        found = document(self.visitor.get(self.path + page)).xpath("//input[@name='digest']/@value")
        return found[0] if found else ""

    def publish(self, sheet="activity", **options):
        return self.post(f"/publish/{sheet}", digest=self.digest(f"/publish/{sheet}"), **options)

    def undo(self, allow_failure=False):
        self.text("/undo")
        self.settle(allow_failure)
        return self.post("/undo", allow_failure, digest=self.digest("/undo?read=1"))

    def grades(self):
        """The export's rows, by the student's id in the LMS."""
        text = self.visitor.get(f"{self.path}/grades.csv").data.decode("utf-8-sig")
        return {int(row["student_id"]): row for row in csv.DictReader(io.StringIO(text))}

    def overrides(self):
        """What the activity itself holds, in points."""
        maximum, submissions = self.assignment.max_points, self.assignment.submissions
        return {each.author_id: each.override * maximum / 100 for each in submissions if each.override is not None}


def last_deliveries():
    db.remove()
    latest = db.scalar(select(Publication.id).order_by(Publication.id.desc()).limit(1))
    return {int(each.student.lms_id): each for each in db.scalars(select(Delivery).filter_by(publication_id=latest))}


def retry_until_done():
    for _ in range(4):
        db.execute(update(Job).values(not_before=now() - timedelta(days=9)))
        run_jobs(allow_failure=True)


def attempts_grow_old():
    earlier = now() - timedelta(minutes=11)
    db.execute(update(Delivery).where(Delivery.attempted_at.is_not(None)).values(attempted_at=earlier))
    db.commit()


def believe_short_rosters():
    db.execute(update(Course).values(roster_short_since=now() - timedelta(hours=2)))
    db.commit()


def notices():
    db.remove()
    return " ".join(db.scalars(select(Notice.text)))


def switch_on(desk, teacher_grades=1, width=100, move=100):
    limits = {"teacher_grades": teacher_grades, "hold_wider_than": width, "hold_moved_beyond": move}
    desk.visitor.post("grades/settings/automatic", automatic="on", **limits)
    run_jobs()


def our_column(course):
    return next(column for column in course.columns if column.client_id)


def override(activity, student, teacher, percent):
    work = activity.submission_of(student.id)
    work.override, work.overridden_by = percent, teacher.id
