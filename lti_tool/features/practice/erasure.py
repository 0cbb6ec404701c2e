"""Erasing what foreign keys do not reach, when a person or a course is deleted."""

from dataclasses import replace

from sqlalchemy import select, update

from engines.practice.encoder_texts import problem_text, truncate
from lti_tool.core.courses import Course, Person
from lti_tool.core.database import db
from lti_tool.features.concepts.course_map import for_practice
from lti_tool.features.practice.bank.categories import forget_vectors
from lti_tool.features.practice.bank.models import HostedQuestion
from lti_tool.features.practice.deleted_uploads import deleted_uploads_of
from lti_tool.features.practice.models import PracticeCourse, ProblemSource, Question, sources_of
from lti_tool.privacy.vectors import erase_vectors


def forget(course: Course, person: Person | None) -> None:
    if person is None:
        _forget_vectors(course)
        return
    # We can't tell which of an upload's unmatched names is theirs, so all go. The counts stay.
    for source in sources_of(course.id) + deleted_uploads_of(course.id):
        if source.upload:
            source.upload = replace(source.upload, unmatched=())
    db.execute(update(PracticeCourse).filter_by(course_id=course.id).values(upload_error=None, class_mastery=None))


def _forget_vectors(course: Course) -> None:
    problems = db.scalars(select(Question.problem).join(ProblemSource).where(ProblemSource.course_id == course.id))
    texts = [problem_text(each) for each in problems]
    texts += [each.title for each in db.scalars(select(ProblemSource.details).filter_by(course_id=course.id))]
    for concept in for_practice(course):
        texts += [concept.name, concept.page.excerpt if concept.page else ""]
    erase_vectors(map(truncate, texts))
    forget_vectors(db.scalars(select(HostedQuestion.text).filter_by(course_id=course.id)))
