"""Reading quizzes and attempts from the LMS. Only new and regraded attempts are fetched."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from datetime import datetime, timedelta
from functools import cached_property

from sqlalchemy import delete, insert, select, update

from engines.messages import _
from engines.practice.records import Problem
from engines.progress import Progress
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, insert_missing, now
from lti_tool.core.rights import Role
from lti_tool.core.roster import Member, store_roster
from lti_tool.features.practice.bank.holds import has_bank
from lti_tool.features.practice.models import (
    Attempt,
    ProblemSource,
    Question,
    QuestionAnalysis,
    QuizPermission,
    StudentState,
    lock_student_states,
    practice_of,
    sources_of,
)
from lti_tool.features.practice.records import QuestionRef
from lti_tool.features.practice.visible_map import closed_pages
from lti_tool.jobs.freshness import is_old
from lti_tool.lms import quizzes
from lti_tool.lms.connect import connect

PREVIEW_EVERY = timedelta(days=1)
CHECK_EXAMS_EVERY = timedelta(hours=1)
MISSING_QUIZ_KEPT_FOR = timedelta(days=30)
REFIT_EVERY = timedelta(hours=1)
"""With no new attempt, time alone still changes a list: wrong answers come due."""
_STUDENTS_AT_ONCE = 300
"""Each such part is stored whole, so a long first pull that is cut off does not start again."""


class QuizPull:
    def __init__(self, course: Course) -> None:
        self._course, self._started = course, now()
        lms = connect(course)
        self._lms, self._banks = lms.quizzes, lms.question_banks
        listed, members, closed = self._lms.quizzes(), lms.roster(), closed_pages(course, lms)
        people = store_roster(course, members)
        students = (each for each in members if each.role == Role.STUDENT and each.active and each.id in people)
        self._students = {member: people[member.id] for member in students}
        self._sources = {source.details.id: source for source in sources_of(course.id) if not source.upload}
        quizzes_changed = [source.details for source in self._sources.values()] != listed
        self._store_quizzes(listed)
        self.course_changed = self._store_closed_pages(closed) or quizzes_changed

    def read_students(self, progress: Progress, only_waiting: bool = False) -> None:
        waiting = StudentState.refresh_requested_at <= self._started, StudentState.course_id == self._course.id
        wanted = set(db.scalars(select(StudentState.student_id).where(*waiting)))
        members = [each for each, person in self._students.items() if person.id in wanted or not only_waiting]
        for start in range(0, len(members), _STUDENTS_AT_ONCE):
            part = members[start : start + _STUDENTS_AT_ONCE]
            self._read(part, progress, start / len(members), len(part) / len(members))
        lock_student_states(self._course.id)
        # Those whom the roster left out were not read, so nothing vouches for their stored lists.
        unread = wanted - {person.id for person in self._students.values()}
        db.execute(update(StudentState).where(StudentState.student_id.in_(unread)).values(read_at=None))
        db.execute(update(StudentState).where(*waiting).values(refresh_requested_at=None))
        db.commit()

    def read_previews(self) -> bool:
        """Learn the questions of practice quizzes that nobody has attempted. Returns whether any changed.

        In a course with a bank, also those of every other quiz, since hosted questions must not give them away.
        """
        ids = [source.id for source in self._sources.values()]
        by_the_class = select(Attempt.source_id).join(Person).where(Attempt.source_id.in_(ids), Person.active)
        attempted = set(db.scalars(by_the_class.distinct()))
        exams = self._exams_to_check() if has_bank(self._course.id) else []
        changed = False
        for source in self._sources.values():
            wanted = source.practice and source.id not in attempted and not source.details.obstacle
            if source in exams or (wanted and is_old(source.previewed_at, PREVIEW_EVERY)):
                questions = self._as_stored(self._lms.preview(source.details))
                _store_questions((source.id, question) for question in questions)
                changed |= source.practice and source.preview != _question_refs(questions)
                source.preview, source.previewed_at = _question_refs(questions), self._started
                db.commit()
        return changed

    def _exams_to_check(self) -> list[ProblemSource]:
        """The quizzes that are not for practice and are due a preview. It stores what the LMS says they can draw."""
        others = (each for each in self._sources.values() if not each.practice)
        due = [each for each in others if is_old(each.previewed_at, CHECK_EXAMS_EVERY)]
        if (due or practice_of(self._course.id).quiz_keys is None) and (listed := self._banks.exam_questions()):
            practice = practice_of(self._course.id)
            # A quiz that could not be read this time still holds back what it had.
            practice.quiz_keys = {**(practice.quiz_keys or {}), **listed.keys}
            practice.pools_known = listed.complete
            db.commit()
        return due

    def _store_quizzes(self, listed: Sequence[quizzes.Quiz]) -> None:
        every = db.scalars(select(ProblemSource).filter_by(course_id=self._course.id, upload=None))
        stored, self._sources = {source.details.id: source for source in every}, {}
        for position, quiz in enumerate(listed):
            source = stored.pop(quiz.id, None) or ProblemSource(course_id=self._course.id, details=quiz)
            if (source.details.unchecked_restriction, source.details.restriction_conditions) != (
                quiz.unchecked_restriction,
                quiz.restriction_conditions,
            ):
                source.restriction_met = False
            if source.details != quiz and not source.practice:
                source.previewed_at = None
            if (source.details.total_marks, source.details.obstacle) != (quiz.total_marks, quiz.obstacle):
                source.unseen_accepted = False
            source.details, source.position, source.missing_since = quiz, position, None
            db.add(source)
            self._sources[quiz.id] = source
        for source in stored.values():
            source.missing_since = source.missing_since or self._started
            if self._started - source.missing_since > MISSING_QUIZ_KEPT_FOR:
                db.delete(source)
            else:
                # Only the teacher's choices and the questions wait. Students' results are read again if it returns.
                for table in (Attempt, QuizPermission, QuestionAnalysis):
                    db.execute(delete(table).filter_by(source_id=source.id))
        db.commit()

    def _store_closed_pages(self, closed: list[str]) -> bool:
        """Returns whether they changed. Widget content that may name a newly closed page goes at once."""
        practice = practice_of(self._course.id)
        if set(closed) - set(lock_student_states(self._course.id)):
            db.execute(
                update(StudentState)
                .filter_by(course_id=self._course.id)
                .values(content=None, revision=StudentState.revision + 1)
            )
        changed, practice.closed_pages = practice.closed_pages != closed, closed
        db.commit()
        return changed

    def _read(self, members: Sequence[Member], progress: Progress, done: float, share: float) -> None:
        people = {member.id: self._students[member] for member in members}
        ids = [person.id for person in people.values()]
        progress(_("Looking for new attempts"), done)
        statuses = {
            (self._sources[each.quiz].id, people[each.student].id): each for each in self._lms.statuses(members)
        }
        listed = {(*pair, each.id): each for pair, status in statuses.items() for each in status.attempts}
        columns = Attempt.source_id, Attempt.student_id, Attempt.lms_id, Attempt.revision
        query = select(*columns).where(Attempt.student_id.in_(ids), Attempt.lms_id != "")
        stored = {(source, student, lms_id): revision for source, student, lms_id, revision in db.execute(query)}
        fresh = {key: attempt for key, attempt in listed.items() if stored.get(key) != attempt.revision}

        rows: list[dict[str, object]] = []
        questions: dict[tuple[int, str], quizzes.Question] = {}
        reviews = map(self._as_stored, self._lms.questions(list(fresh.values())))
        for ((source_id, student_id, _unused), attempt), found in zip(fresh.items(), reviews, strict=True):
            progress(_("Reading the attempts"), done + share * len(rows) / len(fresh))
            rows.append({"source_id": source_id, "student_id": student_id, **_columns(attempt, found)})
            questions |= {(source_id, question.key): question for question in found}

        outdated = [key for key in stored if key in fresh or key not in listed]
        for source_id, student_id, lms_id in outdated:
            db.execute(delete(Attempt).filter_by(source_id=source_id, student_id=student_id, lms_id=lms_id))
        if rows:
            db.execute(insert(Attempt), rows)
        _store_questions((source_id, question) for (source_id, _unused), question in questions.items())
        changed = {key[1] for key in (*fresh, *outdated)} | self._store_permissions(ids, statuses)
        lock_student_states(self._course.id)
        _mark_as_read(people.values(), changed, self._started)
        db.commit()

    def _as_stored(self, questions: Iterable[quizzes.Question]) -> list[quizzes.Question]:
        """A question stays under the key that 0.1.0 stored it by, which all its results name."""
        return [
            replace(each, key=each.former_key) if each.former_key and each.former_key in self._stored_keys else each
            for each in questions
        ]

    @cached_property
    def _stored_keys(self) -> set[str]:
        return set(db.scalars(select(Question.key).join(ProblemSource).filter_by(course_id=self._course.id)))

    def _store_permissions(
        self, ids: Sequence[int], statuses: Mapping[tuple[int, int], quizzes.QuizStatus]
    ) -> set[int]:
        """Returns the students whose permissions changed."""
        permissions = db.scalars(select(QuizPermission).where(QuizPermission.student_id.in_(ids)))
        stored, changed = {(each.source_id, each.student_id): each for each in permissions}, set()
        for (source_id, student_id), status in statuses.items():
            permission = stored.pop((source_id, student_id), None) or QuizPermission(
                source_id=source_id, student_id=student_id
            )
            terms = self._sources[status.quiz].details.rules, status.may_attempt, status.may_review
            if terms != (permission.rules, permission.attempt, permission.review):
                permission.rules, permission.attempt, permission.review = terms
                db.add(permission)
                changed.add(student_id)
        for permission in stored.values():
            db.delete(permission)
            changed.add(permission.student_id)
        return changed


def _question_refs(questions: Iterable[quizzes.Question]) -> list[list[str]]:
    return [list(QuestionRef(question.key, question.slot, question.number)) for question in questions]


def _columns(attempt: quizzes.Attempt, questions: Sequence[quizzes.Question]) -> dict[str, object]:
    return {
        "lms_id": attempt.id,
        "revision": attempt.revision,
        "finished_at": attempt.finished_at,
        "questions": _question_refs(questions),
        "tries": [(each.key, attempt.finished_at, score) for each in questions for score in each.scores],
    }


def _store_questions(found: Iterable[tuple[int, quizzes.Question]]) -> None:
    rows = []
    for source, each in found:
        problem = Problem(each.key, text=each.text)
        rows.append({"source_id": source, "key": each.key, "problem": problem})
        if each.key == each.former_key:
            # Its stored text lacks what Moodle had turned into emoticons.
            db.execute(update(Question).filter_by(source_id=source, key=each.key).values(problem=problem))
    insert_missing(Question, rows)


def _mark_as_read(students: Iterable[Person], changed: set[int], at: datetime) -> None:
    rows = [{"student_id": student.id, "course_id": student.course_id} for student in students]
    insert_missing(StudentState, rows)
    theirs = update(StudentState).where(StudentState.student_id.in_([row["student_id"] for row in rows]))
    db.execute(theirs.values(read_at=now()))
    outdated = StudentState.student_id.in_(changed) | ~StudentState.fitted_at.between(
        at - REFIT_EVERY, at + REFIT_EVERY
    )
    db.execute(theirs.where(outdated).values(revision=StudentState.revision + 1))
