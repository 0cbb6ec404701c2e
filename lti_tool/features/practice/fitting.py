"""Running the engine on what is stored. Only workers import this, and only when a job runs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import datetime

import numpy as np
from sqlalchemy import bindparam, delete, insert, select, update

from engines.practice import engine, records
from engines.progress import Progress
from lti_tool.core.courses import Course
from lti_tool.core.database import db, now
from lti_tool.features.practice.advising import Adviser, excerpt
from lti_tool.features.practice.guide import guide_of
from lti_tool.features.practice.models import Plan, Practice, Reaction, Remark, Source, lock_plans, practice_of
from lti_tool.features.practice.records import Finding
from lti_tool.features.practice.stock import Stock

KEPT_SUGGESTIONS = 12
"""More than the widget shows, so that one which is dismissed is replaced at once."""


def fit(course: Course, progress: Progress) -> None:
    """Advise the students whose plans are out of date. Many launches at once share one fit."""
    practice, started = practice_of(course.id), now()
    revision, closed = practice.revision, set(practice.closed_pages)
    outdated = select(Plan.student_id, Plan.revision).where(
        Plan.course_id == course.id, Plan.revision != Plan.fitted_revision
    )
    revisions = dict(db.execute(outdated).all())
    if not revisions and revision == practice.fitted_revision:
        return
    stock, guide = Stock(course.id), guide_of(course)
    released = stock.course(guide.concepts)
    answers = len(np.unique(released.attempts.student * len(released.problems) + released.attempts.problem))
    method = practice.method if answers >= records.ANSWERS_TO_TRAIN else "auto"
    tutor = engine.fit(released, method, practice.verdict, progress)
    plans = _plans(tutor, Adviser(stock, guide.pages), list(revisions), practice, started, progress)

    if revision != practice.fitted_revision:
        # The teacher may see what students may not, and should hear of a faulty exam question before its marks go out.
        everything = stock.course(guide.concepts, unreleased_too=True)
        whole = tutor if len(stock.released) == len(stock.attempts) else engine.fit(everything, progress=progress)
        _store_remarks(course, stock, whole.problem_reports())
    if not closed.issuperset(lock_plans(course.id)):
        # This advice may name a page that was closed meanwhile. The job that found that asks for another fit.
        return
    if plans:
        # Through the table, since a student may have been erased meanwhile and the ORM would miss their row.
        rows = [{**plan, "student": student, "fitted_revision": revisions[student]} for student, plan in plans.items()]
        db.connection().execute(update(Plan).where(Plan.student_id == bindparam("student")), rows)
    practice.answers, practice.concepts, practice.fitted_revision = answers, len(guide.concepts), revision


def compare(course: Course, progress: Progress) -> records.Verdict:
    return engine.compare(Stock(course.id).course(guide_of(course).concepts), progress)


def _plans(
    tutor: engine.Tutor, adviser: Adviser, students: list[int], practice: Practice, at: datetime, progress: Progress
) -> dict[int, dict[str, object]]:
    reactions = _reactions(practice.course_id, at)
    learners = [records.Learner(str(each), adviser.allowed(each), tuple(reactions[each])) for each in students]
    lists = tutor.suggest(learners, KEPT_SUGGESTIONS, practice.target, at.timestamp(), progress)
    standings = tutor.standings([learner.student for learner in learners])
    plans: dict[int, dict[str, object]] = {}
    for student, suggestions, found in zip(students, lists, standings, strict=True):
        standing = adviser.standing(student, found)
        advice = adviser.advice(student, suggestions, standing)
        counts = {"offered": len(suggestions), "stuck": standing.stuck.wrong if standing.stuck else 0}
        plans[student] = {"advice": advice, "standing": standing, "fitted_at": at, **counts}
    return plans


def _reactions(course_id: int, at: datetime) -> Mapping[int, list[records.Reaction]]:
    theirs = Reaction.student_id.in_(select(Plan.student_id).filter_by(course_id=course_id))
    reactions = defaultdict(list)
    for each in db.scalars(select(Reaction).where(theirs).order_by(Reaction.given_at)):
        days_ago = max(0.0, (at - each.given_at).total_seconds() / 86_400)
        reactions[each.student_id].append(records.Reaction(each.problem, records.Opinion(each.opinion), days_ago))
    return reactions


def _store_remarks(course: Course, stock: Stock, reports: Sequence[records.ProblemReport]) -> None:
    ours = select(Source.id).filter_by(course_id=course.id)
    db.execute(delete(Remark).where(Remark.source_id.in_(ours)))
    remaining, rows = set(db.scalars(ours)), []
    for position, report in enumerate(reports):
        places = stock.places[report.problem]
        place = next((each for each in places if each.current), places[0])
        label = place.label if place.current else f"{place.label} (an earlier wording)"
        finding = Finding(
            label, excerpt(place.problem.text), report, tuple(dict.fromkeys(each.source.id for each in places))
        )
        if place.source.id in remaining:
            odd = place.current and report.oddity is not None
            rows.append({"source_id": place.source.id, "position": position, "odd": odd, "finding": finding})
    if rows:
        db.execute(insert(Remark), rows)
