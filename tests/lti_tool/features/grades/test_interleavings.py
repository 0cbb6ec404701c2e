"""Whatever happens, in whatever order: no teacher's grade is lost, and none of ours is taken for a teacher's.

`GRADE_SEEDS=20 pytest` tries more orders than the one that every run does.
"""

import os
import random

import pytest
from sqlalchemy import select

from lti_tool.core.courses import Person
from lti_tool.core.database import db
from lti_tool.features.grades.cells import teachers_value
from lti_tool.features.grades.models import Cell, Delivery
from lti_tool.jobs.models import Job
from lti_tool.lms.canvas.queued_grades import QueuedGrade
from sample_lms.canvas.gradebook import Assignment
from sample_lms.synthetic.course import sample_school
from sample_lms.synthetic.peer_work import add_peer_work
from support.grading import Desk, attempts_grow_old, believe_short_rosters, our_column, retry_until_done
from support.sample_canvas import consent
from support.skew import shift_our_clock

ROUNDS = {"moodle": 9, "canvas": 7}
PAGE = "<html>Gateway</html>"


@pytest.fixture
def school():
    school = sample_school(12, [add_peer_work])
    course = school.courses[0]
    for activity in course.activities[1:]:
        course.remove(activity)
    return school


class Term:
    """The model is `by_teacher`: the points that a teacher has put on the sheet, by student."""

    def __init__(self, site, kind, route, desk, course, seed, monkeypatch):
        self.site, self.kind, self.route, self.desk, self.course = site, kind, route, desk, course
        self.random, self.monkeypatch = random.Random(f"{kind} {route} {seed}"), monkeypatch
        self.essay, self.everyone, self.log = desk.assignment, dict(course.enrolments), []
        self.students = [each for each in course.students if self.essay.submission_of(each.id)]
        self.column = our_column(course) if route == "column" else course.columns_of(self.essay)[0]
        self.in_workshop = (kind, route) == ("moodle", "activity")
        own_write = "mod_workshop_evaluate_submission" if kind == "moodle" else "update_grades"
        self.write = "score" if route == "column" else own_write
        self.by_teacher = {each.id: points for each in self.students if (points := self.held(each.id)) is not None}

    def held(self, student):
        return self.desk.overrides().get(student) if self.in_workshop else self.column.points(student)

    def put(self, student, points):
        if self.in_workshop:
            work = self.essay.submission_of(student)
            work.override, work.overridden_by = points and points / 0.8, min(self.everyone)
        elif self.kind == "canvas":
            key = self.column.id if self.route == "column" else self.essay.id
            Assignment(key, "", self.column, self.site.terms(key)).grade(student, points, self.course.teacher.id)
        else:
            self.column.edit(student, points)
            mark = self.column.mark(student)
            mark.sent, mark.overridden = points, False

    def play(self, *steps):
        step = self.random.choice(steps)
        self.log.append(step.__name__)
        step()

    # What people do.

    def nothing(self):
        pass

    def edit(self, student=None):
        student = student or self.random.choice(self.students).id
        self.by_teacher[student] = self.random.randrange(1, 30) + 0.125
        self.put(student, self.by_teacher[student])

    def clear(self):
        student = self.random.choice([*self.by_teacher, self.random.choice(self.students).id])
        self.by_teacher.pop(student, None)
        self.put(student, None)

    def mark(self):
        self.desk.mark(self.random.choice(self.students), self.random.randrange(40, 80) + 0.3, allow_failure=True)

    def publish(self):
        self.mark()
        self.desk.publish(self.route, allow_failure=True)

    def undo(self):
        self.desk.undo(allow_failure=True)

    def refresh(self):
        self.desk.refresh(allow_failure=True)

    def automate(self):
        self.desk.post("/automatic", True, automatic="on", route=self.route)

    def change_roster(self):
        away = self.random.sample(self.students, self.random.choice([0, 1, 6, len(self.students)]))
        self.course.enrolments = {key: each for key, each in self.everyone.items() if each.user not in away}
        believe_short_rosters()
        self.refresh()
        self.play(self.nothing, self.publish, self.undo)
        self.course.enrolments = dict(self.everyone)

    def skew_clock(self):
        shift_our_clock(self.monkeypatch, self.random.choice([-3600, 30, 3600]))

    def change_maximum(self):
        if self.route == "column":
            self.column.set_maximum(self.column.maximum + 10, rescale=False)

    # What goes wrong with the next write.

    def edited_by(self, call):
        """A student whose grade this call carries."""
        if carried := call.arguments.get("grade_data"):
            return int(self.random.choice(sorted(carried)))
        named = call.arguments.get("userId", "")
        if self.kind == "canvas":
            return next(each.id for each in self.students if self.site.sub(each) == named)
        return int(named) if named else None

    def busy_while_a_teacher_edits(self):
        def hook(call):
            self.edit(self.edited_by(call))
            return "", 503, {"Retry-After": "0"}

        self.site.traffic.before(self.write, hook, times=1)

    def edit_during_the_write(self):
        if not self.in_workshop:
            self.site.traffic.before(self.write, lambda call: self.edit(self.edited_by(call)), times=1)

    def cut_short(self):
        reply, after = self.random.choice([PAGE, ("", 500), ("", 504)]), self.random.randrange(5)
        self.site.traffic.before(self.write, lambda call: reply, after if self.write != "update_grades" else 0, 1)

    def lose_the_reply(self):
        if self.in_workshop:
            self.after_the_write(lambda: self.site.traffic.lost_replies.update(server=("", 504)))
        else:
            self.site.traffic.lost_replies[self.write] = self.random.choice([PAGE, ("", 504)])

    def go_down(self):
        reads = "list_submissions" if self.write == "update_grades" else "results"
        name = "mod_workshop_get_submissions" if self.in_workshop else reads
        self.after_the_write(lambda: self.site.traffic.before(name, lambda call: PAGE))

    def read_back_nothing(self):
        if self.route == "column":
            self.after_the_write(lambda: self.site.traffic.before("results", self.empty_list, times=4))

    def empty_list(self, call):
        return None if "user_id" in call.arguments else []

    def queue_for_long(self):
        self.site.job_wait = 10_000

    def after_the_write(self, action):
        self.site.traffic.before(self.write, lambda call: action(), times=1)

    def queued(self):
        return [job for job in getattr(self.site, "jobs", {}).values() if job.state in ("queued", "running")]

    def recover(self):
        self.site.traffic.hooks.clear()
        self.site.traffic.lost_replies.clear()
        self.site.job_wait = 0
        for job in self.queued():
            job.wait = 0
        if self.queued():
            self.site.advance_jobs()

    # What must hold.

    def nothing_is_lost(self, recovered=True):
        # What a write to Canvas replaced is put back by the next read that Canvas answers.
        if db.scalar(select(QueuedGrade.id)) and any(self.held(key) != each for key, each in self.by_teacher.items()):
            if not recovered:
                return
            self.refresh()
        assert not db.scalar(select(Job.kind).where(Job.error.contains("unexpected error"))), self.log
        assert {key: self.held(key) for key in self.by_teacher} == pytest.approx(self.by_teacher), self.log
        # Time passes in Moodle too, which wants a second between two changes of a grade.
        for mark in self.column.marks.values() if self.kind == "moodle" else ():
            mark.changed_at = max(mark.changed_at - 5, 0)

    def every_grade_is_known_for_whose_it_is(self):
        self.refresh()
        retry_until_done()
        cells = db.execute(select(Person.lms_id, Cell).join(Cell).where(Cell.sheet == self.route))
        assert {int(key) for key, cell in cells if teachers_value(cell) is not None} == set(self.by_teacher), self.log


