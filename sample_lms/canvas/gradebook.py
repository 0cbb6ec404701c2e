"""Assignments. In Canvas every gradebook column is one, and every student has a submission in each."""

import time
from dataclasses import dataclass

from sample_lms.canvas.records import ItemSettings, Reply
from sample_lms.canvas.site import site
from sample_lms.school.gradebook import Column
from sample_lms.school.peer_work import PeerAssignment, Submission
from sample_lms.school.quizzes import Feedback, Quiz
from sample_lms.school.records import Activity, Course
from sample_lms.school.surveys import Survey


@dataclass(frozen=True)
class Assignment:
    id: int
    title: str
    column: Column
    terms: ItemSettings
    activity: Activity | None = None

    @property
    def published(self) -> bool:
        return self.activity.visible if self.activity else not self.column.hidden

    def team_of(self, user_id: int) -> str | None:
        return next((name for name, members in self.terms.teams.items() if user_id in members), None)

    def graded_with(self, user_id: int) -> list[int]:
        team = self.team_of(user_id)
        return self.terms.teams[team] if team else [user_id]

    def work_of(self, user_id: int) -> Submission | None:
        if not isinstance(self.activity, PeerAssignment):
            return None
        return self.activity.submission_of(self.graded_with(user_id)[0])

    def submission_id(self, user_id: int) -> int:
        own = self.activity.submission_of(user_id) if isinstance(self.activity, PeerAssignment) else None
        return own.id if own else site().id_of("submission", self.id, user_id)

    def deducted(self, user_id: int) -> float | None:
        entered = self.column.points(user_id)
        if entered is None or user_id not in self.terms.late_percent:
            return None
        return round(min(entered, self.terms.late_percent[user_id] * self.column.maximum / 100), 2)

    def score(self, user_id: int) -> float | None:
        """What counts: the entered score, less the late penalty."""
        entered = self.column.points(user_id)
        return None if entered is None or user_id in self.terms.excused else entered - (self.deducted(user_id) or 0)

    def grade(self, user_id: int, points: float | None, grader_id: int, excuse: bool = False) -> None:
        """A grade reaches the whole team and ends an excuse. An excuse is for one student."""
        for member in [user_id] if excuse else self.graded_with(user_id):
            # Grading a team passes over its other members who are excused.
            if member != user_id and member in self.terms.excused:
                continue
            mark = self.column.mark(member)
            was_graded = mark.points is not None or member in self.terms.excused
            if was_graded and not self._versions_of(member):
                self._keep_version(member, True)
            # Under manual posting, a grade that has been posted stays so.
            mark.hidden = self.terms.post_manually and (mark.hidden or not mark.changed_at)
            mark.sent, mark.overridden, mark.changed_at = None if excuse else points, False, int(time.time())
            self.terms.graders[member] = grader_id
            (self.terms.excused.add if excuse else self.terms.excused.discard)(member)
            ever_graded = any(each["entered_score"] is not None for each in self._versions_of(member))
            self._keep_version(member, was_graded or (ever_graded and not self.terms.reuses_emptied_versions))

    def _versions_of(self, user_id: int) -> list[Reply]:
        return [each for each in self.terms.versions if each["user_id"] == user_id]

    def _keep_version(self, user_id: int, new: bool) -> None:
        """A cell's first grade changes the last version in place."""
        version = {
            "user_id": user_id,
            "score": self.score(user_id),
            "entered_score": self.column.points(user_id),
            "excused": user_id in self.terms.excused,
            "grader_id": self.terms.graders.get(user_id),
            "graded_at": self.column.mark(user_id).changed_at,
        }
        if (earlier := self._versions_of(user_id)) and not new:
            earlier[-1].update(version)
        else:
            self.terms.versions.append(version)


def quiz_type(quiz: Quiz | Survey) -> str:
    if chosen := site().terms(quiz.id).quiz_type:
        return chosen
    if isinstance(quiz, Survey):
        return "survey"
    casual = quiz.feedback == Feedback.DEFERRED and not quiz.max_attempts
    return "practice_quiz" if casual or not quiz.graded else "assignment"


def assignment_id(quiz: Quiz | Survey) -> int | None:
    return None if quiz_type(quiz) in ("survey", "practice_quiz") else site().id_of("assignment", quiz.id)


def assignments(course: Course) -> list[Assignment]:
    terms, listed = site().terms, []
    for each in course.activities:
        if isinstance(each, PeerAssignment):
            listed.append(Assignment(each.id, each.title, course.columns_of(each)[0], terms(each.id), each))
        elif isinstance(each, Quiz | Survey) and (graded_as := assignment_id(each)):
            column = Column(graded_as, each.title, len(each.slots) if isinstance(each, Quiz) else 1)
            listed.append(Assignment(graded_as, each.title, column, terms(each.id), each))
    alone = [column for column in course.columns if column.activity_id is None]
    return listed + [Assignment(column.id, column.label, column, terms(column.id)) for column in alone]
