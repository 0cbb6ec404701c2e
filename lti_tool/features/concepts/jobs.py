"""The concept map's jobs, and when they run."""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import delete, select

from engines.concepts.records import ANSWERS_TO_COMPARE
from engines.messages import _
from engines.progress import Progress
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db, now
from lti_tool.core.rights import Right
from lti_tool.features.concepts import copies, history
from lti_tool.features.concepts.course_map import for_practice, subscribers
from lti_tool.features.concepts.models import CourseMap, answers_of, map_of
from lti_tool.jobs.broker import Queue
from lti_tool.jobs.freshness import FRESH, PULL_EVERY, is_old, opened_within
from lti_tool.jobs.models import Job, State
from lti_tool.jobs.queueing import JobKind, job
from lti_tool.jobs.scheduling import repeat

COMPARE_AFTER_GROWTH = 1.5


@contextmanager
def _telling_subscribers(course: Course) -> Iterator[None]:
    before = for_practice(course)
    yield
    if for_practice(course) != before:
        for subscriber in subscribers:
            subscriber(course.id)
    db.commit()


def _clear_failure(course: Course, kind: JobKind) -> None:
    """A quick job has done what this slow one failed at, so no later run of it would take the error off the page."""
    db.execute(delete(Job).filter_by(course_id=course.id, kind=kind.name, state=State.FAILED))


def _pull(course: Course, progress: Progress, teacher: int, however_large: bool) -> None:
    from lti_tool.features.concepts.pull import MaterialPull

    with _telling_subscribers(course):
        material = MaterialPull(course)
    if material.is_large and not however_large:
        pull_large.enqueue(course.id, teacher=teacher)
        return
    material.read_changed(progress)
    if person := db.get(Person, teacher):
        copies.inherit(course, person)
    map_of(course.id).pulled_at = now()
    _clear_failure(course, pull_large)
    draw.enqueue(course.id)


@job("concepts.pull", _("Reading the material"), Queue.LMS)
def pull(course: Course, progress: Progress, teacher: int = 0) -> None:
    """With a teacher, a copy also takes over the edits of its original, if that teacher may have them."""
    _pull(course, progress, teacher, however_large=False)


@job("concepts.pull_large", _("Reading the material"), Queue.SLOW, lock=pull.lock)
def pull_large(course: Course, progress: Progress, teacher: int) -> None:
    _pull(course, progress, teacher, however_large=True)


@job("concepts.draw", _("Drawing the map"), Queue.ENGINES)
def draw(course: Course, progress: Progress) -> None:
    from lti_tool.features.concepts.fit import MapFit

    fit = MapFit(course.id, progress)
    if fit.is_stale and not fit.is_large:
        fit.analyse()
    # While a large course is analysed again, answers go on changing the map that it has.
    if fit.has_analysis or not fit.is_stale:
        with _telling_subscribers(course):
            fit.draw()
    if fit.is_stale or fit.needs_training:
        build.enqueue(course.id)
    else:
        _clear_failure(course, build)


@job("concepts.build", _("Studying the material"), Queue.SLOW)
def build(course: Course, progress: Progress) -> None:
    from lti_tool.features.concepts.fit import MapFit

    fit = MapFit(course.id, progress)
    if fit.is_stale:
        fit.analyse()
    if fit.needs_training:
        fit.train()
    draw.enqueue(course.id)


@job("concepts.compare", _("Comparing the methods on this course"), Queue.SLOW)
def compare(course: Course, progress: Progress) -> None:
    from lti_tool.features.concepts.fit import MapFit

    MapFit(course.id, progress).compare()
    draw.enqueue(course.id)


def redraw(course_id: int) -> None:
    """Have the map follow an edit."""
    draw.enqueue(course_id)
    verdict, answers = map_of(course_id).verdict, len(answers_of(course_id))
    if answers >= max(ANSWERS_TO_COMPARE, verdict.answers * COMPARE_AFTER_GROWTH if verdict else 0):
        compare.enqueue_where_due([course_id], FRESH)


def on_launch(course: Course, person: Person) -> None:
    stored, edits = map_of(course.id), person.may(Right.EDIT) and person.may(Right.HIDDEN)
    if edits and copies.originals(course):
        pull.enqueue(course.id, teacher=person.id)
    elif stored.pulled_at is None:
        if edits:
            pull.enqueue(course.id)
    # A student's visit counts too, since practice must stop offering a page that has been hidden.
    elif is_old(stored.pulled_at) and (edits or stored.concepts):
        pull.enqueue_where_due([course.id], FRESH)


def schedule() -> None:
    history.forget_old_changes()
    in_use = select(Course.id).join(CourseMap).where(CourseMap.concepts > 0, opened_within())
    repeat(pull, dict.fromkeys(db.scalars(in_use), PULL_EVERY))