@pytest.mark.parametrize("seed", range(int(os.environ.get("GRADE_SEEDS", "1"))))
@pytest.mark.parametrize("route", ["activity", "column"])
@pytest.mark.parametrize("kind", ["moodle", "canvas"])
def test_no_teachers_grade_is_lost_and_none_of_ours_is_taken_for_one(
    request, launch, course, essay, monkeypatch, kind, route, seed
):
    monkeypatch.setattr("lti_tool.lms.canvas.client.JOB_SECONDS", 0.3)
    site = request.getfixturevalue(kind)
    visitor = launch(course.teacher, lms=site)
    desk = Desk(consent(visitor) if kind == "canvas" else visitor, essay)
    if route == "column":
        course.columns_of(essay)[0].weight = 0
        desk.post("/column", counts_once="yes")
    term = Term(site, kind, route, desk, course, seed, monkeypatch)
    changes = term.edit, term.edit, term.clear, term.change_roster, term.skew_clock, term.change_maximum, term.automate
    faults = [term.busy_while_a_teacher_edits, term.cut_short, term.lose_the_reply, term.go_down, term.nothing]
    faults += [term.read_back_nothing, term.edit_during_the_write] if route == "column" else [term.queue_for_long]

    for _ in range(ROUNDS[kind]):
        term.play(*changes)
        if kind == "canvas":
            term.play(term.edit_during_the_write, term.nothing)
        term.play(*faults)
        term.play(term.publish, term.publish, term.undo)
        term.nothing_is_lost(recovered=False)
        term.play(term.nothing, term.edit, term.refresh, retry_until_done, attempts_grow_old, term.publish, term.undo)
        term.recover()
        term.play(term.nothing, retry_until_done, term.every_grade_is_known_for_whose_it_is)
        term.nothing_is_lost()

    term.every_grade_is_known_for_whose_it_is()
    for _ in range(2):
        attempts_grow_old()
        term.refresh()
    outcomes = list(db.scalars(select(Delivery.outcome)))
    assert outcomes.count("sent") > len(term.students), term.log
    assert "pending" not in outcomes, term.log
    term.nothing_is_lost()
